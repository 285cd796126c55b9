"""Withdrawal codes in the browser. It keeps one, that of its latest participant."""

import hmac
import re

from flask import current_app, request, url_for
from werkzeug import Response

from ..recruitment.recruiters import CODE_LETTERS
from ..storage.runs import Run, hash_key

KEY_LENGTH = 16
KEY = re.compile(f"[{CODE_LETTERS}]{{{KEY_LENGTH}}}")
COOKIE = "refexp_key"
COOKIE_S = 24 * 3600  # someone who closes the browser and comes back can still withdraw


def withdrawal_code(run: Run) -> str:
    """The run's code in groups of four, if this browser holds it."""
    for key in filter(KEY.fullmatch, request.cookies.getlist(COOKIE)):
        if hash_key(key) in (run.key_hash, run.spare_key_hash):
            return "-".join(re.findall("....", key))
    return ""


def spare_key(run: Run) -> str:
    """The code for someone who continues elsewhere, since the first is not stored."""
    digest = hmac.digest(current_app.config["SECRET_KEY"].encode(), run.token.encode(), "sha256")
    return "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest[:KEY_LENGTH])


def keep_key(reply: Response, key: str) -> None:
    reply.set_cookie(
        COOKIE,
        key,
        max_age=COOKIE_S,
        path=url_for("consent.form"),
        httponly=True,
        samesite="Lax",
        secure=request.is_secure,
    )


def drop_key(reply: Response) -> None:
    """Whoever sees a consent form may be the next person, and Back must not show them a code."""
    if COOKIE in request.cookies:
        reply.delete_cookie(COOKIE, path=url_for("consent.form"))
