"""`cipherbench tune`."""

from __future__ import annotations

import json
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from cipherbench import limits
from cipherbench.cli import options
from cipherbench.cli.options import Format

if TYPE_CHECKING:
    from cipherbench.sweep.tune.search import Search


class Least(StrEnum):
    cycles = "cycles"
    rom = "rom"
    ram = "ram"


def command(
    variants: options.RequiredVariants,
    platforms: options.Platforms = None,
    scenarios: options.Scenarios = None,
    goal: Annotated[
        Least, typer.Option(case_sensitive=False, help="What to make least.")
    ] = Least.cycles,
    max_rom: Annotated[
        int | None,
        typer.Option(min=1, metavar="BYTES", help="The most ROM that a winner may take."),
    ] = None,
    budget: Annotated[
        int, typer.Option(min=1, max=limits.TRIALS, metavar="N", help="The most trials of a cell.")
    ] = 200,
    seed: options.Seed = 0,
    flags: Annotated[
        list[str] | None,
        typer.Option(
            "--flags", metavar="FLAGS", help="Flags to start from, which stay in; repeats."
        ),
    ] = None,
    compilers: options.Compilers = None,
    params: options.Params = None,
    settings: options.Settings = None,
    lengths: options.Lengths = None,
    ad_lengths: options.AdLengths = None,
    inputs: options.Inputs = None,
    boards: options.Boards = None,
    ssh: options.Ssh = None,
    cluster: options.Cluster = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = None,
    out: options.RecordsFile = None,
    resume: options.Resume = False,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Search compilers, flags and parameters for the fastest or smallest build.

    Every trial is checked and stored as by `run`. --cc and --param narrow the search.
    """
    from cipherbench.cli.progress import interruptible
    from cipherbench.cli.request import request_from
    from cipherbench.cli.tune_summary import summarize
    from cipherbench.sweep.run import check_timeout, executor_for
    from cipherbench.sweep.runfile import RunFile
    from cipherbench.sweep.tune.goal import Goal
    from cipherbench.sweep.tune.search import Search
    from cipherbench.sweep.tune.trials import Trials, spaces_of
    from cipherbench.targets.sites.choose import choose_site

    cells = (variants, platforms, scenarios, flags, compilers, params, settings)
    request = request_from(*cells, lengths, ad_lengths, inputs)
    check_timeout(timeout)
    site = choose_site(boards, ssh, platforms, elsewhere=bool(cluster))
    spaces = spaces_of(request, site)
    won = []
    with RunFile(out, resume=resume) as file, executor_for(cluster, jobs) as executor:
        measure = Trials(site, executor, file, timeout).measure
        for space in spaces:
            search = Search(space, Goal(goal.value, max_rom), budget, seed, measure)
            with interruptible(file.path):
                _follow(search, output)
            print(summarize(search), file=sys.stderr if output == Format.json else sys.stdout)
            if any(trial["status"] != "unsupported" for trial in search.trials.values()):
                won.append(bool(search.winner))
    print(f"The trials are in {file.path}", file=sys.stderr)
    raise typer.Exit(0 if won and all(won) else 1)


def _follow(search: Search, output: Format) -> None:
    """Runs the search, with a bar on a terminal, and a line for each trial that takes the lead."""
    from cipherbench.cli.progress import progress_bar
    from cipherbench.cli.tune_summary import amount

    goal, lead = search.goal, None
    with progress_bar() as progress:
        bar = progress.add_task("", total=search.budget)
        for count, trial in enumerate(search.run(), 1):
            if output == Format.json:
                print(json.dumps(trial), flush=True)
            may_lead = search.may_win(trial) and not goal.excess(trial)
            if may_lead and (lead is None or goal.score(trial) < lead):
                lead = goal.score(trial)
                progress.console.print(f"trial {count}: {amount(trial, goal.least)}")
            progress.update(bar, advance=1, refresh=True)
