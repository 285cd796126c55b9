"""Clicking inside a photograph, in a real browser."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import ExifTags, Image
from pycocotools.coco import COCO
from scipy.ndimage import distance_transform_edt

from refexp.cli import main
from refexp.experiment import Study, prepare, study_dataset
from refexp.experiment.study.demonstration import mark_as_demonstration
from refexp.files.output import write_csv
from support.participant import Participant
from support.photographs import (
    BOXES,
    COLOURS,
    photograph_study,
    press,
    scene_picture,
    start_trial,
    write_coco,
)
from support.reports import table
from support.studies import Visitor, plan_in, responses_of, wait_until


def refexp(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.filterwarnings("ignore:__array__ implementation")
def test_a_study_on_the_real_photographs_from_init_to_the_report(
    shared_data, tmp_path, new_server, new_page, unsaved_figures
):
    """The phrases are model-written, and the participants are scripts that know the masks."""
    coco = COCO(shared_data / "coco/instances.json")
    largest = [
        max(coco.imgToAnns[n], key=lambda one: one["area"] * (not one["iscrowd"]))
        for n in coco.imgToAnns
    ][:6]
    (tmp_path / "models").mkdir()
    for system in ("clear", "vague"):
        said = [{"ann_id": one["id"], "sent": f"{system} {one['id']}"} for one in largest]
        file = tmp_path / f"models/{system}.json"
        file.write_text(json.dumps({"predictions": said}), encoding="utf-8")
    folder = tmp_path / "s"
    refexp("init", folder, "--corpus", shared_data / "coco", "--outputs", tmp_path / "models")
    study = Study(folder)
    mark_as_demonstration(study)
    study.file.write_text(
        re.sub(r"practice = 5", "practice = 1", study.file.read_text(encoding="utf-8")).replace(
            "fixation_ms = 750", "fixation_ms = 20"
        ),
        encoding="utf-8",
    )
    refexp("check", folder)
    server, design, expected = new_server(study), prepare(study).design, {}
    practice = design.trials[design.extras[0][0]].item
    for person, size in enumerate([(1366, 768), (390, 740)], 1):
        page = new_page(viewport={"width": size[0], "height": size[1]})
        Participant(page).join(server.url)
        vague = iter(["miss", "several", "not_found"])
        for _ in range(7):
            phrase, box = start_trial(page)
            system, _, item = phrase.partition(" ")
            mask = coco.annToMask(coco.anns[int(practice if system == "the" else item)]) > 0
            assert box["width"] / box["height"] == pytest.approx(
                mask.shape[1] / mask.shape[0], 0.01
            )
            assert box["width"] > size[0] - 14 or box["height"] > size[1] - 145, "As large as fits."
            how = next(vague) if system == "vague" else "hit"
            if how in ("hit", "miss"):
                depth = distance_transform_edt(np.pad(mask == (how == "hit"), 1))[1:-1, 1:-1]
                y, x = np.unravel_index(depth.argmax(), mask.shape)
                scale = box["width"] / mask.shape[1]
                page.wait_for_timeout(200)
                press(page, box["x"] + (x + 0.5) * scale, box["y"] + (y + 0.5) * scale)
                expected[f"P000{person}", item] = ("correct" if how == "hit" else "wrong", x, y)
            else:
                page.wait_for_timeout(260)
                page.click(f"[data-unable={how}]")
                expected[f"P000{person}", item] = (how, np.nan, np.nan)
        page.wait_for_selector("#debrief")

    refexp("export", folder, "--out", tmp_path / "trials.csv")
    trials = pd.read_csv(tmp_path / "trials.csv", dtype={"item": str})
    assert (len(trials), set(trials["status"])) == (12, {"counted"})
    for row in trials.itertuples():
        outcome, x, y = expected[row.participant, row.item]
        assert (row.outcome, row.correct) == (outcome, outcome == "correct")
        assert (row.point_x, row.point_y) == pytest.approx((x + 0.5, y + 0.5), abs=2, nan_ok=True)
        assert (row.distance_px == 0) == (outcome == "correct")
    refexp("report", folder, "--out", tmp_path / "report")
    outcomes = table(tmp_path / "report/report.html", "outcomes").set_index("system")
    kinds = outcomes[["right", "wrong", "several", "not_found"]]
    assert kinds.T.to_dict("list") == {"clear": [6, 0, 0, 0], "vague": [0, 2, 2, 2]}
    source = (tmp_path / "report/report.html").read_text(encoding="utf-8")
    assert (source.count("data:image/jpeg"), source.count('class="press"')) == (6, 8)


def cups(tmp_path, count, phrase="the cup", settings=None):
    said = {"a": dict.fromkeys(range(12, 10 * count + 3, 10), phrase)}
    numbers = {"design.items": count, "design.trials": count, "design.practice": 0}
    corpus = write_coco(tmp_path / "coco", count)
    return photograph_study(tmp_path / "s", corpus, said, numbers | (settings or {}))


def test_the_browser_learns_no_region_and_impossible_answers_are_refused(new_server, tmp_path):
    server = new_server(cups(tmp_path, 3, settings={"procedure.other_answers": "never"}))
    visitor = Visitor(server).join()
    source = visitor.page().text
    for trial in plan_in(source)["trials"]:
        assert trial.keys() == {"number", "task", "phrase", "picture", "width", "height"}
    assert not re.search("COCO_|table|dog|data-unable", source)
    for answer in (
        {"choice": 0},
        {"point": [401, 1]},
        {"point": [-1, 1]},
        {"point": [1, 1], "choice": 0},
        {"unable": "several"},
    ):
        assert visitor.respond(0, **{"choice": None} | answer).status == 422
    assert visitor.respond(0, choice=None, point=[0, 0]).text == '{"stored":0}'


def test_what_a_person_sees_and_clicks_in_a_turned_photograph_is_the_target(
    new_server, new_page, tmp_path
):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    large = scene_picture().resize((2000, 1500)).transpose(Image.Transpose.ROTATE_90)
    large.save(tmp_path / "phone.jpg", exif=exif)
    cup = [5 * side for side in BOXES["cup"]]
    write_csv(
        tmp_path / "regions.csv",
        ["item", "image", "x", "y", "width", "height"],
        [["cup", "phone.jpg", *cup]],
    )
    server = new_server(
        photograph_study(tmp_path / "s", tmp_path / "regions.csv", {"a": {"cup": "it"}})
    )
    page = new_page(viewport={"width": 400, "height": 700}, device_scale_factor=2, has_touch=True)
    Participant(page).join(server.url)
    start_trial(page)
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot(scale="css"))).convert("RGB"), int)
    y, x = np.argwhere(abs(pixels - COLOURS["cup"]).sum(axis=2) < 30).mean(axis=0)
    page.touchscreen.tap(x + 0.5, y + 0.5)
    page.wait_for_selector("#debrief")
    (row,) = study_dataset(server.study).trials.itertuples()
    assert (row.outcome, row.chosen, row.pointer) == ("correct", "cup", "touch")
    assert (row.point_x, row.point_y) == pytest.approx((600, 950), abs=8)


@pytest.mark.parametrize(
    "phrase", ["a long way round " * 50, "WIDE MUMMY " * 60, "左边的杯子" * 80], ids=len
)
def test_a_long_phrase_is_shown_whole(phrase, new_server, new_page, tmp_path):
    server, page = new_server(cups(tmp_path, 2, phrase)), new_page()
    Participant(page).join(server.url)
    for size in ((1366, 768), (390, 844)):
        page.set_viewport_size({"width": size[0], "height": size[1]})
        shown, picture = start_trial(page)
        text = page.locator("#phrase-bar p").bounding_box()
        assert shown == phrase.strip()
        assert 0 <= text["y"] <= picture["y"] - text["height"] + 0.5
        assert 0 <= text["x"] <= size[0] - text["width"]
        press(page, picture["x"] + 5, picture["y"] + 5)


def test_a_grid_can_offer_the_other_answers_too(new_server, new_page):
    server = new_server({"procedure.other_answers": "always"})
    page = new_page(viewport={"width": 390, "height": 740}, has_touch=True, is_mobile=True)
    person = Participant(page).join(server.url)
    assert page.is_hidden("[data-unable=several]")
    for answer in ("not_found", "several"):
        person.start()
        box = page.locator(f"[data-unable={answer}]").bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] - 12, box["y"] + box["height"] / 2)
        if answer == "not_found":
            page.get_by_text("That description did fit exactly one thing.").wait_for()
    rows = wait_until(lambda: (rows := responses_of(server.study)[0])[1:] and rows)
    assert [(row["outcome"], row["choice"]) for row in rows] == [
        ("not_found", None),
        ("several", None),
    ]


def test_pictures_load_a_few_trials_ahead_never_while_timing_and_through_an_outage(
    new_server, page, tmp_path
):
    corpus = write_coco(tmp_path / "coco", 14)
    for file in (corpus / "images").iterdir():  # about 340 kB each
        noise = np.random.default_rng(int(file.stem[-2:])).integers(0, 256, (300, 400, 3), np.uint8)
        Image.fromarray(noise).save(file)
    said = {"a": dict.fromkeys(range(12, 143, 10), "the cup")}
    numbers = {"design.items": 14, "design.trials": 14, "design.practice": 0}
    server = new_server(photograph_study(tmp_path / "s", corpus, said, numbers))
    asked, ended, held, line = [], [], [], {"state": "up"}

    def network(route):
        asked.append(route.request.url)
        {"up": route.continue_, "down": route.abort, "slow": lambda: held.append(route)}[
            line["state"]
        ]()

    def loaded(count):
        page.wait_for_function(f"() => blobs.size === {count}")

    def answer():
        box = start_trial(page)[1]
        before = len(asked)
        press(page, box["x"] + 9, box["y"] + 9)
        return before

    page.route("**/pictures/*", network)
    page.on("requestfailed", lambda request: ended.append(request.url))
    Participant(page).join(server.url)
    loaded(4)
    assert answer() == 4  # 1.4 MB before the first trial
    loaded(6)

    line["state"] = "slow"
    answer()
    wait_until(lambda: held, lambda s: page.wait_for_timeout(20))
    _, box = start_trial(page)
    page.wait_for_timeout(600)
    assert ended == asked[6:] == [held[0].request.url], "Broken off, and not asked for again yet."
    line["state"] = "down"
    press(page, box["x"] + 9, box["y"] + 9)
    for _ in range(3):
        answer()
    page.wait_for_selector("#waiting")
    assert page.is_hidden("#start")
    line["state"] = "up"
    for _ in range(8):
        answer()
    page.wait_for_selector("#debrief")
    assert [row["rt_ms"] > 0 for row in responses_of(server.study)[0]] == [True] * 14
