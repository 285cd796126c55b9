"""Proposals for a corpus's texts, none of which rests on its own item's annotation."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from ...errors import InputError
from ...generation.corpora.materials.annotations import (
    Annotation,
    Key,
    confirmed_in,
    key_of,
    read_annotations,
    with_annotations,
    write_annotations,
)
from ...generation.scene import Corpus, Item
from ...generation.scoring.splits import apart_from, cross_validation
from ...progress import Progress
from ..lexicon import Lexicon
from ..loading import languages, load_lexicon
from .annotator import Annotator, Text


def annotate(
    corpus: Corpus,
    out: Path | str,
    *,
    training: Corpus | None = None,
    progress: Progress | None = None,
    lock: AbstractContextManager[object] | None = None,
) -> list[Annotation]:
    """Write a proposal for each text to the sheet `out`, and return its rows.

    What a person has confirmed or corrected there is kept, and is learned from, beside the
    annotations of `training`: by default the corpus's own. Whoever else writes `out` holds `lock`.
    """
    out = Path(out)
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out}: the name must end in .csv.")
    if corpus.items[0].scene.photograph:
        raise InputError(f"{corpus.name} holds photographs, which have no attributes to mention.")
    try:
        confirmed = confirmed_in(out)
    except InputError as error:
        advice = f"{out} was left as it is. Mend it, or choose another name."
        raise InputError(*error.problems, advice) from None
    if not (proposed := completed(corpus, confirmed, training, progress)):
        raise InputError(f"{corpus.name}: no reference has words to annotate.")
    with lock or nullcontext():
        rows = {one.key: one for one in proposed if not one.is_confirmed}
        for key, one in read_annotations(out).items():  # with what was confirmed meanwhile
            if one.is_confirmed or key in rows:
                rows[key] = one if one.is_confirmed else rows[key]._replace(notes=one.notes)
        places = {one.key: at for at, one in enumerate(proposed)}
        annotations = sorted(rows.values(), key=lambda one: places.get(one.key, len(places)))
        write_annotations(out, annotations)
    return annotations


def completed(
    corpus: Corpus,
    confirmed: Mapping[Key, Annotation],
    training: Corpus | None = None,
    progress: Progress | None = None,
) -> list[Annotation]:
    """For each text in turn, what is `confirmed` or else a proposal."""
    items = with_annotations(corpus.items, confirmed)
    examples = items
    if training:
        examples = [
            *training.items,
            *(i for i in items if any(key in confirmed for key in _keys([i]))),
        ]
    due = tuple(item for item in items if any(key not in confirmed for key in _keys([item])))
    proposed = propose_annotations(replace(corpus, items=due), examples, progress)
    found = {one.key: one for one in proposed} | dict(confirmed)
    return [found[key] for key in _keys(items)]


def propose_annotations(
    corpus: Corpus, examples: Iterable[Item] | None = None, progress: Progress | None = None
) -> list[Annotation]:
    """One for each text, in the corpus's order.

    It learns from the confirmed references of `examples`, by default the corpus's own items. Items
    that are among them are annotated in five folds, by speaker if there are several.
    """
    examples = [i for i in (corpus.items if examples is None else examples) if any(_taught([i]))]
    worded = [item for item in corpus.items if item.texts]
    lexicon = lexicon_of(corpus)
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
    return [found[key] for key in _keys(worded)]


def lexicon_of(corpus: Corpus) -> Lexicon | None:
    """The one for the language of its texts, if there is one."""
    spoken = (corpus.language, corpus.language.partition("-")[0])
    language = next((code for code in spoken if code in languages(corpus.lexicons)), None)
    return load_lexicon(language, corpus.lexicons) if language else None


def _keys(items: Iterable[Item]) -> list[Key]:
    texts = ((item.id, one.text) for item in items for one in item.references if one.text)
    return list(dict.fromkeys(key_of(*pair) for pair in texts))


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
