"""The power of a study's own design."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from ...analysis.columns import factor_column
from ...analysis.dataset import Dataset, is_marked
from ...analysis.power.effects import Variances
from ...analysis.power.simulation import USUAL_TARGET, simulate_power, write_power
from ...analysis.power.successes import SuccessVariances
from ...analysis.render.numbers import listing
from ...errors import InputError, suggest
from ...frozen.design import Design
from ...progress import Progress
from ..settings.model import cause_of
from .folder import Study, StudyLike, is_study, open_study
from .lifecycle import prepare
lazy from ...analysis.archive import read_dataset
lazy from ...analysis.exclusions import apply_exclusions
lazy from .results import study_dataset

FEW_PEOPLE, FEW_ITEMS, FEW_FAILURES = 20, 20, 30  # a pilot with fewer gets a caution
Assumed = Variances | SuccessVariances


def power(
    study: StudyLike,
    out: Path | str | None = None,
    *,
    difference_ms: float | None = None,
    difference_points: float | None = None,
    term: str | None = None,
    pilot: Path | str | None = None,
    variances: Mapping[str, float | str] | None = None,
    participants: Sequence[int] | None = None,
    target: float = USUAL_TARGET,
    studies: int = 1000,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Power by number of participants, also written to the folder `out` as a table and a plot.

    The difference is in time (`difference_ms`) or in success (`difference_points`). Unless
    `participants` are given, the columns `needed` and `answer` say how many reach the `target`.
    With several factors it lies in a `term`, such as "a" or "a:b": by default the first.

    `pilot` is a study, an archive or a trial table. Stated `variances`, named as the fields of
    `Variances` or `SuccessVariances`, take the place of the pilot's or of the default ones. The
    column `variances` says where the others came from, and `caution` what is weak about a pilot.
    """
    study = open_study(study)
    kind = Variances if difference_points is None else SuccessVariances
    design = prepare(study).design
    if design.is_describing:
        raise InputError(
            "Power is for listeners' times and success, and in this study people describe. "
            "`refexp curves` shows how many descriptions a system needs."
        )
    base, origin, caution = (
        _from_pilot(kind, Path(pilot), study, design) if pilot else (kind(), "assumed", "")
    )
    assumed = _with_stated(base, variances or {})
    table = simulate_power(
        _schedule(design),
        difference_ms=difference_ms,
        difference_points=difference_points,
        factors=design.compared,
        term=term,
        variances=assumed,
        participants=participants,
        target=target,
        studies=studies,
        seed=design.seed,
        progress=progress,
    ).assign(variances=origin, caution=caution)
    if out:
        write_power(table, Path(out))
    return table


def _from_pilot(
    kind: type[Assumed], pilot: Path, study: Study, design: Design
) -> tuple[Assumed, str, str]:
    dataset = study_dataset(pilot) if is_study(pilot) else _read_pilot(pilot, design)
    kept = apply_exclusions(dataset.trials, study.exclusions, dataset.crossed).trials
    origin = "from a simulated pilot" if is_marked(kept, "simulated") else "from a pilot"
    return (
        kind.from_pilot(kept, [*map(factor_column, dataset.crossed)]),
        origin,
        _caution(kind, kept),
    )


def _read_pilot(file: Path, design: Design) -> Dataset:
    """With the study's factors if it has them, and otherwise with its own."""
    with suppress(InputError):
        return read_dataset(file, factors=design.compared)
    return read_dataset(file)


def _caution(kind: type[Assumed], pilot: pd.DataFrame) -> str:
    counts = [
        (len(set(pilot["participant"])), FEW_PEOPLE, "participant"),
        (len(set(pilot["item"])), FEW_ITEMS, "item"),
    ]
    if kind is SuccessVariances:
        counts.append((int((pilot["success"] == 0).sum()), FEW_FAILURES, "failed trial"))
    few = [f"{count} {noun}{'s' * (count != 1)}" for count, least, noun in counts if count < least]
    if not few:
        return ""
    return (
        f"The pilot has only {listing(few)}, so its variances are rough, and the number of "
        "participants could be far out. Compare the answer without the pilot, and plan for the "
        "larger."
    )


def _with_stated(base: Assumed, stated: Mapping[str, float | str]) -> Assumed:
    known, stated = type(base).model_fields, {name.lower(): one for name, one in stated.items()}
    if unknown := [name for name in stated if name not in known]:
        listed = f" They are {', '.join(known)}."
        raise InputError(
            *(f"There is no variance '{name}'.{suggest(name, known) or listed}" for name in unknown)
        )
    try:
        return base.model_validate(base.model_dump() | stated)
    except ValidationError as error:
        raise InputError(*(f"{e['loc'][0]}: {cause_of(e)}." for e in error.errors())) from None


def _schedule(design: Design) -> pd.DataFrame:
    """The trials that people answer. An empty output gives no time, and fails for everyone."""
    rows = [
        (number, one.item, design.display_of(one).scene, *map(one.levels.get, design.compared))
        for number, shown in enumerate(design.lists, 1)
        for one in (design.trials[at] for at in shown)
        if one.is_shown
    ]
    return pd.DataFrame(
        rows, columns=["list", "item", "scene", *map(factor_column, design.compared)]
    )
