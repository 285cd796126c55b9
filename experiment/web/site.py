"""What the views of one application share."""

import threading
from dataclasses import dataclass, field

from flask import current_app

from ..storage.collection import Collector
from ..study.folder import Study
from .limits import RateLimit

# Per address. A lecture hall behind one address fits in the burst; a flood then gets one a second.
CONSENT_BURST, CONSENTS_PER_SECOND = 300, 1


@dataclass
class Site:
    study: Study
    collector: Collector
    consents: RateLimit = field(
        default_factory=lambda: RateLimit(CONSENT_BURST, CONSENTS_PER_SECOND)
    )
    # Looking up an id or a withdrawal code, which could otherwise be guessed at full speed.
    lookups: RateLimit = field(
        default_factory=lambda: RateLimit(2 * CONSENT_BURST, CONSENTS_PER_SECOND)
    )
    preparing: threading.Lock = field(default_factory=threading.Lock)  # a crowd needs one build
    # The language and words last used, for apologising when the database cannot be read.
    words: tuple[str, dict[str, str]] | None = None


def site() -> Site:
    return current_app.extensions["refexp"]
