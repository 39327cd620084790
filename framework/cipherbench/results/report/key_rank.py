"""Draws the key's rank against the number of traces."""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from cipherbench.results.report.drawing import STYLE, UNDATED


def draw(figures: Mapping[str, Any], title: str, format: str) -> bytes:
    """Returns the picture. `figures` are those of the attack's verdict."""
    whole = figures["key_bits"]
    points = [(each["traces"], each["log2_rank"]) for each in figures["ranks"]]
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(5, 3.2), layout="constrained")
        axes = figure.subplots()
        axes.plot(*zip(*points, strict=True), color="#2b4a6f", marker="o")
        axes.set(xscale="log", xlabel="simulated traces", ylabel="log₂ of the key's rank")
        axes.set(ylim=(-whole / 25, whole * 1.04), yticks=[whole * n // 4 for n in range(5)])
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=8))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_title(f"{title}\ncorrelation power analysis", parse_math=False)
        file = io.BytesIO()
        figure.savefig(file, format=format, dpi=200, metadata=UNDATED[format])
    return file.getvalue()
