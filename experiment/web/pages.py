"""Rendering the participant's pages in the study's language."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from flask import render_template, request, url_for
from markdown_it import MarkdownIt
from markupsafe import Markup

from ...errors import InputError
from ..recruitment.recruiters import RECRUITERS, Ending, receipt
from ..settings.translation import builtin_messages, fill
from ..storage.designs import read_design
from .site import site

LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1?|0\.0\.0\.0")


@lru_cache(maxsize=512)  # a few texts of each study that is served
def markdown(text: str) -> Markup:
    """A researcher's text as HTML. Tags in it stay text, and it can fetch no picture."""
    return Markup(MarkdownIt("js-default").disable("image").render(text))


def words() -> tuple[str, dict[str, str]]:
    """The study's language and its frozen messages, with built-in ones for any that it lacks."""
    with suppress(InputError):
        design = read_design(site().study.db)
        site().words = (design.language, {**builtin_messages(design.language), **design.messages})
    return site().words or ("en", dict(builtin_messages("en")))


def page(template: str, **context: Any) -> str:
    language, messages = words()

    def say(name: str, /, **values: object) -> str:
        return fill(messages[name], **values)

    context |= {"language": language, "say": say, "withdrawal_address": _withdrawal_address}
    return render_template(f"participant/{template}.html", **context)


def _withdrawal_address() -> str:
    """Behind a proxy we may know only our own side's name. The page then adds the browser's."""
    own = LOOPBACK.fullmatch(urlsplit(request.host_url).hostname or "")
    return url_for("consent.withdrawal_form", _external=not own)


def notice(name: str, status: int = 200, **context: Any) -> tuple[str, int]:
    """A page that only says something: the messages `name` and `name`_title."""
    return page("notice", name=name, **context), status


def way_back(ending: Ending, recruiter_id: str | None = None) -> dict[str, Any]:
    """Template values for the code and the link that return someone to the recruiter."""
    recruitment = site().study.last_good_settings.recruitment
    return {
        "receipt": receipt(recruitment, ending, recruiter_id),
        "recruiter": RECRUITERS.get(recruitment.kind),
    }
