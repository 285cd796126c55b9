"""The console's password: random, shown once, and stored only as a hash."""

import hmac
import re

from ..recruitment.recruiters import random_code
from ..storage.designs import Status, set_password_hash
from ..storage.runs import hash_key
from ..study.folder import StudyLike, open_study

PASSWORD_LENGTH = 20  # 99 bits: too many to guess from a stolen hash, however fast that is


def reset_password(study: StudyLike) -> str:
    """Give the console a new password, and return it. Everyone who is logged in is logged out."""
    password = _random_password()
    set_password_hash(open_study(study).db, hash_key(password))
    return password


def first_password(study: StudyLike) -> str | None:
    """Give the console a password and return it, unless it has one."""
    password = _random_password()
    is_first = set_password_hash(open_study(study).db, hash_key(password), only_first=True)
    return password if is_first else None


def is_password(typed: str, status: Status) -> bool:
    """Letter case, spaces and hyphens do not matter. Without a password, nothing matches."""
    return hmac.compare_digest(hash_key(typed), status.password_hash or "")


def _random_password() -> str:
    return "-".join(re.findall("....", random_code(PASSWORD_LENGTH)))
