"""The recording of each spoken trial: the file that a sheet names, or one named after its words."""

from functools import cached_property
from pathlib import Path, PurePosixPath

from ...errors import InputError
from ...files.finding import MediaFolder
from ...files.members import is_folder
from ...files.sounds import SOUND_SUFFIXES, checked_sound, name_for
from ...frozen.design import Prompt
from ..displays.workbench import Workbench
from ..settings.model import Settings
from ..settings.paths import recordings_folders

USUAL_FOLDERS = ("", "audio", "recordings")


class Recordings:
    def __init__(self, settings: Settings, folder: Path, bench: Workbench) -> None:
        self.folders = self._listed, self._worded = [
            MediaFolder(path, "recording", SOUND_SUFFIXES, USUAL_FOLDERS)
            for path in recordings_folders(settings, folder)
        ]
        self._bench = bench
        self._kept: dict[tuple[Path, str], tuple[str, float]] = {}

    def prompt(self, text: str, file: str) -> Prompt:
        """Without a `file`, the sound may still be lacking: `check` then lists what to record."""
        folder = self._listed if file else self._worded
        if not (file := file or self._by_words.get(name_for(text), "")):
            return Prompt(kind="recording", text=text)
        if (folder.path, file) not in self._kept:
            sound = checked_sound(*next(folder.read([file])))
            self._kept[folder.path, file] = self._bench.keep(sound), sound.ms
        name, ms = self._kept[folder.path, file]
        return Prompt(kind="recording", text=text, sound=name, sound_ms=ms)

    @cached_property
    def _by_words(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for file in self._worded.names() if is_folder(self._worded.path) else ():
            if found.setdefault(words := name_for(PurePosixPath(file).stem), file) != file:
                raise InputError(f"{found[words]} and {file} record the same words. Remove one.")
        return found
