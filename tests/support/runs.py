"""Runs made straight in the database, without a server."""

import secrets

from refexp.experiment.storage.collection import Stored, store_responses
from refexp.experiment.storage.enrolment import enrol
from refexp.experiment.storage.runs import by_token
from refexp.experiment.tasks.responses import Response

from .studies import prolific_id


def newcomer(study, **options):
    return enrol(study.db, secrets.token_hex(8), **options)


def response(trial, **fields):
    return Response(**{"trial": trial, "choice": 0, "rt_ms": 900.0} | fields)


def finish(study, run, **fields):
    """Answer every trial. Returns the run as it is then."""
    sent = [(run.token, response(trial, **fields)) for trial in range(len(run.plan))]
    assert all(isinstance(result, Stored) for result in store_responses(study.db, sent))
    return by_token(study.db, run.token)


def prolific_export(path, statuses):
    """A demographic export, with a status for each name."""
    rows = [
        f"s{n},{prolific_id(name)},{statuses[name]},NOCODE,Ruritania"
        for n, name in enumerate(statuses)
    ]
    head = "Submission id,Participant id,Status,Completion code,Nationality"
    path.write_text("\n".join([head, *rows]), encoding="utf-8")
    return path
