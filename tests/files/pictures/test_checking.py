import struct
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, PngImagePlugin

from refexp.errors import InputError
from refexp.realiser.pictures import Picture, checked_picture
from support.browser import chromium
from support.pictures import rendered

FORMATS = ("GIF", "PNG", "JPEG", "WEBP")


def sample(mode="RGB"):
    """A wide picture whose corners all differ."""
    ramp = Image.linear_gradient("L")
    bands = ramp, ramp.rotate(90), Image.new("L", ramp.size, 90)
    return Image.merge("RGB", bands).resize((96, 64)).convert(mode)


def saved(image, format, **options):
    image.save(file := BytesIO(), format, **options)
    return file.getvalue()


def exif(orientation=1):
    tags = Image.Exif()
    tags[0x010E], tags[0x0112] = "secret apple", orientation
    return tags


def png_extras(gamma=None):
    extras = PngImagePlugin.PngInfo()
    extras.add_text("Title", "secret apple")
    extras.add_itxt("Comment", "secret apple")
    if gamma:
        extras.add(b"gAMA", struct.pack(">I", gamma))
    return extras


def svg(content, attributes='viewBox="0 0 100 100"'):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"<svg {namespaces} {attributes}>{content}</svg>".encode()


LABELLED_PNG = saved(sample(), "PNG", pnginfo=png_extras())
EDITOR_SVG = b'<?xml version="1.0"?><!DOCTYPE svg SYSTEM "svg11.dtd"><!-- secret -->' + svg(
    f"""<title>secret</title><desc>secret</desc><metadata><e:work>secret</e:work></metadata>
    <e:namedview e:file="secret.svg"/>
    <style>/* secret */ .secret-skin, #abc {{ fill: #abc; stroke: url('#secret-shine') }}
      @media (min-width: 0.5em) {{ g > .secret-b {{ opacity: .5 }} }}</style>
    <defs><linearGradient id="secret-shine"><stop stop-color="red"/><stop offset="1"/>
      </linearGradient><circle id="secret" r="12" fill="url(#secret-shine)"/></defs>
    <g e:label="secret" data-name="secret" aria-label="secret">secret
      <rect class="secret-skin secret-b" width="40" height="30" stroke-width="5"/>
      <rect id="abc" x="50" width="40" height="30"/></g>
    <use xlink:href="#secret" x="20" y="50"/>
    <image x="50" y="40" width="40"
      href="data:image/png;base64,{b64encode(LABELLED_PNG).decode()}"/>
    <text y="90" xml:space="preserve"><title>secret</title>é  <tspan>b</tspan> &lt;c</text>""",
    'viewBox="0 0 100 100" xmlns:e="urn:editor" e:docname="secret.svg" id="secret-root"',
)


def test_metadata_goes_and_a_browser_shows_the_same():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    faded = sample("RGBA")
    faded.putalpha(sample("L"))
    deep = Image.fromarray(np.asarray(sample("L"), dtype=np.uint16) * 257)
    originals = [
        Picture(EDITOR_SVG, ".svg"),
        Picture(saved(sample("P"), "GIF", comment=b"secret", transparency=10), ".gif"),
        Picture(saved(faded, "PNG", pnginfo=png_extras(), exif=exif()), ".png"),
        Picture(saved(sample(), "PNG", pnginfo=png_extras(gamma=100_000)), ".png"),
        Picture(saved(deep, "PNG") + b"secret", ".png"),
        Picture(saved(faded, "WEBP", exif=exif(), xmp=b"secret"), ".webp"),
        Picture(saved(sample("CMYK"), "JPEG", comment=b"secret", quality=90), ".jpg"),
        Picture(saved(sample("L"), "JPEG", exif=exif(), progressive=True), ".jpg"),
        *(
            Picture(saved(sample(), "JPEG", exif=exif(n), icc_profile=profile, quality=90), ".jpg")
            for n in range(1, 9)
        ),
    ]
    cleaned = [checked_picture("x", picture.data) for picture in originals]
    with chromium() as browser:
        before, after = rendered(browser, originals), rendered(browser, cleaned)
    for number, (original, clean) in enumerate(zip(originals, cleaned, strict=True)):
        assert b"secret" in original.data
        assert b"secret" not in clean.data
        assert before[number].std() > 20, "the original must show for the comparison to count"
        allowed = 1.5 if original.suffix in (".jpg", ".webp") else 0  # decoders round differently
        assert np.abs(before[number] - after[number]).mean() <= allowed, number


def test_a_picture_inside_an_svg_loses_its_metadata_too():
    image = ElementTree.fromstring(checked_picture("x", EDITOR_SVG).data).find("{*}image")
    assert b"secret" not in b64decode(image.get("href").partition(",")[2])


def test_the_content_decides_the_format():
    assert checked_picture("a.PNG", saved(sample(), "JPEG")).media_type == "image/jpeg"
    assert checked_picture("a.gif", svg("")).media_type == "image/svg+xml"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_svg_encodings_give_one_result(encoding):
    text = svg("<text>é</text>").decode()
    declared = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n{text}'
    assert checked_picture("a", declared.encode(encoding)) == checked_picture("a", text.encode())


def test_a_typed_svg_gets_the_namespace_that_browsers_need():
    typed = b'<svg viewBox="0 0 100 100"><circle r="9"/></svg>'
    assert checked_picture("a", typed) == checked_picture("a", svg('<circle r="9"/>'))


@pytest.mark.parametrize(
    ("format", "mode"), [("JPEG", "RGB"), ("GIF", "P"), ("PNG", "1"), ("PNG", "I;16")]
)
def test_a_large_picture_is_scaled_down(format, mode):
    picture = checked_picture("a", saved(Image.new(mode, (2400, 1200)), format))
    assert Image.open(BytesIO(picture.data)).size == (1000, 500)


def png_that_claims(side):
    header = b"IHDR" + struct.pack(">II", side, side) + LABELLED_PNG[24:29]
    return LABELLED_PNG[:12] + header + zlib.crc32(header).to_bytes(4) + LABELLED_PNG[33:]


def reused(levels):
    groups = (f'<g id="a{n + 1}">' + f'<use href="#a{n}"/>' * 10 + "</g>" for n in range(levels))
    return svg('<g id="a0"/>' + "".join(groups))


REFUSED = {
    "empty": (b"", "is empty"),
    "text": (b"apple,red", "not a GIF, PNG"),
    "other format": (saved(sample(), "TIFF"), "not a GIF, PNG"),
    "web page": (b"<html><body>Not found</body></html>", "not an SVG"),
    "many bytes": (LABELLED_PNG + bytes(10_000_000), "over 10 MB"),
    **{f"{n} wide": (png_that_claims(n), "25 million pixels") for n in (5001, 10_000, 100_000)},
    **{f"cut {f}": (saved(sample(), f)[:-40], "damaged or incomplete") for f in FORMATS},
    "animation": (saved(sample(), "GIF", save_all=True, append_images=[sample("L")]), "animated"),
    "moving SVG": (svg("<style>@keyframes a { to { opacity: 0 } }</style>"), "animated"),
    "cut SVG": (svg("<g/>")[:-3], "not well-formed .*line 1"),
    "long SVG": (svg(" " * 2_000_000), "over 2 MB"),
    "many pictures": (svg('<image href="data:image/png;base64,"/>' * 21), "over 20 pictures"),
    "no size": (svg("", ""), "no size"),
    "script": (svg("<script>go()</script>"), "<script>"),
    "HTML script": (svg('<metadata><script xmlns="urn:html"/></metadata>'), "<script>"),
    "handler": (svg('<g ONclick="go()"/>'), "event handler ONclick"),
    "foreignObject": (svg("<foreignObject/>"), "<foreignObject>"),
    "set": (svg('<a><set attributeName="href" to="javascript:go()"/></a>'), "<set>"),
    "script link": (svg('<a xlink:href=" javascript:go()"/>'), "outside itself"),
    "linked picture": (svg('<image href="apple.png"/>'), "outside itself .*apple.png"),
    "linked paint": (svg("<g fill=\"URL( 'other.svg#a')\"/>"), "outside itself"),
    "import": (svg('<style>@import "other.css";</style>'), "outside itself"),
    "split import": (svg('<style>@imp<desc/>ort "other.css";</style>'), "outside itself"),
    "escaped style": (svg(r'<g style="fill: \75rl(other.svg)"/>'), "backslash"),
    "SVG in SVG": (
        svg(f'<image href="data:image/svg+xml;base64,{b64encode(svg("")).decode()}"/>'),
        "inside the SVG",
    ),
    "entities": (b'<!DOCTYPE svg [<!ENTITY a "aaaa">]>' + svg("<text>&a;</text>"), "entities"),
    "deep": (svg("<g>" * 101 + "</g>" * 101), "deeper than the limit of 100"),
    "wide": (svg("<g/>" * 50_001), "50,000 elements"),
    "reuse": (reused(12), "50,000 elements"),
    "endless reuse": (svg('<g id="a"><use href="#a"/></g>'), "50,000 elements"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_name_the_file_and_the_cause(case):
    data, cause = REFUSED[case]
    with pytest.raises(InputError, match=rf"^apple\.x: .*{cause}"):
        checked_picture("apple.x", data)


def test_all_problems_come_at_once():
    with pytest.raises(InputError) as refusal:
        checked_picture("a.svg", svg('<script/><script/><image href="b.png" onload="go()"/>'))
    assert len(refusal.value.problems) == 3


WHOLE = [EDITOR_SVG, *(saved(sample().resize((8, 8)), f, exif=exif(6)) for f in FORMATS)]


@settings(max_examples=400)
@given(st.sampled_from(WHOLE), st.lists(st.tuples(st.integers(0, 1500), st.integers(0, 255))))
def test_a_damaged_file_is_refused_or_comes_out_whole(data, changes):
    damaged = bytearray(data)
    for place, byte in changes:
        damaged[place % len(damaged)] = byte
    picture = None
    with suppress(InputError):
        picture = checked_picture("a", bytes(damaged))
    if picture:
        assert checked_picture("a", picture.data).suffix == picture.suffix
