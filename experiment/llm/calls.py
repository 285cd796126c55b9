"""Calls to a model. They cost money, so each is announced, made once, and kept on disk."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock

from ...errors import InputError
from ...files.output import output_file
from ...progress import Progress
from ..settings.model import ModelSettings
from .views import ModelView

REPLIES = "replies"  # the folder of the cache


class Call(NamedTuple):
    model: ModelSettings
    text: str
    view: ModelView | None

    @property
    def key(self) -> str:
        """Stands for the whole request. Two servers may give one name to different models."""
        parts = (self.model.address, self.model.model, self.text, self.view and self.view.key)
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


class Reply(msgspec.Struct, frozen=True):
    model: str  # as the server names it
    prompt: str
    text: str
    ending: str = ""  # or refused or cut_off
    body: str = ""  # all that the server sent

    @property
    def answer(self) -> str:
        """Without the thinking that some servers leave in front of it."""
        return "" if self.ending else re.sub(r"(?s)^.*</think>|<think>.*", "", self.text).strip()


@dataclass(frozen=True)
class Asking:
    """Leave to make calls. `announce` hears how many before the first, and may raise to stop."""

    announce: Callable[[str], object] = print
    concurrency: int = 8
    most: int | None = None  # calls that have been agreed to
    progress: Progress | None = None


class CallsNeededError(InputError):
    def __init__(self, needed: int, sentence: str) -> None:
        super().__init__(
            f"{sentence} To make them, run `refexp ask`, or open Models in the console."
        )
        self.needed, self.sentence = needed, sentence


def replies_to(
    calls: Sequence[Call], pictures: Mapping[str, bytes], home: Path, asking: Asking | None
) -> list[Reply]:
    """From the cache in the folder `home`. What that lacks is asked for only with `asking`."""
    folder, keys = home / REPLIES, [call.key for call in calls]
    distinct = dict(zip(keys, calls, strict=True))
    known = {key: reply for key in distinct if (reply := _kept(folder, key))}
    if needed := {key: call for key, call in distinct.items() if key not in known}:
        models = (f"{call.model.model} at {call.model.address}" for call in needed.values())
        sentence = f"{len(needed):,} call(s) to {' and '.join(dict.fromkeys(models))} are needed"
        sentence += f"; {len(known):,} replies are kept already." if known else "."
        if asking is None or (asking.most is not None and len(needed) > asking.most):
            raise CallsNeededError(len(needed), sentence)
        asking.announce(sentence)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):  # another run may be paying for the same calls
            known |= _make(needed, pictures, folder, asking)
    return [known[key] for key in keys]


def _file(folder: Path, key: str) -> Path:
    """In many small folders, since writing a file looks through its own for abandoned drafts."""
    return folder / key[:2] / f"{key}.json"


def _kept(folder: Path, key: str) -> Reply | None:
    try:
        return msgspec.json.decode(_file(folder, key).read_bytes(), type=Reply)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError:
        raise InputError(f"{_file(folder, key)}: it is damaged. Delete it to ask again.") from None


def _make(
    calls: Mapping[str, Call], pictures: Mapping[str, bytes], folder: Path, asking: Asking
) -> dict[str, Reply]:
    try:
        from .drawing import as_data_url
        from .protocol import Connection
    except ImportError:
        raise InputError("Models need two libraries: pip install openai resvg-py") from None

    drawn = lru_cache(2 * asking.concurrency)(lambda view: as_data_url(view, pictures))
    replies: dict[str, Reply] = {}

    def make(key: str, call: Call) -> None:
        if not (reply := _kept(folder, key)):
            reply = connection.ask(call, call.view and drawn(call.view))
            with output_file(_file(folder, key)) as draft:
                draft.write_bytes(msgspec.json.encode(reply))
        replies[key] = reply

    with closing(Connection()) as connection:
        pool = ThreadPoolExecutor(asking.concurrency)
        try:
            for done, call in enumerate(as_completed(pool.submit(make, *c) for c in calls.items())):
                call.result()
                if asking.progress:
                    asking.progress(done + 1, len(calls))
        except InputError as error:
            pool.shutdown(cancel_futures=True)
            kept = f"{len(replies):,} new replies are kept, and a rerun goes on from there."
            raise InputError(*error.problems, *[kept] * bool(replies)) from None
        finally:
            pool.shutdown(cancel_futures=True)  # calls on their way are paid for, so they finish
    return replies
