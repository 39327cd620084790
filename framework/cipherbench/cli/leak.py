"""`cipherbench leak`."""

from __future__ import annotations

import typer

from cipherbench.cli import leak_cpa, leak_dudect, leak_power, leak_static, leak_timing

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.command("timing")(leak_timing.command)
app.command("static")(leak_static.command)
app.command("dudect")(leak_dudect.command)
app.command("power")(leak_power.command)
app.command("cpa")(leak_cpa.command)


@app.callback()
def _leak() -> None:
    """Look for side channels."""
