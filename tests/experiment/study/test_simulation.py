import numpy as np
import pandas as pd
import pytest

from refexp.errors import InputError
from refexp.experiment import export_trials, simulate, study_dataset
from refexp.experiment.storage.designs import read_status
from refexp.experiment.storage.enrolment import enrol
from support.studies import small_study


@pytest.fixture(scope="module")
def trials(tmp_path_factory, tuna_path):
    numbers = {"design.items": 200, "design.trials": 100, "design.repeats": 10}
    study = small_study(tmp_path_factory.mktemp("s"), numbers, ("human", "ia"), corpus=tuna_path)
    assert simulate(study) == 40
    return study_dataset(study).trials.query("role == 'main'")


def test_every_row_is_marked(trials):
    assert len(trials) == 4000
    assert set(trials["simulated"]) == {1}
    assert trials["participant"].astype(str).str.startswith("SIM").all()


def test_they_err_when_a_phrase_is_ambiguous(trials):
    accuracy = trials.groupby("unique")["correct"].mean()
    assert accuracy[1] > 0.9 > 0.55 > accuracy[0]


@pytest.mark.parametrize("factor", ["participant", "item"])
def test_people_and_items_differ(trials, factor):
    times = np.log(trials["rt_ms"].astype(float))
    groups = times.groupby(trials[factor], observed=True)
    # Without such an effect this ratio of mean squares would be near 1.
    assert groups.mean().var() * groups.size().mean() / groups.var().mean() > 2


def test_longer_phrases_take_longer(trials):
    clear = trials[trials["unique"] == 1]
    assert clear["length"].corr(np.log(clear["rt_ms"].astype(float))) > 0.1


def test_the_seed_decides_and_a_new_simulation_replaces_the_last(tmp_path):
    study = small_study(tmp_path / "s")
    tables = []
    for seed in (1, 2, 1):
        simulate(study, seed=seed)
        export_trials(study, tmp_path / "trials.csv")
        tables.append(pd.read_csv(tmp_path / "trials.csv"))
    assert len(tables[2]) == 18
    assert tables[0].equals(tables[2])
    assert not tables[0].equals(tables[1])


def test_a_simulation_takes_no_place_and_launches_nothing(tmp_path):
    study = small_study(tmp_path / "s")
    simulate(study)
    assert not read_status(study.db).launched
    assert [enrol(study.db, key).list_number for key in "ABC"] == [1, 2, 3]
    with pytest.raises(InputError, match="no responses from people"):
        study_dataset(study, simulated=False)


def test_half_a_simulation_is_not_exported(new_study, tmp_path):
    def interrupt(_done, _total):
        raise KeyboardInterrupt

    study = new_study()
    with pytest.raises(KeyboardInterrupt):
        simulate(study, progress=interrupt)
    with pytest.raises(InputError, match="refexp simulate"):
        export_trials(study, tmp_path / "trials.csv")
    simulate(study)
    assert study_dataset(study).trials["participant"].nunique() == 3
