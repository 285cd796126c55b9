"""Scales after each answer. The answer never waits for them, and neither is lost."""

from playwright.sync_api import expect

from refexp.experiment import create_app, study_dataset
from support.participant import Participant
from support.runs import newcomer
from support.studies import plan_in, responses_of, runs_of, wait_until

SCALES = [
    {"name": "clarity", "text": "Is it <b>clear</b>?", "low": "no", "high": "yes"},
    {"name": "length", "text": "Is it long?", "points": 3, "low": "short", "high": "long"},
]
SETTINGS = {"ratings": SCALES, "design.items": 3, "design.trials": 3}


def rate(page, clarity, length):
    page.check(f"[name=scale-clarity][value='{clarity}']")
    page.check(f"[name=scale-length][value='{length}']")
    page.click("#rated")


def test_ratings_survive_a_reload_an_outage_and_another_device(new_server, new_page):
    server, page = new_server(SETTINGS), new_page()
    person = Participant(page).join(server.url)
    phrase = person.answer().phrase
    expect(page.locator("#ratings q")).to_have_text(phrase)
    expect(page.locator("#ratings legend").first).to_have_text("Is it <b>clear</b>?")
    page.click("#rated")  # with nothing chosen
    rate(page, 7, 1)

    person.answer()
    page.reload()
    page.click("#begin")
    rate(page, 1, 2)

    person.go_offline()
    person.answer()
    expect(page.locator("#ratings :checked")).to_have_count(0)
    rate(page, 2, 3)
    person.answer()
    page.context.set_offline(False)
    wait_until(lambda: len(responses_of(server.study)[0]) == 4, lambda _: page.wait_for_timeout(20))
    assert not runs_of(server.study)[0].finished

    address, other = page.url, new_page()
    page.close()
    other.goto(address)
    other.click("#begin")
    rate(other, 3, 1)
    other.wait_for_selector("#debrief")
    trials = study_dataset(server.study).trials
    assert trials[["rating_clarity", "rating_length"]].to_numpy().tolist() == [
        [1, 2],
        [2, 3],
        [3, 1],
    ]
    assert trials["rt_ms"].notna().all() and set(trials["status"]) == {"counted"}


def test_only_the_first_possible_ratings_of_an_answer_are_stored(new_study, backend):
    study = new_study(SETTINGS)
    client, address = create_app(study).test_client(), f"/run/{newcomer(study).token}"

    def send(**fields):
        return client.post(f"{address}/responses", json={"trial": 1, "rt_ms": None} | fields)

    good = {"clarity": 7, "length": 3}
    assert send(ratings=good).status_code == 422  # there is no answer yet
    assert send(choice=0, rt_ms=900.0).status_code == 200
    for bad in (
        {},
        {"clarity": 7},
        good | {"length": 4},
        good | {"clarity": 0},
        good | {"x": 1},
        good | {"length": "3"},
    ):
        assert send(ratings=bad).status_code == 422
    assert send(choice=1, rt_ms=5.0).status_code == 200
    assert plan_in(client.get(address).text)["trials"][1]["answered"]
    for ratings in (good, {"clarity": 1, "length": 1}):
        assert send(ratings=ratings).json == {"stored": 1}
    ((stored,),) = responses_of(study)
    assert (stored["ratings"], stored["rt_ms"], stored["choice"]) == (good, 900, 0)
