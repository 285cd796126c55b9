import csv
import io
from contextlib import suppress

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from refexp.errors import InputError
from refexp.generation import is_materials, materials_path, read_materials
from refexp.generation.notation import parse_description
from refexp.generation.scene import Relation
from refexp.realiser import Realiser, can_draw, checked_picture, languages
from support.materials import ENTITIES, SCENES, TABLEWARE, write_materials
from support.phrases import problems_of

RELATIONS = "scene,entity,relation,other\none,mug,left-of,pot\n"
REFERENCES = "scene,attributes,text\none,type=teapot; litres=1.5,the big pot\none,colour=blue,\n"


def attributes(text):
    return parse_description(text).attributes


def with_grid(size):
    return SCENES.replace("\n", f",{size}\n").replace(size, "grid", 1)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "kitchen"


def test_sheets_become_scenes(folder):
    corpus = read_materials(write_materials(folder))
    one, two = (item.scene for item in corpus.items)
    assert [item.id for item in corpus.items] == ["one", "two"]
    assert (one.domain, one.columns, one.rows) == ("kitchen", 3, 2)
    assert one.target.properties == attributes(
        "type=teapot colour=blue litres=1.5 has-lid=1 x-dimension=2 y-dimension=1"
    )
    assert [entity.id for entity in one.distractors] == ["mug"]
    assert two.target.value("has-lid") is None
    assert (corpus.pictures, corpus.lexicons, corpus.oddities) == (None, (), ())


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_dutch_excel_gives_the_same_scenes(tmp_path, encoding):
    entities = (
        "Mijn servies;;;;;\r\n;;;;;\r\n Entity ;TYPE;Colour;Litres;Has_Lid;Notes\r\n"
        "Mug ;mug;Crème;0,50;ONWAAR;nieuw\r\n;;;;;\r\nPOT;Teapot;blue ;1,5;WAAR;\r\n"
        "bowl;bowl;Blue;1,0;;\r\n"
    )
    scenes = (
        "Scene;Entity;Target;Column;Row\r\n"
        "One;mug;nee;1,0;1\r\nTWO;Bowl;X;3;2\r\none;pot;ja;2;1\r\ntwo;mug;0;1;2,00\r\n"
    )
    dutch = write_materials(tmp_path / "a" / "kitchen", encoding, entities=entities, scenes=scenes)
    assert read_materials(dutch) == read_materials(write_materials(tmp_path / "kitchen"))


def test_a_workbook_gives_the_same_scenes(folder):
    clean = read_materials(write_materials(folder))
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(SCENES)):
        book.active.append([int(cell) if cell.isdigit() else cell or None for cell in row])
    book.save(folder / "Scenes.XLSX")
    assert "Keep one of them" in problems_of(read_materials, folder)[0]
    (folder / "scenes.csv").unlink()
    assert read_materials(folder) == clean


def test_a_scene_may_state_its_grid_and_domain_and_leave_out_positions(folder):
    scenes = "scene,entity,target,grid,domain\na,mug,x,7 X 1,Cups\na,pot,,,\nb,mug,x,,\nb,pot,,,\n"
    a, b = (item.scene for item in read_materials(write_materials(folder, scenes=scenes)).items)
    assert (a.columns, a.rows, a.domain, a.target.cell) == (7, 1, "cups", None)
    assert (b.columns, b.rows, b.domain) == (2, 1, "kitchen")


def test_the_same_things_in_other_cells_are_one_scene_with_two_items(folder):
    scenes = SCENES + "three,pot,x,1,2\nthree,mug,,3,2\nfour,pot,,1,2\nfour,mug,x,3,2\n"
    items = read_materials(write_materials(folder, scenes=scenes)).items
    assert [item.id for item in items] == ["one", "two", "three", "four"]
    assert [item.scene.id for item in items] == ["one", "two", "one", "four"]


def test_relations_gain_their_converse_and_tell_copies_apart(folder):
    scenes = SCENES + "one,mug,,3,1\n"
    relations = "scene,entity,relation,other\none,mug#2,Right of,pot\none,pot,fills,mug#1\n"
    scene = (
        read_materials(write_materials(folder, scenes=scenes, relations=relations)).items[0].scene
    )
    assert {entity.id: entity.relations for entity in scene.entities} == {
        "pot": {Relation("left-of", "mug#2"), Relation("fills", "mug#1")},
        "mug#1": set(),
        "mug#2": {Relation("right-of", "pot")},
    }


def test_references_belong_to_their_scene(folder):
    one, two = read_materials(write_materials(folder, references=REFERENCES)).items
    assert [(r.attributes, r.text) for r in one.references] == [
        (attributes("type=teapot litres=1.5"), "the big pot"),
        (attributes("colour=blue"), None),
    ]
    assert two.references == ()


def test_each_named_speaker_gets_an_item(folder):
    references = "scene,speaker,attributes,language\none,A,colour=blue,NL\none,B,type=teapot,\n"
    corpus = read_materials(write_materials(folder, references=references))
    assert [(i.id, i.speaker) for i in corpus.items] == [
        ("one/a", "a"),
        ("one/b", "b"),
        ("two", None),
    ]
    assert corpus.language == "nl"


def test_pictures_are_found_by_column_or_by_the_entitys_name(folder):
    write_materials(folder, entities="entity,picture\nmug,\npot,C:\\fotos\\THEE.jpg\nbowl,mug\n")
    (folder / "Pictures").mkdir()
    for name in ("Mug.PNG", "thee.jpg", "._Mug.PNG"):
        (folder / "Pictures" / name).touch()
    corpus = read_materials(folder)
    assert corpus.pictures == folder / "Pictures"
    assert [e.picture for e in corpus.items[0].scene.entities] == ["thee.jpg", "Mug.PNG"]
    (folder / "Pictures" / "mug.svg").touch()
    (folder / "Pictures" / "thee.jpg").rename(folder / "Pictures" / "the.jpg")
    twice, absent, _ = problems_of(read_materials, folder)
    assert "Mug.PNG and mug.svg both fit" in twice
    assert "row 3, column 'picture'" in absent
    assert "Did you mean 'the.jpg'?" in absent


def test_own_scenes_of_people_can_be_drawn(folder):
    header = (
        "entity,type,age,orientation,HAIRCOLOUR,hashair,hasBeard,hasGlasses,hasShirt,hasSuit,hasTie"
    )
    rows = [f"{name},person,old,left,light,yes,no,no,yes,no,no" for name in ("mug", "pot", "bowl")]
    corpus = read_materials(write_materials(folder, entities="\n".join([header, *rows])))
    assert can_draw(corpus.items[0].scene.target)


@pytest.mark.parametrize(
    ("sheet", "old", "new", "place", "message"),
    [
        ("entities", "bowl,bowl", "MUG,bowl", "row 4, column 'entity'", "already in row 2"),
        ("entities", "crème", "other", "row 2, column 'colour'", "cannot be said"),
        ("entities", "crème", '"red, blue"', "row 2, column 'colour'", "must be one value"),
        ("entities", "litres", "row", "column 'row'", "belong in the scenes sheet"),
        ("entities", "litres", "image", "column 'image'", "'picture'"),
        ("scenes", "one,pot", "one,pott", "row 3, column 'entity'", "Did you mean 'pot'?"),
        ("scenes", "two,mug", ",mug", "row 5, column 'scene'", "is empty"),
        ("scenes", "one,mug", "onne,mug", "row 2, column 'scene'", "Did you mean 'one'?"),
        ("scenes", "pot,x", "pot,", "row 2, column 'target'", "has no target"),
        ("scenes", "one,mug,", "one,mug,x", "row 3, column 'target'", "already has a target"),
        ("scenes", "one,mug,", "one,mug,?", "row 2, column 'target'", "is unclear"),
        ("scenes", "x,2,1", "x,1,1", "row 3, column 'column'", "in this same cell"),
        ("scenes", "x,2,1", "x,2,", "row 3, column 'row'", "all of a scene's entities"),
        ("scenes", "x,2,1", "x,0,1", "row 3, column 'column'", "not a whole number"),
        ("scenes", "x,2,1", "x,2.5,1", "row 3, column 'column'", "not a whole number"),
        ("scenes", "column,row", "colum,row", "column 'colum'", "Did you mean 'column'?"),
        ("scenes", SCENES, with_grid("1x3"), "row 2", "does not fit"),
        ("scenes", SCENES, with_grid("big"), "row 2", "no grid size"),
        ("relations", "left-of", "right-of", "row 2, column 'relation'", "by their positions"),
        ("relations", ",pot", ",bowl", "row 2, column 'other'", "not in scene 'one'"),
        ("relations", ",pot", ",mug", "row 2, column 'other'", "the entity itself"),
        ("references", "=blue", "(blue", "row 3, column 'attributes'", "cannot read"),
        ("references", "colour=blue", "blue", "row 3, column 'attributes'", "name=value"),
    ],
)
def test_a_fault_is_named_with_its_file_row_and_column(folder, sheet, old, new, place, message):
    sheets = {
        "entities": ENTITIES,
        "scenes": SCENES,
        "relations": RELATIONS,
        "references": REFERENCES,
    }
    write_materials(folder, **sheets | {sheet: sheets[sheet].replace(old, new)})
    start = f"{folder / sheet}.csv, {place}"
    problems = problems_of(read_materials, folder)
    assert any(problem.startswith(start) and message in problem for problem in problems), problems


def test_a_listed_relation_needs_no_positions(folder):
    write_materials(
        folder, scenes="scene,entity,target\none,mug,x\none,pot,\n", relations=RELATIONS
    )
    assert read_materials(folder).items[0].scene.target.relations


def test_a_value_that_no_entity_has_is_an_oddity(folder):
    write_materials(folder, references="scene,attributes\none,colour=bleu; on(type=mug)\n")
    assert read_materials(folder).oddities == (
        "No entity has 'colour=bleu', which 1 reference(s) say. Did you mean 'colour=blue'?",
        "No entity has 'on', which 1 reference(s) say.",
    )


def test_faults_in_several_sheets_come_at_once(folder):
    write_materials(
        folder,
        entities=ENTITIES + "mug,mug,,,\n",
        scenes=SCENES.replace("bowl", "bolw"),
        references=REFERENCES.replace("one,c", "three,c"),
    )
    assert len(problems_of(read_materials, folder)) == 3


def test_a_misspelt_file_name_is_pointed_out(folder):
    write_materials(folder, refrences=REFERENCES, phrases="system,item,phrase\n")
    (oddity,) = read_materials(folder).oddities
    assert oddity == "refrences.csv was not read. Did you mean 'references.csv'?"
    (folder / "scenes.csv").rename(folder / "scene.csv")
    assert is_materials(folder)
    assert not is_materials(folder.parent)
    assert "Did you mean 'scene.csv'?" in problems_of(read_materials, folder)[0]


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("my set/Scenes.xlsx", "Scenes.xlsx"),
        ("..\\..\\lexicon-de.toml", "lexicon-de.toml"),
        ("/etc/mug.PNG", "pictures/mug.PNG"),
        ("__MACOSX/._mug.png", None),
        ("~$scenes.xlsx", None),
        ("nul.csv", None),
        ("scenes.csv:other.csv", None),
        ("run.py", None),
        ("..", None),
    ],
)
def test_an_uploaded_file_has_one_place_inside_the_folder(name, place):
    found = materials_path(name)
    assert (found and str(found)) == place


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=80)
@given(st.data())
def test_damaged_sheets_give_sound_scenes_or_a_message(folder, data):
    sheets = {
        "entities": ENTITIES,
        "scenes": SCENES,
        "relations": RELATIONS,
        "references": REFERENCES,
    }
    name = data.draw(st.sampled_from(sorted(sheets)))
    at = data.draw(st.integers(0, len(sheets[name])))
    insert = data.draw(st.text(',;"\n=(#x09²٣ ', max_size=3))
    sheets[name] = sheets[name][:at] + insert + sheets[name][at + data.draw(st.integers(0, 30)) :]
    with suppress(InputError):
        for item in read_materials(write_materials(folder, **sheets)).items:
            cells = [entity.cell for entity in item.scene.entities if entity.cell]
            assert item.scene.distractors
            assert len(set(cells)) == len(cells)
            assert all(x <= item.scene.columns and y <= item.scene.rows for x, y in cells)


def test_the_example_has_every_picture_and_every_word_in_three_languages():
    corpus = read_materials(TABLEWARE)
    assert {(item.scene.columns, item.scene.rows) for item in corpus.items} == {(4, 2)}
    assert (len(corpus.items), corpus.oddities) == (18, ())
    assert languages(corpus.lexicons) == ["en", "nl", "de"]
    realisers = [Realiser.load(code, corpus.lexicons) for code in languages(corpus.lexicons)]
    for scene in (item.scene for item in corpus.items):
        for entity in scene.entities:
            assert not any(each.missing_words(entity.properties, scene) for each in realisers)
    for picture in corpus.pictures.iterdir():
        assert checked_picture(picture.name, picture.read_bytes()).suffix == ".svg"


def test_a_second_version_of_a_sheet_is_named_as_unread(tmp_path):
    corpus = read_materials(write_materials(tmp_path, **{"scenes (1)": "x"}))
    assert corpus.oddities == ("scenes (1).csv was not read. scenes.csv is the one in use.",)


def test_other_columns_of_a_scene_are_kept_and_references_may_be_words_alone(folder):
    scenes = "scene,entity,target,Difficulty\none,pot,x,hard\none,mug,,\n"
    write_materials(folder, scenes=scenes, references="scene,text\none,the  big pot\n")
    (item,) = read_materials(folder).items
    assert item.columns == (("Difficulty", "hard"),)
    assert ([said.text for said in item.references], item.annotated) == (["the big pot"], ())
    write_materials(folder, scenes=scenes.replace("Difficulty", "domian"))
    with pytest.raises(InputError, match="Did you mean 'domain'"):
        read_materials(folder)


def test_a_condition_in_another_letter_case_is_the_same_condition(tmp_path):
    references = "scene,text,condition\none,the pot,-LOC\ntwo,the bowl,-loc\n"
    corpus = read_materials(write_materials(tmp_path, references=references))
    assert [item.condition for item in corpus.items] == ["-LOC", "-LOC"]
