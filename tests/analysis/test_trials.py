from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refexp.analysis import apply_exclusions
from refexp.analysis.trials import ANALYSED, read_trials
from refexp.errors import InputError

HEAD = "participant,item,system,rt_ms"


def read(text, **columns):
    return read_trials(Path("t.csv"), columns, content=text.encode())


def test_a_labs_own_names_take_the_place_of_ours():
    text = "Subj,item,system,a,b,RT,status,ok\n1,1,laptop,x,y,900,paid,TRUE\n"
    trials = read(text, participant="subj", system="a + b", rt_ms="rt", status="", correct="ok")
    assert trials.to_dict("records") == [
        {"participant": "1", "item": "1", "system": "x.y", "rt_ms": 900}
        | {"correct": 1, "outcome": "correct", "success": 1}
    ]


def test_a_time_out_keeps_neither_time_nor_answer_but_an_untimed_answer_counts():
    trials = read(
        f"{HEAD},correct,outcome\np,1,a,15000,0,Time-out\np,2,a,,,\np,3,a,NA,0,\np,4,a,900,,correct\n"
    )
    assert trials["outcome"].to_list() == ["timeout", "timeout", "wrong", "correct"]
    assert trials["rt_ms"].count() == 1
    assert trials["correct"].dropna().to_list() == [0, 1]


def test_an_exports_ratings_are_read_in_any_letter_case():
    trials = read(f"{HEAD},SYNTHETIC_REFERENCES,RATING_CLARITY\np,i,a,800,0,5")
    assert trials["rating_clarity"].to_list() == [5]


def test_empty_cells_as_r_writes_them_flag_nothing():
    trials = read(f"{HEAD},flags\np,1,a,900,NA\np,2,a,800,0\np,3,a,700,hidden\n")
    assert apply_exclusions(trials).trials["item"].to_list() == ["1", "2"]


def test_equal_times_in_a_design_with_repeats_are_not_taken_for_copies():
    assert len(read(HEAD + "".join(f"\np,1,a,{time}" for time in (500, 510, 520, 530, 500)))) == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("subj,item,system,rt_ms\n", "(?s)no column 'participant'.*--columns"),
        (f"{HEAD}\n", "no trials"),
        (f"{HEAD}\np,1,a,900\nTotal,,,900\n", "row 3, column 'item': the cell is empty"),
        (f"{HEAD}\np,1,ia,900\np,2,ia,800\np,3,IA,700\n", "row 4.*'IA' is spelt 'ia'"),
        (f"{HEAD}\np,1,a,1.5\np,2,a,2.25\n", "not milliseconds"),
        (f"{HEAD}\np,1,a,-1\np,2,a,-9\n", "(?s)row 2.*-1 is not a duration.*row 3"),
        (f"{HEAD}\np,1,a,900\np,2,a,800\np,1,a,900\n", "row 4.*Remove the copy"),
        (f"{HEAD},correct,dice\np,1,a,900,2,77\n", "(?s)'2' is not 1 or 0.*77 is not between"),
        (f"{HEAD},status\np,1,a,900,paid\n", "(?s)not counted or.*--columns status="),
        (f"{HEAD},simulated\np,1,a,900,1\nq,1,a,900,0\n", "cannot be analysed together"),
        (f"{HEAD},simulated\np,1,a,900,1\nq,1,a,900,\n", "row 3, column 'simulated'"),
        (HEAD + "".join(f"\np,1,s{n},900" for n in range(201)), "201 systems"),
    ],
    ids=range(12),
)
def test_a_table_that_would_mislead_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_mark_of_simulation_cannot_be_left_unread():
    assert read(f"{HEAD},simulated\np,1,a,900,1\n", simulated="")["simulated"].all()


def test_columns_given_the_wrong_way_round_are_explained():
    with pytest.raises(InputError, match="Ours comes first: participant=subj"):
        read(HEAD, subj="participant")


CELLS = st.sampled_from(["", "1", "0", "900", "-3", "NA", "x", "timeout", "counted", "0.5"])


@given(st.sampled_from(ANALYSED[4:]), st.lists(st.tuples(CELLS, CELLS), max_size=4))
def test_any_cells_give_trials_or_a_message(column, rows):
    text = f"{HEAD},{column}" + "".join(f"\np,{n},a,{t},{c}" for n, (t, c) in enumerate(rows))
    with suppress(InputError):
        assert apply_exclusions(read(text)).flow["trials"].iloc[0] == len(rows)


@pytest.mark.parametrize(
    ("systems", "times", "says"),
    [
        ("a b a b a b a", "812 1.234 640 2.050 933 1.107 701", "point mark thousands"),
        ("a b a b", "812000 1234000 640000 2050000", "not milliseconds"),
        ("a b NA b", "812 1234 640 2050", "row 4, column 'system': 'NA' stands for an empty"),
        ("a b #REF! b", "812 1234 640 2050", "'#REF!' stands for an empty"),
    ],
)
def test_what_would_be_misread_as_times_or_names_is_refused(tmp_path, systems, times, says):
    rows = enumerate(zip(systems.split(), times.split(), strict=True))
    lines = ["participant,item,system,rt_ms", *(f"p,{n},{s},{t}" for n, (s, t) in rows)]
    (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8")
    with pytest.raises(InputError, match=says):
        read_trials(tmp_path / "t.csv")
