"""Which kind of study the console shows, and so which settings it puts in view."""

from flask import session

from ...settings.kinds import KINDS, PHOTOGRAPHS, SYSTEMS, StudyKind, kind_of
from ...settings.model import BUILTIN_CORPUS
from ...storage.designs import Status, read_design
from ...study.folder import Study
from ..annotating import annotated_folder
from ..succession import OWN, TUNA, corpus_formats
from ..uploads import MATERIALS

CHOSEN = "kind"  # in the session


def actual_kind(study: Study, status: Status) -> StudyKind:
    return kind_of(study.last_good_settings, has_photographs(study, status))


def shown_kind(study: Study, status: Status) -> StudyKind:
    """One that was chosen counts also while the materials that would make it so are lacking."""
    actual, chosen = actual_kind(study, status), KINDS.get(session.get(CHOSEN, ""), SYSTEMS)
    if status.launched or not chosen.made_by:
        return actual
    return max(actual, chosen, key=list(KINDS.values()).index)


def has_photographs(study: Study, status: Status) -> bool:
    """Without reading the corpus, which a server leaves to its jobs."""
    corpus = study.last_good_settings.corpus
    if not status.launched:
        if corpus.startswith(MATERIALS.setting):
            formats = corpus_formats(MATERIALS.files(study.folder))
            return bool(formats) and {OWN, TUNA}.isdisjoint(formats)
        if corpus == BUILTIN_CORPUS or is_example(corpus):
            return corpus == str(PHOTOGRAPHS.example.get("corpus"))
    return bool(status.design_hash and read_design(study.db).photographs)


def can_annotate(study: Study, status: Status) -> bool:
    """Things in photographs have no attributes."""
    return bool(annotated_folder(study)) and not has_photographs(study, status)


def is_example(path: str) -> bool:
    return any(path == str(file) for kind in KINDS.values() for file in kind.example.values())
