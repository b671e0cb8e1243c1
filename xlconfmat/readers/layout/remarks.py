"""What a title, a footer or a summary says, and whether the table accounts for it.

A program cannot understand a remark. So a sentence, a count or a rate is doubted unless something
excuses it, and an excuse that is missing here costs a question and not a false acceptance.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from xlconfmat.core.cases.labels import plain
from xlconfmat.core.messages import Listing, Message, Quotation
from xlconfmat.core.questions import Doubt, assuming
from xlconfmat.readers.layout.remark_words import says_known, tells_of_handling
from xlconfmat.readers.table import Cells, filled_cells
from xlconfmat.readers.vocabulary import is_total

Subject = Literal["cases", "mistakes", "unanswered"]
Pairs = Mapping[tuple[str | None, str | None], int]

_LONGEST_REMARK, _MOST_READ, _MOST_SHOWN = 1_000, 500, 8
# So many rows that start alike, as BUG-12 and BUG-13 do, are records and no remarks.
_FEWEST_RECORDS = 4
_DIGITS = re.compile(r"\d+")
_PROMPT = re.compile(r"prompt|template|instruction|system|consigne|invite", re.I)
# Not a part of a date, a version or a rate, nor a measure.
_UNIT = r"(?:%|s|ms|secondes?|seconds?|sec|min|h|px|[kmg][bo]|tokens?|jours?|days?|€|\$)(?!\w)"
_COUNT = re.compile(rf"(?<![\w/#-])(?<!\d[.,:])\d{{1,7}}(?![\w/-]|[.,:]\d| ?{_UNIT})")
_COUNTED_THING = re.compile(r" [a-z]{3,}\b(?!\.?,? \d{4}\b)")
_THOUSANDS = re.compile(r"(?<=\d)\s(?=\d{3}\b)")
_NO_ANSWER = r"(?:sans|pas de|non|aucune?|no)[ -](?:reponse|answer|response|resultat|output)s?"
_SUBJECTS: dict[Subject, re.Pattern[str]] = {
    # A bare "timeout" is a setting.
    "unanswered": re.compile(
        rf"\b(?:{_NO_ANSWER}|unanswered"
        r"|absten\w+|abstain\w*|time[ -]?outs|(?:en|in) time[ -]?out|timed out|plant(?:er?|ages?)s?"
        r"|crash\w*|abort\w*|rejet\w*|reject\w*|non (?:classe|traite|reconnu|compris)e?s?"
        r"|autres cas|other cases|unclassified|indetermine\w*|inconclusive)\b"
    ),
    "mistakes": re.compile(r"\b(?:erreurs?|errors?|echecs?|echouee?s?|failed|failures?|ko)\b"),
    "cases": re.compile(r"\b(?:cas|cases|tests|lignes|rows|tickets|total|results|resultats)\b"),
}
# How many words away from its number a subject may stand.
_REACH = 6
# Fewer cases than this, or than this share, cannot move a figure by a point.
_FEWEST_CASES, _FEW_CASES = 5, 0.01
_YEARS = range(1990, 2100)

# A clause ends at a mark, but a caption keeps its value: "Crashes: 0".
_VALUE = r"(?:\d+|true|false|oui|non|yes|no|none|aucune?|neant)\s*(?:$|[|,;.])"
_CLAUSE_END = re.compile(rf"[;!?()\n–—]|[.,](?!\d)| - |[:|](?!\s*{_VALUE})")
_CAPTIONED_NUMBER = re.compile(r"(?P<caption>[^\d|]*[a-z][^\d|]*)[:|=]\s*\d+")
_DENIAL = re.compile(
    rf"^(?!{_NO_ANSWER})(?:aucune?|rien|ni|sans|pas d|no|none|nothing|neither|without)\b"
    r"|\b(?:jamais|never|ne [a-z]+ aucune?)\b|[:|=]\s*(?:0|false|non|no|none|aucune?|neant)$"
)
_EXCEPTION = re.compile(r"\b(?:sauf|hormis|hors|mais|except|but|apart|besides)\b")
_SETTING = re.compile(
    r"\b(?:seed|graine|random state|max\w*|min|limite?|timeout|version|build|sprint|page|port|batch"
    r"|shots?|top [kp]|objectif|target|seuil|threshold|id|numero|semaine|week|duree|duration"
    r"|(?:n|size|nb) train\w*|train\w* (?:size|rows|samples)|tokens|workers|concurrency)\b"
    r"|\b(?:(?<!test )(?<!set )(?<!sample )size|per page|rank|alpha|vitesse|speed)\b"
)
_PERCENT, _ROUNDING = re.compile(r"(?<![\d.,])(\d{1,3}(?:[.,]\d+)?) ?%"), 0.51
_AIM_OR_METRIC = re.compile(
    r"\b(?:objectif|cible|target|goal|critere|criterion|exige|requi|attendu|minimum|seuil|threshold"
    r"|confian|confiden|interval|f ?1|f score|kappa|auc|macro|specifici|precedent|previous)"
)
_SUCCESS_RATE = re.compile(
    r"(?:taux d\S* ?(?:succes|reussite|echec|erreur)|exactitude|accuracy|(?:pass|success|error) rate)\W*\d"
)
# A filter, as a query language writes it.
_CONDITION = re.compile(
    r"(?<![\w-])(?:confi|prob|margin|stat|result)\w*\"? ?(?:[<>]=?|!?=|in \(|not in)"
)
_TRAINED_ON = re.compile(r"\b(?:entraine|trained)[a-z ]* (?:sur|on) \d{4,} [a-z]+(?:$| distinct)")
_REASSURING = re.compile(
    r"\b(?:avant|before) (?:l|le|la|the)\W+(?:essai|test|run|execution|campagne|recette)"
    r"|\b(?:au hasard|aleatoire\w*|at random|randomly)\b"
    r"|^(?:les |the |en )?(?:lignes|colonnes|rows|columns)\b.*\b(?:reel|predi|actual|true|attendu)"
)
# These tell a sentence from a heading.
_VERB = re.compile(
    r"\b(?:est|sont|ont|ete|etai(?:en)?t|ser(?:a|ont)|ayant|avons|ai|ne|pas|qu[ei]|je|nous|il|ils"
    r"|elles?|(?<=[a-z] )a (?=\w+(?:e|i|u|is|it)\b)|[jnqs]u?['’]|^on|lorsque|quand|si"
    r"|is|are|was|were|been|has|have|had|did|does|will|could|not|we|they|that|which|who|when|if)"
    r"(?:\b|(?<=['’ ]))"
)
_SHORTEST_SENTENCE, _LONGEST_HEADING = 4, 11


@dataclass(frozen=True)
class Figures:
    """What a remark may rightly count. `others` are the sizes of any other parts of the table."""

    pairs: Pairs
    others: frozenset[int] = frozenset()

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
        classes = len({truth for truth, _ in self.pairs})
        accuracy = round(100 * (1 - self.mistakes / (self.size or 1)))
        return {*self.pairs.values(), *self._sums.values(), *self.others, classes, accuracy}


class _StatedCount(NamedTuple):
    number: int
    subject: Subject | None
    # Whether a word follows it, as in "40 mails", and unlike "Sprint 12" or "12 May 2026".
    is_quantity: bool


def doubts_of(remarks: Iterable[str]) -> Iterator[Doubt]:
    """A statement is on these very words, so a saved one does not cover the next file's."""
    distinct = list(dict.fromkeys(remarks))
    for first in range(0, len(distinct), _MOST_SHOWN):
        shown = distinct[first : first + _MOST_SHOWN]
        digest = hashlib.sha256(ascii(shown).encode()).hexdigest()[:6]
        quoted = Listing(tuple(map(Quotation, shown)), _MOST_SHOWN)
        message = Message("doubts.remarks", count=len(shown), remarks=quoted)
        assumed = assuming("doubts.as_harmless", f"harmless={digest}", count=len(shown))
        yield Doubt(message, assumed, (), is_faint=True)


def as_remarks(rows: Sequence[Cells]) -> list[str]:
    """Each row as one text, less the text of a prompt. A list gives only its stock phrases."""
    alike: dict[str, list[list[str]]] = defaultdict(list)
    for row in filter(None, map(filled_cells, rows)):
        texts = list(row.values())
        if not (len(texts) == 2 and " " not in texts[0] and _PROMPT.search(texts[0])):
            alike[_DIGITS.sub("0", texts[0])].append(texts)
    remarks: list[str] = []
    for group in alike.values():
        if len(group) < _FEWEST_RECORDS:
            remarks += map(" | ".join, group)
            continue
        sentences = (text for texts in group for text in texts if text.count(" ") > 2)
        phrases = {_DIGITS.sub("0", text): text for text in sentences}
        are_few = len(phrases) <= max(_MOST_SHOWN, len(group) / 2)
        remarks += phrases.values() if are_few else ()
        remarks += islice((" | ".join(one) for one in group if says_known(" ".join(one[1:]))), 1)
    return [*_failure_totals(rows), *remarks][:_MOST_READ]


def _failure_totals(rows: Sequence[Cells]) -> Iterator[str]:
    """The sum of the numbers under each heading such as "No answer", as in a daily log."""
    headings: dict[int, str] = {}
    totals: Counter[str] = Counter()
    for row in map(filled_cells, rows):
        for place, text in () if any(map(is_total, row.values())) else row.items():
            if not _COUNT.fullmatch(text):
                headings[place] = text
            elif _SUBJECTS["unanswered"].search(_plain(heading := headings.get(place, ""))):
                totals[heading] += int(text)
    return (f"{heading} | {total}" for heading, total in totals.items())


def _states_another_rate(remark: str, figures: Figures) -> bool:
    """Such as "Coverage: 80 %", or the share of a class in production."""
    text = _plain(remark)
    if _AIM_OR_METRIC.search(text):
        return False
    is_overall = _SUCCESS_RATE.match(text) and len(_PERCENT.findall(text)) == 1
    errors = figures.mistakes / (figures.size or 1)
    known = (errors, 1 - errors) if is_overall else figures.rates
    for found in _PERCENT.finditer(text):
        rate = float(found[1].replace(",", "."))
        if all(abs(rate - 100 * own) > _ROUNDING for own in known):
            return True
    return False


def states_other_figures(remark: str, figures: Figures) -> bool:
    return _counts_other_cases(remark, figures) or _states_another_rate(remark, figures)


def _counts_other_cases(remark: str, figures: Figures) -> bool:
    """Such as "200 tickets" above 170 rows, or "30 had no answer" where every row has one."""
    text = _plain(remark)
    captioned = _CAPTIONED_NUMBER.fullmatch(text)
    if _is_setting(text):
        return False
    least = max(_FEWEST_CASES, _FEW_CASES * figures.size)
    for number, subject, is_quantity in _stated_counts(text):
        if subject in ("unanswered", "mistakes") and number <= figures.size:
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


def says_more(remark: str, figures: Figures) -> bool:
    """Whether it tells of some handling, or holds a sentence, that nothing excuses."""
    prose = []
    for clause in _unexcused_clauses(remark):
        numbers = {int(found[0]) for found in _COUNT.finditer(clause)}
        restates = numbers and numbers <= figures.all
        if not (restates or _REASSURING.search(clause)):
            prose.append(clause)
    is_long = len(re.findall(r"[a-z]{3,}", " ".join(prose))) > _LONGEST_HEADING
    is_filter = bool(_CONDITION.search(_plain(remark)))
    return is_long or is_filter or any(map(_is_sentence, prose)) or admits_handling(remark)


def _is_sentence(clause: str) -> bool:
    return len(re.findall(r"[a-z]+", clause)) >= _SHORTEST_SENTENCE and bool(_VERB.search(clause))


def admits_handling(remark: str) -> bool:
    """The narrower test, for texts that may well be sentences about something else."""
    clauses = (one for one in _unexcused_clauses(remark) if not _is_setting(one))
    # A name such as "train-0012" is no word.
    return tells_of_handling(re.sub(r"\b[a-z]+-\d+", "", " ".join(clauses)))


def _is_setting(text: str) -> bool:
    """Such as "max_retries: 3", or the size of the training set."""
    captioned = _CAPTIONED_NUMBER.fullmatch(text)
    return bool((captioned and _SETTING.search(captioned["caption"])) or _TRAINED_ON.search(text))


def _unexcused_clauses(remark: str) -> Sequence[str]:
    clauses = filter(None, map(str.strip, _CLAUSE_END.split(_plain(remark))))
    return [one for one in clauses if not _DENIAL.search(one) or _EXCEPTION.search(one)]


def _plain(remark: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", remark[:_LONGEST_REMARK])
    return _THOUSANDS.sub("", plain(spaced))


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
