"""Implements `cipherbench.run`, which runs a sweep from a Python program."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict, TypeVar

from cipherbench.errors import suggest
from cipherbench.model.record import Setting
from cipherbench.sweep.plan import Plan, Request
from cipherbench.sweep.pool import LocalPool
from cipherbench.sweep.run import Sweep
from cipherbench.sweep.runfile import RunFile
from cipherbench.targets.sites.choose import choose_site

Names = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Value = TypeVar("Value", bound=Setting)


class Choices(TypedDict, total=False):
    """The keywords that choose cells. Each takes one value or several."""

    platforms: Names
    scenarios: Names
    flags: str | Iterable[str]
    cc: Names
    params: Mapping[str, int | Iterable[int]] | None
    settings: Mapping[str, Setting | Iterable[Setting]] | None
    bytes: int | Iterable[int]
    ad_bytes: int | Iterable[int]
    inputs: int | None


def request_for(variants: Names, choices: Choices) -> Request:
    for name in choices.keys() - Choices.__annotations__.keys():
        raise TypeError(f"unexpected keyword '{name}'. {suggest(name, Choices.__annotations__)}")
    return Request(
        _names(variants),
        _names(choices.get("platforms", ())),
        _names(choices.get("scenarios", ())),
        _names(choices.get("flags", ())),
        _names(choices.get("cc", ())),
        {name: _values(each) for name, each in (choices.get("params") or {}).items()},
        {name: _values(each) for name, each in (choices.get("settings") or {}).items()},
        _values(choices.get("bytes", ())),
        _values(choices.get("ad_bytes", ())),
        choices.get("inputs"),
    )


def run(
    variants: Names = (),
    *,
    platforms: Names = (),
    scenarios: Names = (),
    flags: str | Iterable[str] = (),
    cc: Names = (),
    params: Mapping[str, int | Iterable[int]] | None = None,
    settings: Mapping[str, Setting | Iterable[Setting]] | None = None,
    bytes: int | Iterable[int] = (),
    ad_bytes: int | Iterable[int] = (),
    inputs: int | None = None,
    boards: Names = (),
    ssh: str | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    checks: bool = True,
) -> list[dict[str, Any]]:
    """Runs every combination, as `cipherbench run` does, and returns the records of those run.

    Records are stored only if `out` names a file. A failed cell is a record; a mistake in the
    request raises CipherbenchError.
    """
    choices = Choices(
        platforms=platforms,
        scenarios=scenarios,
        flags=flags,
        cc=cc,
        params=params,
        settings=settings,
        bytes=bytes,
        ad_bytes=ad_bytes,
        inputs=inputs,
    )
    request = request_for(variants, choices)
    site = choose_site(_names(boards), ssh, request.platforms)
    plan = Plan(request, site)
    with contextlib.ExitStack() as stack:
        file = None
        if out or resume:
            file = stack.enter_context(RunFile(Path(out) if out else None, resume=resume))
        pool = stack.enter_context(LocalPool(jobs))
        sweep = Sweep([plan], site, timeout, file, checks_claims=checks)
        return [record.to_dict() for record in sweep.run(pool)]


def _names(given: Names) -> list[str]:
    return [
        os.fspath(name) for name in ([given] if isinstance(given, str | os.PathLike) else given)
    ]


def _values(given: Value | Iterable[Value]) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
