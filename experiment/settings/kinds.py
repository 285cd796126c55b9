"""The kinds of study, and the settings that each needs. The console, `init` and `study.toml` all
follow this one table. No setting names the kind: it follows from the others, and the materials."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import NamedTuple

lazy from .model import Settings

QUESTION = "What do you want to find out?"
EXAMPLES = Path(__file__).parents[2] / "examples"  # in a clone; a wheel has none


class StudyKind(NamedTuple):
    name: str
    answer: str  # to the `QUESTION`
    about: str
    needs: tuple[str, ...]  # settings that some other kind can do without
    asks: Mapping[str, str]  # `init`'s further questions, by its option
    made_by: str = ""  # the setting whose files make a study one of this kind
    example_about: str = ""
    example_files: Mapping[str, str] = {}  # by setting

    @property
    def example(self) -> dict[str, Path]:
        """The example's materials by setting. Empty where they are not installed."""
        files = {name: EXAMPLES / file for name, file in self.example_files.items()}
        return files if all(file.exists() for file in files.values()) else {}

    def can_do_without(self, setting: str) -> bool:
        return setting not in self.needs and any(setting in one.needs for one in KINDS.values())


GRIDS = "Scenes: a folder of your own materials, TUNA, or builtin"
OUTPUTS = "A file or folder of your systems' phrases, if any"
SYSTEMS = StudyKind(
    "systems",
    "Which system's descriptions people understand best",
    "The 2007 study. People read a description, and pick its picture from a grid.",
    needs=("systems", "outputs", "models", "pictures", "design.filler_ratio"),
    asks={
        "corpus": GRIDS,
        "outputs": OUTPUTS,
        "systems": "Systems, with commas between (none: yours, or else the 2007 paper's 15)",
    },
)
PHOTOGRAPHS = StudyKind(
    "photographs",
    "Whether people find what is described in photographs",
    "People point at it in the photograph. The phrases are a model's, or other people's.",
    needs=("systems", "outputs", "models", "pictures", "design.split", "procedure.other_answers"),
    asks={
        "corpus": "Photographs: COCO, RefCOCO, or a folder with a sheet of regions",
        "outputs": OUTPUTS,
    },
    made_by="corpus",
    example_about="14 drawn rooms, with three sets of model-written phrases",
    example_files={"corpus": "rooms", "outputs": "rooms/models"},
)
FACTORS = StudyKind(
    "factors",
    "How factors of my own, written or spoken, affect understanding",
    "You bring a sheet of trials, perhaps with recordings, or cross systems with other factors.",
    needs=(
        *("sheet", "recordings", "ratings", "design.factors", "design.between_people"),
        *("design.filler_ratio", "procedure.scene_lead_ms"),
    ),
    asks={
        "corpus": GRIDS,
        "sheet": "Your sheet of trials",
        "recordings": "A folder of recordings, unless there are none or they are beside the sheet",
    },
    made_by="sheet",
    example_about="tableware, with a 2 × 2 sheet of model-written phrases",
    example_files={"corpus": "tableware", "sheet": "hesitation.csv"},
)
DESCRIPTIONS = StudyKind(
    "descriptions",
    "How people describe things",
    "People type descriptions, which make a corpus to train a generator on.",
    needs=("procedure.task", "procedure.instructions"),
    asks={
        "corpus": "Scenes: a folder of your own materials, photographs, TUNA, or builtin",
        "instructions": "Groups with instructions of their own, if any, such as "
        "location,no-location",
    },
    example_about="18 scenes of tableware",
    example_files={"corpus": "tableware"},
)
# A study that is of several kinds counts as the last of them.
KINDS = {kind.name: kind for kind in (SYSTEMS, PHOTOGRAPHS, FACTORS, DESCRIPTIONS)}

FILTERS = ("design.domain", "design.condition", "design.split")
DECIDED_BY_SHEET = ("design.items", *FILTERS)
OF_LISTENERS = (
    *("systems", "outputs", "models", "recordings", "design.catch", "design.filler_ratio"),
    *("procedure.kind", "procedure.fixation_ms", "procedure.scene_lead_ms", "procedure.timeout_ms"),
    *("procedure.bell", "procedure.practice_feedback", "procedure.other_answers"),
    *("exclusions.min_accuracy", "exclusions.min_catch_accuracy", "exclusions.drop_wrong_times"),
    *("exclusions.outliers", "exclusions.outlier_sd"),
)


def kind_of(settings: Settings, has_photographs: bool = False) -> StudyKind:
    if settings.is_describing:
        return DESCRIPTIONS
    if settings.sheet or settings.design.factors:
        return FACTORS
    return PHOTOGRAPHS if has_photographs else SYSTEMS


def has_effect(setting: str, settings: Settings) -> bool:
    if settings.is_describing and setting in OF_LISTENERS:
        return False
    return not (settings.sheet and setting in DECIDED_BY_SHEET)


def is_in_view(setting: str, settings: Settings, kind: StudyKind) -> bool:
    """Whether to put a setting before the researcher. One that has been changed always is."""
    *sections, name = setting.split(".")
    section = reduce(getattr, sections, settings)
    is_changed = getattr(section, name) != type(section).model_fields[name].default
    return is_changed or (has_effect(setting, settings) and not kind.can_do_without(setting))
