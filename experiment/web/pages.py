"""Rendering the participant's pages in the study's language."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from flask import render_template
from markdown_it import MarkdownIt
from markupsafe import Markup

from ...errors import InputError
from ..participation.recruitment import Ending, receipt
from ..storage.designs import read_design
from ..translation import builtin_messages, fill
from .site import site

RECRUITERS = {"prolific": "Prolific", "sona": "SONA"}


@lru_cache(maxsize=16)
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

    return render_template(f"participant/{template}.html", language=language, say=say, **context)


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
