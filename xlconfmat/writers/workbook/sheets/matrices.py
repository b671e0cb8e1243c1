"""The sheets of a matrix: that of the answers, and that which follows a threshold cell."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from xlconfmat.core.cases.view import Cell
from xlconfmat.core.evaluation import Estimate, Evaluation
from xlconfmat.core.messages import Label, Message
from xlconfmat.core.metrics.declarations import ACCURACY, ACCURACY_BY_CELL, Metric
from xlconfmat.core.metrics.matrix import Layout, Matrix
from xlconfmat.report.blocks import Slider
from xlconfmat.report.sections.confusion_matrix import MOST_STRAYS, matrix_grid
from xlconfmat.report.sections.sampling import matrix_title
from xlconfmat.writers.workbook.formulas.cells import (
    Formula,
    Operand,
    is_number,
    joined,
    operand,
    when,
)
from xlconfmat.writers.workbook.formulas.metrics import design_term
from xlconfmat.writers.workbook.names import ROW_SCORES, TRUTH_NUMBERS
from xlconfmat.writers.workbook.placing.book import Book
from xlconfmat.writers.workbook.placing.highlights import tone_when
from xlconfmat.writers.workbook.placing.sheet import FRONT_WIDTHS, FULL, Item, text_width
from xlconfmat.writers.workbook.placing.squares import (
    MOST_ROOMY_COLUMNS,
    Kind,
    MatrixContent,
    draw_counts,
    draw_shares,
    square_span,
    upright_width,
)
from xlconfmat.writers.workbook.sheets.figures import add_figures, counted_figure
from xlconfmat.writers.workbook.styles import COUNTED, FIGURE, HEADER, INPUT, PLAIN, REMARK
from xlconfmat.writers.workbook.workings.count_formulas import MOST_CLASSES_DRAWN, Counting
from xlconfmat.writers.workbook.workings.edit_flags import EditFlags, add_check_cell, mark_snapshot
from xlconfmat.writers.workbook.workings.live_counts import LiveCounts, TermCells, add_terms
from xlconfmat.writers.workbook.workings.row_numbers import RowNumbers

_SQUARES = (("TP", "FN", "UP"), ("FP", "TN", "UN"))
_THRESHOLD = "Threshold"
_MOST_THRESHOLDS = 1_000


def add_matrix_sheet(
    book: Book, layout: Layout, live: LiveCounts, flags: EditFlags
) -> MatrixContent | None:
    """Returns the matrix's cells if it is live."""
    say = book.language
    counting = live.counting if live.counting and live.counting.has_squares else None
    content, remark = (
        (_live_content(book, live, counting), None) if counting else _content_of_values(book, live)
    )
    columns = content.answers if layout == "truth-rows" else content.truths
    sheet = book.sheet(
        "matrix", matrix_title(live.evaluation), _widths(book, live, content, columns)
    )
    sheet.paragraph(say("workbook.matrix.reading"), REMARK)
    if counting:
        add_check_cell(book, sheet, flags)
    else:
        sheet.paragraph(f"{say('workbook.matrix.values')} {say.say(remark or '')}".strip(), REMARK)
        mark_snapshot(book, sheet, flags.outdated)
    drawn = draw_counts(book, sheet, content, layout)
    if content.captions and square_span(content, layout) > 1:
        # The Summary shows all of it.
        sheet.worksheet.sheet_state = "hidden"
    elif len(content.truths) >= MOST_ROOMY_COLUMNS:
        sheet.freeze(drawn.header_row, 1, drawn.header_row - 1)
        sheet.prints_on_one_page = True
    else:
        sheet.heading(say("report.share_of_class"))
        sheet.gap()
        draw_shares(book, sheet, drawn, layout)
    return drawn.content if counting else None


def _captions(
    book: Book, positive: Formula, negative: Formula, answers: int, spare: bool = True
) -> list[list[Operand]]:
    """What each square of a two-class matrix is called, and what it means."""

    def caption(term: str) -> Formula:
        name = book.language(f"workbook.terms.{term}") + "\n"
        key = f"metrics.cells.{term}.meaning"
        return joined(name, book.words.sentence(key, positive=positive, negative=negative))

    return [
        ["" if spare and n == answers - 1 else caption(terms[min(n, 2)]) for n in range(answers)]
        for terms in _SQUARES
    ]


def _diagonal(truths: int, answers: int) -> list[list[Kind]]:
    return [["right" if t == a else "wrong" for a in range(answers)] for t in range(truths)]


def _widths(
    book: Book, live: LiveCounts, content: MatrixContent, columns: Sequence[Operand]
) -> list[float]:
    def widest(names: Sequence[Operand]) -> float:
        texts = {name.room if isinstance(name, Formula) else str(name) for name in names}
        return max(text_width(text, HEADER) for text in texts)

    total = text_width(book.language.say(live.matrix.total * 10), HEADER)
    square = max(10.5, total, min(18, widest(content.truths)))
    if content.captions:
        square = 34 if len(columns) == 2 else 26
    elif len(columns) > MOST_ROOMY_COLUMNS:
        totals = (*live.matrix.predicted.values(), *live.matrix.support.values())
        largest = book.language.say(max(totals))
        square = max(4.5, text_width(largest, HEADER), upright_width(widest(columns)))
    return [max(24, min(46, widest(content.answers) + 2)), *[square] * len(columns), max(10, total)]


def _live_content(book: Book, live: LiveCounts, counting: Counting) -> MatrixContent:
    say, numbering, matrix = book.language, live.numbering, live.matrix
    classes = live.evaluation.labelling.shown_classes
    sheet = book.open_workings("order", say("workbook.workings.place"), say("workbook.number"))
    numbers = [
        sheet.line(Item(place, FIGURE), Item(live.class_at(place), FIGURE))[1]
        for place in range(1, len(classes) + 1)
    ]
    names: list[Operand] = [live.label_of(number) for number in numbers]
    # Each answer that has a line: its name, its formula for a truth, and the labels it gathers.
    lines: list[tuple[Operand, Callable[[str], str], Sequence[str | None]]] = [
        (name, partial(counting.square, answer=number.text), [label])
        for name, number, label in zip(names, numbers, classes, strict=True)
    ]
    shown, hidden = numbering.unknown_labels[:MOST_STRAYS], numbering.unknown_labels[MOST_STRAYS:]
    for label in shown:
        lines.append(
            (label, partial(counting.square, answer=str(numbering.numbers[label])), [label])
        )
    if unanswered := bool(matrix.predicted[None]):
        lines.append((say("common.no_answer"), counting.unanswered, [None]))
    rest = "other_answers" if unanswered else "other_or_none"
    others = partial(counting.other_answers, or_none=not unanswered)
    lines.append((say(f"workbook.matrix.{rest}"), others, hidden))

    counts = [
        [
            Formula(
                write(number.text), sum(matrix.cells.get(Cell(truth, each), 0) for each in labels)
            )
            for _, write, labels in lines
        ]
        for number, truth in zip(numbers, classes, strict=True)
    ]
    meanings = None
    if len(classes) == 2:
        negative = live.quoted_name(numbers[1], "workbook.workings.negative")
        meanings = _captions(book, live.positive_name, negative, len(lines), not hidden)
    answers = [name for name, *_ in lines]
    return MatrixContent(
        names, answers, counts, _diagonal(len(names), len(lines)), meanings, not hidden
    )


def _content_of_values(book: Book, live: LiveCounts) -> tuple[MatrixContent, Message | None]:
    grid = matrix_grid(live.evaluation, "truth-rows", MOST_CLASSES_DRAWN)
    content = MatrixContent(
        [book.language.cell(name) for name in grid.row_names],
        [book.language.cell(name) for name in grid.column_names],
        [[square.count for square in line] for line in grid.squares],
        [[square.kind for square in line] for line in grid.squares],
    )
    return content, grid.condensed


def add_threshold_sheet(
    book: Book, layout: Layout, slider: Slider, live: LiveCounts, flags: EditFlags
) -> None:
    say, positive = book.language, live.positive_class
    opening, results = slider.opening.value, slider.terms
    sheet = book.sheet("threshold", Message("workbook.threshold.title"), FRONT_WIDTHS)
    sheet.paragraph(say("workbook.threshold.reading", label=Label(positive)))
    rows = live.rows if live.rows and live.rows.data.rows.scores else None
    if rows:
        add_check_cell(book, sheet, flags)
        texts = _from_rows(rows, live)
    else:
        curve = slider.curve.thinned(_MOST_THRESHOLDS, (opening, *(n / 100 for n in range(101))))
        points = zip(curve.thresholds.tolist(), curve.tp.tolist(), curve.fp.tolist(), strict=True)
        texts = _from_curve(book, list(points), results)
        sheet.paragraph(say("workbook.threshold.from_curve"), REMARK)
        mark_snapshot(book, sheet, flags.data_changed)

    typed = Formula(_THRESHOLD, opening)
    hint = when(is_number(typed), book.say("threshold.hint"), book.say("threshold.not_a_number"))
    _, cell, _ = sheet.line(
        Item(say("glossary.threshold.term"), PLAIN.but(bold=True)),
        Item(opening, INPUT.but(align="center"), 2),
        Item(hint, REMARK.but(vertical="center", indent=1), FULL),
    )
    book.name(_THRESHOLD, cell)
    row = sheet.row - 1
    tone_when(sheet, f"D{row}", {"bad": f"NOT(ISNUMBER({_THRESHOLD}))"})
    sheet.restrict(f"B{row}", -1e300, 1e300, say("workbook.threshold.not_a_number"))

    book.open_workings("threshold")
    counts = {name: Formula(texts[name], count) for name, count in results.items()}
    counts["total"] = Formula("+".join(f"At_{name}" for name in results), live.matrix.total)
    terms = add_terms(book, counts, "At")
    sheet.gap()
    matrix = _threshold_matrix(book, slider, terms)
    draw_counts(book, sheet, matrix, layout, square_span(matrix, layout))
    sheet.gap()

    at_threshold, label = _evaluation(live.evaluation, results), operand(say.say(Label(positive)))
    # At another threshold, nothing shows how alike a cluster's rows are: they count as one.
    design = live.evaluation.worst_design
    if live.evaluation.clusters:
        terms.counts.update({design_term(m): operand(design.value) for m in slider.metrics})

    def estimate(metric: Metric) -> Estimate:
        label = "+" if metric.needs_class else None
        value, rows = at_threshold.value(metric, label), at_threshold.proportion(metric, label)
        if value is None or rows is None:
            return at_threshold.estimate(metric, label)
        return Estimate(value, *rows.clustered(design).interval(at_threshold.confidence))

    figures = [
        counted_figure(
            book,
            ACCURACY_BY_CELL if metric == ACCURACY else metric,
            terms,
            estimate(metric),
            label,
            # The counts at another threshold do not tell how many labelled cases are behind them.
            ("", "") if live.evaluation.sampling else None,
        )
        for metric in slider.metrics
    ]
    add_figures(book, sheet, figures)


def _from_rows(rows: RowNumbers, live: LiveCounts) -> dict[str, str]:
    """By SUMPRODUCT, as COUNTIFS would turn the threshold into text and back."""
    number = live.numbering.numbers[live.positive_class]
    sides = f"({TRUTH_NUMBERS}={number})", f"({TRUTH_NUMBERS}>0)*({TRUTH_NUMBERS}<>{number})"
    scored = f'({ROW_SCORES}<>"")'
    answers = f"{scored}*({ROW_SCORES}>={_THRESHOLD})", f"{scored}*({ROW_SCORES}<{_THRESHOLD})"
    return {
        name: rows.total(side, answer)
        for side, names in zip(sides, _SQUARES, strict=True)
        for answer, name in zip((*answers, f"(1-{scored})"), names, strict=True)
    }


def _from_curve(
    book: Book, points: list[tuple[float, float, float]], results: Mapping[str, int]
) -> dict[str, str]:
    headers = map(
        book.language, ("glossary.threshold.term", "metrics.terms.TP", "metrics.terms.FP")
    )
    sheet = book.open_workings("curve", *headers)
    first = sheet.row
    sheet.line(Item("∞", FIGURE), Item(0, COUNTED), Item(0, COUNTED))
    for threshold, tp, fp in points:
        sheet.line(Item(threshold, FIGURE), Item(tp, COUNTED), Item(fp, COUNTED))
    last = sheet.row - 1
    place = f"1+SUMPRODUCT(1*({sheet.block(first + 1, last, 1)}>={_THRESHOLD}))"
    return {
        "TP": f"INDEX({sheet.block(first, last, 2)},{place})",
        "FP": f"INDEX({sheet.block(first, last, 3)},{place})",
        "FN": f"{results['TP'] + results['FN']}-At_TP",
        "TN": f"{results['FP'] + results['TN']}-At_FP",
        **{name: str(results[name]) for name in ("UP", "UN")},
    }


def _threshold_matrix(book: Book, slider: Slider, terms: TermCells) -> MatrixContent:
    say, unscored = book.language, slider.terms["UP"] or slider.terms["UN"]
    names = [say.cell(name) for name in slider.names]
    quoted = [operand(say.say(name)) for name in slider.names]
    return MatrixContent(
        names,
        [*names, say("workbook.threshold.no_score")],
        [[terms.counts[name] for name in line] for line in _SQUARES],
        _diagonal(2, 3),
        _captions(book, quoted[0], quoted[1], 3, not unscored),
        spare=not unscored,
    )


def _evaluation(whole: Evaluation, terms: Mapping[str, int]) -> Evaluation:
    """The class "+" against the rest, "-"."""
    cells = {
        Cell(truth, answer): terms[name]
        for truth, names in zip("+-", _SQUARES, strict=True)
        for answer, name in zip(("+", "-", None), names, strict=True)
    }
    return Evaluation(whole.labelling, Matrix(("+", "-"), cells), whole.rows, whole.confidence)
