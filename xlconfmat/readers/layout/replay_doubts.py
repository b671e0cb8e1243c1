"""Rows that may be variants or replays of fewer cases, though no column says which."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise, zip_longest
from math import gcd
from operator import attrgetter, itemgetter
from typing import Any

from xlconfmat.core.cases.labels import as_text, label_key
from xlconfmat.core.messages import Label, Message
from xlconfmat.core.questions import Doubt, Reading, assuming
from xlconfmat.readers.layout.comparing import holds_raw_answers, is_unique
from xlconfmat.readers.layout.evidence import EXCEPTIONS, CaseRows, is_date
from xlconfmat.readers.layout.shapes import form
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.table import WINDOW, SourceColumn
from xlconfmat.readers.vocabulary import (
    names_a_case,
    names_remarks,
    numbers_runs,
)

# A shorter series of truths can come back by chance, or by the design of the test.
SHORTEST_REPLAY = 12
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
# Ids that vary in more places than this are random keys.
_MOST_VARYING = 4
_MOST_VARIANTS = 10
_FEW_BLOCKS, _LONGEST_TITLE, _MANY_CLONES = 3, 200, 0.1
# Punctuation, and openings such as "CLONE - " and "RE: TR: ".
_MARKS = re.compile(r"^(?:(?:re|tr|fwd?|clone|copy|copie) ?[:-] )+|\W")


def replay_doubts(
    rows: CaseRows, truths: Sequence[str | None], options: ReadOptions
) -> list[Doubt]:
    """The first evidence that is found."""
    titles = filter(_may_name_a_case, rows.spare if options.has_criteria else ())
    names = filter(None, [rows.selection.id, *titles])
    stems = (_with_one_stem(rows, column, truths) or _clones(rows, column) for column in names)
    found = next(filter(None, stems), None) or _replayed_truths(rows, truths)
    return found or ((_children(rows) or _in_bursts(rows)) if options.has_criteria else [])


def conflicts(cells: Sequence[Any], labels: Sequence[str | None]) -> int:
    """How many rows have another label than the commonest for their cell."""
    pairs = Counter(pair for pair in zip(cells, labels, strict=True) if None not in pair)
    commonest: dict[object, int] = defaultdict(int)
    for (cell, _), count in pairs.items():
        commonest[cell] = max(commonest[cell], count)
    return pairs.total() - sum(commonest.values())


def keeps_one_truth(cells: Sequence[Any], truths: Sequence[str | None], is_sure: bool) -> bool:
    """Where one class dominates, any column nearly does.

    So one that is not surely an id or a text must do far better than chance.
    """
    pairs = [pair for pair in zip(cells, truths, strict=True) if None not in pair]
    repeats = len(pairs) - len({cell for cell, _ in pairs})
    against = conflicts(cells, truths)
    if not repeats or is_sure:
        return against < EXCEPTIONS * repeats
    largest_class = max(Counter(truth for _, truth in pairs).values())
    by_chance = repeats * (1 - largest_class / len(pairs)) / 2
    return by_chance >= 5 and against < EXCEPTIONS * by_chance


def is_id_or_text(column: SourceColumn) -> bool:
    is_text = column.holds_sentences and not names_remarks(column.name)
    return is_text or names_a_case(column.name)


def _may_name_a_case(column: SourceColumn) -> bool:
    is_name = (
        is_unique(column) and "a" in form(column.samples[0]) and not is_date(column.samples[0])
    )
    return (column.holds_sentences or is_name) and not column.samples[0].startswith("[")


def _with_one_stem(
    rows: CaseRows, column: SourceColumn, truths: Sequence[str | None]
) -> list[Doubt]:
    """Ids or titles that differ by one part alone, as "case-12-run-3" and "case-12-run-4" do."""
    cells, is_id = rows.cells(column), column == rows.selection.id
    if not is_id and any(holds_raw_answers(column, answers) for answers in rows.selection.pred):
        return []
    for stem_of in _ways_to_stem([_tokens(one) for one in (*cells[:WINDOW], *cells[-WINDOW:])]):
        stems = [" ".join(stem_of(_tokens(cell))) or None for cell in cells]
        sizes = Counter(filter(None, stems))
        # A sentence that serves with any order number is a template, and says little.
        if column.holds_sentences and not is_id and max(sizes.values(), default=0) > _MOST_VARIANTS:
            continue
        # A stem for each class or two only says how the test was laid out.
        if len(sizes) > 2 * len(set(truths)) and keeps_one_truth(stems, truths, is_sure=False):
            repeated = max(sizes, key=sizes.__getitem__)
            places = [at for at, stem in enumerate(stems) if stem == repeated][:3]
            return [_variants(rows, column, places, is_faint=not is_id)]
    return []


def _clones(rows: CaseRows, column: SourceColumn) -> list[Doubt]:
    """Titles that are another row's, but for their punctuation or a mark such as "CLONE - "."""
    firsts: dict[str, int] = {}
    pairs = []
    for at, text in enumerate(rows.labels(column) if column.holds_sentences else ()):
        if text and (first := firsts.setdefault(_unmarked(text), at)) != at:
            pairs.append((first, at))
    cells = rows.cells(column)
    pairs = [(first, at) for first, at in pairs if cells[first] != cells[at]]
    if len(pairs) < max(2, _MANY_CLONES * len(rows)):
        return []
    return [_variants(rows, column, pairs[0], is_faint=True)]


def _unmarked(text: str) -> str:
    return _MARKS.sub("", text[:_LONGEST_TITLE]) + text[_LONGEST_TITLE:]


def _children(rows: CaseRows) -> list[Doubt]:
    """Rows that give another row's id, under a name such as "Paraphrase of"."""
    ids = rows.labels(rows.selection.id) if rows.selection.id else []
    places = {case: at for at, case in enumerate(ids) if case and not case.isdecimal()}
    for column in rows.spare if places else ():
        if not places.keys().isdisjoint(map(label_key, column.samples)):
            parents = enumerate(map(places.get, map(str, rows.labels(column))))
            children = [at for at, parent in parents if parent not in (None, at)]
            if len(children) >= max(2, _MANY_CLONES * len(rows)):
                message = Message(
                    "doubts.children", column=Label(column.title), count=len(children)
                )
                assumed = assuming("doubts.as_independent", f"independent={column.title}")
                return [Doubt(message, assumed, (), rows.excerpt(children[:3]), is_faint=True)]
    return []


def _variants(rows: CaseRows, column: SourceColumn, places: Sequence[int], is_faint: bool) -> Doubt:
    """`places` are those of some rows that seem to be one case."""
    first, second = (Label(as_text(rows.cells(column)[at]) or "") for at in places[:2])
    message = Message("doubts.one_stem", column=Label(column.title), first=first, second=second)
    assumed = assuming("doubts.as_independent", f"independent={column.title}")
    return Doubt(message, assumed, (), rows.excerpt(places), is_faint)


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
    has_own_texts = any(is_id_or_text(one) and one.holds_sentences for one in rows.spare)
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


def _in_bursts(rows: CaseRows) -> list[Doubt]:
    """The same mistake on row after row, as on the pages of a document or the frames of a film."""
    if rows.table.is_partial or not (judged := [one for one in rows.outcomes if one.truth]):
        return []
    truths = [one.truth for one in judged]
    are_flawless = [
        all(one.went_well for one in block) for _, block in groupby(judged, attrgetter("truth"))
    ]
    blocks, mistakes = len(are_flawless), sum(not one.went_well for one in judged)
    if 2 * sum(are_flawless) < blocks:
        return []
    # In a table that is sorted, like rows stand together too, but each class has a block or two.
    if not _FEW_BLOCKS * len(set(truths)) < blocks < len(truths) / _FEW_BLOCKS:
        return []
    again = [
        at
        for at, (above, own) in enumerate(pairwise(rows.outcomes), 1)
        if own == above and own.truth and not own.went_well
    ]
    if len(again) < max(2, mistakes / 2):
        return []
    assumed = assuming("doubts.as_independent", "independent")
    shown = rows.excerpt([again[0] - 1, *again[:2]])
    return [Doubt(Message("doubts.bursts", count=blocks), assumed, (), shown, is_faint=True)]
