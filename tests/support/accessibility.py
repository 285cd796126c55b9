"""What axe-core finds on a page, and what someone who has only the keyboard would."""

from functools import cache
from pathlib import Path

from . import need

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
RUN_AXE = """async () => (await axe.run({resultTypes: ["violations"]})).violations.flatMap(
    (rule) => rule.nodes.map((node) => `${rule.id}: ${node.target} ${node.failureSummary}`))"""

# Notes each stop of the focus. A group of radio buttons, or an audio player, is one stop.
WATCH_FOCUS = """() => {
    const within = document.querySelector("dialog[open]") ?? document;
    const controls = "a[href], button, input, select, textarea, summary, audio, [tabindex]";
    const stopOf = (one) => one.type === "radio" ? document.getElementsByName(one.name)[0] : one;
    const name = (one) => one.outerHTML.slice(0, 100);
    const usable = [...within.querySelectorAll(controls)].filter((one) =>
        one.checkVisibility({visibilityProperty: true}) && !one.matches(":disabled, [inert] *")
        && (one.tabIndex >= 0 || one.matches("a, button, input")));
    const expected = [...new Set(usable.map(stopOf))];
    const stops = new Set(), unseen = new Set();
    const isMarked = (one) => getComputedStyle(one).outlineStyle !== "none"
        && getComputedStyle(one).opacity !== "0";
    const note = () => {
        const one = document.activeElement;
        if (one === document.body) return;
        stops.add(stopOf(one));
        if (!isMarked(one) && !isMarked(one.parentElement)) unseen.add(one);
    };
    addEventListener("keyup", note, true);
    window.focusFaults = () => {
        removeEventListener("keyup", note, true);
        const places = [...stops].map((one) => expected.indexOf(one)).filter((at) => at >= 0);
        const jumps = places.filter((at, n) => n && at !== (places[n - 1] + 1) % expected.length);
        return [
            ...expected.filter((one) => !stops.has(one)).map((one) => `unreached: ${name(one)}`),
            ...[...unseen].map((one) => `no visible focus: ${name(one)}`),
            ...jumps.map((at) => `out of order: ${name(expected[at])}`),
        ];
    };
    return expected.length + 5 * within.querySelectorAll("audio").length;
}"""


@cache
def _axe():
    return need(AXE.exists() and AXE, "axe-core, which `make test` installs").read_text("utf-8")


def axe_faults(page):
    page.evaluate(_axe())
    return page.evaluate(RUN_AXE)


def keyboard_faults(page):
    """Tab once round the page. A trap leaves the controls behind it unreached."""
    for _ in range(page.evaluate(WATCH_FOCUS) + 2):
        page.keyboard.press("Tab")
    return page.evaluate("focusFaults()")


def faults(page):
    return axe_faults(page) + keyboard_faults(page)
