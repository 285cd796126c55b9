"""A zipped corpus is the same corpus, whichever program zipped it."""

import unicodedata

import pytest

from refexp.errors import InputError
from refexp.experiment import create_study
from refexp.experiment.storage.designs import read_design
from refexp.experiment.study.sources import file_digests
from refexp.files.finding import MediaFolder
from refexp.generation import load_corpus
from support.corpus_files import unflagged_zip, write_zip
from support.materials import ENTITIES, SCENES, TABLEWARE
from support.photographs import ROOMS


def contents(folder, within=""):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {within + file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@pytest.mark.parametrize("within", ["", "{}/", "sent/{}/", "{}\\"])
@pytest.mark.parametrize("folder", [TABLEWARE, ROOMS], ids=lambda folder: folder.name)
def test_a_zip_has_its_folders_items(folder, within, tmp_path):
    litter = {"__MACOSX/scenes.csv": "x", "._entities.csv": "x", "README.txt": "Hello"}
    files = contents(folder, within.format(folder.name)) | litter
    zipped, plain = map(load_corpus, (write_zip(tmp_path / f"{folder.name}.zip", files), folder))
    assert (zipped.name, zipped.items) == (plain.name, plain.items)


@pytest.mark.parametrize(
    ("folder", "inner", "systems"), [(TABLEWARE, "phrases.csv", ["ia"]), (ROOMS, "models", None)]
)
def test_a_study_of_a_zip_shows_the_same_and_notices_a_new_zip(folder, inner, systems, tmp_path):
    files = contents(folder, f"{folder.name}/")
    package = write_zip(tmp_path / "sent.zip", files)
    designs = []
    for at, corpus in enumerate((folder, package)):
        options = {"corpus": corpus, "systems": systems, "outputs": [folder / inner]}
        with create_study(tmp_path / str(at) / "study", **options) as study:
            designs.append(read_design(study.db))
    assert designs[0] == designs[1]
    before = file_digests(study)
    write_zip(package, files | {"more.txt": "x"})
    assert file_digests(study) != before


@pytest.mark.parametrize(
    ("encoding", "form"), [("utf-8", "NFD"), ("utf-8", "NFC"), ("cp437", "NFC")]
)
def test_accented_names_are_found_as_macos_and_windows_zip_them(encoding, form, tmp_path):
    files = {"entities.csv": ENTITIES, "scenes.csv": SCENES}
    files = {
        name: text.replace("\nmug", "\ncafé").replace(",mug,,", ",café,,")
        for name, text in files.items()
    }
    files |= {f"pictures/{name}.png": name for name in ("café", "pot", "bowl")}
    files = {unicodedata.normalize(form, f"thé/{name}"): text for name, text in files.items()}
    corpus = load_corpus(unflagged_zip(tmp_path / "a.zip", files, encoding))
    picture = corpus.items[0].scene.distractors[0].picture
    assert (corpus.name, picture) == ("thé", "café.png")
    assert list(MediaFolder(corpus.pictures).read([picture])) == [(picture, "café".encode())]


def test_an_accent_apart_from_its_letter_is_found_on_disk_too(tmp_path):
    (tmp_path / "cafe\N{COMBINING ACUTE ACCENT}.png").write_bytes(b"x")
    assert MediaFolder(tmp_path).has("Café.png")


def test_a_fault_names_its_place_in_the_zip(tmp_path):
    files = {"k/entities.csv": ENTITIES, "k/scenes.csv": SCENES.replace("one,mug", "one,mgu")}
    with pytest.raises(InputError, match=r"a\.zip.k.scenes\.csv, row 2, column 'entity'"):
        load_corpus(write_zip(tmp_path / "a.zip", files))


def test_of_several_corpora_in_a_zip_one_must_be_named(tmp_path):
    package = write_zip(
        tmp_path / "a.zip", contents(TABLEWARE, "cups/") | contents(ROOMS, "rooms/")
    )
    with pytest.raises(InputError, match=r"several corpora\. Name one, such as .*a\.zip.cups"):
        load_corpus(package)
    assert load_corpus(package / "rooms").items == load_corpus(ROOMS).items
