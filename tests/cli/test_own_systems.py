"""`--systems module:Class` runs a researcher's code, and nothing else does."""

import subprocess
import sys

import pytest

from refexp.errors import InputError
from refexp.experiment import edit_study, prepare
from support.materials import TABLEWARE

MINE = """
from pathlib import Path
from refexp.generation import Description, System

Path("imported").touch()

class Colours(System):
    def describe(self, item):
        return Description(frozenset(p for p in item.scene.target.properties if p.name == "colour"))

class Plain: pass
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "mine.py").write_text(MINE, encoding="utf-8")

    def command(*arguments):  # -P, like the installed command, leaves the folder off the path
        line = [sys.executable, "-P", "-m", "refexp", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    return command


def test_a_study_keeps_its_outputs_and_never_imports_it(run, tmp_path, monkeypatch):
    assert run("init", "s", "--corpus", TABLEWARE, "--systems", "ia,mine:Colours").returncode == 0
    (tmp_path / "imported").unlink()
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    edit_study("s", {"seed": 2})
    said = {one.phrase for one in prepare("s").design.trials if one.system == "Colours"}
    assert said == {"the blue object", "the yellow object"}
    edit_study("s", {"systems": ["ia", "mine:Colours"]})
    with pytest.raises(InputError, match="only when the command line"):
        prepare("s")
    assert not (tmp_path / "imported").exists()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mine:Colours", "Wrote 18 descriptions"),
        ("mine:Colour", "Did you mean 'Colours'"),
        ("yours:Colours", "there is no module 'yours'"),
        ("mine:Plain", "must derive from"),
        ("../mine:Colours", "write module:Class"),
    ],
)
def test_it_runs_or_is_refused_without_a_traceback(run, name, message):
    done = run("generate", TABLEWARE, "--systems", name, "--out", "out.csv")
    assert message in done.stdout + done.stderr and "Traceback" not in done.stderr
