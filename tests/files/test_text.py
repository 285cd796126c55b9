import pytest

from refexp.files.text import decode, read_bytes, read_toml
from support.phrases import problems_of

TEXTS = ["é;é", "café", "über\r\n", "€ 5", "5°\r\n", "‘rood’", "ÉÉN", "a;b\r\n" * 400 + "ruïne"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_exactly_however_short_or_late_its_accent(encoding):
    texts = [*TEXTS, "", "a+AGE-,~{ab~}", "a;b\r\n" * 100_000 + "ruïne"]
    assert [decode(text.encode(encoding), "file") for text in texts] == texts


def table_of(*phrases):
    return "system,item,phrase\r\n" + "".join(f"gpt,s{n:02},{p}\r\n" for n, p in enumerate(phrases))


WESTERN = [("der grüne Stuhl", "die große Tasse"), ("la chaise à côté du bureau",)]


@pytest.mark.parametrize(
    ("encoding", "phrases"),
    [
        *((name, phrases) for name in ("cp1252", "mac-roman", "cp850") for phrases in WESTERN),
        ("cp1252", ("de ruïne", "de blauwe mok")),
        ("cp1250", ("żółte krzesło", "duża czerwona sofa")),
        ("cp1251", ("красный стул", "большой стол")),
        ("cp1254", ("kırmızı sandalye", "büyük yeşil masa")),
        ("gbk", ("红色的椅子", "大桌子")),
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 2000])
def test_phrases_in_an_older_encoding_however_late_they_come(encoding, phrases, plain_rows):
    text = table_of(*["the blue mug"] * plain_rows, *phrases * (10 if plain_rows else 1))
    assert decode(text.encode(encoding), "file") == text


@pytest.mark.parametrize("rows", [20, 20_000])
@pytest.mark.parametrize("last", ["the man’s chair", "the naïve one", "the “crème” mug"])
def test_one_late_windows_accent_among_english_phrases(rows, last):
    text = table_of(*["the blue mug with the dots"] * rows, last)
    assert decode(text.encode("cp1252"), "file") == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0", b"\x81\x8d", "ab".encode("utf-16-le")])
def test_other_bytes_are_refused(data):
    assert "Save it as UTF-8" in problems_of(decode, data, "file")[0]


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "file").write_bytes(b"12345")
    assert read_bytes(tmp_path / "file", 5) == b"12345"
    assert "larger than the limit" in problems_of(read_bytes, tmp_path / "file", 4)[0]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_toml_takes_any_line_end(tmp_path, line_end):
    (tmp_path / "a.toml").write_bytes(f"a = 1{line_end}b = 2{line_end}".encode())
    assert read_toml(tmp_path / "a.toml") == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1\nb = rood\n", "The line is: b = rood"),
        ("a = “rood”\n", "Use straight quotes"),
        ("a\N{NO-BREAK SPACE}= 1\n", "It has a no-break space"),
        ("a = " + "[" * 100_000, "nested too deeply"),
        ("a." * 100_000 + "a = 1", "nested too deeply"),
        ("a = " + "9" * 5000, "too many digits"),
    ],
    ids=["unquoted", "curly", "no-break", "deep", "dotted", "long"],
)
def test_broken_toml_names_the_cause(tmp_path, text, message):
    (tmp_path / "a.toml").write_text(text, encoding="utf-8")
    assert message in problems_of(read_toml, tmp_path / "a.toml")[0]
