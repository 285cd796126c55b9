"""Studies in which people describe. The speakers are scripts, and their words are model-written."""

from refexp.experiment import Study, create_study, edit_study, launch, prepare
from refexp.experiment.storage.collection import Stored, store_responses
from refexp.experiment.study.demonstration import mark_as_demonstration
from refexp.experiment.tasks.responses import Response

from .materials import TABLEWARE
from .runs import newcomer

LENIENT = {"procedure.colour_check": False, "design.plausible_only": False}


def describing_study(folder, settings=None, corpus=TABLEWARE, **options):
    mark_as_demonstration(create_study(folder, task="describe", corpus=corpus, **options))
    edit_study(folder, LENIENT | (settings or {}))
    study = Study(folder)
    launch(study)
    return study


def in_words(attributes):
    return f"{attributes['colour']} {attributes['type']}"


def speak(study, say=in_words, **fields):
    """A whole run by a newcomer, who says `say(the target's attributes)`."""
    design, run = prepare(study).design, newcomer(study)
    trials = (design.trials[at] for at in run.plan)
    texts = [say(design.display_of(one).things[one.target].attributes) for one in trials]
    usual = {"rt_ms": 4000.0, "first_key_ms": 1000.0, "pointer": "keyboard"} | fields
    sent = [(run.token, Response(trial=at, text=text, **usual)) for at, text in enumerate(texts)]
    assert all(isinstance(result, Stored) for result in store_responses(study.db, sent))
    return run
