"""Proposes a text's meaning: its words are parted at each relation, and each part is annotated."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...generation.algorithms.subgraphs import MOST_LANDMARK_DEPTH
from ...generation.meaning import (
    GRID_RELATIONS,
    is_true_of,
    landmarks_for,
    related,
    relations_in,
    stated_relations,
)
from ...generation.scene import Description, Entity, Landmark, Property, Scene, without_location
from ..lexicon import Lexicon
from .cues import Cues, with_positions, wordings
from .links import Linked, Links
from .mentions import Mentions, Utterance
from .words import Reader, Words

Kind = tuple[str, int, int]  # a domain, and the columns and rows of a grid


class Text(NamedTuple):
    words: str
    scene: Scene
    meaning: Description | None = None  # if a person has confirmed it


class Proposal(NamedTuple):
    meaning: Description
    confidence: float  # that it is right as a whole


class Passage(NamedTuple):
    """What is said of one entity, and of its landmarks."""

    words: Words
    entity: Entity
    scene: Scene
    meaning: Description | None = None


class Annotator:
    """For these `texts`. Those with a meaning are examples; the others show how words are used."""

    def __init__(self, texts: Sequence[Text], lexicon: Lexicon | None) -> None:
        scenes = list({id(text.scene): text.scene for text in texts}.values())
        meanings = [text.meaning for text in texts if text.meaning]
        said = {
            kind: list(wordings(lexicon, properties, kind[1:]))
            for kind, properties in _vocabulary(scenes, texts).items()
        }
        self._reader = Reader(
            {word for entries in said.values() for _, words in entries for word in words},
            (text.words for text in texts),
            lexicon.grammar.negations if lexicon else (),
            lexicon.grammar.conjunction if lexicon else "",
        )
        self._cues = {kind: Cues(entries, self._reader) for kind, entries in said.items()}
        of_grid = GRID_RELATIONS if any(scene.target.cell for scene in scenes) else ()
        self._relations = relations_in(meanings).union(of_grid, *map(stated_relations, scenes))
        self._links: list[Links] = []  # by depth
        utterances: list[Utterance] = []
        parts = [Passage(self._reader.read(words), s.target, s, meant) for words, s, meant in texts]
        for _ in range(MOST_LANDMARK_DEPTH):
            parts = list(dict.fromkeys(parts))
            links = Links([*self._linked(parts)], self._relations, lexicon)
            self._links.append(links)
            utterances += (self._utterance(part, links) for part in parts)
            parts = [landmark for part in parts for landmark in _landmark_of(part, links)]
        self._mentions = Mentions(utterances)
        self._proposals: dict[tuple[Words, Scene], Proposal] = {}

    def propose(self, words: str, scene: Scene) -> Proposal:
        key = (self._reader.read(words), scene)
        if key not in self._proposals:
            self._proposals[key] = self._propose(key[0], (scene.target,), scene)
        return self._proposals[key]

    def _linked(self, parts: Sequence[Passage]) -> Iterator[Linked]:
        for words, entity, scene, meaning in parts:
            if meaning:
                relation = next((name for name, _ in meaning.landmarks), None)
                yield Linked(words, self._holding(entity, scene), relation)

    def _holding(self, entity: Entity, scene: Scene) -> frozenset[str]:
        return frozenset(name for name in self._relations if related(entity, name, scene))

    def _utterance(self, part: Passage, links: Links) -> Utterance:
        words, entity, scene, meaning = part
        own = words if meaning and not meaning.landmarks else links.parted(words)[0]
        said = meaning and frozenset(p for p in meaning.attributes if not p.is_placeholder)
        return Utterance(own, entity.properties, self._cues[_kind(scene)], said)

    def _propose(self, words: Words, path: tuple[Entity, ...], scene: Scene) -> Proposal:
        landmarks, sure = (), 1.0
        for links in self._links[len(path) - 1 :][:1]:
            before, after = links.parted(words)
            relation, sure = links.relation(words, self._holding(path[-1], scene) if after else ())
            if relation and (found := self._landmark(relation, after, path, scene)):
                words, landmarks = before, (Landmark(relation, found.meaning),)
                sure *= found.confidence
            elif relation:
                sure /= 2
        utterance = Utterance(words, path[-1].properties, self._cues[_kind(scene)])
        attributes, of_attributes = self._mentions.propose(utterance)
        return Proposal(Description(attributes, landmarks), sure * of_attributes)

    def _landmark(
        self, relation: str, words: Words, path: tuple[Entity, ...], scene: Scene
    ) -> Proposal | None:
        """Of the entities with this relation, the one of which the words say most that is true."""
        others = [entity for entity in scene.entities if entity not in path]
        holding = landmarks_for(path[-1], relation, scene) + related(path[-1], relation, scene)
        near = [one for one in holding if one in others] or others  # neighbours first, for ties
        if not near:
            return None
        cued = self._cues[_kind(scene)].in_text(words, ())
        meant = max(near, key=lambda one: sum(cued[p].word for p in cued.keys() & one.properties))
        found = self._propose(words, (*path, meant), scene)
        is_a_thing = without_location(found.meaning.attributes)  # not in "left of the top row"
        return found if is_a_thing else None


def _landmark_of(part: Passage, links: Links) -> Iterator[Passage]:
    """Its first, if it is an example whose words and scene show which that is."""
    words, entity, scene, meaning = part
    for relation, said in meaning.landmarks[:1] if meaning else ():
        meant = [one for one in related(entity, relation, scene) if is_true_of(said, one, scene)]
        if meant and (after := links.parted(words)[1]):
            yield Passage(after, meant[0], scene, said)


def _vocabulary(scenes: Sequence[Scene], texts: Sequence[Text]) -> dict[Kind, set[Property]]:
    known = defaultdict[Kind, set[Property]](set)
    for scene in scenes:
        properties = (p for entity in scene.entities for p in entity.properties)
        known[_kind(scene)] |= with_positions(properties, scene)
    for _, scene, meaning in texts:
        for part in meaning.parts if meaning else ():
            known[_kind(scene)].update(p for p in part.attributes if not p.is_placeholder)
    return known


def _kind(scene: Scene) -> Kind:
    return scene.domain, scene.columns, scene.rows
