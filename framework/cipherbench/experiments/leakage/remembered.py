"""Caches the outcome of the checks that `run` makes."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path, PurePath

from cipherbench.build import cache, inputs
from cipherbench.errors import CipherbenchError
from cipherbench.experiments.leakage import native
from cipherbench.experiments.leakage.verdict import Outcome, Verdict
from cipherbench.model.failure import CellFailure

_HERE = Path(__file__).parent
#: A remembered verdict holds only while the files in these folders are unchanged.
CHECKER_FOLDERS = (_HERE, _HERE / "power", *native.FOLDERS)


def remembered(
    subject: Callable[[], object], examine: Callable[[], Verdict]
) -> tuple[Outcome, str]:
    """Returns the outcome of `examine` with its reason, which is cached for each subject."""

    def make(path: Path) -> list[str]:
        verdict = examine()
        reason = verdict.summary
        for first in verdict.findings[:1]:
            place = f"{PurePath(first.file or '?').name}:{first.line}"
            reason += f", first in {first.function} ({place})"
        path.write_text(json.dumps([verdict.outcome, reason]))
        return [str(file) for folder in CHECKER_FOLDERS for file in folder.iterdir()]

    try:
        recipe = cache.digest(subject())
        outcome, reason = json.loads(cache.cached(recipe, ".json", make).read_bytes())
    except CellFailure as failure:
        return "unchecked", failure.reason
    except CipherbenchError as error:
        inputs.current().is_repeatable = False  # a tool is missing, and may yet be installed
        return "unchecked", str(error)
    return outcome, reason
