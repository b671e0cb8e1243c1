import pytest

from tests.support.reading import refused
from xlconfmat.text.criteria import read_criterion
from xlconfmat.text.metric_names import find_metric, metric_names


@pytest.mark.parametrize(
    "text",
    [
        "recall[chat]>=90%",
        "recall[chat]>=0.9",
        " Rappel [chat] ≥ 0,9 ",
        "SENSIBILITE[ chat ] >= 90\u00a0%",
        "sensitivity[chat]>=,9",
    ],
)
def test_a_criterion_reads_the_same_however_it_is_typed(text):
    criterion = read_criterion(text)
    assert (criterion.metric.key, criterion.label, criterion.target) == ("recall", "chat", 0.9)


@pytest.mark.parametrize(
    ("text", "key", "label", "target"),
    [
        ("précision[<=50K]>=80%", "precision", "<=50K", 0.8),
        ("f1[a[0]]>=80%", "f1", "a[0]", 0.8),
        ("taux de faux positifs<=5%", "fpr", None, 0.05),
        ("fn<=3", "fn", None, 3),
        ("VP>=1 000", "tp", None, 1000),
        ("rappel macro>=50%", "macro_recall", None, 0.5),
        ("mcc>=-0,2", "mcc", None, -0.2),
        ("log_loss<=1.5", "log_loss", None, 1.5),
        ("accuracy>=1.0", "accuracy", None, 1),
        ("régressions<=0", "broken", None, 0),
    ],
)
def test_any_metric_and_any_label_can_be_named(text, key, label, target):
    criterion = read_criterion(text)
    assert (criterion.metric.key, criterion.label, criterion.target) == (key, label, target)


def test_a_star_means_every_class():
    criterion = read_criterion("recall[*]>=50%")
    assert criterion.every_class and criterion.label is None


@pytest.mark.parametrize("text", ["accuracy_change>=-2%", "écart d’exactitude >= −2 points"])
def test_a_change_from_the_reference_is_in_points(text):
    criterion = read_criterion(text)
    assert (criterion.metric.key, criterion.change, criterion.target) == ("accuracy", True, -0.02)


@pytest.mark.parametrize(
    ("text", "code", "fragment"),
    [
        ("recal>=90%", "unknown_metric", "Did you mean “recall”?"),
        ("recall", "unreadable", "double quotes"),
        ("recall>=90", "bare_rate", "Write 90%"),
        ("recall>=1", "bare_one", "1% or 100%"),
        ("recall>=120%", "rate_out_of_range", "120%"),
        ("recall>=high", "not_a_number", "“high”"),
        ("recall<=90%", "needs_at_least", "“recall>=90%”"),
        ("recall=>90%", "needs_at_least", "“recall>=90%”"),
        ("fpr>=5%", "needs_at_most", "“fpr<=5%”"),
        ("fn<=3%", "not_a_count", "whole number"),
    ],
)
def test_a_mistyped_criterion_is_refused_with_a_remedy(text, code, fragment):
    with refused(code, fragment):
        read_criterion(text)


def test_no_two_metrics_share_a_name_in_any_language():
    assert {name: find_metric(name) for name in metric_names()} == metric_names()
