"""Accuracy against always answering the commonest class, and warnings on the test set."""

import pytest
from scipy import stats

from tests.core.drawn import notes
from tests.support.examples import PREDICTED, TRUTH
from xlconfmat import evaluate, evaluate_counts


def test_38_photos_do_not_show_that_the_model_beats_always_answering_cat():
    assert evaluate(TRUTH, PREDICTED).to_dict()["baseline"] == {
        "label": "chat",
        "accuracy": pytest.approx(0.5526, abs=5e-5),
        "p_value": pytest.approx(0.1262, abs=5e-5),
        "beaten": False,
    }


def test_three_times_as_many_do():
    baseline = evaluate(TRUTH * 3, PREDICTED * 3).to_dict()["baseline"]
    assert baseline["p_value"] == pytest.approx(stats.binomtest(75, 114, 21 / 38, "greater").pvalue)
    assert baseline["beaten"]


def test_nothing_beats_the_baseline_of_a_single_class():
    assert evaluate_counts(50, 0, 0, 0).to_dict()["baseline"]["p_value"] == 1


@pytest.mark.parametrize(("cases", "warned"), [(29, True), (30, False)])
def test_a_class_of_under_30_cases_is_too_small_to_judge(cases, warned):
    assert ("few_cases" in notes(evaluate_counts(cases, 0, 0, 40))) == warned


def test_imbalance_is_pointed_out_with_the_balanced_accuracy():
    assert "50.0%" in notes(evaluate_counts(0, 0, 50, 950))["imbalance"]
    assert "imbalance" not in notes(evaluate_counts(0, 0, 400, 600))
