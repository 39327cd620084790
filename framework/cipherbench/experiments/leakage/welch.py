"""Welch's t-test between two groups of traces, and a test that pools several such experiments."""

from __future__ import annotations

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FALSE_ALARMS = 1e-5  # the chance that code which does not leak fails
CLASSIC_THRESHOLD = 4.5
CERTAIN = 1e6  # stands for an infinite t: two groups that differ and do not vary
#: Samples are whole numbers. One that seldom changes must not count as known exactly.
_LEAST_VARIANCE = 0.25


def threshold(tests: int, group_size: int) -> float:
    """Returns the |t| that the largest of `tests` tests exceeds with probability FALSE_ALARMS.

    It uses Bonferroni's bound and Wallace's approximation of Student's quantile, with the degrees
    of freedom of one group alone. It is never below CLASSIC_THRESHOLD.
    """
    z = -NormalDist().inv_cdf(FALSE_ALARMS / (2 * max(tests, 1)))
    size = max(group_size, 2)
    return max(CLASSIC_THRESHOLD, math.sqrt(size * math.expm1(z * z / (size - 1.5))))


class Moments(NamedTuple):
    """What a group of traces shows of each statistic. The variance has no Bessel's correction."""

    traces: int
    mean: Floats
    variance: Floats


def welch(first: Moments, second: Moments) -> Floats:
    """Returns t for each statistic, as Schneider and Moradi (CHES 2015) define it."""
    if min(first.traces, second.traces) < 2:
        return np.zeros(first.mean.shape)
    noise = sum(np.maximum(group.variance, 0) / group.traces for group in (first, second))
    difference = first.mean - second.mean
    t: Floats = np.where(abs(difference) < 1e-9, 0, difference) / np.sqrt(noise + 1e-30)
    return np.clip(t, -CERTAIN, CERTAIN)


class Sums:
    """Sums over one group of traces, which do not grow with their number."""

    def __init__(self, samples: int, order: int) -> None:
        self._order, self._count = order, 0
        self._origin = np.zeros(samples)  # the first trace, to keep the sums small
        self._sums = np.zeros((2 * order, samples))

    def add(self, traces: NDArray[Any]) -> Sums:
        if not len(traces):
            return self
        if not self._count:
            self._origin[:] = traces[0]
        self._count += len(traces)
        x = traces - self._origin
        self._sums[0] += x.sum(axis=0)
        self._sums[1] += np.einsum("ij,ij->j", x, x)
        if self._order == 2:
            squares = x * x
            self._sums[2] += np.einsum("ij,ij->j", squares, x)
            self._sums[3] += np.einsum("ij,ij->j", squares, squares)
        return self

    def moments(self) -> Moments:
        """Returns the moments of each sample (order 1), or of its centred square (order 2)."""
        raw = self._sums / max(self._count, 1)
        mean, variance = raw[0], raw[1] - raw[0] ** 2
        if self._order == 1:
            return Moments(self._count, mean + self._origin, variance)
        fourth = raw[3] - 4 * mean * raw[2] + 6 * mean**2 * raw[1] - 3 * mean**4
        return Moments(self._count, variance, fourth - variance**2)


def product_moments(traces: NDArray[Any], leading: int) -> Moments:
    """Returns the moments of the centred product of each of the first samples with every sample."""
    x = (traces - traces.mean(axis=0)).astype(np.float32)
    mean = x[:, :leading].T @ x / np.float32(len(x))
    x *= x
    return Moments(len(x), mean, x[:, :leading].T @ x / np.float32(len(x)) - mean * mean)


class Experiments:
    """Combines experiments that each compare one fixed input with random inputs."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.t = np.zeros(shape)  # of the experiment in which it is furthest from 0
        self._groups = 0
        self._sums = np.zeros((3, *shape))

    def add(self, fixed: Moments, random: Moments) -> Floats:
        """Adds an experiment, and returns its t-values."""
        t = welch(fixed, random)
        np.copyto(self.t, t, where=abs(t) > abs(self.t))
        variance = np.maximum(np.maximum(fixed.variance, random.variance), _LEAST_VARIANCE)
        for group in (fixed, random):
            term = group.traces / variance.astype(np.float64)
            for sums in self._sums:
                sums += term
                term *= group.mean
        self._groups += 2
        return t

    def pooled(self) -> Floats:
        """Returns how far all the groups' means are from equal, on the scale of |t|.

        This is Cochran's Q, turned into a normal deviate by Chernoff's bound on its tail. It finds
        a leak that is too weak to show under any one fixed input.
        """
        weights, first, second = self._sums
        freedom = self._groups - 1
        ratio = np.maximum((second - first * first / np.maximum(weights, 1e-30)) / freedom, 1)
        deviate: Floats = np.sqrt(freedom * (ratio - 1 - np.log(ratio)))
        return deviate
