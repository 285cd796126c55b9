"""Damaged and hostile corpus files get a message: no traceback, and no great use of memory."""

import struct
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refexp.errors import InputError
from refexp.generation import describe_items, load_corpus, take_inventory
from support.corpus_files import trial, write_tree, write_zip

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (400_000_000, 400_000_000))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from refexp.cli import main
main(["corpus", sys.argv[1]])
"""


def xml(text):
    return lambda folder: write_tree(folder, {"a.xml": text()})


def laughs():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return f'<!DOCTYPE a [<!ENTITY e0 "ha">{levels}]><a>&e10;</a>'


def zip_bomb(folder):
    return write_zip(folder / "a.zip", {f"{n}.xml": b" " * 5_000_000 for n in range(3)})


def zip_that_lies_about_its_size(folder):
    path = write_zip(folder / "a.zip", {"a.xml": b" " * 30_000_000})
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 30_000_000), struct.pack("<I", 9)))
    return path


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (xml(laughs), "declares entities"),
        (xml(lambda: '<!DOCTYPE a [<!ENTITY e SYSTEM "b.txt">]><a>&e;</a>'), "declares entities"),
        (xml(lambda: '<!DOCTYPE a [<!ATTLIST a b CDATA "c">]><a/>'), "or attributes"),
        (xml(lambda: "<a>" * 250_000 + "</a>" * 250_000), "nested deeper than the limit"),
        (xml(lambda: f"<a>{'<b/>' * 1_000_000}</a>"), "limit of 300,000 elements"),
        (xml(lambda: " " * 20_000_001), "limit of 20 MB"),
        (xml(lambda: "<a" + "".join(f' b{n}=""' for n in range(10**6)) + "/>"), "a tag is longer"),
        (zip_bomb, "where the limit for a file of its size"),
        (zip_that_lies_about_its_size, "damaged"),
        (
            lambda f: write_zip(f / "a.zip", {"a.xml": trial()}, zipfile.ZIP_BZIP2),
            "unusual kind of compression",
        ),
    ],
)
def test_refused_under_a_cap_on_memory_and_time(tmp_path, make, cause):
    pytest.importorskip("resource", reason="this platform cannot cap a process")
    command = [sys.executable, "-P", "-c", CAPPED, make(tmp_path)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: ")
    assert cause in result.stderr


@settings(max_examples=300)
@given(st.booleans(), st.data())
def test_a_mangled_file_gives_a_usable_corpus_or_a_message(tmp_path_factory, zipped, data):
    folder = tmp_path_factory.getbasetemp()
    path = folder / ("mangled.zip" if zipped else "mangled.xml")
    content = bytearray(
        write_zip(path, {"a.xml": trial()}).read_bytes() if zipped else trial().encode()
    )
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(content) - 1))
        patch = data.draw(st.binary(min_size=1, max_size=2) | st.sampled_from([b"0", b" ", b"x"]))
        content[at : at + len(patch)] = patch
    path.write_bytes(content)
    with suppress(InputError):
        corpus = load_corpus(path)
        assert (
            take_inventory(corpus).items == len(describe_items(corpus, ["graph-relational"])) == 1
        )
