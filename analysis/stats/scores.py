"""The tables of Belz and Gatt (2007) on automatic scores, from the rows of scores.csv."""

import pandas as pd

from ..columns import TEXT_METRICS

SCORES = ["dice", "masi", "exact", "unique", "minimal", "minimal_without_type"]
COUNTED = ["dice", "unique", "minimal"]  # an item can lack references, attributes or a shortest set


def system_means(scores: pd.DataFrame) -> pd.DataFrame:
    """A row per system, the best Dice first: items, the mean of each score, and how many items
    that mean rests on: dice_items, unique_items and minimal_items."""
    values = scores[SCORES].astype(float).groupby(scores["system"], sort=False)
    table = values.mean()
    table.insert(0, "items", values.size())
    table = table.join(values.count()[COUNTED].add_suffix("_items"))
    return table.sort_values("dice", ascending=False, kind="stable").reset_index()


def text_means(scores: pd.DataFrame) -> pd.DataFrame:
    """A row per system: the mean of each text metric, and the text_items that have them."""
    values = scores[[*TEXT_METRICS]].astype(float).groupby(scores["system"], sort=False)
    return values.mean().assign(text_items=values["bleu"].count())


def dice_by_domain(scores: pd.DataFrame, borrowed: pd.DataFrame | None = None) -> pd.DataFrame:
    """A row per system, the best first: dice and sd, then dice_DOMAIN and sd_DOMAIN for each.

    `borrowed` rows count only overall, like the furniture rows of the paper's -PLUS systems.
    """

    def moments(rows: pd.DataFrame, suffix: str) -> pd.DataFrame:
        dice = rows["dice"].astype(float).groupby(rows["system"], sort=False)
        return pd.DataFrame({f"dice{suffix}": dice.mean(), f"sd{suffix}": dice.std()})

    overall = moments(pd.concat([scores, borrowed], ignore_index=True), "")
    domains = [moments(rows, f"_{domain}") for domain, rows in scores.groupby("domain")]
    table = pd.concat([overall, *domains], axis=1)
    return table.sort_values("dice", ascending=False, kind="stable").reset_index()
