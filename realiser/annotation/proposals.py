"""Proposals for a corpus's texts, none of which rests on its own item's annotation."""

from collections.abc import Iterable, Iterator, Sequence

from ...generation.corpora.materials.annotations import Annotation, key_of
from ...generation.scene import Corpus, Item
from ...generation.scoring.splits import apart_from, cross_validation
from ...progress import Progress
from ..loading import languages, load_lexicon
from .annotator import Annotator, Text


def propose_annotations(
    corpus: Corpus, examples: Iterable[Item] | None = None, progress: Progress | None = None
) -> list[Annotation]:
    """One for each text, in the corpus's order.

    It learns from the confirmed references of `examples`, by default the corpus's own items. Items
    that are among them are annotated in five folds, by speaker if there are several.
    """
    examples = [i for i in (corpus.items if examples is None else examples) if any(_taught([i]))]
    worded = [item for item in corpus.items if any(one.text for one in item.references)]
    spoken = (corpus.language, corpus.language.partition("-")[0])
    language = next((code for code in spoken if code in languages(corpus.lexicons)), None)
    lexicon = load_lexicon(language, corpus.lexicons) if language else None
    new = apart_from(worded, examples)
    parts = [part for part in (new, *_folds(apart_from(worded, new))) if part]
    found = {}
    for done, part in enumerate(parts, 1):
        own = [(item, one.text) for item in part for one in item.references if one.text]
        unknown = [Text(text, item.scene) for item, text in own]
        annotator = Annotator([*_taught(apart_from(examples, part)), *unknown], lexicon)
        for item, text in own:
            meaning, confidence = annotator.propose(text, item.scene)
            found[key_of(item.id, text)] = Annotation(item.id, text, meaning, round(confidence, 3))
        if progress:
            progress(done, len(parts))
    keys = (key_of(item.id, one.text) for item in worded for one in item.references if one.text)
    return [found[key] for key in dict.fromkeys(keys)]


def _taught(items: Iterable[Item]) -> Iterator[Text]:
    for item in items:
        for one in item.annotated:
            if one.is_confirmed and one.text:
                yield Text(one.text, item.scene, one.description)


def _folds(items: Sequence[Item]) -> list[Sequence[Item]]:
    if len(items) < 2:
        return [items]
    speakers = {item.speaker for item in items}
    split = "speakers" if len(speakers) > 1 and None not in speakers else "items"
    return [fold.test for fold in cross_validation(items, split, None, seed=1)]
