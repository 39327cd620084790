"""The table `[model]` of platform.toml, which describes the chip to the platform's runner."""

from __future__ import annotations

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from cipherbench.schema import Strict

#: Each has its timing in the file of its name in `targets/sim/core`.
Core = Literal["cortex-m0plus", "cortex-m3", "cortex-m4", "cortex-m33", "cortex-m7"]
Word = Annotated[int, Field(ge=0, lt=2**32)]
Small = Annotated[int, Field(ge=0, le=15)]
PageAddress = Annotated[int, Field(ge=0, lt=2**32, multiple_of=1024)]
Seconds = Annotated[float, Field(gt=0, le=3600)]


class Loading(Strict):
    """How an image is flashed to a platform's boards. docs/boards.md describes the keys."""

    loader: Literal["openocd", "bossac", "teensy", "copy", "pyocd"]
    link: Literal["serial", "probe"] = "serial"  # what carries the requests and replies
    core: str | None = None  # the chip's own, where the simulator has another in its place
    probe: str | None = None
    target: str | None = None
    transport: Literal["swd", "jtag"] | None = None
    in_ram: bool = False  # what the platform calls flash is RAM, into which the probe loads
    caches: str | None = None  # their state while a cell runs, for the record
    needs_adapter: bool = False  # the board's own USB port does not reach its UART
    commands: list[str] = Field(default_factory=list)
    chip: str | None = None
    protected_bytes: int = 0
    kinetis: bool = False
    boot_seconds: Seconds = 3
    usb: list[str] = Field(default_factory=list)


class ChipModel(Strict):
    """The keys of `[model]` that every runner accepts. Each runner's subclass adds its own."""

    #: The keys of `[settings]` without which the runner cannot work.
    needed_settings: ClassVar[tuple[str, ...]] = ()

    #: What each number that the firmware's fault handler reports means.
    faults: dict[Annotated[str, Field(pattern=r"^[0-9]+$")], str] = Field(default_factory=dict)
    flash_base: Word = 0
    loading: Loading | None = None
    #: For each number of wait states, the fastest clock at which the real flash works.
    fastest_clock_hz: list[Annotated[int, Field(gt=0)]] = Field(default_factory=list)
    cpu: str | None = None  # the core that a Linux machine should run it on
    machines: list[str] = Field(default_factory=list)  # what `uname -m` may say there


class Uart(Strict):
    status: Word
    send: Word
    receive: Word
    idle_bits: Word  # what the status always shows, since the transmitter is always ready
    received_bits: Word  # what it also shows while a byte waits


class HeldBits(Strict):
    """Bits that always read as 1: how a clock or a controller says that it is ready."""

    address: Word
    bits: Word


class FlashTiming(Strict):
    """The timing of the flash controller.

    With no wait states, only `zero_wait_line_bytes`, `slow_ram`, and `refill_cycles` with its
    cache apply.
    """

    line_bytes: Literal[4, 8, 16, 32] = 4  # what one read of the array gives
    code_lines: Annotated[int, Field(ge=1, le=64)] = 1  # cached lines, with LRU eviction
    data_lines: Annotated[int, Field(ge=0, le=64)] = 0  # with 0, data shares the code's
    ways: Annotated[int, Field(ge=0, le=64)] = 0  # with 0, a line can go anywhere
    prefetch: bool = False  # the next line is read ahead, into a buffer of its own
    prefetch_word: Small = 0  # once this word of a line, or a later one, is fetched
    abandons_prefetch: bool = False  # at a miss, or when fetching pauses or jumps
    fetch_wake_cycles: Small = 0  # added to a fetch that follows a pause
    data_wake_cycles: Small = 0  # added to a load from flash
    ram_wake_cycles: Small = 0  # added to the first of a run of RAM accesses
    slow_ram: bool = False  # the first of such a run takes a cycle more, at any wait states
    one_bus: bool = False  # fetches and loads reach the flash over one bus, in turn
    refill_cycles: Small = 0  # added to a load that hits in the cache straight after a miss
    zero_wait_line_bytes: Literal[4, 8, 16, 32] = 16  # `line_bytes`, with no wait states


class CortexMModel(ChipModel):
    needed_settings = ("flash_bytes", "ram_bytes")

    core: Core
    flash_base: PageAddress
    bootloader_bytes: PageAddress = 0  # the vector table follows them
    configuration_address: Word | None = None
    ram_base: PageAddress
    peripheral_base: PageAddress = 0x4000_0000
    peripheral_bytes: PageAddress = 0x2000_0000
    uart: Uart | None = None  # without one, the firmware talks through the debug probe
    random_generator: Word | None = None  # the address of an STM32's RNG
    ready: dict[str, HeldBits] = Field(default_factory=dict)
    flash: FlashTiming = Field(default_factory=FlashTiming)


class AvrModel(ChipModel):
    mcu: str  # as simavr names it
    ram_base: Word | None = None
    uart_data: Word
    uart_status: Word
    #: Whether to run a load or store of the pointer that it moves, whose result is undefined.
    runs_undefined: bool = False


class Msp430Model(ChipModel):
    flash_base: Word
    ram_base: Word | None = None
    mailbox: Word | None = None


class SoftCoreModel(ChipModel):
    """A core of `targets/rtl`, and its memory map."""

    needed_settings = ("flash_bytes", "ram_bytes", "wait_states")

    core: Literal["vexriscv", "ibex"] = "vexriscv"  # each is a module there
    code_base: Word
    constants_base: Word
    ram_base: Word


class LinuxModel(ChipModel):
    emulator: list[str] = Field(default_factory=list)


class EmulatedLinuxModel(LinuxModel):
    emulator: list[str] = Field(min_length=1)  # the command, as ["qemu-arm"]


#: The schema of `[model]` for each runner. A runner is the module of `targets/runners` with the
#: same name, which is imported by that name. Records store the name too.
RUNNERS: dict[str, type[ChipModel]] = {
    "cortex_m": CortexMModel,
    "simavr": AvrModel,
    "msp430": Msp430Model,
    "mspdebug": Msp430Model,
    "verilator": SoftCoreModel,
    "process": LinuxModel,
    "qemu_user": EmulatedLinuxModel,
}
