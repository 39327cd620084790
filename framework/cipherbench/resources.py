"""Locates the bundled read-only folders, the build cache and the user's runs."""

from __future__ import annotations

import functools
import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent


@functools.cache
def bundled(name: str) -> Path:
    """Returns the path of a bundled folder, such as `ciphers`, `published` or `docs`."""
    installed = PACKAGE / "data" / name
    if installed.is_dir():
        return installed
    checkout = PACKAGE.parents[1]
    return checkout / "results" / name if name == "published" else checkout / name


def manual_page(name: str) -> Path:
    """Returns where a page of the manual is on this machine."""
    return bundled("docs") / f"{name}.md"


def cache_folder() -> Path:
    chosen = os.environ.get("CIPHERBENCH_CACHE")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("cipherbench")


def runs_folder() -> Path:
    return Path("results", "runs")


def protected_folder() -> Path:
    """Returns where a study writes the masked variants that it asks `protect` for."""
    return runs_folder() / "protected"
