"""Models, measures and the datasheet in the console. The model is a script."""

import json
import re

from refexp.experiment import prepare
from support.chat import ChatServer
from support.console import words_of


def agreement(console, kind):
    """The address of the button that agrees to the calls, and their number."""
    page = console.settled("models").text
    action = re.search(rf'action="/admin/(models/{kind}/agree[^"]+)"', page)[1]
    return action, int(re.search(r"Make (\d+) call", page)[1])


def test_no_call_is_made_until_its_number_is_agreed_to(new_console, chat, monkeypatch):
    monkeypatch.setenv("REFEXP_API_KEY", "sk-never-on-a-page")
    monkeypatch.setenv("REFEXP_API_ADDRESS", chat.address)
    console = new_console({"systems": ["ia"], "design.items": 4, "design.trials": 4})
    refused = console.post("models/add", address="nowhere", model="<b>m")
    assert refused.status_code == 422 and 'value="&lt;b&gt;m"' in refused.text
    console.post("models/add", address=chat.address, model="<b>m")
    assert "&lt;b&gt;m (model)" in console.settled("design").text
    assert "4 call(s)" in words_of(console.settled("check"))
    console.post("models/ask")
    action, needed = agreement(console, "ask")
    assert (needed, chat.requests) == (4, [])
    console.post(action)
    assert console.post(action).status_code == 422  # a second press
    assert "The phrases are in" in console.settled("models").text
    assert "call(s)" not in words_of(console.settled("check")) and len(chat.requests) == 4
    assert "the thing" in console.settled("scenes").text

    chat.reply = lambda _: "1"
    console.post("models/listen", address=chat.address, model="ear", units="pixels")
    action, needed = agreement(console, "listen")
    console.post(action)
    page = console.settled("models")
    assert "ear (model)" in page.text and len(chat.requests) == 4 + needed
    assert chat.headers[-1]["Authorization"] == "Bearer sk-never-on-a-page"
    assert "sk-never" not in page.text
    files = (file for file in console.study.folder.rglob("*") if file.is_file())
    assert not [file for file in files if b"sk-never" in file.read_bytes()]
    console.post("models/forget", name="ear")
    assert "ear (model)" not in console.settled("models").text


def test_the_key_goes_to_no_address_that_only_the_console_named(console, chat, monkeypatch):
    monkeypatch.setenv("REFEXP_API_KEY", "sk-the-owners")
    with ChatServer() as owners:
        monkeypatch.setenv("REFEXP_API_ADDRESS", owners.address)
        console.post("models/listen", address=chat.address, model="ear", units="pixels")
        console.post(agreement(console, "listen")[0])
        console.settled("models")
    assert chat.headers and not any("sk-the-owners" in str(one) for one in chat.headers)


def test_answers_measures_and_the_datasheet(console):
    design = prepare(console.study).design
    main = [one for one in design.trials if one.role == "main"]
    rows = [f"{t.system},{t.item},{design.display_of(t).things[t.target].id}" for t in main]
    console.upload(
        "models/answers", {"oracle.csv": "\n".join(["system,item,chosen", *rows]).encode()}
    )
    assert "oracle (model)" in console.settled("models").text
    rows = [f"{one.system},{one.item},{at}" for at, one in enumerate(main)]
    console.upload("results/metrics", {"m.csv": "\n".join(["system,item,mine", *rows]).encode()})
    console.post("results/simulate")
    console.settled("results")
    for kind in ("report", "listeners", "heds"):
        console.post(f"results/{kind}", pool="simulated")
    assert "3.3.1 Preregistration" in console.settled("results?pool=simulated").text
    page = words_of(console.get("results/report/report/report.html"))
    assert "oracle (model) succeeded on 100.0%" in page and " mine " in page
    assert console.get("results/listeners/listeners.csv").text.count("oracle") == len(main)
    assert "heds-criteria-criterion" in json.loads(console.get("results/heds/heds.json").data)
