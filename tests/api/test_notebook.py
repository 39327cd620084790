"""The Python API, as a notebook uses it."""

import math

import pandas as pd
import pytest

import cipherbench
from support.samples import failure, record

RECORDS = [record("aes-128/a", 1600), failure("aes-128/b", "build_failed", "error")]


def test_dir_lists_the_functions():
    names = {"run", "load", "fom", "compare", "table", "plot", "profile", "leak"}
    assert names <= set(dir(cipherbench))
    assert all(getattr(cipherbench, name).__doc__ for name in names)


def test_counts_are_integers_and_the_frame_can_go_back_in():
    assert pd.api.types.is_integer_dtype(cipherbench.table(RECORDS).frame["rom_bytes"])
    frame = cipherbench.load(RECORDS[:1])
    for name in ("cycles", "encrypt.cycles", "rom_bytes", "key_bits"):
        assert pd.api.types.is_integer_dtype(frame[name]), name
    assert pd.api.types.is_float_dtype(frame["encrypt.cycles_per_byte"])
    assert cipherbench.compare(frame, RECORDS[:1]).empty
    frame = cipherbench.load(RECORDS)
    assert math.isnan(frame["cycles"].iloc[1])
    assert repr(cipherbench.table(frame)) == repr(cipherbench.table(RECORDS))
    assert cipherbench.compare(frame, RECORDS).empty


def test_tables_and_plots_show_inline_and_save(tmp_path):
    table, plot = cipherbench.table(RECORDS, scenarios="ctr"), cipherbench.plot(RECORDS[:1])
    assert "<td>AES-128 (a)</td>" in table._repr_html_() and "<html" not in table._repr_html_()
    assert plot._repr_png_()[0].startswith(b"\x89PNG")
    table.save(tmp_path / "t.tex")
    plot.save(tmp_path / "p.pdf")
    assert "\\toprule" in (tmp_path / "t.tex").read_text()
    assert (tmp_path / "p.pdf").read_bytes().startswith(b"%PDF")


def test_a_misspelt_keyword_is_named():
    with pytest.raises(cipherbench.CipherbenchError, match="scenario"):
        cipherbench.table(RECORDS, scenario="ctr")
    with pytest.raises(TypeError, match="platforms"):
        cipherbench.profile("aes-128", platform="host")


def test_profile_accounts_for_the_cycles_that_run_reports():
    (measured,) = cipherbench.run("aes-128/ttable", scenarios="ctr")
    phases = cipherbench.profile("aes-128/ttable", scenarios="ctr", by="phase")
    functions = cipherbench.profile("aes-128/ttable", scenarios="ctr")
    assert phases["reported_cycles"].sum() == measured["cycles"]
    assert functions["cycles"].sum() == phases["cycles"].sum()
    assert "cb_encrypt" in set(functions["function"])


@pytest.mark.parametrize(
    ("check", "variants", "passes"),
    [
        ("timing", ["aes-128/ttable", "speck-64-128/ref"], [False, True]),
        ("static", ["aes-128/ttable", "speck-64-128/ref"], [False, True]),
        ("power", ["speck-64-128/ref"], [False]),
    ],
)
def test_leak(check, variants, passes):
    frame = cipherbench.leak(variants, check=check, traces=400)
    assert set(frame["status"]) == {"ok"} and "unchecked" not in set(frame["outcome"])
    assert list(frame["outcome"] == "checked") == passes
