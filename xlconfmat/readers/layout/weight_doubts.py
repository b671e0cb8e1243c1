"""A column that may hold sampling weights, which nothing reads or which was given as counts."""

import re
from collections import Counter
from collections.abc import Iterator
from math import isclose

from xlconfmat.core.cases.labels import as_text
from xlconfmat.core.cases.roles import SAMPLING_WEIGHT
from xlconfmat.core.messages import Label, Message
from xlconfmat.core.numbers import parse_number
from xlconfmat.core.questions import Doubt, Reading, assuming
from xlconfmat.core.weighing import read_weight
from xlconfmat.readers.layout.evidence import CaseRows
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.table import SourceColumn
from xlconfmat.readers.vocabulary import names_a_score, words

# A bare weight may be a parcel's. The other names leave little doubt.
_WEIGHT = re.compile(r"weights?|poids|wgt|wt|w")
_UNIT = re.compile(r"[km]?g|kilos?|grammes?|grams?|t|tonnes?|lbs?|oz")
_OF_A_SAMPLE = re.compile(r"sampl(e|ing)|survey|design|strat\w+|echantillon\w*|sondage|tirage")
_SURE = re.compile(r"ponderation|redressement|pweight|ipw|sampl(e|ing)weights?")
# The weights of a stratified sample take few values: so many rows for each, at the least.
_ROWS_FOR_A_WEIGHT = 5
_MOST_GROUPS, _CLEAR_GAP = 12, 0.1


def weight_doubts(rows: CaseRows, options: ReadOptions) -> Iterator[Doubt]:
    selection = rows.selection
    if not len(rows) or SAMPLING_WEIGHT in selection.by_role:
        return
    count = selection.count
    if count and options.count and (_is_named_weight(count) or _weighs_single_cases(rows, count)):
        name = Label(count.title)
        yield Doubt(
            Message("sampling.counts_or_weights", column=name),
            assuming("doubts.as_counts", f"counts={count.title}", column=name),
            (_as_weights(count, options.count),),
            rows.excerpt(range(3)),
        )
    for column in rows.spare if options.has_criteria and not options.strata else ():
        if _holds_shares(rows, column):
            message = Message("doubts.shares_of_groups", column=Label(column.title))
            assumed = assuming("sampling.as_unweighted", f"no-weight={column.title}")
            yield Doubt(message, assumed, (), rows.excerpt(range(3)), is_faint=True)
    for column in filter(_is_named_weight, rows.spare):
        if _holds_weights(rows, column):
            yield Doubt(
                Message("sampling.unused_weights", column=Label(column.title)),
                assuming("sampling.as_unweighted", f"no-weight={column.title}"),
                (_as_weights(column, rows.reference(column)),),
                rows.excerpt(range(3)),
            )
            return


def _as_weights(column: SourceColumn, reference: str) -> Reading:
    description = Message("sampling.as_weights", column=Label(column.title))
    return Reading(description, {"sampling_weight": reference})


def _is_named_weight(column: SourceColumn) -> bool:
    is_bare = _has_word(column, _WEIGHT) and not _has_word(column, _UNIT)
    return is_bare or _has_word(column, _SURE)


def _has_word(column: SourceColumn, word: re.Pattern[str]) -> bool:
    return any(map(word.fullmatch, words(column.name)))


def _holds_weights(rows: CaseRows, column: SourceColumn) -> bool:
    cells = [cell for cell in rows.cells(column) if cell is not None]
    values = {read_weight(as_text(cell) or "") for cell in set(cells)}
    if None in values or len(values) < 2:
        return False
    is_sure = _has_word(column, _SURE) or _has_word(column, _OF_A_SAMPLE)
    return is_sure or _ROWS_FOR_A_WEIGHT * len(values) <= len(cells)


def _holds_shares(rows: CaseRows, column: SourceColumn) -> bool:
    """Its few values add up to a whole, as the groups' shares of production do, but not as here."""
    sizes = Counter(rows.cells(column)) if 1 < len(column.samples) <= _MOST_GROUPS else Counter()
    numbers = {cell: parse_number(as_text(cell) or "") for cell in sizes}
    shares = {cell: one.value for cell, one in numbers.items() if one and 0 < one.value < 1}
    if (
        len(shares) < len(sizes)
        or not isclose(sum(shares.values()), 1)
        or names_a_score(column.name)
    ):
        return False
    return any(abs(share - sizes[cell] / len(rows)) > _CLEAR_GAP for cell, share in shares.items())


def _weighs_single_cases(rows: CaseRows, count: SourceColumn) -> bool:
    """Each row has an id of its own, and its count follows from the model's answer."""
    ids, counts = rows.selection.id, rows.cells(count)
    if not (ids and rows.selection.pred) or len(set(rows.cells(ids))) < len(rows):
        return False
    answers = rows.labels(rows.selection.pred[0])
    kinds = set(zip(answers, counts, strict=True))
    return len(kinds) == len(set(answers)) <= len(rows) / _ROWS_FOR_A_WEIGHT
