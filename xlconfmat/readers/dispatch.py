"""From files, or from cells already in memory, to cases."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from xlconfmat.core.cases.labels import as_text, differ_by_one_number, label_key, natural_order
from xlconfmat.core.cases.roles import BY
from xlconfmat.core.cases.table import CaseTable, Source
from xlconfmat.core.messages import InputError, Label, Message, Option, listed
from xlconfmat.core.questions import Question, Reading
from xlconfmat.readers.chosen_table import ChosenTable, open_cells, open_table
from xlconfmat.readers.failed_rows import failed_rows_note
from xlconfmat.readers.formats.input_file import InputFile, Scratch, copy_if_pipe
from xlconfmat.readers.formats.opening import open_workbook, text_grid
from xlconfmat.readers.layout.columns import LabelRole
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.references import reference_to
from xlconfmat.readers.row_choice import keep_where, without_failed_answers
from xlconfmat.readers.small_table import read_small
from xlconfmat.readers.table import RawRows, cells_at

MOST_MODELS = 100


def read_cases(path: Path, options: ReadOptions) -> CaseTable:
    """The cases of one file."""
    if options.truth_file:
        return read_compared([path], options)
    with scratch_space() as scratch:
        file = InputFile(path, scratch, options.encoding)
        if options.matrix:
            return _matrix_cases(file, options)
        chosen = open_table(file, options)
        if options.corrections:
            cases = _corrected_cases(chosen, scratch)
        elif chosen.table.is_partial:
            from xlconfmat.readers.large.counting import count_large

            cases = count_large(chosen, options)
        else:
            cases = read_small(chosen.body, chosen.table, chosen.selection)
        return replace(_annotated(cases, chosen), sources=(chosen.source, *cases.sources))


def read_compared(paths: Sequence[Path], options: ReadOptions) -> CaseTable:
    """One model for each file, joined on the id column or, if asked, by position."""
    parts = _reference_first(split_values(paths[0], options), options) if options.split else []
    if len(paths) == 1 and not (options.truth_file or parts):
        return read_cases(paths[0], options)
    if options.failed_rows:
        raise InputError(Message("doubts.no_row_numbers", flag=Option("failed_rows")))
    from xlconfmat.readers.joins.joining import read_joined

    with scratch_space() as scratch:
        return read_joined(paths, options, scratch, parts)


def split_values(path: Path, options: ReadOptions) -> list[str]:
    """The values of the column that --split names, each a model: those that --where keeps."""
    assert options.split
    split = label_key(options.split)
    if asked := [value for name, value in options.where if label_key(name) == split]:
        return list({label_key(value): value for value in asked}.values())
    with scratch_space() as scratch:
        file = InputFile(path, scratch, options.encoding)
        needed: list[LabelRole] = ["pred"] if options.truth_file else ["truth", "pred"]
        chosen = open_table(file, replace(options, by=(options.split,), show=()), needed)
        if chosen.table.is_partial:
            from xlconfmat.readers.large.fetching import large_arrays

            cells = large_arrays(chosen, options)[0].records.one(BY)
        else:
            cells = cells_at(chosen.body.rows, chosen.selection.by[0].index)
    texts, column = {*map(as_text, cells)}, Label(chosen.selection.by[0].title)
    if None in texts:
        # They would be in no part, and their mistakes would go unseen.
        raise InputError(Message("doubts.split_has_gaps", column=column))
    values = {label_key(text): text for text in sorted(filter(None, texts))}
    if not 1 < len(values) <= MOST_MODELS:
        raise InputError(
            Message("doubts.bad_split", column=column, count=len(values), limit=MOST_MODELS)
        )
    return sorted(values.values(), key=natural_order)


def _reference_first(values: list[str], options: ReadOptions) -> list[str]:
    """A verdict judges the other models against it. Only a version number tells it unasked."""
    named = label_key(options.reference or "")
    if options.reference and named in map(label_key, values):
        return sorted(values, key=lambda value: label_key(value) != named)
    if differ_by_one_number(values) and not options.reference:
        return values
    readings = [
        Reading(Message("doubts.as_reference", value=Label(value)), {"reference": value})
        for value in values
    ]
    raise Question(Message("doubts.which_reference", values=listed(values)), readings)


def read_cells(grid: RawRows, options: ReadOptions) -> CaseTable:
    """The cases in rows of raw values, such as a selection in Excel, with or without a header."""
    if options.matrix:
        from xlconfmat.readers.layout.typed_matrix import choose_matrix, read_matrix

        return read_matrix(choose_matrix("", [grid], options), options)
    chosen = open_cells(grid, options)
    return _annotated(read_small(chosen.body, chosen.table, chosen.selection), chosen)


@contextmanager
def rereadable(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """The same inputs, with a copy in place of any pipe, which could be read only once."""
    with Scratch() as scratch:
        yield [copy_if_pipe(path, scratch) for path in paths]


def read_frame(frame: object, options: ReadOptions) -> CaseTable:
    """The counts of a pandas, Polars, PyArrow, Dask or PySpark frame. It lists no rows."""
    from xlconfmat.readers.formats.frames import count_frame

    return count_frame(frame, options)


@contextmanager
def scratch_space() -> Iterator[Scratch]:
    """Room for temporary copies while a file is read. A lack of it is an input error."""
    try:
        with Scratch() as scratch:
            yield scratch
    except MemoryError:
        raise InputError(Message("reading.no_room")) from None
    except OSError as error:
        # The input did open, so this is a full disk or a lost network drive.
        raise InputError(Message("reading.read_failed", reason=error.strerror or "")) from None


def _corrected_cases(chosen: ChosenTable, scratch: Scratch) -> CaseTable:
    """Every row's id is looked up, so the rows are needed as for a join."""
    from xlconfmat.readers.joins.corrections import with_corrections
    from xlconfmat.readers.joins.joining import all_rows

    rows, notes, doubts = all_rows(chosen)
    cases = with_corrections(rows, chosen.source, chosen.options, chosen.table.is_partial, scratch)
    return replace(cases, notes=(*notes, *cases.notes), doubts=tuple(doubts))


def _annotated(cases: CaseTable, chosen: ChosenTable) -> CaseTable:
    table, cases = chosen.table, keep_where(cases, chosen.conditions)
    spare = [one for one in table.columns if one not in chosen.selection.used]
    return replace(
        cases,
        records=without_failed_answers(
            cases.records, chosen.failures, chosen.options.empty_is_right
        ),
        notes=(*table.notes, *cases.notes, *failed_rows_note(chosen.options)),
        doubts=chosen.doubts(cases.doubts),
        stored_rules=table.stored_rules,
        stored_options=table.stored_options,
        if_unrelated=chosen.if_unrelated,
        spare_texts=tuple(reference_to(one, table.columns) for one in spare if one.holds_sentences),
    )


def _matrix_cases(file: InputFile, options: ReadOptions) -> CaseTable:
    from xlconfmat.readers.layout.typed_matrix import MAX_MATRIX_ROWS, choose_matrix, read_matrix

    of_cases = ("truth", "pred", "count", "score", "by", "where", "passed", "corrections")
    for flag in (*of_cases, "failed_if", "failed_rows", "stack", "block", "runs"):
        if getattr(options, flag):
            raise InputError(Message("reading.matrix_option", flag=Option(flag)))
    if book := open_workbook(file):
        sheets = [book.find_sheet(options.sheet)] if options.sheet else book.visible
        grids = list(map(book.grid, sheets))
    else:
        grids = [text_grid(file, options, MAX_MATRIX_ROWS + 1)]
    matrix = choose_matrix(file.name, grids, options)
    if book and options.has_criteria:
        grids.append(RawRows(book.remarks_besides(sheets), ()))
    source = Source(file.name, file.sha256(), matrix.grid.sheet)
    return replace(read_matrix(matrix, options, grids), sources=(source,))
