"""What every console page shares: its frame, its messages, and what it says when refused."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import current_app, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf
from werkzeug.exceptions import HTTPException

from ....errors import InputError
from ....files.text import MEGABYTE
from ...settings.kinds import StudyKind, is_in_view
from ...storage.database import StorageError
from ...storage.designs import Status, read_design, read_status
from ...study.drafting import draft_settings
from ...study.folder import Study
from ...web.site import site
from ..uploads import MOST_UPLOAD_BYTES, MOST_UPLOAD_FILES
from .kinds import actual_kind, can_annotate, shown_kind
from .labels import in_screen_words

MOST_MESSAGES, MOST_MESSAGE_LENGTH = 5, 300  # they travel in a cookie


def study() -> Study:
    return site().study


def status() -> Status:
    """The study's state when this request first asked for it."""
    if "status" not in g:
        g.status = read_status(study().db)
    return g.status


def is_describing() -> bool:
    if status().launched:
        return read_design(study().db).is_describing
    return study().last_good_settings.is_describing


def kind() -> StudyKind:
    if "kind" not in g:
        g.kind = shown_kind(study(), status())
    return g.kind


def in_view(setting: str) -> bool:
    """If not, a page folds it away."""
    return is_in_view(setting, study().last_good_settings, kind())


def is_untouched() -> bool:
    """Whether the study is as a new folder starts."""
    settings = study().last_good_settings
    return not status().design_hash and settings == draft_settings(study().folder)


def show(template: str, **context: Any) -> str:
    return render_template(
        f"console/{template}.html",
        name=study().last_good_settings.name,
        csrf_token=generate_csrf,
        plain=plain,
        status=status,
        is_describing=is_describing,
        kind=kind,
        in_view=in_view,
        is_awaited=lambda: kind() is not actual_kind(study(), status()),
        can_annotate=lambda: can_annotate(study(), status()),
        **context,
    )


def go(endpoint: str, message: str | None = None, **values: Any) -> ResponseReturnValue:
    """Send the browser to a console page, which then shows `message`."""
    if message:
        flash(message[:MOST_MESSAGE_LENGTH], "done")
    if g.get("admitted") and status().state == "ready" and read_status(study().db).state == "draft":
        flash("The study is now a draft, and takes nobody until you launch it.", "caution")
    return redirect(url_for(f"console.{endpoint}", **values), 303)


@contextmanager
def problems_flashed() -> Iterator[None]:
    """Show an `InputError` on the next page, and go on after the block."""
    try:
        yield
    except InputError as error:
        for problem in error.problems[-MOST_MESSAGES:]:
            flash(plain(problem)[:MOST_MESSAGE_LENGTH], "problem")


def require_unlaunched() -> None:
    if status().launched:
        raise InputError("This study has been launched, so its design is frozen.")


def plain(problem: str) -> str:
    """A message that names what is on the screen, and no path or setting that is not."""
    folder = str(study().folder.resolve())
    inside = problem.replace(folder + os.sep, "").replace(f"{folder}: ", "")
    return in_screen_words(inside).replace("`", "")


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def number_in(name: str, default: int = 0) -> int:
    """A whole number from the address or the form, within what any database can compare."""
    return min(max(request.values.get(name, default, type=int), default), 2**24)


def home() -> ResponseReturnValue:
    if status().launched:
        return go("monitor.board")
    if is_untouched():
        return go("start.page")
    return go("design.page" if status().design_hash else "materials.page")


def problem_page(error: InputError) -> ResponseReturnValue:
    if isinstance(error, StorageError):
        current_app.logger.error("The database cannot be used: %s", error)
        g.admitted = False  # the console's frame needs the database
        problems = ["The server's log says why."]
        return show("problem", title="The database does not answer", problems=problems), 503
    return show("problem", title="This cannot be done", problems=str(error).splitlines()), 422


def file_problem_page(error: OSError) -> ResponseReturnValue:
    """Such as a full disk, or a study folder that the server may not write in."""
    return problem_page(InputError(f"{error.filename or 'The study'}: {error.strerror}."))


def refusal_page(error: HTTPException) -> ResponseReturnValue:
    limits = f"{MOST_UPLOAD_BYTES // MEGABYTE} MB and {MOST_UPLOAD_FILES:,} files"
    cause = {
        404: "There is nothing here, or not any more.",
        413: f"This is too large. An upload is limited to {limits}, and a form to 500 kB.",
    }.get(error.code or 0, error.description)
    return show("problem", title=error.name.capitalize(), problems=[cause]), error.code or 400
