"""The power of a study's own design."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from ...analysis.archive import read_dataset
from ...analysis.dataset import is_marked
from ...analysis.effects import Variances
from ...analysis.exclusions import apply_exclusions
from ...analysis.power import simulate_power, write_power
from ...errors import InputError, suggest
from ...progress import Progress
from ..design.frozen import Design
from ..lifecycle import prepare
from ..results import study_dataset
from ..settings import cause_of
from ..study import Study, StudyLike, is_study, open_study


def power(
    study: StudyLike,
    out: Path | str | None = None,
    *,
    difference_ms: float,
    pilot: Path | str | None = None,
    variances: Mapping[str, float | str] | None = None,
    participants: Sequence[int] | None = None,
    studies: int = 1000,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Power by number of participants, also written to the folder `out` as a table and a plot.

    `pilot` is a study, an archive or a trial table. Stated `variances`, named as the fields of
    `Variances`, take the place of the pilot's or of the default ones. The column `variances` says
    where the others came from.
    """
    study = open_study(study)
    base, origin = _from_pilot(Path(pilot), study) if pilot else (Variances(), "assumed")
    assumed = _with_stated(base, variances or {})
    design = prepare(study).design
    table = simulate_power(
        _schedule(design),
        difference_ms=difference_ms,
        variances=assumed,
        participants=participants,
        studies=studies,
        seed=design.seed,
        progress=progress,
    ).assign(variances=origin)
    if out:
        write_power(table, Path(out))
    return table


def _from_pilot(pilot: Path, study: Study) -> tuple[Variances, str]:
    trials = (study_dataset(pilot) if is_study(pilot) else read_dataset(pilot)).trials
    kept = apply_exclusions(trials, study.exclusions).trials
    origin = "from a simulated pilot" if is_marked(trials, "simulated") else "from a pilot"
    return Variances.from_pilot(kept), origin


def _with_stated(base: Variances, stated: Mapping[str, float | str]) -> Variances:
    known, stated = Variances.model_fields, {name.lower(): one for name, one in stated.items()}
    if unknown := [name for name in stated if name not in known]:
        listed = f" They are {', '.join(known)}."
        raise InputError(
            *(f"There is no variance '{name}'.{suggest(name, known) or listed}" for name in unknown)
        )
    try:
        return Variances.model_validate(base.model_dump() | stated)
    except ValidationError as error:
        raise InputError(*(f"{e['loc'][0]}: {cause_of(e)}." for e in error.errors())) from None


def _schedule(design: Design) -> pd.DataFrame:
    rows = [
        (number, one.item, design.layouts[one.item].scene, one.system)
        for number, shown in enumerate(design.lists, 1)
        for one in (design.stimuli[at] for at in shown)
    ]
    return pd.DataFrame(rows, columns=["list", "item", "scene", "system"])
