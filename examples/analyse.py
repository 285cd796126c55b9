"""The report's main steps, as an analyst would script them: python analyse.py trials.csv"""

import sys
from pathlib import Path

import pandas as pd

from refexp import analysis


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.to_string(index=False)}")


def main(path: Path) -> None:
    dataset = analysis.read_dataset(path)
    if "simulated" in dataset.trials and dataset.trials["simulated"].any():
        print("SIMULATED participants: these are not results about people.")

    screened = analysis.apply_exclusions(dataset.trials)
    trials = screened.trials
    show("Exclusions", screened.flow)

    if "success" in trials:
        model = analysis.success_model(trials)
        print(f"\n{model.formula}\n{model.note}\n{model.test}")
        show("Differences in success", model.contrasts)

    model = analysis.time_model(trials)
    print(f"\n{model.formula}\n{model.note}\n{model.test}")
    show("Ratios of times", model.contrasts)

    # The tests of 2007 keep every answer's time.
    trials = analysis.apply_exclusions(dataset.trials, dataset.rules.as_in_2007()).trials
    show("ANOVA", analysis.anova(trials, "rt_ms"))
    show("Tukey's subsets", analysis.homogeneous_subsets(trials, "rt_ms"))
    show("By participants", analysis.anova_over(trials, "rt_ms", "participant"))
    if "correct" in trials:
        show("Accuracy", analysis.kruskal(trials, "correct"))
    if "dice" in trials:
        means = trials.groupby("system", observed=True)[["dice", "rt_ms"]].mean()
        show("Dice against time", analysis.correlations(means, ["dice", "rt_ms"]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
