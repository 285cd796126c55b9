"""Text metrics in `evaluate` and the trial table, and a researcher's own measures in the report."""

import numpy as np
import pandas as pd
import pytest
from pycocoevalcap.cider.cider import Cider
from pytest import approx
from sacrebleu import sentence_chrf

from refexp.analysis import read_metrics
from refexp.errors import InputError
from refexp.experiment import create_study, evaluate, prepare, report, simulate, study_dataset
from refexp.generation import load_corpus, read_system_outputs
from refexp.generation.scoring.text import tokens
from support.measured import measured_study
from support.photographs import write_outputs
from support.reports import table


@pytest.fixture(scope="module")
def tuna(tuna_path):
    return load_corpus(tuna_path)


def assert_scored(rows, corpus):
    texts = {item.id: [" ".join(tokens(item.references[0].text))] for item in corpus.items}
    for _, own in rows.drop_duplicates(["system", "item"]).fillna({"phrase": ""}).groupby("system"):
        said = {row.item: [" ".join(tokens(row.phrase))] for row in own.itertuples()}
        cider = Cider().compute_score({item: texts[item] for item in said}, said)[1]
        assert list(own["cider"]) == approx(list(cider), abs=1e-8)
        assert list(own["chrf"]) == approx([sentence_chrf(*said[i], texts[i]).score for i in said])


def test_evaluate_scores_ours_and_outside_phrases_on_the_items_that_those_cover(tuna, tmp_path):
    some = [item.id for item in tuna.items[::20]]
    file = write_outputs(
        tmp_path / "o.csv", {"x": dict.fromkeys(some, "The chair.") | {some[0]: ""}}
    )
    evaluate(tuna, ["ia", *read_system_outputs(file, tuna)], tmp_path / "part")
    evaluate(tuna, ["ia"], tmp_path / "whole")
    part, whole = (pd.read_csv(tmp_path / name / "scores.csv") for name in ("part", "whole"))
    assert part.groupby("system")["item"].agg(set).to_list() == [set(some)] * 2
    assert_scored(part, tuna)
    ours = part.query("system == 'ia'")
    assert list(ours["dice"]) == list(whole.set_index("item").loc[ours["item"], "dice"])
    assert f"only the {len(some)} of 624" in (tmp_path / "part/report.html").read_text("utf-8")
    assert "smooth:exp" in table(tmp_path / "part/report.html", "signatures")["signature"][0]

    write_outputs(file, {"x": dict.fromkeys(some, "it"), "y": dict.fromkeys(some[1:], "it")})
    with pytest.raises(InputError, match=f"y has nothing for the item {some[0]}"):
        evaluate(tuna, read_system_outputs(file, tuna), tmp_path / "uneven")


def test_a_study_scores_phrases_only_in_the_references_language(tuna, tuna_path, tmp_path):
    options = {"corpus": tuna_path, "systems": ["ia", "greedy"]}
    with create_study(tmp_path / "en", **options) as study:
        simulate(study)
        assert_scored(study_dataset(study).trials.query("role == 'main'"), tuna)
    with create_study(tmp_path / "nl", language="nl", **options) as study:
        assert not [one for one in prepare(study).design.trials if "bleu" in one.scores]


def test_a_labs_table_with_a_file_of_measures(tmp_path):
    trials = measured_study(3).rename(columns={"success": "correct"})
    trials["system"] = "S" + trials["system"].astype(str)
    trials["dice"] = share = trials["noise"].rank(pct=True)
    trials.filter(["participant", "item", "system", "rt_ms", "correct", "dice"]).to_csv(
        tmp_path / "t.csv"
    )
    own = trials.assign(system=trials["system"].str.lower(), dice=1 - share, note="x", flat=1)
    own = own[["item", "system", "true_time", "by_system", "dice", "note", "flat"]]
    own.to_csv(tmp_path / "m.csv", sep=";", decimal=",", index=False)
    page = report(tmp_path / "t.csv", tmp_path / "r", metrics=tmp_path / "m.csv").read_text("utf-8")
    found = table(tmp_path / "r/report.html", "prediction").query(
        "measure == 'rt_ms' and level == 'phrases'"
    )
    r = found.set_index("metric")["r"]
    assert list(found.query("linked == 1")["metric"]) == ["true_time"] == list(r.index[:1])
    assert r["dice (yours)"] == approx(-r["dice"]) and "flat" not in r
    assert "higher true_time went with slower answers" in page
    assert (tmp_path / "r/figures/prediction.pdf").exists()
    (tmp_path / "m.csv").write_text("system,item,m\nS0,other,1", encoding="utf-8")
    with pytest.raises(InputError, match="no row is about a trial"):
        report(tmp_path / "t.csv", tmp_path / "r", metrics=tmp_path / "m.csv")


def test_a_file_of_measures_with_gaps_and_slips(tmp_path):
    def read(text):
        (tmp_path / "m.csv").write_text(f"system,item,m\n{text}", encoding="utf-8")
        return read_metrics(tmp_path / "m.csv")

    assert np.isnan(read("a,1,NA\na,2,TRUE\nA,2.0,1")["m"]).to_list() == [True, False]
    for text, cause in {
        "a,1,0.5\na,2,0.6\na,3,O.7": "row 4, column 'm'",
        "a,1,0.5\nA,1,0.6": "row 3: an earlier row",
        "a,1,(0.5)\na,2,(0.6)": "row 2, column 'm'",
        "a,1,high": "has 0",
    }.items():
        with pytest.raises(InputError, match=cause):
            read(text)
