"""Field faults in what is shown and how it is timed, in real Chromium."""

import json

import pandas as pd
import pytest

from refexp.experiment import export_paths, study_dataset
from support.participant import Participant
from support.studies import plan_in
from support.watching import centre, frames, joined, stored, until

# A second witness of paints and presses, beside the page's own.
WITNESS = """{
    window.paints = [];
    window.presses = [];
    new PerformanceObserver((list) => paints.push(...list.getEntries().map((e) => e.renderTime)))
        .observe({ type: "element" });
    addEventListener("pointerdown", (event) => presses.push(event.timeStamp), true);
}"""
# A press made at `madeAt`, which a busy page gets to handle at `handledAt`, in ms after onset.
BUSY_PRESS = """async ([madeAt, handledAt]) => {
    while (!paints.length) await new Promise(requestAnimationFrame);
    const onset = paints.pop();
    const spinUntil = (ms) => { while (performance.now() < onset + ms); };
    spinUntil(madeAt);
    const press = new PointerEvent("pointerdown", { bubbles: true, pointerType: "mouse" });
    spinUntil(handledAt);
    document.querySelector("#grid img").dispatchEvent(press);
    return press.timeStamp - onset;
}"""
CLOCK_JUMPS_BACK = """() => {
    const then = Date.now() - 3600_000;
    window.Date = class extends Date { constructor() { super(then); } static now = () => then; };
}"""
MEASURE = """() => {
    const box = (one) => ((b) => [b.left, b.top, b.right, b.bottom])(one.getBoundingClientRect());
    const root = document.documentElement;
    return {
        phrase: box(document.querySelector("#phrase-bar p")),
        cells: [...document.querySelectorAll("#grid > *")].map(box),
        scrolls: root.scrollWidth > innerWidth || root.scrollHeight > innerHeight,
    };
}"""


def test_a_time_runs_from_the_paint_to_the_press_and_comes_with_its_context(new_server, page):
    server = new_server()
    page.add_init_script(WITNESS)
    person = joined(page, server)
    _, pictures = person.start()
    for step in range(1, 201):
        page.mouse.move(100 + 5 * step, 700 - 2 * step)
    stage = page.locator("#stage").bounding_box()
    person.click(pictures[4])
    (row,) = stored(page, server, 1)
    (paint,), presses = page.evaluate("[paints, presses]")

    assert (row["clock"], row["choice"], row["pointer"]) == ("paint", 4, "mouse")
    assert row["rt_ms"] == pytest.approx(presses[-1] - paint, abs=0.001)
    assert 0 < row["timer_resolution_ms"] < 0.1, "An isolated page has the finest clock."
    assert 1 < row["refresh_hz"] < 1000
    assert (row["viewport_width"], row["viewport_height"]) == (1366, 768)
    assert stage["x"] + row["click_x"] * stage["width"] == pytest.approx(pictures[4]["x"], abs=2)
    assert stage["y"] + row["click_y"] * stage["height"] == pytest.approx(pictures[4]["y"], abs=2)
    times = [int(point.partition(":")[0]) for point in row["path"].split()]
    assert len(times) >= 1 + 200 + 1  # at rest, on the way, and on the picture
    assert times == sorted(times)
    assert times[-1] <= row["rt_ms"] + 1


def test_a_path_is_kept_at_the_devices_rate_within_a_limit_and_exported_by_point(
    new_server, page, tmp_path
):
    server = new_server({"design.practice": 0})
    person = joined(page, server)
    for reports in (300, 2500):
        _, pictures = person.start()
        stage = page.locator("#stage").bounding_box()
        # As from a mouse of 1,000 Hz, whose reports reach a page in one event a frame.
        page.evaluate(
            """([count, x, y]) => {
                const report = (at) => {
                    for (const until = performance.now() + 1; performance.now() < until; );
                    return new PointerEvent("pointermove", { clientX: x + (at % 500), clientY: y });
                };
                const coalescedEvents = Array.from({ length: count }, (_, at) => report(at));
                dispatchEvent(new PointerEvent("pointermove", { coalescedEvents }));
            }""",
            [reports, round(stage["x"]) + 10, round(stage["y"]) + 200],
        )
        person.click(pictures[0])
    stored(page, server, 2)
    export_paths(server.study, tmp_path / "paths.csv")
    points, trials = pd.read_csv(tmp_path / "paths.csv"), study_dataset(server.study).trials
    short, long = (path for _, path in points.groupby("mt_id"))
    across = (short["xpos"] * short["stage_width"]).round()[1:301]
    assert across.to_list() == pytest.approx(list(range(10, 310)), abs=1)
    assert 500 <= len(long) <= 1001
    assert (long["xpos"].diff() < -0.2).sum() >= 4, (
        "Thinned, and not cut short: it has every sweep."
    )
    for path, trial in zip((short, long), trials.itertuples(), strict=True):
        assert path["mt_seq"].to_list() == list(range(1, len(path) + 1))
        assert (path["timestamps"].diff().dropna() > 0).all()
        last = path.iloc[-1]
        assert (last.timestamps, last.xpos, last["item"]) == (
            round(trial.rt_ms),
            trial.click_x,
            trial.item,
        )
        assert 30 <= len(trial.path.split()) <= 60


def test_without_isolation_the_frame_is_the_onset(new_server, page):
    def without_headers(route):
        route.fulfill(body=route.fetch().body(), content_type="text/html")

    server, person = new_server(), Participant(page)
    page.goto(server.url)
    page.click("#agree")
    page.wait_for_selector("#begin")
    page.route(page.url, without_headers)
    page.reload()
    page.click("#begin")
    assert not page.evaluate("crossOriginIsolated")
    answer = person.answer(think_ms=200)
    (row,) = stored(page, server, 1)
    assert row["clock"] == "frame"
    assert answer.least_ms < row["rt_ms"] < answer.most_ms


def test_fault_15_a_click_at_the_deadline_has_one_outcome(new_server, page):
    server, sent = new_server({"procedure.timeout_ms": 1000}), []
    page.add_init_script(WITNESS)
    page.on("request", lambda one: one.url.endswith("responses") and sent.append(one.post_data))
    joined(page, server)
    made = []
    for press in ([900, 1100], [1001, 1001]):
        page.click("#start")
        made.append(page.evaluate(BUSY_PRESS, press))
    page.click("#start")
    rows = stored(page, server, 3)
    until(page, lambda: len(sent) >= 3)  # Playwright may hear of a request after the server has

    assert [json.loads(body)["trial"] for body in sent] == [0, 1, 2]
    for row, made_at in zip(rows, [*made, float("inf")], strict=True):
        expected = (0, pytest.approx(made_at, abs=0.001)) if made_at <= 1000 else (None, None)
        assert (row["choice"], row["rt_ms"]) == expected
        assert (row["outcome"] == "timeout") == (made_at > 1000)
    assert page.inner_text("#feedback") == "Time was up for that one."


def test_fault_16_interruptions_are_flagged_and_the_system_clock_is_ignored(new_server, page):
    server = new_server()
    person = joined(page, server)
    for interruption in (
        lambda: page.evaluate(CLOCK_JUMPS_BACK),
        # Playwright keeps its pages visible. The Firefox test hides a tab for real.
        lambda: page.evaluate("document.dispatchEvent(new Event('visibilitychange'))"),
        lambda: page.evaluate("""() => {
            const frame = document.body.appendChild(document.createElement("iframe"));
            frame.contentWindow.focus();
            window.focus();
            frame.remove();
        }"""),
        lambda: page.set_viewport_size({"width": 1366, "height": 760}),
    ):
        _, pictures = person.start()
        interruption()
        frames(page)
        person.click(pictures[0])
    person.answer()
    rows = stored(page, server, 5)
    assert [row["flags"] for row in rows] == ["", "hidden", "blurred", "resized", ""]
    assert all(0 < row["rt_ms"] < 15_000 for row in rows)


def test_fault_17_only_a_new_press_after_onset_answers(new_server, page):
    server = new_server({"procedure.kind": "two-phase", "procedure.fixation_ms": 0})
    person = joined(page, server)
    session = page.context.new_cdp_session(page)

    def press(point, kind, after_s):
        """With its own time, so that a double click stays one however slow the machine is."""
        session.send(
            "Input.dispatchMouseEvent",
            {"type": f"mouse{kind}", "x": point[0], "y": point[1], "button": "left"}
            | {"clickCount": 1, "timestamp": origin + after_s},
        )

    def double_click(point, next_screen):
        for kind in ("Pressed", "Released"):
            press(point, kind, 0)
        page.wait_for_selector(next_screen)
        for kind in ("Pressed", "Released"):
            press(point, kind, 0.45)
        frames(page, 5)

    start = centre(page, "#start")
    origin = page.evaluate("Date.now() / 1000")
    double_click(start, "#phrase-bar p")
    assert page.locator("#grid img").count() == 0

    stage = page.locator("#stage").bounding_box()
    column, row, _ = plan_in(page.content())["trials"][0]["cells"][0]
    cell = stage["width"] / 5
    picture = (stage["x"] + (column - 0.5) * cell, stage["y"] + (row + 0.05) * cell)
    origin = page.evaluate("Date.now() / 1000")
    double_click(picture, "#grid img")
    assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).tagName", picture) == "IMG"
    person.click(dict(zip("xy", centre(page, "#grid img >> nth=5"), strict=True)))
    assert stored(page, server, 1)[0]["choice"] == 5

    # A press that brings the pictures and is held, then let go over one of them.
    page.click("#start")
    page.wait_for_selector("#phrase-bar p")
    frames(page, 5)
    page.mouse.move(5, 5)
    page.mouse.down()
    page.mouse.move(*centre(page, "#grid img"))
    page.mouse.up()
    frames(page, 5)
    assert page.locator("#grid img").count() == 7


def test_fault_18_one_tap_is_one_response(new_server, new_page):
    server, page = new_server(), new_page(has_touch=True)
    joined(page, server)
    for choice in (2, 6):
        page.tap("#start")
        picture = centre(page, f"#grid img >> nth={choice}")
        frames(page, 5)
        page.touchscreen.tap(*picture)
    rows = stored(page, server, 2)
    assert [(row["choice"], row["pointer"]) for row in rows] == [(2, "touch"), (6, "touch")]
    assert page.is_visible("#start")


def test_fault_19_the_grid_keeps_its_shape_or_the_run_waits(new_server, page):
    def with_the_longest_phrase(route):
        html = route.fetch().text()
        plan = plan_in(html)
        plan["trials"][0]["phrase"] = (
            "the large grey sofa, with whom " * 9 + "a woman was seen now."
        )
        plan["needs"]["longestPhrase"] = 300
        start, end = html.index(">", html.index('<script id="plan"')) + 1, html.rindex("</script>")
        route.fulfill(body=html[:start] + json.dumps(plan) + html[end:], content_type="text/html")

    server = new_server({"procedure.timeout_ms": 600_000})
    person = joined(page, server)
    page.route(page.url, with_the_longest_phrase)
    page.reload()
    page.click("#begin")
    _, pictures = person.start()
    shapes = []
    # Whole screens; then what is left inside a browser's bars, at 100% and at 150% zoom.
    for width, height in [(1024, 768), (1366, 768), (1366, 630), (911, 420), (683, 420)]:
        page.set_viewport_size({"width": width, "height": height})
        frames(page)
        shown = page.evaluate(MEASURE)
        assert not shown["scrolls"]
        assert page.is_hidden("#too-small")
        for left, top, right, bottom in [shown["phrase"], *shown["cells"]]:
            assert 0 <= left < right <= width
            assert 0 <= top < bottom <= height
        assert shown["phrase"][3] <= min(cell[1] for cell in shown["cells"])
        x, y, right, _ = shown["cells"][0]
        shapes.append(
            [(v - (x, y)[i % 2]) / (right - x) for c in shown["cells"] for i, v in enumerate(c)]
        )
    assert all(shape == pytest.approx(shapes[0], abs=0.02) for shape in shapes)

    page.set_viewport_size({"width": 1366, "height": 768})
    frames(page)
    person.click(pictures[0])
    session = page.context.new_cdp_session(page)
    for cramp in (
        lambda on: page.set_viewport_size({"width": 1366, "height": 250 if on else 768}),
        lambda on: session.send("Emulation.setPageScaleFactor", {"pageScaleFactor": 1 + on}),
    ):
        cramp(True)
        assert "too small" in page.wait_for_selector("#too-small").inner_text()
        assert page.is_hidden("#start")
        cramp(False)
        page.wait_for_selector("#start")


def test_fault_20_translation_is_off_and_altered_text_is_flagged(new_server, page):
    server = new_server()
    person = joined(page, server)
    for change in ("p.textContent = 'la chaise'", "p.innerHTML = `<font>${p.textContent}</font>`"):
        _, pictures = person.start()
        assert page.eval_on_selector("#phrase-bar p", "(p) => p.translate") is False
        page.eval_on_selector("#phrase-bar p", f"(p) => {{ {change} }}")
        person.click(pictures[0])
    person.answer()
    assert [row["flags"] for row in stored(page, server, 3)] == ["altered", "altered", ""]
