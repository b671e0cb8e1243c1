"""All that the user has handed over and chosen. The page keeps it, as JSON that it never reads.

An option describes either a file (its sheet, its columns, its truth file) or the test (its
criteria, its labels, its title). The first kind is held by the file's `Table`, and goes when the
table goes. The second stays from one file to the next.

A file goes by its key: a number for the drop that brought it, then its path in that drop.
"""

from __future__ import annotations

import json
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from xlconfmat.core.cases.labels import natural_order
from xlconfmat.settings.options import FILE_OPTIONS, OPTIONS, Command, Settings

# These say what to write and where, which the app's own buttons stand for.
TERMINAL_OPTIONS = frozenset({"output", "format", "json", "jobs"})
# These rules on labels say how one file writes them, and could flatter the next.
_CODING_OPTIONS = {"multilabel", "truth_alias", "pred_alias", "empty_class", "empty_is_right"}
# `layout` also says which way a matrix is read.
_ABOUT_A_FILE = FILE_OPTIONS | _CODING_OPTIONS | {"counts", "images", "layout", "corrections"}
# These say how certain files are matched, so they hold for those files and no others.
JOIN_OPTIONS = ("by_position", "common_cases", "other_id")
# What a sample was drawn from, and what the names of a campaign's files say.
_ABOUT_ITS_ORIGIN = {"population", "order", "date_order", "names"}


@dataclass(frozen=True)
class Description:
    """Options, as a settings file holds them, and the keys of the files that they name."""

    options: dict[str, Any] = field(default_factory=dict)
    attached: dict[str, list[str]] = field(default_factory=dict)

    def changed(self, changes: Mapping[str, object]) -> Description:
        """An option that is emptied, or set to its default, is forgotten, and so are its files."""
        options = {}
        for name, value in {**self.options, **changes}.items():
            if value not in (None, "", [], {}, (), OPTIONS[name].default):
                options[name] = _as_json(name, value)
        attached = {name: keys for name, keys in self.attached.items() if name in options}
        return Description(options, attached)

    def attaching(self, option: str, name: str, keys: list[str]) -> Description:
        return Description({**self.options, option: name}, {**self.attached, option: keys})


@dataclass(frozen=True)
class Table:
    """A file of the model's answers, or what was typed in place of one."""

    key: str
    # Its path in the command. It differs from that of the key once the table is renamed.
    name: str
    # When it was last changed, in seconds; 0 if that is not known.
    date: float = 0
    description: Description = field(default_factory=Description)
    # The form in which counts or a matrix were typed.
    typed: dict[str, str] | None = None

    @property
    def is_counts(self) -> bool:
        return "counts" in self.description.options


# What the user typed or picked in a form, by the name of each field.
Form = Mapping[str, str]
# By a case's id: its truth, and the reason for it.
Decisions = dict[str, list[str]]


@dataclass(frozen=True)
class Decided:
    """A review's decisions. They apply while their file, `key`, is the test's corrections."""

    key: str
    lang: str
    decisions: Decisions


@dataclass(frozen=True)
class Draw:
    """All that a sample was drawn from: the key and the name of its log, and the options."""

    key: str
    name: str
    size: int
    seed: int
    options: dict[str, Any]


@dataclass(frozen=True)
class Labelled:
    """The truths given to the sample whose table is `key`: one that was dropped, or a `draw`."""

    key: str
    # By the case's number. An empty one takes back a truth that the dropped workbook holds.
    truths: dict[str, str] = field(default_factory=dict)
    draw: Draw | None = None


@dataclass(frozen=True)
class Choices:
    lang: str
    # In a comparison, from the oldest version to the newest.
    tables: list[Table] = field(default_factory=list)
    # Whether several tables are separate tests, rather than versions to compare.
    is_campaign: bool = False
    test: Description = field(default_factory=Description)
    # Tables whose purpose has yet to be asked.
    pending: list[Table] = field(default_factory=list)
    # What settings and photos say of the tables that are pending, or are yet to come.
    awaited: Description = field(default_factory=Description)
    # The keys of the files that exist only in the app, such as pasted cells.
    unfiled: list[str] = field(default_factory=list)
    # The work done case by case. It outlasts its table, so that it can still be saved.
    decided: Decided | None = None
    labelled: Labelled | None = None

    # What is on screen: the panel, the file or the case that it is about, a campaign's page, and
    # the forms.
    panel: str | None = None
    focus: str | None = None
    case: str | None = None
    page: str | None = None
    forms: dict[str, dict[str, str]] = field(default_factory=dict)

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> Choices:
        fields = dict(data)
        for name in ("test", "awaited"):
            fields[name] = Description(**data.get(name, {}))
        for name in ("tables", "pending"):
            fields[name] = [
                Table(**{**table, "description": Description(**table["description"])})
                for table in data.get(name, ())
            ]
        if decided := data.get("decided"):
            fields["decided"] = Decided(**decided)
        if labelled := data.get("labelled"):
            draw = labelled["draw"] and Draw(**labelled["draw"])
            fields["labelled"] = Labelled(**{**labelled, "draw": draw})
        return Choices(**fields)

    @property
    def work(self) -> Choices:
        """Without what is only on screen. A change to this is a step that can be undone."""
        return replace(self, panel=None, focus=None, case=None, page=None, forms={})

    @property
    def identity(self) -> str:
        """All that bears on the report."""
        labelled = self.labelled if self.applies_labels else None
        return json.dumps([self.lang, self.mode, self.tables, self.test, labelled], default=vars)

    @property
    def applies_decisions(self) -> bool:
        return self.decided is not None and self.attached.get("corrections") == [self.decided.key]

    @property
    def applies_labels(self) -> bool:
        return self.labelled is not None and self.table(self.labelled.key) is not None

    @property
    def has_rows(self) -> bool:
        """Whether the tables list cases, as counts and matrices do not."""
        return bool(self.tables) and not self.tables[0].typed and "matrix" not in self.options

    @property
    def can_be_reviewed(self) -> bool:
        return self.has_rows and self.mode != "batch"

    @property
    def has_several_models(self) -> bool:
        """As files, or as the values of one column."""
        return len(self.tables) > 1 or "split" in self.reading.options

    @property
    def mode(self) -> Command:
        if self.has_several_models:
            return "batch" if self.is_campaign else "compare"
        return "compare" if len(self.reading.options.get("pred", ())) > 1 else "report"

    @property
    def reading(self) -> Description:
        """How the tables are read. A command reads all its files in the same way."""
        if not self.tables:
            return self.awaited
        options: dict[str, Any] = {}
        attached: dict[str, list[str]] = {}
        for table in self.tables:
            options = table.description.options | options
            attached = table.description.attached | attached
        return Description(options, attached)

    @property
    def options(self) -> dict[str, Any]:
        return self.reading.options | self.test.options

    @property
    def attached(self) -> dict[str, list[str]]:
        return self.reading.attached | self.test.attached

    @property
    def truth_file(self) -> str | None:
        return next(iter(self.attached.get("truth_file", ())), None)

    @property
    def is_a_join(self) -> bool:
        """Whether rows of several files are matched with one another."""
        return bool(self.truth_file) or (self.mode == "compare" and len(self.tables) > 1)

    @property
    def names(self) -> dict[str, str]:
        """The name of each table by its key, with the truth file last."""
        names = {table.key: table.name for table in self.tables}
        if self.truth_file:
            names[self.truth_file] = self.options["truth_file"]
        return names

    @property
    def focused(self) -> str:
        return self.focus if self.focus and self.focus in self.names else self.tables[0].key

    @property
    def ordered_tables(self) -> list[Table]:
        """As the command takes them. A campaign's go by name or by date, whenever each was
        dropped: it would take any other order for the user's own, and question nothing.
        """
        if self.mode != "batch":
            return self.tables
        uses = Counter(file_name(table.name) for table in self.tables)

        def place(table: Table) -> tuple[object, ...]:
            name = file_name(table.name)
            return natural_order(name if uses[name] == 1 else table.name)

        by_name = sorted(self.tables, key=place)
        if self.options.get("order") == "date":
            return sorted(by_name, key=lambda table: table.date or math.inf)
        return by_name

    def tables_as_run(self, files: Sequence[str]) -> list[Table]:
        """In the order of a campaign's `files`, each of which is the end of a table's name."""

        def place(table: Table) -> int:
            places = (at for at, file in enumerate(files) if f"/{table.name}".endswith(f"/{file}"))
            return max(places, default=len(files))

        return sorted(self.ordered_tables, key=place)

    def table(self, key: str) -> Table | None:
        return next((table for table in self.tables if table.key == key), None)

    def with_options(self, changes: Mapping[str, object], about: str | None = None) -> Choices:
        """`about` is the key of the version that they are said of; by default, it is every table.

        Since the tables are read in the same way, another one that had its own value takes the
        new one too. Only the column of predictions can differ between versions.
        """
        of_file, of_test = {}, {}
        for name, value in changes.items():
            if describes_file(name):
                of_file[name] = value
            elif name not in TERMINAL_OPTIONS:
                of_test[name] = value
        choices = replace(self, test=self.test.changed(of_test))
        if not self.tables:
            return replace(choices, awaited=self.awaited.changed(of_file))
        is_for_all = self.mode != "compare" or about is None or self.table(about) is None
        tables = []
        for table in self.tables:
            own = of_file
            if not is_for_all and table.key != about:
                held = table.description.options.keys() - {"pred"}
                own = {name: value for name, value in of_file.items() if name in held}
            tables.append(replace(table, description=table.description.changed(own)))
        return replace(choices, tables=tables)

    def without(self, names: Iterable[str]) -> Choices:
        return self.with_options(dict.fromkeys(names))

    def attaching(self, option: str, name: str, keys: list[str]) -> Choices:
        """Give an option its file, or the files of its folder."""
        if not describes_file(option):
            return replace(self, test=self.test.attaching(option, name, keys))
        if not self.tables:
            return replace(self, awaited=self.awaited.attaching(option, name, keys))
        tables = [
            replace(table, description=table.description.attaching(option, name, keys))
            for table in self.tables
        ]
        return replace(self, tables=tables)

    def with_tables(self, tables: Sequence[Table]) -> Choices:
        """The user vouched for the files that were there, so any doubt is raised anew."""
        outdated = [*JOIN_OPTIONS, "assume", "failed_rows"]
        if "other_id" in self.options:
            # It may be the name that another file gives to its ids.
            outdated.append("id")
        panel = None if self.panel in ("review", "sample") else self.panel
        forms = {name: form for name, form in self.forms.items() if name != "reasons"}
        shown = replace(self, panel=panel, case=None, page=None, forms=forms)
        return replace(shown, tables=list(tables)).without(outdated)

    def without_files(self, keys: Collection[str]) -> Choices:
        """With these files goes all that was said of them, and any sample drawn from them."""
        if self.labelled and self.labelled.draw and self.labelled.draw.key in keys:
            keys = [*keys, self.labelled.key]
        choices = replace(self, pending=[one for one in self.pending if one.key not in keys])
        if self.truth_file in keys:
            choices = choices.without(["truth", "id", *JOIN_OPTIONS])
        choices = choices.without(
            name for name, held in self.attached.items() if any(key in keys for key in held)
        )
        kept = [table for table in choices.tables if table.key not in keys]
        return choices if kept == choices.tables else choices.with_tables(kept)


def describes_file(option: str) -> bool:
    return option in _ABOUT_A_FILE or option in _ABOUT_ITS_ORIGIN


def file_name(path: str) -> str:
    return PurePosixPath(path).name


def dropped_path(key: str) -> str:
    """The key 3/May/results.csv gives May/results.csv."""
    return key.partition("/")[2]


def _as_json(name: str, value: Any) -> Any:
    """In one shape, which JSON gives back unchanged."""
    if OPTIONS[name].metadata["shown"] == "alias":
        is_typed = isinstance(value, str) or (
            isinstance(value, list | tuple) and isinstance(value[0], str)
        )
        return dict(getattr(Settings().updated({name: value}), name) if is_typed else value)
    if OPTIONS[name].metadata["kind"] == "texts" and isinstance(value, str):
        return [value]
    if OPTIONS[name].metadata["shown"] == "condition":
        return [item if isinstance(item, str) else "=".join(item) for item in value]
    return list(value) if isinstance(value, tuple) else value
