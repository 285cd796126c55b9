"""The questionnaire that follows the last trial."""

from itertools import zip_longest
from typing import Any

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from .forms import SettingsForm
from .frame import go, one_line, require_unlaunched, show

blueprint = Blueprint("questions", __name__)

PARTS = {"name": "column name", "text": "question", "choices": "answers to pick from"}


@blueprint.route("/questions", methods=["GET", "POST"])
def page() -> ResponseReturnValue:
    form = SettingsForm({}, unlabelled=("questions",))
    questions = [question.model_dump() for question in form.settings.questions]
    if request.method == "POST":
        require_unlaunched()
        questions = _posted()
        if form.read(questions=questions):
            form.save()
            return go("questions.page", "Saved.")
    problems = [f"{_place(dotted)}: {problem}" for dotted, problem in form.problems.items()]
    body = show("questions", form=form, questions=questions, problems=problems)
    return body, 422 if problems else 200


def _place(dotted: str) -> str:
    """Such as "Question 2, column name"."""
    _, *inner = dotted.split(".")
    if not inner:
        return "Questions"
    return ", ".join([f"Question {int(inner[0]) + 1}", *(PARTS[part] for part in inner[1:2])])


def _posted() -> list[dict[str, Any]]:
    columns = (request.form.getlist(name) for name in ("name", "text", "choices"))
    questions = [
        {
            "name": one_line(name),
            "text": one_line(text),
            "choices": list(dict.fromkeys(filter(None, map(one_line, choices.splitlines())))),
        }
        for name, text, choices in zip_longest(*columns, fillvalue="")
    ]
    return [question for question in questions if any(question.values())]
