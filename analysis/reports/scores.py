"""The report of `refexp evaluate`: Tables 2 to 5 and Figure 3 of Belz and Gatt (2007)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from ..render.charts import rows_height
from ..render.descriptive import FEWEST_TO_HEADLINE, over_systems
from ..render.figures import Plot
from ..render.numbers import Words, bounded, count, decimals, listing, p_value, percent, text, whole
from ..render.page import Block, Finding, Note, Page, Section
from ..render.tables import Table, partial_counts
from ..stats.correlation import correlations
from ..stats.scores import dice_by_domain, system_means, text_means
from . import plots
from .comparisons import over_items, over_scenes
from .wording import Origins, provenance
from .words import words_blocks

SYSTEM = {"system": ("System", text)}
CORRELATES = Words(
    minimal="Minimal, counting type",
    minimal_without_type="Minimal, not counting type",
    development_dice="Development Dice",
)


@dataclass(frozen=True)
class ScoredSystems:
    """Tables with the columns of scores.csv, and how they came about."""

    scores: pd.DataFrame
    borrowed: pd.DataFrame  # where a system only repeats its sibling: for overall means alone
    development: pd.DataFrame  # empty without a development set
    unseen: pd.DataFrame  # the test items again, after training on other scenes only
    why_no_unseen: str  # if that is empty
    pooled: pd.DataFrame  # corpus_bleu and corpus_chrf, by system
    overlap: Mapping[str, float | None]  # test_items, training_items, same_scene, same_speaker
    corpus: str
    method: str  # such as "5-fold cross-validation by items"
    origins: Origins
    informed: Sequence[str]  # the systems that know the speaker and the condition
    copying: Sequence[str]  # the systems that repeat the references
    signature: Mapping[str, object]

    @property
    def overall(self) -> pd.DataFrame:
        return pd.concat([self.scores, self.borrowed], ignore_index=True)

    def summary(self) -> pd.DataFrame:
        """`system_means`, with unseen_scene_dice, development_dice and the text metrics."""
        table = system_means(self.overall)
        for name, rows in (("unseen_scene", self.unseen), ("development", self.development)):
            means = rows["dice"].astype(float).groupby(rows["system"]).mean()
            table[f"{name}_dice"] = means.reindex(table["system"]).to_numpy()
        return table.join(text_means(self.overall).join(self.pooled), on="system")


def scores_page(scored: ScoredSystems) -> Page:
    """The whole report. A section that lacks its data says so."""
    report = _Report(scored)
    sections = [
        Section("Overview", report.overview()),
        Section("Likeness to the references", report.likeness()),
        Section("Likeness in words", report.words()),
        Section("What the test set shares with training", report.sharing()),
        Section("Uniqueness and minimality", report.minimality()),
        Section("Development against test", report.development()),
    ]
    rows = scored.overall
    nouns = {"Systems": "system", "Test items": "item", "Scenes": "scene", "Domains": "domain"}
    return Page(
        f"Attribute selection on {scored.corpus}",
        f"{scored.method[0].upper()}{scored.method[1:]}.",
        report.findings,
        sections,
        facts={label: whole(rows[column].nunique()) for label, column in nouns.items()},
        signature=scored.signature,
        mark=scored.origins.mark,
        warnings=provenance(scored.origins, scored.informed, scored.copying),
    )


class _Report:
    """Each method gives a section's blocks, and adds what it found to `findings`."""

    def __init__(self, scored: ScoredSystems) -> None:
        self.scored, self.systems = scored, scored.summary()
        self.ranked = self.systems.dropna(subset="dice")
        self.rivals = self.ranked[~self.ranked["system"].isin(scored.copying)]
        self.findings: list[Finding] = []

    def overview(self) -> list[Block]:
        shown = SYSTEM | {
            "items": ("Items", whole),
            "dice": ("Dice", bounded),
            "unseen_scene_dice": ("Dice, unseen scenes", bounded),
            "masi": ("MASI", bounded),
            "exact": ("Exact", percent),
            "unique": ("Unique", percent),
            "minimal": ("Minimal", percent),
        }
        caption = "Mean scores on the test items. Several references to an item are averaged."
        blocks: list[Block] = [
            "The analyses are those of Belz and Gatt (2007), called the paper below. Dice and MASI "
            "measure overlap with a reference, from 0 to 1, and an exact description has just its "
            "attributes. A unique one fits the target alone, and a minimal one is also as short "
            "as possible.",
            Table("systems", caption, self.systems, partial_counts(shown, self.systems)),
        ]
        if len(phrases := self.systems.loc[self.systems["unique"].isna(), "system"]):
            blocks.append(
                Note(f"Phrases without attribute sets have none of these: {listing(phrases)}.")
            )
        if self.ranked.empty:
            claim = "There is no Dice score, which needs both references and attribute sets."
            self.findings.append(Finding(claim))
        else:
            self._name_the_best()
        return blocks

    def _name_the_best(self) -> None:
        dice = self.ranked.set_index("system")["dice"]
        apart = [*self.scored.informed, *self.scored.copying]
        if not (rest := dice.drop(apart, errors="ignore")).empty:
            best = listing(rest.index[rest > rest.max() - 1e-12])
            feat = "came closest to the references, with" if len(rest) > 1 else "scored"
            scored = self.ranked.set_index("system")["dice_items"][rest.index[0]]
            aside = f"That is the mean over {whole(scored)} items."
            aside += f" This leaves aside {listing(apart)}." if apart and len(rest) > 1 else ""
            self.findings.append(Finding(f"{best} {feat} Dice {bounded(rest.max())}.", aside))
        self.findings += [
            Finding(f"{name} scored Dice {bounded(dice[name])}, with information that others lack.")
            for name in self.scored.informed
        ]

    def likeness(self) -> list[Block]:
        if self.ranked.empty:
            return [Note("There is no Dice score, so there is nothing to compare.")]
        scored = self.scored
        caption = "Dice with the references, overall and by domain (the paper's Table 4)."
        if not scored.borrowed.empty:
            caption += " At a dash, a system only repeats its sibling, whose score counts overall."
        blocks, found = over_scenes(scored.overall, scored.copying)
        if len(self.rivals) > 1:
            self.findings.append(found)
        table = _dice_table("dice", caption, scored.scores, scored.borrowed)
        return [table, *blocks, *over_items(scored.scores, scored.overall)]

    def words(self) -> list[Block]:
        blocks, found = words_blocks(self.systems, self.scored.copying)
        self.findings += found
        return blocks

    def sharing(self) -> list[Block]:
        scored, overlap = self.scored, self.scored.overlap
        shown = {
            "test_items": ("Test items", whole),
            "training_items": ("Training items, per fold", whole),
            "same_scene": ("Scene seen in training", percent),
            "same_speaker": ("Speaker seen in training", percent),
        }
        caption = "The share of test items whose scene, or speaker, occurs in their training set."
        blocks: list[Block] = [Table("overlap", caption, pd.DataFrame([overlap]), shown)]
        if not overlap["training_items"]:
            self.findings.append(Finding("There were no references for any system to learn from."))
            return blocks
        if not overlap["same_scene"]:
            self.findings.append(Finding("No test item shows a scene that was seen in training."))
            return [*blocks, "Every test scene is unseen, so the two Dice scores are the same."]
        claim = f"{percent(overlap['same_scene'])} of the test items show a scene seen in training."
        both = self.ranked.dropna(subset="unseen_scene_dice")
        if both.empty:
            self.findings.append(Finding(claim))
            return [*blocks, Note(f"There is no score on unseen scenes. {scored.why_no_unseen}")]
        fall = both["dice"] - both["unseen_scene_dice"]
        most = both.loc[[fall.idxmax()]].iloc[0]
        evidence = "No system scores lower on unseen scenes."
        if fall.max() > 0:
            evidence = (
                f"On unseen scenes {most['system']} falls furthest, from {bounded(most['dice'])} "
                f"to {bounded(most['unseen_scene_dice'])}."
            )
        self.findings.append(Finding(claim, evidence))
        caption = (
            "Dice under the usual split, and on the same items after training on other scenes "
            "only. Their speakers may still occur in training."
        )
        draw = partial(plots.seen_and_unseen, systems=both)
        return [
            *blocks,
            Plot("unseen_scenes", caption, draw, rows_height(len(both)) + 0.3),
            replace(
                _dice_table("unseen_scenes", "Dice on unseen scenes, by domain.", scored.unseen),
                folded=True,
            ),
        ]

    def minimality(self) -> list[Block]:
        judged = self.systems.dropna(subset="unique")
        if judged.empty:
            return [Note("Uniqueness and minimality need attribute sets.")]
        failing = judged.loc[judged["unique"] < 1, ["system", "unique"]].to_numpy()
        if len(failing):
            claim = f"{count(len(failing), 'system')} did not always identify the target."
            shares = listing(f"{name} {percent(share)}" for name, share in failing)
            self.findings.append(Finding(claim, f"Unique descriptions: {shares}."))
        else:
            self.findings.append(Finding("Every attribute set fits its target and nothing else."))
        shown = SYSTEM | {
            "items": ("Items", whole),
            "unique": ("Unique", percent),
            **{name: (CORRELATES[name], percent) for name in ("minimal_without_type", "minimal")},
        }
        table = judged.sort_values("minimal_without_type", ascending=False, kind="stable")
        caption = "Unique and minimal descriptions (the paper's Table 3, which seems to omit type)."
        # The documented columns come first.
        scores = [name for name in shown if name != "items"]
        table = table[[*scores, "items", "unique_items", "minimal_items"]]
        blocks: list[Block] = [Table("minimality", caption, table, partial_counts(shown, table))]
        if (table["minimal_items"] < table["unique_items"]).any():
            blocks.append(
                Note("Minimality is not defined for a description with a relation: see the counts.")
            )
        if len(self.rivals.dropna(subset="minimal")) < 2:
            return [*blocks, Note("Minimality against Dice needs two systems with both scores.")]
        caption = "Minimality against Dice (the paper's Figure 3)."
        plot = Plot(
            "minimality", caption, partial(plots.minimality_and_dice, systems=self.rivals), 5.2
        )
        table, test = self._correlations("minimal_without_type", "minimal")
        return [*blocks, *self._describe("minimality and Dice", test), plot, table]

    def development(self) -> list[Block]:
        if self.systems["development_dice"].isna().all():
            return ["There are no development scores. The holdout split (60/20/20) gives them."]
        caption = "Dice on the development set (the paper's Table 2)."
        blocks: list[Block] = [_dice_table("development", caption, self.scored.development)]
        table, test = self._correlations("development_dice")
        if pd.isna(test["r"]):
            return [*blocks, Note("A correlation needs three systems whose scores differ.")]
        draw = partial(plots.development_and_test, systems=self.rivals)
        plot = Plot("development", "Development against test Dice.", draw, 5.2)
        return [*blocks, *self._describe("development and test Dice", test), plot, table]

    def _describe(self, what: str, correlation: pd.Series) -> list[str]:
        if pd.isna(correlation["r"]):
            return []
        found = over_systems(what, correlation)
        if correlation["n"] >= FEWEST_TO_HEADLINE:
            self.findings.append(found)
        return [f"{found.claim} {found.evidence}"]

    def _correlations(self, *columns: str) -> tuple[Table, pd.Series]:
        """Each column's correlation with Dice over systems, and the first one's row."""
        frame = pd.concat([correlations(self.rivals, [x, "dice"]) for x in columns])
        shown = {
            "x": ("Score", CORRELATES),
            "n": ("Systems", whole),
            "r": ("r", bounded),
            "low": ("95% from", bounded),
            "high": ("to", bounded),
            "p": ("p", p_value),
        }
        aside = "".join(f" It leaves out {name}." for name in self.scored.copying)
        caption = f"Pearson's correlation with test Dice; p takes systems as independent.{aside}"
        return Table("correlations", caption, frame, shown), frame.iloc[0]


def _dice_table(
    name: str, caption: str, scores: pd.DataFrame, borrowed: pd.DataFrame | None = None
) -> Table:
    shown = SYSTEM | {"dice": ("Overall", bounded), "sd": ("SD", decimals(2))}
    for domain in sorted(scores["domain"].unique()):
        shown |= {f"dice_{domain}": (domain, bounded), f"sd_{domain}": ("SD", decimals(2))}
    return Table(name, caption, dice_by_domain(scores, borrowed), shown)
