"""Makes the tasks of `check`, which run known answers and time nothing."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path

from cipherbench.catalog.vectors.read import KnownAnswers, read_known_answers
from cipherbench.model.variant import Cipher
from cipherbench.sweep.plan import Plan
from cipherbench.sweep.run import check_timeout
from cipherbench.sweep.tasks import Task
from cipherbench.targets.sites.base import Site


def check_tasks(
    plan: Plan, site: Site, files: Sequence[Path], timeout_s: float | None
) -> Iterable[Task]:
    """Returns tasks that check against the files, or without any against all known answers."""
    check_timeout(timeout_s)
    ciphers = {id(variant.cipher): variant.cipher for variant in plan.variants}
    answers = {key: _known_answers(cipher, files) for key, cipher in ciphers.items()}
    task = functools.partial(Task, site=site, timeout_s=timeout_s)
    return (task(cell, answers=answers[id(cell.build.variant.cipher)]) for cell in plan)


def _known_answers(cipher: Cipher, files: Sequence[Path]) -> KnownAnswers:
    paths = files or cipher.more_vectors
    read = sum((read_known_answers(path, cipher) for path in paths), KnownAnswers())
    # The vectors of a third-party folder are a few from its files, and need not run twice.
    own = () if files else tuple(each for each in cipher.vectors if each not in read.vectors)
    return KnownAnswers(own) + read
