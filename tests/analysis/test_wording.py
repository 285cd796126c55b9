"""Findings and files that a newcomer could misread."""

import numpy as np
import pandas as pd

from refexp.analysis import Dataset
from refexp.analysis.render.tables import write_frame
from refexp.analysis.reports.words import words_blocks
from support.datasets import simulated_trials
from support.reports import findings


def test_the_closest_in_words_comes_with_the_metrics_that_disagree():
    scores = {"bleu": [9, 20], "chrf": [40, 39], "rouge_l": [0.5, 0.4], "cider": [1, 2]}
    others = {"text_items": 5, "edit_distance": [3, 4], "corpus_bleu": 1, "corpus_chrf": 1}
    _, [found] = words_blocks(pd.DataFrame({"system": ["a", "b"], **scores, **others}), [])
    assert found.claim == "a came closest in words, with chrF 40.0."
    assert found.evidence.endswith("Other metrics favour others: b by BLEU and CIDEr.")


def test_a_high_r_without_a_link_is_explained(quick_report):
    trials = simulated_trials(slowing=0.5)
    phrases = trials[["item", "system"]].drop_duplicates().astype(str)
    level = phrases["system"].map(trials.groupby("system")["rt_ms"].mean())
    own = level + np.random.default_rng(1).normal(0, 1, len(phrases))
    metrics = pd.DataFrame({"mine": own.to_numpy()}, pd.MultiIndex.from_frame(phrases))
    found = findings(quick_report(Dataset(trials, metrics=metrics)))[-1]
    assert found.startswith("No measure was shown to predict identification time")
    assert "only because the systems differ in both" in found


def test_a_frames_cells_are_quoted_and_kept_from_being_formulas(tmp_path):
    columns = {"a": ['x,"y"\nz', "=1", None], "b": [0.1, np.nan, -2], "c": [True, None, False]}
    write_frame(tmp_path / "t.csv", pd.DataFrame(columns))
    written = (tmp_path / "t.csv").read_text(encoding="utf-8-sig")
    assert written == 'a,b,c\n"x,""y""\nz",0.1,1\n\'=1,,\n,-2.0,0\n'
