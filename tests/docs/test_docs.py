"""The manual stays true: its links resolve, its commands parse, and it names what exists."""

import dataclasses
import re
import shlex
import shutil
import subprocess
import sys
from urllib.parse import unquote

import pytest
import typer
from markdown_it import MarkdownIt

from cipherbench.catalog.catalog import Catalog
from cipherbench.catalog.ciphers import CipherFile
from cipherbench.catalog.kinds import KINDS
from cipherbench.catalog.layouts.native import VariantFile
from cipherbench.catalog.platforms import PlatformFile
from cipherbench.catalog.scenarios import ScenarioFile
from cipherbench.cli import COMMANDS, build_app
from cipherbench.cli.help import EXAMPLES
from cipherbench.model import record as records
from cipherbench.results.report.spec import PlotSpec, TableSpec, presets
from support import ROOT

DOCS = sorted((ROOT / "docs").rglob("*.md"))
WRITTEN = [page for page in DOCS if page.parent.name != "results"]
PAGES = [ROOT / "README.md", ROOT / "results/published/README.md", *DOCS]
MARKDOWN = MarkdownIt().enable("table")
TOKENS = {page: MARKDOWN.parse(page.read_text()) for page in PAGES}
CLI = typer.main.get_command(build_app())
CATALOG = Catalog(ROOT)
OWN_KEYS = [keys for kind in KINDS.values() for keys in (kind.cipher_keys, kind.variant_keys)]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def inline(page, *kinds):
    return [c for token in TOKENS[page] for c in token.children or () if c.type in kinds]


def links(page):
    """The relative ones, each as a file and an anchor."""
    for token in inline(page, "link_open", "image"):
        target = unquote(token.attrGet("href") or token.attrGet("src"))
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = TOKENS[page]
    titles = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def command_lines(page):
    """Those of code blocks, and those in the text that are more than a command's name."""
    for token in TOKENS[page]:
        if token.type == "fence":
            yield from re.findall(
                r"(?m)^(?:\$ | *- run: )?cipherbench (.+?)(?: \|.*| 2>.*)?$", token.content
            )
    for token in inline(page, "code_inline"):
        yield from re.findall(r"^cipherbench ([a-z]+ .+)", token.content)


def check_command(line, made):
    """`made` collects the variants that the page's own examples create."""
    words, command = shlex.split(line, comments=True), CLI
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    given = command.make_context(command.name, words).params
    if command.name == "new":
        made |= {given["name"], given["name"].partition("/")[0]}
    for name in given.get("platforms") or ():
        CATALOG.platform(name)
    for name in given.get("scenarios") or ():
        CATALOG.scenario(name)
    for name in [*(given.get("variants") or ()), given.get("variant"), given.get("origin")]:
        if name and name not in made and not re.match(r"[A-Z]+$|\./|ciphers/", name):
            CATALOG.select([name])
    if preset := given.get("preset"):
        assert preset in presets(PlotSpec if command.name == "plot" else TableSpec)
    if "/" in str(given.get("study_file") or ""):
        assert (ROOT / given["study_file"]).is_file()


@each_page
def test_links_resolve(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), f"{file.name}#{anchor}"


@each_page
def test_named_files_exist(page):
    for token in inline(page, "code_inline"):
        if path := re.match(
            r"(?:scripts|tests|docs|results/(?!runs|report))[\w./*-]*", token.content
        ):
            assert "/" not in path[0] or list(ROOT.glob(path[0].rstrip("/"))), path[0]


def test_every_page_is_listed():
    """The studies' generated pages need only a link from some page."""
    index = ROOT / "docs/README.md"
    listed = {index, *(file for file, _ in links(index))}
    assert set(WRITTEN) == listed
    assert set(re.findall(r"[\w/-]+\.md", (ROOT / "mkdocs.yml").read_text())) == {
        str(page.relative_to(ROOT / "docs")) for page in WRITTEN
    }
    linked = {file for page in WRITTEN for file, _ in links(page)}
    assert set(DOCS) - set(WRITTEN) <= linked


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)
def test_tables_fit_a_laptop(page):
    widths = [line.count(" | ") + 1 for line in re.findall(r"(?m)^\|.*", page.read_text())]
    assert max(widths, default=0) <= 8


def test_one_page_has_every_header():
    text = (ROOT / "docs/interfaces.md").read_text()
    headers = [file.name for file in ROOT.glob("scenarios/include/cipherbench/*.h")]
    assert len(headers) > 10
    assert [name for name in headers if not re.search(rf"[`/]{name}", text)] == []


def test_the_site_builds_and_can_be_searched(tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    shutil.copy(ROOT / "mkdocs.yml", tmp_path)
    subprocess.run(
        [sys.executable, "-m", "zensical", "build", "--strict"], cwd=tmp_path, check=True
    )
    assert len(list(tmp_path.glob("site/**/*.html"))) >= len(DOCS)
    assert "cb_masked_encrypt" in (tmp_path / "site/search.json").read_text()


@each_page
def test_commands_parse(page):
    made = set()
    for line in command_lines(page):
        try:
            check_command(line, made)
        except Exception as error:
            pytest.fail(f"cipherbench {line}: {error!r}")


def test_the_examples_of_help_parse():
    made = set()
    for name, (_, *examples) in EXAMPLES.items():
        for example in examples:
            check_command(f"{name} {example}", made)


def test_commands_are_found():
    assert sum(len(list(command_lines(page))) for page in PAGES) > 50


@pytest.mark.parametrize(
    ("line", "wrong"),
    [
        ("leak powr", "powr"),
        ("run --platfrom host", "platfrom"),
        ("run -p cortex-m5", "cortex-m5"),
        ("profile fantomas/rf", "fantomas/rf"),
        ("table -s ecb", "ecb"),
        ("plot --kind pie", "pie"),
        ("table --preset felix", "felix"),
        ("run --study results/studies/none.toml", "none.toml"),
    ],
)
def test_a_wrong_command_would_be_noticed(line, wrong):
    with pytest.raises(Exception, match=wrong):
        check_command(line, set())


def leaves(command):
    if not hasattr(command, "commands"):
        return [command]
    return [leaf for each in command.commands.values() for leaf in leaves(each)]


def test_options_are_spelled_alike_and_documented():
    manual = "".join(page.read_text() for page in DOCS)
    short, missing = {}, set()
    for command in leaves(CLI):
        options = [each.opts for each in command.params if each.opts[0].startswith("-")]
        assert ["--format"] in options, command.name
        for name, *others in options:
            letters = [other for other in others if not other.startswith("--")]
            assert short.setdefault(name, letters) == letters, (command.name, name)
            missing |= set() if re.search(rf"{name}\b", manual) else {name}
    assert not missing


def fields(*classes):
    return [field.name for each in classes for field in dataclasses.fields(each)]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("cli.md", COMMANDS),
        ("records.md", fields(records.Record, records.Phase, records.Samples)),
        ("measurement.md", list(CATALOG.scenario_folders)),
        (
            "adding-a-variant.md",
            [
                key
                for file in (CipherFile, VariantFile, ScenarioFile, PlatformFile, *OWN_KEYS)
                for key in file.model_fields
            ],
        ),
        (
            "architecture.md",
            [file.parent.name for file in ROOT.glob("framework/cipherbench/*/__init__.py")],
        ),
    ],
)
def test_reference_pages_name_everything(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if not re.search(rf"(?m)(`|^){re.escape(name)}\b", text)] == []
