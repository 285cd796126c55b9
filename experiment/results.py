"""A study as the analysis sees it, and the reports and archives made from that."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ..analysis.archive import read_dataset, write_archive
from ..analysis.columns import TRIAL_COLUMNS
from ..analysis.dataset import Dataset, ShownEntity, ShownItem, StudyFacts, is_marked
from ..analysis.report.build import write_report
from ..errors import InputError
from ..files.tables import Where
from ..progress import Progress
from .design.frozen import Design
from .storage.designs import Pool, read_consents, read_design, read_pictures, read_status
from .storage.records import runs_with_responses
from .study import Study, StudyLike, is_study, open_study
from .tables import Row, Tables, pool_to_read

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
    tables, facts, pictures = Tables(study, pool), _facts(study, design), read_pictures(study.db)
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
        first = False
        frame = pd.DataFrame(trials, columns=list(TRIAL_COLUMNS))
        yield Dataset(frame, pd.DataFrame(runs, columns=tables.run_columns), facts, pictures)


def report(
    source: StudyLike,
    out: Path | str,
    *,
    columns: Mapping[str, str] | None = None,
    where: Where | None = None,
    time_unit: str = "ms",
    rules: Mapping[str, object] | None = None,
    simulated: bool | None = None,
    progress: Progress | None = None,
) -> Path:
    """Write the report of a study folder, an archive or any lab's table. Returns report.html.

    `columns`, `where` and `time_unit` say how to read a table: see `read_dataset`. `rules` replaces
    some of the exclusion rules of an archive, or of the defaults for a table.
    """
    if isinstance(source, Study) or is_study(Path(source)):
        if columns:
            raise InputError("A study's own columns need no renaming: leave out --columns.")
        if where or time_unit != "ms":
            raise InputError("--where and --time-unit are for a table, not for a study.")
        if rules:
            raise InputError("A study's exclusion rules are in study.toml: leave out --rules.")
        dataset = study_dataset(source, simulated=simulated)
    else:
        dataset = read_dataset(Path(source), columns, where=where, time_unit=time_unit)
        if simulated is not None and simulated != is_marked(dataset.trials, "simulated"):
            whose = "not marked as simulated" if simulated else "simulated, not people's"
            raise InputError(f"{source}: its trials are {whose}.")
    return write_report(dataset, out, rules=dataset.rules.amended(rules or {}), progress=progress)


def export_archive(study: StudyLike, out: Path | str, *, simulated: bool | None = None) -> Pool:
    """Write a Psych-DS data set with no personal data. Returns whose trials it holds."""
    study = open_study(study)
    pool = pool_to_read(study, simulated)
    if is_study(Path(out)):
        raise InputError(f"{out}: a study holds personal data. Give the archive its own folder.")
    parts = _parts(study, pool)
    write_archive(next(parts), out, parts)
    return pool


def _facts(study: Study, design: Design) -> StudyFacts:
    status = read_status(study.db)
    phrases: dict[str, dict[str, str]] = {}
    for stimulus in design.stimuli:
        if stimulus.phase == "main":
            phrases.setdefault(stimulus.item, {})[stimulus.system] = stimulus.phrase
    amended = {
        f"consent-{version}": text
        for version, text in read_consents(study.db).items()
        if text != design.texts["consent"]
    }
    items = {}
    for item, by_system in phrases.items():
        layout = design.layouts[item]
        items[item] = ShownItem(
            columns=layout.columns,
            rows=layout.rows,
            target=layout.cells[layout.target].entity,
            entities=[ShownEntity(id=cell.entity, **vars(cell)) for cell in layout.cells],
            phrases=by_system,
        )
    rules = study.exclusions
    return StudyFacts(
        name=design.name,
        design_hash=status.design_hash or "",
        seed=design.seed,
        language=design.language,
        corpus=design.corpus,
        synthetic_references=design.synthetic_references,
        systems=design.systems,
        lists=len(design.lists),
        repeats=status.repeats,
        trials_per_participant=design.trials,
        duplicated_items=design.duplicated_items,
        practice_trials=len(design.practice),
        catch_trials=len(design.catch),
        procedure=design.procedure.kind,
        fixation_ms=design.procedure.fixation_ms,
        timeout_ms=design.procedure.timeout_ms,
        bell=design.procedure.bell,
        frozen_rules=design.exclusions if status.launched else rules,
        rules=rules,
        texts=design.texts | amended,
        items=items,
    )
