"""How much one case moves a figure, and the evidence that follows from it.

The work is in proportion to the matrix's filled cells, whatever the number of rows, and nothing
is drawn at random.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xlconfmat.core.matrix import summed_distances
from xlconfmat.core.metrics import Metric
from xlconfmat.core.uncertainty import Approximate, Evidence, Tail

Floats: TypeAlias = NDArray[np.float64]
Indexes: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Tally:
    """Counts by true class and by the answer of each of one or two models, as indexes.

    Answers from `classes` up are no class; the last of the `answers` stands for no answer.
    """

    classes: int
    answers: int
    truth: Indexes
    predicted: tuple[Indexes, ...]
    counts: Floats

    @staticmethod
    def of(classes: Sequence[str], cells: Mapping[Any, int]) -> Tally:
        index: dict[str | None, int] = {label: at for at, label in enumerate(classes)}
        columns = list(zip(*cells, strict=True))
        for stray in sorted({label for column in columns for label in column} - {None, *index}):
            index[stray] = len(index)
        index[None] = len(index)
        truth, *predicted = (np.fromiter(map(index.get, column), np.intp) for column in columns)
        # Sorted, so that the order of the rows cannot change the last digit of a sum.
        order = np.lexsort([*predicted, truth])
        counts = np.fromiter(cells.values(), np.float64)[order]
        answers = tuple(column[order] for column in predicted)
        return Tally(len(classes), len(index), truth[order], answers, counts)

    def plus_one(self, truth: int, answers: Sequence[int]) -> Tally:
        return replace(
            self,
            truth=np.append(self.truth, truth),
            predicted=tuple(map(np.append, self.predicted, answers)),
            counts=np.append(self.counts, 1.0),
        )


def matrix_evidence(tally: Tally, metric: Metric, value: float) -> Evidence:
    """For an average or a whole-matrix metric."""
    return Approximate(value, metric.range, partial(_tail, tally, metric, None))


def change_evidence(tally: Tally, metric: Metric, label: int | None, change: float) -> Evidence:
    """For the first model's figure less the second's, on the same cases."""
    width = metric.range[1] - metric.range[0]
    return Approximate(change, (-width, width), partial(_tail, tally, metric, label))


def mean_evidence(
    value: float,
    limits: tuple[float, float],
    samples: Floats,
    weights: Floats,
    extremes: tuple[float, float],
) -> Evidence:
    """For a weighted mean of `samples`, where a case could be as low or as high as `extremes`."""

    def tail(side: int, scale: float) -> Tail:
        values = np.append(samples, extremes[side > 0])
        counts = np.append(weights * scale, 1.0)
        return _spread(float(values @ counts / counts.sum()), values, counts)

    return Approximate(value, limits, tail)


def _tail(tally: Tally, metric: Metric, label: int | None, side: int, scale: float) -> Tail:
    tally = replace(tally, counts=tally.counts * scale)
    signs = (1, -1)[: len(tally.predicted)]
    with np.errstate(all="ignore"):
        first, *others = (_Figure(tally, model, metric, label) for model in range(len(signs)))
        truth, answer = first.extreme_cell(side)
        tally = tally.plus_one(truth, [answer, *(o.extreme_answer(truth, -side) for o in others)])

        total = tally.counts.sum()
        step = max(1e-3, total * 1e-9)
        value, influence = 0.0, np.zeros(len(tally.counts))
        for model, sign in enumerate(signs):
            figure = _Figure(tally, model, metric, label)
            value += sign * figure.value
            influence += sign * total / step * figure.gain(tally.truth, figure.answers, step)
    return _spread(value, influence, tally.counts)


def _spread(mean: float, values: Floats, counts: Floats) -> Tail:
    """The moments of a mean whose cases are reweighted at random (a Dirichlet distribution)."""
    total = float(counts.sum())
    centred = values - values @ counts / total
    squares = centred * centred * counts / total
    variance = float(squares.sum()) / (total + 1)
    third = 2 * float(squares @ centred) / ((total + 1) * (total + 2))
    if variance < 1e-24:
        return Tail(mean, 0.0, 0.0)
    return Tail(mean, math.sqrt(variance), third / variance**1.5)


class _Figure:
    """A metric on one model's counts, and what adding cases to a cell would do to it."""

    def __init__(self, tally: Tally, model: int, metric: Metric, label: int | None) -> None:
        self.tally, self.metric, self.label = tally, metric, label
        self.answers = answers = tally.predicted[model]
        self.total = float(tally.counts.sum())
        self.support = self._by_class(tally.counts)
        self.predicted = np.bincount(answers, tally.counts, tally.answers)
        self.hits = self._by_class(tally.counts * (answers == tally.truth))
        self.tested = self.support > 0
        self.terms = self._matrix_terms() if metric.scope == "matrix" else self._class_terms()
        self.values = self._compute(self.terms)
        self.value = float(np.sum(self.values * self._weights()))

    def gain(self, truth: Indexes, answer: Indexes, step: float) -> Floats:
        """The change in the figure when `step` cases are added, for each (truth, answer) cell."""
        if self.metric.scope == "matrix":
            added = self._added_to_matrix_terms(truth, answer, step)
            moved = {name: self.terms[name] + more for name, more in added.items()}
            return self._compute(moved) - self.value

        def per_class(name: str) -> Floats:
            moved = self._compute(self.terms | {name: self.terms[name] + step})
            change = moved - self.values
            if self.metric.average == "micro":
                return change * self.tested
            return change * self._weights()

        # A new case adds to exactly one of the six counts of every class.
        tp, fp, fn, tn, up, un = map(per_class, ("TP", "FP", "FN", "TN", "UP", "UN"))
        usable = answer < self.tally.classes
        named = np.where(usable, answer, 0)
        answered = np.where(truth == answer, tp[truth], fn[truth] + fp[named] - tn[named])
        unanswered = up[truth] + un.sum() - un[truth]
        gain: Floats = np.where(usable, answered + tn.sum() - tn[truth], unanswered)
        if self.metric.average == "weighted":
            gain += (self.values[truth] - self.value) * step / (self.total + step)
        return gain

    def extreme_cell(self, side: int) -> tuple[int, int]:
        """The cell where one more case moves the figure furthest towards `side`."""
        tested = np.flatnonzero(self.tested)
        best = int(tested[np.argmax(side * self.gain(tested, tested, 1))])
        # Trying every cell costs classes²; rows and columns act nearly apart, so alternate.
        truth, answer = int(tested[0]), self.tally.answers - 1
        for _ in range(2):
            column = np.full(len(tested), answer)
            truth = int(tested[np.argmax(side * self.gain(tested, column, 1))])
            answer = self.extreme_answer(truth, side)
        gains = side * self.gain(np.array([best, truth]), np.array([best, answer]), 1)
        return (best, best) if gains[0] >= gains[1] else (truth, answer)

    def extreme_answer(self, truth: int, side: int) -> int:
        answers = np.arange(self.tally.answers)
        return int(np.argmax(side * self.gain(np.full(len(answers), truth), answers, 1)))

    def _by_class(self, counts: Floats) -> Floats:
        return np.bincount(self.tally.truth, counts, self.tally.classes).astype(np.float64)

    def _compute(self, terms: Mapping[str, Any]) -> Floats:
        values = self.metric.expression.compute(terms)
        # An undefined agreement is no better than chance; an undefined rate is the worst one.
        undefined = 0 if self.metric.scope == "matrix" else self.metric.worst
        return np.where(np.isfinite(values), values, undefined)

    def _weights(self) -> Floats | float:
        if self.metric.average == "macro":
            return self.tested.astype(np.float64) / np.count_nonzero(self.tested)
        if self.metric.average == "weighted":
            return self.support / self.total
        if self.label is None:
            return 1.0
        return np.where(np.arange(self.tally.classes) == self.label, 1.0, 0.0)

    def _class_terms(self) -> dict[str, Any]:
        up = self._by_class(self.tally.counts * (self.answers >= self.tally.classes))
        fp = self.predicted[: self.tally.classes] - self.hits
        un = up.sum() - up
        terms = {
            "TP": self.hits,
            "FP": fp,
            "FN": self.support - self.hits - up,
            "TN": self.total - self.support - fp - un,
            "UP": up,
            "UN": un,
        }
        if self.metric.average == "micro":
            return {name: counts[self.tested].sum() for name, counts in terms.items()}
        return terms

    def _matrix_terms(self) -> dict[str, Any]:
        if self.metric.distance_power:
            return {
                "total": np.float64(self.total),
                "distance": self._distance(self.tally.truth, self.answers) @ self.tally.counts,
                "chance_distance": self.support @ self._distances_to_answers(),
            }
        return {
            "correct": self.hits.sum(),
            "total": np.float64(self.total),
            "chance": self.support @ self.predicted[: self.tally.classes],
            "truth_squares": self.support @ self.support,
            "predicted_squares": self.predicted @ self.predicted,
        }

    def _added_to_matrix_terms(
        self, truth: Indexes, answer: Indexes, step: float
    ) -> dict[str, Any]:
        beyond = (0, self.tally.answers - self.tally.classes)
        if power := self.metric.distance_power:
            distance = self._distance(truth, answer)
            farthest = self.total * (self.tally.classes - 1) ** power
            to_truths = np.pad(
                summed_distances(self.support.tolist(), power), beyond, constant_values=farthest
            )
            crossed = self._distances_to_answers()[truth] + to_truths[answer]
            return {
                "total": step,
                "distance": step * distance,
                "chance_distance": step * (crossed + step * distance),
            }
        right = step * (truth == answer)
        crossed = self.predicted[truth] + np.pad(self.support, beyond)[answer]
        return {
            "correct": right,
            "total": step,
            "chance": step * (crossed + right),
            "truth_squares": step * (2 * self.support[truth] + step),
            "predicted_squares": step * (2 * self.predicted[answer] + step),
        }

    def _distance(self, truth: Indexes, answer: Indexes) -> Floats:
        apart = np.where(answer < self.tally.classes, abs(truth - answer), self.tally.classes - 1)
        return apart.astype(np.float64) ** (self.metric.distance_power or 1)

    def _distances_to_answers(self) -> Floats:
        classes, power = self.tally.classes, self.metric.distance_power or 1
        unusable = float(self.predicted[classes:].sum()) * (classes - 1) ** power
        distances = summed_distances(self.predicted[:classes].tolist(), power)
        return np.array([distance + unusable for distance in distances])
