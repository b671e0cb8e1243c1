"""Edits after which the report might read the rows otherwise than the formulas do.

The report tells a total from a case, and a second run from a new case, by evidence that no formula
can weigh. So the formulas only watch for signs of these, and accept nothing while one shows.
"""

from collections.abc import Sequence

from xlconfmat.core.messages import Label
from xlconfmat.core.notes import MISSING_VALUES
from xlconfmat.excel.own_workbook.live.counting import Counts
from xlconfmat.excel.own_workbook.live.extent import Column
from xlconfmat.readers.layout.replay_doubts import SHORTEST_REPLAY
from xlconfmat.writers.workbook.formulas.cells import Formula, first_of, operand

# A new class that is a figure, as a sum is, passes for one until it has this many cases.
FEWEST_CASES_OF_A_FIGURE = 3
# Where more of the rows lack an id, it may be written on the first run of each case only.
MOST_WITHOUT_ID = 0.25


class Doubts:
    """`warning` is the sentence of the first doubt that holds, or ""."""

    def __init__(self, counts: Counts, target_cells: Sequence[str]) -> None:
        self.counts, self.workings, self.ranges = counts, counts.workings, counts.ranges
        self.extent, self.spellings = counts.plan.extent, counts.spellings
        self._classes = counts.spellings_of("known_classes", counts.classes)
        self._found: list[tuple[Formula, str]] = []
        self._watch_header()
        self._watch_footer()
        self._watch_empty_truths()
        # Whether more rows share an id than did.
        self.repeats = [self._watch_repeats(column) for column in self.extent.ids]
        self._watch_replay()
        for column in self.extent.markers:
            self._watch_marker(column)
        self._watch_hidden_rows()
        self._watch_classes()
        self._watch_answers()
        self._watch_positive()
        self._watch_open_doubts(target_cells)
        first = first_of(*self._found, otherwise="")
        self.warning = self.workings.stored_step("warning", first.text, "")._replace(
            longest=first.room
        )

    def _watch(self, key: str, condition: str, **fields: Label) -> Formula:
        """A doubt that cannot be worked out holds."""
        cell = self.workings.step("doubt", f"IFERROR({condition}, TRUE)", False, of=key)
        self._found.append((cell, self.workings.t(f"formulas.doubts.{key}", **fields)))
        return cell

    def _watch_header(self) -> None:
        """An export pasted over the old one may have its columns in another order."""
        columns = (self.extent.truth, self.extent.answer)
        if same := [self.ranges.has_heading(column) for column in columns if column.heading]:
            self._watch("header", f"NOT(AND({', '.join(same)}))")

    def _watch_footer(self) -> None:
        extent, ranges = self.extent, self.ranges
        if not (extent.footer or extent.table):
            return
        totals, footer, last = ranges.totals.text, ranges.footer.text, ranges.last_filled.text
        truths, answers = (
            ranges.texts(each, "end", last) for each in (extent.truth, extent.answer)
        )
        both_classes = " * ".join(
            self.counts.is_among(texts, self._classes) for texts in ("truths", answers)
        )
        # A case typed under the footer adds to the first sum, and one typed over it to the second.
        weight = f"""LET(end, IF({totals} > 0, {totals}, {footer} - 1),
            IF(OR(end < 0, end >= {last}), 0, LET(truths, {truths},
                SUM(1 * (LEN(truths) > 0)) + SUM({both_classes}))))"""
        self._watch("under_footer", f"{weight} > {self._footer_weight()}")
        if extent.footer and extent.footer > extent.last_case + 1 and not extent.totals:
            # The empty row may be all that told the report that it was a footer.
            above = ranges.text_at(extent.truth, f"{footer} - 1")
            self._watch("footer_joined", f"IF({footer} = 0, FALSE, LEN({above}) > 0)")

    def _footer_weight(self) -> int:
        extent, fold = self.extent, self.spellings.fold
        known = {each for label in self.counts.classes for each in self.spellings.of(label)}
        weight = 0
        for row, truth in extent.truth.texts.items():
            if row > (extent.totals or extent.last_counted):
                weight += 1 + ({fold(truth), fold(extent.answer.texts.get(row, ""))} <= known)
        return weight

    def _watch_empty_truths(self) -> None:
        """An empty row sets a footer apart, and an empty truth may stand for the one above."""
        extent = self.extent
        truths, answers = extent.counted(extent.truth), extent.counted(extent.answer)
        rows = enumerate(zip(truths, answers, strict=True), 1)
        used = max(row for row, texts in rows if any(texts))
        empty = used - sum(bool(truth.strip(" ")) for truth in truths)
        self._watch(
            "empty_truths",
            f"""LET(truths, {self.ranges.texts(extent.truth)},
                used, LEN(truths) + LEN({self.ranges.texts(extent.answer)}) > 0,
                MAX(SEQUENCE(ROWS(truths)) * used) - SUM(1 * (LEN(TRIM(truths)) > 0))) > {empty}""",
        )

    def _watch_repeats(self, column: Column) -> Formula:
        """UNIQUE takes aB3 and Ab3 for one id, which errs on the safe side."""
        extent = self.extent
        ids = [" ".join(text.lower().split()) for text in extent.counted(column)]
        truths = map(str.lower, extent.counted(extent.truth))
        pairs = {pair for pair in zip(ids, truths, strict=True) if pair[0]}
        distinct = len({*ids} - {""})
        repeats = sum(map(bool, ids)) - distinct
        condition = f"SUM(1 * (LEN(ids) > 0)) - distinct > {repeats}"
        if len(pairs) > distinct:
            # An id with two truths is no case that was run twice, until one of them is corrected.
            paired = (
                f'IF(LEN(ids) > 0, ids & "|" & VSTACK("", {self.ranges.texts(extent.truth)}), "")'
            )
            conflicts = f"ROWS(UNIQUE({paired})) - 1 - distinct"
            condition = f"OR({condition}, {conflicts} < {len(pairs) - distinct})"
        if sum(map(bool, ids)) >= (1 - MOST_WITHOUT_ID) * len(ids):
            lacking = f"SUM(1 * (LEN(ids) = 0)) - 1 > {MOST_WITHOUT_ID} * (ROWS(ids) - 1)"
            condition = f"OR({condition}, {lacking})"
        cleaned = f'TRIM(SUBSTITUTE({self.ranges.texts(column)}, UNICHAR(160), " "))'
        source = f'LET(ids, VSTACK("", {cleaned}), distinct, ROWS(UNIQUE(ids)) - 1, {condition})'
        return self._watch("repeats", source, column=Label(column.title))

    def _watch_replay(self) -> None:
        """A second run under new ids, or under none, still has the first one's truths in order."""
        truths = self.extent.counted(self.extent.truth)
        size, classes = len(truths), len(set(truths))
        take_turns = truths[classes:] == truths[:-classes]
        if size >= SHORTEST_REPLAY and not take_turns:
            same = f"AND(EXACT(TAKE(truths, {size}), TAKE(DROP(truths, {size}), {size})))"
            source = f"""LET(truths, {self.ranges.texts(self.extent.truth)},
                IF(ROWS(truths) < {2 * size}, FALSE, {same}))"""
            self._watch("replay", source)

    def _watch_marker(self, column: Column) -> None:
        known = {" ".join(text.lower().split()) for text in self.extent.counted(column)} - {""}
        distinct = f'ROWS(UNIQUE(VSTACK("", TRIM({self.ranges.texts(column)})))) - 1'
        self._watch("marker", f"{distinct} > {len(known)}", column=Label(column.title))

    def _watch_hidden_rows(self) -> None:
        """The formulas count them. The report asks whether to, unless it was told."""
        if not self.counts.plan.settings.hidden_rows:
            known = f"{self.extent.unseen} + ({self.ranges.totals.text} > 0)"
            self._watch("hidden", f"{self.ranges.unseen(self.extent.truth)} > {known}")

    def _watch_open_doubts(self, target_cells: Sequence[str]) -> None:
        """A doubt that changed nothing may matter with other counts, or with other targets."""
        plan = self.counts.plan
        if not plan.open_doubts:
            return
        same = [f"{cell.text} = {cell.result}" for cell in self.counts.totals.values()]
        for cell, requirement in zip(target_cells, plan.requirements, strict=True):
            same.append(f"ABS({cell} - {requirement.criterion.target:.15G}) < 1E-12")
        self._watch("open_doubt", f"NOT(AND({', '.join(same)}))")

    def _watch_classes(self) -> None:
        counts = self.counts
        is_new = f"(1 - {counts.is_among(counts.names, self._classes)})"
        if counts.declared:
            self._watch("undeclared", f"SUM({is_new}) > 0")
            return
        # A total, a remark, a pasted header and a misspelt truth have no right answer.
        is_figure = f"""MAP({counts.names}, LAMBDA(label,
            MAX(IFERROR(FIND(SEQUENCE(10, 1, 0) & "", label), 0)))) > 0"""
        is_rare = f"{counts.column('support')} < {FEWEST_CASES_OF_A_FIGURE}"
        signs = f"({counts.column('TP')} = 0) + ({is_figure}) * ({is_rare})"
        self._watch("new_class", f"SUM({is_new} * ({signs})) > 0")
        missing = self.workings.constants("missing", [[text] for text in sorted(MISSING_VALUES)])
        is_missing = f"MAP({counts.names}, LAMBDA(label, MAX(1 * (label = {missing}))))"
        self._watch("missing", f"SUM({is_new} * {is_missing}) > 0")

    def _watch_answers(self) -> None:
        """The formulas know the usual spellings of an alias, and the report knows them all."""
        counts, rules = self.counts, self.counts.labelling.rules
        if not (rules.aliases or rules.ignore or rules.abstain):
            return
        no_answer = self.spellings.fold(self.workings.t("common.no_answer"))
        labels = (*counts.classes, *counts.matrix.unknown_labels)
        known = counts.spellings_of("known_answers", labels, [no_answer])
        is_no_class = f"(SEQUENCE(ROWS({counts.lines})) > {counts.size.text})"
        signs = [f"SUM({is_no_class} * (1 - {counts.is_among(counts.lines, known)}))"]
        # A label that was to be replaced, and is in the matrix all the same.
        for among, replacements in (
            (f"(1 - {is_no_class})", self.spellings.truths),
            (is_no_class, self.spellings.answers),
        ):
            if replacements:
                old = self.workings.constants("replacements", [[text] for text in replacements])
                signs.append(f"SUM({among} * {counts.is_among(counts.lines, old)})")
        self._watch("new_answer", f"{' + '.join(signs)} > 0")

    def _watch_positive(self) -> None:
        """A criterion that names no class was read as the positive class's, or as an average."""
        counts = self.counts
        criteria = (each.criterion for each in counts.plan.requirements)
        if not any(c.metric.takes_class and not (c.label or c.every_class) for c in criteria):
            return
        positive, live = counts.labelling.positive, counts.positive.text
        same = f"LEN({live}) = 0"
        if positive is not None:
            spellings = counts.spellings_of("positive", [positive])
            same = f"OR(EXACT({self.spellings.folded(live)}, {spellings}))"
        # With its cell cleared, the class may stay in use as a mere default.
        is_settled = (
            f"LEN({counts.wanted.text}) > 0" if counts.plan.positive else operand(True).text
        )
        self._watch("positive", f"NOT(AND({same}, {is_settled}))")
