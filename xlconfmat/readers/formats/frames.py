"""Data frames, counted on their own engine: only the counts come back."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from operator import mul
from typing import Any

import narwhals as nw

from xlconfmat.core.cases.labels import as_text
from xlconfmat.core.cases.roles import COUNT, ID, Content
from xlconfmat.core.cases.table import CaseTable, Column, Rows, tabulate
from xlconfmat.core.messages import InputError, Label, Message, Option
from xlconfmat.core.questions import Doubt, Question
from xlconfmat.readers.cell_values import read_column
from xlconfmat.readers.derived import as_plain_columns, declared_labels, with_derived_roles
from xlconfmat.readers.layout.column_doubts import column_doubts
from xlconfmat.readers.layout.columns import BOTH, choose_columns
from xlconfmat.readers.layout.row_doubts import CaseRows, row_doubts
from xlconfmat.readers.limits import MAX_RECORDS, check_variety
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.row_choice import conditions, keep_where, without_failed_answers
from xlconfmat.readers.selection import Selection
from xlconfmat.readers.table import WINDOW, RawRows, named_table

_EVIDENCE_ROWS = 2000


def count_frame(frame: object, options: ReadOptions) -> CaseTable:
    for flag in (
        "truth_file",
        "matrix",
        "truth_from_folder",
        "fill_down",
        "footer_rows",
        "failed_rows",
        "corrections",
        "stack",
        "block",
        "runs",
    ):
        if getattr(options, flag):
            raise InputError(Message("reading.frame_option", flag=Option(flag)))
    data, names = _wrapped(frame)
    selection = _choose(data, names, options)
    has_runs = selection.id is not None and _has_repeats(data, selection.id.index)
    slots = [
        slot
        for slot in selection.slots
        if slot.role.content is not Content.TEXT and (has_runs or slot.role is not ID)
    ]
    *columns, has_id, sizes = _grouped(data, slots, selection)
    filled = [known or any(map(as_text, row)) for known, *row in zip(has_id, *columns, strict=True)]
    values = as_plain_columns(
        {
            slot: read_column(slot, list(compress(column, filled)))
            for slot, column in zip(slots, columns, strict=True)
        }
    )
    spellings = {slot: len(set(cells)) for slot, cells in values.holding(Content.LABEL).items()}
    check_variety(spellings, selection, 0 if _varies_by_row(slots) else len(sizes))
    sizes = list(compress(sizes, filled))
    if has_runs:
        # Runs are told by their rows, so those that were grouped are set apart again.
        values = values.picked([group for group, size in enumerate(sizes) for _ in range(size)])
    else:
        times = values.one(COUNT) or [1] * len(sizes)
        values = values.with_role(COUNT, {"": list(map(mul, sizes, times))})
    cases = tabulate(values, range(len(next(iter(values.values())))))
    cases = replace(cases, rows=Rows(), stored_rules=declared_labels(selection))
    if len(selection.used) < len(names):
        cases = replace(cases, doubts=_doubts(data, names, selection, options))
    cases = keep_where(cases, conditions(selection.used, options.where))
    failures = conditions(selection.used, options.failed_if)
    return replace(
        cases, records=without_failed_answers(cases.records, failures, options.empty_is_right)
    )


def _doubts(
    data: Any, names: Sequence[str], selection: Selection, options: ReadOptions
) -> tuple[Doubt, ...]:
    """What the other columns suggest: on the first rows, and the last where they can be had."""
    first = _collected(data.head(_EVIDENCE_ROWS)).rows()
    last = data[_EVIDENCE_ROWS:].tail(_EVIDENCE_ROWS).rows() if hasattr(data, "rows") else []
    rows = [[as_text(cell) or "" for cell in row] for row in (*first, *last)]
    lines = range(1, len(first) + 1)
    table = named_table(names, RawRows(rows[: len(first)], lines))
    wanted, failures = (
        conditions(selection.used, one) for one in (options.where, options.failed_if)
    )
    evidence = CaseRows(table, selection, rows, lines, wanted, failures)
    options = replace(options, has_row_numbers=False)
    return (*column_doubts(table, selection, options), *row_doubts(evidence, options))


def _wrapped(frame: object) -> tuple[Any, list[str]]:
    """The frame behind Narwhals' one interface, and the names of its columns."""
    try:
        data: Any = nw.from_native(frame)
    except TypeError:
        raise InputError(Message("reading.not_a_frame", kind=type(frame).__name__)) from None
    except nw.exceptions.DuplicateError:
        raise InputError(Message("reading.frame_names")) from None
    names = list(map(str, data.columns))
    if data.implementation.is_spark_like():
        # Spark reads a name with a point in it as a path into a structure.
        data = nw.from_native(data.to_native().toDF(*(f"c{index}" for index in range(len(names)))))
    return data, names


def _choose(data: Any, names: Sequence[str], options: ReadOptions) -> Selection:
    """Rows are fetched only if the names alone do not settle the columns."""
    options, needed = with_derived_roles(options, BOTH)
    try:
        return choose_columns(named_table(names, RawRows([], [])), options, needed)
    except Question:
        rows = _collected(data.head(WINDOW)).rows()
        table = named_table(names, RawRows(rows, range(1, len(rows) + 1)))
        return choose_columns(table, options, needed)


def _grouped(data: Any, slots: Sequence[Column], selection: Selection) -> list[list[Any]]:
    """The distinct values of `slots`, whether their rows have an id, and how many they are."""
    # Renamed, as a frame's names may be numbers, patterns, or the name of our count.
    keys = {f"k{number}": _key(data, slot) for number, slot in enumerate(slots)}
    has_id = ~nw.nth(selection.id.index).is_null() if selection.id else nw.lit(False)
    groups = (
        data.select(**keys, has_id=has_id)
        .group_by(*keys, "has_id", drop_null_keys=False)
        .agg(nw.len().alias("size"))
    )
    found = _collected(groups if _varies_by_row(slots) else groups.head(MAX_RECORDS + 1))
    return [found[name].to_list() for name in found.columns]


def _varies_by_row(slots: Sequence[Column]) -> bool:
    return any(slot.role.content in (Content.SCORE, Content.KEY) for slot in slots)


def _has_repeats(data: Any, place: int) -> bool:
    ids = data.select(id=nw.nth(place)).drop_nulls()
    rows, distinct = _collected(ids.select(nw.len(), nw.col("id").n_unique())).row(0)
    return bool(distinct < rows)


def _key(data: Any, slot: Column) -> Any:
    key = nw.nth(slot.place)
    dtype = data.select(key).collect_schema().dtypes()[0]
    if dtype.is_nested():
        raise InputError(Message("reading.frame_nested", column=Label(slot.title)))
    # Categories that were never used would each come back as a group.
    return key.cast(nw.String) if dtype in (nw.Categorical, nw.Enum) else key


def _collected(data: Any) -> Any:
    return data.collect() if hasattr(data, "collect") else data
