"""The one path from data to a result, shared by Python, the command line, batch and Excel.

`**options` are the command line's flags, with _ for -: `require=["recall[chat]>=90%"]`,
`case_sensitive=True`, `settings="campaign.toml"`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from xlconfmat.core.analysis import Analysis, Comparison, analyse, analyse_models
from xlconfmat.core.cases.table import CaseTable
from xlconfmat.core.messages import InputError, Message, Option
from xlconfmat.core.review import Subject, reviewed
from xlconfmat.doubts import settled
from xlconfmat.outputs import Outputs
from xlconfmat.readers import (
    ReadOptions,
    read_cells,
    read_compared,
    read_frame,
    rereadable,
)
from xlconfmat.readers.formats.sequences import Values, read_sequences
from xlconfmat.readers.table import RawRows
from xlconfmat.results import ComparisonResult, Result
from xlconfmat.settings import parsing
from xlconfmat.settings.options import FILE_OPTIONS, OPTIONS, Settings, load_settings, options_of
from xlconfmat.text.language import choose_language

# An assumption can be about labels too, which sequences have.
_ONLY_FOR_FILES = FILE_OPTIONS - {"assume"} | {"corrections"}
# The options about writing files, which in Python is done by a result's own methods.
_COMMAND_OPTIONS = {"output", "format", "json", "jobs"}

Reader = Callable[[Sequence[Path], ReadOptions], CaseTable]


def evaluate(
    truth: Values,
    predicted: Values | None = None,
    positive: object = None,
    *,
    ids: Values | None = None,
    weights: Values | None = None,
    groups: Mapping[str, Values] | None = None,
    scores: Values | Mapping[object, Values] | None = None,
    show: Mapping[str, Values] | None = None,
    image: Values | None = None,
    accept: Values | None = None,
    cluster: Values | None = None,
    strata: Values | None = None,
    sampling_weight: Values | None = None,
    **options: object,
) -> Result:
    """Evaluate sequences. `scores` is the positive class's, or a sequence for each class."""
    with _call({"positive": positive, **options}, {*_ONLY_FOR_FILES, "counts"}) as settings:
        predictions = {} if predicted is None and scores is not None else {"": predicted}
        columns = {
            "truth": truth,
            "predicted": predictions,
            "ids": ids,
            "weights": weights,
            "groups": groups,
            "scores": scores,
            "show": show,
            "image": image,
            "accept": accept,
            "cluster": cluster,
            "strata": strata,
            "sampling_weight": sampling_weight,
        }
        return evaluate_cases(read_sequences(columns, bool(settings.multilabel)), settings)


def evaluate_file(path: str | PathLike[str], **options: object) -> Result:
    """Evaluate a file, as `xlconfmat report` does."""
    with _call(options, {"counts", "split"}) as settings:
        analysis = analyse_file(Path(path), settings)
        return Result(Outputs(analysis, settings), _inputs=inputs([Path(path)], settings))


def evaluate_frame(frame: object, **options: object) -> Result:
    """Evaluate a pandas, Polars, PyArrow, Dask or PySpark frame, counted by its own engine."""
    with _call(options, {"counts", "split"}) as settings:
        analysis = _analysed(
            analyse_cases, [], settings, False, None, lambda _, how: read_frame(frame, how)
        )
        return Result(Outputs(analysis, settings))


def evaluate_counts(tp: int, fp: int, fn: int, tn: int, **options: object) -> Result:
    """Evaluate four counts, as `xlconfmat report --counts` does."""
    counts = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
    with _call({**options, "counts": counts}, FILE_OPTIONS) as settings:
        return Result(Outputs(analyse_counts(settings), settings))


def compare(
    truth: Values,
    predictions: Mapping[str, Values],
    positive: object = None,
    *,
    ids: Values | None = None,
    weights: Values | None = None,
    groups: Mapping[str, Values] | None = None,
    scores: Mapping[str, Values] | None = None,
    show: Mapping[str, Values] | None = None,
    image: Values | None = None,
    accept: Values | None = None,
    cluster: Values | None = None,
    strata: Values | None = None,
    sampling_weight: Values | None = None,
    **options: object,
) -> ComparisonResult:
    """Compare models, given by name. The first is the reference. `scores` are their confidence."""
    unusable = {*_ONLY_FOR_FILES, *_for_one_model()}
    with _call({"positive": positive, **options}, unusable) as settings:
        if scores and not (settings.abstain_below and scores.keys() == predictions.keys()):
            flags = {"flag": Option("abstain_below"), "score": Option("score")}
            raise InputError(Message("answers.needs_confidence", **flags))
        by_model = scores and {name: scores[name] for name in predictions}
        columns = {
            "truth": truth,
            "predicted": predictions,
            "ids": ids,
            "weights": weights,
            "groups": groups,
            "scores": by_model,
            "show": show,
            "image": image,
            "accept": accept,
            "cluster": cluster,
            "strata": strata,
            "sampling_weight": sampling_weight,
        }
        cases = read_sequences(columns, bool(settings.multilabel))
        return ComparisonResult(Outputs(settled(partial(compare_cases, cases), settings), settings))


def compare_files(*paths: str | PathLike[str], **options: object) -> ComparisonResult:
    """Compare files joined on their ids, or the `pred` columns of one file."""
    with _call(options, ()) as settings:
        files = [Path(path) for path in paths]
        comparison = analyse_files(files, settings)
        return ComparisonResult(Outputs(comparison, settings), _inputs=inputs(files, settings))


def evaluate_cases(cases: CaseTable, settings: Settings) -> Result:
    return Result(Outputs(settled(partial(analyse_cases, cases), settings), settings))


def analyse_file(
    path: Path,
    settings: Settings,
    rows: bool = True,
    progress: parsing.Progress | None = None,
    read: Reader = read_compared,
) -> Analysis:
    """`rows` asks for the individual rows of a large file too."""
    return _analysed(analyse_cases, [path], replace(settings, split=None), rows, progress, read)


def analyse_files(
    paths: Sequence[Path],
    settings: Settings,
    rows: bool = True,
    progress: parsing.Progress | None = None,
    read: Reader = read_compared,
) -> Comparison:
    if not paths or (len(paths) == 1 and len(settings.pred) < 2 and not settings.split):
        raise InputError(Message("errors.needs_two_models"))
    # A comparison reads a score only as each model's confidence.
    refuse(settings, OPTIONS, [*_for_one_model(), *([] if settings.abstain_below else ["score"])])
    return _analysed(compare_cases, paths, settings, rows, progress, read)


def analyse_cells(grid: RawRows, settings: Settings) -> Analysis:
    """Cells that are already in memory, such as a selection in Excel."""

    def analyse_as(chosen: Settings) -> Analysis:
        return analyse_cases(read_cells(grid, parsing.read_options(chosen, True, None)), chosen)

    return settled(analyse_as, settings)


def _analysed(
    analyse_read: Callable[[CaseTable, Settings], Subject],
    paths: Sequence[Path],
    settings: Settings,
    rows: bool,
    progress: parsing.Progress | None,
    read: Reader,
) -> Subject:
    # A mistyped criterion must not wait for a long read.
    parsing.request(settings)
    first: list[tuple[ReadOptions, CaseTable]] = []

    def analyse_as(chosen: Settings) -> Subject:
        """A rival that only reads the labels otherwise needs no second pass over the files."""
        options = parsing.read_options(chosen, rows, progress)
        if not first:
            first.append((options, read(files, options)))
        if first[0][0] == options:
            return analyse_read(first[0][1], chosen)
        # A rival's own doubts are not looked at, so the costlier ones need not be looked for.
        return analyse_read(read(files, replace(options, has_criteria=False)), chosen)

    with rereadable(paths) as files:
        return settled(analyse_as, settings)


def analyse_counts(settings: Settings) -> Analysis:
    cases, rules = parsing.counted_cases(settings)
    return analyse(cases, rules, parsing.request(settings))


def inputs(paths: Iterable[Path], settings: Settings) -> tuple[Path, ...]:
    """The files that no output may replace."""
    return tuple(
        p.absolute()
        for p in (*paths, settings.truth_file, settings.corrections, settings.logo)
        if p
    )


@contextmanager
def session(options: Mapping[str, object]) -> Iterator[Settings]:
    """The settings, with any error inside the block worded in their language."""
    lang = options.get("lang")
    with choose_language(lang if isinstance(lang, str) else None).wording_errors():
        settings = load_settings(options)
    with choose_language(settings.lang).wording_errors():
        yield settings


def refuse(settings: Settings, given: Iterable[str], unusable: Iterable[str]) -> None:
    """An option that would be ignored is an error, so that nobody believes that it applied."""
    for name in sorted(set(unusable).intersection(given)):
        if getattr(settings, name) != OPTIONS[name].default:
            raise InputError(Message("errors.unused_option", flag=Option(name)))


def _for_one_model() -> set[str]:
    return {*options_of("report")} - {*options_of("compare")}


@contextmanager
def _call(options: Mapping[str, object], unusable: Iterable[str]) -> Iterator[Settings]:
    """The settings of a Python call. A settings file serves many calls, so an unusable option
    that comes from it is dropped; one that was passed is refused.
    """
    with session(options) as settings:
        names = {*unusable, *_COMMAND_OPTIONS}
        refuse(settings, options, names)
        defaults: dict[str, Any] = {name: OPTIONS[name].default for name in names}
        yield replace(settings, **defaults)


def analyse_cases(cases: CaseTable, settings: Settings) -> Analysis:
    if len(cases.models) > 1:
        raise InputError(Message("errors.one_model_only"))
    if cases.stored_rules and cases.stored_rules.is_drawn:
        if not any(cases.truths):
            raise InputError(Message("drawing.not_labelled"))
        # Its rows were drawn at random from a log, whatever their texts suggest.
        cases = replace(cases, doubts=())
    settings = settings.over(cases.stored_options)
    rules = parsing.label_rules(settings, cases.stored_rules, cases.reviewed_aliases)
    return reviewed(analyse, cases, rules, parsing.request(settings))


def compare_cases(cases: CaseTable, settings: Settings) -> Comparison:
    rules = parsing.label_rules(settings, cases.stored_rules, cases.reviewed_aliases)
    return reviewed(analyse_models, cases, rules, parsing.request(settings))
