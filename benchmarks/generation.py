"""Time evaluation, learning curves and exact search. The last line of output is JSON.

python benchmarks/generation.py [--corpus PATH] [--seed N]
"""

import argparse
import json
from collections.abc import Callable, Collection
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

from refexp.generation import (
    CHALLENGE_SYSTEMS,
    CLASSIC_SYSTEMS,
    Entity,
    Graph,
    Item,
    Property,
    Scene,
    create_system,
    load_corpus,
    score_systems,
)
from refexp.generation.scoring.curves import score_curves

TUNA = Path(__file__).resolve().parents[2] / "shared" / "data" / "tuna"
DISTRACTORS = 100
ATTRIBUTES = range(25)
SCENES = 21

# In which attributes a distractor differs from the target. The fewer, the harder the search.
DIFFERENCES: dict[str, Callable[[Random], Collection[int]]] = {
    "four_values": lambda random: [at for at in ATTRIBUTES if random.random() < 3 / 4],
    "two_values": lambda random: [at for at in ATTRIBUTES if random.random() < 1 / 2],
    "six_differences": lambda random: random.sample(ATTRIBUTES, 6),
    "three_differences": lambda random: random.sample(ATTRIBUTES, 3),
}


def seconds(job: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    job(*arguments)
    return perf_counter() - start


def large_item(differences: Callable[[Random], Collection[int]], random: Random) -> Item:
    def entity(number: int, differing: Collection[int]) -> Entity:
        values = (Property(f"a{at:02}", str(int(at in differing))) for at in ATTRIBUTES)
        return Entity(str(number), frozenset(values))

    others = tuple(entity(number + 1, differences(random)) for number in range(DISTRACTORS))
    return Item("large", Scene("large", "random", entity(0, ()), others))


def search_milliseconds(kind: str, random: Random) -> dict[str, float]:
    """The median over new scenes, for Full Brevity and for Graph with costs from 1 to 9."""
    costs = {Property(f"a{at:02}", "0"): random.randint(1, 9) for at in ATTRIBUTES}
    medians = {}
    for system in (create_system("full-brevity"), Graph(costs)):
        items = [large_item(DIFFERENCES[kind], random) for _ in range(SCENES)]
        times = [seconds(system.describe, item) for item in items]
        medians[f"search_{kind}_{system.name}_ms"] = 1000 * median(times)
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default=str(TUNA), help="a TUNA folder or zip, or builtin")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    path, seed, systems = options.corpus, options.seed, [*CLASSIC_SYSTEMS, *CHALLENGE_SYSTEMS]

    random = Random(seed)
    searches = {k: v for kind in DIFFERENCES for k, v in search_milliseconds(kind, random).items()}
    results = searches | {
        "search_worst_median_ms": max(searches.values()),
        # These include reading the corpus. evaluation.py times the commands, with their reports.
        "five_folds_s": seconds(lambda: score_systems(load_corpus(path), systems, seed=seed)),
        "curves_s": seconds(lambda: score_curves([(load_corpus(path), None)], seed=seed)),
    }
    for name, value in results.items():
        print(f"{name:45}{value:8.2f}")
    print(json.dumps({name: round(value, 3) for name, value in results.items()}))


if __name__ == "__main__":
    main()
