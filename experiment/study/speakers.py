"""Who described what in a study, under the names that its corpus gives them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...analysis.columns import USABLE
from ...frozen.design import INSTRUCTIONS, Design, Trial
from ...generation.spelling import label
from ..storage.designs import Pool, Status, read_design, read_status
from ..storage.records import runs_with_responses
from ..storage.runs import Run
from .folder import Study

AS_LETTERS = str.maketrans("0123456789", "ghjkmnqrvw")

Sight = tuple[str, int, int]  # an item, its display and its target


class Said(NamedTuple):
    scene: str
    speaker: str
    condition: str
    text: str
    flags: str


def speaker_of(run: Run, status: Status) -> str:
    """It has a part of the study's identity, so that no other study's speaker has this name."""
    study = status.identity[:6].translate(AS_LETTERS)
    return f"{'simulated' if run.pool == 'simulated' else f'p{study}'}{run.number:04d}"


def sight_of(trial: Trial) -> Sight:
    return trial.item, trial.display, trial.target


def scene_names(design: Design) -> dict[Sight, str]:
    """The item's name, which is numbered where a sheet gives the item several scenes."""
    names, met = {}, Counter[str]()
    for sight in dict.fromkeys(sight_of(one) for one in design.trials if one.role == "main"):
        met[name := label(sight[0])] += 1
        names[sight] = name if met[name] == 1 else f"{name} ({met[name]})"
    return names


def descriptions(study: Study, pool: Pool) -> Iterator[Said]:
    """Those of the main trials, by people whose runs can be used."""
    design, status = read_design(study.db), read_status(study.db)
    names, has_groups = scene_names(design), bool(design.groups)
    for run, responses in runs_with_responses(study.db, pool):
        for one in responses if run.status in USABLE else ():
            trial = design.trials[run.plan[one["trial"]]]
            if trial.role == "main" and one["text"]:
                group = trial.levels[INSTRUCTIONS] if has_groups else ""
                speaker = speaker_of(run, status)
                yield Said(names[sight_of(trial)], speaker, group, one["text"], one["flags"])
