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


def words_blocks(
    systems: pd.DataFrame, copying: Sequence[str]
) -> tuple[list[Block], list[Finding]]:
    table = systems[systems["text_items"] > 0].sort_values("chrf", ascending=False, kind="stable")
    if table.empty:
        return [Note("Text metrics need phrases, and references in words.")], []
    caption = (
        "Each phrase's likeness to the words of its references, averaged over items. A lower edit "
        "distance is closer. The last two take a system's phrases as one text."
    )
    blocks: list[Block] = [
        Table("text_metrics", caption, table[[*SHOWN]], SHOWN),
        signatures(TEXT_METRICS),
    ]
    most, findings = table["text_items"].max(), []
    if len(fewer := systems.loc[systems["text_items"] < most, "system"]):
        why = "The lexicon lacks words for some descriptions, so these have fewer items"
        blocks.append(Note(f"{why}: {listing(fewer)}."))
    rivals = table[(table["text_items"] == most) & ~table["system"].isin(copying)]
    if len(rivals):
        best = rivals[rivals["chrf"] > rivals["chrf"].max() - 1e-9]
        feat = "came closest in words, with" if len(rivals) > 1 else "scored"
        claim = f"{listing(best['system'])} {feat} chrF {FORMATS['chrf'](best['chrf'].max())}."
        findings.append(Finding(claim, f"That is the mean over {count(most, 'item')}."))
    return blocks, findings


def signatures(metrics: Iterable[str]) -> Table:
    frame = pd.DataFrame([(n, SIGNATURES[n]) for n in metrics], columns=["metric", "signature"])
    caption = "The settings of the text metrics. Corpus BLEU has eff:no."
    shown = {"metric": ("Metric", text), "signature": ("Signature", text)}
    return Table("signatures", caption, frame, shown, folded=True)
