"""Everything that is wrong or risky in a study, before anyone is paid."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from ...errors import InputError
from ...frozen.design import INSTRUCTIONS, Design
from ...progress import Progress
from ..checks.arrangements import check_codes, check_pay, check_recruiter, check_texts
from ..checks.concerns import Concern, grouped
from ..checks.factors import check_factors, check_recordings
from ..checks.materials import check_encodings, check_materials
from ..checks.trials import check_trials
from ..design.materials import Materials, load_materials
from ..settings.paths import source_paths
from ..settings.translation import TEXT_NAMES
from ..storage.designs import read_consents, read_status
from .folder import Study, StudyLike, open_study
from .lifecycle import prepare
from .texts import builtin_texts, of_other_task


def reading_once(study: Study) -> Callable[[], Materials]:
    return cache(lambda: load_materials(study.settings, study.folder))


def check(
    study: StudyLike,
    progress: Progress | None = None,
    *,
    read: Callable[[], Materials] | None = None,
) -> list[Concern]:
    """Build the design unless it is frozen, and return its errors and then its warnings.

    `read` is as for `prepare`.
    """
    study = open_study(study)
    design: Design | None = None
    files = [study.file, *(study.folder / f"{name}.md" for name in TEXT_NAMES)]
    files += study.folder.glob(f"{INSTRUCTIONS}-*.md")
    read = read or reading_once(study)
    try:
        design, edits = prepare(study, progress, read=read)
    except InputError as error:
        found = [Concern("error", "unbuilt", "The design cannot be built.", error.problems)]
    else:
        found = [Concern("warning", "edited", edit) for edit in edits]
        found += check_factors(design, read_status(study.db).repeats)
        found += check_recordings(design)
        found += [*check_trials(design), *check_materials(read, design)]
    with suppress(InputError):  # a file that cannot be read has been named above
        files += source_paths(study.settings, study.folder).values()
        found += _texts(study, design)
        found += _recruitment(study, design)
    found += check_encodings(files)
    return sorted(found, key=lambda concern: concern.level)


def _texts(study: Study, design: Design | None) -> Iterator[Concern]:
    texts = design.texts if design else study.texts()
    if version := design and read_status(study.db).consent_version:
        texts = texts | {"consent": read_consents(study.db)[version]}
    yield from check_texts(texts, unfilled_is="warning")
    language, supplied = design.language if design else study.settings.language, builtin_texts()
    yield from grouped(
        "warning",
        "language",
        f"The study's language is '{language}', but these texts are in another.",
        (f"{name}.md" for name, text in texts.items() if supplied.get(text, language) != language),
    )
    yield from grouped(
        "warning",
        "task",
        "These texts tell of another task than this study's. Reword them.",
        (f"{name}.md" for name in of_other_task(study, texts)),
    )


def _recruitment(study: Study, design: Design | None) -> Iterator[Concern]:
    recruitment = study.recruitment_after(study.settings)
    needed = len(design.lists) * read_status(study.db).repeats if design else 1
    yield from check_codes(recruitment, needed)
    yield from check_pay(recruitment, screens=bool(design and design.colour_check))
    if design:
        yield from check_recruiter(recruitment, design)
