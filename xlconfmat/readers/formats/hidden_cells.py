"""The rows and columns that a sheet hides, and the cells that it strikes through.

The sheet's XML is searched as bytes, on the one pass that `Archive.survey` makes over it.
"""

import re
from dataclasses import dataclass, field
from xml.etree import ElementTree

_LAST_COLUMN = 16_384
_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)""")
_HIDDEN_TAG = re.compile(rb"""<(?:\w+:)?(row|col)( [^<>]*?hidden=["'](?:1|true)[^<>]*)>""")
STYLED_CELL = re.compile(rb"""<(?:\w+:)?c r=["']([A-Z]+)(\d+)["'][^<>]*? s=["'](\d+)""")
_ATTRIBUTE = re.compile(rb"""(\w+)=["']([^"']*)""")


@dataclass(frozen=True)
class Hidden:
    """Columns count from 0, and lines are the row numbers that the user sees."""

    columns: set[int] = field(default_factory=set)
    lines: set[int] = field(default_factory=set)
    # The numbers of the styles that strike text through, and by column's letters, their lines.
    striking: frozenset[bytes] = frozenset()
    struck: dict[str, set[int]] = field(default_factory=dict)

    def look_in(self, xml: bytes) -> None:
        """Add what one piece of the sheet's XML hides."""
        for tag, text in _HIDDEN_TAG.findall(xml) if _HIDDEN.search(xml) else ():
            attributes = dict(_ATTRIBUTE.findall(text))
            if tag == b"col":
                last = min(int(attributes[b"max"]), _LAST_COLUMN)
                self.columns.update(range(max(int(attributes[b"min"]) - 1, 0), last))
            elif b"r" in attributes:
                self.lines.add(int(attributes[b"r"]))
        for letters, line, style in STYLED_CELL.findall(xml) if self.striking else ():
            if style in self.striking:
                self.struck.setdefault(letters.decode(), set()).add(int(line))


def striking_styles(xml: bytes) -> frozenset[bytes]:
    """From styles.xml. Most workbooks have none, and their cells are then not searched."""
    if b"strike" not in xml:
        return frozenset()
    styles = ElementTree.fromstring(xml)
    fonts = set()
    for number, font in enumerate(styles.iterfind("{*}fonts/{*}font")):
        strike = font.find("{*}strike")
        if strike is not None and strike.get("val") not in ("0", "false"):
            fonts.add(str(number))
    formats = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return frozenset(b"%d" % number for number, style in formats if style.get("fontId") in fonts)
