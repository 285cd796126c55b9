"""Adds up the built-in lexicon and the user's files for one language, later over earlier."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import InputError, suggest
from ..files.text import read_toml
from ..generation.scene import COLUMN, ROW, AttributeSet, Property
from ..generation.spelling import fold, fold_name, label
from .lexicon import GROUPS, Domain, Entry, Gender, Grammar, Lexicon
from .lexicon_file import LexiconFile, place, read_lexicon_file

BUILT_IN = Path(__file__).with_name("lexicons")
SLOT = re.compile(r"\{([^{}]*)\}")
SLOTS = (*GROUPS, "relations")
EMBEDDED = ("clauses", "places", "relations")  # what a landmark says in a relative clause
PLURAL = "(plural)"  # after a noun

type Meaning = tuple[AttributeSet, AttributeSet]  # what an entry says, and when


def languages(lexicons: Sequence[Path] = ()) -> list[str]:
    """The codes of the built-in languages, and of those that these lexicon files add."""
    built_in = sorted(path.stem for path in BUILT_IN.glob("*.toml"))
    return list(dict.fromkeys([*built_in, *(file.language for file in _read_all(lexicons))]))


def load_lexicon(language: str, lexicons: Sequence[Path]) -> Lexicon:
    code = label(language)
    files = [file for file in _read_all(lexicons) if file.language == code]
    if code in languages():
        files.insert(0, _built_in(code))
    if not files:
        known = languages(lexicons)
        raise InputError(
            f"There is no lexicon for the language '{language}'.{suggest(code, known)} "
            f"Choose from {', '.join(known)}, or add a lexicon file."
        )
    return _Builder(files).build()


@cache
def _built_in(language: str) -> LexiconFile:
    path = BUILT_IN / f"{language}.toml"
    return LexiconFile(path, language, read_toml(path))  # the tests check its shape


def _read_all(paths: Iterable[Path]) -> list[LexiconFile]:
    files, problems = [], []
    for path in paths:
        try:
            files.append(read_lexicon_file(Path(path)))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return files


class _Builder:
    """Checks what only the files together can show, and reports every problem at once."""

    def __init__(self, files: Sequence[LexiconFile]) -> None:
        self.files = files
        self.problems: list[str] = []
        self.genders = self._genders()
        # A word may use only the forms that every gender has.
        forms = [set(gender.target) for gender in self.genders.values()]
        self.forms = set.intersection(*forms) if forms else set()

    def build(self) -> Lexicon:
        entries, order = self._entries()
        lexicon = Lexicon(
            language=self.files[0].language,
            grammar=self._grammar(),
            genders=self.genders,
            neutral=self._neutral(),
            domains=self._domains(),
            entries=entries,
            order=order,
            positions={COLUMN: self._positions("columns"), ROW: self._positions("rows")},
            relations={fold_name(name): text for name, text in self._texts("relations").items()},
            contractions=self._texts("contractions"),
        )
        if self.problems:
            raise InputError(*self.problems)
        return lexicon

    def _merged(self, name: str) -> dict[str, tuple[Any, str]]:
        """A table's values, each with the place where it was last given."""
        return {
            key: (value, f"{file.path}: {place(name, key)}")
            for file in self.files
            for key, value in file.table(name).items()
        }

    def _need(self, what: str) -> None:
        self.problems.append(f"{self.files[0].path}: a new language needs {what}.")

    def _text(self, text: str, where: str, slots: Collection[str] = ()) -> str:
        known = {*self.forms, *slots}
        text = SLOT.sub(lambda slot: slot[0].casefold(), text)
        if not text:
            self.problems.append(f"{where} has no words.")
        if re.search(r"[{}]", SLOT.sub("", text)):
            self.problems.append(f"{where} has a brace that is not part of a pair.")
        self.problems += [
            f"{where} uses {{{slot}}}, which not every [genders] table gives.{suggest(slot, known)}"
            for slot in SLOT.findall(text)
            if slot not in known and self.genders
        ]
        return text

    def _template(self, text: str, where: str, slots: Sequence[str]) -> str:
        text = self._text(text, where, slots)
        self.problems += [
            f"{where} must hold {{{slot}}} once, or those words would be lost."
            for slot in slots
            if text.count(f"{{{slot}}}") != 1
        ]
        return text

    def _positions(self, name: str) -> dict[str, str]:
        slots = {"counted": ["ordinal"], "numbered": ["number"]}
        return {
            kind: self._template(text, where, slots.get(kind, []))
            for kind, (text, where) in self._merged(name).items()
        }

    def _texts(self, name: str) -> dict[str, str]:
        return {key: self._text(text, where) for key, (text, where) in self._merged(name).items()}

    def _genders(self) -> dict[str, Gender]:
        """By article, and by that with the mark of a plural, if the language has forms for one."""
        articles = dict.fromkeys(name for file in self.files for name in file.table("genders"))
        if not articles:
            self._need("a table for each article, such as [genders.the]")
        singular, plural = ([file.table(n) for file in self.files] for n in ("singular", "plural"))
        genders = {}
        for name in articles:
            tables = [*singular, *(file.table("genders").get(name, {}) for file in self.files)]
            genders[name] = _gender(tables)
            if any(plural):
                genders[name + PLURAL] = _gender([*tables, *plural])
        return genders

    def _grammar(self) -> Grammar:
        given = self._merged("grammar")

        def template(key: str, slots: Sequence[str] = ()) -> str:
            if key not in given:
                self._need(place("grammar", key))
                return ""
            return self._template(*given[key], slots)

        def listed(key: str) -> tuple[str, ...]:
            return tuple(given[key][0]) if key in given else ()

        return Grammar(
            phrase=template("phrase", SLOTS),
            conjunction=template("and"),
            said_once=listed("said_once"),
            in_landmark={
                group: template(key, ["words"]) if key in given else "{words}"
                for group in EMBEDDED
                for key in [f"landmark_{group}"]
            },
            ordinals=listed("ordinals"),
            negations=listed("negations"),
        )

    def _noun(self, text: str, where: str) -> Entry:
        """A noun is written with the article that names its gender, unless there is only one."""
        text, is_plural = re.subn(rf" ?{re.escape(PLURAL)}$", "", text, flags=re.IGNORECASE)
        article, _, noun = text.partition(" ")
        gender, articles = label(article), [name for name in self.genders if PLURAL not in name]
        if gender not in articles:
            gender, noun = next(iter(articles), ""), text
            if len(articles) > 1:
                self.problems.append(f"{where} must start with {' or '.join(articles)}.")
        if is_plural and (gender := gender + PLURAL) not in self.genders:
            self.problems.append(f"{where} is a plural, so the language needs a [plural] table.")
        return Entry(frozenset(), frozenset(), "nouns", "", self._text(noun, where), gender)

    def _neutral(self) -> Entry:
        for file in reversed(self.files):
            if "neutral" in file.content:
                return self._noun(file.content["neutral"], f"{file.path}: 'neutral'")
        self._need('a noun for things without a type, as in neutral = "the object"')
        return Entry(frozenset(), frozenset(), "nouns", "", "")

    def _domains(self) -> dict[str, Domain]:
        return {
            name: Domain(
                self._noun(table.get("neutral", ""), f"{where}, its 'neutral',"),
                frozenset(label(clue) for clue in table.get("clues", ())),
            )
            for name, (table, where) in self._merged("domains").items()
        }

    def _properties(self, text: str, where: str) -> list[Property]:
        parts = [part.partition("=") for part in text.split(",")]
        if not all(name.strip() and value.strip() and "=" not in value for name, _, value in parts):
            self.problems.append(f'{where} must name properties, as in "colour=red, size=large".')
        return [fold(name, value) for name, _, value in parts]

    def _entry(self, group: str, key: str, text: str, where: str) -> Entry:
        said, conditional, conditions = key.partition(" if ")
        says = self._properties(said, where)
        when = frozenset(self._properties(conditions, where) if conditional else ())
        if group == "nouns":
            noun = self._noun(text, where)
            return noun._replace(says=frozenset(says), when=when, attribute=says[0].name)
        return Entry(frozenset(says), when, group, says[0].name, self._text(text, where))

    def _file_entries(self, file: LexiconFile) -> dict[Meaning, Entry]:
        entries: dict[Meaning, Entry] = {}
        first_use: dict[tuple[str, str, AttributeSet], str] = {}
        for group in GROUPS:
            for key, text in file.table(group).items():
                where = f"{file.path}: {place(group, key)}"
                entry = self._entry(group, key, text, where)
                if entries.setdefault((entry.says, entry.when), entry) is not entry:
                    self.problems.append(f"{where} is given twice.")
                elif (first := first_use.setdefault((group, text, entry.when), key)) != key:
                    self.problems.append(
                        f"{where} has the same words as '{first}', so readers could not tell "
                        "them apart."
                    )
        return entries

    def _entries(self) -> tuple[Mapping[Property, list[Entry]], dict[tuple[str, str], int]]:
        entries: dict[Meaning, Entry] = {}
        order: list[tuple[str, str]] = []
        for file in self.files:
            own = self._file_entries(file)
            entries |= own
            order = _interleave(order, [(entry.group, entry.attribute) for entry in own.values()])
        by_property = defaultdict(list)
        for entry in entries.values():
            for prop in entry.says:
                by_property[prop].append(entry)
        return dict(by_property), {key: rank for rank, key in enumerate(order)}


def _gender(tables: Sequence[Mapping[str, Any]]) -> Gender:
    """Later tables over earlier."""
    forms = {key: form for table in tables for key, form in table.items() if key != "landmark"}
    in_landmark = {key: form for table in tables for key, form in table.get("landmark", {}).items()}
    return Gender(forms, forms | in_landmark)


def _interleave(old: list[tuple[str, str]], new: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Put each new attribute before the known one that follows it in its group, or else last."""
    before: dict[tuple[str, str], list[tuple[str, str]]] = {key: [] for key in old}
    waiting: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for key in dict.fromkeys(new):
        if key in before:
            before[key] = waiting.pop(key[0], [])
        else:
            waiting[key[0]].append(key)
    merged = [key for known in old for key in (*before[known], known)]
    return merged + [key for rest in waiting.values() for key in rest]
