"""`cipherbench leak power`."""

from __future__ import annotations

import contextlib
import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cipherbench.cli import options
from cipherbench.cli.options import Format
from cipherbench.cli.reporting import wrote
from cipherbench.errors import CipherbenchError

if TYPE_CHECKING:
    from cipherbench.experiments.leakage.power.windows import Window
    from cipherbench.experiments.leakage.verdict import Verdict
    from cipherbench.experiments.run_cell import Bench
    from cipherbench.sweep.plan import Plan


class Model(StrEnum):
    weight = "weight"
    transition = "transition"
    pipeline = "pipeline"


Models = Annotated[
    list[Model] | None,
    typer.Option(
        "--model",
        metavar="NAME",
        help="What leaks: weight (the default), transition or pipeline; repeats.",
    ),
]
WindowName = Annotated[
    str | None,
    typer.Option(
        "--window",
        metavar="NAME[:N]",
        help="A marked window or a function, its Nth opening, `unmasked` or `all`.",
    ),
]
Limit = Annotated[
    int | None,
    typer.Option(min=1, max=10**9, metavar="N", help="Only the window's first N instructions."),
]
Noise = Annotated[
    float,
    typer.Option(metavar="SIGMA", help="Add Gaussian noise of this standard deviation, in bits."),
]
_MOST_NOISE = 1000


def command(
    variants: options.Variants = None,
    platforms: options.Platforms = None,
    flags: options.Flags = None,
    compilers: options.Compilers = None,
    params: options.Params = None,
    settings: options.Settings = None,
    traces: Annotated[
        int, typer.Option(min=100, max=10**9, metavar="N", help="Of all groups together.")
    ] = 10_000,
    models: Models = None,
    order: Annotated[
        int, typer.Option(min=1, max=2, metavar="N", help="Test means (1) or variances (2).")
    ] = 1,
    bivariate: Annotated[
        bool, typer.Option("--bivariate", help="Test the centred products of pairs of samples.")
    ] = False,
    phase: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="What to trace: encrypt, decrypt or encrypt_key."),
    ] = None,
    window: WindowName = None,
    limit: Limit = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="INPUT", help="Vary only this, such as key, message or nonce; repeats."
        ),
    ] = None,
    vary_key: Annotated[
        bool, typer.Option("--vary-key", help="Vary the key even if the variant does not mask it.")
    ] = False,
    fixed_inputs: Annotated[
        int | None,
        typer.Option(
            min=1, max=64, metavar="N", help="Share the traces among so many. Default: 16."
        ),
    ] = None,
    noise: Noise = 0,
    zero_randomness: Annotated[
        bool, typer.Option("--zero-randomness", help="Switch the masks off: the test must fail.")
    ] = False,
    seed: options.Seed = 0,
    plot: options.Plot = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the traces and their inputs as .npy files."),
    ] = None,
    timeout: options.Timeout = None,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Test simulated power traces, fixed against random input, on a microcontroller."""
    from cipherbench.cli.printing import label
    from cipherbench.cli.request import request_from
    from cipherbench.cli.verdicts import print_verdicts, progress_bar
    from cipherbench.experiments.leakage.power import tvla
    from cipherbench.experiments.leakage.power.device import Setup
    from cipherbench.experiments.provenance import identify
    from cipherbench.outfile import new_folder
    from cipherbench.sweep.plan import Plan
    from cipherbench.sweep.protection import with_unmasked_part
    from cipherbench.sweep.run import check_timeout

    check_timeout(timeout)
    if fixed_inputs and traces < 100 * fixed_inputs:
        raise CipherbenchError("each fixed input needs 100 traces or more; raise --traces.")
    setup = Setup(
        model_names(models),
        phase,
        parse_window(window, limit),
        checked_noise(noise),
        zero_randomness,
        seed,
    )
    request = request_from(variants, platforms, None, flags, compilers, params, settings)
    plan = Plan(request, without_scenarios=True)
    require_one_cell(plan, plot=plot, export=export)

    def examine(bench: Bench) -> Verdict:
        with new_folder(export) if export else contextlib.nullcontext() as folder:
            test = tvla.PowerTest(
                setup, traces, order, bivariate, vary or (), vary_key, fixed_inputs, folder
            )
            analysis = tvla.analyse(bench, test, progress_bar)
        if export:
            wrote(export)
        if plot:
            from cipherbench.results.report.output import write_file
            from cipherbench.results.report.t_values import draw

            title, format = label(identify(bench.cell)), plot.suffix[1:].lower()
            figures = analysis.verdict.figures
            write_file(plot, draw(analysis.t, analysis.threshold, figures, title, format))
            wrote(plot)
        return with_unmasked_part(analysis.verdict, bench, test)

    raise print_verdicts("power", plan, examine, output, timeout_s=timeout)


def model_names(models: list[Model] | None) -> list[str]:
    return [model.value for model in models or [Model.weight]]


def checked_noise(noise: float) -> float:
    if not 0 <= noise <= _MOST_NOISE:
        raise CipherbenchError(f"--noise is {noise}; give a number from 0 to {_MOST_NOISE:,}.")
    return noise


def require_one_cell(plan: Plan, **outputs: Path | None) -> None:
    for option in (option for option, path in outputs.items() if path and len(plan) > 1):
        raise CipherbenchError(
            f"--{option} is for one cell, and these are {len(plan)}; choose one."
        )


def parse_window(text: str | None, limit: int | None) -> Window:
    from cipherbench.experiments.leakage.power.windows import Window

    if text is None:
        return Window(limit=limit)
    parts = re.fullmatch(r"(?!all:|unmasked:)(\w+)(?::([1-9][0-9]{0,8}))?", text)
    if not parts:
        raise CipherbenchError(f"--window is '{text}'; give NAME, or NAME:N with N from 1, or all.")
    return Window(parts[1], int(parts[2]) if parts[2] else None, limit)
