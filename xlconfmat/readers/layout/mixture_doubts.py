"""Rows that may be several tests in one table: two models, two versions, two campaigns."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, groupby
from typing import Any

from xlconfmat.core.cases.labels import as_text, label_key, natural_order
from xlconfmat.core.cases.roles import WHERE
from xlconfmat.core.messages import Label, Message, listed
from xlconfmat.core.questions import Doubt, Reading, assuming
from xlconfmat.readers.layout.evidence import (
    EXCEPTIONS,
    CaseRows,
    is_date,
)
from xlconfmat.readers.layout.outcomes import fare_differently, fares_far_better, outcomes_by
from xlconfmat.readers.layout.shapes import outline
from xlconfmat.readers.table import SourceColumn
from xlconfmat.readers.vocabulary import (
    hints_at_a_test,
    is_a_model_name,
    names_a_machine,
    names_a_release,
    names_a_subset,
    names_a_test,
    names_an_exclusion,
    names_training,
    numbers_runs,
    speaks_of_labelling,
)

_MOST_TESTS, _MOST_OFFERED = 50, 12
_FEWEST_SHARED_CASES = 5


def mixture_doubts(rows: CaseRows, repeating: Sequence[SourceColumn]) -> Iterator[Doubt]:
    """`repeating` are the columns, besides the id, that may say which case a row is."""
    names = [*filter(None, [rows.selection.id]), *repeating]
    narrowed = rows.selection.by_role.get(WHERE, ())
    found = []
    for column in rows.spare:
        cells = rows.cells(column)
        most = _MOST_OFFERED if column in names else _MOST_TESTS
        if column in narrowed or not 1 < len(set(cells)) <= most:
            continue
        values = sorted({text for text in map(as_text, set(cells)) if text}, key=natural_order)
        # A log may only name the model from the day that there were two.
        is_marked = names_an_exclusion(column.name) and None in cells
        if is_marked or (names_a_test(column.name) and _has_a_blank_part(cells)):
            values.insert(0, "")
        others = [rows.cells(one) for one in names if one != column]
        cases = [ids for ids in others if len(values) < len(set(ids)) < len(rows)]
        if len(values) > 1 and _parts_tests(rows, column, values, cases):
            found.append(_several_tests(rows, column, values))
    yield from found or _tests_under_titles(rows) or _unmarked_tests(rows, names)


def _is_written_once(cells: Sequence[Any]) -> bool:
    """Whether each value stands on the first row of its block only."""
    written = [cell for cell in cells if cell is not None]
    return cells[0] is not None and len(set(written)) == len(written) < len(cells)


def _has_a_blank_part(cells: Sequence[Any]) -> bool:
    return cells.count(None) > EXCEPTIONS * len(cells) and not _is_written_once(cells)


def _parts_tests(
    rows: CaseRows, column: SourceColumn, values: Sequence[str], cases: Sequence[Sequence[Any]]
) -> bool:
    """Strong evidence will do alone. Weaker evidence needs parts that fare differently."""
    if _holds_labels(rows, values):
        return False
    cells = rows.cells(column)
    is_crossed = any(_gives_every_case_all(ids, cells) for ids in cases)
    # Runs have the same truths. The steps of a test case, such as logging in, each have their own.
    is_run = _numbers_runs(column, values) and not _parts_the_truths(cells, rows.truths or [])
    says_so = names_a_test(column.name) or names_an_exclusion(column.name)
    says_so = says_so or _values_name_tests(column, values)
    if not is_run and (is_crossed or says_so):
        return True
    # The sample of a large file seldom holds the same case twice.
    is_sampled_run = is_run and rows.table.is_partial and len(values) <= _MOST_OFFERED
    is_named = hints_at_a_test(column.name) or names_a_subset(column.name)
    is_hinted = is_named or any(map(names_training, values)) or is_sampled_run
    if not (is_crossed or is_hinted or any(_takes_cases_again(ids, cells) for ids in cases)):
        return False
    if rows.went_well is None:
        return not is_run
    return not rows.follows_labels(column) and fare_differently(cells, rows.outcomes)


def _values_name_tests(column: SourceColumn, values: Sequence[str]) -> bool:
    """As "Bot 1.4" does for a run, "model-v2" anywhere, and "training" beside "test"."""
    if any(map(is_a_model_name, values)) and not speaks_of_labelling(column.name):
        return True
    is_of_a_test = numbers_runs(column.name) or all(map(names_a_machine, values))
    is_of_a_test = is_of_a_test or all(map(hints_at_a_test, values))
    is_split = any(map(names_training, values)) and "test" in map(label_key, values)
    return is_split or (is_of_a_test and all(map(names_a_release, values)))


def _several_tests(rows: CaseRows, column: SourceColumn, values: Sequence[str]) -> Doubt:
    reference, name = rows.reference(column), Label(column.title)
    cells, rivals = rows.cells(column), []
    filled = {"fill_down": reference} if _is_written_once(cells) else {}
    # Of a long series, the latest are the likeliest to be on trial.
    for value in values[-_MOST_OFFERED:]:
        only = Message("doubts.as_only", column=name, value=Label(value))
        description = only if value else Message("doubts.as_only_empty", column=name)
        rivals.append(Reading(description, {**filled, "where": f"{reference}={value}"}))
    return Doubt(
        Message(
            "doubts.several_tests", column=name, values=listed(value or "-" for value in values)
        ),
        assuming("doubts.as_one_test", f"one-test={column.title}"),
        tuple(rivals),
        rows.excerpt(sorted(map(cells.index, set(cells)))[:3]),
    )


def _tests_under_titles(rows: CaseRows) -> list[Doubt]:
    """Titles such as "Version 2" part the rows, and the parts fare differently."""
    is_empty = rows.unlabelled()
    titles = [at for at, empty in enumerate(is_empty) if empty]
    cases = [at for at, empty in enumerate(is_empty) if not empty]
    if not (cases and 0 < len(titles) <= _MOST_TESTS) or rows.went_well is None:
        return []
    hinting = [at for at in titles if hints_at_a_test(rows.first_text(at))]
    outcomes = [rows.outcomes[at] for at in cases]
    if hinting and fare_differently([bisect(hinting, at) for at in cases], outcomes):
        titles = hinting
    elif not _has_a_far_better_block(rows, titles):
        return []
    message = Message("doubts.titled_tests", title=Label(rows.first_text(titles[-1])))
    shown = rows.excerpt([titles[-1], titles[-1] + 1])
    return [Doubt(message, assuming("doubts.as_one_test", "one-test"), (), shown, not hinting)]


def _has_a_far_better_block(rows: CaseRows, titles: Sequence[int]) -> bool:
    blocks, every = [bisect(titles, at) for at in range(len(rows))], Counter(rows.outcomes)
    parts = outcomes_by(blocks, rows.outcomes, set(blocks)).values()
    return any(fares_far_better(own, every - own) for own in parts)


def _unmarked_tests(rows: CaseRows, names: Sequence[SourceColumn]) -> list[Doubt]:
    """The cases come back and fare differently, as in two exports pasted one under the other."""
    for column in names:
        cells = rows.cells(column)
        if len(set(cells)) == len(cells) or rows.went_well is None:
            continue
        turns, seen = [], Counter[object]()
        for cell in cells:
            turns.append(seen[cell])
            seen[cell] += cell is not None
        # Only the cases that come back are compared.
        comes_back = [seen[cell] > 1 for cell in cells]
        turns_again = list(compress(turns, comes_back))
        if fare_differently(turns_again, list(compress(rows.outcomes, comes_back))):
            again = turns.index(1)
            message = Message("doubts.unmarked_tests", column=Label(column.title))
            shown = rows.excerpt([cells.index(cells[again]), again])
            assumed = assuming("doubts.as_one_test", "one-test")
            return [Doubt(message, assumed, (), shown, is_faint=not _is_in_blocks(turns_again))]
    return []


def _parts_the_truths(cells: Sequence[Any], truths: Sequence[str | None]) -> bool:
    pairs = {pair for pair in zip(cells, truths, strict=False) if None not in pair}
    return 1 < len(pairs) == len({truth for _, truth in pairs})


def _holds_labels(rows: CaseRows, values: Sequence[str]) -> bool:
    labels = {label for column in rows.selection.labels for label in rows.labels(column)}
    known = [value for value in values if label_key(value) in labels and not value.isdigit()]
    return 2 * len(known) > len(values)


def _gives_every_case_all(ids: Sequence[Any], cells: Sequence[Any]) -> bool:
    """As a model's name does, and an answer or a status only by chance: with equal shares."""
    pairs = Counter(zip(ids, cells, strict=True))
    usual = Counter(pairs.values()).most_common(1)[0][1]
    every_pair = len(set(ids)) * len(set(cells))
    return usual >= (1 - EXCEPTIONS) * every_pair


def _takes_cases_again(ids: Sequence[Any], cells: Sequence[Any]) -> bool:
    """Whether its values have cases in common, as a campaign that replays part of another has."""
    pairs = [pair for pair in zip(ids, cells, strict=True) if None not in pair]
    shared = len(set(pairs)) - len({case for case, _ in pairs})
    has_each_case_once = len(set(pairs)) == len(pairs)
    return shared >= _FEWEST_SHARED_CASES and (has_each_case_once or _is_in_blocks(cells))


def _is_in_blocks(cells: Sequence[Any]) -> bool:
    return sum(1 for _ in groupby(cells)) <= 2 * len(set(cells))


def _numbers_runs(column: SourceColumn, values: Sequence[str]) -> bool:
    if all(map(names_a_release, values)):
        return False
    if numbers_runs(column.name):
        return len(set(map(outline, values))) == 1 and "0" in outline(values[0])
    is_series = all(value.isdigit() or is_date(value) for value in values)
    return is_series and not names_a_test(column.name)
