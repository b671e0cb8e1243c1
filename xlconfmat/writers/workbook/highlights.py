"""Formats that follow the values: heat, tones, and rounding that never shows a false 0 or 100 %."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from openpyxl.formatting.rule import ColorScaleRule, Rule
from openpyxl.styles import Font
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.utils import get_column_letter

from xlconfmat.writers.workbook.styles import NUMBER_FORMAT, TONES, fill

if TYPE_CHECKING:
    from xlconfmat.writers.workbook.sheet import Sheet
    from xlconfmat.writers.workbook.wording import Wording

# Past any that openpyxl gives to cells.
_FIRST_FORMAT_ID = 400


def area(first_row: int, last_row: int, first_column: int, last_column: int) -> str:
    first, last = get_column_letter(first_column), get_column_letter(last_column)
    return f"{first}{first_row}:{last}{last_row}"


def tone_when(sheet: Sheet, cells: str, conditions: Mapping[str, str]) -> None:
    """`conditions` maps a tone to a formula. To reach another sheet, it must use a defined name."""
    for tone, condition in conditions.items():
        rule = Rule("expression", formula=[condition], dxf=_look(tone), stopIfTrue=True)
        sheet.worksheet.conditional_formatting.add(cells, rule)


def heat(sheet: Sheet, areas: Iterable[str], colour: str, top: float | None = None) -> None:
    """From white at 0 to `colour` at `top`, or else at the largest value."""
    if cells := " ".join(areas):
        end = "max" if top is None else "num"
        rule = ColorScaleRule("num", 0, "FFFFFFFF", None, None, None, end, top, f"FF{colour}")  # type: ignore[no-untyped-call]
        sheet.colour_scales.append((cells, rule))


def guard_rounding(sheet: Sheet, words: Wording) -> None:
    """A number format has too few conditions to guard both ends and still show 0 and 1."""
    point, percent = words.signs.decimal, words.signs.percent
    limits = {
        words.rate_format: (f"0{point}1{percent}", f"99{point}9{percent}"),
        NUMBER_FORMAT: (f"0{point}001", f"0{point}999"),
    }
    # The ends keep clear of 1 by more than LibreOffice's tolerance in comparisons.
    for at, (number_format, (least, most)) in enumerate(limits.items()):
        if cells := " ".join(_areas(sheet.formatted[number_format])):
            for side, (text, ends) in enumerate(
                [
                    (f"<\u00a0{least}", ["1E-15", "0.000499999999999"]),
                    (f">\u00a0{most}", ["0.9995", "0.999999999999"]),
                ]
            ):
                look = _shown_as(text, _FIRST_FORMAT_ID + 2 * at + side)
                rule = Rule("cellIs", operator="between", formula=ends, dxf=look)
                sheet.worksheet.conditional_formatting.add(cells, rule)


def _areas(rows_by_column: Mapping[int, list[int]]) -> Iterator[str]:
    for column, rows in sorted(rows_by_column.items()):
        steps = groupby(enumerate(sorted(rows)), lambda entry: entry[1] - entry[0])
        for _, run in steps:
            numbers = [row for _, row in run]
            yield area(numbers[0], numbers[-1], column, column)


@cache
def _shown_as(text: str, number: int) -> DifferentialStyle:
    return DifferentialStyle(numFmt=NumberFormat(number, f'"{text}"'))


@cache
def _look(tone: str) -> DifferentialStyle:
    if tone == "faded":
        return DifferentialStyle(font=Font(color="FF8A939C", italic=True))
    colour, ground = TONES[tone]
    return DifferentialStyle(font=Font(color=f"FF{colour}"), fill=fill(ground))
