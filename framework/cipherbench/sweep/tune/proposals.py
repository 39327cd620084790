"""Proposes builds to try: at random, or from what Optuna has learnt of earlier ones."""

from __future__ import annotations

import random
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from cipherbench.sweep.tune.space import Point, Space

#: Most flags do harm if they do anything, so a random build has only this share of them.
_SHARE_OF_FLAGS = 0.2


def random_point(space: Space, start: Point, generator: random.Random) -> Point:
    """Returns the start's compiler and level, with other parameters and flags."""
    point = start
    for knob, size in enumerate(space.sizes(start.compiler)):
        if knob >= space.first_flag and generator.random() < _SHARE_OF_FLAGS:
            point = point.with_pick(knob, generator.randrange(1, size))
        elif 0 < knob < space.first_flag and generator.random() < 0.5:
            point = point.with_pick(knob, generator.randrange(size))
    return point


class Learner:
    """A tree-structured Parzen estimator, which favours the values that good builds have had."""

    def __init__(self, space: Space, seed: int) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(seed=seed % 2**32, n_startup_trials=1)
        self._study = optuna.create_study(sampler=sampler)
        self._compilers = CategoricalDistribution(range(len(space.compilers)))
        self._knobs: list[dict[str, BaseDistribution]] = [
            {
                f"{compiler}.{knob}": IntDistribution(0, size - 1)
                if 0 < knob < space.first_flag
                else CategoricalDistribution(range(size))
                for knob, size in enumerate(space.sizes(compiler))
            }
            for compiler in range(len(space.compilers))
        ]

    def learn(self, point: Point, cost: float) -> None:
        knobs = self._knobs[point.compiler]
        params: dict[str, Any] = dict(zip(knobs, point.picks, strict=True))
        trial = optuna.trial.create_trial(
            params={"compiler": point.compiler, **params},
            distributions={"compiler": self._compilers, **knobs},
            value=cost,
        )
        self._study.add_trial(trial)

    def propose(self) -> Point:
        compiler = self._draw({"compiler": self._compilers})[0]
        return Point(compiler, self._draw(self._knobs[compiler]))

    def _draw(self, knobs: dict[str, BaseDistribution]) -> tuple[int, ...]:
        # The search may alter a proposal, so this trial is given up, and `learn` adds the real one.
        trial = self._study.ask(knobs)
        self._study.tell(trial, state=optuna.trial.TrialState.FAIL)
        return tuple(trial.params[name] for name in knobs)
