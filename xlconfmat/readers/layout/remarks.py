"""What a title, a footer or a summary says, and whether the table accounts for it.

A program cannot understand a remark. So a sentence, a count or a rate is doubted unless something
excuses it, and an excuse that is missing here costs a question and not a false acceptance.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from xlconfmat.core.cases.labels import label_key
from xlconfmat.core.messages import Listing, Message, Quotation
from xlconfmat.core.questions import Doubt, assuming
from xlconfmat.readers.layout.remark_words import is_a_machine, says_known, tells_of_handling
from xlconfmat.readers.layout.stated_figures import (
    NO_ANSWER,
    Figures,
    failure_totals,
    is_setting,
    plain_remark,
)
from xlconfmat.readers.table import Cells, filled_cells
from xlconfmat.readers.vocabulary import names_a_machine, speaks_of_labelling

_MOST_READ, _MOST_SHOWN = 500, 8
# So many rows that start alike, as BUG-12 and BUG-13 do, are records and no remarks.
_FEWEST_RECORDS = 4
_DIGITS = re.compile(r"\d+")
_TRUTH_IN_A_TEMPLATE = re.compile(r"\{\W*\w*(?:expected|attendu|gold|truth)\w*\W*\}", re.I)
_PROMPT = re.compile(
    r"(?:prompt|template|instructions?|system|consigne|invite|ex[ae]mples|demonstrations|shots)$",
    re.I,
)

# A clause ends at a mark, but a caption keeps its value: "Crashes: 0".
_VALUE = r"(?:\d+|true|false|oui|non|yes|no|none|aucune?|neant)\s*(?:$|[|,;.])"
_CLAUSE_END = re.compile(rf"[;!?()\n–—]|[.,](?!\d)| - |[:|](?!\s*{_VALUE})")
_DENIAL = re.compile(
    rf"^(?!{NO_ANSWER})(?:aucune?|rien|ni|sans|pas d|no|none|nothing|neither|without)\b"
    r"(?! (?:les|ces|the|those)\b)|\b(?:jamais|never) (?:vu|seen|servi|used|utilis)"
)
_NIL = re.compile(r"[:|=]\s*(?:0|false|non|no|none|aucune?|neant)$|^0 [a-z]+$")
_RELATIVE = re.compile(r"\b(?:qui|que|dont|that|which|those)\b")
# What a denial may deny, and reassure.
_FLAW = re.compile(
    r"\b(?:figure|appear|overlap|unanswered|missing|manqu|erreur|error|echec|vus?\b)"
)
_NO_ANSWER = re.compile(rf"\b{NO_ANSWER}\b")
_LINK = re.compile(r"https?://\S+")
# These undo an excuse: "no failure, except…", or "nothing was checked".
_EXCEPTION = re.compile(
    r"\b(?:sauf|hormis|hors|mais|except|but|apart|besides)\b"
    r"|\b(?:joue|execute|played|verifie|relu|reviewed|checked)\b"
)
# A filter, as a query language writes it.
_CONDITION = re.compile(
    r"(?<![\w-])(?:confi|prob|margin|stat|result)\w*\"? ?(?:[<>]=?|=|in \()|!=|not in \("
    r"|^filt(?:er|re)s? ?[:|=] ?\w+ \w+"
)
# Neither "train-0012" nor the key of a title says anything.
_NAMES = re.compile(r"\b[a-z]+-\d\d+|^(?:title|titre|summary|libelle)\b")
_REASSURING = re.compile(
    r"\b(?:avant|before) (?:l|le|la|the)\W+(?:essai|test|run|execution|campagne|recette)"
    r"|\b(?:au hasard|aleatoire\w*|at random|randomly|frozen|figee?s?|deprecated)\b"
    r"|^(?:tous les|toutes les|all|every)\b.*\b(?:ici|here|included|listed|above|ci-dessus)\b"
    r"|^(?:tous|toutes|all) (?:ont recu|got|were answered)\b"
    r"|^(?:les |the |en )?(?:lignes|colonnes|rows|columns)\b.*\b(?:reel|predi|actual|true|attendu)"
)
# These tell a sentence from a heading.
_VERB = re.compile(
    r"\b(?:est|sont|ont|ete|etai(?:en)?t|ser(?:a|ont)|ayant|avons|ai|ne|pas|qu[ei]|je|nous|il|ils"
    r"|elles?|[jnqs]u?['’]|^on|lorsque|quand|si"
    r"|is|are|was|were|been|has|have|had|did|does|will|could|not|we|they|that|which|who|when|if"
    r"|includes|inclut|comprend)"
    r"(?:\b|(?<=['’]))"
)
_SHORTEST_SENTENCE, _LONGEST_HEADING = 4, 9


def doubts_of(remarks: Iterable[str]) -> Iterator[Doubt]:
    """A statement is on these very words, so a saved one does not cover the next file's."""
    distinct = list(dict.fromkeys(remarks))
    for first in range(0, len(distinct), _MOST_SHOWN):
        shown = distinct[first : first + _MOST_SHOWN]
        digest = hashlib.sha256(ascii(shown).encode()).hexdigest()[:6]
        quoted = Listing(tuple(map(Quotation, shown)), _MOST_SHOWN)
        message = Message("doubts.remarks", count=len(shown), remarks=quoted)
        assumed = assuming("doubts.as_harmless", f"harmless#{digest}", count=len(shown))
        yield Doubt(message, assumed, (), is_faint=True)


def footer_doubts(footer: Sequence[Cells]) -> Iterator[Doubt]:
    """Of a large file, whose evidence stops before its end and cannot check a count."""
    return doubts_of(remark for remark in as_remarks(footer) if says_more(remark, Figures({})))


def as_remarks(rows: Sequence[Cells]) -> list[str]:
    """Each row as one text, less the text of a prompt. A list gives only its stock phrases."""
    alike: dict[str, list[list[str]]] = defaultdict(list)
    for row in filter(None, map(filled_cells, rows)):
        texts = list(row.values())
        if not is_a_prompt(texts) or _TRUTH_IN_A_TEMPLATE.search(texts[1]):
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
    return [*failure_totals(rows), *remarks][:_MOST_READ]


def is_a_prompt(texts: Sequence[str]) -> bool:
    """Whether a row holds a prompt, or one of its examples, beside its key."""
    return len(texts) == 2 and " " not in texts[0] and bool(_PROMPT.search(texts[0]))


def says_more(remark: str, figures: Figures) -> bool:
    """Whether it tells of some handling, or holds a sentence, that nothing excuses."""
    caption, value = remark.partition(" | ")[0], remark.rpartition(" | ")[2]
    is_machines_truth = speaks_of_labelling(caption) and is_a_machine(value)
    is_filter = _CONDITION.search(plain_remark(remark))
    # "130 runs" tells of no replay above 130 rows.
    admits = admits_handling(re.sub(rf"\b{figures.size}\b(?= [a-z])", "", remark))
    if admits or is_filter or is_machines_truth or _TRUTH_IN_A_TEMPLATE.search(value):
        return True
    if label_key(caption) in figures.classes or label_key(value) in figures.classes:
        # Beside a class, a sentence is an example or a definition, unless it is about the model.
        return any(names_a_machine(word) for word in remark.split() if word.isalpha())
    return _holds_prose(remark, figures)


def _holds_prose(remark: str, figures: Figures) -> bool:
    clauses = [one for one in _unexcused_clauses(remark) if not _reassures(one, figures)]
    is_long = len(re.findall(r"[a-z]{3,}", " ".join(clauses))) > _LONGEST_HEADING
    is_header = remark.count(" | ") > 1
    lacks_answers = not (is_header or figures.unanswered) and any(map(_NO_ANSWER.search, clauses))
    return is_long or lacks_answers or any(map(_is_sentence, clauses))


def _is_sentence(clause: str) -> bool:
    has_a_verb = _VERB.search(clause) or _DENIAL.match(clause)
    return bool(has_a_verb) and len(re.findall(r"[a-z]+", clause)) >= _SHORTEST_SENTENCE


def _reassures(clause: str, figures: Figures) -> bool:
    """Unless it goes on to say which cases it means."""
    is_plain = figures.are_restated_in(clause) or _REASSURING.search(clause)
    return bool(is_plain) and not (_EXCEPTION.search(clause) or _RELATIVE.search(clause))


def admits_handling(remark: str) -> bool:
    """The narrower test, for texts that may well be sentences about something else."""
    clauses = (one for one in _unexcused_clauses(remark) if not is_setting(one))
    return tells_of_handling(_NAMES.sub("", " ".join(clauses)))


def _unexcused_clauses(remark: str) -> Sequence[str]:
    clauses = filter(None, map(str.strip, _CLAUSE_END.split(_LINK.sub("", plain_remark(remark)))))
    return [one for one in clauses if not _denies_a_flaw(one)]


def _denies_a_flaw(clause: str) -> bool:
    """As "no case was removed" does, unlike "no call reached the model"."""
    is_of_a_flaw = tells_of_handling(clause) or _FLAW.search(clause) or clause.count(" ") < 3
    denies = _NIL.search(clause) or (_DENIAL.search(clause) and is_of_a_flaw)
    return bool(denies) and not _EXCEPTION.search(clause)
