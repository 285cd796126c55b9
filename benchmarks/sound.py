"""Error of times from a recording's onset, in our trial page and in jsPsych's audio plugin.

The true time runs from the first sample's arrival at a virtual sound device to an injected press.
Error is the time that the software stored minus that. Needs what timing.py does, and PulseAudio.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
import wave
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from playwright.sync_api import Locator, Page
from processes import running, serving
from rivals.jspsych import serving_jspsych
from screen import Screen, punctual
from timing import WARM_UP, Shown, browser, compare, errors, on_screen, write_grids

from refexp.experiment import create_study, study_dataset
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.study.demonstration import mark_as_demonstration
from refexp.files.output import write_csv

RATE, LOUD, TONE_S = 44_100, 1000, 0.05
SOUND = "tone.wav"


class Ear:
    """Hears what reaches the device, a millisecond at a time."""

    def __init__(self, server: str, stream: int) -> None:
        self.server, self._stream = server, stream

    def forget(self) -> None:
        os.set_blocking(self._stream, False)
        with suppress(BlockingIOError):
            while os.read(self._stream, 1 << 16):
                pass
        os.set_blocking(self._stream, True)

    def hear(self, seconds: float) -> Iterator[tuple[float, np.ndarray]]:
        """Each piece of sound, and when it came in ms."""
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            samples = np.frombuffer(os.read(self._stream, 1 << 16), "<i2")
            yield 1000 * time.perf_counter(), np.abs(samples.astype(int))

    def onset(self) -> float:
        """When the next sound begins. Pieces can come late but never early, so the earliest that
        any of the following ones implies is the best."""
        since, implied = 0, []
        for arrival, samples in self.hear(20):
            if since or samples.max() > LOUD:
                since += len(samples) - (0 if since else int(np.argmax(samples > LOUD)))
                implied.append(arrival - 1000 * since / RATE)
            if since > 2 * TONE_S * RATE:
                return min(implied)
        raise TimeoutError("Nothing was heard.")

    def beeps(self) -> int:
        loud = np.flatnonzero(np.concatenate([samples for _, samples in self.hear(3)]) > LOUD)
        return 1 + int((np.diff(loud) > RATE / 10).sum())


@contextmanager
def virtual_device(folder: Path) -> Iterator[Ear]:
    socket, env = (
        folder / "socket",
        os.environ | {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)},
    )
    modules = [
        f"module-null-sink sink_name=out rate={RATE}",
        f"module-native-protocol-unix socket={socket} auth-anonymous=1",
    ]
    daemon = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={one}" for one in modules)]
    listener = [
        "parec",
        "-s",
        socket,
        "-d",
        "out.monitor",
        "--channels=1",
        f"--rate={RATE}",
        "--latency-msec=1",
    ]
    with running(daemon, env=env):
        while not socket.exists():
            time.sleep(0.05)
        with running(listener, env=env, stdout=subprocess.PIPE) as parec:
            assert parec.stdout
            yield Ear(str(socket), parec.stdout.fileno())


def write_tone(file: Path) -> None:
    """It is at its loudest in its first sample."""
    samples = 12_000 * np.cos(2 * np.pi * 1000 * np.arange(int(TONE_S * RATE)) / RATE)
    with wave.open(str(file), "wb") as out:
        out.setparams((1, 2, RATE, 0, "NONE", ""))
        out.writeframes(samples.astype("<i2").tobytes())


def true_times(
    screen: Screen, ear: Ear, page: Page, trials: int, start: Locator | None
) -> list[float]:
    button, picture, times = start and on_screen(start, 0.15), None, []
    ear.forget()
    with punctual():
        for _ in range(trials):
            if button:
                screen.wait_until(lambda: screen.colour(button)[0] < 100)
                screen.move(button)
                screen.click()
            onset = ear.onset()
            picture = picture or on_screen(page.locator("img").nth(3), 0.3)
            screen.move(picture)
            list(ear.hear(random.uniform(0.1, 0.15)))
            times.append(screen.click() - onset)
    return times


def ours(folder: Path, materials: Path, shown: Shown, busy: bool) -> list[float]:
    trials, sheet = len(shown[0]), materials / "spoken.csv"
    write_csv(sheet, ["item", "audio"], ((f"s{number}", SOUND) for number in range(trials)))
    study = create_study(folder / "study", corpus=materials, sheet=sheet, trials=trials)
    mark_as_demonstration(study)
    procedure = {"procedure.fixation_ms": 250, "procedure.bell": False}
    edit_settings(study.file, {"design.practice": 0} | procedure)
    with (
        virtual_device(folder) as ear,
        serving(study.folder) as (port, _),
        browser(folder, busy, PULSE_SERVER=ear.server) as (screen, page),
    ):
        page.goto(f"http://127.0.0.1:{port}/")
        page.click("#agree")
        while page.locator("#begin").is_disabled():
            page.click("#play")
            ear.forget()
            page.click(f"[data-beeps='{min(ear.beeps(), 5)}']")
        page.click("#begin")
        page.wait_for_selector("#start")
        truth = true_times(screen, ear, page, trials, page.locator("#start"))
        page.wait_for_selector("#debrief")
    return errors(list(study_dataset(study).trials["rt_ms"]), truth)


def jspsych(folder: Path, materials: Path, shown: Shown, busy: bool) -> list[float]:
    with (
        virtual_device(folder) as ear,
        serving_jspsych(materials, *shown, SOUND) as url,
        browser(folder, busy, PULSE_SERVER=ear.server) as (screen, page),
    ):
        page.goto(url)
        page.click("button")
        truth = true_times(screen, ear, page, len(shown[0]), None)
        return errors(page.wait_for_function("window.times").json_value(), truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=70, help="in each block")
    parser.add_argument("--blocks", type=int, default=3, help="of each software and load")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shown = write_grids(materials := Path(scratch, "materials"), options.trials + WARM_UP)
        write_tone(materials / SOUND)
        compare(ours, jspsych, materials, shown, options.blocks)


if __name__ == "__main__":
    main()
