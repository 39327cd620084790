"""The streaming statistics against their definitions, worked out on whole arrays."""

import numpy as np
import pytest

from cipherbench.experiments.leakage.dudect import THRESHOLD, largest_t
from cipherbench.experiments.leakage.welch import (
    CERTAIN,
    Experiments,
    Sums,
    product_moments,
    threshold,
    welch,
)


def by_definition(a, b):
    noise = a.var(axis=0) / len(a) + b.var(axis=0) / len(b)
    return (a.mean(axis=0) - b.mean(axis=0)) / np.sqrt(noise)


def streamed(traces, order=1):
    sums = Sums(traces.shape[1], order)
    for part in np.array_split(traces, 7):
        sums.add(part)
    return sums.moments()


@pytest.fixture
def groups():
    random = np.random.default_rng(1)
    return [random.binomial(32, p, (n, 5)).astype(np.int16) for n, p in ((900, 0.5), (1100, 0.45))]


def test_means_variances_and_centred_products(groups):
    centred = [x - x.mean(axis=0) for x in groups]
    assert welch(*map(streamed, groups)) == pytest.approx(by_definition(*groups))
    assert welch(*(streamed(x, 2) for x in groups)) == pytest.approx(
        by_definition(*(x**2 for x in centred))
    )
    products = (x[:, :3, None] * x[:, None, :] for x in centred)
    assert welch(*(product_moments(x, 3) for x in groups)) == pytest.approx(
        by_definition(*products), abs=1e-4
    )


def test_samples_that_never_vary():
    groups = [np.tile(np.int16(row), (50, 1)) for row in ([7, 7], [7, 6])]
    assert welch(*map(streamed, groups)).tolist() == [0, CERTAIN]


def test_pooling_finds_one_bit_in_a_word_and_is_not_misled_by_rare_values():
    """The samples are a masked word with one bit in the clear, and then rare bits."""
    random, rates = np.random.default_rng(3), np.geomspace(1e-4, 0.5, 3000)
    pool = Experiments((1 + len(rates),))
    for number in range(16):
        bits = (np.full(312, number % 2), random.integers(0, 2, 312))
        words = (random.binomial(31, 0.5, 312) + bit for bit in bits)
        groups = (np.column_stack([x, random.random((312, len(rates))) < rates]) for x in words)
        pool.add(*map(streamed, groups))
    bound = threshold(17 * len(rates), 312)
    assert abs(pool.t).max() < bound
    assert np.flatnonzero(pool.pooled() > bound).tolist() == [0]


def test_the_threshold_grows_with_the_number_of_tests():
    """Normal quantiles of 1 - 0.5e-8 and 1 - 0.5e-11, from tables."""
    assert threshold(1, 10**9) == 4.5
    assert threshold(10**3, 10**9) == pytest.approx(5.731, abs=0.001)
    assert threshold(10**6, 10**9) == pytest.approx(6.807, abs=0.001)


def test_cropping_finds_a_small_difference_under_rare_long_delays():
    random = np.random.default_rng(2)
    fixed = random.random(20_000) < 0.5
    noise = random.normal(1000, 5, len(fixed)) + 1e6 * (random.random(len(fixed)) < 0.01)
    assert abs(by_definition(noise[fixed] + 2, noise[~fixed])) < 3
    assert largest_t(noise + 2 * fixed, fixed)[0] > THRESHOLD
    assert largest_t(noise, fixed)[0] < THRESHOLD
