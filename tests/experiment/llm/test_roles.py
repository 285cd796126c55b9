"""Models as describers and listeners, from the commands to the report. The models are scripts."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from refexp.cli import main
from refexp.errors import InputError
from refexp.experiment import (
    Study,
    check,
    create_study,
    edit_study,
    export_archive,
    export_listeners,
    export_trials,
    launch,
    listen,
    prepare,
    report,
    simulate,
    study_dataset,
)
from refexp.experiment.llm.calls import Reply
from refexp.experiment.llm.listener import Answer, answer_in
from refexp.experiment.llm.views import ModelView
from refexp.experiment.settings.studyfile import edit_settings
from refexp.frozen.display import Display
from support.chat import completion, picture_in, words_in
from support.materials import TABLEWARE
from support.photographs import BOXES, SIZE, photograph_study, write_coco, write_refcoco
from support.reports import table


def run(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def red_extent(picture):
    """Left, top, right and bottom of the mark."""
    pixels = np.asarray(picture).astype(int)
    rows, columns = np.nonzero((pixels[..., 0] > 235) & (pixels[..., 1:].max(axis=2) < 25))
    return (columns.min(), rows.min(), columns.max(), rows.max()) if len(rows) else None


def by_the_mark(request):
    left, top, right, bottom = red_extent(picture_in(request))
    return f'"column {(left + right) // 400 + 1} row {(top + bottom) // 400 + 1}"\n'


def answers_of(study, tmp_path):
    export_listeners(study, tmp_path / "listeners.csv")
    return pd.read_csv(tmp_path / "listeners.csv", dtype={"item": str, "chosen": str})


def test_a_describer_sees_the_participants_display_and_is_frozen_at_launch(chat, tmp_path):
    chat.reply, folder = by_the_mark, tmp_path / "s"
    options = ("--model", "scripted", "--address", chat.address, "--prompt", "Be brief.")
    said = run("init", folder, "--corpus", TABLEWARE, "--systems", "ia", *options)
    assert said.startswith(f"{len(chat.requests)} call(s) to scripted")
    made = len(chat.requests)
    edit_settings(folder / "study.toml", {"procedure.timeout_ms": 9000})
    for text in folder.glob("*.md"):
        text.write_text("Words.", encoding="utf-8")
    with Study(folder) as study:
        assert not [one for one in check(study) if one.level == "error"]
        design = launch(study)
        shutil.rmtree(folder / "replies")
        simulate(study)
        export_archive(study, tmp_path / "archive")
    assert len(chat.requests) == made and design.systems == ["ia", "scripted (model)"]
    for trial in (one for one in design.trials if one.system == "scripted (model)"):
        x, y, _, _ = design.display_of(trial).things[trial.target].box
        assert trial.phrase == f"column {x + 1:g} row {y + 1:g}"
    kept = json.loads((tmp_path / "archive/materials/design.json").read_bytes())["design"]
    assert len(kept["exchanges"]) == len(design.main_items)
    first = kept["exchanges"][0]
    assert (first["model"], first["reply"][:7]) == ("scripted-1", '"column')
    assert "Be brief." in first["prompt"] and chat.address not in json.dumps(kept)
    page = report(tmp_path / "archive", tmp_path / "report").read_text("utf-8")
    assert "were written by the model scripted-1" in page


def test_only_ask_makes_calls_and_a_reply_without_a_phrase_is_a_failure(chat, tmp_path):
    with create_study(tmp_path / "s", corpus=TABLEWARE, systems=["ia", "greedy"]) as study:
        model = chat.model(sees="attributes", name="words")
        edit_study(study, {"models": [model.model_dump()], "systems": ["ia", model.system]})
        assert "call(s) to scripted" in check(study)[0].examples[0]
        with pytest.raises(InputError, match="refexp ask"):
            launch(study)
        assert not chat.requests
        replies = iter([completion("the", "length"), "", "None", "x" * 3000])
        chat.reply = lambda one: next(replies, re.search(r"target\): ([^;]+)", words_in(one))[1])
        assert "4 of the replies gave no phrase" in run("ask", study.folder)
        design = prepare(study).design
    shown = [one for one in design.trials if one.system == "words (model)" and one.is_shown]
    assert len(shown) == len(design.main_items) - 4
    assert all(one.phrase == design.display_of(one).things[one.target].label for one in shown)


def test_generate_marks_a_region_and_its_output_can_be_evaluated(chat, tmp_path):
    chat.reply = lambda request: " ".join(map(str, red_extent(picture_in(request))))
    corpus, out = write_refcoco(tmp_path / "data", 3), tmp_path / "said.csv"
    run("generate", corpus, "--model", "m:1b", "--address", chat.address, "--out", out)
    x, y, width, height = BOXES["cup"]
    for system, phrase in pd.read_csv(out)[["system", "phrase"]].to_numpy():
        assert system == "m:1b (model)"
        assert [*map(int, phrase.split())] == approx([x, y, x + width, y + height], abs=6)
    assert "cider" in run("evaluate", corpus, "--outputs", out, "--out", tmp_path / "scores")


@pytest.fixture
def cups(tmp_path):
    """Two systems' phrases for each photograph's cup. One is empty."""
    items = [f"{n}2" for n in range(1, 9)]
    said = {name: dict.fromkeys(items, f"the {name}") for name in ("cup", "table")}
    said["table"]["12"] = ""
    corpus = write_coco(tmp_path / "coco", 14)
    with photograph_study(tmp_path / "s", corpus, said) as study:
        yield study


def middle(name):
    x, y, width, height = BOXES[name]
    return (x + width / 2, y + height / 2) if name == "cup" else (x + 2, y + 2)


def test_a_listener_points_from_the_bare_picture_and_stays_apart(chat, cups, tmp_path):
    chat.reply = lambda one: "({}, {})".format(*middle(re.search("on: the (.+)", words_in(one))[1]))
    simulate(cups)
    before = study_dataset(cups).trials
    assert "15 call(s)" in run("listen", cups.folder, "--model", "m", "--address", chat.address)
    for request in chat.requests:
        assert picture_in(request).size == SIZE
        assert not re.search(
            r"\d", words_in(request).replace(str(SIZE[0]), "").replace(str(SIZE[1]), "")
        )
    pictures = {one["messages"][0]["content"][0]["image_url"]["url"] for one in chat.requests}
    assert len(pictures) <= 8
    found = answers_of(cups, tmp_path)
    assert found.groupby("system")["correct"].sum().to_dict() == {"cup": 8, "table": 0}
    assert found["outcome"].value_counts().to_dict() == {"correct": 8, "wrong": 7, "empty": 1}
    assert set(found.query("outcome == 'wrong'")["chosen"].str[-1]) == {"1"}
    pd.testing.assert_frame_equal(study_dataset(cups).trials, before)
    edit_study(cups, {"procedure.timeout_ms": 9000})  # a rebuilt design keeps them
    prepare(cups)
    pd.testing.assert_frame_equal(answers_of(cups, tmp_path), found)


def test_a_listeners_picture_is_the_same_whatever_the_target(chat, tmp_path):
    said = {"a": {f"{n}{thing}": f"thing {thing}" for n in (1, 2) for thing in (1, 2, 3)}}
    corpus = write_coco(tmp_path / "coco", 10)
    with photograph_study(tmp_path / "s", corpus, said, participants=3) as study:
        listen(study, chat.model())
    pictures = {one["messages"][0]["content"][0]["image_url"]["url"] for one in chat.requests}
    assert len(chat.requests) == 6 and len(pictures) <= 2


def test_peoples_own_words_are_sent_only_when_asked_for(chat, tuna_path, tmp_path):
    with create_study(tmp_path / "s", corpus=tuna_path, systems=["ia", "human-words"]) as study:
        edit_study(study, {"design.items": 4, "design.trials": 4})
        found, notes = listen(study, chat.model())
        assert [one.cell for one in found] == ["ia"] and "people's own" in notes[0]
        assert len(chat.requests) == 4 and found[0].unanswered == 4
        assert len(listen(study, chat.model(), speakers_words=True).tallies) == 2


@pytest.mark.parametrize(
    ("text", "backdrop", "expected"),
    [
        ("3", None, Answer(2)),
        ("The answer is **3**.", None, Answer(2)),
        ("Picture 3 shows it", None, Answer(2)),
        ("It is 1 or 2.\nAnswer: 2", None, Answer(1)),
        ("2 or 3", None, Answer()),
        ("-1", None, Answer(-2)),  # which is no picture
        ("There are 2 chairs.", None, Answer()),
        ("Several.", None, Answer(unable="several")),
        ("120,30", "p", Answer(place=[120, 30])),
        ("It is at 120px, 30.5px.", "p", Answer(place=[120, 30.5])),
        ('{"y": 30,\n"x": 120}', "p", Answer(place=[120, 30])),
        ('```json\n[{"bbox_2d": [1, 2, 30, 40]}]\n```', "p", Answer(place=[1, 2, 30, 40])),
        ("(0.5, 0.25)", "p", Answer(place=[200, 50])),
        ("I see 2 cats and 3 dogs", "p", Answer()),
        ("(1, 2) or (3, 4)", "p", Answer()),
        ("1, 2, 3", "p", Answer()),
        pytest.param("1" * 1990 + "x", "p", Answer(), id="a model that loops"),
        ("none", "p", Answer(unable="not_found")),
    ],
)
def test_reading_a_reply(text, backdrop, expected):
    display = Display(
        kind="", scene="", domain="", width=400, height=200, things=[], backdrop=backdrop
    )
    assert answer_in(Reply("m", "", text), ModelView(display), "pixels") == expected


def test_a_files_entities_points_and_boxes(cups, tmp_path):
    x, y, width, height = BOXES["cup"]
    rows = [
        ({"chosen": "12"}, "correct"),
        ({"chosen": "23"}, "wrong"),
        ({"chosen": "the cup?"}, "unreadable"),
        ({"chosen": "several"}, "several"),
        ({"x": x - 1, "y": y}, "correct"),  # as near as a person's press may be
        ({"x": 9000, "y": y}, "unreadable"),
        ({"xmin": x, "ymin": y, "xmax": x + 2 * width, "ymax": y + height}, "correct"),
        ({"xmin": x, "ymin": y, "xmax": x + 2 * width + 1, "ymax": y + height}, "wrong"),
    ]
    sheet = [{"System": "CUP", "item": f"{n}2"} | row for n, (row, _) in enumerate(rows, 1)]
    pd.DataFrame(sheet).to_csv(file := tmp_path / "clip.csv", sep=";", decimal=",", index=False)
    assert "no answer to 7 of 15" in run("listen", cups.folder, "--answers", file)
    found = answers_of(cups, tmp_path).query("system == 'cup'").sort_values("item")
    assert list(found["outcome"]) == [outcome for _, outcome in rows]
    assert set(found["listener"]) == {"clip"} and set(found["is_model"]) == {1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("system,item,x,y\ncup,12,0.5,0.5\ncup,22,0.1,0.2", "--units fractions"),
        ("system,item,x,y\ncup,12,900,900\ncup,22,800,900", "outside their pictures"),
        ("system,item,chosen\ncups,12,12", "row 2: the study has no 'cups'"),
        ("system,item,chosen\ncup,12,12\ncup,12,13", "row 3: an earlier row"),
        ("system,item,chosen\ncup,nothing,12", "none of the study's items"),
        ("system,item,x\ncup,12,12", "needs the column chosen"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(cups, tmp_path, text, cause):
    (file := tmp_path / "a.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        listen(cups, answers=file)


def test_a_factorial_study_without_systems(chat, tmp_path):
    rows = [(f"i{n}", f"{n}2", a, b, f"{a} {b}") for n in range(1, 9) for a in "xy" for b in "pq"]
    sheet = pd.DataFrame(rows, columns=["item", "scene", "a", "b", "phrase"])
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    sheet.assign(mine=range(len(sheet))).to_csv(tmp_path / "m.csv", index=False)
    chat.reply = lambda one: "{}, {}".format(*middle("cup" if "x p" in words_in(one) else "table"))
    corpus = write_coco(tmp_path / "coco", 14)
    with create_study(tmp_path / "s", corpus=corpus, sheet=tmp_path / "sheet.csv") as study:
        listen(study, chat.model())
        simulate(study, participants=12)
        page = report(study, tmp_path / "r", metrics=tmp_path / "m.csv")
    found = table(page, "listeners").set_index(["a", "b"])["success"]
    assert found.to_dict() == {("x", "p"): 1, ("x", "q"): 0, ("y", "p"): 0, ("y", "q"): 0}
    assert {"mine", "scripted (model)"} <= set(table(page, "prediction")["metric"])


def test_the_report_sets_a_listener_beside_participants_also_from_the_archive(tmp_path):
    systems = ["ia", "greedy", "full-brevity", "graph"]
    with create_study(tmp_path / "s", corpus=TABLEWARE, systems=systems) as study:
        design, random, rows = prepare(study).design, np.random.default_rng(1), []
        for one in (one for one in design.trials if one.role == "main"):
            is_right = random.random() < 0.3 + 0.2 * systems.index(one.system)
            x, y, _, _ = design.display_of(one).things[one.target - (not is_right)].box
            rows.append((one.system, one.item, 200 * x + 100, 200 * y + 100, int(is_right)))
        given = pd.DataFrame(rows, columns=["system", "item", "x", "y", "right"])
        given.to_csv(tmp_path / "clip.csv", index=False)
        listen(study, answers=tmp_path / "clip.csv")
        simulate(study, participants=40)
        export_trials(study, tmp_path / "trials.csv")
        export_archive(study, tmp_path / "archive.zip")
        page = report(study, tmp_path / "a")
    report(tmp_path / "archive.zip", tmp_path / "b")
    assert page.read_bytes() == (tmp_path / "b/report.html").read_bytes()

    trials = pd.read_csv(tmp_path / "trials.csv").query("role == 'main' and status == 'counted'")
    both = trials.merge(given, on=["system", "item"])
    means = both.groupby("system")[["success", "right"]].mean()
    found = table(page, "listener_agreement").iloc[0]
    assert (found["listener"], found["trials"]) == ("clip (model)", len(both))
    assert found["kappa"] == approx(cohen_kappa_score(both["success"], both["right"]))
    assert found["agreement"] == approx((both["success"] == both["right"]).mean())
    assert found["rho"] == approx(stats.spearmanr(means["success"], means["right"])[0])
    success = table(page, "listeners").set_index("system")["success"]
    assert success.to_dict() == approx(given.groupby("system")["right"].mean().to_dict())
    assert "clip (model)" in set(table(page, "prediction")["metric"])
