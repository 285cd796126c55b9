"""Cost is counted in steps of SQLite's virtual machine, which no other load can disturb."""

from contextlib import contextmanager

import sqlalchemy as sa

from refexp.experiment.storage.collection import store_responses
from refexp.experiment.storage.enrolment import is_full
from refexp.experiment.storage.runs import by_token, by_typed_id
from support.runs import finish, newcomer, response

TRIALS_A_RUN = 80
COUNT = "WITH RECURSIVE n(at) AS (SELECT {} UNION ALL SELECT at + 1 FROM n WHERE at < {})"


def add_past_runs(study, first, last):
    """Runs that are long over: nine in ten finished, the others abandoned."""
    with study.db.writing() as connection:
        connection.exec_driver_sql(
            f"""{COUNT.format(first, last)}
            INSERT INTO run (id, pool, number, token, design_hash, list_number, status, plan,
                stored, colours_due, heard_at)
            SELECT at, 'human', at, at, '', at % 3 + 1, iif(at % 10, 'counted', 'running'), '[]',
                '', 0, at FROM n"""
        )
        connection.exec_driver_sql(
            f"INSERT INTO recruit SELECT id, id FROM run WHERE id >= {first}"
        )
        connection.exec_driver_sql(
            f"""{COUNT.format(0, TRIALS_A_RUN - 1)}
            INSERT INTO response (run_id, trial, phase, outcome, flags, path)
            SELECT id, at, '', '', '', '' FROM run CROSS JOIN n WHERE id >= {first}"""
        )


@contextmanager
def counting(steps):
    def start(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 1)

    def stop(connection, *_):
        connection.set_progress_handler(None, 1)

    listeners = [(sa.Pool, "checkout", start), (sa.Pool, "checkin", stop)]
    for listener in listeners:
        sa.event.listen(*listener)
    yield
    for listener in listeners:
        sa.event.remove(*listener)


def costs(study, name):
    enrolling, responding = [], []
    with counting(enrolling):
        assert not by_typed_id(study.db, name)
        assert not is_full(study.db)
        run = newcomer(study, recruiter_id=name)
        assert by_token(study.db, run.token)
    with counting(responding):
        store_responses(study.db, [(run.token, response(0))])
        finish(study, run)
    return len(enrolling), len(responding)


def test_cost_is_flat_from_two_thousand_trials_to_a_million(new_study):
    study = new_study({"design.repeats": 100})
    costs(study, "launcher")
    add_past_runs(study, 2, 2000 // TRIALS_A_RUN)
    small = costs(study, "early")
    add_past_runs(study, 100, 100 + 1_000_000 // TRIALS_A_RUN)
    large = costs(study, "late")
    for before, after in zip(small, large, strict=True):
        assert 0 < after <= 1.1 * before
