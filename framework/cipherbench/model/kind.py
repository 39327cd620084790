"""The interface that each kind of primitive implements, such as block ciphers or signatures.

A kind says what is computed: its keys in the manifests, the fields of its known answers, and the
calls that each scenario makes. It builds and runs nothing. The kinds are in `catalog/kinds`.
"""

from __future__ import annotations

import abc
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from cipherbench.errors import CipherbenchError, suggest
from cipherbench.model.entry import Entry
from cipherbench.model.failure import CellFailure
from cipherbench.model.job import Job
from cipherbench.model.scenario import Scenario
from cipherbench.model.variant import Cipher, Variant, Vector
from cipherbench.schema import Strict

if TYPE_CHECKING:
    from cipherbench.model.cell import Build, Cell

#: The buffers that one call left, by name.
Outputs = Mapping[str, bytes]
#: The four bytes from which `randombytes` makes the masks of a folder that shares its own inputs.
GENERATOR_STATE = "cb_randombytes_state"


class Reference(Protocol):
    """Computes the expected outputs of a mode's calls, by running them before the measurement."""

    @property
    def name(self) -> str:
        """What the last outputs came from, as a record says it."""

    def trusted(self, job_for: Callable[[Build], Job]) -> Sequence[Outputs]:
        """Runs the job that `job_for` makes for a trusted build, and returns each call's outputs.

        The trusted build is `Cell.reference`, or the cell's own build if no reference works.
        """

    def own(self, job: Job) -> Sequence[Outputs]:
        """Runs a job on the cell's own build, for outputs whose format only the variant knows."""


class Mode(abc.ABC):
    """One way to use a kind, such as CBC for a block cipher. It makes the jobs of a scenario.

    A scenario names a mode, and may give a message length. Every kind has at least one mode, even
    if the primitive has no modes of operation: that of signatures is called `signature`.
    """

    all_phases: ClassVar[tuple[str, ...]]
    has_length: ClassVar[bool] = False  # its scenarios give `message_bytes`
    has_associated_data: ClassVar[bool] = False  # they may give `ad_bytes`
    takes_inputs: ClassVar[bool] = False  # its time varies, so it is timed on several inputs
    takes_round_keys_in_flash: ClassVar[bool] = False  # its scenarios may ask for that

    def available_phases(self, scenario: Scenario) -> tuple[str, ...]:
        return self.all_phases

    def phases(self, scenario: Scenario) -> tuple[str, ...]:
        """Returns the phases that the scenario measures."""
        return scenario.phases or self.available_phases(scenario)

    def validate(self, scenario: Scenario) -> None:
        """Raises CipherbenchError if the scenario's manifest makes no sense for this mode."""
        for mistake in self.mistakes(scenario):
            raise CipherbenchError(f"{scenario.manifest}: the mode '{scenario.mode}' {mistake}")

    def mistakes(self, scenario: Scenario) -> Iterator[str]:
        """Yields each mistake in the scenario, worded to follow "the mode 'NAME'"."""
        available = self.available_phases(scenario)
        for phase in sorted(set(self.phases(scenario)) - set(available)):
            yield f"has no phase '{phase}'. {suggest(phase, available)}"
        if self.has_length != (scenario.message_bytes is not None):
            yield f"{'needs' if self.has_length else 'takes no'} 'message_bytes'."
        if scenario.ad_bytes is not None and not self.has_associated_data:
            yield "takes no 'ad_bytes'."
        if scenario.round_keys_in_flash and not self.takes_round_keys_in_flash:
            yield "cannot have 'round_keys_in_flash'; only ctr can."

    def message_bytes(self, build: Build, scenario: Scenario) -> int | None:
        """Returns the length that the cell's record states."""
        return scenario.message_bytes

    def trial(self, build: Build, name: str) -> Scenario:
        """Returns the short scenario with which `check` tries this mode."""
        return Scenario(name, name)

    def unsupported_reason(self, build: Build, scenario: Scenario) -> str | None:
        """Returns why the variant cannot run the scenario, or None if it can."""
        return None

    def sources(self, build: Build) -> Sequence[Path]:
        """Returns the C that the mode adds to the variant's, and that is measured with it."""
        return ()

    @abc.abstractmethod
    def known_answers(
        self, build: Build, scenario: Scenario, vectors: Sequence[Vector], reference: Reference
    ) -> list[Job]:
        """Returns the jobs that the image must get right before it is timed."""

    @abc.abstractmethod
    def job(self, build: Build, scenario: Scenario, reference: Reference) -> Job:
        """Returns the scenario's job. Only the calls of the scenario's phases are timed."""

    def other_inputs(self, build: Build, scenario: Scenario, reference: Reference) -> list[Job]:
        """Returns the same job on each further input. A phase's figure is the mean over all."""
        return []

    def marking_phases(self, job: Job, scenario: Scenario) -> Job:
        """Returns the job with only the calls of the scenario's phases marked as measured."""
        phases = self.phases(scenario)
        calls = (replace(call, measured=call.phase in phases) for call in job.calls)
        return replace(job, calls=tuple(calls))


@dataclass(frozen=True)
class Support:
    """What a kind adds to the build of one of its variants."""

    defines: Mapping[str, int] = field(default_factory=dict)  # macros for all measured code
    sources: tuple[Path, ...] = ()  # C that is measured with the variant's
    harness_sources: tuple[Path, ...] = ()  # C that is not measured
    symbols: tuple[str, ...] = ()  # what the image must hold, beyond what the jobs call
    uncounted_ram_bytes: int = 0  # static data of `sources` that is not charged to the variant


@dataclass(frozen=True)
class PowerTrial:
    """What `leak power` runs for one trace.

    The job's last call is traced, and any calls before it prepare the key. The calls' inputs are
    unshared, and the host splits them into shares.
    """

    job: Job
    varied: tuple[str, ...]  # the inputs that the variant means to hide
    shares: int = 1
    pool: str | None = None  # the symbol from which a call takes its `random_bytes`
    forbidden: range = range(0)  # the offsets in the pool that the traced call must not read
    #: The windows or functions to which masking may be confined. The first that exists is traced.
    masked_parts: tuple[str, ...] = ("masked",)


@dataclass(frozen=True)
class Kind(abc.ABC):
    """A kind of primitive: its manifest keys, the fields of its known answers, and its modes.

    A subclass sets `name`, `modes` and `cipher_keys`, and implements `vector_fields`. The rest is
    optional. It must hold no state, because it is sent to other machines as part of a cell.
    """

    name: ClassVar[str]  # the value of `kind` in cipher.toml
    modes: ClassVar[Mapping[str, Mode]]
    cipher_keys: ClassVar[type[Strict]]  # its own keys in cipher.toml
    variant_keys: ClassVar[type[Strict]] = Strict  # its own keys in variant.toml
    #: The sizes that `cipherbench new` gives a new cipher. None if the kind has no templates.
    default_sizes: ClassVar[Mapping[str, int] | None] = None
    #: What a record says that its outputs were checked against, if there was no reference.
    without_reference: ClassVar[str] = "known answers"
    #: One call may take minutes in a simulator, so a cell's deadline follows its reference's time.
    may_be_slow: ClassVar[bool] = False

    # Reading manifests and known answers

    def chosen_by(self, keys: Collection[str]) -> Kind:
        """Returns the form of this kind that a cipher.toml's keys ask for, if it has several."""
        return self

    def cipher_sizes(self, keys: Any, path: Path) -> Mapping[str, int]:
        """Returns `Cipher.sizes` from an instance of `cipher_keys`. Raises CipherbenchError."""
        values = {name: getattr(keys, name) for name in self.cipher_keys.model_fields}
        return {name: value for name, value in values.items() if value is not None}

    def complete_variant(self, variant: Variant, keys: Any) -> Variant:
        """Returns the variant with the kind's own keys applied. `keys` is a `variant_keys`."""
        return variant

    def vectors_of(self, cipher: Cipher, entry: Entry) -> Iterable[Vector]:
        """Returns the vectors of a file's entry, with the fields that `vector_fields` names.

        Raises LeftOut for an entry that cannot be tested, and CipherbenchError for such a file.
        """
        return [Vector("", entry.with_validity())]

    @abc.abstractmethod
    def vector_fields(self, cipher: Cipher, vector: Vector) -> Mapping[str, int | range | None]:
        """Returns the fields that the vector must have, each with the sizes that it may have."""

    def missing_vector(self, vectors: Sequence[Vector]) -> str | None:
        """Returns a description of an entry that vectors.rsp must have but lacks, or None."""
        return None

    def cannot_check(self, build: Build, vector: Vector) -> str | None:
        """Returns what the vector has that this variant cannot be tested on, if anything."""
        return None

    # Building and running

    def support(self, build: Build, scenario: Scenario | None) -> Support:
        """Returns the macros, sources and symbols that the kind adds to the variant's build."""
        return Support()

    def preparation(self, build: Build) -> list[Job]:
        """Returns the jobs that an image runs once, before any other."""
        return []

    def reference_checks(self, build: Build) -> list[Job]:
        """Returns the known answers that a build must pass before its outputs are trusted."""
        return []

    def generating_randomness(self, build: Build) -> Job | None:
        """Returns a job that makes later calls generate their own randomness, or None.

        None means that the variant uses no randomness. The job serves to measure
        `cycles_with_randomness`.
        """
        return None

    def passes_other_checks(self, build: Build, run: Callable[[Job], Sequence[Outputs]]) -> bool:
        """Checks the known answers that no job can hold, such as a digest of several outputs."""
        return True

    def randomness_probe(self, build: Build) -> Job | None:
        """Returns a job whose one phase shows the cost of the randomness in the figures."""
        return None

    def power_trial(self, build: Build, phase: str | None) -> PowerTrial:
        """Returns what `leak power` traces of a phase, by default the first. Raises CellFailure."""
        raise CellFailure("unsupported", f"power is not simulated for the kind '{self.name}'")

    # Reporting

    def record_fields(self, build: Build) -> Mapping[str, Any]:
        """Returns the fields of a record that describe the cipher and the variant."""
        return {"key_bits": build.cipher.sizes.get("key_bits") or None}

    def advice(self, cell: Cell, failure: CellFailure) -> str | None:
        """Returns the remedy for a failure that new variants of this kind often have."""
        return None

    def trials(self, build: Build) -> Iterator[tuple[Mode, Scenario]]:
        """Yields each mode that the variant supports, with a short scenario of it."""
        for name, mode in self.modes.items():
            scenario = mode.trial(build, name)
            if not mode.unsupported_reason(build, scenario):
                yield mode, scenario
