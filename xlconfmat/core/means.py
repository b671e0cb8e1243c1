"""The evidence on a figure that is a mean over the cases, as a loss or an AUC is."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from xlconfmat.core.uncertainty import Approximate, Evidence, Tail

Floats: TypeAlias = NDArray[np.float64]
Indexes: TypeAlias = NDArray[np.intp]


def weighted_sum(weights: Floats, values: Floats) -> float:
    # Unlike @, this starts no threads, and adds up in the same order on every machine.
    return float(np.einsum("i,i", weights, values))


def mean_evidence(
    mean: float,
    limits: tuple[float, float],
    pulls: Floats,
    weights: Floats,
    extremes: tuple[float, float],
) -> Evidence:
    """`pulls` is each case's distance from the mean; `extremes` the furthest that one could be."""
    cases, sums, weighted = float(weights.sum()), [], weights.copy()
    for _ in range(3):
        weighted *= pulls
        sums.append(float(weighted.sum()))

    def tail(side: int, scale: float) -> Tail:
        extreme, total = extremes[side > 0], cases * scale + 1
        moments = [(each * scale + extreme**power) / total for power, each in enumerate(sums, 1)]
        return Tail.reweighted(mean + moments[0], total, *moments)

    return Approximate(mean, limits, tail)
