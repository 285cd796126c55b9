"""The plain data in a pickle, as JSON. Nothing that the file names is imported or called.

Even so, a few bytes of pickle can ask for all of memory, overflow the stack or never finish. So it
is read by another process, within limits, which runs this module.
"""

import gc
import pickle
import subprocess
import sys
from contextlib import suppress
from io import BytesIO
from typing import NoReturn

import msgspec

from ..errors import InputError
from .text import MEGABYTE

MOST_BYTES = 200 * MEGABYTE  # RefCOCOg's has 35
MOST_SECONDS_PER_MB, LEAST_SECONDS = 1, 10
MEMORY_PER_BYTE, LEAST_MEMORY = 40, 500 * MEGABYTE
REFUSED = 3  # the exit status when the output is the reason


def pickle_as_json(data: bytes, source: object) -> bytes:
    if len(data) > MOST_BYTES:
        raise InputError(f"{source}: larger than the limit of {MOST_BYTES // MEGABYTE} MB.")
    seconds = LEAST_SECONDS + MOST_SECONDS_PER_MB * len(data) / MEGABYTE
    with suppress(subprocess.TimeoutExpired):
        command = [sys.executable, "-P", "-m", __name__]
        done = subprocess.run(command, input=data, capture_output=True, timeout=seconds)
        if done.returncode == REFUSED:
            raise InputError(f"{source}: {done.stdout.decode(errors='replace')}")
        if not done.returncode:
            return done.stdout
    raise InputError(f"{source}: it asks for far more time or memory than data of its size can.")


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise InputError(
            f"it asks to run {f'{module}.{name}'[:80]!r}, which was not done. Only lists, "
            "dictionaries, text and numbers are read from a pickle."
        )


def _convert(data: bytes) -> bytes:
    if sys.platform == "linux":  # elsewhere the limit is absent, or not kept
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        most = LEAST_MEMORY + MEMORY_PER_BYTE * len(data)
        resource.setrlimit(resource.RLIMIT_AS, (most if hard < 0 else min(most, hard), hard))
    gc.disable()  # it would look through the millions of new objects again and again
    try:
        # Python 2 wrote these files, whose text may be bare bytes.
        values = _PlainData(BytesIO(data), encoding="utf-8", errors="replace").load()
        return msgspec.json.encode(values)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged pickle can raise nearly any
        raise InputError(f"this is not a whole pickle of plain data ({error}).") from None


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(_convert(sys.stdin.buffer.read()))
    except InputError as refusal:
        sys.stdout.buffer.write(str(refusal).encode(errors="replace"))
        sys.exit(REFUSED)
