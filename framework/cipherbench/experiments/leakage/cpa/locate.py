"""Finds where a cipher's values show in its power traces, as an attacker with its code could.

The traces are taken under random keys that are known, so they say nothing of the key under attack.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cipherbench import limits
from cipherbench.experiments.leakage.power.device import Device
from cipherbench.experiments.leakage.welch import threshold
from cipherbench.model.failure import CellFailure
from cipherbench.protect.tailoring.circuit import Node, Op
from cipherbench.protect.tailoring.evaluate import Bytes, evaluate
from cipherbench.protect.tailoring.resistance import Analysis

_WEIGHTS = np.array([number.bit_count() for number in range(2**16)], np.uint8)
_LEAST_BATCH = 256  # the circuit is evaluated on so many traces at once
#: A value that correlates this nearly as well as its strongest rival explains the sample too.
_NEARLY = 0.97


class Sighting(NamedTuple):
    sample: int
    correlation: float


class Locator:
    """Correlates each sample with the Hamming weight of each wanted value.

    A sample does not count for a value if one of the `rivals` explains it better. The key material
    and the values that hide nothing are always rivals, since an AND correlates with its operands.
    """

    def __init__(
        self,
        device: Device,
        analysis: Analysis,
        wanted: Collection[Node],
        rivals: Collection[Node] = (),
    ) -> None:
        self._device, self._direction = device, analysis.materials[0].direction
        self._wanted = [node for node in analysis.circuit.body if node in wanted]
        plain = [n for n in analysis.circuit.nodes if n not in analysis.sensitive]
        others = [*rivals, *(node for node in plain if node.op != Op.constant)]
        masks = {node: sum(1 << bit for bit in analysis.sensitive[node]) for node in self._wanted}
        masks |= {node: node.live for node in others}
        self._rows = {
            node: (row, np.uint64(mask)) for row, (node, mask) in enumerate(masks.items())
        }
        if len(masks) * device.width > limits.CORRELATIONS:
            raise CellFailure(
                "unsupported",
                f"{len(masks):,} values against {device.width:,} samples are over the limit of "
                f"{limits.CORRELATIONS:,} correlations; narrow the traces with --window or --limit",
            )
        self._random = np.random.default_rng([device.setup.seed, 2])
        self.traces = 0
        self._values, self._samples = np.zeros((2, len(masks))), np.zeros((2, device.width))
        self._products = np.zeros((len(masks), device.width), np.float32)
        self._origins: list[NDArray[np.float32]] = []

    def take(self, total: int, advance: Callable[[int], None]) -> None:
        """Takes traces until there are so many in all."""
        device = self._device
        while (count := min(total - self.traces, max(_LEAST_BATCH, 2**23 // device.width))) > 0:
            inputs = {
                name: self._random.integers(0, 256, (min(count, 4096), len(value)), np.uint8)
                for name, value in device.defaults.items()
            }
            samples = device.traces(inputs).astype(np.float32)
            weights = self._weights(inputs["key"].T, inputs["message"].T)
            self._origins = self._origins or [x.mean(axis=0).round() for x in (weights, samples)]
            pairs = ((weights, self._values), (samples, self._samples))
            for (x, sums), origin in zip(pairs, self._origins, strict=True):
                x -= origin
                sums += x.sum(axis=0), np.einsum("ij,ij->j", x, x)
            self._products += weights.T @ samples
            self.traces += len(samples)
            advance(len(samples))

    def _weights(self, keys: Bytes, blocks: Bytes) -> NDArray[np.float32]:
        direction = self._direction
        weights = np.zeros((len(self._rows), keys.shape[1]), np.float32)
        for node, values in evaluate(direction.circuit, blocks, direction.round_keys(keys)):
            if node in self._rows:
                row, mask = self._rows[node]
                weights[row] = _WEIGHTS[(values & mask).view(np.uint16)].reshape(-1, 4).sum(axis=1)
        return weights.T

    def sightings(self) -> dict[Node, Sighting]:
        """Returns the strongest sample of each wanted value that shows beyond chance."""
        (values, value_squares), (samples, sample_squares) = (
            (sums / self.traces).astype(np.float32) for sums in (self._values, self._samples)
        )
        correlations = self._products / np.float32(self.traces)
        correlations -= np.outer(values, samples)
        correlations /= np.sqrt(np.maximum(value_squares - values**2, 1e-3))[:, None]
        correlations /= np.sqrt(np.maximum(sample_squares - samples**2, 1e-3))
        np.abs(correlations, out=correlations)
        own, rivals = np.split(correlations, [len(self._wanted)])
        own *= (own >= _NEARLY * rivals.max(axis=0, initial=0)) & self._device.aligned
        t = threshold(own.size, self.traces)
        least = t / np.sqrt(self.traces + t * t)
        return {
            node: Sighting(int(row.argmax()), float(row.max()))
            for node, row in zip(self._wanted, own, strict=True)
            if row.max() > least
        }
