"""Writing a new study folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...files.output import output_file
from ...frozen.design import DESCRIBE
from ...generation.algorithms.base import System
from ...generation.algorithms.registry import TABLE_6_SYSTEMS, SystemLike, resolve_systems
from ...generation.outputs import write_outputs
from ...progress import Progress
from ..design.building import build_design
from ..design.materials import load_materials, study_corpus
from ..design.outside import read_outside, with_own_systems
from ..design.sizing import fitting_numbers
from ..llm.calls import Asking
from ..settings.kinds import kind_of
from ..settings.model import BUILTIN_CORPUS, DRAWN_PICTURES, ModelSettings, Settings
from ..settings.studyfile import parse_settings, write_settings
from ..storage.designs import replace_design
from .corpus import require_readable_corpus
from .folder import DATABASE_FILE, STUDY_FILE, Study, read_text_file
from .sources import fingerprint, with_files_in_use
from .texts import starting_texts

PathLike = Path | str
OWN_OUTPUTS = "own-systems.csv"


def create_study(
    folder: PathLike,
    *,
    corpus: PathLike = BUILTIN_CORPUS,
    language: str = "en",
    systems: Sequence[SystemLike] | None = None,
    outputs: Sequence[PathLike] = (),
    pictures: PathLike = "",
    translation: PathLike = "",
    split: str = "",
    sheet: PathLike = "",
    recordings: PathLike = "",
    factors: Sequence[str] | None = None,
    between_people: Sequence[str] | None = None,
    participants: int | None = None,
    trials: int | None = None,
    task: str = "identify",
    instructions: Sequence[str] | None = None,
    models: Sequence[ModelSettings] = (),
    asking: Asking | None = None,
    seed: int = 1,
    progress: Progress | None = None,
) -> Study:
    """Write a study that is as near to the 2007 paper's as its systems and corpus allow.

    Without `systems` it compares those in `outputs`, or else the paper's fifteen, or on
    photographs the speakers. Nothing is written unless the design can be built. A system that is
    not given by name is run now, and the study keeps its outputs: a study file never names code.

    With `participants` it keeps every item, and is as even as that number allows. A `sheet`
    gives the items, their factors and usually their phrases. The systems or the sheet are also
    crossed with `factors`, and each person gets one level of those that are `between_people`,
    and one of the `instructions`. With the `task` "describe", people write the phrases.
    `models` are compared too, and are asked for their phrases now.
    """
    folder = Path(folder).resolve()
    if trials is not None and (trials < 1 or not (participants or sheet or task == DESCRIBE)):
        raise InputError("A number of trials must be 1 or more, and goes with one of participants.")
    is_describing = task.strip().casefold() == DESCRIBE
    if is_describing and (systems or outputs or models):
        raise InputError("Where people describe, there are no systems: leave out theirs.")
    names, runners = _names_and_own(systems or ())
    require_no_study(folder, *[OWN_OUTPUTS] * bool(runners))
    values: dict[str, Any] = {
        "name": folder.name[:100],
        "corpus": _from_folder(corpus, folder),
        "pictures": _from_folder(pictures, folder),
        "language": language,
        "translation": _from_folder(translation, folder),
        "sheet": _from_folder(sheet, folder),
        "recordings": _from_folder(recordings, folder),
        "systems": list(names or ([] if sheet or is_describing else TABLE_6_SYSTEMS)),
        "outputs": [_from_folder(file, folder) for file in outputs],
        "models": [model.model_dump() for model in models],
        "seed": seed,
        "procedure": {"task": task, "instructions": list(instructions or ())},
        "design": {"split": split, "participants": participants or 0}
        | {"factors": list(factors or ()), "between_people": list(between_people or ())},
    }
    settings = parse_settings(values, "The study")
    loaded = study_corpus(settings, folder)
    outside = read_outside(settings, folder, loaded)
    if runners:
        outside = with_own_systems(outside, runners, loaded, folder / OWN_OUTPUTS, seed)
        values["outputs"].append(OWN_OUTPUTS)
    if not systems and outside.systems:
        values["systems"] = [system.name for system in outside.systems]
    elif not systems and loaded.items[0].scene.photograph and loaded.items[0].references:
        values["systems"] = ["human"]
    elif not systems and models:
        values["systems"] = []
    values["systems"] += [model.system for model in models]
    materials = load_materials(parse_settings(values, "The study"), folder, loaded, outside)
    if (systems or models) and not materials.systems:
        raise InputError(f"{sheet} has its own phrases, so there is nothing for systems to say.")
    values["systems"] = [system.name for system in materials.systems]
    settings = parse_settings(values, "The study")
    settings = settings.model_copy(update={"design": fitting_numbers(materials, settings, trials)})

    texts = _starting_texts(settings, folder)
    built = build_design(
        settings, folder, texts, materials=materials, asking=asking or Asking(), progress=progress
    )
    require_readable_corpus(built.design)
    if runners:
        write_outputs(folder / OWN_OUTPUTS, outside.systems[-len(runners) :])
    for name, text in texts.items():
        if not (file := folder / f"{name}.md").exists():
            with output_file(file) as draft:
                draft.write_text(f"{text}\n", encoding="utf-8")
    with output_file(folder / STUDY_FILE) as draft:
        write_settings(draft, settings, kind_of(settings, bool(built.design.photographs)))
    with Study(folder) as study:
        sources = with_files_in_use(study, fingerprint(study, {}), built.files)
        replace_design(study.db, built.design, built.pictures, sources, settings.design.repeats)
    return study


def require_no_study(folder: Path, *also: str) -> None:
    for name in (STUDY_FILE, DATABASE_FILE, *also):
        if (folder / name).exists():
            raise InputError(f"{folder / name}: a study is here already. Choose another folder.")


def _names_and_own(systems: Sequence[SystemLike]) -> tuple[list[str], list[System]]:
    resolved = [one if isinstance(one, str) else resolve_systems([one])[0] for one in systems]
    names = [one if isinstance(one, str) else one.name for one in resolved]
    return names, [one for one in resolved if not isinstance(one, str)]


def _from_folder(path: PathLike, folder: Path) -> str:
    """A path as the study file holds it: relative inside the folder, so that it can be moved."""
    if path in ("", BUILTIN_CORPUS, DRAWN_PICTURES):
        return str(path)
    full = Path(path).resolve()
    return (full.relative_to(folder) if full.is_relative_to(folder) else full).as_posix()


def _starting_texts(settings: Settings, folder: Path) -> dict[str, str]:
    """The language's own texts, except where the folder already holds the researcher's."""
    return {
        name: read_text_file(file) if (file := folder / f"{name}.md").exists() else text
        for name, text in starting_texts(settings, folder).items()
    }
