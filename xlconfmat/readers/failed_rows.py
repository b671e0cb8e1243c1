"""--failed-rows: the rows where the model failed, by their numbers, where no column marks them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from xlconfmat.core.cases.roles import FAILED_IF
from xlconfmat.core.messages import InputError, Label, Message, Option
from xlconfmat.readers.layout.series import added_column
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.selection import Selection
from xlconfmat.readers.table import Cells, SourceTable

_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_MARK = "x"


def with_a_column_of_failures(
    table: SourceTable, selection: Selection, options: ReadOptions
) -> tuple[SourceTable, Selection, ReadOptions]:
    """As if --failed-if named one more column, which `marked` fills."""
    if selection.pred[1:] or not options.can_name_rows:
        raise InputError(Message("doubts.no_row_numbers", flag=Option("failed_rows")))
    column = added_column(table.columns, "--failed-rows")
    failures = (*selection.others.get(FAILED_IF, ()), column)
    return (
        replace(table, columns=(*table.columns, column)),
        replace(selection, others={**selection.others, FAILED_IF: failures}),
        replace(options, failed_if=(*options.failed_if, (column.name, _MARK))),
    )


def marked(
    rows: Sequence[Cells], lines: Sequence[int], place: int, typed: Iterable[str]
) -> list[Cells]:
    """A range may cross an empty row, but one that starts or ends on no case is a slip."""
    known, failed, flag = set(lines), set[int](), Option("failed_rows")
    for text in _ranges(typed):
        found = _RANGE.fullmatch(text)
        first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, -1)
        if first > last:
            raise InputError(Message("doubts.bad_rows", flag=flag, typed=Label(text)))
        if unknown := {first, last} - known:
            raise InputError(Message("doubts.no_such_row", flag=flag, row=str(min(unknown))))
        failed.update(range(first, last + 1))
    return [
        [*cells[:place], *[""] * (place - len(cells)), _MARK * (line in failed)]
        for cells, line in zip(rows, lines, strict=True)
    ]


def failed_rows_note(options: ReadOptions) -> list[Message]:
    """Without it, the record would say that the model gave these rows no answer."""
    rows = ", ".join(_ranges(options.failed_rows))
    return [Message("doubts.failed_as_asked", rows=rows)] if rows else []


def _ranges(typed: Iterable[str]) -> list[str]:
    return re.findall(r"[^\s,;]+", re.sub(r" ?[-–] ?", "-", ",".join(typed)))
