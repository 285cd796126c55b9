"""What participants did, in words for the Method and the datasheet."""

from ..frozen.design import Outline
from .render.numbers import count, listing


def procedure_in_words(design: Outline) -> str:
    procedure, counts = design.procedure, design.counts
    pictures = "photograph" if design.photographs else "pictures"
    cues = ["a bell"] * procedure.bell
    cues += [f"a fixation cross ({procedure.fixation_ms:,} ms)"] * bool(procedure.fixation_ms)
    display = f"the description and the {pictures} appeared together"
    if procedure.kind == "two-phase":
        display = f"the description appeared alone, until a click brought up the {pictures}"
    elif lead := procedure.scene_lead_ms:
        first, second = (pictures, "description")[:: 1 if lead > 0 else -1]
        display = f"the {first} came first, and the {second} {abs(lead):,} ms later"
    onset = "description" if design.is_spoken or procedure.scene_lead_ms else pictures
    onset = pictures if procedure.kind == "two-phase" else onset
    kinds = {"practice trial": counts.practice, "catch trial": counts.catch}
    kinds["filler"] = counts.fillers
    others = [count(number, kind) for kind, number in kinds.items() if number]
    also = f"Each person also had {listing(others)}, not analysed here. " if others else ""
    words = (
        "Participants started each trial themselves. "
        f"{f'After {listing(cues)},' if cues else 'Then'} {display}. {_answering(design)} "
        f"A trial timed out after {procedure.timeout_ms / 1000:g} s. {also}Identification time was "
        f"measured in the browser, from the onset of the {onset} to the press."
    )
    if design.is_spoken:
        words += (
            " Spoken descriptions were recordings, played after a sound check. Their onset was "
            "when the browser reckoned the sound to leave the device."
        )
    if scales := [f"“{r.text}” (1 = {r.low}, {r.points} = {r.high})" for r in design.ratings]:
        words += f" After each trial participants answered, untimed: {listing(scales)}."
    return words


def _answering(design: Outline) -> str:
    words = "They clicked the picture described."
    if design.photographs:
        display = design.displays[0]
        words = (
            "They clicked on the thing described. A press was right on the target's mask, or its "
            "box if it had none, or within "
            f"{display.tolerance / max(display.width, display.height):.0%} of the picture's longer "
            "side from it."
        )
    if design.procedure.other_answers:
        words += " They could instead say that several things matched, or that they found none."
    return words
