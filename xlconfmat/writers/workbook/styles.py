"""How cells look. Right answers are blue and mistakes orange, for colour-blind readers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.cell_style import StyleArray
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE, BUILTIN_FORMATS_REVERSE

INK, MUTED_INK, RULE, PALE, NAVY = "1F2933", "59636E", "CBD2D9", "F0F3F7", "1F3A5F"
BLUE, ORANGE = "2B6CB0", "D9660B"
RIGHT_HEAT, WRONG_HEAT = "9CC3EB", "F6B27A"
# The colour of the text, then of the ground.
TONES = {"good": ("14467A", "DCEBFA"), "bad": ("8A3200", "FCE1CC"), "unsure": ("5C4A00", "FFF3C4")}

COUNT_FORMAT, NUMBER_FORMAT, TEXT_FORMAT = "#,##0", "0.000", "@"


@dataclass(frozen=True)
class Style:
    size: float = 11
    bold: bool = False
    italic: bool = False
    underline: bool = False
    colour: str = INK
    fill: str | None = None
    align: Literal["general", "left", "center", "right"] = "general"
    vertical: Literal["top", "center", "bottom"] = "center"
    indent: int = 0
    wrap: bool = False
    rotation: int = 0
    # Any of "l", "r", "t" and "b".
    edges: str = ""
    edge_colour: str = RULE
    number_format: str = "General"

    def but(self, **changes: Any) -> Style:
        return _changed(self, tuple(changes.items()))


@cache
def _changed(style: Style, changes: tuple[tuple[str, Any], ...]) -> Style:
    return replace(style, **dict(changes))


PLAIN = Style()
TITLE = Style(size=18, bold=True, colour=NAVY, align="left", wrap=True)
HEADING = Style(size=13, bold=True, colour=NAVY, align="left", edges="b", edge_colour=NAVY)
SUBHEADING = Style(bold=True, colour=NAVY, align="left", wrap=True)
PARAGRAPH = Style(align="left", wrap=True)
REMARK = PARAGRAPH.but(size=10, colour=MUTED_INK)
HEADER = Style(bold=True, colour="FFFFFF", fill=NAVY, align="center", wrap=True, edges="lr")
TEXT_HEADER = HEADER.but(align="left", indent=1)
CELL = Style(edges="b", align="left", wrap=True)
FIGURE = Style(edges="b", align="right", indent=1)
COUNTED = FIGURE.but(number_format=COUNT_FORMAT)
LABEL = CELL.but(wrap=False, number_format=TEXT_FORMAT)
BOUND = FIGURE.but(colour=MUTED_INK)
LINK = CELL.but(colour=BLUE, underline=True)
# The cells that a reader is meant to change.
INPUT = Style(bold=True, colour="0000FF", fill="FFFBE6", edges="lrtb", edge_colour=MUTED_INK)


def toned(style: Style, tone: str) -> Style:
    colour, fill = TONES[tone]
    return style.but(bold=True, colour=colour, fill=fill)


class Styles(dict[Style, StyleArray]):
    """A workbook's styles, each registered once: openpyxl's own way hashes four objects a cell."""

    def __init__(self, workbook: Workbook) -> None:
        self._workbook: Any = workbook
        self._places: dict[int, int] = {}

    def apply(self, target: Any, style: Style) -> None:
        """`target` is a cell or a column. Its style is shared, so never amend it in place."""
        target._style = self[style]

    def number(self, style: Style) -> int:
        """The style's place in the workbook, as `Column` takes it."""
        return int(self._workbook._cell_styles.add(self[style]))

    def __missing__(self, style: Style) -> StyleArray:
        book, array = self._workbook, StyleArray()
        font = _font(style.size, style.bold, style.italic, style.underline, style.colour)
        # A number that outgrows its column shrinks, where it would turn into ####.
        shrink = "0" in style.number_format and not style.wrap
        alignment = _alignment(
            style.align, style.vertical, style.rotation, style.wrap, shrink, style.indent
        )
        array.fontId = self._place(book._fonts, font)
        array.fillId = self._place(book._fills, fill(style.fill)) if style.fill else 0
        array.borderId = self._place(book._borders, _border(style.edges, style.edge_colour))
        array.alignmentId = self._place(book._alignments, alignment)
        number = BUILTIN_FORMATS_REVERSE.get(style.number_format)
        if number is None:
            number = book._number_formats.add(style.number_format) + BUILTIN_FORMATS_MAX_SIZE
        array.numFmtId = number
        self[style] = array
        return array

    def _place(self, known: Any, part: object) -> int:
        if id(part) not in self._places:
            self._places[id(part)] = known.add(part)
        return self._places[id(part)]


@cache
def fill(colour: str) -> PatternFill:
    return PatternFill("solid", fgColor=f"FF{colour}", bgColor=f"FF{colour}")


@cache
def _font(size: float, bold: bool, italic: bool, underline: bool, colour: str) -> Font:
    line: Any = "single" if underline else None
    return Font("Calibri", size, bold, italic, u=line, color=f"FF{colour}", family=2)


@cache
def _alignment(
    horizontal: Any, vertical: Any, rotation: int, wrap: bool, shrink: bool, indent: int
) -> Alignment:
    return Alignment(horizontal, vertical, rotation, wrap or None, shrink or None, indent)


@cache
def _border(edges: str, colour: str) -> Border:
    left, right, top, bottom = (
        Side("thin", f"FF{colour}") if edge in edges else Side() for edge in "lrtb"
    )
    return Border(left, right, top, bottom, Side())
