"""What a study's corpus offers its designer, summed up so that a server need not load it."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from ..settings import DesignSettings, Settings


class Stock(NamedTuple):
    """Items that are alike in all that decides whether a design can use them."""

    domain: str
    condition: str
    undescribed_by: tuple[str, ...]  # systems
    items: int


class Catalogue(BaseModel):
    facts: dict[str, int]
    oddities: list[str]
    languages: list[str]
    systems: dict[str, list[str]]  # by family
    stock: list[Stock]
    supplied: int = 0  # practice phrases, whose items are not in stock

    def most_items(self, systems: Collection[str], design: DesignSettings) -> int:
        """What `Materials.most_items` gives for these choices."""
        chosen = {name.casefold() for name in systems}
        usable = sum(
            stock.items
            for stock in self.stock
            if design.domain.casefold() in ("", stock.domain.casefold())
            and design.condition.casefold() in ("", stock.condition.casefold())
            and chosen.isdisjoint(name.casefold() for name in stock.undescribed_by)
        )
        return design.most_items(usable, self.supplied)


def take_catalogue(settings: Settings, folder: Path) -> Catalogue:
    from ...generation.algorithms.registry import CHALLENGE_SYSTEMS, system_names
    from ...generation.corpora.inventory import take_inventory
    from ...realiser.loading import languages
    from ..design.materials import load_materials, study_corpus
    from ..design.outside import read_outside

    corpus = study_corpus(settings, folder)
    (outside, practice), spoken = read_outside(settings, folder, corpus), languages(corpus.lexicons)
    language = settings.language if settings.language in spoken else spoken[0]
    human = load_materials(Settings(systems=["human"], language=language), folder, corpus).usable
    described = {"human": {item.id for item in human}} | {
        system.name: {item.id for item in corpus.items if system.can_describe(item)}
        for system in outside
    }
    stock = Counter(
        (
            item.scene.domain,
            item.condition or "",
            tuple(name for name, items in described.items() if item.id not in items),
        )
        for item in corpus.items
        if item.id not in practice
    )
    inventory, built_in = take_inventory(corpus), system_names()
    return Catalogue(
        facts={
            "items": inventory.items,
            "scenes": inventory.scenes,
            "domains": len(inventory.domains),
            "references": sum(domain.references for domain in inventory.domains.values()),
        },
        oddities=inventory.oddities,
        # Finished phrases need no lexicon, so with translated pages they can be in any language.
        languages=spoken + (_other_languages(spoken) if outside and settings.translation else []),
        systems={
            "Your own": [system.name for system in outside],
            "General": [name for name in built_in if name not in CHALLENGE_SYSTEMS],
            "2007 challenge": [name for name in built_in if name in CHALLENGE_SYSTEMS],
        },
        stock=[Stock(*kind, items) for kind, items in sorted(stock.items())],
        supplied=len(practice),
    )


def _other_languages(spoken: Collection[str]) -> list[str]:
    from babel import Locale

    names = {str(code): name for code, name in Locale("en").languages.items()}
    return sorted(
        (code for code in names if len(code) == 2 and code not in spoken), key=names.__getitem__
    )
