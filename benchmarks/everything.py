"""Every feature through every interface, at the paper's size and at 10 and 100 times that.

Size 1 is 624 corpus items, 40 photographs with 120 items, a sheet of 96 rows with recordings, about
2,250 trials, or 720 descriptions. Inputs come from a new seed each time. A command is a whole
process; a function is the call alone, after its imports; a page runs from the request until the
work is done. Needs Linux. The last line of output is JSON.
"""

import argparse
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from pages import Console, Figures, console_of
from processes import REFEXP


class Feature(NamedTuple):
    """Each way writes to `out`. {n} is 30 times the size, and {address} that of the model."""

    needs: str = ""  # names in `inputs.INPUTS`. The last is the study whose console is used
    command: str = ""
    function: str = ""
    page: Callable[[Console], Iterable[tuple[str, Figures]] | None] | None = None
    largest: int = 100
    before: Callable[[], object] | None = None  # is not timed


MILLION = 445  # times 2,250 trials
MODEL = "--model scripted --address {address}"
THE_MODEL = "ModelSettings(address='{address}', model='scripted')"
STUDIES = ("study", "photograph-study", "spoken-study", "speakers")


def on_study(
    study: str, command: str, function: str, out: str, download: str, largest: int = 100
) -> Feature:
    ways = f"{command} {study} --out {out}", f"{function}({study!r}, {out!r})"
    return Feature(study, *ways, lambda console: console.make(download), largest)


def edit_model_study() -> None:
    """`ask` has work only if the study has changed."""
    Path("model-study/debrief.md").write_text(f"Thank you. {time.time()}", encoding="utf-8")


def with_measures(console: Console) -> None:
    console.do("results/metrics", files=Path("measures.csv"))
    console.make("report")


def confirming(console: Console) -> Iterator[tuple[str, Figures]]:
    yield "propose", console.timed(lambda: console.do("annotate/propose", 'id="words"'))
    page = console.ask("annotate")
    yield "confirm", console.timed(lambda: console.submit("annotate", page, said="type=chair"))


# fmt: off
FEATURES = {
    "help": Feature("", "--help", largest=1),
    "realise": Feature("", "realise type=chair", "realise({{'type': 'chair'}})", largest=1),
    "demo": Feature("", "demo out --no-serve", "demo('out')", largest=1),
    "power": Feature(
        "study", "power study --out out", "power('study', Path('out'), difference_ms=200)",
        largest=1),
    "corpus": Feature(
        "corpus draft", "corpus corpus", "take_inventory(load_corpus('corpus'))",
        lambda console: console.use_corpus("corpus", "design")),
    "generate": Feature(
        "corpus", "generate corpus --systems ia,graph --out out/g.csv",
        "generate(load_corpus('corpus'), ['ia', 'graph'], 'out/g.csv')"),
    "evaluate": Feature(
        "corpus", "evaluate corpus --systems ia,graph,full-brevity,greedy --out out",
        "evaluate(load_corpus('corpus'), ['ia', 'graph', 'full-brevity', 'greedy'], 'out')"),
    "curves": Feature(
        "corpus", "curves corpus --out out", "learning_curves([load_corpus('corpus')], 'out')"),
    "init": Feature(
        "corpus draft", "init out --corpus corpus", "create_study('out', corpus='corpus')",
        lambda console: console.use_corpus("corpus", "check")),
    "photographs-corpus": Feature(
        "photographs", "corpus photographs", "take_inventory(load_corpus('photographs'))"),
    "photographs-init": Feature(
        "photographs", "init out --corpus photographs --outputs photographs.csv",
        "create_study('out', corpus='photographs', outputs=['photographs.csv'])"),
    "sheet-init": Feature(
        "sheet", "init out --sheet sheet/trials.csv --participants {n}",
        "create_study('out', sheet='sheet/trials.csv', participants={n})"),
    "ask": Feature(
        "photographs model-study", "ask model-study", "prepare('model-study', asking=Asking())",
        lambda console: console.do("models/ask"), before=edit_model_study),
    "listen-cached": Feature(
        "photographs model-study", f"listen model-study {MODEL}",
        f"listen('model-study', {THE_MODEL})"),
    "listen-file": Feature(
        "photographs model-study", "listen model-study --answers answers.csv",
        "listen('model-study', answers='answers.csv')",
        lambda console: console.do("models/answers", "answers (model)", files=Path("answers.csv"))),
    **{f"{study}-{name}".removeprefix("study-"): feature for study in STUDIES for name, feature in {
        "check": Feature(
            study, f"check {study}", f"check({study!r})",
            lambda console: [("check", console.timed(lambda: console.settled("check")))],
            largest=1),
        "export": on_study(
            study, "export", "export_trials", "out/trials.csv", "trials",
            MILLION if study == "study" else 100),
        "report": on_study(study, "report", "report", "out", "report"),
        "pages": Feature(study, page=Console.every_page),
    }.items()},
    "speakers-annotate": Feature(
        "speakers", "annotate speakers --out out/a.csv", "annotate_study('speakers', 'out/a.csv')",
        confirming),
    "speakers-corpus": on_study("speakers", "export --corpus", "export_corpus", "out", "corpus"),
    "archive": on_study("study", "export --archive", "export_archive", "out", "archive", MILLION),
    "datasheet": on_study("study", "export --heds", "export_heds", "out/heds.json", "heds"),
    "measures": Feature(
        "study", "report study --metrics measures.csv --out out",
        "report('study', 'out', metrics='measures.csv')", with_measures),
    "backup": Feature("study", "backup study --out out/copy.db", "backup('study', 'out/copy.db')"),
    "restore": Feature("study", "restore study backup.db", "restore('study', 'backup.db')"),
    "reconcile": Feature(
        "study", "reconcile study prolific.csv", "reconcile('study', 'prolific.csv')",
        lambda console: [("upload", console.timed(lambda: console.submit(
            "reconcile", console.ask("results"), export=Path("prolific.csv"))))]),
    "simulate": Feature(
        "study", "simulate study --participants {n}", "simulate('study', participants={n})"),
    "participant": Feature("study", page=Console.taking_part, largest=MILLION),
}
# fmt: on

CALL = """
import time
from pathlib import Path
from refexp import experiment, generation, realiser
code = compile({call!r}, "call", "eval")
packages = (realiser, generation, experiment)
names = {{n: getattr(p, n) for p in packages for n in code.co_names if n in dir(p)}}
began = time.perf_counter()
eval(code, names | {{"Path": Path}})
print(time.perf_counter() - began)
"""


def run(command: list[str], limit_s: float) -> tuple[Figures, str]:
    """(Seconds and peak memory of a whole process, what it printed)."""
    shutil.rmtree("out", ignore_errors=True)
    began, streams = time.perf_counter(), {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **streams) as process:
        (timer := threading.Timer(limit_s, process.kill)).start()
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
    if (seconds := time.perf_counter() - began) > limit_s or status:
        raise RuntimeError(f"Status {status} after {seconds:.0f} s. {printed[-300:]}")
    return {"s": seconds, "mb": usage.ru_maxrss / 1024}, printed


def measure(feature: Feature, way: str, limit_s: float, **slots: object) -> dict[str, Figures]:
    """By the name of each step, if there are several."""
    if way == "page":
        with console_of(Path(feature.needs.split()[-1]).resolve(), limit_s) as console:
            if feature.before:
                feature.before()
            steps: dict[str, Figures] = {}
            whole = console.timed(lambda: steps.update(feature.page(console) or ()))
            return steps or {"": whole}
    if feature.before:
        feature.before()
    if way == "command":
        return {"": run([*REFEXP, *feature.command.format(**slots).split()], limit_s)[0]}
    code = CALL.format(call=feature.function.format(**slots))
    whole, printed = run([sys.executable, "-c", code], limit_s)
    return {"": whole | {"s": float(printed.split()[-1])}}


def main() -> None:
    ways = ["command", "function", "page"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10, 100], help=f"or {MILLION}")
    parser.add_argument("--only", nargs="+", choices=FEATURES, default=FEATURES)
    parser.add_argument("--ways", nargs="+", choices=ways, default=ways)
    parser.add_argument("--limit", type=float, default=180, help="seconds for any one step")
    parser.add_argument("--seed", type=int, default=random.randrange(2**31))
    options, inputs = parser.parse_args(), Path(__file__).resolve().with_name("inputs.py")
    results: dict[str, dict[int, Figures]] = {}
    failed = []
    # The model's address is ours, and nothing listens there: its replies are all kept.
    (unheard := socket.socket()).bind(("127.0.0.1", 0))
    address = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"

    def time_one(name: str, way: str, size: int, made: dict[str, bool]) -> None:
        for needed in FEATURES[name].needs.split():
            if needed not in made:
                # In a process of its own: a child's peak memory starts at that of its parent.
                made[needed], arguments = False, (inputs, needed, size, options.seed, address)
                figures, _ = run([sys.executable, *map(str, arguments)], 2 * options.limit)
                made[needed] = True
                print(f"({needed} made in {figures['s']:.0f} s)", flush=True)
            if not made[needed]:
                raise RuntimeError(f"There is no {needed}.")
        steps = measure(FEATURES[name], way, options.limit, n=30 * size, address=address)
        for step, figures in steps.items():
            label = f"{name}: {way} {step}".strip()
            results.setdefault(label, {})[size] = {k: round(v, 4) for k, v in figures.items()}
            print(f"{label:52}{size:4}x {figures['s']:9.4f} s {figures['mb']:6.0f} MB", flush=True)

    for size in options.sizes:
        names = [n for n, one in FEATURES.items() if n in options.only and size <= one.largest]
        made: dict[str, bool] = {}
        with tempfile.TemporaryDirectory(prefix=".benchmark-", dir=".") as folder, chdir(folder):
            for name, way in ((n, w) for n in names for w in options.ways):
                try:
                    if getattr(FEATURES[name], way):
                        time_one(name, way, size, made)
                except Exception as error:  # the other figures still count
                    failed.append(f"{name}: {way} at size {size}: {error!r}")
                    print(f"FAILED {failed[-1]}", flush=True)
    print(json.dumps({"seed": options.seed, "results": results, "failed": failed}))
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
