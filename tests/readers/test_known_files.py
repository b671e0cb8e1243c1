"""Files with known right values, through the command line."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from tests.support.environment import public_data
from xlconfmat.cli import main

INPUTS = Path(__file__).parent / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def accuracy(result):
    return result["metrics"]["accuracy"]["value"]


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("entry", EXPECTED, ids=lambda entry: entry["file"])
def test_files_that_trip_other_tools_give_their_right_values(run, entry):
    result = run("report", INPUTS / entry["file"], *entry["args"])
    for path, value in entry["expect"].items():
        found = reduce(getitem, path.split("."), result)
        assert found == (pytest.approx(value) if isinstance(value, float) else value), path


@pytest.mark.parametrize(("model", "published"), [("gpt-4o", 33), ("gpt-4o-mini", 32)])
def test_the_french_files_give_their_published_accuracy(run, model, published):
    path = public_data(f"sc4ve_fr_{model}.csv")
    assert accuracy(run("report", path)) == pytest.approx((published - 1) / 35)
    aliased = run("report", path, "--alias", "no_match=executed")
    assert accuracy(aliased) == pytest.approx(published / 35)


def test_the_french_files_join_on_their_ids(run):
    paths = [public_data(f"sc4ve_fr_{model}.csv") for model in ("gpt-4o", "gpt-4o-mini")]
    (change,) = run("compare", *paths)["comparisons"]
    assert (change["fixed"], change["broken"]) == (0, 1)


def test_blank_predictions_count_against_the_model_unless_skipped(run):
    arguments = ["report", public_data("ecosent_3models.csv"), "--pred", "manual1"]
    assert accuracy(run(*arguments)) == pytest.approx(229 / 284)
    assert accuracy(run(*arguments, "--skip-unanswered")) == pytest.approx(229 / 280)
