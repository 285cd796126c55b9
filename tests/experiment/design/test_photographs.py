"""Studies on photographs: what is shown to whom, what `check` finds, and what comes out."""

import json
import os
import sys
from collections import Counter

import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from refexp.analysis import read_dataset
from refexp.errors import InputError
from refexp.experiment import (
    Numbers,
    check,
    create_study,
    export_archive,
    export_trials,
    latin_lists,
    launch,
    power,
    prepare,
    report,
    simulate,
    study_dataset,
)
from refexp.experiment.design.ordering import plan_run
from refexp.experiment.recruitment.plausibility import doubts
from refexp.experiment.settings.studyfile import edit_settings
from refexp.generation import load_corpus
from support.photographs import (
    ROOMS,
    instances,
    photograph_study,
    scene_picture,
    write_coco,
    write_refcoco,
)
from support.reports import table, words
from support.runs import finish, newcomer


def cups(count, phrase="the cup"):
    return dict.fromkeys(range(12, 10 * count + 3, 10), phrase)


def concerns(study):
    return {concern.topic: concern for concern in check(study)}


def sightings(design):
    """The most times that anyone meets one photograph."""
    plans = (plan_run(design, number, "P1") for number in range(1, len(design.lists) + 1))
    return max(max(Counter(design.trials[at].display for at in plan).values()) for plan in plans)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=40), st.integers(1, 6), st.integers(0, 9))
def test_with_the_numbers_found_nobody_meets_a_scene_twice(sizes, systems, seed):
    assume(len(sizes) >= systems)
    numbers = Numbers(systems, sum(sizes), min(75, sum(sizes))).nearest_unrepeated(sizes)
    assert numbers.imbalance(sum(sizes)) is None
    assert not numbers.repeats_scenes(sizes)
    turns = sorted((turn, scene) for scene, size in enumerate(sizes) for turn in range(size))
    scenes = sorted(str(scene) for _, scene in turns[: numbers.items])
    for pairs in latin_lists(numbers, seed, scenes):
        assert len({scenes[item] for item, _ in pairs}) == len(pairs) == numbers.trials


@pytest.mark.parametrize("systems", [1, 2, 3, 5])
def test_on_the_real_photographs_nobody_sees_one_twice(systems, shared_data, tmp_path):
    items = dict.fromkeys((item.id for item in load_corpus(shared_data / "coco").items), "it")
    said = dict.fromkeys("abcde"[:systems], items)
    with photograph_study(tmp_path / "s", shared_data / "coco", said) as study:
        design = prepare(study).design
        assert (sightings(design), design.counts.practice) == (1, 2)
        assert "repeated" not in concerns(study)
        edit_settings(study.file, {"design.items": 60, "design.trials": 30})  # 20 photographs
        assert "these pictures more than once" in concerns(study)["repeated"].summary


def test_practice_names_the_only_thing_of_its_category_in_a_spare_photograph(tmp_path):
    corpus = write_coco(tmp_path / "coco", 12)
    (corpus / "images/COCO_train2014_000000000012.png").unlink()
    with photograph_study(tmp_path / "s", corpus, {"a": cups(8), "b": cups(8)}) as study:
        design = prepare(study).design
    assert (design.counts.trials, design.procedure.other_answers) == (8, True)
    practice = [design.trials[at] for at in design.extras[0][: design.counts.practice]]
    assert sorted(int(one.item) // 10 for one in practice) == [9, 10, 11]
    for one in practice:  # never the cup: there is a crowd of those too
        assert one.phrase == {"1": "the table", "3": "the dog"}[one.item[-1]]


def test_on_refcoco_speakers_are_a_system_and_give_the_practice(tmp_path):
    with photograph_study(tmp_path / "s", write_refcoco(tmp_path, 8), split="testA") as study:
        design = prepare(study).design
        assert study.settings.design.split == "testA"
    said = {
        role: {t.phrase for t in design.trials if t.role == role} for role in ("main", "practice")
    }
    assert design.systems == ["human"]
    assert said["main"] == {f"Pink café cup {n}!" for n in (1, 3, 5, 7)}
    assert said["practice"] == {f"Pink café cup {n}!" for n in (2, 4, 6, 8)}
    with pytest.raises(InputError, match="no attributes for ia to choose from"):
        create_study(tmp_path / "t", corpus=tmp_path / "refcoco", systems=["ia", "human"])


OPENED = []
sys.addaudithook(lambda event, what: event == "open" and OPENED and OPENED.append(str(what[0])))


def test_only_the_pictures_in_use_are_opened_and_an_edit_of_one_is_followed(tmp_path):
    corpus = write_coco(tmp_path / "coco", 30)
    OPENED.append("")
    with photograph_study(tmp_path / "s", corpus, {"a": cups(4)}) as study:
        check(study)
        opened = {os.path.basename(name) for name in OPENED if name.endswith(".png")}  # noqa: PTH119
        OPENED.clear()
        design = prepare(study).design
        assert opened == {display.scene for display in design.displays}
        assert len(opened) == 4 + 5

        file = corpus / "images/COCO_train2014_000000000001.png"
        for shade in (40, 41):  # uncompressed, so that the second edit keeps the file's size
            scene_picture(shade).save(file, compress_level=0)
            assert prepare(study).design.photographs != design.photographs
            design = prepare(study).design
        launch(study)
        scene_picture(42).save(file, compress_level=0)
        assert "Changed since launch: the files in use." in prepare(study).notes[0]


def test_an_edit_of_the_regions_beside_a_named_refs_file_is_followed(tmp_path):
    folder, data = write_refcoco(tmp_path, 1), instances(1)
    with photograph_study(tmp_path / "s", folder / "refs(unc).p") as study:
        data["annotations"][1]["bbox"] = [10, 20, 30, 40]
        (folder / "instances.json").write_text(json.dumps(data), encoding="utf-8")
        assert prepare(study).design.displays[0].things[1].box == (10, 20, 30, 40)


def test_check_finds_what_is_wrong_with_files_in_use_regions_and_phrases(tmp_path):
    corpus, data = write_coco(tmp_path / "coco", 4), instances(4)
    regions = {one["id"]: one for one in data["annotations"]}

    def found(changes):
        for name, box in changes.items():
            regions[name]["bbox"] = box
        (corpus / "instances.json").write_text(json.dumps(data), encoding="utf-8")
        return concerns(study)

    said = {"a": cups(4), "b": cups(4, "a cup") | {12: "very " * 48 + "pink", 22: "very " * 40}}
    with photograph_study(tmp_path / "s", corpus, said, {"design.practice": 0}) as study:
        edit_settings(study.file, {"design.items": 4, "design.trials": 4})
        assert found({}).keys() == {"long", "unpaid", "unlisted"}
        assert found({})["long"].cases[0].startswith('b has 1, such as "very very')
        risky = found({12: [100, 170, 5, 6], 22: [380, 170, 40, 40], 32: [0, 0, 400, 299]})
        assert risky["small"].cases == ("12: 5 pixels across, in 400 by 300",)
        assert risky["outside"].cases == ("22: 22 over the edge",)
        assert risky["large"].cases == ("32",)
        assert "Item 42: its region is empty, or lies outside" in str(found({42: [400, 1, 9, 9]}))
        for n in (1, 3):
            (corpus / f"images/COCO_train2014_{n:012}.png").unlink()
        missing = concerns(study)["unbuilt"]
        assert (missing.level, [case[-18:] for case in missing.cases]) == (
            "error",
            ["1.png' is missing.", "3.png' is missing."],
        )


def test_an_empty_output_fails_unshown_and_other_columns_reach_the_table(tmp_path):
    corpus = write_coco(tmp_path / "coco", 4)
    for system in "ab":
        records = [
            {"ann_id": item, "sent": None if (system, item) == ("b", 22) else "the cup"}
            | {"Length": 7, "category": "mug", "seed": "=1+1", "logits": [1, 2]}
            for item in cups(4)
        ]
        (tmp_path / "out").mkdir(exist_ok=True)
        (tmp_path / f"out/{system}.json").write_text(json.dumps(records), encoding="utf-8")
    with create_study(tmp_path / "s", corpus=corpus, outputs=[tmp_path / "out"]) as study:
        changes = {"design.items": 4, "design.trials": 4, "design.practice": 0}
        edit_settings(study.file, changes | {"design.plausible_only": False})
        assert concerns(study)["empty outputs"].cases == ("b has 1, such as 22",)
        runs = [finish(study, newcomer(study), choice=None, point=(120.0, 190.0)) for _ in "ab"]
        export_trials(study, tmp_path / "trials.csv")
        export_archive(study, tmp_path / "archive")
    assert sorted(len(run.plan) for run in runs) == [3, 4]
    trials = pd.read_csv(tmp_path / "trials.csv")
    assert trials.groupby("system")["success"].mean().to_dict() == {"a": 1, "b": 0.75}
    failed = trials[trials["outcome"] == "empty"].iloc[0]
    assert (failed["item"], failed["system"]) == (22, "b")
    assert failed[["rt_ms", "correct", "position", "phrase"]].isna().all()
    own = {"category": "cup", "output_Length": 7, "output_category": "mug", "seed": "'=1+1"}
    assert trials.iloc[:, -4:].drop_duplicates().to_dict("records") == [own]
    archived = pd.read_csv(tmp_path / "archive/data/study-s_data.csv")
    assert list(archived.columns) == list(trials.columns)


def test_empty_outputs_add_no_power(tmp_path):
    corpus, found = write_coco(tmp_path / "coco", 26), {}
    for name, empty in (("full", 0), ("sparse", 18)):
        said = {"a": cups(24), "b": cups(24) | cups(empty, "")}
        with photograph_study(tmp_path / name, corpus, said) as study:
            table = power(study, difference_ms=300, participants=[20], studies=300)
            found[name] = table.iloc[0]
    assert found["sparse"]["high"] < found["full"]["low"]


def test_giving_up_on_every_trial_is_no_way_to_count(tmp_path):
    with photograph_study(tmp_path / "s", write_coco(tmp_path / "c", 12), {"a": cups(10)}) as study:
        design = prepare(study).design
    plan = plan_run(design, 1, "P1")

    def found(*outcomes):
        same = {"rt_ms": 2000, "reading_ms": None, "flags": "", "pointer": "mouse"}
        responses = [
            same
            | {"trial": n, "role": design.trials[at].role, "outcome": outcomes[n % len(outcomes)]}
            for n, at in enumerate(plan)
        ]
        return list(doubts(design, plan, responses, 600))

    assert found("correct", "wrong", "several", "not_found") == []
    assert found("not_found") == ["picked something on only 0 of 10 trials"]
    assert found("wrong") == ["no better than guessing, with 0 of 12 right"]


def test_rehearsal_power_and_an_archive_that_keeps_the_photographs_back(tmp_path, unsaved_figures):
    with create_study(tmp_path / "s", corpus=ROOMS, outputs=[ROOMS / "models"]) as study:
        simulate(study, participants=60)
        trials = study_dataset(study).trials
        assert power(study, difference_points=15, participants=[60], studies=100)["power"][0] > 0.5
        export_archive(study, tmp_path / "bare")
        export_archive(study, tmp_path / "full.zip", photographs=True)
    assert set(trials["outcome"]) >= {"correct", "wrong", "several", "not_found", "empty"}
    assert (trials["distance_px"][trials["correct"] == 1] <= 9.6).all()
    assert not list((tmp_path / "bare").rglob("*.png"))
    assert len(read_dataset(tmp_path / "full.zip").pictures) == 14

    page = report(tmp_path / "bare", tmp_path / "report")
    counts = pd.crosstab(trials["system"], trials["outcome"])
    outcomes = table(page, "outcomes").set_index("system").sort_index()
    for kind in ("wrong", "several", "not_found", "empty"):
        assert outcomes[kind].to_list() == counts[kind].to_list()
    assert "made without the photographs" in words(page)
    assert "Empty outputs (1) were not shown" in words(page)
    hardest = table(page, "items")["item"][:6]
    presses = trials["point_x"][trials["item"].isin(hardest)].count()
    assert page.read_text(encoding="utf-8").count('class="press"') == presses
