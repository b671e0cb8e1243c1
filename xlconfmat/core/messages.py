"""Things to say, as a code and typed parameters. `xlconfmat.text` puts them into words."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import TypeAlias, cast


@dataclass(frozen=True)
class Label:
    """A user's label or column name: quoted in a sentence, bare in a table."""

    text: str


class Quotation(Label):
    """A user's remark, which is only of use if it can be read to its end."""


@dataclass(frozen=True)
class Rate:
    """A share from 0 to 1, shown as a percentage. An exact one, like a target, is not rounded."""

    value: float
    exact: bool = False


@dataclass(frozen=True)
class Number:
    """A coefficient or a score, shown with three decimals unless it is exact."""

    value: float
    exact: bool = False


@dataclass(frozen=True)
class Change:
    """A signed difference: in percentage points between rates, else a number or an int count."""

    value: float
    points: bool = True
    signed: bool = True
    exact: bool = False


@dataclass(frozen=True)
class PValue:
    value: float


@dataclass(frozen=True)
class Listing:
    """Items joined as "a, b and c". Those past `limit` are counted instead of shown."""

    items: tuple[Value, ...]
    limit: int = 8


@dataclass(frozen=True)
class Option:
    """A setting to change, by its Python name. A terminal shows it as a flag."""

    name: str
    value: str | None = None


class Message:
    """A sentence or a name. `key` is "topic.name" in the catalogs; `count` picks the plural."""

    __slots__ = ("key", "params")

    def __init__(self, key: str, /, **params: Value) -> None:
        self.key = key
        self.params = params

    @property
    def code(self) -> str:
        """The stable name that JSON results and errors carry."""
        return self.key.rpartition(".")[2]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and (self.key, self.params) == (other.key, other.params)

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"Message({self.key!r}, {self.params!r})"


class LeftOut(Message):
    """A note on `count` rows of a file that are no cases. They are in the account of its rows."""

    __slots__ = ()


class Sequel(Message):
    """A message and one more after it, under the first one's code."""

    __slots__ = ()

    def __init__(self, first: Message, second: Message) -> None:
        super().__init__("common.sequel", first=first, second=second)

    @property
    def code(self) -> str:
        return cast(Message, self.params["first"]).code


# A str is shown as it is, an int is a count, and None is "undefined".
Value: TypeAlias = (
    str | int | date | Label | Rate | Number | Change | PValue | Listing | Option | Message | None
)


class InputError(ValueError):
    """Something that the user can put right. `code` names the cause."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message

    @property
    def code(self) -> str:
        return self.message.code


def cut_short(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def listed(texts: Iterable[str], limit: int = 8) -> Listing:
    """A listing of labels."""
    return Listing(tuple(map(Label, texts)), limit)


def some_of(first: Iterable[str], total: int) -> Listing:
    """The first twenty of `total` labels, and how many more there are."""
    items: list[Value] = [*map(Label, islice(first, 20))]
    if total > len(items):
        items.append(Message("common.more", count=total - len(items)))
    return Listing(tuple(items), len(items))
