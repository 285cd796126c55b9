"""Opening the studies that are about to be served, and what the experimenter is told of them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ...errors import InputError
from ..checks.arrangements import check_texts
from ..checks.factors import check_recordings
from ..console.credential import first_password, reset_password
from ..storage.designs import read_status
from ..study.drafting import create_draft, is_vacant
from ..study.folder import DEMO_MARKER, Study, StudyLike, open_study
from ..study.lifecycle import prepare, require_no_errors
from .mounts import Mount

type Announce = Callable[[str], None]


def greet_alone(folder: StudyLike, site: str, announce: Announce) -> Study:
    """Returns the study, with its database closed."""
    with _open(folder, announce) as study:
        for line in (*_state(study), *_links(study, site, first_password(study))):
            announce(line)
    return study


def greet_several(mounts: Sequence[Mount], site: str, announce: Announce) -> list[Study]:
    """Returns those that could be opened. What is wrong with one study stops no other."""
    opened, password_hashes = [], set()

    def say(line: str) -> None:
        for part in line.splitlines():
            announce(f"  {part}")

    for mount in mounts:
        announce(f"{mount.name}:")
        try:
            with _open(mount.folder, say) as study:
                password = first_password(study)
                if read_status(study.db).password_hash in password_hashes:
                    say("This copy had the password of another study, so it gets its own.")
                    password = reset_password(study)
                password_hashes.add(read_status(study.db).password_hash)
                for line in (
                    *_state_or_errors(study),
                    *_links(study, site + mount.prefix, password),
                ):
                    say(line)
            opened.append(study)
        except Exception as error:
            say(f"Not served until this is put right: {error}")
        if mount.has_root:
            say(f"It was served alone at {site}/, and links to that address still lead to it.")
    if not mounts:
        announce("There is no study to serve yet. Add one, and start the server again.")
    elif not opened:
        raise InputError("None of these studies can be served.")
    return opened


def _open(folder: StudyLike, announce: Announce) -> Study:
    if not isinstance(folder, Study) and is_vacant(Path(folder)):
        create_draft(Path(folder))
        announce(f"There was no study in {folder}, so a draft has been made there.")
    study = open_study(folder)
    study.db.require_writable()
    return study


def _state(study: Study) -> Iterator[str]:
    # A draft is not built here: it may need mending in the console first.
    state = read_status(study.db).state
    if state == "draft":
        yield "This study is a draft. It takes nobody until it is launched."
    else:
        design, notes = prepare(study)
        if state == "ready":  # the first consent would launch it
            require_no_errors(study, design, unfinished="warning")  # the console can mend those
            for concern in (*check_texts(design.texts), *check_recordings(design)):
                yield from (concern.summary, *(f"  {case}" for case in concern.examples))
        yield from notes
    if state in ("paused", "closed"):
        yield f"This study is {state}. It takes no newcomers until `refexp launch` reopens it."


def _state_or_errors(study: Study) -> list[str]:
    """A study with errors can be served: its pages take nobody, and its console can mend it."""
    try:
        return list(_state(study))
    except InputError as error:
        return [str(error)]


def _links(study: Study, address: str, password: str | None) -> Iterator[str]:
    label = "Link to try: " if (study.folder / DEMO_MARKER).exists() else "Participants:"
    yield f"{label} {address}/"
    yield f"Console:      {address}/admin"
    if password:
        yield f"Password:     {password}"
        yield "Keep the password: it is shown only now. `refexp password` makes a new one."
