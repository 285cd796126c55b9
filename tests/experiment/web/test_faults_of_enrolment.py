"""Field faults in who gets which list, and what is kept about people, against the real server."""

import csv
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from refexp.errors import InputError
from refexp.experiment import (
    backup,
    edit_study,
    export_archive,
    export_participants,
    export_payments,
    export_trials,
    simulate,
)
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage import schema
from refexp.experiment.storage.board import Board
from refexp.experiment.storage.designs import read_status
from refexp.experiment.storage.enrolment import exclude, rehearse
from support.studies import Visitor, hidden_fields, plan_in, request, responses_of, runs_of

PROLIFIC = {"recruitment.kind": "prolific", "recruitment.completion_code": "PAYME123"}
WORKER = "5f3c9a7be1d24a0012ab34cd"


def from_prolific(server, worker):
    return Visitor(server, f"?PROLIFIC_PID={worker.rjust(24, '0')}").join()


def table(write, study, file):
    write(study, file)
    with file.open(encoding="utf-8-sig", newline="") as opened:
        return list(csv.DictReader(opened))


def lists_of(study):
    return [run.list_number for run in runs_of(study)]


def let_time_pass(study, minutes):
    with study.db.writing() as connection:
        connection.execute(
            schema.run.update().values(heard_at=schema.run.c.heard_at - 60 * minutes)
        )


def test_fault_04_a_first_wave_gets_thirty_different_lists(backend, new_study, new_server):
    study = new_study({"design.items": 30, "design.trials": 3})
    servers, together = [new_server(study), new_server(study)], threading.Barrier(30)

    def start(at):
        visitor = Visitor(servers[at % 2])
        form = hidden_fields(request(visitor.port, "GET", "/").text)
        together.wait(90)
        return visitor.post_form("/", form).status

    with ThreadPoolExecutor(30) as pool:
        assert set(pool.map(start, range(30))) == {303}
    assert sorted(lists_of(study)) == list(range(1, 31))


def test_fault_05_an_abandoned_list_is_offered_again_and_late_finishers_are_extras(
    new_server, tmp_path
):
    server = new_server()
    first, leaver = Visitor(server).join(), Visitor(server).join()
    first.finish()
    leaver.respond(0)
    let_time_pass(server.study, 16)
    for _ in range(2):
        Visitor(server).join().finish()
    assert lists_of(server.study) == [1, 2, 2, 3]
    assert 'id="full"' in request(server.port, "GET", "/").text

    assert 'id="debrief"' in leaver.finish().text
    rows = table(export_trials, server.study, tmp_path / "trials.csv")
    assert Counter((row["participant"], row["list"], row["status"]) for row in rows) == {
        ("P0001", "1", "counted"): 6,
        ("P0002", "2", "extra"): 6,
        ("P0003", "2", "counted"): 6,
        ("P0004", "3", "counted"): 6,
    }


def test_fault_06_excluding_a_run_reopens_its_list_and_keeps_its_payment(new_server, tmp_path):
    server = new_server(PROLIFIC)
    for worker in "abc":
        from_prolific(server, worker).finish()
    exclude(server.study.db, runs_of(server.study)[1], "clicked at random")
    from_prolific(server, "d").finish()
    assert lists_of(server.study) == [1, 2, 3, 2]
    rows = table(export_payments, server.study, tmp_path / "pay.csv")
    assert [(row["recruiter_id"][-1], row["status"], row["finished"]) for row in rows] == [
        ("a", "counted", "1"),
        ("b", "excluded", "1"),
        ("c", "counted", "1"),
        ("d", "counted", "1"),
    ]


def test_fault_07_previews_and_simulations_touch_neither_lists_nor_results(new_server, tmp_path):
    server = new_server(PROLIFIC)
    study, previewer = server.study, Visitor(server)
    simulate(study)
    previewer.run = f"/run/{rehearse(study.db, 'preview', 1).token}"
    debrief = previewer.finish().text
    assert "Preview" in debrief
    assert "PAYME123" not in debrief
    assert not read_status(study.db).launched

    from_prolific(server, "a").finish()
    rows = table(export_trials, study, tmp_path / "trials.csv")
    assert [(row["participant"], row["list"], row["status"]) for row in rows] == [
        ("P0001", "1", "counted")
    ] * 6


def test_fault_08_a_launched_design_is_frozen_and_an_edit_is_named(new_server):
    server = new_server()
    visitor = Visitor(server).join()
    before = plan_in(visitor.page().text)
    server.kill()
    edit_settings(server.study.file, {"seed": 2, "procedure.timeout_ms": 5000})
    server.start()

    assert plan_in(visitor.page().text) == before
    assert plan_in(Visitor(server).join().page().text)["procedure"]["timeout_ms"] == 15_000
    said = server.log.read_text(encoding="utf-8")
    assert all(words in said for words in ("seed", "procedure.timeout_ms", "start a new study"))
    with pytest.raises(InputError, match="frozen"):
        edit_study(server.study, {"design.trials": 3})


def test_fault_09_one_id_is_one_run_whose_answers_stay_hidden_and_unchanged(new_server):
    server = new_server(PROLIFIC)
    owner = from_prolific(server, WORKER)
    owner.respond(0, rt_ms=4321.5)
    by_link = request(server.port, "GET", f"/?prolific_pid={WORKER.upper()}")
    other = Visitor(server)
    by_typing = other.consent(id=f" {WORKER} ")
    assert by_link.headers["Location"] == other.run == owner.run
    assert "Set-Cookie" not in by_typing.headers, "Only the owner may have the withdrawal code."

    assert "4321" not in other.page().text
    assert [trial["number"] for trial in plan_in(other.page().text)["trials"]] == [1, 2, 3, 4, 5, 6]
    assert "feedback" not in other.respond(0, choice=3, rt_ms=1.5).text
    assert other.post_form("/withdraw", {"code": other.form["key"]}).status == 422
    assert [[(r["choice"], r["rt_ms"]) for r in rows] for rows in responses_of(server.study)] == [
        [(0, 4321.5)]
    ]


def test_fault_11_nothing_is_taken_before_consent_is_posted(new_server):
    server = new_server(PROLIFIC)
    for method in ("GET", "HEAD", "OPTIONS"):
        reply = request(server.port, method, f"/?PROLIFIC_PID={WORKER}")
        assert (reply.status, reply.headers["Set-Cookie"]) == (200, None)
    assert request(server.port, "POST", f"/?PROLIFIC_PID={WORKER}").status == 400
    assert runs_of(server.study) == []
    assert not read_status(server.study.db).launched


def test_fault_12_a_replacement_gets_the_leavers_list_while_it_is_still_held(new_server):
    server = new_server(PROLIFIC)
    finisher, busy, leaver = (from_prolific(server, worker) for worker in "abc")
    finisher.finish()
    leaver.respond(0)
    let_time_pass(server.study, 3)
    busy.respond(0)
    from_prolific(server, "d")
    assert lists_of(server.study) == [1, 2, 3, 3]


@pytest.mark.parametrize(
    "placeholder", ["{{%PROLIFIC_PID%}}", "%7B%7B%25PROLIFIC_PID%25%7D%7D", "PROLIFIC_PID"]
)
def test_fault_13_an_unexpanded_placeholder_is_not_an_id(placeholder, new_server, tmp_path):
    server = new_server(PROLIFIC)
    visitor = Visitor(server, f"?PROLIFIC_PID={placeholder}")
    form = request(server.port, "GET", f"/{visitor.query}").text
    assert "Your Prolific ID" in form
    assert "id" not in hidden_fields(form)
    assert visitor.consent(id=placeholder).status == 422
    visitor.join(id=WORKER)
    rows = table(export_payments, server.study, tmp_path / "pay.csv")
    assert [row["recruiter_id"] for row in rows] == [WORKER]


def test_fault_21_exports_keep_text_as_text(new_server, tmp_path):
    questions = [{"name": name, "text": "Anything to add?"} for name in ("accents", "formula")]
    codes = {"recruitment.kind": "codes", "recruitment.codes": ["-2-3"]}
    server = new_server(codes | {"questions": questions})
    visitor = Visitor(server, "?code=-2-3").join()
    visitor.finish()
    visitor.post_form(f"{visitor.run}/answers", {"accents": 'één, "café"', "formula": " =1+1"})

    (row,) = table(export_participants, server.study, tmp_path / "people.csv")
    assert (row["q_accents"], row["q_formula"]) == ('één, "café"', "'=1+1")
    assert (tmp_path / "people.csv").read_bytes().startswith(b"\xef\xbb\xbf"), "Excel needs it."
    assert table(export_payments, server.study, tmp_path / "pay.csv")[0]["recruiter_id"] == "'-2-3"


def test_fault_22_export_backup_and_monitor_never_block_or_fail_a_write(
    backend, new_server, tmp_path
):
    server = new_server({"design.repeats": 10_000})
    study, done = server.study, threading.Event()
    Visitor(server).join().finish()

    def collect():
        finished = 0
        while finished < 100 and not (finished and done.is_set()):
            finished += 'id="debrief"' in Visitor(server).join().finish().text
        return finished

    with study.db.reading() as endless_export, ThreadPoolExecutor(2) as pool:
        endless_export.execute(schema.response.select()).fetchone()
        people = [pool.submit(collect) for _ in range(2)]
        try:
            for turn in range(2):
                backup(study, tmp_path / f"{turn}.db")
                assert len(Board(study.db, "human", abandon_minutes=15).lists()) == 3
                rows = table(export_trials, study, tmp_path / "trials.csv")
                counted = Counter(row["participant"] for row in rows if row["status"] == "counted")
                assert set(counted.values()) == {6}
        finally:
            done.set()
        finished = sum(person.result() for person in people)
    assert [len(rows) for rows in responses_of(study)] == [7] * (1 + finished)


def test_fault_23_ids_reach_only_the_payment_list_and_addresses_nothing(new_server, tmp_path):
    server, address = new_server(PROLIFIC | {"server.behind_proxy": True}), "203.0.113.77"
    study, visitor = server.study, Visitor(server, f"?PROLIFIC_PID={WORKER}")
    visitor.headers = {"X-Forwarded-For": address}
    visitor.join().finish()
    visitor.respond(99)
    out = tmp_path / "out"
    export_trials(study, out / "trials.csv")
    export_participants(study, out / "people.csv")
    export_archive(study, out / "archive")
    export_payments(study, out / "pay.csv")

    def holding(text):
        files = [server.log, *(file for file in out.rglob("*") if file.is_file())]
        with study.db.reading() as connection:
            places = {file.name: file.read_bytes() for file in files} | {
                name: str(connection.execute(stored.select()).all()).encode()
                for name, stored in schema.metadata.tables.items()
            }
        return {name for name, content in places.items() if text.encode() in content}

    assert holding(WORKER) == {"pay.csv", "recruit"}
    assert holding(address) == set()
    assert holding("127.0.0.1") == {server.log.name}, "Only as the address that is served."
    assert holding(visitor.token) == {"run"}
