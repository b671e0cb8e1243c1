"""The two ranges that inserted formulas read: as open to later rows as the sheet allows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from openpyxl.utils import get_column_letter, quote_sheetname, range_boundaries

from xlconfmat.addin.selection import Selection
from xlconfmat.core.analysis import Analysis
from xlconfmat.core.cases.labels import as_text
from xlconfmat.core.messages import InputError, Message
from xlconfmat.core.questions import Question
from xlconfmat.excel.functions.ranges import evaluate_ranges
from xlconfmat.readers.layout.columns import choose_columns
from xlconfmat.readers.layout.header import find_table
from xlconfmat.settings import parsing
from xlconfmat.settings.options import Settings

# Before Excel 2021, a formula that is entered as an array takes 255 characters at most.
_LONGEST_REFERENCE = 70
_TABLE_SIGNS = re.compile(r"(['#\[\]@])")


@dataclass(frozen=True)
class DataSheet:
    """The sheet that holds the selection, and the Excel table in which it starts, if any."""

    name: str
    last_row: int
    table: str | None = None
    # The address of the table's rows, without its header and its totals.
    table_rows: str | None = None


@dataclass(frozen=True)
class References:
    """`text` is the first two arguments of a formula. They read `rows` today."""

    text: str
    rows: range
    # Whether a case that is added under the last one is counted.
    is_open: bool = True


def analysed_for_formulas(
    selection: Selection, sheet: DataSheet, settings: Settings
) -> tuple[Analysis, Settings]:
    """As `Selection.analysed`, but a Question only keeps the readings that formulas can follow."""
    try:
        return selection.analysed(settings)
    except Question as question:
        readings = [
            reading
            for reading in question.readings
            if _formulas_follow(selection, sheet, settings.answered(reading.options))
        ]
        if len(readings) == len(question.readings):
            raise
        limit = Message("addin.ribbon.only_reports" if readings else "addin.ribbon.no_formulas")
        doubt = Message("addin.errors.also", first=question.message, second=limit)
        roles = question.roles if readings else ()
        raise Question(doubt, readings, question.excerpt, roles) from None


def _formulas_follow(selection: Selection, sheet: DataSheet, settings: Settings) -> bool:
    # A range may happen to hold just the rows that are kept today, but it tests no later row.
    keeps_some_rows = settings.hidden_rows is False or settings.where
    drops_answers = settings.failed_if or settings.failed_rows
    if keeps_some_rows or drops_answers or settings.matrix or settings.block or settings.runs:
        return False
    try:
        find_references(selection, sheet, *selection.analysed(settings))
    except Question:
        # It is too early to tell.
        return True
    except InputError:
        return False
    return True


def find_references(
    selection: Selection, sheet: DataSheet, analysis: Analysis, settings: Settings
) -> References:
    """The widest in which the formulas count today exactly what a report would."""
    options = parsing.read_options(settings, True, None)
    table = find_table(selection.grid, options)
    chosen = choose_columns(table, options)
    if chosen.truth and chosen.pred:
        columns = chosen.truth.index + 1, chosen.pred[0].index + 1
        cases = range(table.body.lines[0], analysis.cases.rows.line[-1] + 1)
        for candidate in _candidates(selection, sheet, columns, cases):
            if _count_alike(selection, columns, candidate.rows, analysis):
                return candidate
    raise InputError(Message("addin.ribbon.not_plain"))


def _candidates(
    selection: Selection, sheet: DataSheet, columns: tuple[int, int], cases: range
) -> Iterator[References]:
    def addresses(top: object, bottom: object) -> str:
        prefix, letters = quote_sheetname(sheet.name), map(get_column_letter, columns)
        return ",".join(f"{prefix}!${letter}{top}:${letter}{bottom}" for letter in letters)

    yield from _table_columns(selection, sheet, columns)
    past_used = len(selection.columns[columns[0]]) + 1
    # Whole columns also take in a row that is inserted above the first case.
    yield References(addresses("", ""), range(1, past_used))
    top = f"${cases.start}"
    yield References(addresses(top, f"${sheet.last_row}"), range(cases.start, past_used))

    # Something else stands below, such as a total. Any empty rows above it are room to grow.
    stop = cases.stop
    while stop < past_used and not any(as_text(selection.columns[n][stop - 1]) for n in columns):
        stop += 1
    yield References(addresses(top, f"${stop - 1}"), range(cases.start, stop), is_open=False)


def _table_columns(
    selection: Selection, sheet: DataSheet, columns: tuple[int, int]
) -> Iterator[References]:
    """As in Tests[[Expected]], which grows with the table and never takes in its totals."""
    if not (sheet.table and sheet.table_rows):
        return
    left, top, right, bottom = (number or 0 for number in range_boundaries(sheet.table_rows))
    if not all(left <= column <= right for column in columns):
        return
    names = [str(selection.columns[column][top - 2]) for column in columns]
    escaped = [_TABLE_SIGNS.sub(r"'\1", name) for name in names]
    texts = [f"{sheet.table}[[{name}]]" for name in escaped]
    if all(text.isprintable() and len(text) <= _LONGEST_REFERENCE for text in texts):
        yield References(",".join(texts), range(top, bottom + 1))


def _count_alike(
    selection: Selection, columns: tuple[int, int], rows: range, analysis: Analysis
) -> bool:
    truth, predicted = (selection.columns[n][rows.start - 1 : rows.stop - 1] for n in columns)
    try:
        by_formulas = evaluate_ranges(truth, predicted, analysis.evaluation.positive, False)
    except InputError:
        return False
    return by_formulas.matrix.cells == analysis.evaluation.matrix.cells
