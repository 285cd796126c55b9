"""Having a model, or another program, answer a study's trials."""

from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ...frozen.design import Design
from ...generation.algorithms.registry import create_system, system_names
from ..llm.answer_files import read_answers
from ..llm.calls import Asking, replies_to
from ..llm.listener import POINTING, Units, answer_in, judged, listening_call
from ..settings.model import ModelSettings
from ..storage.designs import StoredPictures
from ..storage.listeners import replace_answers
from .folder import Study, StudyLike, open_study
from .jobs import discard_downloads
from .lifecycle import prepare
from .model_answers import Tally, tallies_of, trial_keys

MOST_NAME_LENGTH = 100


class Listened(NamedTuple):
    tallies: list[Tally]
    notes: list[str]  # on the trials that it did not answer


def listen(
    study: StudyLike,
    model: ModelSettings | None = None,
    *,
    answers: Path | str | None = None,
    name: str = "",
    units: Units = "pixels",
    speakers_words: bool = False,
    asking: Asking | None = None,
) -> Listened:
    """Store the `model`'s answer to each phrase, or those in the file `answers`. They replace any
    of that listener's. People's own descriptions are sent only with `speakers_words`."""
    study = open_study(study)
    if bool(model) == bool(answers):
        raise InputError("Name either a model and its address, or a file of answers.")
    if units not in POINTING:
        raise InputError(f"The units must be {' or '.join(POINTING)}.")
    if (design := prepare(study).design).is_describing:
        raise InputError("People describe in this study, so it has no phrases to listen to.")
    keys, notes = trial_keys(design), []
    shown = [at for at in keys if design.trials[at].is_shown]
    if model:
        own = set() if speakers_words else _speakers_systems(design)
        asked = [
            at for at in shown if design.trials[at].phrase and design.trials[at].system not in own
        ]
        rows = _of_model(study, design, model, asked, units, asking or Asking())
        if own:
            notes.append(
                f"The phrases of {' and '.join(sorted(own))} are people's own, so they were not "
                "sent. If their consent allows it, ask for speakers' words (--speakers-words)."
            )
        name = name or model.name or model.model
    else:
        given = read_answers(path := Path(answers or ""), design, units)
        rows = {at: judged(given[at], design, design.trials[at]) for at in shown if at in given}
        name = name or path.stem
    if not rows:
        raise InputError("There is no phrase for it to answer.", *notes)
    if len(rows) < len(shown):
        notes.append(f"It has no answer to {len(shown) - len(rows):,} of {len(shown):,} phrases.")
    items = {design.trials[at].item for at in rows}
    rows |= {  # as for people, an empty output fails unseen
        at: {"outcome": "empty"}
        for at in keys
        if not design.trials[at].is_shown and design.trials[at].item in items
    }
    name = " ".join(name.replace("\0", " ").split())[:MOST_NAME_LENGTH]
    replace_answers(study.db, name, {keys[at]: row for at, row in rows.items()})
    discard_downloads(study.folder)
    return Listened(tallies_of(name, rows, design), notes)


def _of_model(
    study: Study,
    design: Design,
    model: ModelSettings,
    asked: list[int],
    units: Units,
    asking: Asking,
) -> dict[int, dict[str, Any]]:
    calls = [listening_call(model, design, design.trials[at], units) for at in asked]
    pictures, rows = StoredPictures(study.db, design.picture_sizes), {}
    replies = replies_to(calls, pictures, study.folder, asking)
    for at, call, reply in zip(asked, calls, replies, strict=True):
        assert call.view
        row = judged(answer_in(reply, call.view, units), design, design.trials[at])
        rows[at] = row | {"model": reply.model, "prompt": call.text, "reply": reply.text}
        rows[at]["outcome"] = reply.ending or row["outcome"]
    return rows


def _speakers_systems(design: Design) -> set[str]:
    built_in = () if design.synthetic_references else set(design.systems) & set(system_names())
    return {name for name in built_in if create_system(name).sees_references}
