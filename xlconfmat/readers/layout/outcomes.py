"""How some rows went, against how the others did."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from math import sqrt
from typing import Any, NamedTuple, TypeAlias

# How many standard errors a part's successes must be from the rest's, for chance to be ruled out.
_CLEAR_GAP = 3
_MANY_PARTS = 12
_FAR_FEWER = 2
# Where this many mistakes are expected, chance gives none once in 400 times.
_HARDLY_EVER_NONE = 6


class Outcome(NamedTuple):
    truth: str | None
    answer: str | None
    went_well: bool


Outcomes: TypeAlias = Counter[Outcome]


def outcomes_by(
    parts: Sequence[Any], outcomes: Sequence[Outcome], wanted: Iterable[Hashable]
) -> dict[Hashable, Outcomes]:
    """Those of each wanted part. `parts` gives each row's."""
    found: dict[Hashable, Outcomes] = {part: Counter() for part in wanted}
    for (part, outcome), count in (
        Counter(zip(parts, outcomes, strict=True)).items() if found else ()
    ):
        if part in found:
            found[part][outcome] = count
    return found


def share_right(outcomes: Outcomes) -> float:
    """Among the rows that have a truth."""
    judged = Counter({one: count for one, count in outcomes.items() if one.truth})
    return _successes(judged) / (judged.total() or 1)


def differ_clearly(parts: Collection[Outcomes]) -> bool:
    """Whether some part goes well far more or less often than the others."""
    total = sum(part.total() for part in parts)
    share = sum(map(_successes, parts)) / (total or 1)
    # Among many parts, one strays further by chance.
    gap = _CLEAR_GAP + (len(parts) > _MANY_PARTS)
    for part in filter(None, parts):
        size = part.total()
        # The spread of a hypergeometric count, with half a case for continuity.
        error = sqrt(share * (1 - share) * size * (1 - size / total))
        if abs(_successes(part) - share * size) > gap * error + 0.5:
            return True
    return False


def fare_differently(parts: Sequence[Any], outcomes: Sequence[Outcome]) -> bool:
    """`differ_clearly`, from each row's part."""
    return differ_clearly(outcomes_by(parts, outcomes, set(parts)).values())


def fares_far_better(own: Outcomes, others: Outcomes) -> bool:
    """Whether some rows have at most half of the mistakes that the others would let one expect."""
    own, others = _answered(own), _answered(others)
    made, expected = own.total() - _successes(own), expected_mistakes(own, others)
    is_flawless = made == 0 and expected > _HARDLY_EVER_NONE
    return is_flawless or (_FAR_FEWER * made < expected and differ_clearly([own, others]))


def expected_mistakes(own: Outcomes, others: Outcomes) -> float:
    """Class by class, since some rows may only hold the classes that are easy."""
    sizes: Counter[str | None] = Counter()
    mistakes: Counter[str | None] = Counter()
    for outcome, count in _answered(others).items():
        sizes[outcome.truth] += count
        mistakes[outcome.truth] += count * (not outcome.went_well)
    rates = {truth: mistakes[truth] / (size + 1) for truth, size in sizes.items()}
    return sum(count * rates.get(one.truth, 0) for one, count in _answered(own).items())


def _answered(outcomes: Outcomes) -> Outcomes:
    """Rows with no answer already count against the model, whatever sets them apart."""
    return Counter({one: count for one, count in outcomes.items() if one.truth and one.answer})


def _successes(outcomes: Outcomes) -> int:
    return sum(count for outcome, count in outcomes.items() if outcome.went_well)
