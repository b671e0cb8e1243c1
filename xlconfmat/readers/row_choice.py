"""What the user says of some rows: which to keep, which broke down, which repeat the one above."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, compress
from typing import TypeAlias

from xlconfmat.core.cases.labels import as_text, label_key, natural_order
from xlconfmat.core.cases.near_names import did_you_mean
from xlconfmat.core.cases.recoding import is_ditto_mark
from xlconfmat.core.cases.roles import ABSENT, FAILED_IF, PRED, TRUTH, WHERE
from xlconfmat.core.cases.table import CaseTable, Columns, Rows
from xlconfmat.core.messages import InputError, Label, LeftOut, Listing, Message, listed
from xlconfmat.core.notes import rows_message
from xlconfmat.core.questions import Question
from xlconfmat.readers.references import find_column
from xlconfmat.readers.table import Cells, SourceColumn, is_blank, text_at
from xlconfmat.readers.vocabulary import words

# Some values of each column. --where needs one of them in every column, and --failed-if in any.
Conditions: TypeAlias = Mapping[SourceColumn, Sequence[str]]
# For --failed-if, at the end of a value: whatever follows. Alone, it is any filled cell.
ANY_VALUE = "*"


def conditions(columns: Sequence[SourceColumn], where: Iterable[tuple[str, str]]) -> Conditions:
    found: dict[SourceColumn, list[str]] = {}
    for name, value in where:
        found.setdefault(find_column(columns, name, "where"), []).append(value)
    return found


def meets(cells: Sequence[object], values: Iterable[str]) -> list[bool]:
    """Whether each cell holds one of the values, as the same label would be spelled."""
    wanted = {label_key(as_text(value) or "") for value in values}
    verdicts = {cell: label_key(as_text(cell) or "") in wanted for cell in set(cells)}
    return list(map(verdicts.__getitem__, cells))


def wanted_records(records: Columns, wanted: Conditions) -> list[bool]:
    """A value that no row has is a slip, and would leave part of the test out unseen."""
    by_place = {column.place: cells for column, cells in records.items() if column.role == WHERE}
    for column, values in wanted.items():
        for value in values:
            if not any(meets(by_place[column.index], [value])):
                found = sorted(
                    filter(None, {*map(as_text, by_place[column.index])}), key=natural_order
                )
                names = {"column": Label(column.title), "value": Label(value)}
                hint = did_you_mean(value, found[:1000])
                raise InputError(
                    Message("doubts.no_such_value", **names, values=listed(found, 12), hint=hint)
                )
    tests = (meets(by_place[column.index], values) for column, values in wanted.items())
    return list(map(all, zip(*tests, strict=True)))


def left_out_note(count: int, lines: Sequence[int], wanted: Conditions) -> list[Message]:
    kept = tuple(
        Message("doubts.condition", column=Label(column.title), values=listed(values))
        for column, values in wanted.items()
    )
    note = LeftOut(
        "doubts.not_where", count=count, kept=Listing(kept), rows=rows_message(lines, count)
    )
    return [note] if count else []


def keep_where(table: CaseTable, wanted: Conditions) -> CaseTable:
    """The table without the other rows, which a note counts."""
    if not wanted:
        return table
    is_kept = wanted_records(table.records, wanted)
    new_number = [total - 1 for total in accumulate(is_kept)]

    def kept(rows: Rows) -> Rows:
        places = [place for place, record in enumerate(rows.record) if is_kept[record]]
        record = [new_number[rows.record[place]] for place in places]
        return Rows(record, [rows.line[place] for place in places], rows.columns.picked(places))

    every_row = table.every_row
    if every_row is not None:
        import numpy as np

        places = np.flatnonzero(np.array(is_kept, bool)[every_row.record])
        record = np.array(new_number, np.intp)[every_row.record[places]]
        every_row = Rows(record, columns=every_row.columns.picked(places))
    listed_rows = zip(table.rows.line, table.rows.record, strict=True)
    lines = [line for line, record in listed_rows if not is_kept[record]]
    counts = list(compress(table.counts, is_kept))
    return replace(
        table,
        records=table.records.picked([*compress(range(len(is_kept)), is_kept)]),
        counts=counts,
        rows=kept(table.rows),
        every_row=every_row,
    ).with_notes(*left_out_note(sum(table.counts) - sum(counts), lines, wanted))


def marks_failure(cells: Sequence[object], values: Sequence[str]) -> list[bool]:
    starts = tuple(label_key(one[:-1]) for one in values if one.endswith(ANY_VALUE))
    begun = {
        one for one in set(cells) if (text := as_text(one)) and label_key(text).startswith(starts)
    }
    return [
        is_one or cell in begun for cell, is_one in zip(cells, meets(cells, values), strict=True)
    ]


def owner_of(status: str, answers: Sequence[str]) -> str | None:
    """The one column of answers that a status is named after: "pred v2" for "error v2"."""
    said = set(words(status))
    likeness = {one: (len(said & {*words(one)}), said >= {*words(one)}) for one in answers}
    best = max(likeness.values())
    owner, *as_like = (one for one in answers if likeness[one] == best)
    return None if as_like else owner


def without_failed_answers(records: Columns, failures: Conditions, empty_is_right: bool) -> Columns:
    """With no answer where a model broke down. A test may well have no such row."""
    if not failures:
        return records
    by_place = {one.place: cells for one, cells in records.items() if one.role == FAILED_IF}
    models = list(records.playing(PRED)) or [""]
    # An empty answer may be the empty set, or a class. An absent one never is.
    absent: dict[str, list[bool | None]] = {}
    for column, values in failures.items():
        marks = marks_failure(by_place[column.index], values)
        if (model := owner_of(column.title, models)) is not None:
            earlier = absent.get(model, marks)
            absent[model] = [any(pair) or None for pair in zip(earlier, marks, strict=True)]
        elif any(marks):
            # Laid on every model, the breakdowns of one would vanish from their comparison.
            names = {
                "column": Label(column.title),
                "example": Label(f"{column.title} {models[-1]}"),
            }
            raise Question(Message("doubts.whose_breakdown", **names), ())
    answers = {
        column: [
            None if failed else one for one, failed in zip(cells, absent[column.title], strict=True)
        ]
        for column, cells in records.items()
        if column.role == PRED and column.title in absent
    }
    if empty_is_right and len(answers) == 1 and TRUTH in (one.role for one in records):
        # The answer that is taken away was also the row's truth.
        (given,) = records.playing(PRED).values()
        truth = next(one for one in records if one.role == TRUTH)
        rows = zip(records[truth], given, *absent.values(), strict=True)
        answers[truth] = [own or (answer if failed else None) for own, answer, failed in rows]
    return Columns(records | answers).with_role(ABSENT, absent).with_role(FAILED_IF, {})


def filled_down(rows: Iterable[Cells], places: Sequence[int]) -> Iterator[Cells]:
    """Each empty cell or ditto mark of these columns gets the value above. An empty row stays."""
    above: dict[int, object] = dict.fromkeys(places, "")
    for cells in rows:
        if is_blank(cells):
            yield cells
            continue
        filled = [*cells, *[""] * (max(places) + 1 - len(cells))]
        for place in places:
            if (text := text_at(filled, place)) and not is_ditto_mark(text):
                above[place] = filled[place]
            filled[place] = above[place]
        yield filled
