"""From an input of any format to its table and the columns to read in it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from xlconfmat.core.cases.roles import FAILED_IF, ID, PRED, SHOW, WHERE, Content, Role
from xlconfmat.core.cases.table import Source
from xlconfmat.core.messages import InputError, Label, Message, Option, listed
from xlconfmat.core.questions import Doubt, Question
from xlconfmat.readers.derived import declared_labels, with_derived_roles
from xlconfmat.readers.failed_rows import marked, with_a_column_of_failures
from xlconfmat.readers.formats import own_report
from xlconfmat.readers.formats.delimited import split_single_column
from xlconfmat.readers.formats.input_file import InputFile
from xlconfmat.readers.formats.opening import file_tables, open_workbook
from xlconfmat.readers.layout.candidates import choose_table
from xlconfmat.readers.layout.column_doubts import column_doubts
from xlconfmat.readers.layout.columns import BOTH, LabelRole
from xlconfmat.readers.layout.extent import check_above
from xlconfmat.readers.layout.header import find_table
from xlconfmat.readers.layout.questions import if_unrelated
from xlconfmat.readers.layout.row_doubts import CaseRows, file_doubts, row_doubts
from xlconfmat.readers.layout.stacking import check_parts
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.references import MOST_TABLES, matching_columns, named_columns
from xlconfmat.readers.row_choice import Conditions, conditions, filled_down
from xlconfmat.readers.run_columns import (
    unfolded,
    with_each_status_on_its_run,
    with_runs_as_predictions,
)
from xlconfmat.readers.selection import Selection, distinct_titles
from xlconfmat.readers.small_table import Body, case_rows
from xlconfmat.readers.table import RawRows, SourceTable, is_blank

if TYPE_CHECKING:
    from xlconfmat.readers.formats.excel import Workbook

# A column that is added in one of these roles means nothing to the user.
_UNSEEN_ROLES = (ID, SHOW, FAILED_IF)


@dataclass(frozen=True)
class ChosenTable:
    # None for cells that were handed over in memory.
    _file: InputFile | None
    table: SourceTable
    selection: Selection
    options: ReadOptions
    if_unrelated: Question | None = None

    @property
    def file(self) -> InputFile:
        assert self._file is not None
        return self._file

    @property
    def conditions(self) -> Conditions:
        return self._own_conditions(WHERE, self.options.where)

    @property
    def failures(self) -> Conditions:
        return self._own_conditions(FAILED_IF, self.options.failed_if)

    def _own_conditions(self, role: Role, given: Iterable[tuple[str, str]]) -> Conditions:
        """Those that this table has a column for, among joined files."""
        columns = self.selection.by_role.get(role, ())
        own = [one for one in given if matching_columns(columns, one[0])]
        return conditions(self.table.columns, own)

    @cached_property
    def body(self) -> Body:
        """Of a large table: its first rows and some later ones, which serve only as evidence."""
        table = self.table
        if not table.is_partial:
            body = case_rows(table, self.selection)
            if typed := self.options.failed_rows:
                place = table.columns[-1].index
                body = replace(body, rows=marked(body.rows, body.lines, place, typed))
            return body
        first = [
            row
            for row in zip(table.body.rows, table.body.lines, strict=False)
            if not is_blank(row[0])
        ]
        rows = [*(cells for cells, _ in first), *table.later_rows]
        if places := [column.index for column in self.selection.fill_down]:
            rows = list(filled_down(rows, places))
        return Body(rows, [line for _, line in first])

    def rearranged(self) -> ChosenTable:
        """With a column that marks the failed rows, or with a row for each run."""
        if self.options.failed_rows:
            table, selection, options = with_a_column_of_failures(
                self.table, self.selection, self.options
            )
            return replace(self, table=table, selection=selection, options=options)
        if not self.options.runs:
            return self
        table, selection = unfolded(self.table, self.body, self.selection, self.options)
        # Once the rows are the ids, another column can only link them as a cluster.
        ids = selection.id.name if selection.id and selection.id.is_added else self.options.id
        return replace(
            self, table=table, selection=selection, options=replace(self.options, id=ids)
        ).with_failures_by_run()

    def with_failures_by_run(self) -> ChosenTable:
        if not (self.options.runs and self.failures):
            return self
        runs = self.selection.pred[0].other_names
        return replace(self, table=with_each_status_on_its_run(self.table, runs, self.failures))

    def evidence(self, truth_side: ChosenTable | None = None) -> CaseRows:
        """`truth_side` is the joined file that holds the truths, if this one has none."""
        body, lacks_truth = self.body, self.selection.truth is None
        truth_of = truth_side.evidence().truths_by_id() if truth_side and lacks_truth else None
        return CaseRows(
            self.table,
            self.selection,
            body.rows,
            body.lines,
            self.conditions,
            self.failures,
            truth_of,
        )

    def doubts(
        self, of_rows: Sequence[Doubt], truth_side: ChosenTable | None = None
    ) -> tuple[Doubt, ...]:
        """In the order to ask them. `of_rows` are those that came up while the rows were read."""
        table, selection, options = self.table, self.selection, self.options
        rows = self.evidence(truth_side)
        every_row = CaseRows(table, selection, self.body.rows, self.body.lines, {}, self.failures)
        found = (
            *table.doubts,
            *column_doubts(table, selection, options),
            *of_rows,
            *row_doubts(rows, options),
            *(() if options.runs else file_doubts(every_row, options)),
        )
        if not (self._file and found):
            return found
        fingerprint = self._file.sha256()
        return tuple(one.about(fingerprint) for one in found)

    @property
    def source(self) -> Source:
        used: dict[str, tuple[str, ...]] = {}
        for role, columns in self.selection.by_role.items():
            # The record names what the user chose, or can find in the file.
            named = [one for one in columns if not (one.is_added and role in _UNSEEN_ROLES)]
            titles = named[0].other_names if self.options.runs and role == PRED else None
            if named:
                used[role.name] = (*used.get(role.name, ()), *(titles or distinct_titles(named)))
        return Source(self.file.name, self.file.sha256(), self.table.body.sheet, used)


def open_table(
    file: InputFile, options: ReadOptions, needed: Collection[LabelRole] = BOTH
) -> ChosenTable:
    return open_as_written(file, options, needed).rearranged()


def open_cells(grid: RawRows, options: ReadOptions) -> ChosenTable:
    options = with_runs_as_predictions(options, has_predictions=True)
    table, selection = choose_table("", {"": partial(find_table, grid, options)}, options, BOTH)
    _check(table, selection, options)
    chosen = ChosenTable(None, table, selection, options, if_unrelated(table, selection, options))
    return chosen.rearranged()


def open_as_written(
    file: InputFile, options: ReadOptions, needed: Collection[LabelRole]
) -> ChosenTable:
    """Any runs are still in their columns."""
    asked, options = options, with_runs_as_predictions(options, "pred" in needed)
    options, needed = with_derived_roles(options, needed)
    if book := open_workbook(file):
        table, selection, options = _workbook_table(book, options, needed)
    else:
        tables, doubt = file_tables(file, options), "reading.json_tables"
        options = _with_stack(options, list(tables), partial(_find_list, file.name, tables))
        table, selection = choose_table(file.name, tables, options, needed, doubt=doubt)
    _check(table, selection, options)
    notes = list(table.notes)
    if options.sheet and not (table.body.sheet or options.truth_file):
        notes.append(Message("layout.no_sheets", file=Label(file.name), flag=Option("sheet")))
    if asked.stack and not (options.stack or options.is_joined):
        notes.append(Message("layout.no_sheets", file=Label(file.name), flag=Option("stack")))
    if table.parts or options.runs:
        # A row's number alone does not say where to find a case.
        added = (one for one in table.columns if one.is_added)
        shown = tuple(dict.fromkeys([*selection.others.get(SHOW, ()), *added]))
        selection = replace(selection, others={**selection.others, SHOW: shown})
    rules = table.stored_rules or declared_labels(selection)
    if not options.cases and any(note.code == "header_assumed" for note in notes):
        selection = selection.without_names()
    table = replace(table, notes=tuple(notes), stored_rules=rules)
    return ChosenTable(file, table, selection, options, if_unrelated(table, selection, options))


def _workbook_table(
    book: Workbook, options: ReadOptions, needed: Collection[LabelRole]
) -> tuple[SourceTable, Selection, ReadOptions]:
    sheet = book.find_sheet(options.sheet) if options.sheet else None
    if own_report.is_own(book) and sheet in (None, own_report.data_sheet(book)):
        # It already has a row for each run.
        options = replace(options, pred=(), runs=()) if options.runs else options
        table, pointed = own_report.read_back(book, options)
        if options.is_joined:
            # The scores that it holds are its own model's, and must not pass for another's.
            pointed = replace(pointed, score=options.score)
        return table, named_columns(table.columns, pointed, needed), pointed

    def opened(rows: RawRows) -> SourceTable:
        return find_table(split_single_column(rows, options), options)

    options = _with_stack(options, book.sheets, book.find_sheet)
    names = options.stack or ([sheet] if sheet else book.sheets)
    tables = {name: partial(opened, book.grid(name)) for name in names}
    hidden = () if sheet else {*book.sheets} - {*book.visible}
    table, selection = choose_table(book.name, tables, options, needed, hidden)
    if options.has_criteria:
        table = replace(table, surroundings=[*table.surroundings, *book.remarks_besides(names)])
    return table, selection, options


def _with_stack(
    options: ReadOptions, tables: Sequence[str], find: Callable[[str], str]
) -> ReadOptions:
    """With the tables to stack under their own names, each once.

    The other files of a campaign or of a join need not have them.
    """
    names, errors = [], []
    for reference in options.stack:
        try:
            names.append(find(reference))
        except InputError as error:
            errors.append(error)
    if errors and (names or (len(tables) > 1 and not options.is_joined)):
        raise errors[0]
    if names and options.sheet:
        raise InputError(
            Message("answers.exclusive", first=Option("sheet"), second=Option("stack"))
        )
    return replace(options, stack=tuple(dict.fromkeys(names)))


def _find_list(file: str, names: Collection[str], reference: str) -> str:
    if reference not in names:
        name, lists = Label(reference), listed(names, MOST_TABLES)
        raise InputError(Message("layout.unknown_list", file=Label(file), name=name, lists=lists))
    return reference


def _check(table: SourceTable, selection: Selection, options: ReadOptions) -> None:
    check_parts(table, selection)
    for part in table.parts.values() or [table]:
        check_above(part, selection)
    _refuse_uncalculated(table, selection)
    if options.by_position and (table.parts or options.runs):
        raise InputError(Message("layout.no_positions", flag=Option("by_position")))


def _refuse_uncalculated(table: SourceTable, selection: Selection) -> None:
    """Read as empty, such cells would leave out part of the test, or pass for missing answers."""
    for slot in selection.slots:
        count = table.body.uncalculated.get(slot.place)
        if count and slot.role.content is not Content.TEXT:
            column = Label(slot.title)
            raise InputError(Message("reading.uncalculated_formulas", count=count, column=column))
