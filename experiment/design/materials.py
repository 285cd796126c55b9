"""The corpus, systems and items that a study's settings name."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ...errors import InputError
from ...files.pictures.finding import PictureFolder
from ...generation.algorithms.base import System
from ...generation.algorithms.registry import create_system
from ...generation.corpora.loading import load_corpus
from ...generation.outputs import ListedSystem
from ...generation.scene import Corpus, Description, Item
from ...realiser.loading import languages
from ...realiser.phrases import Realiser, sayable
from ..displays.base import DisplayKind
from ..displays.kinds import kind_for
from ..settings.model import BUILTIN_CORPUS, DRAWN_PICTURES, Settings
from ..settings.paths import resolve
from .outside import Outside, read_outside, require_same_items


@dataclass(frozen=True)
class Materials:
    corpus: Corpus
    systems: list[System]
    usable: list[Item]  # those that pass the filters, and that every system can describe
    practice: Mapping[str, Description] = field(default_factory=dict)  # supplied, by item
    unlisted: list[Item] = field(default_factory=list)  # left out for want of outside phrases
    _realisers: dict[str, Realiser] = field(default_factory=dict, init=False, repr=False)

    @property
    def display(self) -> DisplayKind:
        return kind_for(self.corpus.items[0].scene)

    @cached_property
    def pictures(self) -> PictureFolder | None:
        return PictureFolder(self.corpus.pictures) if self.corpus.pictures else None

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
    corpus = load_corpus(source)
    if settings.pictures == DRAWN_PICTURES:
        return replace(corpus, pictures=None)
    return replace(corpus, pictures=resolve(folder, settings.pictures) or corpus.pictures)


def load_materials(
    settings: Settings, folder: Path, corpus: Corpus | None = None, outside: Outside | None = None
) -> Materials:
    """`corpus` and `outside` are read unless the caller has them already."""
    corpus = corpus or study_corpus(settings, folder)
    outside = outside or read_outside(settings, folder, corpus)
    listed = outside.chosen(settings.systems)
    systems = [
        listed.get(name.casefold()) or create_system(name, seed=settings.seed)
        for name in settings.systems
    ]
    _require_words(corpus, systems)
    items = settings.design.filters.apply(corpus).items
    items = [item for item in items if item.id not in outside.practice]
    unlisted = require_same_items(systems, items)
    usable = [item for item in items if all(system.can_describe(item) for system in systems)]
    materials = Materials(corpus, systems, usable, outside.practice, unlisted)
    if any(system.sees_references for system in systems):
        usable[:] = [i for i in usable if not _has_annotation_slip(i, materials, settings.language)]
    return materials


def _require_words(corpus: Corpus, systems: list[System]) -> None:
    choosers = [s.name for s in systems if not (isinstance(s, ListedSystem) or s.sees_references)]
    if choosers and corpus.items[0].scene.photograph:
        raise InputError(
            f"{corpus.name} holds photographs, which have no attributes for {choosers[0]} to "
            "choose from. Compare outside systems' phrases (--outputs), or speakers' own (human)."
        )


def _has_annotation_slip(item: Item, materials: Materials, language: str) -> bool:
    """Whether the reference holds a value that is untrue of the target and has no words."""
    if not (annotated := item.annotated):
        return False
    untrue = annotated[0].attributes - item.scene.target.properties
    return bool(materials.realiser(language).missing_words(sayable(untrue), item.scene))
