"""Reading, writing and editing `study.toml`, with its comments kept."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import partial, reduce
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel, ValidationError
from tomlkit.items import Table

from ...errors import InputError, suggest
from ...files.output import output_file
from ...files.text import read_text, read_toml
from .kinds import KINDS, StudyKind, is_in_view, kind_of
from .model import ModelSettings, QuestionSettings, RatingSettings, Settings, cause_of

REPEATED = {"questions": QuestionSettings, "ratings": RatingSettings, "models": ModelSettings}
SAMPLES = {
    "models": """
# Models that describe. To compare this one, add "llava (model)" to the systems.
# [[models]]
# address = "http://127.0.0.1:11434/v1"
# model = "llava"
""",
    "ratings": """
# Scales that are answered after each trial.
# [[ratings]]
# name = "clarity"
# text = "How clear was the description?"
# points = 7
# low = "very unclear"
# high = "very clear"
""",
    "questions": """
# Questions after the last trial. Leave out `choices` for a typed answer.
# [[questions]]
# name = "first_language"
# text = "Is this your first language?"
# choices = ["yes", "no"]
""",
}
OTHERS = "These settings suit this kind of study. docs/reference/study-file.md has them all."


def read_settings(path: Path) -> Settings:
    return parse_settings(read_toml(path), path)


def parse_settings(values: Mapping[str, Any], source: object) -> Settings:
    """Validate settings, naming everything that is wrong at once."""
    return _parse(Settings, values, source)


def parse_model(values: Mapping[str, Any]) -> ModelSettings:
    return _parse(ModelSettings, values, "The model")


def _parse[T: BaseModel](kind: type[T], values: Mapping[str, Any], source: object) -> T:
    try:
        return kind.model_validate(_lower_keys(values))
    except ValidationError as error:
        problems = []
        for fault in error.errors():
            place = ".".join(str(p + 1 if isinstance(p, int) else p) for p in fault["loc"])
            if fault["type"] == "extra_forbidden":
                cause = f"there is no such setting.{_near_setting(str(fault['loc'][-1]))}"
            else:
                cause = f"{cause_of(fault)}."
            problems.append(f"{source}{place and ', '}{place}: {cause}")
        raise InputError(*problems) from None


def setting_names(model: type[BaseModel] = Settings, prefix: str = "") -> Iterator[str]:
    """Every setting's dotted name, such as "design.items"."""
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from setting_names(type(field.default), f"{name}.")
        elif name in REPEATED:
            yield from setting_names(REPEATED[name], f"{name}.")
        else:
            yield prefix + name


def value_of(settings: Settings, dotted: str) -> Any:
    """As the study file would hold it."""
    return reduce(dict.__getitem__, dotted.split("."), settings.model_dump())


def write_settings(path: Path, settings: Settings, kind: StudyKind | None = None) -> None:
    path.write_text(as_text(settings, kind or kind_of(settings)), encoding="utf-8")


def as_text(settings: Settings, kind: StudyKind) -> str:
    """The settings that this kind of study needs, each under its explanation."""
    wanted = partial(is_in_view, settings=settings, kind=kind)
    document = tomlkit.document()
    document.add(tomlkit.comment(OTHERS))
    _describe(settings, document, wanted)
    return tomlkit.dumps(document) + "".join(SAMPLES[name] for name in SAMPLES if wanted(name))


def has_own_comments(path: Path) -> bool:
    """Whether writing the file anew would lose what someone wrote there."""
    ours = "".join(as_text(read_settings(path), kind) for kind in KINDS.values()).splitlines()
    return any("#" in line and line not in ours for line in read_text(path).splitlines())


def edit_settings(path: Path, changes: Mapping[str, Any]) -> Settings:
    """Set values by dotted name. The file is left as it was unless the result is valid."""
    text, settings = with_changes(path, changes)
    with output_file(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
    return settings


def with_changes(path: Path, changes: Mapping[str, Any]) -> tuple[str, Settings]:
    """The text and the settings that an edit would give."""
    read_toml(path)  # names a syntax error's place
    document = tomlkit.parse(read_text(path))
    for dotted, value in changes.items():
        *sections, name = dotted.split(".")
        table: Any = document
        for section in sections:
            table = table.setdefault(_as_typed(section, table), tomlkit.table())
        table[_as_typed(name, table)] = value
    text = tomlkit.dumps(document)
    return text, parse_settings(tomlkit.parse(text).unwrap(), path.name)


def _describe(
    model: BaseModel,
    table: tomlkit.TOMLDocument | Table,
    wanted: Callable[[str], bool],
    prefix: str = "",
) -> None:
    table.add(tomlkit.comment(inspect.getdoc(model) or ""))
    fields = type(model).model_fields
    for name, field in sorted(
        fields.items(), key=lambda one: (one[0] in REPEATED, isinstance(one[1].default, BaseModel))
    ):
        value = getattr(model, name)
        if isinstance(value, BaseModel):
            section = tomlkit.table()
            _describe(value, section, wanted, f"{name}.")
            table.add(name, section)
        elif name in REPEATED and value:
            table.add(name, [one.model_dump() for one in value])
        elif field.description and wanted(prefix + name):
            entry = tomlkit.item(value)
            if isinstance(value, list) and len(value) > 4:
                entry = tomlkit.item(value).multiline(True)
            table.add(tomlkit.nl())
            table.add(tomlkit.comment(field.description))
            table.add(name, entry)


def _key(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")


def _as_typed(name: str, table: Mapping[str, Any]) -> str:
    return next((typed for typed in table if _key(typed) == name), name)


def _lower_keys(value: Any) -> Any:
    if isinstance(value, Mapping):
        lowered: dict[str, Any] = {}
        for typed, inner in value.items():
            # A second spelling of one key stays apart, and is then reported as unknown.
            key = f"{typed} (again)" if _key(typed) in lowered else _key(typed)
            lowered[key] = _lower_keys(inner)
        return lowered
    return [_lower_keys(inner) for inner in value] if isinstance(value, list) else value


def _near_setting(name: str) -> str:
    by_last_part = {dotted.rpartition(".")[2]: dotted for dotted in reversed([*setting_names()])}
    if name in by_last_part:
        return f" Did you mean '{by_last_part[name]}'?"
    return suggest(name, [*by_last_part, *Settings.model_fields])
