"""Real model output against the figures that its sources publish. Skipped without the files."""

import pytest

from tests.support.environment import public_data
from xlconfmat import compare_files, evaluate_file

FRENCH = ("sc4ve_fr_gpt-4o.csv", "sc4ve_fr_gpt-4o-mini.csv")


def assert_figures(result, tolerance, **expected):
    assert {key: getattr(result, key) for key in expected} == pytest.approx(expected, abs=tolerance)


def test_two_classes_give_the_figures_of_yardsticks_tests_and_the_interval_of_proc():
    result = evaluate_file(public_data("yardstick_two_class_example.csv"), score="Class1")
    assert_figures(
        result,
        1e-12,
        accuracy=0.838,
        precision=0.819494584837545,
        recall=0.879844961240310,
        f1=0.848598130841122,
        kappa=0.674876372744204,
        mcc=0.676847560349213,
        roc_auc=0.939313857389967,
        average_precision=0.946557023998834,
        log_loss=0.328309649885314,
    )
    assert result.interval("roc_auc") == pytest.approx((0.9202651189, 0.9583625959), abs=1e-10)


def test_four_ordered_classes_give_the_figures_of_yardsticks_tests():
    classes, path = ["VF", "F", "M", "L"], public_data("yardstick_hpc_cv.csv")
    result = evaluate_file(path, classes=classes, score=classes, by="Resample")
    assert_figures(
        result,
        1e-12,
        accuracy=0.708681857513701,
        macro_f1=0.570451209073099,
        weighted_f1=0.685798683639677,
        kappa=0.508248428444457,
        kappa_quadratic=0.691892440887323,
        mcc=0.515308135074780,
        roc_auc=0.869263627712270,
        log_loss=0.802136750915538,
    )
    # Folds are drawn at random, so none should stand out.
    assert [group["flagged"] for group in result.to_dict()["groups"]["Resample"]] == [False] * 10


def test_weighted_kappa_is_withheld_where_alphabetical_order_would_give_a_wrong_one():
    path = public_data("yardstick_hpc_cv.csv")
    assert evaluate_file(path).kappa_quadratic is None
    assert_figures(evaluate_file(path, classes="F,L,M,VF"), 5e-4, kappa_quadratic=0.539)


def test_cifar_10_gives_scikit_learns_figures():
    result = evaluate_file(public_data("cleanlab_cifar10.csv"), score="confidence")
    assert_figures(result, 5e-7, accuracy=0.9294, macro_f1=0.929491, mcc=0.921577)
    assert (result.matrix["cat", "dog"], result.matrix["dog", "cat"]) == (78, 76)
    assert "score_is_confidence" in [note["code"] for note in result.to_dict()["notes"]]


def test_cifar_100_gives_scikit_learns_figures():
    result = evaluate_file(public_data("cleanlab_cifar100.csv"))
    assert len(result.classes) == 100
    assert_figures(result, 5e-7, accuracy=0.6929, macro_f1=0.692608)


def test_two_sentiment_models_have_their_published_accuracy_and_no_difference_is_shown():
    result = compare_files(public_data("ecosent_3models.csv"), pred=["svm", "nb"])
    assert [model.accuracy for model in result.models.values()] == [163 / 284, 165 / 284]
    (found,) = result.comparisons
    assert (found.fixed, found.broken, found.conclusion) == (17, 15, "no_difference")
    assert found.p_value == pytest.approx(0.860050, abs=5e-7)


@pytest.mark.parametrize(("skip", "cases"), [(False, 284), (True, 280)])
def test_blank_answers_count_as_mistakes_unless_they_are_skipped(skip, cases):
    result = evaluate_file(public_data("ecosent_3models.csv"), pred="manual1", skip_unanswered=skip)
    assert result.accuracy == 229 / cases


@pytest.mark.parametrize(("name", "published"), [(FRENCH[0], 33), (FRENCH[1], 32)])
def test_the_french_files_have_their_published_accuracy_once_an_alias_is_given(name, published):
    path = public_data(name)
    assert evaluate_file(path, alias="no_match=executed").accuracy == published / 35
    assert evaluate_file(path, by=["lang", "categorie"]).accuracy == (published - 1) / 35


def test_one_changed_case_in_35_names_no_winner():
    (found,) = compare_files(*map(public_data, FRENCH)).to_dict()["comparisons"]
    assert [case["id"] for case in found["broken_cases"]] == ["FR-16"]
    assert (found["fixed"], found["conclusion"]) == (0, "no_difference")
