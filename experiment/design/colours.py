"""Whether phrases name red or green, in whatever form their language gives those words."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ...frozen.design import Trial
from ...frozen.display import Display
from ..settings.translation import builtin_messages

CONFUSABLE = ("red", "green")
# By the colour's word on the participant's pages. Also "donkerrode", but not "brood".
FORMS = {
    "red": r"\bred(dish|der|dest|head(ed)?)?\b",
    "green": r"\bgreen(ish|er|est)?\b",
    "rood": r"(?<!\bb)rood|rode(re?)?\b|\broder?ige?\b",
    "groen": r"groen(?!te)",
}


def names_colours(
    trials: Sequence[Trial], displays: Sequence[Display], messages: Mapping[str, str]
) -> bool:
    """Or, where people describe, whether they may want to."""
    values = {pair.partition("=")[2] for one in trials for pair in one.attributes}
    values.update(v for one in displays for thing in one.things for v in thing.attributes.values())
    others = map(
        builtin_messages, {one.levels["language"] for one in trials if "language" in one.levels}
    )
    words = _pattern(own[name].casefold() for own in (messages, *others) for name in CONFUSABLE)
    return not values.isdisjoint(CONFUSABLE) or any(
        words.search(one.phrase.casefold()) for one in trials
    )


def _pattern(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(FORMS.get(word) or re.escape(_stem(word)) for word in words))


def _stem(word: str) -> str:
    """Without what may be an ending: rojo gives roja too. A needless check does least harm."""
    if len(word) > 5:
        return word[:-2]
    return word[:-1] if len(word) > 3 and word[-1] in "aeoy" else word
