"""Comparing what a formula gives, be it a number, a text or a table."""

import pytest


def about(expected):
    if isinstance(expected, list):
        return [about(item) for item in expected]
    return pytest.approx(expected, abs=1e-9) if isinstance(expected, float) else expected
