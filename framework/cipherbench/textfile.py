"""Reads text and TOML files in any of the common encodings and line endings."""

from __future__ import annotations

import tomllib
import warnings
from pathlib import Path
from typing import Any

from cipherbench import limits
from cipherbench.errors import CipherbenchError, InputWarning

#: These are tried in turn on a file that has no byte order mark.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def read_text(path: Path) -> str:
    """Returns the text of a UTF-8, UTF-16 or Windows-1252 file, with `\\n` ending its lines."""
    return _read(path)[0]


def _read(path: Path) -> tuple[str, str]:
    """Returns the text, and the encoding that it was read in."""
    from bs4.dammit import UnicodeDammit  # imported late, so that `--help` is instant

    limit = limits.TEXT_FILE_BYTES
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise CipherbenchError(f"{path}: cannot read it: {error.strerror}") from error
    if len(data) > limit:
        raise CipherbenchError(f"{path}: larger than the limit of {limit:,} bytes")
    decoded = UnicodeDammit(data, user_encodings=_ENCODINGS)
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise CipherbenchError(f"{path}: not a text file; save it as UTF-8 text")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    return text, decoded.original_encoding or "utf-8"


def read_toml(path: Path) -> dict[str, Any]:
    text, encoding = _read(path)
    if not encoding.startswith("utf"):
        message = f"{path} is not UTF-8, as TOML should be, and was read as {encoding}."
        warnings.warn(message, InputWarning, stacklevel=1)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Use straight quotes." if "\u201c" in text or "\u201d" in text else ""
        raise CipherbenchError(f"{path}: not valid TOML: {error}.{hint}") from error
