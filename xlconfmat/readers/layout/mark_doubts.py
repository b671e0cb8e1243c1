"""Right answers that the file sets apart from the others, by whatever means.

Testers mark the answers that they corrected, tried again or filled in, each in their own way. So
the mark need not be understood: it is enough that it is an exception, and that it does not fall on
the mistakes as chance would have it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from xlconfmat.core.cases.labels import label_key
from xlconfmat.core.cases.recoding import has_passed
from xlconfmat.core.messages import Label, Listing, Message, Quotation
from xlconfmat.core.questions import Doubt
from xlconfmat.readers.layout.evidence import EXCEPTIONS, CaseRows
from xlconfmat.readers.layout.outcomes import fares_far_better, outcomes_by
from xlconfmat.readers.layout.remark_words import belying_words, is_a_machine, says_known
from xlconfmat.readers.layout.sortings import Sorting, sortings
from xlconfmat.readers.layout.successes import Successes
from xlconfmat.readers.vocabulary import names_a_score, names_a_trait, speaks_of_labelling

_SMALLEST_SILENT_MARK = 5
# The chance that a mark which means nothing is asked about, if an acceptance rests on its rows.
_UNLIKELY, _FOR_A_FLAG = 0.03, 0.2
_MOST_CLASSES, _MOST_READ, _MOST_SHOWN = 50, 2_000, 3
_ANOTHER_CLASS, _EXPLANATION = "(class)", "(explanation)"
_LONGEST_TAG = 6


class _Tally(NamedTuple):
    """The places of the right answers of each kind, and how many mistakes each kind has."""

    right: Mapping[Hashable, list[int]]
    wrong: Counter[Hashable]
    # What the first right answer of each kind shows.
    texts: Mapping[Hashable, str]


def mark_doubts(successes: Successes) -> Iterator[Doubt]:
    rows, seen = successes.rows, set()
    for sorting in sortings(rows):
        if len(set(sorting.kinds)) < 2:
            continue
        tally = _tally(successes, sorting)
        telling = _telling_kinds(rows, sorting, tally)
        kinds = _odd_kinds(rows, sorting, tally)
        if not _is_routine(telling, tally) or _are_known(sorting, telling, tally):
            kinds |= telling
        places = tuple(sorted(at for kind in kinds for at in tally.right[kind]))
        # A status, a colour and a remark often mark the same rows.
        if successes.can_matter(places) and places not in seen:
            seen.add(places)
            source = sorting.column if sorting.aspect == "value" else f"({sorting.aspect})"
            yield successes.marked(_described(sorting, places), places, source)


def _tally(successes: Successes, sorting: Sorting) -> _Tally:
    right, kinds = defaultdict(list), sorting.kinds
    for at in successes.places:
        right[kinds[at]].append(at)
    texts = {kind: sorting.texts[places[0]] or "" for kind, places in right.items()}
    return _Tally(dict(right), Counter(map(kinds.__getitem__, successes.mistakes)), texts)


def _telling_kinds(rows: CaseRows, sorting: Sorting, tally: _Tally) -> set[Hashable]:
    """Those whose words say that something was done to the answer, however few their rows."""
    if not sorting.is_worded or not tally.right:
        return set()
    if sorting.aspect == "value" and (authors := _other_authors(sorting, tally)) is not None:
        return authors
    truths = rows.truths or [None] * len(rows)
    classes = set(filter(None, truths))
    classes = classes if len(classes) <= _MOST_CLASSES else set()
    evidence, is_sparse = {}, _usual(tally) is None
    for kind, places in islice(tally.right.items(), _MOST_READ):
        text, own = tally.texts[kind], {truths[at] for at in places}
        evidence[kind] = belying_words(text, classes)
        if _names_another_class(text, classes, own):
            evidence[kind].add(_ANOTHER_CLASS)
        # A tester tags a plain success in a few words, and explains the others.
        if is_sparse and len(text.split()) > _LONGEST_TAG:
            evidence[kind].add(_EXPLANATION)
    # What every right answer bears sets none apart.
    common = set.intersection(*evidence.values())
    found = {kind for kind, words in evidence.items() if words - common}
    if sorting.aspect == "value" and belying_words(sorting.column.name, classes):
        found |= _raised_flags(tally.texts)
    return found if len(found) < len(tally.right) else found - {_usual(tally)}


def _usual(tally: _Tally) -> Hashable:
    return max(tally.right, key=lambda kind: len(tally.right[kind]), default=None)


def _is_routine(kinds: set[Hashable], tally: _Tally) -> bool:
    """Whether many right answers are of these kinds, and about as many of the mistakes."""
    sizes = {kind: len(places) for kind, places in tally.right.items()}
    share = sum(map(sizes.__getitem__, kinds)) / (sum(sizes.values()) or 1)
    mistakes = sum(map(tally.wrong.__getitem__, kinds)) / (tally.wrong.total() or 1)
    return share > EXCEPTIONS and share / 2 < mistakes < share + (1 - share) * (1 - EXCEPTIONS)


def _are_known(sorting: Sorting, kinds: set[Hashable], tally: _Tally) -> bool:
    """Training cases prove nothing, however they fare."""
    return says_known(sorting.column.name) or all(says_known(tally.texts[one]) for one in kinds)


def _other_authors(sorting: Sorting, tally: _Tally) -> set[Hashable] | None:
    """Answers that no machine gave, or truths that one did. None unless the column says who."""
    texts = tally.texts
    machines = {kind for kind, text in texts.items() if is_a_machine(text)}
    if speaks_of_labelling(sorting.column.name) and not sorting.holds_remarks:
        return machines or (set() if all(" " not in text for text in texts.values()) else None)
    are_usual = 2 * sum(len(tally.right[kind]) for kind in machines) > len(sorting.kinds)
    return texts.keys() - machines if are_usual else None


def _names_another_class(text: str, classes: set[str], own: set[str | None]) -> bool:
    """As "in fact a dog" does. A remark can hold "1" or "no" by accident."""
    key = label_key(text)
    worded = (one for one in classes if len(one) > 2 and not one.isdecimal() and one in key)
    named = {one for one in worded if re.search(rf"\b{re.escape(one)}\b", key)}
    return bool(named) and named.isdisjoint(own)


def _raised_flags(texts: Mapping[Hashable, str]) -> set[Hashable]:
    """Under a name such as "Attempts" or "Corrected by": all but a first try, a no or a blank."""
    # Some count the first try, and some only those after it.
    calm = ("", "-", "0" if "0" in texts.values() else "1")
    raised = {kind for kind, text in texts.items() if text not in calm}
    raised = {kind for kind in raised if has_passed(texts[kind]) is not False}
    return raised if len(raised) < len(texts) else set()


def _odd_kinds(rows: CaseRows, sorting: Sorting, tally: _Tally) -> set[Hashable]:
    """Those that the results alone set apart, whatever their words."""
    column = sorting.column
    is_expected = names_a_trait(column.name) or names_a_score(column.name)
    if sorting.aspect == "value" and (is_expected or column in rows.selection.by):
        return set()
    kinds = _exceptions(sorting, tally) or _far_better(rows, sorting, tally)
    if sum(len(tally.right[kind]) for kind in kinds) < _SMALLEST_SILENT_MARK:
        return set()
    return set() if rows.follow_labels(sorting.kinds) else kinds


def _exceptions(sorting: Sorting, tally: _Tally) -> set[Hashable]:
    """Where most right answers are of one kind: the others, if no mistake is, or nearly all are."""
    sizes = Counter({kind: len(places) for kind, places in tally.right.items()})
    usual = _usual(tally)
    if 2 * sizes[usual] < sizes.total():
        return set()
    others, mistakes = set(sizes) - {usual}, tally.wrong.total()
    share = 1 - sizes[usual] / (sizes.total() or 1)
    if sorting.holds_remarks:
        # A tester remarks on mistakes and on successes alike, so each phrase is weighed alone.
        rare = (kind for kind in others if not tally.wrong[kind])
        shares = {kind: sizes[kind] / sizes.total() for kind in rare}
        return {kind for kind, own in shares.items() if (1 - own) ** mistakes < _UNLIKELY}
    if sorting.aspect == "turns":
        # A model that is told to try again may still be wrong.
        is_odd = share < EXCEPTIONS or tally.wrong[usual] == mistakes
    elif tally.wrong[usual] == mistakes:
        chance = (1 - share) ** mistakes
        is_odd = not mistakes or chance < _usual_chance(sorting, usual, len(others))
    else:
        marked = mistakes - tally.wrong[usual]
        is_odd = marked >= (1 - EXCEPTIONS) * mistakes and share**marked < _UNLIKELY**2
    return others if is_odd else set()


def _usual_chance(sorting: Sorting, usual: Hashable, kinds: int) -> float:
    """How surely a mark must avoid the mistakes. The more purposeful it is, the less surely."""
    if sorting.is_on_labels or sorting.aspect == "mention":
        return 1
    is_unset = usual is None or (isinstance(usual, str) and has_passed(usual) is False)
    return _FOR_A_FLAG if is_unset and kinds == 1 else _UNLIKELY


def _far_better(rows: CaseRows, sorting: Sorting, tally: _Tally) -> set[Hashable]:
    """`part_doubts` looks at the kinds that are a column's plain values."""
    if sorting.kinds is sorting.texts and sorting.aspect == "value":
        return set()
    large = [kind for kind, places in tally.right.items() if rows.are_several(len(places))]
    parts, every = outcomes_by(sorting.kinds, rows.outcomes, large), Counter(rows.outcomes)
    # Whatever marks the mistakes leaves the other rows with none.
    most = (1 - EXCEPTIONS) * sum(map(len, tally.right.values()))
    return {
        kind
        for kind, own in parts.items()
        if len(tally.right[kind]) < most and fares_far_better(own, every - own)
    }


def _described(sorting: Sorting, places: Sequence[int]) -> Message:
    name = Label(sorting.column.title)
    texts = list(dict.fromkeys(filter(None, map(sorting.texts.__getitem__, places))))
    shown = Listing(tuple(map(Quotation, texts)), _MOST_SHOWN)
    if sorting.aspect == "value" and texts:
        return Message("doubts.holds", column=name, values=shown)
    if sorting.aspect == "value":
        return Message("doubts.is_empty", column=name)
    if sorting.aspect == "note" and texts:
        return Message("doubts.bears_note", column=name, values=shown)
    return Message(f"doubts.other_{sorting.aspect}", column=name)
