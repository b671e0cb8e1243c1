"""A table as found in a file: its columns, and its rows with the numbers that the user sees."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Literal, NamedTuple, TypeAlias

from xlconfmat.core.cases.labels import LabelRules, as_text
from xlconfmat.core.messages import Message
from xlconfmat.core.questions import Doubt

Cells: TypeAlias = Sequence[object]

# The header is looked for, and columns are judged, on this many rows that are not empty.
WINDOW = 300
# How many rows of a large file are read to find its header and its columns.
FIRST_ROWS = 2_000


class Line(int):
    """A row's number, where that alone does not find a case. It is written "12 (Lot 2)"."""

    within: tuple[str, ...]

    def __new__(cls, number: int, *within: str) -> "Line":
        line = super().__new__(cls, number)
        line.within = (*getattr(number, "within", ()), *within)
        return line

    def __str__(self) -> str:
        return f"{self:d} ({', '.join(self.within)})"

    def __eq__(self, other: object) -> bool:
        return int(self) == other if not isinstance(other, Line) else str(self) == str(other)

    __ne__, __hash__ = object.__ne__, int.__hash__


@dataclass(frozen=True)
class SourceColumn:
    """A column, with its first values. `name` is empty where there is no header."""

    index: int
    name: str
    # Each row's own word for the column, under a two-row header.
    other_names: tuple[str, ...] = ()
    # One for each of the first rows, in step with the other columns.
    values: Sequence[str | None] = field(default=(), compare=False, repr=False)
    # Whether it is not in the file, as that which names each row's sheet.
    is_added: bool = False

    @cached_property
    def samples(self) -> tuple[str, ...]:
        """Its first distinct values."""
        return tuple(dict.fromkeys(filter(None, self.values)))

    @property
    def varied(self) -> bool:
        """Whether most of its first values differ, as those of an id do."""
        return 2 * len(self.samples) > sum(map(bool, self.values)) or not self.samples

    @property
    def holds_sentences(self) -> bool:
        return 2 * sum(text.count(" ") >= 2 for text in self.samples) > len(self.samples)

    @property
    def letter(self) -> str:
        letters, rest = "", self.index + 1
        while rest:
            rest, digit = divmod(rest - 1, 26)
            letters = chr(ord("A") + digit) + letters
        return letters

    @property
    def own_name(self) -> str:
        """Without what the upper row of a header adds."""
        return self.other_names[-1] if self.other_names else self.name

    @property
    def title(self) -> str:
        return self.name or self.letter


class Layer(NamedTuple):
    """What some cells of one column bear besides their values, by row number."""

    kind: Literal["format", "note", "formula"]
    column: int
    texts: Mapping[int, str]


@dataclass(frozen=True)
class RawRows:
    """Cells from column A on, before any header is known. Rows may differ in length."""

    rows: Sequence[Cells]
    lines: Sequence[int]
    sheet: str | None = None
    # The separator of a text file.
    delimiter: str | None = None
    # Whether quotation marks enclose cells, if the user said.
    quotes: bool | None = None
    # By row number, the columns whose cell is merged with the one above.
    merged: Mapping[int, set[int]] = field(default_factory=dict)
    # Whether the text stops without a line end.
    ends_abruptly: bool = False
    # For each column, how many of its formulas have no stored result.
    uncalculated: Mapping[int, int] = field(default_factory=dict)
    # What the sheet does not show: rows by their numbers, and columns by their places.
    hidden_lines: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    # For each column, the lines where its text is struck through.
    struck_lines: Mapping[int, Collection[int]] = field(default_factory=dict)
    # They cost another pass over the sheet, which only a verdict needs.
    layers: Callable[[], Sequence[Layer]] = tuple


@dataclass(frozen=True)
class SourceTable:
    columns: tuple[SourceColumn, ...]
    body: RawRows
    # The titles and the header, which a file made of several exports repeats.
    above: tuple[Cells, ...] = ()
    # How many of those stand above the header.
    titles: int = 0
    header_line: int = 0
    # How many cells a row of a text file may fill.
    width: int | None = None
    # Not so in a format that names its own columns.
    may_have_footer: bool = False
    notes: tuple[Message, ...] = ()
    stored_rules: LabelRules | None = None
    stored_options: Mapping[str, object] = field(default_factory=dict)
    # Whether `body` holds only the first rows of a large file.
    is_partial: bool = False
    # Then, rows from further on, as evidence of what the first ones do not show.
    later_rows: Sequence[Cells] = ()
    doubts: tuple[Doubt, ...] = ()
    # What else the file holds, as evidence: rows of its other sheets, or a document's other values.
    surroundings: Sequence[Cells] = ()
    # The tables that were stacked to make it, by name. Their columns are in the same places.
    parts: Mapping[str, "SourceTable"] = field(default_factory=dict)
    # Of one of those: how many rows at its end the user says are no cases.
    footer_rows: int | None = None

    @property
    def title_rows(self) -> Sequence[Cells]:
        return self.above[: self.titles]

    def stands_apart(self, column: SourceColumn) -> bool:
        """Whether an empty column parts it from the first ones."""
        on_its_left = [other.index for other in self.columns if other.index < column.index]
        return bool(on_its_left) and len(on_its_left) < column.index - on_its_left[0]


def column_index(letters: str) -> int:
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


def text_at(cells: Cells, index: int) -> str | None:
    return as_text(cells[index]) if index < len(cells) else None


def cells_at(rows: Sequence[Cells], index: int) -> list[object]:
    """One column. A row may be too short to have it."""
    try:
        return list(map(itemgetter(index), rows))
    except IndexError:
        return [cells[index] if index < len(cells) else None for cells in rows]


def is_blank(cells: Cells) -> bool:
    return cells.count("") == len(cells) or not any(map(as_text, cells))


def filled_cells(cells: Cells) -> dict[int, str]:
    """The text of each cell that is not empty, by column."""
    return {
        index: text for index, cell in enumerate(cells) if cell != "" and (text := as_text(cell))
    }


def named_table(names: Sequence[str], body: RawRows) -> SourceTable:
    """The table of a format that names its columns itself, as JSON and Parquet do."""
    first = body.rows[:WINDOW]
    columns = (
        SourceColumn(index, as_text(name) or "", values=[text_at(cells, index) for cells in first])
        for index, name in enumerate(names)
    )
    return SourceTable(tuple(columns), body)
