"""Propagates secrets through a module until it reaches a fixed point.

Both arms of every branch are followed, and each call is analysed with its own arguments. A value
assigned under a secret branch is secret too. Code that cannot be followed is reported as a gap.
Recursion is one, because local variables are identified by name.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from cipherbench.build.ir.control import (
    blocks_between,
    post_dominators,
    reverse_postorder,
    successors,
)
from cipherbench.build.ir.data_layout import DataLayout
from cipherbench.build.ir.model import (
    Assembly,
    Function,
    Instruction,
    Local,
    Module,
    Operand,
    Place,
    Symbol,
)
from cipherbench.experiments.leakage.static.arithmetic import Core
from cipherbench.experiments.leakage.static.values import (
    PUBLIC,
    Fact,
    Memory,
    Region,
    Taint,
    Target,
    computed_from,
)

_UNKNOWN_SIZE = 4096
_SAME_VALUE = ("bitcast", "addrspacecast", "freeze", "zext", "ptrtoint", "inttoptr")
_NO_EFFECT = re.compile(
    r"llvm\.(lifetime|dbg|assume|experimental\.noalias|stacksave|stackrestore|objectsize|trap)"
    r"|(abort|exit|__assert_fail|__assert_func)$"
)
_COPY = re.compile(r"(llvm\.)?mem(cpy|move)\b")
_FILL = re.compile(r"(llvm\.)?memset\b")
_COMPARE = re.compile(r"(memcmp|bcmp)$")


@dataclass
class _Frame:
    function: Function
    facts: dict[str, Fact]
    controlled: set[str]  # the blocks that run, or not, as a secret decides
    meetings: set[str] = field(default_factory=set)  # where the arms of secret branches meet
    label: str = ""
    returned: Fact | None = None


class Flow:
    def __init__(self, module: Module, core: Core) -> None:
        self.leaks: dict[tuple[Place, str], str] = {}  # by place and kind
        self.selects: set[Place] = set()
        self.gaps: dict[str, None] = {}  # what could not be followed
        self.memory = Memory()
        self._module, self._layout = module, DataLayout(module.layout)
        self._core = core
        self._active: list[str] = []
        self._unresolved: dict[str, None] = {}  # gaps that a later pass may close
        self._known: dict[object, tuple[Fact, Taint]] = {}
        self._order = functools.cache(lambda name: reverse_postorder(module.functions[name]))
        self._post_dominators = functools.cache(
            lambda name: post_dominators(module.functions[name])
        )
        self._globals = {
            name: Region("", name, self._layout.size(variable.type) or _UNKNOWN_SIZE)
            for name, variable in module.variables.items()
        }
        #: The global variables that can change.
        self.writable = [r for n, r in self._globals.items() if not module.variables[n].constant]
        for name, variable in module.variables.items():
            for offset, part in self._layout.scalars(Operand(variable.type, variable.initial)):
                if isinstance(part.value, Symbol | Instruction):
                    at = Fact(False, (Target.to(self._globals[name]).moved(offset),))
                    self.memory.write({}, at, self._layout.pointer_bytes, self._fact(part, {}))

    def run(self, function: str, arguments: Sequence[Fact], taint: Taint) -> None:
        """Analyses a call of the function, and updates `taint` to what may be secret afterwards."""
        if function not in self._module.functions:
            self.gaps[f"{function} is not in C"] = None
            self._opaque(arguments, taint, False)
            return
        before, learnt = dict(taint), -1
        while learnt != self.memory.pointers_learnt:
            learnt = self.memory.pointers_learnt
            self._known.clear()
            self._unresolved.clear()
            taint.clear()
            taint.update(before)
            self._enter(self._module.functions[function], tuple(arguments), taint, False)
        self.gaps |= self._unresolved

    def _enter(
        self, function: Function, arguments: tuple[Fact, ...], taint: Taint, controlled: bool
    ) -> Fact:
        if function.name in self._active:
            self.gaps[f"{function.name} is recursive"] = None
            return self._opaque(arguments, taint, controlled)
        given = (target.region for fact in arguments for target in fact.targets)
        visible = self.memory.reachable([*given, *self.writable])
        entry = {region: taint[region] for region in visible if taint.get(region)}
        key = (function.name, arguments, frozenset(entry.items()), controlled)
        if key not in self._known:
            self._active.append(function.name)
            facts = dict(zip(function.parameters, arguments, strict=False))
            frame = _Frame(function, facts, set(function.blocks) if controlled else set())
            if further := arguments[len(function.parameters) :]:
                entry = dict(entry)
                self.memory.write(
                    entry, _further_arguments(function.name), None, computed_from(further)
                )
            self._known[key] = self._settle(frame, entry)
            self._active.pop()
        result, after = self._known[key]
        taint.update((region, after.get(region, 0)) for region in visible)
        return result

    def _settle(self, frame: _Frame, entry: Taint) -> tuple[Fact, Taint]:
        function = frame.function
        order = self._order(function.name)
        position = {label: at for at, label in enumerate(order)}
        loops = any(position[to] <= position[b] for b in order for to in successors(function, b))
        on_entry: dict[str, Taint] = {label: {} for label in order} | {function.entry: dict(entry)}
        on_return: Taint = {}
        changed = True
        while changed:
            changed, before = False, (dict(frame.facts), len(frame.controlled), len(frame.meetings))
            for frame.label in order:
                taint = dict(on_entry[frame.label])
                for instruction in function.blocks[frame.label]:
                    fact = self._step(instruction, frame, taint)
                    if (name := instruction.result) is not None:
                        frame.facts[name] = frame.facts.get(name, fact).join(fact)
                for label in successors(function, frame.label):
                    changed |= _absorb(on_entry[label], taint)
                if function.blocks[frame.label][-1].op == "ret":
                    _absorb(on_return, taint)
            changed |= before != (frame.facts, len(frame.controlled), len(frame.meetings))
            changed &= loops
        return frame.returned or PUBLIC, on_return

    def _fact(self, operand: Operand, facts: dict[str, Fact]) -> Fact:
        match value := operand.value:
            case Local():
                return facts.get(value.name, PUBLIC)
            case int():
                return Fact(False, (), value)
            case Symbol():
                region = self._globals.get(value.name) or Region("", value.name, 0)
                return Fact(False, (Target.to(region),))
            case tuple():
                return computed_from(self._fact(member, facts) for member in value)
            case Instruction():
                inputs = [self._fact(each, facts) for each in value.operands]
                if value.op == "getelementptr":
                    return self._address(value, inputs)
                return computed_from(inputs)
        return PUBLIC

    def _step(self, instruction: Instruction, frame: _Frame, taint: Taint) -> Fact:
        op, place = instruction.op, instruction.place
        if op == "phi":
            return self._phi(instruction, frame)
        inputs = [self._fact(operand, frame.facts) for operand in instruction.operands]
        controlled = frame.label in frame.controlled
        match op:
            case "getelementptr":
                return self._address(instruction, inputs)
            case "alloca":
                count = inputs[0].constant if inputs else 1
                size = (count or _UNKNOWN_SIZE) * self._layout.size(instruction.element)
                self._report(any(n.secret for n in inputs), place, "address", "an array's size")
                region = Region(frame.function.name, instruction.result or "", size)
                return Fact(False, (Target.to(region),))
            case "load":
                self._report(inputs[0].secret, place, "address", "a load")
                size = self._layout.stored_bytes(instruction.type)
                return self.memory.read(taint, inputs[0], size)
            case "store":
                self._report(inputs[1].secret, place, "address", "a store")
                size = self._layout.stored_bytes(instruction.operands[0].type)
                self.memory.write(taint, inputs[1], size, inputs[0].secret_if(controlled))
            case "call":
                return self._call(instruction, inputs, taint, controlled)
            case "br" | "switch" | "indirectbr" if inputs and inputs[0].secret:
                self._report(True, place, "branch", "a switch" if op == "switch" else "")
                meeting = self._post_dominators(frame.function.name)[frame.label]
                frame.controlled |= blocks_between(frame.function, frame.label, meeting)
                frame.meetings.add(meeting or "")
            case "ret" if inputs:
                fact = inputs[0].secret_if(controlled)
                frame.returned = fact.join(frame.returned or fact)
            case "select":
                if inputs[0].secret:
                    self.selects.add(place)
                return inputs[1].join(inputs[2]).secret_if(inputs[0].secret)
            case "va_arg":
                return self.memory.read(taint, self.memory.read(taint, inputs[0], None), None)
            case "icmp":
                return PUBLIC.secret_if(inputs[0].secret or inputs[1].secret)
            case _ if op in _SAME_VALUE:
                return inputs[0]
        self._report_arithmetic(op, instruction, inputs)
        return computed_from(inputs)

    def _report_arithmetic(self, op: str, instruction: Instruction, inputs: list[Fact]) -> None:
        if any(each.secret for each in inputs) and (
            leak := self._core.leak(op, instruction, inputs)
        ):
            self._report(True, instruction.place, *leak)

    def _report(self, secret: bool, place: Place, kind: str, detail: str) -> None:
        if secret:
            self.leaks.setdefault((place, kind), detail)

    def _phi(self, phi: Instruction, frame: _Frame) -> Fact:
        arrived = [
            self._fact(operand, frame.facts)
            for operand in phi.operands
            if not isinstance(operand.value, Local) or operand.value.name in frame.facts
        ]
        fact = functools.reduce(Fact.join, arrived) if arrived else PUBLIC
        return fact.secret_if(frame.label in frame.meetings)

    def _address(self, instruction: Instruction, inputs: list[Fact]) -> Fact:
        targets = inputs[0].targets or computed_from(inputs).targets
        for step in self._layout.steps(instruction):
            moved = (target.moved(step.offset).confined(step.extent) for target in targets)
            targets = tuple(t._replace(offset=None) if step.index else t for t in moved)
        return Fact(any(fact.secret for fact in inputs), targets)

    def _call(self, call: Instruction, inputs: list[Fact], taint: Taint, controlled: bool) -> Fact:
        callee, arguments = call.operands[0].value, inputs[1:]
        if isinstance(callee, Assembly):
            if callee.is_barrier and "*" not in callee.constraints:
                return functools.reduce(Fact.join, arguments, PUBLIC)
            if not callee.is_barrier and self._seen_through(arguments, taint).secret:
                self.gaps[f"inline assembly at {call.place} handles secrets"] = None
            return self._opaque(arguments, taint, controlled)
        self._report(inputs[0].secret, call.place, "branch", "a call through a pointer")
        for at, operand in enumerate(call.operands[1:]):
            if operand.copied:
                size = self._layout.size(operand.copied)
                copy = Fact(False, (Target.to(Region(self._active[-1], f"argument {at}", size)),))
                self.memory.copy(taint, copy, arguments[at], size, False)
                arguments[at] = copy
        names = [target.region.name for target in inputs[0].targets if not target.region.size]
        if isinstance(callee, Symbol):
            if callee.name.startswith("llvm."):
                self._report_arithmetic(callee.name.split(".")[1], call, arguments)
            return self._call_named(callee.name, call.place, arguments, taint, controlled)
        if not names:
            self._unresolved[f"the call at {call.place} is through an unknown pointer"] = None
        before, result = dict(taint), PUBLIC
        for name in names:
            after = dict(before)
            decided = controlled or inputs[0].secret
            result = result.join(self._call_named(name, call.place, arguments, after, decided))
            _absorb(taint, after)
        return result

    def _call_named(
        self, name: str, place: Place, arguments: list[Fact], taint: Taint, controlled: bool
    ) -> Fact:
        if name in self._module.functions:
            return self._enter(self._module.functions[name], tuple(arguments), taint, controlled)
        if _NO_EFFECT.match(name):
            return PUBLIC
        if name.startswith("llvm.va_"):
            if "start" in name:
                self.memory.write(taint, arguments[0], None, _further_arguments(self._active[-1]))
            elif "copy" in name:
                self.memory.copy(taint, arguments[0], arguments[1], None, False)
            return PUBLIC
        if name == "cb_declassify":
            self.memory.write(taint, arguments[0], arguments[1].constant, PUBLIC)
            return PUBLIC
        what = name.removeprefix("llvm.").partition(".p0")[0]
        self._report(any(a.secret and a.targets for a in arguments), place, "address", what)
        if _COPY.match(name) or _FILL.match(name) or _COMPARE.match(name):
            first, second, length = arguments[:3]
            self._report(length.secret, place, "branch", f"the length of {what}")
            size, decided = length.constant, controlled or length.secret
            if _COMPARE.match(name):
                compared = computed_from(self.memory.read(taint, p, size) for p in (first, second))
                self._report(compared.secret, place, "branch", f"{what} stops at a difference")
                return compared
            if _COPY.match(name):
                self.memory.copy(taint, first, second, size, decided)
            else:
                self.memory.write(taint, first, size, second.secret_if(decided))
            return first
        if not name.startswith("llvm."):
            self.gaps[f"{name}, called at {place}, is not in C"] = None
        elif "gather" in name or "scatter" in name:
            self._report(computed_from(arguments).secret, place, "address", what)
        return self._opaque(arguments, taint, controlled)

    def _seen_through(self, arguments: Sequence[Fact], taint: Taint) -> Fact:
        read = (self.memory.read(taint, argument, None) for argument in arguments)
        return computed_from([*arguments, *read])

    def _opaque(self, arguments: Sequence[Fact], taint: Taint, controlled: bool) -> Fact:
        """Models a call of code that cannot be analysed, and returns what is known of its result.

        Such code may copy any secret that it can read to any writable memory that it is passed.
        """
        seen = self._seen_through(arguments, taint).secret_if(controlled)
        for target in (target for argument in arguments for target in argument.targets):
            if seen.secret and (target.region.owner or target.region in self.writable):
                taint[target.region] = taint.get(target.region, 0) | target.span(None)
        return seen


def _further_arguments(function: str) -> Fact:
    """Returns a pointer to the arguments that a function takes through `...`."""
    return Fact(False, (Target.to(Region(function, "...", 1)).anywhere(),))


def _absorb(taint: Taint, more: Taint) -> bool:
    """Merges `more` into `taint`, and returns whether `taint` grew."""
    grew = False
    for region, bits in more.items():
        if bits & ~(known := taint.get(region, 0)):
            taint[region], grew = known | bits, True
    return grew
