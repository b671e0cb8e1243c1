"""Tests that may not have gone as their labels say: not run, not judged or retried."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress

from xlconfmat.core.cases.labels import as_text
from xlconfmat.core.cases.recoding import has_passed
from xlconfmat.core.messages import Label, Message, listed
from xlconfmat.core.questions import Doubt, Reading, assuming
from xlconfmat.readers.cell_values import id_texts
from xlconfmat.readers.layout.evidence import FEW_ROWS, CaseRows
from xlconfmat.readers.layout.successes import as_ordinary
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.table import SourceColumn
from xlconfmat.readers.vocabulary import (
    numbers_runs,
    says_broke_down,
    says_not_run,
)

# An id, with a word or a second number after it, or with a word before it.
_EXTENDED = re.compile(r"(.*\d)(?:\D+|\D+\d{1,2}\)?)"), re.compile(r"[^\W\d_]+[\W_]+(.*\d)")
# Results that lack in fewer rows than this share are scattered, and mean nothing.
_MANY_BLANKS = 0.1
_MOST_OFFERED = 12


def result_doubts(rows: CaseRows, options: ReadOptions) -> Iterator[Doubt]:
    if rows.results and not rows.selection.truth:
        yield from _other_statuses(rows, rows.results)
        yield from _empty_results(rows, rows.results)
    if options.explains_empty_truths and len(rows.selection.labels) > 1:
        yield from _not_run(rows)
    if rows.truths and len(rows.selection.pred) == 1 and not rows.results:
        pairs = zip(rows.truths, rows.labels(rows.selection.pred[0]), strict=True)
        is_right = [truth is not None and truth == answer for truth, answer in pairs]
        for column in rows.spare:
            if rows.holds_statuses(column):
                yield from _right_but_unfinished(rows, column, is_right)
                yield from _right_but_failed(rows, column, is_right)
        texts = (one for one in rows.spare if one.holds_sentences and one.varied)
        for column in filter(None, [rows.selection.id, *texts]):
            if retries := list(_retries(rows, column, is_right)):
                yield from retries
                break


def _other_statuses(rows: CaseRows, results: SourceColumn) -> Iterator[Doubt]:
    """Such as "Blocked" or "Defect". They count as failures, but the test may not have been run."""
    statuses = sorted(filter(None, {*map(as_text, set(rows.cells(results)))}))
    others = [status for status in statuses if has_passed(status) is None]
    known = [status for status in statuses if status not in others]
    if others and known:
        kept = tuple(f"{rows.reference(results)}={status}" for status in known)
        places = [at for at, cell in enumerate(rows.cells(results)) if as_text(cell) in others]
        yield Doubt(
            Message("doubts.other_statuses", column=Label(results.title), values=listed(others)),
            assuming("doubts.as_failed", "failed"),
            (Reading(Message("doubts.as_not_run"), {"where": kept}),),
            rows.excerpt(places[:3]),
        )


def _empty_results(rows: CaseRows, results: SourceColumn) -> Iterator[Doubt]:
    """A tester who only marks the successes leaves the failures empty."""
    statuses = rows.labels(results)
    last = max((at for at, status in enumerate(statuses) if status), default=0)
    blanks = [at for at in range(last) if not statuses[at]]
    if len(blanks) >= max(2, _MANY_BLANKS * len(rows)):
        message = Message("doubts.empty_results", column=Label(results.title), count=len(blanks))
        assumed = assuming("doubts.as_unlabelled", "unlabelled")
        yield Doubt(message, assumed, (), rows.excerpt(blanks[:3]))


def _not_run(rows: CaseRows) -> Iterator[Doubt]:
    """Where two empty cells make a right answer, so does a test that is still to be run.

    The evidence is a status that only such rows have, while others of them have the usual ones.
    """
    is_empty = rows.unlabelled()
    for column in rows.spare if any(is_empty) else ():
        cells = rows.cells(column)
        if not rows.holds_statuses(column):
            continue
        statuses = [as_text(cell) or "" for cell in cells]
        usual = {status for status, empty in zip(statuses, is_empty, strict=True) if not empty}
        of_empty_rows = set(compress(statuses, is_empty))
        if (idle := of_empty_rows - usual) and of_empty_rows & usual:
            kept = tuple(f"{rows.reference(column)}={status}" for status in sorted(usual))
            values = listed(status or "-" for status in sorted(idle))
            yield Doubt(
                Message("doubts.not_run", column=Label(column.title), values=values),
                assuming("doubts.as_run", "run"),
                (Reading(Message("doubts.as_not_run"), {"where": kept}),),
                rows.excerpt([at for at, status in enumerate(statuses) if status in idle][:3]),
            )


def _right_but_unfinished(
    rows: CaseRows, column: SourceColumn, is_right: Sequence[bool]
) -> Iterator[Doubt]:
    """The answer of a test that never ended may be a copy of the truth, or a default."""
    statuses = [as_text(cell) or "" for cell in rows.cells(column)]
    every = set(statuses)
    not_run, broken = (set(filter(says, every)) for says in (says_not_run, says_broke_down))
    # Beside "Passed" and "Failed", any third word may be a tool's own for either.
    others = {one for one in every - not_run - broken if has_passed(one) is None}
    for found in (not_run, broken, others if rows.gives_results(column) else set()):
        places = [at for at, status in enumerate(statuses) if status in found and is_right[at]]
        if found == every or not rows.are_several(len(places)):
            continue
        kept = tuple(f"{rows.reference(column)}={status}" for status in sorted(every - found))
        left_out = Reading(Message("doubts.as_not_run"), {"where": kept})
        # To leave out the tests that broke down would flatter the model too.
        rivals = [] if found is broken else [left_out]
        if found is not not_run:
            rivals.append(rows.as_failed(column, sorted(found)))
        name, values = Label(column.title), listed(one or "-" for one in sorted(found))
        yield Doubt(
            Message("doubts.unfinished", column=name, values=values, count=len(places)),
            as_ordinary(column.title),
            tuple(rivals),
            rows.excerpt(places[:3]),
            is_faint=found is others,
        )


def _right_but_failed(
    rows: CaseRows, column: SourceColumn, is_right: Sequence[bool]
) -> Iterator[Doubt]:
    """A status that passes no mistake is the test's own, yet it fails some right answers."""
    statuses = rows.labels(column)
    outcomes = {status: has_passed(status) for status in set(statuses) if status}
    failed = [at for at, status in enumerate(statuses) if status and outcomes[status] is False]
    places = [at for at in failed if is_right[at]]
    if not (rows.are_several(len(places)) and rows.gives_results(column)):
        return
    # A status that follows from the labels is another way to write them.
    if rows.follows_labels(column):
        return
    name, rivals = Label(column.title), []
    if truth := rows.selection.truth:
        options = {"truth": rows.reference(truth), "passed": rows.reference(column)}
        rivals.append(Reading(Message("layout.as_passed", column=name), options))
    yield Doubt(
        Message("doubts.right_but_failed", column=name, count=len(places)),
        as_ordinary(column.title),
        tuple(rivals),
        rows.excerpt(places[:3]),
    )


def _retries(rows: CaseRows, names: SourceColumn, is_right: Sequence[bool]) -> Iterator[Doubt]:
    """Only the mistakes are tried again, under their own id or under one such as CT12-bis.

    `names` tells the cases apart: their id, or their text.
    """
    forms = () if names.holds_sentences or all(map(str.isdecimal, names.samples)) else _EXTENDED
    was_right: dict[str, bool] = {}
    again: dict[int, str] = {}
    cases = [text or "" for text in id_texts(rows.cells(names))]
    if not forms and len(set(cases)) == len(cases):
        return
    for at, case in enumerate(cases):
        stems = (found[1] for form in forms if (found := form.fullmatch(case[:100])))
        if first := next((one for one in (case, *stems) if one in was_right), None):
            again[at] = first
        else:
            was_right[case] = is_right[at]
    places = [at for at, case in again.items() if is_right[at] and not was_right[case]]
    tried = set(again.values())
    successes = [case in tried for case, right in was_right.items() if right]
    successes_ran_once = sum(successes) < FEW_ROWS * len(successes)
    if not (rows.are_several(len(places)) and successes_ran_once):
        return
    rivals = []
    for column in filter(lambda one: numbers_runs(one.name), rows.spare):
        first_run = as_text(rows.cells(column)[0]) or ""
        only = Message("doubts.as_only", column=Label(column.title), value=Label(first_run))
        rivals.append(Reading(only, {"where": f"{rows.reference(column)}={first_run}"}))
    yield Doubt(
        Message("doubts.retries", count=len(places)),
        assuming("doubts.as_separate_retries", "no-retries"),
        tuple(rivals),
        rows.excerpt([places[0] - 1, *places[:2]]),
    )
