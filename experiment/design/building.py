"""From a study's settings to its design: items, phrases, displays and lists."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError
from ...files.text import read_text
from ...frozen.design import Counts, Design, Procedure, Question, Rating
from ...frozen.display import Display
from ...progress import Progress
from ..displays.workbench import Workbench
from ..llm.calls import Asking, replies_to
from ..settings.model import Settings
from ..settings.paths import resolve
from ..settings.translation import load_translation
from ..tasks.kinds import TASKS
from .colours import names_colours
from .extras import extra_trials
from .listing import main_trials
from .materials import Materials, load_materials
from .recordings import Recordings
from .stimuli import Stimulus
from .trials import make_trials


class Built(NamedTuple):
    design: Design
    pictures: Mapping[str, bytes]  # and recordings, by the name under which they are served
    files: dict[Path, str | None]  # that were read but are named by no setting, with any SHA-256


def build_design(
    settings: Settings,
    folder: Path,
    texts: dict[str, str],
    *,
    materials: Materials | None = None,
    asking: Asking | None = None,
    progress: Progress | None = None,
) -> Built:
    """The same settings and files always give the same design. No model is called without
    `asking`."""
    materials = materials or load_materials(settings, folder)
    corpus, numbers = materials.corpus, materials.numbers(settings.design)
    messages = load_translation(settings.language, resolve(folder, settings.translation)).messages
    main, lists, spare = main_trials(materials, settings, progress)
    extras = extra_trials(materials, settings, [[main[at] for at in one] for one in lists], spare)
    planned = [*main, *{id(one): one for one in chain.from_iterable(extras)}.values()]
    places = {id(one): at for at, one in enumerate(planned)}
    bench = Workbench(materials.pictures, settings.seed, varies=not settings.is_describing)
    recordings = Recordings(settings, folder, bench)
    ask = partial(replies_to, pictures=bench.pictures, home=folder, asking=asking)
    displays, trials, exchanges = make_trials(planned, materials, settings, bench, recordings, ask)

    if not all(any(trials[at].is_shown for at in one) for one in lists):
        raise InputError("So many outputs are empty that a participant would have nothing to do.")
    lexicons = corpus.lexicons if settings.is_describing else ()
    design = Design(
        name=settings.name,
        seed=settings.seed,
        language=settings.language,
        corpus=corpus.name,
        synthetic_references=corpus.synthetic and not settings.is_describing,
        unconfirmed_references=corpus.unconfirmed,
        factors=materials.factors,
        counts=Counts(
            lists=len(lists),
            trials=numbers.trials,
            practice=_most("practice", extras),
            catch=_most("catch", extras),
            fillers=_most("filler", extras),
            duplicated_items=numbers.duplicates,
            is_latin=numbers.is_latin,
        ),
        procedure=_procedure(settings, displays[0]),
        ratings=[Rating(**rating.model_dump()) for rating in settings.ratings],
        colour_check=settings.procedure.colour_check and names_colours(trials, displays, messages),
        questions=[Question(**question.model_dump()) for question in settings.questions],
        exclusions=settings.exclusions.model_dump(),
        plausible_only=settings.design.plausible_only,
        texts=texts,
        messages=messages,
        picture_sizes={name: len(bench.pictures[name]) for name in sorted(bench.pictures)},
        lexicons={file.name: read_text(file) for file in lexicons},
        displays=displays,
        trials=trials,
        exchanges=exchanges,
        lists=lists,
        extras=[[places[id(one)] for one in own] for own in extras],
    )
    files: dict[Path, str | None] = dict.fromkeys(corpus.companions)
    for opened in filter(None, (bench.folder, *recordings.folders)):
        files |= opened.opened
    return Built(design, bench.pictures, files)


def _procedure(settings: Settings, display: Display) -> Procedure:
    offered = settings.procedure.other_answers
    other_answers = offered == "always" or (offered == "photographs" and bool(display.backdrop))
    wanted = dict(settings.procedure, other_answers=other_answers)
    return Procedure.model_validate({**wanted, **TASKS[settings.procedure.task].procedure})


def _most(role: str, lists: Iterable[Sequence[Stimulus]]) -> int:
    return max(sum(one.role == role for one in own) for own in lists)
