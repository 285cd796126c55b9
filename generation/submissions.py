"""Which system says what in a file, folder or zip of outputs, before any corpus is consulted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..errors import InputError
from ..files.markup import parse_xml
from ..files.members import Member, is_folder, on_disk, open_members
from .corpora.tuna import strings_in
from .predictions import records_in
from .scene import Columns
from .spelling import label
lazy from ..files.tables import MissingColumn, read_table

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES = (".xml", ".csv", ".tsv", ".xlsx", *JSON_SUFFIXES)  # in a folder, a .txt file is a note


class Submitted(NamedTuple):
    place: str
    system: str
    item: str
    phrase: str
    attributes: str | Element  # a cell, or a trial
    columns: Columns = ()


class _Trial(NamedTuple):
    file: Path
    owners: tuple[str, ...]  # its folders from the top, then a file of several trials
    item: str
    element: Element


def read_entries(path: Path, problems: list[str]) -> list[Submitted]:
    """Every row and trial. Files of a folder that cannot be read are added to `problems`."""
    if not is_folder(path) and path.suffix.lower() not in (".xml", ".zip"):
        return list(_records(on_disk(path), path.stem) if _is_json(path) else _rows(path, None))
    rows, trials = [], []
    with open_members(path, SUFFIXES) as members:
        has_xml = any(map(_is_xml, members))
        stems = Counter(label(member.path.stem) for member in members if _is_json(member.path))
        for member in members:
            try:
                if _is_xml(member):
                    trials += _trials(member, path)
                elif _is_json(file := member.path):  # such as a/output.json and b/output.json
                    rows += _records(
                        member, file.parent.name if stems[label(file.stem)] > 1 else file.stem
                    )
                elif not member.path.name.startswith("~$"):  # left by an open Excel
                    rows += _rows(member.path, member.read())
            except InputError as error:
                # A challenge submission may come with a table of its scores.
                if not (has_xml and (isinstance(error, MissingColumn) or _is_json(member.path))):
                    problems += error.problems
    return rows + list(_named(trials, path.resolve().stem))


def outputs_in(path: Path) -> set[tuple[str, str]]:
    """The (system, item) pairs that can be read there, in one spelling."""
    try:
        return {(label(entry.system), item_key(entry.item)) for entry in read_entries(path, [])}
    except InputError:
        return set()


def item_key(text: str) -> str:
    return label(text).removesuffix(".xml")


def _is_xml(member: Member) -> bool:
    return member.path.suffix.lower() == ".xml"


def _rows(path: Path, content: bytes | None) -> Iterator[Submitted]:
    table = read_table(path, ["system", "item"], ["attributes", "phrase"], content=content)
    if "attributes" not in table and "phrase" not in table:
        raise MissingColumn(f"{path}: needs a column 'attributes', a column 'phrase', or both.")
    ours = ["system", "item", "phrase", "attributes"]
    own = [name for name in table.columns if name not in ours]
    for row, *cells in table.reindex(columns=ours + own, fill_value="").itertuples():
        system, item, phrase, attributes, *rest = cells
        columns = tuple(zip(own, rest, strict=True))
        yield Submitted(f"{path}, row {row}", system, item, phrase, attributes, columns)


def _is_json(file: Path) -> bool:
    return file.suffix.lower() in JSON_SUFFIXES


def _records(member: Member, system: str) -> Iterator[Submitted]:
    """`system` is whose they are, unless they say so themselves."""
    for place, fields in records_in(member.read(), member.path):
        ours = fields.pop("system", system), fields.pop("item"), fields.pop("phrase", "")
        yield Submitted(place, *ours, fields.pop("attributes", ""), tuple(fields.items()))


def _trials(member: Member, top: Path) -> Iterator[_Trial]:
    root = parse_xml(member.read(), member.path)
    elements = list(root.iter("TRIAL")) or [root]
    owners = member.path.relative_to(top).parent.parts + (member.path.stem,) * (len(elements) > 1)
    for element in elements:
        yield _Trial(member.path, owners, element.get("ID") or member.path.stem, element)


def _named(trials: Sequence[_Trial], whole: str) -> Iterator[Submitted]:
    """The challenges' own files name no system, so it is called after the file or folder."""
    depth = _depth_of_systems([trial for trial in trials if not trial.element.get("SYSTEM")])
    for file, owners, item, element in trials:
        system = element.get("SYSTEM") or (whole, *owners)[: depth + 1][-1]
        phrase = next(iter(strings_in(element)), "")
        yield Submitted(f"{file}, trial {item}", system, item, phrase, element)


def _depth_of_systems(trials: Sequence[_Trial]) -> int:
    """0 for one submission. Where items recur there are several, which part at this depth."""
    counts = Counter(item_key(trial.item) for trial in trials)
    owners = {trial.owners for trial in trials}
    if len(counts) == len(trials) or len(owners) == 1:
        return 0
    depths = range(1, max(map(len, owners)) + 1)
    return next(depth for depth in depths if len({owner[:depth] for owner in owners}) > 1)
