"""The report of a study in which people describe: lengths, times, and what they mention."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ...errors import InputError
from ...files.output import output_folder
from ...frozen.factors import cell_name
from ..columns import BETWEEN_NAMES, USABLE, factor_column
from ..dataset import Dataset, StudyRecord, is_marked
from ..exclusions import UNCOUNTED
from ..render.charts import label_rows, rows_height, short_label
from ..render.figures import COLOURS, Plot
from ..render.numbers import count, decimals, listing, percent, text, whole
from ..render.page import Block, Finding, Note, Page, Section, write_page
from ..render.tables import Table
from ..rules import ExclusionRules
from ..stats.speakers import by_speaker
from .wording import MARKS

MEASURES = {
    "length": "Words",
    "characters": "Characters",
    "first_key_ms": "To the first key (s)",
    "rt_ms": "To the end (s)",
}
TIMES = ["first_key_ms", "rt_ms"]
MOST_DRAWN = 30  # attributes


def write_descriptions_report(dataset: Dataset, out: Path, rules: ExclusionRules) -> Path:
    assert dataset.study
    with output_folder(out, "report") as folder:
        write_page(_compose(dataset, dataset.study, rules), folder)
    return out / "report.html"


def _compose(dataset: Dataset, study: StudyRecord, rules: ExclusionRules) -> Page:
    stored = dataset.trials[dataset.trials["role"] == "main"]
    trials = _usable(stored, dataset.crossed, rules)
    measured = pd.concat(
        by_speaker(trials, name, ["condition"]).assign(measure=name) for name in MEASURES
    )
    annotated = trials[trials["confirmed"].notna()]
    unconfirmed = int((annotated["confirmed"] == 0).sum())
    marks = [MARKS["simulated"]] * is_marked(trials, "simulated")
    if unconfirmed:
        caution = (
            f"The counts of mentions rest on {count(len(annotated), 'annotation')}, of which "
            f"{unconfirmed:,} are a program's proposals that nobody has confirmed."
        )
        marks.append((MARKS["unconfirmed_references"][0], caution))
    mentions = _mentions(annotated) if len(annotated) else None
    speakers = trials["participant"].nunique()
    planned = study.design.counts.lists * study.repeats
    gap = f"Only {speakers:,} of the {planned:,} planned speakers are in the analysis."
    return Page(
        title=study.design.name,
        subtitle="How did people describe the marked things?",
        findings=_findings(measured, mentions),
        sections=[
            Section("Lengths and times", [_measures_table(measured)]),
            Section("What is mentioned", _mention_blocks(annotated, mentions)),
            Section("Speakers", [_flow(stored, trials)]),
            Section("Method", _method(study, rules)),
        ],
        facts={
            "Speakers": whole(speakers),
            "Scenes": whole(trials["scene"].nunique()),
            "Descriptions": whole(len(trials)),
            "Pasted": whole(trials["pasted"].sum()),
            "Annotations confirmed": percent(annotated["confirmed"].mean()),
        },
        signature={"design": study.design_hash[:16], "seed": study.design.seed},
        mark=", ".join(mark for mark, _ in marks).capitalize(),
        warnings=[warning for _, warning in marks] + [gap] * (speakers < planned),
    )


def _usable(stored: pd.DataFrame, factors: Sequence[str], rules: ExclusionRules) -> pd.DataFrame:
    """With their `condition`, and with times in seconds. A flag spoils only the time."""
    columns = [factor_column(name) for name in factors]
    if lacking := [name for name in columns if name not in stored]:
        raise InputError(f"The study's table has no column '{lacking[0]}'.")
    trials = stored[stored["status"].isin(USABLE)].copy()
    if trials.empty:
        raise InputError("No run counts yet, so there is nothing to analyse.")
    numbers = [*MEASURES, "pasted", "confirmed", "unique"]
    trials[numbers] = trials[numbers].astype(float)
    is_flagged = trials["flags"].fillna("").ne("") & rules.drop_flagged
    trials[TIMES] = trials[TIMES].mask(is_flagged | (trials["rt_ms"] < rules.min_rt_ms)) / 1000
    return trials.assign(condition=[cell_name(row) for row in trials[columns].to_numpy()])


def _measures_table(measured: pd.DataFrame) -> Table:
    one = decimals(1)
    shown = {"measure": ("Measure", text), "condition": ("Condition", text)}
    shown |= {"speakers": ("Speakers", whole), "n": ("Descriptions", whole)}
    shown |= {"mean": ("Mean", one), "low": ("95% from", one), "high": ("to", one)}
    table = measured.assign(measure=measured["measure"].map(MEASURES))
    caption = "Means of the speakers' means, with intervals over speakers, and the median of all."
    return Table("lengths_and_times", caption, table, shown | {"median": ("Median", one)})


def _mentions(annotated: pd.DataFrame) -> pd.DataFrame:
    """A row for each attribute, condition, and one of the measures `mentioned` and `redundant`."""
    kinds = ["mentioned", "redundant"]
    chances = pd.DataFrame(
        [
            (person, condition, name, *(name in one.split(BETWEEN_NAMES) for one in said))
            for person, condition, possible, *said in annotated[
                ["participant", "condition", "mentionable", *kinds]
            ]
            .fillna("")
            .itertuples(index=False)
            for name in possible.split(BETWEEN_NAMES)
        ],
        columns=["participant", "condition", "attribute", *kinds],
    ).astype(dict.fromkeys(kinds, float))
    table = pd.concat(
        by_speaker(chances, kind, ["attribute", "condition"], is_share=True).assign(measure=kind)
        for kind in kinds
    )
    overall = chances.groupby("attribute")["mentioned"].mean()
    ranked = table.assign(rank=-table["attribute"].map(overall))
    return ranked.sort_values(["measure", "rank", "attribute"], kind="stable").drop(
        columns=["rank", "median"]
    )


def _mention_blocks(annotated: pd.DataFrame, mentions: pd.DataFrame | None) -> list[Block]:
    if mentions is None:
        return [Note("Things in photographs have no attributes, so there are none to count.")]
    shares = {
        "mean": ("Share", percent),
        "low": ("95% from", percent),
        "high": ("to", percent),
    }
    shown = {"attribute": ("Attribute", text), "condition": ("Condition", text), "n": ("Of", whole)}
    captions = {
        "mentioned": "How often an attribute or a relation is mentioned, where the target has it.",
        "redundant": "How often an attribute is mentioned though the rest fits only the target.",
    }
    whole_ones = annotated.assign(overspecified=annotated["redundant"].fillna("").ne("") * 1.0)
    kinds = {"unique": "Fits only the target", "overspecified": "Has something redundant"}
    quality = pd.concat(
        by_speaker(whole_ones, name, ["condition"], is_share=True).assign(measure=words)
        for name, words in kinds.items()
    ).drop(columns="median")
    rows = min(MOST_DRAWN, mentions["attribute"].nunique())
    height = rows_height(rows * max(1, round(0.7 * mentions["condition"].nunique()))) + 0.4
    return [
        Plot(
            "attributes",
            "How often each attribute is mentioned, and is redundant, with 95% intervals.",
            lambda figure: _draw(figure, mentions),
            height,
        ),
        *(
            Table("attributes", caption, mentions[mentions["measure"] == kind], shown | shares)
            for kind, caption in captions.items()
        ),
        Table(
            "descriptions",
            "Whole descriptions, by their annotations.",
            quality,
            {"measure": ("Description", text), "condition": shown["condition"], "n": shown["n"]}
            | shares,
        ),
    ]


def _draw(figure: Figure, mentions: pd.DataFrame) -> None:
    names = list(mentions["attribute"].unique()[:MOST_DRAWN])
    conditions = list(mentions["condition"].unique())
    shifts = (np.arange(len(conditions)) + 0.5) / len(conditions) * 0.7 - 0.35
    panels = figure.subplots(1, 2)
    for axes, (kind, part) in zip(panels, mentions.groupby("measure"), strict=True):
        rows = label_rows(axes, names if axes is panels[0] else [""] * len(names))
        for at, condition in enumerate(conditions):
            own = part[part["condition"] == condition].set_index("attribute").reindex(names)
            colour, heights = COLOURS[at % len(COLOURS)], rows + shifts[at]
            axes.hlines(
                heights, 100 * own["low"], 100 * own["high"], color=colour, alpha=0.4, lw=2.5
            )
            label = short_label(condition)
            axes.plot(100 * own["mean"], heights, "osD^v"[at % 5], color=colour, label=label)
        axes.set(xlim=(-3, 103), xlabel="% of descriptions", title=str(kind).capitalize())
    if len(conditions) > 1:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)


def _findings(measured: pd.DataFrame, mentions: pd.DataFrame | None) -> list[Finding]:
    means = measured.pivot(index="condition", columns="measure", values="mean")
    found, means = [], means.reindex(columns=[*MEASURES])
    for condition, mean in means.iterrows():
        whose = f"With “{condition}”, descriptions" if len(means) > 1 else "Descriptions"
        took = f", and took {mean['rt_ms']:.1f} s" if pd.notna(mean["rt_ms"]) else ""
        evidence = ""
        if mentions is not None:
            top = mentions[
                (mentions["condition"] == condition) & (mentions["measure"] == "mentioned")
            ]
            often = top[top["mean"] > 0].nlargest(4, "mean")[["attribute", "mean"]].to_numpy()
            shares = [f"{name} ({percent(share)})" for name, share in often]
            evidence = f"Most mentioned: {listing(shares or ['nothing'])}."
        words = decimals(1)(mean["length"])
        found.append(Finding(f"{whose} had {words} words on average{took}.", evidence))
    return found


def _flow(stored: pd.DataFrame, trials: pd.DataFrame) -> Table:
    steps = {"Stored": stored}
    steps |= {
        f"Left out: {why.lower()}": stored[stored["status"] == status]
        for status, why in UNCOUNTED.items()
        if status not in USABLE
    }
    steps |= {"Analysed": trials, "Of those, with a time": trials[trials["rt_ms"].notna()]}
    steps["Of those analysed, pasted"] = trials[trials["pasted"] == 1]
    table = pd.DataFrame(
        [
            (step, len(part), part["participant"].nunique())
            for step, part in steps.items()
            if len(part)
        ],
        columns=["step", "descriptions", "speakers"],
    )
    shown = {
        "step": ("Step", text),
        "descriptions": ("Descriptions", whole),
        "speakers": ("Speakers", whole),
    }
    return Table("flow", "From what was stored to what was analysed.", table, shown)


def _method(study: StudyRecord, rules: ExclusionRules) -> list[Block]:
    design = study.design
    crossed = [factor.summary for factor in design.factors if len(factor.levels) > 1]
    dropped = "flagged trials and those" if rules.drop_flagged else "trials"
    return [
        f"Each speaker typed a description of the marked thing in {design.counts.trials} of "
        f"{count(len(design.main_items), 'item')} from {design.corpus}, in an order of "
        "their own, for someone who could not see the mark. There was no time limit."
        + (f" The design crossed {listing(crossed)}." if crossed else ""),
        f"Times run from the scene's onset. They leave out {dropped} under {rules.min_rt_ms:g} "
        "ms. Words are what stands between spaces. An attribute is redundant where the "
        "description fits only the target, and would still do so without it; this counts the type "
        "too. Intervals are t intervals over speakers' means, and take the scenes as given. "
        "That of a share is no narrower than Wilson's.",
    ]
