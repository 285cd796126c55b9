"""How many participants a design needs: simulated studies, judged by the report's time model."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..errors import InputError
from ..files.output import output_folder
from ..progress import Progress
from .classic.groups import ALPHA
from .classic.summaries import proportions
from .effects import Variances, draw_deviations
from .mixed.design import TERMS, Design
from .mixed.one_step import OneStepTests
from .publish.figures import BLUE, GREY, PALE_BLUE, VERMILION, Plot, write_plots
from .publish.numbers import whole
from .publish.tables import write_frame

MARK = "Simulated participants"
USUAL_TARGET = 0.8
MOST_TRIALS = 1_000_000  # in one study
MOST_STUDIES = 100_000
TRIALS_PER_BATCH = 1_000_000


def simulate_power(
    schedule: pd.DataFrame,
    *,
    difference_ms: float,
    variances: Variances | None = None,
    participants: Sequence[int] | None = None,
    studies: int = 1000,
    seed: int = 1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The chance of finding that two systems differ by `difference_ms`, by number of participants.

    `schedule` has the list, item, scene and system of each trial in one repeat of the design.
    Any other systems lie halfway between the two, which is the hardest case to detect. `power`
    (within `low` and `high`) is the overall test's, `pair_power` the adjusted contrast's.
    """
    variances = variances or Variances()
    lists = [trials for _, trials in schedule.groupby("list")]
    sizes = sorted(set(participants or _usual_sizes(len(lists))))
    _check(schedule, difference_ms, variances, sizes, studies, seed)
    rows = []
    for done, size in enumerate(sizes):
        design = _design(lists, size)
        rng = np.random.default_rng([seed, size])
        overall, pair = _simulate(design, difference_ms, variances, studies, rng)
        rows.append(pd.DataFrame({"participants": size, "power": overall, "pair_power": pair}))
        if progress:
            progress(sum(sizes[: done + 1]), sum(sizes))
    found = pd.concat(rows)
    shares = proportions(found, "power", by="participants").rename(columns={"mean": "power"})
    return shares.filter(["participants", "power", "low", "high"]).assign(
        pair_power=proportions(found, "pair_power", by="participants")["mean"],
        systems=schedule["system"].nunique(),
        difference_ms=difference_ms,
        mean_ms=variances.mean_ms,
        **{f"sd_{name}": sd for name, sd in variances.model_dump(exclude={"mean_ms"}).items()},
        studies=studies,
        seed=seed,
    )


def write_power(power: pd.DataFrame, out: Path) -> None:
    """Write the table from `simulate_power` to the folder `out`, as power.csv, .svg and .pdf."""
    with output_folder(out, "power") as draft:
        write_frame(draft / "power.csv", power.assign(data=MARK))
        write_plots([Plot("power", "Power by participants", partial(_draw, power))], draft, MARK)


def _usual_sizes(lists: int) -> list[int]:
    """Whole repeats, up to about 240 participants."""
    repeats = np.geomspace(1, max(math.ceil(240 / max(lists, 1)), 4), 7)
    return [lists * round(repeat) for repeat in repeats]


def _check(
    schedule: pd.DataFrame,
    difference_ms: float,
    variances: Variances,
    sizes: list[int],
    studies: int,
    seed: int,
) -> None:
    if len(set(schedule["system"])) < 2:
        raise InputError("Power needs a design with at least two systems.")
    lists = len(set(schedule["list"]))
    most = MOST_TRIALS * lists // len(schedule)
    rules = {
        f"The difference must be at least 0 and below the mean time of {variances.mean_ms:g} ms.": (
            0 <= difference_ms < variances.mean_ms
        ),
        f"Participants must number from {lists}, one for each list, to {most:,}.": (
            lists <= sizes[0] and sizes[-1] <= most
        ),
        f"Simulated studies must number from 1 to {MOST_STUDIES:,}.": 1 <= studies <= MOST_STUDIES,
        "The seed must not be negative.": seed >= 0,
    }
    if problems := [problem for problem, holds in rules.items() if not holds]:
        raise InputError(*problems)


def _design(lists: list[pd.DataFrame], participants: int) -> Design:
    """Participants take the lists in turn."""
    taken = [lists[person % len(lists)] for person in range(participants)]
    people = np.repeat(np.arange(participants), [len(trials) for trials in taken])
    return Design.of(pd.concat(taken).assign(participant=people))


def _simulate(
    design: Design,
    difference_ms: float,
    variances: Variances,
    studies: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Whether each study found a difference, overall and between the two systems: 2 x study."""
    typical_ms = np.full(len(design.systems), variances.mean_ms, float)
    typical_ms[[0, -1]] += [-difference_ms / 2, difference_ms / 2]
    expected = np.log(typical_ms / variances.mean_ms)[design.system, None]
    tests = OneStepTests(design, {t: variances.sd(t) ** 2 for t in TERMS}, variances.residual**2)
    batch = max(TRIALS_PER_BATCH // len(design.system), 1)
    p_values = [
        tests.p_values(expected + draw_deviations(design, variances, rng, min(batch, left)))
        for left in range(studies, 0, -batch)
    ]
    return np.concatenate(p_values, axis=1) < ALPHA


def _draw(power: pd.DataFrame, figure: Figure) -> None:
    axes, first, people = figure.subplots(), power.iloc[0], power["participants"]
    axes.axhline(USUAL_TARGET, color=GREY, linewidth=0.8, linestyle=":")
    axes.fill_between(people, power["low"], power["high"], color=PALE_BLUE, linewidth=0)
    axes.plot(people, power["power"], "o-", color=BLUE, label="The systems differ", clip_on=False)
    if first["systems"] > 2:
        label = "These two differ (adjusted for all pairs)"
        axes.plot(people, power["pair_power"], "s--", color=VERMILION, label=label, clip_on=False)
        figure.legend(loc="outside lower center", ncols=2)
    axes.set(xlabel="Participants", ylabel="Power", xlim=(0, None), ylim=(0, 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 3, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_title(
        f"Chance of finding a difference of {whole(first['difference_ms'])} ms "
        f"at a typical time of {whole(first['mean_ms'])} ms",
        pad=10,
    )
