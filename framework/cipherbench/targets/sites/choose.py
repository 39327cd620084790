"""Chooses the site from the options `--board` and `--ssh`."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

from cipherbench.catalog.catalog import Catalog
from cipherbench.errors import CipherbenchError, InputWarning, suggest
from cipherbench.targets.sites.base import Site
from cipherbench.targets.sites.local import LOCAL


def choose_site(
    boards: Sequence[str] | None = None,
    ssh: str | None = None,
    platforms: Sequence[str] | None = None,
    *,
    elsewhere: bool = False,
) -> Site:
    """Returns the site that `--board` or `--ssh` names, or else this machine.

    `platforms` are those of `-p`. With `elsewhere`, the boards need not be connected to this
    machine.
    """
    if boards and ssh is not None:
        raise CipherbenchError("give --board or --ssh, not both.")
    if ssh is not None:
        from cipherbench.targets.sites.ssh import connect

        return connect(ssh)
    return _boards(boards, platforms or (), elsewhere) if boards else LOCAL


def _boards(names: Sequence[str], platforms: Sequence[str], elsewhere: bool) -> Site:
    from cipherbench.targets.sites.board import FILE_NAME, Entry, NamedBoards, require_distinct
    from cipherbench.targets.sites.boards import Boards, require_connected
    from cipherbench.targets.sites.loaders import LOADERS

    named = NamedBoards(Catalog())
    boards = []
    for name in dict.fromkeys(names):
        if known := name if name in named.tables else named.at_port(name):
            boards.append(named.board(known, shown_as=name))
            continue
        if os.sep not in name and not Path(name).exists():
            raise CipherbenchError(
                f"'{name}' is neither a port, such as /dev/ttyACM0, nor a board of "
                f"{FILE_NAME}. {suggest(name, named.tables)}"
            )
        if len(set(platforms)) != 1:
            raise CipherbenchError(
                f"say what is at {name} with one -p, or describe it in {FILE_NAME}."
            )
        entry = Entry.model_construct(platform=platforms[0], port=str(Path(name).absolute()))
        boards.append(named.board_of(name, entry))
    require_distinct(boards)
    for board in () if elsewhere else boards:
        require_connected(board)
        if (loader := LOADERS.get(board.loader)) and loader.advice:
            warnings.warn(f"the board {board.name}: {loader.advice}.", InputWarning, stacklevel=1)
    return Boards(tuple(boards))
