import pytest

from refexp.errors import InputError
from refexp.experiment.settings.translation import FOLDER, fill, load_translation


def test_dutch_has_every_english_entry_with_its_placeholders():
    # As a language that is not built in, it would get English for whatever it lacked.
    assert load_translation("xx", FOLDER / "nl.toml") == load_translation("nl")


def test_a_file_may_reword_a_built_in_language(tmp_path):
    (tmp_path / "t.toml").write_text('[Messages]\nBegin = "Go"', encoding="utf-8")
    messages = load_translation("en", tmp_path / "t.toml").messages
    assert (messages["begin"], messages["start"]) == ("Go", "Start")


def test_mistakes_are_named_at_once(tmp_path):
    text = '[messages]\nbegn = "Los"\nprogress = "Aufgabe {nummer}"\nstart = 1'
    (tmp_path / "t.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError) as raised:
        load_translation("de", tmp_path / "t.toml")
    problems = "\n".join(raised.value.problems)
    for cause in (
        "Did you mean 'begin'?",
        "progress: keep the",
        "start: this must",
        "texts.consent is miss",
    ):
        assert cause in problems


def test_a_message_cannot_reach_into_its_values():
    assert fill("{a.__class__} {a} {", a=1) == "{a.__class__} 1 {"


def test_an_empty_entry_is_refused(tmp_path):
    (tmp_path / "t.toml").write_text('[messages]\ntitle = " "', encoding="utf-8")
    with pytest.raises(InputError, match=r"messages\.title: this is empty"):
        load_translation("en", tmp_path / "t.toml")
