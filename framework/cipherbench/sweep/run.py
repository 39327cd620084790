"""Runs the cells of a sweep that its file of records lacks, and appends their records."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from cipherbench import limits
from cipherbench.errors import CipherbenchError
from cipherbench.experiments.provenance import identify
from cipherbench.model.cell import Cell
from cipherbench.model.record import Record
from cipherbench.sweep.plan import Plan
from cipherbench.sweep.pool import LocalPool
from cipherbench.sweep.resume import refuse_namesake, still_holds
from cipherbench.sweep.runfile import RunFile, cell_key
from cipherbench.sweep.schedule import execute
from cipherbench.sweep.tasks import Executor, Task
from cipherbench.targets.sites.base import Site


class Sweep:
    """The cells of some plans that the file still lacks."""

    def __init__(
        self,
        plans: Sequence[Plan | Sequence[Cell]],
        site: Site,
        timeout_s: float | None,
        file: RunFile | None,
        *,
        checks_claims: bool = True,
    ) -> None:
        check_timeout(timeout_s)
        if (total := sum(map(len, plans))) > limits.CELLS:
            raise CipherbenchError(f"{total:,} cells are over the limit of {limits.CELLS:,}.")
        self._plans, self._site, self._timeout_s, self._file = plans, site, timeout_s, file
        self._checks_claims = checks_claims
        #: The statuses of the cells that need not run again.
        self.kept: Counter[str] = Counter()
        self._missing: set[str] = set()
        #: The cells that have to be built before it is known whether their records still hold.
        self._doubtful: set[str] = set()
        #: The `cell_key` of every cell of the plans, whether it has to run or not.
        self.keys: set[str] = set()
        self._finished = file.finished if file else {}
        homes: dict[str, Path] = {}
        for key, cell in self._cells():
            variant = cell.build.variant
            if (home := homes.setdefault(key, variant.home)) != variant.home:
                raise CipherbenchError(
                    f"{home} and {variant.home} are both called {variant.name}; "
                    "rename one, or run them apart."
                )
            if key not in self.keys:
                self.keys.add(key)
                self._sort(key, cell)
        #: How many cells may have to run.
        self.size = len(self._missing) + len(self._doubtful)

    def _sort(self, key: str, cell: Cell) -> None:
        holds: bool | None = False
        if self._file and (finished := self._finished.get(key)):
            holds = still_holds(finished, self._task(cell))
            if not holds:
                refuse_namesake(finished, self._task(cell), self._file.path)
        if holds:
            self.kept[self._finished[key].status] += 1
        else:
            (self._doubtful if holds is None else self._missing).add(key)

    def _cells(self) -> Iterator[tuple[str, Cell]]:
        for cell in itertools.chain.from_iterable(self._plans):
            yield key_of(cell, self._site), cell

    def _task(self, cell: Cell, *, surveys: bool = False) -> Task:
        checks = self._checks_claims
        return Task(cell, self._site, self._timeout_s, checks_claims=checks, surveys=surveys)

    def _tasks(self, keys: Iterable[str], *, surveys: bool = False) -> Iterator[Task]:
        wanted = set(keys)
        for key, cell in self._cells() if wanted else ():
            if key in wanted:
                wanted.remove(key)
                yield self._task(cell, surveys=surveys)

    def _settle_doubts(self, executor: Executor) -> None:
        """Builds the doubtful cells, and keeps the records of those whose inputs are unchanged."""
        for survey in execute(self._tasks(self._doubtful, surveys=True), executor):
            key = cell_key(vars(survey), survey.provenance)
            finished = self._finished[key]
            if survey.provenance.get("inputs_digest") == finished.provenance["inputs_digest"]:
                self.kept[finished.status] += 1
            else:
                self._missing.add(key)

    def run(self, executor: Executor) -> Iterator[Record]:
        self._settle_doubts(executor)
        for record in execute(self._tasks(self._missing), executor):
            if self._file:
                self._file.append(record)
            yield record


def key_of(cell: Cell, site: Site) -> str:
    """Returns the `cell_key` that the cell's record will have."""
    return cell_key(vars(identify(cell)), site.describe(cell.build.platform))


def executor_for(cluster: str | None, jobs: int | None) -> AbstractContextManager[Executor]:
    if cluster:
        from cipherbench.sweep.cluster.executor import Cluster

        return Cluster(cluster)
    return LocalPool(jobs)


def check_timeout(timeout_s: float | None) -> None:
    if timeout_s is not None and not (math.isfinite(timeout_s) and 0 < timeout_s <= 10**6):
        raise CipherbenchError(f"--timeout is {timeout_s}; give from 0 to a million seconds.")
