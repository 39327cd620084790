"""`cipherbench run`."""

from __future__ import annotations

import json
import shutil
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cipherbench.cli import options
from cipherbench.cli.options import Format
from cipherbench.errors import CipherbenchError

if TYPE_CHECKING:
    from cipherbench.sweep.study.file import Study


def command(
    variants: options.Variants = None,
    platforms: options.Platforms = None,
    scenarios: options.Scenarios = None,
    flags: options.Flags = None,
    compilers: options.Compilers = None,
    params: options.Params = None,
    settings: options.Settings = None,
    lengths: options.Lengths = None,
    ad_lengths: options.AdLengths = None,
    inputs: options.Inputs = None,
    study_file: Annotated[
        Path | None,
        typer.Option("--study", metavar="FILE.toml", help="Take the cells and tables from a file."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count the cells, and run nothing.")
    ] = False,
    boards: options.Boards = None,
    ssh: options.Ssh = None,
    cluster: options.Cluster = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = None,
    out: options.RecordsFile = None,
    resume: options.Resume = False,
    no_checks: Annotated[
        bool, typer.Option("--no-checks", help="Leave constant time and masking unchecked.")
    ] = False,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Build, check and measure every combination.

    Defaults: all variants, -p cortex-m3, each kind's usual scenarios, --flags=-O3.
    """
    from cipherbench.cli.printing import exit_for, tally
    from cipherbench.cli.progress import follow, interruptible
    from cipherbench.cli.request import request_from
    from cipherbench.sweep.plan import Plan
    from cipherbench.sweep.run import Sweep, executor_for
    from cipherbench.sweep.runfile import RunFile
    from cipherbench.targets.sites.choose import choose_site

    choices = (
        variants,
        platforms,
        scenarios,
        flags,
        compilers,
        params,
        settings,
        lengths,
        ad_lengths,
        inputs,
    )
    site = choose_site(boards, ssh, platforms, elsewhere=bool(cluster) or dry_run)
    study = None
    if study_file:
        from cipherbench.sweep.study.file import plans_of, read_study

        if any(choices):
            raise CipherbenchError("a study names its own cells; give --study or those options.")
        study = read_study(study_file)
        plans, timeout = plans_of(study_file, study, site), timeout or study.timeout
    else:
        plans = [Plan(request_from(*choices), site)]
    if dry_run:
        size = Sweep(plans, site, timeout, None).size
        print(json.dumps({"cells": size}) if output == Format.json else f"{size} cells")
        return
    statuses: Counter[str] = Counter()
    shown, reason = [], None
    with RunFile(out, resume=resume) as file, executor_for(cluster, jobs) as executor:
        sweep = Sweep(plans, site, timeout, file, checks_claims=not no_checks)
        with interruptible(file.path):
            for record in follow(sweep.run(executor), sweep.size, statuses):
                reason = record.reason
                if output == Format.json:
                    print(record.to_json(), flush=True)
                elif not study:
                    shown.append(record.to_dict())
    if shown:
        from cipherbench.results.report.summary import summarize

        width = shutil.get_terminal_size((options.WIDTH, 0)).columns
        print(summarize(shown, width, sys.stdout.isatty()))
    kept = f" ({tally(sweep.kept)} from before)" if sweep.kept else ""
    print(f"{tally(statuses)}{kept}; records in {file.path}", file=sys.stderr)
    if study:
        has_figures = bool({"ok", "broken"} & set(statuses + sweep.kept))
        _draw(study, file.path, sweep.keys, has_figures, show=output == Format.terminal)
    raise exit_for(statuses + sweep.kept, reason)


def _draw(study: Study, records: Path, keys: set[str], has_figures: bool, show: bool) -> None:
    from cipherbench.cli import reporting
    from cipherbench.sweep.study.draw import REPORT, draw, remove_drawings

    folder = records.with_suffix("" if records.suffix else ".drawn")
    if not has_figures:
        remove_drawings(study, folder)
        return
    with reporting.warnings_on_stderr():
        tables = draw(study, records, keys, folder)
    if show and tables:
        reporting.show_tables(tables, None, None)
    if tables or study.plots:
        print(f"Tables and plots are in {folder}", file=sys.stderr)
    if study.report:
        print(f"The report is {folder / REPORT}", file=sys.stderr)
