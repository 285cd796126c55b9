import html
import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from refexp.analysis import Dataset, ExclusionRules, read_dataset, write_archive, write_report
from refexp.analysis.columns import DESCRIPTION_COLUMNS, RUN_COLUMNS, TRIAL_COLUMNS
from refexp.analysis.render.numbers import p_clause
from refexp.errors import InputError
from support.browser import chromium
from support.datasets import as_study, simulated_trials
from support.reports import words

HOSTILE = r"=<b>$50%_\x&"
LEADING = {
    "anova": "measure,term,df1,df2,f,p",
    "kruskal": "measure,h,df,p",
    "subsets": "measure,system,mean,letters",
    "correlations": "x,y,n,r,p",
}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def dataset():
    trials = simulated_trials(systems=("ia", "graph", HOSTILE), slowing=0.25)
    trials["reading_ms"] = np.random.default_rng(2).lognormal(6.5, 0.3, len(trials)).round(1)
    trials.loc[[3, 50], ["rt_ms", "correct", "outcome", "chosen"]] = [
        np.nan,
        np.nan,
        "timeout",
        None,
    ]
    trials.loc[[7, 8, 90], "flags"] = "hidden"
    trials["scene"], trials["phrase"] = trials["item"].str[-1], trials["item"]
    trials.loc[(trials["system"] == "ia") & (trials["scene"] < "5"), "phrase"] = "that one"
    trials.loc[trials["participant"] == "p12", "status"] = "incomplete"
    return as_study(trials.assign(synthetic_references=1))


@pytest.fixture(scope="module")
def report(dataset, tmp_path_factory):
    return write_report(dataset, tmp_path_factory.mktemp("report")).parent


def test_the_page_opens_with_the_effect_that_was_put_in(report):
    page = words(report / "report.html")
    assert f"Participants were faster with ia than with graph and {HOSTILE}." in page
    assert "No reliable difference in reading time was found." in page
    assert "only 11 of the 12 planned participants" in page
    assert (
        "Of 13 participants who consented, 11 entered the analysis. Of 288 stored trials, 261"
        in page
    )
    assert "3 lists of 24 trials" in page
    assert "design:0123456789abcdef | seed:7" in page


def test_the_documented_tables_start_with_their_columns(report):
    for name, columns in LEADING.items():
        assert (report / f"tables/{name}.csv").read_text(encoding="utf-8-sig").startswith(columns)
    anova = pd.read_csv(report / "tables/anova.csv").set_index(["measure", "term"])
    assert anova.index.is_unique
    assert anova.loc[("rt_ms", "system"), "df2"] == 288 - 24 - 2 - 3 - 3


def test_the_models_tables_have_success_first_and_the_logistic_model_beside_it(report):
    tests = pd.read_csv(report / "tables/models.csv")
    assert tests["measure"].tolist() == ["success", "rt_ms", "reading_ms", "correct"]
    assert tests["test"].tolist() == ["F", "F", "F", "chi-squared"]
    assert tests["trials"].tolist()[::3] == [261, 259]  # two time-outs


def test_attrition_accounts_for_everyone(report):
    table = pd.read_csv(report / "tables/attrition.csv")
    counts = table[["list", "started", "withdrawn", "incomplete", "analysed"]]
    assert counts.to_numpy().tolist() == [[1, 5, 1, 0, 4], [2, 4, 0, 0, 4], [3, 4, 0, 1, 3]]


def test_every_part_comes_in_both_formats_and_is_marked_as_simulated(report):
    mark = "Simulated participants, synthetic references"
    for table in (report / "tables").glob("*.csv"):
        assert set(pd.read_csv(table)["data"]) == {mark}
        assert mark in table.with_suffix(".tex").read_text(encoding="utf-8")
    figures = list((report / "figures").glob("*.svg"))
    assert len(figures) == 12
    for figure in figures:
        assert mark in figure.read_text(encoding="utf-8")
        assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_a_systems_name_stays_text(report):
    tables = files(report / "tables")
    assert f"'{HOSTILE}".encode() in tables["subsets.csv"]
    assert rb"=$<$b$>$\$50\%\_\textbackslash{}x\&" in tables["subsets.tex"]
    assert html.escape(HOSTILE).encode() in files(report / "figures")["rt_ms_model.svg"]


def test_an_archive_alone_gives_the_same_report_byte_for_byte(dataset, report, tmp_path):
    archive = write_archive(dataset, tmp_path / "archive.zip")
    again = write_report(read_dataset(archive), tmp_path / "again")
    assert files(again.parent / "tables") == files(report / "tables")
    assert files(again.parent / "figures") == files(report / "figures")
    assert again.read_bytes() == (report / "report.html").read_bytes()


def test_the_shuffled_trial_table_gives_the_same_results(dataset, report, quick_report, tmp_path):
    dataset.trials.sample(frac=1, random_state=1).to_csv(tmp_path / "t.csv", index=False)
    ours = files(quick_report(read_dataset(tmp_path / "t.csv")).parent / "tables")
    differing = {
        name for name, content in files(report / "tables").items() if ours[name] != content
    }
    assert {Path(name).stem for name in differing} == {"flow", "attrition", "rules"}


def test_the_page_works_offline_in_a_browser(report):
    with chromium() as browser:
        page, requests = browser.new_page(viewport={"width": 1024, "height": 768}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((report / "report.html").as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.locator(".item").count() == page.locator(".item .target image").count() == 6
        links = page.eval_on_selector_all(".files a", "all => all.map(a => a.getAttribute('href'))")
    assert all((report / link).exists() for link in links)


def test_a_rule_changed_afterwards_is_marked_with_the_conclusion_it_changes(quick_report):
    trials = simulated_trials(slowing=0)
    trials.loc[(trials["system"] == "ia") & (trials["correct"] == 0), "rt_ms"] *= 20
    frozen = ExclusionRules(drop_wrong_times=False)
    page = words(quick_report(as_study(trials, ExclusionRules(), frozen_rules=frozen)))
    assert "changed after launch: drop_wrong_times from false to true" in page
    assert "A conclusion depends on the exclusions." in page
    assert "Under the frozen rules, the verdict of the mixed model of identification time" in page


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda t: t[t["system"] == "ia"], "There is no verdict on identification time."),
        (lambda t: t.head(1), "fewer than two values of system"),
        (lambda t: t[t["participant"] == "p1"], "No by-participant ANOVA"),
        (lambda t: t.assign(correct=1, outcome="correct", rt_ms=900), "every answer was right"),
        (lambda t: t[(t["system"] != "ia") | (t["correct"] == 1)], "There were no errors with ia"),
        (lambda t: t.assign(flags=np.where(t["system"] == "ia", "seen", "")), "is left for ia"),
    ],
    ids=["one system", "one trial", "one person", "constant", "no errors", "a system lost"],
)
def test_thin_data_get_reasons_in_place_of_numbers(quick_report, change, said):
    page = words(quick_report(Dataset(change(simulated_trials(people=6, items=12)))))
    assert said in page
    assert not re.search(r"\b(nan|inf)\b|= –", page)


def test_with_nothing_to_analyse_nothing_is_written(tmp_path):
    with pytest.raises(InputError, match="Did not finish: 288 trials"):
        write_report(Dataset(simulated_trials().assign(status="incomplete")), tmp_path / "report")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("p", "shown"),
    [(0.0004, "p < .001"), (0.0497, "p < .05"), (0.0503, "p = .050"), (1, "p > .999")],
)
def test_rounding_never_moves_a_p_value_across_the_line(p, shown):
    assert p_clause(p) == shown


def test_the_analysts_example_runs(dataset, tmp_path, capsys):
    dataset.trials.to_csv(tmp_path / "trials.csv", index=False)
    script = Path(__file__).parents[2] / "examples" / "analyse.py"
    runpy.run_path(str(script))["main"](tmp_path / "trials.csv")
    printed = capsys.readouterr().out
    assert "SIMULATED" in printed
    assert "log(rt_ms) ~ system" in printed


def test_the_manual_lists_every_table_and_column(report):
    manual = (Path(__file__).parents[2] / "docs/reference/tables.md").read_text(encoding="utf-8")
    for name in [*TRIAL_COLUMNS, *DESCRIPTION_COLUMNS, *RUN_COLUMNS]:
        assert f"`{name}`" in manual
    for table in (report / "tables").glob("*.csv"):
        row = re.search(rf"^\| `{table.name}` \|(.*)", manual, re.M)[1]
        assert "the same" in row or set(pd.read_csv(table)) - {"data"} <= set(
            re.split("[ ,;]", row)
        )


def test_the_headline_names_no_single_winner_among_equals(quick_report):
    trials = simulated_trials(slowing=0)[["participant", "item", "system", "rt_ms"]]
    trials.loc[trials["system"] == "human", "rt_ms"] *= 1.5
    page = words(quick_report(Dataset(trials)))
    assert re.search("faster with (ia and graph|graph and ia) than with human", page)
