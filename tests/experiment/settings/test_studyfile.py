import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refexp.errors import InputError
from refexp.experiment import Settings
from refexp.experiment.settings.kinds import KINDS
from refexp.experiment.settings.studyfile import (
    edit_settings,
    read_settings,
    setting_names,
    write_settings,
)

SETTINGS = Settings(name='Één "proef"', systems=["ia", "graph"])


@pytest.fixture
def file(tmp_path):
    write_settings(tmp_path / "study.toml", SETTINGS)
    return tmp_path / "study.toml"


def test_each_setting_is_written_under_a_comment_for_some_kind_of_study(file):
    written = set()
    for kind in KINDS.values():
        write_settings(file, SETTINGS, kind)
        assert read_settings(file) == SETTINGS
        for above, line in pairwise(file.read_text(encoding="utf-8").splitlines()):
            if setting := re.match(r"(\w+) = ", line):
                assert above.startswith("# ")
                written.add(setting[1])
    repeated = ("questions.", "ratings.", "models.")
    assert written == {n.split(".")[-1] for n in setting_names() if not n.startswith(repeated)}


@pytest.mark.parametrize("changes", [{"sheet": "s.csv"}, {"procedure.scene_lead_ms": 5}])
def test_a_setting_that_is_left_out_can_be_added_and_is_then_kept(file, changes):
    (name,) = changes
    assert f"{name.split('.')[-1]} =" not in file.read_text(encoding="utf-8")
    edited = edit_settings(file, changes)
    for kind in KINDS.values():
        write_settings(file, edited, kind)
        assert read_settings(file) == edited != SETTINGS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_notepads_encodings_and_line_ends(file, encoding):
    file.write_bytes(file.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert read_settings(file) == SETTINGS
    assert edit_settings(file, {"seed": 2}) == SETTINGS.model_copy(update={"seed": 2})


def test_letter_case_does_not_matter(tmp_path):
    file = tmp_path / "study.toml"
    text = 'Systems = ["ia"]\nLanguage = "NL"\n[Procedure]\nKind = "Two-Phase"\nTimeout-ms = 900'
    file.write_text(text, encoding="utf-8")
    settings = edit_settings(file, {"procedure.timeout_ms": 800})
    assert (settings.language, settings.procedure.kind) == ("nl", "two-phase")
    assert read_settings(file).procedure.timeout_ms == 800


def test_all_mistakes_are_named_at_once(tmp_path):
    file = tmp_path / "study.toml"
    text = 'systems = ["ia"]\nbell = false\n[design]\ntrails = 4\nitems = 0\nItems = 9'
    file.write_text(text, encoding="utf-8")
    with pytest.raises(InputError) as raised:
        read_settings(file)
    for expected in (
        "study.toml, design.trails: there is no such setting. Did you mean 'trials'?",
        "bell: there is no such setting. Did you mean 'procedure.bell'?",
        "design.items: this must be greater than or equal to 1",
        "design.Items (again)",
    ):
        assert expected in str(raised.value)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"recruitment.kind": "prolific"}, "needs completion_code"),
        ({"recruitment.kind": "sona"}, "needs sona_url"),
        ({"systems": ["ia", "IA"]}, "'ia' is listed twice"),
        ({"exclusions.min_catch_accuracy": 0.5}, "needs catch trials"),
        ({"corpus": "C:\new\tuna"}, "Windows path"),
        ({"design.trials": True}, "design.trials"),
    ],
)
def test_a_bad_edit_changes_nothing(file, changes, cause):
    before = file.read_bytes()
    with pytest.raises(InputError, match=cause):
        edit_settings(file, changes)
    assert file.read_bytes() == before


def test_an_edit_keeps_the_researchers_comments(file):
    file.write_text("# mine\n" + file.read_text(encoding="utf-8"), encoding="utf-8")
    questions = [{"name": "age", "text": "How old are you?"}]
    assert edit_settings(file, {"questions": questions}).questions[0].name == "age"
    assert file.read_text(encoding="utf-8").startswith("# mine\n")


@given(
    at=st.integers(0, 2500), cut=st.integers(0, 30), junk=st.text("[]{}=.\"'\\\n,#0a-", max_size=6)
)
def test_a_damaged_file_reads_or_is_refused(tmp_path_factory, at, cut, junk):
    file = tmp_path_factory.getbasetemp() / "damaged.toml"
    write_settings(file, SETTINGS)
    text = file.read_text(encoding="utf-8")
    file.write_text(text[:at] + junk + text[at + cut :], encoding="utf-8")
    try:
        assert read_settings(file).systems
    except InputError as error:
        assert all("damaged.toml" in problem for problem in error.problems)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"language": "Dutch"}, "such as en or nl"),
        ({"recruitment.completion_code": "C 1"}, "without spaces"),
        ({"questions": [{"name": "1st", "text": "?"}]}, "starting with a letter"),
    ],
)
def test_a_pattern_is_explained_in_words(file, changes, cause):
    with pytest.raises(InputError, match=cause):
        edit_settings(file, changes)
