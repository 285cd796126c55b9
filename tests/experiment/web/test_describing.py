"""Typing descriptions, in a real browser."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from refexp.experiment import create_app, prepare, study_dataset
from support.participant import Participant
from support.photographs import write_coco
from support.runs import newcomer
from support.speakers import describing_study
from support.studies import responses_of, runs_of, wait_until

FOUR = {"design.items": 4, "design.trials": 4}
DESCRIBING = {"procedure.task": "describe", "design.practice": 0} | FOUR


def start(page):
    page.click("#start")
    page.wait_for_selector(".marked")


def test_a_speaker_types_pastes_composes_reloads_and_goes_offline(new_server, page, tmp_path):
    settings = FOUR | {"design.plausible_only": True, "exclusions.min_rt_ms": 0}
    study = describing_study(tmp_path / "s", settings, instructions=["location", "no-location"])
    server, design = new_server(study), prepare(study).design
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    person = Participant(page).join(server.url)
    expect(page.locator("#instructions")).to_contain_text("you may say where it is")

    start(page)
    first = design.trials[runs_of(study)[0].plan[0]]
    marked = page.evaluate("[...document.querySelectorAll('#grid img')].map((i) => i.className)")
    assert marked.index("marked") == first.target and marked.count("marked") == 1
    page.keyboard.type("  ")
    page.keyboard.press("Enter")  # a blank is no answer
    page.wait_for_timeout(400)
    page.keyboard.type("<b>blue</b>  mug\n")

    expect(page.locator("#start")).to_be_focused()
    page.keyboard.press("Enter")
    page.wait_for_selector(".marked")
    page.wait_for_timeout(300)
    ime = page.context.new_cdp_session(page)
    ime.send("Input.imeSetComposition", {"text": "あお", "selectionStart": 2, "selectionEnd": 2})
    ime.send(
        "Input.dispatchKeyEvent",
        {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229},
    )
    ime.send("Input.insertText", {"text": "青"})
    page.keyboard.type("い\n")

    start(page)
    page.evaluate("navigator.clipboard.writeText('from\\nelsewhere')")
    page.keyboard.press("Control+V")
    page.reload()
    page.click("#begin")
    start(page)
    expect(page.locator("#description")).to_have_value("from elsewhere")
    person.go_offline()
    page.click("#described")

    start(page)
    page.keyboard.type("🫖 الكوب\n")
    page.context.set_offline(False)
    page.wait_for_selector("#debrief")
    trials = study_dataset(study).trials
    assert list(trials["text"]) == ["<b>blue</b> mug", "青い", "from elsewhere", "🫖 الكوب"]
    assert list(trials["flags"]) == ["", "", "pasted seen", ""]
    assert set(trials["status"]) == {"counted"} and list(trials["pasted"]) == [0, 0, 1, 0]
    assert trials["rt_ms"][0] - trials["first_key_ms"][0] >= 400
    assert 250 <= trials["first_key_ms"][1] <= trials["rt_ms"][1] and trials["rt_ms"].isna()[2]
    assert not page.evaluate("Object.values(localStorage).join().includes('elsewhere')")

    page.goto(server.url)
    page.click("#agree")
    expect(page.locator("#instructions")).to_contain_text("do not say where it is")


def test_a_phones_keyboard_does_not_take_the_field_away(new_server, new_page):
    page = new_page(viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    server = new_server(DESCRIBING)
    Participant(page).join(server.url)
    start(page)
    page.set_viewport_size({"width": 360, "height": 220})
    page.keyboard.type("the chair")
    expect(page.locator("#description")).to_be_focused()
    page.keyboard.press("Enter")
    (stored,) = wait_until(
        lambda: responses_of(server.study)[0], lambda _: page.wait_for_timeout(20)
    )
    assert (stored["text"], stored["flags"]) == ("the chair", "")


def test_the_mark_in_a_photograph_lies_on_the_target(new_server, page, tmp_path):
    write_coco(tmp_path / "coco", 1)
    study = describing_study(tmp_path / "s", corpus=tmp_path / "coco")
    Participant(page).join(new_server(study).url)
    start(page)
    trial = prepare(study).design.trials[0]
    x, y, width, height = prepare(study).design.display_of(trial).things[trial.target].box
    frame = page.locator("#photograph img").bounding_box()
    shot = Image.open(io.BytesIO(page.screenshot(clip=frame))).convert("RGB")
    black = (
        shot.point(lambda value: 255 * (value > 40)).convert("L").point(lambda v: 255 * (v == 0))
    )
    scale = frame["width"] / 400
    expected = [side * scale for side in (x, y, x + width, y + height)]
    assert black.getbbox() == pytest.approx(expected, abs=6)


def test_only_a_possible_text_is_stored_and_only_the_first(new_study, backend):
    study, listening = new_study(DESCRIBING), new_study()

    def sender(of):
        client, address = create_app(of).test_client(), f"/run/{newcomer(of).token}"
        usual = {"trial": 1, "rt_ms": 3_600_000.0}
        return lambda **fields: client.post(f"{address}/responses", json=usual | fields).status_code

    send = sender(study)
    for bad in ({}, {"rt_ms": None}, {"choice": 0}, {"text": ""}, {"text": "a" * 1001}):
        assert send(**bad) == 422
    assert send(text="a", first_key_ms=4e6) == send(text="\ud83d") == 422
    assert send(text="e\u0301\0\x1b b\n") == send(text="later") == 200
    assert [one["text"] for one in responses_of(study)[0]] == ["é b"]
    assert sender(listening)(text="a", rt_ms=900.0) == 422
