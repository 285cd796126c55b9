"""From what each trial is to show to its display, its prompt and its scores."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...analysis.columns import DESCRIPTION_COLUMNS, own_column_names
from ...errors import InputError
from ...frozen.design import Exchange, Prompt, Trial
from ...frozen.display import Display
from ...frozen.factors import cell_name
from ...generation.meaning import fitting_entities
from ...generation.outputs import MOST_PHRASE_LENGTH
from ...generation.scene import Corpus, Description, Scene, without_location
from ...generation.scoring.metrics import score
from ...generation.scoring.text import score_texts
from ...realiser.phrases import sayable
from ..displays.workbench import Workbench
from ..llm.calls import Call, Reply
from ..settings.model import Settings
from .materials import Materials
from .model_phrases import with_model_phrases
from .recordings import Recordings
from .stimuli import Stimulus


class Made(NamedTuple):
    displays: list[Display]
    trials: list[Trial]
    exchanges: list[Exchange]


def make_trials(
    planned: list[Stimulus],
    materials: Materials,
    settings: Settings,
    bench: Workbench,
    recordings: Recordings,
    ask: Callable[[Sequence[Call]], list[Reply]],
) -> Made:
    """What is wrong with the pictures, the phrases and the recordings is reported together."""
    if materials.is_describing:
        planned = [one._replace(said=Description(phrase="")) for one in planned]
    displays, seen, exchanges, prompts, problems = [], [], [], [], {}
    try:
        displays, seen = _displays(planned, materials, bench)
    except InputError as error:
        problems = {problem: problem for problem in error.problems}
    else:
        planned, exchanges = with_model_phrases(planned, seen, settings, ask)
    saw_the_display = {one.system for one in exchanges}
    for at, one in enumerate(planned):
        language = one.levels.get("language", settings.language)
        try:
            prompts.append(_prompt(one, materials, recordings, language))
            if seen and seen[at].is_shuffled and one.levels.get("system") not in saw_the_display:
                _require_no_landmark(one, materials, language)
        except InputError as error:
            cell = cell_name(one.levels.values()) if one.role == "main" else f"a {one.role} trial"
            for problem in error.problems:
                problems.setdefault(problem, f"{problem} (First in {cell}, item {one.name}.)")
    if problems:
        raise InputError(*problems.values())
    places = {id(display): at for at, display in enumerate(displays)}
    names = _column_names(planned, materials)
    trials = [
        _trial(one, settings.procedure.task, prompt, display, places[id(display)], names)
        for one, prompt, display in zip(planned, prompts, seen, strict=True)
    ]
    trials = _with_text_scores(trials, planned, materials.corpus, settings.language)
    return Made(displays, trials, exchanges)


def _displays(
    planned: list[Stimulus], materials: Materials, bench: Workbench
) -> tuple[list[Display], list[Display]]:
    """(Each display once, each trial's). Items may share one."""
    shown = {key: one.shown for key, one in {(p.name, p.item.id): p for p in planned}.items()}
    by_item = materials.display.build([*shown.values()], bench)
    if materials.is_describing:
        scenes = {id(by_item[item.id]): (by_item[item.id], item.scene) for item in shown.values()}
        annotated = {key: _with_attributes(*pair) for key, pair in scenes.items()}
        by_item = {name: annotated[id(display)] for name, display in by_item.items()}
    distinct = {id(display): display for display in by_item.values()}
    return [*distinct.values()], [by_item[shown[one.name, one.item.id].id] for one in planned]


def _with_attributes(display: Display, scene: Scene) -> Display:
    """Relations between pictures that are placed at random are not there to be seen."""
    known = {
        entity.id: {
            "attributes": dict(sorted(without_location(entity.properties))),
            "relations": [] if display.is_shuffled else sorted(entity.relations),
        }
        for entity in scene.entities
    }
    things = [thing.model_copy(update=known[thing.id]) for thing in display.things]
    return display.model_copy(update={"things": things})


def _prompt(
    planned: Stimulus, materials: Materials, recordings: Recordings, language: str
) -> Prompt:
    said = planned.said
    assert said
    words = "" if said.failed else said.phrase
    if words is None:
        words = materials.realiser(language).realise(sayable(said), planned.item.scene)
    if len(phrase := " ".join(words.split())) > MOST_PHRASE_LENGTH:
        raise InputError(f"A phrase is longer than {MOST_PHRASE_LENGTH:,} characters.")
    if planned.is_spoken and (phrase or planned.audio):
        return recordings.prompt(phrase, planned.audio)
    return Prompt(kind="mark" if materials.is_describing else "phrase", text=phrase)


def _require_no_landmark(planned: Stimulus, materials: Materials, language: str) -> None:
    said = planned.said
    assert said
    if said.landmarks or (
        said.phrase
        and materials.has_lexicon(language)
        and materials.realiser(language).relates(said.phrase, planned.item.scene)
    ):
        raise InputError(
            "A phrase relates its target to another thing, but the scene has no positions, "
            "so its pictures would be placed at random. Give each a column and a row."
        )


def _column_names(planned: list[Stimulus], materials: Materials) -> Mapping[tuple[str, str], str]:
    """What the researcher's own columns are called in the trial table."""
    own = [_own_columns(one) for one in planned if one.role == "main"]
    taken = [factor.name for factor in materials.factors]
    return own_column_names(
        [*taken, *DESCRIPTION_COLUMNS] if materials.is_describing else taken,
        item=(name for one in own for name, _ in one["item"]),
        output=(name for one in own for name, _ in one["output"]),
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
    task: str,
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
        task=task,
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
