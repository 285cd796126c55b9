"""A model as a system: what it is asked, and the phrase in its reply."""

from collections.abc import Iterator

from ...analysis.render.languages import language_name
from ...errors import InputError
from ...frozen.design import Design
from ...frozen.display import Display
from ...generation.algorithms.base import System
from ...generation.outputs import checked_phrase
from ...generation.scene import Description, Item, Scene
from ..settings.model import ModelSettings
from .calls import Call, Reply
from .views import ModelView

PROMPT = (
    "Write a short noun phrase from which someone who sees the same scene, but does not know the "
    "target, can pick out the target. Reply with the phrase alone."
)
MARKED = "The target has a red outline, which the other person cannot see. Do not mention it."
LISTED = "The scene holds these things. The other person sees them, but not their numbers."
UNASKED = Description(phrase="")
WRAPPING = ' "“”„«»`*'


class ModelSystem(System):
    """It keeps a place. A model's words come once the displays that it must see are made."""

    def __init__(self, model: ModelSettings) -> None:
        self.model, self.name = model, model.system

    def describe(self, item: Item) -> Description:
        return UNASKED


def describing_call(model: ModelSettings, display: Display, scene: Scene, language: str) -> Call:
    target = [thing.id for thing in display.things].index(scene.target.id)
    task = f"{model.prompt or PROMPT} Write in {language_name(language) or language}."
    if model.sees == "picture":
        return Call(model, f"{MARKED}\n{task}", ModelView(display, target))
    return Call(model, "\n".join([LISTED, *_in_words(display, scene, target), task]), None)


def described(reply: Reply) -> Description:
    """A reply that is refused, cut off, empty or too long for a trial is the system's failure."""
    try:
        phrase = checked_phrase(reply.answer.strip(WRAPPING))
    except InputError:
        phrase = ""
    return Description(phrase=phrase, failed=not phrase)


def failures(design: Design) -> list[str]:
    """A sentence on them, if there are any."""
    models = {one.system for one in design.exchanges}
    failed = sum(one.system in models and not one.is_shown for one in design.trials)
    words = f"{failed:,} of the replies gave no phrase, and count as the model's failures."
    return [words] * bool(failed)


def _in_words(display: Display, scene: Scene, target: int) -> Iterator[str]:
    numbers = {thing.id: number for number, thing in enumerate(display.things, 1)}
    relations = {entity.id: sorted(entity.relations) for entity in scene.entities}
    is_in_cells = display.is_in_cells
    for at, thing in enumerate(display.things):
        x, y, width, height = thing.box
        place = f"{width:.0f} by {height:.0f} pixels at x={x:.0f}, y={y:.0f} from the top left"
        if is_in_cells:
            place = f"column {x + 1:g} of {display.width} from the left, "
            place += f"row {y + 1:g} of {display.height} from the top"
        related = (f"{name} {numbers[other]}" for name, other in relations[thing.id])
        facts = filter(None, (thing.label, place, *(() if display.is_shuffled else related)))
        yield f"{at + 1}{' (the target)' * (at == target)}: {'; '.join(facts)}"
