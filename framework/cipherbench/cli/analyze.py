"""`cipherbench analyze`."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cipherbench.cli import options
from cipherbench.cli.options import Format
from cipherbench.cli.reporting import wrote
from cipherbench.model.attacker import Inputs

if TYPE_CHECKING:
    from cipherbench.protect.tailoring.summary import Summary, Target, Totals

Variant = Annotated[
    str, typer.Argument(metavar="VARIANT", help="A block cipher in portable C: a name or a folder.")
]
Platform = Annotated[
    str, typer.Option("--platform", "-p", metavar="NAME", help="Whose types and macros the C sees.")
]
Clang = Annotated[str, typer.Option("--cc", metavar="CLANG", help="The clang that reads the C.")]
AssumedInputs = Annotated[
    Inputs,
    typer.Option(
        "--inputs", help="What the attacker has. With random, as in the paper, counters break it."
    ),
]


def command(
    variant: Variant,
    inputs: AssumedInputs = Inputs.chosen,
    plot: options.Plot = None,
    platform: Platform = "host",
    compiler: Clang = "clang",
    params: options.Params = None,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Find how many key bits an attacker must guess to predict each instruction."""
    from cipherbench.protect.tailoring.resistance import analyse
    from cipherbench.protect.tailoring.summary import summarise
    from cipherbench.sweep.protection import unrolled

    cipher = unrolled(variant, platform, compiler, params or ())
    name, summary = cipher.build.variant.name, summarise(analyse(cipher, "encrypt", inputs))
    if plot:
        from cipherbench.protect.tailoring.tilemap import draw
        from cipherbench.results.report.output import write_file

        write_file(plot, draw(summary, name, plot.suffix[1:].lower()))
        wrote(plot)
    if output == Format.json:
        for kind, row in _objects(summary, inputs):
            print(json.dumps({"kind": kind, "variant": name, **row}))
    else:
        print("\n".join(_lines(name, summary, inputs)))


def _objects(summary: Summary, inputs: Inputs) -> Iterator[tuple[str, dict[str, object]]]:
    from cipherbench.protect.tailoring.resistance import TRIALS
    from cipherbench.protect.tailoring.summary import Totals

    rounds = summary.by_round()
    yield (
        "summary",
        {
            **asdict(Totals.of(summary.tiles)),
            "rounds": len(rounds),
            "masked_rounds": [number for number, totals in rounds.items() if totals.masked],
            "targets": {side: asdict(target) for side, target in summary.targets.items()},
            "inputs": inputs,
            "trials": TRIALS,
            "obstacle": summary.why_all_masked,
        },
    )
    for number, totals in rounds.items():
        yield "round", {"round": number, **asdict(totals)}
    for (file, line), totals in summary.by_line().items():
        yield "line", {"file": file, "line": line, **asdict(totals)}
    for tile in summary.tiles:
        yield "instruction", asdict(tile)


def _lines(name: str, summary: Summary, inputs: Inputs) -> Iterator[str]:
    from cipherbench.protect.tailoring.summary import Totals, runs

    whole, rounds = Totals.of(summary.tiles), summary.by_round()
    masked = [number for number, totals in rounds.items() if totals.masked]
    yield (
        f"{name}: {whole.masked:,} of the {whole.instructions:,} instructions of encryption need "
        f"masking, in {len(masked)} of {len(rounds)} rounds ({_spans(runs(masked))})."
    )
    yield inputs.assumption
    for side, target in summary.targets.items():
        yield f"From the {side}, the target is {_described(target)}."
    if summary.why_all_masked:
        yield f"All needs masking, since {summary.why_all_masked}."
    yield ""
    rows = []
    for totals, group in itertools.groupby(rounds, rounds.__getitem__):
        rows.append((_spans(runs(group)), totals))
    yield from _table("Round", rows)
    yield ""
    lines = [
        (f"{_short_path(file)}:{line}", each) for (file, line), each in summary.by_line().items()
    ]
    yield from _table("Line", lines)
    yield ""
    yield (
        "Resistance is the fewest key bits, or XORs of them, that predict a bit. The estimate is\n"
        "the paper's static count, an upper bound. A round starts at each mixing-in of key."
    )


def _described(target: Target) -> str:
    places = [f"round-key bytes {_spans(target.round_key_bytes)}"] if target.round_key_bytes else []
    if target.computed_bits:
        places.append(f"{target.computed_bits} bits computed during the call")
    return f"{target.bits} bits: {' and '.join(places) or 'the key is not used'}"


def _spans(spans: list[tuple[int, int]]) -> str:
    return ", ".join(f"{first}-{last}" if last > first else str(first) for first, last in spans)


def _short_path(file: str) -> str:
    path, here = Path(file), Path.cwd().resolve()
    return str(path.relative_to(here)) if path.is_relative_to(here) else "/".join(path.parts[-3:])


def _table(heading: str, rows: list[tuple[str, Totals]]) -> Iterator[str]:
    width = max(len(heading), *(len(label) for label, _ in rows))
    yield f"{heading:<{width}}  Instructions  Masked  Resistance  Estimate"
    for label, each in rows:
        yield (
            f"{label:<{width}}  {each.instructions:>12,}  {each.masked:>6,}  "
            f"{each.resistance or '-':>10}  {each.estimate or '-':>8}"
        )
