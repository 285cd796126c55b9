"""The corpus, systems and items that a study's settings name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ...errors import InputError
from ...files.finding import MediaFolder
from ...frozen.factors import Factor
from ...generation.algorithms.base import System
from ...generation.algorithms.human import Human
from ...generation.algorithms.registry import create_system
from ...generation.corpora.loading import load_corpus
from ...generation.outputs import ListedSystem, require_same_items
from ...generation.scene import Corpus, Description, Item
from ...realiser.loading import languages
from ...realiser.phrases import Realiser, sayable
from ..displays.base import DisplayKind
from ..displays.kinds import kind_for
from ..llm.describer import ModelSystem
from ..settings.model import BUILTIN_CORPUS, DRAWN_PICTURES, DesignSettings, Settings
from ..settings.paths import resolve
from .factors import Offer, between_items, gaps, lacking_rows, offer_of, properties_of
from .latin import Numbers
from .outside import Outside, read_outside
from .places import has_lost_its_places
from .sheet import NO_FACTOR, read_sheet
from .stimuli import Stimulus


@dataclass(frozen=True)
class Materials:
    corpus: Corpus
    systems: list[System]
    usable: list[Item]  # those that pass the filters, and that every system can describe
    practice: Mapping[str, Description] = field(default_factory=dict)  # supplied, by item
    unlisted: list[Item] = field(default_factory=list)  # left out for want of outside phrases
    sheet: list[Stimulus] = field(default_factory=list)
    offer: Offer = field(default_factory=Offer)
    factors: list[Factor] = field(default_factory=list)
    is_describing: bool = False
    _realisers: dict[str, Realiser] = field(default_factory=dict, init=False, repr=False)

    @property
    def display(self) -> DisplayKind:
        return kind_for(self.corpus.items[0].scene)

    @cached_property
    def pictures(self) -> MediaFolder | None:
        return MediaFolder(self.corpus.pictures) if self.corpus.pictures else None

    def numbers(self, wanted: DesignSettings) -> Numbers:
        return Numbers.of(self.factors, wanted, len(self.offer.sheet_items))

    def stratum(self, item: Item) -> dict[str, str]:
        """A corpus item's levels of the factors between items."""
        is_split = any(factor.kind == "items" for factor in self.factors)
        return between_items(properties_of(item), self.factors) if is_split else {}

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
    sheet = study_sheet(settings, folder, corpus)
    if settings.is_describing:
        return _for_speakers(corpus, sheet, settings)
    outside = outside or read_outside(settings, folder, corpus)
    is_worded = any(one.said for one in sheet if one.role == "main")
    models = {model.system.casefold(): ModelSystem(model) for model in settings.models}
    listed = outside.chosen(settings.systems) | models
    systems = [
        listed.get(name.casefold()) or create_system(name, seed=settings.seed)
        for name in ([] if is_worded else settings.systems)
    ]
    _require_words(corpus, systems, settings.language)
    settings = settings.model_copy(update={"systems": [system.name for system in systems]})
    materials = Materials(corpus, systems, [], outside.practice, sheet=sheet)
    return _with_sheet(materials, settings) if sheet else _with_items(materials, settings)


def _for_speakers(corpus: Corpus, sheet: list[Stimulus], settings: Settings) -> Materials:
    if worded := [one for one in sheet if one.said]:
        raise InputError(
            f"{settings.sheet}, row {worded[0].row}: where people describe, a trial has no phrase."
        )
    corpus = replace(corpus, items=tuple(undescribed(corpus.items)))
    materials = Materials(corpus, [], [], sheet=sheet, is_describing=True)
    return _with_sheet(materials, settings) if sheet else _with_items(materials, settings)


def undescribed(items: Iterable[Item]) -> list[Item]:
    """Without what earlier speakers said, and so with a scene that they shared only once."""
    names = ((item.id.removesuffix(f"/{item.speaker}"), item) for item in items)
    return list({n: replace(item, id=n, references=(), speaker=None) for n, item in names}.values())


def study_sheet(settings: Settings, folder: Path, corpus: Corpus) -> list[Stimulus]:
    path = resolve(folder, settings.sheet)
    return read_sheet(path, corpus, settings.design.asked_factors) if path else []


def _with_items(materials: Materials, settings: Settings) -> Materials:
    corpus, systems = materials.corpus, materials.systems
    items = settings.design.filters.apply(corpus).items
    items = [item for item in items if item.id not in materials.practice]
    unlisted = require_same_items(systems, items)
    usable = [item for item in items if all(system.can_describe(item) for system in systems)]
    if any(isinstance(system, Human) and not system.verbatim for system in systems):
        usable = [i for i in usable if not _has_annotation_slip(i, materials, settings.language)]
    if any(isinstance(system, Human) and system.verbatim for system in systems):
        usable = [item for item in usable if not has_lost_its_places(item)]
    # Looking through a large corpus for properties takes a while.
    offer = offer_of(usable if settings.design.factors else [], [], languages(corpus.lexicons))
    materials = replace(materials, unlisted=unlisted, offer=offer, factors=offer.chosen(settings))
    if split := [factor for factor in materials.factors if factor.kind == "items"]:
        strata = ((item, materials.stratum(item)) for item in usable)
        usable = [item for item, own in strata if all(own[f.name] in f.levels for f in split)]
        if problems := list(gaps(split, [*map(materials.stratum, usable)], "usable item")):
            raise InputError(*problems)
    return replace(materials, usable=usable)


def sheet_offer(settings: Settings, corpus: Corpus, sheet: list[Stimulus]) -> Offer:
    """Raises `InputError` unless the sheet's factors are fully crossed."""
    main = [one for one in sheet if one.role == "main"]
    offer = offer_of([], main, languages(corpus.lexicons))
    if problems := [*gaps(offer.sheet, [one.levels for one in main], "row")]:
        problems.append(f"Where that is meant, join the factors into one column. {NO_FACTOR}")
    if problems := problems or [*lacking_rows(offer.sheet, main)]:
        raise InputError(*(f"{settings.sheet}: {problem}" for problem in problems))
    return offer


def _with_sheet(materials: Materials, settings: Settings) -> Materials:
    offer = sheet_offer(settings, materials.corpus, materials.sheet)
    main = [one for one in materials.sheet if one.role == "main"]
    if problems := [
        f"{settings.sheet}, row {one.row}: {system.name} has no description of {one.item.id}."
        for system in materials.systems
        for one in main
        if not system.can_describe(one.item)
    ]:
        raise InputError(*problems)
    usable = list({one.item.id: one.item for one in main}.values())
    return replace(materials, usable=usable, offer=offer, factors=offer.chosen(settings))


def _require_words(corpus: Corpus, systems: list[System], language: str) -> None:
    quoting = [system.name for system in systems if isinstance(system, Human) and system.verbatim]
    if quoting and corpus.language.partition("-")[0] not in ("", language.partition("-")[0]):
        raise InputError(
            f"{quoting[0]} shows the words of {corpus.name}, which are in '{corpus.language}', but "
            f"the study is in '{language}'."
        )
    choosers = [
        s.name
        for s in systems
        if not (isinstance(s, ListedSystem | ModelSystem) or s.sees_references)
    ]
    if choosers and corpus.items[0].scene.photograph:
        raise InputError(
            f"{corpus.name} holds photographs, which have no attributes for {choosers[0]} to "
            "choose from. Compare outside systems' phrases (--outputs), or speakers' own (human)."
        )


def _has_annotation_slip(item: Item, materials: Materials, language: str) -> bool:
    """Whether the reference holds a value that is untrue of the target and has no words."""
    if not (annotated := item.annotated):
        return False
    said = frozenset().union(*(part.attributes for part in annotated[0].description.parts[1:]))
    untrue = said.difference(*(entity.properties for entity in item.scene.distractors))
    untrue |= annotated[0].attributes - item.scene.target.properties
    return bool(materials.realiser(language).missing_words(sayable(untrue), item.scene))
