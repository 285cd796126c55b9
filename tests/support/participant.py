"""A participant in a real browser, who reads each phrase and looks at the pictures.

It shares nothing with the realiser or the server: it understands phrases through the word lists
below, and knows a picture by its content, as a person knows it by its looks.
"""

import colorsys
import re
import time
from typing import NamedTuple

from playwright.sync_api import TimeoutError

from refexp.realiser import draw

# (English, Dutch, meaning). They are tried in order, and each uses up the words that it matches.
WORDS = [
    ("leftmost column", "linkerkolom", "x-dimension=1"),
    ("second column from the left", "tweede kolom van links", "x-dimension=2"),
    ("center column", "middelste kolom", "x-dimension=3"),
    ("fourth column from the left", "vierde kolom van links", "x-dimension=4"),
    ("rightmost column", "rechterkolom", "x-dimension=5"),
    ("at the top", "bovenaan", "y-dimension=1"),
    ("middle row", "middelste rij", "y-dimension=2"),
    ("at the bottom", "onderaan", "y-dimension=3"),
    ("facing forward", "naar voren", "orientation=front"),
    ("facing back", "naar achteren", "orientation=back"),
    ("facing left", "naar links", "orientation=left"),
    ("facing right", "naar rechts", "orientation=right"),
    ("chair", "stoel", "type=chair"),
    ("desk", "bureau", "type=desk"),
    ("fan", "ventilator", "type=fan"),
    ("sofa", "bank", "type=sofa"),
    ("person", "persoon", "type=person"),
    ("large", "grote", "size=large"),
    ("small", "kleine", "size=small"),
    ("old", "oude", "age=old"),
    ("young", "jonge", "age=young"),
    ("red", "rode", "colour=red"),
    ("green", "groene", "colour=green"),
    ("blue", "blauwe", "colour=blue"),
    ("grey", "grijze", "colour=grey"),
    ("dark(-haired)?", "donker(e|harige)?", "hairColour=dark"),
    ("light(-haired)?", "licht(e|harige)?", "hairColour=light"),
    ("bald", "kale", "hasHair=0"),
    ("(?<!facial )hair", "haar( op het hoofd)?", "hasHair=1"),
    *(
        entry
        for english, dutch, name in [
            ("beard", "baard", "hasBeard"),
            ("glasses", "bril", "hasGlasses"),
            ("suit", "pak", "hasSuit"),
            ("shirt", "overhemd", "hasShirt"),
            ("tie", "stropdas", "hasTie"),
        ]
        for entry in [
            (f"no {english}", f"zonder {dutch}", f"{name}=0"),
            (english, dutch, f"{name}=1"),
        ]
    ),
]
FILLERS = {
    "en": "the a and with wearing in object individual facial hair eyebrows",
    "nl": "de het een en met in die dat is gericht kijkt object figuur "
    "gezichtsbeharing wenkbrauwen",
}

# Pictures are shown from blobs. Keeping hold of those lets the participant see what is in them.
KEEP_BLOBS = """{
    const create = URL.createObjectURL;
    window.blobs = new Map();
    URL.createObjectURL = (blob) => { const url = create(blob); blobs.set(url, blob); return url; };
}"""
LOOK = """async () => {
    const boxes = [...document.querySelectorAll("#grid > *")].map((c) => c.getBoundingClientRect());
    const rank = (side, box) =>
        new Set(boxes.map((b) => b[side]).filter((at) => at < box[side])).size;
    const pictures = [...document.querySelectorAll("#grid img")].map(async (image) => {
        const box = image.getBoundingClientRect();
        return {
            content: await blobs.get(image.src).text(),
            column: rank("x", box) + 1, row: rank("y", box) + 1,
            x: box.x + box.width / 2, y: box.y + box.height / 2,
        };
    });
    return [document.querySelector("#phrase-bar").textContent, await Promise.all(pictures)];
}"""


class Answer(NamedTuple):
    phrase: str
    cell: tuple[int, int]  # the column and row that were clicked
    fitting: int  # how many pictures the phrase was true of
    least_ms: float  # the true time lies between these two
    most_ms: float


def understand(phrase, language):
    meaning = set()
    for english, dutch, pair in WORDS:
        phrase, found = re.subn(rf"\b({english if language == 'en' else dutch})\b", "", phrase)
        if found:
            meaning.add(pair)
    unknown = set(re.findall(r"\w+", phrase)) - set(FILLERS[language].split())
    assert not unknown, f"The participant does not know the words {unknown}."
    return meaning


def colour_name(fill):
    hue, _, saturation = colorsys.rgb_to_hls(*(byte / 255 for byte in bytes.fromhex(fill[1:])))
    return "grey" if saturation < 0.1 else ("red", "green", "blue")[round(hue * 3) % 3]


class Participant:
    """Without `corpus` it cannot tell pictures apart, and clicks the first. It knows this many
    `variants` of each drawing."""

    def __init__(self, page, corpus=None, language="en", variants=1):
        self.page, self.language = page, language
        entities = [e for item in corpus.items for e in item.scene.entities] if corpus else []
        by_look = {
            (e.id, frozenset(str(p) for p in e.properties if "dimension" not in p.name)): e
            for e in entities
        }
        self.looks = {
            draw(e, variant).data.decode(): properties
            for (_, properties), e in by_look.items()
            for variant in range(variants)
        }
        page.add_init_script(KEEP_BLOBS)

    def join(self, url):
        """Consent, pass the colour check if there is one, and get past the instructions."""
        self.page.goto(url)
        self.page.click("#agree")
        self.page.wait_for_selector("#colours, #begin")
        if self.page.locator("#colours").count():
            self.name_colours()
        self.page.click("#begin")
        return self

    def go_offline(self):
        """Once the run's pictures are there: later trials' go on loading after it has begun."""
        self.page.wait_for_function(
            """() => blobs.size >= Object.keys(
                JSON.parse(document.getElementById("plan").textContent).pictures).length"""
        )
        self.page.context.set_offline(True)

    def name_colours(self, seen_as=colour_name):
        for swatch in self.page.locator("#colours fieldset").all():
            fill = swatch.locator("circle").get_attribute("fill")
            swatch.locator(f"input[value={seen_as(fill)}]").check()
        self.page.click("#colours button")

    def start(self):
        """Press the start button. Returns the phrase and the pictures once they are shown."""
        box = self.page.wait_for_selector("#start").bounding_box()
        self.started = time.perf_counter()
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.page.wait_for_function("() => document.querySelector('#grid img')")
        # Two frames on, what the page holds has been painted.
        self.page.evaluate(
            "() => new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))"
        )
        return self.page.evaluate(LOOK)

    def answer(self, think_ms=0, mistaken=False):
        """Do one trial. A mistaken answer is a picture that the phrase does not fit."""
        phrase, pictures = self.start()
        shown = time.perf_counter()
        fitting = pictures
        if self.looks:
            meaning = understand(phrase, self.language)
            fitting = [p for p in pictures if meaning <= self._properties(p)]
        others = [p for p in pictures if p not in fitting]
        chosen = ((others if mistaken else fitting) or pictures)[0]
        time.sleep(think_ms / 1000)
        least = time.perf_counter() - shown
        self.click(chosen)
        most = time.perf_counter() - self.started
        cell = (chosen["column"], chosen["row"])
        return Answer(phrase, cell, len(fitting), least * 1000, most * 1000)

    def click(self, picture):
        """Click, and again should the first press have come before a slow machine's paint."""
        while True:
            self.page.mouse.click(picture["x"], picture["y"])
            if self._trial_ends():
                return

    def finish(self, think_ms=0):
        """Answer every remaining trial, and wait until the server has them all."""
        answers = []
        last = "#debrief, #questions"
        while self.page.wait_for_selector(f"#start:visible, {last}").get_attribute("id") == "start":
            answers.append(self.answer(think_ms))
        return answers

    def _trial_ends(self):
        try:
            self.page.wait_for_selector("#grid img", state="detached", timeout=3000)
        except TimeoutError:
            return False
        return True

    def _properties(self, picture):
        place = {f"x-dimension={picture['column']}", f"y-dimension={picture['row']}"}
        return self.looks[picture["content"]] | place
