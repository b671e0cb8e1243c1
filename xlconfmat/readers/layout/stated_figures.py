"""The counts and the rates that a remark states, against those of the table."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from xlconfmat.core.cases.labels import label_key, plain
from xlconfmat.readers.table import Cells, filled_cells
from xlconfmat.readers.vocabulary import is_total

Subject = Literal["cases", "mistakes", "unanswered"]
Pairs = Mapping[tuple[str | None, str | None], int]

_LONGEST_REMARK = 1_000
# Not a part of a date, a version or a rate, nor a measure.
_UNIT = r"(?:%|s|ms|secondes?|seconds?|sec|min|h|px|[kmg][bo]|tokens?|jours?|days?|€|\$)(?!\w)"
_COUNT = re.compile(rf"(?<![\w/#-])(?<!\d[.,:])\d{{1,7}}(?![\w/-]|[.,:]\d| ?{_UNIT})")
_COUNTED_THING = re.compile(r" [a-z]{3,}\b(?!\.?,? \d{4}\b)")
_SEVERAL_THINGS = re.compile(rf"(?<![\w.,/-])(?:[2-9]|\d\d)(?! ?{_UNIT}) [a-z]{{3,}}s\b")
# "38/278", unlike a day and its month.
_FRACTION = re.compile(r"(?<![\w/])(\d+)/(?!(?:19|20)\d\d)(3[2-9]|[4-9]\d|\d{3,7})(?![\w/])")
_DECIMAL_RATE = re.compile(
    r"((?:taux|rate|exactitude|accuracy|\bacc|couverture|coverage)[a-z ]*[|:=] ?)"
    r"0[.,](\d\d?)(\d*)$"
)
_THOUSANDS = re.compile(r"(?<=\d)\s(?=\d{3}\b)")
NO_ANSWER = (
    r"(?:sans|pas de|non|aucune?|no)[ -](?:reponse|answer|response|resultat|output|retour|label)s?"
)
_SUBJECTS: dict[Subject, re.Pattern[str]] = {
    # A bare "timeout" is a setting.
    "unanswered": re.compile(
        rf"\b(?:{NO_ANSWER}|unanswered"
        r"|absten\w+|abstain\w*|time[ -]?outs|(?:en|in) time[ -]?out|timed out|plant(?:er?|ages?)s?"
        r"|crash\w*|abort\w*|rejet\w*|reject\w*|non (?:classe|traite|reconnu|compris)e?s?"
        r"|autres cas|other cases|unclassified|indetermine\w*|inconclusive)\b"
    ),
    "mistakes": re.compile(r"\b(?:erreurs?|errors?|echecs?|echouee?s?|failed|failures?|ko)\b"),
    "cases": re.compile(
        r"\b(?:cas|cases|tests|lignes|rows|tickets|total|results|resultats"
        r"|soumis|soumises|envoyee?s|sent|submitted|attempted|run size)\b|^n \|"
    ),
}
_FAILURES = ("unanswered", "mistakes")
# How many words away from its number a subject may stand.
_REACH = 6
# Fewer cases than this, or than this share, cannot move a figure by a point.
_FEWEST_CASES, _FEW_CASES = 6, 0.01
_YEARS = range(1990, 2100)

_CAPTIONED_NUMBER = re.compile(r"(?P<caption>[^\d|]*[a-z][^\d|]*)[:|=]\s*\d+")
_SETTING = re.compile(
    r"\b(?:seed|graine|random state|max\w*|min|limite?|timeout|version|build|sprint|page|port|batch"
    r"|shots?|top [kp]|objectif|target|seuil|threshold|id|numero|semaine|week|duree|duration"
    r"|(?:n|size|nb) train\w*|train\w* (?:size|rows|samples)|tokens|workers|concurrency)\b"
    r"|\b(?:(?<!test )(?<!set )(?<!sample )size|per page|rank|alpha|vitesse|speed)\b"
    r"|\b(?:ms|latenc[ey])\b"
)
_PERCENT, _ROUNDING = re.compile(r"(?<![\d.,])(\d{1,3}(?:[.,]\d+)?) ?%"), 0.51
_AIM_OR_METRIC = re.compile(
    r"\b(?:objectif|cible|target|goal|critere|criterion|exige|requi|attendu|minimum|seuil|threshold"
    r"|confian|confiden|interval|f ?1|f score|kappa|auc|macro|specifici"
    r"|precedent|previous|learning|dropout|stderr|std\b)"
)
_OF_CLASSES = re.compile(r"rappel|recall|precision|sensi|faux|false")
_WRONG = re.compile(r"\b(?:wrong|incorrect|faux|fausse)")
_TRAINED_ON = re.compile(r"\b(?:entraine|trained)[a-z ]* (?:sur|on) \d{4,} [a-z]+(?:$| distinct)")


@dataclass(frozen=True)
class Figures:
    """What a remark may rightly count. `others` are the sizes of any other parts of the table."""

    pairs: Pairs
    others: frozenset[int] = frozenset()

    @cached_property
    def classes(self) -> set[str]:
        return {label_key(truth) for truth, _ in self.pairs if truth}

    @cached_property
    def size(self) -> int:
        return sum(self.pairs.values())

    @cached_property
    def mistakes(self) -> int:
        return sum(count for (truth, answer), count in self.pairs.items() if truth != answer)

    @cached_property
    def unanswered(self) -> int:
        return sum(count for (_, answer), count in self.pairs.items() if not answer)

    @cached_property
    def _sums(self) -> Counter[object]:
        sums: Counter[object] = Counter()
        for (truth, answer), count in self.pairs.items():
            for part in ("all", ("truth", truth), ("answer", answer)):
                sums[part] += count
                sums[part, truth == answer] += count
        return sums

    @cached_property
    def rates(self) -> set[float]:
        """Accuracy, each class's share, recall and precision, and their complements."""
        sums = self._sums
        parts = [part for part in list(sums) if (part, True) in sums or (part, False) in sums]
        rates = {sums[part, True] / (sums[part] or 1) for part in parts}
        rates |= {sums[part] / (self.size or 1) for part in parts}
        return rates | {1 - rate for rate in rates}

    @cached_property
    def all(self) -> set[int]:
        classes = len(self.classes)
        accuracy = round(100 * (1 - self.mistakes / (self.size or 1)))
        return {*self.pairs.values(), *self._sums.values(), *self.others, classes, accuracy}

    def are_restated_in(self, text: str) -> bool:
        """Whether it has numbers, which are all the table's own."""
        numbers = {int(found[0]) for found in _COUNT.finditer(text)}
        return bool(numbers) and numbers <= self.all


class _StatedCount(NamedTuple):
    number: int
    subject: Subject | None
    # Whether a word follows it, as in "40 mails", and unlike "Sprint 12" or "12 May 2026".
    is_quantity: bool


def counts_things(remark: str) -> bool:
    """As "9 invoices" does."""
    return bool(_SEVERAL_THINGS.search(plain_remark(remark)))


def states_other_figures(remark: str, figures: Figures) -> bool:
    return _counts_other_cases(remark, figures) or _states_another_rate(remark, figures)


def _counts_other_cases(remark: str, figures: Figures) -> bool:
    """Such as "200 tickets" above 170 rows, or "30 had no answer" where every row has one."""
    text = plain_remark(remark)
    captioned = _CAPTIONED_NUMBER.fullmatch(text)
    if is_setting(text):
        return False
    if any(int(found[2]) > figures.size for found in _FRACTION.finditer(remark[:_LONGEST_REMARK])):
        return True
    least = max(_FEWEST_CASES, _FEW_CASES * figures.size)
    for number, subject, is_quantity in _stated_counts(text):
        if subject in _FAILURES and number <= figures.size:
            held = figures.unanswered if subject == "unanswered" else figures.mistakes
            if number > held + 1:
                return True
        elif number not in figures.all:
            is_near = least <= number <= 2 * figures.size
            is_total = number > figures.size and subject == "cases" and captioned
            is_more = number > figures.size and number not in _YEARS
            if is_total or (is_near and (is_quantity or captioned or is_more)):
                return True
    return False


def _states_another_rate(remark: str, figures: Figures) -> bool:
    """Such as "Coverage: 80 %", or the share of a class in production."""
    text = plain_remark(remark)
    # An aim is no result, but may stand beside one: "82 % (target 90 %)".
    text = " ".join(
        one
        for one in re.split(r"[(;]|, | (?:against|contre|pour|vs) ", text)
        if not _AIM_OR_METRIC.search(one)
    )
    if "%" not in text:
        return False
    # Among all the classes' rates, one is often near by chance.
    classes = map(plain, figures.classes)
    names_a_class = any(re.search(rf"\b{re.escape(one)}\b", text) for one in classes)
    is_of_classes = names_a_class or _OF_CLASSES.search(text) or not re.search("[a-z]", text)
    errors = figures.mistakes / (figures.size or 1)
    known = figures.rates if is_of_classes else (errors, 1 - errors, 0, 1)
    for found in _PERCENT.finditer(text):
        rate = float(found[1].replace(",", "."))
        if all(abs(rate - 100 * own) > _ROUNDING for own in known):
            return True
    return False


def failure_totals(rows: Sequence[Cells]) -> Iterator[str]:
    """The sum of the numbers under each heading such as "No answer", as in a daily log."""
    headings: dict[int, str] = {}
    totals: Counter[str] = Counter()
    for row in map(filled_cells, rows):
        for place, text in () if any(map(is_total, row.values())) else row.items():
            if not _COUNT.fullmatch(text):
                headings[place] = text
            elif _subject(plain_remark(heading := headings.get(place, "")), "") in _FAILURES:
                totals[heading] += int(text)
    return (f"{heading} | {total}" for heading, total in totals.items())


def is_setting(text: str) -> bool:
    """Such as "max_retries: 3", or the size of the training set."""
    captioned = _CAPTIONED_NUMBER.fullmatch(text)
    caption = captioned["caption"] if captioned else ""
    is_of_failures = _SUBJECTS["unanswered"].search(caption) or _WRONG.search(caption)
    return bool((_SETTING.search(caption) and not is_of_failures) or _TRAINED_ON.search(text))


def plain_remark(remark: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", remark[:_LONGEST_REMARK])
    text = _FRACTION.sub(r"\1 sur \2", _THOUSANDS.sub("", plain(spaced)))
    return _DECIMAL_RATE.sub(lambda rate: f"{rate[1]}{rate[2]:0<2}.{rate[3] or 0} %", text)


def _stated_counts(text: str) -> Iterator[_StatedCount]:
    numbers = list(_COUNT.finditer(text))
    for before, number, after in zip([None, *numbers], numbers, [*numbers[1:], None], strict=False):
        lead = text[before.end() if before else 0 : number.start()]
        trail = text[number.end() : after.start() if after else None]
        is_quantity = bool(_COUNTED_THING.match(text, number.end()))
        yield _StatedCount(int(number[0]), _subject(lead, trail), is_quantity)


def _subject(lead: str, trail: str) -> Subject | None:
    """From the nearest words of its own phrase: "30 had no answer", or "No answer: 30"."""
    caption = re.split(r"[,;.]", lead)[-1]
    following = re.split(r"[,;.|:(]", trail)[0]
    near = " ".join([*re.findall(r"\w+", caption)[-_REACH:], "|", *following.split()[:_REACH]])
    return next((subject for subject, words in _SUBJECTS.items() if words.search(near)), None)
