from concurrent.futures import ThreadPoolExecutor

import pytest

from refexp.experiment import prepare
from refexp.experiment.displays.base import RefusedError
from refexp.experiment.storage.collection import Collector, Stored, store_responses
from support.runs import finish, newcomer, response
from support.studies import responses_of, runs_of


def test_the_first_response_stands_in_one_batch_and_across_batches(study):
    token = newcomer(study).token
    twice = [(token, response(2, rt_ms=1.5)), (token, response(2, rt_ms=2.5))]
    assert store_responses(study.db, twice) == [Stored(), Stored()]
    assert store_responses(study.db, [(token, response(2, rt_ms=3.5))]) == [Stored()]
    assert [(row["trial"], row["rt_ms"]) for row in responses_of(study)[0]] == [(2, 1.5)]


def test_a_refusal_does_not_harm_the_rest_of_its_batch(study):
    token = newcomer(study).token
    sent = [
        (token, response(1)),
        ("0" * 32, response(1)),
        (token, response(7)),
        (token, response(3)),
    ]
    refused = [isinstance(result, RefusedError) for result in store_responses(study.db, sent)]
    assert refused == [False, True, True, False]
    assert runs_of(study)[0].stored == "0101000"


def test_the_server_decides_what_is_correct(study):
    design, run = prepare(study).design, newcomer(study)
    targets = [design.trials[index].target for index in run.plan]
    sent = [
        response(0, choice=targets[0]),
        response(1, choice=targets[1]),
        response(2, choice=(targets[2] + 1) % 7),
        response(3, choice=None, rt_ms=None),
    ]
    results = store_responses(study.db, [(run.token, one) for one in sent])
    assert [result.feedback for result in results] == ["correct", None, None, None]
    outcomes = [row["outcome"] for row in responses_of(study)[0]]
    assert outcomes == ["correct", "correct", "wrong", "timeout"]


def test_finishing_again_counts_once(backend, new_study):
    study = new_study({"design.repeats": 2})
    runs = [newcomer(study) for _ in range(4)]
    assert runs[0].list_number == runs[3].list_number
    assert finish(study, runs[0]) == finish(study, runs[0])
    assert finish(study, runs[3]).status == "counted"


def test_threads_that_share_a_commit_each_get_their_own_answer(study):
    collector, tokens = Collector(study.db), [newcomer(study).token for _ in range(20)]

    def answer(at):
        for trial in range(7):
            collector.store(tokens[at], response(trial, rt_ms=100.0 * at + trial + 1))
            with pytest.raises(RefusedError):
                collector.store(tokens[at], response(trial, choice=7))

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(answer, range(20)))
    times = [[row["rt_ms"] for row in rows] for rows in responses_of(study)]
    assert times == [[100 * at + trial + 1 for trial in range(7)] for at in range(20)]
