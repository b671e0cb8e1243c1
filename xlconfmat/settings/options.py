"""Every option, declared once: for the command line, a settings file and the Python API."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal

from xlconfmat.core.cases.near_names import did_you_mean
from xlconfmat.core.messages import InputError, Label, Message
from xlconfmat.settings.values import items_of, read_value

Kind = Literal["text", "path", "texts", "list", "flag"]
Command = Literal["report", "compare", "batch"]
GROUPS = ("input", "labels", "answers", "decision", "scores", "versions", "output")
FORMATS = ("xlsx", "html", "docx", "json", "junit")
# In "card=100,refund=40": what ends the size before, then a stratum's name.
_STRATUM = re.compile(r"(^|=[^,;]*[,;] *)([^=]+)(?==)")
# The values that stand for the text of a cell, and so may quote a case.
_CELLS = ("label", "form", "pattern")
_ONE_MODEL: tuple[Command, ...] = ("report", "batch")


def _option(
    group: str,
    kind: Kind = "text",
    shown: str = "",
    choices: tuple[str, ...] = (),
    default: object = None,
    commands: tuple[Command, ...] = ("report", "compare", "batch"),
) -> Any:
    """A "texts" option can be repeated; a "list" can also be written a,b,c.

    `shown` stands for the value in the help, and `commands` are those that take the option.
    """
    metadata = {
        "group": group,
        "kind": kind,
        "shown": shown or "|".join(choices),
        "choices": choices,
        "commands": commands,
    }
    return field(default=() if kind in ("texts", "list") else default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    """Values as the user typed them. Each field is the flag of that name, with - for _."""

    truth: str | None = _option("input", shown="column")
    pred: tuple[str, ...] = _option("input", "texts", "column")
    id: str | None = _option("input", shown="column")
    count: str | None = _option("input", shown="column")
    by: tuple[str, ...] = _option("input", "texts", "column")
    cross: bool = _option("input", "flag", default=False)
    show: tuple[str, ...] = _option("input", "texts", "column")
    image: str | None = _option("input", shown="column")
    truth_from_folder: bool = _option("input", "flag", default=False)
    accept: str | None = _option("input", shown="column")
    cluster: str | None = _option("input", shown="column")
    strata: str | None = _option("input", shown="column")
    population: str | None = _option("input", shown="a=276,b=19724")
    sampling_weight: str | None = _option("input", shown="column")
    labeller: tuple[str, ...] = _option("input", "texts", "column")
    corrected: str | None = _option("input", shown="column")
    reason: str | None = _option("input", shown="column")
    passed: str | None = _option("input", shown="column")
    where: tuple[tuple[str, str], ...] = _option("input", "texts", "condition")
    failed_if: tuple[tuple[str, str], ...] = _option("input", "texts", "condition")
    failed_rows: tuple[str, ...] = _option("input", "texts", "5,10-12", commands=("report",))
    split: str | None = _option("input", shown="column", commands=("compare", "batch"))
    reference: str | None = _option("input", shown="name", commands=("compare",))
    period: str | None = _option("input", shown="column", commands=("batch",))
    fill_down: tuple[str, ...] = _option("input", "texts", "column")
    hidden_rows: bool | None = _option("input", "flag")
    footer_rows: str | None = _option("input", shown="number")
    assume: tuple[str, ...] = _option("input", "texts", "assumption")
    sheet: str | None = _option("input", shown="name")
    stack: tuple[str, ...] = _option("input", "texts", "name")
    block: tuple[str, ...] = _option("input", "texts", "A:C")
    runs: tuple[str, ...] = _option("input", "texts", "column")
    separator: str | None = _option("input", shown="character")
    quotes: bool | None = _option("input", "flag")
    encoding: str | None = _option("input", shown="name")
    header: bool | None = _option("input", "flag")
    truth_file: Path | None = _option("input", "path", "file")
    other_id: tuple[str, ...] = _option("input", "texts", "column")
    by_position: bool = _option("input", "flag", default=False)
    common_cases: bool = _option("input", "flag", default=False, commands=("compare",))
    matrix: bool = _option("input", "flag", default=False, commands=_ONE_MODEL)
    counts: str | None = _option("input", shown="tp=,fp=,fn=,tn=", commands=("report",))

    positive: str | None = _option("labels", shown="label")
    classes: tuple[str, ...] = _option("labels", "list", "a,b,c")
    alias: tuple[tuple[str, str], ...] = _option("labels", "texts", "alias")
    truth_alias: tuple[tuple[str, str], ...] = _option("labels", "texts", "alias")
    pred_alias: tuple[tuple[str, str], ...] = _option("labels", "texts", "alias")
    empty_class: str | None = _option("labels", shown="label")
    empty_is_right: bool = _option("labels", "flag", default=False)
    corrections: Path | None = _option("labels", "path", "file")
    case_sensitive: bool = _option("labels", "flag", default=False)
    ignore: tuple[str, ...] = _option("labels", "texts", "label")
    multilabel: bool | None = _option("labels", "flag")

    extract: bool = _option("answers", "flag", default=False)
    extract_pattern: str | None = _option("answers", shown="pattern")
    form: tuple[str, ...] = _option("answers", "texts", "form")
    not_form: tuple[str, ...] = _option("answers", "texts", "form")
    mentions: bool | None = _option("answers", "flag")
    abstain: tuple[str, ...] = _option("answers", "texts", "label")
    abstain_below: str | None = _option("answers", shown="rate")
    skip_unanswered: bool = _option("answers", "flag", default=False)

    require: tuple[str, ...] = _option("decision", "texts", "criterion")
    require_per_group: tuple[str, ...] = _option("decision", "texts", "criterion")
    rule: Literal["proven", "observed"] = _option(
        "decision", choices=("proven", "observed"), default="proven"
    )
    confidence: str = _option("decision", shown="rate", default="95%")
    prevalence: str | None = _option("decision", shown="rate")

    score: tuple[str, ...] = _option("scores", "texts", "column")
    threshold: str | None = _option("scores", shown="number", commands=_ONE_MODEL)
    recall_target: str | None = _option("scores", shown="rate", commands=_ONE_MODEL)
    cost: str | None = _option("scores", shown="fp=1,fn=10", commands=_ONE_MODEL)

    against: Literal["first", "previous"] = _option(
        "versions", choices=("first", "previous"), default="first", commands=("compare",)
    )
    order: Literal["name", "date", "new-year"] | None = _option(
        "versions", choices=("name", "date", "new-year"), commands=("batch",)
    )
    names: str | None = _option("versions", shown="{period}_{model}", commands=("batch",))
    date_order: Literal["day-month", "month-day", "year-first"] | None = _option(
        "versions", choices=("day-month", "month-day", "year-first"), commands=("batch",)
    )
    verdict: Literal["all", "last"] = _option(
        "versions", choices=("all", "last"), default="all", commands=("batch",)
    )

    output: Path | None = _option("output", "path", "folder")
    format: tuple[str, ...] = _option("output", "list", ",".join(FORMATS), FORMATS)
    json: bool = _option("output", "flag", default=False)
    lang: str | None = _option("output", shown="en|fr")
    layout: Literal["truth-columns", "truth-rows"] | None = _option(
        "output", choices=("truth-columns", "truth-rows")
    )
    cases: bool = _option("output", "flag", default=True)
    images: Path | None = _option("output", "path", "folder")
    title: str | None = _option("output", shown="text")
    logo: Path | None = _option("output", "path", "file")
    templates: Path | None = _option("output", "path", "folder")
    model: str | None = _option("output", shown="name")
    test_set: str | None = _option("output", shown="name")
    tester: str | None = _option("output", shown="name")
    jobs: str | None = _option("output", shown="number", commands=("batch",))

    # The names of the options that were set, even to their default.
    chosen: frozenset[str] = field(default=frozenset(), compare=False, repr=False)

    @property
    def extracts(self) -> bool:
        """Whether wordy answers are read by their form, which any choice about forms implies."""
        return bool(self.extract or self.form or self.not_form or self.mentions)

    def updated(self, options: Mapping[str, object], folder: Path | None = None) -> Settings:
        """With `options` laid over these. None is no value; paths start from `folder`."""
        changes: dict[str, Any] = {}
        for key, value in _with_labellers(options).items():
            name = key.replace("-", "_")
            if name.startswith("no_") and name[3:] in OPTIONS and isinstance(value, bool):
                name, value = name[3:], not value
            if name not in OPTIONS:
                raise _unknown_option(key)
            if value is not None:
                changes[name] = read_value(OPTIONS[name], value, folder or Path())
        return replace(self, **changes, chosen=self.chosen.union(changes))

    def over(self, stored: Mapping[str, object]) -> Settings:
        """With the options that a report workbook brings back, where the user set none.

        The user's criteria replace all the stored ones, and the rule that went with them.
        """
        taken = self.chosen
        if self.require or self.require_per_group:
            taken |= {"require", "require_per_group", "rule"}
        return self.updated({name: value for name, value in stored.items() if name not in taken})

    def answered(self, options: Mapping[str, object]) -> Settings:
        """With a reading's options, as if their flags were added to the command line."""
        added = Settings().updated(options)
        changes: dict[str, Any] = {name: getattr(added, name) for name in options}
        for name in changes:
            if OPTIONS[name].metadata["kind"] == "texts":
                changes[name] = tuple(dict.fromkeys((*getattr(self, name), *changes[name])))
        return replace(self, **changes, chosen=self.chosen.union(changes))

    def on_record(self, shown: Callable[[str], str] = str) -> Iterator[tuple[str, str]]:
        """Each flag that was set and that bears on a figure, with its value as typed.

        A value that stands for a cell of the user's goes through `shown`.
        """
        for name, option in OPTIONS.items():
            value, flag = getattr(self, name), name.replace("_", "-")
            if value == option.default or (
                option.metadata["group"] == "output" and name != "layout"
            ):
                continue
            if isinstance(value, bool):
                yield f"--{flag}" if value else f"--no-{flag}", ""
            elif option.metadata["kind"] == "list":
                yield f"--{flag}", (";" if "," in "".join(value) else ",").join(value)
            elif option.metadata["shown"] == "alias":
                yield from ((f"--{flag}", "=".join(map(shown, pair))) for pair in value)
            elif option.metadata["shown"] == "condition":
                yield from ((f"--{flag}", f"{column}={shown(text)}") for column, text in value)
            elif name == "population":
                yield f"--{flag}", _STRATUM.sub(lambda found: found[1] + shown(found[2]), value)
            elif isinstance(value, Path):
                yield f"--{flag}", value.name
            else:
                items = value if isinstance(value, tuple) else (value,)
                is_cell = option.metadata["shown"] in _CELLS
                yield from ((f"--{flag}", shown(item) if is_cell else item) for item in items)


OPTIONS = {option.name: option for option in fields(Settings) if option.metadata}
# These say where the cases are in a file. The other options describe the test.
FILE_OPTIONS = frozenset(
    {name for name, option in OPTIONS.items() if option.metadata["group"] == "input"}
    - {"counts", "population", "cross"}
    | {"score"}
)
# These describe cases that already have their truth, or a design of the user's own.
NOT_FOR_A_LOG = (
    *("count", "counts", "matrix", "truth_file", "truth_from_folder", "passed", "multilabel"),
    *("strata", "population", "sampling_weight", "corrections", "failed_if", "failed_rows"),
    *("labeller", "corrected", "reason"),
)
_ANSWERS = ("assume", "failed_if", "failed_rows")


def options_of(command: Command) -> list[str]:
    """The names of the options that a command takes."""
    return [name for name, option in OPTIONS.items() if command in option.metadata["commands"]]


def load_settings(options: Mapping[str, object]) -> Settings:
    """From options; one of them, `settings`, may name a file that the others override."""
    given = dict(options)
    file = given.pop("settings", None)
    base = Settings() if file is None else _from_file(Path(str(file)))
    settings = base.updated(given)
    # These answer questions, so a new answer must not push out an earlier one.
    answers: dict[str, Any] = {
        name: tuple(dict.fromkeys(getattr(base, name) + getattr(settings, name)))
        for name in _ANSWERS
    }
    return replace(settings, **answers)


def _with_labellers(options: Mapping[str, object]) -> Mapping[str, object]:
    """Several truths are those of several labellers: the first, and the others."""
    truths = options.get("truth")
    if not (isinstance(truths, list | tuple) and truths):
        return options
    others = [*truths[1:], *items_of(options.get("labeller") or ())]
    return {**options, "truth": truths[0], "labeller": list(dict.fromkeys(others))}


def _from_file(path: Path) -> Settings:
    from xlconfmat.readers import read_text

    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        where = Message("settings.at_line", line=line[1]) if line else Message("settings.at_end")
        raise InputError(Message("settings.bad_toml", path=str(path), where=where)) from None
    options: dict[str, object] = {}
    for key, value in table.items():
        # Options may stand under the headings that --help gives them.
        options.update(value if key in GROUPS and isinstance(value, dict) else {key: value})
    try:
        return Settings().updated(options, path.parent)
    except InputError as error:
        raise InputError(
            Message("settings.in_file", path=str(path), problem=error.message)
        ) from None


def _unknown_option(key: str) -> InputError:
    names = [name.replace("_", "-") if "_" not in key else name for name in OPTIONS]
    hint = did_you_mean(key, names)
    return InputError(Message("settings.unknown_option", name=Label(key), hint=hint))
