"""Remarks that the table does not account for. They are put to whoever signs an acceptance."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from math import isfinite

from xlconfmat.core.cases.labels import as_text
from xlconfmat.core.cases.recoding import has_passed
from xlconfmat.core.numbers import parse_number
from xlconfmat.core.questions import Doubt
from xlconfmat.readers.cell_values import id_texts
from xlconfmat.readers.layout.comparing import is_unique
from xlconfmat.readers.layout.evidence import CaseRows
from xlconfmat.readers.layout.remarks import (
    admits_handling,
    as_remarks,
    doubts_of,
    says_more,
)
from xlconfmat.readers.layout.shapes import form
from xlconfmat.readers.layout.stated_figures import Figures, states_other_figures
from xlconfmat.readers.table import Cells, filled_cells

_MOST_VALUES, _LONGEST_SETTING = 50, 12


def remark_doubts(rows: CaseRows) -> Iterator[Doubt]:
    """`rows` are all those of the table, whichever the user keeps."""
    if rows.table.stored_rules:
        return
    remarks = [*as_remarks(_not_on_mistakes(rows)), *_headings(rows)]
    found = [one for one in (*_names(rows), *_constants(rows)) if admits_handling(one)]
    if remarks or rows.side_lists:
        figures = _figures(rows, any(map(str.isdecimal, "".join(remarks))))
        # A list at the side states a count too: its length, under its heading.
        lists = (f"{one.name} | {sum(map(bool, rows.cells(one)))}" for one in rows.side_lists)
        counting = (*remarks, *(one for one in lists if one.count(" ") > 2))
        if rows.outcomes and not (rows.table.is_partial or rows.selection.count):
            found += [one for one in counting if states_other_figures(one, figures)]
        found += [one for one in remarks if says_more(one, figures)]
    yield from doubts_of(found)


def _not_on_mistakes(rows: CaseRows) -> list[Cells]:
    """The surroundings, less what is said of one mistake, such as a row in a list of defects."""
    around, went_well = rows.surroundings, rows.went_well or []
    if not (around and went_well):
        return around
    names = filter(None, [rows.selection.id, *filter(is_unique, rows.spare)])
    cases = (zip(id_texts(rows.cells(column)), went_well, strict=True) for column in names)
    failed = {case for case, is_right in chain.from_iterable(cases) if case and not is_right}
    # A caption and its number may name a case by chance.
    return [one for one in around if len(filled_cells(one)) < 3 or failed.isdisjoint(id_texts(one))]


def _headings(rows: CaseRows) -> Iterator[str]:
    """The notes on the header and on the titles, and the titles among the cases."""
    first = min(rows.lines, default=0)
    for kind, _, texts in rows.table.body.layers():
        yield from (text for line, text in texts.items() if kind == "note" and line < first)
    own_texts = {one.index for one in rows.spare if one.holds_sentences and one.varied}
    titles = (rows.filled(at) for at, is_empty in enumerate(rows.unlabelled()) if is_empty)
    lone = [[*row.values()] for row in titles if len(row) == 1 and not own_texts & row.keys()]
    yield from as_remarks(lone)


def _names(rows: CaseRows) -> list[str]:
    """Such as "Answer after correction", or a sheet named "Training"."""
    return [*(column.name for column in rows.selection.pred), rows.table.body.sheet or ""]


def _constants(rows: CaseRows) -> Iterator[str]:
    """A column that says the same on every row is a remark on the whole test."""
    for column in (one for one in rows.spare if len(one.samples) == 1):
        cell, *others = set(rows.cells(column)) - {None} or {None}
        text = as_text(cell) or ""
        is_everywhere = 2 * rows.cells(column).count(None) < len(rows)
        if others or not is_everywhere or text.count(" ") > _LONGEST_SETTING:
            continue
        # A flag's name is what it says, when it is set.
        is_set = int(text[:9]) > 1 if text.isdecimal() else has_passed(text)
        if is_set or admits_handling(text):
            yield f"{column.title} | {text}"


def _figures(rows: CaseRows, with_parts: bool) -> Figures:
    pairs: Counter[tuple[str | None, str | None]] = Counter()
    for (truth, answer, went_well), count in Counter(rows.outcomes).items():
        if truth or (rows.results and answer):
            pairs[truth, truth if went_well else answer and f"{answer} ≠"] += count
    sizes = {len(rows), rows.known_cases}
    for column in rows.spare if with_parts else ():
        if column.values and form(column.values[0] or "") in ("0", "0.0"):
            numbers = filter(None, (parse_number(text or "") for text in rows.labels(column)))
            sizes.add(round(sum(one.value for one in numbers if isfinite(one.value))))
        if len(parts := Counter(rows.cells(column))) <= _MOST_VALUES:
            right = Counter(zip(rows.cells(column), rows.went_well or (), strict=False))
            sizes.update(parts.values(), right.values(), [len(parts)])
    return Figures(pairs, frozenset(sizes))
