"""The rows that count as right, and the readings in which some of them do not."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from xlconfmat.core.cases.labels import as_text
from xlconfmat.core.messages import Message, Sequel
from xlconfmat.core.questions import Doubt, Reading, assuming
from xlconfmat.readers.layout.evidence import CaseRows
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.row_choice import ANY_VALUE, marks_failure
from xlconfmat.readers.table import SourceColumn

_MOST_OFFERED = 12


def as_ordinary(name: str) -> Reading:
    """One statement covers all that a column may say against a right answer."""
    return assuming("doubts.as_ordinary", f"ordinary={name}")


class Successes:
    def __init__(self, rows: CaseRows, options: ReadOptions, is_only_model: bool) -> None:
        self.rows, self._options = rows, options
        is_whole = len(rows.lines) == len(rows) and not rows.table.is_partial
        self._can_name_rows = is_whole and is_only_model and options.can_name_rows

    @cached_property
    def is_right(self) -> list[bool | None]:
        """None for a row that is not judged."""
        rows, options = self.rows, self._options
        if options.empty_is_right and rows.outcomes:
            return [
                one.truth in (None, one.answer) if one.answer else None for one in rows.outcomes
            ]
        is_sample = options.strata or options.sampling_weight
        takes_blanks = rows.results or (options.explains_empty_truths and not is_sample)
        return [
            one.went_well if one.truth or (takes_blanks and one.answer) else None
            for one in rows.outcomes
        ]

    @cached_property
    def places(self) -> list[int]:
        return [at for at, is_right in enumerate(self.is_right) if is_right]

    @cached_property
    def mistakes(self) -> list[int]:
        return [at for at, is_right in enumerate(self.is_right) if is_right is False]

    def can_matter(self, places: Sequence[int]) -> bool:
        """One row is enough where a reading can show what it changes."""
        return bool(places) if self._can_name_rows else self.rows.are_several(len(places))

    def doubt(self, message: Message, places: Sequence[int], source: SourceColumn | str) -> Doubt:
        """`source` is the column whose values set these rows apart, or a name for what does."""
        column = source if isinstance(source, SourceColumn) else None
        rivals = tuple(self._by_values(places, column)) if column else ()
        if not rivals and self._can_name_rows:
            numbers = _as_ranges(map(self.rows.lines.__getitem__, places))
            rivals = (Reading(Message("doubts.as_broken_down"), {"failed_rows": numbers}),)
        if self._options.skip_unanswered:
            # The rows would be left out, and would seem to change little.
            rivals = ()
        if not rivals:
            message = Sequel(message, Message("doubts.mend_answers"))
        assumed = as_ordinary(column.title if column else str(source))
        return Doubt(message, assumed, rivals, self.rows.excerpt(places[:3]), is_faint=True)

    def marked(self, part: Message, places: Sequence[int], source: SourceColumn | str) -> Doubt:
        """`part` says what sets these rows apart."""
        return self.doubt(Message("doubts.marked", count=len(places), part=part), places, source)

    def _by_values(self, places: Sequence[int], column: SourceColumn) -> Iterator[Reading]:
        """If a few values select these rows alone. A wrong answer that is taken away flatters."""
        cells = self.rows.cells(column)
        values = {as_text(cells[at]) or "" for at in places}
        marks = sorted(values) if len(values) <= _MOST_OFFERED else [ANY_VALUE]
        is_marked = marks_failure(cells, marks)
        marked = [at for at in self.places if is_marked[at]]
        spares_mistakes = not any(is_marked[at] for at in self.mistakes)
        if marked != list(places) or (self._can_name_rows and not spares_mistakes):
            return
        yield self.rows.as_failed(column, marks)
        kept = {as_text(cell) or "" for cell in set(cells)} - values
        if spares_mistakes and len(kept) <= _MOST_OFFERED:
            where = tuple(f"{self.rows.reference(column)}={text}" for text in sorted(kept))
            yield Reading(Message("doubts.as_other_rows"), {"where": where})


def _as_ranges(lines: Iterable[int]) -> str:
    """As --failed-rows takes them: "5,10-12"."""
    ranges = []
    for _, pairs in groupby(enumerate(sorted(lines)), lambda pair: pair[1] - pair[0]):
        first, *others = (line for _, line in pairs)
        ranges.append(f"{first}-{others[-1]}" if others else str(first))
    return ",".join(ranges)
