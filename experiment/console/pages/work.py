"""Jobs as pages see them. A page shows one that is pending, and the browser asks again."""

from typing import Any, NamedTuple

from flask import Response, request, send_from_directory

from .... import __version__
from ...checks.concerns import Concern
from ...storage.designs import read_sources
from ...study.jobs import Job, find_job
from ...study.sources import changed_in_use, digest_of, file_digests
from ..background import ensure_job
from ..catalogue import Catalogue
from .frame import status, study


class Work(NamedTuple):
    job: Job
    pending: bool
    result: Any = None
    problems: tuple[str, ...] = ()


class Review(NamedTuple):
    concerns: list[Concern]
    built: bool
    phrases: dict[str, list[str]]  # see `other_languages`

    @property
    def errors(self) -> list[Concern]:
        return [concern for concern in self.concerns if concern.level == "error"]


def look_at(job: Job) -> Work:
    outcome = job.outcome()
    if outcome is None:
        return Work(job, pending=True)
    return Work(job, False, outcome.get("result"), tuple(outcome.get("problems", ())))


def catalogue() -> Work:
    """What the corpus offers. Its result is a `Catalogue`."""
    settings = study().settings
    stamp = (
        settings.corpus,
        settings.outputs,
        [model.system for model in settings.models],
        settings.language,
        settings.is_describing,
        settings.sheet and (settings.sheet, settings.design.factors),
        __version__,
        file_digests(study()),
    )
    work = look_at(ensure_job(study().folder, "catalogue", stamp))
    return work._replace(result=work.result and Catalogue.model_validate(work.result))


def columns() -> Work:
    """Its result has the sheet's own columns, and whether each is a factor while none is named."""
    sheet = study().folder / study().settings.sheet
    return look_at(ensure_job(study().folder, "columns", sheet.exists() and digest_of(sheet)))


def review() -> Work:
    """Build the design and check it. Its result is a `Review`."""
    folder = study().folder
    own = [study().file, *(folder / f"{name}.md" for name in study().last_good_settings.text_names)]
    published = status().launched and (status().consent_version, status().repeats)
    files = (*map(digest_of, own), file_digests(study()))
    edited = changed_in_use(study(), read_sources(study().db))
    work = look_at(ensure_job(folder, "review", (__version__, files, edited, published)))
    if found := work.result:
        concerns = [Concern(*concern) for concern in found["concerns"]]
        concerns = sorted(map(_before_launch, concerns), key=lambda one: one.level)
        return work._replace(result=Review(concerns, found["built"], found["phrases"]))
    return work


def _before_launch(concern: Concern) -> Concern:
    """`check` only warns of placeholders, but they would stop the page's button."""
    stops = concern.topic == "placeholders" and not status().launched
    return concern._replace(level="error") if stops else concern


def linked_job(kind: str) -> Job | None:
    """A link names the `job` that its page showed, so that it never fetches another one's file."""
    job = find_job(study().folder, kind)
    return job if job and request.args.get("job") in (None, job.folder.name) else None


def send(job: Job, name: str) -> Response:
    """A file that a job made. A report or a figure may style itself, but runs nothing."""
    reply = send_from_directory(job.out, name, as_attachment=not name.endswith((".html", ".svg")))
    reply.headers["Cache-Control"] = "no-store"
    reply.headers["Content-Security-Policy"] = (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    )
    return reply
