"""Doubts about an input, as data. One that matters is a question, for a terminal or the app."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from xlconfmat.core.messages import InputError, Message, Option, Value, cut_short

_COLUMNS_ABREAST = 5
_CELL_WIDTH = 24
_ABOUT_SOME_ROWS = ("ordinary=", "complete")
_FINGERPRINT = re.compile(r"#[0-9a-f]{6}$")


@dataclass(frozen=True)
class Reading:
    """One way to read the input. `options` settle it, as `Settings.answered` takes them."""

    description: Message
    options: Mapping[str, str | bool | tuple[str, ...]]

    @property
    def remedy(self) -> Iterator[Option]:
        for name, value in self.options.items():
            if isinstance(value, bool):
                yield Option(name if value else f"no_{name}")
            else:
                items = [value] if isinstance(value, str) else value
                yield from (Option(name, item) for item in items)


@dataclass(frozen=True)
class Excerpt:
    """The users' own cells: a letter and a name for each column, and a few rows by number."""

    letters: Sequence[str]
    titles: Sequence[str]
    rows: Mapping[int, Sequence[str]]

    def __str__(self) -> str:
        """In aligned columns; those of a wide table go on underneath."""
        numbers = _aligned(["", "", *map(str, self.rows)])
        cells = zip(self.letters, self.titles, *self.rows.values(), strict=True)
        columns = list(map(_aligned, cells))
        return "\n\n".join(
            "\n".join(
                "  ".join(["", *row]).rstrip()
                for row in zip(numbers, *columns[first : first + _COLUMNS_ABREAST], strict=True)
            )
            for first in range(0, len(columns), _COLUMNS_ABREAST)
        )


@dataclass(frozen=True)
class Doubt:
    """A reading that was preferred, and the rivals that the input gives evidence for.

    With no rival, no option can read the input otherwise: the user can only vouch for it.
    Faint evidence is common in sound files too. It is only looked into under an acceptance, and
    only asked if a rival would take that away.
    """

    message: Message
    assumed: Reading
    rivals: tuple[Reading, ...]
    excerpt: Excerpt | None = None
    is_faint: bool = False

    @property
    def assumption(self) -> object:
        """What --assume takes to settle it, unless other options do."""
        return self.assumed.options.get("assume")

    def is_settled_by(self, assumptions: Collection[str]) -> bool:
        """Without its file's fingerprint, a statement stands for every file."""
        name = str(self.assumption)
        names = {name, _FINGERPRINT.sub("", name)}
        return self.assumption is not None and not names.isdisjoint(assumptions)

    def about(self, fingerprint: str) -> "Doubt":
        """What is said of some rows must not cover the next file's, through saved settings."""
        if not str(self.assumption).startswith(_ABOUT_SOME_ROWS):
            return self
        options = {"assume": f"{self.assumption}#{fingerprint[:6]}"}
        return replace(self, assumed=replace(self.assumed, options=options))


def assuming(key: str, assumption: str, /, **params: Value) -> Reading:
    """The usual reading, where no other option says it."""
    return Reading(Message(key, **params), {"assume": assumption})


class Question(InputError):
    """`message` is the doubt alone. Any column of the excerpt may also be given to `roles`."""

    def __init__(
        self,
        message: Message,
        readings: Sequence[Reading] = (),
        excerpt: Excerpt | None = None,
        roles: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.readings, self.excerpt, self.roles = tuple(readings), excerpt, tuple(roles)


def _aligned(texts: Sequence[str]) -> list[str]:
    """Short, of one width, and with no control character that could drive a terminal."""
    short = (cut_short(text, _CELL_WIDTH) for text in texts)
    safe = ["".join(sign if sign.isprintable() else " " for sign in text) for text in short]
    return [text.ljust(max(map(len, safe))) for text in safe]
