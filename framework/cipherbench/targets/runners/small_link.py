"""Starts the AVR or MSP430 simulator on an image, and reads its observations and faults."""

from __future__ import annotations

import contextlib
import struct
import tempfile
from collections.abc import Iterator, Sequence

from cipherbench.model.failure import CellFailure, UndefinedResult
from cipherbench.model.image import Image
from cipherbench.model.platform import Platform
from cipherbench.targets.link.base import Observation, StrayRead
from cipherbench.targets.runners import pipes
from cipherbench.targets.small.simulators import Chip, Fault, Simulator
from cipherbench.targets.trace.piped import TracePipe

_SEGMENT = struct.Struct("=2I")
_FIRST_FAULT_STATUS = 32
#: Both processors address data with 16 bits. In an AVR image, higher bits mark it as data.
_DATA_ADDRESS_MASK = 0xFFFF


_MESSAGES = {
    Fault.NO_SUCH_INSTRUCTION: "an instruction that the core does not have",
    Fault.UNDEFINED_RESULT: "an instruction whose result is undefined for these operands",
    Fault.NO_CODE: "jump to where there is no code, at {address:#x}",
    Fault.READ_OF_NOTHING: "read from where there is no memory, at {address:#x}",
    Fault.WRITE_TO_NOTHING: "write to where there is no memory, at {address:#x}",
    Fault.WRITE_TO_FLASH: "write to flash, at {address:#x}",
    Fault.ODD_ADDRESS: "access to a word at the odd address {address:#x}",
    Fault.PRODUCT_NOT_READY: (
        "the multiplier's result is read through a pointer before it is ready "
        "(put an instruction between)"
    ),
    Fault.CORE_STOPPED: "the core stopped",
    Fault.STACK_OVERFLOW: "stack overflow",
}


def ram_of(platform: Platform, base: int | None, otherwise: range) -> range:
    """Returns the platform's RAM, or `otherwise` if its manifest does not say where that is."""
    size = platform.settings.get("ram_bytes")
    return range(base, base + size) if base is not None and isinstance(size, int) else otherwise


class SmallLink(pipes.TracingLink):
    watches_stack = True
    image: Image
    seen: pipes.NumberFile
    cycle_limit: int | None

    def observations(self) -> list[Observation]:
        return [
            Observation(
                count, stack, cycles, overcount, stray_read=StrayRead(pc, at) if at else None
            )
            for count, stack, cycles, overcount, pc, at in self.seen.take()
        ]

    def ended(self, status: int) -> CellFailure:
        if status - _FIRST_FAULT_STATUS not in list(Fault):
            return CellFailure("runner_failed", f"the simulator: {super().ended(status).reason}")
        fault = Fault(status - _FIRST_FAULT_STATUS)
        program_counter, address = map(int, self.messages.split()[-2:])
        place = self.image.locate(program_counter)
        if fault is Fault.OUT_OF_CYCLES:
            reason = f"still running after {self.cycle_limit:,} cycles, in {place}"
            return CellFailure("timeout", reason)
        reason = f"{_MESSAGES[fault].format(address=address)}, in {place}"
        cause = UndefinedResult(place) if fault is Fault.UNDEFINED_RESULT else None
        return CellFailure("crashed", reason, cause)


def _stack_limit(image: Image) -> int:
    """Returns the lowest address that the stack may use: above the variables of every section."""
    limit = image.symbols["cb_stack_limit"].value
    top = image.symbols.get("cb_stack_top")
    ends = (section.address + section.size for section in image.sections if section.writable)
    return max([limit, *(end for end in ends if top and end < top.value)]) & _DATA_ADDRESS_MASK


@contextlib.contextmanager
def start(
    simulator: Simulator, chip: Chip, memory: Sequence[range], image: Image, cycle_limit: int | None
) -> Iterator[SmallLink]:
    gives_up, guards = image.symbols.get("driver_stop"), image.symbols["cb_guards"].value
    with tempfile.TemporaryFile() as file, TracePipe(simulator.isa.registers) as pipe:
        options = (
            *(chip.name, chip.flash.start, len(chip.flash), chip.ram.start, len(chip.ram)),
            *(chip.line_data, chip.line_control, int(chip.runs_undefined)),
            *(image.symbols[name].value for name in ("hal_call_enter", "hal_call_return")),
            *(gives_up.value if gives_up else 2**32, guards & _DATA_ADDRESS_MASK),
            *(_stack_limit(image), cycle_limit or 0, file.fileno(), *pipe.descriptors),
        )
        command = [str(simulator.program()), *map(str, options)]
        with pipes.spawn(command, descriptors=[file.fileno(), *pipe.descriptors]) as child:
            link = SmallLink(child, simulator.isa, memory, pipe)
            link.image, link.cycle_limit = image, cycle_limit
            link.seen = pipes.NumberFile(file.fileno(), 6)
            for segment in image.segments:
                link.send(_SEGMENT.pack(segment.load_address, len(segment.data)) + segment.data)
            link.send(_SEGMENT.pack(0, 0))
            yield link
