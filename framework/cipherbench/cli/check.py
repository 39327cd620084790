"""`cipherbench check`."""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from cipherbench.cli import options
from cipherbench.cli.options import Format


def command(
    variants: options.Variants = None,
    platforms: options.Platforms = None,
    flags: options.Flags = None,
    compilers: options.Compilers = None,
    params: options.Params = None,
    settings: options.Settings = None,
    vectors: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Known answers in place of the cipher's; repeats."),
    ] = None,
    boards: options.Boards = None,
    ssh: options.Ssh = None,
    jobs: options.Jobs = None,
    timeout: options.Timeout = None,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Check variants against known answers, and measure nothing."""
    from cipherbench.catalog.vectors.read import describe
    from cipherbench.cli.printing import exit_for, label, tally
    from cipherbench.cli.progress import follow
    from cipherbench.cli.request import request_from
    from cipherbench.sweep.check import check_tasks
    from cipherbench.sweep.plan import Plan
    from cipherbench.sweep.pool import LocalPool
    from cipherbench.sweep.schedule import execute
    from cipherbench.targets.sites.choose import choose_site

    request = request_from(variants, platforms, None, flags, compilers, params, settings)
    site = choose_site(boards, ssh, platforms)
    plan = Plan(request, site, without_scenarios=True)
    tasks = check_tasks(plan, site, vectors or (), timeout)
    statuses: Counter[str] = Counter()
    reason = None
    with LocalPool(jobs) as pool:
        for record in follow(execute(tasks, pool), len(plan), statuses):
            reason = record.reason
            if output == Format.json:
                print(record.to_json(), flush=True)
            elif record.status == "ok":
                left_out = describe(record.provenance.get("vectors_left_out", {}))
                rest = f" (left out: {left_out})" if left_out else ""
                count = record.provenance["vectors"]
                print(f"{label(record)}: ok, {count} known answer{'s' * (count != 1)}{rest}")
            elif not record.failed:
                print(f"{label(record)}: unsupported, {reason}")
    print(tally(statuses), file=sys.stderr)
    raise exit_for(statuses, reason)
