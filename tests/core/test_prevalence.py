"""Precision and NPV for the mix of cases expected in production."""

import pytest
from sklearn.metrics import precision_score
from statsmodels.stats.proportion import proportion_confint

from tests.core.drawn import error_code, evaluate_cells
from tests.support.examples import PREDICTED, TRUTH
from xlconfmat import evaluate, evaluate_counts


def restated(prevalence):
    return evaluate(TRUTH, PREDICTED, "chat", prevalence=prevalence).to_dict()["prevalence"]


@pytest.mark.parametrize("share", [0.01, 0.3, 21 / 38])
def test_it_equals_scikit_learn_on_reweighted_cases(share):
    weights = [share / 21 if label == "chat" else (1 - share) / 17 for label in TRUTH]
    for key, label in (("precision", "chat"), ("npv", "chien")):
        expected = precision_score(TRUTH, PREDICTED, pos_label=label, sample_weight=weights)
        assert restated(share)[key]["value"] == pytest.approx(expected)


def test_its_interval_takes_both_rates_at_their_worst_then_at_their_best():
    found = restated("10%")["precision"]
    recalls = proportion_confint(15, 21, method="wilson")
    alarms = proportion_confint(7, 17, method="wilson")[::-1]
    expected = [r / (r + 9 * a) for r, a in zip(recalls, alarms, strict=True)]
    assert [found["low"], found["high"]] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("prevalence", "cases"), [("1%", 1000), ("0.1%", 10_000), ("99.5%", 10_000)]
)
def test_it_is_told_out_of_enough_cases_to_hold_ten_of_the_rarer_kind(prevalence, cases):
    mix = restated(prevalence)
    assert mix["cases"] == cases == pytest.approx(sum(mix["counts"].values()))


def test_unanswered_cases_keep_their_share():
    cells = {(1, 1): 6, (1, 0): 2, (1, None): 2, (0, 0): 5, (0, 1): 1, (0, None): 4}
    counts = evaluate_cells(cells, prevalence="10%").to_dict()["prevalence"]["counts"]
    assert counts == pytest.approx({"tp": 60, "fn": 20, "up": 20, "tn": 450, "fp": 90, "un": 360})


def test_it_needs_a_positive_class_and_cases_on_both_sides():
    assert error_code(evaluate, [1, 2, 3], [1, 2, 3], prevalence="1%") == "needs_positive"
    assert error_code(evaluate_counts, 5, 0, 1, 0, prevalence="1%") == "prevalence_one_class"
