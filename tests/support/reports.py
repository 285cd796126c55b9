"""Reading a written report."""

import html
import re

import pandas as pd


def _plain(markup):
    return " ".join(html.unescape(re.sub("<[^>]+>", "", markup)).split())


def words(page):
    return _plain(page.read_text(encoding="utf-8"))


def findings(page):
    """Each finding's claim and evidence, as one text."""
    section = page.read_text(encoding="utf-8").split('class="findings"')[1].split("</ul>")[0]
    return [_plain(item) for item in re.findall("<li>(.*?)</li>", section, re.S)]


def table(page, name, measure=None):
    frame = pd.read_csv(page.parent / "tables" / f"{name}.csv", keep_default_na=False, na_values="")
    return frame[frame["measure"] == measure] if measure else frame
