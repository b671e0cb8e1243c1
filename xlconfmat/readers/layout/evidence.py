"""The rows that doubts are drawn from, column by column.

Cells are compared as they were stored, since cleaning every cell of every column costs too much.
"""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, cached_property
from itertools import compress
from typing import Any

from xlconfmat.core.cases.labels import NEGATIVE_WORDS, as_text, label_key
from xlconfmat.core.cases.recoding import has_passed
from xlconfmat.core.cases.roles import BY, FAILED_IF, PASSED, PRED, RUN, SHOW
from xlconfmat.core.messages import Message
from xlconfmat.core.questions import Excerpt, Reading
from xlconfmat.readers.cell_values import id_texts
from xlconfmat.readers.layout.outcomes import Outcome
from xlconfmat.readers.layout.questions import excerpt
from xlconfmat.readers.references import reference_to
from xlconfmat.readers.row_choice import ANY_VALUE, Conditions, marks_failure, meets, owner_of
from xlconfmat.readers.selection import Selection
from xlconfmat.readers.table import (
    Cells,
    SourceColumn,
    SourceTable,
    cells_at,
    filled_cells,
    text_at,
)
from xlconfmat.readers.vocabulary import names_results

# "Mostly": the share of the rows that may go against a pattern.
EXCEPTIONS = 0.25
# Fewer rows than this share cannot move a figure by a point.
FEW_ROWS = 0.01
_FIRST_COLUMNS, _MOST_CELLS = 60, 300_000
_MOST_STATUSES = 12
_LAST_ROWS = 200
_NEARLY_ALL = 0.9
_LONGEST_TYPED, _START = 40, 20
_DAY_FIRST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b.*", re.S)
_DATE = re.compile(r"\d{1,4}[-/.](?:\d{1,2}|[A-Za-z]{3})[-/.]\d{1,4}\b.*|\d\d?:\d\d\b.*")


class CaseRows:
    """The rows that are cases: all those of a small table, and a sample of a large one."""

    def __init__(
        self,
        table: SourceTable,
        selection: Selection,
        rows: Sequence[Cells],
        lines: Sequence[int],
        wanted: Conditions,
        failures: Conditions,
        truth_of: Mapping[str | None, str | None] | None = None,
    ) -> None:
        """`truth_of` gives the truths by id, where another file holds them."""
        self._truth_of, self._failures = truth_of, failures
        for column, values in wanted.items():
            is_kept = meets(cells_at(rows, column.index), values)
            rows, lines = list(compress(rows, is_kept)), list(compress(lines, is_kept))
        self.table, self.selection, self._rows, self.lines = table, selection, rows, lines
        self.cells, self.labels = cache(self._cells), cache(self._labels)

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def spare(self) -> list[SourceColumn]:
        """The columns that bear on no overall figure."""
        # A column that marks some failures may hold the evidence of others.
        idle = (SHOW, BY, RUN, FAILED_IF)
        used = {slot.place for slot in self.selection.slots if slot.role not in idle}
        columns = self._looked_at
        return [one for one in columns if one.index not in used and one not in self.side_lists]

    @property
    def _looked_at(self) -> Sequence[SourceColumn]:
        """Jira exports hundreds of columns, with the comments last."""
        return self.table.columns[: max(_FIRST_COLUMNS, _MOST_CELLS // (len(self) or 1))]

    @cached_property
    def side_lists(self) -> list[SourceColumn]:
        """The short columns beside the table, such as a summary. Their rows are not the cases'."""
        apart = filter(self.table.stands_apart, self._looked_at)
        return [one for one in apart if _is_short(one) and one not in self.selection.used]

    @cached_property
    def names(self) -> list[SourceColumn]:
        """The id, and the columns that tell nearly all the cases apart too, as their texts do."""
        filled = (one for one in self.spare if all(one.values))
        others = (one for one in filled if len(one.samples) > _NEARLY_ALL * len(one.values))
        return [*filter(None, [self.selection.id]), *others]

    def of_each_model(self) -> list["CaseRows"]:
        """With one column of answers each, and without the columns that speak of the others."""
        if len(self.selection.pred) < 2:
            return [self]
        owners = {column: self._owner(column) for column in self.spare}
        models = []
        for answers in self.selection.pred if owners else ():
            selection = replace(self.selection, pred=(answers,))
            model = CaseRows(self.table, selection, self._rows, self.lines, {}, {}, self._truth_of)
            model.cells, model.labels = self.cells, self.labels
            model.spare = [one for one, owner in owners.items() if owner in (None, answers)]
            models.append(model)
        return models

    @cached_property
    def known_cases(self) -> int:
        """How many cases the rows are taken for: those with the same id are one."""
        if self.selection.id is None:
            return len(self)
        ids = self.cells(self.selection.id)
        return len(set(ids) - {None}) + ids.count(None)

    @property
    def results(self) -> SourceColumn | None:
        """The column that says whether each test passed, if one was named."""
        return next(iter(self.selection.others.get(PASSED, ())), None)

    @property
    def scope(self) -> Message | str:
        """What a message that counts these rows must add."""
        return Message("doubts.in_sample") if self.table.is_partial else ""

    @cached_property
    def truths(self) -> list[str | None] | None:
        """The table's own, those of another file, or the answers of the tests that passed."""
        selection = self.selection
        if selection.truth:
            return self.labels(selection.truth)
        if self.results and selection.pred:
            pairs = zip(self.labels(selection.pred[0]), self.labels(self.results), strict=True)
            return [answer if status and has_passed(status) else None for answer, status in pairs]
        if self._truth_of and selection.id:
            found = list(map(self._truth_of.get, id_texts(self.cells(selection.id))))
            return found if found.count(None) <= EXCEPTIONS * len(found) else None
        return None

    def truths_by_id(self) -> dict[str | None, str | None]:
        if not (self.selection.id and self.truths):
            return {}
        return dict(zip(id_texts(self.cells(self.selection.id)), self.truths, strict=True))

    @cached_property
    def went_well(self) -> list[bool] | None:
        """Roughly, since no option has been applied yet. None if the table alone cannot tell.

        A row went well if it has the answer that is usual for its truth, however that is coded.
        """
        if self.results:
            return [bool(status and has_passed(status)) for status in self.labels(self.results)]
        if not (self.truths and self.selection.pred):
            return None
        pairs = list(zip(self.truths, self.labels(self.selection.pred[0]), strict=True))
        if PRED in self.selection.free_text:
            return [bool(truth and answer and truth in answer) for truth, answer in pairs]
        # A class that the model names is coded alike on both sides, however seldom it is found.
        usual = {truth: answer for truth, answer in set(pairs) if truth == answer}
        if len(usual) < len(set(self.truths) - {None}):
            usual.clear()
        for (truth, answer), _ in Counter(pairs).most_common():
            usual.setdefault(truth, answer)
        return [answer == usual[truth] for truth, answer in pairs]

    @cached_property
    def outcomes(self) -> list[Outcome]:
        """Empty unless `went_well` can tell. A column of results may stand for the answers."""
        if self.went_well is None:
            return []
        answers = self.labels([*self.selection.pred, *filter(None, [self.results])][0])
        rows = zip(self.truths or [None] * len(self), answers, self.went_well, strict=True)
        return list(map(cache(Outcome._make), rows))

    def follows_labels(self, column: SourceColumn) -> bool:
        """Whether each cell of the matrix always gives it one value, such as "false positive"."""
        return self.follow_labels(self.cells(column))

    def follow_labels(self, values: Sequence[Hashable]) -> bool:
        columns = [*self.selection.pred, *filter(None, [self.results])]
        labels = [self.truths or [None] * len(self), *map(self.labels, columns)]
        cells = set(zip(*labels, strict=True))
        return len(set(zip(values, *labels, strict=True))) == len(cells)

    def holds_statuses(self, column: SourceColumn) -> bool:
        """By its name, or by words such as "KO" and "Failed", which say more than "no" does."""
        if len(set(self.cells(column))) > _MOST_STATUSES:
            return False
        words = set(self.labels(column)) - NEGATIVE_WORDS
        says_failed = any(word and has_passed(word) is False for word in words)
        return says_failed or names_results(column.name) or has_passed(column.name) is True

    def gives_results(self, column: SourceColumn) -> bool:
        """Whether it is the test's own status: it passes right answers, and few of the mistakes."""
        if not (self.holds_statuses(column) and self.truths and self.went_well):
            return False
        passing = {status for status in set(self.labels(column)) if status and has_passed(status)}
        rows = zip(self.labels(column), self.truths, self.went_well, strict=True)
        cases = Counter((status in passing, right) for status, truth, right in rows if truth)
        mistakes = cases[True, False] + cases[False, False]
        return cases[True, True] > 0 and cases[True, False] <= EXCEPTIONS * mistakes

    def are_several(self, count: int) -> bool:
        """Whether so many rows can move a figure, such as the rarest class's recall."""
        return count > max(1, FEW_ROWS * self._rarest_class)

    @cached_property
    def _rarest_class(self) -> int:
        return min(Counter(filter(None, self.truths or ())).values(), default=len(self))

    def unlabelled(self) -> list[bool]:
        """Whether each row has neither a truth nor an answer."""
        return [not any(row) for row in zip(*map(self.labels, self.selection.labels), strict=True)]

    def filled(self, place: int) -> dict[int, str]:
        return filled_cells(self._rows[place])

    def first_text(self, place: int) -> str:
        return next(iter(self.filled(place).values()), "")

    @cached_property
    def surroundings(self) -> list[Cells]:
        """Titles, footers, what stands at the side, the other sheets, the rest of a document."""
        table = self.table
        apart = map(self.cells, filter(table.stands_apart, (*self.spare, *self.side_lists)))
        aside = [cells for cells in zip(*apart, strict=True) if any(cells)]
        return [*table.title_rows, *self._footer(), *aside, *table.surroundings]

    def _footer(self) -> list[Cells]:
        """The last rows that have no truth. One that has an answer is a case to be labelled."""
        if not self.selection.labels or self.table.is_partial:
            return []
        first, answers = self.selection.labels[0], self.selection.labels[-1]
        classes = set(self.cells(first)) - {None}
        last = self.table.body.rows[-_LAST_ROWS:]
        under = compress(last, (cell not in classes for cell in cells_at(last, first.index)))
        return [
            cells
            for cells in under
            if text_at(cells, answers.index) not in answers.samples or len(filled_cells(cells)) < 3
        ]

    def reference(self, column: SourceColumn) -> str:
        return reference_to(column, self.table.columns)

    def as_failed(self, column: SourceColumn, values: Sequence[str]) -> Reading:
        """The reading in which the model broke down on the rows that have these values."""
        if max(map(len, values), default=0) > _LONGEST_TYPED:
            # A long remark cannot be printed as an option, but its start may select the same rows.
            cells, starts = self.cells(column), {one[:_START].strip() + ANY_VALUE for one in values}
            if marks_failure(cells, list(starts)) == marks_failure(cells, values):
                values = sorted(starts)
        marks = tuple(f"{self.reference(column)}={value}" for value in values)
        return Reading(Message("doubts.as_broken_down"), {"failed_if": marks})

    def excerpt(self, places: Sequence[int]) -> Excerpt:
        shown = {self.lines[at]: self._rows[at] for at in places if at < len(self.lines)}
        return excerpt(self.table, shown)

    def _cells(self, column: SourceColumn) -> list[Any]:
        """None for an empty cell, and for an answer that --failed-if takes away."""
        cells = [None if cell == "" else cell for cell in cells_at(self._rows, column.index)]
        for marking, values in self._failures.items():
            if self._owner(marking) == column:
                marks = marks_failure(cells_at(self._rows, marking.index), values)
                cells = [None if mark else cell for cell, mark in zip(cells, marks, strict=True)]
        return cells

    def _owner(self, status: SourceColumn) -> SourceColumn | None:
        """The column of answers that it speaks of."""
        answers = {one.title: one for one in self.selection.pred}
        return answers.get(owner_of(status.title, list(answers)) or "") if answers else None

    def _labels(self, column: SourceColumn) -> list[str | None]:
        cells = self.cells(column)
        keys = {cell: (text := as_text(cell)) and label_key(text) for cell in set(cells)}
        return list(map(keys.__getitem__, cells))


def is_date(cell: object) -> bool:
    """Or a time of day."""
    return isinstance(cell, date) or bool(_DATE.fullmatch(as_text(cell) or ""))


def in_date_order(text: str) -> str:
    """With the month first, this order is wrong, but the rows of each day still stay together."""
    found = _DAY_FIRST.fullmatch(text)
    return f"{found[3]}-{found[2]:0>2}-{found[1]:0>2}" if found else text


def _is_short(column: SourceColumn) -> bool:
    """Whether it is mostly filled down to its last cell, and that is far from the table's end."""
    filled = [place for place, text in enumerate(column.values) if text]
    length = filled[-1] - filled[0] + 1 if filled else 0
    return 2 * length <= len(column.values) and 2 * len(filled) > length
