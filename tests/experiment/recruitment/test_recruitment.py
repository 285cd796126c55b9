import pytest

from refexp.experiment.recruitment.recruiters import id_in_link, invitation, receipt, valid_id
from refexp.experiment.settings.model import Recruitment

CREDIT = "https://school.sona-systems.com/webstudy_credit.aspx?experiment_id=12&credit_token=abc"
PROLIFIC = Recruitment(kind="prolific", completion_code="DONE", screened_out_code="OUT")
SONA = Recruitment(kind="sona", sona_url=CREDIT)
CODES = Recruitment(kind="codes", codes=["Lab1"])


@pytest.mark.parametrize(
    ("recruitment", "typed", "expected"),
    [
        (PROLIFIC, " 5F3C9A7BE1D24A0012AB34CD\n", "5f3c9a7be1d24a0012ab34cd"),
        (PROLIFIC, "{{%PROLIFIC_PID%}}", None),
        (PROLIFIC, "session_id", None),
        (PROLIFIC, "a" * 65, None),
        (PROLIFIC, "<b>", None),
        (SONA, "30417 ", "30417"),
        (SONA, "%SURVEY_CODE%", None),
        (SONA, "XXXX", None),
        (CODES, "LAB1", "Lab1"),
        (CODES, "Lab2", None),
        (Recruitment(), "anything", None),
    ],
)
def test_an_id_has_one_spelling_or_is_refused(recruitment, typed, expected):
    assert valid_id(recruitment, typed) == expected


def test_a_parameter_that_comes_twice_gives_its_usable_value():
    query = [("STUDY_ID", "s"), ("PROLIFIC_PID", "{{%PROLIFIC_PID%}}"), ("prolific_pid", "a" * 24)]
    assert id_in_link(PROLIFIC, query) == "a" * 24
    assert id_in_link(SONA, query) == ""


def test_invitations_hold_the_recruiters_placeholders():
    renamed = PROLIFIC.model_copy(update={"id_parameter": "who"})
    assert [invitation(one, "/") for one in (PROLIFIC, renamed, SONA, CODES)] == [
        "/?PROLIFIC_PID={{%PROLIFIC_PID%}}",
        "/?who={{%PROLIFIC_PID%}}",
        "/?id=%SURVEY_CODE%",
        "/",
    ]


def test_each_ending_has_its_own_way_back():
    assert receipt(PROLIFIC, "screened-out").link == (
        "https://app.prolific.com/submissions/complete?cc=OUT"
    )
    assert receipt(PROLIFIC, "declined") == ("", "")
    assert receipt(SONA, "finished", "77").link == f"{CREDIT}&survey_code=77"
    assert receipt(SONA, "screened-out", "77") == ("", "")
