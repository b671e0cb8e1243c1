"""Rows where the model may have broken down, and that are left out or count as right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, groupby, takewhile

from xlconfmat.core.cases.labels import as_text, label_key
from xlconfmat.core.cases.recoding import has_passed
from xlconfmat.core.cases.roles import FAILED_IF
from xlconfmat.core.messages import Label, Message
from xlconfmat.core.questions import Doubt, Reading, assuming
from xlconfmat.readers.layout.comparing import holds_raw_answers
from xlconfmat.readers.layout.evidence import EXCEPTIONS, CaseRows
from xlconfmat.readers.layout.successes import as_ordinary
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.row_choice import ANY_VALUE, marks_failure
from xlconfmat.readers.table import SourceColumn
from xlconfmat.readers.vocabulary import (
    names_errors,
    says_broke_down,
    says_not_run,
)

_MOST_OFFERED, _LONGEST_START, _MOST_BLOCKS = 12, 20, 6


def breakdown_doubts(rows: CaseRows, options: ReadOptions) -> Iterator[Doubt]:
    if not (rows.truths and rows.selection.pred):
        return
    if options.explains_empty_truths:
        yield from _empty_after_errors(rows)
    else:
        yield from _errors_with_no_labels(rows)
        yield from _listed_under_a_title(rows)
        yield from _unlabelled_failures(rows)
    if not rows.results:
        yield from _right_despite_errors(rows)


def _errors_with_no_labels(rows: CaseRows) -> Iterator[Doubt]:
    """A script that fails may log the error alone, so that the case seems still to be tested."""
    is_empty, truths = rows.unlabelled(), rows.truths or []
    columns = rows.spare if any(is_empty) else []
    for column in sorted(columns, key=lambda one: not rows.holds_statuses(one)):
        texts = [as_text(cell) for cell in rows.cells(column)]
        sure, likely = _reasons_for_no_labels(rows, column, texts, is_empty)
        errors = sure or likely
        places = [at for at, text in enumerate(texts) if text in errors and is_empty[at]]
        if not rows.are_several(len(places)):
            continue
        # As a class of their own, they can be counted, if no other row lacks its truth.
        failed = rows.as_failed(column, sorted(errors))
        counted = replace(failed, options={"empty_class": "-", **failed.options})
        can_be_counted = len(places) == truths.count(None) and len(errors) <= _MOST_OFFERED
        yield Doubt(
            Message("doubts.only_errors", column=Label(column.title), count=len(places)),
            assuming("doubts.as_unlabelled", "unlabelled"),
            (counted,) if can_be_counted else (),
            rows.excerpt(places[:3]),
            is_faint=not sure,
        )
        return


def _reasons_for_no_labels(
    rows: CaseRows, column: SourceColumn, texts: Sequence[str | None], is_empty: Sequence[bool]
) -> tuple[set[str], set[str]]:
    """The column's values on those rows that say that the model failed, and those that may."""
    own = set(filter(None, compress(texts, is_empty)))
    if rows.holds_statuses(column):
        return {one for one in own if says_broke_down(one) or has_passed(one) is False}, set()
    usual = {text for text, empty in zip(texts, is_empty, strict=True) if not empty}
    classes = set(rows.truths or ())
    reasons = {
        one for one in own - usual if not says_not_run(one) and label_key(one) not in classes
    }
    sure = reasons if names_errors(column.name) else set(filter(says_broke_down, reasons))
    # Rows that are still to be tested come last, and have the same stock values as the others.
    are_among_cases = sum(1 for _ in groupby(is_empty)) > _MOST_BLOCKS
    is_only_theirs = usual == {None} and column.name
    is_stock = len(usual | own) <= _MOST_OFFERED and are_among_cases
    return sure, reasons if is_only_theirs or is_stock else set()


def _unlabelled_failures(rows: CaseRows) -> Iterator[Doubt]:
    """Rows with no truth are left out, but their status says that they failed."""
    answers, truths = rows.selection.pred[0], rows.truths or []
    blanks = [at for at, truth in enumerate(truths) if truth is None]
    for column in rows.spare if rows.selection.truth and rows.are_several(len(blanks)) else ():
        statuses = rows.labels(column)
        places = [at for at in blanks if has_passed(statuses[at] or "") is False]
        if rows.are_several(len(places)) and rows.gives_results(column):
            name = Label(column.title)
            options = {"pred": rows.reference(answers), "passed": rows.reference(column)}
            yield Doubt(
                Message("doubts.unlabelled_failures", count=len(places), column=name),
                assuming("doubts.as_unlabelled", "unlabelled"),
                (Reading(Message("layout.as_passed", column=name), options),),
                rows.excerpt(places[:3]),
                # A formula that compares two cells fails an empty one too.
                is_faint=True,
            )


def _listed_under_a_title(rows: CaseRows) -> Iterator[Doubt]:
    """Rows with no labels, under one that says that the model broke down."""
    for is_empty, block in groupby(range(len(rows)), rows.unlabelled().__getitem__):
        title, *listed = block if is_empty else [0]
        if rows.are_several(len(listed)) and says_broke_down(text := rows.first_text(title)):
            message = Message("doubts.listed_errors", title=Label(text), count=len(listed))
            assumed = assuming("doubts.as_unlabelled", "unlabelled")
            yield Doubt(message, assumed, (), rows.excerpt([title, *listed[:2]]))
            return


def _empty_after_errors(rows: CaseRows) -> Iterator[Doubt]:
    """Where an empty answer can be the right one, a model that breaks down can be right."""
    answers = rows.labels(rows.selection.pred[0])
    for column in rows.spare if None in answers else ():
        if column in rows.selection.others.get(FAILED_IF, ()):
            continue
        errors = [] if column.varied else sorted(filter(says_broke_down, column.samples))
        marks = errors or [ANY_VALUE]
        failed = list(compress(range(len(rows)), marks_failure(rows.cells(column), marks)))
        if rows.are_several(len(failed)) and not any(answers[at] for at in failed):
            yield Doubt(
                Message("doubts.empty_after_errors", column=Label(column.title), count=len(failed)),
                as_ordinary(column.title),
                (rows.as_failed(column, marks),),
                rows.excerpt(failed[:3]),
                is_faint=not (errors or names_errors(column.name)),
            )


def _right_despite_errors(rows: CaseRows) -> Iterator[Doubt]:
    """A script that fails may write a default answer, which is often the right one."""
    truths, answers = rows.truths or [], rows.labels(rows.selection.pred[0])
    for column in rows.spare:
        is_named = names_errors(column.name)
        if not (is_named or holds_raw_answers(column, rows.selection.pred[0])):
            continue
        failed = [
            at
            for at, (text, answer) in enumerate(zip(rows.labels(column), answers, strict=True))
            if text and answer and (is_named or answer not in text)
        ]
        has_one_answer = len({answers[at] for at in failed}) == 1
        right = [at for at in failed if answers[at] == truths[at]]
        is_on_some_rows = len(failed) < (1 - EXCEPTIONS) * len(rows)
        if has_one_answer and is_on_some_rows and rows.are_several(len(right)):
            texts = [as_text(rows.cells(column)[at]) or "" for at in failed]
            start = "" if is_named else _common_start(texts)
            name, label = Label(column.title), Label(answers[right[0]] or "")
            part = Message("doubts.is_filled" if is_named else "doubts.lacks_answer", column=name)
            yield Doubt(
                Message("doubts.default_answer", count=len(failed), part=part, label=label),
                as_ordinary(column.title),
                (rows.as_failed(column, [start + ANY_VALUE]),) if is_named or start else (),
                rows.excerpt(right[:3]),
                is_faint=not is_named,
            )


def _common_start(texts: Sequence[str]) -> str:
    letters = zip(*(text[:_LONGEST_START] for text in texts), strict=False)
    return "".join(same[0] for same in takewhile(lambda one: len(set(one)) == 1, letters)).strip()
