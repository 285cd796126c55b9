"""What was collected, as rows of the documented tables. No recruiter id passes through here."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

from ...analysis.columns import (
    DESCRIPTION_COLUMNS,
    RATING,
    RUN_COLUMNS,
    TRIAL_COLUMNS,
    factor_column,
    table_columns,
)
from ...frozen.design import Trial
from ...generation.corpora.materials.references import item_name
from ..design.stimuli import SPOKEN, WRITTEN
from ..storage.designs import Pool, read_design, read_status
from ..storage.records import RESPONSE_COLUMNS, standings_without_exclusions
from ..storage.runs import Run
from ..tasks.kinds import TASKS
from .folder import Study
from .mentions import mention_cells
from .pointer import thinned
from .speakers import Sight, scene_names, sight_of, speaker_of
lazy from .corpus import annotated_corpus  # loads SciPy, which other tables do without

Row = tuple[Any, ...]
EXPORTED = ("main", "filler")  # roles
NOT_SHOWN = dict.fromkeys(RESPONSE_COLUMNS) | {"outcome": "empty"}


class Tables:
    """Turns the stored runs of one pool into rows."""

    def __init__(self, study: Study, pool: Pool) -> None:
        self._design = design = read_design(study.db)
        self._would_be = standings_without_exclusions(study.db, pool)
        self._status = read_status(study.db)
        self.trial_columns = list(table_columns(design))
        self._study = study
        self._pool: Pool = pool
        self._fixed = [self._of_trial(trial) for trial in design.trials]
        self._unshown = [
            [at for at in one if not design.trials[at].is_shown] for one in design.lists
        ]
        self._in_order = itemgetter(*self.trial_columns)
        self.run_columns = [
            *RUN_COLUMNS,
            "consent_version",
            *(f"q_{question.name}" for question in design.questions),
        ]

    def run_row(self, run: Run, responses: Sequence[dict[str, Any]]) -> Row:
        values = _of_run(run) | {"trials": sum(one["role"] == "main" for one in responses)}
        answers = ((run.answers or {}).get(question.name) for question in self._design.questions)
        return (*(values[name] for name in RUN_COLUMNS), run.consent_version, *answers)

    def trial_rows(self, run: Run, responses: Sequence[dict[str, Any]]) -> Iterator[Row]:
        """A run's `trials`, with `trial_columns`."""
        for trial in self.trials(run, responses):
            trial["path"] = thinned(trial["path"])
            yield self._in_order(trial)

    def trials(self, run: Run, responses: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """All that is known of each main trial and filler. Once a run is finished, these include
        the empty outputs on its list."""
        design = self._design
        catches = [one["outcome"] == "correct" for one in responses if one["role"] == "catch"]
        shared = _of_run(run) | {"catch_accuracy": sum(catches) / len(catches) if catches else None}
        shared["would_be"] = "implausible" if run.overruled else self._would_be.get(run.id)
        steps = [step for step, at in enumerate(run.plan) if design.trials[at].role in EXPORTED]
        positions = {step: position for position, step in enumerate(steps, 1)}
        stored = [(run.plan[one["trial"]], one) for one in responses if one["role"] in EXPORTED]
        if run.finished:
            stored += [(at, NOT_SHOWN) for at in self._unshown[run.list_number - 1]]
        for at, response in stored:
            trial = design.trials[at]
            answer = TASKS[trial.task].columns(response, design, trial)
            row = {**response, **self._fixed[at], **shared, **answer}
            if design.is_describing:
                row["speaker"] = speaker = speaker_of(run, self._status)
                scene = self._scene_names.get(sight_of(trial), "")
                row |= self._mentions.get(item_name(scene, speaker), {})
            row["position"] = positions.get(response["trial"])
            for name, point in (response["ratings"] or {}).items():
                row[RATING + name] = point
            yield row

    @cached_property
    def _scene_names(self) -> dict[Sight, str]:
        return scene_names(self._design)

    @cached_property
    def _mentions(self) -> dict[str, dict[str, Any]]:
        corpus = annotated_corpus(self._study, self._pool)
        return mention_cells(corpus) if corpus else {}

    def _of_trial(self, trial: Trial) -> dict[str, Any]:
        design, display = self._design, self._design.display_of(trial)
        # A researcher's own column may share its name with a stored one that is not exported.
        ours = DESCRIPTION_COLUMNS if design.is_describing else TRIAL_COLUMNS
        from_response = ours.keys() & RESPONSE_COLUMNS
        return {
            **dict.fromkeys(name for name in self.trial_columns if name not in from_response),
            **trial.columns,
            **trial.scores,
            "item": trial.item,
            "role": trial.role,
            "modality": WRITTEN if trial.prompt.kind == "phrase" else SPOKEN,
            "sound_ms": trial.prompt.sound_ms,
            "phrase": trial.phrase,
            "length": len(trial.phrase.split()) or None,
            "scene": display.scene,
            "domain": display.domain,
            "language": design.language,
            "synthetic_references": int(design.synthetic_references),
            "unconfirmed_references": int(design.unconfirmed_references > 0),
            **{factor_column(name): level for name, level in trial.levels.items()},
        }


def _of_run(run: Run) -> dict[str, Any]:
    return {
        "participant": run.participant,
        "list": run.list_number,
        "status": run.standing,
        "simulated": int(run.pool == "simulated"),
    }
