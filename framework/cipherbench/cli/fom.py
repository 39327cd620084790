"""`cipherbench fom`."""

from __future__ import annotations

from enum import StrEnum
from typing import Annotated

import typer

from cipherbench.cli import options, reporting
from cipherbench.errors import CipherbenchError


class Ranking(StrEnum):
    balanced = "balanced"
    small = "small"
    fast = "fast"


def command(
    results: reporting.Results = None,
    scenarios: options.Scenarios = None,
    platforms: options.Platforms = None,
    variants: reporting.Variants = None,
    flags: options.Flags = None,
    where: reporting.Where = None,
    rankings: Annotated[
        list[Ranking] | None,
        typer.Option(
            "--ranking",
            metavar="NAME",
            case_sensitive=False,
            help="balanced (the default), small or fast; repeats.",
        ),
    ] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="ROM,RAM,TIME", help="Default: 1,1,1.")
    ] = None,
    with_published: Annotated[
        bool,
        typer.Option("--with-published", "--published", help="Rank among FELICS's 29 ciphers."),
    ] = False,
    mix_clocks: Annotated[
        bool, typer.Option("--mix-clocks", help="Rank over platforms whose clocks differ.")
    ] = False,
    title: reporting.Title = None,
    names: reporting.Names = None,
    no_notes: reporting.NoNotes = False,
    format: reporting.Format = None,
    template: reporting.Template = None,
    out: reporting.Out = None,
) -> None:
    """Rank ciphers by FELICS's figure of merit, which weighs ROM, RAM and time."""
    from cipherbench.results.analysis.fom import default_scenarios, rank, unranked_scenarios
    from cipherbench.results.analysis.frame import warn
    from cipherbench.results.analysis.selection import in_order, scenario_names, select
    from cipherbench.results.report.display import presented, titled
    from cipherbench.results.report.ranking import ranking_table
    from cipherbench.results.report.spec import Presentation

    asked = Presentation(**reporting.presentation(title, names, no_notes))
    with reporting.reading(results, out=out) as (everything,):
        frame = select(
            everything,
            variants=variants or (),
            scenarios=scenarios or (),
            platforms=platforms or (),
            flags=flags or (),
            where=where or (),
        )
        named = in_order(list(frame["scenario"].unique()), scenario_names(scenarios or ()))
        chosen = named or default_scenarios(frame)
        ranked = [
            ranking
            for name in chosen
            for kind in rankings or [Ranking.balanced]
            for ranking in rank(
                frame,
                name,
                kind.value,
                _weights(weights),
                platforms or (),
                with_published,
                mix_clocks,
            )
        ]
        for remark in unranked_scenarios(frame, chosen):
            warn(remark)
        tables = titled([*map(ranking_table, ranked)], title)
        reporting.show_tables(presented(tables, frame, asked), format, out, template)


def _weights(text: str | None) -> tuple[float, float, float] | None:
    if text is None:
        return None
    try:
        rom, ram, time = map(float, text.split(","))
    except ValueError:
        raise CipherbenchError(
            f"--weights is '{text}'. Give three numbers, for ROM, RAM and time, as in 1,1,2.5."
        ) from None
    return rom, ram, time
