"""Recordings. Each is decoded here, so that every browser plays the same samples, and no tags."""

import io
import re
import unicodedata
import wave
from hashlib import blake2b
from typing import NamedTuple

lazy import av
lazy import numpy as np

from ..errors import InputError

SOUND_SUFFIXES = frozenset(
    {".aac", ".aif", ".aiff", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav", ".webm"}
)
# No playlists, which would have FFmpeg open other files.
FORMATS = "aac,aiff,flac,matroska,mov,mp3,ogg,wav"
RATE, MOST_SECONDS = 44_100, 60
MOST_NAME_LENGTH = 60
MOMENT = RATE // 200  # 5 ms, in samples
SILENT_POWER = 1e-4  # 40 dB under the loudest moment; a weak "f" or "th" is about 30 under


class Sound(NamedTuple):
    data: bytes
    ms: float
    suffix: str = ".wav"


def checked_sound(name: str, data: bytes) -> Sound:
    """The recording in this file, as one channel of 16 bits, from where its sound begins."""
    samples, converter = bytearray(), av.AudioResampler("s16", "mono", RATE)
    try:
        with av.open(
            io.BytesIO(data), "r", container_options={"format_whitelist": FORMATS}
        ) as file:
            for frame in file.decode(audio=0):
                samples += b"".join(
                    part.to_ndarray().tobytes() for part in converter.resample(frame)
                )
                if len(samples) > 2 * RATE * MOST_SECONDS:
                    raise InputError(f"{name}: longer than the limit of {MOST_SECONDS} seconds.")
            samples += b"".join(part.to_ndarray().tobytes() for part in converter.resample(None))
    except InputError:
        raise
    except av.FFmpegError, IndexError, ValueError:  # pyright: ignore[reportPrivateImportUsage]
        raise InputError(
            f"{name}: this is no recording, or it is damaged. Save it as WAV, FLAC, MP3 or M4A."
        ) from None
    if not any(samples):
        raise InputError(f"{name}: this recording is silent.")
    del samples[: 2 * _silent_start(samples)]
    plain = io.BytesIO()
    with wave.open(plain, "wb") as out:
        out.setparams((1, 2, RATE, 0, "NONE", ""))
        out.writeframes(samples)
    return Sound(plain.getvalue(), round(500 * len(samples) / RATE, 1))


def _silent_start(samples: bytearray) -> int:
    """How many samples to drop. Times run from the first, so a pause would count as thinking."""
    squares = np.square(np.frombuffer(samples, np.int16), dtype=float)
    power = np.add.reduceat(squares, range(0, len(squares), MOMENT))
    first = int(np.argmax(power > SILENT_POWER * power.max()))
    return max(0, first - 1) * MOMENT  # one is kept, for the sound to rise in


def name_for(words: str) -> str:
    """What the recording of a phrase is called, without its suffix: `the-red-chair`."""
    name = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", words).casefold()).strip("-")
    if len(name) <= MOST_NAME_LENGTH:
        return name
    return f"{name[: MOST_NAME_LENGTH - 8]}{blake2b(name.encode(), digest_size=4).hexdigest()}"
