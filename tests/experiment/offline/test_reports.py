"""The evaluation and curves reports, from corpus to files."""

import html
from dataclasses import replace

import pandas as pd
import pytest
from scipy import stats

from refexp.analysis.render import page
from refexp.errors import InputError
from refexp.experiment import evaluate, learning_curves
from refexp.generation import (
    Corpus,
    Description,
    Filters,
    FunctionSystem,
    System,
    synthetic_corpus,
)
from support.corpus_files import load_once

CORPUS = synthetic_corpus(1, items_per_domain=20)
# Four scenes, each described five times in the same words.
REPEATED = Corpus(
    "repeated",
    tuple(
        replace(item, id=f"{item.id}-{k}", speaker=str(k))
        for item in CORPUS.items[::10]
        for k in range(5)
    ),
)


@pytest.fixture(autouse=True)
def blank_figures(monkeypatch):
    """Drawing takes most of the time. The tests of the commands draw every figure for real."""

    def write_plots(plots, folder, _mark):
        folder.mkdir()
        for plot in plots:
            (folder / f"{plot.name}.svg").touch()

    monkeypatch.setattr(page, "write_plots", write_plots)


def table(folder, name):
    return pd.read_csv(folder / "tables" / f"{name}.csv", dtype={"size": str})


def words(folder):
    return html.unescape((folder / "report.html").read_text("utf-8"))


class Parrot(System):
    """Perfect on a scene that it has seen, and silent on any other."""

    def train(self, items):
        self.heard = {item.scene.id: item.references[0].attributes for item in items}

    def describe(self, item):
        return Description(self.heard.get(item.scene.id, frozenset()))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"split": "speakers"},
        {"split": "holdout", "seed": 2},
        {"test": replace(REPEATED, items=REPEATED.items[::5])},
        {"test": replace(REPEATED, items=REPEATED.items[:1])},
    ],
)
def test_the_unseen_scene_score_exposes_a_system_that_memorises(tmp_path, options):
    means = evaluate(REPEATED, [Parrot()], tmp_path, **options).iloc[0]
    assert (means["dice"], means["unseen_scene_dice"]) == (1, 0)
    assert table(tmp_path, "overlap")["same_scene"].item() == 1
    assert "Parrot falls furthest, from 1.000 to .000" in words(tmp_path)


def test_the_tables_follow_from_scores_csv(tmp_path):
    evaluate(CORPUS, ["ia", "greedy", "CAM-B", "graph"], tmp_path, split="holdout")
    scores = pd.read_csv(tmp_path / "scores.csv")
    dice = table(tmp_path, "dice").set_index("system")
    for system, rows in scores.groupby("system"):
        people = rows["dice"][rows["domain"] == "people"].to_numpy()
        assert dice.loc[system, "dice"] == pytest.approx(rows["dice"].mean())
        assert dice.loc[system, "sd_people"] == pytest.approx(people.std(ddof=1))
    development = table(tmp_path, "development").set_index("system").loc[dice.index]
    minimal = scores.groupby("system")["minimal_without_type"].mean()[dice.index]
    found = table(tmp_path, "correlations").set_index("x")["r"]
    for name, x in {"development_dice": development["dice"], minimal.name: minimal}.items():
        assert found[name] == pytest.approx(stats.pearsonr(x, dice["dice"]).statistic)


def test_empty_cells_cost_degrees_of_freedom_but_not_the_overall_mean(tmp_path):
    evaluate(CORPUS, ["ia", "TITCH-AW-STAT", "TITCH-AW-STAT-PLUS"], tmp_path)
    anova = table(tmp_path, "anova")
    assert list(anova["df1"]) == [2, 1, 1]
    assert set(anova["df2"]) == {5 * 20 - 5}
    dice = table(tmp_path, "dice").set_index("system")
    plus, plain = dice.loc["TITCH-AW-STAT-PLUS"], dice.loc["TITCH-AW-STAT"]
    assert pd.isna(plus["dice_furniture"])
    assert plus["dice"] == pytest.approx((plus["dice_people"] + plain["dice_furniture"]) / 2)


SILENT = replace(CORPUS, items=tuple(replace(item, references=()) for item in CORPUS.items))
FURNITURE = {"filters": Filters(domains=["furniture"])}


@pytest.mark.parametrize(
    ("corpus", "systems", "options", "says"),
    [
        (CORPUS, ["ia"], {}, "The systems cannot be compared"),
        (CORPUS, ["ia", "greedy"], FURNITURE, "system is the only factor"),
        (CORPUS, ["TITCH-AW-DYN-PLUS"], FURNITURE, "only repeats its sibling"),
        (CORPUS, ["ia", FunctionSystem(lambda _: "that", "<b>")], {}, "have none of these: <b>"),
        (CORPUS, [FunctionSystem(lambda _: "that")], {}, "There is no Dice score"),
        (CORPUS, ["human"], {}, "human repeats the references"),
        (CORPUS, ["adaptive@5", "ia"], {"folds": 2}, "adaptive@5 uses information that the other"),
        (SILENT, ["ia", "greedy", "adaptive"], {"split": "holdout"}, "no references for any"),
        (replace(CORPUS, items=CORPUS.items[:2]), ["ia", "learned"], {}, "2-fold"),
        (replace(REPEATED, items=REPEATED.items[:5]), ["ia"], {}, "no other scene to train on"),
    ],
)
def test_a_thin_evaluation_says_what_is_missing(tmp_path, corpus, systems, options, says):
    evaluate(corpus, systems, tmp_path, **options)
    assert says in words(tmp_path)
    assert "<b> " not in (tmp_path / "report.html").read_text("utf-8")


def test_only_synthetic_references_are_marked(tmp_path):
    for corpus in (CORPUS, REPEATED):
        evaluate(corpus, ["ia"], tmp_path / "e")
        learning_curves([corpus], tmp_path / "c", sizes=[2], samples=1)
        for folder, name in ((tmp_path / "e", "scores.csv"), (tmp_path / "c", "curves.csv")):
            assert set(pd.read_csv(folder / name)["synthetic_references"]) == {corpus.synthetic}
            assert ("Synthetic speakers" in words(folder)) == corpus.synthetic


@pytest.mark.parametrize(
    "options", [{"folds": 3, "split": "holdout"}, {"test": REPEATED, "split": "scenes"}]
)
def test_options_that_contradict_each_other_are_refused(tmp_path, options):
    with pytest.raises(InputError):
        evaluate(CORPUS, ["ia"], tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_curves_with_the_papers_test_sets_have_its_degrees_of_freedom(tmp_path):
    english, dutch = synthetic_corpus(1, 190), replace(synthetic_corpus(2, 200), language="nl")
    learning_curves([english, dutch], tmp_path, samples=1)  # 38 and 40 test items a domain
    anova = table(tmp_path, "anova").query("measure == 'dice'")
    overall = anova.query("corpus == 'all'").set_index("term")
    assert overall.loc[["domain", "language"], ["df1", "df2"]].to_numpy().tolist() == [[1, 152]] * 2
    sizes = anova.query("corpus != 'all' and term == 'size'")
    assert sizes[["df1", "df2"]].to_numpy().tolist() == [[7, 518]] * 2 + [[7, 546]] * 2
    assert len(table(tmp_path, "ceilings")) == 16


def test_a_condition_filters_only_the_corpora_that_have_it(tmp_path, tuna_path):
    spoken = replace(CORPUS, items=tuple(replace(i, condition="speech") for i in CORPUS.items))
    corpora, options = [load_once(tuna_path), spoken], {"sizes": [5], "samples": 1}
    learning_curves(corpora, tmp_path, filters=Filters(conditions=["-loc"]), **options)
    sets = table(tmp_path, "test_sets")
    assert list(sets["descriptions"] + sets["items"]) == [168, 144, 20, 20]
    assert "corpus" in set(table(tmp_path, "anova")["term"])  # both are in English
    with pytest.raises(InputError, match="no item has the condition 'LOC'"):
        learning_curves(corpora, tmp_path, filters=Filters(conditions=["LOC"]), **options)


def test_curves_on_a_tiny_corpus_say_what_is_missing(tmp_path):
    learning_curves([replace(CORPUS, items=CORPUS.items[:2])], tmp_path, systems=["adaptive"])
    for says in ("A ceiling needs", "no ANOVA", "too few descriptions", "uses information that"):
        assert says in words(tmp_path)
