"""Gives a masked block cipher its pool of randomness, and C that splits inputs into shares.

Its own functions are those of <cipherbench/masked.h>. `scenarios/masking/sharing.c` gives them
the plain interface, so that every mode runs it like any other variant.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from cipherbench.model.cell import Build
from cipherbench.model.job import Call, Job
from cipherbench.model.kind import PowerTrial, Support
from cipherbench.resources import bundled

POOL = "cb_random"


@dataclass(frozen=True)
class Masking:
    shares: int
    random_bytes: int  # what the variant asks for, for one block
    key_random_bytes: int  # and for one key schedule
    drawn_for_block: int  # the same two, with the masks that share the input
    drawn_for_key: int

    @property
    def pool_bytes(self) -> int:
        return -(-max(self.drawn_for_block, self.drawn_for_key) // 4) * 4


def masking_of(build: Build) -> Masking | None:
    """Returns the variant's share count and randomness needs, or None if it is not masked."""
    if not (shares := build.size("shares")):
        return None
    block, key = build.size("random_bytes"), build.size("key_random_bytes")
    block_masks, key_masks = ((shares - 1) * build.cipher.bytes_of(x) for x in ("block", "key"))
    return Masking(shares, block, key, block + block_masks, key + key_masks)


def support(build: Build) -> Support:
    if not (masking := masking_of(build)):
        return Support()
    folder = bundled("scenarios") / "masking"
    directions = ["encrypt", "decrypt"] if "decrypt" in build.variant.provides else ["encrypt"]
    return Support(
        defines={
            "CB_SHARES": masking.shares,
            "CB_RANDOM_BYTES": masking.random_bytes,
            "CB_KEY_RANDOM_BYTES": masking.key_random_bytes,
            "CB_RANDOM_POOL_BYTES": masking.pool_bytes,
        },
        sources=(folder / "sharing.c",),
        harness_sources=(folder / "generator.c", folder / "hash_drbg.c"),
        symbols=(POOL, *(f"cb_masked_{way}{end}" for way in directions for end in ("_key", ""))),
        uncounted_ram_bytes=masking.pool_bytes,
    )


def preparation(build: Build) -> list[Job]:
    """Returns the job that fills the pool once.

    Calls then reuse the pool, which costs the same as reading a longer one would.
    """
    if not (masking := masking_of(build)):
        return []
    fill = Call("randomness", "cb_fill_pool", (masking.pool_bytes,))
    return [Job("randomness", {}, (fill, *refill_job(False).calls))]


def refill_job(wanted: bool) -> Job:
    """Returns a job that sets whether each key schedule and block generates its randomness."""
    call = Call("randomness", "cb_refill_pool_for_each_call", (int(wanted),))
    return Job("randomness", {}, (call,))


def with_randomness(build: Build, job: Job) -> Job:
    """Returns the job with the pool marked as secret, and with what each call draws from it."""
    if not (masking := masking_of(build)):
        return job

    def drawn(call: Call) -> int:
        if call.message_bytes is None:
            return masking.drawn_for_key
        return -(-call.message_bytes // build.cipher.bytes_of("block")) * masking.drawn_for_block

    calls = tuple(replace(call, random_bytes=drawn(call)) for call in job.calls)
    return replace(job, calls=calls, secret_symbols=(*job.secret_symbols, POOL))


def power_trial(build: Build, job: Job) -> PowerTrial:
    """Returns what `leak power` traces for a job written against the unmasked interface.

    A masked variant's `cb_masked_*` functions are called directly. The host splits each input into
    shares, so the unmasked value never appears in a trace.
    """
    varied = tuple(name for call in job.calls for name in call.inputs)
    if build.size("has_plain_key") and len(job.calls) > 1:
        varied = tuple(job.calls[-1].inputs)
    if not (masking := masking_of(build)):
        return PowerTrial(job, varied)
    buffers = {
        name: buffer if buffer.opaque else replace(buffer, size=masking.shares * buffer.size)
        for name, buffer in job.buffers.items()
    }
    calls = tuple(
        replace(
            call,
            function=f"cb_masked_{call.phase}",
            arguments=(*call.arguments, POOL),
            random_bytes=masking.random_bytes if call.message_bytes else masking.key_random_bytes,
        )
        for call in job.calls
    )
    masks = range(calls[-1].random_bytes or 0, _drawn_for_one(masking, calls[-1]))
    shared = replace(job, buffers=buffers, calls=calls)
    return PowerTrial(shared, varied, masking.shares, POOL, masks)


def _drawn_for_one(masking: Masking, call: Call) -> int:
    return masking.drawn_for_block if call.message_bytes else masking.drawn_for_key
