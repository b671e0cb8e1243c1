"""Cells that stand for something else than a label or a count, and their plain look-alikes."""

from pathlib import Path

import pytest

from tests.support.questions import offered
from tests.support.reading import write

# 32 right answers of 40.
TESTED = "truth,pred\n" + "cat,cat\ndog,dog\n" * 16 + "cat,dog\ndog,cat\n" * 4
FOUR_COUNTS = "TP,40\nFP,3\nFN,2\nTN,35\n"
MATRIX = "Actual \\ Predicted{},cat,dog\ncat,96,4\ndog,31,69\n"


def judged(run, text, *options):
    write(Path("a.csv"), text)
    criterion = ("--require", "accuracy>=82%", "--rule", "observed")
    return run("report", "a.csv", *criterion, *options, "--json")


@pytest.mark.parametrize("filler", ["non testé", "à faire", "Not run", "TBD", "0", "?"])
def test_a_filler_in_both_columns_is_no_right_answer(run, filler):
    text = TESTED + f"{filler},{filler}\n" * 20
    assert offered(judged(run, text))[-1].replace('"', "") == f"--ignore {filler}"
    result = judged(run, text, "--ignore", filler).json
    assert (result["cases"], result["metrics"]["accuracy"]["value"]) == (40, 0.8)


@pytest.mark.parametrize(
    "text",
    [
        TESTED + "pending,pending\n" * 20 + "pending,cat\n",
        TESTED.replace("cat", "1").replace("dog", "2") + "0,0\n" * 20,
    ],
)
def test_a_class_may_be_named_as_a_filler_is(run, text):
    assert judged(run, text).status == 0


@pytest.mark.parametrize("mark", ["idem", "〃"])
def test_ditto_marks_are_not_accepted_as_right_answers(run, mark):
    ended = judged(run, TESTED + f"{mark},{mark}\n" * 20)
    assert ended.json["question"]["code"] == "ditto_mark"


@pytest.mark.parametrize("fifth", ["No answer,20", "Sans réponse,20", "Timeouts,20"])
def test_a_fifth_count_stops_an_acceptance(run, fifth):
    text = f"{FOUR_COUNTS}{fifth}\n"
    question = judged(run, text, "--matrix").json["question"]
    assert fifth.replace(",", " | ") in question["message"]
    assert judged(run, text, "--matrix", *question["readings"][0]["options"]).json["cases"] == 80


@pytest.mark.parametrize("text", [MATRIX.format(" (%)"), "En pourcentage\n" + MATRIX.format("")])
def test_percentages_are_not_accepted_as_counts(run, text):
    assert judged(run, text, "--matrix").json["question"]["code"] == "matrix_of_shares"


@pytest.mark.parametrize(
    "text",
    [
        FOUR_COUNTS + "No answer,0\nTotal,80\n",
        MATRIX.format(""),
        "Accuracy: 82.5 %\n" + MATRIX.format(""),
    ],
)
def test_plain_counts_ask_nothing(run, text):
    assert judged(run, text, "--matrix").status == 0


def test_a_pivot_table_is_no_review(run):
    text = "truth,pred,Count of id\ncat,cat,20\n,dog,9\ndog,cat,8\n,dog,20\nfox,cat,2\n,fox,9\n"
    text += "owl,cat,1\n,owl,7\n"
    assert offered(judged(run, text)) == ["--assume unlabelled", "--fill-down truth"]
