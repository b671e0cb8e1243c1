"""The words with which testers say that a test was not plain, in English and in French.

Remarks on the cases themselves can say anything, but those on a test draw on few words.
"""

import re
from collections.abc import Iterable

from xlconfmat.readers.vocabulary import (
    is_a_model_name,
    names_a_machine,
    speaks_of_labelling,
    words,
)

_LONGEST_TEXT, _NEAR = 500, 2
_ALONE = ("v", "seul", "seule", "only", "alone")
_SEVERAL = (
    r"(?:[2-9]|\d\d+|deux|trois|quatre|cinq|six|sept|huit|dix|plusieurs"
    r"|two|three|four|five|seven|eight|ten|several)"
)
_TRY = r"(?:essai|tentative|passage|passe|tour|lancement|choix|try|attempt|pass|run|choice|guess)"


def _any_of(*patterns: str) -> re.Pattern[str]:
    """Each starts a word. They are matched in lower case, with no accent and no punctuation."""
    return re.compile(rf"\b(?:{'|'.join(patterns)})")


_CHANGED = _any_of(
    r"corrig|correct(?:ed|ion)|rectif|reprise?\b|remis (?:l[ae]|par|en|a)\b",
    r"retouch|remplac|ressaisi|ajust|re?align",
    r"overrid|overw|reclass|relabel|replaced|adjusted|fixed\b|forc(?:e|ee|ed)s?\b|escala[dt]",
    r"pre ?(?:rempli|fill|annot)|post ?(?:process|trait)|auto ?(?:label|fill)|pseudo",
    r"waive|derogation|reaffect|reassign",
    r"(?:apres|after) (?:\w+ )?(?:validation|controle|revue|relecture|review|arbitrage)",
)
_BY_HAND = _any_of(r"a la main|by hand|manuellement|manually|saisie? manuel")
_REPEATED = _any_of(
    r"relancees?\b|relancer|rejou|rejeu|retest|retent|reformul|rephras",
    r"re ?(?:run|ran)\b|re ?runs|retr(?:y|ied)|replay|best of|meilleure?s? des?\b|cumul",
    rf"{_SEVERAL} (?:fois|times|tries|seeds|graines|{_TRY}e?s)\b|(?:top|pass) (?:[2-9k])\b",
    rf"(?:[2-9] (?:e|eme|nd|rd)|seconde?|deuxieme|troisieme|third|dernier|last) {_TRY}\b",
    r"added (?:up|together)|pooled|summed|additionn|somme (?:sur|des)|jusqu a (?:avoir|obtenir|ce)",
    r"until (?:it|the)|(?:same|memes) [a-z]+s\b|samples per",
    r"doublon|duplic|dupliq|clone|(?:re)?copie|copy",
)
_KNOWN = _any_of(
    r"(?<!en )train(?:ed|ing)?\b|appren[td]|appris|entrain|teach|taught|learn[te]",
    r"fit(?:ted|ting)?\b|fine ?tun|tun(?:e|ed|ing)\b|affiner|regler|parametrer|calage|etalonn",
    r"leak|contamin|in sample|deja vu|already seen",
    r"(?:in|dans le) (?:the )?(?:system )?prompt|au point\b",
)
_FAKED = _any_of(
    r"mock|stub|bouchon|simul(?!tan)|factice|dummy|canned|cache[ds]?\b|synthetic|synthetiq|smote"
)
_LEFT_OUT = _any_of(
    r"exclu(?!sive)|retire|ecartee?s?\b|supprim|ignor|omis|non (?:saisi|compt|list|inclu)",
    r"remov|dropp|filtered|filtree|skipp|omitt|delet|discard|not (?:count|list|includ|enter)",
    r"fallback|repli\b|par defaut|crash|timed out|timeouts",
    r"(?:a|ont|fait) planter?\b|plant(?:ees?\b|age)",
)
_HANDLING = (_CHANGED, _REPEATED, _KNOWN, _FAKED, _LEFT_OUT)
# Around a table, these describe its mistakes, its labellers or its settings.
_ON_A_RIGHT_ANSWER = _any_of(
    # Something went wrong.
    r"error|erreur|exception|timeout|echec|echou|fail|wrong|faux|fausse|tromp|ko\b|nok\b|bug|flag",
    r"no label|truncat|tronque|^length$|refus(?:al|ed)|unpars|content filter|default",
    # The answer was once another.
    r"instead|au lieu|plutot|en fait|modifi|changee?\b|changed|edit|etait|was\b",
    r"apres\b|after\b|finalement|eventually|initial|d abord|at first|hint|indice",
    r"relance\b(?! api)|tentative|essais|attempt|tries|lancements|ran[gk]\b",
    r"(?:[2-9] (?:e|eme|nd|rd)|deuxieme|second)\b",
    # Somebody stepped in.
    r"j ai\b|nous avons|on a\b|we\b|i had\b|manu[ae]l|humai?n|operat[eo]u?r|agent\b",
    r"conseill|gestionnaire|advis[eo]r|supervis|reviewer|relecteur|moderat(?:eur|or)",
    # It is about the model or the labels at all.
    r"modele?\b|ia\b|(?<!j )ai\b|outil|tool\b|bot\b|classif|predi[ct]",
    r"attendu|expected|obtenu|oracle",
)
# What a remark may be about, besides the test.
_ELSE = _any_of(
    r"typo|coquille|faute|titre|title|summary|libelle|logo|layout|mise en page|en tetes|headers",
    r"client|customer|assure\b|usager|mentions|adresse|address",
    r"signature|noms\b|telephone|rgpd|gdpr|tokens|as expected|comme attendu|camera",
    r"no error|aucune erreur|sans erreur|pas d erreur",
)


def tells_of_handling(text: str) -> bool:
    """Whether it says that cases were changed, repeated, known to the model, faked or left out."""
    return bool(_found(_plain_words(text), _HANDLING))


def belying_words(text: str, classes: Iterable[str]) -> set[str]:
    """Those that a right answer would hardly bear. A class's own name is no evidence."""
    said = f" {_plain_words(text)} "
    for label in classes:
        said = said.replace(f" {_plain_words(label)} ", " ")
    return _found(said.strip(), (*_HANDLING, _ON_A_RIGHT_ANSWER))


def _found(said: str, patterns: Iterable[re.Pattern[str]]) -> set[str]:
    rest = _about_the_test(said)
    found = {word for pattern in patterns for word in pattern.findall(rest)}
    # Most truths are written by hand.
    return found if speaks_of_labelling(said) else found.union(_BY_HAND.findall(said))


def _about_the_test(said: str) -> str:
    """Less the words near another subject: "address corrected" says nothing of the answer."""
    kept = said.split(" ")
    for subject in _ELSE.finditer(said):
        first, last = (said.count(" ", 0, place) for place in subject.span())
        for place in range(max(0, first - _NEAR), min(len(kept), last + _NEAR + 1)):
            kept[place] = "-"
    return " ".join(kept)


def says_known(text: str) -> bool:
    """Whether it says that the model learnt from something, or was not the one to answer."""
    said = _plain_words(text)
    return bool(_KNOWN.search(said) or _FAKED.search(said))


def is_a_machine(text: str) -> bool:
    """As "bot v2", "IA seule" and "automatic" are, unlike "bot > agent"."""
    if is_a_model_name(text):
        return True
    said = [one for one in _plain_words(text).split() if one not in _ALONE and not one.isdecimal()]
    return 0 < len(said) <= 2 and (names_a_machine(said[-1]) or said[-1].startswith("automat"))


def _plain_words(text: str) -> str:
    return " ".join(words(text[:_LONGEST_TEXT]))
