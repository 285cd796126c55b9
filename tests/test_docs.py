"""The manual's commands run, and no command, option or setting is left out of it."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from refexp.cli import main
from refexp.experiment.settings.studyfile import setting_names

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TEXTS = {page: page.read_text(encoding="utf-8") for page in PAGES}
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.M | re.S)


def serves(words):
    return words[1] == "serve" or (words[1] == "demo" and "--no-serve" not in words)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(TEXTS[page])], ids=lambda page: page.name
)
def test_the_examples_on_a_page_run(page, tuna_path, tmp_path, monkeypatch):
    """Commands that would serve until stopped are only parsed; other tests run the server."""
    shutil.copytree(tuna_path, tmp_path / "tuna")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, block in BLOCK.findall(TEXTS[page]):
        if kind == "python":
            (tmp_path / "example.py").write_text(block, encoding="utf-8")
            names = runpy.run_path("example.py", names)
            continue
        for line in block.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if words[:1] != ["refexp"]:
                continue
            if serves(words):
                main.commands[words[1]].make_context(words[1], words[2:])
            else:
                result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
                assert result.exit_code == 0, f"{line}\n{result.output}"


@pytest.mark.parametrize("name", main.commands)
def test_every_command_and_option_is_documented(name):
    pages = " ".join(text for text in TEXTS.values() if f"refexp {name}" in text)
    assert pages
    for option in main.commands[name].params:
        if isinstance(option, click.Option):
            for flag in (*option.opts, *option.secondary_opts):
                assert re.search(rf"{flag}\b(?!-)", pages), f"refexp {name} {flag}"


def test_every_setting_is_documented():
    sections = re.split(r"^## ", TEXTS[ROOT / "docs/study-file.md"], flags=re.M)
    for dotted in setting_names():
        section, _, name = dotted.rpartition(".")
        heading = f"[{section}]" if section else "Top level"
        text = next(part for part in sections if heading in part.partition("\n")[0])
        assert f"| `{name}` |" in text, dotted


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", TEXTS[page]):
        assert (page.parent / target).exists(), target
    assert page.name == "README.md" or f"docs/{page.name}" in TEXTS[ROOT / "README.md"]
