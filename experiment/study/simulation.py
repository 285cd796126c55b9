"""Simulated participants, for rehearsal. Their invented numbers say nothing about people."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from ...analysis.power.effects import Variances, draw_times
from ...errors import InputError
from ...frozen.design import Design, Trial
from ...progress import Progress
from ..storage.collection import Stored, store_responses
from ..storage.designs import read_status
from ..storage.enrolment import clear_simulated, rehearse
from ..tasks.kinds import TASKS
from ..tasks.responses import Response
from .folder import StudyLike, open_study
from .lifecycle import prepare

MOST_TRIALS = 10_000_000
USUAL_WORDS = 6
MANY_WORDS = 12  # each further one adds only the time to read it
SLOWING_PER_WORD = 0.08  # these two are shifts of log time
SLOWING_IF_UNCLEAR = 0.3
READING_MS_PER_WORD = 230
TYPING_MS_PER_LETTER = 250
LIKING, LIKING_IF_UNCLEAR = 0.7, 0.35  # how far up a scale a rating is expected


def simulate(
    study: StudyLike,
    *,
    participants: int | None = None,
    seed: int | None = None,
    progress: Progress | None = None,
) -> int:
    """Replace the study's simulated runs with new ones, apart from people's. Returns their number.

    By default there are as many as the design needs.
    """
    study = open_study(study)
    design = prepare(study).design
    lists = len(design.lists)
    participants = participants or lists * read_status(study.db).repeats
    if participants * design.counts.trials > MOST_TRIALS:
        raise InputError(f"A simulation is limited to {MOST_TRIALS:,} trials.")
    rng = np.random.default_rng(design.seed if seed is None else seed)
    clear_simulated(study.db)
    runs = [rehearse(study.db, "simulated", at % lists + 1) for at in range(participants)]
    times = iter(_times(design, [run.plan for run in runs], rng).tolist())
    for done, run in enumerate(runs, 1):
        sent = [
            (run.token, response)
            for step, at in enumerate(run.plan)
            for response in (
                _respond(design, step, design.trials[at], next(times), rng),
                *_rate(design, step, design.trials[at], rng),
            )
        ]
        for result in store_responses(study.db, sent):
            if not isinstance(result, Stored):
                raise result
        if progress:
            progress(done, participants)
    return participants


def _times(design: Design, plans: Sequence[list[int]], rng: np.random.Generator) -> np.ndarray:
    """The plans' times in ms, end to end: effects of participant, item, scene and phrase."""
    cells = pd.DataFrame(
        {
            "item": [one.item for one in design.trials],
            "system": [one.cell for one in design.trials],
            "scene": [design.display_of(one).scene for one in design.trials],
        },
        dtype="category",
    )
    shown = np.concatenate(plans)
    people = np.repeat(np.arange(len(plans)), [len(plan) for plan in plans])
    words = np.array([_words(one) for one in design.trials])
    unclear = np.array([one.scores.get("unique") == 0 for one in design.trials])
    shifts = SLOWING_PER_WORD * (np.minimum(words, MANY_WORDS) - USUAL_WORDS)
    shifts += SLOWING_IF_UNCLEAR * unclear
    times = draw_times(cells.iloc[shown].assign(participant=people), Variances(), rng)
    reading = READING_MS_PER_WORD * np.maximum(words - MANY_WORDS, 0)
    return times * np.exp(shifts[shown]) + reading[shown]


def _respond(
    design: Design, step: int, trial: Trial, rt_ms: float, rng: np.random.Generator
) -> Response:
    limit = design.procedure.timeout_ms
    rt_ms += max(0, -design.procedure.scene_lead_ms)
    if rt_ms > limit:
        return Response(trial=step, rt_ms=None)
    answer = TASKS[trial.task].simulate(design, trial, rng.random)
    reading_ms = None
    if design.procedure.kind == "two-phase":
        reading_ms = READING_MS_PER_WORD * _words(trial) * rng.lognormal(0, 0.25)
        reading_ms = min(limit, round(reading_ms, 1))
    if text := answer.get("text"):  # the time so far was that of finding the words
        answer["first_key_ms"] = round(rt_ms, 1)
        rt_ms += TYPING_MS_PER_LETTER * len(text)
    return Response(trial=step, rt_ms=round(rt_ms, 1), reading_ms=reading_ms, **answer)


def _rate(design: Design, step: int, trial: Trial, rng: np.random.Generator) -> Iterator[Response]:
    if design.ratings:
        liking = LIKING_IF_UNCLEAR if trial.scores.get("unique") == 0 else LIKING
        ratings = {
            one.name: 1 + int(rng.binomial(one.points - 1, liking)) for one in design.ratings
        }
        yield Response(trial=step, rt_ms=None, ratings=ratings)


def _words(trial: Trial) -> int:
    return len(trial.phrase.split()) or USUAL_WORDS  # a recording need have no transcript
