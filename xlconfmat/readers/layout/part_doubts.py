"""Parts of the rows whose results do not look like the model's own.

A part is the rows that share a value in some column. Only the results are evidence here, so these
doubts need no list of the names and the words that testers use.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import compress, islice

from xlconfmat.core.cases.labels import as_text
from xlconfmat.core.messages import Label, Message, Rate
from xlconfmat.core.questions import Doubt, Excerpt, Reading
from xlconfmat.readers.layout.evidence import EXCEPTIONS, FEW_ROWS, CaseRows
from xlconfmat.readers.layout.outcomes import (
    Outcomes,
    differ_clearly,
    fares_far_better,
    outcomes_by,
    share_right,
)
from xlconfmat.readers.layout.successes import as_ordinary
from xlconfmat.readers.row_choice import ANY_VALUE, marks_failure
from xlconfmat.readers.table import SourceColumn
from xlconfmat.readers.vocabulary import names_a_score, names_a_trait, names_remarks

_MOST_VALUES = 12
_SMALLEST_PART = 5
# Chance gives so many rows one answer less often than this.
_UNLIKELY = 0.001


@dataclass(frozen=True)
class _Part:
    rows: CaseRows
    column: SourceColumn
    # As an option takes it: empty for the empty cells, and `ANY_VALUE` for all the others.
    value: str
    own: Outcomes
    others: Outcomes

    @property
    def description(self) -> Message:
        name = Label(self.column.title)
        if self.value in ("", ANY_VALUE):
            return Message("doubts.is_filled" if self.value else "doubts.is_empty", column=name)
        return Message("doubts.condition", column=name, values=Label(self.value))

    @property
    def holds(self) -> list[bool]:
        """Whether each row is of it."""
        return marks_failure(self.rows.cells(self.column), [self.value])

    @property
    def excerpt(self) -> Excerpt:
        """Two of its rows, and another."""
        own = [*islice(compress(range(len(self.rows)), self.holds), 2)]
        other = [at for at, is_held in enumerate(self.holds) if not is_held][:1]
        return self.rows.excerpt(sorted(own + other))


def far_better_parts(rows: CaseRows) -> Iterator[Doubt]:
    return _one_for_each_column(rows, _far_better)


def default_answers(rows: CaseRows) -> Iterator[Doubt]:
    return _one_for_each_column(rows, _default_answer)


def _one_for_each_column(
    rows: CaseRows, doubt_of: Callable[[_Part], Doubt | None]
) -> Iterator[Doubt]:
    is_flawless = all(one.truth == one.answer for one in set(rows.outcomes) if one.truth)
    for column in () if is_flawless or rows.selection.count else rows.spare:
        yield from islice(filter(None, map(doubt_of, _parts(rows, column))), 1)


def _parts(rows: CaseRows, column: SourceColumn) -> Iterator[_Part]:
    cells, every = rows.cells(column), Counter(rows.outcomes)
    sizes, least = Counter(cells), max(_SMALLEST_PART, FEW_ROWS * len(rows))
    values = [one for one, size in sizes.most_common(_MOST_VALUES) if least <= size < len(rows)]
    outcomes = outcomes_by(cells, rows.outcomes, values)
    for value, own in outcomes.items():
        yield _Part(rows, column, as_text(value) or "", own, every - own)
    if None in outcomes and len(sizes) > 2:
        yield _Part(rows, column, ANY_VALUE, every - outcomes[None], outcomes[None])


def _is_group(part: _Part) -> bool:
    return names_a_trait(part.column.name) or part.column in part.rows.selection.by


def _default_answer(part: _Part) -> Doubt | None:
    """One answer whatever the truth, as a script writes when the model does not reply."""
    rows = part.rows
    answer, *others = {outcome.answer for outcome in part.own}
    right = sum(count for outcome, count in part.own.items() if outcome.went_well)
    if others or answer is None or not rows.are_several(right):
        return None
    if not _is_odd(part, answer) or _tells_the_class(part):
        return None
    count, label = part.own.total(), Label(answer)
    return Doubt(
        Message("doubts.default_answer", count=count, part=part.description, label=label),
        as_ordinary(part.column.title),
        (rows.as_failed(part.column, [part.value]),),
        part.excerpt,
        is_faint=True,
    )


def _is_odd(part: _Part, answer: str) -> bool:
    """Whether it is odd that all these rows have this answer, which the model gives elsewhere too.

    Either they are too many for chance, or it is right far less often there than elsewhere.
    """
    elsewhere = Counter({one: count for one, count in part.others.items() if one.answer == answer})
    if elsewhere.total() < _SMALLEST_PART:
        return False
    is_unlikely = (elsewhere.total() / part.others.total()) ** part.own.total() < _UNLIKELY
    is_worse = share_right(part.own) < share_right(elsewhere)
    return is_unlikely or (is_worse and differ_clearly([part.own, elsewhere]))


def _tells_the_class(part: _Part) -> bool:
    """As a case's id, a sub-class or a score does: its other values mostly have one answer too."""
    rows = zip(part.holds, part.rows.cells(part.column), part.rows.outcomes, strict=True)
    pairs = Counter((cell, outcome.answer) for is_held, cell, outcome in rows if not is_held)
    commonest: dict[object, int] = {}
    answers: Counter[str | None] = Counter()
    for (cell, answer), count in pairs.most_common():
        commonest.setdefault(cell, count)
        answers[answer] += count
    repeats = pairs.total() - len(commonest)
    conflicts = pairs.total() - sum(commonest.values())
    by_chance = repeats * (1 - max(answers.values(), default=0) / (pairs.total() or 1))
    return conflicts < by_chance / 2


def _far_better(part: _Part) -> Doubt | None:
    """They may be another model's or a person's, learnt by heart, or filled in and never run."""
    rows, column = part.rows, part.column
    lacks_remark = not part.value and names_remarks(column.name)
    if _is_group(part) or lacks_remark or names_a_score(column.name):
        return None
    # Whatever marks the mistakes leaves the other rows with none.
    marks_mistakes = share_right(part.others) < EXCEPTIONS
    if marks_mistakes or not fares_far_better(part.own, part.others):
        return None
    if rows.gives_results(column) or rows.follows_labels(column):
        return None

    reference, cells = rows.reference(column), zip(rows.cells(column), part.holds, strict=True)
    values = {as_text(cell) or "" for cell, is_held in cells if not is_held}
    others = tuple(f"{reference}={value}" for value in sorted(values))
    rivals = [Reading(Message("doubts.as_other_rows"), {"where": others})]
    if part.value != ANY_VALUE:
        only = {"where": f"{reference}={part.value}"}
        rivals.append(Reading(Message("doubts.as_these_rows"), only))
    own, rest = Rate(share_right(part.own)), Rate(share_right(part.others))
    return Doubt(
        Message("doubts.far_better", part=part.description, own=own, rest=rest, scope=rows.scope),
        as_ordinary(column.title),
        tuple(rivals) if len(others) <= _MOST_VALUES else (),
        part.excerpt,
        is_faint=True,
    )
