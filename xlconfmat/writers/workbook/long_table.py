"""A list that fills its sheet, under a frozen header with filters."""

from collections.abc import Sequence
from typing import NamedTuple

from openpyxl.utils import get_column_letter

from xlconfmat.writers.workbook.book import Book
from xlconfmat.writers.workbook.cell_xml import Column, Constant
from xlconfmat.writers.workbook.highlights import area
from xlconfmat.writers.workbook.sheet import Item, Sheet
from xlconfmat.writers.workbook.styles import (
    COUNT_FORMAT,
    HEADER,
    PLAIN,
    TEXT_FORMAT,
    TEXT_HEADER,
    Style,
)

# The text format keeps a typed 007 or =A1 as it was typed.
TEXT = PLAIN.but(number_format=TEXT_FORMAT, align="left", indent=1)
WHOLE = PLAIN.but(number_format="0", align="right", indent=1)
COUNT = WHOLE.but(number_format=COUNT_FORMAT)
DECIMAL = WHOLE.but(number_format="General")


class Field(NamedTuple):
    header: str
    values: Sequence[Constant]
    style: Style
    formula: str | None = None
    array: bool = False


def add_long_table(book: Book, sheet: Sheet, fields: Sequence[Field], hidden: bool = False) -> None:
    """Nothing can follow it on the sheet."""
    top = sheet.row
    sheet.line(
        *(Item(field.header, TEXT_HEADER if field.style == TEXT else HEADER) for field in fields)
    )
    for at, field in enumerate(fields, 1):
        sheet.fit(at, f"{field.header}0000", HEADER.but(wrap=False))
        longest = max(map(str, set(field.values) - {None}), key=lambda s: (len(s), s), default="")
        sheet.fit(at, "0" * 14 if field.style == DECIMAL else f"{longest}00", field.style)
        # Rows that the reader adds take their column's format.
        dimension = sheet.worksheet.column_dimensions[get_column_letter(at)]
        book.styles.apply(dimension, field.style)
    book.columns[sheet.worksheet.title] = [
        Column(field.values, book.styles.number(field.style), field.formula, field.array)
        for field in fields
    ]
    if hidden:
        sheet.worksheet.sheet_state = "hidden"
    else:
        sheet.worksheet.auto_filter.ref = area(top, top + len(fields[0].values), 1, len(fields))
        sheet.freeze(top)
