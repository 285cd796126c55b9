"""The plain data in a pickle, as JSON. Nothing that the file names is imported or called.

Even so, a few bytes of pickle can ask for all of memory, overflow the stack or never finish. So it
is read by another process, within limits, which runs this module.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, NoReturn

import msgspec

from ..errors import InputError
from .limits import MEGABYTE, too_large

MOST_BYTES = 200 * MEGABYTE  # RefCOCOg's has 35
MOST_SECONDS_PER_MB, LEAST_SECONDS = 1, 10
MEMORY_PER_BYTE, LEAST_MEMORY = 40, 500 * MEGABYTE
REFUSED = 3  # the exit status when the output is the reason


@contextmanager
def unpickling(read: Callable[[], bytes], source: object) -> Iterator[Callable[[], bytes]]:
    """Begin on a pickle while the caller does other work. Yields a function for the JSON."""
    with TemporaryFile() as given, TemporaryFile() as made:
        if (size := given.write(read())) > MOST_BYTES:
            raise too_large(source, MOST_BYTES)
        given.seek(0)
        command = [sys.executable, "-P", "-m", __name__]
        with subprocess.Popen(
            command, stdin=given, stdout=made, stderr=subprocess.DEVNULL
        ) as child:

            def result() -> bytes:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(LEAST_SECONDS + MOST_SECONDS_PER_MB * size / MEGABYTE)
                made.seek(0)
                if child.returncode == 0:
                    return made.read()
                cause = "it asks for far more time or memory than data of its size can."
                if child.returncode == REFUSED:
                    cause = made.read().decode(errors="replace")
                raise InputError(f"{source}: {cause}")

            try:
                yield result
            finally:
                child.kill()


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise InputError(
            f"it asks to run {f'{module}.{name}'[:80]!r}, which was not done. Only lists, "
            "dictionaries, text and numbers are read from a pickle."
        )


def _convert(given: IO[bytes], made: IO[bytes]) -> NoReturn:
    if sys.platform == "linux":  # elsewhere the limit is absent, or not kept
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        most = LEAST_MEMORY + MEMORY_PER_BYTE * os.fstat(given.fileno()).st_size
        resource.setrlimit(resource.RLIMIT_AS, (most if hard < 0 else min(most, hard), hard))
    gc.disable()  # it would look through the millions of new objects again and again
    try:
        # Python 2 wrote these files, whose text may be bare bytes.
        values = _PlainData(given, encoding="utf-8", errors="replace").load()
        output, status = msgspec.json.encode(values), 0
    except MemoryError:
        raise
    except Exception as error:  # a damaged pickle can raise nearly any
        cause = f"this is not a whole pickle of plain data ({error})."
        output = (str(error) if isinstance(error, InputError) else cause).encode(errors="replace")
        status = REFUSED
    made.write(output)
    made.flush()
    os._exit(status)  # freeing every object first would take half as long again


if __name__ == "__main__":
    _convert(sys.stdin.buffer, sys.stdout.buffer)
