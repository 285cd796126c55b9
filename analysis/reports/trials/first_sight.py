"""A listener who has met a scene before may find its target without reading the phrase."""

import pandas as pd

from ...render.numbers import count, percent, text
from ...render.page import Block, Finding, Note, Section
from .findings import findings
from .measures import all_measures
from .models import contrast_columns, mean_columns, measure_table
from .verdicts import Verdict, Verdicts

TITLE = "First sight of a scene"
FEWEST_REPEATS = 0.1  # as a share of trials; the items that pad a Latin square are fewer


def mark_first_sight(tidy: pd.DataFrame) -> pd.DataFrame:
    """Add `first_sight`, before any exclusion: a trial that is left out was still seen."""
    seen = tidy.duplicated(["participant", "scene" if "scene" in tidy else "item"])
    return tidy.assign(first_sight=~seen)


def at_first_sight(trials: pd.DataFrame) -> pd.DataFrame | None:
    """The trials with only those measurements, if scenes repeat and the order is known."""
    if not _repeat(trials) or "position" not in trials:
        return None
    if trials["position"][trials["outcome"] != "empty"].isna().any():  # those were not shown
        return None
    columns = [measure.column for measure in all_measures(trials)]
    return trials.assign(**{name: trials[name].where(trials["first_sight"]) for name in columns})


def _repeat(trials: pd.DataFrame) -> bool:
    return 1 - trials["first_sight"].mean() >= FEWEST_REPEATS


def first_sight_section(
    trials: pd.DataFrame, verdicts: Verdicts | None
) -> tuple[list[Section], list[Finding]]:
    """No section, unless scenes repeat."""
    if not _repeat(trials):
        return [], []
    first = trials["first_sight"]
    repeats = f"In {percent(1 - first.mean())} of the trials the person had met the scene before."
    if verdicts is None:
        note = Note(f"{repeats} The data do not give the order, so first sight is unknown.")
        return [Section(TITLE, [note])], []
    found = findings(verdicts)
    blocks: list[Block] = [
        f"{repeats} Remembering its target can shrink a difference. Here the same "
        f"models use only the {count(int(first.sum()), 'trial')} on which a person met a scene for "
        "the first time in the main trials. With fewer trials, a difference is harder to find.",
        *(f"At first sight: {one.claim} {one.evidence}" for one in found),
    ]
    for verdict in (one for one in verdicts.values() if isinstance(one, Verdict)):
        measure, of = verdict.measure, f"{verdict.measure.noun} at first sight of a scene"
        means, pairs = f"Model estimates of {of}.", f"All pairs' {of}, with Tukey's adjustment."
        contrasts = (verdict.model.effects or verdict.model).contrasts
        blocks += [
            measure_table("first_sight", means, verdict, verdict.means, mean_columns(measure)),
            measure_table(
                "first_sight_contrasts",
                pairs,
                verdict,
                contrasts,
                {"term": ("Term", text)} | contrast_columns(measure),
            ),
        ]
    evidence = f"At first sight, on {count(int(first.sum()), 'trial')}: "
    evidence += " ".join(one.claim for one in found)
    return [Section(TITLE, blocks)], [Finding(repeats, evidence)]
