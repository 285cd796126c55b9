"""A study from draft to closed. The command line and the console both call these."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ...errors import InputError
from ...frozen.design import Design
from ...progress import Progress
from ..checks.arrangements import check_codes, check_pay, check_texts
from ..checks.concerns import Level, refuse_errors
from ..checks.factors import check_recordings
from ..llm.calls import Asking
from ..recruitment.recruiters import RECRUITERS, random_code
from ..settings.studyfile import edit_settings, with_changes
from ..storage import designs, enrolment
from ..storage.runs import Run
from .binding import add_folder, take_note
from .derived import forget_withdrawn
from .folder import Study, StudyLike, open_study, read_text_file
from .jobs import discard_downloads, find_jobs
from .sources import RELEASE, fingerprint, require_same_scenes, with_files_in_use
from .texts import follow_task
from .withdrawals import note_withdrawals, remove_backup_drafts
lazy from ..design.building import build_design  # with the algorithms, which a server spares
lazy from ..design.materials import Materials
lazy from .corpus import require_readable_corpus

CODE_LENGTH = 6


class Prepared(NamedTuple):
    design: Design
    notes: list[str]  # how the study's files differ from what is in force


def prepare(
    study: StudyLike,
    progress: Progress | None = None,
    *,
    asking: Asking | None = None,
    read: Callable[[], Materials] | None = None,
) -> Prepared:
    """The study's design: frozen once launched, and until then kept in step with its files.

    A caller that needs the materials too can `read` them for both, since that may take long.
    """
    study = open_study(study)
    status = designs.read_status(study.db)
    if status.launched:
        return Prepared(designs.read_design(study.db), changes_since_launch(study))
    follow_task(study)
    built_from, repeats = designs.read_sources(study.db), study.settings.design.repeats
    if (sources := fingerprint(study, built_from)) != built_from:
        require_same_scenes(built_from, sources)
        built = build_design(
            study.settings,
            study.folder,
            study.texts(),
            materials=read() if read else None,
            asking=asking,
            progress=progress,
        )
        require_readable_corpus(built.design)
        sources = with_files_in_use(study, sources, built.files)
        designs.replace_design(study.db, built.design, built.pictures, sources, repeats)
        for job in find_jobs(study.folder, "review") if asking else ():
            job.discard()  # the console's check found phrases lacking
    elif repeats != status.repeats:
        enrolment.add_repeats(study.db, repeats - status.repeats)
    return Prepared(designs.read_design(study.db), _recruitment_not_followed(study))


def changes_since_launch(study: Study) -> list[str]:
    """Sentences that name each edit which a launched study ignores, and what to do about it."""
    status, frozen = designs.read_status(study.db), designs.read_sources(study.db)
    try:
        now = fingerprint(study, frozen)
    except InputError as error:
        return [f"{problem} The launched design does not need it." for problem in error.problems]
    changed = [name for name in now if now[name] != frozen.get(name, now[name])]
    rules = [name for name in changed if name.startswith("exclusions.")]
    shown = [name for name in changed if name not in (*rules, RELEASE, "consent.md")]
    notes = []
    if shown:
        notes.append(
            f"Changed since launch: {', '.join(shown)}. The design is frozen, so participants "
            "still get it as it was. To run the edited design, start a new study: copy this "
            "folder without study.db, or use `refexp init`."
        )
    if rules:
        notes.append(f"Changed since launch: {', '.join(rules)}. Reports will say so.")
    if not now["consent.md"].startswith(status.consent_version or ""):
        notes.append("consent.md has changed. `refexp consent` publishes it as a new version.")
    if study.settings.design.repeats != status.repeats:
        notes.append(f"The study has {status.repeats} repeat(s). `refexp extend` adds more.")
    return notes + _recruitment_not_followed(study)


def _recruitment_not_followed(study: Study) -> list[str]:
    stated, in_force = study.settings.recruitment, study.last_good_settings.recruitment
    names = [f"recruitment.{name}" for name, value in stated if value != getattr(in_force, name)]
    note = (
        f"Still in force as before: {', '.join(names)}. study.toml leaves these out, or changes "
        "them in a way that would shut participants out or leave them unpaid."
    )
    return [note] if names else []


def edit_study(
    study: StudyLike, settings: Mapping[str, Any], texts: Mapping[str, str] | None = None
) -> None:
    """Change settings by dotted name, and texts. A study not yet launched becomes a draft."""
    study = open_study(study)
    _, edited = with_changes(study.file, settings)  # a refused edit must not close the study
    status, live = designs.read_status(study.db), ("recruitment.", "server.")
    if status.launched:
        live += ("exclusions.",)  # the frozen rules stay, and reports mark the change
    if any(not name.startswith(live) for name in settings) or texts:
        designs.change_state(study.db, "draft")  # refused once launched
    elif status.launched or status.recruiting:
        study.follow_file()
        harms = study.harms_of(study.recruitment_after(edited))
        if not status.launched:  # nobody is let in until the codes have been made
            harms = [harm for harm in harms if harm.topic != "codes"]
        refuse_errors("Nothing was changed, since participants would suffer from it.", harms)
    edit_settings(study.file, settings)
    study.follow_file()
    for name, text in (texts or {}).items():
        study.write_text(name, text)


def launch(study: StudyLike) -> Design:
    """Freeze the design and take participants. This also reopens a paused or closed study."""
    study = open_study(study)
    design = prepare(study).design
    require_no_errors(study, design)
    study.follow_file()
    designs.change_state(study.db, "open")
    take_note(study.folder, study.db)
    return design


def require_no_errors(study: Study, design: Design, unfinished: Level = "error") -> None:
    """Refuse to take participants while `check` would find an error in a design that is built.
    Placeholders and lacking recordings count as `unfinished` says."""
    recruitment = study.recruitment_after(study.settings)
    concerns = [*check_codes(recruitment), *check_pay(recruitment, design.colour_check)]
    if not designs.read_status(study.db).launched:
        concerns += [*check_texts(design.texts, unfinished), *check_recordings(design, unfinished)]
    refuse_errors("The study cannot take participants yet.", concerns)


def pause(study: StudyLike) -> None:
    """Ask newcomers to try later. People who have started can finish."""
    designs.change_state(open_study(study).db, "paused")


def close(study: StudyLike) -> None:
    """Tell newcomers that the study is over. People who have started can finish."""
    designs.change_state(open_study(study).db, "closed")


def extend(study: StudyLike, repeats: int = 1) -> int:
    """Add repeats of the Latin squares. Returns how many participants the study now needs."""
    study = open_study(study)
    lists = len(prepare(study).design.lists)
    total = designs.read_status(study.db).repeats + repeats
    edit_settings(study.file, {"design.repeats": total})
    return lists * enrolment.add_repeats(study.db, repeats)


def publish_consent(study: StudyLike) -> str:
    """Show consent.md as it is now to newcomers. Returns its version, which each run records."""
    study = open_study(study)
    prepare(study)
    text = read_text_file(study.folder / "consent.md")
    refuse_errors("Nothing was published.", check_texts({"consent": text}))
    return designs.publish_consent(study.db, text)


def make_codes(study: StudyLike, count: int) -> list[str]:
    """Add lab codes to the study file, and admit only people who have one."""
    study = open_study(study)
    recruitment = study.recruitment_after(study.settings)
    if recruitment.kind in RECRUITERS:
        raise InputError(
            f"Participants come through {RECRUITERS[recruitment.kind]}, and lab codes would shut "
            "them out. To use lab codes, first change where participants come from."
        )
    known = recruitment.codes
    codes = dict.fromkeys(known)
    while len(codes) < len(set(known)) + count:
        codes[random_code(CODE_LENGTH)] = None
    edit_study(study, {"recruitment.kind": "codes", "recruitment.codes": list(codes)})
    return list(codes)[-count:]


def withdraw(study: Study, run: Run) -> None:
    """Delete someone's data, also from the downloads and corpora in the study's folder."""
    enrolment.withdraw(study.db, run)
    with suppress(OSError):  # the database knows of it too
        note_withdrawals(study.folder, study.db)
    remove_backup_drafts(study.folder)
    discard_downloads(study.folder)
    forget_withdrawn(study)


def adopt(study: StudyLike) -> None:
    """Let this folder write to the PostgreSQL database of a study that was moved or copied here."""
    study = open_study(study)
    add_folder(study.folder, study.db)
