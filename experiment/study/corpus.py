"""The corpus that a study's speakers make, with the annotations that the study's folder holds."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ...errors import InputError
from ...files.output import output_folder
from ...files.scratch import scratch_in
from ...frozen.design import Design
from ...generation.corpora.loading import load_corpus
from ...generation.corpora.materials.annotations import (
    SHEET,
    Annotation,
    confirmed_in,
    with_annotations,
    write_annotations,
)
from ...generation.corpora.tuna_writing import write_tuna
from ...generation.scene import Corpus
from ...progress import Progress
from ...realiser.annotation.proposals import annotate, completed, lexicon_of
from ..storage.designs import Pool, StoredPictures, read_design
from .derived import forget_withdrawn
from .folder import Study, StudyLike, open_study
from .jobs import jobs_held
from .materials import write_materials
from .pools import pool_to_read
from .speakers import Said, descriptions, scene_names


def export_corpus(
    study: StudyLike, out: Path | str, *, simulated: bool | None = None, tuna: bool = False
) -> Corpus:
    """Write a folder of materials, or with `tuna` of TUNA's XML. Returns what it holds.

    Each description has the annotation that a person has confirmed, or else a proposal. What has
    been confirmed in an earlier export to this folder is kept.
    """
    study, out = open_study(study), Path(out)
    if out.suffix.lower() in (".csv", ".xlsx", ".xml", ".zip"):
        raise InputError(f"{out}: a corpus is a folder. For one of TUNA's XML, add --tuna.")
    pool = pool_to_read(study, simulated)
    # No kind replaces another, whose annotations may be somebody's work.
    kind = "simulated-" * (pool == "simulated") + "tuna-" * tuna + "corpus"
    with _collected(study, pool, with_pictures=True) as (source, corpus):
        if tuna and corpus.items[0].scene.photograph:
            raise InputError("TUNA's XML cannot hold photographs. Leave out --tuna.")
        annotations = _annotations(corpus, study.folder, out)
        corpus = replace(corpus, items=tuple(with_annotations(corpus.items, annotations)))
        with output_folder(out, kind) as folder:
            if tuna:
                write_tuna(corpus, folder)
            else:
                shutil.copytree(source, folder, dirs_exist_ok=True)
                if annotations:
                    write_annotations(folder / SHEET, annotations.values())
    forget_withdrawn(study)  # someone may have withdrawn meanwhile
    return load_corpus(out)


def annotate_study(
    study: StudyLike,
    out: Path | str | None = None,
    *,
    training: Corpus | None = None,
    progress: Progress | None = None,
) -> list[Annotation]:
    """As `annotate`, for a study's descriptions. Its exports and reports follow what is confirmed
    in annotations.csv in its folder, which is the default `out`."""
    study = open_study(study)
    with _collected(study, pool_to_read(study, None)) as (_, corpus):
        written = annotate(
            corpus,
            out or study.folder / SHEET,
            training=training,
            progress=progress,
            lock=jobs_held(study.folder),
        )
    forget_withdrawn(study)
    return written


def require_readable_corpus(design: Design) -> None:
    """Refuse, before anyone is paid, a study whose descriptions could not be read as a corpus."""
    if not design.is_describing or design.photographs:
        return
    said = [Said(scene, "nobody", "", "nothing", "") for scene in scene_names(design).values()]
    with TemporaryDirectory() as folder:
        try:
            write_materials(Path(folder), design, said, {}, synthetic=True)
            lexicon_of(load_corpus(folder))
        except InputError as error:
            problems = (one.replace(f"{folder}{os.sep}", "") for one in error.problems)
            raise InputError("This study's corpus could not be read.", *problems) from None


def annotated_corpus(study: Study, pool: Pool) -> Corpus | None:
    """What `export_corpus` would write, less its files. None while there is nothing to annotate."""
    if read_design(study.db).photographs or not any(descriptions(study, pool)):
        return None
    with _collected(study, pool) as (_, corpus):
        annotations = _annotations(corpus, study.folder)
        return replace(corpus, items=tuple(with_annotations(corpus.items, annotations)))


@contextmanager
def _collected(
    study: Study, pool: Pool, *, with_pictures: bool = False
) -> Iterator[tuple[Path, Corpus]]:
    """Written and read again, so that it is the very corpus that other commands would read."""
    design = read_design(study.db)
    if not design.is_describing:
        raise InputError(
            f"{study.folder}: people identify in this study, so it makes no corpus. That takes "
            'procedure.task = "describe".'
        )
    if not (said := list(descriptions(study, pool))):
        raise InputError(f"{study.folder}: nobody whose run counts has finished yet.")
    needed = with_pictures or design.photographs
    pictures = StoredPictures(study.db, design.picture_sizes) if needed else {}
    with scratch_in(study.folder) as scratch:  # where a withdrawal finds what a crash leaves
        (folder := scratch / "corpus").mkdir()
        write_materials(folder, design, said, pictures, synthetic=pool == "simulated")
        yield folder, replace(load_corpus(folder), name=design.name)


def _annotations(corpus: Corpus, *folders: Path) -> Mapping[tuple[str, str], Annotation]:
    """Where the folders' sheets disagree, the one that was saved last is right."""
    if corpus.items[0].scene.photograph:
        return {}
    sheets = filter(Path.is_file, (folder / SHEET for folder in folders))
    confirmed = {
        key: one
        for sheet in sorted(sheets, key=lambda one: one.stat().st_mtime_ns)
        for key, one in confirmed_in(sheet).items()
    }
    return {one.key: one for one in completed(corpus, confirmed)}
