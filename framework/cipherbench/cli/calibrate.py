"""`cipherbench calibrate`."""

from __future__ import annotations

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cipherbench.cli import options
from cipherbench.cli.options import Format
from cipherbench.errors import CipherbenchError

if TYPE_CHECKING:
    from cipherbench.experiments.calibration.file import Calibration


def command(
    board: Annotated[str, typer.Option(metavar="PORT|NAME", help="The board to compare with.")],
    variants: options.Variants = None,
    platforms: options.Platforms = None,
    settings: options.Settings = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The file to write. Default: calibration-PLATFORM.json."),
    ] = None,
    timeout: options.Timeout = None,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Time instruction sequences and some ciphers on a board and in its model, and compare.

    It writes a file that you can send to this project. A difference is no failure.
    """
    from cipherbench.cli.request import request_from
    from cipherbench.experiments.calibration.run import VARIANTS, calibrate
    from cipherbench.model.failure import CellFailure
    from cipherbench.sweep.plan import Plan
    from cipherbench.sweep.run import check_timeout
    from cipherbench.targets.sites.choose import choose_site

    check_timeout(timeout)
    site = choose_site([board], None, platforms)
    request = request_from(variants or list(VARIANTS), platforms, None, None, None, None, settings)
    cells = sorted(Plan(request, site), key=lambda cell: cell.build.variant.name != VARIANTS[0])
    platform = cells[0].build.platform
    if any(cell.build.platform.settings != platform.settings for cell in cells):
        raise CipherbenchError("calibrate takes one value for each setting.")
    if not site.rehearses(platform):
        raise CipherbenchError(f"calibrate needs the model: drop `rehearse = false` from {board}.")
    out = out or Path(f"calibration-{platform.name}.json")
    if out.exists() or not out.parent.is_dir():
        problem = "exists already" if out.exists() else "is in no folder that exists"
        raise CipherbenchError(f"{out} {problem}; name another file with --out.")
    try:
        result = calibrate(cells, site, timeout, lambda it: print(f"Timing {it}", file=sys.stderr))
    except CellFailure as failure:
        print(f"{failure.status}: {failure.reason}", file=sys.stderr)
        raise typer.Exit(1) from None
    out.write_text(result.model_dump_json() + "\n", encoding="utf-8")
    _show(result, output)
    print(f"Wrote {out}", file=sys.stderr)


def _show(result: Calibration, output: Format) -> None:
    from cipherbench.cli.listing import print_rows
    from cipherbench.experiments.calibration.file import errors_by_kind

    kinds = list(errors_by_kind(result.sequences))
    title = "The model less the board, in cycles for each sequence"
    print_rows(title, [asdict(each) for each in kinds], output)
    errors = [round(100 * (p.model - p.board) / max(p.board, 1), 2) for p in result.phases]
    rows = [dict(each, error_percent=e) for each, e in zip(result.phases, errors, strict=True)]
    print_rows("Cycles of whole ciphers", rows, output)
    differing = [each.kind for each in kinds if each.differing]
    differing += ["whole ciphers"] if any(p.board != p.model for p in result.phases) else []
    verdict = f"They differ in: {', '.join(differing)}." if differing else "No difference."
    virtual = "" if result.clock == "counter" else " This chip is simulated, and is not silicon."
    print(verdict + virtual, file=sys.stderr if output == Format.json else sys.stdout)
