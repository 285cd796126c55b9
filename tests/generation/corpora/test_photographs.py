"""COCO, RefCOCO, parquet and sheets of regions. Only the first has met real files here."""

import json
import pickle
import shutil

import pyarrow
import pyarrow.parquet
import pytest
from pycocotools.coco import COCO

from refexp.errors import InputError
from refexp.files import pickles
from refexp.files.finding import MediaFolder
from refexp.generation import describe_items, load_corpus, score_systems, take_inventory
from support.photographs import (
    BOXES,
    TRIANGLE,
    encoded,
    instances,
    refs,
    scene_picture,
    write_coco,
    write_refcoco,
)


def test_the_real_coco_is_read_as_pycocotools_reads_it(shared_data):
    corpus, coco = load_corpus(shared_data / "coco"), COCO(shared_data / "coco/instances.json")
    assert [item.id for item in corpus.items] == list(map(str, coco.getAnnIds(iscrowd=False)))
    assert len(corpus.items) == 109
    for item in corpus.items:
        annotation = coco.anns[int(item.id)]
        image = coco.imgs[annotation["image_id"]]
        assert item.scene.photograph == (image["file_name"], (image["width"], image["height"]))
        assert list(item.scene.target.region.box) == annotation["bbox"]
        assert item.columns == (("category", coco.cats[annotation["category_id"]]["name"]),)
        assert {int(one.id) for one in item.scene.entities} == set(coco.getAnnIds(image["id"]))
        assert (corpus.pictures / image["file_name"]).is_file()
    assert take_inventory(corpus).scenes == len({item.scene.id for item in corpus.items})


def test_coco_as_it_is_downloaded(tmp_path):
    write_coco(tmp_path, 2, "val2017")
    (tmp_path / "annotations").mkdir()
    (tmp_path / "annotations/captions_val2017.json").write_text("{}", encoding="utf-8")
    file = (tmp_path / "instances.json").rename(tmp_path / "annotations/instances_val2017.json")
    for source in (tmp_path, file.parent, file):
        corpus = load_corpus(source)
        assert (len(corpus.items), corpus.pictures) == (6, tmp_path / "val2017")
    shutil.copy(file, file.with_name("instances_train2017.json"))
    with pytest.raises(InputError, match=r"both instances_train2017\.json and instances_val2017"):
        load_corpus(tmp_path)


def test_refcoco_names_items_by_ref_and_takes_its_sentences_as_references(tmp_path):
    folder = write_refcoco(tmp_path, 4)
    (folder / "refs(google).p").write_bytes(pickle.dumps(refs(1), protocol=2))
    corpus = load_corpus(folder, split="TESTA")
    assert [(item.id, item.scene.target.id) for item in corpus.items] == [
        ("101", "12"),
        ("103", "32"),
    ]
    assert [one.text for one in corpus.items[1].references] == ["Pink café cup 3!", "cup on table"]
    assert corpus.pictures == tmp_path / "images/mscoco/images/train2014"
    assert describe_items(corpus, ["human"])["human", "101"].phrase == "Pink café cup 1!"
    assert corpus.items[0].columns == (("category", "cup"), ("split", "testA"))
    assert len(load_corpus(folder / "refs(google).p").items) == 1
    with pytest.raises(InputError, match=r"no item has the split 'val'.*testA, train"):
        load_corpus(folder, split="val")

    zipped = shutil.make_archive(str(tmp_path / "refcoco"), "zip", tmp_path, "refcoco")
    assert load_corpus(zipped) == load_corpus(folder)
    (folder / "refs(unc).p").rename(folder / "refs(umd).p")  # as in RefCOCOg, where both are usual
    with pytest.raises(InputError, match=r"both refs\(google\)\.p and refs\(umd\)\.p"):
        load_corpus(folder)


def test_words_alone_are_not_scored_as_an_empty_set(tmp_path):
    rows = score_systems(load_corpus(write_refcoco(tmp_path, 5)), ["full-brevity", "human"]).rows
    assert [row.dice for row in rows] == [None] * 10


def test_a_pickle_from_python_2_has_bare_bytes_for_text(tmp_path):
    folder = write_refcoco(tmp_path, 1)
    (folder / "refs(unc).p").write_bytes(
        b"(lp1\n(dp2\nS'ref_id'\np3\nI7\nsS'ann_id'\nL12L\nsS'image_id'\nI1\nsS'split'\nS'val'\n"
        b"sS'sentences'\n(l(dS'raw'\nS'caf\\xc3\\xa9 cup'\nsasa."
    )
    (item,) = load_corpus(folder).items
    assert (item.id, item.split, item.references[0].text) == ("7", "val", "café cup")


DOUBLING = b"\x80\x02)" + b"2\x86" * 60  # a tuple that holds the last one twice, sixty times over


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"cos\nmkdir\n(S'ran'\ntR.", "asks to run 'os.mkdir', which was not done"),
        (DOUBLING + b".", "far more time or memory"),
        (b"\x80\x02}" + (DOUBLING[2:] + b"Ns") * 2 + b".", "far more time or memory"),
        (b"\x80\x02]q\x00h\x00a.", "not a whole pickle of plain data"),
        (pickle.dumps(refs(2))[:-30], "not a whole pickle of plain data"),
        (pickle.dumps([{"ref_id": 1}]), r"missing required field `ann_id` - at `\$\[0\]`"),
        (pickle.dumps(refs(3)), "ref 103: the instances file has no annotation 32"),
        (pickle.dumps(refs(1) * 2), "the same ref_id"),
    ],
    ids=["code", "memory", "time", "circle", "cut", "incomplete", "other file", "twice"],
)
def test_a_bad_pickle_is_refused_and_runs_nothing(content, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pickles, "LEAST_SECONDS", 2 if b"Ns" in content[-3:] else 60)
    folder = write_refcoco(tmp_path, 2)
    (folder / "refs(unc).p").write_bytes(content)
    with pytest.raises(InputError, match=rf"refs\(unc\)\.p.*{cause}"):
        load_corpus(folder)
    assert not (tmp_path / "ran").exists()


def spoilt(**changes):
    data = instances(2)
    data["annotations"][4] |= changes
    return json.dumps(data)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (spoilt(bbox=[1, 2, 3]), r"length 4.* - at `\$\.annotations\[4\]\.bbox`"),
        (spoilt(image_id=9), "annotation 21: there is no image 9"),
        (spoilt(id=11), "two annotations have the id 11"),
        (spoilt()[:-20], "not whole JSON"),
        ('{"images": [], "annotations": []}', "holds no region"),
        ('{"info": ' + "[" * 1_000_000, "(nested too deeply|not whole JSON)"),
    ],
    ids=["box", "image", "twice", "cut", "empty", "deep"],
)
def test_a_bad_instances_file_is_refused_with_the_place(text, cause, tmp_path):
    (tmp_path / "instances.json").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=rf"instances\.json.*{cause}"):
        load_corpus(tmp_path)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "instances.json").open("wb") as file:
        file.truncate(1_001_000_000)
    with pytest.raises(InputError, match="larger than the limit of 1000 MB"):
        load_corpus(tmp_path)


@pytest.mark.parametrize("zipped", [False, True])
def test_parquet_rows_of_one_photograph_are_one_scene(zipped, tmp_path):
    rows = [
        {
            "question_id": f"{n}{at}",
            "image": {"bytes": encoded(scene_picture(n)), "path": None},
            "question": "Describe the region.",
            "answer": [f"the {name}", "that one"],
            # The table's outline is only a corner of it, as where a thing has several parts.
            "segmentation": TRIANGLE if name == "dog" else [40.0, 150, 50, 150, 50, 160],
            "bbox": list(map(float, BOXES[name])),
            "iscrowd": 0,
            "file_name": f"COCO_train2014_{n:012}_{at}.jpg",
        }
        for n in range(1, 4)
        for at, name in enumerate(["table", "dog"])
    ]
    (tmp_path / "data").mkdir()
    for name, part in (("testA", rows[:4]), ("val", rows[4:])):
        file = tmp_path / f"data/{name}-00000-of-00001.parquet"
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(part), file, row_group_size=3)
    if zipped:
        corpus = load_corpus(shutil.make_archive(tmp_path / "sent", "zip", tmp_path, "data"))
    else:
        corpus = load_corpus(tmp_path)
    assert [item.split for item in corpus.items] == ["testA"] * 4 + ["val"] * 2
    table, dog = corpus.items[2:4]
    assert (table.id, dog.references[0].text) == ("20", "the dog")
    assert (table.scene.id, table.scene.distractors) == (dog.scene.id, (dog.scene.target,))
    assert table.scene.target.region.segmentation is None
    assert json.loads(dog.scene.target.region.segmentation) == TRIANGLE
    names = {item.scene.photograph.file: item.id[0] for item in corpus.items}
    names["testA-00000-of-00001.parquet, row 4"] = "2"  # in the second group of rows
    found = dict(MediaFolder(corpus.pictures).read(names))
    assert found == {name: encoded(scene_picture(int(n))) for name, n in names.items()}
    assert len(load_corpus(file).items) == 2

    pyarrow.parquet.write_table(
        pyarrow.Table.from_pylist([rows[0], rows[0] | {"answer": ["it"]}]), file
    )
    assert [one.text for one in load_corpus(file).items[0].references] == [
        "the table",
        "that one",
        "it",
    ]
    with pytest.raises(InputError, match="row 1: 10 is in the split testA too"):
        load_corpus(tmp_path)

    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"val-00000-of-00001\.parquet: cannot be read as parquet"):
        load_corpus(tmp_path)


def test_a_sheet_of_regions_as_people_type_it(tmp_path):
    (tmp_path / "Regions.csv").write_text(
        "My regions\n\nItem;Image;X;Y;Width;Height;Mask;Reference;Category;Hard\n"
        "Cup;pictures\\a.png;100,5;170;40;40;;the pink one;Cup;yes\n"
        "cup;pictures\\a.png;100,5;170;40;40;;small thing;;\n"
        ";pictures/A.png;40;150;200;100;;;table;\n"
        "dog;b.png;;;;;masks/b.png;;;no\n",
        encoding="utf-8",
    )
    cup, dog = load_corpus(tmp_path).items
    assert (cup.id, cup.scene.target.region.box) == ("Cup", (100.5, 170, 40, 40))
    assert [one.text for one in cup.references] == ["the pink one", "small thing"]
    assert [other.id for other in cup.scene.distractors] == ["row 6"]
    assert cup.columns == (("category", "Cup"), ("Hard", "yes"))
    assert (dog.scene.distractors, dog.scene.target.region.mask_picture) == ((), "masks/b.png")


def test_every_faulty_region_is_named_at_once(tmp_path):
    rows = ["item,image,x,y,width,height", "a,a.png,1,1,5,5", "a,a.png,2,1,5,5", "b,,1,1,5,5"]
    file = tmp_path / "any name.csv"
    file.write_text("\n".join([*rows, "c,a.png,1,1,0,5", "d,a.png,,1,5,5"]), encoding="utf-8")
    with pytest.raises(InputError) as caught:
        load_corpus(file)
    assert [problem.partition(", row ")[2][:24] for problem in caught.value.problems] == [
        "3: 'a' is another region",
        "4: 'image' is empty. Fil",
        "5: give x and y, and a w",
        "6: give x and y, and a w",
    ]


def test_a_picture_is_found_by_its_folders_and_never_outside(tmp_path):
    for name in ("in/x/a/1.png", "in/x/b/1.png", "in/x/masks/2.png", "in/x/images/2.PNG", "3.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(name.encode())
    folder = MediaFolder(tmp_path / "in")
    assert dict(folder.read(["C:\\data\\B\\1.png", "2.png"])) == {
        "2.png": b"in/x/images/2.PNG",
        "C:\\data\\B\\1.png": b"in/x/b/1.png",
    }
    assert not any(map(folder.has, ["../3.png", str(tmp_path / "3.png"), "x" * 5000 + ".png"]))
    with pytest.raises(InputError, match=r"'1\.png' could be .*a/1\.png or .*b/1\.png"):
        folder.has("1.png")


def test_each_speaker_of_a_region_makes_an_item_with_their_own_condition(tmp_path):
    (tmp_path / "regions.csv").write_text(
        "item,image,x,y,width,height,reference,speaker,condition\n"
        "cup,a.png,1,1,5,5,,,\n"
        "cup,a.png,1,1,5,5,the cup,P1,brief\n"
        "cup,a.png,1,1,5,5,the pink cup,P2,full\n"
        "cup,a.png,1,1,5,5,that cup,P3,Brief\n"
        "dog,a.png,9,9,5,5,,,\n",
        encoding="utf-8",
    )
    items = load_corpus(tmp_path).items
    assert [(item.id, item.speaker, item.condition, item.texts) for item in items] == [
        ("cup/p1", "p1", "brief", ["the cup"]),
        ("cup/p2", "p2", "full", ["the pink cup"]),
        ("cup/p3", "p3", "brief", ["that cup"]),
        ("dog", None, None, []),
    ]
    assert [entity.id for entity in items[-1].scene.distractors] == ["cup"]
