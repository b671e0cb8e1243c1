"""Remarks that the table does not account for. They are put to whoever signs an acceptance."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from math import isfinite

from xlconfmat.core.cases.labels import as_text, plain
from xlconfmat.core.cases.recoding import has_passed
from xlconfmat.core.numbers import parse_number
from xlconfmat.core.questions import Doubt
from xlconfmat.readers.cell_values import id_texts
from xlconfmat.readers.layout.evidence import CaseRows, in_date_order
from xlconfmat.readers.layout.remark_words import is_a_machine
from xlconfmat.readers.layout.remarks import (
    admits_handling,
    as_remarks,
    doubts_of,
    says_more,
)
from xlconfmat.readers.layout.shapes import form
from xlconfmat.readers.layout.stated_figures import Figures, counts_things, states_other_figures
from xlconfmat.readers.table import WINDOW, Cells, filled_cells
from xlconfmat.readers.vocabulary import (
    names_a_case,
    names_a_machine,
    names_comments,
    names_results,
    says_broke_down,
    says_not_run,
    speaks_of_labelling,
)

_MOST_VALUES, _MOST_OPENINGS, _ROWS_FOR_A_FEW = 50, 3, 10
_MANY_ROWS = re.compile(
    r"\b(?:(?:lignes|cas|tests) suivante?s|a partir d.ici|from here"
    r"|(?:following|remaining|other) (?:rows|cases|tests)"
    r"|autres (?:lignes|cas)|toutes les lignes|all the rows)\b"
)
_EVENT = re.compile(r"livr|deliver|deploy|install|version|release|mise? en|train|cut.?off|^to \|")
_DAY = re.compile(r"\b(?:\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4})")


def remark_doubts(rows: CaseRows) -> Iterator[Doubt]:
    """`rows` are all those of the table, whichever the user keeps."""
    if rows.table.stored_rules:
        return
    remarks = [*as_remarks(_not_on_mistakes(rows)), *_headings(rows)]
    found = [*_names(rows), *_constants(rows), *_on_many_rows(rows)]
    if remarks or rows.side_lists:
        figures = _figures(rows, any(map(str.isdecimal, "".join(remarks))))
        # A list at the side states a count too: its length, under its heading.
        lists = (f"{one.name} | {sum(map(bool, rows.cells(one)))}" for one in rows.side_lists)
        counting = (*remarks, *(one for one in lists if one.count(" ") > 2))
        if rows.outcomes and not (rows.table.is_partial or rows.selection.count):
            found += [one for one in counting if states_other_figures(one, figures)]
        found += [one for one in remarks if says_more(one, figures)]
        found += _parting_dates(rows, remarks)
    yield from doubts_of(found)


def _not_on_mistakes(rows: CaseRows) -> list[Cells]:
    """The surroundings, less what is said of one mistake, such as a row in a list of defects."""
    around, went_well = rows.surroundings, rows.went_well or []
    if not (around and went_well):
        return around
    cases = (zip(id_texts(rows.cells(column)), went_well, strict=True) for column in rows.names)
    failed = {case for case, is_right in chain.from_iterable(cases) if case and not is_right}

    def is_on_one_mistake(cells: Cells) -> bool:
        texts = filled_cells(cells).values()
        # A caption and its number may name a case by chance.
        names_one = len(texts) > 2 and not failed.isdisjoint(id_texts(cells))
        return names_one and not any(map(counts_things, texts))

    return [cells for cells in around if not is_on_one_mistake(cells)]


def _headings(rows: CaseRows) -> Iterator[str]:
    """The notes on the header and on the titles, and the titles among the cases."""
    first = min(rows.lines, default=0)
    for kind, _, texts in rows.table.body.layers():
        yield from (text for line, text in texts.items() if kind == "note" and line < first)
    own_texts = {one.index for one in rows.spare if one.holds_sentences and one.varied}
    others = [rows.filled(at) for at, is_empty in enumerate(rows.unlabelled()) if is_empty]
    titles = [(place, text) for row in others if len(row) == 1 for place, text in row.items()]
    # A case that is still to be tested has its text alone too.
    yield from as_remarks(
        [[text] for at, text in titles if at not in own_texts or admits_handling(text)]
    )
    # A log's opening line has fields of its own.
    for column in rows.spare if 0 < len(others) <= _MOST_OPENINGS else ():
        fields = [row[column.index] for row in others if len(row) > 1 and column.index in row]
        if fields and len(fields) == len(rows) - rows.cells(column).count(None):
            yield from (f"{column.name} | {text}" for text in fields)


def _on_many_rows(rows: CaseRows) -> Iterator[str]:
    """A comment on one row may speak of others: "from here on, I copied the label"."""
    for column in (one for one in rows.spare if names_comments(one.name)):
        texts = filter(None, map(as_text, dict.fromkeys(rows.cells(column))))
        yield from (text for text in islice(texts, WINDOW) if _MANY_ROWS.search(plain(text)))


def _names(rows: CaseRows) -> Iterator[str]:
    """Such as "Answer after correction", "Expected (from v1)", or a sheet named "Training"."""
    names = [*(column.name for column in rows.selection.pred), rows.table.body.sheet or ""]
    yield from filter(admits_handling, names)
    if (truth := rows.selection.truth) and names_a_machine(truth.name.partition("(")[2]):
        yield truth.name


def _parting_dates(rows: CaseRows, remarks: Sequence[str]) -> Iterator[str]:
    """Those that give a date amid the rows' own, for a delivery or a training."""
    events = (one for one in remarks if _EVENT.search(plain(one)))
    dated = [(remark, in_date_order(day)) for remark in events for day in _DAY.findall(remark)]
    for column in rows.spare if dated else ():
        if column.samples and _DAY.match(column.samples[0]):
            texts = filter(None, map(as_text, rows.cells(column)))
            days = sorted(in_date_order(text)[: len("2026-01-31")] for text in texts)
            few = len(days) // _ROWS_FOR_A_FEW
            yield from (
                remark for remark, day in dated if days and days[few] < day < days[-1 - few]
            )


def _constants(rows: CaseRows) -> Iterator[str]:
    """A column that says the same on every row is a remark on the whole test."""
    for column in (one for one in rows.spare if len(one.samples) == 1):
        cells = rows.cells(column)
        is_everywhere = 2 * cells.count(None) < len(rows) and len(set(cells) - {None}) == 1
        if is_everywhere and _says_something(column.name, column.samples[0]):
            yield f"{column.title} | {column.samples[0]}"


def _says_something(name: str, text: str) -> bool:
    if text.isdecimal() or has_passed(text) is not None:
        # A flag's name is what it says, when it is set.
        is_set = text.lstrip("0") not in ("", "1") if text.isdecimal() else has_passed(text)
        return bool(is_set) and admits_handling(f"{name} | {text}")
    if names_comments(name):
        return says_more(text, Figures({}))
    is_unfinished = names_results(name) and (says_not_run(text) or says_broke_down(text))
    is_own_truth = speaks_of_labelling(name) and is_a_machine(text)
    return is_unfinished or is_own_truth or (admits_handling(text) and not names_a_case(name))


def _figures(rows: CaseRows, with_parts: bool) -> Figures:
    pairs: Counter[tuple[str | None, str | None]] = Counter()
    for (truth, answer, went_well), count in Counter(rows.outcomes).items():
        if truth or (rows.results and answer):
            pairs[truth, truth if went_well else answer and f"{answer} ≠"] += count
    sizes = {len(rows), rows.known_cases}
    for column in rows.spare if with_parts else ():
        if column.values and form(column.values[0] or "") in ("0", "0.0"):
            numbers = filter(None, (parse_number(text or "") for text in rows.labels(column)))
            sizes.add(round(sum(one.value for one in numbers if isfinite(one.value))))
        if len(parts := Counter(rows.cells(column))) <= _MOST_VALUES:
            right = Counter(zip(rows.cells(column), rows.went_well or (), strict=False))
            sizes.update(parts.values(), right.values(), [len(parts)])
    return Figures(pairs, frozenset(sizes))
