from collections import Counter

import pytest

from refexp.errors import InputError
from refexp.files.finding import MediaFolder
from refexp.generation import Reference, load_corpus, take_inventory
from support.corpus_files import DOMAIN, SAID, load_once, trial, write_tree, write_zip
from support.scenes import props

GREY_DESK = props("type=desk colour=grey")
DOWNLOAD = {
    "dist/corpus/singular/furniture/s7t1.xml": trial(),
    "dist/corpus/plural/furniture/s7t8.xml": trial("s7t8", DOMAIN.replace("distractor", "target")),
    "dist/corpus/plural/furniture/s7t9.xml": trial("s7t9", details='CARDINALITY="2"'),
    "dist/images/furniture/DESKGREY.GIF": b"desk",
    "dist/images/furniture/fan.gif": b"fan",
    "dist/build.xml": "<project/>",
    "__MACOSX/dist/._s7t1.xml": b"\x00\x05\x16\x07",
}


def only_item(tmp_path, content):
    (item,) = load_corpus(write_tree(tmp_path, {"one.xml": content}) / "one.xml").items
    return item


def test_the_real_corpus_has_the_documented_counts(tuna_path):
    found = take_inventory(load_once(tuna_path))
    assert (found.items, found.scenes, found.speakers, found.language) == (624, 13, 48, "en")
    counts = {name: (d.items, d.scenes, d.without_positions) for name, d in found.domains.items()}
    assert counts == {"furniture": (336, 7, 21), "people": (288, 6, 18)}
    assert found.domains["people"].attributes["age"] == ["old", "young"]
    assert found.domains["people"].conditions == {"+LOC": 144, "-LOC": 144}


def test_scenes_found_by_content_are_those_that_the_ids_name(tuna_path):
    pairs = Counter((item.id.split("t")[1], item.scene.id) for item in load_once(tuna_path).items)
    assert list(pairs.values()) == [48] * 13


def test_tuna_1(tmp_path):
    item = only_item(tmp_path, trial())
    assert (item.id, item.speaker, item.condition) == ("s7t1", "7", "-LOC")
    assert item.scene.target.properties == GREY_DESK
    assert item.scene.distractors[0].properties == props("type=fan colour=red")
    assert item.references == (Reference(GREY_DESK, "the grey desk"),)


@pytest.mark.parametrize("tag", ["ATTRIBUTE", "ATTR"])
def test_2007_input_is_a_bare_domain(tmp_path, tag):
    item = only_item(tmp_path, DOMAIN.replace("ATTRIBUTE", tag))
    assert (item.id, item.scene.domain, item.references) == ("one", "furniture", ())
    assert item.scene.target.properties == GREY_DESK


def test_2007_training_data_has_a_description(tmp_path):
    nested = f'<META-ATTRIBUTE NAME="location" VALUE="other">{SAID}</META-ATTRIBUTE>'
    item = only_item(tmp_path, f"<TRIAL>{DOMAIN}<DESCRIPTION>{nested}</DESCRIPTION></TRIAL>")
    assert item.references == (Reference(GREY_DESK),)


def test_2008_trials_may_have_several_references(tmp_path):
    item = only_item(
        tmp_path,
        f"""<TRIAL ID="12">{DOMAIN}
        <WORD-STRING>grey\n desk</WORD-STRING>
        <ANNOTATED-WORD-STRING>{SAID}</ANNOTATED-WORD-STRING><ATTRIBUTE-SET>{SAID}</ATTRIBUTE-SET>
        <WORD-STRING>desk</WORD-STRING>
        <ATTRIBUTE-SET><ATTRIBUTE NAME="type" VALUE="desk"/></ATTRIBUTE-SET></TRIAL>""",
    )
    assert item.speaker is None
    assert item.references == (
        Reference(GREY_DESK, "grey desk"),
        Reference(props("type=desk"), "desk"),
    )


def test_an_empty_annotation_is_a_reference_only_if_something_was_said(tmp_path):
    assert only_item(tmp_path, trial(said="")).references == (
        Reference(props(""), "the grey desk"),
    )
    assert only_item(tmp_path, trial(said="", words="")).references == ()


def test_d_tuna(tmp_path):
    text = trial("A03t21", words="het grijze bureau", details='CONDITION="text" MODALITY="written"')
    corpus = load_corpus(write_tree(tmp_path, {"A03t21.xml": text}))
    (item,) = corpus.items
    assert (corpus.language, item.speaker, item.modality) == ("nl", "A03", "written")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: "\n\n" + text.replace("\n", "\r\n"),
        lambda text: text.replace("ENTITY", "entity").replace("NAME=", "name="),
        lambda text: text.replace('"colour"', '"COLOUR"').replace('"grey', '" Gray'),
        lambda text: text.replace("<TRIAL ", '<TRIAL xmlns="urn:tuna" '),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, save):
    text = trial(words="het grijze bureau, één van de twee")
    assert only_item(tmp_path, save(text)) == only_item(tmp_path, text)


@pytest.mark.parametrize("write", [write_tree, write_zip])
def test_a_download_with_its_pictures(tmp_path, write):
    path = write(tmp_path / "tuna", DOWNLOAD)
    corpus = load_corpus(path)
    assert ([item.id for item in corpus.items], corpus.skipped_plurals) == (["s7t1"], 2)
    assert corpus.oddities == ("build.xml holds no trial, and was skipped.",)
    assert corpus.pictures == (path if path.is_file() else path / "dist" / "images")
    assert dict(MediaFolder(corpus.pictures).read(["deskGrey.gif"])) == {"deskGrey.gif": b"desk"}
    with pytest.raises(InputError, match=r"(?s)'a.gif' is missing.*'b.gif' is missing"):
        list(MediaFolder(corpus.pictures).read(["b.gif", "fan.gif", "a.gif"]))


def test_pictures_are_found_from_deep_inside_the_download(tmp_path):
    dist = write_tree(tmp_path, DOWNLOAD) / "dist"
    assert load_corpus(dist / "corpus/singular/furniture").pictures == dist / "images"


def test_other_peoples_images_are_not_taken_for_the_corpuss(tmp_path):
    write_tree(tmp_path, {"tuna/a.xml": trial(), "images/holiday.jpg": b""})
    assert load_corpus(tmp_path / "tuna").pictures is None


def test_one_id_is_one_item(tmp_path):
    other = trial(said='<ATTRIBUTE NAME="type" VALUE="desk"/>')
    files = {"a.xml": trial(), "a copy.xml": trial(), "b.xml": other}
    (item,) = load_corpus(write_tree(tmp_path, files)).items
    assert [r.attributes for r in item.references] == [GREY_DESK, props("type=desk")]


def test_every_faulty_file_is_named_at_once(tmp_path):
    faults = {
        "a.xml": (trial("1")[:-3], "not well-formed XML"),
        "b.xml": (trial("2", DOMAIN.replace('"target"', '"distractor"')), "no ENTITY has"),
        "c.xml": (trial("3", DOMAIN.replace("unknown", "-1", 1)), "entity 1: 'x-dimension=-1'"),
        "d.xml": (trial("4", DOMAIN.replace('"colour"', '"type"', 1)), "'type' has two values"),
        "e.xml": (trial("5", DOMAIN.replace('VALUE="fan"', "")), "lacks its NAME or VALUE"),
        "f.xml": (trial("6", ""), "has no DOMAIN"),
        "g.xml": (trial("7", DOMAIN.replace("red", "blue")), "another scene with the id 7"),
    }
    write_tree(tmp_path, {"0.xml": trial("7")} | {name: text for name, (text, _) in faults.items()})
    with pytest.raises(InputError) as caught:
        load_corpus(tmp_path)
    for problem, (name, (_, cause)) in zip(caught.value.problems, faults.items(), strict=True):
        assert name in problem
        assert cause in problem


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="no such file or folder"):
        load_corpus(tmp_path / "absent")
    with pytest.raises(InputError, match="holds no TUNA trials"):
        load_corpus(tmp_path)
    with pytest.raises(InputError, match="only 1 plural"):
        load_corpus(write_tree(tmp_path, {"a.xml": trial(details='CARDINALITY="2"')}))
