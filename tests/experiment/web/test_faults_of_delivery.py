"""Field faults in getting pictures to a browser and responses back, in real Chromium."""

import itertools
import json

import pytest

from support.participant import Participant
from support.studies import plan_in, request, responses_of, runs_of
from support.watching import RESPONSES, frames, joined, stored, until

SHORT = {"design.items": 3, "design.trials": 3}
BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("Access is denied.", "SecurityError"); },
})"""


def test_fault_01_no_completion_code_until_every_trial_is_stored(new_server, page):
    server = new_server(
        SHORT | {"recruitment.kind": "prolific", "recruitment.completion_code": "PAYME123"}
    )
    person = joined(page, server, f"?PROLIFIC_PID={'a' * 24}")
    for _ in range(3):
        person.answer()
    stored(page, server, 3)
    page.route(RESPONSES, lambda route: route.abort())
    person.answer()
    page.wait_for_selector("#saving-slow")
    source = request(server.port, "GET", page.url.removeprefix(server.url)).text
    assert "PAYME123" not in page.content() + source

    page.unroute(RESPONSES)
    link = page.get_attribute("#completion-link", "href")
    assert link == "https://app.prolific.com/submissions/complete?cc=PAYME123"
    assert len(responses_of(server.study)[0]) == 4


def test_fault_02_lost_requests_and_replies_leave_no_gap_and_no_double(new_server, page):
    server, first_sent = new_server(), {}
    mishaps = iter(["lost", "ok", "unanswered", "ok", "portal", "ok", "gateway", "ok", "doubled"])

    def network(route):
        body = route.request.post_data_json
        assert first_sent.setdefault(body["trial"], body) == body
        mishap = next(mishaps, "ok")
        if mishap in ("unanswered", "doubled"):
            route.fetch()
        if mishap in ("lost", "unanswered"):
            route.abort()
        elif mishap in ("portal", "gateway"):
            route.fulfill(status=200 if mishap == "portal" else 502, body="<h1>Not us</h1>")
        else:
            route.continue_()

    page.route(RESPONSES, network)
    joined(page, server).finish()
    rows = responses_of(server.study)[0]
    assert [(row["trial"], row["rt_ms"], row["flags"]) for row in rows] == [
        (trial, first_sent[trial]["rt_ms"], "") for trial in range(7)
    ]
    assert page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize("storage", ["allowed", "blocked"])
def test_fault_03_a_reload_resumes_and_never_times_a_trial_afresh(storage, new_server, page):
    server = new_server(SHORT)
    if storage == "blocked":
        page.add_init_script(BLOCK_STORAGE)
    person = joined(page, server)
    phrases = [trial["phrase"] for trial in json.loads(page.text_content("#plan"))["trials"]]

    def reload():
        page.reload()
        page.click("#begin")

    shown = [person.start()[0]]
    reload()  # with the first trial on the screen
    shown.append(person.answer().phrase)
    stored(page, server, 1)
    page.route(RESPONSES, lambda route: route.abort())
    shown += [person.answer().phrase, person.answer().phrase]
    reload()  # between trials, with two responses unsent
    shown.append(person.answer().phrase)
    page.wait_for_selector("#saving")
    page.reload()  # while saving
    page.unroute(RESPONSES)
    page.wait_for_selector("#debrief")
    page.reload()
    page.wait_for_selector("#debrief")

    assert shown == [phrases[0], *phrases]
    (rows,) = responses_of(server.study)
    assert [(row["flags"], row["rt_ms"] is None) for row in rows] == [
        ("seen", True),
        *[("", False)] * 3,
    ]


def test_fault_03_on_another_device_the_trial_in_doubt_is_flagged(new_server, new_page):
    server = new_server(SHORT | {"recruitment.kind": "codes", "recruitment.codes": ["LAB1"]})
    laptop, tablet = new_page(), new_page()
    person = joined(laptop, server, "?code=LAB1")
    person.answer()
    stored(laptop, server, 1)
    person.start()
    laptop.close()

    person = Participant(tablet)
    tablet.goto(f"{server.url}/?code=lab1")
    tablet.wait_for_selector("#welcome-back")
    tablet.click("#begin")
    person.finish()
    assert [row["flags"] for row in responses_of(server.study)[0]] == ["", "seen", "", ""]


def test_fault_10_people_who_share_a_computer_stay_apart(new_server, page):
    server = new_server(SHORT)
    page.route(RESPONSES, lambda route: route.abort())
    first = joined(page, server)
    for _ in range(2):
        first.click(first.start()[1][3])
    address, next_tab = page.url, page.context.new_page()
    page.close()
    assert responses_of(server.study) == [[]]

    next_tab.goto(server.url)
    assert address.endswith(next_tab.wait_for_selector("#resume").get_attribute("href"))
    assert len(joined(next_tab, server).finish()) == 4
    stored(next_tab, server, 2)
    choices = [[(r["choice"], r["flags"]) for r in rows] for rows in responses_of(server.study)]
    assert choices == [[(3, "")] * 2, [(0, "")] * 4]
    assert [run.list_number for run in runs_of(server.study)] == [1, 2]


def test_fault_14_trials_wait_for_whole_pictures_and_then_fetch_nothing(new_server, page):
    server, held, tries = new_server(SHORT), [], itertools.count()

    def network(route):
        match next(tries):
            case 0:
                held.append(route)
            case 1:
                route.abort()
            case 2:  # still a picture that decodes, but not all of it
                route.fulfill(response=route.fetch(), body=route.fetch().body()[:-40] + b"</svg>")
            case _:
                route.continue_()

    page.route("**/pictures/*", network)
    person = Participant(page)
    page.goto(server.url)
    page.click("#agree")
    page.wait_for_selector("#loading-slow")
    sizes = plan_in(page.content())["pictures"]
    page.get_by_text("Loading pictures: 6 of 7").wait_for()
    assert page.is_disabled("#begin")
    held[0].continue_()
    page.click("#begin")
    page.wait_for_function(f"() => blobs.size === {len(sizes)}")
    assert next(tries) == len(sizes) + 2

    asked = []
    page.on("request", lambda sent: sent.url.startswith("http") and asked.append(sent.url))
    for _ in range(3):
        person.answer()
    stored(page, server, 3)
    # The browser fetches the tab's icon once, when it finds the time.
    assert [url for url in asked if "icon" not in url] == [f"{page.url}/responses"] * 3


def test_a_retry_and_a_late_reply_wait_until_the_trial_is_over(new_server, page):
    server, held = new_server(), []
    page.route(RESPONSES, lambda route: held.append(route))
    person = joined(page, server)
    person.answer()
    person.answer()
    until(page, lambda: held)
    _, pictures = person.start()
    keys = page.evaluate("localStorage.length")
    with page.expect_event("requestfinished"):
        held[0].continue_()
    frames(page, 10)
    assert (len(held), page.evaluate("localStorage.length")) == (1, keys)
    person.click(pictures[0])
    until(page, lambda: len(held) == 2)
    page.unroute_all(behavior="ignoreErrors")


def test_trials_do_not_start_without_their_style_sheet(new_server, page):
    server = new_server()
    page.goto(server.url)
    page.route("**/style.css", lambda route: route.abort(), times=1)
    page.click("#agree")
    page.click("#begin")
    assert page.evaluate("getComputedStyle(document.getElementById('grid')).display") == "grid"
