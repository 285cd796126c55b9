"""What the annotation page works on: a sheet of annotations, and the scenes of its items."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, suggest
from ...files.finding import MediaFolder
from ...frozen.display import Display
from ...generation.corpora.materials.annotations import (
    SHEET,
    Annotation,
    Key,
    read_annotations,
    write_annotations,
)
from ...generation.corpora.materials.folder import find_sheet, is_materials
from ...generation.corpora.materials.reading import read_materials
from ...generation.meaning import GRID_RELATIONS, relations_in, stated_relations
from ...generation.scene import LOCATION, Corpus, Description, Item
from ..displays.kinds import kind_for
from ..displays.workbench import Workbench
from ..settings.paths import resolve
from ..storage.designs import StoredPictures, read_design, read_status
from ..study.folder import Study
from ..study.jobs import JOBS_FOLDER, jobs_held
from ..study.materials import write_materials
from ..study.sources import digest_of
lazy from ..design.materials import undescribed

# By its digest, each study's sheet as it was last read or written.
_sheets: dict[Path, tuple[str, Mapping[Key, Annotation]]] = {}


class Scenery(NamedTuple):
    corpus: Corpus
    items: dict[str, Item]  # by scene

    def item_of(self, key: Key) -> Item | None:
        name = key[0]
        return self.items.get(name) or self.items.get(name.rpartition("/")[0])

    def drawn(self, item: Item) -> tuple[Display, Mapping[str, bytes]] | None:
        """With its pictures, if there are any."""
        folder = self.corpus.pictures
        bench = Workbench(MediaFolder(folder) if folder else None, seed=1)
        try:
            return kind_for(item.scene).build([item], bench)[item.id], bench.pictures
        except InputError:
            return None

    def require_known(self, meaning: Description, proposed: Description) -> None:
        """A slip of the hand must not become a value. `other` stands for what no entity has."""
        scenes = [item.scene for item in self.items.values()]
        known = {str(p) for scene in scenes for one in scene.entities for p in one.properties}
        known = known.union(GRID_RELATIONS, *map(stated_relations, scenes), _said(proposed))
        if strange := sorted(set(_said(meaning)) - known):
            raise InputError(
                f"Nothing in these scenes has '{strange[0]}'.{suggest(strange[0], known)} For "
                "words that fit no value, write the value other."
            )


def _said(meaning: Description) -> Iterable[str]:
    stated = (p for part in meaning.parts for p in part.attributes if not p.is_placeholder)
    values = (str(p) for p in stated if not (p.name in LOCATION and p.value.isdecimal()))
    return (*values, *relations_in([meaning]))


def annotated_folder(study: Study) -> Path | None:
    """Where the sheet belongs: with the study's own speakers, or with its corpus's references."""
    if read_status(study.db).launched and read_design(study.db).is_describing:
        return study.folder
    settings = study.last_good_settings
    if settings.is_describing:
        return study.folder
    folder = resolve(study.folder, settings.corpus)
    return folder if folder and is_materials(folder) and find_sheet(folder, "references") else None


def scenery_of(study: Study, folder: Path) -> Scenery:
    if folder == study.folder:
        design = read_design(study.db)
        folder = study.folder / JOBS_FOLDER / f"scenes{read_status(study.db).design_hash}"
        with jobs_held(study.folder):
            if not (folder / "references.csv").exists():
                folder.mkdir(exist_ok=True)
                pictures = StoredPictures(study.db, design.picture_sizes)
                write_materials(folder, design, (), pictures, synthetic=False)
    files = (file for file in sorted(folder.iterdir()) if file.name != SHEET and file.is_file())
    return _read(folder, tuple((file.name, file.stat().st_mtime_ns) for file in files))


@lru_cache(maxsize=4)
def _read(folder: Path, _state: object) -> Scenery:
    corpus = read_materials(folder)
    return Scenery(corpus, {item.id: item for item in undescribed(corpus.items)})


def annotations_in(folder: Path) -> Mapping[Key, Annotation]:
    """The sheet is parsed again only once something else has changed it."""
    if not (sheet := folder / SHEET).exists():
        return {}
    now, (then, rows) = digest_of(sheet), _sheets.get(sheet, ("", {}))
    if now != then:
        _sheets[sheet] = now, (rows := read_annotations(sheet))
    return rows


def alike(key: Key, rows: Mapping[Key, Annotation], scenery: Scenery) -> list[Key]:
    """It, and the proposals for other speakers' same words about the same scene."""
    item, meaning = scenery.item_of(key), rows[key].meaning
    same = (other for other in rows if other[1] == key[1] and scenery.item_of(other) is item)
    return [one for one in same if rows[one].meaning == meaning or not rows[one].is_confirmed]


def confirm(study: Study, folder: Path, key: Key, meaning: Description) -> None:
    with jobs_held(study.folder):
        rows, scenery = dict(annotations_in(folder)), scenery_of(study, folder)
        if key not in rows:
            raise InputError("That description is no longer there. Its speaker may have withdrawn.")
        scenery.require_known(meaning, rows[key].meaning)
        for one in alike(key, rows, scenery):
            rows[one] = rows[one]._replace(meaning=meaning, confidence=None, is_confirmed=True)
        write_annotations(sheet := folder / SHEET, rows.values())
        _sheets[sheet] = digest_of(sheet), rows
