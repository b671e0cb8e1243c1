"""Tables with the same columns, read as one: several sheets or lists, or blocks side by side."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import TypeAlias

from xlconfmat.core.cases.labels import plain
from xlconfmat.core.cases.roles import SHOW
from xlconfmat.core.messages import InputError, Label, Message
from xlconfmat.readers.layout.quotes import check_row
from xlconfmat.readers.layout.series import sheet_column
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.selection import Selection
from xlconfmat.readers.table import (
    WINDOW,
    Cells,
    Layer,
    Line,
    RawRows,
    SourceColumn,
    SourceTable,
    column_index,
    is_blank,
    text_at,
)

# A column's name, and how many of that name stand before it.
_Key: TypeAlias = tuple[str, int]
_BLOCK = re.compile(r"([A-Z]{1,3})\s*[:-]\s*([A-Z]{1,3})", re.I)


def together(tables: Mapping[str, SourceTable], options: ReadOptions) -> SourceTable:
    """The one table that these make, by name, once each is cut into the blocks that were named."""
    if options.block:
        _refuse_overlaps(options.block)
        tables = {
            " ".join(filter(None, [name, block if options.block[1:] else ""])): within(table, block)
            for name, table in tables.items()
            for block in options.block
        }
    if options.footers and len(options.footers) != len(tables):
        if len(tables) > 1 or not options.is_joined:
            raise InputError(Message("layout.footer_for_each", count=len(tables)))
        options = replace(options, footers=())
    return _stacked(tables, options.footers) if len(tables) > 1 else next(iter(tables.values()))


def side_by_side(table: SourceTable) -> list[str]:
    """The blocks, such as A:C and E:G, of a header that starts again further right."""
    blocks: list[list[SourceColumn]] = []
    for column in (one for one in table.columns if one.name and not one.is_added):
        if not blocks or plain(column.own_name) == plain(blocks[0][0].own_name):
            blocks.append([])
        blocks[-1].append(column)
    return [f"{block[0].letter}:{block[-1].letter}" for block in blocks] if blocks[1:] else []


def within(table: SourceTable, block: str) -> SourceTable:
    """The table of these columns alone. They keep their letters."""
    places = _places(block)
    columns = [column for column in table.columns if column.index in places]
    if not columns:
        raise InputError(Message("layout.bad_block", typed=Label(block)))
    # A title above a block is no part of its columns' names, unless it tells them apart.
    if len({column.own_name for column in columns}) == len(columns):
        columns = [replace(column, name=column.own_name) for column in columns]

    def kept(cells: Cells) -> Cells:
        """With any cells past the header's last, for which the row is refused."""
        width = table.width or len(cells)
        return [cell if at in places or at >= width else "" for at, cell in enumerate(cells)]

    rows = list(map(kept, table.body.rows))
    return replace(
        table,
        columns=with_values(columns, _first_filled(rows, WINDOW)),
        body=replace(table.body, rows=rows),
        above=tuple(map(kept, table.above)),
        later_rows=(),
    )


def with_values(columns: Iterable[SourceColumn], rows: Sequence[Cells]) -> tuple[SourceColumn, ...]:
    return tuple(
        replace(column, values=[text_at(cells, column.index) for cells in rows])
        for column in columns
    )


def check_parts(table: SourceTable, selection: Selection) -> None:
    """Read as empty, a column that one part lacks would hide its cases, or its repeated ids."""
    needed = {slot.place: slot.title for slot in selection.slots if slot.role != SHOW}
    for name, part in table.parts.items():
        held = {column.index for column in part.columns}
        for column in table.columns:
            if column.index in needed.keys() - held and not column.is_added:
                names = {"part": Label(name), "column": Label(column.title)}
                raise InputError(Message("layout.part_lacks_column", **names))


def _places(block: str) -> range:
    ends = _BLOCK.fullmatch(block)
    return range(column_index(ends[1]), column_index(ends[2]) + 1) if ends else range(0)


def _refuse_overlaps(blocks: Iterable[str]) -> None:
    """The cases that two blocks share would count twice."""
    for first, second in combinations(dict.fromkeys(blocks), 2):
        if set(_places(first)).intersection(_places(second)):
            names = {"first": Label(first), "second": Label(second)}
            raise InputError(Message("layout.blocks_overlap", **names))


def _stacked(tables: Mapping[str, SourceTable], footers: Sequence[int]) -> SourceTable:
    """Columns are matched by name. Those of the first table keep their places."""
    columns: dict[_Key, SourceColumn] = {}
    for number, table in enumerate(tables.values()):
        for key, column in _by_key(table).items():
            last = max((one.index for one in columns.values()), default=-1)
            columns.setdefault(key, replace(column, index=last + 1) if number else column)
    if not columns:
        raise InputError(Message("errors.no_rows"))
    origin = sheet_column(list(columns.values()), list(tables))
    parts = {name: _aligned(table, name, columns, origin.index) for name, table in tables.items()}
    for name, count in zip(parts, footers, strict=False):
        parts[name] = replace(parts[name], footer_rows=count)

    rows: list[Cells] = []
    first: list[Cells] = []
    for name, part in parts.items():
        named = [cells if is_blank(cells) else [*cells, name] for cells in part.body.rows]
        rows += named
        first += _first_filled(named, max(1, WINDOW // len(parts)))
    bodies = [part.body for part in parts.values()]
    body = RawRows(
        rows,
        [line for body in bodies for line in body.lines],
        ", ".join(dict.fromkeys(filter(None, (body.sheet for body in bodies)))) or None,
        bodies[0].delimiter,
        merged={line: places for body in bodies for line, places in body.merged.items()},
        uncalculated=sum((Counter(body.uncalculated) for body in bodies), Counter()),
        hidden_lines=frozenset().union(*(body.hidden_lines for body in bodies)),
        hidden_columns=frozenset().union(*(body.hidden_columns for body in bodies)),
        struck_lines=_gathered(body.struck_lines for body in bodies),
        layers=lambda: [layer for body in bodies for layer in body.layers()],
    )
    titles = [cells for part in parts.values() for cells in part.title_rows]
    headers = [cells for part in parts.values() for cells in part.above[part.titles :]]
    return SourceTable(
        with_values([*columns.values(), origin], first),
        body,
        above=(*titles, *headers),
        titles=len(titles),
        may_have_footer=any(part.may_have_footer for part in parts.values()),
        notes=tuple(dict.fromkeys(note for part in parts.values() for note in part.notes)),
        parts=parts,
    )


def _gathered(marks: Iterable[Mapping[int, Collection[int]]]) -> dict[int, list[int]]:
    """For each column, its marked lines in all the parts."""
    lines: dict[int, list[int]] = {}
    for part in marks:
        for place, own in part.items():
            lines.setdefault(place, []).extend(own)
    return lines


def _aligned(
    table: SourceTable, name: str, columns: Mapping[_Key, SourceColumn], width: int
) -> SourceTable:
    """With each column in its place among `columns`, and each row's number beside `name`."""
    own, body = _by_key(table), table.body
    for line, cells in zip(body.lines, body.rows, strict=True) if table.width else ():
        check_row(cells, line, table, Selection(pred=table.columns))
    moves = {column.index: columns[key].index for key, column in own.items()}

    def moved(cells: Cells) -> Cells:
        row: list[object] = [""] * width
        for old, new in moves.items():
            row[new] = cells[old] if old < len(cells) else ""
        return row

    def places(olds: Iterable[int]) -> set[int]:
        return {moves[old] for old in olds if old in moves}

    def lines(numbers: Iterable[int]) -> list[Line]:
        return [Line(number, name) for number in numbers]

    def moved_layers() -> list[Layer]:
        return [
            Layer(kind, moves[old], {Line(number, name): text for number, text in texts.items()})
            for kind, old, texts in body.layers()
            if old in moves
        ]

    aligned = replace(
        body,
        rows=list(map(moved, body.rows)),
        lines=lines(body.lines),
        merged=dict(zip(lines(body.merged), map(places, body.merged.values()), strict=True)),
        uncalculated={moves[old]: n for old, n in body.uncalculated.items() if old in moves},
        hidden_lines=frozenset(lines(body.hidden_lines)),
        hidden_columns=frozenset(places(body.hidden_columns)),
        struck_lines={
            moves[old]: lines(at) for old, at in body.struck_lines.items() if old in moves
        },
        layers=moved_layers,
    )
    return replace(
        table,
        columns=tuple(replace(column, index=moves[column.index]) for column in own.values()),
        body=aligned,
        above=tuple(map(moved, table.above)),
        header_line=Line(table.header_line, name),
        width=None,
    )


def _by_key(table: SourceTable) -> dict[_Key, SourceColumn]:
    """So columns that have no name, or the same one, are matched in their order."""
    seen: Counter[str] = Counter()
    columns = {}
    for column in table.columns:
        name = plain(column.name)
        columns[name, seen[name]] = column
        seen[name] += 1
    return columns


def _first_filled(rows: Iterable[Cells], count: int) -> list[Cells]:
    return list(islice((cells for cells in rows if not is_blank(cells)), count))
