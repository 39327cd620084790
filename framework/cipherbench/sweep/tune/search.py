"""Spends a budget of trials on one cell.

What is tried depends only on the seed and on the figures so far, never on the number of workers or
on which trial ends first. So a search that is started again finds its trials in the file.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence

from cipherbench.errors import CipherbenchError
from cipherbench.model.cell import Cell
from cipherbench.model.record import effective_status
from cipherbench.sweep.tune.goal import Goal, Trial, figure
from cipherbench.sweep.tune.proposals import Learner, random_point
from cipherbench.sweep.tune.space import Point, Space

#: Yields the record of each cell with the cell's position, in any order.
Measure = Callable[[Sequence[Cell]], Iterable[tuple[int, Trial]]]

_LEAST_BATCH = 6
_VALUES_OF_A_PARAMETER = 8
_LEAST_RANDOM = 12
_RANDOM_SHARE = 0.2  # of the budget, with the trials before


class Search:
    def __init__(self, space: Space, goal: Goal, budget: int, seed: int, measure: Measure) -> None:
        self.space, self.goal, self.budget = space, goal, budget
        self._measure = measure
        self._generator = random.Random(seed)
        self._learner = Learner(space, seed)
        self._proven: set[str] = set()  # the claims that some trial has passed
        self.trials: dict[Point, Trial] = {}
        self.winner: Trial | None = None

    def run(self) -> Iterator[Trial]:
        """Yields each trial as it ends, and then sets `winner`, if any trial may win."""
        starts = self.space.starts()
        yield from self._try(starts[:1])
        if self.trials[starts[0]]["status"] == "unsupported":
            return
        yield from self._try(starts)
        for knob in range(1, self.space.first_flag):
            yield from self._try(self._scan(self.best() or starts[0], knob))
        if not self.ranking():
            return
        while self._spare() and (batch := self._batch()):
            yield from self._try(batch)
        yield from self._drop_idle_flags()

    def _try(self, points: Iterable[Point]) -> Iterator[Trial]:
        fresh = [point for point in dict.fromkeys(points) if point not in self.trials]
        fresh = fresh[: self.budget - len(self.trials)]
        ended = {}
        for position, trial in self._measure([self.space.cell(point) for point in fresh]):
            self._require_figures(trial)
            self._proven |= {name for name, found in trial["checks"].items() if found == "checked"}
            ended[position] = trial
            yield trial
        for position, point in enumerate(fresh):
            self.trials[point] = trial = ended[position]
            excess, value = self.goal.score(trial) if self.may_win(trial) else (0, math.inf)
            self._learner.learn(point, excess * 2**40 + value)

    def _require_figures(self, trial: Trial) -> None:
        for name in {self.goal.least, *(["rom"] if self.goal.max_rom else [])}:
            if trial["status"] == "ok" and figure(trial, name) is None:
                raise CipherbenchError(
                    f"{trial['variant']} has no figure for {name} on {trial['platform']}, "
                    "so there is nothing to tune for."
                )

    def may_win(self, trial: Trial) -> bool:
        """It works, breaks no claim, and has passed each check that any trial has passed."""
        checks = trial["checks"]
        is_sound = effective_status(trial["status"], checks) == "ok"
        return is_sound and all(checks.get(name) == "checked" for name in self._proven)

    def ranking(self) -> list[Point]:
        """Returns the points that may win, the best first. Of equals, it is the simplest."""

        def rank(point: Point) -> tuple[object, ...]:
            trial = self.trials[point]
            others = [figure(trial, name) or 0 for name in self.goal.traded_figures]
            return self.goal.score(trial), len(self.space.added(point)), others

        return sorted((each for each in self.trials if self.may_win(self.trials[each])), key=rank)

    def best(self) -> Point | None:
        return next(iter(self.ranking()), None)

    def _scan(self, point: Point, knob: int) -> list[Point]:
        last = self.space.sizes(point.compiler)[knob] - 1
        steps = _VALUES_OF_A_PARAMETER - 1
        return [point.with_pick(knob, last * step // steps) for step in range(steps, -1, -1)]

    def _spare(self) -> int:
        """Returns the trials that are left, less those that dropping flags will take."""
        best = self.best()
        flags = len(self.space.added(best)) if best else 0
        return max(0, self.budget - len(self.trials) - flags - flags // 4)

    def _batch(self) -> list[Point]:
        """Returns new points, with no more flags than the rest of the budget can drop again."""
        size = min(self._spare(), max(_LEAST_BATCH, len(self.trials) // 20))
        most_flags = self.budget - len(self.trials) - size
        plain = [point for point in self.ranking() if not self.space.added(point)]
        # Without a few trials near the best plain builds, the learner strays to untried values.
        random_until = max(_RANDOM_SHARE * self.budget, len(plain) + _LEAST_RANDOM)
        batch: list[Point] = []
        for _ in range(size):
            if plain and len(self.trials) < random_until:
                place = min(int(self._generator.expovariate(0.3)), len(plain) - 1)
                point = random_point(self.space, plain[place], self._generator)
            else:
                point = self._learner.propose()
            if point in self.trials or point in batch:
                point = random_point(self.space, point, self._generator)
            added = self.space.added(point)
            for knob in self._generator.sample(added, max(0, len(added) - max(1, most_flags))):
                point = point.with_pick(knob, 0)
            if point not in self.trials:
                batch.append(point)
        return batch

    def _drop_idle_flags(self) -> Iterator[Trial]:
        """Takes away each flag in turn, and leaves it out if the figure is as good without it."""
        if not (point := self.best()):
            return
        standard, before = self.trials[point], None
        while point != before:
            before = point
            for knob in self.space.added(point):
                shorter = point.with_pick(knob, 0)
                yield from self._try([shorter])
                trial = self.trials.get(shorter)
                if trial and self.may_win(trial) and self.goal.is_as_good(trial, standard):
                    point, standard = shorter, min(standard, trial, key=self.goal.score)
        if not self.goal.excess(self.trials[point]):
            self.winner = self.trials[point]
