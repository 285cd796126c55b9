"""The work that the console hands to another process, which runs this module. See `background`.

Each kind of job calls what the matching command calls, and returns something that JSON can hold.
"""

import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ... import experiment
from ...errors import InputError
from ...generation.corpora.materials.annotations import SHEET
from ...progress import Progress
from ..llm.calls import Asking, CallsNeededError
from ..llm.describer import failures
from ..storage.designs import read_design
from ..study.folder import Study
from ..study.jobs import CORPORA, DOWNLOADS, OF_PEOPLE, OF_STUDY, Job, jobs_held
from .annotating import annotated_folder
from .background import carry_out
from .catalogue import take_catalogue
from .downloads import study_stamp
from .phrasebook import other_languages
from .uploads import METRICS
lazy from ... import generation, realiser
lazy from ..design.sheet import read_cells
lazy from ..study.review import reading_once

FILES = {  # the others are CSV
    "archive": ("archive", "zip"),
    "photographs": ("archive", "zip"),
    "workbook": ("trials", "xlsx"),
    "approvals": ("approvals", "txt"),
}


def catalogue(study: Study, _out: Path, _progress: Progress) -> dict[str, Any]:
    return take_catalogue(study.settings, study.folder).model_dump()


def columns(study: Study, _out: Path, _progress: Progress) -> dict[str, bool]:
    return read_cells(study.folder / study.settings.sheet)[1]


def review(study: Study, _out: Path, progress: Progress) -> dict[str, Any]:
    read = reading_once(study)
    concerns = experiment.check(study, progress, read=read)
    built = all(concern.topic != "unbuilt" for concern in concerns)
    phrases = other_languages(study, read_design(study.db), read) if built else {}
    return {"concerns": concerns, "built": built, "phrases": phrases}


def power(study: Study, out: Path, progress: Progress, **options: Any) -> list[Any]:
    return experiment.power(study, out, progress=progress, **options).to_dict("records")


def simulate(study: Study, _out: Path, progress: Progress) -> int:
    return experiment.simulate(study, progress=progress)


def annotate(study: Study, _out: Path, progress: Progress) -> int:
    folder = annotated_folder(study) or study.folder
    if folder == study.folder:
        return len(experiment.annotate_study(study, progress=progress))
    corpus, lock = generation.load_corpus(folder), jobs_held(study.folder)
    due = [
        i for i in corpus.items if not all(r.is_annotated and r.is_confirmed for r in i.references)
    ]
    if not due:
        raise InputError("A person has annotated every reference already.")
    options = {"training": corpus, "progress": progress, "lock": lock}
    return len(realiser.annotate(replace(corpus, items=tuple(due)), folder / SHEET, **options))


def ask(study: Study, _out: Path, progress: Progress, most: int) -> dict[str, Any]:
    return _within(
        most, progress, lambda asking: failures(experiment.prepare(study, asking=asking).design)
    )


def listen(
    study: Study, _out: Path, progress: Progress, most: int, model: Any = None, **options: Any
) -> dict[str, Any]:
    model = model and experiment.ModelSettings(**model)
    experiment.prepare(study)  # calls that a describer lacks are not this job's to offer
    return _within(
        most,
        progress,
        lambda asking: experiment.listen(study, model, asking=asking, **options).notes,
    )


def _within(most: int, progress: Progress, work: Callable[[Asking], list[str]]) -> dict[str, Any]:
    """Do it if it takes at most so many calls, and otherwise say how many are `needed`."""
    try:
        return {"needed": 0, "notes": work(Asking(print, most=most, progress=progress))}
    except CallsNeededError as error:
        return {"needed": error.needed, "notes": [error.sentence]}


def download(
    kind: str, study: Study, out: Path, progress: Progress, simulated: bool, by: str | None = None
) -> dict[str, Any]:
    """Write a file for the experimenter to fetch. Returns its name, and what it was made from."""
    # Stamped first, so that whatever arrives during the work makes the file out of date.
    stamp = study_stamp(study, "simulated" if simulated else "human")
    if kind == "heds":
        left = experiment.export_heds(study, out / "heds.json")
        return {"name": "heds.json", "stamp": stamp, "left": left}
    return {"name": _write(kind, study, out, progress, simulated, by), "stamp": stamp}


def _write(
    kind: str, study: Study, out: Path, progress: Progress, simulated: bool, by: str | None
) -> str:
    options = {"photographs": True} if kind == "photographs" else {}
    kind, suffix = FILES.get(kind, (kind, "csv"))
    name = f"simulated-{kind}" if simulated and kind not in OF_STUDY else kind
    if kind == "report":
        metrics = next(
            (study.folder / METRICS.setting / n for n in METRICS.files(study.folder)), None
        )
        experiment.report(
            study, out / "report", by=by, metrics=metrics, simulated=simulated, progress=progress
        )
        return Path(shutil.make_archive(str(out / name), "zip", out / "report")).name
    if kind in CORPORA:
        experiment.export_corpus(study, out / name, simulated=simulated, tuna=kind == "tuna")
        return Path(shutil.make_archive(str(out / name), "zip", out / name)).name
    file = out / f"{name}.{suffix}"
    if kind in (*OF_PEOPLE, *OF_STUDY):
        getattr(experiment, f"export_{kind}")(study, file)
    else:
        getattr(experiment, f"export_{kind}")(study, file, simulated=simulated, **options)
    return file.name


KINDS: dict[str, Callable[..., Any]] = {
    **{
        kind.__name__: kind
        for kind in (catalogue, columns, review, power, simulate, annotate, ask, listen)
    },
    **{kind: partial(download, kind) for kind in DOWNLOADS},
}


def main(kind: str, job: Job) -> None:
    def work(progress: Progress) -> Any:
        with Study(job.folder.parents[1]) as study:
            return KINDS[kind](study, job.out, progress, **job.arguments())

    with suppress(KeyboardInterrupt):  # stopping the server in a terminal stops this too
        carry_out(job, work)


if __name__ == "__main__":
    main(sys.argv[1], Job(Path(sys.argv[2])))
