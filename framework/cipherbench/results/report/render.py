"""One call from a request and results to a finished table or plot."""

from __future__ import annotations

from pathlib import Path

import pandas as pd

from cipherbench.errors import CipherbenchError, unknown
from cipherbench.results.analysis.frame import warn
from cipherbench.results.analysis.load import Results, read_results
from cipherbench.results.report import output
from cipherbench.results.report.charts import build_chart
from cipherbench.results.report.formats.felics import felics_tables
from cipherbench.results.report.formats.pqm4 import pqm4_table
from cipherbench.results.report.gather import gather
from cipherbench.results.report.spec import PlotSpec, TableSpec
from cipherbench.results.report.tables import build_tables
from cipherbench.results.report.wording import count

FELICS, PQM4 = "felics", "pqm4"


def render_table(
    spec: TableSpec, results: Results, format: str = "markdown", template: Path | None = None
) -> str:
    if format == FELICS:
        return _only(_felics_files(spec, results, titled=False))
    if format == PQM4:
        return pqm4_table(_unpublished(spec, results, "pqm4"))
    _check(format)
    return output.as_text(build_tables(spec, results), format, template)


def write_table(
    spec: TableSpec,
    results: Results,
    out: Path,
    format: str | None = None,
    template: Path | None = None,
) -> None:
    """Writes the file `out`, by default in the format that its name implies."""
    if format == PQM4:
        output.write_file(out, render_table(spec, results, format))
    elif format != FELICS:
        _check(format)
        output.write_tables(build_tables(spec, results), out, format, template)
    elif out.suffix.lower() == ".csv":
        output.write_file(out, _only(_felics_files(spec, results, titled=True)))
    else:
        files = _felics_files(spec, results, titled=True)
        output.write_outputs({out / name: text for name, text in files.items()})


def _only(felics_files: dict[str, str]) -> str:
    if len(felics_files) > 1:
        raise CipherbenchError(
            "FELICS's CSV holds one platform and one scenario. Choose them with -p and -s, "
            "or name a folder with --out."
        )
    return next(iter(felics_files.values()))


def _check(format: str | None) -> None:
    if format is not None and format not in output.FORMATS:
        raise unknown("format", format, [*output.FORMATS, FELICS, PQM4])


def _felics_files(spec: TableSpec, results: Results, *, titled: bool) -> dict[str, str]:
    return felics_tables(_unpublished(spec, results, "FELICS"), titled=titled)


def _unpublished(spec: TableSpec, results: Results, owner: str) -> pd.DataFrame:
    frame = gather(read_results(results).frame, spec)
    if related := int(frame["related"].sum()):
        warn(f"left out {count(related, 'published figure')}: {owner}'s CSV cannot cite them.")
    return frame[~frame["related"]]


def write_plot(spec: PlotSpec, results: Results, out: Path, format: str | None = None) -> None:
    """Writes `out` as PDF, SVG or PNG, by default as its name says."""
    from cipherbench.results.report import drawing  # matplotlib takes a second to import

    format = str(format or out.suffix.lower().removeprefix("."))
    if format not in drawing.FORMATS:
        raise CipherbenchError(f"{out}: a plot's name ends in .pdf, .svg or .png.")
    output.write_file(out, render_plot(spec, results, format))


def render_plot(spec: PlotSpec, results: Results, format: str) -> bytes:
    """Returns the plot's file, and warns of all that its footnote remarks on."""
    from cipherbench.results.report import drawing

    chart = build_chart(spec, results)
    for_caption = [f"For the caption: {chart.footnote}"] if spec.no_notes else []
    for remark in (*for_caption, *chart.remarks):
        warn(remark)
    return drawing.draw(chart, format)
