"""A factorial study with speech and ratings, from the console alone."""

import io
import re
import zipfile
from collections import Counter

from refexp.experiment import prepare
from support.console import words_of
from support.sheets import spoken_rows, write_sheet

SCALE = {"name": "clarity", "text": "Clear?", "points": "5", "low": "no", "high": "yes"}


def test_the_designer_crosses_systems_with_factors_and_draws_their_lists(console):
    page = console.settled("design").text
    assert all(f'value="{name}"' in page for name in ("minimal+colour", "language", "size"))
    chosen = {"systems": ["minimal", "minimal+colour"], "design.factors": ["size"]}
    chosen |= {"design.between_people": ["language"], "design.items": 8, "design.trials": 8}
    plan = console.post("design/plan", chosen)
    assert "size (large, small; between items) × language (en, nl; between people)" in words_of(
        plan
    )
    squares = re.findall(r'<path fill="[^"]*" d="([^"]*)"', plan.text)
    crowded = console.post("design/plan", chosen | {"design.factors": ["size", "type", "domain"]})
    assert "at most 4 factors" in words_of(crowded)

    assert console.post("design", chosen).status_code == 200
    design = prepare(console.study).design
    assert design.compared == ("system", "size", "language") and len(design.lists) == 4
    shown = (design.trials[at] for one in design.lists for at in one)
    built = Counter(trial.cell for trial in shown if trial.role == "main")
    assert sorted(path.count("M") for path in squares) == sorted(built.values())
    assert 'value="system:size"' in console.settled("power").text


def test_a_sheet_its_recordings_and_a_scale_are_set_up_by_hand(console, tmp_path):
    sheet = write_sheet(tmp_path / "trials.csv", spoken_rows(tmp_path, items=4))
    console.upload("materials/sheet", {"My trials.csv": sheet.read_bytes()})
    assert "'0.wav' is missing" in words_of(console.settled("check"))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as package:
        for file in (tmp_path / "audio").iterdir():
            package.write(file, f"audio/{file.name}")
    assert "Uploaded 8 files" in console.upload(
        "materials/recordings", {"a.zip": packed.getvalue()}
    )
    assert "Rating 1, points" in words_of(console.post("ratings", SCALE | {"points": "12"}))
    console.post("ratings", SCALE)

    designer = console.settled("design")
    assert (
        "voice (low, high; within" in words_of(designer) and 'name="systems"' not in designer.text
    )
    assert console.post("design", {"design.between_people": ["voice"]}).status_code == 200
    sounds = re.findall(r'<audio [^>]*src="([^"]*)"', console.settled("scenes").text)
    assert len(sounds) == 8 and console.client.get(sounds[0]).data.startswith(b"RIFF")
    design = prepare(console.study).design
    assert (design.factors[0].kind, design.ratings[0].points) == ("people", 5)


def test_the_report_can_be_split_by_a_property_of_items(new_console):
    console = new_console({"design.items": 12, "design.trials": 12, "design.repeats": 2})
    console.post("results/simulate")
    assert 'value="domain"' in console.settled("results").text
    console.post("results/report", pool="simulated", by="domain")
    console.settled("results")
    assert "system:domain" in console.get("results/report/report/tables/models.csv").text
