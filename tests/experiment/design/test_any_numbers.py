"""Designs for a given number of participants, checked by counting."""

from collections import Counter
from itertools import combinations

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from refexp.cli import main
from refexp.errors import InputError
from refexp.experiment import Numbers, Study, check, create_study, extend, latin_lists, prepare
from refexp.experiment.design.latin import make_lists
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage.enrolment import NoPlaceError, exclude
from refexp.generation import load_corpus
from support.materials import TABLEWARE
from support.photographs import ROOMS, write_outputs
from support.runs import finish, newcomer


def spread(counts, keys):
    return max(counts[key] for key in keys) - min(counts[key] for key in keys)


def plain_lists(*numbers, seed=1):
    return make_lists(Numbers(*numbers), seed, [("", str(item)) for item in range(numbers[1])])


def meetings(lists, systems):
    """How many items each pair of systems shares."""
    shown = {pair for pairs in lists for pair in pairs}
    items = {item for item, _ in shown}
    return [
        sum((item, a) in shown and (item, b) in shown for item in items)
        for a, b in combinations(range(systems), 2)
    ]


@settings(max_examples=30)
@given(
    st.integers(1, 9),
    st.integers(1, 60),
    st.integers(1, 60),
    st.integers(1, 40),
    st.integers(0, 99),
)
def test_any_numbers_are_dealt_evenly(systems, items, trials, people, seed):
    assume(trials <= items and trials * people >= max(items, systems))
    numbers = Numbers(systems, items, trials, people)
    groups = sorted((str(item * seed % 2), str(item * seed % 7)) for item in range(items))
    lists = make_lists(numbers, seed, groups)
    assert len(lists) == people
    for pairs in lists:
        assert len({item for item, _ in pairs}) == len(pairs) == trials
        assert spread(Counter(system for _, system in pairs), range(systems)) <= 1
    cells = Counter(pair for pairs in lists for pair in pairs)
    assert {item for item, _ in cells} == set(range(items))
    assert (
        spread(cells, [(item, system) for item in range(items) for system in range(systems)]) <= 1
    )
    assert spread(Counter(system for _, system in cells.elements()), range(systems)) <= 1
    is_even = (
        len(set(cells.values())) == 1 and len(cells) == items * systems and not trials % systems
    )
    if not numbers.is_latin:
        assert is_even == (not numbers.unevenness)
        for group in set(groups):
            seen = [sum(groups[item] == group for item, _ in pairs) for pairs in lists]
            assert max(seen) - min(seen) <= 1


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ((7, 7, 7, 3), {1}),  # the Fano plane
        ((6, 10, 6, 5), {2}),  # a balanced incomplete block design, (6, 3, 2)
        ((12, 148, 20, 47), {38, 39}),  # 96 items with 6 systems and 52 with 7: 2,532 over 66 pairs
    ],
)
def test_pairs_of_systems_meet_as_evenly_as_can_be(numbers, expected):
    assert set(meetings(plain_lists(*numbers), numbers[0])) == expected


def test_latin_squares_are_used_where_they_fit():
    assert plain_lists(15, 148, 75, 30) == latin_lists(Numbers(15, 148, 75), 1)
    assert plain_lists(3, 12, 6, 12)[:6] == latin_lists(Numbers(3, 12, 6), 1)
    assert not Numbers(15, 148, 75, 60).is_latin


def test_an_organiser_with_12_systems_148_items_and_47_people(tmp_path):
    submitted = [item.id for item in load_corpus().items[:148]]
    said = {f"s{n}": dict.fromkeys(submitted, f"phrase {n}") for n in range(12)}
    outputs = write_outputs(tmp_path / "out.csv", said)
    arguments = ["init", tmp_path / "s", "--outputs", outputs, "--participants", 47, "--trials", 38]
    printed = CliRunner().invoke(main, list(map(str, arguments))).output
    assert "12 systems, 148 items, 47 lists of 38 trials" in printed
    uneven = (
        "Each person sees each system 3 or 4 times.",
        "Each system's phrase for an item is seen by 1 or 2 people a repeat.",
    )
    assert "\n".join(uneven) in printed
    with Study(tmp_path / "s") as study:
        assert {concern.topic: concern.cases for concern in check(study)}["uneven"] == uneven
        design = prepare(study).design
    items = (
        pd.Series([trial.item for trial in design.trials])
        .groupby([t.role for t in design.trials])
        .agg(set)
    )
    assert items["main"] == set(submitted)
    assert len(items["practice"] - items["main"]) == 5


def test_practice_takes_no_item_and_lists_refill_and_extend(tmp_path):
    with create_study(
        tmp_path / "s", corpus=TABLEWARE, systems=["ia", "greedy"], participants=3, trials=7
    ) as study:
        edit_settings(study.file, {"design.plausible_only": False, "procedure.colour_check": False})
        design = prepare(study).design
        assert len({trial.item for trial in design.trials if trial.role == "main"}) == 18
        practice = [design.trials[at] for at in design.extras[0][: design.counts.practice]]
        assert [trial.fits for trial in practice] == [[trial.target] for trial in practice] != []
        runs = [finish(study, newcomer(study)) for _ in range(3)]
        with pytest.raises(NoPlaceError):
            newcomer(study)
        exclude(study.db, runs[1], "asked to")
        assert newcomer(study).list_number == runs[1].list_number
        assert extend(study) == 6


@pytest.mark.parametrize(("people", "trials"), [(6, 12), (7, 10), (20, 12), (1, 24)])
def test_photographs_repeat_only_if_the_people_are_too_few(people, trials, tmp_path):
    with create_study(
        tmp_path, corpus=ROOMS, outputs=[ROOMS / "models"], participants=people
    ) as study:
        counts, topics = prepare(study).design.counts, {one.topic for one in check(study)}
    assert (counts.lists, counts.trials, counts.practice) == (people, trials, 2)
    assert ("repeated" in topics) == (people == 1)


def test_too_few_trials_for_every_item_are_refused_with_the_number_needed(tmp_path):
    with pytest.raises(InputError, match=r"too few trials to show every item.* trials = 6 "):
        create_study(tmp_path, corpus=TABLEWARE, systems=["ia"], participants=3, trials=5)
    assert not list(tmp_path.iterdir())
