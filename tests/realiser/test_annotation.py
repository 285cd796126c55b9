"""Proposing annotations. Every text written here is model-written."""

import csv
import shutil
from dataclasses import replace
from statistics import fmean

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from refexp.cli import main
from refexp.generation import (
    Corpus,
    Item,
    Reference,
    dice,
    format_description,
    load_corpus,
    parse_description,
)
from refexp.realiser import annotate, propose_annotations, sayable
from support.materials import TABLEWARE
from support.scenes import scene_of

MAN = scene_of(
    "type=person age=old hasBeard=0 hasGlasses=1 hasHair=1 hairColour=dark",
    "type=person age=young hasBeard=1 hasGlasses=0 hasHair=0 hairColour=light",
    domain="people",
)
FAN = scene_of(
    "type=fan colour=blue size=large x-dimension=1 y-dimension=1",
    "type=chair colour=red size=small x-dimension=2 y-dimension=1",
    domain="furniture",
)


def corpus_of(*rows, language="en"):
    """Each row is a scene and a text, and then any attributes."""
    items = []
    for at, (scene, text, *meant) in enumerate(rows):
        said = parse_description("".join(meant))
        items.append(
            Item(str(at), scene, (Reference(said.attributes, text, bool(meant), said.landmarks),))
        )
    return Corpus("test", tuple(items), language)


def proposed(*rows, **options):
    return [
        format_description(one.meaning) for one in propose_annotations(corpus_of(*rows, **options))
    ]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("scene", "text", "language", "expected"),
    [
        (FAN, "The BLUE fan.", "en", "colour=blue; type=fan"),
        (FAN, "larger bleu fan", "en", "colour=blue; size=large; type=fan"),
        (FAN, "the fan that is not red", "en", "type=fan"),
        (FAN, "the red fan", "en", "colour=red; type=fan"),
        (FAN, "the fan next to the red chair", "en", "type=fan; next-to(colour=red; type=chair)"),
        (FAN, "de blauwe ventilator bovenaan", "nl", "colour=blue; type=fan; y-dimension=1"),
        (MAN, "person with glases", "en", "hasGlasses=1; type=person"),
        (
            MAN,
            "person without a beard, wearing glasses",
            "en",
            "hasBeard=0; hasGlasses=1; type=person",
        ),
        (MAN, "de persoon die geen baard heeft", "nl", "hasBeard=0; type=person"),
    ],
)
def test_the_lexicon_and_the_scene_suffice_for_plain_words(scene, text, language, expected):
    assert proposed((scene, text), language=language) == [expected]


@pytest.mark.parametrize(
    ("language", "kinds", "hues", "gap"),
    [
        ("fi", ("tuoli", "sohva"), ("sininen", "punainen"), " "),
        ("zh", ("椅子", "沙发"), ("蓝色", "红色"), "的"),
    ],
)
def test_a_language_without_a_lexicon_is_learned_from_examples(language, kinds, hues, gap):
    rows = []
    for k, kind in enumerate(kinds):
        for h, hue in enumerate(hues):
            scene = scene_of(f"type=k{k} hue=h{h} size=s{h ^ k}", "type=z hue=z size=z")
            rows += [(scene, kind, f"type=k{k}"), (scene, hue, f"hue=h{h}")]
            rows += [(scene, hue + gap + kind, f"hue=h{h}; type=k{k}")]
    new = scene_of("type=k0 hue=h1 size=new", "type=z hue=z size=z")
    asked = [(new, hues[1] + gap + kinds[0]), (new, kinds[0]), (new, hues[1])]
    found = proposed(*asked, *rows, language=language)[:3]
    assert found == ["hue=h1; type=k0", "type=k0", "hue=h1"]


def test_a_synonym_is_learned_from_a_few_examples():
    taught = [(FAN, f"{word} fan", "size=large; type=fan") for word in ("big", "a big", "the big")]
    taught += [(FAN, text, "type=fan") for text in ("the fan", "a fan")]
    assert proposed((FAN, "big blue fan"))[0] == "colour=blue; type=fan"
    assert proposed((FAN, "big blue fan"), *taught)[0] == "colour=blue; size=large; type=fan"


@pytest.mark.parametrize("is_training_itself", [False, True])
def test_an_items_own_annotation_never_reaches_its_proposal(tuna_path, is_training_itself):
    whole = load_corpus(tuna_path)
    corpus = replace(whole, items=whole.items[:52])
    own, *rest = corpus.items
    wrong = replace(own.references[0], attributes=parse_description("size=vast").attributes)
    changed = replace(corpus, items=(replace(own, references=(wrong,)), *rest))
    one, other = (
        propose_annotations(each, each.items if is_training_itself else None)
        for each in (corpus, changed)
    )
    assert one[0] == other[0]
    assert one != other  # it does reach other speakers' proposals


def test_it_beats_the_plain_classifier_on_tuna_and_knows_when_it_is_unsure(tuna_path):
    corpus = load_corpus(tuna_path)
    found = [
        (
            item.scene.domain,
            dice(one.meaning.attributes, sayable(item.references[0].attributes).attributes),
            one.confidence,
        )
        for item, one in zip(corpus.items, propose_annotations(corpus), strict=True)
    ]
    for domain, baseline in (("furniture", 0.909), ("people", 0.876)):
        assert fmean(score for name, score, _ in found if name == domain) > baseline + 0.01
    right = [score == 1 for _, score, _ in sorted(found, key=lambda row: row[2])]
    assert fmean(right[:125]) < 0.55 and fmean(right[-125:]) > 0.85


@settings(max_examples=40)
@given(st.text(min_size=1, max_size=60).filter(str.strip))
def test_any_text_gets_a_proposal_that_reads_back(text):
    [one] = propose_annotations(corpus_of((FAN, text)))
    assert 0 <= one.confidence <= 1
    assert parse_description(format_description(one.meaning)) == one.meaning


@pytest.fixture
def folder(tmp_path):
    made = shutil.copytree(TABLEWARE, tmp_path / "corpus")
    shutil.copy(TABLEWARE.with_name("tableware-descriptions.csv"), made / "references.csv")
    return made


def test_what_a_person_confirms_or_corrects_is_kept_and_the_rest_is_marked(folder, tmp_path):
    sheet = folder / "annotations.csv"
    assert "72 proposals, and 0 confirmed" in run("annotate", folder, "--out", sheet).output
    rows = rows_of(sheet)
    assert list(rows[0])[:4] == ["item", "text", "attributes", "confidence"]
    rows[0]["confirmed"], rows[1]["attributes"], rows[2]["notes"] = "Yes", "type=other", "odd"
    with sheet.open("w", encoding="cp1252", newline="") as file:  # as a Dutch Excel saves it
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"confidence": row["confidence"].replace(".", ",")} for row in rows)
    assert "70 proposals, and 2 confirmed" in run("annotate", folder, "--out", sheet).output
    again = rows_of(sheet)
    assert [row["attributes"] for row in again[:2]] == [rows[0]["attributes"], "type=other"]
    assert [row["confirmed"] for row in again[:3]] == ["yes", "yes", "no"]
    assert again[2]["notes"] == "odd"
    with sheet.open("a", encoding="utf-8") as file:
        file.write("s01/nobody,gone,type=mug,,yes,,\n")
    assert "1 confirmed annotation(s) are not used" in run("corpus", folder).output

    said = run("evaluate", folder, "--systems", "ia", "--out", tmp_path / "scores").output
    assert "rest on 70 annotation(s)" in said and "synthetic speakers" in said
    assert rows_of(tmp_path / "scores/scores.csv")[0]["unconfirmed_references"] == "1"
    assert "unconfirmed annotations" in (tmp_path / "scores/report.html").read_text("utf-8")
    assert (
        "70 annotation(s)"
        in run("generate", folder, "--systems", "ia", "--out", tmp_path / "g.csv").output
    )


def test_a_proposal_never_replaces_the_references_own_annotation(folder):
    (folder / "references.csv").write_text(
        "scene,text,attributes\ns01,the bowl,colour=blue\n", "utf-8"
    )
    [row] = annotate(load_corpus(folder), folder / "annotations.csv")
    assert format_description(row.meaning) == "type=bowl"
    [kept] = load_corpus(folder).items[0].references
    assert (format_description(kept.description), kept.is_confirmed) == ("colour=blue", True)


@pytest.mark.parametrize("name", ["references.csv", "notes.txt"])
def test_another_file_is_never_overwritten(folder, name):
    (folder / "notes.txt").write_text("mine", "utf-8")
    before = (folder / name).read_bytes()
    result = run("annotate", folder, "--out", folder / name)
    assert result.exit_code == 1 and name in result.output
    assert (folder / name).read_bytes() == before
