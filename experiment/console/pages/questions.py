"""The scales that follow each trial, and the questionnaire that follows the last."""

from itertools import zip_longest
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from .forms import SettingsForm
from .frame import go, one_line, require_unlaunched, show

blueprint = Blueprint("questions", __name__)

FIELDS = {
    "questions": ("name", "text", "choices"),
    "ratings": ("name", "text", "points", "low", "high"),
}
PARTS = {"name": "column name", "text": "question", "choices": "answers to pick from"}
PARTS |= {"points": "points", "low": "low end", "high": "high end"}


@blueprint.route(f"/<any({', '.join(FIELDS)}):section>", methods=["GET", "POST"])
def page(section: str) -> ResponseReturnValue:
    form = SettingsForm({}, unlabelled=(section,))
    entries = [entry.model_dump() for entry in getattr(form.settings, section)]
    if request.method == "POST":
        require_unlaunched()
        entries = _posted(FIELDS[section])
        if form.read(**{section: entries}):
            form.save()
            return go("questions.page", "Saved.", section=section)
    problems = [
        f"{_place(dotted, section)}: {problem}" for dotted, problem in form.problems.items()
    ]
    body = show("questions", section=section, form=form, questions=entries, problems=problems)
    return body, 422 if problems else 200


def _place(dotted: str, section: str) -> str:
    """Such as "Question 2, column name"."""
    _, *inner = dotted.split(".")
    if not inner:
        return section.title()
    return ", ".join(
        [f"{section[:-1].title()} {int(inner[0]) + 1}", *map(PARTS.__getitem__, inner[1:2])]
    )


def _posted(fields: tuple[str, ...]) -> list[dict[str, Any]]:
    rows = zip_longest(*map(request.form.getlist, fields), fillvalue="")
    entries = [
        {name: _read(name, typed) for name, typed in zip(fields, row, strict=True)} for row in rows
    ]
    return [entry for entry in entries if any(entry.values())]


def _read(field: str, typed: str) -> Any:
    if field == "choices":
        return list(dict.fromkeys(filter(None, map(one_line, typed.splitlines()))))
    return (
        int(typed)
        if field == "points" and typed[:2].isdecimal() and not typed[2:]
        else one_line(typed)
    )
