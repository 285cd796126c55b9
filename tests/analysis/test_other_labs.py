"""Other programs' exports, unedited. The files written here imitate their layouts."""

import pandas as pd
import pytest
from click.testing import CliRunner

from refexp.analysis import apply_exclusions, read_dataset
from refexp.cli import main
from refexp.errors import InputError

PCIBEX = "participant=person,item=scene_no,system=version,rt_ms=latency,correct=right"
CORE = ["participant", "item", "system", "rt_ms", "success"]


def report(source, out, *options):
    arguments = ["report", str(source), "--out", str(out), *options]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("raw-export", ["--where", "screen=choice"]),
        ("raw-export", ["--where", "Screen = CHOICE,system=short", "--where", "system=long"]),
        ("raw-export", ["--where", "item=*"]),
        ("seconds", ["--columns", "rt_ms=resp.rt", "--time-unit", "s"]),
        ("pcibex-results", ["--columns", PCIBEX]),
    ],
)
def test_a_raw_export_gives_the_clean_tables_report(
    cases, tmp_path, unsaved_figures, name, options
):
    report(cases / "raw-export-clean.csv", tmp_path / "clean")
    result = report(cases / f"{name}.csv", tmp_path / "raw", *options)
    assert result.exit_code == 0, result.output
    pages = [(tmp_path / folder / "report.html").read_bytes() for folder in ("clean", "raw")]
    assert pages[0] == pages[1]


def test_a_time_of_zero_is_one_exclusion_under_any_rules(cases):
    dataset = read_dataset(cases / "zero-time.csv")
    for floor in (0, 200):
        screened = apply_exclusions(dataset.trials, dataset.rules.amended({"min_rt_ms": floor}))
        assert screened.flow.set_index("step").loc["A time of 0", "removed"] == 1
        assert len(screened.trials) == 47


JSPSYCH = """"success","timeout","type","subject","rt","stimulus","task","item","cond","correct"
"true","false","preload","s1","","","","","",""
"","","html-button-response","s1","5321","<p>Hello, ""you""</p>","","","",""
"","","html-button-response","s1","1293","<p>the mug</p>","choice","1","a","true"
"","","html-button-response","s1","null","<p>it</p>","choice","2","b","false"
"""
PSYCHOPY = """\ufeffitem,cond,welcome.rt,mouse.time,correct,participant,
,,3.25,,,s1,
1,a,,[1.293],1,s1,
2,b,,[],0,s1,
"""
GORILLA = """Event Index,Participant Private ID,Zone Type,Reaction Time,Correct,item,cond
1,s1,,LOADING DELAY,,,
2,s1,response_button_image,1293,1,1,a
3,s1,timelimit_screen,,0,2,b
END OF FILE
"""
IBEX = """#
# Results on Sunday, May 02
# USER AGENT: Mozilla/5.0 (X11, "Linux")
#
# Columns below this comment are as follows:
# 1. Results reception time.
# 2. Parameter.
# 3. Comments.
1,_Trial_,NULL
# Columns below this comment are as follows:
# 1. Results reception time.
# 2. Parameter.
# 3. id.
# 4. item.
# 5. cond.
# 6. RT.
# 7. correct.
# 8. Comments.
1,_Trial_,s1,1,a,NULL,NULL,NULL
1,Selection,s1,1,a,1293,1,"quick%2C sure
1,Selection,s1,2,b,NULL,0,NULL
"""


@pytest.mark.parametrize(
    ("text", "columns", "options"),
    [
        (JSPSYCH, {"participant": "subject", "rt_ms": "rt"}, {"where": {"task": "choice"}}),
        (PSYCHOPY, {"rt_ms": "mouse.time"}, {"where": {"item": "*"}, "time_unit": "s"}),
        (
            GORILLA,
            {"participant": "Participant Private ID", "rt_ms": "Reaction Time"},
            {"where": {"Zone Type": ["response_button_image", "timelimit_screen"]}},
        ),
        (IBEX, {"participant": "id", "rt_ms": "RT"}, {"where": {"Parameter": "Selection"}}),
        (
            IBEX.replace(",", ";").replace("\n", ";;\r").replace('"', ""),
            {"participant": "id", "rt_ms": "RT"},
            {"where": {"Parameter": "Selection"}},
        ),
    ],
    ids=["jsPsych", "PsychoPy", "Gorilla", "PCIbex", "PCIbex through Excel"],
)
def test_each_programs_habits_are_read(tmp_path, text, columns, options):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    trials = read_dataset(tmp_path / "t.csv", columns | {"system": "cond"}, **options).trials
    rows = trials[CORE].astype(object).where(pd.notna, None).to_numpy().tolist()
    assert rows == [["s1", "1", "a", 1293, 1], ["s1", "2", "b", None, 0]]


@pytest.mark.parametrize(
    ("rows", "options", "says"),
    [
        ("p,1,a,-4,1", {}, "row 2, column 'RT': -4 is not a duration"),
        (",1,a,900,1", {}, "row 2, column 'subj': the cell is empty.*--where"),
        ("p,1,a,900,x", {}, "(?s)column 'ok': 'x'.*your 'ok' means.*--columns correct="),
        ("p,1,a,1.5,1", {}, "column 'RT': the median is 1.5,.*--time-unit s"),
        ("p,1,a,900,1", {"time_unit": "s"}, "median is 900, so these are not seconds"),
        ("p,1,a,900,1", {"time_unit": "min"}, "'min' is not ms or s"),
        ("p,1,a,900,1", {"where": {"system": "b"}}, "'system': no row is left with 'b'.*holds 'a'"),
        ("p,1,a,900,1", {"where": {"sistem": "a"}}, "no column 'sistem'"),
    ],
)
def test_a_message_speaks_of_the_users_own_columns(tmp_path, rows, options, says):
    (tmp_path / "t.csv").write_text(f"subj,item,system,RT,ok\n{rows}\n", encoding="utf-8")
    columns = {"participant": "subj", "rt_ms": "RT", "correct": "ok"}
    with pytest.raises(InputError, match=says):
        read_dataset(tmp_path / "t.csv", columns, **options)


def test_an_ibex_row_that_does_not_fit_its_comments_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text(f"{IBEX}1,Selection,s1,3\n", encoding="utf-8")
    with pytest.raises(InputError, match="row 22: the comments above name 8 columns"):
        read_dataset(tmp_path / "t.csv", {"participant": "id", "rt_ms": "RT", "system": "cond"})
