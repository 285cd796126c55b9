"""A design's phrases in the corpus's other languages, to be read beside those that are shown."""

from collections.abc import Callable
from contextlib import suppress

from ...errors import InputError
from ...frozen.design import NO_SYSTEM, Design
from ...generation.describing import describe_items
from ...realiser.loading import languages
from ...realiser.phrases import Realiser, sayable
from ..design.easy import easy_trials
from ..design.materials import Materials
from ..design.selection import choose_items
from ..study.folder import Study


def other_languages(
    study: Study, design: Design, read: Callable[[], Materials]
) -> dict[str, list[str]]:
    """By language, a phrase for each of the design's trials. It is empty where there is none."""
    settings = study.settings
    if (
        design.is_describing
        or design.photographs
        or settings.sheet
        or "language" in design.compared
    ):
        return {}  # their phrases come finished, or are in each language already
    try:
        materials = read()
        corpus, (main, spare) = materials.corpus, choose_items(materials, settings)
        said = describe_items(corpus, materials.systems, main, seed=settings.seed)
        practice, catch = easy_trials(materials, spare, settings)
        realisers = {
            code: Realiser.load(code, corpus.lexicons) for code in languages(corpus.lexicons)
        }
    except InputError:
        return {}  # a launched study does without its corpus
    own = realisers.pop(design.language, None)
    said |= {(NO_SYSTEM, item.id): description for item, description in practice + catch}
    scenes = {item.id: item.scene for item in (*corpus.items, *spare)}
    phrases = {code: [""] * len(design.trials) for code in realisers}
    for at, trial in enumerate(design.trials):
        description = said.get((trial.system, trial.item))
        if own is None or description is None or description.phrase is not None:
            continue
        meaning, scene = sayable(description), scenes[trial.item]
        for code, realiser in realisers.items():
            with suppress(InputError):  # only the study's own language needs every word
                # Files edited since launch may give a description that is not the frozen one.
                if own.realise(meaning, scene) == trial.phrase:
                    phrases[code][at] = realiser.realise(meaning, scene)
    return {code: found for code, found in phrases.items() if any(found)}
