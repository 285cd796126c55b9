"""How right `refexp annotate` is, and how well systems learn from its proposals.

    python benchmarks/annotation.py CORPUS [--seeds 5]

Five folds by speaker. Dice is on name-value pairs, without `other` and `unknown`. The peer is a
classifier of character n-grams for each attribute, which copies the value from the target. The last
line is JSON.
"""

import argparse
import json
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from refexp.generation import Corpus, Description, Item, load_corpus, score_curves
from refexp.generation.corpora.materials.annotations import with_annotations
from refexp.generation.scoring.curves import SCORE_COLUMNS
from refexp.generation.scoring.metrics import shared_by
from refexp.generation.scoring.splits import cross_validation
from refexp.realiser import propose_annotations, sayable

FEW = 20
SYSTEMS, SIZES = ("ia", "graph"), (1, 5, 20)


def gold(item: Item) -> Description:
    return sayable(item.references[0].description)


def bare(corpus: Corpus, items: Sequence[Item]) -> Corpus:
    words = (replace(i, references=(replace(i.references[0], is_annotated=False),)) for i in items)
    return replace(corpus, items=tuple(words))


def by_ngrams(training: Sequence[Item], test: Sequence[Item]) -> list[Description]:
    grams = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5), binary=True)
    known = grams.fit_transform(item.references[0].text for item in training)
    new = grams.transform(item.references[0].text for item in test)
    names = [{p.name for p in gold(item).attributes} for item in training]
    said = {
        name: LogisticRegression(alpha=1 / 3, max_iter=500).fit(known, outcomes).predict(new)
        for name in set().union(*names)
        for outcomes in [[name in own for own in names]]
        if not all(outcomes)
    }
    return [
        Description(item.scene.target.properties).keeping(
            lambda p, at=at: said[p.name][at] if p.name in said else p.name in names[0]
        )
        for at, item in enumerate(test)
    ]


def accuracy(corpus: Corpus, seed: int) -> Iterator[tuple[str, str, float]]:
    for training, test in cross_validation(corpus.items, "speakers", 5, seed):
        few = random.Random(seed).sample(training, FEW)
        found = {"n-grams": by_ngrams(training, test)} | {
            name: [one.meaning for one in propose_annotations(bare(corpus, test), examples)]
            for name, examples in {"all": training, "none": [], str(FEW): few}.items()
        }
        for name, meanings in found.items():
            for item, meaning in zip(test, meanings, strict=True):
                yield name, item.scene.domain, shared_by(meaning, gold(item)).dice


def curves(corpus: Corpus, seed: int) -> Iterator[pd.DataFrame]:
    """Systems train on each kind of annotation, and are scored against the corpus's own."""
    for training, test in cross_validation(corpus.items, "speakers", 5, seed):
        words, few = bare(corpus, training), random.Random(seed).sample(training, FEW)
        kinds = {"corpus": training}
        for name, examples in {"none": [], str(FEW): few, "all": training}.items():
            proposed = {one.key: one for one in propose_annotations(words, examples)}
            kinds[name] = with_annotations(words.items, proposed)
        for name, items in kinds.items():
            pair = replace(corpus, items=tuple(items)), replace(corpus, items=tuple(test))
            rows = score_curves([pair], SYSTEMS, sizes=SIZES, seed=seed).scores
            yield pd.DataFrame(rows, columns=SCORE_COLUMNS).assign(annotations=name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--no-curves", action="store_true")
    options = parser.parse_args()
    corpus, seeds = load_corpus(options.corpus), range(1, options.seeds + 1)
    rows = [row for seed in seeds for row in accuracy(corpus, seed)]
    scores = pd.DataFrame(rows, columns=["examples", "domain", "dice"])
    tables = {"dice": scores.pivot_table("dice", "examples", "domain")}
    if not options.no_curves:
        learned = pd.concat(part for seed in seeds for part in curves(corpus, seed))
        learned = learned[learned["system"].isin(SYSTEMS)]
        tables["curves"] = learned.pivot_table(
            "dice", ["system", "annotations"], ["domain", "size"]
        )
    for table in tables.values():
        print(table.round(3).to_string(), end="\n\n")
    start = time.perf_counter()
    propose_annotations(corpus)
    figures = {name: json.loads(table.to_json()) for name, table in tables.items()}
    print(json.dumps(figures | {"whole_corpus_s": round(time.perf_counter() - start, 2)}))


if __name__ == "__main__":
    main()
