"""Allocates registers for Thumb-2 code without branches, and orders its loads and stores.

A generator writes instructions on any number of `Value`s. When the 14 registers run out, the value
that is next needed last goes to the stack (Belady's rule).
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

REGISTERS = (*(f"r{n}" for n in range(13)), "lr")


@dataclass(eq=False)
class Value:
    """A word. `home` is an offset from the stack pointer at which a current copy lies."""

    home: int | None = None


@dataclass(frozen=True)
class Step:
    """An instruction on values. In `text`, {0} and so on stand for `created` and then `used`."""

    text: str
    created: tuple[Value, ...] = ()
    used: tuple[Value, ...] = ()
    changed: int = 0  # how many of `used`, from the first, are also written
    stored_at: int | None = None  # the offset on the stack of a store


@dataclass(frozen=True, eq=False)
class Instruction:
    """`reads` and `writes` name registers, stack offsets, and "memory" for all other memory."""

    text: str
    reads: frozenset[str | int]
    writes: frozenset[str | int]

    @property
    def is_load(self) -> bool:
        return self.text.startswith("ldr")

    @property
    def is_store(self) -> bool:
        return self.text.startswith("str")

    def conflicts_with(self, other: "Instruction") -> bool:
        return bool(self.writes & (other.reads | other.writes) or self.reads & other.writes)


class Code:
    """Collects steps. The first `frame_bytes` of the stack are the caller's; spills come above."""

    def __init__(self, frame_bytes: int = 0) -> None:
        self.frame_bytes = frame_bytes
        self.steps: list[Step] = []
        self.arguments: dict[Value, str] = {}

    def argument(self, register: str) -> Value:
        self.arguments[value := Value()] = register
        return value

    def compute(self, text: str, *used: Value) -> Value:
        """Adds an instruction that writes one new value, and returns that."""
        self.steps.append(Step(text, (value := Value(),), used))
        return value

    def change(self, text: str, *used: Value, changed: int = 1) -> None:
        """Adds an instruction that overwrites its first operands."""
        self.steps.append(Step(text, (), used, changed))

    def constant(self, number: int) -> Value:
        return self.compute(f"mov.w {{0}}, #{number}")

    def load(self, base: Value, offset: int) -> Value:
        return self.compute(f"ldr.w {{0}}, [{{1}}, #{offset}]", base)

    def store(self, value: Value, base: Value, offset: int) -> None:
        self.steps.append(Step(f"str.w {{0}}, [{{1}}, #{offset}]", (), (value, base)))

    def store_on_stack(self, value: Value, offset: int) -> None:
        self.steps.append(Step(f"str.w {{0}}, [sp, #{offset}]", (), (value,), stored_at=offset))

    def lines(self) -> list[str]:
        """Returns the assembly, and grows `frame_bytes` by the room that spills take."""
        allocator = _Allocator(self)
        for index, step in enumerate(self.steps):
            allocator.place(index, step)
        self.frame_bytes = allocator.frame_bytes
        return [f"    {instruction.text}" for instruction in _schedule(allocator.instructions)]


class _Allocator:
    def __init__(self, code: Code) -> None:
        self.first_spill = self.frame_bytes = code.frame_bytes
        self.held = dict(code.arguments)
        self.free = [r for r in REGISTERS if r not in self.held.values()]  # longest idle first
        self.instructions: list[Instruction] = []
        self.uses: dict[Value, list[int]] = defaultdict(list)
        for index, step in enumerate(code.steps):
            for value in dict.fromkeys(step.used):
                self.uses[value].append(index)

    def place(self, index: int, step: Step) -> None:
        for value in step.used:
            if value not in self.held:
                assert value.home is not None
                register = self.held[value] = self._take(step, for_load=True)
                self._emit(f"ldr.w {register}, [sp, #{value.home}]", [value.home], [register])
        used = [self.held[value] for value in step.used]
        for value in step.used[: step.changed]:
            value.home = None
        for value in dict.fromkeys(step.used):
            assert self.uses[value].pop(0) == index
            if not self.uses[value]:
                del self.uses[value]
                self.free.append(self.held.pop(value))
        is_load = step.text.startswith("ldr")
        for value in step.created:
            self.held[value] = self._take(step, is_load)
        created = [self.held[value] for value in step.created]
        reads: list[str | int] = [*used, *(["memory"] if is_load else [])]
        writes: list[str | int] = [*created, *used[: step.changed]]
        if step.stored_at is not None:
            assert all(value.home != step.stored_at for value in self.uses), "it is still needed"
            writes.append(step.stored_at)
        elif step.text.startswith("str"):
            writes.append("memory")
        self._emit(step.text.format(*created, *used), reads, writes)

    def _emit(self, text: str, reads: list[str | int], writes: list[str | int]) -> None:
        self.instructions.append(Instruction(text, frozenset(reads), frozenset(writes)))

    def _take(self, step: Step, for_load: bool) -> str:
        """Returns a register. A load gets the one that has been idle longest, to move up most."""
        if self.free:
            return self.free.pop(0 if for_load else -1)
        others = (value for value in self.held if value not in step.used + step.created)
        victim = max(others, key=lambda value: self.uses[value][0])
        register = self.held.pop(victim)
        if victim.home is None:
            taken = {value.home for value in self.uses}
            victim.home = next(at for at in count(self.first_spill, 4) if at not in taken)
            self.frame_bytes = max(self.frame_bytes, victim.home + 4)
            self._emit(f"str.w {register}, [sp, #{victim.home}]", [register], [victim.home])
        return register


def _schedule(instructions: list[Instruction]) -> list[Instruction]:
    """Moves loads and stores up. On the Cortex-M4, a run of loads and one store straight after it
    take a cycle each, but a load after anything else takes two, and after a store three."""
    placed: list[Instruction] = []
    for instruction in instructions:
        earliest = len(placed)
        if instruction.is_load or instruction.is_store:
            while earliest and not instruction.conflicts_with(placed[earliest - 1]):
                earliest -= 1
        places = range(earliest, len(placed) + 1)
        # Among equals, a store goes early to free its register, and a load late.
        order = places if instruction.is_store else reversed(places)
        placed.insert(
            min(order, key=lambda at: _added_cycles(placed, at, instruction)), instruction
        )
    return placed


def _added_cycles(placed: list[Instruction], at: int, new: Instruction) -> int:
    def cycles(run: list[Instruction]) -> int:
        total = 0
        for before, this in zip([None, *run], run, strict=False):
            after_load = before is not None and before.is_load
            if this.is_load:
                total += 1 if after_load else 3 if before and before.is_store else 2
            else:
                total += 0 if this.is_store and after_load else 1
        return total

    before, after = placed[max(at - 1, 0) : at], placed[at : at + 1]
    return cycles([*before, new, *after]) - cycles([*before, *after])
