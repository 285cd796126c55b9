"""Turns descriptions into definite noun phrases. Every word comes from a lexicon."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

from ..errors import InputError
from ..generation.notation import parse_description
from ..generation.scene import (
    COLUMN,
    LOOKS_KEPT,
    ROW,
    AttributeSet,
    Description,
    Landmark,
    Property,
    Scene,
)
from ..generation.spelling import fold, fold_name, label
from .lexicon import GROUPS, Entry, Gender, Lexicon
from .loading import SLOT, load_lexicon


class Setting(NamedTuple):
    """All that the wording needs to know of a scene."""

    domain: str = ""
    columns: int | None = None
    rows: int | None = None


class Wording(NamedTuple):
    """The words chosen for one entity, not yet put together."""

    gender: str
    groups: dict[str, list[Entry]]
    missing: list[Property]


class Realiser:
    """Says descriptions in one language."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.language = lexicon.language
        # Systems and speakers say the same few things of many scenes.
        self._wording = lru_cache(LOOKS_KEPT)(self._choose_words)
        self._phrase = lru_cache(LOOKS_KEPT)(self._checked_phrase)

    @classmethod
    def load(cls, language: str, lexicons: Sequence[Path] = ()) -> Self:
        """The built-in words for `language`, extended by those of `lexicons` that are for it."""
        return cls(load_lexicon(language, lexicons))

    def realise(
        self, description: Description | AttributeSet, scene: Scene | Setting | None = None
    ) -> str:
        """The phrase, or an InputError that names every missing word.

        The scene gives the domain and the grid's size. Without it, positions are counted from the
        top left, which is true on any grid.
        """
        description = _as_description(description)
        if description.phrase is not None:
            return description.phrase
        phrase, problems = self._phrase(description, _setting_of(scene))
        if problems:
            raise InputError(*problems)
        return phrase

    def missing_words(
        self, description: Description | AttributeSet, scene: Scene | Setting | None = None
    ) -> list[str]:
        """The properties ("colour=pink") and relations that this language cannot say."""
        description = _as_description(description)
        if description.phrase is not None:
            return []
        return list(dict.fromkeys(self._missing(description, _setting_of(scene))))

    def relates(self, phrase: str, scene: Scene) -> bool:
        """Whether a finished phrase has a relation's words, and then a distractor's noun."""
        nouns = {
            entry.words
            for other in scene.distractors
            for entry in self._wording(other.properties, _setting_of(scene)).groups["nouns"]
        }
        relation, noun = (
            "|".join(map(re.escape, words)) for words in (self._lexicon.relations.values(), nouns)
        )
        return bool(relation and re.search(rf"(?i)\b({relation})\b.*\b({noun})\b", phrase))

    def _checked_phrase(self, description: Description, setting: Setting) -> tuple[str, list[str]]:
        """The phrase, or else why there is none."""
        problems = [
            f"The lexicon for '{self.language}' has no words for '{word}'."
            + self._lexicon.advice(word)
            for word in self.missing_words(description, setting)
        ]
        return "" if problems else self._target(description, setting), problems

    def _missing(self, description: Description, setting: Setting) -> Iterator[str]:
        yield from map(str, self._wording(description.attributes, setting).missing)
        for relation, landmark in description.landmarks:
            if fold_name(relation) not in self._lexicon.relations:
                yield relation
            yield from self._missing(landmark, setting)

    def _choose_words(self, attributes: AttributeSet, setting: Setting) -> Wording:
        lexicon = self._lexicon
        written = {fold(*prop): prop for prop in attributes}
        properties = frozenset(written)
        domain = label(setting.domain) or lexicon.guess_domain(properties)
        context = {"domain": domain, "columns": setting.columns, "rows": setting.rows}
        chosen = lexicon.choose(properties, frozenset(fold(k, str(v)) for k, v in context.items()))
        groups = {group: [entry for entry in chosen if entry.group == group] for group in GROUPS}
        missing = []
        for prop in sorted(properties.difference(*(entry.says for entry in chosen))):
            size = {COLUMN: setting.columns, ROW: setting.rows}.get(prop.name)
            if words := lexicon.position(prop, size):
                place = Entry(frozenset([prop]), frozenset(), "places", prop.name, words)
                groups["places"].append(place)
            else:
                missing.append(written[prop])
        if not groups["nouns"]:
            groups["nouns"] = [lexicon.domains.get(domain, lexicon).neutral]
        return Wording(groups["nouns"][0].gender, groups, missing)

    def _slots(self, description: Description, setting: Setting) -> tuple[Gender, dict[str, str]]:
        gender, groups, _ = self._wording(description.attributes, setting)
        return self._lexicon.genders[gender], {
            "nouns": "/".join(_words(groups["nouns"])),
            "adjectives": self._series(groups["adjectives"]),
            "features": self._features(groups["features"]),
            "clauses": self._listed(_words(groups["clauses"])),
            "places": self._series(groups["places"]),
            "relations": self._relations(description.landmarks, setting),
        }

    def _assemble(self, slots: Mapping[str, str], forms: Mapping[str, str]) -> str:
        text = _fill(_fill(self._lexicon.grammar.phrase, slots), forms)
        return re.sub(r"( ?,)+", ",", " ".join(text.split()))

    def _target(self, description: Description, setting: Setting) -> str:
        gender, slots = self._slots(description, setting)
        # Without the comma, "next to the desk" could be read with the beard or the top row.
        if slots["relations"] and (slots["features"] or slots["clauses"] or slots["places"]):
            slots["relations"] = ", " + slots["relations"]
        return self._lexicon.contract(self._assemble(slots, gender.target).strip(", "))

    def _landmark(self, landmark: Landmark, setting: Setting) -> tuple[str, str]:
        """The words for the end of a list of relations, and those for anywhere before it."""
        gender, slots = self._slots(landmark.description, setting)
        # Bare, "at the top" could belong to the target; in a relative clause it cannot.
        parts = [
            _fill(template, {"words": slots[group]})
            for group, template in self._lexicon.grammar.in_landmark.items()
            if slots[group]
        ]
        clause = self._listed(part.strip(", ") for part in parts)
        set_off = f", {clause}," if parts and parts[0].startswith(",") else clause  # as in German

        def ending_in(tail: str) -> str:
            rest = slots | {"clauses": "", "places": "", "relations": tail}
            relation = self._lexicon.relations[fold_name(landmark.relation)]
            return f"{relation} {self._assemble(rest, gender.landmark)}"

        # Brackets show whose "and above the desk" it is, wherever that could be in doubt.
        bracketed = ending_in(clause and f"({clause})")
        several = len(landmark.description.landmarks) > 1
        return bracketed if several else ending_in(set_off), bracketed

    def _relations(self, landmarks: Iterable[Landmark], setting: Setting) -> str:
        wordings = [self._landmark(landmark, setting) for landmark in landmarks]
        wordings.sort(key=lambda pair: (pair[0] != pair[1], pair))  # last, it needs no brackets
        inner = [bracketed for _, bracketed in wordings[:-1]]
        return self._listed(inner + [final for final, _ in wordings[-1:]])

    def _listed(self, parts: Iterable[str]) -> str:
        *rest, last = list(parts) or [""]
        return f"{', '.join(rest)} {self._lexicon.grammar.conjunction} {last}" if rest else last

    def _series(self, entries: Iterable[Entry]) -> str:
        """A conjunction only between values of one attribute: large blue and red."""
        by_attribute = groupby(entries, key=lambda entry: entry.attribute)
        return " ".join(self._listed(_words(run)) for _, run in by_attribute)

    def _features(self, entries: Iterable[Entry]) -> str:
        """Each leading word once, with its negated words last: wearing glasses and no suit."""
        leads = self._lexicon.grammar.said_once
        runs: dict[str, list[str]] = {lead: [] for lead in (*leads, "")}
        for words in _words(sorted(entries, key=lambda entry: entry.is_negated)):
            lead = next((lead for lead in leads if words.startswith(f"{lead} ")), "")
            runs[lead].append(words.removeprefix(lead).lstrip())
        bare = runs.pop("")
        return self._listed(
            [f"{lead} {self._listed(run)}" for lead, run in runs.items() if run] + bare
        )


def _setting_of(scene: Scene | Setting | None) -> Setting:
    return Setting(scene.domain, scene.columns, scene.rows) if scene else Setting()


def _words(entries: Iterable[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.words for entry in entries))


def _fill(template: str, values: Mapping[str, str]) -> str:
    return SLOT.sub(lambda slot: values.get(slot[1], slot[0]), template)


def _as_description(description: Description | AttributeSet) -> Description:
    if isinstance(description, Description):
        return description
    return Description(frozenset(description))


def sayable(description: Description | AttributeSet) -> Description:
    """The description without the annotators' `other` and `unknown`, which stand for no words."""
    return _as_description(description).keeping(lambda prop: not prop.is_placeholder)


def realise(
    attributes: Mapping[str, object] | str,
    language: str = "en",
    lexicons: Sequence[Path] = (),
    grid: tuple[int, int] = (5, 3),
) -> str:
    """One phrase for names and their values, or for a text such as "type=fan; colour=red".

    `grid` is (columns, rows).
    """
    if isinstance(attributes, str):
        description = parse_description(attributes)
    else:
        description = frozenset(Property(name, str(value)) for name, value in attributes.items())
    return Realiser.load(language, lexicons).realise(description, Setting("", *grid))
