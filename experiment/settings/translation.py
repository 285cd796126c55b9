"""The words of the participant's pages, in a built-in language or from a translation file."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, suggest
from ...files.text import read_toml

FOLDER = Path(__file__).parents[1] / "texts"
BUILT_IN = ("en", "nl")
TEXT_NAMES = ("consent", "instructions", "debrief")
SLOT = re.compile(r"\{(\w+)\}")


class Translation(NamedTuple):
    texts: dict[str, str]  # what a new study's Markdown files start as
    describe: dict[str, str]  # the same where people describe, and two groups' instructions
    messages: dict[str, str]


def load_translation(language: str, file: Path | None = None) -> Translation:
    """A file rewords the built-in entries of its language, or else the English ones. For a language
    that is not built in, it must give the three texts."""
    builtin = FOLDER / f"{language}.toml"
    if file is None and not builtin.exists():
        raise InputError(
            f"The pages have no translation into '{language}'. Translate a copy of "
            f"{FOLDER / 'en.toml'} and name it as the study's translation."
        )
    base = read_toml(builtin if builtin.exists() else FOLDER / "en.toml")
    if file is None:
        return Translation(**base)
    given = {name.lower(): table for name, table in read_toml(file).items()}
    problems = [f"{file}: there is no section [{name}]." for name in given if name not in base]
    for section, expected in base.items():
        table = given.get(section, {})
        if not isinstance(table, dict):
            raise InputError(f"{file}: {section} must be a section, [{section}].")
        entries = {name.lower(): text for name, text in table.items()}
        if section == "texts" and not builtin.exists():
            problems += [f"{file}: {section}.{n} is missing." for n in expected if n not in entries]
        for name, text in entries.items():
            place = f"{file}, {section}.{name}"
            if name not in expected:
                problems.append(f"{place}: there is no such entry.{suggest(name, expected)}")
            elif not isinstance(text, str):
                problems.append(f"{place}: this must be text, in quotes.")
            elif not text.strip():
                problems.append(f"{place}: this is empty.")
            elif set(SLOT.findall(text)) != set(SLOT.findall(expected[name])):
                problems.append(f"{place}: keep the {{placeholders}} of: {expected[name]}")
        expected.update(entries)
    if problems:
        raise InputError(*problems)
    return Translation(**base)


@cache
def builtin_messages(language: str) -> Mapping[str, str]:
    """What stands in for a message that a translation, or a study of an earlier release, lacks."""
    return load_translation(language if language in BUILT_IN else "en").messages


def fill(message: str, **values: object) -> str:
    """Fill a message's placeholders. Unlike `str.format`, it looks nothing up for the text."""
    return SLOT.sub(lambda slot: str(values.get(slot[1], slot[0])), message)
