"""Takes the traces of a fixed-against-random test, and keeps them in files if that is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherbench import limits
from cipherbench.experiments.leakage.power.device import Device, Inputs, Traces
from cipherbench.model.failure import CellFailure

#: The group of each trace: twice its experiment's number, plus 1 if its inputs are random.
Groups = NDArray[np.int64]
Batch = tuple[Groups, Inputs, Traces]


def take_traces(
    device: Device,
    varied: Sequence[str],
    experiments: int,
    count: int,
    advance: Callable[[int], None],
) -> Iterator[Batch]:
    """Yields traces in batches. Each experiment has a fixed input of its own, drawn at random.

    The groups are of one size, and come in random order, so that what one call leaves in memory for
    the next is alike for all.
    """
    random = np.random.default_rng([device.setup.seed, 1])
    sizes = {name: len(device.defaults[name]) for name in varied}
    fixed = {n: random.integers(0, 256, (experiments, size), np.uint8) for n, size in sizes.items()}
    cycle = 2 * experiments * 256
    for start in range(0, count, cycle):
        order = random.permutation(min(cycle, count - start)) % (2 * experiments)
        for batch in device.batches(len(order)):
            groups = order[batch]
            inputs = {
                name: np.where(
                    groups[:, None] % 2,
                    random.integers(0, 256, (len(groups), size), np.uint8),
                    fixed[name][groups // 2],
                )
                for name, size in sizes.items()
            }
            yield groups, inputs, device.traces(inputs)
            advance(len(groups))


class TraceFiles:
    """The traces with their inputs, as the `.npy` files that docs/power.md lists."""

    def __init__(self, folder: Path, device: Device, count: int) -> None:
        if (size := 2 * count * device.width) > limits.TRACE_FILE_BYTES:
            raise CellFailure(
                "unsupported",
                f"the traces would take {size / 2**30:,.0f} GiB, and the limit is "
                f"{limits.TRACE_FILE_BYTES // 2**30}; take fewer, or narrow them with --window",
            )
        self._folder, self._count, self._filled = folder, count, 0
        self.traces = self._create("traces", np.int16, device.width)
        self._random = self._create("groups", np.uint16)
        self._experiments = self._create("experiments", np.uint16)
        self._inputs = {}
        for name, value in device.defaults.items():
            if not device.trial.job.buffers[name].opaque:
                self._inputs[name] = self._create(name, np.uint8, len(value))
                self._inputs[name][:] = np.frombuffer(value, np.uint8)
        self.save("addresses", np.tile(device.probe.addresses, len(device.channels)))
        self.save("channels", np.repeat(device.channels, len(device.probe.addresses)))

    def _create(self, name: str, dtype: type, *row: int) -> NDArray[Any]:
        path, shape = self._folder / f"{name}.npy", (self._count, *row)
        array: NDArray[Any] = np.lib.format.open_memmap(path, "w+", dtype, shape)
        return array

    def add(self, groups: Groups, inputs: Inputs, traces: Traces) -> None:
        rows = slice(self._filled, self._filled + len(groups))
        self.traces[rows] = traces
        self._experiments[rows], self._random[rows] = np.divmod(groups, 2)
        for name, values in inputs.items():
            self._inputs[name][rows] = values
        self._filled = rows.stop

    def rows_of(self, group: int) -> NDArray[np.intp]:
        return np.flatnonzero(2 * self._experiments + self._random == group)

    def save(self, name: str, array: NDArray[Any]) -> None:
        np.save(self._folder / f"{name}.npy", array)
