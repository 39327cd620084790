"""Reads which source line each address of an ELF file came from."""

from __future__ import annotations

import io
import itertools
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, ClassVar

from elftools.dwarf.dwarfinfo import DWARFInfo
from elftools.dwarf.lineprogram import LineProgram
from elftools.dwarf.structs import DWARFStructs
from elftools.elf.elffile import ELFFile

#: The start address, the end address, the file and the line.
Row = tuple[int, int, str, int]


def read_lines(data: bytes, *, has_short_addresses: bool) -> list[Row]:
    """Returns the rows of the DWARF line table, sorted."""
    elf = ELFFile(io.BytesIO(data))
    if not elf.has_dwarf_info():
        return []
    dwarf = elf.get_dwarf_info()
    if has_short_addresses:
        return sorted(row for program in _short_programs(dwarf) for row in _rows(program))
    programs = (dwarf.line_program_for_CU(unit) for unit in dwarf.iter_CUs())
    return sorted(row for program in programs if program for row in _rows(program))


class _ShortAddresses(DWARFStructs):
    """pyelftools refuses a unit whose addresses have 16 bits, but can read its lines with this."""

    _structs_cache: ClassVar[dict[Any, Any]] = {}


def _short_programs(dwarf: DWARFInfo) -> Iterator[LineProgram]:
    """For the MSP430, clang 14 writes addresses of 16 bits, and clang 19 of 32."""
    short = _ShortAddresses(little_endian=True, dwarf_format=32, address_size=4)
    short.the_Dwarf_target_addr = short.the_Dwarf_uint16
    offset = 0
    while dwarf.debug_line_sec and offset < dwarf.debug_line_sec.size:
        program = dwarf._parse_line_program_at_offset(offset, short)
        if program.header.get("address_size") == 4:
            program.structs = DWARFStructs(little_endian=True, dwarf_format=32, address_size=4)
        offset = program.program_end_offset
        yield program


def _rows(program: LineProgram) -> Iterator[Row]:
    first = 0 if program["version"] >= 5 else 1
    folders = [""] * first + [d.decode(errors="replace") for d in program["include_directory"]]
    files = [""] * first + [
        str(PurePath(folders[f.dir_index], f.name.decode(errors="replace")))
        for f in program["file_entry"]
    ]
    states = [entry.state for entry in program.get_entries() if entry.state]
    # The linker leaves the lines of code that it dropped at address 0, or at -1.
    dropped, at_start = False, True
    for state, following in itertools.pairwise(states):
        if at_start:
            dropped = state.address in (0, 2**32 - 1, 2**64 - 1)
        at_start = state.end_sequence
        if not (dropped or at_start) and state.line and state.address < following.address:
            yield state.address, following.address, files[state.file], state.line
