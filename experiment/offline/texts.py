"""The systems' phrases in `evaluate`, and their likeness to the references' words."""

from contextlib import suppress

import numpy as np
import pandas as pd

from ...errors import InputError
from ...generation.scene import Corpus, Description, Item
from ...generation.scoring.evaluation import Wording
from ...generation.scoring.text import ScoredTexts, TextScores
from ...realiser.annotation.proposals import lexicon_of
from ...realiser.phrases import Realiser, sayable

UNSCORED = (np.nan,) * len(TextScores._fields)


def wording_for(corpus: Corpus) -> Wording:
    """Attributes are put in the references' language, where there are words to compare with."""
    lexicon = lexicon_of(corpus) if any(item.texts for item in corpus.items) else None
    realiser = lexicon and Realiser(lexicon)

    def wording(said: Description, item: Item) -> str | None:
        if said.phrase is None and realiser and item.texts:
            with suppress(InputError):  # the report counts the items that have a phrase
                return realiser.realise(sayable(said), item.scene)
        return said.phrase

    return wording


def score_phrases(rows: pd.DataFrame, corpus: Corpus) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The text metrics of each of `rows`, and each system's corpus_bleu and corpus_chrf."""
    worded = rows[rows["phrase"].notna()]
    said = list(zip(worded["item"].tolist(), worded["phrase"].tolist(), strict=True))
    scored = ScoredTexts(said, {item.id: item.texts for item in corpus.items})
    each = [one or UNSCORED for one in scored.each()]
    pooled = {
        system: scored.pooled(np.asarray(places).tolist()) or UNSCORED[:2]
        for system, places in worded.groupby("system").indices.items()
    }
    return (
        pd.DataFrame(each, worded.index, TextScores._fields, float).reindex(rows.index),
        pd.DataFrame([*pooled.values()], [*pooled], ["corpus_bleu", "corpus_chrf"], float),
    )
