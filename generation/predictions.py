"""Outputs in JSON or JSON Lines, under the names that toolkits give their fields."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.records import parse_loose_json
from ..files.text import decode
from .spelling import label

# For each of our fields, the first of these that a record has.
NAMES = {
    "system": ("system", "model"),
    "item": ("item", "ref_id", "ann_id", "annotation_id", "question_id", "id"),
    "phrase": ("phrase", "sent", "prediction", "output", "caption", "description", "text"),
    "attributes": ("attributes",),
}


def records_in(data: bytes, source: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each record's place, and its fields as text: ours by our names, and then the others."""
    for place, record in _placed(decode(data, source), source):
        if not isinstance(record, dict):
            raise InputError(f'{place}: this should be like {{"item": 47, "phrase": "the dog"}}.')
        yield place, _fields(record, place)


def _placed(text: str, source: Path) -> Iterator[tuple[str, Any]]:
    lines = [(at, line) for at, line in enumerate(re.split("\r\n?|\n", text), 1) if line.strip()]
    if len(lines) > 1 and _is_record(lines[0][1]):  # whatever the file is called
        for at, line in lines:
            yield f"{source}, line {at}", parse_loose_json(line, f"{source}, line {at}")
        return
    whole = parse_loose_json(text, source)
    if isinstance(whole, dict):
        whole = _listed_in(whole)
    if not isinstance(whole, list):
        raise InputError(f"{source}: holds no list of outputs.")
    yield from ((f"{source}, record {at}", record) for at, record in enumerate(whole, 1))


def _is_record(line: str) -> bool:
    with suppress(InputError):
        return isinstance(parse_loose_json(line, ""), dict)
    return False


def _listed_in(whole: Mapping[str, Any]) -> Any:
    """From {"predictions": [...]}, a lone record, or {item: phrase}."""
    if any(label(name) in NAMES["item"] for name in whole) and "predictions" not in whole:
        return [whole]
    if all(isinstance(phrase, str | None) for phrase in whole.values()):
        return [{"item": item, "phrase": phrase} for item, phrase in whole.items()]
    lists = [value for value in whole.values() if isinstance(value, list)]
    return whole.get("predictions", lists[0] if len(lists) == 1 else None)


def _fields(record: Mapping[str, Any], place: str) -> dict[str, str]:
    spelled = {label(name): name for name in record}
    ours = {
        our: spelled[found]
        for our, names in NAMES.items()
        if (found := next((name for name in names if name in spelled), None))
    }
    for needed in ["item", *(() if "attributes" in ours else ["phrase"])]:
        if needed not in ours:
            raise InputError(f"{place}: no {needed}. Call it one of: {', '.join(NAMES[needed])}.")
    if nested := [name for name in ours.values() if isinstance(record[name], list | dict)]:
        raise InputError(f"{place}: '{nested[0]}' must be one text or number.")
    others = {name: name for name in record if name not in ours.values()}
    return {
        _as_text(new): _as_text(record[name])
        for new, name in (ours | others).items()
        if not isinstance(record[name], list | dict)
    }


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")  # pandas turns the id 47 into 47.0
    # An output that was cut off can end in half of an emoji, which no file could hold.
    return "" if value is None else str(value).strip().encode(errors="ignore").decode()
