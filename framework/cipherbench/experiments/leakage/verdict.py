"""What a side-channel check concludes. docs/leakage.md describes it as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from cipherbench.model.image import Image
from cipherbench.resources import bundled

CONSTANT_TIME, MASKING = "constant-time", "masking"

#: Starts a progress bar for so many steps, and gives the function that advances it.
ProgressBar = Callable[[int], AbstractContextManager[Callable[[int], None]]]
#: The check found nothing; it found a leak; it could not run, or not to the end.
Outcome = Literal["checked", "broken", "unchecked"]


def no_progress_bar(total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda count: None)


@dataclass(frozen=True)
class Finding:
    """A place that leaks."""

    kind: str  # "branch", "address", "division", "multiply", ...
    function: str | None = None
    file: str | None = None
    line: int | None = None
    detail: str = ""  # for people: the instruction, or the statistic
    count: int = 1  # how often it was seen
    address: int | None = None  # of the instruction

    @classmethod
    def at(cls, image: Image, address: int, kind: str, detail: str, count: int = 1) -> Finding:
        file, line = image.line_at(address) or (None, None)
        return cls(kind, image.function_at(address), file, line, detail, count, address)


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    summary: str  # one clause: what was found, or why nothing could be
    findings: tuple[Finding, ...] = ()
    limits: str = ""  # what this check cannot see
    figures: Mapping[str, object] = field(default_factory=dict)  # JSON values
    #: What was tested, such as what was varied and what was declassified, as JSON values.
    scope: Mapping[str, Any] = field(default_factory=dict)

    def with_scope(self, **scope: object) -> Verdict:
        return replace(self, scope={**self.scope, **scope})


def tally(findings: Iterable[Finding]) -> str:
    """Returns a summary such as `secrets leak at 3 instructions (address 2, branch 1)`, if any."""
    kinds = Counter(finding.kind for finding in findings)
    parts = ", ".join(f"{kind} {count}" for kind, count in kinds.most_common())
    total = kinds.total()
    return f"secrets leak at {total} instruction{'s' * (total > 1)} ({parts})" if total else ""


def has_source(image: Image, address: int) -> bool:
    """Returns whether the address has a source file on disk, other than a platform's routines.

    The checks use it to report a leak inside a library routine at the line that calls it.
    """
    line = image.line_at(address)
    file = Path(line[0]) if line else Path()
    return file.is_file() and not file.is_relative_to(bundled("platforms"))
