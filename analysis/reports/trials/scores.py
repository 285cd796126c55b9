"""Do the automatic scores predict how people do?"""

import pandas as pd

from ...render.descriptive import FEWEST_TO_HEADLINE, over_systems
from ...render.numbers import Words, bounded, p_value, whole
from ...render.page import Block, Finding, Note, Section
from ...render.tables import Table
from ...stats.correlation import correlations
from .descriptives import system_summary
from .measures import ratings
from .plots import against_time_plot

NAMES = {
    "dice": "Dice",
    "masi": "MASI",
    "minimal": "Minimality",
    "length": "Length",
    "rt_ms": "Time",
    "reading_ms": "Reading time",
    "error": "Errors",
}
SHOWN = {
    "n": ("n", whole),
    "r": ("r", bounded),
    "low": ("95% from", bounded),
    "high": ("to", bounded),
    "p": ("p", p_value),
    "rho": ("ρ", bounded),
    "rho_low": ("95% from", bounded),
    "rho_high": ("to", bounded),
    "rho_p": ("p", p_value),
}


def correlations_section(trials: pd.DataFrame, noun: str) -> tuple[Section, list[Finding]]:
    """The section, and a finding if enough systems describe how Dice goes with time."""
    systems = system_summary(trials)
    names = Words(NAMES | {measure.column: measure.title for measure in ratings(trials)})
    columns = [name for name in names if name in systems]
    shown = {"x": ("Measure", names), "y": ("With", names)} | SHOWN
    # Rounding lets systems with the same descriptions tie, in whatever order they were summed.
    by_system = correlations(systems.round(12), columns)
    by_trial = correlations(trials.assign(error=1 - trials.get("correct", 0)), columns)
    blocks: list[Block] = [
        "These follow Belz and Gatt (2007): time-outs are missing, and every answer keeps its time."
    ]
    findings = []
    if "dice" not in systems:
        blocks.append(Note("The data hold no Dice scores, so they cannot be set against time."))
    else:
        dice = by_system.query("x == 'dice' and y == 'rt_ms'").iloc[0]
        if pd.isna(dice["r"]):
            blocks.append(
                Note(f"To correlate Dice with time takes three {noun}s that vary in both.")
            )
        else:
            found = over_systems("mean Dice and mean identification time", dice, noun)
            blocks.append(f"{found.claim} {found.evidence}")
            if dice["n"] >= FEWEST_TO_HEADLINE:
                findings.append(found)
        caption = f"Each {noun}'s likeness to the references, against its observed mean time."
        if systems[["dice", "rt_ms"]].notna().all(axis=1).any():
            blocks.append(against_time_plot("dice_time", caption, systems, "dice", "Mean Dice"))
    caption = "Pearson's r and Spearman's ρ between {}. No p-value is adjusted{}."
    by_trial_caption = caption.format("single trials", ", and trials are taken as independent")
    by_system_caption = caption.format(
        f"the {noun}s' means", f", and {noun}s are taken as independent, so p can be too small"
    )
    blocks += [
        Table("correlations", by_system_caption, by_system, shown),
        Table("correlations_by_trial", by_trial_caption, by_trial, shown, folded=True),
    ]
    return Section("Correlations", blocks), findings
