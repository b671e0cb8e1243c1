"""The cases of a confusion matrix typed by hand, or of four named counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from xlconfmat.core.cases.labels import LabelRules, label_key, opposite
from xlconfmat.core.cases.roles import PRED
from xlconfmat.core.cases.table import CaseTable
from xlconfmat.core.messages import InputError, Label, Message, listed
from xlconfmat.core.metrics.matrix import Layout
from xlconfmat.core.questions import Question, Reading
from xlconfmat.readers.layout.matrix_axes import POSITIVE
from xlconfmat.readers.layout.matrix_doubts import (
    list_doubts,
    margin_doubts,
    matrix_remark_doubts,
    multiple_doubts,
    share_doubts,
    size_doubts,
)
from xlconfmat.readers.layout.matrix_margins import (
    classes_of,
    column_of_sizes,
    is_no_answer,
    with_the_rest_unanswered,
)
from xlconfmat.readers.layout.matrix_search import Block, cells_of, count_at, find_matrices
from xlconfmat.readers.layout.matrix_titles import named_cells, stated_layout
from xlconfmat.readers.layout.named_counts import CountName, Texts, find_four_counts, is_french
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.references import which_table
from xlconfmat.readers.table import FIRST_ROWS, Cells, RawRows, SourceColumn

# A matrix has a row for each class, so a longer sheet is not searched.
MAX_MATRIX_ROWS = 6_000
_TITLE_ROWS = 3
_LAYOUTS: tuple[Layout, ...] = ("truth-columns", "truth-rows")


@dataclass(frozen=True)
class FourCounts:
    grid: RawRows
    counts: Mapping[CountName, int]
    # The positive class and the other, in the language of the names.
    classes: tuple[str, str]
    lines: range
    # The other cells of its sheet.
    remarks: Texts


def is_matrix(grid: RawRows) -> bool:
    """Whether --matrix would read these rows, or say what is wrong with their matrix."""
    try:
        return bool(_lines_read(grid))
    except InputError as error:
        return error.message.code in ("matrix_total", "several_matrices")


def matrix_lines(grid: RawRows) -> range:
    """The row numbers of the matrix that --matrix would read; empty if there is none."""
    try:
        return _lines_read(grid)
    except InputError:
        return range(0)


def _lines_read(grid: RawRows) -> range:
    options = ReadOptions(layout=_LAYOUTS[0])
    matrix = choose_matrix("", [grid], options)
    if not read_matrix(matrix, options).counts:
        return range(0)
    if isinstance(matrix, FourCounts):
        return matrix.lines
    return range(matrix.header, max(matrix.left.labels) + 1)


def choose_matrix(file: str, sheets: Sequence[RawRows], options: ReadOptions) -> Block | FourCounts:
    short = [sheet for sheet in sheets if len(sheet.rows) <= MAX_MATRIX_ROWS]
    blocks = [block for sheet in short for block in find_matrices(sheet, options.classes)]
    # The same matrix is often given again as shares, or as its four counts.
    found: Sequence[Block | FourCounts] = (
        [block for block in blocks if block.holds_counts]
        or [counts for counts in map(_four_counts, short) if counts]
        or blocks[:1]
    )
    if not found:
        raise InputError(Message("matrices.no_matrix"))
    if len(names := list(dict.fromkeys(one.grid.sheet or "" for one in found))) > 1:
        raise which_table(file, names)
    if len(found) > 1:
        corners = [_corner(one) for one in found if isinstance(one, Block)]
        raise InputError(Message("matrices.several_matrices", places=listed(corners)))
    return found[0]


def read_matrix(
    matrix: Block | FourCounts, options: ReadOptions, sheets: Sequence[RawRows] = ()
) -> CaseTable:
    """The file's other `sheets` may hold remarks on it."""
    if isinstance(matrix, FourCounts):
        cases, remarks = _read_four_counts(matrix, options), matrix.remarks
    else:
        cases, remarks = _read_block(matrix, options), _around(matrix)
    if not options.has_criteria:
        return cases
    rest = [one for one in sheets if one is not matrix.grid]
    others: list[Cells] = [cells for one in rest for cells in one.rows[:FIRST_ROWS]]
    notes = (one.texts.values() for one in matrix.grid.layers() if one.kind == "note")
    others += ([text] for text in chain(*notes, [matrix.grid.sheet or ""]))
    pairs = zip(cases.truths, cases.records.one(PRED), strict=True)
    counts = dict(zip(pairs, cases.counts, strict=True))
    doubts = (
        *matrix_remark_doubts(remarks, others, counts),
        *multiple_doubts(counts),
        *list_doubts(rest),
    )
    return replace(cases, doubts=(*cases.doubts, *doubts))


def _read_block(matrix: Block, options: ReadOptions) -> CaseTable:
    top, left, left_out, unexplained = classes_of(matrix)
    for labels in (top, left):
        _refuse_repeated_label(list(labels.values()), options.case_sensitive)
    stated = stated_layout(matrix)
    if (layout := options.layout or stated) is None:
        readings = [Reading(Message(f"matrices.as_{way}"), {"layout": way}) for way in _LAYOUTS]
        raise Question(Message("matrices.matrix_layout"), readings)

    # "Test positive" is the answer "Disease present": the truth's side names the classes.
    written = (matrix.top if layout == "truth-columns" else matrix.left).written
    counts: Counter[tuple[str | None, str | None]] = Counter()
    for line, row_label in left.items():
        for column, column_label in top.items():
            in_row, in_column = _class_of(row_label, written), _class_of(column_label, written)
            pair = (in_column, in_row) if layout == "truth-columns" else (in_row, in_column)
            counts[pair] += matrix.count(line, column)

    sizes = column_of_sizes(counts)
    if sizes and options.matrix_sizes:
        counts, sizes = with_the_rest_unanswered(counts, sizes), None

    notes = [Message(f"matrices.matrix_{layout.replace('-', '_')}")]
    if stated not in (None, layout):
        notes.insert(0, Message("matrices.against_titles"))
    if left_out:
        notes.append(Message("matrices.not_classes", count=len(left_out), labels=listed(left_out)))
    positive = _positive(matrix, written)
    rules = LabelRules(positive=positive) if positive else None
    doubts = (
        *size_doubts(sizes),
        *share_doubts(_titles(matrix), counts),
        *margin_doubts(unexplained),
    )
    return replace(CaseTable.counted(counts), notes=tuple(notes), stored_rules=rules, doubts=doubts)


def _around(block: Block) -> Texts:
    own_lines, last = {block.header, *block.left.labels}, max(block.top.labels)
    return {
        line: {at: text for at, text in row.items() if line not in own_lines or at > last}
        for line, row in block.cells.items()
    }


def _titles(block: Block) -> Texts:
    """The corner and the rows just above it. A column of rates has a heading of its own."""
    last = block.label_column
    corner = {at: text for at, text in block.cells.get(block.header, {}).items() if at <= last}
    above = range(block.header - _TITLE_ROWS, block.header)
    return {line: block.cells.get(line, {}) for line in above} | {block.header: corner}


def _class_of(label: str, written: Mapping[str, str]) -> str | None:
    return None if is_no_answer(label) else written.get(label, label)


def _positive(block: Block, written: Mapping[str, str]) -> str | None:
    """The class of the cell named TP, or else a textbook's positive."""
    if true_positives := named_cells(block).get("tp"):
        return _class_of(block.top.labels[true_positives[1]], written)
    return written.get(POSITIVE)


def _refuse_repeated_label(labels: Sequence[str], case_sensitive: bool) -> None:
    seen = set()
    for label in labels:
        if (key := label_key(label, case_sensitive)) in seen:
            raise InputError(Message("matrices.matrix_repeated_label", label=Label(label)))
        seen.add(key)


def _corner(block: Block) -> str:
    return f"{SourceColumn(block.label_column, '').letter}{block.header}"


def _four_counts(grid: RawRows) -> FourCounts | None:
    cells = cells_of(grid)
    if not (found := find_four_counts(cells)):
        return None
    counts = {name: count_at(grid, cells, address) for name, (_, address) in found.items()}
    line, column = found["tp"][0]
    classes = ("positif", "négatif") if is_french(cells[line][column]) else ("positive", "negative")
    lines = [line for addresses in found.values() for line, _ in addresses]
    own = {address for addresses in found.values() for address in addresses}
    remarks = {
        line: {at: text for at, text in row.items() if (line, at) not in own}
        for line, row in cells.items()
    }
    return FourCounts(grid, counts, classes, range(min(lines), max(lines) + 1), remarks)


def _read_four_counts(found: FourCounts, options: ReadOptions) -> CaseTable:
    if options.classes and len(options.classes) != 2:
        raise InputError(Message("matrices.two_classes"))
    yes, no = options.classes or found.classes
    if options.positive and label_key(options.positive) != label_key(yes):
        # The true positives are those of the class that the user calls positive.
        yes, no = options.positive, yes if options.classes else opposite(options.positive) or no
    pairs: dict[CountName, tuple[str, str]]
    pairs = {"tp": (yes, yes), "fp": (no, yes), "fn": (yes, no), "tn": (no, no)}
    cases = CaseTable.counted({pair: found.counts[name] for name, pair in pairs.items()})
    counts = {str(name): count for name, count in found.counts.items()}
    note = Message("matrices.four_counts", positive=Label(yes), **counts)
    return replace(cases, notes=(note,), stored_rules=LabelRules(positive=yes))
