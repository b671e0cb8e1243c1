"""Typed counts that may not be the whole test: shares, or counts without the unanswered cases."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import gcd

from xlconfmat.core.cases.labels import plain
from xlconfmat.core.messages import Label, Message, listed
from xlconfmat.core.questions import Doubt, assuming
from xlconfmat.readers.layout.named_counts import Texts
from xlconfmat.readers.layout.remarks import (
    as_remarks,
    doubts_of,
    says_more,
)
from xlconfmat.readers.layout.stated_figures import Figures, Pairs, states_other_figures
from xlconfmat.readers.table import WINDOW, Cells, RawRows, filled_cells

# A percent sign with no figure before it is a unit, unlike that of "Accuracy: 85 %".
_SHARES = re.compile(r"(?<![\d\s])\s*%|pourcent|percent|normali[sz]")
_LONGEST_CAPTION = 200
# Against chance giving all the counts a common factor.
_ODDS = 50
_SHORTEST_LIST = 8


def share_doubts(titles: Texts, counts: Pairs) -> Iterator[Doubt]:
    """Adding up to 100 is not enough, since many tests have 100 cases of each class."""
    truths: Counter[str | None] = Counter()
    answers: Counter[str | None] = Counter()
    for (truth, answer), count in counts.items():
        truths[truth] += count
        answers[answer] += count
    ways = (truths.values(), answers.values(), [truths.total()])
    # Rounded percentages may miss 100 by a little.
    if not any(all(abs(total - 100) <= 2 for total in totals) for totals in ways):
        return
    for row in titles.values():
        for text in row.values():
            if _SHARES.search(plain(text[:_LONGEST_CAPTION])):
                message = Message("doubts.matrix_of_shares", title=Label(text))
                yield Doubt(message, assuming("doubts.as_case_counts", "counts"), ())
                return


def size_doubts(answer: str | None) -> Iterator[Doubt]:
    if answer:
        label = Label(answer)
        yield Doubt(
            Message("doubts.class_sizes", label=label),
            assuming("doubts.as_an_answer", f"answer={answer}", label=label),
            (assuming("doubts.as_class_sizes", "sizes", label=label),),
        )


def multiple_doubts(counts: Pairs) -> Iterator[Doubt]:
    """Counts that are all multiples of one number, as those of several runs added up are."""
    values = set(filter(None, counts.values()))
    factor = gcd(*values)
    if len(values) > 2 and factor ** len(values) > _ODDS:
        message = Message("doubts.multiples", factor=factor)
        yield Doubt(message, assuming("doubts.as_case_counts", "counts"), (), is_faint=True)


def margin_doubts(unexplained: Sequence[str]) -> Iterator[Doubt]:
    """Counts after the totals, such as those of the cases that the model turned down."""
    if unexplained:
        message = Message("doubts.fifth_count", title=listed(unexplained))
        yield Doubt(message, assuming("doubts.as_four_counts", "complete"), ())


def list_doubts(sheets: Sequence[RawRows]) -> Iterator[Doubt]:
    """A matrix cannot show its runs or its groups, but a list on another sheet may."""
    lists = [
        sheet.sheet or ""
        for sheet in sheets
        if sum(len(filled_cells(cells)) > 2 for cells in sheet.rows[:WINDOW]) >= _SHORTEST_LIST
    ]
    if lists:
        message = Message("doubts.matrix_beside_list", sheets=listed(lists))
        yield Doubt(message, assuming("doubts.as_four_counts", "complete"), (), is_faint=True)


def matrix_remark_doubts(cells: Texts, others: Sequence[Cells], counts: Pairs) -> Iterator[Doubt]:
    """`cells` are those around the counts, and `others` the rows of the file's other sheets."""
    remarks = as_remarks([*(list(row.values()) for row in cells.values()), *others])
    figures = Figures(counts)
    # A number may stand under its caption, as well as beside it.
    captioned = (
        f"{text} | {count}"
        for line, row in cells.items()
        for column, text in row.items()
        if not text.isdecimal() and (count := cells.get(line + 1, {}).get(column, "")).isdecimal()
    )
    counting = [one for one in (*remarks, *captioned) if states_other_figures(one, figures)]
    return doubts_of([*counting, *(one for one in remarks if says_more(one, figures))])
