from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from refexp.errors import InputError
from refexp.realiser import Realiser, languages
from refexp.realiser.loading import BUILT_IN, load_lexicon
from support.materials import TABLEWARE
from support.phrases import problems_of, say

GERMAN = TABLEWARE / "lexicon-de.toml"


@pytest.fixture
def lexicon(tmp_path):
    def write(text, language="en", encoding="utf-8"):
        path = tmp_path / "lexicon.toml"
        path.write_bytes(f'language = "{language}"\n{text}'.encode(encoding))
        return [path]

    return write


def test_a_file_adds_and_replaces_words_in_its_own_language_only(lexicon):
    files = lexicon('neutral = "one"\n[nouns]\n"type=sofa" = "couch"\n"type=bed" = "the bed"')
    assert say("type=sofa colour=red", "en", files) == "the red couch"
    assert say("colour=red next-to(type=bed)", "en", files) == "the red one next to the bed"
    assert say("type=sofa", "nl", files) == "de bank"
    assert say("type=sofa") == "the sofa"


@pytest.mark.parametrize("language", languages())
def test_a_built_in_lexicon_passes_as_a_users_file_and_changes_nothing(language):
    assert load_lexicon(language, [BUILT_IN / f"{language}.toml"]) == load_lexicon(language, [])


def test_a_new_attribute_stands_before_the_known_one_that_follows_it(lexicon):
    files = lexicon(
        '[adjectives]\n"shape=round" = "round"\n"colour=pink" = "pink"\n"material=oak" = "oak"'
    )
    attributes = "type=desk material=oak colour=pink shape=round size=large"
    assert say(attributes, "en", files) == "the large round pink oak desk"


def test_own_position_words_apply_on_their_grid_only(lexicon):
    files = lexicon('[places]\n"y-dimension=2 if rows=2" = "on the lower shelf"')
    assert say("y-dimension=2", "en", files, grid=(4, 2)) == "the object on the lower shelf"
    assert say("y-dimension=2", "en", files, grid=(4, 3)) == "the object in the middle row"


@pytest.mark.parametrize(
    ("attributes", "phrase"),
    [
        ("type=mug colour=blue pattern=none", "der blaue Becher ohne Muster"),
        ("type=bowl pattern=dots y-dimension=1", "das Schälchen mit Punkten in der obersten Reihe"),
        ("type=mug next-to(type=teapot colour=blue)", "der Becher neben der blauen Teekanne"),
        (
            "type=teapot above(type=bowl colour=yellow x-dimension=1 next-to(type=mug))",
            "die Teekanne über dem gelben Schälchen, das ganz links steht und das neben dem "
            "Becher steht",
        ),
    ],
)
def test_a_third_language_is_one_file(attributes, phrase):
    assert languages([GERMAN]) == ["en", "nl", "de"]
    assert say(attributes, "de", [GERMAN]) == phrase


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_as_people_save_and_type_it(lexicon, encoding):
    text = '[Nouns]\r\n"Type = Pot" = " Het  potje "\r\n[FEATURES]\r\n"Has Lid=Ja" = "met één dop"'
    files = lexicon(text, "NL", encoding)
    assert say("type=pot has_lid=1", "nl", files) == "het potje met één dop"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[adjective]\n"a=b" = "c"', "'adjective' is unknown. Did you mean 'adjectives'?"),
        ('[adjectives]\ncolour.pink = "roze"', 'Write "colour=pink" = "...".'),
        ('[adjectives]\npink = "roze"', "[adjectives] 'pink' must name properties"),
        ('[adjectives]\n"a=b" = ""', "[adjectives] 'a=b' has no words"),
        ('[adjectives]\n"a=b" = 3', "must be one text in quotes"),
        ('[adjectives]\n"a=b" = "x"\n"A=B" = "y"', "is given twice"),
        ('[adjectives]\n"a=yes" = "x"\n[features]\n"a=1" = "y"', "is given twice"),
        ('[adjectives]\n"a=b" = "x"\n"a=c" = "x"', "has the same words as 'a=b'"),
        ('[nouns]\n"type=cup" = "kopje"', "must start with de or het"),
        ('[nouns]\n"type=cup" = "het"', "has no words"),
        ('[clauses]\n"a=b" = "{taht} lekt"', "Did you mean 'that'?"),
        ('[clauses]\n"a=b" = "{that lekt"', "a brace that is not part of a pair"),
        ('[grammar]\nphrase = "{the} {nouns}"', "must hold {adjectives} once"),
        ('[grammar]\nlandmark_places = "daar"', "must hold {words} once"),
        ('[grammar]\nordinals = "eerste"', "must be a list of texts"),
        ('[rows]\ncounted = "in een rij"', "must hold {ordinal} once"),
        ('[grammar]\nordinals = ["eerste", 2]', "[grammar] 'ordinals' must be a list of texts"),
        ('[domains.a]\nclue = ["b"]', "[domains.a] 'clue' is unknown. Did you mean 'clues'?"),
        ("[genders.de]\nthe = 1", "[genders.de] 'the' must be one text"),
        ('[plural]\nlandmark = "x"', "write [plural.landmark] above"),
        ('nouns = "x"', "must be a table"),
        ("[nouns]\n“type=cup” = “het kopje”", "Use straight quotes"),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(lexicon, text, message):
    files = lexicon(text, "nl")
    problem = problems_of(Realiser.load, "nl", files)[0]
    assert problem.startswith(str(files[0]))
    assert message in problem


def test_adjectives_may_follow_the_noun_and_words_may_contract(lexicon):
    french = """
        neutral = "le objet"
        genders = { le = { the = "le", e = "" }, la = { the = "la", e = "e" } }
        nouns = { "type=plate" = "la assiette", "type=bowl" = "le bol" }
        adjectives = { "colour=green" = "vert{e}" }
        relations = { next-to = "à côté de" }
        contractions = { "le objet" = "l'objet", "la assiette" = "l'assiette", "de le" = "du" }
        [grammar]
        phrase = "{the} {nouns} {adjectives} {features} {clauses} {places} {relations}"
        and = "et"
    """
    files = lexicon(french, "fr")
    phrase = say("type=plate colour=green next-to(type=bowl colour=green)", "fr", files)
    assert phrase == "l'assiette verte à côté du bol vert"
    assert say("type=bowl next-to()", "fr", files) == "le bol à côté de l'objet"


def test_a_new_language_is_told_all_that_it_lacks(lexicon):
    problems = "\n".join(problems_of(Realiser.load, "fr", lexicon("", "fr")))
    assert all(part in problems for part in ("[genders.the]", "'phrase'", "'and'", "neutral"))


def test_a_file_must_name_its_language_by_code(lexicon):
    assert "language's code" in problems_of(Realiser.load, "nl", lexicon("", "Nederlands"))[0]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.data())
def test_a_damaged_file_gives_a_phrase_or_a_message(tmp_path, data):
    text = GERMAN.read_text(encoding="utf-8")
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        insert = data.draw(st.sampled_from(["", "{", "}", "=", ",", " if ", "#", ".", "\n", "x"]))
        text = text[:at] + insert + text[at + data.draw(st.integers(0, 8)) :]
    (tmp_path / "de.toml").write_text(text, encoding="utf-8")
    with suppress(InputError):
        attributes = "colour=blue x-dimension=2 above(type=mug pattern=dots y-dimension=1)"
        assert "{" not in say(attributes, "de", [tmp_path / "de.toml"])
