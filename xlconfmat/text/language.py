"""A language: its catalogs, and the wording of messages and values in it."""

from __future__ import annotations

import locale
import os
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from xlconfmat.core.messages import (
    Change,
    InputError,
    Label,
    Listing,
    Message,
    Option,
    Quotation,
    Value,
    listed,
)
from xlconfmat.core.questions import Question
from xlconfmat.text.abbreviations import MAX_QUOTED_LENGTH, abbreviations, shorten

_LOCALES = files("xlconfmat_templates") / "locales"
LANGUAGES = tuple(sorted(folder.name for folder in _LOCALES.iterdir() if folder.is_dir()))
DEFAULT_LANGUAGE = "en"

# Catalogs are typed with plain spaces; those that French typography never breaks are set here.
_UNBREAKABLE = re.compile(r" (?=[:;?!%»](?:\s|$|[.,)]))| (?=»)|(?<=«) ")
_ABOUT_FLAGS = re.compile(r"\[\[(.*?)\]\](?!\])", re.S)
_LONGEST_QUOTATION = 400
_BARE = re.compile(r"\w[\w=.-]{0,60}")
# What cmd, PowerShell and a POSIX shell all leave alone between double quotes.
_SAFE_IN_QUOTES = re.compile(r"[\w .,;:<>=+*?/#(){}'’-]{1,2000}")


@dataclass(frozen=True)
class Language:
    """Call it with a key and parameters, or pass any value to `say`."""

    code: str
    # Whether the reader has a terminal. If not, a catalog's words between [[ ]] are left out.
    flags: bool = True
    # The labels that must still read differently from one another once they are shortened.
    labels: tuple[str, ...] = field(default=(), compare=False, repr=False)
    _short: dict[int, dict[str, str]] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )

    def __post_init__(self) -> None:
        if self.code not in LANGUAGES:
            raise InputError(
                Message("errors.unknown_language", name=Label(self.code), known=listed(LANGUAGES))
            )

    def __call__(self, key: str, /, **params: Value) -> str:
        said = {name: self.say(value) for name, value in params.items()}
        count = params.get("count")
        plural = round(count) if isinstance(count, int | float) else 0
        return self.template(key, plural).format_map(said).strip()

    def template(self, key: str, count: int = 0) -> str:
        """The catalog's text, with its {fields} still in it."""
        entry = self.entry(key)
        if isinstance(entry, Mapping):
            from xlconfmat.text.formats import plural_form

            entry = entry.get(plural_form(count, self.code), entry["other"])
        return _UNBREAKABLE.sub("\u00a0", _ABOUT_FLAGS.sub(r"\1" if self.flags else "", entry))

    def entry(self, key: str) -> Any:
        """The raw text, list or table at "topic.name", from locales/<language>/<topic>.toml."""
        topic, *path = key.split(".")
        entry = _catalog(self.code, topic)
        for name in path:
            entry = entry[name]
        return entry

    def say(self, value: Value) -> str:
        """A value as it reads in a sentence."""
        match value:
            case str():
                return value
            case Message():
                return self(value.key, **value.params)
            case Quotation(text):
                return self("common.quoted", text=self.short(text, _LONGEST_QUOTATION))
            case Label(text):
                return self("common.quoted", text=self.short(text))
            case Option():
                return _typed(value)
            case float():
                # Not every console has the sign for "about".
                about = "~" if self.flags else "≈"
                return about + self.say(round(value))
            case None:
                return self("common.undefined")
        # Babel is imported late: Excel loads the functions' help text without it.
        from xlconfmat.text import formats

        if isinstance(value, Listing):
            said = [self.say(item) for item in value.items[: value.limit]]
            if len(value.items) > value.limit:
                said.append(self("common.more", count=len(value.items) - value.limit))
            return formats.joined(said, self.code)
        text = formats.formatted(value, self.code)
        in_points = isinstance(value, Change) and value.points
        return self("common.points", number=text) if in_points else text

    def cell(self, value: Value) -> str:
        """A value as it reads in a table, where a label stands whole and without quotes."""
        return value.text if isinstance(value, Label) else self.say(value)

    def name(self, value: Value, length: int = MAX_QUOTED_LENGTH) -> str:
        """A value as it reads in a heading, where a label has little room."""
        return self.short(value.text, length) if isinstance(value, Label) else self.say(value)

    def short(self, label: str, length: int = MAX_QUOTED_LENGTH) -> str:
        if length not in self._short:
            self._short[length] = abbreviations(self.labels, length)
        return self._short[length].get(label) or shorten(label, length)

    def explain(self, error: InputError) -> str:
        """An error's sentence; for a question, also its rows and the flags of each reading."""
        lines = [self.say(error.message)]
        if isinstance(error, Question):
            lines += ["", str(error.excerpt), ""] if error.excerpt else []
            for reading in error.readings:
                options = " ".join(map(self.say, reading.remedy))
                lines.append(self("layout.reading", reading=reading.description, options=options))
            if error.roles:
                options = self.say(Listing(tuple(map(Option, error.roles))))
                lines.append(self("layout.any_column", count=len(error.roles), options=options))
        return "\n".join(lines).strip()

    @contextmanager
    def wording_errors(self) -> Iterator[None]:
        """Give any InputError that passes its sentence, for callers who print it."""
        try:
            yield
        except InputError as error:
            error.args = (self.explain(error),)
            raise


def choose_language(code: str | None = None, flags: bool = True) -> Language:
    """The language asked for; else the system's; else English."""
    if code is None:
        system = _system_locale()[:2].lower()
        return Language(system if system in LANGUAGES else DEFAULT_LANGUAGE, flags)
    with Language(DEFAULT_LANGUAGE).wording_errors():
        return Language(re.split("[-_]", code.strip().lower())[0], flags)


def _system_locale() -> str:
    for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if os.environ.get(variable):
            return os.environ[variable]
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return locale.getlocale()[0] or ""


@cache
def _catalog(code: str, topic: str) -> Any:
    return tomllib.loads((_LOCALES / code / f"{topic}.toml").read_text(encoding="utf-8"))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def is_pastable(text: str) -> bool:
    """Whether every shell takes this for plain text, once it is in double quotes."""
    return bool(_SAFE_IN_QUOTES.fullmatch(text))


def _typed(option: Option) -> str:
    """To paste into any shell. A value that a shell could run gives way to a placeholder."""
    name, value = flag(option.name), option.value
    if value is None:
        return name
    if _BARE.fullmatch(value):
        return f"{name} {value}"
    return f'{name} "{value}"' if is_pastable(value) else f'{name} "…"'
