"""A look inside a zipped workbook, for what calamine does not tell or would not survive."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from xlconfmat.readers.formats import cell_layers
from xlconfmat.readers.formats.hidden_cells import Hidden, striking_styles
from xlconfmat.readers.formats.input_file import BLOCK
from xlconfmat.readers.table import Layer, column_index

# Real workbooks expand 5 to 30 times. Any workbook may expand to the first of these sizes.
_FREE_BYTES = 50_000_000
_MAX_EXPANSION = 100
_MAX_BYTES = 2_000_000_000
# calamine holds every cell of the rectangle around a sheet's content, at 32 bytes each.
FREE_CELLS = 200_000
MAX_SPARE_CELLS = 3_000_000
_MAX_EMPTINESS = 20
_MAX_TEXT_BYTES = 400_000_000
_LONG_TEXT, _SHORT_SHEET_BYTES = 500, 8_000
_SHARED_TEXTS = "xl/sharedstrings.xml"
_STYLES = "xl/styles.xml"
_LINKED_LAYERS = {"comments": cell_layers.notes, "drawing": cell_layers.text_boxes}

_REFERENCE = re.compile(r"(.+)!\$?([A-Z]{1,3})\$?([1-9][0-9]{0,6})(?::\$?([A-Z]{1,3}))?")
_COLUMN = re.compile(rb""" r=["']([A-Z]{1,3})""")
_ROW = re.compile(rb""" r=["'][A-Z]*([0-9]{1,9})""")
_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*?(?:/>|>[^<]*</(?:\w+:)?f>)\s*"
    rb"(?:<(?:\w+:)?v>([^<]*)|(<(?:\w+:)?(?:v ?/|is)>))?"
)
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})([0-9]{1,7}):([A-Z]{1,3})([0-9]{1,7})""")
_SHARED_TEXT = re.compile(rb't="s"[^<>]*>\s*<(?:\w+:)?v>([0-9]{1,9})<')
_ODS_TAG = re.compile(rb"<(table:(?:covered-)?table(?:-row|-cell)?|text:s)(\s[^<>]*)?/?>")
_ODS_REPEATS = re.compile(rb'(?:-repeated|text:c)="([0-9]{1,18})"')


class ExpandsTooMuch(Exception):
    pass


class Place(NamedTuple):
    """The first row of a named range, counted from 0."""

    sheet: str
    row: int
    column: int
    last_column: int


@dataclass(frozen=True)
class Survey:
    # Whether a few far cells make the sheet's rectangle far larger than its content.
    is_sparse: bool
    # For each column, the rows (from 0) whose formula has no result stored.
    uncalculated: dict[int, list[int]]
    # The first and the last (row, column) of each merged range, from 0.
    merged: list[tuple[tuple[int, int], tuple[int, int]]]
    hidden: Hidden
    # For each column, the rows (from 0) whose formula has one.
    calculated: dict[int, list[int]]


def most_expanded(size: int) -> int:
    """The bytes to which a workbook of `size` bytes may expand."""
    return min(_MAX_BYTES, max(_FREE_BYTES, _MAX_EXPANSION * size))


class Archive:
    """An xlsx, xlsm or ods file. Opening it checks that it can be loaded within bounds."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._zip = ZipFile(file)
        parts = self._zip.infolist()
        # Pictures and macros are never unpacked.
        expanded = sum(
            part.file_size for part in parts if part.filename.endswith((".xml", ".rels"))
        )
        if expanded > most_expanded(size):
            raise ExpandsTooMuch
        self._names = {part.filename.replace("\\", "/").lower(): part for part in parts}
        self._long_texts: dict[bytes, int] = {}
        self.is_xlsx = "xl/workbook.xml" in self._names
        self.is_ods = "content.xml" in self._names

    def check(self) -> None:
        """Look at what calamine unpacks as soon as it opens the file."""
        if self.is_ods:
            self._check_repeats()
        # zipfile stops at a part's declared size and then finds it damaged; calamine reads on.
        for name in self._names:
            if name == _SHARED_TEXTS:
                self._long_texts = self._measure_texts(self._read(name))
            elif name.endswith((".xml", ".rels")) and not re.search("worksheets/|^content", name):
                self._read(name)

    @cached_property
    def defined_names(self) -> dict[str, Place]:
        found = {}
        for name in self._book.iterfind(".//{*}definedName") if self.is_xlsx else ():
            if cells := _REFERENCE.match(name.text or ""):
                quoted, first, row, last = cells.groups()
                sheet = quoted[1:-1].replace("''", "'") if quoted[0] == "'" else quoted
                columns = column_index(first), column_index(last or first)
                found[name.get("name", "")] = Place(sheet, int(row) - 1, *columns)
        return found

    def survey(self, sheet: str) -> Survey:
        letters: set[bytes] = set()
        merged = []
        cells = height = text_bytes = 0
        formulas: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        hidden = Hidden(striking=self._striking_styles)
        for xml in self._pieces(self._sheet_parts[sheet]):
            hidden.look_in(xml)
            found = _COLUMN.findall(xml)
            cells += len(found)
            letters.update(found)
            # Rows come in order, so the last address of a piece is its lowest.
            last = _ROW.findall(xml, max(0, xml.rfind(b" r=")))
            height = max([height, *map(int, last)])
            if self._long_texts:
                text_bytes += sum(self._long_texts.get(n, 0) for n in _SHARED_TEXT.findall(xml))
            for left, top, right, bottom in _MERGED.findall(xml) if b"mergeCell" in xml else ():
                first, last_column = column_index(left.decode()), column_index(right.decode())
                merged.append(((int(top) - 1, first), (int(bottom) - 1, last_column)))
            for result, column, row in _formulas(xml):
                formulas[result][column].append(row)
        if text_bytes > _MAX_TEXT_BYTES:
            raise ExpandsTooMuch
        # XlsxWriter stores 0 for every formula, and asks for a calculation on loading.
        blank, recalculates = formulas["none"], self._book.find("{*}calcPr[@fullCalcOnLoad]")
        if not formulas["stored"] and recalculates is not None:
            for column, rows in formulas["zero"].items():
                blank[column] += rows
        area = height * (1 + max((column_index(name.decode()) for name in letters), default=0))
        is_sparse = area > max(FREE_CELLS, _MAX_EMPTINESS * cells)
        return Survey(is_sparse, dict(blank), merged, hidden, dict(formulas["stored"]))

    def is_short(self, sheet: str) -> bool:
        """Known without reading it."""
        return self._names[self._sheet_parts[sheet].lower()].file_size < _SHORT_SHEET_BYTES

    def formats_and_notes(self, sheet: str) -> Iterator[Layer]:
        looks = cell_layers.looks_of(self._styles)
        yield from cell_layers.formats(self._pieces(self._sheet_parts[sheet]), looks)
        folder, name = posixpath.split(self._sheet_parts[sheet].lower())
        links = f"{folder}/_rels/{name}.rels"
        for link in ElementTree.fromstring(self._read(links)) if links in self._names else ():
            part = _linked_part(folder, link.get("Target", "").lower())
            read = _LINKED_LAYERS.get(link.get("Type", "").rpartition("/")[2])
            if read and part in self._names:
                yield from read(self._read(part))

    @cached_property
    def _styles(self) -> bytes:
        return self._read(_STYLES) if _STYLES in self._names else b""

    @cached_property
    def _striking_styles(self) -> frozenset[bytes]:
        return striking_styles(self._styles)

    @cached_property
    def _book(self) -> ElementTree.Element:
        return ElementTree.fromstring(self._read("xl/workbook.xml"))

    @cached_property
    def _sheet_parts(self) -> dict[str, str]:
        links = ElementTree.fromstring(self._read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        return {
            sheet.get("name", ""): _linked_part("xl", targets[link])
            for sheet in self._book.iterfind(".//{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and link in targets
        }

    @staticmethod
    def _measure_texts(xml: bytes) -> dict[bytes, int]:
        """The size of each long shared text, which calamine copies into every cell that uses it."""
        end = re.search(rb"</(?:\w+:)?si>", xml)
        sizes = list(map(len, xml.replace(b"<si/>", end[0]).split(end[0]))) if end else [0]
        if max(sizes) <= _LONG_TEXT:
            return {}
        return {b"%d" % index: size for index, size in enumerate(sizes) if size > _LONG_TEXT}

    def _read(self, name: str) -> bytes:
        part = self._names[name]
        with self._zip.open(part) as file:
            return file.read(part.file_size + 1)

    def _pieces(self, name: str) -> Iterator[bytes]:
        """A part's XML, a few whole rows at a time."""
        rest = b""
        with self._zip.open(self._names[name.lower()]) as part:
            while block := part.read(4 * BLOCK):
                rows, end, rest = (rest + block).rpartition(b"row>")
                if not end:
                    rows, rest = rest, b""
                yield rows + end
        yield rest

    def _check_repeats(self) -> None:
        """An ods file can say "this cell, a million times" in a few bytes."""
        written = areas = text_bytes = row = column = height = width = 0
        rows = copies = 1
        for xml in self._pieces("content.xml"):
            end = 0
            for tag in _ODS_TAG.finditer(xml):
                text_bytes += (tag.start() - end) * copies
                end, attributes = tag.end(), tag[2] or b""
                times = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
                if tag[1] == b"table:table":
                    areas, row, height, width = areas + height * width, 0, 0, 0
                elif tag[1] == b"table:table-row":
                    row, rows, column, copies = row + times, times, 0, 1
                elif tag[1] == b"text:s":
                    text_bytes += times * copies
                else:
                    column, copies = column + times, 1
                    if b"value" in attributes or b"formula" in attributes:
                        written, copies = written + 1, rows * times
                        height, width = row, max(width, column)
        too_wide = areas + height * width > max(MAX_SPARE_CELLS, _MAX_EMPTINESS * written)
        if too_wide or text_bytes > _MAX_TEXT_BYTES:
            raise ExpandsTooMuch


def _linked_part(folder: str, target: str) -> str:
    """A link's target is relative to its part's folder, unless it starts with a slash."""
    return posixpath.normpath(posixpath.join("/", folder, target))[1:]


def _formulas(xml: bytes) -> Iterator[tuple[str, int, int]]:
    """For each formula: its result ("stored", "zero" or "none"), its column and its row."""
    for cell in _FORMULA.finditer(xml) if b"f>" in xml or b'"shared"' in xml else ():
        if address := re.search(rb'\br="([A-Z]{1,3})([0-9]{1,9})"', cell[1]):
            has_value = cell[2] is not None or cell[3] is not None
            is_stored = cell[2] or (has_value and re.search(rb't="(str|inlineStr)"', cell[1]))
            result = "zero" if cell[2] == b"0" else "stored" if is_stored else "none"
            yield result, column_index(address[1].decode()), int(address[2]) - 1
