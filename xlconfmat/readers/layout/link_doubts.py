"""Rows that may not be independent: the runs of one case, or the cases of one patient."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice, zip_longest
from math import comb, gcd
from operator import itemgetter
from statistics import fmean
from typing import Any

from xlconfmat.core.cases.labels import as_text, label_key
from xlconfmat.core.cases.roles import CLUSTER
from xlconfmat.core.messages import Label, Message, Rate
from xlconfmat.core.questions import Doubt, Reading, assuming
from xlconfmat.readers.layout.comparing import holds_raw_answers, is_unique
from xlconfmat.readers.layout.evidence import EXCEPTIONS, CaseRows, is_date
from xlconfmat.readers.layout.shapes import form
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.table import WINDOW, SourceColumn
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
# A shorter series of truths can come back by chance, or by the design of the test.
SHORTEST_REPLAY = 12
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
# Ids that vary in more places than this are random keys.
_MOST_VARYING = 4
_MOST_VARIANTS = 10
_CLEAR_GAIN, _FAR_MORE = 0.03, 4


def link_doubts(
    rows: CaseRows, repeating: Sequence[SourceColumn], options: ReadOptions
) -> Iterator[Doubt]:
    """`repeating` is what `repeating_columns` found."""
    if options.has_criteria:
        yield from _successes_run_more(rows)
    if CLUSTER in rows.selection.by_role or options.cluster or not (truths := rows.truths):
        return
    may_be_id = not (options.is_joined or options.id)
    found = [*_ids_written_once(rows, truths, options)]
    found += [_linked_rows(rows, column, may_be_id) for column in repeating[:_MOST_ASKED]]
    yield from found
    if options.has_criteria and not found and not rows.selection.count:
        alike = (column for column in rows.spare if _mistakes_go_together(rows, column))
        for column in islice(alike, _MOST_ASKED):
            message = Message("doubts.mistakes_together", column=Label(column.title))
            yield replace(_linked_rows(rows, column, False), message=message, is_faint=True)
    # Where another file holds the truths, their pattern is for that one to doubt.
    is_borrowed = options.is_joined and not rows.selection.truth
    if not (found or is_borrowed or _has_runs(rows) or rows.selection.count):
        titles = filter(_may_name_a_case, rows.spare if options.has_criteria else ())
        names = filter(None, [rows.selection.id, *titles])
        stems = (_with_one_stem(rows, column, truths) or _clones(rows, column) for column in names)
        yield from next(filter(None, stems), None) or _replayed_truths(rows, truths)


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
        is_sure = _is_id_or_text(column)
        is_raw = any(holds_raw_answers(column, one) for one in rows.selection.pred)
        if _is_date_or_rank(rows, column) or (is_raw and _goes_with_answers(rows, column)):
            continue
        is_like_an_id = _could_name_cases(rows, column, distinct, set(truths))
        is_kept = is_like_an_id and _keeps_one_truth(cells, truths, is_sure)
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


def _is_id_or_text(column: SourceColumn) -> bool:
    is_text = column.holds_sentences and not names_remarks(column.name)
    return is_text or names_a_case(column.name)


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
    return is_even and is_fine and not _conflicts(cells, truths)


def _could_name_cases(
    rows: CaseRows, column: SourceColumn, distinct: int, classes: set[str | None]
) -> bool:
    """Not a score, a remark, nor another column of labels."""
    if names_remarks(column.name):
        is_varied_text = column.holds_sentences and distinct >= 2 * len(classes)
        return is_varied_text and not _comments_on_answers(rows, column)
    if _is_id_or_text(column):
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
    with_truth = _conflicts(cells, rows.truths or [])
    return any(_conflicts(cells, rows.labels(one)) < with_truth for one in rows.selection.pred)


def _conflicts(cells: Sequence[Any], labels: Sequence[str | None]) -> int:
    """How many rows have another label than the commonest for their cell."""
    pairs = Counter(pair for pair in zip(cells, labels, strict=True) if None not in pair)
    commonest: dict[object, int] = defaultdict(int)
    for (cell, _), count in pairs.items():
        commonest[cell] = max(commonest[cell], count)
    return pairs.total() - sum(commonest.values())


def _keeps_one_truth(cells: Sequence[Any], truths: Sequence[str | None], is_sure: bool) -> bool:
    """Where one class dominates, any column nearly does.

    So one that is not surely an id or a text must do far better than chance.
    """
    pairs = [pair for pair in zip(cells, truths, strict=True) if None not in pair]
    repeats = len(pairs) - len({cell for cell, _ in pairs})
    conflicts = _conflicts(cells, truths)
    if not repeats or is_sure:
        return conflicts < EXCEPTIONS * repeats
    largest_class = max(Counter(truth for _, truth in pairs).values())
    by_chance = repeats * (1 - largest_class / len(pairs)) / 2
    return by_chance >= 5 and conflicts < EXCEPTIONS * by_chance


def _linked_rows(rows: CaseRows, column: SourceColumn, may_be_id: bool) -> Doubt:
    cells, name = rows.cells(column), Label(column.title)
    sizes = Counter(filter(None, cells))
    repeated = max(sizes, key=sizes.__getitem__)
    is_id = may_be_id and (rows.selection.id is None or names_a_case(column.name))
    option = "id" if is_id and _is_id_or_text(column) else "cluster"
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
        if not (column == chosen or _is_id_or_text(column) or blocks > EXCEPTIONS * written > 2):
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


def _may_name_a_case(column: SourceColumn) -> bool:
    is_name = (
        is_unique(column) and "a" in form(column.samples[0]) and not is_date(column.samples[0])
    )
    return column.holds_sentences or is_name


def _may_head(column: SourceColumn) -> bool:
    return _is_id_or_text(column) or (column.varied and not names_remarks(column.name))


def _with_one_stem(
    rows: CaseRows, column: SourceColumn, truths: Sequence[str | None]
) -> list[Doubt]:
    """Ids or titles that differ by one part alone, as "case-12-run-3" and "case-12-run-4" do."""
    if any(
        holds_raw_answers(column, answers)
        for answers in rows.selection.pred
        if column != rows.selection.id
    ):
        return []
    cells, is_id = rows.cells(column), column == rows.selection.id
    for stem_of in _ways_to_stem([_tokens(one) for one in (*cells[:WINDOW], *cells[-WINDOW:])]):
        stems = [" ".join(stem_of(_tokens(cell))) or None for cell in cells]
        sizes = Counter(filter(None, stems))
        # A sentence that serves with any order number is a template, and says little.
        if column.holds_sentences and not is_id and max(sizes.values(), default=0) > _MOST_VARIANTS:
            continue
        # A stem for each class or two only says how the test was laid out.
        if len(sizes) > 2 * len(set(truths)) and _keeps_one_truth(stems, truths, is_sure=False):
            repeated = max(sizes, key=sizes.__getitem__)
            places = [at for at, stem in enumerate(stems) if stem == repeated][:3]
            return [_variants(rows, column, places, is_faint=not is_id)]
    return []


def _clones(rows: CaseRows, column: SourceColumn) -> list[Doubt]:
    """Titles that are another row's with a mark before it, as Jira's "CLONE - " makes them."""
    texts = [text or "" for text in rows.labels(column)] if column.holds_sentences else []
    known = set(texts) - {""}
    places = [at for at, text in enumerate(texts) if text.partition(" - ")[2] in known]
    if not rows.are_several(len(places)):
        return []
    places = [texts.index(texts[places[0]].partition(" - ")[2]), places[0]]
    return [_variants(rows, column, places, is_faint=True)]


def _variants(rows: CaseRows, column: SourceColumn, places: Sequence[int], is_faint: bool) -> Doubt:
    """`places` are those of some rows that seem to be one case."""
    first, second = (Label(as_text(rows.cells(column)[at]) or "") for at in places[:2])
    message = Message("doubts.one_stem", column=Label(column.title), first=first, second=second)
    assumed = assuming("doubts.as_independent", f"independent={column.title}")
    return Doubt(message, assumed, (), rows.excerpt(places), is_faint)


def _successes_run_more(rows: CaseRows) -> Iterator[Doubt]:
    """Every row weighs the same, so a test gains from running its easy cases more often."""
    column = next(iter(rows.selection.others.get(CLUSTER, ())), rows.selection.id)
    if column is None or rows.table.is_partial or not (rows.truths and rows.went_well):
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


def _tokens(cell: object) -> list[str]:
    return _TOKEN.findall((as_text(cell) or "")[-100:])


def _ways_to_stem(ids: Sequence[list[str]]) -> Iterator[Callable[[list[str]], list[str]]]:
    """Where ids vary in several places: without any one of them, or with the first alone."""
    columns = zip_longest(*filter(None, ids))
    places = [place for place, tokens in enumerate(columns) if len(set(tokens)) > 1]
    if 1 < len(places) <= _MOST_VARYING:
        yield from (partial(_without_token, place) for place in places)
        yield _up_to_last_number
        yield itemgetter(slice(places[0] + 1))


def _without_token(place: int, tokens: list[str]) -> list[str]:
    return tokens[:place] + tokens[place + 1 :]


def _up_to_last_number(tokens: list[str]) -> list[str]:
    """The original picture lacks the word that its variants have."""
    last_number = max((at for at, token in enumerate(tokens) if token.isdigit()), default=-1)
    return tokens[: last_number + 1]


def _replayed_truths(rows: CaseRows, truths: Sequence[str | None]) -> list[Doubt]:
    """Nothing names the cases, but their truths come back as those of several runs would."""
    if rows.table.is_partial:
        return []
    has_own_texts = any(_is_id_or_text(one) and one.holds_sentences for one in rows.spare)
    for column in rows.spare:
        is_run = numbers_runs(column.name) and not has_own_texts
        if len(runs := _runs_alike(rows, column, is_run)) > 1:
            name, reference = Label(column.title), rows.reference(column)
            rivals = tuple(
                Reading(
                    Message("doubts.as_only", column=name, value=Label(run)),
                    {"where": f"{reference}={run}"},
                )
                for run in (runs[0], runs[-1])
            )
            return [replace(_replay_doubt(rows, len(runs), rivals), is_faint=not is_run)]
    if has_own_texts:
        return []
    times = max(_times_in_turn(truths), _times_in_a_row(truths))
    return [_replay_doubt(rows, times, ())] if times > 1 else []


def _replay_doubt(rows: CaseRows, times: int, rivals: tuple[Reading, ...]) -> Doubt:
    assumed = assuming("doubts.as_independent", "independent")
    return Doubt(Message("doubts.replayed", times=times), assumed, rivals, rows.excerpt(range(3)))


def _runs_alike(rows: CaseRows, column: SourceColumn, is_run: bool) -> list[str]:
    """The column's values, if they all have as many cases of each class.

    A test may be balanced by design. So under another name, the classes must be of uneven sizes.
    """
    if not is_run and not 1 < len(column.samples) <= _MOST_VARIANTS:
        return []
    classes: dict[str, Counter[str | None]] = defaultdict(Counter)
    for run, truth in zip(rows.cells(column), rows.truths or (), strict=False):
        classes[as_text(run) or ""][truth] += 1
    first, *others = classes.values()
    is_telling = is_run or (len(set(first.values())) > 1 and first.total() >= SHORTEST_REPLAY)
    are_alike = first.total() > 1 and all(one == first for one in others)
    return list(classes) if is_telling and are_alike else []


def _times_in_turn(truths: Sequence[str | None]) -> int:
    """How many times the whole series of truths is gone through: 3 for abba… abba… abba…"""
    for length in range(1, len(truths) // 2 + 1):
        if len(truths) % length == 0 and truths[length:] == truths[:-length]:
            return len(truths) // length if _is_irregular(truths[:length]) else 1
    return 1


def _times_in_a_row(truths: Sequence[str | None]) -> int:
    """How many times each truth is written before the next: 3 for aaa bbb bbb aaa…"""
    times = gcd(*(len(list(block)) for _, block in groupby(truths)))
    return times if times > 1 and _is_irregular(truths[::times]) else 1


def _is_irregular(truths: Sequence[str | None]) -> bool:
    """Unlike classes that are sorted, or that take turns."""
    blocks = [truth for truth, _ in groupby(truths[:WINDOW])]
    classes = len(set(blocks))
    take_turns = truths[classes:] == truths[:-classes]
    return len(truths) >= SHORTEST_REPLAY and len(blocks) > 2 * classes and not take_turns
