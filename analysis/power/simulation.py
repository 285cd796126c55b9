"""How many participants a design needs: simulated studies, judged by the report's models."""

import math
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter
from scipy.special import betaincinv

from ...errors import InputError
from ...files.output import output_folder
from ...frozen.factors import ONLY_SYSTEM, fixed_terms, noun_for
from ...progress import Progress
from ..columns import factor_column
from ..mixed.design import Coding
from ..mixed.one_step import OneStepTests
from ..mixed.threads import one_thread
from ..render.figures import BLUE, GREY, PALE_BLUE, VERMILION, Plot, write_plots
from ..render.numbers import listing
from ..render.tables import write_frame
from ..stats.groups import ALPHA, NotEstimable
from .effects import Variances
from .sample_size import fewest_repeats
from .scenarios import Draws, Scenario, SuccessScenario, TimeScenario
from .successes import SuccessVariances

MARK = "Simulated participants"
USUAL_TARGET = 0.8
MOST_PARTICIPANTS, MOST_REPEATS = 100_000, 10_000
STAND_INS = 120  # about this many people are simulated for any larger study; see `scenarios`
MOST_TRIALS = 1_000_000  # in one simulated study
MOST_STUDIES = 100_000
TRIALS_PER_BATCH = 1_000_000  # drawn at once
TRIALS_IN_CACHE = 350_000  # fitted at once; more would not stay in the processor's cache
MOST_KEPT_TRIALS = 20_000_000  # at 8 bytes each; more are drawn again for each size
THREADS = 2
USUAL_SIZES = 8  # that a search tries, for its progress
LEVELLING = 0.07  # a ceiling this near the target makes the answer rough


def simulate_power(
    schedule: pd.DataFrame,
    *,
    difference_ms: float | None = None,
    difference_points: float | None = None,
    factors: Sequence[str] = ONLY_SYSTEM,
    term: str | None = None,
    variances: Variances | SuccessVariances | None = None,
    participants: Sequence[int] | None = None,
    target: float = USUAL_TARGET,
    studies: int = 1000,
    seed: int = 1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The chance of finding that two systems differ, by number of participants.

    They differ by `difference_ms` in time, or by `difference_points` (of a hundred) in success.
    `schedule` has the list, item, scene and system of each trial in one repeat of the design.
    Any other systems lie halfway between the two, which is the hardest case to detect. `power`
    (within `low` and `high`) is the overall test's, `pair_power` the adjusted contrast's.

    With other `factors` as columns, the difference lies in one `term`: a main effect such as "a",
    by default the first, or an interaction such as "a:b". Both powers are then of its test.

    Unless `participants` are given, it searches for the number `needed` to bring `pair_power` to
    `target`, which is missing if none does. `answer` says either in words.
    """
    scenario = _scenario(difference_ms, difference_points, variances, _effect(term, factors))
    # Only these columns are kept, since a factor may be called "list".
    lists = [
        trials.filter(["item", "scene"]).assign(**{n: trials[factor_column(n)] for n in factors})
        for _, trials in schedule.groupby("list")
    ]
    sizes = sorted(set(participants or ()))
    _check(schedule, factors, scenario, sizes, target, studies, seed)
    curve = _Curve(lists, factors, scenario, studies, seed)
    with one_thread():
        found = {} if sizes else _search(curve, target, progress)
        for done, size in enumerate(sizes):
            curve.pair_power(size)
            if progress:
                progress(sum(sizes[: done + 1]), sum(sizes))
    return curve.table().assign(
        systems=schedule[factor_column(factors[0])].nunique() if len(factors) == 1 else None,
        term=":".join(scenario.effect),
        **scenario.columns(),
        studies=studies,
        seed=seed,
        target=target,
        question=scenario.in_words() + curve.where * (curve.noun != "system"),
        **found,
    )


def write_power(power: pd.DataFrame, out: Path) -> None:
    """Write the table from `simulate_power` to the folder `out`, as power.csv, .svg and .pdf."""
    with output_folder(out, "power") as draft:
        write_frame(draft / "power.csv", power.assign(data=MARK))
        write_plots([Plot("power", "Power by participants", partial(_draw, power))], draft, MARK)


class _Curve:
    """Simulates a design at the sizes that are asked for, each once."""

    def __init__(
        self,
        lists: list[pd.DataFrame],
        factors: Sequence[str],
        scenario: Scenario,
        studies: int,
        seed: int,
    ) -> None:
        self.lists, self.factors, self.noun = lists, factors, noun_for(factors)
        self.scenario, self._studies, self._seed = scenario, studies, seed
        self.found: dict[int, np.ndarray] = {}  # overall and for the pair: 2 x study
        self._kept: list[Draws] = []

    @property
    def where(self) -> str:
        """What the difference is between."""
        first, *others = self.scenario.effect
        if others:
            return f" in the effect of {first}, from one level of {listing(others)} to another"
        return (
            " between two systems" if self.noun == "system" else f" between two levels of {first}"
        )

    def pair_power(self, participants: int) -> float:
        if participants not in self.found:
            self.found[participants] = self._simulate(participants)
        return float(self.found[participants][1].mean())

    def table(self) -> pd.DataFrame:
        sizes, studies = sorted(self.found), self._studies
        overall, pair = np.array([self.found[size].sum(axis=1) for size in sizes]).T
        # Clopper and Pearson's interval, which has no beta quantile at 0% and at 100%.
        low = np.nan_to_num(betaincinv(overall, studies - overall + 1, ALPHA / 2), nan=0)
        high = np.nan_to_num(betaincinv(overall + 1, studies - overall, 1 - ALPHA / 2), nan=1)
        shares = {"power": overall / studies, "low": low, "high": high}
        return pd.DataFrame({"participants": sizes, **shares, "pair_power": pair / studies})

    def _simulate(self, participants: int) -> np.ndarray:
        simulated = min(participants, _stand_ins(len(self.lists)))
        design, crowding = _design(self.lists, simulated, self.factors), participants / simulated
        variances = self.scenario.model_variances(design, crowding)
        residual = variances.pop("residual")
        try:
            tests = OneStepTests(design, variances, residual, self.scenario.effect)
        except NotEstimable:
            if participants > len(self.lists):
                raise
            return np.zeros((2, self._studies), bool)  # such as one person in each group
        with ThreadPoolExecutor(THREADS) as pool:
            summaries = pool.map(
                lambda draws: tests.summary(draws.values(crowding)),
                self._draws(design, simulated),
                buffersize=4 * THREADS,
            )
            return tests.p_values(summaries) < ALPHA

    def _draws(self, design: Coding, simulated: int) -> Iterator[Draws]:
        """All large sizes have the same ones, so that the curve is smooth where it is searched."""
        is_large, trials = simulated == _stand_ins(len(self.lists)), len(design.system)
        if is_large and self._kept:
            yield from self._kept
            return
        rng = np.random.default_rng([self._seed, simulated])
        for batch in _shares(self._studies, TRIALS_PER_BATCH // trials):
            drawn = self.scenario.draw(design, rng, len(batch))
            for some in _shares(len(batch), TRIALS_IN_CACHE // trials):
                draws = Draws(*(part[:, some.start : some.stop].astype("f4") for part in drawn))
                if is_large and trials * self._studies <= MOST_KEPT_TRIALS:
                    self._kept.append(draws)
                yield draws


def _shares(total: int, most: int) -> list[range]:
    most = max(most, 1)
    return [range(start, min(start + most, total)) for start in range(0, total, most)]


def _effect(term: str | None, factors: Sequence[str]) -> tuple[str, ...]:
    wanted = sorted(name.strip().casefold() for name in re.split("[:*×]", term or factors[0]))
    terms = fixed_terms(factors)
    if found := [one for one in terms if sorted(map(str.casefold, one)) == wanted]:
        return found[0]
    raise InputError(f"There is no term '{term}'. The design has {listing(map(':'.join, terms))}.")


def _scenario(
    ms: float | None,
    points: float | None,
    variances: Variances | SuccessVariances | None,
    effect: tuple[str, ...],
) -> Scenario:
    if ms is not None and points is None and not isinstance(variances, SuccessVariances):
        return TimeScenario(variances or Variances(), ms, effect)
    if points is not None and ms is None and not isinstance(variances, Variances):
        return SuccessScenario(variances or SuccessVariances(), points, effect)
    raise InputError(
        "Give either difference_ms, with Variances, or difference_points, with SuccessVariances."
    )


def _search(curve: _Curve, target: float, progress: Progress | None) -> dict[str, float | str]:
    lists = len(curve.lists)
    most = min(MOST_PARTICIPANTS // lists, MOST_REPEATS)

    def power_at(repeats: int) -> float:
        if progress:
            progress(len(curve.found), max(USUAL_SIZES, len(curve.found) + 1))
        return curve.pair_power(repeats * lists)

    repeats, ceiling = fewest_repeats(power_at, target, most), power_at(most)
    if progress:
        progress(1, 1)
    chance = f"{target:.0%} power to find {curve.scenario.in_words()}{curve.where}"
    variances = curve.scenario.variances
    if repeats is None:
        why = (
            f"How much better a {curve.noun} is varies from item to item and from scene to scene, "
            "and more people do not average that out. Use more items and scenes, or fewer "
            f"{curve.noun}s."
            if variances.item_system or variances.scene_system or curve.noun != "system"
            else "The difference is too small."
        )
        answer = (
            f"With these items and scenes, no number of participants gives {chance}: "
            f"even {most * lists:,} reach only {math.floor(100 * ceiling)}%. {why}"
        )
        return {"needed": math.nan, "repeats": math.nan, "ceiling": ceiling, "answer": answer}
    if repeats < most:
        del curve.found[most * lists]  # it would squeeze the sizes that matter into a corner
    answer = (
        f"You need {repeats * lists:,} participants ({repeats:,} on each of {lists:,} lists) "
        f"for {chance}."
    )
    if ceiling < min(target + LEVELLING, (1 + target) / 2):
        answer += (
            f" Power levels off near {ceiling:.0%}, so this number is rough. "
            "More items and scenes would help more than more people."
        )
    return {"needed": repeats * lists, "repeats": repeats, "ceiling": ceiling, "answer": answer}


def _stand_ins(lists: int) -> int:
    """Whole repeats, and at least the two that tell an item's fit to a system from noise."""
    return lists * max(math.ceil(STAND_INS / lists), 2)


def _check(
    schedule: pd.DataFrame,
    factors: Sequence[str],
    scenario: Scenario,
    sizes: list[int],
    target: float,
    studies: int,
    seed: int,
) -> None:
    if any(schedule[factor_column(name)].nunique() < 2 for name in factors):
        raise InputError(f"Power needs a design with at least two {noun_for(factors)}s.")
    lists = len(set(schedule["list"]))
    simulated = min(max(sizes, default=MOST_PARTICIPANTS), _stand_ins(lists))
    rules = {
        f"Participants must number from {lists}, one for each list, to {MOST_PARTICIPANTS:,}.": all(
            lists <= size <= MOST_PARTICIPANTS for size in sizes
        ),
        f"This design is too large to simulate: a study has over {MOST_TRIALS:,} trials.": (
            simulated * len(schedule) <= MOST_TRIALS * lists
        ),
        "The power to reach must be from 0.5 (50%) to 0.99 (99%).": 0.5 <= target <= 0.99,
        f"Simulated studies must number from 1 to {MOST_STUDIES:,}.": 1 <= studies <= MOST_STUDIES,
        "The seed must not be negative.": seed >= 0,
    }
    if problems := scenario.problems() + [problem for problem, holds in rules.items() if not holds]:
        raise InputError(*problems)


def _design(lists: list[pd.DataFrame], participants: int, factors: Sequence[str]) -> Coding:
    """Participants take the lists in turn."""
    taken = [lists[person % len(lists)] for person in range(participants)]
    people = np.repeat(np.arange(participants), [len(trials) for trials in taken])
    return Coding.of(pd.concat(taken).assign(participant=people), factors)


def _draw(power: pd.DataFrame, figure: Figure) -> None:
    axes, first, people = figure.subplots(), power.iloc[0], power["participants"]
    axes.axhline(first["target"], color=GREY, linewidth=0.8, linestyle=":")
    axes.fill_between(people, power["low"], power["high"], color=PALE_BLUE, linewidth=0)
    axes.plot(people, power["power"], "o-", color=BLUE, label="The overall test", clip_on=False)
    if (first["systems"] or 0) > 2:
        label = "These two differ (adjusted for all pairs)"
        axes.plot(people, power["pair_power"], "s--", color=VERMILION, label=label, clip_on=False)
        figure.legend(loc="outside lower center", ncols=2)
    axes.set(xlabel="Participants", ylabel="Power", ylim=(0, 1))
    if people.max() > 100 * people.min():
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0, None)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 3, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_title(fill(f"Chance of finding {first['question']}", 90), pad=10)
