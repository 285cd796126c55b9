"""Ids that recruiters send with participants, and the links that send participants back."""

import re
import secrets
from collections.abc import Iterable
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from ..settings.model import Recruitment

Ending = Literal["finished", "declined", "screened-out"]  # any other end counts as declining

RECRUITERS = {"prolific": "Prolific", "sona": "SONA"}
PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete"
DEFAULT_PARAMETERS = {"prolific": "PROLIFIC_PID", "sona": "id", "codes": "code"}
PLACEHOLDERS = {"prolific": "{{%PROLIFIC_PID%}}", "sona": "%SURVEY_CODE%"}
PROLIFIC_ID = re.compile("[0-9a-f]{24}")
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that are easily mistaken for another


class Receipt(NamedTuple):
    """What a participant takes back to the recruiter."""

    code: str = ""
    link: str = ""


def random_code(length: int) -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(length))


def id_parameter(recruitment: Recruitment) -> str:
    return recruitment.id_parameter or DEFAULT_PARAMETERS.get(recruitment.kind, "")


def invitation(recruitment: Recruitment, address: str) -> str:
    """The link to give to the recruiter, for a study served at `address`."""
    placeholder = PLACEHOLDERS.get(recruitment.kind)
    return f"{address}?{id_parameter(recruitment)}={placeholder}" if placeholder else address


def id_in_link(recruitment: Recruitment, query: Iterable[tuple[str, str]]) -> str:
    """What a link offers as the id. If it has the parameter twice, a usable value wins."""
    wanted = id_parameter(recruitment).casefold()
    offered = [value for name, value in query if name.casefold() == wanted]
    return max(offered, key=lambda value: valid_id(recruitment, value) is not None, default="")


def valid_id(recruitment: Recruitment, typed: str) -> str | None:
    """The id in its one stored spelling, or None if it is not an id."""
    typed = typed.strip()
    if recruitment.kind == "open" or not typed:
        return None
    if is_test_id(recruitment, typed):
        return typed
    if recruitment.kind == "codes":
        return next((code for code in recruitment.codes if code.upper() == typed.upper()), None)
    if recruitment.kind == "sona":
        # A survey code is a number. Anything else would take part and then get no credit.
        return typed if re.fullmatch(r"[0-9]{1,12}", typed) else None
    return typed.lower() if PROLIFIC_ID.fullmatch(typed.lower()) else None


def is_test_id(recruitment: Recruitment, typed: str) -> bool:
    own = {name.casefold() for name in recruitment.test_ids if name}
    return recruitment.kind != "open" and typed.strip().casefold() in own


def receipt(recruitment: Recruitment, ending: Ending, recruiter_id: str | None = None) -> Receipt:
    code = {
        "finished": recruitment.completion_code,
        "declined": recruitment.no_consent_code,
        "screened-out": recruitment.screened_out_code,
    }[ending]
    if recruitment.kind == "prolific" and code:
        return Receipt(code, f"{PROLIFIC_COMPLETION}?{urlencode({'cc': code})}")
    if recruitment.kind == "sona" and ending == "finished" and recruiter_id:
        url = urlsplit(recruitment.sona_url)
        query = dict(parse_qsl(url.query)) | {"survey_code": recruiter_id}
        return Receipt(code, url._replace(query=urlencode(query)).geturl())
    return Receipt(code)
