"""The corpus, systems and items that a study's settings name."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError, suggest
from ...generation.algorithms.base import System
from ...generation.algorithms.registry import create_system
from ...generation.corpora.loading import load_corpus
from ...generation.outputs import ListedSystem
from ...generation.scene import Corpus, Description, Item
from ...realiser.loading import languages
from ...realiser.phrases import Realiser, sayable
from ..settings import BUILTIN_CORPUS, Settings
from ..study import resolve
from .latin import Numbers
from .outside import read_outside, require_same_items


@dataclass(frozen=True)
class Materials:
    corpus: Corpus
    systems: list[System]
    usable: list[Item]  # those that pass the filters, and that every system can describe
    practice: Mapping[str, Description] = field(default_factory=dict)  # supplied, by item
    unlisted: list[Item] = field(default_factory=list)  # left out for want of outside phrases
    _realisers: dict[str, Realiser] = field(default_factory=dict, init=False, repr=False)

    def most_items(self, settings: Settings) -> int:
        """How many items are left for the main trials."""
        return settings.design.most_items(len(self.usable), len(self.practice))

    def has_lexicon(self, language: str) -> bool:
        return language in languages(self.corpus.lexicons)

    def realiser(self, language: str) -> Realiser:
        """Loaded on first use, since finished phrases need no lexicon."""
        if language not in self._realisers:
            self._realisers[language] = Realiser.load(language, self.corpus.lexicons)
        return self._realisers[language]


def study_corpus(settings: Settings, folder: Path) -> Corpus:
    """The study's seed leaves the built-in scenes alone: outside phrases were written for them."""
    source = None if settings.corpus == BUILTIN_CORPUS else resolve(folder, settings.corpus)
    return load_corpus(source)


def load_materials(settings: Settings, folder: Path, corpus: Corpus | None = None) -> Materials:
    corpus = corpus or study_corpus(settings, folder)
    outside = read_outside(settings, folder, corpus)
    listed = outside.chosen(settings.systems)
    systems = [
        listed.get(name.casefold()) or create_system(name, seed=settings.seed)
        for name in settings.systems
    ]
    items = [item for item in _filtered(corpus, settings) if item.id not in outside.practice]
    require_same_items(systems, items)
    usable = [item for item in items if all(system.can_describe(item) for system in systems)]
    if any(system.sees_references for system in systems):
        realiser = Realiser.load(settings.language, corpus.lexicons)
        usable = [item for item in usable if not _has_annotation_slip(item, realiser)]
    unlisted = [
        item
        for item in items
        if any(isinstance(one, ListedSystem) and not one.can_describe(item) for one in systems)
    ]
    return Materials(corpus, systems, usable, outside.practice, unlisted)


def _filtered(corpus: Corpus, settings: Settings) -> list[Item]:
    items = list(corpus.items)
    for name, wanted, value_of in (
        ("domain", settings.design.domain, lambda item: item.scene.domain),
        ("condition", settings.design.condition, lambda item: item.condition or ""),
    ):
        kept = [item for item in items if wanted.casefold() in ("", value_of(item).casefold())]
        if not kept:
            near = suggest(wanted, {value_of(item) for item in items})
            raise InputError(f"design.{name}: no item of {corpus.name} has '{wanted}'.{near}")
        items = kept
    return items


def _has_annotation_slip(item: Item, realiser: Realiser) -> bool:
    """Whether the reference holds a value that is untrue of the target and has no words."""
    untrue = item.references[0].attributes - item.scene.target.properties
    return bool(realiser.missing_words(sayable(untrue), item.scene))


def choose_items(materials: Materials, settings: Settings) -> tuple[list[Item], list[Item]]:
    """(Main items, sorted by domain and scene; spare items for practice and catch trials)."""
    wanted = settings.design
    numbers = Numbers(len(materials.systems), wanted.items, wanted.trials)
    numbers.require_balance(materials.most_items(settings))
    rng = random.Random(f"items:{settings.seed}")
    shuffled = rng.sample(materials.usable, len(materials.usable))
    scene_rank = {item.scene.id: rank for rank, item in enumerate(shuffled)}
    ordered = sorted(shuffled, key=lambda item: (item.scene.domain, scene_rank[item.scene.id]))
    # Evenly spaced picks keep each domain's and each scene's share of the corpus.
    main = [ordered[at * len(ordered) // wanted.items] for at in range(wanted.items)]
    taken = {item.id for item in main}
    return main, [item for item in shuffled if item.id not in taken]
