"""The functions that read results: as DataFrames, and as tables and plots that a notebook shows."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import pandas as pd

from cipherbench.api.counts import with_integers
from cipherbench.results.analysis import compare as comparing
from cipherbench.results.analysis import fom as ranking
from cipherbench.results.analysis import load as loading
from cipherbench.results.analysis.load import Results
from cipherbench.results.report import output, render
from cipherbench.results.report.formats.markup import html_fragment
from cipherbench.results.report.spec import PlotSpec, Request, TableSpec
from cipherbench.results.report.tables import build_tables
from cipherbench.schema import validate

Arguments = ParamSpec("Arguments")
Spec = TypeVar("Spec", bound=Request)


def _counting(function: Callable[Arguments, pd.DataFrame]) -> Callable[Arguments, pd.DataFrame]:
    """Wraps a function so that its counts are integers, except in a column with gaps.

    Such a column keeps its floats, because programs rely on NaN for a missing figure.
    """

    @functools.wraps(function)
    def counted(*args: Arguments.args, **kwargs: Arguments.kwargs) -> pd.DataFrame:
        return with_integers(function(*args, **kwargs), keep_nan=True)

    return counted


load = _counting(loading.load)
fom = _counting(ranking.fom)
compare = _counting(comparing.compare)


class Tables:
    """What `table` returns. A notebook shows it as HTML, and `print` as text."""

    def __init__(self, spec: TableSpec, frame: pd.DataFrame) -> None:
        self._tables = build_tables(spec, frame)

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each cell of the tables, as `--format json` has them."""
        return with_integers(pd.DataFrame([row for each in self._tables for row in each.data()]))

    def text(self, format: str) -> str:
        """Returns the tables in a format, such as "latex" or "markdown"."""
        return output.as_text(self._tables, format)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file, in the format that its name implies."""
        output.write_tables(self._tables, Path(path))

    def __repr__(self) -> str:
        return self.text("terminal").rstrip()

    def _repr_html_(self) -> str:
        return html_fragment(output.for_format(self._tables, "html"))


class Plot:
    """What `plot` returns. A notebook shows it as an image."""

    def __init__(self, spec: PlotSpec, frame: pd.DataFrame) -> None:
        self._spec, self._frame = spec, frame
        self._png = render.render_plot(spec, frame, "png")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .pdf, .svg or .png file."""
        render.write_plot(self._spec, self._frame, Path(path))

    def __repr__(self) -> str:
        return f"<{self._spec.resolved().kind} plot; .save(path) writes it>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        pixels = int.from_bytes(self._png[16:20])  # the width, in a PNG's header
        return self._png, {"width": pixels // 2}


def table(results: Results | None = None, **request: Any) -> Tables:
    """Tabulates results as `cipherbench table` does; by default those of the newest run.

    The keywords are a study's: preset, variants, scenarios, platforms, flags, where, metrics,
    phases, rows, columns, best_of, published, against, title, label, names, notes and no_notes.
    """
    return Tables(_spec(TableSpec, request, "table"), _frame(results))


def plot(results: Results | None = None, **request: Any) -> Plot:
    """Plots results as `cipherbench plot` does; by default those of the newest run.

    The keywords are a study's: preset, variants, scenarios, platforms, flags, where, metrics, kind,
    parameter, degree, log, width, published, against, title, names and no_notes.
    """
    if "parameter" in request:
        request.setdefault("kind", "parameter")
    return Plot(_spec(PlotSpec, request, "plot"), _frame(results))


def _frame(results: Results | None) -> pd.DataFrame:
    return (loading.read_results() if results is None else loading.read_results(results)).frame


def _spec(kind: type[Spec], request: dict[str, Any], function: str) -> Spec:
    """One name may stand for a list of one, as in `run`."""
    defaults = kind().model_dump()
    for key, value in request.items():
        if isinstance(defaults.get(key), list) and isinstance(value, str | tuple):
            request[key] = [value] if isinstance(value, str) else list(value)
    return validate(kind, request, Path(f"cipherbench.{function}"))
