"""Says which operations of LLVM's IR take a time that their operands decide, on a given core."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass

from cipherbench.build.ir.model import Instruction
from cipherbench.experiments.leakage.static.values import Fact
from cipherbench.model.cell import Build

_DIVISIONS = ("udiv", "sdiv", "urem", "srem", "fdiv", "frem", "sqrt")
_SHIFTS = ("shl", "lshr", "ashr", "fshl", "fshr")
_FLOATS = (
    *("fadd", "fsub", "fmul", "fmuladd", "fma", "fcmp"),
    *("fptoui", "fptosi", "uitofp", "sitofp", "fpext", "fptrunc"),
)


@dataclass(frozen=True)
class Core:
    features: Set[str]
    has_float_unit: bool  # that the compiler may use

    @classmethod
    def of(cls, build: Build) -> Core:
        return cls(build.features, "hosted" in build.features or "fpu" in build.variant.requires)

    def leak(
        self, op: str, instruction: Instruction, inputs: Sequence[Fact]
    ) -> tuple[str, str] | None:
        """Returns the kind of finding and its detail, for an operation with some secret input."""
        by_power_of_two = any((each.constant or 0).bit_count() == 1 for each in inputs[1:])
        if op in _DIVISIONS:
            return None if by_power_of_two else ("division", op)
        if op in _SHIFTS and inputs[-1].secret:
            return self._shift(instruction.type.bits)
        if op == "mul" and not by_power_of_two:
            return self._product(instruction.type.bits)
        if op in _FLOATS:
            widest = max(each.bits for each in (instruction.type, instruction.operands[-1].type))
            if not self.has_float_unit or (widest > 32 and "hosted" not in self.features):
                return "float", f"{op}, whose time varies on this core"
        if op in ("ctlz", "cttz") and not self.features & {"armv7m", "hosted"}:
            return "branch", "a count of zeros, which is a library routine on this core"
        return None

    def _shift(self, bits: int) -> tuple[str, str] | None:
        if "variable-time-shift" in self.features:
            return "branch", "a shift, which is a loop on this core"
        if bits > 32 and not self.features & {"armv7m", "64-bit"}:
            return "branch", "a shift of two words, for which this core may branch"
        return None

    def _product(self, bits: int) -> tuple[str, str] | None:
        if bits > 32 and "variable-time-multiply" in self.features:
            return "multiply", "a 64-bit product"
        is_baseline = "armv6m" in self.features and "armv7m" not in self.features
        if bits > 32 and (is_baseline or "harvard" in self.features):
            return "multiply", "a 64-bit product, which is a library routine on this core"
        return None
