"""The phrases of systems that are models, which see each display as participants will."""

from collections.abc import Callable, Sequence

from ...frozen.design import Exchange
from ...frozen.display import Display
from ..llm.calls import Call, Reply
from ..llm.describer import UNASKED, described, describing_call
from ..settings.model import Settings
from .stimuli import Stimulus


def with_model_phrases(
    planned: Sequence[Stimulus],
    displays: Sequence[Display],
    settings: Settings,
    ask: Callable[[Sequence[Call]], list[Reply]],
) -> tuple[list[Stimulus], list[Exchange]]:
    """`displays` has each trial's."""
    models = {model.system.casefold(): model for model in settings.models}
    calls = {
        at: describing_call(
            model, display, one.item.scene, one.levels.get("language", settings.language)
        )
        for at, (one, display) in enumerate(zip(planned, displays, strict=True))
        if one.said == UNASKED and (model := models.get(one.levels.get("system", "").casefold()))
    }
    worded, exchanges = list(planned), []
    for (at, call), reply in zip(calls.items(), ask([*calls.values()]), strict=True):
        worded[at] = planned[at]._replace(said=described(reply))
        exchanges.append(
            Exchange(
                system=call.model.system,
                item=planned[at].name,
                model=reply.model,
                saw_picture=call.view is not None,
                prompt=call.text,
                reply=reply.text,
                ending=reply.ending,
            )
        )
    return worded, list(dict.fromkeys(exchanges))
