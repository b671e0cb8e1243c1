"""Numbers as people type them: 0,9 or 0.9 or 90 %."""

import re
from decimal import Decimal

from xlconfmat.core.messages import InputError, Label, Message

_TYPED = re.compile(
    r"([-+]?(?:[0-9]{1,15}(?:[.,][0-9]+)?|[.,][0-9]+)(?:e-?[0-9]{1,2})?)\s*(%|pts?|points?|pp)?",
    re.I,
)


def read_number(typed: object, name: str) -> float:
    """Any number. `name` is the option or the criterion, for the error."""
    number, in_percent = _split(typed, name)
    return float(number / 100 if in_percent else number)


def read_rate(typed: object, name: str, lowest: float = 0) -> float:
    """A rate up to 100 %. A bare 90 or 1 could be meant either way, so it is refused."""
    number, in_percent = _split(typed, name)
    if (
        not in_percent
        and abs(number) >= 1
        and not (abs(number) == 1 and number.as_tuple().exponent)
    ):
        key = "criteria.bare_one" if abs(number) == 1 else "criteria.bare_rate"
        raise InputError(Message(key, name=Label(name), number=str(number)))
    rate = float(number / 100 if in_percent else number)
    if not lowest <= rate <= 1:
        raise InputError(Message("criteria.rate_out_of_range", name=Label(name), typed=str(typed)))
    return rate


def read_share(typed: object, name: str) -> float:
    """A rate strictly between 0 and 100 %."""
    rate = read_rate(typed, name)
    if not 1e-9 <= rate <= 1 - 1e-9:
        raise InputError(Message("criteria.share_out_of_range", name=Label(name)))
    return rate


def read_count(typed: object, name: str, signed: bool = False) -> int:
    text = re.sub(r"\s", "", str(typed))
    if not re.fullmatch(r"[-+]?[0-9]{1,15}" if signed else r"[0-9]{1,15}", text):
        raise InputError(Message("criteria.not_a_count", name=Label(name), typed=Label(str(typed))))
    return int(text)


def _split(typed: object, name: str) -> tuple[Decimal, bool]:
    match = _TYPED.fullmatch(str(typed).strip().replace("−", "-"))
    if match is None:
        raise InputError(
            Message("criteria.not_a_number", name=Label(name), typed=Label(str(typed)))
        )
    return Decimal(match[1].replace(",", ".")), bool(match[2])
