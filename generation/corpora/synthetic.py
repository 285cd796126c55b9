"""The built-in corpus: seeded furniture and people scenes, described by synthetic speakers."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, cycle, product
from random import Random

from ..domains import CARRIERS, DOMAINS
from ..identity import scene_id
from ..scene import (
    COLUMN,
    ROW,
    TYPE,
    AttributeSet,
    Corpus,
    Entity,
    Item,
    Property,
    Reference,
    Scene,
)

BUILTIN = "builtin"
ITEMS_PER_DOMAIN = 210
SPEAKERS = 10
DISTRACTORS = 6
CELLS = tuple(product(range(1, 6), range(1, 4)))

# Scenes are balanced over the non-empty subsets of these attributes: the ones that are needed.
CRITICAL = {
    "furniture": ("colour", "orientation", "size"),
    "people": ("hasBeard", "hasGlasses", "hairColour"),
}
# How often an average synthetic speaker mentions an attribute that is not needed. Invented.
REDUNDANCY = {
    TYPE: 0.95,
    "colour": 0.7,
    "size": 0.2,
    "orientation": 0.08,
    "hasGlasses": 0.6,
    "hasBeard": 0.6,
    "hairColour": 0.2,
    "age": 0.08,
    ROW: 0.35,
    COLUMN: 0.2,
}
OTHER_REDUNDANCY = 0.02


def synthetic_corpus(seed: int = 1, items_per_domain: int = ITEMS_PER_DOMAIN) -> Corpus:
    """Scenes that all differ, even positions aside. The same seed gives the same corpus."""
    random = Random(seed)
    habits = [
        {name: rate ** random.uniform(0.4, 2.0) for name, rate in REDUNDANCY.items()}
        for _ in range(SPEAKERS)
    ]
    # Other scenes have other names, so that nothing said of one can be taken for another.
    series = "" if seed == 1 else f"-seed{seed}"
    items = []
    for domain in DOMAINS:
        scenes = _scenes(domain, random)
        for number in range(items_per_domain):
            scene, needed = next(scenes)
            speaker = number % SPEAKERS
            may_locate = speaker % 2 == 0
            said = _speak(scene.target, needed, habits[speaker], may_locate, random)
            items.append(
                Item(
                    id=f"{domain}-{number + 1:03}{series}",
                    scene=scene,
                    references=(Reference(said),),
                    speaker=f"synthetic-{speaker + 1:02}",
                    condition="+LOC" if may_locate else "-LOC",
                )
            )
    return Corpus(BUILTIN, tuple(items), synthetic=True)


@cache
def _looks(domain: str) -> list[AttributeSet]:
    """Every combination of a domain's values that a picture can show."""
    values = DOMAINS[domain]
    combined = (dict(zip(values, choice, strict=True)) for choice in product(*values.values()))
    return [
        frozenset(Property(*pair) for pair in look.items())
        for look in combined
        if domain != "people" or _is_plain_to_see(look)
    ]


def _is_plain_to_see(person: dict[str, str]) -> bool:
    # As in TUNA's photographs: a suit comes with a tie, and "a shirt" is one without a jacket.
    outfits = {("0", "0", "0"), ("1", "0", "0"), ("1", "0", "1"), ("0", "1", "1")}
    shows_colour = "1" in (person["hasHair"], person["hasBeard"])
    return shows_colour and (person["hasShirt"], person["hasSuit"], person["hasTie"]) in outfits


def _scenes(domain: str, random: Random) -> Iterator[tuple[Scene, Sequence[str]]]:
    """Endless different scenes, each with the critical attributes that its target needs."""
    critical = CRITICAL[domain]
    subsets = [names for size in (1, 2, 3) for names in combinations(critical, size)]
    seen = set()
    for number, needed in enumerate(cycle(subsets), 1):
        scene = None
        while scene is None or scene.id in seen:
            scene = _lay_out(domain, number, _draw_looks(domain, needed, random), random)
        seen.add(scene.id)
        yield scene, needed


def _draw_looks(domain: str, needed: Sequence[str], random: Random) -> list[AttributeSet]:
    """A target, then distractors such that every distinguishing set without position has `needed`.

    For each needed attribute one distractor differs from the target in that alone. The others
    differ in at least one needed attribute, so the needed ones are also enough.
    """
    looks = _looks(domain)
    target = random.choice(looks)
    essential = sorted(p for p in target if p.name in needed)
    chosen = [target]
    for kept_apart in essential:
        twins = [look for look in looks if target - look == {kept_apart}]
        if not twins:  # a bald man's beard cannot go: nothing would show his hair colour
            return _draw_looks(domain, needed, random)
        chosen.append(random.choice(twins))
    others = [look for look in looks if not look.issuperset(essential) and look not in chosen]
    return chosen + random.sample(others, DISTRACTORS + 1 - len(chosen))


def _lay_out(domain: str, number: int, looks: Sequence[AttributeSet], random: Random) -> Scene:
    # Numbering in reading order keeps an entity's id from telling whether it is the target.
    cells = random.sample(CELLS, len(looks))
    reading_order = sorted(cells, key=lambda cell: cell[::-1])
    target, *distractors = (
        Entity(
            f"{domain[0]}{number}e{reading_order.index((column, row)) + 1}",
            look | {Property(COLUMN, str(column)), Property(ROW, str(row))},
        )
        for look, (column, row) in zip(looks, cells, strict=True)
    )
    distractors.sort(key=lambda entity: entity.id)
    return Scene(scene_id(domain, target, distractors), domain, target, tuple(distractors))


def _speak(
    target: Entity, needed: Sequence[str], habit: dict[str, float], may_locate: bool, random: Random
) -> AttributeSet:
    """What is needed, and whatever else this speaker tends to add."""
    said = set()
    for candidate in sorted(target.properties):
        rate = habit.get(candidate.name, OTHER_REDUNDANCY)
        if candidate.value == "0" or (candidate.name in (COLUMN, ROW) and not may_locate):
            rate = OTHER_REDUNDANCY
        if candidate.name in needed or random.random() < rate:
            said.add(candidate)
    for name, carriers in CARRIERS.items():
        if any(p.name == name for p in said) and said.isdisjoint(carriers):
            said.add(next(carrier for carrier in carriers if carrier in target.properties))
    return frozenset(said)
