"""From pictures to a corpus, and on to a study of listeners, in the console alone."""

import pandas as pd
from playwright.sync_api import expect

from refexp.experiment import annotate_study, prepare
from refexp.experiment.study.lifecycle import withdraw
from support.console import shown_numbers, words_of
from support.materials import TABLEWARE
from support.speakers import describing_study, in_words, speak
from support.studies import hidden_fields


def tableware(**more):
    files = [
        *TABLEWARE.glob("pictures/*"),
        *(TABLEWARE / f"{n}.csv" for n in ("entities", "scenes")),
    ]
    return {file.name: file.read_bytes() for file in (*files, TABLEWARE / "lexicon-en.toml")} | more


def test_the_whole_loop(new_console):
    speakers, listeners = new_console({"design.plausible_only": False}), new_console()
    speakers.upload("materials/materials", tableware())
    speakers.post("start", kind="descriptions")
    designer = speakers.settled("design")
    assert 'name="systems"' not in designer.text and "12 participants" in words_of(designer)
    saved = speakers.post(
        "design", shown_numbers(designer) | {"procedure.instructions": "location\nBrief"}
    )
    assert saved.status_code == 200
    speakers.post("texts/instructions-brief", text="Use few words.")
    assert "Time-out" not in words_of(speakers.get("procedure"))
    review = hidden_fields(speakers.settled("check").text)["review"]
    assert "The study is open" in words_of(speakers.post("launch", review=review))
    speak(speakers.study), speak(speakers.study, lambda one: f"<i>{one['type']}")
    assert "&lt;i&gt;mug" in speakers.get("runs/2").text
    for page in ("design", "scenes", "monitor", "power", "exclusions"):
        assert speakers.settled(page).status_code == 200

    speakers.post("annotate/propose")
    card = speakers.settled("annotate")
    speakers.post("annotate", row=hidden_fields(card.text)["row"], more="type=other")
    speakers.post("results/corpus"), speakers.post("results/report")
    speakers.settled("results")
    assert "of which 35" in speakers.get("results/report/report/report.html").text
    listeners.upload(
        "materials/materials", {"c.zip": speakers.get("results/corpus/corpus.zip").data}
    )
    listeners.settled("design")
    chosen = {"systems": ["ia", "learned", "human-words"], "design.items": 18, "design.trials": 6}
    assert listeners.post("design", chosen).status_code == 200
    assert "35 of this corpus's annotations" in words_of(listeners.settled("check"))
    assert "<i>mug" in {one.phrase for one in prepare(listeners.study).design.trials}

    card = listeners.settled("annotate")  # an uploaded corpus can be annotated too
    listeners.post("annotate", row=hidden_fields(card.text)["row"])
    assert "34 of this corpus's annotations" in words_of(listeners.settled("check"))


def test_one_key_confirms_the_least_certain_and_other_keys_correct_it(new_tabs, tmp_path):
    study = describing_study(tmp_path / "study")
    unclear = iter(["<img src=x> whatsit"])
    speak(study, lambda one: next(unclear, in_words(one)))
    leaver, _ = speak(study), speak(study)
    doubtful = min(annotate_study(study), key=lambda one: one.confidence)
    page = new_tabs(study, quick=True)("annotate")

    def confirmed():
        sheet = pd.read_csv(study.folder / "annotations.csv")
        return sheet[sheet["confirmed"] == "yes"]

    expect(page.locator("#words")).to_have_text(doubtful.text)
    assert page.evaluate("document.querySelector('.display image').getBoundingClientRect().width")
    page.fill("#more", "colour=yelow")
    page.keyboard.press("Enter")
    expect(page.locator(".problem:visible")).to_contain_text("Did you mean 'colour=yellow'")
    assert confirmed().empty
    page.fill("#more", "")
    page.focus("#confirm-it")
    for box in page.locator("[name=said]:checked").all()[::-1]:
        page.keyboard.press(box.get_attribute("data-key"))
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    expect(page.locator("#confirmed-count")).to_have_text("1 of 54 confirmed")
    assert confirmed()["attributes"].str.fullmatch(r"pattern=\w+").all()

    page.keyboard.press("Enter")  # and with it, others' same words about the same scene
    expect(page.locator("#confirmed-count")).to_contain_text(" of 54")
    expect(page.locator("#confirmed-count")).not_to_have_text("1 of 54 confirmed")
    assert len(confirmed()) in (3, 4) and confirmed()["text"].nunique() == 2
    withdraw(study, leaver)
    page.reload()
    expect(page.locator("#confirmed-count")).to_contain_text("of 36")
