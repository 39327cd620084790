"""Benchmarks lightweight cryptography on simulated and real processors.

The names here are the Python API; everything below this level is private.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from cipherbench.errors import CipherbenchError

if TYPE_CHECKING:
    from cipherbench.api.inspecting import leak, profile
    from cipherbench.api.measuring import run
    from cipherbench.api.reporting import compare, fom, load, plot, table

__version__ = "0.1.0"
__all__ = ["CipherbenchError", "compare", "fom", "leak", "load", "plot", "profile", "run", "table"]

# Imported on first use, so that the command starts at once.
_MODULE_OF = {
    "run": "measuring",
    **dict.fromkeys(["profile", "leak"], "inspecting"),
    **dict.fromkeys(["load", "fom", "compare", "table", "plot"], "reporting"),
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'cipherbench' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.api.{_MODULE_OF[name]}"), name)
