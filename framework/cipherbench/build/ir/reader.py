"""Compiles a build's C with clang, links it with llvmlite, and parses the result.

Going through llvmlite gives one syntax, whichever clang wrote the bitcode.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from cipherbench.build.ir.model import Module
from cipherbench.build.ir.parse import parse_module
from cipherbench.build.objects import (
    MeasuredCode,
    interface_folder,
)
from cipherbench.errors import CipherbenchError
from cipherbench.model.cell import Build
from cipherbench.model.failure import CellFailure

_FLAGS = ("-emit-llvm", "-g1", "-DCB_STATIC_ANALYSIS", "-Xclang", "-disable-O0-optnone")


def read_build(build: Build, roots: Iterable[str], more_sources: Sequence[Path] = ()) -> Module:
    """Returns the IR of what the roots need. Functions in assembly files have no body there."""
    if build.compiler.family != "clang":
        raise CipherbenchError(
            f"LLVM IR comes from clang, not from {build.compiler.name}; leave out --cc, "
            "or name a clang."
        )
    code = MeasuredCode(build, None, more_sources)
    sources = [source for source in code.needed_sources(roots) if source.suffix == ".c"]
    bitcode = [code.compile(source, _FLAGS, ".bc").read_bytes() for source in sources]
    try:
        return parse_module(link(bitcode), str(interface_folder()))
    except ValueError as error:
        raise CellFailure("unsupported", f"its LLVM IR cannot be read: {error}") from error


def link(bitcode: Sequence[bytes]) -> str:
    """Links the bitcode, and returns the text of the module after the SROA and LCSSA passes.

    They move local variables into registers, and route values that leave a loop through phis.
    """
    try:
        import llvmlite.binding as llvm
    except ImportError as error:
        raise CipherbenchError(
            "reading LLVM IR needs llvmlite: pip install 'cipherbench[analysis]'"
        ) from error
    if not bitcode:
        return ""
    context = llvm.create_context()
    try:
        module, *others = (llvm.parse_bitcode(each, context) for each in bitcode)
    except RuntimeError as error:
        raise CipherbenchError(
            f"llvmlite cannot read what this clang writes ({str(error).strip()}). "
            "Upgrade llvmlite, or name an older clang with --cc."
        ) from error
    try:
        for other in others:
            module.link_in(other)
    except RuntimeError as error:
        raise CellFailure("build_failed", str(error).strip()) from error
    # Passes need a target machine, and LLVM aborts on functions that are for another.
    portable = re.sub(r'"(?:target|tune)-(?:cpu|features|abi)"="[^"]*"', '"any"', str(module))
    module = llvm.parse_assembly(portable, llvm.create_context())
    llvm.initialize_native_target()
    machine = llvm.Target.from_default_triple().create_target_machine()
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_lcssa_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return str(module)
