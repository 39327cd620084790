"""Constant time on the Cortex-M3, whose long multiply is the hardest case.

Code that needs UMAAL is checked on the Cortex-M4.

tests/experiments/leakage/test_timing.py has the exhaustive matrix of cores, compilers and levels.
"""

from cipherbench.catalog.catalog import Catalog
from support import ROOT

KINDS = ("aead", "hash", "xof", "stream", "mac")
CLAIMING = {
    variant.name: "cortex-m4" if "armv7em" in variant.requires else "cortex-m3"
    for variant in Catalog(ROOT).select([])
    if variant.cipher.kind.name in KINDS and "constant-time" in variant.claims
}


def verdicts(cli, *arguments, platform="cortex-m3"):
    records = cli("leak", "timing", *arguments, "-p", platform, "--format=json").records
    return {record["variant"]: record for record in records}


def test_every_claim_of_a_cipher_with_a_message_holds(cli):
    found = {}
    for platform in set(CLAIMING.values()):
        names = [name for name, where in CLAIMING.items() if where == platform]
        found |= verdicts(cli, *names, "--flags=-O2", platform=platform)
    assert {name: v["outcome"] for name, v in found.items()} == dict.fromkeys(CLAIMING, "checked")


def test_long_products_would_break_the_claims(cli):
    names = "poly1305/radix32", "aes-128-gcm/fixsliced"
    found = verdicts(cli, *names, "--flags=-O2 -DSTEADY_LONG_MULTIPLY=1")
    kinds = {name: {finding["kind"] for finding in v["findings"]} for name, v in found.items()}
    assert kinds == {name: {"multiply"} for name in names}
