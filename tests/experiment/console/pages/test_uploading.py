"""Files that come through the console."""

import html
import json
import re

import pytest
from PIL import Image

from refexp.experiment import check, prepare
from refexp.experiment.console import uploads
from refexp.experiment.console.catalogue import take_catalogue
from refexp.experiment.console.pages import access
from refexp.experiment.settings.studyfile import edit_settings
from refexp.files.finding import MediaFolder
from refexp.generation import load_corpus
from support.console import log_in_as_announced, shown_numbers, words_of
from support.corpus_files import trial, unflagged_zip, write_zip
from support.forked import ForkedServer
from support.materials import ENTITIES, SCENES, TABLEWARE
from support.photographs import BOXES, ROOMS, SIZE, encoded, scene_picture, write_refcoco

SHEETS = {"entities.csv": ENTITIES.encode(), "scenes.csv": SCENES.encode()}


def uploaded(console):
    folder = console.study.folder / "uploads"
    return sorted(f.relative_to(folder).as_posix() for f in folder.rglob("*") if f.is_file())


def zipped(tmp_path, files):
    return write_zip(tmp_path / "made.zip", files).read_bytes()


def test_no_name_leads_outside_the_uploads(console, tmp_path):
    folder = console.study.folder
    inner = {
        "C:\\x\\relations.csv": "a",
        "../../out.csv": "a",
        "/abs/lexicon.toml": "b",
        "run.py": "c",
    }
    names = ["../../study.toml.txt", "/x/a.png", "evil.py", "page.html", "con.csv", ".x.csv"]
    files = dict.fromkeys([*names, f"{'n' * 300}.csv"], b"x") | {"p.zip": zipped(tmp_path, inner)}
    before = {file for file in tmp_path.rglob("*") if file.is_file()}
    said = console.upload("materials/materials", files)
    assert "Not used: evil.py, page.html, con.csv, nnn" in said
    assert uploaded(console) == [
        f"materials/{name}" for name in ("lexicon.toml", "pictures/a.png", "relations.csv")
    ]
    new = {file for file in tmp_path.rglob("*") if file.is_file()} - before
    assert all(file.is_relative_to(folder / "uploads") for file in new)

    console.post("materials/materials/remove", name="../../consent.md", follow=False)
    assert (folder / "consent.md").exists()
    assert console.study.settings.corpus == "builtin"  # those files are no corpus


def test_a_file_replaces_its_namesake_and_removing_all_restores_the_builtin_scenes(console):
    console.upload("materials/materials", SHEETS)
    console.upload("materials/materials", {"Scenes.CSV": b"scene,entity,target\none,mgu,x\n"})
    assert uploaded(console) == ["materials/Scenes.CSV", "materials/entities.csv"]
    page = words_of(console.settled("materials"))
    assert "Scenes.CSV, row 2" in page
    assert "uploads/" not in page
    assert "Did you mean 'mug'?" in page
    assert str(console.study.folder) not in page

    console.post("materials/materials/remove", name="", follow=False)
    assert (uploaded(console), console.study.settings.corpus) == ([], "builtin")


def test_a_tuna_zip_is_kept_whole_and_stands_alone(console, tmp_path):
    package = zipped(tmp_path, {"a/1.xml": trial("s1t1"), "b/1.xml": trial("s2t1")})
    console.upload("materials/materials", {"tuna.zip": package})
    assert console.study.settings.corpus == "uploads/materials/tuna.zip"
    assert "cannot be combined" in console.upload("materials/materials", SHEETS)
    assert uploaded(console) == ["materials/tuna.zip"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "Choose sheets called entities"),
        ({"notes.docx": b"x"}, "notes.docx: this cannot be used here"),
        ({"a/x.png": b"1", "b/X.png": b"2"}, "Two different files are called X.png"),
        ({"cut.zip": b"PK\x03\x04"}, " cut.zip: it is damaged"),
        ({"bomb.zip": {"entities.csv": b"0" * 20_000_000}}, " bomb.zip: it unpacks to 20 MB"),
        ({"many.zip": {f"{n}.png": b"" for n in range(11)}}, "An upload is limited to"),
    ],
)
def test_a_refused_upload_leaves_nothing(console, tmp_path, monkeypatch, files, message):
    monkeypatch.setattr(uploads, "MOST_UPLOAD_FILES", 10)
    files = {n: zipped(tmp_path, c) if isinstance(c, dict) else c for n, c in files.items()}
    before = sorted(console.study.folder.iterdir())
    assert message in console.upload("materials/materials", files)
    assert sorted(console.study.folder.iterdir()) == before


def test_size_limits(console, monkeypatch):
    assert console.post("texts", text="x" * 600_000).status_code == 413
    assert "Uploaded 1 file." in console.upload("materials/outputs", {"a.csv": b"x" * 600_000})
    monkeypatch.setattr(access, "MOST_UPLOAD_BYTES", 1000)
    assert console.post("materials/outputs", padding="x" * 2000).status_code == 413


def test_a_script_in_a_picture_never_reaches_a_browser(console):
    files = {file.name: file.read_bytes() for file in TABLEWARE.rglob("*.*")}
    files["mug-blue-dots.svg"] = (
        b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><script>alert(1)</script></svg>'
    )
    console.upload("materials/materials", files)
    (unbuilt, *_) = check(console.study)
    assert unbuilt.topic == "unbuilt"
    assert "mug-blue-dots.svg" in unbuilt.cases[0]
    for address in ("/uploads/materials/pictures/", "/admin/results/report/../../../uploads/"):
        assert console.client.get(f"{address}mug-blue-dots.svg").status_code == 404


def test_outputs_and_a_translation_enter_and_leave_the_study_file(console):
    console.upload("materials/outputs", {"mine.csv": b"system,item,phrase\n"})
    console.upload("materials/translation", {"de.toml": (TABLEWARE / "texts-de.toml").read_bytes()})
    settings = console.study.settings
    assert settings.outputs == ["uploads/outputs/mine.csv"]
    assert settings.translation == "uploads/translation/de.toml"
    assert "Beschreibung" in console.study.texts()["instructions"]

    console.post("materials/outputs/remove", name=settings.outputs[0], follow=False)
    console.post("materials/translation/remove", name=settings.translation, follow=False)
    settings = console.study.settings
    assert (settings.outputs, settings.translation, uploaded(console)) == ([], "", [])
    assert "description" in console.study.texts()["instructions"]


def rows(system, items, phrase="it"):
    return ("system,item,phrase\n" + "".join(f"{system},{i},{phrase}\n" for i in items)).encode()


@pytest.mark.parametrize("name", ["scenes (1).csv", "Copy of scenes.csv", "scenes_v2.tsv"])
def test_a_mended_sheet_takes_the_old_ones_place(console, name):
    console.upload("materials/materials", SHEETS)
    said = console.upload("materials/materials", {name: SCENES.replace("two", "three").encode()})
    assert f"{name} takes the place of scenes.csv." in said
    corpus = load_corpus(console.study.folder / console.study.settings.corpus)
    assert [item.id for item in corpus.items] == ["one", "three"]
    assert len(uploaded(console)) == 2


def test_a_picture_that_was_downloaded_twice_replaces_the_first(console):
    console.upload("materials/materials", {"mug.png": b"old"})
    said = console.upload("materials/materials", {"mug (1).png": b"new", "pot (1).png": b"pot"})
    assert "mug (1).png takes the place of mug.png." in said
    assert uploaded(console) == ["materials/pictures/mug.png", "materials/pictures/pot (1).png"]
    assert (console.study.folder / "uploads/materials/pictures/mug.png").read_bytes() == b"new"


def test_a_sheet_that_would_not_be_read_is_not_called_uploaded(console):
    said = console.upload("materials/materials", SHEETS | {"scenes-old.csv": b"x"})
    assert "Not used: scenes-old.csv" in said
    assert "Uploaded" not in console.upload("materials/materials", {"mended.csv": b"x"})
    twins = {"scenes (1).csv": b"1", "scenes (2).xlsx": b"2"}
    assert "are the same sheet" in console.upload("materials/materials", twins)
    assert uploaded(console) == ["materials/entities.csv", "materials/scenes.csv"]


@pytest.mark.parametrize("name", ["lexicon-en (1).toml", "Copy of lexicon-en.toml"])
def test_a_mended_lexicon_replaces_that_of_its_language(console, name):
    words = b'language = "en"\n[nouns]\n"type=mug" = "the cup"\n'
    lexicons = {"lexicon-en.toml": words + b"broken", "lexicon-nl.toml": b'language = "nl"'}
    console.upload("materials/materials", SHEETS | lexicons)
    console.upload("materials/materials", {name: words})
    kept = sorted((console.study.folder / "uploads/materials").glob("*.toml"))
    assert [file.read_bytes() for file in kept] == [words, b'language = "nl"']


def test_mended_phrases_replace_the_old_file_or_are_refused(console):
    console.upload("materials/outputs", {"gpt.csv": rows("gpt", "ab"), "x.csv": rows("x", "ab")})
    said = console.upload("materials/outputs", {"gpt-v2.csv": rows("GPT", "abc", "that")})
    assert "gpt-v2.csv takes the place of gpt.csv." in said
    said = console.upload("materials/outputs", {"gpt-v3.csv": rows("gpt", "a")})
    assert "repeats only a part of gpt-v2.csv" in said
    console.upload("materials/outputs", {"more.csv": rows("gpt", "de")})
    names = ["gpt-v2.csv", "more.csv", "x.csv"]
    assert console.study.settings.outputs == [f"uploads/outputs/{name}" for name in names]


def test_a_folder_of_submissions_keeps_its_teams_apart(console):
    said = b"<TRIAL><WORD-STRING>it</WORD-STRING></TRIAL>"
    files = {f"all/{team}/furniture-001.xml": said for team in ("red", "blue")}
    assert "Not used: x.xml" in console.upload("materials/outputs", files | {"../x.xml": said})
    found = take_catalogue(console.study.settings, console.study.folder)
    assert found.systems["Your own"] == ["blue", "red"]
    console.post("materials/outputs/remove", name="uploads/outputs/all", follow=False)
    assert (uploaded(console), console.study.settings.outputs) == ([], [])


def test_the_upload_shows_how_an_older_encoding_was_read(console):
    content = rows("gpt", ["s1"], "красный стул").decode().encode("cp1251")
    said = console.upload("materials/outputs", {"gpt.csv": content})
    assert 'gpt.csv was read as Windows-1251: "красный стул".' in said
    assert "was read as" not in console.upload("materials/outputs", {"b.csv": rows("b", "a", "é")})


def test_one_picture_can_be_removed_and_removing_all_asks_first(new_page, tmp_path):
    page, pictures = new_page(), tmp_path / "kitchen/uploads/materials/pictures"
    page.set_default_timeout(90_000)
    with ForkedServer(tmp_path / "kitchen") as server:
        log_in_as_announced(page, server)
        page.click("#kind-systems")
        page.wait_for_selector("#corpus-folder")
        with page.expect_navigation():
            page.set_input_files("#corpus-folder", TABLEWARE)
        page.click("#pictures summary")
        with page.expect_navigation():
            page.get_by_label("Remove mug-blue-dots.svg").click()
        assert len(list(pictures.iterdir())) == 17
        assert not (pictures / "mug-blue-dots.svg").exists()

        page.wait_for_selector("#holdings >> text=no picture 'mug-blue-dots'")
        page.click("#pictures summary")
        page.click("text=Remove all pictures")
        page.wait_for_selector("dialog[open]")
        assert pictures.exists()
        with page.expect_navigation():
            page.click("#confirmed")
        assert not pictures.exists()


def test_removing_what_is_gone_announces_nothing(console):
    page = words_of(console.post("materials/materials/remove", name="pictures/a.png"))
    assert "Nothing was removed" in page
    assert "Removed." not in page


def files_of(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder.parent).as_posix(): file.read_bytes() for file in files}


def test_a_study_on_photographs_is_made_in_the_console(console, tmp_path):
    write_refcoco(tmp_path / "download", 8)
    files = files_of(tmp_path / "download") | {"download/captions.json": b"{}"}
    assert "Not used: captions.json" in console.upload("materials/materials", files)
    assert "A corpus is either" in console.upload("materials/materials", SHEETS)
    said = [{"ref_id": 100 + n, "sent": "the <b>cup" * (n > 1)} for n in (1, 3, 5, 7)]
    console.upload("materials/outputs", {"mine.json": json.dumps({"predictions": said}).encode()})
    page = console.settled("design")
    assert re.findall(r'name="systems" value="(\w+)"[^>]* checked', page.text) == ["mine", "human"]
    assert "Not saved yet" in words_of(page)
    assert shown_numbers(page).items() >= {"design.items": "4", "design.trials": "4"}.items()
    assert '<option value="testA">' in page.text
    numbers = {"design.items": 4, "design.trials": 4, "design.practice": 2, "design.split": "testA"}
    assert "Saved" in console.post("design", numbers, systems=["mine", "human"]).text
    scenes = console.settled("scenes")
    assert scenes.text.count('<g class="target">') == scenes.text.count("<image ") == 6
    for shown in ("Pink café cup 3!", "the <b>cup", "empty output"):
        assert shown in words_of(scenes)
    assert "Archive with photographs" in console.get("results").text


def test_a_mask_may_have_the_name_of_its_photograph(console):
    mask = Image.new("L", SIZE)
    mask.paste(255, (100, 170, 140, 210))
    files = {
        "mine/regions.csv": b"item,image,mask,reference\ncup,images/1.png,masks/1.png,the cup\n",
        "mine/images/1.png": encoded(scene_picture()),
        "mine/masks/1.png": encoded(mask),
    }
    assert "Uploaded 3 files" in console.upload("materials/materials", files)
    numbers = {"design.items": 1, "design.trials": 1, "design.practice": 0}
    edit_settings(console.study.file, numbers | {"systems": ["human"]})
    (display,) = prepare(console.study).design.displays
    assert display.things[0].box == BOXES["cup"]


def test_the_designer_offers_photographs_the_numbers_that_init_would(console):
    console.upload("materials/materials", files_of(ROOMS))
    console.upload("materials/outputs", files_of(ROOMS / "models"))
    console.settled("design")
    wanted = {"systems": ["precise", "terse", "wordy"], "design.items": 18, "design.trials": 9}
    page = console.post("design/plan", wanted | {"design.practice": 5})
    assert "only 2 photographs can give a practice or catch trial" in words_of(page)
    page = console.post(
        "design/plan", wanted | {"design.practice": 5, "design.items": 148, "design.trials": 75}
    )
    assert "Use 24 items and 12 trials, with 2 to practise" in words_of(page)
    offer = json.loads(html.unescape(re.search(r'data-sets="([^"]*)"', page.text)[1]))
    assert "Saved" in console.post("design", wanted | offer).text
    assert all(concern.level == "warning" for concern in check(console.study))


def test_a_macs_zip_of_a_phones_photographs_is_a_corpus(console, tmp_path):
    files = {
        "trip/regions.csv": "item,image,x,y,width,height,reference\n"
        "dog,café.heic,280,40,100,100,the dog\ncup,b.avif,100,170,40,40,the cup\n",
        "trip/cafe\N{COMBINING ACUTE ACCENT}.HEIC": encoded(scene_picture(), "HEIF"),
        "trip/b.avif": encoded(scene_picture(), "AVIF"),
    }
    package = unflagged_zip(tmp_path / "a.zip", files, "utf-8")
    console.upload("materials/materials", {"trip.zip": package.read_bytes()})
    assert uploaded(console) == [
        f"materials/{name}" for name in ("pictures/b.avif", "pictures/café.HEIC", "regions.csv")
    ]
    corpus = load_corpus(console.study.folder / console.study.settings.corpus)
    assert all(MediaFolder(corpus.pictures).has(one.scene.photograph.file) for one in corpus.items)
