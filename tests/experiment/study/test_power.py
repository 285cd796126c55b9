"""The power of a study's own design, and the password command."""

import pandas as pd
import pytest
from click.testing import CliRunner

from refexp.cli import main
from refexp.experiment import export_trials, power, simulate
from refexp.experiment.console.credential import is_password
from refexp.experiment.storage.designs import read_status

NOISE_ONLY = dict.fromkeys(
    ["item", "scene", "participant_system", "item_system", "scene_system"], 0
)


def refexp(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_power_is_near_that_of_a_paired_test_when_only_noise_matters(new_study):
    # R: power.t.test(60, log(2830 / 2770), 0.3 * sqrt(2 / 30), type = "paired") gives 0.559.
    study = new_study({"systems": ["ia", "greedy"], "design.items": 60, "design.trials": 60})
    options = {"variances": NOISE_ONLY, "participants": [60], "studies": 400}
    assert power(study, difference_ms=60, **options).power.item() == pytest.approx(0.559, abs=0.08)
    assert power(study, difference_ms=0, **options).power.item() == pytest.approx(0.05, abs=0.03)


def test_the_command_takes_a_pilot_and_stated_variances(new_study, tmp_path):
    study = new_study({"design.items": 30, "design.trials": 30})
    simulate(study, participants=12)
    export_trials(study, tmp_path / "pilot.csv")
    options = ["--pilot", tmp_path / "pilot.csv", "--variances", "Participant=0.5"]
    said = refexp("power", study.folder, *options, "--participants", "3,6", "--studies", 50).output
    assert "stated, or else from a simulated pilot" in said
    table = pd.read_csv(study.folder / "power/power.csv")
    assert list(table.participants) == [3, 6]
    assert set(table.sd_participant) == {0.5}
    assert 0 < abs(table.sd_residual[0] - 0.3) < 0.06  # estimated, from times made with 0.3
    assert (study.folder / "power/power.svg").exists()
    assert "Caution: The pilot has only 12 participants" in said

    simulate(study, participants=60)
    table = power(study, difference_points=10, pilot=study.folder, participants=[6], studies=50)
    assert (table.caution[0], table.variances[0]) == ("", "from a simulated pilot")


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        (["--difference", 300], "You need"),
        (["--measure", "Success", "--difference", 15, "--target", 0.9], "for 90% power"),
        (["--difference", 50], "no number of participants"),
    ],
)
def test_the_command_says_how_many_are_needed(new_study, options, answer):
    folder = new_study({"design.items": 30, "design.trials": 30}).folder
    said = " ".join(refexp("power", folder, *options, "--studies", 200).output.split())
    assert answer in said
    assert pd.read_csv(folder / "power/power.csv").answer[0] in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--variances", "partcipant=0.2"], "Did you mean 'participant'?"),
        (["--variances", "item=-1"], "item: this must be greater"),
        (["--variances", "item=0,1"], "decimal points"),
        (["--participants", "ten"], "not a valid integer"),
        (["--difference", "nan"], "The difference must be"),
        (["--measure", "success", "--difference", "95"], "below the success of 90%"),
        (["--measure", "success", "--variances", "mean_ms=1"], "no variance 'mean_ms'"),
        (["--target", "80"], "from 0.5 (50%)"),
        (["--pilot", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_options_are_named(new_study, options, message):
    folder = new_study().folder
    result = refexp("power", folder, *options)
    assert result.exit_code
    assert message in result.output
    assert not (folder / "power").exists()


def test_the_password_command_replaces_the_password(new_study):
    study = new_study()
    old, new = (refexp("password", study.folder).output.split()[1] for _ in range(2))
    assert [is_password(one, read_status(study.db)) for one in (old, new)] == [False, True]
