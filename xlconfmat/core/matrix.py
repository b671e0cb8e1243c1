"""The confusion matrix, kept sparse, and the value of any count-based metric on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TypeAlias

from xlconfmat.core.labels import natural_order
from xlconfmat.core.metrics import PRECISION, Metric

# The true class, then the predicted label; None when the model gave no answer.
Cell: TypeAlias = tuple[str, str | None]
Terms: TypeAlias = Mapping[str, int]
CLASS_TERMS = ("TP", "FP", "FN", "TN", "UP", "UN")


@dataclass(frozen=True)
class Matrix:
    classes: tuple[str, ...]
    cells: Mapping[Cell, int]

    @cached_property
    def total(self) -> int:
        return sum(self.cells.values())

    @cached_property
    def support(self) -> Counter[str]:
        """The number of cases of each true class."""
        totals: Counter[str] = Counter()
        for (truth, _), count in self.cells.items():
            totals[truth] += count
        return totals

    @cached_property
    def predicted(self) -> Counter[str | None]:
        totals: Counter[str | None] = Counter()
        for (_, answer), count in self.cells.items():
            totals[answer] += count
        return totals

    @cached_property
    def tested(self) -> tuple[str, ...]:
        """The classes that have cases: those that averages run over."""
        return tuple(label for label in self.classes if self.support[label])

    @cached_property
    def strays(self) -> tuple[str, ...]:
        """The labels that were predicted but are no class."""
        others = self.predicted.keys() - set(self.classes)
        return tuple(sorted((label for label in others if label is not None), key=natural_order))

    @property
    def non_classes(self) -> tuple[str | None, ...]:
        """The matrix lines that follow the classes: stray labels, then None for no answer."""
        return (*self.strays, None) if self.predicted[None] else self.strays

    @cached_property
    def class_terms(self) -> dict[str, Terms]:
        """TP, FP, FN, TN, UP and UN for each class against the rest."""
        unusable = dict.fromkeys(self.classes, 0)
        for (truth, answer), count in self.cells.items():
            if answer not in unusable:
                unusable[truth] += count
        all_unusable = sum(unusable.values())
        terms: dict[str, Terms] = {}
        for label, up in unusable.items():
            tp = self.cells.get((label, label), 0)
            fp, fn, un = (
                self.predicted[label] - tp,
                self.support[label] - tp - up,
                all_unusable - up,
            )
            tn = self.total - tp - fp - fn - up - un
            terms[label] = dict(zip(CLASS_TERMS, (tp, fp, fn, tn, up, un), strict=True))
        return terms

    @cached_property
    def terms(self) -> Terms:
        """The sums that accuracy, kappa and MCC are written over."""
        return {
            "correct": sum(self.cells.get((label, label), 0) for label in self.classes),
            "total": self.total,
            "unanswered": self.predicted[None],
            "chance": sum(count * self.predicted[label] for label, count in self.support.items()),
            "truth_squares": sum(count * count for count in self.support.values()),
            "predicted_squares": sum(count * count for count in self.predicted.values()),
        }

    def terms_for(self, metric: Metric, label: str | None = None) -> Terms:
        """What `metric.expression` is computed from, macro and weighted averages aside."""
        if metric.distance_power:
            return self._distance_terms(metric.distance_power)
        if metric.scope == "matrix":
            return self.terms
        if metric.average == "micro":
            tested = [self.class_terms[label] for label in self.tested]
            return {name: sum(terms[name] for terms in tested) for name in CLASS_TERMS}
        assert label is not None
        return self.class_terms[label]

    def value(self, metric: Metric, label: str | None = None) -> float | None:
        """None when undefined. `label` is the class, for a metric that needs one."""
        if metric.average in (None, "micro"):
            return metric.expression.value(self.terms_for(metric, label))
        values = [metric.expression.value(self.class_terms[label]) for label in self.tested]
        # A class never predicted has no precision, and leaving it out would flatter the model.
        if not values or (metric.base != PRECISION and all(value is None for value in values)):
            return None
        weights = [1 if metric.average == "macro" else self.support[c] for c in self.tested]
        return sum(
            weight * (metric.worst if value is None else value)
            for value, weight in zip(values, weights, strict=True)
        ) / sum(weights)

    def _distance_terms(self, power: int) -> Terms:
        """An answer that is no class is as far from the truth as any answer can be."""
        rank = {label: at for at, label in enumerate(self.classes)}
        farthest = len(self.classes) - 1
        answered = [self.predicted[label] for label in self.classes]
        unusable = (self.total - sum(answered)) * farthest**power
        distances = zip(self.classes, summed_distances(answered, power), strict=True)
        return {
            "total": self.total,
            "distance": sum(
                count * (abs(rank[truth] - rank[answer]) if answer in rank else farthest) ** power
                for (truth, answer), count in self.cells.items()
            ),
            "chance_distance": sum(self.support[c] * (far + unusable) for c, far in distances),
        }


def summed_distances(weights: Sequence[int], power: int) -> list[int]:
    """For each position i, the sum over j of weights[j] × |i − j| ** power, in linear time."""
    total = sum(weights)
    moment = sum(at * weight for at, weight in enumerate(weights))
    if power == 2:
        spread = sum(at * at * weight for at, weight in enumerate(weights))
        return [total * at * at - 2 * moment * at + spread for at in range(len(weights))]
    steps = (2 * behind - total for behind in accumulate(weights[:-1]))
    return list(accumulate(steps, initial=moment))
