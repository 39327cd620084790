"""Runs the image as a program of this machine."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator

from cipherbench.errors import CipherbenchError
from cipherbench.model.image import Image
from cipherbench.model.platform import Platform
from cipherbench.targets.computer import CORE_VARIABLE, this_computer
from cipherbench.targets.runners.pipes import ProcessLink, spawn


def require(platform: Platform) -> None:
    if sys.platform != "linux":
        raise CipherbenchError(f"the platform {platform.name} needs Linux.")


def simulator(platform: Platform) -> None:
    return None


@contextlib.contextmanager
def start(image: Image, platform: Platform, cycle_limit: int | None) -> Iterator[ProcessLink]:
    core = this_computer().core_for(platform)
    chosen = {} if core is None else {CORE_VARIABLE: str(core)}
    with spawn([str(image.path)], chosen) as process:
        yield ProcessLink(process)
