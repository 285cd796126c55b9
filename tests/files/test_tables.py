import io
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from refexp.errors import InputError
from refexp.files.output import write_csv
from refexp.files.tables import read_table

CLEAN = [["Zoë", 1234.5], ["b, c", 20.0]]


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(
        Path("t.csv"), ["name", "rt_ms"], numbers=["rt_ms"], content=content, **options
    )


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


WORKBOOK = workbook(
    notes=[["name"]], data=[["Pilot"], [], [None, "Name", "RT (ms)"], *([None, *r] for r in CLEAN)]
)


@pytest.mark.parametrize(
    "content",
    [
        'name,rt_ms\nZoë,1234.5\n"b, c",20',
        '\ufeff"Name", "RT ms"\r\n Zoe\u0308 , "1,234.5"\r\n\r\n"b, c",2e1\r\n,\r\n',
        "sep=;\nname;rt_ms;\nZoë;1.234,5;\nb, c;20;\n".encode("cp1252"),
        "My study, day 1\n\nname\trt_ms\nZoë\t1\xa0234,5\nb, c\t20\n".encode("utf-16"),
        "name|rt_ms\rZoë|1234.5\rname|rt_ms\rb, c|20\r",
        WORKBOOK,
    ],
    ids=["clean", "untidy", "Dutch Excel", "Unicode text", "pasted together", "xlsx"],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert read(content).to_numpy().tolist() == CLEAN


def test_rows_have_the_numbers_that_a_spreadsheet_shows():
    assert read('Title\nname,rt_ms\n"two\nlines",1\n\nb,2\n').index.to_list() == [3, 5]
    assert read(WORKBOOK).index.to_list() == [4, 5]


def test_what_we_write_comes_back_as_it_was(tmp_path):
    rows = [["=1+1", "-"], ['say "hi"', "007"], ["NA", "é;\t|"]]
    write_csv(tmp_path / "t.csv", ["a", "b"], rows)
    assert read_table(tmp_path / "t.csv", ["a", "b"]).to_numpy().tolist() == rows


def test_other_columns_can_be_skipped():
    assert list(read("x,name,x,rt_ms\n1,a,2,3\n", others=False)) == ["name", "rt_ms"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no table"),
        ("nam,rt_ms\na,1\n", "no column 'name'. Did you mean 'nam'"),
        ("name,rt_ms,Name\na,1,b\n", "two columns are called 'name'"),
        ("name,rt_ms,more\na,1234,x\nb,12", "row 3: the header has 3 cells, but this row has 2"),
        ("name,rt_ms\na,1234,5\n", "row 2: .* separator outside quotes"),
        ('name,rt_ms\na,1\n"b,2\nc,3\n', "row 3: a quotation mark"),
        ("name,rt_ms\na,12 ms\nb,inf\n", "(?s)row 2, column 'rt_ms': '12 ms' is not.*row 3"),
        ("name,rt_ms\na,1e999\n", "too large"),
        ('name,rt_ms\na,987\nb,"1,234"\n', "row 3.* decimals or thousands"),
        ("name;rt_ms\na;987\nb;1.234\n", "row 3.* decimals or thousands"),
        ("name;rt_ms\na;1,5\nb;2.5\n", "decimal comma, but '2.5' has a decimal point"),
        ("name,rt_ms" + ",x" * 3000, "more than 2,000 columns"),
        (b"\xd0\xcf\x11\xe0 old", r"\.xls"),
        (WORKBOOK[:-100], "damaged, cut short"),
        (workbook(a=[["name", "rt_ms"]], b=[["name", "rt_ms"]]), "'a' and 'b' both"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_a_doubtful_table_gets_a_message_that_names_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def repacked(part, change):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(WORKBOOK)) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith(part) else old.read(name))
    return file.getvalue()


def test_a_workbook_that_understates_its_size_is_read_whole():
    content = repacked("sheet3.xml", lambda xml: xml.replace(b'ref="A1:C5"', b'ref="A1:C4"'))
    assert content != repacked("sheet3.xml", bytes)
    assert read(content).to_numpy().tolist() == CLEAN


def test_workbooks_that_would_blow_up_are_refused():
    with pytest.raises(InputError, match="unpacks to 30 MB"):
        read(repacked("sheet3.xml", lambda xml: xml + b" " * 30_000_000))
    entities = b'<!DOCTYPE a [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>'
    with pytest.raises(InputError, match="cannot be read"):
        read(repacked("sheet3.xml", lambda xml: entities + xml.replace(b"<v>20", b"<v>&b;")))


@given(st.text('name,rt_ms;\t"\r\n .-0159e\0é'), st.binary(max_size=30), st.integers(0, 900))
def test_no_input_gives_anything_but_a_table_or_a_message(text, noise, at):
    damaged = repacked("sheet3.xml", lambda xml: xml[:at] + noise + xml[at + len(noise) :])
    for content in (text, f"name,rt_ms\n{text}", f"name;rt_ms\na;{text}", noise, damaged):
        with suppress(InputError):
            assert read(content)["rt_ms"].dtype == float


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
def test_text_past_the_row_limit_is_refused_before_any_row_is_read(end):
    with pytest.raises(InputError, match=r"t\.csv: more than the limit of 5,000,000 rows"):
        read(f"no such header{end}" + f"a{end}" * 5_000_000)


def test_a_workbook_far_past_a_row_limit_is_refused_before_any_row_is_read():
    with pytest.raises(InputError, match="more than the limit of 3 rows"):
        read(workbook(one=[["no such header"], *[["a"]] * 40]), most_rows=3)


def test_a_callers_row_limit_counts_only_rows_that_hold_something():
    text = "name,rt_ms\n" + "a,1\n,\n" * 3
    assert len(read(text, most_rows=3)) == 3
    with pytest.raises(InputError, match="more than the limit of 2 rows"):
        read(text, most_rows=2)


def test_columns_are_kept_by_how_their_names_begin_however_those_are_spelt():
    table = read("name,rt_ms,Rating clarity,RATING_EASE,age\na,1,2,3,4\n", others="rating_")
    assert list(table.columns) == ["name", "rt_ms", "Rating clarity", "RATING_EASE"]
