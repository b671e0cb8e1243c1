"""Figures within groups, and which gaps are more than chance."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tests.core.drawn import criteria, error_code
from tests.support.examples import PREDICTED, TRUTH
from xlconfmat import evaluate


def grouped(errors, size=50, **options):
    """One group for each number of errors."""
    answers = [int(at >= wrong) for wrong in errors for at in range(size)]
    names = [f"g{at}" for at in range(len(errors)) for _ in range(size)]
    return evaluate([1] * len(answers), answers, groups={"g": names}, **options)


def groups(result):
    return result.to_dict()["groups"]["g"]


def test_each_group_has_the_figures_of_its_own_cases_and_the_worst_comes_first():
    found = groups(evaluate(TRUTH, PREDICTED, groups={"g": ["even", "odd"] * 19}))
    assert [group["group"] for group in found] == ["odd", "even"]
    for group, start in zip(found, (1, 0), strict=True):
        alone = evaluate(TRUTH[start::2], PREDICTED[start::2]).to_dict()["metrics"]
        assert group["cases"] == 19
        assert group["metrics"] == {key: alone[key] for key in group["metrics"]}


@pytest.mark.parametrize("errors", [[20, 5, 4, 3], [11, 5, 5, 5, 5, 5, 5, 5], [0, 0], [7]])
def test_a_group_is_flagged_by_fishers_test_against_the_rest_with_holms_correction(errors):
    rest = 50 * (len(errors) - 1)
    tables = ([[n, 50 - n], [sum(errors) - n, rest - sum(errors) + n]] for n in errors)
    p_values = [stats.fisher_exact(table, "greater").pvalue for table in tables]
    flagged, adjusted, *_ = multipletests(p_values, method="holm")
    found = groups(grouped(errors))
    assert [group["adjusted_p_value"] for group in found] == pytest.approx(adjusted)
    assert [group["flagged"] for group in found] == flagged.tolist()


def test_among_twenty_equal_groups_one_is_seldom_flagged():
    drawn = np.random.default_rng(0).binomial(20, 0.3, (40, 20))
    assert sum(groups(grouped(errors, 20))[0]["flagged"] for errors in drawn) <= 3


def test_groups_merge_their_spellings_and_empty_cells_make_a_group():
    result = evaluate([1] * 5, [1] * 5, groups={"g": ["fr", "FR ", "fr", None, " "]})
    assert {group["group"]: group["cases"] for group in groups(result)} == {"fr": 3, None: 2}


def test_a_criterion_can_be_required_of_every_group():
    result = grouped([25, 9, 0], require_per_group="recall>=80%")
    assert [each["status"] for each in criteria(result)] == ["rejected", "not_proven", "accepted"]


def test_a_group_without_the_class_leaves_its_criterion_unproven():
    result = evaluate([1, 0], [1, 0], groups={"g": ["x", "y"]}, require_per_group="recall>=1%")
    assert [each["status"] for each in criteria(result)] == ["accepted", "not_proven"]


def test_too_many_groups_or_none_is_an_error():
    assert len(groups(grouped([0] * 500, 1))) == 500
    assert error_code(grouped, [0] * 501, 1) == "too_many_groups"
    assert error_code(evaluate, [1], [1], require_per_group="recall>=1%") == "needs_groups"
