"""Back, shared computers, mistyped codes, small screens and lost connections, in real Chromium."""

import pytest

from refexp.experiment import close, launch, pause
from refexp.experiment.settings.translation import builtin_messages
from refexp.experiment.storage import schema
from support.participant import Participant
from support.studies import Visitor, prolific_id, request, runs_of
from support.watching import joined, stored, until

SHORT = {"design.items": 3, "design.trials": 3}
CODES = {"recruitment.kind": "codes", "recruitment.codes": ["LAB1", "LAB2"]}
PROLIFIC = {"recruitment.kind": "prolific", "recruitment.completion_code": "PAYME123"}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def statuses(server):
    return [run.status for run in runs_of(server.study)]


def agree_and_go_back(page, server):
    page.goto(server.url)
    page.click("#agree")
    page.wait_for_selector("#begin:enabled")
    page.go_back()
    page.wait_for_load_state()


def test_agreeing_again_after_back_is_the_same_run(new_server, page):
    server = new_server()
    agree_and_go_back(page, server)
    page.click("#agree")
    page.wait_for_selector("#withdrawal-code")
    assert statuses(server) == ["new"]


def test_declining_after_back_leaves_nothing(new_server, page):
    server = new_server()
    agree_and_go_back(page, server)
    page.click("#decline")
    page.wait_for_selector("#declined")
    assert statuses(server) == ["withdrawn"]


def test_declining_after_some_trials_does_not_claim_that_nothing_is_stored(new_server, page):
    server = new_server()
    joined(page, server).answer()
    stored(page, server, 1)
    page.go_back()
    page.click("#decline")
    page.wait_for_selector("#started")
    page.click("#onward")
    page.wait_for_selector("#welcome-back")
    assert statuses(server) == ["running"]


def test_the_next_person_who_goes_back_to_a_used_form_gets_a_run_of_their_own(new_server, page):
    server = new_server(SHORT)
    joined(page, server).finish()
    first = page.inner_text("#withdrawal-code")
    page.go_back()
    page.click("#agree")
    assert page.inner_text("#withdrawal-code") != first
    assert statuses(server) == ["counted", "new"]


@pytest.mark.parametrize("finished", [True, False])
def test_a_used_lab_code_is_explained_and_gives_no_withdrawal_code(new_server, page, finished):
    server = new_server(SHORT | CODES)
    person = joined(page, server, "?code=LAB1")
    person.finish() if finished else person.answer()
    page.goto(server.url)
    page.go_back()
    page.wait_for_selector("#debrief, #begin:enabled")
    assert page.locator("#withdrawal-code").count() == 0

    page.goto(server.url)
    page.fill("[name=id]", "lab1")
    page.click("#agree")
    assert "This code has been used before" in page.inner_text("#not-you")
    page.wait_for_selector("#debrief, #begin:enabled")
    page.get_by_text("Stop and delete my data").first.click()
    assert page.input_value("[name=code]") == ""


def test_a_wrong_code_is_named_in_view_and_stays_in_its_field(new_server, new_page):
    server, phone = new_server(CODES), new_page(**PHONE)
    phone.goto(server.url)
    phone.fill("[name=id]", "LAB9")
    phone.click("#agree")
    assert "We do not know this code" in phone.inner_text("#id-problem")
    until(phone, lambda: 0 <= phone.locator("#id-problem").bounding_box()["y"] < 580)
    assert phone.input_value("[name=id]") == "LAB9"


@pytest.mark.parametrize("settings", [CODES, PROLIFIC], ids=["codes", "prolific"])
def test_someone_who_continues_on_another_device_can_withdraw(new_server, page, settings):
    server = new_server(settings)
    query = f"?code=LAB1&PROLIFIC_PID={prolific_id('a')}"
    Visitor(server, query).join().respond(0)
    page.goto(f"{server.url}/{query}")
    page.click("#begin")
    until(page, page.context.cookies)
    page.locator("#controls").get_by_text("Stop and delete my data").click()
    page.click("#withdraw")
    page.wait_for_selector("#withdrawn")
    assert statuses(server) == ["withdrawn"]


def test_a_small_phone_can_read_and_finish(new_server, new_page):
    server, phone = new_server(SHORT), new_page(**PHONE)
    person = joined(phone, server)

    def type_px(selector):
        return phone.eval_on_selector(selector, "(e) => parseFloat(getComputedStyle(e).fontSize)")

    assert phone.wait_for_selector("#start").bounding_box()["height"] >= 44
    assert type_px("#start") >= 14
    _, pictures = person.start()
    assert type_px("#phrase-bar p") >= 15
    person.click(pictures[0])
    assert len(person.finish()) == 3


def test_a_browser_without_abort_timeouts_can_take_part(new_server, page):
    """A stand-in for Safari 15."""
    page.add_init_script("delete AbortSignal.timeout")
    assert len(joined(page, new_server(SHORT)).finish()) == 4


@pytest.mark.parametrize("lacking", ["browser", "screen"])
def test_an_unfit_device_is_turned_away_before_consent(new_server, new_page, lacking):
    size = {"width": 240, "height": 260} if lacking == "screen" else {"width": 1366, "height": 768}
    server, page = new_server(PROLIFIC), new_page(viewport=size, screen=size)
    if lacking == "browser":
        page.add_init_script("delete window.PointerEvent")
    page.goto(f"{server.url}/?PROLIFIC_PID={prolific_id('a')}")
    assert page.is_visible(f"#unfit-{lacking}")
    assert page.is_visible("#return-submission")
    assert page.locator("#agree").count() == 0


@pytest.mark.parametrize("code", ["", "GOBACK"])
def test_every_ending_tells_a_prolific_participant_what_to_do(new_server, code):
    server = new_server(SHORT | PROLIFIC | {"recruitment.no_consent_code": code})
    study, link = server.study, f"?PROLIFIC_PID={prolific_id('late')}"
    launch(study)
    leaver = Visitor(server, f"?PROLIFIC_PID={prolific_id('leaver')}").join()
    leaver.post_form("/withdraw", {"code": leaver.form["key"]})
    pages = {"withdrawn": leaver.page(), "declined": leaver.post_form("/", {"decline": ""})}
    for name, change in {"not_open": pause, "closed": close}.items():
        change(study)
        pages[name] = request(server.port, "GET", f"/{link}")
    launch(study)
    for name in "abc":
        Visitor(server, f"?PROLIFIC_PID={prolific_id(name)}").join().finish()
    pages["full"] = request(server.port, "GET", f"/{link}")
    for name, reply in pages.items():
        assert f'id="{name}"' in reply.text
        assert (f"complete?cc={code}" if code else "return your submission") in reply.text


def test_a_prolific_id_of_the_wrong_shape_is_asked_again_and_a_test_id_takes_no_list(new_server):
    server = new_server(PROLIFIC | {"recruitment.test_ids": [prolific_id("me")]})
    reply = Visitor(server, "?PROLIFIC_PID=worker7").consent(id="me@example.org")
    assert (reply.status, "24 letters and digits" in reply.text) == (422, True)
    tester = Visitor(server, f"?PROLIFIC_PID={prolific_id('me').upper()}").join()
    assert "Preview" in tester.finish().text
    assert runs_of(server.study) == []


def test_the_withdrawal_address_is_the_one_that_the_browser_knows(new_server, page):
    server = new_server()

    def proxy(route):
        address = route.request.url.replace("http://study.test", server.url)
        route.fulfill(response=route.fetch(url=address, max_redirects=0))

    visitor = Visitor(server).join()
    visitor.headers = {"Cookie": f"refexp_key={visitor.form['key']}"}
    html = visitor.page().text
    assert 'id="withdrawal-address"' in html
    assert "127.0.0.1" not in html
    page.route("http://study.test/static/**", proxy)
    page.route(
        f"http://study.test{visitor.run}",
        lambda route: route.fulfill(body=html, content_type="text/html"),
    )
    page.route("http://study.test/pictures/*", proxy)
    page.route("**/presence", lambda route: route.abort())
    page.goto(f"http://study.test{visitor.run}")
    assert page.inner_text("#withdrawal-address") == "http://study.test/withdraw"
    page.unroute_all(behavior="ignoreErrors")


def test_answers_survive_enter_a_cut_and_a_reload(new_server, page):
    questions = [
        {"name": "native", "text": "Native speaker?", "choices": ["yes", "no"]},
        {"name": "remark", "text": "Any remarks?"},
    ]
    server = new_server({"questions": questions})
    visitor = Visitor(server).join()
    visitor.finish()
    page.goto(server.url + visitor.run)
    page.check("[value=no]")
    page.keyboard.press("Enter")
    page.fill("textarea", "Één ding")
    page.reload()
    page.context.set_offline(True)
    page.click("#questions button")
    page.wait_for_selector("#saving-slow")
    page.context.set_offline(False)
    page.wait_for_selector("#debrief")
    assert runs_of(server.study)[0].answers == {"native": "no", "remark": "Één ding"}


@pytest.mark.parametrize("script", ["run", "stage"])
def test_a_script_that_did_not_arrive_is_fetched_again(new_server, page, script):
    page.route(f"**/{script}.js", lambda route: route.abort(), times=1)
    joined(page, new_server()).answer()


def test_without_any_script_the_page_offers_to_reload(new_server, page):
    page.route("**/*.js", lambda route: route.abort())
    page.goto(new_server().url)
    page.click("#agree")
    page.wait_for_selector("#stalled a", state="attached")
    page.wait_for_load_state()
    page.eval_on_selector("#stalled", "(e) => e.getAnimations().forEach((wait) => wait.finish())")
    assert page.is_visible("#stalled a")
    page.unroute("**/*.js")
    page.click("#stalled a")
    page.click("#begin")


def test_the_reading_phase_says_to_click(new_server, page):
    joined(page, new_server({"procedure.kind": "two-phase"}))
    page.click("#start")
    assert "to see the pictures" in page.wait_for_selector("#reveal").inner_text()
    page.mouse.click(100, 100)
    page.wait_for_selector("#grid img")
    assert page.is_hidden("#reveal")


@pytest.mark.parametrize("language", ["en", "nl"])
def test_a_message_that_a_stored_study_lacks_is_the_built_in_one(
    new_study, new_server, page, language
):
    study = new_study({"language": language})
    launch(study)
    with study.db.writing() as connection:
        body = connection.execute(schema.design.select()).one().body
        for name in ("agree", "progress", "step_stay"):
            body = body.replace(f'"{name}":', f'"old_{name}":')
        connection.execute(schema.design.update().values(body=body, hash=f"old{language}"))
        connection.execute(schema.study.update().values(design_hash=f"old{language}"))
    server = new_server(study)
    assert builtin_messages(language)["agree"] in request(server.port, "GET", "/").text
    assert len(Participant(page).join(server.url).finish()) == 7
