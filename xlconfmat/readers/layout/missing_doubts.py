"""Cases that the file speaks of but the table lacks. Those that go missing are often failures.

The evidence is in all that surrounds the cases: titles, footers, a list at their side, the other
sheets, the rest of a JSON document. No option can bring such cases back, so each of these doubts
only stops an acceptance.
"""

import re
from collections.abc import Iterator, Sequence

from xlconfmat.core.cases.labels import as_text, label_key, plain
from xlconfmat.core.messages import Label, Message, listed
from xlconfmat.core.questions import Doubt, assuming
from xlconfmat.readers.cell_values import id_texts
from xlconfmat.readers.layout.comparing import is_unique
from xlconfmat.readers.layout.evidence import CaseRows
from xlconfmat.readers.layout.stated_figures import counts_things
from xlconfmat.readers.table import Cells, SourceColumn, filled_cells
from xlconfmat.readers.vocabulary import names_a_case, names_comments, speaks_of_counts

_LAST_ROWS, _LONGEST_EXAMPLE = 200, 80
_NUMBERED = re.compile(r"(\D{0,40})(\d{1,9})(\D{0,10})")
_BETWEEN_IDS = re.compile(r"[\s,;:()]+")
# "P12 to P17", "and 5 more photos" or a tally's strokes, in text that has been made plain.
_SEVERAL_CASES = re.compile(
    r"\d (?:a|au|to|through|et|and) \D{0,20}\d|\b([^\W\d]+)\d+ ?(?:-|\.\.+|,) ?\1\d"
    r"|\d{3}, \D{0,5}\d{3}|(?:pareil|idem|aussi|same|also)\b\D{0,20}\d"
    r"|\d (?:autres|others?|more|fois|times)\b|(?<!\w)[x×] ?\d{1,3}\b|^[i|/]{2,}[i|/ ]*$"
)
# A smaller number, or a shorter text, may be anything as well as an id.
_SMALLEST_TELLING_NUMBER, _SHORTEST_TELLING_TEXT = 3_000, 8
_FEWEST_IDS = 3
# A few numbers are skipped in any list, and a held-out set skips many. These shares lie between.
_FEWEST_GAPS, _MOST_GAPS, _FEWEST_SKIPPED = 0.05, 0.25, 8


def missing_doubts(rows: CaseRows) -> Iterator[Doubt]:
    """`rows` are all those of the table, whichever the user keeps."""
    table, selection = rows.table, rows.selection
    if table.is_partial or table.stored_rules or selection.count or len(selection.labels) < 2:
        return
    around = rows.surroundings
    found = []
    keys = [one for one in rows.spare if is_unique(one) and names_a_case(one.name)]
    firsts = [one for one in rows.spare[:1] if is_unique(one) and one == table.columns[0]]
    if column := selection.id or next(iter(keys + firsts), None):
        ids = set(filter(None, id_texts(rows.cells(column))))
        found += [_other_ids(column, ids, around), _skipped_numbers(column, ids)]
    found.append(_grouped_mistakes(rows))
    if around:
        found += [_other_truths(rows, around), _other_mistakes(rows, around)]
    for message in filter(None, found):
        yield Doubt(message, assuming("doubts.as_complete", "complete"), (), is_faint=True)


def _grouped_mistakes(rows: CaseRows) -> Message | None:
    """A tester lists each success, but writes a mistake once with how often it came."""
    went_well = rows.went_well or []
    mistakes = [at for at, is_right in enumerate(went_well) if not is_right][:_LAST_ROWS]
    successes = [at for at, is_right in enumerate(went_well) if is_right][:_LAST_ROWS]

    def speaking_of_several(column: SourceColumn, places: Sequence[int]) -> list[str]:
        cells = rows.cells(column)
        texts = ((as_text(cells[at]) or "")[:_LONGEST_EXAMPLE] for at in places)
        is_remark = names_comments(column.name)
        if speaks_of_counts(column.name):
            return [
                f"{column.name} | {text}" for text in texts if text.isdecimal() and int(text) > 1
            ]
        return [
            text
            for text in texts
            if _SEVERAL_CASES.search(plain(text)) or (is_remark and counts_things(text))
        ]

    for column in filter(None, [rows.selection.id, *rows.spare]):
        found = speaking_of_several(column, mistakes)
        # The cases' own texts say "3 times" on any row.
        if len(found) > 1 and not speaking_of_several(column, successes):
            return Message("doubts.grouped_mistakes", remark=Label(found[0]))
    return None


def _other_truths(rows: CaseRows, around: Sequence[Cells]) -> Message | None:
    """More rows than a legend has, each with a known truth and a text that no case has."""
    classes = {one for one in set(rows.truths or ()) if one and not one.isdecimal()}
    if len(around) <= 2 * len(classes):
        return None
    naming = [
        column
        for column in rows.table.columns
        if column.varied and not rows.table.stands_apart(column)
    ]
    known = {text for column in naming for text in rows.labels(column)}
    lacking = []
    for cells in around:
        texts = list(filled_cells(cells).values())
        keys = set(map(label_key, texts))
        sentences = [text for text in texts if " " in text and label_key(text) not in classes]
        if sentences and keys & classes and known.isdisjoint(keys - classes):
            lacking.append(sentences[0][:_LONGEST_EXAMPLE])
    if len(set(lacking)) <= 2 * len(classes) or not any(one.holds_sentences for one in naming):
        return None
    return Message("doubts.other_truths", count=len(lacking), example=Label(lacking[0]))


def _other_mistakes(rows: CaseRows, around: Sequence[Cells]) -> Message | None:
    """A list of defects that each name two classes, and that outnumber the table's mistakes."""
    classes = {
        one for one in set(rows.truths or ()) if one and len(one) > 2 and not one.isdecimal()
    }
    texts = (" | ".join(filled_cells(cells).values()) for cells in around)
    defects = [text for text in texts if sum(map(label_key(text).__contains__, classes)) == 2]
    mistakes = (rows.went_well or []).count(False)
    if len(defects) <= max(mistakes + 1, len(classes) + _FEWEST_IDS):
        return None
    example = Label(defects[-1][:_LONGEST_EXAMPLE])
    return Message("doubts.other_truths", count=len(defects) - mistakes, example=example)


def _other_ids(column: SourceColumn, ids: set[str], around: Sequence[Cells]) -> Message | None:
    """Cells that look like the cases' ids and are none of them, as in a list of time-outs."""
    texts = (text for cells in around for text in id_texts(cells) if text)
    others = {one for text in texts for one in (text, *_BETWEEN_IDS.split(text))} - ids
    if not others:
        return None
    numbers = _numbers(column, ids)
    if numbers and all(map(str.isdecimal, ids)):
        lacking = _of_the_same_range({int(one) for one in others if _is_number(one)}, numbers)
    else:
        shapes = set(map(_shape, column.samples)) - {None}
        lacking = sorted(one for one in others if _shape(one) in shapes)
    if len(lacking) < _FEWEST_IDS:
        return None
    return Message("doubts.other_ids", count=len(lacking), ids=listed(lacking, 3))


def _is_number(text: str) -> bool:
    return text.isdecimal() and _NUMBERED.fullmatch(text) is not None


def _of_the_same_range(others: set[int], numbers: set[int]) -> list[str]:
    first, last = min(numbers), max(numbers)
    if first >= _SMALLEST_TELLING_NUMBER:
        reach = last - first
        return [str(one) for one in sorted(others) if first - reach <= one <= last + reach]
    # Small numbers must fill the gaps between the cases, or carry on from the last, one by one.
    filling = sorted(one for one in others if first < one < last)
    if 2 * len(filling) > last - first + 1 - len(numbers) > 0:
        return list(map(str, filling))
    following = last + 1
    while following in others:
        following += 1
    return list(map(str, range(last + 1, following)))


def _shape(text: str) -> object:
    """What the ids of one series share: photo_….jpg, or the length and dashes of a random key."""
    if found := _NUMBERED.fullmatch(text):
        return (found[1], found[3]) if found[1] or found[3] else None
    is_key = len(text) >= _SHORTEST_TELLING_TEXT and re.fullmatch(r"[\w-]*\d[\w-]*", text[:100])
    return re.sub(r"[^\W_]", "x", text) if is_key else None


def _numbers(column: SourceColumn, ids: set[str]) -> set[int]:
    """Those of the ids, if they are one series."""
    firsts = list(map(_NUMBERED.fullmatch, column.samples[:10]))
    if len({found and (found[1], found[3]) for found in firsts} - {None}) != 1:
        return set()
    return {int(found[2]) for found in map(_NUMBERED.fullmatch, ids) if found}


def _skipped_numbers(column: SourceColumn, ids: set[str]) -> Message | None:
    """The cases are numbered from the start, as a script does, and many numbers are not there."""
    numbers = _numbers(column, ids)
    if not numbers or (first := min(numbers)) > 2:
        return None
    whole = range(first, max(numbers) + 1)
    count = len(whole) - len(numbers)
    if count < _FEWEST_SKIPPED or not _FEWEST_GAPS <= count / len(whole) < _MOST_GAPS:
        return None
    skipped = listed((str(number) for number in whole if number not in numbers), 3)
    return Message("doubts.skipped_numbers", column=Label(column.title), count=count, ids=skipped)
