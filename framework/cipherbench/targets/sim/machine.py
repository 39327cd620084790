"""One simulated chip: run it, talk to its UART, call its functions, debug it."""

from __future__ import annotations

import ctypes
import random
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any

from cipherbench.model.failure import CellFailure, NoFloatUnit
from cipherbench.model.image import Image
from cipherbench.targets.sim import native
from cipherbench.targets.sim.chip import Chip

if TYPE_CHECKING:
    from cipherbench.targets.sim.trace_arrays import TraceArrays
    from cipherbench.targets.trace.chunks import Tracer

#: How long the C core runs before Python, and so a deadline or Ctrl-C, has its turn.
SLICE_CYCLES = 2**21


class Stop(IntEnum):
    """Why a run ended. The machine is then between two instructions, and outside any IT block."""

    LIMIT = 1  # its cycles are used up
    WAITING = 2  # the firmware polls an empty UART
    BREAKPOINT = 3  # the next instruction is a BKPT
    RETURNED = 4  # from a call made by `Machine.call`
    HALTED = 5  # a device called `Machine.halt`
    FAULT = 6  # see `Machine.fault`


_DRAIN = 7
_RANDOM_STATUS, _RANDOM_DATA = 4, 8


class Register(IntEnum):
    """The registers after r0 to r12, which go by their numbers."""

    SP = 13
    LR = 14
    PC = 15
    XPSR = 16  # only its flags can be written
    S0 = 17  # the FPU's other registers follow
    MSP = 49
    PSP = 50
    PRIMASK = 51
    BASEPRI = 52
    FAULTMASK = 53
    CONTROL = 54
    FPSCR = 55


_NO_FLOAT_UNIT = 1  # its place among these
_FAULTS = (
    "an instruction that the {core} does not have",
    "a floating-point instruction, with no floating-point unit enabled",
    "a supervisor call",
    "unaligned access to {address:#010x}",
    "read from {address:#010x}, where there is no memory",
    "write to {address:#010x}, where there is no memory",
    "write to flash at {address:#010x}",
    "jump to {address:#010x}, where there is no code",
    "jump to {address:#010x} without the Thumb bit",
    "stack overflow",
)


@dataclass(frozen=True)
class Fault:
    cause: str
    pc: int
    address: int


@dataclass(frozen=True)
class Call:
    """From a function's first instruction to its return, both included, less any interrupts."""

    instructions: int
    cycles: int
    stack_bytes: int
    marked_cycles: int = 0  # see `Machine.mark_code`


class Machine:
    """With an image, the chip has been programmed and reset; without one, it is blank.

    The calls that it observes and traces are those of `call` and of the firmware's `hal_call`.
    """

    def __init__(self, chip: Chip, image: Image | None = None) -> None:
        self.chip = chip
        self.image = image
        symbols = image.symbols if image else {}
        labels = [
            symbols[name].value & ~1 if name in symbols else native.NOWHERE
            for name in ("hal_call_enter", "hal_call_return")
        ]
        self._core = native.core()
        self._status = native.open_machine(chip, *labels)
        limit = symbols.get("cb_stack_limit")
        self._status.stack_limit = limit.value if limit else native.NOWHERE
        self._handle = ctypes.addressof(self._status)
        self._release = weakref.finalize(self, self._core.sim_close, self._handle)
        self._output = bytearray()
        self._calls: list[Call] = []
        self._arrays: TraceArrays | None = None
        self._devices: list[Any] = []  # keeps the C callbacks alive
        self._device_error: BaseException | None = None
        #: The source of the chip's random number generator, which repeats itself in every run.
        self.draw_random: Callable[[int], bytes] = random.Random(0).randbytes
        self.random_words = 0  # that have been read from it
        if chip.random_generator is not None:
            self._add_random_generator(chip.random_generator)
        for held in chip.ready.values():
            self._core.sim_hold_bits(self._handle, held.address, held.bits)
        if image:
            for segment in image.segments:
                ctypes.memmove(
                    self._memory(segment.load_address, len(segment.data)),
                    segment.data,
                    len(segment.data),
                )
            self.reset()

    def close(self) -> None:
        if self._release.alive:
            self._release()
            del self._handle, self._status  # a later use raises, and touches no freed memory

    def __enter__(self) -> Machine:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Running

    @property
    def cycles(self) -> int:
        return int(self._status.cycles)

    @property
    def instructions(self) -> int:
        return int(self._status.instructions)

    @property
    def fault(self) -> Fault:
        """What ended the last run that stopped with `Stop.FAULT`."""
        status = self._status
        cause = _FAULTS[status.fault].format(core=self.chip.core, address=status.fault_address)
        return Fault(cause, status.fault_pc, status.fault_address)

    def reset(self, vectors: int | None = None) -> None:
        """Memory is kept. By default the vector table is the one after any bootloader."""
        default = self.chip.flash_base + self.chip.bootloader_bytes
        self._core.sim_reset(self._handle, default if vectors is None else vectors)

    def run(self, cycles: int = SLICE_CYCLES) -> Stop:
        """Runs until it has reason to stop, or for about that many cycles."""
        end = self.cycles + cycles
        while True:
            stop = self._core.sim_run(self._handle, max(end - self.cycles, 0))
            self._drain()
            if stop != _DRAIN:
                return Stop(stop)

    def _drain(self) -> None:
        status = self._status
        returned = status.call_count
        self._output += memoryview(status.output)[: status.output_count]
        self._calls += (Call(*call) for call in status.calls[:returned])
        status.output_count = status.call_count = 0
        if self._arrays:
            self._arrays.drain(status.trace, last=returned > 0)
        self._raise_device_error()

    def failure(self, stop: Stop) -> CellFailure:
        """What it means for a cell that the machine stopped so, when it should have gone on."""
        pc = self.get(Register.PC)
        place = self.image.locate(pc) if self.image else f"{pc:#x}"
        if stop is Stop.LIMIT:
            return CellFailure("timeout", f"still running after {self.cycles:,} cycles, in {place}")
        cause = self.fault.cause if stop is Stop.FAULT else stop.name.lower()
        lacks_unit = stop is Stop.FAULT and self._status.fault == _NO_FLOAT_UNIT
        return CellFailure("crashed", f"{cause}, in {place}", NoFloatUnit() if lacks_unit else None)

    def run_until(self, expected: Stop, cycle_limit: int = 2**31) -> None:
        """Raises CellFailure at any other stop. `Stop.WAITING` boots the firmware."""
        end = self.cycles + cycle_limit
        while (stop := self.run(min(SLICE_CYCLES, end - self.cycles))) is not expected:
            if stop is not Stop.LIMIT or self.cycles >= end:
                raise self.failure(stop)

    # The UART

    def send(self, data: bytes) -> None:
        if not self._core.sim_send(self._handle, bytes(data), len(data)):
            raise MemoryError

    def take_output(self) -> bytes:
        output = bytes(self._output)
        self._output.clear()
        return output

    # Calls

    @property
    def tracer(self) -> Tracer | None:
        return self._arrays.tracer if self._arrays else None

    @tracer.setter
    def tracer(self, tracer: Tracer | None) -> None:
        from cipherbench.targets.sim.trace_arrays import TraceArrays  # it needs numpy

        self._arrays = TraceArrays(tracer) if tracer else None
        self._status.trace = self._arrays.buffers() if self._arrays else native.TraceBuffers()

    def mark_code(self, addresses: range) -> None:
        """Has the cycles of the instructions there counted apart too, in each later call."""
        self._status.marked_base, self._status.marked_bytes = addresses.start, len(addresses)

    def take_calls(self) -> list[Call]:
        """The firmware's calls that have returned since last asked."""
        calls, self._calls = self._calls, []
        return calls

    def begin_call(self, function: int, arguments: Sequence[int] | None = None) -> None:
        """Jumps to a function, which is observed from here until it returns or the run stops.

        If there are arguments, the other registers are cleared.
        """
        if arguments is not None:
            on_stack = b"".join(value.to_bytes(4, "little") for value in arguments[4:])
            sp = (self.get(Register.SP) - len(on_stack)) & ~7
            if on_stack:
                self.write(sp, on_stack)
            set_register, handle = self._core.sim_set_register, self._handle
            for number, value in enumerate((*arguments[:4], *[0] * 13)[:13]):
                set_register(handle, number, value)
            self.set(Register.SP, sp)
        self.set(Register.LR, self.chip.flash_base | 1)  # a vector table, so never real code
        self.set(Register.PC, function)
        self._core.sim_begin_call(self._handle)

    def call(
        self, function: int, arguments: Sequence[int] = (), cycle_limit: int = 2**31
    ) -> tuple[int, Call]:
        """Calls a function without the firmware's help, and gives its r0 and what it cost.

        Boot first if it needs its data initialised. Flash caches start empty, and registers are
        put back afterwards.
        """
        saved = [self.get(number) for number in range(Register.XPSR + 1)]
        self.begin_call(function, arguments)
        self.run_until(Stop.RETURNED, cycle_limit)
        result = self.get(0)
        for number, value in enumerate(saved):
            self.set(number, value)
        return result, self._calls.pop()

    # What a debugger can do

    def get(self, register: int) -> int:
        return int(self._core.sim_get_register(self._handle, _checked(register)))

    def set(self, register: int, value: int) -> None:
        self._core.sim_set_register(self._handle, _checked(register), value)

    def _memory(self, address: int, size: int) -> int:
        chip, status = self.chip, self._status
        for base, length, host in (
            (chip.flash_base, chip.flash_bytes, status.flash),
            (chip.ram_base, chip.ram_bytes, status.ram),
        ):
            if base <= address <= address + size <= base + length:
                return int(host + address - base)
        raise ValueError(f"the chip has no {size} bytes of memory at {address:#010x}")

    def read(self, address: int, size: int) -> bytes:
        """From flash or RAM. Anywhere else raises ValueError."""
        return ctypes.string_at(self._memory(address, size), size)

    def write(self, address: int, data: bytes) -> None:
        """To flash or RAM, code included."""
        ctypes.memmove(self._memory(address, len(data)), bytes(data), len(data))
        self._core.sim_memory_changed(self._handle, address)

    def load(self, address: int, size: int = 4) -> int:
        """One read on the bus, of memory or of a peripheral."""
        if self._core.sim_is_peripheral(self._handle, address):
            return self._peripheral(address, size, False, 0)
        return int.from_bytes(self.read(address, size), "little")

    def store(self, address: int, value: int, size: int = 4) -> None:
        if self._core.sim_is_peripheral(self._handle, address):
            self._peripheral(address, size, True, value)
        else:
            self.write(address, value.to_bytes(size, "little"))

    def _peripheral(self, address: int, size: int, store: bool, value: int) -> int:
        result = int(self._core.sim_peripheral(self._handle, address, size, store, value))
        self._raise_device_error()
        return result

    def add_device(
        self,
        base: int,
        size: int,
        load: Callable[[int, int], int],
        store: Callable[[int, int, int], None],
    ) -> None:
        """Serves a range with `load(address, size)` and `store(address, value, size)`.

        It hides any built-in register there. It cannot overlap flash or RAM.
        """

        def access(address: int, width: int, is_store: bool, value: int) -> int:
            try:
                if not is_store:
                    return load(address, width)
                store(address, value, width)
            except BaseException as error:  # it cannot pass through C
                self._device_error = error
                self.halt()
            return 0

        self._devices.append(native.DeviceAccess(access))
        if not self._core.sim_add_device(self._handle, base, size, self._devices[-1]):
            raise ValueError(f"no device can be added at {base:#010x}")

    def _add_random_generator(self, base: int) -> None:
        """Adds the STM32's generator: its control, status and data words. It is always ready."""
        control, machine = 0, weakref.proxy(self)

        def load(address: int, size: int) -> int:
            if address - base < _RANDOM_DATA:
                return {0: control, _RANDOM_STATUS: 1}.get(address - base, 0)
            machine.random_words += 1
            return int.from_bytes(machine.draw_random(size), "little")

        def store(address: int, value: int, size: int) -> None:
            nonlocal control
            control = value if address == base else control

        self.add_device(base, _RANDOM_DATA + 4, load, store)

    def _raise_device_error(self) -> None:
        error, self._device_error = self._device_error, None
        if error:
            raise error

    def halt(self) -> None:
        """For a device: ends the run after the instruction that is accessing it."""
        self._core.sim_halt(self._handle)

    def protect_flash(self, protect: bool) -> None:
        """Unprotected, flash takes the core's stores as RAM does, so a flash loader can run."""
        self._core.sim_protect_flash(self._handle, protect)

    def enter_fault_handler(self) -> None:
        """After `Stop.FAULT`, does what the chip would: takes a HardFault."""
        self._core.sim_take_exception(self._handle, 3)


def _checked(register: int) -> int:
    if not 0 <= register <= Register.FPSCR:
        raise ValueError(f"there is no register {register}")
    return register
