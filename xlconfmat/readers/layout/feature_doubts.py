"""Rows that share a period or something in their texts, and go far better or were given away."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from xlconfmat.core.cases.labels import as_text
from xlconfmat.core.messages import Label, Message, Rate
from xlconfmat.core.questions import Doubt
from xlconfmat.readers.layout.evidence import CaseRows, in_date_order, is_date
from xlconfmat.readers.layout.outcomes import (
    expected_mistakes,
    fares_far_better,
    outcomes_by,
    share_right,
)
from xlconfmat.readers.layout.remarks import is_a_prompt
from xlconfmat.readers.layout.successes import Successes
from xlconfmat.readers.table import WINDOW, SourceColumn, filled_cells
from xlconfmat.readers.vocabulary import names_comments

_PERIODS = 5
# Any text has easy words. Rows that share one must avoid all of this many likely mistakes.
_MANY_MISTAKES = 10
_FREQUENT, _MOST_WORDS, _LONGEST_READ, _SHORTEST_QUOTED = 0.2, 5, 5_000, 4
_LONGEST_PROMPT, _SHORTEST_EXAMPLE = 100_000, 7
_WORD = re.compile(r"[^\W_]+(?:\.\d+)?|[\[#<]")
_PROMPT = re.compile(
    r"prompt|invite|input|entree|messages|context|exempl|exampl|shots?\b|shot_|retriev", re.I
)
_STATED_TRUTH = re.compile(r"(?:attendu|expected|gold|truth|true.label)\w*\W{1,6}(.{1,100})")


class _Feature(NamedTuple):
    description: Message
    # Whether each row has it.
    holds: Sequence[bool]
    is_common_in_sound_files: bool = False


def feature_doubts(successes: Successes) -> Iterator[Doubt]:
    rows = successes.rows
    if rows.selection.count or not rows.outcomes:
        return
    yield from _among_the_examples(successes)
    for column in rows.spare:
        yield from _leaks(successes, column)
        for feature in _features(successes, column):
            if doubt := _far_better(successes, column, feature):
                yield doubt
                break


def _among_the_examples(successes: Successes) -> Iterator[Doubt]:
    """The cases that the file's one prompt quotes, however they fare."""
    rows = successes.rows
    around = (list(filled_cells(cells).values()) for cells in rows.surroundings)
    prompt = "\n".join(texts[1] for texts in around if is_a_prompt(texts))[:_LONGEST_PROMPT].lower()
    for column in rows.names if prompt else ():
        texts = [(as_text(cell) or "").lower() for cell in rows.cells(column)]
        telling = (at for at in successes.places if len(texts[at]) >= _SHORTEST_EXAMPLE)
        places = [at for at in telling if texts[at] in prompt]
        if rows.are_several(len(places)):
            part = Message("doubts.is_in_prompt", column=Label(column.title))
            yield successes.marked(part, places, column)
            return


def _leaks(successes: Successes, column: SourceColumn) -> Iterator[Doubt]:
    """A prompt that holds the truth, or its own case among the examples, however the rows fare."""
    rows, name = successes.rows, Label(column.title)
    if not (column.holds_sentences and _PROMPT.search(column.name)):
        return
    texts = [text or "" for text in rows.labels(column)]
    truths = rows.truths or [None] * len(rows)
    stating = (_STATED_TRUTH.search(text) for text in texts)
    is_told = [
        bool(one and truth and one[1].startswith(truth))
        for one, truth in zip(stating, truths, strict=True)
    ]
    features = [_Feature(Message("doubts.states_label", column=name), is_told)]
    for other in rows.names:
        if other != column and min(map(len, other.samples), default=0) >= _SHORTEST_QUOTED:
            times = [
                text.count(own or "\0") for own, text in zip(rows.labels(other), texts, strict=True)
            ]
            # Every prompt may hold its case once.
            least = min(times)
            part = Message("doubts.quotes", column=name, other=Label(other.title))
            features.append(_Feature(part, [one > least for one in times]))
    for feature in features:
        places = [at for at in successes.places if feature.holds[at]]
        if rows.are_several(len(places)):
            yield successes.marked(feature.description, places, column)
            return


def _far_better(successes: Successes, column: SourceColumn, feature: _Feature) -> Doubt | None:
    rows = successes.rows
    own, others = outcomes_by(feature.holds, rows.outcomes, [True, False]).values()
    # Whatever marks the mistakes leaves the other rows with none.
    if share_right(others) < 0.5 or not fares_far_better(own, others):
        return None
    is_flawless = share_right(own) == 1 and expected_mistakes(own, others) > _MANY_MISTAKES
    if feature.is_common_in_sound_files and not is_flawless:
        return None
    rates = {"own": Rate(share_right(own)), "rest": Rate(share_right(others))}
    message = Message("doubts.far_better", part=feature.description, scope=rows.scope, **rates)
    return successes.doubt(message, [at for at in successes.places if feature.holds[at]], column)


def _features(successes: Successes, column: SourceColumn) -> Iterator[_Feature]:
    if len(column.samples) < 2 or names_comments(column.name):
        return
    if is_date(column.samples[0]):
        yield from _periods(successes.rows, column)
    elif column.holds_sentences:
        texts = [(text or "")[:_LONGEST_READ] for text in successes.rows.labels(column)]
        yield from _given_away(successes.rows, column, texts)
        yield from _frequent_words(successes, column, texts)


def _periods(rows: CaseRows, column: SourceColumn) -> Iterator[_Feature]:
    """Older rows may be an earlier version's or known to the model, and newer ones unchecked."""
    texts = [as_text(cell) or "" for cell in rows.cells(column)]
    moments = {text: in_date_order(text) for text in set(texts)}
    ordered = sorted(filter(None, texts), key=moments.__getitem__)
    cuts = (ordered[len(ordered) * part // _PERIODS] for part in range(1, _PERIODS))
    for cut in dict.fromkeys(cuts) if ordered else ():
        names = {"column": Label(column.title), "date": Label(cut)}
        is_earlier = [moments[text] < moments[cut] for text in texts]
        yield _Feature(Message("doubts.is_earlier", **names), is_earlier)
        yield _Feature(Message("doubts.is_later", **names), [not one for one in is_earlier])


def _given_away(rows: CaseRows, column: SourceColumn, texts: Sequence[str]) -> Iterator[_Feature]:
    """A text may state its label, or merely name it."""
    name = Label(column.title)
    answers = [one.answer or "\0" for one in rows.outcomes]
    # A list of the classes to choose from gives none away.
    listed = {one for one in set(answers) if all(f": {one}" in text for text in texts[:WINDOW])}
    pairs = list(zip(answers, texts, strict=True))
    is_stated = [answer not in listed and f": {answer}" in text for answer, text in pairs]
    yield _Feature(Message("doubts.states_label", column=name), is_stated)
    is_named = [answer in text for answer, text in pairs]
    yield _Feature(Message("doubts.states_label", column=name), is_named, True)


def _frequent_words(
    successes: Successes, column: SourceColumn, texts: Sequence[str]
) -> Iterator[_Feature]:
    """Those of many right answers, and of no mistake."""
    step = len(successes.places) // WINDOW + 1
    sample = [set(_WORD.findall(texts[at])) for at in successes.places[::step]]
    sizes = Counter(word for words in sample for word in sorted(words))
    frequent = [word for word, size in sizes.most_common() if size >= _FREQUENT * len(sample)]
    # A class that the model is never wrong to give is no feature of the texts.
    classes = set(_WORD.findall(" ".join(filter(None, set(successes.rows.truths or ())))))
    frequent = [word for word in frequent if word not in classes]
    for at in successes.mistakes:
        frequent = list(compress(frequent, (word not in texts[at] for word in frequent)))
    for word in frequent[:_MOST_WORDS]:
        part = Message("doubts.holds", column=Label(column.title), values=Label(word))
        yield _Feature(part, [word in text for text in texts], True)
