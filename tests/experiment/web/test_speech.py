"""Spoken phrases in a real browser, and a scene that comes before or after its phrase."""

import pytest
from playwright.sync_api import expect

from refexp.experiment import study_dataset
from support.participant import Participant
from support.sheets import sheet_study, spoken_rows
from support.studies import responses_of, wait_until

# An ear beside the page's own code: what is started, and when it is to reach the output.
LISTEN = """{
    Object.assign(window, { beeps: 0, heard: [], pressed: [], changes: {} });
    const [tone, file] = [OscillatorNode.prototype, AudioBufferSourceNode.prototype];
    const start = { tone: tone.start, file: file.start };
    tone.start = function (when) { beeps += 1; start.tone.call(this, when); };
    file.start = function (when) {
        const { currentTime, baseLatency, outputLatency } = (window.output = this.context);
        const at = performance.now() + 1000 * (when - currentTime + baseLatency + outputLatency);
        heard.push({ at, ms: 1000 * this.buffer.duration });
        start.file.call(this, when);
    };
    addEventListener("pointerdown", (event) => pressed.push(event.timeStamp), true);
    new MutationObserver(() => {
        for (const [name, part] of [["scene", "#grid img"], ["phrase", "#phrase-bar :not(.cross)"]])
            if (document.querySelector(part)) changes[name] ??= performance.now();
    }).observe(document, { childList: true, subtree: true });
}"""
SLACK_MS = 60  # of a busy machine. benchmarks/sound.py measures the onset from outside


def count_beeps(page, off_by=0):
    page.wait_for_selector("#play")
    page.evaluate("beeps = 0")
    page.click("#play")
    page.click(f"[data-beeps='{(page.evaluate('beeps') + off_by - 1) % 5 + 1}']")


def begin(page, server):
    page.add_init_script(LISTEN)
    page.goto(server.url)
    page.click("#agree")
    for _ in range(2):
        count_beeps(page)
    page.click("#begin")


def answer(page, after_ms=300):
    page.click("#start")
    page.wait_for_function("() => changes.scene && changes.phrase")
    page.wait_for_timeout(after_ms)
    page.locator("#grid img").first.click()
    page.wait_for_selector("#grid img", state="detached")
    return page.evaluate("[heard.at(-1), pressed.at(-1), changes, (changes = {})]")[:3]


@pytest.fixture
def spoken(new_server, tmp_path):
    def serve(settings=None):
        rows = spoken_rows(tmp_path / "s", items=3, ms=400)
        return new_server(
            sheet_study(tmp_path / "s", rows, {"design.practice": 0} | (settings or {}))
        )

    return serve


def test_the_trials_wait_for_the_sound_check(spoken, page):
    page.add_init_script(LISTEN)
    page.goto(spoken().url)
    expect(page.locator("#needs-sound")).to_be_visible()
    page.click("#agree")
    for off_by in (0, 1, 0):
        count_beeps(page, off_by)
    expect(page.locator("#loading")).to_be_hidden()
    expect(page.locator("#play")).to_be_focused()
    expect(page.locator("#begin")).to_be_disabled()
    assert "thing 0" not in page.content()  # the transcript
    count_beeps(page)
    expect(page.locator("#begin")).to_be_enabled()
    expect(page.locator("#begin")).to_be_focused()


@pytest.mark.parametrize("lead", [0, 500, -500])
def test_time_runs_from_the_sounds_onset(lead, spoken, page):
    server = spoken({"procedure.scene_lead_ms": lead})
    begin(page, server)
    seen = [answer(page), answer(page)]
    wait_until(lambda: len(responses_of(server.study)[0]) == 2)
    trials = study_dataset(server.study).trials
    assert set(trials["sound_ms"]) == {400} and set(trials["modality"]) == {"spoken"}
    assert set(trials["clock"]) == {"sound"} and not trials["flags"].any()
    for rt_ms, (heard, pressed, changes) in zip(trials["rt_ms"], seen, strict=True):
        assert heard["ms"] == pytest.approx(400, abs=1)
        assert rt_ms == pytest.approx(pressed - heard["at"], abs=SLACK_MS)
        assert heard["at"] - changes["scene"] == pytest.approx(lead, abs=2 * SLACK_MS)


def test_a_trial_whose_sound_stopped_is_flagged(spoken, page):
    server = spoken({"procedure.scene_lead_ms": 600})
    begin(page, server)
    page.click("#start")
    page.wait_for_function("() => heard.length")
    page.evaluate("output.suspend()")  # as when a phone rings
    page.wait_for_function("() => changes.phrase")
    page.wait_for_timeout(100)
    page.locator("#grid img").first.click()
    (response,) = wait_until(lambda: responses_of(server.study)[0])
    assert "silent" in response["flags"]


def test_a_written_phrase_follows_its_scene_and_an_early_press_is_no_answer(new_server, page):
    server = new_server({"procedure.scene_lead_ms": 1200})
    page.add_init_script(LISTEN)
    Participant(page).join(server.url)
    page.click("#start")
    page.locator("#grid img").first.click()
    page.wait_for_function("() => changes.phrase")
    page.wait_for_timeout(300)
    page.locator("#grid img").last.click()
    (response,) = wait_until(lambda: responses_of(server.study)[0])
    changes, pressed = page.evaluate("[changes, pressed.at(-1)]")
    assert changes["phrase"] - changes["scene"] == pytest.approx(1200, abs=2 * SLACK_MS)
    assert response["rt_ms"] == pytest.approx(pressed - changes["phrase"], abs=2 * SLACK_MS)
    assert response["choice"] == 6 and "moved" in response["flags"]
