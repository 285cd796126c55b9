"""How often a measure with no link to simulated listeners is reported as having one."""

import argparse
import sys
from pathlib import Path

import pandas as pd

from refexp.analysis import prediction

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.measured import NULLS, measured_study

DESIGNS = {  # systems, items, listeners a phrase, scenes
    "2 systems": (2, 24, 8, 24),
    "6 systems": (6, 36, 3, 12),
    "15 systems": (15, 60, 2, 12),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200)
    seeds = range(1000, 1000 + parser.parse_args().studies)
    for name, size in DESIGNS.items():
        metrics = [*NULLS, "true_time"]
        tables = {seed: prediction(measured_study(seed, *size), metrics) for seed in seeds}
        rows = pd.concat(tables, names=["study"]).reset_index().query("level == 'phrases'")
        nulls = rows[rows["metric"].isin(NULLS)]
        noise = nulls[nulls["metric"] == "noise"]
        best = rows.query("metric == 'true_time' and measure == 'rt_ms'")
        print(
            f"{name}: any false link {nulls.groupby('study')['linked'].any().mean():.1%}; "
            f"noise's interval holds 0 {(noise['low'] * noise['high'] <= 0).mean():.1%}; "
            f"true link found {best['linked'].mean():.1%}, "
            f"its r {best['r'].mean():.3f}, ceiling {best['ceiling'].mean():.3f}"
        )


if __name__ == "__main__":
    main()
