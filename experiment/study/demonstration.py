"""The 2007 paper's study on built-in scenes, with simulated participants."""

from pathlib import Path

from ...errors import InputError
from ..checks.arrangements import PLACEHOLDER
from .creation import create_study
from .export import export_trials
from .folder import DEMO_MARKER, Study, is_study
from .results import report
from .simulation import simulate

NOTICE = "This is a demonstration, not a real study."


def mark_as_demonstration(study: Study) -> None:
    """Put a notice in place of each paragraph that a researcher would have to fill in."""
    for name, text in study.texts().items():
        if PLACEHOLDER.search(text):
            paragraphs = (NOTICE if PLACEHOLDER.search(one) else one for one in text.split("\n\n"))
            study.write_text(name, "\n\n".join(paragraphs) + "\n")


def demo(folder: Path | str) -> Path:
    """Build, simulate and report a study in `folder`. Returns its report.html."""
    folder = Path(folder)
    marker = folder / DEMO_MARKER
    if is_study(folder) and not marker.exists():
        raise InputError(f"{folder}: this study is not a demo. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    marker.touch()  # first, so that a demo which was interrupted can be run again
    with Study(folder) if is_study(folder) else create_study(folder) as study:
        mark_as_demonstration(study)
        simulate(study)
        export_trials(study, folder / "trials.csv", simulated=True)
        return report(study, folder / "report", simulated=True)
