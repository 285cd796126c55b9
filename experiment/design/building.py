"""From a study's settings to its design: items, phrases, displays and lists."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...analysis.columns import DESCRIPTION_COLUMNS, own_column_names
from ...errors import InputError
from ...files.text import read_text
from ...frozen.design import (
    DESCRIBE,
    Counts,
    Design,
    Exchange,
    Procedure,
    Prompt,
    Question,
    Rating,
    Trial,
)
from ...frozen.display import Display
from ...frozen.factors import cell_name
from ...generation.meaning import fitting_entities
from ...generation.outputs import MOST_PHRASE_LENGTH
from ...generation.scene import Corpus, Description, Scene, without_location
from ...generation.scoring.metrics import score
from ...generation.scoring.text import score_texts
from ...progress import Progress
from ...realiser.phrases import sayable
from ..displays.base import Workbench
from ..llm.calls import Asking, Call, Reply, replies_to
from ..settings.model import Settings
from ..settings.paths import resolve
from ..settings.translation import load_translation
from ..tasks.kinds import TASKS
from .colours import names_colours
from .extras import extra_trials
from .listing import main_trials
from .materials import Materials, load_materials
from .model_phrases import with_model_phrases
from .recordings import Recordings
from .stimuli import Stimulus


class Built(NamedTuple):
    design: Design
    pictures: dict[str, bytes]  # and recordings, by the name under which they are served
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
    if settings.is_describing:
        planned = [one._replace(said=Description(phrase="")) for one in planned]
    ask = partial(replies_to, pictures=bench.pictures, home=folder, asking=asking)
    displays, trials, exchanges = _displays_and_trials(
        planned, materials, bench, recordings, settings, ask
    )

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


def _displays_and_trials(
    planned: list[Stimulus],
    materials: Materials,
    bench: Workbench,
    recordings: Recordings,
    settings: Settings,
    ask: Callable[[Sequence[Call]], list[Reply]],
) -> tuple[list[Display], list[Trial], list[Exchange]]:
    """What is wrong with the pictures, the phrases and the recordings is reported together."""
    shown = {key: one.shown for key, one in {(p.name, p.item.id): p for p in planned}.items()}
    by_item, prompts, problems, exchanges, language = {}, [], {}, [], settings.language
    try:
        by_item = materials.display.build([*shown.values()], bench)
    except InputError as error:
        problems = {problem: problem for problem in error.problems}
    else:
        seen = [by_item[shown[one.name, one.item.id].id] for one in planned]
        planned, exchanges = with_model_phrases(planned, seen, settings, ask)
    saw_the_display = {one.system for one in exchanges}
    for one in planned:
        try:
            phrase = _phrase(one, materials, one.levels.get("language", language))
            if one.levels.get("system") not in saw_the_display and _loses_its_landmark(
                one, materials, one.levels.get("language", language)
            ):
                raise InputError(
                    "A phrase relates its target to another thing, but the scene has no positions, "
                    "so its pictures would be placed at random. Give each a column and a row."
                )
            is_heard = one.is_spoken and (phrase or one.audio)
            seen = Prompt(kind="mark" if materials.is_describing else "phrase", text=phrase)
            prompts.append(recordings.prompt(phrase, one.audio) if is_heard else seen)
        except InputError as error:
            cell = cell_name(one.levels.values()) if one.role == "main" else f"a {one.role} trial"
            for problem in error.problems:
                problems.setdefault(problem, f"{problem} (First in {cell}, item {one.name}.)")
    if problems:
        raise InputError(*problems.values())
    if materials.is_describing:
        scenes = {id(by_item[item.id]): (by_item[item.id], item.scene) for item in shown.values()}
        annotated = {key: _with_attributes(*pair) for key, pair in scenes.items()}
        by_item = {name: annotated[id(display)] for name, display in by_item.items()}
    displays = {id(display): display for display in by_item.values()}  # items may share one
    places = {key: at for at, key in enumerate(displays)}
    main = [one for one in planned if one.role == "main"]
    names = own_column_names(
        [*(factor.name for factor in materials.factors), *DESCRIPTION_COLUMNS]
        if materials.is_describing
        else [factor.name for factor in materials.factors],
        item=(name for one in main for name, _ in _own_columns(one)["item"]),
        output=(name for one in main for name, _ in _own_columns(one)["output"]),
    )
    trials = []
    for one, prompt in zip(planned, prompts, strict=True):
        display = by_item[shown[one.name, one.item.id].id]
        trials.append(_trial(one, prompt, display, places[id(display)], names))
    trials = _with_text_scores(trials, planned, materials.corpus, language)
    return list(displays.values()), trials, exchanges


def _with_text_scores(
    trials: list[Trial], planned: list[Stimulus], corpus: Corpus, language: str
) -> list[Trial]:
    """Main phrases in the references' language get them. So does an empty output."""
    scored = {
        at: one.item
        for at, (one, trial) in enumerate(zip(planned, trials, strict=True))
        if one.role == "main"
        and (trial.phrase or not trial.is_shown)
        and corpus.may_be_in(one.levels.get("language", language))
    }
    said = [(item.id, trials[at].phrase) for at, item in scored.items()]
    found = score_texts(said, {item.id: item.texts for item in scored.values()})
    # Rounded, so that a design's hash does not depend on the machine's logarithms.
    more = {
        at: {name: round(value, 9) for name, value in scores._asdict().items()}
        for at, scores in zip(scored, found, strict=True)
        if scores
    }
    return [
        one.model_copy(update={"scores": one.scores | more[at]}) if at in more else one
        for at, one in enumerate(trials)
    ]


def _with_attributes(display: Display, scene: Scene) -> Display:
    """Relations between pictures that are placed at random are not there to be seen."""
    known = {
        entity.id: {
            "attributes": dict(sorted(without_location(entity.properties))),
            "relations": sorted(entity.relations) if scene.is_laid_out else [],
        }
        for entity in scene.entities
    }
    things = [thing.model_copy(update=known[thing.id]) for thing in display.things]
    return display.model_copy(update={"things": things})


def _phrase(planned: Stimulus, materials: Materials, language: str) -> str:
    said = planned.said
    assert said
    words = "" if said.failed else said.phrase
    if words is None:
        words = materials.realiser(language).realise(sayable(said), planned.item.scene)
    if len(phrase := " ".join(words.split())) > MOST_PHRASE_LENGTH:
        raise InputError(f"A phrase is longer than {MOST_PHRASE_LENGTH:,} characters.")
    return phrase


def _loses_its_landmark(planned: Stimulus, materials: Materials, language: str) -> bool:
    said, scene = planned.said, planned.item.scene
    if said is None or scene.is_laid_out:
        return False
    return bool(said.landmarks) or (
        bool(said.phrase)
        and materials.has_lexicon(language)
        and materials.realiser(language).relates(said.phrase or "", scene)
    )


def _own_columns(planned: Stimulus) -> dict[str, list[tuple[str, str]]]:
    """By their source. One that is a factor is exported as that."""
    of_item = (*planned.item.columns, *planned.columns)
    return {
        "item": [(name, cell) for name, cell in of_item if planned.levels.get(name) != cell],
        "output": list(planned.said.columns if planned.said else ()),
    }


def _trial(
    planned: Stimulus,
    prompt: Prompt,
    display: Display,
    place: int,
    names: Mapping[tuple[str, str], str],
) -> Trial:
    """Likeness is scored as in evaluation; whether it identifies the target, on what is shown."""
    item, annotated = planned.item, planned.said
    assert annotated
    shown = sayable(annotated)
    likeness = score(annotated, item)
    clarity = likeness if shown == annotated else score(shown, item)
    scores = {"dice": likeness.dice, "masi": likeness.masi}
    scores |= {"unique": clarity.unique, "minimal": clarity.minimal}
    things = [thing.id for thing in display.things]
    fitting = {entity.id for entity in fitting_entities(shown, item.scene)}
    is_known = prompt.text and clarity.unique is not None
    own = _own_columns(planned) if planned.role == "main" else {}
    return Trial(
        item=planned.name,
        role=planned.role,
        task=DESCRIBE if prompt.kind == "mark" else "identify",
        levels=dict(planned.levels),
        display=place,
        prompt=prompt,
        target=things.index(item.scene.target.id),
        attributes=sorted(map(str, shown.attributes)),
        unsaid=sorted(
            str(p) for one in annotated.parts for p in one.attributes if p.is_placeholder
        ),
        fits=[at for at, thing in enumerate(things) if thing in fitting] if is_known else None,
        scores={name: value + 0 for name, value in scores.items() if value is not None},
        columns={
            names[of, name]: cell for of, cells in own.items() for name, cell in cells if cell
        },
    )
