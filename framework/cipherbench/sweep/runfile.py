"""The file that a sweep appends its records to. Whatever happens, its lines stay whole."""

from __future__ import annotations

import fcntl
import itertools
import json
import os
import shutil
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from cipherbench.build.cache import digest
from cipherbench.errors import CipherbenchError, InputWarning
from cipherbench.model.record import CELL_FIELDS, SCHEMA, Record, effective_status
from cipherbench.resources import runs_folder

_START = b'{"schema'
_SECTOR_BYTES = 512
_DECIDING = (
    *("inputs_digest", "variant_digest", "folder"),
    *("timeout_seconds", "no_checks", "model_revision"),
)


def cell_key(record: Mapping[str, Any], site: Mapping[str, Any]) -> str:
    """Returns a digest of which cell a record is of, and of what `site` says of where it ran.

    A cell that was simulated is therefore still to be done when it is asked for on a board.
    """
    place = [site.get("runner"), site.get("host") if site.get("runner") == "ssh" else None]
    return digest(json.dumps([record.get(name) for name in CELL_FIELDS], sort_keys=True), place)


@dataclass(frozen=True, slots=True)
class Finished:
    """What a file says of a cell, as far as that decides whether the cell has to run again."""

    status: str
    has_unchecked_claim: bool
    provenance: Mapping[str, Any]  # only the fields in `_DECIDING`
    offset: int  # of its line


class RunFile:
    def __init__(self, path: Path | None, *, resume: bool = False) -> None:
        """Opens and locks the file. Without a path, it makes a new one in the folder of runs."""
        if resume and path is None:
            raise CipherbenchError("--resume finishes a file: name it with --out.")
        self.finished: dict[str, Finished] = {}  # by `cell_key`
        try:
            (path.parent if path else runs_folder()).mkdir(parents=True, exist_ok=True)
            self.path = path or _fresh_name()
            self._descriptor = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        except OSError as error:
            raise CipherbenchError(f"cannot write {error.filename}: {error.strerror}") from error
        try:
            self._take(resume)
        except BaseException:
            os.close(self._descriptor)
            raise

    def _take(self, resume: bool) -> None:
        try:
            fcntl.lockf(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise CipherbenchError(f"another sweep is writing {self.path}.") from None
        if not os.fstat(self._descriptor).st_size:
            return
        if not resume:
            raise CipherbenchError(
                f"{self.path} exists. Finish it with --resume, or choose another name."
            )
        # Closing any descriptor of the file would give up the lock, so this one stays open.
        self._reader = self.path.open("r+b")
        try:
            self._read()
        except OSError as error:
            raise CipherbenchError(f"cannot resume {self.path}: {error.strerror}") from error

    def _read(self) -> None:
        """Notes every record, and clears away what a crash or a power cut has left.

        After the last record that can be anything, such as the former contents of a disk block.
        Before it, it is a stretch of zeros where a block was never written. Other text there, or
        in a file without records, shows that this is not a file of ours.
        """
        holes: list[tuple[int, int]] = []
        stranger, offset, end = 0, 0, 0
        for number, line in enumerate(self._reader, 1):
            try:
                if line.strip():
                    self._note(json.loads(line.decode("utf-8-sig")), number, offset)
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                if not _is_torn(line, follows_a_record=bool(self.finished)):
                    stranger = stranger or number
                holes.append((offset, len(line)))
            else:
                if line.strip():
                    self._refuse(stranger)
                    end = offset + len(line)
            offset += len(line)
        self._refuse(0 if self.finished else stranger)
        self._clear([hole for hole in holes if hole[0] < end], end, is_strange=bool(stranger))

    def _refuse(self, number: int) -> None:
        if number:
            raise CipherbenchError(
                f"{self.path}:{number}: this is no record, so the file cannot be resumed."
            )

    def _clear(self, holes: list[tuple[int, int]], end: int, *, is_strange: bool) -> None:
        """Blanks the damaged lines before `end`, and cuts off all that follows it."""
        file = self._reader
        file.seek(end)
        if is_strange:
            kept = self.path.with_name(f"{self.path.name}.debris")
            with kept.open("ab") as debris:
                shutil.copyfileobj(file, debris)
            message = f"{self.path} ended in something that is no record, which is now in {kept}."
            warnings.warn(message, InputWarning, stacklevel=1)
        for offset, size in holes:
            os.pwrite(file.fileno(), b" " * (size - 1), offset)
        os.ftruncate(self._descriptor, end)
        if end and os.pread(file.fileno(), 1, end - 1) != b"\n":
            os.write(self._descriptor, b"\n")

    def _note(self, record: dict[str, Any], number: int, offset: int) -> None:
        if record["schema"] > SCHEMA:
            raise CipherbenchError(
                f"{self.path}:{number}: schema {record['schema']} is newer than this "
                f"cipherbench's ({SCHEMA}); upgrade it."
            )
        provenance, checks = record["provenance"], record.get("checks", {})
        self.finished[cell_key(record, provenance)] = Finished(
            effective_status(record["status"], checks),
            "unchecked" in checks.values(),
            {name: provenance[name] for name in _DECIDING if name in provenance},
            offset,
        )

    def earlier_record(self, key: str) -> dict[str, Any]:
        """Returns the whole of a record in `finished`."""
        self._reader.seek(self.finished[key].offset)
        record: dict[str, Any] = json.loads(self._reader.readline().decode("utf-8-sig"))
        return record

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if not os.fstat(self._descriptor).st_size and self.path.is_file():
            self.path.unlink()
        os.close(self._descriptor)
        if hasattr(self, "_reader"):
            self._reader.close()

    def append(self, record: Record) -> None:
        line = (record.to_json() + "\n").encode()
        size = os.fstat(self._descriptor).st_size
        try:
            while line:
                line = line[os.write(self._descriptor, line) :]
        except OSError as error:
            if self.path.is_file():
                os.ftruncate(self._descriptor, size)
            raise CipherbenchError(
                f"cannot write {self.path}: {error.strerror}. Its records so far are whole; "
                f"make room, and go on with --out {self.path} --resume."
            ) from error


def _is_torn(line: bytes, *, follows_a_record: bool) -> bool:
    """Returns whether the line is what an interrupted write leaves of records."""
    written = line.partition(b"\0")[0].rstrip()
    if written:
        return written.startswith(_START[: len(written)]) or (follows_a_record and b"\0" in line)
    return follows_a_record or not line.strip(b"\0\n") or line.startswith(bytes(_SECTOR_BYTES))


def _fresh_name() -> Path:
    stem = datetime.now().strftime("%Y-%m-%dT%H-%M-%S")
    for attempt in itertools.count():
        path = runs_folder() / f"{stem}{f'_{attempt}' if attempt else ''}.jsonl"
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        return path
    raise AssertionError
