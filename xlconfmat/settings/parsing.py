"""From settings, as typed, to what the readers, the core and the reports each take."""

import re
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from pathlib import Path

from xlconfmat.core.analysis import Request
from xlconfmat.core.cases.labels import LabelRules, as_text, label_key, opposite
from xlconfmat.core.cases.table import CaseTable
from xlconfmat.core.messages import InputError, Label, Listing, Message, Option
from xlconfmat.images import PhotoFolder, open_album
from xlconfmat.readers import ReadOptions
from xlconfmat.report.document import Logo, Presentation
from xlconfmat.settings.options import OPTIONS, Settings
from xlconfmat.text.criteria import read_criterion
from xlconfmat.text.language import DEFAULT_LANGUAGE, LANGUAGES, Language
from xlconfmat.text.metric_names import find_metric
from xlconfmat.text.quantities import (
    read_confidence,
    read_count,
    read_number,
    read_rate,
    read_share,
)

MAX_LOGO_BYTES = 1_000_000
_IMAGE_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg"}

# The end of one stratum in --population. A comma before three digits and no = is in a size.
_SIZE = re.compile(r"=\s*([0-9](?:[0-9. \u00a0\u202f']|,[0-9]{3}(?=[,;]|$))*)(?:[,;]|$)")

Progress = Callable[[float], None]


def read_options(settings: Settings, keep_rows: bool, progress: Progress | None) -> ReadOptions:
    """A reading option takes the setting of the same name."""
    if settings.count == settings.sampling_weight:
        # So that adding a flag can settle the doubt whether a column of counts holds weights.
        settings = replace(settings, count=None)
    if settings.runs and settings.empty_is_right:
        # Each run would be its own truth, and runs that disagree would all be right.
        flags = {"first": Option("runs"), "second": Option("empty_is_right")}
        raise InputError(Message("answers.exclusive", **flags))
    names = OPTIONS.keys() & {option.name for option in fields(ReadOptions)} - {"footer_rows"}
    typed = settings.footer_rows.split(",") if settings.footer_rows else []
    footers = tuple(read_count(count, Option("footer_rows")) for count in typed)
    return ReadOptions(
        **{name: getattr(settings, name) for name in names},
        footer_rows=footers[0] if len(footers) == 1 else None,
        footers=footers if len(footers) > 1 else (),
        keep_rows=keep_rows,
        progress=progress,
        aliases=dict(settings.alias),
        explains_empty_truths=bool(
            settings.empty_class
            or settings.empty_is_right
            or settings.multilabel
            or settings.strata
            or settings.population
            or settings.sampling_weight
        ),
        matrix_sizes="sizes" in settings.assume,
        has_criteria=bool(settings.require or settings.require_per_group),
        free_text=settings.extracts or settings.extract_pattern is not None,
    )


def label_rules(
    settings: Settings,
    stored: LabelRules | None = None,
    reviewed_aliases: Mapping[str, str] | None = None,
) -> LabelRules:
    """The user's rules, over those that a report workbook brings back with it."""
    stored = stored or LabelRules(multilabel=None)
    aliases: Mapping[str, str] = dict(settings.alias)
    for earlier in (stored.aliases, reviewed_aliases or {}):
        aliases = aliases_over(aliases, earlier, settings.case_sensitive or stored.case_sensitive)
    # A report's sizes are those of all its rows. A drawn workbook's reader checks its own filters.
    keeps_sizes = stored.population and not (settings.population or stored.is_drawn)
    if keeps_sizes and (settings.where or settings.hidden_rows is False):
        raise InputError(Message("drawing.no_where"))
    return LabelRules(
        positive=settings.positive or stored.positive,
        classes=settings.classes or stored.classes,
        aliases=aliases,
        truth_aliases=dict(settings.truth_alias),
        pred_aliases=dict(settings.pred_alias),
        empty_class=settings.empty_class,
        empty_is_right=settings.empty_is_right,
        case_sensitive=settings.case_sensitive or stored.case_sensitive,
        skip_unanswered=settings.skip_unanswered or stored.skip_unanswered,
        ignore=settings.ignore or stored.ignore,
        multilabel=stored.multilabel if settings.multilabel is None else settings.multilabel,
        extract=settings.extracts or stored.extract,
        forms=settings.form,
        not_forms=settings.not_form,
        mentions=settings.mentions,
        extract_pattern=settings.extract_pattern or stored.extract_pattern,
        abstain=settings.abstain or stored.abstain,
        abstain_below=(
            read_number(settings.abstain_below, Option("abstain_below"))
            if settings.abstain_below
            else stored.abstain_below
        ),
        population=_population(settings.population) if settings.population else stored.population,
        has_later_answers=(
            stored.has_later_answers or settings.threshold not in (None, stored.drawn_threshold)
        ),
    )


def aliases_over(
    newer: Mapping[str, str], earlier: Mapping[str, str], case_sensitive: bool
) -> dict[str, str]:
    """Both, with no chain: cat=chat then chat=félin makes both félin. Where they clash, `newer`."""

    def key(text: str) -> str:
        return label_key(as_text(text) or "", case_sensitive)

    renamed = {key(old): new for old, new in newer.items()}
    kept = {
        old: renamed.get(key(new), new) for old, new in earlier.items() if key(old) not in renamed
    }
    by_key = {key(old): new for old, new in kept.items()}
    return kept | {old: by_key.get(key(new), new) for old, new in newer.items()}


def _population(typed: str) -> tuple[tuple[str | None, int], ...]:
    """From "fraud=276,ok=19724". A name may hold a comma or a =, and a size a space."""
    sizes, start = [], 0
    for size in _SIZE.finditer(typed):
        sizes.append(
            (as_text(typed[start : size.start()]), read_count(size[1], Option("population")))
        )
        start = size.end()
    if not sizes or typed[start:].strip():
        raise InputError(Message("sampling.bad_population", typed=Label(typed)))
    return tuple(sizes)


def request(settings: Settings) -> Request:
    criteria = (
        *map(read_criterion, settings.require),
        *(read_criterion(text, per_group=True) for text in settings.require_per_group),
    )
    confidence = read_confidence(settings.confidence)
    asked = Request(
        criteria, settings.rule, confidence, against=settings.against, cross=settings.cross
    )
    if settings.prevalence:
        asked = replace(asked, prevalence=read_share(settings.prevalence, Option("prevalence")))
    if settings.threshold:
        asked = replace(asked, threshold=read_number(settings.threshold, Option("threshold")))
    if settings.recall_target:
        asked = replace(
            asked, recall_target=read_rate(settings.recall_target, Option("recall_target"))
        )
    if settings.cost:
        typed = _by_cell(settings.cost, ("fp", "fn"), "settings.bad_cost")
        fp, fn = (read_number(text, Option("cost")) for text in typed)
        if min(fp, fn) <= 0:
            raise InputError(Message("settings.bad_cost", typed=Label(settings.cost)))
        asked = replace(asked, cost=(fp, fn))
    return asked


def presentation(
    settings: Settings, photos: PhotoFolder | None = None, shown: Callable[[str], str] = str
) -> Presentation:
    """`photos` stands in for the folder that the settings name, where there is no disk.

    `shown` gives what the record may show of a setting that can quote a case.
    """
    if settings.images and settings.cases and not photos:
        from xlconfmat.images.disk import DiskFolder

        photos = DiskFolder(settings.images)
    return Presentation(
        title=settings.title,
        layout=settings.layout or "truth-columns",
        list_cases=settings.cases,
        logo=_logo(settings.logo) if settings.logo else None,
        model=settings.model,
        test_set=settings.test_set,
        tester=settings.tester,
        settings=tuple(settings.on_record(shown)),
        photos=open_album(photos) if photos and settings.cases else None,
    )


def counted_cases(settings: Settings) -> tuple[CaseTable, LabelRules]:
    """The cases behind --counts. A class that the user did not name has its English name."""
    typed = _by_cell(settings.counts or "", ("tp", "fp", "fn", "tn"), "settings.bad_counts")
    counts = [read_count(text, Option("counts")) for text in typed]
    rules = label_rules(settings)
    if len(rules.classes) not in (0, 2):
        raise InputError(Message("settings.counts_classes"))
    classes = positive, negative = counted_classes(settings, Language(DEFAULT_LANGUAGE))
    # So that a criterion can name them in any language.
    aliases = {
        name: english
        for code in LANGUAGES
        for name, english in zip(counted_classes(settings, Language(code)), classes, strict=True)
        if name != english
    }
    rules = replace(rules, positive=positive, classes=rules.classes or classes, aliases=aliases)
    cells = [(positive, positive), (negative, positive), (positive, negative), (negative, negative)]
    cases = CaseTable.counted(dict(zip(cells, counts, strict=True)))
    return replace(cases, stored_rules=rules), rules


def counted_classes(settings: Settings, language: Language) -> tuple[str, str]:
    """The positive class of --counts and the other: as the user named them, or in `language`."""
    positive = as_text(settings.positive or next(iter(settings.classes), None))
    if positive is None:
        return language("settings.positive"), language("settings.negative")
    others = (name for name in settings.classes if label_key(name) != label_key(positive))
    negative = next(others, None) or opposite(positive)
    return positive, negative or language("settings.not", label=positive)


def _by_cell(typed: str, cells: tuple[str, ...], error: str) -> list[str]:
    """The values of "fp=0,5, fn=10" in the order of `cells`, named in any language."""
    before, *parts = re.split(r"(?:^|[,; ])\s*([A-Za-z]+)\s*[=:]", typed)
    keys = [metric.key if (metric := find_metric(name)) else name for name in parts[::2]]
    if before.strip() or sorted(keys) != sorted(cells):
        raise InputError(Message(error, typed=Label(typed), cells=Listing(cells)))
    return [parts[1::2][keys.index(cell)].strip(" ,;") for cell in cells]


def _logo(path: Path) -> Logo:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_LOGO_BYTES + 1)
    except OSError:
        raise InputError(Message("settings.missing_logo", path=str(path))) from None
    for signature, media_type in _IMAGE_SIGNATURES.items():
        if content.startswith(signature) and len(content) <= MAX_LOGO_BYTES:
            return Logo(content, media_type)
    raise InputError(Message("settings.bad_logo", path=str(path)))
