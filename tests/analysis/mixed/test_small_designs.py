"""With two systems and few items, the fit reaches lmerTest's optimum or a better one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from refexp.analysis import time_model
from refexp.analysis.mixed import models
from support.small_designs import DESIGNS, small_design

FULL = "log(rt_ms) ~ system + (system | participant) + (system | item)"


def test_random_small_designs_agree_with_lmertest(monkeypatch):
    """small_designs.R makes the expected values."""
    fits, fit_linear = [], models.fit_linear
    monkeypatch.setattr(models, "fit_linear", lambda *a: fits.append(fit_linear(*a)) or fits[-1])
    expected = pd.read_csv(Path(__file__).with_name("small_designs.csv"))
    assert len(expected) == DESIGNS >= 300
    same, some = 0, expected[::4]  # each takes a fit from up to four starts
    for theirs in some.itertuples():
        model, fit = time_model(small_design(theirs.seed)), fits.pop()
        assert model.formula == FULL
        gap = fit.deviance + fit.df * (1 + np.log(2 * np.pi)) - theirs.reml
        assert gap < 1e-4, theirs.seed
        if gap > -1e-4:
            same += 1
            assert model.test.statistic == approx(theirs.f, rel=0.005, abs=1e-4), theirs.seed
            assert model.test.df2 == approx(theirs.df, rel=0.02), theirs.seed
    assert same >= 0.9 * len(some)


@pytest.mark.parametrize(
    ("name", "df", "f"),
    [
        ("runaway-variance", 1.1, 33.52),
        ("no-fit", 80, 20.99),
        ("no-fit-three-items", 19, 123.2),
        ("row-order", 1.985, 22.968),  # with bobyqa; lmer's default optimiser stops short
    ],
)
def test_fits_that_ran_away_reach_the_optimum_in_any_row_order(cases, name, df, f):
    trials = pd.read_csv(cases / f"{name}.csv")
    for seed in range(3):
        model = time_model(trials.sample(frac=1, random_state=seed))
        assert (model.test.df2, model.test.statistic) == approx((df, f), rel=5e-3)
        assert model.variances["sd"].max() < 1
