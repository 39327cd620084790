"""The `cipherbench` command. Only this package prints or exits."""

from __future__ import annotations

import gc
import importlib
import io
import os
import sys
import warnings
from typing import Annotated

import typer

from cipherbench import __version__
from cipherbench.cli.help import Command
from cipherbench.errors import CipherbenchError

#: Each is a module here with a function `command`, or a Typer `app` of subcommands.
COMMANDS = (
    "run",
    "check",
    "profile",
    "build",
    "tune",
    "new",
    "list",
    "doctor",
    "calibrate",
    "table",
    "fom",
    "plot",
    "report",
    "compare",
    "leak",
    "analyze",
    "protect",
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cipherbench {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Measures what a cipher's implementation costs on a processor, and checks that it is right."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        epilog="To begin, try `cipherbench run aes-128/ttable`, and then `cipherbench table`. "
        "Each command's --help has examples.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(name, cls=Command)(module.command)
    return app


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"warning: {message}", file=sys.stderr)


def main() -> None:
    warnings.showwarning = _show_warning
    gc.set_threshold(100_000)  # imports and tables make many objects, and few cycles
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the characters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()(prog_name="cipherbench")
    except CipherbenchError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        sys.exit(2)
