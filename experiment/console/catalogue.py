"""What a study's corpus offers its designer, summed up so that a server need not load it."""

from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from ...analysis.render.languages import language_codes
from ...generation.filters import Facets, facets_of
from ...generation.scene import LOCATION
from ...generation.search import SearchBudgetError
from ..design.factors import Offer, offer_of, properties_of
from ..displays.kinds import kind_for
from ..settings.model import DesignSettings, Settings
lazy from ...generation.algorithms.controlled import MINIMAL, redundant_attributes
lazy from ...generation.algorithms.registry import CHALLENGE_SYSTEMS, system_names
lazy from ...generation.corpora.inventory import take_inventory
lazy from ...realiser.loading import languages
lazy from ..design.materials import (
    Materials,
    load_materials,
    sheet_offer,
    study_corpus,
    study_sheet,
    undescribed,
)
lazy from ..design.outside import read_outside
lazy from ..design.places import has_lost_its_places
lazy from ..design.selection import set_aside

MOST_OFFERED = 20  # levels of a property, and attributes to add to a minimal description
MOST_EASY = 200  # practice and catch trials together


class Stock(NamedTuple):
    """Items that are alike in all that decides whether a design can use them."""

    facets: Facets
    unfit_for: tuple[str, ...]  # systems that cannot describe them, and factors that they lack
    scene_sizes: dict[str, int]  # how many of them each scene has


class Catalogue(BaseModel):
    facts: dict[str, int]
    oddities: list[str]
    languages: list[str]
    systems: dict[str, list[str]]  # by family
    stock: list[Stock]
    offer: Offer
    sheet_roles: dict[str, int] = {}  # how many items of each its sheet has
    supplied: int = 0  # practice phrases, whose items are not in stock
    seen_once: bool = False  # see `DisplayKind`
    easy_scenes: int = 0  # then, how many of them can give a practice or catch trial

    def most_items(self, systems: Collection[str], design: DesignSettings) -> int:
        """How many items `choose_items` would have for the main trials."""
        sizes, taken = self._usable(systems, design)
        return len(self.offer.sheet_items) or max(0, sum(sizes) - taken)

    def main_scenes(self, systems: Collection[str], design: DesignSettings) -> list[int]:
        """How many of them each scene has. Empty where people may meet a scene again."""
        sizes, taken = self._usable(systems, design)
        return sizes[taken:] if self.seen_once and not self.sheet_roles else []

    def other_trials(self, systems: Collection[str], design: DesignSettings) -> int:
        """Roughly how many practice, catch and filler trials a person gets."""
        sizes, fillers = self._usable(systems, design)[0], 0
        if sizes and not (self.seen_once or self.sheet_roles):
            share = min(design.items, sum(sizes)) / sum(sizes) * design.trials / design.items
            fillers = round(design.filler_ratio * sum(max(0, n * share - 1) for n in sizes))
        made = {"practice": design.practice, "catch": design.catch, "filler": fillers}
        return sum(self.sheet_roles.get(role, count) for role, count in made.items())

    def with_fitting_practice(
        self, systems: Collection[str], design: DesignSettings
    ) -> DesignSettings:
        """With no more practice than `init` would give."""
        sizes, taken = self._usable(systems, design)
        scenes, items = len(sizes), sum(sizes)
        if not self.seen_once:
            most = max(self.supplied, min(items // 4, items - len(systems) - design.catch))
            return (
                design.model_copy(update={"practice": min(design.practice, most)})
                if taken
                else design
            )
        most = design.affordable_practice(self.facts["scenes"] - scenes, scenes, len(systems))
        possible = max(0, self.easy_scenes + self.supplied - design.catch)
        practice = min(design.practice, max(most, self.supplied), possible)
        return design.model_copy(update={"practice": practice})

    def _usable(self, systems: Collection[str], design: DesignSettings) -> tuple[list[int], int]:
        """Items by scene, the fewest first, and how many go to practice and catch trials."""
        chosen = {name.casefold() for name in (*systems, *map(_factor, design.asked_factors))}
        by_scene = Counter[str]()
        for stock in self.stock:
            unfit = (name.casefold() for name in stock.unfit_for)
            if design.filters.admits(stock.facets) and chosen.isdisjoint(unfit):
                by_scene.update(stock.scene_sizes)
        sizes = sorted(by_scene.values())
        spare = self.facts["scenes"] - len(sizes) if self.seen_once else 0
        taken = design.to_be_made(max(self.supplied, spare))
        return sizes, taken if self.seen_once or not design.participants else 0


def _factor(name: str) -> str:
    return f"factor {name}"


def take_catalogue(settings: Settings, folder: Path) -> Catalogue:
    corpus = study_corpus(settings, folder)
    if settings.is_describing:
        corpus = replace(corpus, items=tuple(undescribed(corpus.items)))
        settings = settings.model_copy(update={"outputs": []})
    (outside, practice), spoken = read_outside(settings, folder, corpus), languages(corpus.lexicons)
    language = settings.language if settings.language in spoken else spoken[0]
    human = load_materials(Settings(systems=["human"], language=language), folder, corpus).usable
    in_words = {
        item.id
        for item in corpus.items
        if any(one.text for one in item.references) and not has_lost_its_places(item)
    }
    described = {"human": {item.id for item in human}, "human-words": in_words} | {
        system.name: {item.id for item in corpus.items if system.can_describe(item)}
        for system in outside
    }
    first, sheet = corpus.items[0].scene, study_sheet(settings, folder, corpus)
    offer = sheet_offer(settings, corpus, sheet) if sheet else offer_of(corpus.items, [], spoken)
    offer.optional = [one for one in offer.optional if 1 < len(one.levels) <= MOST_OFFERED]
    controlled = defaultdict[str, set[str]](set)
    for item in () if first.photograph else corpus.items:
        with suppress(SearchBudgetError):
            if (spare := redundant_attributes(item.scene)) is not None:
                for name in (MINIMAL, *(f"{MINIMAL}+{one}" for one in spare - LOCATION)):
                    controlled[name].add(item.id)
    taken = {system.name.casefold() for system in outside}
    controlled = {n: controlled[n] for n in sorted(controlled)[:MOST_OFFERED] if n not in taken}
    described |= controlled
    split = [factor.name for factor in offer.optional if factor.kind == "items"]
    stock = defaultdict[tuple[Facets, tuple[str, ...]], Counter[str]](Counter)
    for item in corpus.items:
        if item.id not in practice:
            lacking = [name for name, items in described.items() if item.id not in items]
            lacking += map(_factor, sorted(set(split).difference(properties_of(item))))
            stock[facets_of(item), tuple(lacking)][item.scene.id] += 1
    once = kind_for(first).seen_once
    bare = Materials(corpus, [], [], practice, is_describing=settings.is_describing)
    inventory, built_in = take_inventory(corpus), system_names()
    if first.photograph:  # nothing to choose attributes from
        built_in = ["human"] * bool(human)
    return Catalogue(
        facts={
            "items": inventory.items,
            "scenes": inventory.scenes,
            "domains": len(inventory.domains),
            "references": sum(domain.references for domain in inventory.domains.values()),
        },
        oddities=inventory.oddities,
        # Finished phrases need no lexicon, so with translated pages they can be in any language.
        languages=list(
            dict.fromkeys(spoken + language_codes() * bool(outside and settings.translation))
        ),
        systems={
            "Your own": [*(one.name for one in outside), *(one.system for one in settings.models)],
            "General": [name for name in built_in if name not in CHALLENGE_SYSTEMS],
            "Controlled": list(controlled),
            "2007 challenge": [name for name in built_in if name in CHALLENGE_SYSTEMS],
        },
        stock=[Stock(*kind, stock[kind]) for kind in sorted(stock)],
        offer=offer,
        sheet_roles=Counter({one.name: one.role for one in sheet}.values()),
        supplied=len(practice),
        seen_once=once,
        easy_scenes=len(set_aside(bare, settings, MOST_EASY * once)),
    )
