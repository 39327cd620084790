"""A board: its table in `boards.toml`, its platform, and how that is loaded."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import Field

from cipherbench.catalog.catalog import Catalog
from cipherbench.errors import CipherbenchError, unknown
from cipherbench.model.chips import Loading, Seconds
from cipherbench.model.platform import Platform
from cipherbench.resources import bundled
from cipherbench.schema import Strict, validate
from cipherbench.targets.sites.description import Description, described_platform
from cipherbench.textfile import read_toml

FILE_NAME = "boards.toml"

Text = Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$")]


class Connection(Strict):
    """The keys that say how one board is reached."""

    probe: Text | None = None
    probe_serial: Text | None = None
    transport: Literal["swd", "jtag"] | None = None
    rehearse: bool = True
    boot_seconds: Seconds | None = None
    flash_seconds: Seconds = 60
    wait_seconds: Seconds = 60


class Entry(Connection):
    """A board of a platform, or of the same sort as a board that is described."""

    platform: Text
    port: Text | None = None
    drive: Text | None = None


class DescribedEntry(Connection, Description):
    """A board that is its own platform."""


@dataclass(frozen=True)
class Board:
    name: str  # what follows --board
    entry: Entry  # with absolute paths
    platform: Platform
    loading: Loading

    @classmethod
    def of(cls, name: str, entry: Entry, platform: Platform) -> Board:
        """Returns the entry's board. Raises CipherbenchError if its loader lacks a needed key."""
        loading = platform.chip.loading
        if loading is None:
            raise CipherbenchError(
                f"the platform {entry.platform} has no board to flash. For Linux, use --ssh."
            )
        board = cls(name, entry, platform, loading)
        if board.talks_through_probe and not loading.target:
            raise CipherbenchError(
                f"{entry.platform} is a core, and no chip. In place of 'platform', give the board "
                f"{name} its 'core', 'target', 'probe', 'flash' and 'ram' in {FILE_NAME}."
            )
        if board.talks_through_probe and entry.port:
            raise CipherbenchError(
                f"{entry.platform} talks through its debug probe, and takes no port: "
                f"use --board {entry.platform}, or drop 'port' from {FILE_NAME}."
            )
        needs: dict[str, dict[str, object]] = {
            "openocd": {"probe": board.probe, "model.loading.target": loading.target},
            "teensy": {"model.loading.chip": loading.chip},
            "copy": {"drive": entry.drive},
            "pyocd": {"in_ram = true": loading.in_ram},
        }
        port = {} if board.talks_through_probe else {"port": entry.port}
        for key, value in {**needs.get(board.loader, {}), **port}.items():
            if not value:
                place = f"the manifest of {entry.platform}" if "." in key else FILE_NAME
                raise CipherbenchError(
                    f"the board {name} is loaded by {board.loader}, which needs '{key}' in {place}."
                )
        return board

    @property
    def talks_through_probe(self) -> bool:
        return self.loading.link == "probe"

    @property
    def loader(self) -> str:
        """The platform's loader, unless the entry names a probe for a board that has a port."""
        has_probe = self.entry.probe and not self.talks_through_probe
        return "openocd" if has_probe else self.loading.loader

    @property
    def probe(self) -> str | None:
        return self.entry.probe or self.loading.probe

    @property
    def port(self) -> str:
        return self.entry.port or ""


class NamedBoards:
    """The boards of the user's `boards.toml`, and then the ready ones."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        places = (Path(FILE_NAME), platformdirs.user_config_path("cipherbench") / FILE_NAME)
        self.own = next((_read(path) for path in places if path.exists()), {})
        self.ready = _read(bundled("platforms") / FILE_NAME)
        self.tables = self.ready | self.own

    def at_port(self, port: str) -> str | None:
        """Returns the name of the user's board at this port, if there is one."""
        for name, (entry, _) in self.own.items():
            known = entry.port if isinstance(entry, Entry) else None
            if known and os.path.realpath(known) == os.path.realpath(port):
                return name
        return None

    def board(self, name: str, shown_as: str | None = None) -> Board:
        entry, _ = self.tables[name]
        if isinstance(entry, DescribedEntry):
            entry = Entry(platform=name, **entry.model_dump(include=set(Connection.model_fields)))
        return self.board_of(shown_as or name, entry)

    def board_of(self, name: str, entry: Entry) -> Board:
        found = (each[entry.platform] for each in (self.own, self.ready) if entry.platform in each)
        described = {each[1]: each[0] for each in found if isinstance(each[0], DescribedEntry)}
        for file, description in described.items():
            if entry.platform in self._catalog.platform_folders:
                raise CipherbenchError(
                    f"{file}: {entry.platform} is the name of a platform, whose figures this "
                    "board's would be taken for. Give the board another name."
                )
            inherited = description.model_dump(include={"probe", "transport"})
            entry = entry.model_copy(update=inherited | entry.model_dump(exclude_none=True))
            platform = described_platform(entry.platform, description, file, self._catalog)
            return Board.of(name, entry, platform)
        if entry.platform not in self._catalog.platform_folders:
            known = dict.fromkeys([*self._catalog.platform_names(), *self.ready])
            raise unknown("platform", entry.platform, known)
        return Board.of(name, entry, self._catalog.platform(entry.platform))


def _read(path: Path) -> dict[str, tuple[Entry | DescribedEntry, Path]]:
    """Returns each table of a `boards.toml`, with the file."""
    entries = {}
    for name, table in read_toml(path).items():
        if not isinstance(table, dict):
            raise CipherbenchError(f"{path}: '{name}' belongs under a board's name, as [my-due].")
        describing = sorted(table.keys() & Description.model_fields.keys())
        if describing and "platform" in table:
            raise CipherbenchError(
                f"{path}, [{name}]: '{describing[0]}' is for a board that has no 'platform'. "
                "Give either that, or 'core', 'target', 'flash' and 'ram'."
            )
        table, where = _with_absolute_paths(table, path.absolute().parent), f"{path}, [{name}]"
        entry: Entry | DescribedEntry = (
            validate(DescribedEntry, table, where) if describing else validate(Entry, table, where)
        )
        entries[name] = entry, path.absolute()
    return entries


def _with_absolute_paths(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Returns the table with its paths made absolute, relative to the folder of `boards.toml`.

    A script that is not a file there is left as it is, since it names one of OpenOCD's own.
    """
    changed = dict(table)
    for key in ("port", "drive", "probe", "target"):
        if isinstance(given := table.get(key), str) and given.isprintable() and given:
            # Unlike pathlib, this leaves a `~name` that is nobody's as it is.
            path = folder / os.path.expanduser(given)  # noqa: PTH111
            changed[key] = str(path) if key in ("port", "drive") or path.is_file() else given
    return changed


def require_distinct(boards: Sequence[Board]) -> None:
    """Raises CipherbenchError if two boards share a port, a probe, a drive or the Teensy loader.

    A loader that cannot tell two boards apart could flash one while it is running a cell.
    """
    seen: dict[tuple[object, ...], Board] = {}
    for board in boards:
        entry = board.entry
        claims: dict[str, tuple[object, ...]] = {}
        if entry.port:
            claims["a port"] = ("port", Path(entry.port).resolve())
        if board.loader in ("openocd", "pyocd"):
            claims["a probe; give each its probe_serial"] = (board.probe, entry.probe_serial)
        elif board.loader == "teensy":
            claims["teensy_loader_cli, which takes whichever it finds"] = ("teensy",)
        elif board.loader == "copy":
            claims["a drive"] = ("drive", entry.drive)
        for what, claim in claims.items():
            other = seen.setdefault(claim, board)
            if other is not board:
                raise CipherbenchError(f"the boards {other.name} and {board.name} share {what}.")
