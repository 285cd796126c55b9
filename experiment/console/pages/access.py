"""Logging in. Every console request passes `guard`, and no other request has a session."""

import secrets
from datetime import timedelta

from flask import Blueprint, Flask, Request, abort, current_app, flash, g, request, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf, validate_csrf
from wtforms import ValidationError

from ....frozen.base import short_hash
from ...storage import logins
from ...storage.runs import hash_key
from ...study.backups import days_since_backup
from ...web.limits import RateLimit
from ..credential import is_password
from ..uploads import MOST_UPLOAD_BYTES, MOST_UPLOAD_FILES
from .frame import go, show, status, study

blueprint = Blueprint("access", __name__)

PREFIX = "/admin"
LOGIN, LOGOUT = "console.access.login", "console.access.logout"
LOGIN_BURST, LOGINS_PER_SECOND = 10, 1 / 30  # per address
SESSION_LIFETIME = timedelta(hours=12)


class ConsoleSessions(SecureCookieSessionInterface):
    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        return super().open_session(app, request) if request.path.startswith(PREFIX) else None

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root + PREFIX

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def set_up(app: Flask) -> None:
    app.session_interface = ConsoleSessions()
    app.extensions["refexp.logins"] = RateLimit(LOGIN_BURST, LOGINS_PER_SECOND)
    app.config.update(
        # Browsers share cookies between ports, so two studies on one host need two names.
        SESSION_COOKIE_NAME=f"refexp_{short_hash(app.config['SECRET_KEY'])[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=SESSION_LIFETIME,
        WTF_CSRF_TIME_LIMIT=None,  # a token lasts as long as its session
    )


def guard() -> ResponseReturnValue | None:
    if request.endpoint != LOGIN:
        if not _is_logged_in():
            return go("access.login")
        g.admitted = True
        if request.endpoint and request.endpoint.endswith(".upload"):
            request.max_content_length = MOST_UPLOAD_BYTES
            request.max_form_parts = MOST_UPLOAD_FILES
    # Logging out must work from any tab, however old its token is.
    if request.method == "POST" and request.endpoint != LOGOUT:
        try:
            validate_csrf(request.form.get("csrf_token"))
        except ValidationError:
            abort(400, "This form has expired. Go back, reload the page and try again.")
    return None


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    """A page that is already open asks for JSON, to renew its login without being left."""
    problem, code = _log_in() if request.method == "POST" else (None, 200)
    if request.accept_mimetypes.best == "application/json":
        return {"admitted": _is_logged_in(), "token": generate_csrf(), "problem": problem}, code
    if _is_logged_in() and not problem:
        return go("home")
    return show("login", problem=problem), code


@blueprint.post("/logout")
def logout() -> ResponseReturnValue:
    _end_session()
    return go("access.login")


def _log_in() -> tuple[str | None, int]:
    """What went wrong, if anything, and the status to reply with."""
    if not current_app.extensions["refexp.logins"].allows(request.remote_addr):
        return "Too many attempts. Wait a minute, and try again.", 429
    if not is_password(request.form.get("password", ""), status()):
        return "That is not this study's password.", 403
    _end_session()
    session["login"] = secrets.token_hex(32)
    logins.open_login(study().db, _login_hash(), SESSION_LIFETIME.total_seconds())
    # Nightly backups that have begun to fail would otherwise be missed until one is needed.
    days = days_since_backup(study().folder) or 0
    if days >= 2 and status().state == "open":
        flash(f"The newest backup in this study's folder is {int(days)} days old.", "caution")
    return None, 200


def _end_session() -> None:
    if "login" in session:
        logins.end_login(study().db, _login_hash())
    session.clear()
    g.pop("csrf_token", None)  # Flask-WTF's copy of the token that has just gone


def _is_logged_in() -> bool:
    return "login" in session and logins.is_open(study().db, _login_hash())


def _login_hash() -> str:
    """Changes with the password, so that a reset ends every session."""
    return hash_key(f"{session['login']}{status().password_hash}")
