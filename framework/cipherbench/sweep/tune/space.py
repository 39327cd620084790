"""The builds among which a search chooses."""

from __future__ import annotations

import functools
import itertools
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cipherbench import limits
from cipherbench.build.objects import variant_flags
from cipherbench.model.cell import Build, Cell
from cipherbench.model.failure import CellFailure
from cipherbench.model.platform import Compiler
from cipherbench.model.variant import Variant
from cipherbench.textfile import read_toml
from cipherbench.tools import run_tool


@dataclass(frozen=True, order=True)
class Point:
    """One build: the number of its compiler, and which value it takes of each of their knobs."""

    compiler: int
    picks: tuple[int, ...]

    def with_pick(self, knob: int, pick: int) -> Point:
        return Point(self.compiler, (*self.picks[:knob], pick, *self.picks[knob + 1 :]))


class Space:
    """Knob 0 is the -O level with the user's flags. The parameters follow, and then single flags.

    The first value of a single flag's knob is to leave it out.
    """

    def __init__(
        self,
        cell: Cell,
        compilers: Sequence[Compiler],
        flags: Sequence[str],
        params: Mapping[str, Sequence[int]],
    ) -> None:
        self._cell, self.compilers = cell, compilers
        self._own_flags = flags
        self._params = _parameter_values(cell.build.variant, params)
        #: The number of the first knob that is a single flag.
        self.first_flag = 1 + len(self._params)

    @functools.cached_property
    def _flags(self) -> list[list[list[str]]]:
        builds = (replace(self._cell.build, compiler=each) for each in self.compilers)
        return [_flag_knobs(build, self._own_flags) for build in builds]

    def sizes(self, compiler: int) -> list[int]:
        """Returns how many values each of the compiler's knobs has."""
        levels, *rows = self._flags[compiler]
        return [len(levels), *map(len, self._params.values()), *map(len, rows)]

    def starts(self) -> list[Point]:
        """Returns each compiler at each level, with no flag added and the usual parameters."""
        variant = self._cell.build.variant
        defaults = ((variant.params[name].default, values) for name, values in self._params.items())
        usual = [values.index(default) if default in values else 0 for default, values in defaults]
        points = [
            Point(compiler, (level, *usual, *[0] * len(rows)))
            for compiler, (levels, *rows) in enumerate(self._flags)
            for level in range(len(levels))
        ]
        return sorted(points, key=lambda point: point.picks[0])

    def added(self, point: Point) -> list[int]:
        """Returns the knobs of the single flags that the point has."""
        return [knob for knob in range(self.first_flag, len(point.picks)) if point.picks[knob]]

    def cell(self, point: Point) -> Cell:
        picks = (point.picks[0], *point.picks[self.first_flag :])
        flags = (row[pick] for row, pick in zip(self._flags[point.compiler], picks, strict=True))
        chosen = zip(self._params.items(), point.picks[1 : self.first_flag], strict=True)
        build = replace(
            self._cell.build,
            compiler=self.compilers[point.compiler],
            flags=" ".join(filter(None, flags)),
            params={name: values[pick] for (name, values), pick in chosen},
        )
        return replace(self._cell, build=build)


def _parameter_values(variant: Variant, asked: Mapping[str, Sequence[int]]) -> dict[str, list[int]]:
    """Unless it is asked for, a parameter that gives up protection keeps its default."""
    of_masking = re.findall(r"\w+", variant.sizes.get("shares", ""))
    values = {}
    for name, parameter in variant.params.items():
        found = {parameter.default}
        if parameter.tune and name not in of_masking:
            step = 1 + (parameter.maximum - parameter.minimum) // limits.PARAMETER_VALUES
            found |= {*range(parameter.minimum, parameter.maximum, step), parameter.maximum}
        values[name] = sorted(set(asked.get(name, found)))
    return values


def _flag_knobs(build: Build, own_flags: Sequence[str]) -> list[list[str]]:
    """Returns the levels, and the rows of single flags that do not overrule the user's own."""
    table = read_toml(Path(__file__).with_name("flags.toml"))[build.compiler.family]
    given = {_option(word) for flags in own_flags for word in shlex.split(flags)} - {"mllvm"}
    rows = [
        row
        for row in table["rows"]
        if not given.intersection(_option(word) for entry in row for word in entry.split())
    ]
    try:
        command = [build.compiler.path, *variant_flags(replace(build, flags=""))]
    except CellFailure:  # the first trial will say why the variant cannot be built
        return [[" ".join(own_flags[:1]) or build.flags]]
    known: list[str] = []
    # Two entries of one row are never asked about together, since clang takes an option only once.
    for column in itertools.zip_longest(table["levels"], *rows):
        known += _accepted(command, list(filter(None, column)))
    levels = [level for level in table["levels"] if level in known]
    starts = [
        f"{level} {flags}".strip()
        for flags in own_flags or [""]
        for level in ([""] if re.search(r"(^|\s)-O", flags) else levels)
    ]
    kept = ([entry for entry in row if entry in known] for row in rows)
    return [list(dict.fromkeys(starts)), *(["", *row] for row in kept if row)]


def _accepted(command: Sequence[str], entries: Sequence[str]) -> list[str]:
    """Returns the entries with which the compiler compiles an empty file, and does not warn."""
    words = [word for entry in entries for word in entry.split()]
    asked = [*command, *words, "-S", "-xc", os.devnull, "-o", "-"]
    done = run_tool(asked, limits.TOOL_SECONDS, merged=False)
    if not done.returncode and not any(_option(word) in done.stderr for word in words):
        return list(entries)
    half = len(entries) // 2
    return _accepted(command, entries[:half]) + _accepted(command, entries[half:]) if half else []


def _option(word: str) -> str:
    """Returns what a flag is about: `ivopts` for both -fivopts and -fno-ivopts."""
    return re.sub(r"^(--param=|-f(no-)?|-m(?!llvm)(no-)?|-)|=[^=]*$", "", word)
