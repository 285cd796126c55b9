"""Each thing that `refexp check` finds, planted in a study that is otherwise sound."""

import pytest
from click.testing import CliRunner

from refexp.cli import main
from refexp.experiment import Settings, Study, check, create_study, edit_study, launch
from refexp.experiment.console import worker
from refexp.experiment.settings.studyfile import edit_settings, write_settings
from refexp.generation import load_corpus
from support.corpus_files import write_tree

THINGS = {
    f"{colour}-{kind}": (kind, colour) for kind in ("chair", "sofa") for colour in ("red", "blue")
}
ENTITIES = "entity,type,colour,size,orientation\n" + "".join(
    f"{name},{kind},{colour},large,front\n" for name, (kind, colour) in THINGS.items()
)
PAIRS = {
    "s1": ("red-chair", "blue-sofa"),
    "s2": ("blue-chair", "red-sofa"),
    "s3": ("red-sofa", "blue-chair"),
    "s4": ("blue-sofa", "red-chair"),
}


def plant(folder, pairs=PAIRS, said=None, files=None, settings=None):
    """Two outside systems: `noun` gives the type and `hue` the colour, unless `said` differs."""
    outputs = {
        (system, scene): f"{name}={THINGS[target][at]},"
        for at, (system, name) in enumerate([("noun", "type"), ("hue", "colour")])
        for scene, (target, _) in pairs.items()
    } | (said or {})
    sheets = {
        "m/entities.csv": ENTITIES,
        "m/scenes.csv": "scene,entity,target\n"
        + "".join(f"{s},{target},x\n{s},{other},\n" for s, (target, other) in pairs.items()),
        "o.csv": "system,item,attributes,phrase\n"
        + "".join(f"{system},{scene},{what}\n" for (system, scene), what in outputs.items()),
        **dict.fromkeys(["consent.md", "instructions.md", "debrief.md"], "See [us](https://a.b)."),
    }
    write_tree(folder, sheets | (files or {}))
    sound = {
        "corpus": "m",
        "outputs": ["o.csv"],
        "systems": ["noun", "hue"],
        "design": {"items": 4, "trials": 4, "practice": 0},
        "recruitment": {"pay_per_hour": 0},
    }
    write_settings(folder / "study.toml", Settings.model_validate(sound))
    edit_settings(folder / "study.toml", settings or {})
    return folder


def found(folder):
    with Study(folder) as study:
        return {(concern.level, concern.topic): concern for concern in check(study)}


def test_a_sound_study_has_no_concern(tmp_path):
    assert found(plant(tmp_path)) == {}


PROLIFIC = {
    "recruitment.kind": "prolific",
    "recruitment.completion_code": "DONE",
    "recruitment.pay_per_hour": 9,
}
SONA = {"recruitment.kind": "sona", "recruitment.sona_url": "https://s.test/?credit_token=1"}
SAME = {("hue", s): f"type={THINGS[PAIRS[s][0]][0]}," for s in ("s1", "s2", "s3")}


@pytest.mark.parametrize(
    ("planted", "expected"),
    [
        (
            {"said": {("hue", "s1"): "colour=blue,"}},
            {"false": 'hue has 1, such as "the blue', "ambiguous": "1 of 8 phrases"},
        ),
        ({"said": {("hue", "s2"): "size=large,"}}, {"ambiguous": "(s2)"}),
        ({"said": SAME}, {"identical": "noun and hue: 3 of 4 items"}),
        ({"said": dict(list(SAME.items())[:2])}, {}),
        ({"settings": {"systems": ["noun"]}}, {"identical": "nothing to compare"}),
        ({"pairs": PAIRS | dict.fromkeys(["s2", "s3"], PAIRS["s1"])}, {"repeated": ": 3 times"}),
        ({"pairs": PAIRS | {"s2": PAIRS["s1"]}}, {}),
        (
            {"pairs": PAIRS | {"s4": ("red-sofa", "red-sofa")}},
            {"twins": "s4", "ambiguous": "2 of 8 phrases"},
        ),
        (
            {"said": {("hue", "s1"): ",the one on the left", ("hue", "s2"): ",it is facing left"}},
            {"positions": '1, such as "the one on the left"', "unchecked": "hue has 2"},
        ),
        ({"said": {("hue", "s1"): "colour=red; other=other,"}}, {"unsaid": "hue has 1"}),
        ({"settings": {"systems": ["ia", "noun"]}}, {"untrained": "'ia'"}),
        ({"files": {"debrief.md": "Ask [your\nname]."}}, {"placeholders": ".md: [your name]"}),
        ({"settings": {"recruitment.pay_per_hour": 9}}, {"unpaid": "cannot say whom to pay"}),
        ({"settings": SONA}, {"unpaid": "no SONA credit"}),
        ({"settings": PROLIFIC | {"recruitment.screened_out_code": "OUT"}}, {}),
        (
            {
                "settings": PROLIFIC
                | {"recruitment.screened_out_code": "OUT", "recruitment.pay_per_hour": 5}
            },
            {"underpaid": "5 is too little"},
        ),
        (
            {"settings": {"recruitment.kind": "codes", "recruitment.codes": ["A", "a"]}},
            {"codes": "needs 2 participants, but has 1"},
        ),
    ],
)
def test_warnings(tmp_path, planted, expected):
    concerns = found(plant(tmp_path, **planted))
    assert set(concerns) == {("warning", topic) for topic in expected}
    for topic, words in expected.items():
        assert words in str(concerns["warning", topic])


@pytest.mark.parametrize(
    ("planted", "topic", "words"),
    [
        ({"settings": {"design.trials": 3}}, "unbuilt", "The nearest that can"),
        ({"settings": {"pictures": "m"}}, "unbuilt", "names no picture"),
        ({"files": {"consent.md": " \n"}}, "empty", "consent.md"),
        ({"settings": PROLIFIC}, "unpaid", "screened_out_code"),
        (
            {"settings": PROLIFIC | {"recruitment.screened_out_code": "DONE"}},
            "unpaid",
            "a code of its own",
        ),
    ],
)
def test_errors(tmp_path, planted, topic, words):
    concerns = found(plant(tmp_path, **planted))
    assert list(concerns) == [("error", topic)]
    assert words in str(concerns["error", topic])


def test_missing_words_and_pictures_come_together(tmp_path):
    files = {"m/entities.csv": ENTITIES.replace(",red,", ",mauve,")}
    said = dict.fromkeys([("hue", "s1"), ("hue", "s3")], "colour=mauve,")
    cases = " ".join(found(plant(tmp_path, said=said, files=files))["error", "unbuilt"].cases)
    assert "no words for 'colour=mauve'" in cases
    assert "no picture" in cases


def test_a_launched_study_is_checked_as_frozen(tmp_path):
    with Study(plant(tmp_path)) as study:
        launch(study)
    write_tree(tmp_path, {"debrief.md": "[unfilled]"})
    (tmp_path / "o.csv").unlink()
    concerns = found(tmp_path)
    assert list(concerns) == [("warning", "edited")]
    assert "debrief.md" in concerns["warning", "edited"].summary


def test_the_builtin_study_and_its_texts_in_another_language(tmp_path):
    create_study(tmp_path, systems=["ia", "greedy"]).close()
    edit_settings(tmp_path / "study.toml", {"language": "nl"})
    topics = {topic for _, topic in found(tmp_path)}
    assert {"synthetic", "placeholders", "language"} <= topics


def test_the_command_is_brief_and_fails_only_on_errors(tmp_path):
    twins = {f"s{n}": (name, name) for n, name in enumerate(THINGS)}
    folder = str(plant(tmp_path, pairs=twins))
    brief, full = (CliRunner().invoke(main, ["check", folder, *more]) for more in ([], ["--all"]))
    assert (brief.exit_code, full.exit_code) == (0, 0)
    assert "  ... and 1 more\n" in brief.output
    assert all(f"  {scene}\n" in full.output for scene in twins)
    assert brief.output.endswith("0 error(s), 3 warning(s).\n")

    (tmp_path / "study.toml").write_text("systems = [", encoding="utf-8")
    broken = CliRunner().invoke(main, ["check", folder])
    assert broken.exit_code == 1
    assert broken.output.startswith("Error: The design cannot be built.")


def test_building_checking_and_translating_read_the_corpus_once(tmp_path, monkeypatch):
    reads = []
    with create_study(tmp_path / "study", systems=["ia", "greedy"]) as study:
        edit_study(study, {"seed": 2})
        monkeypatch.setattr(
            "refexp.experiment.design.materials.load_corpus",
            lambda source: reads.append(source) or load_corpus(source),
        )
        found = worker.review(study, tmp_path, lambda *_: None)
        assert found["built"] and any("stoel" in phrase for phrase in found["phrases"]["nl"])
        assert len(reads) == 1
