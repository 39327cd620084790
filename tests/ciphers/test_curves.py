"""X25519 and Ed25519 beyond their known answers: against libsodium, and at the edges."""

import contextlib
import ctypes
import ctypes.util
import dataclasses
import hashlib
import random

import pytest

from cipherbench.catalog.kinds.key_exchange import exchange_job, field_job
from cipherbench.catalog.kinds.signature import signature_job
from cipherbench.experiments.reference import firmware_for
from cipherbench.model.variant import Vector
from cipherbench.sweep.plan import Plan, Request
from cipherbench.targets.sites.local import LOCAL

P = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
SANITIZED = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all"
TARGETS = {
    "ref": ("host", SANITIZED),
    "radix32": ("host", SANITIZED),
    "radix32_mul16": ("host", SANITIZED),
    "radix51": ("host", SANITIZED),
    "radix32_armv7em": ("cortex-m4", "-O2"),
    "radix32_armv6m": ("cortex-m0plus", "-O2"),
    "unrolled_armv7em": ("cortex-m4", "-O2"),
}
ladders = pytest.mark.parametrize("technique", TARGETS)
ours = pytest.mark.parametrize("technique", [name for name in TARGETS if "unrolled" not in name])


@pytest.fixture(scope="module")
def sodium():
    library = ctypes.CDLL(ctypes.util.find_library("sodium"))
    assert library.sodium_init() >= 0
    return library


def little(number):
    return number.to_bytes(32, "little")


@contextlib.contextmanager
def session_for(variant, jobs, **params):
    platform, flags = TARGETS[variant.partition("/")[2]]
    request = Request([variant], [platform], flags=[flags], params=params)
    (cell,) = Plan(request, without_scenarios=True)
    with LOCAL.open(firmware_for(cell.build, jobs, ()), 600) as session:
        yield session


def run_all(variant, jobs, **params):
    """Raises at the first wrong output."""
    rng = random.Random(0)
    aligned = "a" in jobs[0].buffers  # field elements are
    jobs = [dataclasses.replace(j, misalignment=0 if aligned else rng.randrange(8)) for j in jobs]
    with session_for(variant, jobs, **params) as session:
        return [session.run(job) for job in jobs]


def exchanges(sodium, count):
    rng = random.Random(1)
    for number in range(count):
        key, peer = rng.randbytes(32), rng.randbytes(32)
        public, shared = ctypes.create_string_buffer(32), ctypes.create_string_buffer(32)
        assert sodium.crypto_scalarmult_base(public, key) == 0
        assert sodium.crypto_scalarmult(shared, key, peer) == 0
        fields = {"PUBLIC_KEY": public.raw, "PEER_KEY": peer, "SHARED_SECRET": shared.raw}
        yield exchange_job("random", Vector(str(number), {"SECRET_KEY": key, **fields}))


@ladders
def test_x25519_agrees_with_libsodium(sodium, technique):
    assert len(run_all(f"x25519/{technique}", list(exchanges(sodium, 15)))) == 15


@pytest.mark.parametrize("technique", ["radix32_armv7em", "radix32_armv6m", "unrolled_armv7em"])
def test_x25519_without_and_with_the_worst_randomness(sodium, technique):
    (job,) = exchanges(sodium, 1)
    assert run_all(f"x25519/{technique}", [job], randomised=[0])
    for random_bytes in (bytes(32), little(P), b"\xff" * 32):
        calls = (
            dataclasses.replace(c, inputs={**c.inputs, "random": random_bytes}) for c in job.calls
        )
        assert run_all(f"x25519/{technique}", [dataclasses.replace(job, calls=tuple(calls))])


@pytest.mark.parametrize(
    "technique",
    [
        pytest.param(name, marks=[pytest.mark.exhaustive] if "armv6m" in name else [])
        for name in TARGETS
    ],
)
def test_x25519_1000_iterations(technique):
    """RFC 7748, section 5.2."""
    k = u = little(9)
    job = exchange_job("step", Vector("", {"SECRET_KEY": k, "PEER_KEY": u, "SHARED_SECRET": k}))
    (call,) = job.calls
    with session_for(f"x25519/{technique}", [job]) as session:
        for _ in range(1000):
            inputs = {"secret_key": k, "peer_key": u, "random": hashlib.sha256(k).digest()}
            step = dataclasses.replace(call, inputs=inputs, outputs={"shared_secret": None})
            (outcome,) = session.run(dataclasses.replace(job, calls=(step,)))
            k, u = outcome.outputs["shared_secret"], k
    assert k.hex() == "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51"


@pytest.mark.parametrize("technique", [name for name in TARGETS if "radix" in name])
def test_field_on_words_that_carry(technique):
    rng = random.Random(2)
    words = [0, 1, 18, 19, 37, 38, 2**31 - 1, 2**31, 2**32 - 38, 2**32 - 19, *[2**32 - 1] * 8]

    def operand():
        return sum(rng.choice([*words, rng.getrandbits(32)]) << 32 * i for i in range(8))

    firsts = [0, 1, 2, P - 1, P, P + 1, 2 * P, 2**254, 2**256 - 1, *(operand() for _ in range(491))]
    jobs = [field_job("field", P, 32, a, operand()) for a in firsts]
    assert len(run_all(f"x25519/{technique}", jobs)) == 500


def signed(sodium, key, message):
    public, secret, signature = (ctypes.create_string_buffer(size) for size in (32, 64, 64))
    sodium.crypto_sign_seed_keypair(public, secret, key)
    sodium.crypto_sign_detached(signature, None, message, ctypes.c_ulonglong(len(message)), secret)
    return {"PUBLIC_KEY": public.raw, "MESSAGE": message, "SIGNATURE": signature.raw}


def verdict(label, valid, **fields):
    return signature_job(label, Vector("", {**fields, "VALID": bytes([valid])}))


@ours
def test_ed25519_agrees_with_libsodium(sodium, technique):
    rng, jobs = random.Random(3), []
    for _ in range(12):
        key = rng.randbytes(32)
        fields = signed(sodium, key, rng.randbytes(rng.randrange(1, 300)))
        jobs.append(signature_job("random", Vector("", {"SECRET_KEY": key, **fields})))
        name = rng.choice(list(fields))
        damaged = int.from_bytes(fields[name]) ^ 1 << rng.randrange(8 * len(fields[name]))
        jobs.append(
            verdict("damaged", False, **fields | {name: damaged.to_bytes(len(fields[name]))})
        )
    assert len(run_all(f"ed25519/{technique}", jobs)) == 24


@ours
def test_ed25519_takes_only_canonical_encodings(sodium, technique):
    """RFC 8032, sections 5.1.3 and 5.1.7. With the neutral point as key, (neutral, 0) is valid."""
    good = signed(sodium, bytes(32), b"message")
    r, s = good["SIGNATURE"][:32], int.from_bytes(good["SIGNATURE"][32:], "little")
    neutral = {"PUBLIC_KEY": little(1), "MESSAGE": b"", "SIGNATURE": little(1) + little(0)}
    jobs = [
        verdict("S", True, **good),
        verdict("S + L", False, **good | {"SIGNATURE": r + little(s + ORDER)}),
        verdict("S + 8L", False, **good | {"SIGNATURE": r + little(s + 8 * ORDER)}),
        verdict("low order", True, **neutral),
        verdict("S = L", False, **neutral | {"SIGNATURE": little(1) + little(ORDER)}),
        verdict("no point", False, **good | {"PUBLIC_KEY": little(2)}),
        verdict("key y + p", False, **neutral | {"PUBLIC_KEY": little(P + 1)}),
        verdict("key -0", False, **neutral | {"PUBLIC_KEY": little(2**255 + 1)}),
        verdict("R y + p", False, **neutral | {"SIGNATURE": little(P + 1) + little(0)}),
        verdict("R -0", False, **neutral | {"SIGNATURE": little(2**255 + 1) + little(0)}),
    ]
    assert len(run_all(f"ed25519/{technique}", jobs)) == len(jobs)
