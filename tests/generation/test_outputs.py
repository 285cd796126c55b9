import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from refexp.errors import InputError
from refexp.generation import (
    Corpus,
    Description,
    Landmark,
    Property,
    Reference,
    describe_items,
    format_description,
    load_corpus,
    parse_description,
    read_system_outputs,
    score,
)
from refexp.generation.outputs import write_challenge_xml
from support.corpus_files import SAID, write_tree, write_zip
from support.scenes import item_of, props, scene_of

SCENE = scene_of("type=desk colour=grey hasLid=1", "type=fan colour=red hasLid=0")
CORPUS = Corpus("two", (item_of(SCENE, id="s1t1"), item_of(SCENE, id="s2t1")))
GREY_DESK = Description(props("type=desk colour=grey"))

WORDS = st.text("ab %=:;,|(){}[]'\"é-", min_size=1).map(lambda text: " ".join(text.split()) or "a")
ATTRIBUTES = st.frozensets(st.builds(Property, WORDS, WORDS), max_size=3)
DESCRIPTIONS = st.recursive(
    st.builds(Description, ATTRIBUTES),
    lambda inner: st.builds(
        Description, ATTRIBUTES, st.lists(st.builds(Landmark, WORDS, inner), max_size=2).map(tuple)
    ),
    max_leaves=4,
)


def read(path):
    return {system.name: system.descriptions for system in read_system_outputs(path, CORPUS)}


def read_csv(tmp_path, text):
    return read(write_tree(tmp_path, {"out.csv": text}) / "out.csv")


@given(DESCRIPTIONS)
def test_a_description_survives_its_notation(description):
    assert parse_description(format_description(description)) == description


@given(st.text("ab =:;,(){}'%\n"))
def test_any_text_is_read_or_refused(text):
    with suppress(InputError):
        description = parse_description(text)
        assert len(description.attributes) <= text.count("=") + text.count(":")


@pytest.mark.parametrize(
    "cell",
    [
        "colour=grey; type=desk",
        "type=desk colour=grey",
        "{TYPE:desk, COLOUR:Gray}",
        "{'type': 'desk', 'colour': 'grey'}",
        " type = desk |colour= grey; ",
    ],
)
def test_attribute_sets_as_people_type_them(tmp_path, cell):
    text = f'system,item,attributes\nmine,s1t1,"{cell}"'
    assert read_csv(tmp_path, text) == {"mine": {"s1t1": GREY_DESK}}


def test_a_dutch_excel_file(tmp_path):
    text = "Mijn uitvoer\r\n\r\nSystem;Item;Phrase\r\nLLM;S1T1; dat  éne bureau\r\nllm;s2t1;dát\r\n"
    assert read_csv(tmp_path, text.encode("cp1252")) == {
        "LLM": {"s1t1": Description(phrase="dat éne bureau"), "s2t1": Description(phrase="dát")}
    }


def test_xlsx_and_a_scene_standing_for_its_items(tmp_path):
    book = Workbook()
    book.active.append(["system", "item", "attributes"])
    book.active.append(["mine", SCENE.id, "haslid=TRUE"])
    book.save(tmp_path / "out.xlsx")
    lid = Description(props("hasLid=1"))
    assert read(tmp_path / "out.xlsx") == {"mine": {"s1t1": lid, "s2t1": lid}}


@pytest.mark.parametrize("write", [write_tree, write_zip])
def test_challenge_submissions(tmp_path, write):
    files = {
        "s1t1.xml": f"<DESCRIPTION>{SAID}</DESCRIPTION>",
        "b.xml": '<TRIAL ID="s2t1"><WORD-STRING>the desk</WORD-STRING></TRIAL>',
    }
    path = write(tmp_path / ("team" if write is write_tree else "team.zip"), files)
    assert read(path) == {"team": {"s1t1": GREY_DESK, "s2t1": Description(phrase="the desk")}}


def test_every_faulty_row_is_named_at_once(tmp_path):
    faults = {
        "a,s1t1,type=fan": "already has another output",
        "a,s3t1,type=desk": "no item 's3t1'",
        "a,s2t1,color=grey": "Did you mean 'colour'?",
        "a,s2t1,colour=gery": "Did you mean 'grey'?",
        "a,s2t1,the grey desk": "Write name=value",
        "a,s2t1,next-to(type=fan": "not closed",
        "a,s2t1," + "next-to(" * 5000: "nest deeper",
        ",s2t1,type=desk": "no name",
    }
    with pytest.raises(InputError) as caught:
        read_csv(tmp_path, "\n".join(["system,item,attributes", "a,s1t1,type=desk", *faults]))
    for row, (problem, cause) in enumerate(
        zip(caught.value.problems, faults.values(), strict=True), 3
    ):
        assert f"out.csv, row {row}: " in problem
        assert cause in problem


def test_an_item_without_output_is_never_skipped_silently(tmp_path):
    path = write_tree(tmp_path, {"out.csv": "system,item,phrase\nmine,s1t1,it"}) / "out.csv"
    (system,) = read_system_outputs(path, CORPUS)
    assert [system.can_describe(item) for item in CORPUS.items] == [True, False]
    with pytest.raises(InputError, match="mine has no output for the item s2t1"):
        describe_items(CORPUS, [system])


@pytest.mark.parametrize(
    "cell", ["#N/A", "#REF!", "#NAME?", "#DIV/0!", "#VERW!", "#N/B", "Err:502", "nan", "NA", "None"]
)
def test_a_missing_value_is_not_a_phrase(tmp_path, cell):
    with pytest.raises(InputError, match=r"row 3: .* is not a phrase"):
        read_csv(tmp_path, f"system,item,phrase\na,s1t1,nan bread #2\na,s2t1,{cell}")


@pytest.mark.parametrize("write", [write_tree, write_zip])
def test_a_folder_of_several_submissions(tmp_path, write):
    said = f"<DESCRIPTION>{SAID}</DESCRIPTION>"
    parts = ("furniture/s1t1.xml", "people/s2t1.xml")
    files = {f"2007/{team}/{part}": said for team in ("one", "two") for part in parts} | {
        "2007/three.xml": "<S>"
        + "".join(f'<TRIAL ID="s{n}t1">{said}</TRIAL>' for n in "12")
        + "</S>",
        "2007/four.csv": "system,item,phrase\nfour,s1t1,it",
        "2007/one/scores.csv": "dice\n0.5",
        "readme.txt": "Thanks!",
    }
    both = dict.fromkeys(["s1t1", "s2t1"], GREY_DESK)
    assert read(write(tmp_path / ("all" if write is write_tree else "all.zip"), files)) == {
        **dict.fromkeys(["one", "two", "three"], both),
        "four": {"s1t1": Description(phrase="it")},
    }


def test_the_subfolders_of_one_submission_are_one_system(tmp_path):
    said = f"<DESCRIPTION>{SAID}</DESCRIPTION>"
    team = write_tree(tmp_path / "team", {"furniture/s1t1.xml": said, "people/s2t1.xml": said})
    assert list(read(team)) == ["team"]


RECORDS = [{"ref_id": "s1t1", "sent": "the café"}, {"ref_id": "s2t1", "sent": None}]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"predictions": RECORDS, "splits": ["val"]}, indent=1),
        json.dumps(RECORDS, ensure_ascii=False),
        "\r\n\r\n".join(map(json.dumps, RECORDS)),
        json.dumps({"s1t1": "the café", "S2T1": " "}),
        '{"id": "s1t1", "text": "the café\\ud83d", "p": NaN}\r{"id": "s2t1", "text": NaN}',
        '[{"Item": "s1t1", "Caption": "the café"}, {"Item": "s2t1", "Caption": ""}]',
    ],
    ids=["toolkit", "list", "lines", "mapping", "NaN", "other names"],
)
def test_json_as_programs_write_it(text, tmp_path):
    (tmp_path / "mine.json").write_text(text, encoding="utf-8-sig")
    (system,) = read_system_outputs(tmp_path / "mine.json", CORPUS)
    assert system.name == "mine"
    assert system.descriptions == {
        "s1t1": Description(phrase="the café"),
        "s2t1": Description(phrase="", failed=True),
    }


def test_json_files_of_one_name_are_called_after_their_folders(tmp_path):
    files = dict.fromkeys(["a/out.json", "b/out.json", "c.jsonl"], json.dumps(RECORDS))
    systems = read_system_outputs(write_tree(tmp_path, files), CORPUS)
    assert [system.name for system in systems] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"item": "s1t1", "phrase": "it"}\n{"item": "s2t1", ', "line 2: this is not whole JSON"),
        ('[{"item": "s1t1", "words": "it"}]', "record 1: no phrase. Call it one of"),
        ('[{"item": "s1t1", "phrase": ["it", "that"]}]', "'phrase' must be one text"),
        ('["it"]', "record 1: this should be like"),
        ("7", "holds no list of outputs"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_bad_json_is_refused_with_the_place(text, cause, tmp_path):
    with pytest.raises(InputError, match=rf"out\.json.*{cause}"):
        read_system_outputs(write_tree(tmp_path, {"out.json": text}) / "out.json", CORPUS)


def test_an_empty_output_among_attribute_sets_scores_nothing(tmp_path):
    rows = "system,item,attributes\na,s1t1,type=desk\na,s2t1,\n"
    (system,) = read_system_outputs(write_tree(tmp_path, {"o.csv": rows}) / "o.csv", CORPUS)
    said = (Reference(frozenset({Property("type", "desk")})),)
    scores = score(system.descriptions["s2t1"], replace(CORPUS.items[1], references=said))
    assert (scores.dice, scores.unique) == (0, False)


def test_a_phrase_loses_a_terminals_colours_and_gets_composed_accents(tmp_path):
    path = tmp_path / "mine.json"
    path.write_text(json.dumps({"s1t1": "\x1b[1;32mthe cafe\u0301\x1b[0m\x07 desk"}))
    assert read(path) == {"mine": {"s1t1": Description(phrase="the café desk")}}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], derandomize=True)
@given(*[st.text(st.sampled_from("ae <&\0\1\x1b\n\x85\u0301\ud800\uffff"), max_size=6)] * 2)
def test_whatever_is_read_from_json_can_be_written_as_xml_and_read_again(tmp_path, system, phrase):
    path, copy = tmp_path / "mine.json", tmp_path / "copy.xml"
    path.write_text(json.dumps({"system": f"s{system}", "item": "s1t1", "phrase": f"a {phrase}"}))
    ((name, said),) = read(path).items()
    write_challenge_xml(copy, [(name, "s1t1", said["s1t1"])])
    assert read(copy) == {name: said}


def test_a_regions_name_stands_for_the_items_of_all_its_speakers(tmp_path):
    (tmp_path / "regions.csv").write_text(
        "item,image,x,y,width,height,reference,speaker\n"
        "cup,a.png,1,1,5,5,the cup,P1\n"
        "cup,a.png,1,1,5,5,the pink cup,P2\n"
        "dog,a.png,9,9,5,5,the dog,P1\n"
    )
    (tmp_path / "mine.csv").write_text("system,item,phrase\nmine,cup,a cup\n")
    (mine,) = read_system_outputs(tmp_path / "mine.csv", load_corpus(tmp_path / "regions.csv"))
    assert set(mine.descriptions) == {"cup/p1", "cup/p2"}
