"""Whether a phrase says where its target is, which is false if things are placed at random."""

import re
from collections.abc import Iterable

from ...generation.scene import LOCATION, Item

# For phrases from elsewhere. "Facing left" and "naar links" give a direction, not a place.
POSITION_WORDS = re.compile(
    r"\b((left|right)most|(?<!facing )(on|to|at|from) the (far )?(left|right)|top|bottom|middle"
    r"|(upper|lower)[ -](left|right)"
    r"|corner|row|column|next to|above|below|(linker|rechter|boven|onder)(aan|ste|kolom|kant)?"
    r"|(?<!naar )(links|rechts)(boven|onder)?|midden|middelste|hoek|rij|kolom|naast)\b",
    re.IGNORECASE,
)


def names_a_place(attributes: Iterable[str], phrase: str) -> bool:
    """`attributes` are the names of those that it is known to mention."""
    return not LOCATION.isdisjoint(attributes) or bool(POSITION_WORDS.search(phrase))


def has_lost_its_places(item: Item) -> bool:
    """Whether a speaker named a place in a scene whose places the corpus does not give."""
    return not item.scene.is_laid_out and any(
        names_a_place((p.name for p in one.attributes), one.text or "") for one in item.references
    )
