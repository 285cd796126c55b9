"""How well automatic measures predict what listeners do, as in docs/reference/measures.md."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtr, ndtri, stdtr

from ...files.arrays import ratio_or_zero
from .groups import ALPHA, holm

OUTCOMES = ("success", "rt_ms")
SYSTEMS, PHRASES = "systems", "phrases"
RESAMPLES, PERMUTATIONS = 500, 20_000
NUMBERS_AT_ONCE = 1_000_000
FEWEST_SYSTEMS, FEWEST_UNITS = 3, 6  # to correlate; items, scenes or people to resample or test
LEAST_REPLICATED = 0.25  # of the trials, for a ceiling
NOISE = 1e-18  # a sum of squares of standardised values that is rounding alone
COLUMNS = ["measure", "level", "metric", "rank", "n", "r", "low", "high", "p", "linked", "ceiling"]


def prediction(trials: pd.DataFrame, metrics: Sequence[str], seed: int = 1) -> pd.DataFrame:
    """Each metric's correlation with success and log time, over systems and within items.

    `trials` has participant, item, system, the outcomes and the metrics, and perhaps scene,
    domain and phrase. A metric that does not vary has no r. Only a link within items is ever
    `linked`.
    """
    rows = []
    for outcome in (name for name in OUTCOMES if name in trials):
        y = np.log(trials[outcome].where(trials[outcome] > 0)) if outcome == "rt_ms" else None
        usable = trials.assign(_y=trials[outcome] if y is None else y)
        usable = usable[usable["_y"].notna()]
        alike: dict[bytes, list[str]] = {}  # those that the same trials have share the work
        for name in metrics:
            alike.setdefault(usable[name].notna().to_numpy().tobytes(), []).append(name)
        for names in alike.values():
            if len(scored := usable[usable[names[0]].notna()]):
                rows += (row | {"measure": outcome} for row in _Phrases(scored).rows(names, seed))
    table = pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(COLUMNS[5:9], float))
    for _, tested in table["p"].dropna().groupby(table["level"]):
        table.loc[tested.index, "p"] = holm(tested)
    table["linked"] = ((table["p"] < ALPHA) & (table["low"] * table["high"] > 0)).astype("boolean")
    table["linked"] = table["linked"].where((table["level"] == PHRASES) & table["p"].notna())
    strength = table["r"].abs().round(12).groupby([table["measure"], table["level"]])
    table["rank"] = strength.rank(method="min", ascending=False).astype("Int64")
    order = ["measure", "level", "rank"]
    return table.sort_values(order, ascending=[False, False, True], ignore_index=True)


class _Groups(NamedTuple):
    """Which of some rows belong together."""

    codes: np.ndarray
    members: Any  # a sparse matrix that sums each group's rows

    @classmethod
    def of(cls, labels: Any) -> _Groups:
        codes = np.unique(labels, return_inverse=True)[1]
        return cls(codes, csr_array((np.ones(len(codes)), (codes, np.arange(len(codes))))))

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes)

    def centred(self, values: np.ndarray) -> np.ndarray:
        return values - (self.members @ values / self.sizes)[self.codes]


class _Phrases:
    """The trials, gathered by phrase: one system's for one item."""

    def __init__(self, trials: pd.DataFrame) -> None:
        self._trials, self._y = trials, _standard(trials["_y"].to_numpy(float))
        self._people = _Groups.of(self._codes("participant"))
        item, system = self._codes("item"), self._codes("system")
        self._phrases = phrases = _Groups.of(item * (system.max() + 1) + system)
        self._first = first = np.unique(phrases.codes, return_index=True)[1]
        self._items, self._systems = _Groups.of(item[first]), _Groups.of(system[first])
        self._everything = _Groups.of(np.zeros(len(self._systems.sizes)))
        self._means = phrases.members @ self._y / phrases.sizes
        by_person = (phrases.codes, self._people.codes)
        self._counts = csr_array((np.ones(len(item)), by_person))
        self._sums = csr_array((self._y, by_person))

    def _codes(self, column: str) -> np.ndarray:
        labels = self._trials[column] if column in self._trials else np.zeros(len(self._trials))
        return pd.factorize(labels, sort=True)[0].astype(np.int64)

    def rows(self, names: Sequence[str], seed: int) -> Iterator[dict[str, Any]]:
        values = [_standard(self._trials[name].to_numpy(float)) for name in names]
        x = np.column_stack([self._phrases.members @ v / self._phrases.sizes for v in values])
        items, people = len(self._items.sizes), len(self._people.sizes)
        found = self._correlations(x, np.ones((items, 1)), np.ones((people, 1)))[..., 0]
        random, spread = np.random.default_rng(seed), np.full(found.shape, np.nan)
        if items >= FEWEST_UNITS and people > 1:
            parts = np.array_split(range(RESAMPLES), 1 + RESAMPLES * len(x) // NUMBERS_AT_ONCE)
            draws = [
                self._correlations(x, *(_resampled(random, n, len(part)) for n in (items, people)))
                for part in parts
                if len(part)
            ]
            z = np.ma.masked_invalid(_fisher(np.concatenate(draws, axis=2)))
            spread = np.ma.filled(z.std(axis=2), np.nan)
        # People who are drawn twice make means noisier and r smaller, so only the spread is used.
        margin = ndtri(1 - ALPHA / 2) * spread
        low, high = (np.tanh(_fisher(found) + side * margin) for side in (-1, 1))
        low, high = np.minimum(low, found), np.maximum(high, found)
        sizes = len(self._systems.sizes), int(self._items.sizes[self._items.sizes > 1].sum())
        for level, name in enumerate((SYSTEMS, PHRASES)):
            ceiling = self._ceiling(name) if np.isfinite(found[level]).any() else np.nan
            for at, metric in enumerate(names):
                row = {"level": name, "metric": metric, "n": sizes[level], "ceiling": ceiling}
                if np.isfinite(r := found[level, at]):
                    row |= {"r": r, "low": low[level, at], "high": high[level, at]}
                    is_over = name == SYSTEMS
                    row["p"] = self._p_over(x[:, at], seed) if is_over else self._p_in(x[:, at], r)
                yield row

    def _correlations(self, x: np.ndarray, items: np.ndarray, people: np.ndarray) -> np.ndarray:
        """By level, metric and resample. `items` and `people` have how often each was drawn."""
        counts, sums, drawn = self._counts @ people, self._sums @ people, items[self._items.codes]
        of_system = self._systems.members
        trials = of_system @ (weights := drawn * counts)
        present = (trials > 0) & ((trials > 0).sum(axis=0) >= FEWEST_SYSTEMS)
        over = _correlate(
            (ratio_or_zero(of_system @ (weights * one[:, None]), trials) for one in x.T),
            ratio_or_zero(of_system @ (drawn * sums), trials),
            present.astype(float),
            self._everything,
        )
        means, weights = ratio_or_zero(sums, counts), drawn * (counts > 0)
        return np.array(
            [over, _correlate((one[:, None] for one in x.T), means, weights, self._items)]
        )

    def _of_systems(self, by_phrase: np.ndarray) -> np.ndarray:
        sizes, members = self._phrases.sizes, self._systems.members
        return members @ (by_phrase * sizes) / (members @ sizes)

    def _p_over(self, x: np.ndarray, seed: int) -> float:
        """How often the systems in another order correlate as strongly."""
        x, y = self._of_systems(x), self._everything.centred(self._of_systems(self._means))
        shuffled = np.random.default_rng(seed).permuted(np.tile(x, (PERMUTATIONS, 1)), axis=1)
        return (1 + np.sum(abs(shuffled @ y) >= abs(x @ y) * (1 - 1e-9))) / (1 + PERMUTATIONS)

    def _p_in(self, x: np.ndarray, r: float) -> float:
        """Of the link within items that is left without the systems' own levels, since a few
        systems can go with any measure by chance."""
        domains = self._codes("domain")[self._first] + 1
        levels = _Groups.of(domains * len(x) + self._systems.codes)
        x, y = (_apart_from(values, self._items, levels) for values in (x, self._means))
        scenes = _Groups.of(self._codes("scene")[self._first])
        units = scenes if len(scenes.sizes) >= FEWEST_UNITS else self._items
        if (count := len(units.sizes)) < FEWEST_UNITS or min(x @ x, y @ y) < NOISE:
            return np.nan
        products = units.members @ (x * y)
        # Where events are rare, the units' own spread is far too small. That of shuffling within
        # items is not, but it overlooks what systems or items have in common.
        squares = (self._items.members @ x**2) * (self._items.members @ y**2)
        shuffling = np.sum(squares / np.maximum(self._items.sizes - 1, 1))
        t, z = (
            np.sign(r) * products.sum() / np.sqrt(max(variance, NOISE))
            for variance in (count * products.var(ddof=1), shuffling)
        )
        return float(min(1, 2 * max(stdtr(count - 1, -t), ndtr(-z))))

    def _ceiling(self, level: str) -> float:
        """The r of a measure that knew each true mean: the root of the means' reliability."""
        items, systems = (_Groups.of(self._codes(name)) for name in ("item", "system"))
        left, alike = _apart_from(self._y, items, systems), self._phrases
        is_thin = np.mean(alike.sizes[alike.codes] > 1) < 0.5  # mostly one listener a phrase
        if level == SYSTEMS:
            errors, is_known = _disagreement(self._y, alike)
            if is_thin:  # all that items and systems do not explain is then noise
                df = len(left) - len(items.sizes) - len(systems.sizes) + 1
                errors, is_known = (
                    left * np.sqrt(len(left) / max(df, 1)),
                    np.full(len(left), df > 0),
                )
            groups, means = self._everything, self._of_systems(self._means)
            noise = self._noise(errors, is_known, systems, groups)
        else:
            if is_thin and "phrase" in self._trials:  # other systems may have said the same
                words = self._codes("phrase")
                words = np.where(words < 0, len(left) + alike.codes, words)
                alike = _Groups.of(items.codes * 2 * len(left) + words)
            # A list's few people meet all of its phrases, so their own levels do not average out.
            own = left - self._people.centred(left)
            groups, means, phrases = self._items, self._means, self._phrases
            noise = self._noise(*_disagreement(self._y - own, alike), phrases, groups)
            noise += np.sum(groups.centred(phrases.members @ own / phrases.sizes) ** 2)
        return float(np.sqrt(np.clip(1 - noise / np.sum(groups.centred(means) ** 2), 0, 1)))

    def _noise(
        self, errors: np.ndarray, is_known: np.ndarray, units: _Groups, groups: _Groups
    ) -> float:
        """The sum of squares that trials' `errors` add to the units' means, within `groups`."""
        if is_known.mean() < LEAST_REPLICATED:
            return np.nan
        share = 1 / units.sizes[units.codes]
        # What each person adds to each mean. What they add to all of a group's alike is no noise.
        pulls = csr_array((errors * share, (units.codes, self._people.codes)))
        in_common = groups.members @ pulls
        noise = (pulls**2).sum() - ((in_common**2).sum(axis=1) / groups.sizes).sum()
        return noise * np.sum(share**2) / np.sum(share[is_known] ** 2)


def _disagreement(values: np.ndarray, alike: _Groups) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's error, judging by others that are `alike`, and whether there are any."""
    sizes = alike.sizes[alike.codes]
    return alike.centred(values) * np.sqrt(sizes / np.maximum(sizes - 1, 1)), sizes > 1


def _correlate(
    metrics: Iterator[np.ndarray], y: np.ndarray, weights: np.ndarray, groups: _Groups
) -> list[np.ndarray]:
    """For each metric, r within `groups` in each column."""
    totals = groups.members @ weights

    def centred(values: np.ndarray) -> np.ndarray:
        return values - ratio_or_zero(groups.members @ (weights * values), totals)[groups.codes]

    def inner(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij,ij->j", weights, first, second)

    y, found = centred(y), []
    spread = inner(y, y)
    for x in map(centred, metrics):
        own = inner(x, x)
        scale = np.where(np.minimum(own, spread) > NOISE, np.sqrt(own * spread), np.nan)
        found.append(np.clip(inner(x, y) / scale, -1, 1))
    return found


def _apart_from(values: np.ndarray, items: _Groups, levels: _Groups) -> np.ndarray:
    """The residuals of a least-squares fit of both."""
    shared = levels.members @ items.members.T
    normal = np.diag(levels.sizes) - ((shared / items.sizes) @ shared.T).toarray()
    within = items.centred(values)
    effects = np.linalg.lstsq(normal, levels.members @ within, rcond=1e-10)[0]
    return within - items.centred(effects[levels.codes])


def _resampled(random: np.random.Generator, size: int, times: int) -> np.ndarray:
    return random.multinomial(size, np.full(size, 1 / size), times).T.astype(float, order="C")


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std() if np.ptp(values) else values * 0


def _fisher(r: np.ndarray) -> np.ndarray:
    return np.arctanh(np.clip(r, -0.9999, 0.9999))
