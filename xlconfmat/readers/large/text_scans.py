"""A large CSV file: DuckDB reads it in place if it is plain, and a copy of it if it is not."""

import io
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import accumulate, islice
from pathlib import Path

from xlconfmat.core.messages import InputError
from xlconfmat.readers.formats.database import Database, Meter, Unscannable, literal
from xlconfmat.readers.formats.delimited import split_rows, without_declaration
from xlconfmat.readers.formats.input_file import BLOCK, InputFile
from xlconfmat.readers.large.scans import Numbering, Scan, any_filled, read_csv, rewritten
from xlconfmat.readers.layout import extent
from xlconfmat.readers.layout.quotes import check_row
from xlconfmat.readers.selection import Selection
from xlconfmat.readers.table import Cells, SourceTable

_TAIL_BYTES = BLOCK // 16
# Up to this place, numbering rows one by one is quicker than counting the file's line ends.
_NEAR = 200_000
_MOST_TRIED = 50


class LargeText:
    def __init__(self, file: InputFile, table: SourceTable, selection: Selection) -> None:
        self._file, self._table, self._selection = file, table, selection
        self._split = partial(split_rows, quotes=table.body.quotes)
        self._delimiter = table.body.delimiter or ","
        self._first_line, self._width = table.body.lines[0], table.width or 1
        # The body alone, in UTF-8, is the bytes of `_path` from `_start` on.
        self._path, self._start = file.path, 0

    def scans(self, database: Database) -> Iterator[Scan]:
        self._locate_body(database)
        footer = self._cut_footer(database)
        width, selection = self._width, self._selection
        # DuckDB does not see quotes as such after spaces.
        spaced = re.escape(self._delimiter.encode()) + rb' +"|\n +"'
        with self._path.open("rb") as file:
            is_spaced = b' "' in (head := file.read(BLOCK)) and re.search(spaced, b"\n" + head)
        is_plain = not is_spaced and self._delimiter != " " and self._table.body.quotes is not False
        if is_plain and all(column.index < width for column in selection.used):
            sql = read_csv(self._path, range(width), self._delimiter, header=self._start > 0)
            check = partial(self._check_line_breaks, sql, database)
            yield Scan(sql, any_filled(range(width)), self._lines, footer, True, check)
        database.meter.begin(0.8)
        yield replace(rewritten(self._rows(database.meter), selection, database), footer=footer)

    def _check_line_breaks(self, sql: str, database: Database, length: int) -> None:
        """A cell that holds a line break and a row's worth of separators may hold other rows."""
        if self._table.body.quotes or not self._file.has_quotes() or self._line_count == length:
            return
        mark = literal(self._delimiter)
        cells = (
            f"(contains(c{n}, chr(10)) AND len(string_split(c{n}, {mark})) >= {self._width})"
            for n in range(self._width)
        )
        if database.rows(f"SELECT 1 FROM {sql} WHERE {' OR '.join(cells)} LIMIT 1"):
            raise Unscannable

    def _locate_body(self, database: Database) -> None:
        with self._file.text() as text:
            declared, lines = without_declaration(text)
            if self._first_line > 1:
                list(islice(self._split(lines, self._delimiter), self._first_line - 1))
            first = self._file.head.partition(b"\n")[0]
            has_plain_header = (
                self._first_line == 2
                and len(self._table.above) == 1
                and not declared
                and b"\r" not in first[:-1]
                and not any("\n" in str(name) for name in self._table.above[0])
            )
            if self._file.encoding == "utf-8-sig" and has_plain_header:
                self._start = len(first) + 1
                return
            database.meter.begin(0.3)
            size = self._path.stat().st_size
            self._path = database.scratch.new_file()
            with self._path.open("w", encoding="utf-8", newline="") as copy:
                # The line that was read to look for "sep=" may still be waiting.
                copy.write(next(lines, ""))
                while block := text.read(BLOCK):
                    copy.write(block)
                    database.meter.advance(text.buffer.tell() / size)

    def _cut_footer(self, database: Database) -> extent.Footer:
        start, rows, starts, ending = self._last_rows()
        tail = rows[-extent.TAIL :]
        head = rows[: -extent.TAIL][: extent.TAIL] if start == self._start else self._head(start)
        is_whole = start == self._start and len(rows) <= 2 * extent.TAIL
        footer = extent.find_footer(tail, head, self._selection, is_whole)
        if footer.length:
            self._truncate(starts[-1 - footer.length], database.scratch.new_file())
            from xlconfmat.readers.layout.remarks import footer_doubts

            footer = replace(
                footer, doubts=(*footer.doubts, *footer_doubts(tail[-footer.length :]))
            )
        elif tail and not {*ending} & {*b"\r\n"}:
            # The separators that were passed over as padding are cells of the last row.
            last = tail[-1] + [""] * ending.count(self._delimiter.encode())
            extent.check_ending([*tail[:-1], last], self._width)
        return footer

    def _last_rows(self) -> tuple[int, list[list[str]], list[int], bytes]:
        """Where the tail starts, its rows, where each of them starts, and the padding after it."""
        end = self._end(b" \t\r\n" + self._delimiter.encode())
        start = max(self._start, end - _TAIL_BYTES)
        with self._path.open("rb") as file:
            file.seek(start)
            lines = file.read(end - start).splitlines(keepends=True)
            ending = file.read(BLOCK)
        # A line may be the middle of a quoted cell: the right start is one that splits to the end.
        for skipped in range(1, _MOST_TRIED) if start > self._start else [0]:
            rows, starts = self._split_lines(lines[skipped:], end)
            if rows and (not skipped or len(rows[0]) == self._width):
                break
        return start, rows, starts, ending

    def _split_lines(self, lines: list[bytes], end: int) -> tuple[list[list[str]], list[int]]:
        starts, rows = [end - sum(map(len, lines))], []
        read = starts[0]

        def decoded() -> Iterator[str]:
            nonlocal read
            for line in lines:
                read += len(line)
                yield line.decode("utf-8", "replace")

        try:
            for cells in self._split(decoded(), self._delimiter):
                rows.append(cells)
                starts.append(read)
        except InputError:
            # The whole reading will meet this quote too, and knows its row number.
            rows = []
        return rows, starts

    def _head(self, end: int) -> Sequence[Cells]:
        """The first rows, short of any that could reach the byte `end`."""
        rows = self._table.body.rows[: extent.TAIL]
        ends = accumulate(sum(1 + len(str(cell)) for cell in cells) for cells in rows)
        return [cells for cells, row_end in zip(rows, ends, strict=True) if row_end < end]

    def _end(self, padding: bytes) -> int:
        """Where the content stops: Excel may add a million rows of separators after it."""
        with self._path.open("rb") as file:
            end = file.seek(0, io.SEEK_END)
            while end > self._start:
                start = file.seek(max(self._start, end - BLOCK))
                if content := file.read(end - start).rstrip(padding):
                    return start + len(content)
                end = start
        return end

    def _truncate(self, end: int, new_path: Path) -> None:
        if self._path == self._file.path:
            self._path = shutil.copyfile(self._path, new_path)
        with self._path.open("r+b") as file:
            file.truncate(end)

    def _rows(self, meter: Meter | None = None) -> Iterator[tuple[int, list[str]]]:
        size = max(1, self._path.stat().st_size)
        with self._file.decoding(), self._path.open("rb") as file:
            file.seek(self._start)
            with io.TextIOWrapper(file, "utf-8", newline="") as text:
                rows = self._split(text, self._delimiter, self._first_line)
                for line, cells in enumerate(rows, self._first_line):
                    check_row(cells, line, self._table, self._selection)
                    yield line, cells
                    if meter and not line % 50_000:
                        meter.advance(file.tell() / size)

    def _lines(self, places: Sequence[int], length: int) -> list[int]:
        """DuckDB skips empty lines without counting them."""
        last = max(places, default=0)
        is_counted = last > _NEAR or length < 50 * _NEAR
        if self._starts_plainly(last) or (is_counted and self._line_count == length):
            return [self._first_line + place for place in places]
        numbering = Numbering()
        for line in islice((line for line, cells in self._rows() if cells), last + 1):
            numbering.append(line)
        return numbering.lines(places)

    def _starts_plainly(self, last: int) -> bool:
        """Whether each row up to this near one surely takes one line, with none between them."""
        if last > _NEAR:
            return False
        with self._path.open("rb") as file:
            file.seek(self._start)
            start = b"".join([b"\n", *islice(file, last + 1)]).replace(b"\r\n", b"\n")
        return not any(sign in start for sign in (b'"', b"\r", b"\n\n"))

    @cached_property
    def _line_count(self) -> int:
        blank_end = self._end(b"\r\n")
        with self._path.open("rb") as file:
            file.seek(blank_end)
            trailing = file.read().count(b"\n")
            file.seek(self._start)
            blocks = iter(partial(file.read, BLOCK), b"")
            return sum(block.count(b"\n") for block in blocks) - trailing + 1
