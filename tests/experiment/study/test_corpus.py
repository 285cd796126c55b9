"""From speakers' responses to a corpus and a report, and a withdrawal's way through those."""

import re
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from refexp.errors import InputError
from refexp.experiment import (
    annotate_study,
    check,
    create_study,
    export_archive,
    export_corpus,
    export_trials,
    launch,
    prepare,
    report,
    simulate,
    study_dataset,
)
from refexp.experiment.study.lifecycle import withdraw
from refexp.generation import load_corpus
from refexp.generation.scene import without_location
from support.materials import TABLEWARE
from support.reports import table
from support.speakers import describing_study, in_words, speak
from support.studies import on_disk, runs_of

ODD = [
    "=1+1",
    "'=x",
    "<b>&amp;</b>",
    'a,"b";c',
    "青いマグ",
    "الكوب الأزرق",
    "👍🏽",
    "NA",
    "{}",
    "0,50",
]


@pytest.fixture
def study(tmp_path):
    options = {"instructions": ["location", "no-location"], "participants": 4}
    with describing_study(tmp_path / "study", **options) as made:
        yield made


def outline(corpus):
    return sorted(
        (
            (item.speaker, item.condition, one.text, sorted(one.attributes), one.is_confirmed),
            (item.scene.columns, item.scene.rows, sorted(item.scene.target.properties)),
            sorted(sorted(other.properties) for other in item.scene.distractors),
        )
        for item in corpus.items
        for one in item.references
    )


def test_a_corpus_holds_the_scenes_and_every_word_as_typed_in_either_format(study, tmp_path):
    odd = iter(ODD * 2)
    speak(study), speak(study, lambda _: next(odd))
    corpus = export_corpus(study, tmp_path / "corpus")
    assert outline(corpus) == outline(export_corpus(study, tmp_path / "xml", tuna=True))
    source = {item.id: item.scene for item in load_corpus(TABLEWARE).items}
    for item in corpus.items:
        scene = source[item.id.partition("/")[0]]
        assert {e.properties for e in item.scene.entities} == {e.properties for e in scene.entities}
        assert item.scene.target.properties == scene.target.properties
    said = {c: [i for i in corpus.items if i.condition == c] for c in ("location", "no-location")}
    assert {item.references[0].text for item in said["no-location"]} == set(ODD)
    for item in said["location"]:
        plain = {p for p in item.scene.target.properties if p.name in ("colour", "type")}
        assert item.references[0].attributes == plain
    assert (corpus.unconfirmed, corpus.synthetic) == (36, False)

    export_trials(study, tmp_path / "trials.csv")
    assert "'=1+1" in (tmp_path / "trials.csv").read_text("utf-8-sig")
    with create_study(
        tmp_path / "b", corpus=tmp_path / "corpus", systems=["ia", "human-words"], participants=4
    ) as listeners:
        shown = {
            one.phrase for one in prepare(listeners).design.trials if one.system == "human-words"
        }
        assert shown > set(ODD)
        assert "unconfirmed" in [concern.topic for concern in check(listeners)]
        simulate(listeners)
        assert set(study_dataset(listeners).trials["unconfirmed_references"]) == {1}


def test_relations_copies_and_random_places_reach_the_corpus_as_they_were_seen(tmp_path):
    folder = shutil.copytree(TABLEWARE, tmp_path / "source")
    scenes = (
        "a,mug-blue-dots,x,1,1\na,mug-blue-dots,,2,1\nb,mug-blue-dots,x,,\nb,bowl-blue-dots,,,\n"
    )
    (folder / "scenes.csv").write_text(f"scene,entity,target,column,row\n{scenes}", "utf-8")
    listed = "a,mug-blue-dots#2,touching,mug-blue-dots#1\nb,mug-blue-dots,left-of,bowl-blue-dots\n"
    (folder / "relations.csv").write_text(f"scene,entity,relation,other\n{listed}", "utf-8")
    with describing_study(tmp_path / "study", corpus=folder) as study:
        simulate(study)
        design = prepare(study).design
        shutil.rmtree(folder)  # the database has it all
        corpus = export_corpus(study, tmp_path / "corpus")
    a, b = (next(i.scene for i in corpus.items if i.id.startswith(name)) for name in "ab")
    assert (a.target.relations, a.distractors[0].relations) == (set(), {("touching", a.target.id)})
    seen = next(design.display_of(t).things[t.target].box for t in design.trials if t.item == "b")
    assert b.target.cell == (seen[0] + 1, seen[1] + 1) and not b.target.relations
    assert corpus.synthetic and len(corpus.lexicons) == 3


def test_photographs_come_back_with_the_same_regions(tmp_path, shared_data):
    with describing_study(tmp_path / "study", corpus=shared_data / "coco") as study:
        speak(study, lambda thing: f"that {thing['type']}")
        export_corpus(study, tmp_path / "corpus")
        then = prepare(study).design
        with pytest.raises(InputError, match="cannot hold photographs"):
            export_corpus(study, tmp_path / "xml", tuna=True)
    with create_study(tmp_path / "listeners", corpus=tmp_path / "corpus", participants=1) as again:
        now = prepare(again).design
    regions = [
        {
            t.item.partition("/")[0]: (d.width, d.spans(t.target))
            for t in one.trials
            for d in [one.display_of(t)]
        }
        for one in (then, now)
    ]
    assert regions[0] == regions[1] and all(spans for _, spans in regions[0].values())
    assert all(one.phrase.startswith("that ") for one in now.trials if one.role == "main")


def test_the_report_agrees_with_a_count_by_hand_and_with_its_archive(
    study, tmp_path, unsaved_figures
):
    for say, ms in (
        (lambda one: f"the {in_words(one)}", 3000.0),
        (in_words, 5000.0),
        (lambda one: one["type"], 7000.0),
        (in_words, 9000.0),
    ):
        speak(study, say, rt_ms=ms, flags=("pasted",) * (ms == 9000))
    page = report(study, tmp_path / "report")
    assert "72 are a program&#39;s proposals" in page.read_text("utf-8")
    rows = table(page, "lengths_and_times").set_index(["measure", "condition"])
    words = rows.loc["Words", "location"]
    assert (words["mean"], words["n"], words["speakers"]) == (2, 36, 2)
    assert words["high"] == pytest.approx(stats.ttest_1samp([3, 1], 0).confidence_interval().high)
    assert rows.loc["To the end (s)", "mean"].to_dict() == {"location": 5, "no-location": 5}

    scenes = [item.scene for item in load_corpus(TABLEWARE).items]

    def alone(scene, *names):
        own = {p for p in without_location(scene.target.properties) if p.name in names}
        return not any(own <= other.properties for other in scene.distractors)

    shares = (
        table(page, "attributes")
        .set_index(["measure", "attribute", "condition"])["mean"]
        .sort_index()
    )
    assert shares["mentioned", "colour"].to_dict() == {"location": 0.5, "no-location": 1}
    assert shares["mentioned", "pattern", "location"] == 0
    assert (table(page, "attributes").eval("high - low") > 0.1).all()  # also where speakers agree
    for name, other in (("colour", "type"), ("type", "colour")):
        expected = np.mean([alone(scene, other) for scene in scenes])
        assert shares["redundant", name, "no-location"] == pytest.approx(expected) and expected

    export_archive(study, tmp_path / "archive.zip")
    again = report(tmp_path / "archive.zip", tmp_path / "again")
    for name in ("lengths_and_times", "attributes", "descriptions", "flow"):
        pd.testing.assert_frame_equal(table(page, name), table(again, name))


def test_a_withdrawal_reaches_all_that_the_folder_derived_and_nothing_else(study):
    folder = study.folder
    speak(study, lambda one: f"staying {in_words(one)}")
    leaver = speak(study, lambda one: f"zyzzyva {in_words(one)}")
    annotate_study(study)
    export_corpus(study, folder / "corpus")
    export_corpus(study, folder / "deep/xml", tuna=True)
    export_archive(study, folder / "archive"), export_archive(study, folder / "archive.zip")
    export_trials(study, folder / "trials.csv"), export_trials(study, folder / "trials.xlsx")
    (folder / "saved.txt").write_text((folder / "annotations.csv").read_text("utf-8"), "utf-16")
    (folder / "pilot.csv").write_text("participant\nP0002\n", "utf-8")

    withdraw(study, leaver)
    assert not on_disk(study, "zyzzyva") and not (folder / "archive.zip").exists()
    assert "zyzzyva" not in (folder / "saved.txt").read_text("utf-8")
    with zipfile.ZipFile(folder / "trials.xlsx") as book:
        inside = b"".join(map(book.read, book.namelist()))
    assert b"zyzzyva" not in inside and b"staying" in inside
    for name in ("corpus", "deep/xml"):
        assert [len(item.annotated) for item in load_corpus(folder / name).items] == [1] * 18
    assert len(pd.read_csv(folder / "trials.csv")) == 18
    assert "P0002" in (folder / "pilot.csv").read_text("utf-8")


def test_another_export_keeps_what_was_confirmed_and_no_simulation_replaces_it(study, tmp_path):
    speak(study)
    export_corpus(study, out := tmp_path / "corpus")
    sheet = pd.read_csv(out / "annotations.csv")
    sheet.loc[0, "attributes"] = "type=other"
    sheet.to_csv(out / "annotations.csv", index=False)
    speak(study)
    assert export_corpus(study, out).unconfirmed == 35
    export_corpus(study, out, tuna=True)
    assert "type=other" in (out / "annotations.csv").read_text("utf-8")
    simulate(study)
    with pytest.raises(InputError, match="is not part of an earlier simulated"):
        export_corpus(study, out, simulated=True)
    assert not load_corpus(out).synthetic


def test_a_later_correction_in_the_study_reaches_an_earlier_export(study, tmp_path):
    speak(study)
    annotate_study(study)
    sheet = pd.read_csv(file := study.folder / "annotations.csv")
    for value in ("type=other", "colour=other"):
        sheet.loc[0, "attributes"] = value
        sheet.to_csv(file, index=False)
        export_corpus(study, tmp_path / "corpus")
        assert pd.read_csv(tmp_path / "corpus/annotations.csv").loc[0, "attributes"] == value


def test_a_lexicon_that_would_stop_the_export_stops_the_study_before_it_runs(tmp_path):
    materials = shutil.copytree(TABLEWARE, tmp_path / "materials")
    with create_study(tmp_path / "a", task="describe", corpus=materials) as study:
        lexicon = next(materials.glob("*.toml"))
        lexicon.write_text("language = ", encoding="utf-8")
        with pytest.raises(InputError, match=lexicon.name):
            launch(study)
    with pytest.raises(InputError, match=lexicon.name):
        create_study(tmp_path / "b", task="describe", corpus=materials)


@pytest.mark.parametrize(
    ("say", "fields", "reason"),
    [
        (in_words, {}, None),
        (lambda _: "asdf", {}, "The same words for 18 of 18"),
        (in_words, {"flags": ("pasted",)}, "Only 0 of 18"),
        (in_words, {"pointer": None}, "18 of 18 answers came from no"),
    ],
)
def test_only_a_run_by_someone_who_tried_joins_the_corpus(
    tmp_path, monkeypatch, say, fields, reason
):
    monkeypatch.setattr("refexp.experiment.recruitment.plausibility.CLOCK_SLACK", 0)
    with describing_study(tmp_path / "study", {"design.plausible_only": True}) as study:
        speak(study, say, **fields), speak(study)
        assert re.match(reason or "$", runs_of(study)[0].reason or "")
        assert len(export_corpus(study, tmp_path / "corpus").items) == (18 if reason else 36)


def test_changing_the_task_in_the_study_file_brings_that_tasks_texts(new_study):
    study = new_study({"procedure.task": "describe", "procedure.instructions": ["brief"]})
    design = prepare(study).design
    assert "one of which is marked" in design.texts["instructions"]
    assert {one.task for one in design.trials} == {"describe"} and design.counts.practice == 1
    assert "task" in [concern.topic for concern in check(study)]  # its consent had been edited
    with pytest.raises(InputError, match=r"instructions-brief\.md: \[What the group"):
        launch(study)


def test_a_listeners_table_keeps_a_column_of_ones_own_called_text(tmp_path):
    rows = "".join(f"x,s{n:02},the thing,source {n}\n" for n in range(1, 5))
    (tmp_path / "out.csv").write_text(f"system,item,phrase,text\n{rows}", "utf-8")
    with create_study(tmp_path / "s", corpus=TABLEWARE, outputs=[tmp_path / "out.csv"]) as study:
        simulate(study)
        assert study_dataset(study).trials["text"].str.startswith("source").all()


def test_speakers_words_are_not_shown_in_a_study_of_another_language(tuna_path, tmp_path):
    with pytest.raises(InputError, match="are in 'en', but the study is in 'nl'"):
        create_study(tmp_path / "s", corpus=tuna_path, systems=["human-words"], language="nl")


def test_a_relational_phrase_over_pictures_placed_at_random_is_refused(tmp_path):
    folder = shutil.copytree(TABLEWARE, tmp_path / "source")
    scenes = "scene,entity,target\na,mug-blue-dots,x\na,bowl-blue-dots,\n"
    (folder / "scenes.csv").write_text(scenes, "utf-8")
    for cells in ("type=mug; next-to(type=bowl),", ",the mug to the left of the blue bowl"):
        (tmp_path / "out.csv").write_text(f"system,item,attributes,phrase\nx,a,{cells}\n", "utf-8")
        with pytest.raises(InputError, match="placed at random"):
            create_study(tmp_path / "study", corpus=folder, outputs=[tmp_path / "out.csv"])
