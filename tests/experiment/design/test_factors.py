"""Crossed factors, from a sheet and from a corpus. The counts are made here, by brute force."""

from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refexp.errors import InputError
from refexp.experiment import check, create_study, launch, prepare, simulate, study_dataset
from refexp.experiment.design.building import build_design
from refexp.experiment.design.factors import offer_of
from refexp.experiment.design.materials import load_materials
from refexp.experiment.design.ordering import plan_run
from refexp.experiment.settings.model import Settings
from refexp.generation import load_corpus
from support.sheets import sheet_rows, sheet_study, spoken_rows, write_sheet, write_tone
from support.studies import small_study

CORPUS = load_corpus(None)


def built(folder, rows, **design):
    write_sheet(folder / "trials.csv", rows)
    wanted = Settings(sheet="trials.csv", design={"practice": 0} | design)
    return build_design(wanted, folder, {}, materials=load_materials(wanted, folder, CORPUS)).design


def runs(design):
    return [
        [design.trials[at] for at in plan_run(design, number, "P")]
        for number in range(1, len(design.lists) + 1)
    ]


def spread(counts, keys):
    return max(counts[key] for key in keys) - min(counts[key] for key in keys)


@settings(max_examples=25)
@given(st.data())
def test_every_kind_of_factor_is_as_even_as_can_be(tmp_path_factory, data):
    a, b, c = ([f"{name}{n}" for n in range(data.draw(st.integers(2, 3)))] for name in "abc")
    items = data.draw(st.integers(len(a) * len(b), 14))
    people = data.draw(st.just(0) | st.integers(len(a) * len(c), 25))
    rows = sheet_rows(items, {"a": a, "c": c}, {"b": b})
    design = built(tmp_path_factory.mktemp("s"), rows, participants=people, between_people=["C"])
    assert [(one.name, one.kind) for one in design.factors] == [
        ("a", "within"),
        ("c", "people"),
        ("b", "items"),
    ]
    assert len(design.lists) == (people or len(a) * len(c))
    phrases = {(row["item"], row["a"], row["c"], row["b"]): row["phrase"] for row in rows}
    shown, groups = Counter(), Counter()
    for run in runs(design):
        assert sorted(one.item for one in run) == sorted(f"i{n}" for n in range(items))
        assert all(one.phrase == phrases[one.item, *one.levels.values()] for one in run)
        (group,) = {one.levels["c"] for one in run}
        groups[group] += 1
        assert spread(Counter(one.levels["a"] for one in run), a) <= 1
        for level in b:
            assert spread(Counter(o.levels["a"] for o in run if o.levels["b"] == level), a) <= 1
        shown.update((one.item, group, one.levels["a"]) for one in run)
    assert spread(groups, c) <= 1
    for item, group in product(range(items), c):
        assert spread(shown, [(f"i{item}", group, level) for level in a]) <= 1
    assert len(shown) == len(rows)


def test_an_items_scene_may_differ_by_cell(tmp_path):
    rows = sheet_rows(4)
    for row in rows:
        row["scene"] = row["scene"].replace(
            "furniture", "people" if row["a"] == "a2" else "furniture"
        )
    design = built(tmp_path, rows)
    scenes = {item.id: item.scene.id for item in CORPUS.items}
    wanted = {row["phrase"]: scenes[row["scene"]] for row in rows}
    assert {one.phrase: design.display_of(one).scene for one in design.trials} == wanted
    assert len(design.displays) == 8
    assert all(len({one.item for one in run}) == len(run) == 4 for run in runs(design))


def test_a_sheet_as_people_type_it_gives_the_same_design(tmp_path):
    rows = sheet_rows(4)
    clean = built(tmp_path, rows)
    rows[-1] |= {"item": "I3 ", "role": "", "a": "A2", "scene": "FURNITURE-004"}
    rows[-2] |= {"role": "Main", "audio": "NA"}
    assert (
        built(tmp_path, [{"Item" if k == "item" else k: v for k, v in r.items()} for r in rows])
        == clean
    )


def without(rows, **cell):
    return [row for row in rows if not cell.items() <= row.items()]


def changed(rows, at, **cells):
    return [row | cells if number == at else row for number, row in enumerate(rows)]


ROWS = sheet_rows(4)
FAULTS = {
    "The cell a = a2, b = b1 is empty": without(ROWS, a="a2", b="b1"),
    "a and b are confounded": without(without(ROWS, a="a2", b="b1"), a="a1", b="b2"),
    "The item i2 has no row for a = a1, b = b2": without(ROWS, item="i2", a="a1", b="b2"),
    "row 18: the item i0 is in the same cell in row 2": [*ROWS, ROWS[0]],
    "row 3: there is no level of b": changed(ROWS, 1, b=""),
    "row 2: there is no level of source. If a column is no factor": changed(ROWS, 1, source="odd"),
    "row 3: the role 'filer' is not": changed(ROWS, 1, role="filer"),
    "row 3: the item i0 is a main trial in row 2": changed(ROWS, 1, role="filler"),
    "row 3: there is neither a phrase nor a recording": changed(ROWS, 1, phrase=""),
    "row 3: '#REF!' stands for a missing value": changed(ROWS, 1, phrase="#REF!"),
    "row 3: the corpus has no item 'furniture-999'": changed(ROWS, 1, scene="furniture-999"),
    "the recording 'lost.wav' is missing": changed(ROWS, 1, audio="lost.wav"),
    "'participant' cannot be a factor": [row | {"participant": row["a"]} for row in ROWS],
    "has 256 cells, where 200": [r | {"a": n, "b": n} for n, r in enumerate(ROWS)],
    "there is no main trial": [row | {"role": "filler"} for row in ROWS],
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_faulty_sheet_is_refused_with_the_place(message, tmp_path):
    with pytest.raises(InputError) as refusal:
        built(tmp_path, FAULTS[message])
    assert message in str(refusal.value)


def test_check_names_a_cell_that_an_edit_has_emptied_and_launch_refuses(tmp_path):
    with sheet_study(tmp_path, ROWS) as study:
        assert {concern.level for concern in check(study)} == {"warning"}
        write_sheet(tmp_path / "trials.csv", without(ROWS, a="a2", b="b1"))
        assert "The cell a = a2, b = b1 is empty" in check(study)[0].cases[0]
        with pytest.raises(InputError, match="is empty"):
            launch(study)


def test_check_names_a_level_that_is_one_person_or_one_item(tmp_path):
    rows = sheet_rows(3, {"a": ["a1", "a2"]}, {"b": ["b1", "b2"]})
    with sheet_study(tmp_path, rows, between_people=["a"]) as study:
        person, item = (one for one in check(study) if one.topic == "confounded")
    assert "a is confounded with who takes part" in person.summary
    assert item.cases == ("b = b2: only the item i1",)


def test_factors_named_as_our_columns_and_other_columns_reach_the_table(tmp_path):
    rows = sheet_rows(4, {"Length": ["long", "short"], "system": ["x", "y"]})
    rows = [row | {"note": f"on {row['item']}"} for row in rows]
    with sheet_study(tmp_path, rows, factors=["length", "system"]) as study:
        simulate(study)
        trials = study_dataset(study).trials
    assert set(trials["length"]) == {4} and set(trials["note"]) == {f"on i{n}" for n in range(4)}
    assert all(r.phrase.endswith(f"{r.factor_length} {r.system}") for r in trials.itertuples())


def test_a_column_of_notes_is_no_factor(tmp_path):
    rows = sheet_rows()
    design = built(tmp_path, [rows[0] | {"Notes": "ask Kim"}, *rows[1:]])
    assert design.factors == built(tmp_path, rows).factors and design.own_columns


def test_the_designer_knows_how_many_items_each_level_has():
    offer = offer_of(CORPUS.items, [], [])
    colours = Counter(item.scene.target.value("colour") for item in CORPUS.items)
    factors = offer.chosen(Settings(systems=["ia"], design={"factors": ["colour=red+green"]}))
    assert colours["red"] != colours["green"]
    most = colours["red"] + colours["green"]
    assert offer.most_items(factors) == most
    drawn = Counter(one["colour"] for one in offer.strata(factors, most))
    assert drawn == {name: colours[name] for name in ("red", "green")}


def test_a_sheets_own_fillers_and_practice_suit_each_group(tmp_path):
    rows = sheet_rows(4) + [
        {
            "item": role,
            "role": role,
            "a": a,
            "b": b,
            "scene": "people-001",
            "phrase": f"{role} {a} {b}",
        }
        for role, a, b in product(("filler", "practice"), ("a1", "a2"), ("b1", "b2"))
    ]
    rows.append({"item": "c", "role": "catch", "b": "none", "scene": "people-002", "phrase": "him"})
    design, fillers = built(tmp_path, rows, between_people=["b"], practice=5), set()
    for practice, *run in runs(design):
        catch, filler = sorted((one for one in run if one.role != "main"), key=lambda t: t.role)
        assert (practice.role, catch.role, filler.role) == ("practice", "catch", "filler")
        assert len({one.levels["b"] for one in (practice, *run) if one is not catch}) == 1
        fillers.add(filler.phrase)
    assert len(fillers) == 4


def test_systems_describe_a_sheet_that_has_no_phrases(tmp_path):
    rows = [
        {"item": n, "crowd": level, "scene": f"furniture-{2 * n + at + 1:03d}"}
        for n in range(4)
        for at, level in enumerate(("few", "many"))
    ]
    with sheet_study(tmp_path, rows, systems=["minimal", "ia"]) as study:
        design = prepare(study).design
    assert design.compared == ("system", "crowd") and len(design.lists) == 4
    assert all(one.scores["unique"] for one in design.trials if one.role == "main")


def test_systems_are_crossed_with_language_and_a_property_of_items(tmp_path):
    options = {"factors": ["Language", "domain"], "between_people": ["language"]}
    numbers = {"design.items": 8, "design.trials": 8, "design.practice": 2}
    with small_study(tmp_path, numbers, ("ia", "greedy"), **options) as study:
        design = prepare(study).design
    assert len(design.lists) == 4
    for run, language in zip(runs(design), ["en", "nl"] * 2, strict=True):
        articles = {one.phrase.split()[0] for one in run}
        assert articles <= ({"the"} if language == "en" else {"de", "het"})
        cells = Counter((one.system, design.display_of(one).domain) for one in run[2:])
        assert cells == dict.fromkeys(product(("ia", "greedy"), ("furniture", "people")), 2)
        assert all(one.levels["domain"] == design.display_of(one).domain for one in run[2:])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factors": ["domian"]}, "no factor 'domian'. Did you mean 'domain'"),
        ({"factors": ["language=en+fr"]}, "language has no level 'fr'"),
        ({"factors": ["domain", "type"]}, "type and domain are confounded"),
        ({"factors": ["domain", "orientation"]}, "domain = people, orientation = back is empty"),
        ({"factors": ["domain"], "between_people": ["domain"]}, "cannot be between people"),
        ({"between_people": ["system"], "participants": 1}, "groups of people needs a participant"),
    ],
)
def test_what_cannot_be_crossed_is_refused(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        create_study(tmp_path, systems=["greedy", "full-brevity"], **options)


def test_a_spoken_study_waits_for_recordings_named_after_their_words(tmp_path):
    numbers = {"design.items": 2, "design.trials": 2, "design.practice": 2}
    with small_study(tmp_path, numbers, ("greedy",), factors=["modality"]) as study:
        with pytest.raises(InputError, match="have a recording"):
            launch(study)
        wanted = dict(case.split(": ") for case in check(study)[0].cases)
        for ms, name in enumerate(wanted, 1):
            write_tone(tmp_path / "recordings" / name.upper().replace("-", " "), 100 * ms)
        design = launch(study)
    lengths = {words: 100 * ms for ms, words in enumerate(wanted.values(), 1)}
    for run in runs(design):
        spoken = [one for one in run if one.prompt.sound]
        assert sorted(one.role for one in spoken) == ["main", "practice"]
        assert all(one.levels["modality"] == "spoken" for one in spoken)
        assert all(one.prompt.sound_ms == lengths[one.phrase] for one in spoken)


def test_a_recording_that_is_replaced_before_launch_is_the_one_that_is_played(tmp_path):
    with sheet_study(tmp_path, spoken_rows(tmp_path)) as study:
        write_tone(tmp_path / "audio" / "0.wav", ms=700)
        trials = prepare(study).design.trials
        assert [one.prompt.sound_ms for one in trials] == [700, 200, 200, 200, None]
        assert "written" in [concern.topic for concern in check(study)]
