"""Jobs as pages see them. A page shows one that is pending, and the browser asks again."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from flask import Response, request, send_from_directory

from .... import __version__
from ...backstage.catalogue import Catalogue
from ...backstage.jobs import Job, ensure_job, find_job
from ...design.sources import NOT_SOURCES, source_paths
from ...readiness.concerns import Concern
from ...translation import TEXT_NAMES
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
    stamp = (settings.corpus, settings.outputs, settings.language, settings.seed, _files_stamp())
    work = look_at(ensure_job(study().folder, "catalogue", stamp))
    return work._replace(result=work.result and Catalogue.model_validate(work.result))


def review() -> Work:
    """Build the design and check it. Its result is a `Review`."""
    folder = study().folder
    own = [study().file, *(folder / f"{name}.md" for name in TEXT_NAMES)]
    published = status().launched and (status().consent_version, status().repeats)
    work = look_at(ensure_job(folder, "review", (_files_stamp(*own), published)))
    if found := work.result:
        concerns = [Concern(*concern) for concern in found["concerns"]]
        return work._replace(result=Review(concerns, found["built"], found["phrases"]))
    return work


def linked_job(task: str) -> Job | None:
    """A link names the `job` that its page showed, so that it never fetches another one's file."""
    job = find_job(study().folder, task)
    return job if job and request.args.get("job") in (None, job.folder.name) else None


def send(job: Job, name: str) -> Response:
    """A file that a job made. A report or a figure may style itself, but runs nothing."""
    reply = send_from_directory(job.out, name, as_attachment=not name.endswith((".html", ".svg")))
    reply.headers["Cache-Control"] = "no-store"
    reply.headers["Content-Security-Policy"] = (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    )
    return reply


def _files_stamp(*more: Path) -> list[object]:
    """Changes when a file that the study names does. It reads none, since every page asks."""
    stamp: list[object] = [__version__]
    for path in (*source_paths(study()).values(), *more):
        files = [path] if path.is_file() else []
        for folder, inner, names in os.walk(path):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            files += [Path(folder, n) for n in sorted(names) if not n.startswith(NOT_SOURCES)]
        stats = ((file.name, file.stat()) for file in files if file.exists())
        stamp += [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats]
    return stamp
