"""Makes the spaces that a request asks for, and measures their trials as a sweep does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cipherbench.build.toolchain import compiler_for
from cipherbench.errors import CipherbenchError
from cipherbench.model.cell import Cell
from cipherbench.model.platform import Compiler, Platform
from cipherbench.sweep.plan import Plan, Request
from cipherbench.sweep.run import Sweep, key_of
from cipherbench.sweep.runfile import RunFile, cell_key
from cipherbench.sweep.tasks import Executor
from cipherbench.sweep.tune.goal import Trial
from cipherbench.sweep.tune.space import Space
from cipherbench.targets.sites.base import Site


def spaces_of(request: Request, site: Site) -> list[Space]:
    """Returns a space for each variant, scenario and platform. Raises CipherbenchError."""
    Plan(request, site)  # finds the mistakes in the flags, compilers and parameters
    plain = replace(request, flags=(), compilers=request.compilers[:1], params={})
    flags = [each.strip() for each in request.flags]
    return [
        Space(cell, _compilers(cell.build.platform, request.compilers), flags, request.params)
        for cell in Plan(plain, site)
    ]


def _compilers(platform: Platform, asked: Sequence[str]) -> list[Compiler]:
    """Returns those that were asked for, or else all of the platform's that are installed."""
    found = []
    for command in asked or platform.toolchains:
        try:
            found.append(compiler_for(platform, command))
        except CipherbenchError:
            if asked or not found:
                raise
    return list(dict.fromkeys(found))


@dataclass(frozen=True)
class Trials:
    site: Site
    executor: Executor
    file: RunFile
    timeout_s: float | None

    def measure(self, cells: Sequence[Cell]) -> Iterator[tuple[int, Trial]]:
        """Yields each cell's position and record, which comes from the file if it still holds."""
        positions = {key_of(cell, self.site): position for position, cell in enumerate(cells)}
        for record in Sweep([cells], self.site, self.timeout_s, self.file).run(self.executor):
            yield positions.pop(cell_key(vars(record), record.provenance)), record.to_dict()
        for key, position in positions.items():
            yield position, self.file.earlier_record(key)
