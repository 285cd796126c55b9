"""How like people's a model listener's answers are."""

import numpy as np
import pandas as pd
from scipy.stats import kendalltau, rankdata

from .prediction import FEWEST_SYSTEMS


def agreement(trials: pd.DataFrame, right: pd.Series) -> dict[str, float]:
    """`right` says for each of people's trials whether the model was right about its phrase.

    Gives the trials that both have, each one's success, the share on which they agree, Cohen's
    kappa, and the rank correlations between the two's success by system.
    """
    both = trials[["system", "success"]].assign(model=right).dropna()
    people, model = both["success"], both["model"]
    same = (people * model + (1 - people) * (1 - model)).mean()
    chance = people.mean() * model.mean() + (1 - people.mean()) * (1 - model.mean())
    systems = both.groupby("system", observed=True).mean().round(12)
    rho = tau = np.nan
    if len(systems) >= FEWEST_SYSTEMS and systems.nunique().min() > 1:
        rho = np.corrcoef(rankdata(systems, axis=0).T)[0, 1]
        tau = kendalltau(systems["success"], systems["model"])[0]
    signs = np.sign(systems.to_numpy()[:, None] - systems.to_numpy())
    alike = np.triu(signs[..., 0] == signs[..., 1], 1).sum()
    return {
        "trials": len(both),
        "success": model.mean(),
        "people_success": people.mean(),
        "agreement": same,
        "kappa": (same - chance) / (1 - chance) if chance < 1 else np.nan,
        "rho": rho,
        "tau": float(np.asarray(tau)),
        "pairs": len(systems) * (len(systems) - 1) // 2,
        "pairs_alike": int(alike),
    }
