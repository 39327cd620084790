"""A linked program: its sections, segments and symbols, and the source line of an address."""

from __future__ import annotations

import bisect
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

_ALLOC, _WRITE, _EXECUTE = 2, 1, 4
_SYMBOL_TABLE, _RELOCATIONS_WITH_ADDENDS, _NO_BITS, _RELOCATIONS = 2, 4, 8, 9
_LOAD = 1
_OBJECT, _FUNCTION, _LOCAL = 1, 2, 0
_COMMON = 0xFFF2
_ARM, _AVR, _MSP430 = 40, 83, 105


@dataclass(frozen=True)
class Section:
    name: str
    address: int
    size: int
    offset: int | None  # in the file; None for bss
    writable: bool
    executable: bool


@dataclass(frozen=True)
class Segment:
    load_address: int
    data: bytes


@dataclass(frozen=True)
class Symbol:
    name: str
    value: int  # of a Thumb function, odd
    size: int
    is_function: bool
    is_variable: bool = False  # or a constant; a thread-local one has no address, and is neither
    is_global: bool = False
    section: int = 0  # the section's number, or 0 if this file does not define the symbol


@dataclass(frozen=True)
class Relocation:
    """A place in an object file's section that refers to a symbol."""

    section: int
    offset: int
    symbol: Symbol  # one with no name stands for the start of its section
    addend: int | None  # None where it is encoded in the place itself


class Image:
    """A little-endian ELF file.

    The section, segment and symbol tables are parsed here, because pyelftools takes longer to parse
    them than the simulator takes to run a cell. pyelftools reads only the debugging information.
    """

    def __init__(self, path: Path, data: bytes | None = None) -> None:
        self.path = path
        self.data = path.read_bytes() if data is None else data
        if self.data[:4] != b"\x7fELF" or self.data[5] != 1:
            raise ValueError(f"{path} is not a little-endian ELF file")
        self._wide = self.data[4] == 2
        layout = "<HHIQQQIHHHHHH" if self._wide else "<HHIIIIIHHHHHH"
        header = struct.unpack_from(layout, self.data, 16)
        self.machine: int = header[1]
        self.entry: int = header[3]
        self._programs = self._table("<IIQQQQQQ" if self._wide else "<8I", header[4], header[9])
        self._headers = self._table("<IIQQQQIIQQ" if self._wide else "<10I", header[5], header[11])
        self._section_names: int = self._headers[header[12]][4]

    def _table(self, layout: str, offset: int, count: int) -> list[tuple[int, ...]]:
        end = offset + count * struct.calcsize(layout)
        return list(struct.iter_unpack(layout, self.data[offset:end]))

    def _string(self, offset: int) -> str:
        return self.data[offset : self.data.index(0, offset)].decode(errors="replace")

    @cached_property
    def sections(self) -> list[Section]:
        """The sections that occupy memory on the target."""
        return list(self.numbered_sections.values())

    @cached_property
    def numbered_sections(self) -> dict[int, Section]:
        return {
            number: Section(
                self._string(self._section_names + name),
                address,
                size,
                None if kind == _NO_BITS else offset,
                bool(flags & _WRITE),
                bool(flags & _EXECUTE),
            )
            for number, (name, kind, flags, address, offset, size, *_) in enumerate(self._headers)
            if flags & _ALLOC
        }

    def is_copied(self, section: Section) -> bool:
        """Returns whether the section is stored at another address than it has when it is used."""
        columns = (2, 3, 4, 5) if self._wide else (1, 2, 3, 4)
        rows = ([row[i] for i in columns] for row in self._programs if row[0] == _LOAD)
        return section.offset is not None and any(
            at <= section.offset < at + size and used != stored for at, used, stored, size in rows
        )

    @cached_property
    def segments(self) -> list[Segment]:
        """The data that a loader writes to the target, with its load addresses."""
        columns = (2, 4, 5) if self._wide else (1, 3, 4)
        rows = ([row[i] for i in columns] for row in self._programs if row[0] == _LOAD)
        return [Segment(to, self.data[at : at + size]) for at, to, size in rows if size]

    @cached_property
    def _symbol_table(self) -> list[Symbol]:
        found = []
        for _, kind, _, _, offset, size, link, _, _, entry_size in self._headers:
            if kind != _SYMBOL_TABLE:
                continue
            names = self._headers[link][4]
            for row in self._table(
                "<IBBHQQ" if self._wide else "<IIIBBH", offset, size // entry_size
            ):
                name, value, length, info, section = (
                    (row[0], row[4], row[5], row[1], row[3]) if self._wide else (*row[:4], row[5])
                )
                facts = (info & 15 == _FUNCTION, info & 15 == _OBJECT, info >> 4 != _LOCAL)
                found.append(Symbol(self._string(names + name), value, length, *facts, section))
        return found

    @cached_property
    def relocations(self) -> list[Relocation]:
        """Those of an object file's sections that occupy memory on the target."""
        found = []
        for _, kind, _, _, offset, size, _, section, _, entry_size in self._headers:
            has_addend = kind == _RELOCATIONS_WITH_ADDENDS
            if (has_addend or kind == _RELOCATIONS) and section in self.numbered_sections:
                layout = ("<QQq" if self._wide else "<IIi")[: 4 if has_addend else 3]
                for place, info, *addend in self._table(layout, offset, size // entry_size):
                    symbol = self._symbol_table[info >> (32 if self._wide else 8)]
                    found.append(Relocation(section, place, symbol, addend[0] if addend else None))
        return found

    @cached_property
    def all_symbols(self) -> list[Symbol]:
        """Every defined symbol; the local ones, whose names may repeat, come first."""
        return [symbol for symbol in self._symbol_table if symbol.name and symbol.section]

    @cached_property
    def exported(self) -> set[str]:
        return {symbol.name for symbol in self.all_symbols if symbol.is_global}

    @cached_property
    def imported(self) -> set[str]:
        return {symbol.name for symbol in self._symbol_table if symbol.name and not symbol.section}

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        return {symbol.name: symbol for symbol in self.all_symbols}

    def file_offset(self, address: int) -> int:
        for section in self.sections:
            if section.offset is not None and 0 <= address - section.address < section.size:
                return section.offset + address - section.address
        raise ValueError(f"{self.path} holds nothing at {address:#x}")

    def read(self, address: int, size: int) -> bytes:
        offset = self.file_offset(address)
        return self.data[offset : offset + size]

    def start_of(self, symbol: Symbol) -> int:
        """Returns the symbol's value without the Thumb bit."""
        return symbol.value & ~1 if symbol.is_function and self.machine == _ARM else symbol.value

    def may_change(self, symbol: Symbol) -> bool:
        """Returns whether the symbol lies in memory that the program may write."""
        section = self.numbered_sections.get(symbol.section)
        if section is None:
            return symbol.section == _COMMON
        return section.writable and not section.name.startswith(".data.rel.ro")

    def code_addresses(self, section: Section) -> list[int]:
        """Returns the addresses in a table of pointers to functions. AVR counts them in words."""
        layout = "<Q" if self._wide else "<H" if self.machine in (_AVR, _MSP430) else "<I"
        rows = self._table(layout, section.offset or 0, section.size // struct.calcsize(layout))
        return [2 * pointer if self.machine == _AVR else pointer for (pointer,) in rows]

    def function_at(self, address: int) -> str | None:
        for symbol in self.all_symbols:
            if symbol.is_function and 0 <= address - self.start_of(symbol) < symbol.size:
                return symbol.name
        return None

    @cached_property
    def _lines(self) -> list[tuple[int, int, str, int]]:
        """The DWARF line table, as sorted rows of (start address, end address, file, line)."""
        from cipherbench.model.line_table import read_lines

        return read_lines(self.data, has_short_addresses=self.machine == _MSP430)

    def line_at(self, address: int) -> tuple[str, int] | None:
        index = bisect.bisect_right(self._lines, address, key=lambda row: row[0]) - 1
        if index < 0 or address >= self._lines[index][1]:
            return None
        return self._lines[index][2:]

    def locate(self, address: int) -> str:
        """Returns the function and source line of an address, as `cb_encrypt (encrypt.c:12)`."""
        function = self.function_at(address) or f"{address:#x}"
        line = self.line_at(address)
        return f"{function} ({PurePath(line[0]).name}:{line[1]})" if line else function


def read_object(path: Path, data: bytes | None = None) -> Image | None:
    """Returns an object file, or None if it holds no code yet, as under -flto."""
    try:
        image = Image(path, data)
    except ValueError:
        return None
    return None if "__gnu_lto_slim" in image.symbols else image


def read_objects(files: Mapping[Path, Path]) -> dict[Path, Image]:
    """Reads each source's object file. Those that hold no code yet are left out."""
    return {source: image for source, path in files.items() if (image := read_object(path))}


def reached(images: Mapping[Path, Image], symbols: Iterable[str]) -> tuple[list[Path], set[str]]:
    """Returns the object files that the symbols need, and the symbols that no file defines.

    Files are chosen as from a library: where two define a symbol, the first is taken.
    """
    defined_in = {name: path for path in reversed(list(images)) for name in images[path].exported}
    pending, chosen, missing = list(symbols), set(), set()
    while pending:
        name = pending.pop()
        if name not in defined_in:
            missing.add(name)
        elif defined_in[name] not in chosen:
            chosen.add(defined_in[name])
            pending += images[defined_in[name]].imported
    return [path for path in images if path in chosen], missing
