"""Consent, recruiters and withdrawal. Links to recruiters are checked, and never followed."""

import html
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from refexp.experiment import close, create_app, launch, make_codes, pause, prepare, publish_consent
from refexp.experiment.recruitment.recruiters import random_code
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage.designs import read_consents, read_status
from support.studies import (
    Visitor,
    hidden_fields,
    on_disk,
    prolific_id,
    request,
    responses_of,
    runs_of,
)
from support.watching import RESPONSES, joined, stored

SONA_URL = (
    "https://school.sona-systems.com/webstudy_credit.aspx?experiment_id=12&credit_token=t0k3n"
)
PROLIFIC = {
    "recruitment.kind": "prolific",
    "recruitment.completion_code": "PAYME123",
    "recruitment.no_consent_code": "NOTHANKS",
}


def completion_link(reply):
    return html.unescape(re.search(r'id="completion-link"[^>]*href="([^"]*)"', reply.text)[1])


def test_each_run_records_the_consent_text_that_was_read(new_server):
    server = new_server()
    study, early, reader = server.study, Visitor(server).join(), Visitor(server)
    stale = hidden_fields(request(server.port, "GET", "/").text)
    study.write_text("consent", "# New terms\n\n<script>alert(1)</script>")
    assert "New terms" not in request(server.port, "GET", "/").text
    version = publish_consent(study)

    again = reader.post_form("/", stale)
    assert again.status == 409
    assert "<h1>New terms</h1>" in again.text
    assert "<script>alert" not in again.text
    assert reader.post_form("/", hidden_fields(again.text)).status == 303
    assert [run.consent_version for run in runs_of(study)] == [early.form["version"], version]
    assert set(read_consents(study.db)) == {early.form["version"], version}


def test_declining_stores_nothing_and_gives_its_own_code(new_server, page):
    server = new_server(PROLIFIC)
    page.goto(server.url)
    page.click("#decline")  # with the field for the id left empty
    link = page.get_attribute("#completion-link", "href")
    assert link == "https://app.prolific.com/submissions/complete?cc=NOTHANKS"
    assert "PAYME123" not in page.content()
    assert runs_of(server.study) == []


def test_sona_gets_its_token_only_at_the_end(new_server):
    address = f"{SONA_URL}&survey_code=XXXX"
    server = new_server({"recruitment.kind": "sona", "recruitment.sona_url": address})
    visitor = Visitor(server, "?id=30417").join()
    before = [
        request(server.port, "GET", "/?id=%SURVEY_CODE%"),
        visitor.page(),
        visitor.post_form("/", {"decline": "", "id": "30417"}),
    ]
    assert "Your SONA survey code" in before[0].text
    assert not any("t0k3n" in reply.text for reply in before)
    assert completion_link(visitor.finish()) == f"{SONA_URL}&survey_code=30417"


def test_lab_codes_admit_only_their_holders_and_resume_when_closed(new_server):
    server = new_server()
    code, unused = make_codes(server.study, 2)  # while the server runs
    assert Visitor(server).consent(id="WRONG1").status == 422
    assert code not in request(server.port, "GET", "/").text
    visitor = Visitor(server).join(id=code.lower())
    close(server.study)
    assert Visitor(server).join(id=code).run == visitor.run
    assert 'id="closed"' in Visitor(server).consent(id=unused).text


def test_a_pause_turns_newcomers_away_until_reopened(new_server):
    server = new_server()
    launch(server.study)
    form = hidden_fields(request(server.port, "GET", "/").text)
    pause(server.study)
    assert 'id="not_open"' in request(server.port, "GET", "/").text
    assert 'id="not_open"' in Visitor(server).post_form("/", form).text
    launch(server.study)
    assert Visitor(server).post_form("/", form).status == 303


def test_a_half_finished_edit_of_the_study_file_stops_nobody_once_launched(new_server):
    server = new_server(PROLIFIC)
    launch(server.study)
    server.study.file.write_text("[recruitment", encoding="utf-8")
    assert "PAYME123" in Visitor(server, f"?PROLIFIC_PID={prolific_id('a')}").join().finish().text


def test_withdrawing_during_the_study_also_clears_the_browser(new_server, page):
    server = new_server()
    person = joined(page, server)
    person.answer()
    stored(page, server, 1)
    page.route(RESPONSES, lambda route: route.abort())
    person.answer()
    page.locator("#controls").get_by_text("Stop and delete my data").click()
    page.click("#withdraw")
    page.wait_for_selector("#withdrawn")
    page.wait_for_function("() => localStorage.length === 0")
    assert responses_of(server.study) == [[]]
    Visitor(server).join()
    assert [(run.status, run.list_number) for run in runs_of(server.study)] == [
        ("withdrawn", 1),
        ("new", 1),
    ]


def test_withdrawing_afterwards_leaves_no_byte_in_the_database_or_its_log(new_server):
    server = new_server(PROLIFIC | {"questions": [{"name": "remark", "text": "Any remarks?"}]})
    visitors, traces = [], []
    for name in "abc":
        worker, path, remark = (
            prolific_id(name),
            f"{ord(name)}54321:0.5:0.5",
            f"I am {name * 1900}",
        )
        visitor = Visitor(server, f"?PROLIFIC_PID={worker}").join()
        for trial in range(7):
            visitor.respond(trial, path=path)
        visitor.post_form(f"{visitor.run}/answers", {"remark": remark})
        visitors.append(visitor)
        traces.append([worker, path, name * 50, runs_of(server.study)[-1].key_hash])

    typed = " ".join(re.findall("....", visitors[1].form["key"].lower()))
    assert Visitor(server).post_form("/withdraw", {"code": typed}).status == 303
    found = [{on_disk(server.study, text) for text in texts} for texts in traces]
    assert found == [{True}, {False}, {True}]
    assert visitors[1].respond(0).status == 410
    assert "PAYME123" not in visitors[1].page().text


def test_a_flood_is_slowed_while_forty_behind_one_address_all_start(new_server):
    server = new_server({"design.repeats": 14, "server.behind_proxy": True})
    form = hidden_fields(request(server.port, "GET", "/").text)
    flooder, statuses = Visitor(server), []
    flooder.headers = {"X-Forwarded-For": "203.0.113.9"}
    while 429 not in statuses:
        assert len(statuses) < 600, "The flood was never slowed."
        statuses.append(flooder.post_form("/", form | {"key": random_code(16)}).status)

    def student(_):
        visitor = Visitor(server)
        visitor.headers = {"X-Forwarded-For": "198.51.100.4"}
        return visitor.join()

    with ThreadPoolExecutor(40) as pool:
        students = list(pool.map(student, range(40)))
        list(pool.map(Visitor.finish, students))
    counted = Counter(run.list_number for run in runs_of(server.study) if run.status == "counted")
    assert sorted(counted.values()) == [13, 13, 14]


def test_edits_made_while_serving_are_in_the_design_that_the_first_consent_freezes(new_study):
    study = new_study()
    client = create_app(study).test_client()
    study.write_text("debrief", "")
    assert 'id="agree"' not in client.get("/").text
    study.write_text("debrief", "Goodbye")
    study.write_text("consent", "Mended since the server started")
    form = client.get("/").text
    assert "Mended since" in form
    edit_settings(study.file, {"procedure.timeout_ms": 9000})
    assert client.post("/", data=hidden_fields(form)).status_code == 303
    design, notes = prepare(study)
    assert (design.procedure.timeout_ms, design.texts["debrief"], notes) == (9000, "Goodbye", [])
    assert read_status(study.db).launched
