"""What every stored type shares."""

import hashlib

from pydantic import BaseModel, ConfigDict

# Of the database and of archives. A change to a stored type needs a new one: see `upgrades`.
FORMAT = "0006"


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


def short_hash(content: str | bytes) -> str:
    data = content.encode() if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]
