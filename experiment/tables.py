"""What was collected, as rows of the documented tables. No recruiter id passes through here."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from ..analysis.columns import RUN_COLUMNS, TRIAL_COLUMNS
from ..errors import InputError
from .design.frozen import Stimulus
from .storage.designs import Pool, read_design
from .storage.records import has_runs, standings_without_exclusions
from .storage.runs import Run
from .study import Study

Row = tuple[Any, ...]
_in_trial_order = itemgetter(*TRIAL_COLUMNS)


def pool_to_read(study: Study, simulated: bool | None) -> Pool:
    """People and simulations are never mixed. By default: people, once anyone has responded."""
    wanted: dict[bool | None, tuple[Pool, ...]] = {
        None: ("human", "simulated"),
        False: ("human",),
        True: ("simulated",),
    }
    for pool in wanted[simulated]:
        if has_runs(study.db, pool):
            return pool
    kind = {None: "", False: " from people", True: " from simulated participants"}[simulated]
    raise InputError(
        f"{study.folder}: no responses{kind} yet. `refexp simulate` rehearses a study."
    )


class Tables:
    """Turns the stored runs of one pool into rows."""

    def __init__(self, study: Study, pool: Pool) -> None:
        self._design = design = read_design(study.db)
        self._would_be = standings_without_exclusions(study.db, pool)
        self._fixed = [self._of_stimulus(one) for one in design.stimuli]
        self.run_columns = [
            *RUN_COLUMNS,
            "consent_version",
            *(f"q_{question.name}" for question in design.questions),
        ]

    def run_row(self, run: Run, responses: Sequence[dict[str, Any]]) -> Row:
        values = _of_run(run) | {"trials": sum(one["phase"] == "main" for one in responses)}
        answers = ((run.answers or {}).get(question.name) for question in self._design.questions)
        return (*(values[name] for name in RUN_COLUMNS), run.consent_version, *answers)

    def trial_rows(self, run: Run, responses: Sequence[dict[str, Any]]) -> Iterator[Row]:
        """A run's main trials, with the columns of `TRIAL_COLUMNS`."""
        stimuli = self._design.stimuli
        catches = [one["outcome"] == "correct" for one in responses if one["phase"] == "catch"]
        shared = _of_run(run) | {"catch_accuracy": sum(catches) / len(catches) if catches else None}
        shared["would_be"] = "implausible" if run.overruled else self._would_be.get(run.id)
        main = [trial for trial, index in enumerate(run.plan) if stimuli[index].phase == "main"]
        positions = {trial: position for position, trial in enumerate(main, 1)}
        for response in responses:
            if position := positions.get(response["trial"]):
                fixed, choice = self._fixed[run.plan[response["trial"]]], response["choice"]
                row = {**response, **fixed, **shared, "position": position}
                row["chosen"] = None if choice is None else fixed["entities"][choice]
                row["success"] = int(row["outcome"] == "correct")
                row["correct"] = None if choice is None else row["success"]
                yield _in_trial_order(row)

    def _of_stimulus(self, stimulus: Stimulus) -> dict[str, Any]:
        layout = self._design.layouts[stimulus.item]
        return {
            "item": stimulus.item,
            "system": stimulus.system,
            "phrase": stimulus.phrase,
            "length": len(stimulus.phrase.split()),
            "dice": stimulus.dice,
            "masi": stimulus.masi,
            "unique": None if stimulus.unique is None else int(stimulus.unique),
            "minimal": None if stimulus.minimal is None else int(stimulus.minimal),
            "scene": layout.scene,
            "domain": layout.domain,
            "entities": [cell.entity for cell in layout.cells],
            "target": layout.cells[layout.target].entity,
            "language": self._design.language,
            "synthetic_references": int(self._design.synthetic_references),
        }


def _of_run(run: Run) -> dict[str, Any]:
    return {
        "participant": run.participant,
        "list": run.list_number,
        "status": run.standing,
        "simulated": int(run.pool == "simulated"),
    }
