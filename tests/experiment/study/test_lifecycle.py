import os
import shutil

import pytest

from refexp.errors import InputError
from refexp.experiment import (
    Study,
    create_app,
    create_study,
    demo,
    edit_study,
    extend,
    launch,
    make_codes,
    pause,
    prepare,
    publish_consent,
    serve,
    simulate,
    study_dataset,
)
from refexp.experiment.settings.studyfile import edit_settings
from refexp.experiment.storage import schema
from refexp.experiment.storage.designs import read_status
from refexp.experiment.study.sources import fingerprint
from support.runs import finish, newcomer
from support.studies import free_port, small_study


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path / "s")


def test_the_study_file_is_enough_to_rebuild_the_design(study, tmp_path):
    shutil.copytree(study.folder, tmp_path / "t", ignore=shutil.ignore_patterns("study.db*"))
    again = Study(tmp_path / "t")
    assert prepare(again).design == prepare(study).design
    assert read_status(again.db).design_hash == read_status(study.db).design_hash
    assert read_status(again.db).secret != read_status(study.db).secret


def test_before_launch_an_edit_rebuilds_the_design_and_drops_its_rehearsal(study):
    simulate(study)
    edit_settings(study.file, {"language": "nl"})
    assert prepare(study).design.trials[0].phrase.split()[0] in ("de", "het")
    with pytest.raises(InputError, match="no responses yet"):
        study_dataset(study)


def test_after_launch_edits_are_named_and_change_nothing(study):
    design = launch(study)
    assert prepare(study).notes == []
    edit_settings(study.file, {"seed": 7, "exclusions.min_rt_ms": 300, "design.repeats": 4})
    study.write_text("debrief", "Goodbye")
    study.write_text("consent", "Agree?")
    frozen, notes = prepare(study)
    assert frozen == design
    assert "seed, debrief.md" in notes[0]
    assert "start a new study" in notes[0]
    assert "exclusions.min_rt_ms" in notes[1]
    assert "refexp consent" in notes[2]
    assert "refexp extend" in notes[3]
    with pytest.raises(InputError, match="frozen"):
        edit_study(study, {"seed": 8})


def test_a_launched_study_does_not_need_its_corpus(tmp_path, tuna_path):
    shutil.copytree(tuna_path / "people", tmp_path / "corpus")
    study = small_study(tmp_path / "s", corpus=tmp_path / "corpus")
    design = launch(study)
    next((tmp_path / "corpus").iterdir()).rename(tmp_path / "corpus/renamed.xml")
    assert "the files of" in prepare(study).notes[0]
    shutil.rmtree(tmp_path / "corpus", ignore_errors=True)
    assert prepare(study) == (design, [])


def test_extending_keeps_file_and_database_in_step(study):
    launch(study)
    assert extend(study, 2) == 9
    assert study.settings.design.repeats == read_status(study.db).repeats == 3
    assert prepare(study).notes == []


def test_only_a_launched_study_can_be_paused(study):
    with pytest.raises(InputError, match="not been launched"):
        pause(study)


def test_codes_are_added_to_those_given_out(study):
    first, second = make_codes(study, 3), make_codes(study, 2)
    assert study.settings.recruitment.codes == first + second
    assert len({*first, *second}) == 5
    assert read_status(study.db).recruiting


@pytest.mark.parametrize("make", [create_study, demo])
def test_no_command_makes_a_study_over_another(study, make):
    before = study.file.read_bytes()
    with pytest.raises(InputError, match="Choose another folder"):
        make(study.folder)
    assert study.file.read_bytes() == before


PROLIFIC = {"recruitment.kind": "prolific", "recruitment.completion_code": "DONE"}


def serve_until_announced(study):
    """The lines that `serve` prints before it would start to listen."""
    lines = []

    def announce(line):
        lines.append(line)
        if "Ctrl-C" in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        serve(study, port=free_port(), announce=announce)
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("settings", "debrief", "cause"),
    [
        ({"recruitment.kind": "codes"}, "Bye", "lab code"),
        (PROLIFIC | {"recruitment.no_consent_code": "DONE"}, "Bye", "a code of its own"),
        (PROLIFIC | {"procedure.colour_check": True}, "Bye", "screened_out_code"),
        ({}, " \n", "empty. debrief.md"),
    ],
)
def test_an_error_of_check_stops_both_ways_to_launch(new_study, settings, debrief, cause):
    study = new_study(settings)
    study.write_text("debrief", debrief)
    for start in (launch, serve_until_announced):
        with pytest.raises(InputError, match=cause):
            start(study)
    assert not read_status(study.db).launched


def test_a_running_study_refuses_edits_that_would_harm_participants(new_study):
    study = new_study(PROLIFIC)
    launch(study)
    with pytest.raises(InputError, match="a code of its own"):
        edit_study(study, {"recruitment.no_consent_code": "DONE"})
    assert study.settings.recruitment.no_consent_code == ""
    version = read_status(study.db).consent_version
    study.write_text("consent", "")
    with pytest.raises(InputError, match="empty"):
        publish_consent(study)
    assert read_status(study.db).consent_version == version


def test_serving_says_when_nobody_can_join(new_study):
    study = new_study()
    launch(study)
    pause(study)
    assert "This study is paused" in serve_until_announced(study)


def test_a_demo_that_was_interrupted_is_still_a_demo(tmp_path, monkeypatch):
    def interrupted(folder):
        small_study(folder).close()
        raise KeyboardInterrupt

    monkeypatch.setattr("refexp.experiment.study.demonstration.create_study", interrupted)
    with pytest.raises(KeyboardInterrupt):
        demo(tmp_path)
    monkeypatch.setattr("refexp.experiment.study.demonstration.report", lambda *_, **__: None)
    demo(tmp_path)
    assert "SIM0003" in (tmp_path / "trials.csv").read_text(encoding="utf-8")
    assert "Link to try:  http://127.0.0.1:" in serve_until_announced(tmp_path)


def test_a_file_in_place_of_the_folder_is_named(new_study):
    with pytest.raises(InputError, match="Name the study's folder"):
        prepare(new_study().file)


def test_a_study_with_placeholders_is_served_but_takes_nobody(new_study):
    study = new_study()
    study.write_text("consent", "Ask [contact address].")
    said = serve_until_announced(study)
    assert "Nobody can take part until" in said
    assert "consent.md: [contact address]" in said
    assert 'id="agree"' not in create_app(study).test_client().get("/").text
    for refused in (launch, publish_consent):
        with pytest.raises(InputError, match="placeholders"):
            refused(study)


@pytest.mark.parametrize("launched", [True, False])
def test_a_study_file_cut_short_anywhere_leaves_recruitment_as_it_was(new_study, launched):
    study = new_study(PROLIFIC | {"recruitment.no_consent_code": "NO"})
    create_app(study)
    if launched:
        launch(study)
    before, lines = study.settings.recruitment, study.file.read_bytes().splitlines(keepends=True)
    for kept in range(len(lines)):
        study.file.write_bytes(b"".join(lines[:kept]))
        assert study.last_good_settings.recruitment == before


def test_finishers_are_still_paid_after_a_restart_on_a_file_cut_short(new_study):
    study = new_study(PROLIFIC)
    launch(study)
    run = finish(study, newcomer(study, recruiter_id="a" * 24))
    study.file.write_bytes(study.file.read_bytes().partition(b"[recruitment]")[0])
    with Study(study.folder) as again:
        assert "cc=DONE" in create_app(again).test_client().get(f"/run/{run.token}").text
        assert "Still in force as before: recruitment.kind" in prepare(again).notes[-1]
        edit_settings(again.file, {"recruitment.kind": "open"})  # whoever says so means it
        assert again.last_good_settings.recruitment.kind == "open"


def test_a_live_study_never_asks_for_lab_codes_that_do_not_exist(new_study):
    study = new_study()
    launch(study)
    with pytest.raises(InputError, match="there are none"):
        edit_study(study, {"recruitment.kind": "codes"})
    edit_settings(study.file, {"recruitment.kind": "codes"})
    assert study.last_good_settings.recruitment.kind == "open"
    assert "recruitment.kind" in prepare(study).notes[-1]
    codes = make_codes(study, 2)
    assert study.last_good_settings.recruitment.codes == codes


SONA = {"recruitment.kind": "sona", "recruitment.sona_url": "https://x.example/?credit_token=1"}


@pytest.mark.parametrize("settings", [PROLIFIC, SONA])
def test_codes_do_not_replace_a_recruiter(new_study, settings):
    study = new_study(settings)
    before = study.file.read_bytes()
    with pytest.raises(InputError, match="would shut them out"):
        make_codes(study, 2)
    assert study.file.read_bytes() == before


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions")
def test_making_codes_keeps_the_study_file_private(new_study):
    study = new_study()
    study.file.chmod(0o600)
    make_codes(study, 2)
    assert study.file.stat().st_mode & 0o777 == 0o600


def test_phrases_for_an_earlier_releases_seeded_scenes_are_not_shown_beside_others(new_study):
    study = new_study({"seed": 5})
    rows = "".join(f"mine,furniture-{n:03},the thing\n" for n in range(1, 30))
    (study.folder / "mine.csv").write_text(f"system,item,phrase\n{rows}", encoding="utf-8")
    edit_settings(study.file, {"outputs": ["mine.csv"]})
    as_then = fingerprint(study, {}) | {"refexp": "0.1.0"}
    with study.db.writing() as connection:
        connection.execute(schema.design.update().values(sources=as_then))
    with pytest.raises(InputError, match=r"mine\.csv: .* scenes of seed 5"):
        prepare(study)
