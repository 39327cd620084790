"""`cipherbench leak cpa`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from cipherbench.cli import leak_power, options
from cipherbench.cli.options import Format
from cipherbench.cli.reporting import wrote
from cipherbench.model.attacker import Inputs

if TYPE_CHECKING:
    from cipherbench.experiments.leakage.verdict import Verdict
    from cipherbench.experiments.run_cell import Bench


def command(
    variants: options.Variants = None,
    platforms: options.Platforms = None,
    flags: options.Flags = None,
    compilers: options.Compilers = None,
    params: options.Params = None,
    settings: options.Settings = None,
    traces: Annotated[
        int, typer.Option(min=100, max=10**7, metavar="N", help="The most that the attack takes.")
    ] = 10_000,
    inputs: Annotated[
        Inputs, typer.Option(help="Whether the attacker may choose the plaintexts.")
    ] = Inputs.chosen,
    guesses_from: Annotated[
        str | None,
        typer.Option(metavar="VARIANT", help="The plain C of the cipher that gives the guesses."),
    ] = None,
    models: leak_power.Models = None,
    window: leak_power.WindowName = None,
    limit: leak_power.Limit = None,
    noise: leak_power.Noise = 0,
    seed: options.Seed = 0,
    plot: options.Plot = None,
    timeout: options.Timeout = None,
    output: options.OutputFormat = Format.terminal,
) -> None:
    """Try to recover a block cipher's key from simulated power traces of its encryption."""
    from cipherbench.cli.printing import label
    from cipherbench.cli.request import request_from
    from cipherbench.cli.verdicts import print_verdicts, progress_bar
    from cipherbench.experiments.leakage.cpa.attack import Attack, attack
    from cipherbench.experiments.leakage.power.device import Setup, require_traces
    from cipherbench.experiments.provenance import identify
    from cipherbench.sweep.plan import Plan
    from cipherbench.sweep.protection import circuit_for
    from cipherbench.sweep.run import check_timeout

    check_timeout(timeout)
    setup = Setup(
        models=leak_power.model_names(models),
        window=leak_power.parse_window(window, limit),
        noise=leak_power.checked_noise(noise),
        seed=seed,
    )
    request = request_from(variants, platforms, None, flags, compilers, params, settings)
    plan = Plan(request, without_scenarios=True)
    leak_power.require_one_cell(plan, plot=plot)

    def examine(bench: Bench) -> Verdict:
        require_traces(bench.cell.build.platform)
        cipher = circuit_for(bench.cell.build, guesses_from)
        verdict = attack(bench, cipher, Attack(setup, traces, inputs), progress_bar)
        if plot:
            from cipherbench.results.report.key_rank import draw
            from cipherbench.results.report.output import write_file

            title = label(identify(bench.cell))
            write_file(plot, draw(verdict.figures, title, plot.suffix[1:].lower()))
            wrote(plot)
        return verdict

    raise print_verdicts("cpa", plan, examine, output, timeout_s=timeout)
