"""The sheets of an xlsx, xlsm, xls or ods file, as grids of values."""

import io
import warnings
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial

from python_calamine import (
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from xlconfmat.core.cases.labels import plain
from xlconfmat.core.cases.near_names import did_you_mean
from xlconfmat.core.messages import InputError, Label, Message, listed
from xlconfmat.readers.formats.archive import (
    FREE_CELLS,
    MAX_SPARE_CELLS,
    Archive,
    ExpandsTooMuch,
    Place,
    Survey,
)
from xlconfmat.readers.formats.hidden_cells import Hidden
from xlconfmat.readers.formats.input_file import InputFile
from xlconfmat.readers.table import Cells, Layer, RawRows, column_index, filled_cells

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
# What rights management leaves in an xlsx, and in an xls ([MS-OFFCRYPTO] 2.2.4 and 2.2.10).
_RIGHTS_MANAGED = [name.encode("utf-16-le") for name in ("DRMEncryptedTransform", "\tDRMContent")]
# A defined name that starts so marks a sheet of results, added by the `formulas` command.
ADDED_SHEET = "ConfmatSheet_"
_LONG_GAP = 3
_Place = tuple[int, int]
_LAST_ROW = 1_048_576
_FAILURES: dict[type, str] = dict.fromkeys(
    [ExpandsTooMuch, MemoryError], "reading.expands_too_much"
)
_FAILURES[PasswordError] = "reading.protected_file"


class Workbook:
    def __init__(self, file: InputFile) -> None:
        self.name = file.name
        with file.open() as content:
            self._data = content.read()
        self._archive: Archive | None = None
        self._surveys: dict[str, Survey] = {}
        with self._reporting():
            if self._data.startswith(b"PK"):
                self._archive = Archive(io.BytesIO(self._data), len(self._data))
                if not (self._archive.is_xlsx or self._archive.is_ods):
                    raise InputError(Message("reading.unknown_format", file=Label(self.name)))
                self._archive.check()
            elif any(stream in self._data for stream in _RIGHTS_MANAGED):
                raise InputError(Message("encryption.sensitivity_label", file=Label(self.name)))
            if (_ENCRYPTED if self._archive is None else b"encrypted-package") in self._data:
                raise PasswordError
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(self._data))
        sheets = [one for one in self._book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        names = self.defined_names
        added = {names[name].sheet for name in names if name.startswith(ADDED_SHEET)}
        sheets = [one for one in sheets if one.name not in added]
        self.sheets = [one.name for one in sheets]
        self.visible = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible]

    @property
    def creator(self) -> str | None:
        with self._reporting():
            return self._book.workbook_properties.creator

    @property
    def defined_names(self) -> dict[str, Place]:
        with self._reporting():
            return self._archive.defined_names if self._archive else {}

    def find_sheet(self, reference: str) -> str:
        """The sheet that a name, in any case, or a number from 1 stands for."""
        loose = plain(reference.strip())
        found = (
            [name for name in self.sheets if name == reference]
            or [name for name in self.sheets if plain(name.strip()) == loose]
            or [name for number, name in enumerate(self.visible, 1) if str(number) == loose]
        )
        if found:
            return found[0]
        raise InputError(
            Message(
                "reading.unknown_sheet",
                file=Label(self.name),
                name=Label(reference),
                sheets=listed(self.visible, 30),
                hint=did_you_mean(reference, self.sheets),
            )
        )

    def grid(self, sheet: str) -> RawRows:
        survey = self._survey(sheet)
        with self._reporting():
            if survey and survey.is_sparse:
                rows, lines = _without_long_gaps(self._streamed_rows(sheet))
                merged = _fill_merged(rows, lines, survey.merged)
            else:
                # calamine cannot tell the merged cells of an ods file.
                merges = not (self._archive and self._archive.is_ods)
                loaded = self._book.get_sheet_by_name(sheet, load_merged_cells=merges)
                rows = loaded.to_python(skip_empty_area=False)  # type: ignore[assignment]
                lines = list(range(1, len(rows) + 1))
                merged = _fill_merged(rows, lines, loaded.merged_cell_ranges if merges else ())
                if len(rows) > _LONG_GAP and rows[-_LONG_GAP].count("") == len(rows[-_LONG_GAP]):
                    rows, lines = _without_long_gaps(rows)
        uncalculated = survey.uncalculated if survey else {}
        by_line = dict(zip(lines, rows, strict=True)) if uncalculated else {}
        for column, places in uncalculated.items():
            for cells in (by_line.get(place + 1, []) for place in places):
                if column < len(cells):
                    cells[column] = ""
        counts = {column: len(places) for column, places in uncalculated.items()}
        hidden = survey.hidden if survey else Hidden()
        return RawRows(
            rows,
            lines,
            sheet,
            merged=merged,
            uncalculated=counts,
            hidden_lines=frozenset(hidden.lines),
            hidden_columns=frozenset(hidden.columns),
            struck_lines={column_index(name): struck for name, struck in hidden.struck.items()},
            layers=cache(partial(self._layers, sheet)),
        )

    def remarks_besides(self, chosen: Collection[str]) -> list[Cells]:
        """The lines of text on its other short sheets. Their tables may be other tests."""
        if not (self._archive and self._archive.is_xlsx):
            return []
        others = (name for name in self.visible if name not in chosen)
        with self._reporting():
            short = list(filter(self._archive.is_short, others))
        rows = (
            list(filled_cells(cells).values()) for name in short for cells in self.grid(name).rows
        )
        return [texts for texts in rows if len(texts) <= 2 and " ".join(texts).count(" ") > 2]

    def _layers(self, sheet: str) -> list[Layer]:
        if not (self._archive and (survey := self._survey(sheet))):
            return []
        formulas = (
            Layer("formula", column, {row + 1: "=" for row in rows})
            for column, rows in survey.calculated.items()
        )
        with self._reporting():
            return [*self._archive.formats_and_notes(sheet), *formulas]

    def _survey(self, sheet: str) -> Survey | None:
        if self._archive and self._archive.is_xlsx and sheet not in self._surveys:
            with self._reporting():
                self._surveys[sheet] = self._archive.survey(sheet)
        return self._surveys.get(sheet)

    def _streamed_rows(self, sheet: str) -> Iterator[Cells]:
        """Slower than calamine, but a cell at XFD1048576 costs no more than another."""
        from openpyxl import load_workbook

        with warnings.catch_warnings(action="ignore"):
            source = load_workbook(io.BytesIO(self._data), read_only=True, data_only=True)[sheet]
            source.reset_dimensions()
            spare = MAX_SPARE_CELLS
            for line, cells in enumerate(source.iter_rows(values_only=True), 1):
                spare -= cells.count(None)
                if spare < 0 or line > _LAST_ROW:
                    raise ExpandsTooMuch
                yield ["" if cell is None else cell for cell in cells] if cells else ()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (InputError, KeyboardInterrupt, SystemExit):
            raise
        # A damaged file can fail anywhere in three libraries, and a Rust panic is no Exception.
        except BaseException as error:
            key = _FAILURES.get(type(error), "reading.damaged_file")
            raise InputError(Message(key, file=Label(self.name))) from error


def _fill_merged(
    rows: list[list[object]], lines: list[int], ranges: Iterable[tuple[_Place, _Place]]
) -> dict[int, set[int]]:
    """A label merged down several rows belongs to each. Returns the cells that were filled."""
    merged = defaultdict(set)
    spare = FREE_CELLS + sum(map(len, rows))
    for (top, column), (bottom, _) in ranges:
        first, end = bisect_left(lines, top + 1), bisect_right(lines, bottom + 1)
        if first >= end or column >= len(rows[first]):
            continue
        if (spare := spare - (end - first)) < 0:
            raise ExpandsTooMuch
        for line, cells in zip(lines[first + 1 : end], rows[first + 1 : end], strict=True):
            cells += [""] * (column + 1 - len(cells))
            cells[column] = rows[first][column]
            merged[line].add(column)
    return merged


def _without_long_gaps(rows: Iterable[Cells]) -> tuple[list[list[object]], list[int]]:
    kept, lines, gap = [], [], 0
    for line, cells in enumerate(rows, 1):
        gap = gap + 1 if cells.count("") == len(cells) else 0
        if gap <= _LONG_GAP:
            kept.append(list(cells))
            lines.append(line)
    return kept, lines
