"""The functions that spill a table."""

from __future__ import annotations

from xlconfmat.core.cases import Column, from_columns
from xlconfmat.core.evaluation import cell_of
from xlconfmat.core.labels import as_text
from xlconfmat.core.metrics import F1, PRECISION, RECALL, SPECIFICITY
from xlconfmat.core.worked import metric_name
from xlconfmat.functions.arguments import Layout
from xlconfmat.functions.errors import or_undefined
from xlconfmat.functions.ranges import (
    check_sizes,
    count_cases,
    evaluate_cases,
    select,
    without_error_codes,
)
from xlconfmat.text.language import choose_language

Table = list[list[float | str]]

REPORT_HEADINGS = ("common.class", "common.cases", "functions.tables.found")
REPORT_METRICS = (PRECISION, RECALL, SPECIFICITY, F1)


def matrix(
    range_truth: Column,
    range_pred: Column,
    positive: str | None = None,
    layout: Layout = "truth-columns",
    match_case: bool = False,
    language: str | None = None,
) -> Table:
    t = choose_language(language)
    evaluation = evaluate_cases(count_cases(range_truth, range_pred), positive, match_case)
    classes, cells = evaluation.labelling.shown_classes, evaluation.matrix.cells
    table: Table = [[t(f"functions.tables.{layout}"), *classes]]
    for answer in (*classes, *evaluation.matrix.non_classes):
        counts = (cells.get((truth, answer), 0) for truth in classes)
        table.append([t("common.no_answer") if answer is None else answer, *counts])
    return table if layout == "truth-columns" else [list(row) for row in zip(*table, strict=True)]


def report(
    range_truth: Column,
    range_pred: Column,
    positive: str | None = None,
    match_case: bool = False,
    language: str | None = None,
) -> Table:
    t = choose_language(language)
    evaluation = evaluate_cases(count_cases(range_truth, range_pred), positive, match_case)
    counts = evaluation.matrix
    table: Table = [[*map(t, REPORT_HEADINGS), *(t.say(metric_name(m)) for m in REPORT_METRICS)]]
    for label in evaluation.labelling.shown_classes:
        rates = (or_undefined(evaluation.value(metric, label)) for metric in REPORT_METRICS)
        table.append([label, counts.support[label], counts.class_terms[label]["TP"], *rates])
    return table


def mistakes(
    range_truth: Column,
    range_pred: Column,
    range_id: Column | None = None,
    match_case: bool = False,
    language: str | None = None,
) -> Table:
    t = choose_language(language)
    ids = None if range_id is None else without_error_codes(range_id)
    if ids is not None:
        check_sizes([range_truth, ids])
    truth, predicted = select([*map(without_error_codes, (range_truth, range_pred))]).columns
    cases = from_columns(truth, {"": predicted})
    labelling = evaluate_cases(cases, None, match_case).labelling
    cells = [cell_of(record, cases, labelling) for record in cases.records]

    first = "functions.tables.position" if ids is None else "common.id"
    table: Table = [[t(first), t("common.truth"), t("common.predicted")]]
    for record, position in zip(cases.rows.record, cases.rows.line, strict=True):
        if (cell := cells[record]) and cell[0] != cell[1]:
            name = position if ids is None else _id(ids[position - 1])
            table.append([name, cell[0], cell[1] or t("common.no_answer")])
    return table


def _id(value: object) -> float | str:
    """A number stays a number, so that a lookup finds it in the column that it came from."""
    text = as_text(value)
    if text and isinstance(value, int | float) and not isinstance(value, bool):
        return value
    return text or ""
