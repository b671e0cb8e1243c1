"""Everything that is asked of one model, or of several, worked out from the cases."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from xlconfmat.core.acceptance import Check, Criterion, Rule, Verdict, judge
from xlconfmat.core.baseline import Baseline, find_baseline, sample_notes
from xlconfmat.core.cases import Cases, LabelRules, Row
from xlconfmat.core.checks import checks_for
from xlconfmat.core.comparison import Comparison, compare_models
from xlconfmat.core.evaluation import (
    DEFAULT_CONFIDENCE,
    Estimate,
    Evaluation,
    cell_of,
    evaluate_model,
)
from xlconfmat.core.groups import Group, find_groups
from xlconfmat.core.labelling import Labelling, label_cases
from xlconfmat.core.matrix import Cell
from xlconfmat.core.messages import InputError, Label, Message, Number
from xlconfmat.core.metrics import RECALL, Metric
from xlconfmat.core.notes import label_notes
from xlconfmat.core.prevalence import Mix, restate

# The score modules need NumPy, so they are imported only when there are scores.
if TYPE_CHECKING:
    from xlconfmat.core.scores import ScoreAnalysis
    from xlconfmat.core.thresholds import Suggestion


@dataclass(frozen=True)
class Questions:
    """What the user asks beyond the matrix."""

    criteria: tuple[Criterion, ...] = ()
    rule: Rule = "proven"
    confidence: float = DEFAULT_CONFIDENCE
    prevalence: float | None = None
    threshold: float | None = None
    recall_target: float | None = None
    # What a false positive costs, then a false negative.
    cost: tuple[float, float] | None = None


@dataclass(frozen=True)
class Analysis:
    """One model. `model` is its place in `cases.models`."""

    cases: Cases
    evaluation: Evaluation
    questions: Questions
    model: int = 0
    groups: Mapping[str, tuple[Group, ...]] = field(default_factory=dict)
    scores: ScoreAnalysis | None = None
    suggestions: tuple[Suggestion, ...] = ()
    mix: Mix | None = None
    verdict: Verdict | None = None

    @property
    def name(self) -> str:
        return self.cases.models[self.model]

    def value(self, metric: Metric, label: str | None = None) -> float | None:
        """Any metric. None where it is undefined, or needs scores or an order that is lacking."""
        if metric.scope == "scores":
            return self.estimate(metric, label).value
        return self.evaluation.value(metric, label) if self._counts_give(metric) else None

    def estimate(self, metric: Metric, label: str | None = None) -> Estimate:
        if metric.scope == "scores" and self.scores and self.scores.measures(metric, label):
            return self.scores.estimate(metric, label)
        if self._counts_give(metric) and metric.unit != "count":
            return self.evaluation.estimate(metric, label)
        return Estimate()

    def _counts_give(self, metric: Metric) -> bool:
        ordered = not metric.distance_power or self.evaluation.labelling.ordered
        return metric.scope != "scores" and ordered

    @cached_property
    def baseline(self) -> Baseline:
        return find_baseline(self.evaluation)

    @cached_property
    def notes(self) -> tuple[Message, ...]:
        return (
            *self.cases.notes,
            *label_notes(self.cases, self.evaluation),
            *(self.scores.notes() if self.scores else ()),
            *sample_notes(self.evaluation),
        )

    @cached_property
    def cells(self) -> list[Cell | None]:
        """Where each of `cases.records` falls in the matrix; None if it is excluded."""
        labelling = self.evaluation.labelling
        return [cell_of(record, self.cases, labelling, self.model) for record in self.cases.records]

    def rows_by_cell(self, limit: int) -> dict[Cell | None, list[Row]]:
        """The first rows of each cell, and under None the first excluded ones."""
        found: dict[Cell | None, list[Row]] = defaultdict(list)
        for at, record in enumerate(self.cases.rows.record):
            rows = found[self.cells[record]]
            if len(rows) < limit:
                rows.append(self.cases.rows[at])
        return dict(found)


@dataclass(frozen=True)
class Contest:
    """Several models on the same cases. The first is the reference."""

    cases: Cases
    questions: Questions
    models: tuple[Analysis, ...]
    comparisons: tuple[Comparison, ...]
    verdict: Verdict | None

    def changed_rows(self, comparison: Comparison, fixed: bool, limit: int) -> list[Row]:
        """The first rows that a challenger fixed, or those that it broke."""
        pairs = zip(self.models[0].cells, self.models[comparison.model].cells, strict=True)
        changed = [
            bool(old and new and (old[0] == old[1], new[0] == new[1]) == (not fixed, fixed))
            for old, new in pairs
        ]
        rows = self.cases.rows
        found = (rows[at] for at, record in enumerate(rows.record) if changed[record])
        return list(islice(found, limit))


def analyse(cases: Cases, rules: LabelRules, questions: Questions) -> Analysis:
    labelling = label_cases(cases, rules)
    if cases.scores:
        cases, labelling = _settle_scores(cases, labelling, questions.threshold)
    analysis = _describe(cases, labelling, questions)
    if cases.scores:
        from xlconfmat.core.scores import ScoreAnalysis

        analysis = replace(analysis, scores=ScoreAnalysis(cases, analysis.evaluation))
    return replace(
        analysis,
        suggestions=tuple(_suggestions(analysis)),
        verdict=_verdict(_checks(analysis), questions),
    )


def analyse_models(cases: Cases, rules: LabelRules, questions: Questions) -> Contest:
    """Criteria apply to every challenger, and not to the reference."""
    if len(cases.models) < 2:
        raise InputError(Message("errors.needs_two_models"))
    labelling = label_cases(cases, rules)
    models = tuple(_describe(cases, labelling, questions, at) for at in range(len(cases.models)))
    comparisons = compare_models(cases, [model.evaluation for model in models])
    checks = (
        replace(check, model=models[comparison.model].name)
        for comparison in comparisons
        for check in _checks(models[comparison.model], comparison)
    )
    return Contest(cases, questions, models, comparisons, _verdict(checks, questions))


def _describe(cases: Cases, labelling: Labelling, questions: Questions, model: int = 0) -> Analysis:
    evaluation = evaluate_model(cases, labelling, model, questions.confidence)
    if not evaluation.matrix.total:
        raise InputError(Message("errors.all_skipped"))
    groups = find_groups(cases, evaluation, model)
    mix = None if questions.prevalence is None else restate(evaluation, questions.prevalence)
    return Analysis(cases, evaluation, questions, model, groups, mix=mix)


def _settle_scores(
    cases: Cases, labelling: Labelling, threshold: float | None
) -> tuple[Cases, Labelling]:
    from xlconfmat.core.score_columns import class_named_by, predict_from_scores

    assert cases.scores is not None
    columns = cases.scores.columns
    named = class_named_by(columns[0], labelling) if len(columns) == 1 else None
    if named is not None and labelling.positive_origin in (None, "assumed"):
        labelling = replace(labelling, positive=named, positive_origin="scored")
    if threshold is None and cases.models:
        return cases, labelling
    note = Message("notes.best_score_used")
    if threshold is not None and labelling.positive is not None:
        key = "notes.threshold_replaces" if cases.models else "notes.threshold_used"
        note = Message(key, threshold=Number(threshold, True), label=Label(labelling.positive))
    cases = predict_from_scores(cases, labelling, threshold)
    names = {**labelling.names, **{label: label for label in labelling.classes}}
    labelling = replace(labelling, names=names, negations=frozenset())
    return replace(cases, notes=(*cases.notes, note)), labelling


def _suggestions(analysis: Analysis) -> Iterator[Suggestion]:
    questions, scores = analysis.questions, analysis.scores
    asked = {"--recall-target": questions.recall_target, "--cost": questions.cost}
    if scores is None or scores.positive_curve is None:
        if scores is None:
            asked["--threshold"] = questions.threshold
        for flag in (flag for flag, value in asked.items() if value is not None):
            key = "errors.needs_positive" if scores else "errors.needs_score"
            raise InputError(Message(key, flag=flag))
        return
    from xlconfmat.core.thresholds import for_cost, for_recall

    labelling = analysis.evaluation.labelling
    required = [
        criterion.target
        for criterion in questions.criteria
        if criterion.metric == RECALL
        and (criterion.label is None or labelling.find(criterion.label) == labelling.positive)
    ]
    if target := questions.recall_target or max(required, default=None):
        yield for_recall(scores, target)
    if questions.cost:
        yield for_cost(scores, *questions.cost)


def _checks(analysis: Analysis, comparison: Comparison | None = None) -> Iterator[Check]:
    for criterion in analysis.questions.criteria:
        if not criterion.per_group:
            yield from checks_for(criterion, analysis.evaluation, analysis.scores, comparison)
        elif not analysis.groups:
            raise InputError(Message("criteria.needs_groups", criterion=Label(criterion.text)))
        else:
            for groups in analysis.groups.values():
                for group in groups:
                    yield from _group_checks(criterion, group, analysis, comparison is not None)


def _group_checks(
    criterion: Criterion, group: Group, analysis: Analysis, compared: bool
) -> Iterator[Check]:
    cases, within = analysis.cases, group.evaluation
    scores = comparison = None
    if analysis.scores and criterion.metric.scope == "scores":
        scores = type(analysis.scores)(cases, within, group.records)
    if compared:
        evaluations = [
            evaluate_model(cases, within.labelling, model, within.confidence, group.records)
            for model in range(analysis.model + 1)
        ]
        comparison = compare_models(cases, evaluations, group.records)[-1]
    for check in checks_for(criterion, within, scores, comparison):
        yield replace(check, group=(group.column, group.name))


def _verdict(checks: Iterable[Check], questions: Questions) -> Verdict | None:
    found = list(checks)
    return judge(found, questions.rule, questions.confidence) if found else None
