"""What the tests share: running the command, and writing variants as a user would."""

import json
import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "cipherbench"]
SPECK = (ROOT / "ciphers/speck-64-128/ref/speck.c").read_text()


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def records(self):
        return [json.loads(line) for line in self.stdout.splitlines()]

    def refused(self, *words):
        """Exit status 2, and one message that holds the words."""
        assert self.status == 2, self
        assert "Traceback" not in self.stderr, self.stderr
        for word in words:
            assert word in self.stderr, self.stderr
        return True


@dataclass
class Workspace:
    path: Path

    def cli(self, *arguments, env=None, timeout=600):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            cwd=self.path,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        return Result(done.returncode, done.stdout, done.stderr)

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def speck(self, name, *, before="", encrypt="", manifest="", files=None):
        """A right Speck64/128 with C added at the top and at the end of cb_encrypt.

        Returns the variant's name. The added C is in `extra.h` and `inside.h`, from line 1.
        """
        folder = f"ciphers/speck-64-128/{name}"
        source = SPECK.replace("#define ROUNDS", '#include "extra.h"\n#define ROUNDS')
        end = "store32_le(block + 4, x);\n"
        self.write(f"{folder}/speck.c", source.replace(end, f'{end}#include "inside.h"\n', 1))
        self.write(f"{folder}/extra.h", before + "\n")
        self.write(f"{folder}/inside.h", encrypt + "\n")
        self.write(f"{folder}/variant.toml", f"round_key_bytes = 108\n{manifest}\n")
        for file, text in (files or {}).items():
            self.write(f"{folder}/{file}", text)
        return f"speck-64-128/{name}"


def qemu_has_plugins():
    """Debian 12's has, and Debian 13's has not."""
    return "-plugin" in subprocess.run(["qemu-arm", "-h"], capture_output=True, text=True).stdout


def require_compiler(installed, recorded):
    """Skips a comparison with another compiler's figures, except where they were recorded."""
    if (
        installed != recorded
        and platform.freedesktop_os_release().get("VERSION_CODENAME") != "bookworm"
    ):
        pytest.skip(f"the figures are of {recorded}, and this system has {installed}")
    assert installed == recorded, (
        "nothing can be compared under another compiler: run `make baseline`"
    )
