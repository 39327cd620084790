"""`cipherbench profile`."""

from __future__ import annotations

import json
import sys
from collections import Counter
from typing import Annotated

import typer

from cipherbench.cli import options
from cipherbench.cli.options import Format
from cipherbench.errors import unknown
from cipherbench.model.failure import CellFailure


def command(
    variant: Annotated[str, typer.Argument(metavar="VARIANT", help="A variant, or its folder.")],
    platforms: options.Platforms = None,
    scenarios: options.Scenarios = None,
    flags: options.Flags = None,
    compilers: options.Compilers = None,
    params: options.Params = None,
    settings: options.Settings = None,
    lengths: options.Lengths = None,
    ad_lengths: options.AdLengths = None,
    phases: Annotated[
        list[str] | None, typer.Option("--phase", metavar="NAME", help="Only this phase; repeats.")
    ] = None,
    listing: Annotated[
        bool, typer.Option("--listing", help="Also show each instruction that ran.")
    ] = False,
    top: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many functions and lines to show.")
    ] = 10,
    timeout: options.Timeout = None,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Show where the cycles go: by cause, function, source line and instruction."""
    from cipherbench.cli.printing import exit_for, label, print_prose, print_warnings
    from cipherbench.cli.request import request_from
    from cipherbench.experiments.profile.collect import collect
    from cipherbench.experiments.profile.rows import break_down
    from cipherbench.experiments.profile.text import describe
    from cipherbench.experiments.provenance import identify
    from cipherbench.experiments.run_cell import run_cell
    from cipherbench.sweep.inspection import profile_rows, traced_isa
    from cipherbench.sweep.plan import Plan
    from cipherbench.sweep.run import check_timeout
    from cipherbench.targets.sites.local import LOCAL

    request = request_from(
        [variant], platforms, scenarios, flags, compilers, params, settings, lengths, ad_lengths
    )
    check_timeout(timeout)
    cells = list(Plan(request))
    isas = [traced_isa(cell) for cell in cells]
    statuses: Counter[str] = Counter()
    seen: set[str] = set()
    for cell, isa in zip(cells, isas, strict=True):
        record = identify(cell)
        try:
            profile, warnings = run_cell(cell, LOCAL, collect, timeout)
        except CellFailure as failure:
            statuses[failure.status] += 1
            print(f"{label(record)}: {failure.status}\n    {failure.reason}", file=sys.stderr)
            continue
        statuses["ok"] += 1
        print_warnings(warnings)
        for phase in profile.phases:
            seen.add(phase.name)
            if phases and phase.name not in phases:
                continue
            breakdown = break_down(isa, profile.image, phase)
            if output == Format.json:
                for row in profile_rows(
                    cell, phase.name, phase.reported_cycles, breakdown, listing
                ):
                    print(json.dumps(row))
                continue
            print_prose(
                f"{label(record)}, {phase.name}: {phase.reported_cycles:,} cycles "
                f"({breakdown.total.cycles:,} before an empty phase is taken off)"
            )
            print("", *map(str.rstrip, describe(breakdown, top, listing)), "", sep="\n")
        if output == Format.terminal:
            print_prose(f"Simulated. {cell.build.platform.accuracy}")
            print()
    for name in set(phases or ()) - seen if seen else ():
        raise unknown("phase", name, seen)
    raise exit_for(statuses, None)
