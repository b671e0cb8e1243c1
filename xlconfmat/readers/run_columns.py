"""The runs of each case, written in columns, as the table with a row for each run."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle

from xlconfmat.core.cases.labels import label_key
from xlconfmat.core.cases.roles import SHOW
from xlconfmat.core.messages import InputError, Message, Option
from xlconfmat.readers.cell_values import id_texts
from xlconfmat.readers.layout.evidence import CaseRows
from xlconfmat.readers.layout.row_doubts import file_doubts
from xlconfmat.readers.layout.series import added_column
from xlconfmat.readers.layout.stacking import with_values
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.row_choice import owner_of
from xlconfmat.readers.selection import Selection, distinct_titles
from xlconfmat.readers.small_table import Body
from xlconfmat.readers.table import (
    WINDOW,
    Cells,
    Layer,
    Line,
    RawRows,
    SourceColumn,
    SourceTable,
    cells_at,
    text_at,
)

# These say something of one answer, and a row has several.
_ABOUT_ONE_ANSWER = ("pred", "score", "count", "passed")


def with_runs_as_predictions(options: ReadOptions, has_predictions: bool) -> ReadOptions:
    """The columns are chosen, and the rows that are no cases found, as for several models."""
    if not (options.runs and has_predictions):
        return replace(options, runs=())
    for name in _ABOUT_ONE_ANSWER:
        if getattr(options, name):
            raise InputError(
                Message("answers.exclusive", first=Option("runs"), second=Option(name))
            )
    return replace(options, pred=options.runs)


def unfolded(
    table: SourceTable, body: Body, selection: Selection, options: ReadOptions
) -> tuple[SourceTable, Selection]:
    """The answers stand in the first run's place. The last column, still empty, names the run."""
    runs, titles = selection.pred, distinct_titles(selection.pred)
    answer = replace(runs[0], name=", ".join(titles), other_names=titles)
    columns = [answer if one == runs[0] else one for one in table.columns if one not in runs[1:]]
    width, ids = columns[-1].index, selection.id
    # A join is on ids that the files have in common, and checks them itself.
    if not (options.is_joined or _ids_hold_runs_together(body.rows, selection)):
        ids = added_column(columns, "Id", "N°")
        columns.append(ids)
        shown = (*selection.others.get(SHOW, ()), *filter(None, [selection.id]))
        selection = replace(selection, others={**selection.others, SHOW: shown})

    # The digest keeps a correction from reaching another case, once rows are sorted or added.
    digest = hashlib.sha256(ascii(table.body.rows).encode()).hexdigest()[:6]
    rows: list[Cells] = []
    for line, cells in zip(body.lines, body.rows, strict=True):
        case = [*cells[:width], *[""] * (width - len(cells))]
        for run, title in zip(runs, titles, strict=True):
            rows.append(row := [*case, title, f"{line} [{digest}]"])
            row[answer.index] = case[run.index]
    lines = [Line(line, title) for line in body.lines for title in titles]
    as_written = CaseRows(table, selection, body.rows, body.lines, {}, {})
    long = SourceTable(
        with_values(columns, rows[:WINDOW]),
        RawRows(
            rows,
            lines,
            table.body.sheet,
            table.body.delimiter,
            hidden_columns=table.body.hidden_columns,
            layers=partial(_unfolded_layers, table, runs),
        ),
        notes=(*table.notes, *body.notes),
        doubts=(*table.doubts, *body.doubts, *file_doubts(as_written, options)),
    )
    chosen = replace(selection, pred=(answer,), id=ids, fill_down=())
    return long, chosen.among(long.columns)


def _unfolded_layers(table: SourceTable, runs: Sequence[SourceColumn]) -> list[Layer]:
    """What the cell of a run bears goes to that run's row, and what another bears to each."""
    titles = dict(zip((run.index for run in runs), distinct_titles(runs), strict=True))
    layers = []
    for kind, place, texts in table.body.layers():
        owners = [titles[place]] if place in titles else titles.values()
        moved: dict[int, str] = {
            Line(line, title): text for line, text in texts.items() for title in owners
        }
        layers.append(Layer(kind, runs[0].index if place in titles else place, moved))
    return layers


def with_each_status_on_its_run(
    long: SourceTable, runs: Sequence[str], statuses: Iterable[SourceColumn]
) -> SourceTable:
    """A status that is named after one run says nothing of the others."""
    rows = [list(cells) for cells in long.body.rows]
    for status in statuses:
        owner = owner_of(status.title, runs)
        for cells, run in zip(rows, cycle(runs)):
            if owner not in (None, run):
                cells[status.index] = ""
    return replace(long, body=replace(long.body, rows=rows))


def _ids_hold_runs_together(rows: Sequence[Cells], selection: Selection) -> bool:
    """Not if a case has none, or if they start again: its runs would then count as cases."""
    if selection.id is None:
        return False
    truths: dict[str, set[str]] = {}
    for case, cells in zip(id_texts(cells_at(rows, selection.id.index)), rows, strict=True):
        if truth := text_at(cells, (selection.truth or selection.pred[0]).index):
            truths.setdefault(case or "", set()).add(label_key(truth) if selection.truth else "")
    return "" not in truths and all(len(found) == 1 for found in truths.values())
