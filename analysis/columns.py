"""The documented tables: each column's name and meaning, in the order of export."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from ..errors import InputError
from ..frozen.design import Outline
from ..frozen.factors import MOST_FACTORS

# The settings of each text metric, in sacreBLEU's notation.
SIGNATURES = {
    name: f"nrefs:var|case:folded|tok:refexp-1|{settings}"
    for name, settings in {
        "bleu": "eff:yes|smooth:exp",
        "chrf": "eff:yes|nc:6|nw:0|space:no",
        "rouge_l": "beta:1.2",
        "cider": "variant:D|n:4|sigma:6|idf:scored-items",
        "edit_distance": "unit:word|costs:1,1,1|refs:mean",
    }.items()
}
TEXT_METRICS = {
    "bleu": "BLEU",
    "chrf": "chrF",
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    "edit_distance": "Edit distance",
}
TRIAL_COLUMNS = {
    "participant": "An anonymous label for the person.",
    "item": "The corpus item that was described.",
    "system": "The system that made the description. Empty if the study has none.",
    "rt_ms": "Identification time: from the phrase's onset, or the pictures' in the two-phase "
    "procedure, to the press. Empty if not timed.",
    "correct": "1 if the target was chosen, 0 for any other answer. Empty if there was none.",
    "scene": "The item's scene, positions aside.",
    "domain": "The item's domain.",
    "language": "The language of the phrase.",
    "list": "The list of trials, from 1.",
    "position": "The trial's place among this person's main trials and fillers, from 1.",
    "phrase": "The description as shown, or a recording's transcript.",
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
    "clock": "What gave the onset: paint (Element Timing), frame (the frame callback) or sound. "
    "page: the press's own timestamp was off, so its time was read from the page's clock.",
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
    "role": "main, or filler for a trial that is not analysed.",
    "modality": "written or spoken.",
    "sound_ms": "The length of the recording.",
    "unconfirmed_references": "1 if training and Dice rest on annotations that nobody confirmed.",
    "bleu": "The phrase's BLEU with the words of the item's references, from 0 to 100.",
    "chrf": "Its chrF, from 0 to 100.",
    "rouge_l": "Its ROUGE-L, from 0 to 1.",
    "cider": "Its CIDEr-D, from 0 to 10.",
    "edit_distance": "The words to add, drop or replace to make it a reference, on average.",
}
# Where people describe. A column without a meaning here has the one above.
DESCRIPTION_COLUMNS = {
    name: meaning or TRIAL_COLUMNS[name]
    for name, meaning in {
        "participant": "",
        "item": "",
        "speaker": "The person's name in the exported corpus.",
        "text": "What they typed, on one line.",
        "rt_ms": "From the scene's onset to the end of the description. Empty if not timed.",
        "first_key_ms": "From that onset to the first character.",
        "length": "The number of words, which are what stands between spaces.",
        "characters": "The number of characters.",
        "pasted": "1 if any of it was pasted or dropped into the field.",
        "attributes": "Its annotation, for a run that counts or is extra.",
        "confirmed": "1 if a person has confirmed that annotation, 0 for a program's proposal.",
        "mentionable": "The target's attributes and relations, separated by semicolons.",
        "mentioned": "Those of them that the annotation has.",
        "redundant": "Those of these without which it would still fit only the target.",
        "unique": "1 if the annotation fits the target and nothing else.",
        **dict.fromkeys(("scene", "domain", "target", "language", "list", "position", "role"), ""),
        **dict.fromkeys(("simulated", "status", "flags", "viewport_width", "viewport_height"), ""),
    }.items()
}
# Models' answers. The study's factors follow.
LISTENER_COLUMNS = {
    "listener": "The model, or other program, that answered. Never a person.",
    "system": TRIAL_COLUMNS["system"],
    "item": TRIAL_COLUMNS["item"],
    "correct": "1 if it identified the target, 0 for any other outcome.",
    "outcome": "correct, wrong, several, not_found, empty (no output), unreadable, refused or "
    "cut_off.",
    **{name: TRIAL_COLUMNS[name] for name in ("chosen", "target", "phrase", "point_x", "point_y")},
    "model": "The model, as its server named it. Empty for answers from a file.",
    "prompt": "The words that it was sent with the picture.",
    "reply": "What it replied, as it came.",
    "is_model": "Always 1.",
}
NO_ANSWER = ("unreadable", "refused", "cut_off")  # outcomes that only a model has
BETWEEN_NAMES = "; "
USABLE = ("counted", "extra")  # a corpus needs no balance, so a list's later finishers are in it
FACTOR_COLUMN = "The trial's level of a factor."
RATING = "rating_"  # in front of a scale's name
# A factor may be one of the first of our columns. It may not have the name of one of the others.
SHARED_WITH_FACTORS = ("system", "language", "modality", "domain")
NO_FACTORS = (
    *("participant", "item", "scene", "simulated", "status"),
    *("rt_ms", "reading_ms", "correct", "success"),
)
OWN_COLUMN = "A column of the researcher's own, from the corpus or from the systems' outputs."
MOST_OWN_COLUMNS = 200
# Outcomes: answers that pick nothing, and trials without an answer.
UNABLE, UNANSWERED = ("several", "not_found"), ("timeout", "empty")
REQUIRED = ("participant", "item", "rt_ms")  # and the factors
NOT_ANALYSED = ("filler", "practice", "catch")  # roles
GROUPINGS = ("participant", "item", "system", "scene", "domain")
TIMES = ("rt_ms", "reading_ms")

RUN_COLUMNS = {
    "participant": TRIAL_COLUMNS["participant"],
    "list": "The list of trials, from 1. Empty for someone who never got one.",
    "status": "As in the trial table, or else screened-out or withdrawn (data deleted).",
    "trials": "How many main trials are stored.",
    "simulated": TRIAL_COLUMNS["simulated"],
}


def factor_column(name: str) -> str:
    """Where a trial table holds a factor: `length` is taken, so that is in `factor_length`."""
    name = _spelt(name)
    return f"factor_{name}" if _is_ours(name) and name not in SHARED_WITH_FACTORS else name


def factor_names(given: Sequence[str]) -> tuple[str, ...]:
    """The names of factors as a report spells them. Raises `InputError` if one cannot be used."""
    names = tuple(map(_spelt, given))
    keys = [_key(name) for name in names]
    problems = [f"'{name}' cannot be a factor." for name in names if name in NO_FACTORS]
    problems += [f"A factor's name has no colon, but '{n}' has." for n in names if ":" in n]
    problems += {f"The factor '{n}' is named twice." for n in names if keys.count(_key(n)) > 1}
    if len(names) > MOST_FACTORS:
        problems.append(f"{', '.join(names)}: at most {MOST_FACTORS} factors can be crossed.")
    if problems:
        raise InputError(*problems)
    return names


def rating_columns(columns: Iterable[object]) -> list[str]:
    return [str(name) for name in columns if re.fullmatch(rf"{RATING}\w+", str(name))]


def own_column_names(
    factors: Iterable[str], **sources: Iterable[str]
) -> dict[tuple[str, str], str]:
    """What the trial table calls each source's columns. A name that is taken gets the source's in
    front, so an output's `length` becomes `output_length`."""
    taken, names = {_key(factor_column(name)) for name in factors}, {}
    for source, columns in sources.items():
        for column in dict.fromkeys(columns):
            name = column
            while _is_ours(name) or _key(name) in taken:
                name = f"{source}_{name}"
            taken.add(_key(name))
            names[source, column] = name
            if len(names) > MOST_OWN_COLUMNS:
                raise InputError(f"The {source}s have over {MOST_OWN_COLUMNS} other columns.")
    return names


def table_columns(design: Outline) -> dict[str, str]:
    """Every column of a study's trial table, with its meaning."""
    ours = DESCRIPTION_COLUMNS if design.is_describing else TRIAL_COLUMNS
    return ours | {
        name: words for name, words in _design_columns(design).items() if name not in ours
    }


def _design_columns(design: Outline) -> dict[str, str]:
    factors = (factor_column(factor.name) for factor in design.factors)
    return (
        dict.fromkeys(factors, FACTOR_COLUMN)
        | {
            RATING + one.name: f"{one.text} From 1 ({one.low}) to {one.points} ({one.high})."
            for one in design.ratings
        }
        | dict.fromkeys(design.own_columns, OWN_COLUMN)
    )


@cache
def _spelt(name: str) -> str:
    return next((ours for ours in TRIAL_COLUMNS if _key(ours) == _key(name)), name.strip())


def _is_ours(name: str) -> bool:
    return _spelt(name) in TRIAL_COLUMNS or bool(re.match(r"(?i)rating[\s_-]", name))


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
