import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from refexp.analysis import NotEstimable, anova, scene_anova, scene_pairs, system_means


def scores(rng, systems=4, scenes=13, speakers=24):
    """No system is better on average, but each suits some scenes."""
    system, scene, _ = np.indices((systems, scenes, speakers)).reshape(3, -1)
    dice = rng.normal(0.6, 0.1, (systems, scenes))[system, scene] + rng.normal(0, 0.2, len(scene))
    return pd.DataFrame({"system": system.astype(str), "scene": scene, "dice": dice})


def test_over_scenes_equal_systems_seldom_differ_though_over_items_they_do():
    studies = [scores(np.random.default_rng(seed)) for seed in range(150)]
    assert np.mean([scene_anova(one)["p_corrected"].item() < 0.05 for one in studies]) <= 0.07
    assert np.mean([anova(one, "dice")["p"].item() < 0.05 for one in studies]) > 0.4


def test_two_systems_get_the_paired_t_test_of_their_scene_means():
    rows = scores(np.random.default_rng(1), systems=2)
    means = rows.pivot_table("dice", "scene", "system")
    expected = stats.ttest_rel(means["0"], means["1"]).pvalue
    assert scene_anova(rows)["p_corrected"].item() == approx(expected)
    assert scene_pairs(rows)["p"].item() == approx(expected)


def test_one_scene_is_no_basis_for_a_test():
    with pytest.raises(NotEstimable, match="fewer than two scenes"):
        scene_anova(scores(np.random.default_rng(1), scenes=1))


def test_a_mean_says_how_many_items_it_rests_on():
    rows = pd.DataFrame({"system": "graph", "unique": 1, "minimal": [1, None, None]})
    rows = rows.assign(dice=[0.5, 0.7, None], masi=0, exact=0, minimal_without_type=rows["minimal"])
    counts = system_means(rows)[["items", "dice_items", "unique_items", "minimal_items"]]
    assert counts.to_numpy().tolist() == [[3, 2, 3, 1]]
