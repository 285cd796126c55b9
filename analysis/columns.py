"""The documented tables: each column's name and meaning, in the order of export."""

import re
from collections.abc import Iterable

from ..errors import InputError

TRIAL_COLUMNS = {
    "participant": "An anonymous label for the person.",
    "item": "The corpus item that was described.",
    "system": "The system that made the description.",
    "rt_ms": "Identification time: from the pictures' onset to the press. Empty if not timed.",
    "correct": "1 if the target was chosen, 0 for any other answer. Empty if there was none.",
    "scene": "The item's scene, positions aside.",
    "domain": "The item's domain.",
    "language": "The language of the phrase.",
    "list": "The list of trials, from 1.",
    "position": "The trial's place among this person's main trials, from 1.",
    "phrase": "The description as shown.",
    "chosen": "The id of the entity or region that was chosen. Empty if none was.",
    "outcome": "correct, wrong, several (match), not_found, timeout or empty (no output).",
    "dice": "Dice of the description's attributes with the item's references.",
    "simulated": "1 for a simulated participant, 0 for a person.",
    "target": "The id of the entity that was described.",
    "masi": "MASI of the description's attributes with the item's references.",
    "unique": "1 if the description fits the target and nothing else.",
    "minimal": "1 if it is unique and no shorter description is.",
    "length": "The number of words in the phrase.",
    "synthetic_references": "1 if Dice and MASI were scored against a synthetic speaker.",
    "reading_ms": "Two-phase procedure: from the phrase's onset to the press for the pictures.",
    "status": "The run: counted, extra (list full), incomplete, implausible, excluded or returned.",
    "catch_accuracy": "The share of catch trials that this person got right.",
    "flags": "Reasons to distrust the trial, separated by spaces. Empty if there are none.",
    "clock": "What gave the onset: paint (Element Timing) or frame (the frame callback). page: the "
    "press's own timestamp was off, so its time was read from the page's clock.",
    "timer_resolution_ms": "The smallest step of the browser's clock.",
    "refresh_hz": "The screen's refresh rate.",
    "viewport_width": "The window's width in CSS pixels.",
    "viewport_height": "The window's height in CSS pixels.",
    "pointer": "mouse, touch or pen.",
    "click_x": "Where the press was, from 0 (the stage's left edge) to 1 (its right edge).",
    "click_y": "Where the press was, from 0 (the stage's top) to 1 (its bottom).",
    "path": "The pointer's path, thinned to 60 points of ms:x:y, scaled like the press.",
    "success": "1 for a right answer in time, 0 for any other outcome.",
    "would_be": "For a run that was excluded or counted by hand: its status without that.",
    "point_x": "The press in a photograph, in its own pixels from the left.",
    "point_y": "The press in a photograph, in its own pixels from the top.",
    "distance_px": "From that press to the nearest part of the target. 0 on it.",
}
OWN_COLUMN = "A column of the researcher's own, from the corpus or from the systems' outputs."
MOST_OWN_COLUMNS = 200
SCORE_COLUMNS = ("dice", "masi", "unique", "minimal")
# Outcomes: answers that pick nothing, and trials without an answer.
UNABLE, UNANSWERED = ("several", "not_found"), ("timeout", "empty")
REQUIRED = ("participant", "item", "system", "rt_ms")
GROUPINGS = ("participant", "item", "system", "scene", "domain")
TIMES = ("rt_ms", "reading_ms")

RUN_COLUMNS = {
    "participant": TRIAL_COLUMNS["participant"],
    "list": "The list of trials, from 1. Empty for someone who never got one.",
    "status": "As in the trial table, or else screened-out or withdrawn (data deleted).",
    "trials": "How many main trials are stored.",
    "simulated": TRIAL_COLUMNS["simulated"],
}


def own_column_names(**sources: Iterable[str]) -> dict[tuple[str, str], str]:
    """What the trial table calls each source's columns. A name that is taken gets the source's in
    front, so an output's `length` becomes `output_length`."""

    def key(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold())

    taken, names = set(map(key, TRIAL_COLUMNS)), {}
    for source, columns in sources.items():
        for column in dict.fromkeys(columns):
            name = column
            while key(name) in taken:
                name = f"{source}_{name}"
            taken.add(key(name))
            names[source, column] = name
            if len(names) > MOST_OWN_COLUMNS:
                raise InputError(f"The {source}s have over {MOST_OWN_COLUMNS} other columns.")
    return names
