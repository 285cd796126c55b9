"""Sheets of trials on the built-in scenes, and recordings. Their phrases are model-written."""

import csv
import wave
from itertools import product

import numpy as np

from refexp.experiment import Study, create_study, prepare
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.study.demonstration import mark_as_demonstration

from .studies import SMALL


def sheet_rows(items=8, within=None, between=None):
    """`within` and `between` (items) give each factor's levels."""
    within, between = within or {"a": ["a1", "a2"], "b": ["b1", "b2"]}, between or {}
    strata = [dict(zip(between, one, strict=True)) for one in product(*between.values())]
    return [
        {"item": f"i{n}", "role": "main", **dict(zip(within, cell, strict=True))}
        | strata[n % len(strata)]
        | {"scene": f"furniture-{n + 1:03d}", "phrase": f"thing {n} {' '.join(cell)}"}
        for n in range(items)
        for cell in product(*within.values())
    ]


def write_sheet(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: 0 for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    return path


def sheet_study(folder, rows, settings=None, **options):
    """As `small_study`, with a trial for each of the sheet's items."""
    sheet = write_sheet(folder / "trials.csv", rows)
    mark_as_demonstration(create_study(folder, sheet=sheet, **options))
    usual = {name: value for name, value in SMALL.items() if name != "design.trials"}
    edit_settings(folder / "study.toml", usual | (settings or {}))
    study = Study(folder)
    prepare(study)
    return study


def write_tone(path, ms=200, hz=440, rate=22_050):
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = 12_000 * np.sin(2 * np.pi * hz * np.arange(rate * ms // 1000) / rate)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
    return path


def spoken_rows(folder, items=2, ms=200):
    """Two voices for each item, with their files."""
    rows = sheet_rows(items, {"voice": ["low", "high"]})
    for at, row in enumerate(rows):
        row["audio"] = write_tone(folder / "audio" / f"{at}.wav", ms, 300 + 50 * at).name
    return rows
