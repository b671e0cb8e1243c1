"""A report workbook that xlconfmat wrote, read back after a tester has corrected it."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from xlconfmat.core.cases import LabelRules
from xlconfmat.core.labels import as_text, label_key
from xlconfmat.core.messages import InputError, Label, Message
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.table import Cells, Grid, Table, named_table, text_at

if TYPE_CHECKING:
    from xlconfmat.readers.workbook import Workbook

CREATOR = "xlconfmat"
TRUTH, PREDICTED, ID, COUNT = "ConfmatTruth", "ConfmatPredicted", "ConfmatId", "ConfmatCount"
POSITIVE, RULES = "ConfmatPositive", "ConfmatRules"


def is_own(book: Workbook) -> bool:
    return TRUTH in book.defined_names or book.creator == CREATOR


def data_sheet(book: Workbook) -> str | None:
    names = book.defined_names
    return names[TRUTH][0] if TRUTH in names and PREDICTED in names else None


def read_back(book: Workbook, options: ReadOptions) -> tuple[Table, ReadOptions]:
    """The data sheet, and options that point at its columns."""
    sheet = data_sheet(book)
    if sheet is None:
        # Its list of errors has a truth and a prediction too, and would pass for a test set.
        raise InputError(Message("reading.own_output", file=Label(book.name)))
    names, grid = book.defined_names, book.grid(sheet)
    places = {names[name][2]: name for name in (TRUTH, PREDICTED, ID, COUNT) if name in names}
    by_line = dict(zip(grid.lines, grid.rows, strict=True))
    header = by_line.get(names[TRUTH][1] + 1, ())
    # The other columns hold helper formulas, which run on under the last case.
    kept = {
        line: cells
        for line, cells in by_line.items()
        if line > names[TRUTH][1] + 1 and any(text_at(cells, at) for at in places)
    }
    table = named_table(
        [text_at(header, at) or "" for at in range(max(len(header), max(places) + 1))],
        replace(grid, rows=list(kept.values()), lines=list(kept)),
    )
    columns = tuple(
        replace(column, other_names=(places[column.index],))
        if column.index in places
        else replace(column, meaning=None)
        for column in table.columns
    )
    labels = {
        text_at(cells, names[name][2]) for cells in kept.values() for name in (TRUTH, PREDICTED)
    }
    pointed = replace(
        options,
        truth=TRUTH,
        pred=(PREDICTED,),
        id=ID if ID in names else None,
        count=COUNT if COUNT in names else None,
    )
    return replace(table, columns=columns, stored_rules=_rules(book, grid, labels)), pointed


def _rules(book: Workbook, data: Grid, labels: set[str | None]) -> LabelRules:
    try:
        stored: dict[str, Any] = json.loads(_named_cell(book, data, RULES) or "{}")
        rules = LabelRules(
            classes=tuple(map(str, stored.get("classes", ()))),
            aliases={str(old): str(new) for old, new in stored.get("aliases", {}).items()},
            case_sensitive=bool(stored.get("case_sensitive")),
            skip_unanswered=bool(stored.get("skip_unanswered")),
        )
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError(Message("reading.damaged_rules", file=Label(book.name))) from None

    def key(text: object) -> str | None:
        cleaned = as_text(text)
        return cleaned and label_key(cleaned, rules.case_sensitive)

    written = stored.get("positive")
    chosen = _named_cell(book, data, POSITIVE) if POSITIVE in book.defined_names else written
    if key(chosen) == key(written):
        # A positive class that was only assumed must not come back as one that was given.
        return replace(rules, positive=as_text(written) if stored.get("positive_given") else None)
    # The drop-down also offers "all classes", in the report's language.
    classes = set(map(key, {*labels, *rules.classes, *rules.aliases.values()}))
    return replace(rules, positive=chosen if key(chosen) in classes else None)


def _named_cell(book: Workbook, data: Grid, name: str) -> str | None:
    if name not in book.defined_names:
        return None
    sheet, row, column = book.defined_names[name]
    grid = data if sheet == data.sheet else book.grid(sheet)
    cells: Cells = grid.rows[grid.lines.index(row + 1)] if row + 1 in grid.lines else ()
    return text_at(cells, column)
