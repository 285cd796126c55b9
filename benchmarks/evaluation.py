"""Whole-process times of `refexp evaluate` and `refexp curves`, reports and figures included.

    python benchmarks/evaluation.py CORPUS [--runs 5]

`evaluate` scores the classic and the 2007 systems over five folds, and again on unseen scenes.
The last line is JSON.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from statistics import median


def seconds(command: str, corpus: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        arguments = [sys.executable, "-P", "-m", "refexp", command, corpus, "--out", folder]
        start = time.perf_counter()
        subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    medians = {
        command: round(median(seconds(command, options.corpus) for _ in range(options.runs)), 2)
        for command in ("evaluate", "curves")
    }
    print(json.dumps({"median_seconds": medians}))


if __name__ == "__main__":
    main()
