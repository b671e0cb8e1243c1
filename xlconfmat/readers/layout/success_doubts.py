"""Right answers that the model's own output belies: its raw text, or its scores."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from xlconfmat.core.cases.labels import label_key, plain
from xlconfmat.core.messages import Label, Message, Number
from xlconfmat.core.numbers import parse_number
from xlconfmat.core.questions import Doubt, Reading, assuming
from xlconfmat.readers.layout.comparing import holds_raw_answers
from xlconfmat.readers.layout.evidence import EXCEPTIONS
from xlconfmat.readers.layout.remarks import as_remarks
from xlconfmat.readers.layout.successes import Successes
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.table import SourceColumn
from xlconfmat.readers.vocabulary import (
    names_a_score,
)

_MOST_CLASSES, _LONGEST_TITLE, _LONGEST_DENIAL = 50, 500, 12
_DENIAL = re.compile(r"(?:\b(?:not|no|non|pas)|n['’]t)[ -](?:(?:an?|une?|d[eu]) |d['’])?$")
_SCORES = re.compile(r"\[[-\d.e]+(?:, [-\d.e]+)+\]")
_THRESHOLD = re.compile(r"\b(?:seuil|threshold)\D{0,40}(\d+(?:[.,]\d+)?(?: ?%)?)")
_FRACTION = re.compile(r"(?<![\w.])(0[.,]\d+|\d\d ?%)")


def success_doubts(successes: Successes, options: ReadOptions) -> Iterator[Doubt]:
    rows = successes.rows
    if not (rows.truths and rows.selection.pred) or rows.results:
        return
    for column in rows.spare:
        yield from _against_the_raw_text(successes, column)
        yield from _against_the_code(successes, column)
    yield from _against_the_scores(successes)
    for remark in () if options.abstain_below else as_remarks(rows.surroundings):
        yield from _under_a_threshold(successes, remark)


def _against_the_raw_text(successes: Successes, column: SourceColumn) -> Iterator[Doubt]:
    """The answer is the first class that a raw text names, or the last, but on some right rows.

    So it is when a script reads "Not spam. Answer: ham" as spam, takes the best of a top three, or
    falls back on the truth where the text names no class.
    """
    rows, is_right = successes.rows, successes.is_right
    answers = rows.labels(rows.selection.pred[0])
    classes = sorted(filter(None, set(answers)), key=len, reverse=True)
    if len(classes) > _MOST_CLASSES or not holds_raw_answers(column, rows.selection.pred[0]):
        return
    any_class = re.compile(rf"\b(?:{'|'.join(map(re.escape, classes))})\b")
    named = [any_class.findall(text or "") for text in rows.labels(column)]
    # A test's title names the truth instead.
    belied = [
        [at for at, found in enumerate(named) if found and found[end] != labels[at]]
        for labels, end in product((answers, rows.truths or answers), (0, -1))
    ]
    silent = [at for at, found in enumerate(named) if answers[at] and not found]
    # A model may think aloud on any row, but then on its mistakes too.
    suspects = [found for found in (*belied, silent) if all(is_right[at] for at in found)]
    texts = zip(rows.labels(column), answers, named, strict=True)
    overruled = [
        at
        for at, (text, answer, found) in enumerate(texts)
        if text and answer and found and _overrules(text, answer, found)
    ]
    for found in (*suspects, overruled):
        places = [at for at in found if is_right[at]]
        if 2 * len(found) < len(rows) and rows.are_several(len(places)):
            name = Label(column.title)
            message = Message("doubts.against_raw_text", column=name, count=len(places))
            yield successes.doubt(message, places, column)
            return


def _overrules(text: str, answer: str, named: Sequence[str]) -> bool:
    """Whether it denies the answer, or ends on another one, as in "Label: ham"."""
    if named[-1] != answer and text.rstrip(" .").endswith(f": {named[-1]}"):
        return True
    before = text.partition(answer)[0][-_LONGEST_DENIAL:]
    return named.count(answer) == 1 and bool(_DENIAL.search(before))


def _against_the_code(successes: Successes, column: SourceColumn) -> Iterator[Doubt]:
    """A code, or the best of a list of scores, gives the answer: but not on some right rows."""
    rows = successes.rows
    is_list = bool(column.samples and _SCORES.fullmatch(column.samples[0]))
    if len(successes.mistakes) < 2 or not (is_list or 1 < len(column.samples) <= _MOST_CLASSES):
        return
    codes = list(map(_best_place, rows.cells(column))) if is_list else rows.cells(column)
    answers = rows.labels(rows.selection.pred[0])
    meant: dict[object, str | None] = {}
    for (code, answer), _ in Counter(zip(codes, answers, strict=True)).most_common():
        meant.setdefault(code, answer)
    if not len(meant) == len(set(meant.values())) == len(set(answers)):
        return
    places = [at for at, code in enumerate(codes) if meant[code] != answers[at]]
    are_exceptions = len(places) < EXCEPTIONS * len(rows) and rows.are_several(len(places))
    if are_exceptions and all(successes.is_right[at] for at in places):
        message = Message("doubts.against_raw_text", column=Label(column.title), count=len(places))
        yield successes.doubt(message, places, column)


def _best_place(scores: object) -> int:
    values = [_score(text) or 0.0 for text in str(scores).strip("[]").split(", ")]
    return values.index(max(values))


def _against_the_scores(successes: Successes) -> Iterator[Doubt]:
    """Each class has a column of scores, and only right answers are not the best scored."""
    rows, is_right = successes.rows, successes.is_right
    answers = rows.labels(rows.selection.pred[0])
    classes = set(filter(None, answers))
    if not 2 < len(classes) <= _MOST_CLASSES:
        # Between two classes, a threshold other than a half is usual.
        return
    scores = {}
    for label in classes:
        named = [one for one in rows.spare if label_key(one.name).endswith(label)]
        if not named:
            return
        column = min(named, key=lambda one: len(one.name))
        scores[label] = [_score(text) or 0.0 for text in rows.labels(column)]
    best = list(map(max, *scores.values()))
    places = [at for at, answer in enumerate(answers) if answer and scores[answer][at] < best[at]]
    if rows.are_several(len(places)) and all(is_right[at] for at in places):
        message = Message("doubts.against_scores", count=len(places))
        yield successes.doubt(message, places, "(scores)")


def _under_a_threshold(successes: Successes, title: str) -> Iterator[Doubt]:
    """A title sets a least confidence, and yet some answers under it count as right."""
    rows, is_right = successes.rows, successes.is_right
    text = plain(title[:_LONGEST_TITLE])
    speaks_of_scores = any(map(names_a_score, text.split()))
    stated = _THRESHOLD.search(text) or (_FRACTION.search(text) if speaks_of_scores else None)
    if not (stated and (least := _score(stated[1]))):
        return
    answers = rows.labels(rows.selection.pred[0])
    for column in filter(lambda one: names_a_score(one.name), rows.spare):
        scores = map(_score, rows.labels(column))
        under = [at for at, score in enumerate(scores) if score is not None and score < least]
        places = [at for at in under if is_right[at]]
        # A threshold that chooses between two classes leaves one answer under it.
        turns_down = len({answers[at] for at in under}) > 1 and 2 * len(under) < len(rows)
        if turns_down and rows.are_several(len(places)):
            threshold = Number(least, True)
            options = {"score": rows.reference(column), "abstain_below": f"{least:.12g}"}
            yield Doubt(
                Message("doubts.under_threshold", count=len(places), threshold=threshold),
                assuming("doubts.as_separate_retries", "no-threshold"),
                (Reading(Message("doubts.as_abstentions"), options),),
                rows.excerpt(places[:3]),
                is_faint=True,
            )


def _score(text: str | None) -> float | None:
    number = parse_number(text) if text else None
    return None if number is None else number.value
