"""Runs cipherbench's commands for the benchmarks of side channels."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def cipherbench(
    *arguments: str | Path, folder: Path | None = None, environment: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """Returns the first object that the command prints as JSON. Exits if there is none."""
    command = [sys.executable, "-m", "cipherbench", *map(str, arguments), "--format=json"]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    if not done.stdout:
        sys.exit(done.stderr)
    first: dict[str, Any] = json.loads(done.stdout.partition("\n")[0])
    return first
