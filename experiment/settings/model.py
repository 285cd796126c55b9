"""Every setting of a study, documented where it is declared. `study.toml` is written from this."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ...analysis.rules import ExclusionRules
from ...frozen.design import DESCRIBE, INSTRUCTIONS, marked_as_model
from ...generation.filters import Filters
from .translation import TEXT_NAMES

BUILTIN_CORPUS = "builtin"
DRAWN_PICTURES = "drawn"
FEWEST_PRACTICE = 2  # trials, for which it is worth giving up photographs that have phrases
ANY_CASE = BeforeValidator(lambda text: text.strip().lower() if isinstance(text, str) else text)
CODE = r"^[A-Za-z0-9_-]{0,64}$"
COLUMN = r"^[A-Za-z][A-Za-z0-9_]{0,39}$"
NAME = r"^[a-z0-9][a-z0-9_-]{0,39}$"
LANGUAGE = r"^[a-z]{2,3}(-[a-z0-9]+)*$"
PATTERNS_IN_WORDS = {
    CODE: "use up to 64 plain letters and digits, without spaces",
    COLUMN: "use up to 40 plain letters and digits, without spaces and starting with a letter",
    NAME: "use up to 40 plain letters, digits and hyphens, without spaces",
    LANGUAGE: "this must be a language's code, such as en or nl",
}
WORDINGS = {  # by pydantic's type of error
    "int_parsing": "this must be a whole number",
    "float_parsing": "this must be a number",
    "string_too_short": "fill this in",
    "too_short": "choose at least one",
    "missing": "this setting is missing",
}
Code = Annotated[str, Field(pattern=CODE)]


def cause_of(fault: Mapping[str, Any]) -> str:
    """One of a `ValidationError`'s errors, as a clause for someone who does not program."""
    if fault["type"] == "string_pattern_mismatch":
        return PATTERNS_IN_WORDS[fault["ctx"]["pattern"]]
    cause = WORDINGS.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
    return re.sub("^(Input|String|List) should", "this must", cause)


class SettingsSection(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _no_truth_as_number(cls, value: object, info: ValidationInfo) -> object:
        # `practice = true` would otherwise mean one practice trial.
        wanted = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and wanted in (int, float):
            raise ValueError("this must be a number")
        return value


class DesignSettings(SettingsSection):
    """How items and systems are dealt to participants."""

    items: int = Field(
        default=148, ge=1, le=100_000, description="How many of the corpus's items to use."
    )
    trials: int = Field(
        default=75,
        ge=1,
        le=2000,
        description="Main trials for each person.",
    )
    participants: int = Field(
        default=0,
        ge=0,
        le=10_000,
        description="People in a repeat, each with a list. 0: as many as Latin squares need.",
    )
    repeats: int = Field(
        default=1, ge=1, le=10_000, description="How many people complete each list."
    )
    practice: int = Field(
        default=5, ge=0, le=100, description="Practice trials, kept out of the results."
    )
    catch: int = Field(
        default=0, ge=0, le=100, description="Easy trials, mixed in to check attention."
    )
    filler_ratio: float = Field(
        default=0.5,
        ge=0,
        le=3,
        description="Fillers for each time that a person meets a scene's target again.",
    )
    factors: list[str] = Field(
        default=[],
        max_length=20,
        description="Also cross these: language, modality, or a property of items such as domain.",
    )
    between_people: list[str] = Field(
        default=[], max_length=20, description="Factors of which each person gets one level."
    )
    plausible_only: bool = Field(
        default=True, description="Count a run only if a person who was trying could have made it."
    )
    domain: str = Field(default="", description="Use only this domain's items. Empty means all.")
    condition: str = Field(
        default="", description="Use only items of this condition, such as -LOC."
    )
    split: str = Field(
        default="", description="Use only items of this split of the corpus, such as testA."
    )

    @property
    def filters(self) -> Filters:
        wanted = {"domains": self.domain, "conditions": self.condition, "splits": self.split}
        return Filters(location=True, **{kind: [name] for kind, name in wanted.items() if name})

    @property
    def asked_factors(self) -> dict[str, list[str]]:
        """Each one's levels, if `language=en+nl` names them. A level may start with a plus."""
        parts = (factor.partition("=") for factor in self.factors)
        return {
            name.strip(): [one.strip() for one in re.split(r"(?<=[^+])\+", levels.strip()) if one]
            for name, _, levels in parts
        }

    def to_be_made(self, supplied: int) -> int:
        """How many practice and catch trials need a phrase, if some are `supplied`."""
        return max(0, self.practice + self.catch - supplied)

    def affordable_practice(self, spare: int, scenes: int, systems: int) -> int:
        """How many photographs may go to practice, if `scenes` have usable items and `spare` none.
        The main trials keep nearly all of theirs."""
        needed = min(FEWEST_PRACTICE, scenes // 4, scenes - systems)
        return min(self.practice, max(spare, scenes - self.items, needed))

    def most_items(self, usable: int, supplied: int) -> int:
        """What practice and catch trials leave of the `usable` items, if some are `supplied`.
        With a number of participants they take none: see `choose_items`."""
        return usable if self.participants else max(0, usable - self.to_be_made(supplied))


class ProcedureSettings(SettingsSection):
    """What a trial is like."""

    task: Annotated[Literal["identify", "describe"], ANY_CASE] = Field(
        default="identify",
        description="identify: pick what is described. describe: type a description.",
    )
    instructions: list[Annotated[str, ANY_CASE, Field(pattern=NAME)]] = Field(
        default=[],
        max_length=20,
        description="Each person gets one of these names, and also reads instructions-NAME.md.",
    )
    kind: Annotated[Literal["single", "two-phase"], ANY_CASE] = Field(
        default="single",
        description="single: phrase and pictures together. two-phase: a click brings the pictures.",
    )
    fixation_ms: int = Field(
        default=750, ge=0, le=10_000, description="How long the cross flashes."
    )
    scene_lead_ms: int = Field(
        default=0,
        ge=-60_000,
        le=60_000,
        description="Show the scene this long before the phrase. Below 0, the phrase comes first.",
    )
    timeout_ms: int = Field(
        default=15_000, ge=200, le=600_000, description="When a trial times out."
    )
    bell: bool = Field(default=True, description="Ring a bell as each trial starts.")
    break_every: int = Field(
        default=0, ge=0, description="Offer a break after this many trials; 0: never."
    )
    practice_feedback: bool = Field(
        default=True, description="Say whether a practice answer was right."
    )
    other_answers: Annotated[Literal["photographs", "always", "never"], ANY_CASE] = Field(
        default="photographs",
        description='Offer "several match" and "I cannot find it": photographs, always or never.',
    )
    colour_check: bool = Field(
        default=True,
        description="If a phrase names red or green, screen out those who confuse them.",
    )

    @model_validator(mode="after")
    def _leaves_time(self) -> Self:
        if self.scene_lead_ms and self.kind == "two-phase":
            raise ValueError(
                "scene_lead_ms is not for two-phase, where a click brings the pictures"
            )
        if -self.scene_lead_ms >= self.timeout_ms:
            raise ValueError("with this scene_lead_ms, time would be up before the scene comes")
        return self


class RatingSettings(SettingsSection):
    """A scale that is answered after each trial, untimed."""

    name: str = Field(pattern=COLUMN, description="Its column is called rating_ and this.")
    text: str = Field(min_length=1, max_length=500, description="The question as shown.")
    points: int = Field(default=7, ge=2, le=11, description="The scale runs from 1 to this.")
    low: str = Field(min_length=1, max_length=50, description="What 1 means.")
    high: str = Field(min_length=1, max_length=50, description="What the last point means.")


class QuestionSettings(SettingsSection):
    """A question after the last trial. Answering is optional."""

    name: str = Field(pattern=COLUMN, description="Its column's name.")
    text: str = Field(min_length=1, max_length=500, description="The question as shown.")
    choices: list[str] = Field(
        default=[], max_length=30, description="Answers to pick from; else typed."
    )


class ModelSettings(SettingsSection):
    """A language or vision model behind the OpenAI chat protocol."""

    address: str = Field(max_length=500, description="Its server, usually ending in /v1.")
    model: str = Field(min_length=1, max_length=200, description="Its name there.")
    name: str = Field(default="", max_length=100, description="What to call it, if not that.")
    prompt: str = Field(default="", max_length=10_000, description="Your own words for its task.")
    sees: Annotated[Literal["picture", "attributes"], ANY_CASE] = Field(
        default="picture", description="The picture with the target marked, or attributes in words."
    )

    @property
    def system(self) -> str:
        return marked_as_model(self.name or self.model)

    @field_validator("address")
    @classmethod
    def _is_plain(cls, address: str) -> str:
        parts = urlsplit(address)
        if parts.username or parts.password or parts.query or parts.fragment:
            raise ValueError("an address holds no key, name or question mark: set REFEXP_API_KEY")
        if not (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
            raise ValueError("this must start with http:// or https://, and name a host")
        return str(HttpUrl(address)).rstrip("/").removesuffix("/chat/completions")


class Recruitment(SettingsSection):
    """Where participants come from. This section may be changed after launch."""

    kind: Annotated[Literal["open", "codes", "prolific", "sona"], ANY_CASE] = Field(
        default="open",
        description="open (anyone with the link), codes (lab codes), prolific or sona.",
    )
    id_parameter: Code = Field(
        default="",
        description="The link's parameter for the id. Empty means PROLIFIC_PID, id or code.",
    )
    codes: list[Code] = Field(default=[], description="The lab codes; `refexp codes` makes some.")
    completion_code: Code = Field(default="", description="Shown once every trial is stored.")
    no_consent_code: Code = Field(
        default="", description="Shown to someone who declines, or cannot take part."
    )
    screened_out_code: Code = Field(default="", description="Shown after a failed colour check.")
    test_ids: list[Code] = Field(
        default=[], description="Your own ids at the recruiter. They get a preview, and no list."
    )
    sona_url: str = Field(
        default="", description="SONA's client-side completion URL, with its token."
    )
    abandon_minutes: float = Field(
        default=15, gt=0, description="A list is offered again after this long without a response."
    )
    pay_per_hour: float = Field(
        default=10, ge=0, description="For the estimate of what the study costs."
    )

    @model_validator(mode="after")
    def _can_credit(self) -> Self:
        if self.kind == "prolific" and not self.completion_code:
            raise ValueError("Prolific needs completion_code, or nobody can be paid")
        if self.kind == "sona" and not (
            self.sona_url.startswith("https://") and "credit_token=" in self.sona_url
        ):
            raise ValueError("SONA needs sona_url: the https address that holds credit_token")
        return self


class Server(SettingsSection):
    """Where the study runs. This section may be changed after launch."""

    database_url: str = Field(
        default="",
        description="A postgresql:// URL. Empty means study.db.",
    )
    behind_proxy: bool = Field(
        default=False, description="Trust the X-Forwarded-* headers of one reverse proxy."
    )


class Settings(SettingsSection):
    """A study. Paths are relative to this file. Launch freezes what participants see."""

    name: str = Field(default="study", min_length=1, max_length=100, description="Used in reports.")
    corpus: str = Field(
        default=BUILTIN_CORPUS,
        description="TUNA, COCO, RefCOCO, a sheet of regions, your own materials, or builtin.",
    )
    pictures: str = Field(
        default="",
        description="A folder of pictures, or drawn. Empty means the corpus's own, if found.",
    )
    language: Annotated[str, ANY_CASE] = Field(
        default="en",
        pattern=LANGUAGE,
        description="en, nl, or one that you supply.",
    )
    translation: str = Field(default="", description="A file of page texts, for another language.")
    sheet: str = Field(
        default="", description="A sheet of trials, with your own items, factors and phrases."
    )
    recordings: str = Field(
        default="",
        description="A folder of spoken phrases. Empty means beside the sheet, or recordings/.",
    )
    design: DesignSettings = DesignSettings()
    procedure: ProcedureSettings = ProcedureSettings()
    systems: list[str] = Field(
        default=[],
        max_length=200,
        validate_default=True,
        description="The systems to compare. A sheet of phrases needs none, nor do speakers.",
    )
    outputs: list[str] = Field(
        default=[], description="Files of outside systems' phrases or attributes."
    )
    seed: int = Field(
        default=1, ge=0, lt=2**31, description="Decides every random choice in the design."
    )
    exclusions: ExclusionRules = ExclusionRules()
    recruitment: Recruitment = Recruitment()
    server: Server = Server()
    questions: list[QuestionSettings] = Field(default=[], max_length=30)
    ratings: list[RatingSettings] = Field(default=[], max_length=5)
    models: list[ModelSettings] = Field(default=[], max_length=50)

    @property
    def is_describing(self) -> bool:
        return self.procedure.task == DESCRIBE

    @property
    def text_names(self) -> tuple[str, ...]:
        """Each is a Markdown file in the study's folder."""
        return (*TEXT_NAMES, *(f"{INSTRUCTIONS}-{name}" for name in self.procedure.instructions))

    @field_validator("corpus", "pictures", "translation", "sheet", "recordings", "outputs")
    @classmethod
    def _no_escapes(cls, paths: str | list[str]) -> str | list[str]:
        # In double quotes, TOML reads a folder such as \new or \trials as a line end or a tab.
        if re.search(r"[\0-\x1f]", "".join(paths)):
            raise ValueError("write a Windows path with / between its folders")
        return paths

    @field_validator("systems")
    @classmethod
    def _has_phrases(cls, systems: list[str], info: ValidationInfo) -> list[str]:
        task = getattr(info.data.get("procedure"), "task", DESCRIBE)  # a fault there is named
        if not (systems or info.data.get("sheet") or task == DESCRIBE):
            raise ValueError(WORDINGS["too_short"])
        return systems

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = {"system": self.systems, "question": [q.name for q in self.questions]}
        names["instruction"] = self.procedure.instructions
        names["rating"] = [rating.name for rating in self.ratings]
        names["model"] = [model.system for model in self.models]
        for kind, listed in names.items():
            folded = [name.casefold() for name in listed]
            if twice := [name for name in listed if folded.count(name.casefold()) > 1]:
                raise ValueError(f"the {kind} '{twice[0]}' is listed twice")
        if self.is_describing and (self.design.catch or self.exclusions.min_accuracy):
            raise ValueError(
                "a description is neither right nor wrong, so design.catch and "
                "exclusions.min_accuracy must be 0"
            )
        if self.exclusions.min_catch_accuracy and not (self.design.catch or self.sheet):
            raise ValueError("exclusions.min_catch_accuracy needs catch trials (design.catch)")
        return self
