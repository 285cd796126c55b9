"""Writing a new study folder."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.output import output_file
from ..generation.algorithms.registry import TABLE_6_SYSTEMS
from ..generation.scene import Item
from ..progress import Progress
from .design.building import build_design
from .design.easy import plain_trials
from .design.latin import Numbers
from .design.materials import Materials, choose_items, load_materials, study_corpus
from .design.outside import read_outside
from .design.sources import fingerprint
from .settings import BUILTIN_CORPUS, DRAWN_PICTURES, DesignSettings, Settings
from .storage.designs import replace_design
from .study import DATABASE_FILE, STUDY_FILE, Study, read_text_file, resolve
from .studyfile import parse_settings, write_settings
from .translation import load_translation

PathLike = Path | str


def create_study(
    folder: PathLike,
    *,
    corpus: PathLike = BUILTIN_CORPUS,
    language: str = "en",
    systems: Sequence[str] | None = None,
    outputs: Sequence[PathLike] = (),
    pictures: PathLike = "",
    translation: PathLike = "",
    seed: int = 1,
    progress: Progress | None = None,
) -> Study:
    """Write a study that is as near to the 2007 paper's as its systems and corpus allow.

    Without `systems` it compares those in `outputs`, or else the paper's fifteen. Nothing is
    written unless the design can be built.
    """
    folder = Path(folder).resolve()
    for name in (STUDY_FILE, DATABASE_FILE):
        if (folder / name).exists():
            raise InputError(f"{folder / name}: a study is here already. Choose another folder.")
    values: dict[str, Any] = {
        "name": folder.name[:100],
        "corpus": _from_folder(corpus, folder),
        "pictures": _from_folder(pictures, folder),
        "language": language,
        "translation": _from_folder(translation, folder),
        "systems": list(systems or TABLE_6_SYSTEMS),
        "outputs": [_from_folder(file, folder) for file in outputs],
        "seed": seed,
    }
    settings = parse_settings(values, "The study")
    loaded = study_corpus(settings, folder)
    if not systems and (outside := read_outside(settings, folder, loaded).systems):
        values["systems"] = [system.name for system in outside]
    materials = load_materials(parse_settings(values, "The study"), folder, loaded)
    values["systems"] = [system.name for system in materials.systems]
    settings = parse_settings(values, "The study")
    settings = settings.model_copy(update={"design": fitting_numbers(materials, settings)})

    texts = _starting_texts(settings, folder)
    design, drawn = build_design(settings, folder, texts, materials=materials, progress=progress)
    for name, text in texts.items():
        if not (file := folder / f"{name}.md").exists():
            with output_file(file) as draft:
                draft.write_text(f"{text}\n", encoding="utf-8")
    with output_file(folder / STUDY_FILE) as draft:
        write_settings(draft, settings)
    with Study(folder) as study:
        replace_design(study.db, design, drawn, fingerprint(study), settings.design.repeats)
    return study


def fitting_numbers(materials: Materials, settings: Settings) -> DesignSettings:
    """The [design] numbers nearest to the paper's that balance with these materials."""
    paper, systems, usable = DesignSettings(), len(materials.systems), len(materials.usable)

    def plain(items: Sequence[Item], most: int) -> int:
        return len(list(islice(plain_trials(materials, items, settings.language), max(0, most))))

    supplied = min(paper.practice, len(materials.practice))
    most_spare = 0 if supplied else min(paper.practice, usable // 4, usable - systems)
    spare = plain(materials.usable, most_spare)
    items = min(paper.items, usable - spare)
    near = Numbers(systems, max(items, 1), max(1, min(paper.trials, items))).nearest(usable - spare)
    if near is None:
        raise InputError(
            f"{materials.corpus.name} has {usable} item(s) that every system can describe, and "
            f"{systems} systems need at least {systems}. Choose fewer systems."
        )
    numbers = DesignSettings(items=near.items, trials=near.trials, practice=0)
    _, left = choose_items(materials, settings.model_copy(update={"design": numbers}))
    return numbers.model_copy(update={"practice": supplied + plain(left, spare)})


def _from_folder(path: PathLike, folder: Path) -> str:
    """A path as the study file holds it: relative inside the folder, so that it can be moved."""
    if path in ("", BUILTIN_CORPUS, DRAWN_PICTURES):
        return str(path)
    full = Path(path).resolve()
    return (full.relative_to(folder) if full.is_relative_to(folder) else full).as_posix()


def _starting_texts(settings: Settings, folder: Path) -> dict[str, str]:
    """The language's own texts, except where the folder already holds the researcher's."""
    texts = load_translation(settings.language, resolve(folder, settings.translation)).texts
    return {
        name: read_text_file(file) if (file := folder / f"{name}.md").exists() else text.strip()
        for name, text in texts.items()
    }
