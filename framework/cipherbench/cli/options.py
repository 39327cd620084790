"""The arguments and options that several commands share, so that each is spelled once."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cipherbench.errors import CipherbenchError

WIDTH = 100  # of output that goes to no terminal


class Format(StrEnum):
    terminal = "terminal"
    json = "json"


def _checked_plot_path(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".pdf", ".svg", ".png"):
        raise CipherbenchError(f"--plot {path}: end the name in .pdf, .svg or .png.")
    return path


_VARIANT = "A variant, a cipher, a glob, or a folder of sources or of such folders."
Variants = Annotated[
    list[str] | None, typer.Argument(metavar="VARIANT", help=_VARIANT, show_default=False)
]
RequiredVariants = Annotated[
    list[str], typer.Argument(metavar="VARIANT", help=_VARIANT, show_default=False)
]
Platforms = Annotated[
    list[str] | None, typer.Option("--platform", "-p", metavar="NAME", help="A platform; repeats.")
]
Scenarios = Annotated[
    list[str] | None, typer.Option("--scenario", "-s", metavar="NAME", help="A scenario; repeats.")
]
Flags = Annotated[
    list[str] | None,
    typer.Option("--flags", metavar="FLAGS", help="One set of compiler flags; repeats."),
]
Compilers = Annotated[
    list[str] | None,
    typer.Option("--cc", metavar="CC", help="gcc, clang, or a compiler's command; repeats."),
]
Params = Annotated[
    list[str] | None,
    typer.Option(
        "--param", metavar="NAME=VALUES", help="A variant's parameter: shares=3, 2,4 or 2..10."
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUES", help="A platform's setting: wait_states=0."),
]
Lengths = Annotated[
    list[str] | None,
    typer.Option("--bytes", metavar="N", help="The message's length: 64, 16,64 or 0..32; repeats."),
]
AdLengths = Annotated[
    list[str] | None,
    typer.Option("--ad-bytes", metavar="N", help="The same for an AEAD's associated data."),
]
Inputs = Annotated[
    int | None,
    typer.Option(metavar="N", help="How many to time of a KEM or signature. Default: 10."),
]
Boards = Annotated[
    list[str] | None,
    typer.Option(
        "--board",
        metavar="PORT|NAME",
        help="Run on the board at this port, or of this name; repeats.",
    ),
]
Ssh = Annotated[
    str | None, typer.Option("--ssh", metavar="HOST", help="Run on this Linux machine.")
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run the cells on this Dask scheduler.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, max=1024, metavar="N", help="Default: one for each core."),
]
Timeout = Annotated[
    float | None,
    typer.Option(
        "--timeout", metavar="SECONDS", help="A cell's time to run. Default: 30 s or 2^31 cycles."
    ),
]
RecordsFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Where records go. Default: a new file in results/runs."),
]
Resume = Annotated[
    bool, typer.Option("--resume", help="Run only the cells that --out lacks or has outdated.")
]
Seed = Annotated[int, typer.Option("--seed", min=0, metavar="N", help="Of all that is random.")]
Plot = Annotated[
    Path | None,
    typer.Option(
        "--plot",
        metavar="FILE",
        callback=_checked_plot_path,
        help="Also draw it: .pdf, .svg or .png.",
    ),
]
OutputFormat = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="json prints JSON Lines.")
]
