"""A study as the analysis sees it, and the reports and archives made from that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ...analysis.archive import read_dataset, write_archive
from ...analysis.by_phrase import read_metrics
from ...analysis.dataset import Dataset, StudyRecord, is_marked
from ...analysis.datasheet.answers import datasheet
from ...errors import InputError
from ...files.output import output_file
from ...files.tables import Where
from ...progress import Progress
from ..storage.designs import (
    Pool,
    StoredPictures,
    read_consents,
    read_design,
    read_recruitment,
    read_status,
)
from ..storage.records import people, runs_with_responses
from .folder import Study, StudyLike, is_study, open_study
from .lifecycle import prepare
from .model_answers import answer_columns, answer_rows
from .pools import pool_to_read
from .tables import Row, Tables
lazy from ...analysis.reports.descriptions import write_descriptions_report
lazy from ...analysis.reports.trials.build import write_report

ROWS_AT_ONCE = 20_000


def study_dataset(study: StudyLike, *, simulated: bool | None = None) -> Dataset:
    """The study's trials, runs, frozen design and pictures. Its `trials` is a DataFrame."""
    study = open_study(study)
    parts = list(_parts(study, pool_to_read(study, simulated)))
    return replace(
        parts[0],
        trials=pd.concat([part.trials for part in parts if len(part.trials)], ignore_index=True),
        runs=pd.concat([part.runs for part in parts], ignore_index=True),
    )


def _parts(study: Study, pool: Pool) -> Iterator[Dataset]:
    """The study's data, some thousands of trials at a time."""
    design = read_design(study.db)
    tables, record = Tables(study, pool), _record(study)
    pictures = StoredPictures(study.db, design.picture_sizes)
    stored, first = runs_with_responses(study.db, pool), True
    while True:
        runs: list[Row] = []
        trials: list[Row] = []
        for pair in stored:
            runs.append(tables.run_row(*pair))
            trials.extend(tables.trial_rows(*pair))
            if len(trials) >= ROWS_AT_ONCE:
                break
        if first and not trials:
            raise InputError(f"{study.folder}: nobody has got past the practice trials yet.")
        if not runs:
            return
        listeners = _listeners(study) if first else None
        first = False
        frame = pd.DataFrame(trials, columns=tables.trial_columns)
        by_run = pd.DataFrame(runs, columns=tables.run_columns)
        yield Dataset(frame, by_run, record, pictures, listeners=listeners)


def _listeners(study: Study) -> pd.DataFrame | None:
    rows = list(answer_rows(study))
    return pd.DataFrame(rows, columns=answer_columns(read_design(study.db))) if rows else None


def report(
    source: StudyLike,
    out: Path | str,
    *,
    columns: Mapping[str, str] | None = None,
    where: Where | None = None,
    time_unit: str = "ms",
    factors: Sequence[str] | None = None,
    by: str | None = None,
    metrics: Path | str | None = None,
    rules: Mapping[str, object] | None = None,
    simulated: bool | None = None,
    progress: Progress | None = None,
) -> Path:
    """Write the report of a study folder, an archive or any lab's table. Returns report.html.

    `columns`, `where` and `time_unit` say how to read a table: see `read_dataset`. `rules` replaces
    some of the exclusion rules of an archive, or of the defaults for a table.

    `factors` are columns to cross, and `by` a property of items to split the results by.
    `metrics` is a table of measures to rank beside ours: system, item and columns of numbers.
    """
    if isinstance(source, Study) or is_study(Path(source)):
        if columns:
            raise InputError("A study's own columns need no renaming: leave out --columns.")
        if where or time_unit != "ms":
            raise InputError("--where and --time-unit are for a table, not for a study.")
        if rules:
            raise InputError("A study's exclusion rules are in study.toml: leave out --rules.")
        dataset = replace(study_dataset(source, simulated=simulated), factors=factors or (), by=by)
    else:
        dataset = read_dataset(
            Path(source), columns, where=where, time_unit=time_unit, factors=factors or (), by=by
        )
        if simulated is not None and simulated != is_marked(dataset.trials, "simulated"):
            whose = "not marked as simulated" if simulated else "simulated, not people's"
            raise InputError(f"{source}: its trials are {whose}.")
    in_force = dataset.rules.amended(rules or {})
    if dataset.study and dataset.study.design.is_describing:
        if metrics:
            raise InputError("--metrics is for a study in which people identify.")
        return write_descriptions_report(dataset, Path(out), in_force)
    if metrics:
        dataset = replace(dataset, metrics=read_metrics(metrics, dataset.crossed))
    return write_report(dataset, out, rules=in_force, progress=progress)


def export_archive(
    study: StudyLike, out: Path | str, *, simulated: bool | None = None, photographs: bool = False
) -> Pool:
    """Write a Psych-DS data set with no personal data. Returns whose trials it holds.

    It has the `photographs` only if asked: they are rarely the researcher's to publish.
    """
    study = open_study(study)
    pool = pool_to_read(study, simulated)
    if is_study(Path(out)):
        raise InputError(f"{out}: a study holds personal data. Give the archive its own folder.")
    parts = _parts(study, pool)
    write_archive(next(parts), out, parts, photographs=photographs)
    return pool


def export_heds(study: StudyLike, out: Path | str) -> list[str]:
    """Write a HEDS 3.0 datasheet for its web form. Returns what is left for the researcher.

    Until people have finished it gives the planned numbers, as for a preregistration.
    """
    study, out = open_study(study), Path(out)
    if out.suffix.lower() != ".json":
        raise InputError(f"{out}: the name must end in .json.")
    if prepare(study).design.is_describing:
        raise InputError("The datasheet is for evaluations, and people describe in this study.")
    sheet = datasheet(_record(study), sum(run.standing == "counted" for run, _ in people(study.db)))
    if out.is_file() and out.read_bytes() != sheet.as_json().encode():
        raise InputError(f"{out}: exists, and may hold your own answers. Choose another name.")
    with output_file(out) as draft:
        draft.write_bytes(sheet.as_json().encode())
    return sheet.unanswered


def _record(study: Study) -> StudyRecord:
    status, design, rules = read_status(study.db), read_design(study.db), study.exclusions
    in_force = status.launched and read_recruitment(study.db)
    amended = {
        f"consent-{version}": text
        for version, text in read_consents(study.db).items()
        if text != design.texts["consent"]
    }
    changes: dict[str, object] = {"texts": design.texts | amended}
    if not status.launched:  # nothing is frozen yet
        changes["exclusions"] = rules.model_dump()
    return StudyRecord(
        design_hash=status.design_hash or "",
        repeats=status.repeats,
        rules=rules,
        recruiter=in_force["kind"] if in_force else study.settings.recruitment.kind,
        design=design.model_copy(update=changes),
    )
