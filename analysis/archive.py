"""A study as a Psych-DS data set, from which the whole report can be made again."""

import io
import json
import re
import tempfile
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
from pydantic import ValidationError

from .. import __version__
from ..errors import InputError
from ..files.limits import MEGABYTE
from ..files.output import ARCHIVE_COMMENT, output_file, output_folder, write_csv
from ..files.records import parse_json
from ..files.tables import MOST_BYTES, Where, read_table
from ..files.text import decode, read_bytes
from ..files.zips import checked_zip
from ..frozen.base import FORMAT
from ..frozen.upgrades import ARCHIVE_STEPS
from .columns import (
    DESCRIPTION_COLUMNS,
    FACTOR_COLUMN,
    LISTENER_COLUMNS,
    RUN_COLUMNS,
    SIGNATURES,
    TRIAL_COLUMNS,
    factor_column,
    rating_columns,
    table_columns,
)
from .dataset import Dataset, StudyRecord, crossed_factors, is_marked
from .datasheet.answers import datasheet
from .render.tables import frame_rows
from .trials import read_trials

DESCRIPTION = "dataset_description.json"
DESIGN = "materials/design.json"
STIMULI = "materials/stimuli"
TRIALS = re.compile(r"data/study-[a-zA-Z0-9]+_data\.csv")
RUNS_ENDING = "_description-runs_data.csv"
LISTENERS_ENDING = "_description-listeners_data.csv"
DATASHEET = "materials/heds.json"
FILE_NAME = re.compile(r"\w[\w. -]*")
SIMULATED = "SIMULATED DATA: no person took part."
MOST_DESIGN_BYTES = 200 * MEGABYTE
DESCRIBED_NUMBERS = (
    "rt_ms",
    "first_key_ms",
    "length",
    "characters",
    "pasted",
    "confirmed",
    "unique",
)
README = """# {name}

{description}

- `data/study-{label}_data.csv`: a row per trial. The main ones of `counted` runs are analysed.
- `data/study-{label}{runs}`: a row per person who consented, if the study recorded them.
- `materials/`: the study's frozen design and exclusion rules, its texts and its stimuli.
- `{description_file}`: what every column means. The layout follows Psych-DS.

Questionnaire answers and recruiters' ids are not included.
To make the report again, run `refexp report` on this folder.
"""


def write_archive(
    dataset: Dataset, out: Path | str, rest: Iterable[Dataset] = (), *, photographs: bool = False
) -> Path:
    """Write a Psych-DS folder, or a zip if `out` ends in .zip. Only documented columns go in.

    A study too large for memory gives its further trials and runs part by part, in `rest`.
    `photographs` go in only if asked for.
    """
    out = Path(out)
    withheld = dataset.study.design.photographs if dataset.study and not photographs else ()
    fill = partial(_fill, dataset=dataset, rest=rest, withheld=withheld)
    if out.suffix.lower() == ".csv":
        raise InputError(f"{out}: an archive is a folder or a .zip file.")
    if is_marked(dataset.trials, "simulated") and _holds_people(out):
        raise InputError(f"{out}: holds people's trials, which a simulation may not replace.")
    if out.suffix.lower() != ".zip":
        with output_folder(out, "archive") as folder:
            fill(folder)
        return out
    if out.is_file() and not _is_our_zip(out):
        raise InputError(f"{out}: exists, and is not an earlier archive. Choose another name.")
    with output_file(out) as draft, tempfile.TemporaryDirectory(dir=draft.parent) as scratch:
        fill(Path(scratch))
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as package:
            package.comment = ARCHIVE_COMMENT
            for name in _files_in(Path(scratch)):
                package.write(Path(scratch, name), name)
    return out


def _is_our_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as package:
            return package.comment == ARCHIVE_COMMENT
    except zipfile.BadZipFile:
        return False


def _holds_people(path: Path) -> bool:
    """Whether there is an archive at `path` that does not say that it is simulated."""
    if path.is_file() and _is_our_zip(path):
        with zipfile.ZipFile(path) as package:
            return SIMULATED.encode() not in package.read(DESCRIPTION)
    earlier = path / DESCRIPTION
    return earlier.is_file() and SIMULATED.encode() not in earlier.read_bytes()


def _fill(
    folder: Path, dataset: Dataset, rest: Iterable[Dataset], withheld: Collection[str]
) -> None:
    study = dataset.study
    name = study.design.name if study else "trials"
    label = re.sub("[^a-zA-Z0-9]", "", unicodedata.normalize("NFKD", name))[:60] or "1"
    meanings, counted = _write_tables(folder / "data", label, dataset, rest)
    description = "Trials in which participants picked the thing that a description refers to."
    if study and study.design.is_describing:
        description = "Descriptions that participants typed of a marked thing, as they wrote them."
    if is_marked(dataset.trials, "simulated"):
        description = f"{SIMULATED} {description}"
    if is_marked(dataset.trials, "synthetic_references"):
        description += " Dice and MASI were scored against a synthetic speaker."
    if withheld:
        description += " The photographs are not included; the design names each as its scene."
    metadata = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": name,
        "description": f"{description} Written by refexp {__version__}.",
        "variableMeasured": [
            {"@type": "PropertyValue", "name": column, "description": meaning}
            | ({"measurementTechnique": SIGNATURES[column]} if column in SIGNATURES else {})
            for column, meaning in meanings.items()
        ],
    }
    texts = {
        DESCRIPTION: json.dumps(metadata, indent=2),
        "README.md": README.format(
            name=name,
            description=description,
            label=label,
            runs=RUNS_ENDING,
            description_file=DESCRIPTION,
        ),
    }
    if study:
        texts[DESIGN] = study.model_dump_json(indent=1)
        texts |= {
            _inside("materials", f"{key}.md"): text for key, text in study.design.texts.items()
        }
    if dataset.listeners is not None:
        texts["README.md"] += f"\n`data/study-{label}{LISTENERS_ENDING}` holds models' answers.\n"
    if study and not study.design.is_describing:
        sheet = datasheet(study, 0 if is_marked(dataset.trials, "simulated") else counted)
        texts[DATASHEET] = sheet.as_json()
        texts["README.md"] += f"\n`{DATASHEET}` is a HEDS 3.0 datasheet. It leaves open:\n\n"
        texts["README.md"] += "".join(f"- {question}\n" for question in sheet.unanswered)
    files = chain(
        ((path, text.encode()) for path, text in texts.items()),
        ((_inside(STIMULI, n), dataset.pictures[n]) for n in dataset.pictures if n not in withheld),
    )
    for path, content in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def _write_tables(
    folder: Path, label: str, first: Dataset, rest: Iterable[Dataset]
) -> tuple[dict[str, str], int]:
    """Returns what each of their columns means, and how many runs count."""
    crossed = (name for name in map(factor_column, first.crossed) if name not in TRIAL_COLUMNS)
    own = dict.fromkeys(crossed, FACTOR_COLUMN) | dict.fromkeys(
        rating_columns(first.trials), "A rating."
    )
    known = table_columns(first.study.design) if first.study else TRIAL_COLUMNS | own
    meanings = {name: words for name, words in known.items() if name in first.trials}
    runs: list[pd.DataFrame] = []

    def trial_rows() -> Iterator[Iterable[object]]:
        for part in chain([first], rest):
            if part.runs is not None:
                runs.append(part.runs.filter(list(RUN_COLUMNS)))
            yield from frame_rows(part.trials[list(meanings)])

    write_csv(folder / f"study-{label}_data.csv", list(meanings), trial_rows(), bom=False)
    if runs:
        rows = chain.from_iterable(map(frame_rows, runs))
        write_csv(folder / f"study-{label}{RUNS_ENDING}", list(runs[0].columns), rows, bom=False)
        for name in runs[0].columns:
            if meanings.setdefault(name, RUN_COLUMNS[name]) != RUN_COLUMNS[name]:
                meanings[name] += f" In the table of runs: {RUN_COLUMNS[name]}"
    if (answers := first.listeners) is not None:
        file = folder / f"study-{label}{LISTENERS_ENDING}"
        write_csv(file, list(answers.columns), frame_rows(answers), bom=False)
        meanings |= {
            name: words for name, words in LISTENER_COLUMNS.items() if name not in meanings
        }
    return meanings, sum(int((part["status"] == "counted").sum()) for part in runs)


def _inside(folder: str, name: str) -> str:
    if not FILE_NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot be the name of a file in an archive.")
    return f"{folder}/{name}"


def _files_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def read_dataset(
    path: Path | str,
    columns: Mapping[str, str] | None = None,
    *,
    where: Where | None = None,
    time_unit: str = "ms",
    factors: Sequence[str] = (),
    by: str | None = None,
) -> Dataset:
    """Read a trial table (CSV, TSV or xlsx) or an archive (a folder or a zip).

    `columns` maps our column names to the table's, and `where` picks the rows that are trials.
    `time_unit` is "ms" or "s". For `factors` and `by`, see `Dataset`.
    """

    def dataset_of(file: Path, study: StudyRecord | None, content: bytes | None = None) -> Dataset:
        if study and study.design.is_describing:
            described = read_table(
                file, DESCRIPTION_COLUMNS, numbers=DESCRIBED_NUMBERS, content=content
            )
            return Dataset(described, study=study, factors=factors, by=by)
        trials = read_trials(
            file,
            columns,
            where=where,
            time_unit=time_unit,
            content=content,
            from_study=study is not None,
            factors=crossed_factors(study, factors, by),
        )
        return Dataset(trials, study=study, factors=factors, by=by)

    path = Path(path)
    if path.is_dir():
        if not (path / DESCRIPTION).is_file():
            raise InputError(f"{path}: not a study, and not an archive: it has no {DESCRIPTION}.")
        return _read_archive(
            path, _files_in(path), lambda n: read_bytes(path / n, MOST_BYTES), dataset_of
        )
    if path.suffix.lower() != ".zip":
        return dataset_of(path, None)
    package = checked_zip(io.BytesIO(read_bytes(path, MOST_BYTES)), path, MOST_BYTES)
    # Zipping a folder by hand puts everything one level down.
    tops = [name for name in package.namelist() if PurePosixPath(name).name == DESCRIPTION]
    if len(tops) != 1:
        raise InputError(f"{path}: an archive has one {DESCRIPTION}; this has {len(tops)}.")
    top = tops[0].removesuffix(DESCRIPTION)
    names = [name.removeprefix(top) for name in package.namelist() if name.startswith(top)]
    return _read_archive(path, names, lambda name: package.read(top + name), dataset_of)


def _read_archive(
    path: Path,
    names: list[str],
    read: Callable[[str], bytes],
    dataset_of: Callable[[Path, StudyRecord | None, bytes], Dataset],
) -> Dataset:
    tables = [name for name in names if TRIALS.fullmatch(name)]
    if len(tables) != 1:
        raise InputError(
            f"{path}: an archive has one data/study-NAME_data.csv; this has {len(tables)}."
        )
    study = _read_design(path / DESIGN, read(DESIGN)) if DESIGN in names else None
    dataset = dataset_of(path / tables[0], study, read(tables[0]))
    runs, runs_name = None, tables[0].removesuffix("_data.csv") + RUNS_ENDING
    if runs_name in names:
        runs = _read_runs(path / runs_name, read(runs_name))
    if (name := tables[0].removesuffix("_data.csv") + LISTENERS_ENDING) in names:
        answers = read_table(path / name, LISTENER_COLUMNS, numbers=["correct"], content=read(name))
        dataset = replace(dataset, listeners=answers)
    stimuli = [name for name in names if name.startswith(f"{STIMULI}/") and name[-1] != "/"]
    pictures = {PurePosixPath(name).name: read(name) for name in stimuli if study}
    return replace(dataset, runs=runs, pictures=pictures)


def _read_runs(path: Path, content: bytes) -> pd.DataFrame:
    numbers = ["trials", "simulated"]
    required = ["participant", "list", "status"]
    return read_table(path, required, numbers, numbers=numbers, others=False, content=content)


def _read_design(path: Path, content: bytes) -> StudyRecord:
    if len(content) > MOST_DESIGN_BYTES:
        raise InputError(f"{path}: larger than the limit of {MOST_DESIGN_BYTES // MEGABYTE} MB.")
    values: Any = parse_json(decode(content, path), dict[str, Any], path)
    try:
        for earlier, upgrade in ARCHIVE_STEPS.items():
            values = upgrade(values) if values.get("format") == earlier else values
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: a part of the design is missing or wrong: {error}.") from None
    if values["format"] != FORMAT:
        raise InputError(f"{path}: a later release of refexp wrote this. Upgrade refexp.")
    try:
        return StudyRecord.model_validate(values)
    except ValidationError as error:
        raise InputError(
            *(
                f"{path}, {'.'.join(map(str, fault['loc'])) or 'design'}: {fault['msg']}."
                for fault in error.errors()
            )
        ) from None
