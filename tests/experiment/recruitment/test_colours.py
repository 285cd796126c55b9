import pytest

from refexp.experiment.recruitment.colours import passes, swatches
from support.participant import colour_name


def test_each_run_has_its_own_lasting_order():
    assert swatches("a") == swatches("a") != swatches("b")


@pytest.mark.parametrize(
    ("confused", "expected"),
    [({}, True), ({"grey": "blue"}, True), ({"red": "green"}, False), ({"green": "red"}, False)],
)
def test_one_slip_passes_but_confusing_red_and_green_does_not(confused, expected):
    seen = [colour_name(fill) for fill, _ in swatches("a")]
    assert passes("a", [confused.get(name, name) for name in seen]) is expected
