"""What the cells of an xlsx sheet bear besides their values: formats, notes and text boxes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from xlconfmat.readers.formats.hidden_cells import STYLED_CELL
from xlconfmat.readers.table import Layer, column_index

_ADDRESS = re.compile(r"([A-Z]{1,3})([0-9]{1,7})")
_LONGEST_NOTE = 500


def looks_of(styles_xml: bytes) -> dict[bytes, str]:
    """For each style that catches the eye, by its number: its fill and its type."""
    if not styles_xml:
        return {}
    styles = ElementTree.fromstring(styles_xml)
    fills = dict(enumerate(map(_fill, styles.iterfind("{*}fills/{*}fill"))))
    fonts = dict(enumerate(map(_font, styles.iterfind("{*}fonts/{*}font"))))
    looks = [
        f"{fills.get(int(style.get('fillId', 0)))} {fonts.get(int(style.get('fontId', 0)))}"
        for style in styles.iterfind("{*}cellXfs/{*}xf")
    ]
    return {b"%d" % number: look for number, look in enumerate(looks) if look != looks[0]}


def formats(pieces: Iterable[bytes], looks: dict[bytes, str]) -> Iterator[Layer]:
    cells = (cell for xml in (pieces if looks else ()) for cell in STYLED_CELL.findall(xml))
    found = ((name.decode(), line, looks[style]) for name, line, style in cells if style in looks)
    return _by_column("format", found)


def notes(comments_xml: bytes) -> Iterator[Layer]:
    found = []
    for note in ElementTree.fromstring(comments_xml).iterfind(".//{*}comment"):
        if address := _ADDRESS.match(note.get("ref", "")):
            text = "".join(part.text or "" for part in note.iterfind(".//{*}t"))
            found.append((address[1], address[2], " ".join(text[:_LONGEST_NOTE].split()) or "-"))
    return _by_column("note", found)


def text_boxes(drawing_xml: bytes) -> Iterator[Layer]:
    """Each as a note above the first row, since it belongs to none."""
    for box in ElementTree.fromstring(drawing_xml).iterfind(".//{*}txBody"):
        lines = ("".join(line.itertext()) for line in box.iterfind("{*}p"))
        if text := " ".join(" ".join(lines)[:_LONGEST_NOTE].split()):
            yield Layer("note", 0, {0: text})


def _by_column(
    kind: Literal["format", "note"], cells: Iterable[tuple[str, str | bytes, str]]
) -> Iterator[Layer]:
    columns: dict[str, dict[int, str]] = defaultdict(dict)
    for letters, line, text in cells:
        columns[letters][int(line)] = text
    return (Layer(kind, column_index(letters), texts) for letters, texts in columns.items())


def _fill(fill: Element) -> str:
    pattern = fill.find("{*}patternFill[@patternType='solid']")
    return "" if pattern is None else _colour(pattern.find("{*}fgColor"))


def _font(font: Element) -> str:
    weights = (font.find(f"{{*}}{tag}") for tag in ("b", "i", "u"))
    are_on = [one is not None and one.get("val") not in ("0", "false", "none") for one in weights]
    return f"{_colour(font.find('{*}color'))} {are_on}"


def _colour(colour: Element | None) -> str:
    """Nothing for the usual colour of text, however it is written."""
    values = {} if colour is None else colour.attrib
    is_black = values.get("rgb", "").endswith("000000") or values in ({"theme": "1"}, {"auto": "1"})
    return "" if is_black else " ".join(values.values())
