"""The site of `--board`, which loads a board for each cell and talks to it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cipherbench import limits
from cipherbench.build.firmware import Firmware
from cipherbench.errors import CipherbenchError
from cipherbench.model.platform import Platform
from cipherbench.model.record import Clock
from cipherbench.targets.link.base import Link
from cipherbench.targets.link.channel import LineFault
from cipherbench.targets.link.session import Session
from cipherbench.targets.sites.base import Site
from cipherbench.targets.sites.board import Board
from cipherbench.targets.sites.flash_image import FlashImage, flash_image
from cipherbench.targets.sites.loaders import LOADERS, require_loader
from cipherbench.targets.sites.local import LOCAL
from cipherbench.targets.sites.port import open_port, port_problem
from cipherbench.targets.sites.probe import open_probe


def require_connected(board: Board) -> None:
    """Raises CipherbenchError unless this machine has the board's port and its loader."""
    if board.port and (problem := port_problem(board.port)):
        raise CipherbenchError(f"{problem}.")
    require_loader(board)


@dataclass(frozen=True)
class Boards:
    boards: tuple[Board, ...]

    @property
    def platforms(self) -> list[str]:
        return [board.entry.platform for board in self.boards]

    def _serving(self, platform: Platform) -> list[Board]:
        return [board for board in self.boards if board.entry.platform == platform.name]

    def own_platform(self, name: str) -> Platform | None:
        return next((each.platform for each in self.boards if each.entry.platform == name), None)

    def rehearses(self, platform: Platform) -> bool:
        return self._serving(platform)[0].entry.rehearse

    def require(self, platform: Platform) -> None:
        if not self._serving(platform):
            given = ", ".join(f"{board.name} is {board.entry.platform}" for board in self.boards)
            raise CipherbenchError(f"no board given is of the platform {platform.name}: {given}.")
        LOCAL.require(platform)
        _require_flash_keeps_up(platform)

    def features(self, platform: Platform) -> frozenset[str]:
        return LOCAL.features(platform)

    def choices(self, platform: Platform) -> Sequence[Site]:
        return [Boards((board,)) for board in self._serving(platform)]

    def resource(self, platform: Platform) -> str:
        return self._serving(platform)[0].name

    @contextlib.contextmanager
    def open(self, firmware: Firmware, timeout_s: float | None) -> Iterator[Session]:
        platform = firmware.build.platform
        board = self._serving(platform)[0]
        image = flash_image(firmware.image, platform, board.loading)
        boot_s = board.entry.boot_seconds or board.loading.boot_seconds
        opened = (
            open_probe(board, image)
            if board.talks_through_probe
            else _open_serial(board, image, firmware)
        )
        with opened as link:
            yield Session(link, firmware, timeout_s or limits.CELL_SECONDS, boot_s)

    def clock(self, session: Session) -> Clock:
        """Returns `counter` if the firmware found a real chip, or `model` if a simulated one."""
        return "counter" if session.clock == "counter" else "model"

    def describe(self, platform: Platform, clock: Clock | None = None) -> dict[str, object]:
        board = self._serving(platform)[0]
        facts: dict[str, object] = {"runner": "board", "board": board.name, "loader": board.loader}
        known = {
            "clock rate": platform.settings.get("clock_hz"),
            "wait states": platform.settings.get("wait_states"),
            "caches": board.loading.caches,
        }
        if board.talks_through_probe:
            facts["set_up"] = board.loading.commands
        if board.loading.caches or board.talks_through_probe:
            facts["caches"] = board.loading.caches
        accuracy = "Counted by the chip's own cycle counter." if clock == "counter" else None
        accuracy = accuracy or (platform.accuracy if clock else None)
        unknown = [name for name, value in known.items() if value is None]
        if accuracy and unknown and board.talks_through_probe:
            accuracy += f" Not known of this board: {', '.join(unknown)}."
        if board.loading.core:
            facts["cpu"] = board.loading.core
        return {**facts, "accuracy": accuracy}

    def options(self, platform: Platform) -> list[str]:
        return ["--board", self.resource(platform)]


@contextlib.contextmanager
def _open_serial(board: Board, image: FlashImage, firmware: Firmware) -> Iterator[Link]:
    loader = LOADERS[board.loader]
    with open_port(board.port, board.entry.wait_seconds) as link:
        link.watches_stack = board.entry.rehearse
        loader.load(board, image, link)
        link.restart()
        try:
            yield link
        finally:
            if loader.after_cell:
                with contextlib.suppress(LineFault):
                    loader.after_cell(firmware.image, link)


def _require_flash_keeps_up(platform: Platform) -> None:
    """Raises CipherbenchError if the clock is too fast for the flash at these wait states.

    The simulator accepts any number of wait states, but with too few a real chip reads wrong
    instructions.
    """
    fastest = platform.chip.fastest_clock_hz
    clock_hz, wait_states = (platform.settings.get(key) for key in ("clock_hz", "wait_states"))
    if fastest and isinstance(clock_hz, int) and isinstance(wait_states, int):
        limit = fastest[min(wait_states, len(fastest) - 1)]
        if clock_hz > limit:
            raise CipherbenchError(
                f"with wait_states={wait_states}, the flash of {platform.name} works up to "
                f"{limit:,} Hz, not {clock_hz:,}. Lower clock_hz with --set, or add wait states."
            )
