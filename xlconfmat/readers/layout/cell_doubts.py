"""What some cells may mean: an empty truth, a correction, a number of cases."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from xlconfmat.core.cases.labels import as_text, label_key
from xlconfmat.core.messages import Label, Message
from xlconfmat.core.numbers import parse_count
from xlconfmat.core.questions import Doubt, Reading, assuming
from xlconfmat.readers.layout.comparing import are_counts, is_legend
from xlconfmat.readers.layout.correction_columns import correction_columns
from xlconfmat.readers.layout.evidence import EXCEPTIONS, FEW_ROWS, CaseRows
from xlconfmat.readers.layout.shapes import outline
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.table import FIRST_ROWS, WINDOW, SourceColumn
from xlconfmat.readers.vocabulary import (
    Meaning,
    counts_cases,
    meaning,
    names_a_correction,
    names_remarks,
    numbers_rows,
    sums_up,
)

# Empty truths in fewer rows than this share are scattered, unless their answers set them apart.
_MANY_BLANKS = 0.15
_SOME_BLANKS, _FEW_BLANKS = 0.03, 8


def cell_doubts(rows: CaseRows, options: ReadOptions) -> Iterator[Doubt]:
    selection = rows.selection
    reviews = [one for one in correction_columns(rows.table, options) if one in rows.spare]
    if selection.truth and not options.corrected:
        yield from _reviews(rows, selection.truth, reviews)
    if selection.truth and not options.explains_empty_truths:
        if selection.truth not in selection.fill_down:
            yield from _empty_truths(rows, selection.truth)
        if len(selection.pred) == 1:
            yield from _corrections(rows, selection.truth, selection.pred[0], reviews)
    if not (selection.count or options.is_joined):
        yield from _counts(rows)


def _empty_truths(rows: CaseRows, column: SourceColumn) -> Iterator[Doubt]:
    truths = rows.labels(column)
    if None not in truths or not any(truths):
        return
    answers = rows.labels(rows.selection.pred[0]) if rows.selection.pred else [None] * len(rows)
    written = [at for at, truth in enumerate(truths) if truth]
    # Rows with no label at all, after the last truth, are still to be tested.
    blanks = [at for at in range(len(rows)) if not truths[at] and (answers[at] or at < written[-1])]
    if len(blanks) < max(2, FEW_ROWS * len(rows)):
        return

    rivals = []
    are_many = len(blanks) >= _MANY_BLANKS * len(rows)
    heads_blocks = are_many and written[0] == 0 and _heads_blocks(truths, answers)
    if heads_blocks:
        rivals.append(Reading(Message("doubts.as_above"), {"fill_down": rows.reference(column)}))
    right = sum(truths[at] == answers[at] for at in written)
    # Nobody reviews the answers in a pivot table.
    is_pivot = any(sums_up(one.name) for one in rows.table.columns)
    may_be_reviewed = are_many and rows.selection.pred and not (is_pivot and heads_blocks)
    if may_be_reviewed and right <= EXCEPTIONS * len(written):
        rivals.append(Reading(Message("doubts.as_right"), {"empty_is_right": True}))
    name = _own_answer(rows, truths, blanks)
    # With a single class written, the blanks are the other one, whatever else they could be.
    if name or (are_many and (not rivals or len({*truths}) == 2)):
        own_class = Message("doubts.as_own_class", label=Label(name or "-"))
        rivals.append(Reading(own_class, {"empty_class": name or "-"}))

    silent = _cases_among(rows, [at for at in blanks if not answers[at]], written)
    has_silent_cases = len(silent) > FEW_ROWS * len(rows)
    # With no pattern, they may still be cases where the model should have found nothing.
    is_faint = not (rivals or has_silent_cases)
    answered = [at for at in blanks if answers[at]]
    if is_faint and len(answered) == len(blanks) >= max(_FEW_BLANKS, _SOME_BLANKS * len(rows)):
        rivals.append(
            Reading(Message("doubts.as_own_class", label=Label("-")), {"empty_class": "-"})
        )
    if rivals or has_silent_cases:
        sizes = {"count": len(blanks), "total": len(rows)}
        title = Label(column.title)
        message = Message("doubts.empty_truths", column=title, scope=rows.scope, **sizes)
        yield Doubt(
            Message("doubts.if_failed", doubt=message) if has_silent_cases else message,
            assuming("doubts.as_unlabelled", "unlabelled"),
            tuple(rivals),
            rows.excerpt([max(0, blanks[0] - 1), *blanks[:2]]),
            is_faint,
        )


def _heads_blocks(truths: Sequence[str | None], answers: Sequence[str | None]) -> bool:
    """Whether a truth is written only where it changes, or the answers under it follow it."""
    written = list(filter(None, truths))
    if sum(one == following for one, following in pairwise(written)) <= len(written) // 10:
        return True
    above, under = None, []
    for truth, answer in zip(truths, answers, strict=True):
        above = truth or above
        if truth is None:
            under.append(answer == above)
    chance = max(Counter(written).values()) / len(written)
    return sum(under) / len(under) > chance + EXCEPTIONS * (1 - chance)


def _own_answer(rows: CaseRows, truths: Sequence[str | None], blanks: Sequence[int]) -> str | None:
    """The model's word for the blanks: no class, and mostly given there. "-" is an empty answer."""
    if not rows.selection.pred:
        return None
    column = rows.selection.pred[0]
    answers, classes = rows.labels(column), set(filter(None, truths))
    everywhere = Counter(answers)
    on_blanks = Counter(answers[at] for at in blanks if answers[at] not in classes)
    for answer, count in on_blanks.most_common(1):
        is_only_ever_blank = answer is None and count == everywhere[None] == len(blanks)
        # Rows that only ever lack both labels are titles or failures, unless they are many.
        if is_only_ever_blank and count < _MANY_BLANKS * len(rows):
            return None
        if count > 1 and 2 * count > min(everywhere[answer], len(blanks)):
            return as_text(rows.cells(column)[answers.index(answer)]) or "-"
    return None


def _cases_among(rows: CaseRows, places: Sequence[int], cases: Sequence[int]) -> list[int]:
    """Those of these rows that have an id like the cases', unlike a title."""
    if not (places and rows.selection.id and rows.selection.pred):
        return []
    ids = [as_text(cell) or "" for cell in rows.cells(rows.selection.id)]
    usual = {outline(ids[at]) for at in cases}
    return [at for at in places if ids[at] and outline(ids[at]) in usual]


def _reviews(
    rows: CaseRows, truth: SourceColumn, columns: Sequence[SourceColumn]
) -> Iterator[Doubt]:
    """The columns whose names say that they correct the truth, whichever way they do."""
    truths = rows.labels(truth)
    for column in columns:
        labels = rows.labels(column)
        changes = [at for at, label in enumerate(labels) if label not in (None, truths[at])]
        # "Checked" may hold a "yes" on each row that was, and "yes" be a class.
        filled = list(filter(None, labels))
        may_be_ticks = len(set(filled)) == 1 and 2 * len(changes) <= len(filled)
        # The sample of a large table may hold none of its few corrections.
        if changes or rows.table.is_partial or len(rows) >= FIRST_ROWS:
            yield replace(_correction_doubt(rows, truth, column, changes), is_faint=may_be_ticks)


def _corrections(
    rows: CaseRows, truth: SourceColumn, pred: SourceColumn, reviews: Sequence[SourceColumn]
) -> Iterator[Doubt]:
    """A column that gives another class on some rows only, where the model seemed to be right."""
    truths, answers = rows.labels(truth), rows.labels(pred)
    is_copy, classes = truths == answers, set(truths)
    for column in (one for one in rows.spare if one not in reviews):
        if is_legend(column, rows.table) or not classes.intersection(
            map(label_key, column.samples)
        ):
            continue
        labels = rows.labels(column)
        filled = [at for at, label in enumerate(labels) if label]
        changes = [at for at in filled if labels[at] in classes and labels[at] != truths[at]]
        is_sparse = 2 * len(filled) <= len(rows)
        undoes_a_success = any(truths[at] == answers[at] for at in changes)
        holds_classes = 2 * sum(labels[at] in classes for at in filled) > len(filled)
        if not (is_sparse and undoes_a_success and holds_classes):
            continue
        doubt = _correction_doubt(rows, truth, column, changes)
        if is_copy:
            roles = {"truth": rows.reference(column), "pred": rows.reference(pred)}
            meant = Message("doubts.as_corrections", column=Label(column.title))
            doubt = replace(doubt, rivals=(Reading(meant, {**roles, "empty_is_right": True}),))
        is_clear = 2 * len(changes) > len(filled) and (is_copy or names_a_correction(column.name))
        yield replace(doubt, is_faint=not is_clear)


def _correction_doubt(
    rows: CaseRows, truth: SourceColumn, column: SourceColumn, changes: Sequence[int]
) -> Doubt:
    name, first = Label(column.title), Label(truth.title)
    key = "doubts.corrections" if changes else "doubts.may_correct"
    corrected = Message("doubts.as_corrected", column=name, truth=first)
    return Doubt(
        Message(key, column=name, truth=first, count=len(changes)),
        assuming("doubts.as_uncorrected", f"no-corrections={column.title}", column=name),
        (Reading(corrected, {"corrected": rows.reference(column)}),),
        rows.excerpt(changes[:3]),
    )


def _counts(rows: CaseRows) -> Iterator[Doubt]:
    """A GROUP BY or a pivot table gives each combination once, which a list hardly ever does."""
    ids, labels = rows.selection.id, rows.selection.labels
    if ids and sums_up(ids.name):
        columns, ids = [ids, *rows.spare], None
    else:
        columns = sorted(rows.spare, key=lambda column: not sums_up(column.name))
    columns = [one for one in columns if not numbers_rows(one.name)]
    counts = [one for one in columns if are_counts(rows.cells(one)[:WINDOW])]
    if not counts:
        return
    groups = [one for one in rows.spare if not one.varied and one not in counts]
    combinations = set(zip(*map(rows.cells, (*labels, *groups)), strict=True))
    is_grouped = len(combinations) == len(rows) > 2
    # Rows with an id are cases, unless they go through the cells of a matrix.
    has_ids = ids is not None and not (is_grouped and _lists_a_matrix(rows))
    for column in counts:
        is_named = meaning(column.name) is Meaning.COUNT
        is_likely = (is_named and not has_ids) or (
            is_grouped and (sums_up(column.name) or not has_ids)
        )
        if is_likely or is_named or counts_cases(column.name) or _weighs_on_mistakes(rows, column):
            name, reference = Label(column.title), rows.reference(column)
            yield Doubt(
                Message("doubts.count_column", column=name),
                assuming("doubts.as_one_case", f"no-count={column.title}"),
                (Reading(Message("doubts.as_counts", column=name), {"count": reference}),),
                rows.excerpt(range(3)),
                is_faint=not is_likely,
            )
            if is_likely:
                return


def _weighs_on_mistakes(rows: CaseRows, column: SourceColumn) -> bool:
    """It starts at 1 and is far larger on the mistakes, as when like failures are written once."""
    if "1" not in column.samples or names_remarks(column.name):
        return False
    sizes: dict[bool, list[int]] = {True: [], False: []}
    for text, went_well in zip(rows.labels(column), rows.went_well or (), strict=False):
        sizes[went_well].append(parse_count(text or "") or 0)
    return all(sizes.values()) and median(sizes[False]) > 2 * median(sizes[True])


def _lists_a_matrix(rows: CaseRows) -> bool:
    """Whether each class has several answers, and no pair of labels comes back as often."""
    labels = [rows.labels(column) for column in rows.selection.labels]
    if len(labels) < 2:
        return False
    sizes = Counter(zip(*labels, strict=True))
    return len(sizes) >= 2 * len(set(labels[0])) and len(set(sizes.values())) == 1
