"""The manual's examples run, its links lead somewhere, and its reference is complete."""

import re
import runpy
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from refexp.cli import main
from refexp.experiment.settings.studyfile import setting_names
from refexp.realiser import realise

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TEXTS = {page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8") for page in PAGES}
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)
OPTION = re.compile(r"`(--[\w-]+)`")
NEEDS_TUNA = "docs/validation/papers.md"


def serves(words):
    return words[1] == "serve" or (words[1] == "demo" and "--no-serve" not in words)


def run_command(line):
    """A comment after a command is what it prints. One that would serve is only parsed."""
    words = shlex.split(line, comments=True)
    if serves(words):
        main.commands[words[1]].make_context(words[1], words[2:])
        return
    result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    if printed := line.partition("  # ")[2]:
        assert result.output.strip() == printed


@pytest.mark.parametrize("page", [page for page, text in TEXTS.items() if BLOCK.search(text)])
def test_the_examples_on_a_page_run(page, request, tmp_path, monkeypatch, unsaved_figures):
    if page == NEEDS_TUNA:
        shutil.copytree(request.getfixturevalue("tuna_path"), tmp_path / "tuna")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, block in BLOCK.findall(TEXTS[page]):
        if kind == "python":
            (tmp_path / "example.py").write_text(block, encoding="utf-8")
            names = runpy.run_path("example.py", names)
        else:
            for line in re.findall(r"^refexp .*", block, re.M):
                run_command(line)


def test_the_example_lexicon_gives_its_words(tmp_path):
    block = re.search(r"```toml\n(.*?)```", TEXTS["docs/reference/lexicons.md"], re.S)[1]
    (file := tmp_path / "lexicon.toml").write_text(block, encoding="utf-8")
    said = realise("type=mug; colour=yellow; pattern=dots", lexicons=[file])
    assert said == "the yellow mug with dots"


@pytest.mark.parametrize("name", main.commands)
def test_the_index_has_each_command_with_its_options_and_function(name):
    index = TEXTS["docs/reference/commands.md"]
    row = re.search(rf"^\|[^|]*`refexp {name}\b.*", index, re.M)[0]
    listed = set(OPTION.findall(row))
    shared = {
        option
        for mention, opening in [("a model's", "A model's options"), ("the filters", "The filters")]
        if mention in row
        for option in OPTION.findall(index.partition(opening)[2].partition("\n\n")[0])
    }
    options = [one for one in main.commands[name].params if isinstance(one, click.Option)]
    flags = {flag for one in options for flag in (*one.opts, *one.secondary_opts)}
    assert listed <= flags <= listed | shared
    for function in re.findall(r"`([\w.]+)`", row.split("|")[-2]):
        package, _, own = function.rpartition(".")
        assert callable(getattr(import_module(f"refexp.{package or 'experiment'}"), own))


def test_every_setting_is_documented():
    sections = re.split(r"^## ", TEXTS["docs/reference/study-file.md"], flags=re.M)
    for dotted in setting_names():
        section, _, name = dotted.rpartition(".")
        heading = f"[{section}]" if section else "Top level"
        text = next(part for part in sections if heading in part.partition("\n")[0])
        assert f"`{name}`" in text, dotted


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*TEXTS, "CHANGELOG.md"])
def test_links_lead_somewhere(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), (path, anchor)
    assert page == "README.md" or f"]({page})" in TEXTS["README.md"]
