"""How like the references' words the systems' phrases are."""

from collections.abc import Iterable, Sequence

import pandas as pd

from ..columns import SIGNATURES, TEXT_METRICS
from ..render.numbers import bounded, count, decimals, listing, text, whole
from ..render.page import Block, Finding, Note
from ..render.tables import Columns, Table

FORMATS = {"bleu": decimals(1), "chrf": decimals(1), "rouge_l": bounded}
SHOWN: Columns = {
    "system": ("System", text),
    "text_items": ("Items", whole),
    **{name: (title, FORMATS.get(name, decimals(2))) for name, title in TEXT_METRICS.items()},
    "corpus_bleu": ("Corpus BLEU", decimals(1)),
    "corpus_chrf": ("Corpus chrF", decimals(1)),
}
EXPLANATION = (
    "These metrics compare each phrase with the words that speakers used. Where a system only "
    "chooses attributes, the lexicon puts them into words, so its wording counts too. BLEU (0 to "
    "100) counts shared runs of words, and chrF (0 to 100) of letters. ROUGE-L (0 to 1) finds the "
    "most words that come in the same order, and CIDEr (0 to 10) gives rare words more weight. "
    "Higher is closer, except for edit distance, the number of words to change. The two corpus "
    "scores take all of a system's phrases as one text, as most papers do. No difference here is "
    "tested, so a small lead may be chance."
)


def words_blocks(
    systems: pd.DataFrame, copying: Sequence[str]
) -> tuple[list[Block], list[Finding]]:
    table = systems[systems["text_items"] > 0].sort_values("chrf", ascending=False, kind="stable")
    if table.empty:
        return [Note("Text metrics need phrases, and references in words.")], []
    caption = "Mean scores against the words of the references, with the highest chrF first."
    blocks: list[Block] = [
        EXPLANATION,
        Table("text_metrics", caption, table[[*SHOWN]], SHOWN),
        signatures(TEXT_METRICS),
    ]
    most, findings = table["text_items"].max(), []
    if len(fewer := systems.loc[systems["text_items"] < most, "system"]):
        why = "The lexicon lacks words for some descriptions, so these have fewer items"
        blocks.append(Note(f"{why}: {listing(fewer)}."))
    rivals = table[(table["text_items"] == most) & ~table["system"].isin(copying)]
    if len(rivals):
        findings.append(_finding(rivals.set_index("system"), most))
    return blocks, findings


def _finding(rivals: pd.DataFrame, items: int) -> Finding:
    closeness = rivals[[*TEXT_METRICS]].assign(edit_distance=-rivals["edit_distance"])
    leads = closeness > closeness.max() - 1e-9
    best = rivals.index[leads["chrf"]]
    feat = "came closest in words, with" if len(rivals) > 1 else "scored"
    evidence = f"That is the mean over {count(items, 'item')}."
    others: dict[str, list[str]] = {}  # the metrics by which other systems lead
    for name, title in TEXT_METRICS.items():
        if leads[name].any() and not leads.loc[best, name].any():
            others.setdefault(listing(rivals.index[leads[name]]), []).append(title)
    if others:
        leaders = "; ".join(f"{who} by {listing(titles)}" for who, titles in others.items())
        evidence += f" Other metrics favour others: {leaders}."
    return Finding(
        f"{listing(best)} {feat} chrF {FORMATS['chrf'](rivals['chrf'].max())}.", evidence
    )


def signatures(metrics: Iterable[str]) -> Table:
    frame = pd.DataFrame([(n, SIGNATURES[n]) for n in metrics], columns=["metric", "signature"])
    caption = "The text metrics' settings, in sacreBLEU's notation. Corpus BLEU has eff:no."
    shown = {"metric": ("Metric", text), "signature": ("Signature", text)}
    return Table("signatures", caption, frame, shown, folded=True)
