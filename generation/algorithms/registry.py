"""Every system by name. A new system takes one line here."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from ...errors import InputError, suggest
from ..scene import Scene
from .base import FunctionSystem, Output, System
from .brevity import FullBrevity, NearestNeighbour
from .controlled import MINIMAL, Minimal
from .discriminating import Cam, Greedy, Titch, TrainedCam, WeightedTitch
from .graph import frequency_graph, k_means_graph
from .human import Human
from .incremental import Dit, Incremental, Nil
from .limited import Limited
from .relational import RelationalIncremental
from .tree import DecisionTree
lazy from .learned import Adaptive, Learned  # with numpy, which `--help` must not wait for

type SystemLike = str | System | Callable[[Scene], Output]

SYSTEMS: dict[str, Callable[[], System]] = {
    "ia": Incremental,
    "ia-relational": RelationalIncremental,
    "graph": k_means_graph,
    "graph-relational": partial(k_means_graph, relational=True),
    "full-brevity": FullBrevity,
    "greedy": Greedy,
    "learned": lambda: Learned(),
    "adaptive": lambda: Adaptive(),
    "human": Human,
    "human-words": partial(Human, verbatim=True),
    "CAM-B": partial(Cam, updated=False),
    "CAM-BU": partial(Cam, updated=True),
    "CAM-T": partial(TrainedCam, updated=False),
    "CAM-TU": partial(TrainedCam, updated=True),
    "DIT-DS": partial(Dit, pools_domains=False),
    "DIT-DI": partial(Dit, pools_domains=True),
    "GRAPH-SC": frequency_graph,
    "GRAPH-FP": partial(frequency_graph, free_properties=True),
    "IS-FBS": partial(NearestNeighbour, shortest=True),
    "IS-FBN": partial(NearestNeighbour, shortest=False),
    "IS-IAC": DecisionTree,
    "NIL": Nil,
    "TITCH-BS-STAT": partial(Titch, dynamic=False),
    "TITCH-BS-DYN": partial(Titch, dynamic=True),
    "TITCH-AW-STAT": partial(WeightedTitch, "absolute", dynamic=False),
    "TITCH-AW-DYN": partial(WeightedTitch, "absolute", dynamic=True),
    "TITCH-RW-STAT": partial(WeightedTitch, "relative", dynamic=False),
    "TITCH-RW-DYN": partial(WeightedTitch, "relative", dynamic=True),
    "TITCH-AW-STAT-PLUS": partial(WeightedTitch, "absolute", dynamic=False, plus=True),
    "TITCH-AW-DYN-PLUS": partial(WeightedTitch, "absolute", dynamic=True, plus=True),
    "TITCH-RW-STAT-PLUS": partial(WeightedTitch, "relative", dynamic=False, plus=True),
    "TITCH-RW-DYN-PLUS": partial(WeightedTitch, "relative", dynamic=True, plus=True),
}

CLASSIC_SYSTEMS = ("ia", "graph", "full-brevity", "greedy")
CHALLENGE_SYSTEMS = tuple(
    name for name in SYSTEMS if name.split("-")[0] in {"CAM", "DIT", "GRAPH", "IS", "NIL", "TITCH"}
)
# The systems in the identification experiment of Belz and Gatt (2007).
TABLE_6_SYSTEMS = (
    *("CAM-B", "CAM-BU", "CAM-T", "CAM-TU", "DIT-DS", "GRAPH-FP", "GRAPH-SC"),
    *("IS-FBN", "IS-FBS", "IS-IAC", "NIL"),
    *("TITCH-AW-STAT", "TITCH-AW-STAT-PLUS", "TITCH-RW-STAT", "TITCH-RW-STAT-PLUS"),
)


def system_names() -> list[str]:
    return list(SYSTEMS)


def canonical_name(name: str) -> str:
    """The registry's spelling of a name such as `cam-b` or `IA@10`."""
    base, plus, attribute = (part.strip() for part in name.partition("+"))
    if base.casefold() == MINIMAL and bool(plus) == bool(attribute):
        return Minimal(attribute).name
    base, at, size = (part.strip() for part in name.partition("@"))
    known = {registered.casefold(): registered for registered in SYSTEMS}
    if base.casefold() not in known:
        every = [*SYSTEMS, MINIMAL, f"{MINIMAL}+ATTRIBUTE"]
        hint = suggest(base, every) or f" The systems are {', '.join(every)}."
        if ":" in name:
            hint = " Code of your own runs only when the command line's --systems names it."
        raise InputError(f"There is no system '{name}'.{hint}")
    if at and not re.fullmatch(r"[1-9][0-9]{0,8}", size):
        raise InputError(f"'{name}': after @ comes a number of descriptions, as in ia@10.")
    return known[base.casefold()] + at + size


def create_system(name: str, seed: int = 1) -> System:
    """An untrained system. `seed` draws the training sample of a name such as `ia@10`."""
    name = canonical_name(name)
    if name.startswith(MINIMAL):
        return Minimal(name.partition("+")[2])
    base, _, size = name.partition("@")
    system = SYSTEMS[base]()
    if size:
        if not system.learns:
            raise InputError(f"'{name}': {base} learns nothing, so it takes no training size.")
        system = Limited(system, int(size), seed)
    system.name = name
    return system


def resolve_systems(systems: Iterable[SystemLike], seed: int = 1) -> list[System]:
    """Names, systems and functions as systems whose names all differ."""
    resolved, problems = [], []
    for given in systems:
        try:
            resolved.append(_resolve(given, seed))
        except InputError as error:
            problems += error.problems
    counts = Counter(system.name.casefold() for system in resolved)
    problems += [f"Two systems are called '{name}'." for name, n in counts.items() if n > 1]
    if problems or not resolved:
        raise InputError(*problems or ["Name at least one system."])
    return resolved


def _resolve(given: SystemLike, seed: int) -> System:
    if isinstance(given, str):
        return create_system(given, seed)
    system = given if isinstance(given, System) else FunctionSystem(given)
    system.name = system.name or type(system).__name__
    return system
