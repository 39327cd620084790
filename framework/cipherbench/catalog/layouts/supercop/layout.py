"""Compiles and calls a folder in SUPERCOP's layout."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from cipherbench.catalog.kinds.aead import DECRYPT, ENCRYPT
from cipherbench.catalog.layouts import text
from cipherbench.catalog.layouts.processors import other_processor
from cipherbench.catalog.layouts.supercop import headers
from cipherbench.catalog.layouts.supercop.headers import Interface
from cipherbench.catalog.layouts.supercop.shared import RANDOMBYTES, Subroutine, called_primitive
from cipherbench.model.cell import Build
from cipherbench.model.failure import CellFailure, Mismatch, MissingFile, Overrun
from cipherbench.model.image import reached, read_objects
from cipherbench.model.job import NULL, Buffer, Call, Job, pattern
from cipherbench.model.layout import Allowance, CallCost, Layout, Recipe, SourceGroup
from cipherbench.model.record import Record
from cipherbench.model.scenario import Scenario

_FLAGS = ("-DSUPERCOP", "-DCRYPTO_ALIGN(n)=__attribute__((aligned(n)))")
#: Newer compilers refuse what those that the folders were written for only warned of.
_OLD_C = (
    "implicit-function-declaration",
    "implicit-int",
    "incompatible-pointer-types",
    "int-conversion",
)
_BARE_CPP = ("-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics")
_FORGIVING = ("-fwrapv", "-fno-strict-aliasing")
_SECRET_NUMBER = "secret_number"


@dataclass(frozen=True)
class Supercop(Layout):
    name = "SUPERCOP's layout"

    interface: Interface
    functions: Mapping[str, str]  # the folder's name for each function of the kind
    sources: tuple[Path, ...] = ()  # the folder's own
    support: tuple[Path, ...] = ()  # what the harness would link with them
    subroutines: tuple[Subroutine, ...] = ()
    has_cryptoint: bool = False
    uses_intrinsics: bool = False
    is_named: bool = False  # it lies in a checkout, where a folder above it names its primitive
    #: These two are set by allowances.
    decrypts_beyond_message: bool = False
    flags: tuple[str, ...] = ()

    @property
    def _has_cpp(self) -> bool:
        return text.has_cpp(self.sources)

    def recipe(self, build: Build, scenario: Scenario | None) -> Recipe:
        # SUPERCOP builds for the machine at hand, so a folder does not say what it needs.
        features = sorted(build.features) if self.uses_intrinsics else []
        extensions = (flag for name in features for flag in build.platform.features.get(name, ()))
        is_hosted = "hosted" in build.features
        return Recipe(
            (*extensions, *_FLAGS, *self.flags),
            has_spare_files=True,
            functions=frozenset(self.functions.values()),
            groups=tuple(self._groups(build)),
            libraries=("-lstdc++",) if self._has_cpp and is_hosted else (),
        )

    def _groups(self, build: Build) -> Iterator[SourceGroup]:
        common = headers.common_headers() | (
            {} if self.has_cryptoint else headers.integer_headers()
        )
        for each in self.subroutines:
            common |= headers.called_headers(each.interface)
        old_c = [f"-Wno-error={warning}" for warning in _OLD_C]
        for each in self.subroutines:
            prefix = each.interface.long_name
            flags = (*headers.namespace_flags(prefix), *old_c)
            own = common | headers.own_headers(each.interface, prefix)
            yield SourceGroup(each.sources, flags, (each.folder,), own)
        prefix, folder = self.interface.operation, build.variant.folder
        own = common | headers.own_headers(self.interface, prefix)
        flags = tuple(headers.namespace_flags(prefix))
        others = self.sources
        if self._has_cpp:
            # Where there is any C++, SUPERCOP compiles the C as C++ too.
            others = tuple(each for each in self.sources if each.suffix in text.ASSEMBLY_SUFFIXES)
            is_hosted = "hosted" in build.features
            cpp = ("-x", "c++", *(() if is_hosted else _BARE_CPP))
            sources = tuple(each for each in self.sources if each not in others)
            yield SourceGroup(sources, (*flags, *cpp), (folder,), own)
        yield SourceGroup(others, (*flags, *old_c), (folder,), own)

    def adapt(self, build: Build, job: Job) -> Job:
        buffers, calls = dict(job.buffers), job.calls
        if self.decrypts_beyond_message:
            sizes = [len(call.inputs["ciphertext"]) for call in calls if call.function == DECRYPT]
            if sizes:
                size = max(buffers["message"].size, *sizes)
                buffers["message"] = replace(buffers["message"], size=size)
        if ENCRYPT in self.functions and (size := self.interface.sizes.get("NSECBYTES", 0)):
            buffers[_SECRET_NUMBER] = Buffer(size, secret=True)
            calls = tuple(_with_secret_number(call, pattern("NSEC", size)) for call in calls)
        renamed = (replace(c, function=self.functions.get(c.function, c.function)) for c in calls)
        return replace(job, buffers=buffers, calls=tuple(renamed))

    def allowance(self, build: Build, failure: CellFailure) -> Allowance | None:
        """Returns a workaround for what SUPERCOP permits, and for an aliasing bug.

        The retry checks its outputs as strictly as the first attempt did.
        """
        is_decrypting = failure.call is not None and failure.call.phase == "decrypt"
        match failure.cause:
            case Overrun("message") if is_decrypting and not self.decrypts_beyond_message:
                layout = replace(self, decrypts_beyond_message=True)
                warning = (
                    "writes past the message when it decrypts. SUPERCOP permits that up to the "
                    "ciphertext's length, so the buffer was given that length."
                )
            case Mismatch() if not self.flags:
                layout = replace(self, flags=_FORGIVING)
                warning = f"is only right with {' '.join(_FORGIVING)}, which were added."
            case _:
                return None
        return Allowance(replace(build, variant=replace(build.variant, layout=layout)), warning)

    def as_reference(self) -> Layout:
        return replace(self, decrypts_beyond_message=True, flags=_FORGIVING)

    def explained(self, build: Build, failure: CellFailure) -> CellFailure:
        if reason := other_processor(build, failure):
            return CellFailure("unsupported", reason)
        if failure.status != "build_failed":
            return failure
        if isinstance(failure.cause, MissingFile) and (
            called := called_primitive(failure.cause.name)
        ):
            failure = failure.extended(
                f"\nIt calls {'/'.join(called)}. Run it in a SUPERCOP checkout that has a portable "
                "implementation of that."
            )
        return failure.extended(text.broken_link(build.variant.folder))

    def may_implement(self, cipher_name: str) -> bool:
        """A checkout has hundreds of hashes of one size, so only likely names are worth a build."""
        ours, theirs = (
            re.sub("[^a-z0-9]", "", n.lower()) for n in (cipher_name, self.interface.primitive)
        )
        return not self.is_named or ours in theirs or theirs in ours

    def with_own_figures(
        self,
        record: Record,
        build: Build,
        job: Job,
        objects: Mapping[Path, Path],
        costs: Iterable[CallCost],
    ) -> Record:
        """Adds no figures, but says what code from outside the folder the figures hold."""
        if not (self.subroutines or self.support):
            return record
        images = read_objects(objects)
        linked = reached(images, [call.function for call in job.calls if call.measured])[0]
        # Under -flto the objects do not show what they call.
        linked += objects.keys() - images.keys()
        name = build.variant.name
        if any(source.name == RANDOMBYTES for source in self.support if source in linked):
            record = record.with_warnings(
                f"{name} calls randombytes. Its figures hold a fast generator of ours that is not "
                "secure, and a real one costs more."
            )
        called = [each for each in self.subroutines if set(each.sources) & set(linked)]
        if chosen := [each.name for each in called if each.has_rivals]:
            record = record.with_warnings(
                f"{name} was linked with {', '.join(chosen)}. SUPERCOP would link the fastest "
                "implementation, which may be another."
            )
        return record.with_provenance(subroutines=[e.name for e in called]) if called else record


def _with_secret_number(call: Call, number: bytes) -> Call:
    """Returns the call with `nsec`, which encryption reads and decryption must give back."""
    arguments = tuple(_SECRET_NUMBER if each == NULL else each for each in call.arguments)
    is_read = call.function == ENCRYPT
    inputs = {**call.inputs, _SECRET_NUMBER: number if is_read else bytes(len(number))}
    outputs = call.outputs if call.rejects else {**call.outputs, _SECRET_NUMBER: number}
    return replace(call, arguments=arguments, inputs=inputs, outputs=outputs)
