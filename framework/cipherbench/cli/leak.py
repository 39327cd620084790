"""`cipherbench leak`."""

from __future__ import annotations

import typer

from cipherbench.cli import leak_cpa, leak_dudect, leak_power, leak_static, leak_timing
from cipherbench.cli.help import Command

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.command("timing", cls=Command)(leak_timing.command)
app.command("static", cls=Command)(leak_static.command)
app.command("dudect", cls=Command)(leak_dudect.command)
app.command("power", cls=Command)(leak_power.command)
app.command("cpa", cls=Command)(leak_cpa.command)


@app.callback()
def _leak() -> None:
    """Look for side channels."""
