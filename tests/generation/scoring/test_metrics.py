import pytest

from refexp.generation import Description, Landmark, Scores, dice, masi, score, shortcoming
from support.scenes import item_of, props, scene_of

# The example in section 4.1 of Belz and Gatt (2007).
SCENE = scene_of(
    "colour=red orientation=right type=chair size=small",
    "colour=blue orientation=left type=table size=large",
    "colour=green orientation=right type=chair size=small",
)


@pytest.mark.parametrize(
    ("a", "b", "expected_dice", "expected_masi"),
    [
        ("ab", "ab", 1, 1),
        ("ab", "abc", 4 / 5, 2 / 3 * 2 / 3),
        ("ab", "bc", 1 / 2, 1 / 3 * 1 / 3),
        ("ab", "cd", 0, 0),
        ("", "a", 0, 0),
        ("", "", 1, 1),
    ],
)
def test_dice_and_masi(a, b, expected_dice, expected_masi):
    for first, second in ((set(a), set(b)), (set(b), set(a))):
        assert dice(first, second) == pytest.approx(expected_dice)
        assert masi(first, second) == pytest.approx(expected_masi)


@pytest.mark.parametrize(
    ("text", "unique", "minimal", "without_type", "note"),
    [
        ("colour=red", True, True, True, ""),
        ("colour=red type=chair", True, False, True, ""),
        ("colour=red other=other", True, False, False, ""),
        ("type=chair", False, False, False, "also fits 1 of the distractors"),
        ("colour=blue", False, False, False, "false of the target"),
    ],
)
def test_the_papers_example(text, unique, minimal, without_type, note):
    description = Description(props(text))
    expected = Scores(None, None, None, unique, minimal, without_type)
    assert score(description, item_of(SCENE)) == expected
    assert shortcoming(description, SCENE) == note


def test_several_references_are_averaged():
    item = item_of(SCENE, "colour=red type=chair", "colour=red")
    scores = score(Description(props("colour=red")), item)
    assert scores[:3] == pytest.approx(((2 / 3 + 1) / 2, (1 / 3 + 1) / 2, 1 / 2))


def test_a_finished_phrase_has_no_scores():
    assert score(Description(phrase="the red one"), item_of(SCENE, "colour=red")) == Scores()


@pytest.mark.parametrize(
    ("relation", "column", "row"),
    [("next-to", 3, 4), ("left-of", 5, 4), ("right-of", 3, 4), ("above", 4, 5), ("below", 4, 3)],
)
def test_relations_hold_between_neighbours_and_are_no_exact_match(relation, column, row):
    scene = scene_of(
        "type=fan x-dimension=4 y-dimension=4",
        f"type=desk x-dimension={column} y-dimension={row}",
        f"type=fan x-dimension={3 * column - 8} y-dimension={3 * row - 8}",  # beyond the desk
    )
    landmark = Landmark(relation, Description(props("type=desk")))
    scores = score(Description(props("type=fan"), (landmark,)), item_of(scene, "type=fan"))
    assert (scores.unique, scores.exact, scores.dice) == (True, 0, pytest.approx(2 / 4))
