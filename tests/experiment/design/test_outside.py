"""Outside phrases reach participants as they were written, beside the scenes they are about."""

import shutil

import pytest

from refexp.errors import InputError
from refexp.experiment import check, create_study, prepare
from refexp.experiment.console.catalogue import take_catalogue
from refexp.experiment.console.phrasebook import other_languages
from refexp.experiment.design.materials import load_materials
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.study.review import reading_once
from refexp.generation import load_corpus
from support.materials import TABLEWARE

BUILTIN = [item.id for item in load_corpus().items][:24]
SCENES = [f"s{number:02}" for number in range(1, 19)]
GERMAN = {"language": "de", "translation": TABLEWARE / "texts-de.toml"}


def said(system, items, phrase="a thing"):
    return "".join(f"{system},{item},{phrase},\n" for item in items)


@pytest.fixture
def make(tmp_path):
    """A study with one file of outputs for each text of rows."""
    studies = []

    def make_study(*texts, encoding="utf-8", **options):
        files = [tmp_path / f"o{at}.csv" for at in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(f"system,item,phrase,attributes\n{text}", encoding=encoding)
        studies.append(create_study(tmp_path / f"s{len(studies)}", outputs=files, **options))
        return studies[-1]

    yield make_study
    for study in studies:
        study.close()


@pytest.fixture
def wordless(tmp_path):
    return shutil.copytree(TABLEWARE, tmp_path / "m", ignore=shutil.ignore_patterns("lexicon*"))


def concerns(study):
    return {concern.topic: concern for concern in check(study)}


def test_the_seed_moves_no_phrase_to_another_scene(make):
    scenes = {item.id: item.scene.id for item in load_corpus().items}
    design = prepare(make(said("gpt", BUILTIN), seed=7)).design
    assert {
        one.item: design.display_of(one).scene for one in design.trials
    }.items() <= scenes.items()
    with pytest.raises(InputError, match="no item 'furniture-001-seed7'"):
        make(said("gpt", [item.id for item in load_corpus(seed=7).items]), seed=7)


def test_an_outside_system_never_stands_in_for_a_builtin_one(make):
    with pytest.raises(InputError, match=r"has the name of a built-in one. Choose 'IA-outside'"):
        make(said("IA", BUILTIN), systems=["ia", "greedy"])
    assert make(said("IA", BUILTIN)).settings.systems == ["IA-outside"]
    design = prepare(make(said("IA", BUILTIN), systems=["ia", "IA-outside"])).design
    assert {one.system for one in design.trials if one.phrase == "a thing"} == {"IA-outside"}


def test_files_of_one_system_add_up_but_may_not_disagree(make):
    study = make(said("gpt", BUILTIN[:12]), said("gpt", BUILTIN[10:]))
    assert len(load_materials(study.settings, study.folder).usable) == 24
    with pytest.raises(InputError, match=r"o1.csv: gpt says something else .* in o0.csv"):
        make(said("gpt", BUILTIN), said("gpt", BUILTIN, "the mended thing"))


def test_a_missing_row_is_never_passed_over(make):
    with pytest.raises(InputError, match="b has nothing for the item s18"):
        make(said("a", SCENES) + said("b", SCENES[:-1]), corpus=TABLEWARE)
    study = make(said("b", SCENES[:-1]), corpus=TABLEWARE, systems=["ia", "b"])
    assert concerns(study)["unlisted"].cases == ("s18",)


def test_practice_and_catch_phrases_are_checked_and_come_from_no_system(make):
    study = make(said("a", BUILTIN) + said("b", BUILTIN))
    edit_settings(study.file, {"design.items": 12, "design.trials": 12, "design.catch": 3})
    design = prepare(study).design
    easy = [design.trials[at] for at in design.extras[0]]
    assert len({one.item for one in easy}) == 8
    assert all(one.fits == [one.target] for one in easy)
    assert {one.system for one in easy}.isdisjoint(design.systems)
    assert all(one.phrase.startswith("the ") for one in easy)
    assert all(
        other_languages(study, design, reading_once(study))["nl"][at]
        for at in design.extras[0][: design.counts.practice]
    )


def test_without_a_lexicon_the_researcher_is_asked_for_practice_phrases(make, wordless):
    study = make(said("a", SCENES), corpus=wordless, **GERMAN)
    assert {one.phrase for one in prepare(study).design.trials} == {"a thing"}
    assert "whose system is 'practice'" in concerns(study)["practice"].summary
    assert "de" in take_catalogue(study.settings, study.folder).languages
    edit_settings(study.file, {"design.items": 9, "design.trials": 9, "design.catch": 1})
    assert "whose system is 'practice'" in concerns(study)["unbuilt"].cases[0]


def test_the_researchers_own_practice_phrases(make, wordless):
    rows = said("a", SCENES[3:]) + said("Practice", SCENES[:3], "die Tasse")
    study = make(rows, corpus=wordless, **GERMAN)
    assert (study.settings.systems, study.settings.design.practice) == (["a"], 3)
    edit_settings(study.file, {"design.practice": 2, "design.catch": 1})
    design = prepare(study).design
    easy = [design.trials[at] for at in design.extras[0]]
    assert [(one.item, one.phrase) for one in easy] == [(s, "die Tasse") for s in SCENES[:3]]
    assert concerns(study).keys().isdisjoint({"practice", "unlisted"})
    offered = take_catalogue(study.settings, study.folder)
    assert offered.most_items(["a"], study.settings.design) == study.settings.design.items == 15


def test_a_practice_phrase_that_is_known_to_be_false_is_refused(make):
    with pytest.raises(InputError, match="s01 must fit only its target: false of the target"):
        make(said("a", SCENES) + "practice,s01,,type=mug\n", corpus=TABLEWARE)


@pytest.mark.parametrize(
    ("language", "phrase", "screens"),
    [
        *(("nl", words, True) for words in ("de rode stoel", "De groene!", "de donkerrode")),
        ("nl", "het brood met groente uit die periode", False),
        *(("en", words, True) for words in ("the red-haired man", "the (greenish) one")),
        ("en", "the coloured one, centred", False),
        *(("de", words, True) for words in ("der rote Becher", "die hellgrünen Punkte")),
        ("de", "der blaue Becher", False),
    ],
)
def test_inflected_colours_bring_the_colour_check(make, wordless, language, phrase, screens):
    options = GERMAN if language == "de" else {"language": language}
    study = make(said("a", SCENES, f'"{phrase}"'), corpus=wordless, **options)
    edit_settings(study.file, {"design.practice": 0})
    assert prepare(study).design.colour_check == screens


def test_check_shows_how_an_older_encoding_was_read(make):
    study = make(said("a", SCENES, "żółte krzesło"), corpus=TABLEWARE, encoding="cp1250")
    assert prepare(study).design.trials[0].phrase == "żółte krzesło"
    assert concerns(study)["encoding"].cases == (
        'o0.csv was read as Windows-1250: "żółte krzesło".',
    )
    assert "encoding" not in concerns(make(said("a", SCENES, "żółte"), corpus=TABLEWARE))
