"""A full disk, an unreachable database, and going back to a backup."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from refexp.experiment import Study, backup
from support.forked import ForkedServer
from support.runs import newcomer
from support.studies import Visitor, plan_in, request, responses_of, runs_of, wait_until
from support.watching import joined

SHORT = {"design.items": 3, "design.trials": 3}


def test_a_full_disk_is_never_acknowledged_and_the_browser_keeps_the_response(
    new_study, new_server, page
):
    with new_study(SHORT | {"design.repeats": 9}) as study:
        others = [newcomer(study) for _ in range(8)]
    server = new_server(study, most_file_bytes=200_000)
    person, filler, acknowledged = joined(page, server), Visitor(server), set()
    for run in others:
        filler.run = f"/run/{run.token}"
        replies = {(filler.token, trial): filler.respond(trial).status for trial in range(4)}
        assert set(replies.values()) <= {200, 503}
        acknowledged |= {key for key, status in replies.items() if status == 200}
    assert 0 < len(acknowledged) < 32
    latecomer = Visitor(server).consent()
    assert (latecomer.status, "Nothing has been lost" in latecomer.text) == (503, True)

    person.answer()
    assert "kept on this device" in page.wait_for_selector("#unsent").inner_text()
    for _ in range(3):
        person.answer()
    page.wait_for_selector("#saving-slow")
    server.kill()
    pairs = zip(runs_of(server.study), responses_of(server.study), strict=True)
    assert {(run.token, row["trial"]) for run, rows in pairs for row in rows} == acknowledged

    server.most_file_bytes = None
    server.start()
    page.wait_for_selector("#debrief")
    rows = responses_of(study)[-1]
    assert [(row["flags"], row["rt_ms"] > 0) for row in rows] == [("", True)] * 4


@pytest.mark.parametrize("backend", ["postgresql"])
def test_an_unreachable_database_gets_calm_words_and_then_recovers(
    backend, postgres, new_server, new_page
):
    server, page, latecomer = new_server(SHORT | {"language": "nl"}), new_page(), new_page()
    person = joined(page, server)
    latecomer.goto(server.url)
    postgres.stop()
    try:
        person.answer()
        assert "op dit apparaat bewaard" in page.wait_for_selector("#unsent").inner_text()
        latecomer.click("#agree")
        assert latecomer.inner_text("#busy") == "Een ogenblik geduld"
        assert request(server.port, "GET", "/").status == 503
    finally:
        postgres.start()
    latecomer.get_by_text("Opnieuw proberen").click()
    latecomer.wait_for_selector("#begin")
    person.finish()
    assert [len(rows) for rows in responses_of(server.study)] == [4, 0]


def test_a_backup_made_during_collection_can_be_served(new_server, tmp_path):
    server = new_server({"design.repeats": 100})
    midway = Visitor(server).join()
    midway.respond(0)
    with ThreadPoolExecutor(4) as pool:
        people = [pool.submit(lambda: Visitor(server).join().finish()) for _ in range(40)]
        wait_until(people[4].done)
        copy = backup(server.study, tmp_path / "copy.db")
    assert all(person.result().status == 200 for person in people)
    midway.respond(1)
    server.kill()

    # By hand: a folder without the old database or its log.
    folder = tmp_path / "restored"
    shutil.copytree(server.folder, folder, ignore=shutil.ignore_patterns("study.db*"))
    shutil.copy(copy, folder / "study.db")
    with Study(folder) as study, ForkedServer(folder, server.port):
        for run, rows in zip(runs_of(study), responses_of(study), strict=True):
            assert run.stored.count("1") == len(rows)
            assert (run.status == "counted") == (len(rows) == 7)
        assert any(run.finished for run in runs_of(study))
        assert plan_in(midway.page().text)["trials"][0]["number"] == 1
        assert 'id="debrief"' in midway.finish().text
