"""Files joined on an id: a truth file with its predictions, or several models' files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from xlconfmat.core.cases.labelling import key_function
from xlconfmat.core.cases.labels import LabelRules, as_text
from xlconfmat.core.cases.roles import ABSENT, ID, PRED, SCORE, TRUTH, WHERE
from xlconfmat.core.cases.table import CaseTable, Column, Columns
from xlconfmat.core.messages import InputError, Label, LeftOut, Message
from xlconfmat.core.questions import Doubt, Question, Reading
from xlconfmat.readers.chosen_table import ChosenTable
from xlconfmat.readers.formats.input_file import Scratch
from xlconfmat.readers.joins.corrections import with_corrections
from xlconfmat.readers.joins.pairing import (
    UNMATCHED,
    Side,
    matches,
    paired_like,
    widened,
    with_runs_told_apart,
)
from xlconfmat.readers.joins.sides import (
    id_doubts,
    if_unrelated,
    in_file,
    naming,
    open_sides,
    told_apart,
    without_copied_truth,
)
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.row_arrays import NO_ID, Indexes, RowArrays
from xlconfmat.readers.row_choice import (
    Conditions,
    left_out_note,
    wanted_records,
    without_failed_answers,
)
from xlconfmat.readers.small_table import read_small


def read_joined(
    paths: Sequence[Path], options: ReadOptions, scratch: Scratch, parts: Sequence[str] = ()
) -> CaseTable:
    """The first side gives the cases and their truth: the truth file, or else the first file.

    `parts` are the values of --split: the one file is then read once for each.
    """
    options = replace(options, is_joined=True)
    models = parts or told_apart(paths, suffixes=False)
    tables = open_sides(paths, options, scratch, parts)
    first = next(iter(tables.values()))
    sides = [_read_side(name, table, first, options) for name, table in tables.items()]
    for place, (name, chosen) in list(enumerate(tables.items()))[1:]:
        if not chosen.selection.truth and _repeats_truth(sides[0], sides[place]):
            with naming(name):
                tables[name] = without_copied_truth(chosen, options) or chosen
            sides[place] = _read_side(name, tables[name], first, options)
    notes = [note for side in sides for note in side.notes]
    if parts and not options.where:
        # The rows that one model leaves are another's.
        notes = [note for note in notes if note.code != "not_where"]
    doubts = (
        *id_doubts(list(tables.values()), options),
        *(one for side in sides for one in side.doubts),
    )
    sides, first_model = with_runs_told_apart(sides), len(sides) - len(models)
    is_weighted, drawn = _leads_with_a_sample(tables), len(sides[0].rows)
    if options.by_position:
        _check_lengths(sides)
    elif options.common_cases and len(models) > 1:
        sides, left_out = _common_cases(sides, len(models))
        notes += () if is_weighted else left_out
    if is_weighted:
        _check_whole_sample(sides[0], drawn)
    reference, *challengers = sides[first_model:]
    _check_same_cases(reference, challengers)
    sides[first_model + 1 :] = (paired_like(side, reference) for side in challengers)
    if options.truth_file:
        unmatched = _unmatched_notes(sides[0], sides[1])
        # With strata, the predictions that have no truth are the rest of production.
        has_strata = options.strata or is_weighted
        notes += (n for n in unmatched if not (has_strata and n.code == "extra_predictions"))
    if challengers:
        sides[first_model:] = map(_as_model, sides[first_model:], models)

    joined = sides[0].rows
    for side in sides[1:]:
        found = matches(sides[0], side)
        _check_truths(sides[0], side, found, options)
        joined = widened(joined, side.rows, found)
    is_large = any(chosen.table.is_partial for chosen in tables.values())
    sources = [chosen.source for chosen in tables.values()][: first_model + len(paths)]
    cases = (
        with_corrections(joined, sources[0], options, is_large, scratch)
        if options.corrections
        else joined.to_table(is_large)
    )
    rules = first.table.stored_rules
    return replace(
        cases,
        sources=(*sources, *cases.sources),
        doubts=doubts,
        notes=(*dict.fromkeys(notes), *cases.notes),
        stored_rules=replace(rules, has_later_answers=True) if rules and is_weighted else rules,
        if_unrelated=if_unrelated(list(tables.values()), options),
        unjoined=_unjoined(sides[0], sides[1]) if options.truth_file else None,
    )


def _leads_with_a_sample(tables: Mapping[str, ChosenTable]) -> bool:
    """Whether the first file holds the sizes of strata. No later file may bring other ones."""
    stored = (chosen.table.stored_rules for chosen in tables.values())
    populations = [rules.population if rules else () for rules in stored]
    for name, population in zip(tables, populations, strict=True):
        if population and population != populations[0]:
            raise InputError(Message("drawing.not_first", file=Label(name)))
    return bool(populations[0])


def _check_whole_sample(sample: Side, drawn: int) -> None:
    """Part of a sample would take the sizes of the whole, and with them the wrong weights."""
    if any(note.code == "not_where" for note in sample.notes):
        raise InputError(Message("drawing.no_where"))
    if lacking := drawn - len(sample.rows):
        raise InputError(Message("drawing.not_whole", file=Label(sample.name), count=lacking))


def _unjoined(truth: Side, model: Side) -> CaseTable | None:
    """The counts of the predictions that were not labelled, which a sample was drawn among."""
    if not len(extra := model.lacking_in(truth)):
        return None
    records = model.rows.records
    counts = np.bincount(model.rows.rows.record[extra], minlength=len(records.one(PRED) or ()))
    kept = np.flatnonzero(counts).tolist()
    labels = records.picked(kept).items()
    texts = Columns({column: list(map(as_text, cells)) for column, cells in labels})
    return CaseTable(texts, counts[kept].tolist())


def all_rows(chosen: ChosenTable) -> tuple[RowArrays, Sequence[Message], Sequence[Doubt]]:
    """Every row of a table of any size, with the notes and doubts on those that are no cases."""
    if chosen.table.is_partial:
        from xlconfmat.readers.large.fetching import large_arrays

        return large_arrays(chosen, chosen.options)
    table = read_small(chosen.body, chosen.table, chosen.selection)
    return RowArrays.of(table), table.notes, table.doubts


def _read_side(name: str, chosen: ChosenTable, first: ChosenTable, options: ReadOptions) -> Side:
    with naming(name):
        rows, notes, doubts = all_rows(chosen)
        if chosen.conditions:
            rows, left_out = _where(rows, chosen.conditions)
            notes = [*notes, *left_out]
    rows = replace(
        rows, records=without_failed_answers(rows.records, chosen.failures, options.empty_is_right)
    )
    notes = [*chosen.table.notes, *notes]
    doubts = chosen.doubts(doubts, first)
    doubts = [replace(one, message=in_file(name, one.message)) for one in doubts]
    if options.by_position:
        # An empty line keeps its place, so that a missing answer shifts no other.
        lines = np.asarray(rows.fetch(np.arange(len(rows))).line, np.uint64)
        return Side(name, rows, notes, doubts, lines - lines[:1] + np.uint64(1))
    side = Side(name, rows, notes, doubts, rows.rows.columns.one(ID))
    if len(empty := np.flatnonzero(side.ids == NO_ID)):
        line = str(rows.fetch(empty[:1]).line[0])
        raise InputError(
            Message("reading.empty_ids", file=Label(name), count=len(empty), rows=line)
        )
    _, firsts, sizes = np.unique(side.ids, return_index=True, return_counts=True)
    if len(firsts) == len(rows):
        return side
    # Runs repeat most ids. A few that repeat are a slip, unless the user has named clusters.
    if 2 * np.count_nonzero(sizes > 1) > len(sizes) or options.cluster:
        return replace(side, has_runs=True)
    raise InputError(side.message("reading.duplicate_ids", np.sort(firsts[sizes > 1]), file=name))


def _where(rows: RowArrays, wanted: Conditions) -> tuple[RowArrays, list[Message]]:
    is_kept = np.array(wanted_records(rows.records, wanted), bool)[rows.rows.record]
    others = np.flatnonzero(~is_kept)
    notes = left_out_note(len(others), rows.fetch(others[:10]).line, wanted)
    rows = rows.picked(np.flatnonzero(is_kept))
    return replace(rows, records=rows.records.with_role(WHERE, {})), notes


def _repeats_truth(first: Side, side: Side) -> bool:
    """Whether what was taken for the predictions of `side` is the first side's truth."""
    first, side = with_runs_told_apart([first, side])
    truths, answers, found = first.labels(TRUTH), side.labels(PRED), matches(first, side)
    is_found = found != UNMATCHED
    if truths is None or answers is None or not is_found.any():
        return False
    return bool((truths[is_found] == answers[found[is_found]]).all())


def _check_lengths(sides: Sequence[Side]) -> None:
    first, *others = ((side.name, int(side.keys.max(initial=0))) for side in sides)
    for name, length in others:
        if length != first[1]:
            files = {"file": Label(first[0]), "other": Label(name)}
            raise InputError(Message("layout.unequal_files", **files, rows=first[1], count=length))


def _common_cases(sides: list[Side], models: int) -> tuple[list[Side], list[Message]]:
    """Only the cases that every model's file has, and a note on each file that had others."""
    common = reduce(np.intersect1d, (side.keys for side in sides[-models:]))
    if not len(common):
        raise InputError(Message("layout.nothing_in_common"))
    kept, notes = [], []
    for side in sides:
        is_common = np.isin(side.keys, common)
        if len(lone := np.flatnonzero(~is_common)):
            notes.append(side.message("layout.not_common", lone, LeftOut, file=side.name))
        kept.append(side.picked(np.flatnonzero(is_common)))
    return kept, notes


def _check_same_cases(reference: Side, challengers: Sequence[Side]) -> None:
    for side in challengers:
        for one, other in ((reference, side), (side, reference)):
            if len(lone := one.lacking_in(other)):
                doubt = one.message(
                    "reading.different_cases", lone, file=one.name, other=other.name
                )
                shared = Reading(Message("layout.as_common_cases"), {"common_cases": True})
                raise Question(doubt, [shared])


def _unmatched_notes(truth: Side, model: Side) -> Iterator[Message]:
    missing, extra = truth.lacking_in(model), model.lacking_in(truth)
    if 0 < len(missing) == len(truth.rows):
        with naming(model.name):
            if not len(extra):
                raise InputError(Message("errors.no_rows"))
        files = {"file": Label(truth.name), "other": Label(model.name)}
        firsts = {"first": Label(truth.named(missing)[0]), "second": Label(model.named(extra)[0])}
        raise InputError(Message("reading.no_common_id", **files, **firsts))
    if len(missing):
        yield truth.message("reading.missing_predictions", missing, file=model.name)
    if len(extra):
        yield model.message("reading.extra_predictions", extra, LeftOut, file=truth.name)


def _as_model(side: Side, name: str) -> Side:
    """With its predictions and confidence under the model's name, as files may share a title."""

    def titled(columns: Columns) -> Columns:
        return Columns(
            {
                Column(column.role, name)
                if column.role in (PRED, SCORE, ABSENT)
                else column: values
                for column, values in columns.items()
            }
        )

    rows = replace(side.rows.rows, columns=titled(side.rows.rows.columns))
    return replace(side, rows=replace(side.rows, records=titled(side.rows.records), rows=rows))


def _check_truths(first: Side, side: Side, found: Indexes, options: ReadOptions) -> None:
    ours, theirs = ([*map(as_text, one.rows.records.one(TRUTH) or ())] for one in (first, side))
    if not theirs:
        return
    rules = LabelRules(aliases=options.aliases, case_sensitive=options.case_sensitive)
    key = key_function([*filter(None, {*ours, *theirs})], rules)
    our_keys, their_keys = (
        np.array([text and key(text) for text in texts], object) for texts in (ours, theirs)
    )
    differ = our_keys[first.rows.rows.record] != their_keys[side.rows.rows.record[found]]
    if len(unlike := np.flatnonzero(differ & (found != UNMATCHED))):
        files = {"file": first.name, "other": side.name}
        raise InputError(first.message("reading.different_truths", unlike, **files))
