"""Stable names and seeded choices that depend on content, not on the order of reading."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

from .scene import LOOKS_KEPT, AttributeSet, Entity, without_location

ROUNDS = 6


def scene_id(domain: str, target: Entity, distractors: Iterable[Entity]) -> str:
    """A name that scenes share when they differ only in positions."""
    entities = [target, *distractors]
    looks = [_look(entity.properties) for entity in entities]
    # Each round adds what an entity is related to, one step further out.
    for _ in range(ROUNDS if any(entity.relations for entity in entities) else 0):
        by_id = {entity.id: look for entity, look in zip(entities, looks, strict=True)}
        by_id[target.id] += " (the target)"
        looks = [
            _digest([look, *sorted(f"{name} {by_id.get(to)}" for name, to in entity.relations)])
            for entity, look in zip(entities, looks, strict=True)
        ]
    return f"{domain}-{_digest([looks[0], *sorted(looks[1:])])}"


@lru_cache(maxsize=LOOKS_KEPT)
def _look(properties: AttributeSet) -> str:
    return ";".join(sorted(map(str, without_location(properties))))


def _digest(lines: Iterable[str]) -> str:
    return blake2b("\n".join(lines).encode(), digest_size=5).hexdigest()


def lot(seed: int, name: str) -> bytes:
    """A sort key that shuffles names. Two names keep their order whatever others are present."""
    return blake2b(f"{seed}:{name}".encode(), digest_size=8).digest()
