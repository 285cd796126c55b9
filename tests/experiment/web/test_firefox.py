import time

import pytest

from support.firefox import firefox
from support.photographs import SIZE, photograph_study, write_coco
from support.studies import responses_of, runs_of, wait_until

TRIALS, HIDDEN_TRIAL = 31, 4


def test_a_whole_list_in_firefox(new_server, tmp_path):
    server = new_server({"design.items": TRIALS - 1, "design.trials": TRIALS - 1})
    bounds = []
    with firefox(tmp_path / "profile") as browser:
        browser.send("Navigate", url=server.url)
        tab = browser.send("GetWindowHandle")
        for button in ("#agree", "#begin"):
            browser.click(*browser.centres(button)[0])
        for trial in range(TRIALS):
            start = browser.centres("#start")[0]
            started = time.perf_counter()
            browser.click(*start)
            pictures = browser.centres("#grid img")
            shown = time.perf_counter()
            if trial == HIDDEN_TRIAL:
                other = browser.send("NewWindow", type="tab")["handle"]
                for handle in (other, tab):
                    browser.send("SwitchToWindow", handle=handle, focus=True)
                wait_until(lambda: not browser.evaluate("document.hidden"))
            least = time.perf_counter() - shown
            browser.click(*pictures[trial % 7])
            bounds.append((1000 * least, 1000 * (time.perf_counter() - started)))
        wait_until(lambda: runs_of(server.study)[0].finished)
        browser.centres("#debrief")

    (rows,) = responses_of(server.study)
    assert [row["choice"] for row in rows] == [trial % 7 for trial in range(TRIALS)]
    assert [row["trial"] for row in rows if "hidden" in row["flags"]] == [HIDDEN_TRIAL]
    assert {(row["clock"], row["pointer"]) for row in rows} == {("frame", "mouse")}
    for row, (least, most) in zip(rows, bounds, strict=True):
        assert least - 1 < row["rt_ms"] < most
    assert runs_of(server.study)[0].status == "counted"


def test_a_photograph_in_two_phases_in_firefox(new_server, tmp_path):
    said, corpus = {"a": {12: "the cup"}}, write_coco(tmp_path / "coco", 1)
    server = new_server(
        photograph_study(tmp_path / "s", corpus, said, {"procedure.kind": "two-phase"})
    )
    with firefox(tmp_path / "profile") as browser:
        browser.send("Navigate", url=server.url)
        for step in ("#agree", "#begin", "#start", "#reveal"):
            browser.click(*browser.centres(step)[0])
        x, y = browser.centres("#photograph img")[0]
        scale = browser.evaluate("document.querySelector('#photograph img').width") / SIZE[0]
        browser.click(round(x - 80 * scale), round(y + 40 * scale))
        browser.centres("#debrief")
    ((row,),) = responses_of(server.study)
    assert (row["point_x"], row["point_y"]) == pytest.approx((120, 190), abs=2)
    assert (row["outcome"], row["reading_ms"] > 0) == ("correct", True)
