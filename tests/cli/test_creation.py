"""`init` at a terminal."""

import re

import pytest
from click.testing import CliRunner

from refexp.cli import creation, main
from refexp.experiment import Study
from refexp.experiment.settings.kinds import KINDS, QUESTION
from support.materials import TABLEWARE


@pytest.fixture
def init(tmp_path, monkeypatch):
    monkeypatch.setattr(creation, "is_at_terminal", lambda: True)

    def run(*answers, options=()):
        arguments, typed = ["init", str(tmp_path / "s"), *options], "\n".join(answers) + "\n"
        result = CliRunner().invoke(main, arguments, input=typed)
        assert result.exit_code == 0, result.output
        return result.output, Study(tmp_path / "s")

    return run


@pytest.mark.parametrize(
    ("number", "written", "left_out"),
    [("2", "other_answers", "sheet"), ("3", "scene_lead_ms", "split"), ("4", "task", "timeout_ms")],
)
def test_an_example_gives_a_file_with_what_its_kind_needs(init, number, written, left_out):
    said, study = init(number, "y", options=["--seed", "7"])
    names = re.findall(r"^(\w+) = ", study.file.read_text(encoding="utf-8"), re.MULTILINE)
    assert said.startswith(QUESTION) and written in names and left_out not in names
    assert study.settings.seed == 7


def test_a_path_is_asked_for_again_until_it_is_there(init):
    said, study = init("1", "nowhere", f"'{TABLEWARE}' ", "", "ia, greedy")
    assert "there is no file or folder nowhere" in said
    assert (study.settings.corpus, study.settings.systems) == (str(TABLEWARE), ["ia", "greedy"])


def test_nothing_is_asked_if_an_option_answers(init):
    assert QUESTION not in init(options=["--corpus", str(TABLEWARE), "--task", "describe"])[0]


def test_the_help_has_each_option_once_under_a_kind():
    said = CliRunner().invoke(main, ["init", "--help"]).output
    listed = re.findall(r"^  (--[\w-]+) ", said, re.MULTILINE)
    assert sorted(listed) == sorted(one.opts[0] for one in creation.init.params[1:])
    assert said.index(KINDS["factors"].answer) < said.index("--sheet") < said.index("--task")
