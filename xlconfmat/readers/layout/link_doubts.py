"""Rows that may not be independent: the runs of one case, or the cases of one patient."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from math import comb
from statistics import fmean
from typing import Any

from xlconfmat.core.cases.labels import label_key
from xlconfmat.core.cases.roles import CLUSTER
from xlconfmat.core.messages import Label, Message, Rate
from xlconfmat.core.questions import Doubt, Reading, assuming
from xlconfmat.readers.layout.comparing import holds_raw_answers
from xlconfmat.readers.layout.evidence import EXCEPTIONS, CaseRows, is_date
from xlconfmat.readers.layout.replay_doubts import (
    SHORTEST_REPLAY,
    conflicts,
    is_id_or_text,
    keeps_one_truth,
    replay_doubts,
)
from xlconfmat.readers.layout.shapes import form
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.table import SourceColumn
from xlconfmat.readers.vocabulary import (
    is_row_number,
    meaning,
    names_a_case,
    names_remarks,
    numbers_runs,
)

_MOST_ASKED = 3
_NEARLY_ALL = 0.9
# The share of the rows that lack an id, from which it may be written on a case's first run only.
_MANY_BLANKS = 0.3
_CLEAR_GAIN, _FAR_MORE = 0.03, 4


def link_doubts(
    rows: CaseRows, repeating: Sequence[SourceColumn], options: ReadOptions
) -> Iterator[Doubt]:
    """`repeating` is what `repeating_columns` found."""
    linking = next(iter(rows.selection.others.get(CLUSTER, ())), rows.selection.id)
    if options.has_criteria and linking:
        yield from _successes_run_more(rows, linking)
    if CLUSTER in rows.selection.by_role or options.cluster or not (truths := rows.truths):
        return
    may_be_id = not (options.is_joined or options.id)
    found = [*_ids_written_once(rows, truths, options)]
    found += [_linked_rows(rows, column, may_be_id) for column in repeating[:_MOST_ASKED]]
    yield from found
    # Linking its rows would not make them weigh less, so that reading may seem to change nothing.
    for column in repeating[:1] if options.has_criteria else ():
        yield from _successes_run_more(rows, column)
    if options.has_criteria and not found and not rows.selection.count:
        alike = (column for column in rows.spare if _mistakes_go_together(rows, column))
        for column in islice(alike, _MOST_ASKED):
            message = Message("doubts.mistakes_together", column=Label(column.title))
            yield replace(_linked_rows(rows, column, False), message=message, is_faint=True)
    # Where another file holds the truths, their pattern is for that one to doubt.
    is_borrowed = options.is_joined and not rows.selection.truth
    if not (found or is_borrowed or _has_runs(rows) or rows.selection.count):
        yield from replay_doubts(rows, truths, options)


def repeating_columns(rows: CaseRows) -> list[SourceColumn]:
    """Those whose values repeat, mostly with one truth: ids and texts first, then the coarsest."""
    truths, found = rows.truths, []
    if not truths or rows.selection.count:
        return []
    # Among cases that are already runs, a few that share a text change next to nothing.
    known_cases = rows.known_cases * (_NEARLY_ALL if _has_runs(rows) else 1)
    for column in rows.spare:
        cells = rows.cells(column)
        distinct = len(set(cells) - {None})
        filled = len(cells) - cells.count(None)
        is_finer_than_known = distinct >= min(filled, known_cases)
        if is_finer_than_known or distinct < 2 or filled < (1 - EXCEPTIONS) * len(cells):
            continue
        is_sure = is_id_or_text(column)
        is_raw = any(holds_raw_answers(column, one) for one in rows.selection.pred)
        if _is_date_or_rank(rows, column) or (is_raw and _goes_with_answers(rows, column)):
            continue
        is_like_an_id = _could_name_cases(rows, column, distinct, set(truths))
        is_kept = is_like_an_id and keeps_one_truth(cells, truths, is_sure)
        if is_kept or _repeats_like_runs(cells, truths):
            found.append((not is_sure, distinct, column.index, column))
    return [column for *_, column in sorted(found)]


def _mistakes_go_together(rows: CaseRows, column: SourceColumn) -> bool:
    """Whether the rows that share one of its many values fail together, whatever their truths."""
    cells, went_well = rows.cells(column), rows.went_well
    if not went_well or names_remarks(column.name) or None in cells:
        return False
    sizes = Counter(cells)
    fewest = max(SHORTEST_REPLAY, 2 * len(set(rows.truths or ())))
    if not fewest <= len(sizes) < _NEARLY_ALL * rows.known_cases or rows.follows_labels(column):
        return False
    mistakes = Counter(
        cell for cell, is_right in zip(cells, went_well, strict=True) if not is_right
    )
    together, possible = (sum(comb(n, 2) for n in one.values()) for one in (mistakes, sizes))
    by_chance = possible * comb(mistakes.total(), 2) / comb(len(cells), 2)
    return together > _FAR_MORE * by_chance + _FAR_MORE


def _has_runs(rows: CaseRows) -> bool:
    return 2 * rows.known_cases <= len(rows)


def _is_date_or_rank(rows: CaseRows, column: SourceColumn) -> bool:
    """A rank is a number that restarts in each batch, beside an id that does not."""
    has_runs = any(numbers_runs(other.name) for other in rows.table.columns)
    is_rank = is_row_number(column.name) and rows.selection.id is not None and not has_runs
    return is_rank or is_date(next(filter(None, rows.cells(column)), ""))


def _repeats_like_runs(cells: Sequence[Any], truths: Sequence[str | None]) -> bool:
    """Many values, each on as many rows and with one truth, whatever they look like."""
    sizes = Counter(cell for cell in cells if cell is not None)
    usual, values = Counter(sizes.values()).most_common(1)[0]
    classes = set(filter(None, truths))
    is_even = usual > 1 and values >= (1 - EXCEPTIONS) * len(sizes)
    is_fine = len(classes) > 1 and values >= max(SHORTEST_REPLAY, 2 * len(classes))
    return is_even and is_fine and not conflicts(cells, truths)


def _could_name_cases(
    rows: CaseRows, column: SourceColumn, distinct: int, classes: set[str | None]
) -> bool:
    """Not a score, a remark, nor another column of labels."""
    if names_remarks(column.name):
        is_varied_text = column.holds_sentences and distinct >= 2 * len(classes)
        return is_varied_text and not _comments_on_answers(rows, column)
    if is_id_or_text(column):
        # One text for each answer, such as the team that gets the ticket, names no case.
        restates_answer = distinct <= len(classes) and _goes_with_answers(rows, column)
        return distinct >= min(4, len(classes)) and not restates_answer
    # "Reference" or "Libellé" may head labels, but not so many more than there are classes.
    has_other_role = meaning(column.name) is not None and distinct <= 3 * len(classes)
    is_measure = any(form(text) == "0.0" for text in column.samples) or has_other_role
    labels = classes.intersection(map(label_key, column.samples))
    holds_labels = 2 * len(labels) >= len(column.samples)
    if is_measure or holds_labels or distinct <= len(classes):
        return False
    return not rows.follows_labels(column)


def _comments_on_answers(rows: CaseRows, column: SourceColumn) -> bool:
    """A "comment" may be the very text to classify. If so, it goes with the truth above all."""
    return rows.follows_labels(column) or _goes_with_answers(rows, column)


def _goes_with_answers(rows: CaseRows, column: SourceColumn) -> bool:
    """Better than with the truth."""
    cells = rows.cells(column)
    with_truth = conflicts(cells, rows.truths or [])
    return any(conflicts(cells, rows.labels(one)) < with_truth for one in rows.selection.pred)


def _linked_rows(rows: CaseRows, column: SourceColumn, may_be_id: bool) -> Doubt:
    cells, name = rows.cells(column), Label(column.title)
    sizes = Counter(filter(None, cells))
    repeated = max(sizes, key=sizes.__getitem__)
    is_id = may_be_id and (rows.selection.id is None or names_a_case(column.name))
    option = "id" if is_id and is_id_or_text(column) else "cluster"
    counts = {"values": len(sizes), "count": sizes.total()}
    assumption = f"independent={column.title}"
    assumed = assuming("doubts.as_independent", assumption)
    if (ids := rows.selection.id) and _has_runs(rows):
        assumed = assuming("doubts.as_separate_ids", assumption, column=Label(ids.title))
    return Doubt(
        Message("doubts.repeating_column", column=name, scope=rows.scope, **counts),
        assumed,
        (Reading(Message("doubts.as_runs", column=name), {option: rows.reference(column)}),),
        rows.excerpt([at for at, cell in enumerate(cells) if cell == repeated][:3]),
    )


def _ids_written_once(
    rows: CaseRows, truths: Sequence[str | None], options: ReadOptions
) -> Iterator[Doubt]:
    """An id or a text on the first run of each case only."""
    chosen = rows.selection.id
    has_every_id = chosen is not None and None not in rows.cells(chosen)
    for column in [*filter(None, [chosen]), *(one for one in rows.spare if _may_head(one))]:
        cells = rows.cells(column)
        blanks = [at for at, cell in enumerate(cells) if cell is None]
        if not blanks or blanks[0] == 0 or len(blanks) < _MANY_BLANKS * len(cells):
            continue
        changes = sum(truths[at] not in (None, truths[at - 1]) for at in blanks)
        if changes > len(blanks) // 20 or len(set(cells)) < 4:
            continue
        # In a table that is sorted by class, any sparse column would do.
        blocks, written = sum(1 for _ in groupby(truths)), len(cells) - len(blanks)
        if not (column == chosen or is_id_or_text(column) or blocks > EXCEPTIONS * written > 2):
            continue
        reference, name = rows.reference(column), Label(column.title)
        linking = "cluster" if has_every_id or (options.id and column != chosen) else "id"
        runs = {"fill_down": reference, linking: reference}
        counts = {"count": len(blanks), "total": len(cells)}
        yield Doubt(
            Message("doubts.written_once", column=name, scope=rows.scope, **counts),
            assuming("doubts.as_independent", f"independent={column.title}"),
            (Reading(Message("doubts.as_runs_of_above"), runs),),
            rows.excerpt([blanks[0] - 1, *blanks[:2]]),
        )
        return


def _may_head(column: SourceColumn) -> bool:
    return is_id_or_text(column) or (column.varied and not names_remarks(column.name))


def _successes_run_more(rows: CaseRows, column: SourceColumn) -> Iterator[Doubt]:
    """Every row weighs the same, so a test gains from running its easy cases more often."""
    if rows.table.is_partial or not (rows.truths and rows.went_well):
        return
    cells = rows.cells(column)
    if len(set(cells)) == len(cells):
        return
    cases: dict[object, list[bool]] = defaultdict(list)
    for case, truth, is_right in zip(cells, rows.truths, rows.went_well, strict=True):
        if truth and case is not None:
            cases[case].append(is_right)
    if not cases:
        return
    by_row = fmean(chain.from_iterable(cases.values()))
    by_case = fmean(map(fmean, cases.values()))
    if by_row - by_case > _CLEAR_GAIN:
        rates = {"by_row": Rate(by_row), "by_case": Rate(by_case)}
        message = Message("doubts.uneven_runs", column=Label(column.title), **rates)
        yield Doubt(
            message, assuming("doubts.as_separate_retries", "uneven-runs"), (), is_faint=True
        )
