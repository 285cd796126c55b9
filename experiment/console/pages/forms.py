"""Form controls made from the settings' own declarations. A form sets only what it shows."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, NamedTuple, get_args, get_origin

from flask import abort, request
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from ....frozen.design import Design
from ...settings.kinds import has_effect, is_in_view
from ...settings.model import QuestionSettings, RatingSettings, Settings, cause_of
from ...settings.studyfile import value_of
from ...storage.designs import read_design
from ...study.lifecycle import edit_study
from .frame import kind, one_line, status, study
from .labels import Label


class Control(NamedTuple):
    name: str
    kind: str  # check, choice, lines, number or text
    label: str
    help: str
    value: Any
    options: Mapping[str, str]
    limits: dict[str, Any]  # as attributes of an <input>
    problem: str | None


def settings_in_force() -> Settings:
    """The study file as far as it is followed. What a launch froze overrules later edits."""
    settings = study().follow_file()
    if not status().launched:
        return settings
    design = read_design(study().db)
    numbers = {
        "items": len(design.main_items),
        "trials": design.counts.trials,
        "participants": 0 if _is_one_round(design) else design.counts.lists,
        "repeats": status().repeats,
        "practice": design.counts.practice,
        "catch": design.counts.catch,
        "plausible_only": design.plausible_only,
    }
    frozen = {name: getattr(design, name) for name in ("name", "seed", "language", "systems")}
    frozen["questions"] = [QuestionSettings(**one.model_dump()) for one in design.questions]
    frozen["ratings"] = [RatingSettings(**one.model_dump()) for one in design.ratings]
    procedure = design.procedure.model_dump() | {
        "other_answers": "always" if design.procedure.other_answers else "never",
        "colour_check": design.colour_check,
        "instructions": design.groups,
    }
    return settings.model_copy(
        update=frozen
        | {"procedure": settings.procedure.model_copy(update=procedure)}
        | {"design": settings.design.model_copy(update=numbers), "exclusions": study().exclusions}
    )


def _is_one_round(design: Design) -> bool:
    """Of Latin squares, so that it shows each phrase once, but for the duplicates."""
    counts, phrases = design.counts, sum(trial.role == "main" for trial in design.trials)
    return counts.is_latin and counts.lists * counts.trials < 2 * phrases


@dataclass
class SettingsForm:
    """Some settings by dotted name: as they are in force, or as they were just posted.

    A page sends back what it was `seen` with. Only what was changed on it is taken, so a page that
    has been open for a while undoes nothing that was saved elsewhere since.
    """

    labels: Mapping[str, Label]
    settings: Settings = field(default_factory=settings_in_force)
    unlabelled: tuple[str, ...] = ()  # settings for which the page has controls of its own
    typed: dict[str, Any] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # by dotted place

    def __post_init__(self) -> None:
        self.labels = {n: self.labels[n] for n in self.labels if has_effect(n, self.settings)}
        self._in_force = {
            name: _as_typed(value_of(self.settings, name))
            for name in (*self.labels, *self.unlabelled)
        }

    @property
    def seen(self) -> str:
        return json.dumps(self._in_force, separators=(",", ":"))

    def shows(self, name: str) -> bool:
        """If not, it is folded away, but still sent with the rest."""
        return name in self.problems or is_in_view(name, self.settings, kind())

    @property
    def folded(self) -> list[str]:
        return [name for name in self.labels if not self.shows(name)]

    def read(self, **more: Any) -> bool:
        """Take the posted values, and `more`, into `settings`. False if there are problems."""
        posted, seen = {name: self._posted(name) for name in self.labels} | more, _posted_seen()
        self.typed = {name: self._merged(name, posted[name], seen) for name in posted}
        try:
            self.settings = self._with_typed()
        except ValidationError as error:
            for fault in error.errors():
                place = ".".join(map(str, fault["loc"]))
                name = next(
                    (name for name in self.labels if f"{place}.".startswith(f"{name}.")), place
                )
                cause = cause_of(fault)
                self.problems[name] = f"{cause[0].upper()}{cause[1:]}."
        return not self.problems

    def propose(self, changes: Mapping[str, Any]) -> None:
        """Show these values in place of those in force. Sending the form would save them."""
        self.typed |= {
            name: value
            for name, value in changes.items()
            if _as_typed(value) != self._in_force.get(name, _as_typed(value))
        }
        with suppress(ValidationError):  # such as no system at all, which the page then says
            self.settings = self._with_typed()

    def save(self) -> None:
        """Write the settings that differ from those in force, or from the study file's."""
        old = study().settings.model_copy(update={"exclusions": study().exclusions})
        changes = {
            name: value
            for name in self.typed
            if (value := value_of(self.settings, name)) != value_of(old, name)
            or _as_typed(value) != self._in_force[name]
        }
        if changes:
            edit_study(study(), changes)

    def __getitem__(self, name: str) -> Control:
        label, declared = self.labels[name], _declaration(name)
        control = _control_for(declared, label)
        value = self.typed.get(name, value_of(self.settings, name))
        return Control(
            name=name,
            kind=control,
            label=label.text,
            help=declared.description or "" if label.help is None else label.help,
            value=_as_typed(value),
            options=label.options or {option: option for option in get_args(declared.annotation)},
            limits=_limits(declared) if control == "number" else {},
            problem=self.problems.get(name),
        )

    def summary(self) -> list[str]:
        """Every problem, each after its control's label."""
        return [
            f"{self.labels[name].text}: {problem}" if name in self.labels else problem
            for name, problem in self.problems.items()
        ]

    def _with_typed(self) -> Settings:
        values = self.settings.model_dump()
        for dotted, value in self.typed.items():
            *sections, name = dotted.split(".")
            reduce(dict.__getitem__, sections, values)[name] = value
        return Settings.model_validate(values)

    def _merged(self, name: str, posted: Any, seen: Mapping[str, Any]) -> Any:
        now = self._in_force[name]
        before = seen.get(name, now)
        if before == now or posted == now:
            return posted
        if posted == before:
            return now
        if all(map(_is_names, (before, now, posted))):
            known, removed = {*before, *now}, set(before) - set(posted)
            kept = [one for one in now if one not in removed]
            return kept + [one for one in posted if one not in known]
        options = (name in self.labels and self.labels[name].options) or {}
        to = f" to “{options.get(now, now)}”" if isinstance(now, str) else ""
        self.problems[name] = (
            f"This was changed elsewhere{to} after you opened this page, so nothing was saved. "
            "Save again to use yours."
        )
        return posted

    def _posted(self, name: str) -> Any:
        control, text = _control_for(_declaration(name), self.labels[name]), request.form.get(name)
        if control == "check":
            return text is not None
        if text is None:
            return value_of(self.settings, name)
        return list(dict.fromkeys(text.split())) if control == "lines" else one_line(text)


def _posted_seen() -> dict[str, Any]:
    try:
        return dict(json.loads(request.form.get("seen", "{}")))
    except TypeError, ValueError:
        abort(400, "This form is damaged. Go back, reload the page and try again.")


def _as_typed(value: Any) -> Any:
    """A value as its control shows it, and sends it back."""
    return f"{value:.15g}" if type(value) in (int, float) else value


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(one, str) for one in value)


def _declaration(dotted: str) -> FieldInfo:
    section, _, name = dotted.rpartition(".")
    model = type(Settings.model_fields[section].default) if section else Settings
    return model.model_fields[name]


def _control_for(declared: FieldInfo, label: Label) -> str:
    if get_origin(declared.annotation) is list:
        return "lines"
    if label.options or get_args(declared.annotation):
        return "choice"
    kinds: dict[object, str] = {bool: "check", int: "number", float: "number"}
    return kinds.get(declared.annotation, "text")


def _limits(declared: FieldInfo) -> dict[str, Any]:
    bounds = {"ge": "min", "gt": "min", "le": "max"}
    return {"step": 1 if declared.annotation is int else "any"} | {
        attribute: getattr(rule, bound)
        for rule in declared.metadata
        for bound, attribute in bounds.items()
        if hasattr(rule, bound)
    }
