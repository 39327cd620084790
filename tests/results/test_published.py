import pytest
from results.test_fom import PLATFORMS, RANKINGS, assert_as_felics, felics_own

import cipherbench
from cipherbench.results.analysis import pqm4_csv
from cipherbench.results.analysis.felics_csv import SCENARIOS, targets
from cipherbench.results.analysis.published import bundled_figures, references
from cipherbench.results.analysis.selection import select
from support.samples import FELICS_RESULTS, command, needs_felics_results, record, save


def figure(source, metric, variant, scenario, platform, params=""):
    where = [f"source={source}", f"params={params}"]
    found = select(
        bundled_figures(),
        variants=[variant],
        scenarios=[scenario],
        platforms=[platform],
        where=where,
    )
    return found[metric].dropna().iloc[0]


def test_tables_agree_with_what_the_papers_say_of_them():
    def journal(*cell):
        return figure("fantomas-journal", "encrypt.cycles_per_byte", *cell, "arduino-due")

    assert 1 - journal("32/64", "cbc-1k") / journal("FELICS fast", "cbc-1k") == pytest.approx(
        0.256, abs=1e-3
    )
    assert 1 - journal("32/64", "ctr-1k") / journal("FELICS compact", "ctr-1k") == pytest.approx(
        0.608, abs=1e-3
    )
    tailored = select(
        bundled_figures(), variants=["tailored"], platforms=["stm32*"], where=["params.order=1"]
    )
    cycles = tailored.set_index("cipher")["encrypt.cycles"]
    assert cycles["misty1"] / cycles["serpent-128"] == pytest.approx(93, abs=1)


def test_every_source_has_a_reference_and_every_reference_figures():
    assert {*bundled_figures()["source"], pqm4_csv.SOURCE} == set(references())


@needs_felics_results
@pytest.mark.parametrize("number", "12")
def test_the_stored_minima_are_over_all_of_felics(number):
    for name in map(str.upper, PLATFORMS):
        frame = cipherbench.load(FELICS_RESULTS / f"{name}_scenario{number}.csv")
        least = frame[["rom_bytes", "ram_bytes", "cycles"]].min().tolist()
        assert least == targets()[name].minima[SCENARIOS[number]]


@needs_felics_results
@pytest.mark.parametrize(("number", "ranking"), RANKINGS)
def test_ours_among_felics_leaves_its_values_alone(tmp_path, number, ranking):
    ours = [
        record(cycles=1, scenario=SCENARIOS[str(number)], platform=p) for p in PLATFORMS.values()
    ]
    path = save(tmp_path / "run.jsonl", ours)
    outcome = command("fom", path, "--with-published", "--ranking", ranking, "--format", "json")
    assert_as_felics(
        [each for each in outcome.objects if each["source"]], felics_own(number, ranking)
    )
    assert len(outcome.objects) == 30 and "another compiler" in outcome.err


@pytest.mark.filterwarnings("ignore")
def test_felics_accounting_is_used_where_a_record_has_it():
    theirs = {"code_bytes": 2 * 182, "ram_bytes": 3 * 60, "cycles": 4 * 256}
    ranked = cipherbench.fom([record(platform="arduino-due", felics=theirs)], with_published=True)
    assert ranked.set_index("cipher")["fom"]["alpha"] == 9 and len(ranked) == 30


def test_felics_figures_need_its_platforms(tmp_path):
    outcome = command("fom", save(tmp_path / "run.jsonl", [record()]), "--with-published")
    assert outcome.status == 2 and "-p arduino-due" in outcome.err


@pytest.mark.parametrize(
    ("variant", "fields", "published", "caveat"),
    [
        ("fantomas/a", {}, 170.46, "timing model against silicon"),
        ("fantomas/a", {"clock": "counter"}, 170.46, ""),
        ("fantomas/a", {"claims": ["constant-time"]}, 614.82, "timing model against silicon"),
        (
            "fantomas/a",
            {"claims": ["constant-time"], "checks": {"constant-time": "broken"}},
            170.46,
            "timing",
        ),
        ("fantomas/a", {"platform": "cortex-m4"}, 129.26, "theirs is on teensy32"),
        (
            "aes-128/a",
            {"platform": "cortex-m3", "scenario": "ctr-1k", "claims": ["constant-time"]},
            84.3,
            "timing",
        ),
        ("fantomas/a", {"scenario": "cbc"}, 29307 / 128, "timing"),
        ("speck-64-128/a", {"scenario": "ctr", "block_bits": 64}, 652 / 16, "timing"),
    ],
)
def test_the_best_published_figure_for_the_same_work(variant, fields, published, caveat):
    ours = record(variant, 1024, **{"scenario": "cbc-1k", "platform": "arduino-due"} | fields)
    best = cipherbench.compare([ours], published=True).iloc[0]
    assert (best["published"], best["ratio"]) == (published, best["ours"] / published)
    assert caveat in best["caveat"] and bool(caveat) == bool(best["caveat"])


def test_masked_code_meets_the_same_number_of_shares():
    ours = record(
        "fantomas/m",
        scenario="block",
        platform="cortex-a15",
        clock="counter",
        params={"shares": 3},
        claims=["constant-time", "masked"],
    )
    assert cipherbench.compare([ours], published=True)["published"][0] == 18727


def test_users_add_figures_of_their_own(workspace):
    save(workspace.path / "run.jsonl", [record(cycles=1600)])
    workspace.write(
        "mine.csv",
        "source,cipher,platform,scenario,phase,time,unit\ndoe25,Alpha,cortex-m3,ctr,encrypt,400,cycles/byte\n",
    )
    assert command("compare", "run.jsonl", "--published").status == 2
    text = command("compare", "run.jsonl", "mine.csv", "--published").out
    assert "0.25" in text and "Timing model against silicon" in text
    text = command("table", "run.jsonl", "mine.csv", "--format", "latex").out
    assert "Related work" in text and r"\cite{doe25}" in text and "400.00" in text
