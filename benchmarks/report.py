"""Time the analysis beside R, as whole processes, at the paper's size and at 100 times that.

    python benchmarks/report.py [--runs 3] [--seed N] [--r-script other.R]

Both sides read a simulated table and make Kruskal-Wallis, ANOVA, Tukey's letters and a mixed model
of log time with its contrasts; at 2,250 trials also a logistic mixed model. Both models have
intercepts for participants and items. The run fails unless their results agree. The full report,
which does much more, is timed as well, and also on 100 systems and 3,200 people.
"""

import argparse
import json
import math
import os
import secrets
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

# Systems, items, trials for each person, and people.
BESIDE_R = ((15, 150, 75, 30), (15, 150, 75, 3_000))
MANY_SYSTEMS = (100, 100, 100, 3_200)
SCENES, PHRASES = 13, 6  # as in TUNA; and the different phrases that an item gets
MOST_FOR_ACCURACY = 10_000  # as in report.R
R_SCRIPT, AGREEMENT = Path(__file__).with_suffix(".R"), Path(__file__).with_name("agreement.R")
REPORT = [sys.executable, "-m", "refexp", "report", "trials.csv", "--out", "report"]


class Run(NamedTuple):
    seconds: float
    megabytes: float | None
    output: str


def make_table(path: str, seed: str, *numbers: str) -> None:
    """Simulate repeated Latin squares."""
    import numpy as np
    import pandas as pd

    from refexp.analysis.power.effects import Variances, draw_times

    rng = np.random.default_rng(int(seed))
    systems, items, each, people = map(int, numbers)
    person, slot = np.divmod(np.arange(people * each), each)
    item = slot + each * (person % (items // each))
    system = (slot + person // (items // each)) % systems
    labels = {"participant": person, "item": item, "system": system, "domain": item % 2}
    labels["scene"] = item * SCENES // items
    labels["phrase"] = rng.integers(PHRASES, size=(systems, items))[system, item]
    trials = pd.DataFrame({name: [f"{name}{n}" for n in at] for name, at in labels.items()})
    shifts = {f"system{n}": 0.3 * n / systems for n in range(systems)}
    log_odds = 2.2 + rng.normal(0, 0.5, people)[person] + rng.normal(0, 0.6, items)[item]
    trials.assign(
        rt_ms=draw_times(trials, Variances(), rng, shifts).round(1),
        correct=(rng.logistic(size=len(trials)) < log_odds).astype(int),
        dice=rng.beta(4, 2, (systems, items)).round(3)[system, item],
        position=np.concatenate([rng.permutation(each) + 1 for _ in range(people)]),
        # A few flags make the report fit its models a second time, as real data do.
        flags=np.where(rng.random(len(trials)) < 0.01, "hidden", ""),
        simulated=1,
    ).to_csv(path, index=False)


def same_work(path: str) -> None:
    """What report.R does, through the public functions."""
    from refexp import analysis

    trials, intercepts = analysis.read_dataset(Path(path)).trials, ("participant", "item")
    analysis.homogeneous_subsets(trials, "rt_ms")
    figures = {  # as agreement.R names them
        "kruskal.test": analysis.kruskal(trials, "correct")["h"].item(),
        "aov": analysis.anova(trials, "rt_ms")["f"].item(),
        "lmer": analysis.time_model(trials, terms=intercepts).test.statistic,
    }
    if len(trials) <= MOST_FOR_ACCURACY:
        log_odds = analysis.accuracy_model(trials, terms=intercepts).means["estimate"]
        figures["glmer"] = log_odds.max() - log_odds.min()
    print(json.dumps(figures))


def in_child(job: str, *arguments: object) -> list[str]:
    """The parent imports nothing large, because a child's peak memory can start from its own."""
    return [sys.executable, __file__, "--child", job, *map(str, arguments)]


def run_once(command: list[str], folder: str) -> Run:
    start, megabytes = time.perf_counter(), None
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as child:
        output = child.stdout.read() if child.stdout else ""
        if sys.platform != "win32":
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            megabytes = round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
    if child.returncode:
        sys.exit(f"Failed: {' '.join(command)}")
    return Run(time.perf_counter() - start, megabytes, output)


def require_agreement(script: Path, folder: str) -> None:
    """R's figures come from a run of their own, so that collecting them is not timed."""
    sides = (
        ["Rscript", str(AGREEMENT), "trials.csv", str(script)],
        in_child("same_work", "trials.csv"),
    )
    theirs, ours = (json.loads(run_once(side, folder).output.splitlines()[-1]) for side in sides)
    if theirs.keys() != ours.keys():
        sys.exit(f"The work differs: {script} calls {[*theirs]}, and ours matches {[*ours]}.")
    for name in ours:
        if not math.isclose(theirs[name], ours[name], rel_tol=1e-2 if name == "glmer" else 1e-3):
            sys.exit(f"The results of {name} differ: R has {theirs[name]}, and we {ours[name]}.")


def measure(
    numbers: tuple[int, ...], runs: int, seed: int, script: Path | None
) -> dict[str, float | None]:
    """Without R's `script`, only the full report is timed."""
    commands = {"report": REPORT}
    with tempfile.TemporaryDirectory() as folder:
        run_once(in_child("make_table", "trials.csv", seed, *numbers), folder)
        if script:
            require_agreement(script, folder)
            commands["r"] = ["Rscript", str(script), "trials.csv"]
            commands["ours"] = in_child("same_work", "trials.csv")
        rounds = [{n: run_once(c, folder) for n, c in commands.items()} for _ in range(runs)]
    result: dict[str, float | None] = {}
    for name in commands:
        result[f"{name}_s"] = round(statistics.median(one[name].seconds for one in rounds), 2)
        result[f"{name}_mb"] = max(one[name].megabytes or 0 for one in rounds) or None
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the median of this many is reported")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--r-script", type=Path, default=R_SCRIPT, help="R's side of the work")
    parser.add_argument("--child", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        job, *arguments = options.child
        {"make_table": make_table, "same_work": same_work}[job](*arguments)
        return
    if not shutil.which("Rscript"):
        sys.exit("This benchmark needs Rscript, with lmerTest, emmeans and multcompView.")
    sizes = {}
    for numbers in (*BESIDE_R, MANY_SYSTEMS):
        systems, _, each, people = numbers
        script = options.r_script.resolve() if numbers in BESIDE_R else None
        result = sizes[each * people] = measure(numbers, options.runs, options.seed, script)
        print(f"{each * people:,} simulated trials of {systems} systems: {result}", flush=True)
    ratio = min(result["r_s"] / result["ours_s"] for result in sizes.values() if "r_s" in result)
    print(json.dumps({"ratio": round(ratio, 2), "seed": options.seed, "sizes": sizes}))


if __name__ == "__main__":
    main()
