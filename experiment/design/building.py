"""From a study's settings to its design: items, phrases, pictures and lists."""

from collections.abc import Iterable
from pathlib import Path

from ...errors import InputError
from ...generation.describing import describe_items
from ...generation.meaning import fitting_entities
from ...generation.metrics import score
from ...generation.scene import Corpus, Description, Item
from ...progress import Progress
from ...realiser.phrases import sayable
from ..settings import DRAWN_PICTURES, Settings
from ..study import resolve
from ..translation import load_translation
from .colours import names_colours
from .easy import easy_trials
from .frozen import NO_SYSTEM, Design, Layout, Phase, Stimulus
from .latin import Numbers, latin_lists
from .layouts import lay_out
from .materials import Materials, choose_items, load_materials

MOST_PHRASE_LENGTH = 300  # characters that the screen has room for


def build_design(
    settings: Settings,
    folder: Path,
    texts: dict[str, str],
    *,
    materials: Materials | None = None,
    progress: Progress | None = None,
) -> tuple[Design, dict[str, bytes]]:
    """The design and its pictures. The same settings and files always give the same design."""
    materials = materials or load_materials(settings, folder)
    corpus, names = materials.corpus, [system.name for system in materials.systems]
    messages = load_translation(settings.language, resolve(folder, settings.translation)).messages
    main, spare = choose_items(materials, settings)
    said = describe_items(corpus, materials.systems, main, seed=settings.seed, progress=progress)
    practice, catch = easy_trials(materials, spare, settings)
    said |= {(NO_SYSTEM, item.id): description for item, description in practice + catch}
    chosen: list[tuple[Phase, Item, str]] = [
        *(("main", item, name) for item in main for name in names),
        *(("practice", item, NO_SYSTEM) for item, _ in practice),
        *(("catch", item, NO_SYSTEM) for item, _ in catch),
    ]

    shown = main + [item for item, _ in practice + catch]
    layouts, pictures, phrases, problems = {}, {}, [], []
    try:
        layouts, pictures = lay_out(shown, _picture_folder(settings, folder, corpus), settings.seed)
    except InputError as error:
        problems += error.problems
    try:
        phrases = _phrases(chosen, said, materials, settings.language)
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(*problems)
    stimuli = [
        _stimulus(phase, item, system, said[system, item.id], phrase, layouts[item.id])
        for (phase, item, system), phrase in zip(chosen, phrases, strict=True)
    ]
    numbers = Numbers(len(names), len(main), settings.design.trials)
    design = Design(
        name=settings.name,
        seed=settings.seed,
        language=settings.language,
        corpus=corpus.name,
        synthetic_references=corpus.synthetic,
        systems=names,
        duplicated_items=numbers.duplicates,
        procedure=settings.procedure,
        colour_check=settings.procedure.colour_check and names_colours(stimuli, messages),
        questions=settings.questions,
        exclusions=settings.exclusions,
        plausible_only=settings.design.plausible_only,
        texts=texts,
        messages=messages,
        picture_sizes={name: len(pictures[name]) for name in sorted(pictures)},
        layouts=layouts,
        stimuli=stimuli,
        lists=[
            [item * len(names) + system for item, system in pairs]
            for pairs in latin_lists(numbers, settings.seed)
        ],
        practice=[at for at, one in enumerate(stimuli) if one.phase == "practice"],
        catch=[at for at, one in enumerate(stimuli) if one.phase == "catch"],
    )
    return design, pictures


def _picture_folder(settings: Settings, folder: Path, corpus: Corpus) -> Path | None:
    if settings.pictures == DRAWN_PICTURES:
        return None
    return resolve(folder, settings.pictures) or corpus.pictures


def _phrases(
    chosen: Iterable[tuple[Phase, Item, str]],
    said: dict[tuple[str, str], Description],
    materials: Materials,
    language: str,
) -> list[str]:
    phrases, problems = [], {}
    for _, item, system in chosen:
        description = sayable(said[system, item.id])
        realiser = materials.realiser(language) if description.phrase is None else None
        try:
            words = realiser.realise(description, item.scene) if realiser else description.phrase
            phrases.append(" ".join((words or "").split()))
            if len(phrases[-1]) > MOST_PHRASE_LENGTH:
                raise InputError(f"A phrase is longer than {MOST_PHRASE_LENGTH} characters.")
        except InputError as error:
            for problem in error.problems:
                problems.setdefault(problem, f"{problem} (First in {system}, item {item.id}.)")
    if problems:
        raise InputError(*problems.values())
    return phrases


def _stimulus(
    phase: Phase, item: Item, system: str, annotated: Description, phrase: str, layout: Layout
) -> Stimulus:
    """Likeness is scored as in evaluation; whether it identifies the target, on what is shown."""
    shown = sayable(annotated)
    likeness = score(annotated, item)
    clarity = likeness if shown == annotated else score(shown, item)
    fitting = {entity.id for entity in fitting_entities(shown, item.scene)}
    cells = [at for at, cell in enumerate(layout.cells) if cell.entity in fitting]
    return Stimulus(
        phase=phase,
        item=item.id,
        system=system,
        phrase=phrase,
        attributes=sorted(map(str, shown.attributes)),
        unsaid=sorted(map(str, annotated.attributes - shown.attributes)),
        fits=None if clarity.unique is None else cells,
        dice=likeness.dice,
        masi=likeness.masi,
        unique=clarity.unique,
        minimal=clarity.minimal,
    )
