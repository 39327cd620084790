"""Writes output files whole or not at all, so that a full disk never leaves half of one."""

from __future__ import annotations

import contextlib
import errno
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from cipherbench.errors import CipherbenchError


def write_files(files: Mapping[Path, bytes]) -> None:
    """Writes the files, and makes their folders. If one cannot be written, none is changed.

    Each goes to a temporary file beside it, and those are renamed once all are complete. A link is
    followed, and a file that is replaced keeps its permissions.
    """
    renames: list[tuple[Path, Path]] = []
    try:
        with contextlib.ExitStack() as undo:
            for path, data in files.items():
                if path.exists() and not path.is_file():  # such as /dev/stdout, or a pipe
                    path.write_bytes(data)
                    continue
                target = Path(os.path.realpath(path))
                _make_folders(target.parent, undo)
                renames.append((_write_beside(target, data, undo), target))
            for temporary, path in renames:
                temporary.replace(path)
            undo.pop_all()
    except OSError as error:
        raise CipherbenchError(f"cannot write {path}: {error.strerror}.") from None


@contextlib.contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Gives an empty folder to fill, which takes the name `path` only if the block succeeds."""
    try:
        if path.exists() and any(path.iterdir()):
            raise CipherbenchError(f"{path} is not empty; remove it, or name another folder.")
        target = Path(os.path.realpath(path))
        with contextlib.ExitStack() as undo:
            temporary = target.with_name(f".cipherbench-{secrets.token_hex(8)}.part")
            _make_folders(temporary, undo)
            undo.callback(shutil.rmtree, temporary, ignore_errors=True)
            yield temporary
            temporary.replace(target)
            undo.pop_all()
    except OSError as error:
        raise CipherbenchError(f"cannot write {path}: {error.strerror}.") from None


def _make_folders(folder: Path, undo: contextlib.ExitStack) -> None:
    for each in reversed([folder, *folder.parents]):
        if not each.exists():
            each.mkdir(exist_ok=True)
            undo.callback(_remove_if_empty, each)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def _write_beside(target: Path, data: bytes, undo: contextlib.ExitStack) -> Path:
    """Returns a temporary file that holds the data, in the target's folder."""
    if target.exists() and not os.access(target, os.W_OK):  # renaming would not ask
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    temporary = target.with_name(f".cipherbench-{secrets.token_hex(8)}.part")
    with temporary.open("xb") as file:
        undo.callback(temporary.unlink, missing_ok=True)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    if target.exists():
        with contextlib.suppress(PermissionError):  # some file systems have no permissions
            shutil.copymode(target, temporary)
    return temporary
