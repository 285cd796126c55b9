import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from refexp.analysis import (
    NotEstimable,
    baseline_comparisons,
    ceilings,
    curve_anova,
    curve_means,
    mixed_anova,
    paired_test,
    size_comparisons,
)

HERE = Path(__file__).parent
SCORES = pd.read_csv(HERE / "curves.csv", dtype={"size": str})
R = {
    name: pd.DataFrame(table)
    for name, table in json.loads((HERE / "expected.json").read_text("utf-8")).items()
}
PANEL = SCORES.query("corpus == 'en' and domain == 'people'")
CURVE = ["corpus", "domain", "system"]


def assert_as_afex(ours, name):
    theirs = R[name].set_index("term")
    assert sorted(ours["term"]) == sorted(theirs.index)
    ours = ours.set_index("term").loc[theirs.index, theirs.columns]
    np.testing.assert_allclose(ours.astype(float), theirs, rtol=1e-7)


@pytest.mark.parametrize(
    ("name", "rows", "measure"),
    [
        ("overall", SCORES, "dice"),
        ("accuracy", SCORES, "exact"),
        ("panel", PANEL, "dice"),
        ("alone", PANEL.query("system == 'ia'"), "dice"),
    ],
)
def test_the_mixed_anova_matches_afex(name, rows, measure):
    assert_as_afex(curve_anova(rows, measure), name)


def test_what_only_one_panel_has_is_left_out_of_the_overall_anova():
    unpaired = PANEL.query("item == 'people1'").assign(item="people99", dice=0.0)
    size = PANEL.query("size == '5'").assign(size="7", dice=0.0)
    rows = pd.concat([SCORES, unpaired, size, PANEL.assign(domain="cars", dice=0.0)])
    assert_as_afex(curve_anova(rows, "dice"), "overall")


def test_an_incomplete_subject_is_refused():
    rows = PANEL.query("not (item == 'people1' and size == '5')")
    with pytest.raises(NotEstimable, match="lacks a value"):
        mixed_anova(rows, "dice", "item", ["size"], ["system"])


def test_flat_curves_have_no_f_for_size():
    flat = PANEL.assign(dice=PANEL.groupby(["system", "item"])["dice"].transform("first"))
    table = curve_anova(flat, "dice").set_index("term")
    assert table.loc["size", ["f", "p", "gg_p", "hf_p"]].isna().all()
    assert table.loc["algorithm", "f"] > 0
    assert set(ceilings(flat).query("measure == 'dice'")["lsd"]) == {"1"}


def test_paired_tests_and_ceilings_match_r():
    both = R["paired"].merge(
        size_comparisons(SCORES).query("measure == 'dice'"), on=[*CURVE, "size"]
    )
    assert len(both) == 24
    for column in ("t", "p", "bonferroni_p"):
        np.testing.assert_allclose(both[f"{column}_y"], both[f"{column}_x"], rtol=1e-7)
    ours = ceilings(SCORES).query("measure == 'dice'").set_index(CURVE)
    for curve, tests in R["paired"].groupby(CURVE):
        for method, p in (("lsd", "p"), ("bonferroni", "bonferroni_p")):
            assert ours.loc[curve, method] == [*tests["size"][tests[p] >= 0.05], "all"][0]
    assert (ours["lsd"] != ours["bonferroni"]).any()


def test_a_curve_that_never_levels_off_has_all_as_its_ceiling():
    rising = PANEL.assign(dice=PANEL["dice"] + (PANEL["size"] == "all"))
    limits = ceilings(rising).query("measure == 'dice'")
    assert set(limits["lsd"]) == set(limits["bonferroni"]) == {"all"}


def test_paired_test_without_variation():
    assert paired_test([0.1 + 0.2, 1], [0.3, 1])["p"] == 1
    assert paired_test([1, 2], [0, 1])["p"] == 0
    assert np.isnan(paired_test([1], [0])["p"])


def test_baselines_are_paired_by_item_whatever_the_order_of_rows():
    final = PANEL.query("system == 'ia' and size == 'all'")
    baseline = final.assign(system="greedy", size=None).iloc[::-1]
    ours = baseline_comparisons(pd.concat([PANEL, baseline]))
    ours = ours.query("system == 'ia' and measure == 'dice' and size != 'all'")
    theirs = R["paired"].query("corpus == 'en' and domain == 'people' and system == 'ia'")
    np.testing.assert_allclose(ours["t"], theirs["t"], rtol=1e-7)


def test_means_and_their_range_over_samples():
    rows = PANEL.query("system == 'ia' and size == '1'")
    samples = [rows["dice"][rows["sample"] == k].mean() for k in (1, 2)]
    point = curve_means(PANEL).query("system == 'ia' and size == '1'").iloc[0]
    assert point["dice"] == pytest.approx(rows["dice"].mean())
    assert [point["dice_low"], point["dice_high"]] == pytest.approx(sorted(samples))
