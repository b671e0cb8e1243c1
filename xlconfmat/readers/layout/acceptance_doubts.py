"""The faint doubts on one model's right answers. Only a run with criteria loads their patterns."""

from collections.abc import Iterator

from xlconfmat.core.questions import Doubt
from xlconfmat.readers.layout.evidence import CaseRows
from xlconfmat.readers.layout.feature_doubts import feature_doubts
from xlconfmat.readers.layout.mark_doubts import mark_doubts
from xlconfmat.readers.layout.part_doubts import default_answers, far_better_parts
from xlconfmat.readers.layout.success_doubts import success_doubts
from xlconfmat.readers.layout.successes import Successes
from xlconfmat.readers.options import ReadOptions


def acceptance_doubts(rows: CaseRows, options: ReadOptions, is_only_model: bool) -> Iterator[Doubt]:
    """In the order to ask them."""
    successes = Successes(rows, options, is_only_model)
    yield from far_better_parts(rows)
    yield from success_doubts(successes, options)
    yield from mark_doubts(successes)
    yield from default_answers(rows)
    yield from feature_doubts(successes)
