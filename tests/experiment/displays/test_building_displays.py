import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from refexp.experiment.displays import workbench
from refexp.experiment.displays.grid import Grid
from refexp.generation import load_corpus
from refexp.generation.scene import without_location

ITEM = load_corpus(None).items[-1]


@given(st.sets(st.integers(0, 5)), st.integers(0, 99), st.sampled_from([3, 4, 30]))
def test_things_without_a_place_take_the_cells_that_a_list_of_free_ones_gives(lost, seed, rows):
    others = [
        replace(one, properties=without_location(one.properties)) if at in lost else one
        for at, one in enumerate(ITEM.scene.distractors)
    ]
    scene = replace(ITEM.scene, distractors=tuple(others), rows=rows)
    known = {one.cell for one in scene.entities}
    free = [cell for cell in product(range(1, 6), range(1, rows + 1)) if cell not in known]
    drawn = iter(random.Random(f"cells:{seed}:{ITEM.id}").sample(free, len(lost)))
    built = Grid().build([replace(ITEM, scene=scene)], workbench.Workbench(None, seed))[ITEM.id]
    assert {one.id: (one.box[0] + 1, one.box[1] + 1) for one in built.things} == {
        one.id: one.cell or next(drawn) for one in scene.entities
    }
    assert built.is_shuffled == bool(lost)


def test_pictures_that_outgrow_memory_come_back_whole_to_any_thread(monkeypatch):
    monkeypatch.setattr(workbench, "MOST_BYTES_IN_MEMORY", 10_000)
    spool, files = workbench.Spool(), {str(n): random.randbytes(100 * n) for n in range(50)}
    for name, data in [*files.items()] * 2:
        spool.add(name, data)
        assert spool["0"] == b""
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(spool.get, [*files] * 20)) == [*files.values()] * 20
