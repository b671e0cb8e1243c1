"""Which rows and columns of a typed matrix are classes. Totals are found by their arithmetic."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from xlconfmat.core.cases.labels import label_key, plain
from xlconfmat.core.messages import InputError, Label, Message
from xlconfmat.readers.layout.matrix_axes import Axis
from xlconfmat.readers.layout.matrix_search import Block
from xlconfmat.readers.vocabulary import is_summary, is_total

# Each row of a matrix, or each column, by its place: its counts, with None for what is no count.
_Lines: TypeAlias = dict[int, dict[int, int | None]]
_Pair: TypeAlias = tuple[str | None, str | None]

# With more one-sided lines than this, they are classes, and some will look restated by chance.
_MOST_MARGINS = 4
_NEAR_ROWS = 3
_NO_ANSWER = re.compile(r"\(?(?:no answer|unanswered|sans reponse)\)?|\((?:blank|vide)\)")


class Classes(NamedTuple):
    """The labels of the columns and of the rows, by their places."""

    top: dict[int, str]
    left: dict[int, str]
    # Lines of whole numbers that could have been classes: they follow the totals, as the areas of
    # a map's classes do, or they restate each class's result.
    left_out: list[str]
    # Lines that are not counted and that the others do not explain: they may hold more cases.
    unexplained: list[str]


class _WrongSum(NamedTuple):
    place: int
    given: int
    added: int


def is_no_answer(label: str) -> bool:
    return bool(_NO_ANSWER.fullmatch(plain(label)))


def classes_of(block: Block) -> Classes:
    top, left = block.top, block.left
    rows: _Lines = {
        line: {column: block.count_or_none(line, column) for column in top.labels}
        for line in left.labels
    }
    columns: _Lines = {column: {line: rows[line][column] for line in rows} for column in top.labels}
    columns, rows = _without_rates(columns, top, left), _without_rates(rows, left, top)

    left_out, unexplained = [], []
    for lines, axis, other in ((columns, top, left), (rows, left, top)):
        restated = _restated(lines, axis, other)
        for place in sorted({*restated, *_after_totals(lines, axis, other)}):
            left_out.append(axis.labels[place])
            is_copy = list(lines.values()).count(lines[place]) > 1
            if place not in restated and not is_copy and any(lines[place].values()):
                unexplained.append(axis.labels[place])
            del lines[place]

    margin_columns, margin_rows = _margins(columns, rows, top), _margins(rows, columns, left)
    total_columns = _checked(margin_columns, top, margin_rows, left)
    total_rows = _checked(margin_rows, left, margin_columns, top)
    return Classes(
        {place: top.labels[place] for place in columns if place not in total_columns},
        {place: left.labels[place] for place in rows if place not in total_rows},
        left_out,
        [*unexplained, *_stray_rows(block, rows), *_stray_columns(block)],
    )


def _stray_rows(block: Block, rows: _Lines) -> list[str]:
    """Counts under the matrix, past an empty row, that are not its totals or its rates again."""
    columns = block.top.shared_with(block.left)
    own = [[line[column] or 0 for column in columns] for line in rows.values()]
    sums = [sum(counts) for counts in zip(*own, strict=True)]
    last, labels = max(block.left.labels), []
    for line in range(last + 1, last + 1 + _NEAR_ROWS):
        texts = block.cells.get(line, {})
        label = texts.get(block.label_column)
        if (
            not label
            or is_summary(label)
            or not all(texts.get(at, "").isdecimal() for at in columns)
        ):
            continue
        counts = [block.count_or_none(line, column) or 0 for column in columns]
        if any(counts) and counts not in (sums, *own):
            labels.append(label)
    return labels


def _stray_columns(block: Block) -> list[str]:
    """Counts beside the matrix, past an empty column, that do not restate each class's result."""
    top, left = block.top, block.left
    lines = [line for line in left.shared_with(top) if not is_total(left.labels[line])]
    last, labels = max(top.labels), []
    for column in range(last + 1, last + 1 + _NEAR_ROWS):
        label = block.cells.get(block.header, {}).get(column)
        texts = [block.cells[line].get(column, "0") for line in lines]
        if not label or is_summary(label) or not all(map(str.isdecimal, texts)):
            continue
        places = [*(at for at in top.shared_with(left) if not is_total(top.labels[at])), column]
        columns = {at: {line: block.count_or_none(line, at) for line in lines} for at in places}
        wider = Axis({at: top.labels.get(at, label) for at in places})
        sums = [sum(columns[at][line] or 0 for at in places[:-1]) for line in lines]
        counts = list(columns[column].values())
        if any(counts) and counts != sums and column not in _restated(columns, wider, left):
            labels.append(label)
    return labels


def _without_rates(lines: _Lines, axis: Axis, other: Axis) -> _Lines:
    """A rate is a line that only one side has, and that holds shares or is named as a figure."""
    shared, across = set(axis.shared_with(other)), other.shared_with(axis)

    def is_rate(place: int) -> bool:
        label = axis.labels[place]
        is_named = is_summary(label) and not is_total(label)
        return is_named or any(lines[place][cell] is None for cell in across)

    return {place: line for place, line in lines.items() if place in shared or not is_rate(place)}


def _restated(lines: _Lines, axis: Axis, other: Axis) -> list[int]:
    """The lines that only one side has, with each class's right answers, mistakes or percentage."""
    shared, across = axis.shared_with(other), other.shared_with(axis)
    one_sided = [place for place in lines.keys() - shared if not is_no_answer(axis.labels[place])]
    if not 0 < len(one_sided) <= _MOST_MARGINS:
        return []
    own = {label_key(axis.labels[place]): place for place in shared}
    classes = [place for place in shared if not is_total(axis.labels[place])]
    across = [cell for cell in across if not is_total(other.labels[cell])]
    rights, wrongs, percentages = [], [], []
    for cell in across:
        total = sum(lines[place][cell] or 0 for place in classes)
        right = lines[own[label_key(other.labels[cell])]][cell] or 0
        rights.append(right)
        wrongs.append(total - right)
        percentages.append(round(100 * right / (total or 1)))
    results = [values for values in (rights, wrongs, percentages) if any(values)]
    return [place for place in one_sided if [lines[place][cell] for cell in across] in results]


def _after_totals(lines: _Lines, axis: Axis, other: Axis) -> list[int]:
    """The lines that only one side has, past the one that adds up those before it."""
    shared, across = set(axis.shared_with(other)), other.shared_with(axis)
    places = sorted(lines)
    sums = [0] * len(across)
    for index, place in enumerate(places):
        values = [lines[place][cell] or 0 for cell in across]
        if index >= 2 and (is_total(axis.labels[place]) or (values == sums and any(sums))):
            later = [one for one in places[index + 1 :] if one not in shared]
            return [one for one in later if not is_no_answer(axis.labels[one])]
        sums = [total + value for total, value in zip(sums, values, strict=True)]
    return []


def _margins(lines: _Lines, across: Iterable[int], axis: Axis) -> dict[int, list[_WrongSum]]:
    """The lines that add up the others, each with its cells that fail to."""
    # A total may stand before the unanswered cases, and leave them out.
    while len(lines) > 2 and is_no_answer(axis.labels[max(lines)]):
        lines = {place: line for place, line in lines.items() if place != max(lines)}
    if len(lines) <= 2:
        return {}
    totals = {cell: sum(line[cell] or 0 for line in lines.values()) for cell in across}
    found, last = {}, max(lines)
    for place, line in lines.items():
        given = {cell: count for cell in totals if (count := line[cell])}
        faults = [
            _WrongSum(cell, count, totals[cell] - count)
            for cell, count in given.items()
            if 2 * count != totals[cell]
        ]
        mostly_adds_up = len(given) > 1 and 2 * len(faults) < len(given)
        if mostly_adds_up or (place == last and is_total(axis.labels[place])):
            found[place] = faults
    return found


def _checked(
    margins: dict[int, list[_WrongSum]], axis: Axis, other_margins: Iterable[int], other: Axis
) -> set[int]:
    """The true margins. A class's row may add up by chance, but hardly its column as well."""
    classes = {label_key(other.labels[place]) for place in other.labels.keys() - other_margins}
    true_margins = {place for place in margins if label_key(axis.labels[place]) not in classes}
    for place in sorted(true_margins):
        for fault in margins[place]:
            label = Label(other.labels[fault.place])
            raise InputError(
                Message("matrices.matrix_total", label=label, given=fault.given, sum=fault.added)
            )
    return true_margins


def column_of_sizes(counts: Counter[_Pair]) -> str | None:
    """An answer that is no class and is at least all the others of each class, as "Sent" is."""
    truths, totals = {truth for truth, _ in counts}, Counter[str | None]()
    for (truth, _), count in counts.items():
        totals[truth] += count
    others = sorted({answer for _, answer in counts if answer and answer not in truths})
    sizes = (one for one in others if all(2 * counts[at, one] >= totals[at] for at in truths))
    return next(sizes, None)


def with_the_rest_unanswered(counts: Counter[_Pair], sizes: str) -> Counter[_Pair]:
    answered = Counter({pair: count for pair, count in counts.items() if pair[1] != sizes})
    for truth in dict.fromkeys(truth for truth, _ in counts):
        listed = sum(count for (own, _), count in answered.items() if own == truth)
        answered[truth, None] += counts[truth, sizes] - listed
    return answered
