from hypothesis import given
from hypothesis import strategies as st

from refexp.experiment.recruitment.allocation import Occupancy, choose_list

COUNTS = st.integers(0, 4)


@given(st.lists(st.tuples(COUNTS, COUNTS), min_size=1, max_size=6), st.integers(1, 4))
def test_only_completers_can_fill_a_study_and_free_places_go_first(counts, repeats):
    lists = [Occupancy(number, *pair) for number, pair in enumerate(counts)]
    chosen = choose_list(lists, repeats)
    assert (chosen is None) == all(counted >= repeats for counted, _ in counts)
    if chosen is not None:
        assert counts[chosen][0] < repeats
        if (fewest := min(map(sum, counts))) < repeats:
            assert sum(counts[chosen]) == fewest


def test_with_every_place_held_the_least_promising_holder_is_doubled():
    busy = Occupancy(1, counted=0, holding=1, answering=1, quiet_since=100)
    quiet, quieter = Occupancy(2, 0, 1, 0, 60), Occupancy(3, 0, 1, 0, 30)
    assert choose_list([busy, quiet, quieter], 1) == 3
    assert choose_list([busy, quiet, quieter._replace(holding=2)], 1) == 2
    assert choose_list([busy, quiet._replace(holding=500)], 1) == 2
