"""The minimal description, and the same with one attribute too many."""

from itertools import combinations

import pytest

from refexp.errors import InputError
from refexp.generation import create_system, load_corpus

ITEMS = [item for item in load_corpus(None).items if item.scene.domain == "furniture"]


def singles_out(said, scene):
    return not any(said <= other.properties for other in scene.distractors)


def test_it_is_the_type_and_the_fewest_other_attributes():
    minimal = create_system("Minimal")
    for item in ITEMS:
        own = {one for one in item.scene.target.properties if "dimension" not in one.name}
        noun = {one for one in own if one.name == "type"}
        options = [noun | set(more) for size in range(4) for more in combinations(own - noun, size)]
        fitting = [said for said in options if singles_out(said, item.scene)]
        said = minimal.describe(item).attributes
        assert said in fitting and len(said) == len(fitting[0])


def test_the_other_adds_only_the_named_attribute_where_that_is_redundant():
    minimal, more = create_system("minimal"), create_system("minimal + Colour")
    usable = 0
    for item in ITEMS:
        brief, long = (system.describe(item).attributes for system in (minimal, more))
        assert [one.name for one in long - brief] == ["colour"] * more.can_describe(item)
        assert brief <= long and "colour" in {one.name for one in long}
        usable += more.can_describe(item)
    assert 0 < usable < len(ITEMS)
    assert not any(map(create_system("minimal+age").can_describe, ITEMS))


@pytest.mark.parametrize("name", ["minimal+", "minimal@5", "minimall"])
def test_a_near_miss_is_refused(name):
    with pytest.raises(InputError, match="Did you mean 'minimal'"):
        create_system(name)
