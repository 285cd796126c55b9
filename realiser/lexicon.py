"""What a language's lexicon files add up to, and which of its entries say a set of properties."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

from ..errors import suggest
from ..generation.domains import tuna_spelling
from ..generation.scene import AttributeSet, Property
from ..generation.spelling import fold

GROUPS = ("nouns", "adjectives", "features", "clauses", "places")
MOST_VALUES_SHOWN = 12


class Entry(NamedTuple):
    """Words that say the properties `says`, and may be used only when `when` holds too."""

    says: AttributeSet
    when: AttributeSet
    group: str
    attribute: str  # the first that it names, which fixes its position in the group
    words: str
    gender: str = ""  # nouns only

    @property
    def is_negated(self) -> bool:
        return any(p.value in ("0", "none") for p in self.says)

    def outdoes(self, other: Entry) -> bool:
        return self.says > other.says or (self.says == other.says and self.when > other.when)


class Domain(NamedTuple):
    """A domain's neutral noun, and the names or properties that show a description to be in it."""

    neutral: Entry
    clues: frozenset[str]


class Gender(NamedTuple):
    """The words and endings that agree with a noun, for the target and for a landmark."""

    target: Mapping[str, str]
    landmark: Mapping[str, str]


class Grammar(NamedTuple):
    phrase: str
    conjunction: str
    said_once: tuple[str, ...]
    in_landmark: Mapping[str, str]  # by group, the clause that ties its words to a landmark
    ordinals: tuple[str, ...]
    negations: tuple[str, ...]  # only for reading what people wrote


@dataclass(frozen=True)
class Lexicon:
    language: str
    grammar: Grammar
    genders: Mapping[str, Gender]
    neutral: Entry
    domains: Mapping[str, Domain]
    entries: Mapping[Property, list[Entry]]  # under each property that they say, in file order
    order: Mapping[tuple[str, str], int]  # by group and attribute
    positions: Mapping[str, Mapping[str, str]]  # by x-dimension and y-dimension
    relations: Mapping[str, str]
    contractions: Mapping[str, str]

    def choose(self, properties: AttributeSet, context: AttributeSet) -> list[Entry]:
        """The most specific entries that apply, in the order in which they are said."""
        facts = properties | context
        fitting = dict.fromkeys(
            entry
            for prop in sorted(properties)
            for entry in self.entries.get(prop, ())
            if entry.says <= properties and entry.when <= facts
        )
        best = [entry for entry in fitting if not any(other.outdoes(entry) for other in fitting)]
        return sorted(best, key=lambda entry: self.order[entry.group, entry.attribute])

    def guess_domain(self, properties: Iterable[Property]) -> str:
        signs = {sign for prop in properties for sign in (prop.name, str(prop))}
        return next((name for name, domain in self.domains.items() if domain.clues & signs), "")

    def contract(self, phrase: str) -> str:
        """Merge words as the language demands: "de le" becomes "du"."""
        for apart, together in self.contractions.items():
            words = rf"(?<![\w-]){re.escape(apart)}(?![\w-])"
            phrase = together.join(re.split(words, phrase, flags=re.IGNORECASE))
        return phrase

    def advice(self, missing: str) -> str:
        """What the writer of a property or relation that has no words may have meant."""
        if "=" not in missing:
            return suggest(missing, self.relations)
        name, value = fold(*missing.split("=", 1))
        names = {prop.name for prop in self.entries} | set(self.positions)
        near = next(iter(get_close_matches(name, names, n=1, cutoff=0.75)), None)
        values = sorted(prop.value for prop in self.entries if prop.name == near)
        near_value = next(iter(get_close_matches(value, values, n=1)), None)
        if near and (near_value or near != name):
            return f" Did you mean '{tuna_spelling(near, near_value or value)}'?"
        return f" It has {name}={', '.join(values[:MOST_VALUES_SHOWN])}." if values else ""

    def position(self, prop: Property, size: int | None) -> str | None:
        """Words for a column or row among `size`. Without a size, none is the middle or last."""
        words = self.positions.get(prop.name)
        if not words or not prop.value.isdecimal() or len(prop.value) > 9 or int(prop.value) < 1:
            return None
        number = int(prop.value)
        fits = {
            "first": number == 1,
            "last": number == size,
            "middle": 2 * number - 1 == size,
            "counted": number <= len(self.grammar.ordinals),
            "numbered": True,
        }
        kind = next((kind for kind in fits if fits[kind] and kind in words), None)
        ordinal = self.grammar.ordinals[number - 1] if fits["counted"] else ""
        return kind and words[kind].replace("{ordinal}", ordinal).replace("{number}", str(number))
