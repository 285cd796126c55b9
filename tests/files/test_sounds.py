import io
import wave

import av
import numpy as np
import pytest

from refexp.errors import InputError
from refexp.files.sounds import checked_sound, name_for
from support.sheets import write_tone

CODECS = {"flac": "flac", "mp3": "libmp3lame", "m4a": "aac", "ogg": "libopus", "webm": "libopus"}
CODECS |= {"aiff": "pcm_s16be", "wav": "pcm_s24le"}


@pytest.mark.parametrize("suffix", CODECS)
def test_each_format_keeps_its_pitch_and_loses_its_tags_and_opening_silence(suffix, tmp_path):
    """200 ms of silence, and then 300 of a tone, in stereo."""
    time = np.arange(24_000) / 48_000
    tone = (0.4 * np.sin(2 * np.pi * 1000 * time) * (time >= 0.2)).astype("float32")
    frame = av.AudioFrame.from_ndarray(np.stack([tone, tone]), "fltp", "stereo")
    frame.sample_rate, frame.pts = 48_000, 0
    with av.open(tmp_path / f"a.{suffix}", "w") as file:
        file.metadata["title"] = "the target"
        stream = file.add_stream(CODECS[suffix], rate=48_000)
        file.mux([*stream.encode(frame), *stream.encode(None)])

    sound = checked_sound("a", (tmp_path / f"a.{suffix}").read_bytes())
    with wave.open(io.BytesIO(sound.data)) as file:
        rate, samples = file.getframerate(), np.frombuffer(file.readframes(10**6), "<i2")
    assert 5 <= 1000 * np.argmax(abs(samples) > 3000) / rate <= 25  # lossy formats blur an onset
    assert abs(np.fft.rfft(samples)).argmax() * rate / len(samples) == pytest.approx(1000, abs=3)
    assert sound.ms == pytest.approx(1000 * len(samples) / rate, abs=0.1)
    assert sound.ms == pytest.approx(315, abs=25)  # AAC pads its last frame
    assert b"the target" not in sound.data


def test_a_soft_first_sound_and_a_later_pause_are_kept_but_faint_noise_before_them_goes():
    hiss = np.random.default_rng(1).normal(size=4410)  # 100 ms
    parts = [10 * hiss, 10 * hiss, 150 * hiss, 0 * hiss, 6000 * hiss]  # -56, -32 and 0 dB
    with wave.open(file := io.BytesIO(), "wb") as out:
        out.setparams((1, 2, 44_100, 0, "NONE", ""))
        out.writeframes(np.concatenate(parts).astype("<i2").tobytes())
    assert 300 <= checked_sound("a", file.getvalue()).ms <= 310


def test_what_is_no_usable_recording_is_refused(tmp_path):
    other = write_tone(tmp_path / "other.wav")
    playlist = f"ffconcat version 1.0\nfile '{other}'\n".encode()
    for data in (b"", b"words", other.read_bytes()[:30], playlist):
        with pytest.raises(InputError, match=r"a\.wav: this is no recording"):
            checked_sound("a.wav", data)
    with pytest.raises(InputError, match="silent"):
        checked_sound("a.wav", write_tone(tmp_path / "a.wav", hz=0).read_bytes())
    with pytest.raises(InputError, match="limit of 60 seconds"):
        checked_sound("a.wav", write_tone(tmp_path / "a.wav", 61_000, rate=8000).read_bytes())


def test_a_recordings_name_is_its_words_however_they_are_spelt():
    assert name_for("The red  chair!") == name_for("the_red-chair") == "the-red-chair"
    first, second = (name_for("the chair " * 30 + end) for end in ("left", "right"))
    assert first != second and len(first) == 60 and name_for(first) == first
