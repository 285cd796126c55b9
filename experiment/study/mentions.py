"""What each description mentions, and which of that is needless, as cells of the trial table."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...analysis.columns import BETWEEN_NAMES
from ...generation.corpora.materials.annotations import written
from ...generation.meaning import fitting_entities, landmarks_for, relations_in, stated_relations
from ...generation.scene import Corpus, Description, Scene


def mention_cells(corpus: Corpus) -> dict[str, dict[str, Any]]:
    """By item, each of which has one description."""
    heard = [(item, one) for item in corpus.items for one in item.annotated]
    relations = relations_in(one.description for _, one in heard)
    distinct = {(item.scene, one.description) for item, one in heard}
    cells = {(scene, said): _cells(said, scene, relations) for scene, said in distinct}
    return {
        item.id: cells[item.scene, one.description] | {"confirmed": int(one.is_confirmed)}
        for item, one in heard
    }


def _cells(said: Description, scene: Scene, relations: set[str]) -> dict[str, Any]:
    target, parts = scene.target, dict(_without_each(said))
    is_unique = fitting_entities(said, scene) == [target]
    holding = (n for n in relations | stated_relations(scene) if landmarks_for(target, n, scene))
    names = {
        "mentionable": {*(p.name for p in target.properties), *holding, *parts},
        "mentioned": parts,
        "redundant": [
            n for n in parts if is_unique and fitting_entities(parts[n], scene) == [target]
        ],
    }
    listed = {column: BETWEEN_NAMES.join(sorted(some)) for column, some in names.items()}
    return listed | {"attributes": written(said), "unique": int(is_unique)}


def _without_each(said: Description) -> Iterator[tuple[str, Description]]:
    """Each attribute and relation of the target, with the rest of the description."""
    for name in {p.name for p in said.attributes}:
        yield (
            name,
            replace(said, attributes=frozenset(p for p in said.attributes if p.name != name)),
        )
    for name in dict(said.landmarks):
        yield name, replace(said, landmarks=tuple(one for one in said.landmarks if one[0] != name))
