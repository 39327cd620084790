"""Finds secret operands of the x86 instructions on which Memcheck is silent.

Those are divisions, roots and prefetches. Valgrind's debugger stops at each, and shows which bits
of its operands are undefined, and so secret. It speaks GDB's remote protocol through `vgdb`.
"""

from __future__ import annotations

import re
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import capstone
from capstone import x86

from cipherbench.model.image import Image

#: An instruction is looked at so many times, since each look is slow.
MOST_STOPS = 1000
_KINDS = {"division": "i?div", "float": "v?(div|sqrt)[sp][sd]", "address": r"prefetch\w*"}
_WATCHED = re.compile("|".join(f"(?P<{kind}>{names})" for kind, names in _KINDS.items()))
#: GDB's order. Each is 8 bytes long, and the 16 bytes of each vector register come later.
_REGISTERS = ("ax", "bx", "cx", "dx", "si", "di", "bp", "sp", *map(str, range(8, 16)), "ip")
_FIRST_VECTOR = 276

Watched = Mapping[int, capstone.CsInsn]


def watched_instructions(image: Image) -> Watched:
    """Returns the image's instructions whose operands need a look, by their addresses."""
    quick, detailed = (capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64) for _ in range(2))
    quick.skipdata = detailed.detail = True
    found = {}
    for section in (section for section in image.sections if section.executable):
        code = image.read(section.address, section.size)
        for address, size, mnemonic, _ in quick.disasm_lite(code, section.address):
            if _WATCHED.fullmatch(mnemonic):
                found[address] = next(detailed.disasm(image.read(address, size), address))
    return found


def kind_of(instruction: capstone.CsInsn) -> str:
    match = _WATCHED.fullmatch(instruction.mnemonic)
    return str(match and match.lastgroup)


def valgrind_options(pipes: Path) -> list[str]:
    """Returns the options with which Valgrind waits for `secret_operands`."""
    stop = ("--vgdb=full", "--vgdb-stop-at=startup", "--vgdb-shadow-registers=yes")
    return [*stop, f"--vgdb-prefix={pipes}"]


def relay_command(valgrind: str, pipes: Path, process: int) -> list[str]:
    options = (f"--vgdb-prefix={pipes}", f"--pid={process}", "--wait=60", "--max-invoke-ms=0")
    return [str(Path(valgrind).with_name("vgdb")), *options]


def secret_operands(relay: subprocess.Popen[bytes], watched: Watched) -> set[int]:
    """Lets the program run to its end, and returns the instructions that had a secret operand.

    Raises EOFError if the debugger goes away before that.
    """
    debugger, stops, found = _Debugger(relay), Counter[int](), set[int]()
    debugger.ask("qXfer:features:read:target.xml:0,100")  # this switches the shadow registers on
    for address in watched:
        debugger.ask(f"Z0,{address:x},1")
    while debugger.ask("c")[:1] not in "WX":
        debugger.read_registers()
        if (address := debugger.value("rip")) not in watched:
            raise EOFError("the program stopped at a signal")
        stops[address] += 1
        if any(_secret_parts(debugger, watched[address])):
            found.add(address)
        if address in found or stops[address] == MOST_STOPS:
            debugger.ask(f"z0,{address:x},1")
    return found


def _secret_parts(debugger: _Debugger, instruction: capstone.CsInsn) -> Iterator[bool]:
    kind, name = kind_of(instruction), instruction.reg_name
    operands = [each for each in instruction.operands if each.access & capstone.CS_AC_READ]
    if kind == "division":
        size = instruction.operands[0].size
        yield debugger.is_secret("rax", max(size, 2))
        yield size > 1 and debugger.is_secret("rdx", size)
    for operand in instruction.operands if kind != "float" else operands:
        if operand.type == x86.X86_OP_REG:
            scalar = {"ss": 4, "sd": 8}.get(instruction.mnemonic[-2:], operand.size)
            yield debugger.is_secret(name(operand.reg), scalar)
            continue
        place = operand.mem
        factors = [(name(r), by) for r, by in ((place.base, 1), (place.index, place.scale)) if r]
        yield from (debugger.is_secret(register, 8) for register, _ in factors)
        address = place.disp + sum(debugger.value(register) * by for register, by in factors)
        address += instruction.size if place.base == x86.X86_REG_RIP else 0
        if kind != "address" and not place.segment:
            yield debugger.is_secret_memory(address % 2**64, operand.size)


class _Debugger:
    def __init__(self, relay: subprocess.Popen[bytes]) -> None:
        assert relay.stdin and relay.stdout
        self._to, self._from = relay.stdin, relay.stdout
        self._values = self._shadows = b""
        self._said = b""

    def ask(self, request: str) -> str:
        """Sends a packet, and returns the reply. Any text that comes before it is kept."""
        self._to.write(f"${request}#{sum(request.encode()) % 256:02x}".encode())
        self._to.flush()
        self._said = b""
        while (reply := self._packet()) != "OK" and reply.startswith("O"):
            self._said += bytes.fromhex(reply[1:])
        return reply

    def _packet(self) -> str:
        data = b""
        while data[-3:-2] != b"#":
            if not (more := self._from.read(1)):
                raise EOFError("vgdb ended")
            data += more
        self._to.write(b"+")
        self._to.flush()
        packed = data[data.index(b"$") + 1 : -3].decode()
        return re.sub(r"(.)\*(.)", lambda run: run[1] * (ord(run[2]) - 28), packed)

    def read_registers(self) -> None:
        """Valgrind sends the registers, then their undefined bits, and then a second shadow."""
        data = bytes.fromhex(self.ask("g").replace("x", "0"))
        if len(data) < 3 * (_FIRST_VECTOR + 256):
            raise EOFError("vgdb does not show which bits are undefined")
        self._values, self._shadows = data, data[len(data) // 3 :]

    def value(self, register: str) -> int:
        at = _offset(register)
        return int.from_bytes(self._values[at : at + 8], "little")

    def is_secret(self, register: str, size: int) -> bool:
        at = _offset(register)
        return any(self._shadows[at : at + min(size, 16)])

    def is_secret_memory(self, address: int, size: int) -> bool:
        self.ask("qRcmd," + f"get_vbits {address:#x} {size}".encode().hex())
        return bool(re.search(rb"[1-9a-f]", self._said.partition(b"\n")[0]))


def _offset(register: str) -> int:
    """Returns where a register, or a part of one such as `r9d` or `ah`, is in GDB's packet."""
    if register[1:3] == "mm":
        return _FIRST_VECTOR + 16 * int(register[3:])
    if number := re.search(r"\d+", register):
        return 8 * _REGISTERS.index(number[0])
    if re.fullmatch("[abcd][lh]", register):
        return 8 * _REGISTERS.index(f"{register[0]}x") + (register[1] == "h")
    return 8 * _REGISTERS.index(register.removesuffix("l")[-2:])
