"""From a study's settings to its design: items, phrases, displays and lists."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ...analysis.columns import own_column_names
from ...errors import InputError
from ...frozen.design import NO_SYSTEM, Counts, Design, Procedure, Prompt, Question, Role, Trial
from ...frozen.display import Display
from ...generation.describing import describe_items
from ...generation.meaning import fitting_entities
from ...generation.outputs import MOST_PHRASE_LENGTH
from ...generation.scene import Description, Item
from ...generation.scoring.metrics import score
from ...progress import Progress
from ...realiser.phrases import sayable
from ..displays.base import Workbench
from ..settings.model import Settings
from ..settings.paths import resolve
from ..settings.translation import load_translation
from .colours import names_colours
from .easy import easy_trials
from .latin import Numbers, make_lists
from .materials import Materials, load_materials
from .selection import choose_items


class Built(NamedTuple):
    design: Design
    pictures: dict[str, bytes]  # by the name under which they are served
    files: dict[Path, str | None]  # that were read but are named by no setting, with any SHA-256


class _Planned(NamedTuple):
    role: Role
    item: Item
    system: str
    description: Description


def build_design(
    settings: Settings,
    folder: Path,
    texts: dict[str, str],
    *,
    materials: Materials | None = None,
    progress: Progress | None = None,
) -> Built:
    """The same settings and files always give the same design."""
    materials = materials or load_materials(settings, folder)
    corpus, names = materials.corpus, [system.name for system in materials.systems]
    messages = load_translation(settings.language, resolve(folder, settings.translation)).messages
    main, spare = choose_items(materials, settings)
    said = describe_items(corpus, materials.systems, main, seed=settings.seed, progress=progress)
    practice, catch = easy_trials(materials, spare, settings)
    planned = [
        *(_Planned("main", item, name, said[name, item.id]) for item in main for name in names),
        *(_Planned("practice", item, NO_SYSTEM, words) for item, words in practice),
        *(_Planned("catch", item, NO_SYSTEM, words) for item, words in catch),
    ]
    bench = Workbench(materials.pictures, settings.seed)
    displays, trials = _displays_and_trials(planned, materials, bench, settings.language)

    numbers = Numbers.of(names, settings.design)
    groups = [(item.scene.domain, item.scene.id) for item in main]
    lists = [
        [item * len(names) + system for item, system in pairs]
        for pairs in make_lists(numbers, settings.seed, groups, materials.display.seen_once)
    ]
    if not all(any(trials[at].is_shown for at in one) for one in lists):
        raise InputError("So many outputs are empty that a participant would have nothing to do.")
    offered = settings.procedure.other_answers
    other_answers = offered == "always" or (offered == "photographs" and bool(displays[0].backdrop))
    design = Design(
        name=settings.name,
        seed=settings.seed,
        language=settings.language,
        corpus=corpus.name,
        synthetic_references=corpus.synthetic,
        systems=names,
        counts=Counts(
            lists=len(lists),
            trials=numbers.trials,
            practice=len(practice),
            catch=len(catch),
            duplicated_items=numbers.duplicates,
            is_latin=numbers.is_latin,
        ),
        procedure=Procedure.model_validate(dict(settings.procedure, other_answers=other_answers)),
        colour_check=settings.procedure.colour_check and names_colours(trials, messages),
        questions=[Question(**question.model_dump()) for question in settings.questions],
        exclusions=settings.exclusions.model_dump(),
        plausible_only=settings.design.plausible_only,
        texts=texts,
        messages=messages,
        picture_sizes={name: len(bench.pictures[name]) for name in sorted(bench.pictures)},
        displays=displays,
        trials=trials,
        lists=lists,
        practice=[at for at, one in enumerate(trials) if one.role == "practice"],
        catch=[at for at, one in enumerate(trials) if one.role == "catch"],
    )
    files = dict.fromkeys(corpus.companions) | (bench.folder.opened if bench.folder else {})
    return Built(design, bench.pictures, files)


def _displays_and_trials(
    planned: list[_Planned], materials: Materials, bench: Workbench, language: str
) -> tuple[list[Display], list[Trial]]:
    """What is wrong with the pictures and with the phrases is reported together."""
    by_item, phrases, problems = {}, [], []
    try:
        by_item = materials.display.build([*{p.item.id: p.item for p in planned}.values()], bench)
    except InputError as error:
        problems += error.problems
    try:
        phrases = _phrases(planned, materials, language)
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(*problems)
    displays = {id(display): display for display in by_item.values()}  # items may share one
    places = {key: at for at, key in enumerate(displays)}
    main = [one for one in planned if one.role == "main"]
    names = own_column_names(
        item=(name for one in main for name, _ in one.item.columns),
        output=(name for one in main for name, _ in one.description.columns),
    )
    trials = [
        _trial(one, phrase, display := by_item[one.item.id], places[id(display)], names)
        for one, phrase in zip(planned, phrases, strict=True)
    ]
    return list(displays.values()), trials


def _phrases(planned: Iterable[_Planned], materials: Materials, language: str) -> list[str]:
    phrases, problems = [], {}
    for _, item, system, said in planned:
        words = "" if said.failed else said.phrase
        realiser = materials.realiser(language) if words is None else None
        try:
            words = realiser.realise(sayable(said), item.scene) if realiser else words
            phrases.append(" ".join((words or "").split()))
            if len(phrases[-1]) > MOST_PHRASE_LENGTH:
                raise InputError(f"A phrase is longer than {MOST_PHRASE_LENGTH:,} characters.")
        except InputError as error:
            for problem in error.problems:
                problems.setdefault(problem, f"{problem} (First in {system}, item {item.id}.)")
    if problems:
        raise InputError(*problems.values())
    return phrases


def _trial(
    planned: _Planned,
    phrase: str,
    display: Display,
    place: int,
    names: Mapping[tuple[str, str], str],
) -> Trial:
    """Likeness is scored as in evaluation; whether it identifies the target, on what is shown."""
    role, item, system, annotated = planned
    shown = sayable(annotated)
    likeness = score(annotated, item)
    clarity = likeness if shown == annotated else score(shown, item)
    scores = {"dice": likeness.dice, "masi": likeness.masi}
    scores |= {"unique": clarity.unique, "minimal": clarity.minimal}
    things = [thing.id for thing in display.things]
    fitting = {entity.id for entity in fitting_entities(shown, item.scene)}
    is_known = phrase and clarity.unique is not None
    own = {"item": item.columns, "output": annotated.columns} if role == "main" else {}
    return Trial(
        item=item.id,
        role=role,
        levels={"system": system} if role == "main" else {},
        display=place,
        prompt=Prompt(text=phrase),
        target=things.index(item.scene.target.id),
        attributes=sorted(map(str, shown.attributes)),
        unsaid=sorted(map(str, annotated.attributes - shown.attributes)),
        fits=[at for at, thing in enumerate(things) if thing in fitting] if is_known else None,
        scores={name: value + 0 for name, value in scores.items() if value is not None},
        columns={
            names[of, name]: cell for of, cells in own.items() for name, cell in cells if cell
        },
    )
