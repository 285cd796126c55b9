"""Corpus files in each dialect, and the real corpus read once."""

import zipfile
from functools import cache

from refexp.generation import load_corpus

load_once = cache(load_corpus)

DOMAIN = """<DOMAIN>
  <ENTITY ID="1" IMAGE="fan.gif" TYPE="distractor">
    <ATTRIBUTE NAME="type" VALUE="fan"/><ATTRIBUTE NAME="colour" VALUE="red"/>
    <ATTRIBUTE NAME="x-dimension" VALUE="unknown"/><ATTRIBUTE NAME="y-dimension" VALUE="unknown"/>
  </ENTITY>
  <ENTITY ID="2" IMAGE="deskGrey.gif" TYPE="target">
    <ATTRIBUTE NAME="type" VALUE="desk"/><ATTRIBUTE NAME="colour" VALUE="grey "/>
  </ENTITY>
</DOMAIN>"""
SAID = '<ATTRIBUTE NAME="type" VALUE="desk"/><ATTRIBUTE NAME="colour" VALUE="grey"/>'


def trial(id="s7t1", domain=DOMAIN, said=SAID, words="the grey desk", details='CONDITION="-LOC"'):
    return f"""<?xml version="1.0"?>
<!DOCTYPE TRIAL SYSTEM "absent.dtd">
<TRIAL ID="{id}" {details}>{domain}
<STRING-DESCRIPTION>{words}</STRING-DESCRIPTION>
<DESCRIPTION NUM="singular"><DET VALUE="definite">the</DET>{said}</DESCRIPTION>
<ATTRIBUTE-SET>{said}</ATTRIBUTE-SET>
</TRIAL>"""


def write_tree(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_zip(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def unflagged_zip(path, files, encoding):
    """zipfile always says when a name is UTF-8, so the names' bytes are put in afterwards."""
    names = [name.encode(encoding) for name in files]
    blanks = [chr(ord("J") + at) * len(name) for at, name in enumerate(names)]
    data = write_zip(path, dict(zip(blanks, files.values(), strict=True))).read_bytes()
    for blank, name in zip(blanks, names, strict=True):
        data = data.replace(blank.encode(), name)
    path.write_bytes(data)
    assert not any(entry.flag_bits & 0x800 for entry in zipfile.ZipFile(path).infolist())
    return path
