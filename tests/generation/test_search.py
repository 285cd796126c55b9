from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refexp.generation import Description, SearchBudgetError, Trained, create_system, dice, score
from refexp.generation.search import Budget, cheapest_covers, shortest_sets, union
from support.scenes import best_possible_sets, item_of, scene_of, scenes, subsets, training


@given(scenes(most_distractors=12))
def test_shortest_sets_and_full_brevity_match_brute_force(scene):
    possible = best_possible_sets(scene)
    expected = [s for s in possible if len(s) == len(possible[0])]
    assert shortest_sets(scene) == expected
    assert create_system("full-brevity").describe(item_of(scene)).attributes == expected[0]


@given(scenes())
def test_uniqueness_and_minimality_match_brute_force(scene):
    def untyped(chosen):
        return sum(p.name != "type" for p in chosen)

    every = list(subsets(scene.target.properties))
    unique = [s for s in every if not any(s <= other.properties for other in scene.distractors)]
    for chosen in every:
        scores = score(Description(chosen), item_of(scene))
        assert scores.unique == (chosen in unique)
        assert scores.minimal == (chosen in unique and len(chosen) == min(map(len, unique)))
        assert scores.minimal_without_type == (
            chosen in unique and untyped(chosen) == min(map(untyped, unique))
        )


@given(scenes(), st.lists(st.sets(st.sampled_from("abcde"), min_size=1), min_size=1, max_size=4))
def test_is_fbn_is_as_near_to_a_reference_as_any_distinguishing_set(scene, groups):
    items = training(scene, *map(" ".join, groups))
    references = [item.references[0].attributes for item in items]

    def nearness(chosen):
        scores = [dice(chosen, reference) for reference in references]
        return max(scores), sum(scores)

    found = Trained(create_system("IS-FBN"), items).describe(item_of(scene)).attributes
    best = max(map(nearness, best_possible_sets(scene)))
    assert nearness(found)[0] == best[0]
    if best[0] == 1:
        assert nearness(found)[1] == pytest.approx(best[1])


def test_a_search_past_its_budget_stops_with_a_message():
    random = Random(1)
    looks = (" ".join(f"a{n}={random.randrange(2)}" for n in range(25)) for _ in range(101))
    scene = scene_of(*looks)
    masks = list(scene.ruled_out_by.values())
    with pytest.raises(SearchBudgetError, match="budget of 100 steps, with 100 distractors and 25"):
        cheapest_covers(union(masks), masks, [1] * 25, Budget(scene, 100))


def test_a_billion_ties_stop_only_a_search_that_needs_them_all():
    # Each of 30 distractors is ruled out by either of its own two attributes.
    names = [(number, f"a{number:02}{side}") for number in range(30) for side in "xy"]
    looks = (" ".join(f"{name}={int(own == at)}" for own, name in names) for at in range(-1, 30))
    scene = scene_of(*looks)
    found = create_system("full-brevity").describe(item_of(scene))
    assert {p.name for p in found.attributes} == {name for _, name in names if name[-1] == "x"}
    with pytest.raises(SearchBudgetError):  # IS-FBS has to see them all
        shortest_sets(scene)
