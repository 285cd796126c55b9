"""Stable names and seeded choices that depend on content, not on the order of reading."""

from collections.abc import Iterable
from hashlib import blake2b

from .scene import Entity, without_location


def scene_id(domain: str, target: Entity, distractors: Iterable[Entity]) -> str:
    """A name that scenes share when they differ only in positions."""

    def look(entity: Entity) -> str:
        properties = sorted(map(str, without_location(entity.properties)))
        return ";".join([*properties, *sorted(relation.name for relation in entity.relations)])

    content = "\n".join([look(target), *sorted(map(look, distractors))])
    return f"{domain}-{blake2b(content.encode(), digest_size=5).hexdigest()}"


def lot(seed: int, name: str) -> bytes:
    """A sort key that shuffles names. Two names keep their order whatever others are present."""
    return blake2b(f"{seed}:{name}".encode(), digest_size=8).digest()
