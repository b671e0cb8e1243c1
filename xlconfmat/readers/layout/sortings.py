"""The ways in which a file sorts its rows into kinds, besides their labels.

A kind is coarser than a cell: "fixed on 12/03" and "fixed on 14/03" are one, and so are the
durations on one side of a clear gap.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from xlconfmat.core.cases.labels import as_text
from xlconfmat.core.numbers import parse_number
from xlconfmat.readers.cell_values import id_texts
from xlconfmat.readers.layout.evidence import CaseRows, is_date
from xlconfmat.readers.layout.shapes import form, outline
from xlconfmat.readers.table import Cells, SourceColumn, filled_cells
from xlconfmat.readers.vocabulary import names_a_case, names_comments

Aspect = Literal["value", "format", "note", "formula", "mention", "turns"]
_Texts = Sequence[str | None]

_FEW_VALUES, _LONGEST_COMPARED = 12, 200
# Each stock phrase stands on about so many rows, at the least.
_ROWS_FOR_A_KIND = 5
# The share of their range that parts some numbers from the others.
_CLEAR_GAP = 0.5
# A shorter number may be anything as well as an id.
_SHORTEST_TELLING_NUMBER = 4
_WORD = re.compile(r"[^\W\d_]{4}")
_DIGITS = re.compile(r"\d+")
_BETWEEN_IDS = re.compile(r"""[\s,;:()\[\]"'|]+""")


class Sorting(NamedTuple):
    column: SourceColumn
    aspect: Aspect
    # For each row: what it shows, and its kind.
    texts: _Texts
    kinds: Sequence[Hashable]
    # Whether the texts are remarks or flags, unlike measures and the cases' own texts.
    is_worded: bool = False
    is_on_labels: bool = False

    @property
    def holds_remarks(self) -> bool:
        is_note = self.aspect == "note" and not self.is_on_labels
        return is_note or (self.aspect == "value" and names_comments(self.column.name))


def sortings(rows: CaseRows) -> Iterator[Sorting]:
    for column in [*rows.spare, *filter(None, [rows.selection.id])]:
        if len(set(rows.cells(column))) > 1:
            yield _by_value(rows, column)
    yield from _by_layer(rows)
    if rows.surroundings:
        yield from _by_mention(rows)


def _by_value(rows: CaseRows, column: SourceColumn) -> Sorting:
    texts = list(map(cache(as_text), rows.cells(column)))
    values = set(filter(None, texts))
    if len(values) <= _FEW_VALUES:
        return Sorting(column, "value", texts, texts, is_worded=True)
    if column.samples and all(form(text) in ("0", "0.0") for text in column.samples):
        return Sorting(column, "value", texts, list(map(_side_of_a_gap(values), texts)))
    # A comment may start with its date, as Jira's do.
    if column.samples and all(is_date(one) and not _WORD.search(one) for one in column.samples):
        return Sorting(column, "value", texts, list(map(bool, texts)))
    phrases = {text: _DIGITS.sub("0", text[:_LONGEST_COMPARED]) for text in values}
    is_stock = _ROWS_FOR_A_KIND * len(set(phrases.values())) <= len(texts)
    is_remark = 2 * texts.count(None) > len(texts) or names_comments(column.name)
    if 2 * sum(text.startswith('[{"role"') for text in column.samples) > len(column.samples):
        return Sorting(column, "turns", texts, [text and text.count('{"role"') for text in texts])
    kinds = [text and (phrases[text] if is_stock or is_remark else _build(text)) for text in texts]
    # A word among measures, such as "manual" for a score, is a remark too.
    is_flag = is_stock and (not column.varied or "0.0" in phrases.values())
    return Sorting(column, "value", texts, kinds, is_remark or is_flag)


def _side_of_a_gap(values: set[str]) -> Callable[[str | None], Hashable]:
    numbers = {text: number.value for text in values if (number := parse_number(text))}
    ordered = sorted(numbers.values())
    gap, low = max(((high - low, low) for low, high in pairwise(ordered)), default=(0, 0))
    is_clear = gap > 0 and gap > _CLEAR_GAP * (ordered[-1] - ordered[0])
    return lambda text: is_clear and numbers[text] > low if text in numbers else text


def _build(text: str) -> Hashable:
    """The length of a list, such as an agent's steps, or the outline of a name."""
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            return len(json.loads(text))
    return "words" if " " in text else outline(text)


def _by_layer(rows: CaseRows) -> Iterator[Sorting]:
    columns = {one.index: one for one in (*rows.spare, *rows.selection.used)}
    layers: dict[tuple[Aspect, int], dict[int, str]] = defaultdict(dict)
    for kind, place, texts in rows.table.body.layers():
        if place in columns and (kind != "formula" or columns[place] in rows.selection.used):
            layers[kind, place].update(texts)
    for (aspect, place), by_line in layers.items():
        shown = list(map(by_line.get, rows.lines))
        kinds = [text and _DIGITS.sub("0", text) for text in shown] if aspect == "note" else shown
        is_on_labels = columns[place] in (*rows.selection.labels, rows.results)
        yield Sorting(columns[place], aspect, shown, kinds, aspect == "note", is_on_labels)


def _by_mention(rows: CaseRows) -> Iterator[Sorting]:
    """How often the rest of the file names each case."""
    mentioned = Counter(_mentions(rows.surroundings))
    for column in rows.names:
        texts = id_texts(rows.cells(column))
        yield Sorting(column, "mention", texts, [mentioned[text or ""] for text in texts])


def _mentions(surroundings: Sequence[Cells]) -> Iterator[str]:
    """Whatever could name a case. A short number only does under a heading such as "Test ID"."""
    is_of_ids: dict[int, bool] = {}
    for cells in surroundings:
        for place, text in filled_cells(cells).items():
            if not text.isdecimal():
                is_of_ids[place] = names_a_case(text)
            for part in {text, *_BETWEEN_IDS.split(text[:_LONGEST_COMPARED])} - {""}:
                is_short = part.isdecimal() and len(part) < _SHORTEST_TELLING_NUMBER
                if not is_short or (part == text and is_of_ids.get(place)):
                    yield part
