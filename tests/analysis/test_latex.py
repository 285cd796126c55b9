"""Every table compiles in a real LaTeX, in two columns and in one."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from refexp.analysis import Dataset, write_report
from refexp.experiment import evaluate, learning_curves
from refexp.generation import synthetic_corpus
from support import need
from support.datasets import as_study, simulated_trials


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """Thirty systems have 435 pairs, which take many floats."""
    folder, corpus = tmp_path_factory.mktemp("latex"), synthetic_corpus(1, items_per_domain=30)
    systems = [r"=<b>$50%_\x&", "[1]", "*é~^", *(f"s{number}" for number in range(27))]
    trials = simulated_trials(systems, people=30, items=60, slowing=0.01)
    trials["scene"], trials["phrase"] = trials["item"].str[-1], trials["system"].str[-1]
    trials.loc[np.arange(40), ["rt_ms", "flags"]] = [90, "hidden"]
    write_report(as_study(trials), folder / "report")
    crossed = trials[trials["system"].isin(systems[:3])]
    crossed = crossed.assign(
        **{systems[0]: crossed["item"].str[-1] < "5"}, rating_a_b=crossed["dice"]
    )
    write_report(Dataset(crossed, factors=["system", systems[0]]), folder / "factors")
    evaluate(corpus, ["ia", "greedy", "graph"], folder / "scores", split="holdout")
    learning_curves([corpus], folder / "curves", sizes=[1, 5], samples=2)
    return sorted(folder.glob("*/tables/*.tex"))


@pytest.mark.parametrize("columns", ["twocolumn", "onecolumn"])
def test_every_table_compiles_and_fits_its_page(tables, tmp_path, columns):
    assert len(tables) > 40 and "simple_effects" in [path.stem for path in tables]
    inputs = "\n".join(rf"Text.\input{{{path.as_posix()}}}\clearpage" for path in tables)
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[11pt,a4paper,{columns}]{{article}}\usepackage{{booktabs,graphicx}}"
        rf"\setlength{{\textheight}}{{24cm}}\begin{{document}}{inputs}\end{{document}}",
        encoding="utf-8",
    )
    command = [need(shutil.which("pdflatex"), "pdflatex"), "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert not re.findall("^!.*|Float too large.*", done.stdout, re.M)
    assert done.returncode == 0
