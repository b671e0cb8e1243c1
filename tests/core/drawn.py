"""Test sets for the core's tests: built from counts, or drawn by Hypothesis."""

import pytest
from hypothesis import strategies as st

import xlconfmat

STRAY = 99


def columns(cells):
    """One list for each place in the keys of {(truth, answer, …): count}."""
    rows = [cell for cell, count in cells.items() for _ in range(count)]
    return [list(column) for column in zip(*rows, strict=True)]


def evaluate_cells(cells, *args, **options):
    truth, predicted = zip(*cells, strict=True)
    return xlconfmat.evaluate(truth, predicted, *args, weights=cells.values(), **options)


def notes(result):
    return {note["code"]: note["message"] for note in result.to_dict()["notes"]}


def criteria(result):
    return result.to_dict()["verdict"]["criteria"]


def error_code(function, *args, **options):
    with pytest.raises(xlconfmat.InputError) as error:
        function(*args, **options)
    return error.value.code


@st.composite
def answered_rows(draw, models=1, unusable=False):
    """The truth, then each model's answers, as numbers from 2 up. There are 2 to 5 classes."""
    classes = list(range(2, 2 + draw(st.integers(2, 5))))
    truth = classes + draw(st.lists(st.sampled_from(classes), max_size=25))
    answers = st.sampled_from(classes + [STRAY, None] * unusable)
    return truth, *([draw(st.just(label) | answers) for label in truth] for _ in range(models))
