"""The application factory."""

import mimetypes
from contextlib import suppress
from pathlib import Path
from wsgiref.types import WSGIApplication

from flask import Flask, Response, current_app, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import BaseConverter

from ..console import pages as console
from ..storage.collection import Collector
from ..storage.database import StorageError
from ..storage.designs import read_status
from ..study.binding import take_note
from ..study.folder import StudyLike, open_study
from ..web import collect, consent, trials
from ..web.pages import markdown, notice, words
from ..web.site import Site, site

ROOT = Path(__file__).parents[2]
MOST_FORM_BYTES = 500_000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
        "media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    # Cross-origin isolation, for which browsers give their finest clock and true paint times.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # a run's address is its key
    "X-Content-Type-Options": "nosniff",
}


class TokenConverter(BaseConverter):
    regex = "[0-9a-f]{16,32}"


def create_app(study: StudyLike) -> Flask:
    """The WSGI application of one study: participants at /, the experimenter at /admin."""
    study = open_study(study)
    app = study_app(study)
    if study.settings.server.behind_proxy:
        app.wsgi_app = trusting_proxy(app.wsgi_app)
    return app


def trusting_proxy(app: WSGIApplication) -> ProxyFix:
    return ProxyFix(app, x_for=1, x_proto=1, x_host=1, x_prefix=1)


def study_app(study: StudyLike) -> Flask:
    """As `create_app`, for a server that reads a proxy's headers itself."""
    study = open_study(study)
    study.db.require_writable()
    # Windows takes these from its registry, which may be wrong; browsers then refuse the files.
    for suffix, kind in {
        ".js": "text/javascript",
        ".css": "text/css",
        ".svg": "image/svg+xml",
    }.items():
        mimetypes.add_type(kind, suffix)
    app = Flask(__name__, root_path=str(ROOT))
    app.config.update(
        DEBUG=False,
        SECRET_KEY=read_status(study.db).secret,
        MAX_CONTENT_LENGTH=MOST_FORM_BYTES,
    )
    app.extensions["refexp"] = Site(study, Collector(study.db))
    app.url_map.converters["token"] = TokenConverter
    app.jinja_env.filters["markdown"] = markdown
    for feature in (collect, consent, trials):
        app.register_blueprint(feature.blueprint)
    console.register(app, study)
    app.after_request(_protect)
    if not read_status(study.db).launched:
        app.after_request_funcs.setdefault(consent.blueprint.name, []).append(_note_launch)
    app.register_error_handler(HTTPException, _refusal_page)
    app.register_error_handler(StorageError, _storage_page)
    study.follow_file()
    with app.app_context():
        words()  # learnt now, while the database is known to answer
    return app


def _protect(reply: Response) -> Response:
    if reply.content_type != "application/json":
        for name, value in HEADERS.items():
            reply.headers.setdefault(name, value)
    return reply


def _note_launch(reply: Response) -> Response:
    """The first consent launches a study, and from then on its folder must know its database."""
    if request.method == "POST":
        with suppress(StorageError):
            take_note(site().study.folder, site().study.db)
    return reply


def _refusal_page(error: HTTPException) -> ResponseReturnValue:
    if request.blueprint == "collect":
        return {"error": error.name}, error.code or 400
    code = error.code or 400
    return (
        notice("busy", code, retry={}) if code == 429 or code >= 500 else notice("not_found", code)
    )


def _storage_page(error: StorageError) -> ResponseReturnValue:
    current_app.logger.error("The database cannot be used: %s", error)
    return notice("busy", 503, retry=request.form)
