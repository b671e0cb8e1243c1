"""What a column's name, or a word that testers put in its cells, says: in English and in French."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import Literal

from xlconfmat.core.cases.labels import BOOLEANS, plain


class Meaning(Enum):
    TRUTH = auto()
    PREDICTION = auto()
    # "Actual" is the truth beside "predicted", and the prediction beside "expected".
    EITHER = auto()
    # These three need their values to bear them out: "model" may hold the model's name.
    MAYBE_TRUTH = auto()
    MAYBE_PREDICTION = auto()
    CLASS = auto()
    ID = auto()
    COUNT = auto()
    # Whether the model was right.
    OUTCOME = auto()


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_EXPECTED = _set("expected expectation attendu attendue attendus attendues")
_TRUTH = _set(
    "truth truths true groundtruth gt ytrue ytest gold golden oracle verite verites vrai vraie "
    "vrais vraies veritable"
)
_PREDICTION = _set(
    "pred preds predict predicted prediction predictions ypred yhat hat predit predite predits "
    "predites prevision previsions obtained obtenu obtenue obtenus obtenues detected detecte "
    "detectee inferred estimated estime estimee guess guessed"
)
_EITHER = _set(
    "actual actuals real reel reelle reels reelles realite obs observed observe observee "
    "constate constatee prevu prevue"
)
_MAYBE_TRUTH = _set(
    "reference references ref target targets cible annotation annotated annote annotee human "
    "humain humaine expert manual manuel manuelle correct correcte bonne"
)
_PEOPLE = _set(
    "human humain humaine expert controleur inspecteur inspector operateur operator annotateur "
    "annotator moderateur moderator reviewer relecteur medecin doctor"
)
_MACHINES = _set("model modele ai ia classifier classifieur system systeme llm bot robot chatbot")
# What was decided, without saying by whom.
_SAID = _set("answer reponse response result resultat decision")
# "Robot" may well be a class, which a formula must not take for a header.
_MAYBE_PREDICTION = (
    (_MACHINES - {"bot", "robot"}) | _SAID | _set("output sortie detection inference got")
)
_CLASS = _set("label labels class classes classe y etiquette libelle category categorie")
VOCABULARY = {
    Meaning.TRUTH: _EXPECTED | _TRUTH,
    Meaning.PREDICTION: _PREDICTION,
    Meaning.EITHER: _EITHER,
    Meaning.MAYBE_TRUTH: _MAYBE_TRUTH,
    Meaning.MAYBE_PREDICTION: _MAYBE_PREDICTION,
    Meaning.CLASS: _CLASS,
}
_SCORE = _set(
    "score scores proba probas prob probs probability probabilities probabilite confidence "
    "confiance conf logit logits"
)
# A name with one of these is about the labels, as in "prediction time", and holds none.
_ABOUT = _SCORE | _set(
    "time temps date duration duree latency latence ms comment comments commentaire commentaires "
    "accuracy exactitude rate taux version count total vs"
)
_REMARKS = _set(
    "note notes remark remarks remarque remarques obs observation observations reason raison "
    "motif explanation explication justification rationale error erreur status statut"
)
_JUDGEMENT = _set("correct correcte ok juste exacte match")
_COUNT = _set("n nb count counts nombre effectif effectifs freq frequency frequence occurrences")
_SEVERAL_CASES = _set(
    "cas cases tickets dossiers demandes requetes requests volume occurrences effectif hits"
)
_RUN = _set(
    "run runs execution exec essai tirage repetition repeat rep seed graine iteration trial "
    "attempt tentative passage passe retry"
)
_TEST = _set(
    "model models modele modeles llm version versions variant variante engine moteur algorithm "
    "algorithme algo classifier classifieur checkpoint provider fournisseur build release split "
    "partition fold experiment experience config configuration"
)
_CAMPAIGN = _set(
    "campaign campagne cycle sprint milestone jalon prompt deployment environment environnement"
)
_SUBSET = _set("dataset subset jeu")
_EXCLUSION = _set("doublon doublons duplicate duplicates exclu exclue exclure excluded obsolete")
_BREAKDOWNS = _set("error erreur exception timeout timed crash crashed plantage fallback aborted")
_NOT_RUN = re.compile(
    r"to ?do|untested|skipped|pending|blocked|bloquee?|en attente|a (?:executer|faire|tester)"
    r"|no run|not (?:run|executed|tested)|non (?:executee?|testee?|testable|jouee?)"
)
# What a case is like, before any model sees it. It is no surprise that such groups fare apart.
_TRAITS = _set(
    "site agence agency region pays country ville city magasin store usine plant langue language "
    "lang locale canal channel device appareil camera browser navigateur os difficulte difficulty "
    "complexite complexity priorite priority importance severite severity criticite niveau level "
    "categorie category famille family theme topic domaine domain composant component "
    "produit product genre gender sexe sex age segment longueur length taille "
    "size qualite quality eclairage lighting meteo weather"
)
_CORRECTION = _set(
    "correction corrections corrected corrige corrigee revised revise revisee review reviewed revu "
    "revue relu relue relecture validated valide validee verified verifie verifiee override "
    "arbitrage arbitre arbitree arbitrated arbitration adjudicated adjudication rectifie rectifiee"
)
_ID = _set("id ids identifiant identifier uuid guid")
# What a case is, from the surest name for an id to the least sure.
_CASE_NAMES = (
    *("testcase", "test", "cas", "case", "image", "img", "photo", "picture", "fichier", "file"),
    *("filename", "filepath", "path", "chemin", "piece", "echantillon", "sample", "specimen"),
    *("document", "doc", "item", "ticket", "dossier", "numero", "num", "no", "index"),
    *("reference", "ref"),
)
_NUMBER_SIGNS = _set("# N° n° Nº nº №")
_ID_FILLERS = _set("de du d l la n no num numero number name nom of the test")
_LINKING_WORDS = _set("ground terrain de du la le par of the by")
_SUBHEADINGS = _set("name nom value valeur code text texte string str type int integer entier")
_LEANINGS: dict[Meaning | None, int] = {
    Meaning.TRUTH: 1,
    Meaning.MAYBE_TRUTH: 1,
    Meaning.EITHER: 0,
    Meaning.CLASS: 0,
    Meaning.MAYBE_PREDICTION: -1,
    Meaning.PREDICTION: -1,
}
_TOTAL = re.compile(r"(?:(?:grand|sous|sub)[- ]?)?tota(?:l|ls|ux)\b.*|.* total|somme|sum|σ", re.S)
_SUMMARY = re.compile(
    r"(?:moyenne|average|mean|count|nombre|nb|accuracy|exactitude|precision|recall|rappel"
    r"|specifici(?:te|ty)|(?:score )?f1|taux|source|page|export\w*|gener\w+|end|fin)\b.*",
    re.S,
)
_MODEL_NAME = re.compile(
    r"\b(?:gpt|claude|mistral|mixtral|llama|gemini|gemma|qwen|phi|bert)\b|\d b\b"
)
_MAX_WORDS = 10
_MAX_LENGTH = 100


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words of a name, in lower case without accents: y_true and yTrue give the same."""
    spaced = re.sub(r"(?<=[a-zé])(?=[A-Z])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|\d+", plain(spaced)))


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning | None:
    """What a column with this name usually holds, if the name is a usual one."""
    if len(name) > _MAX_LENGTH or name.casefold() in BOOLEANS:
        return None
    if name in _NUMBER_SIGNS:
        return Meaning.ID
    found = set(words(name))
    if found & _COUNT and found <= _COUNT | {"de", "of", "cas", "cases", "star"}:
        return Meaning.COUNT
    if len(words(name)) > _MAX_WORDS or found & _ABOUT:
        return None
    # "Prédiction attendue" is what the model should have said.
    if found & _EXPECTED:
        return Meaning.OUTCOME if found & _JUDGEMENT else Meaning.TRUTH
    # "Détecté par le contrôleur" is a person's word, whatever the verb.
    if found & _PEOPLE and found & (_PREDICTION | _SAID) and not found & _MACHINES:
        return Meaning.MAYBE_TRUTH
    if found & _PREDICTION:
        return Meaning.OUTCOME if found & (_TRUTH | _JUDGEMENT) else Meaning.PREDICTION
    if found & _JUDGEMENT and found <= _JUDGEMENT | {"is", "est"}:
        return Meaning.OUTCOME
    for result, vocabulary in VOCABULARY.items():
        if found & vocabulary:
            return result
    return None if id_rank(name) is None else Meaning.ID


def header_roles(first: str, second: str) -> Literal["truth-first", "pred-first"] | None:
    """Which of two names is the truth's, if between them they name a truth and a prediction."""
    leanings = [_LEANINGS.get(meaning(name)) for name in (first, second)]
    if leanings[0] is None or leanings[1] is None or leanings[0] * leanings[1] > 0:
        return None
    if leanings[0] == leanings[1]:
        return None
    return "truth-first" if leanings[0] > leanings[1] else "pred-first"


def id_rank(name: str) -> int | None:
    """How surely a name is an id's, 0 being the surest; None if it is not."""
    found = set(words(name[:_MAX_LENGTH]))
    if found & _ID:
        # "user_id" names something, but not always the case.
        if found <= _ID:
            return 0
        return 1 if found <= _ID | _ID_FILLERS | set(_CASE_NAMES) else 2 + len(_CASE_NAMES)
    for rank, word in enumerate(_CASE_NAMES, 2):
        if word in found and found <= _ID_FILLERS | set(_CASE_NAMES):
            return rank
    return 1 if name in _NUMBER_SIGNS else None


def numbers_runs(name: str) -> bool:
    """Whether a column with this name usually says which run of a case a row is."""
    found = set(words(name[:_MAX_LENGTH]))
    return bool(found & _RUN) and found <= _RUN | _ID | _ID_FILLERS | {"index", "idx", "key"}


def names_a_test(name: str) -> bool:
    """Whether a column with this name usually says which model, or which data set, a row is of."""
    # A nested key says where it was found, as "response.model" does.
    found = set(words(name[:_MAX_LENGTH].rpartition(".")[2]))
    tried = {"teste", "testee", "tested", "utilise", "utilisee", "used"}
    fillers = _ID | _ID_FILLERS | tried | {"prompt", "ia", "ai"}
    return bool(found & _TEST) and found <= _TEST | fillers


def hints_at_a_test(name: str) -> bool:
    """Whether it has such a word among others, as "request.model" and "browser version" do."""
    found = set(words(name[:_MAX_LENGTH]))
    return bool(found & (_TEST | _CAMPAIGN)) and not found & (_SCORE | _REMARKS)


def names_a_release(value: str) -> bool:
    """Whether a cell holds a version's number among words, as "Bot 2.0" and "v3" do."""
    return bool(re.search(r"(?i)\bv\d|[a-z] \d+\.\d+\b(?!\.\d{4})", value[:_MAX_LENGTH]))


def names_a_judgement(name: str) -> bool:
    """Whether it says what was decided, but not by whom: a model, or the person who checked it."""
    found = set(words(name[:_MAX_LENGTH]))
    return meaning(name) is Meaning.MAYBE_PREDICTION and found & _MAYBE_PREDICTION <= _SAID


def names_a_subset(name: str) -> bool:
    """Whether a column with this name may say which rows belong to the test."""
    return not _SUBSET.isdisjoint(words(name[:_MAX_LENGTH]))


def names_an_exclusion(name: str) -> bool:
    """Whether a column with this name usually marks the rows that must not count."""
    found = set(words(name[:_MAX_LENGTH]))
    return bool(found & _EXCLUSION) and found <= _EXCLUSION | {"is", "est", "a", "cas"}


def says_not_run(status: str) -> bool:
    return _NOT_RUN.fullmatch(" ".join(words(status[:_MAX_LENGTH]))) is not None


def says_broke_down(status: str) -> bool:
    is_http_error = bool(re.fullmatch(r"[45]\d\d", status))
    return is_http_error or not _BREAKDOWNS.isdisjoint(words(status[:_MAX_LENGTH]))


def speaks_of_counts(name: str) -> bool:
    return not (_COUNT | {"fois", "times"}).isdisjoint(words(name[:_MAX_LENGTH]))


def speaks_of_labelling(name: str) -> bool:
    """Whether a column is about the truth, as "label source" is."""
    found = words(name[:_MAX_LENGTH])
    return any(word in _TRUTH or word.startswith(("label", "annot", "etiquet")) for word in found)


def names_a_machine(name: str) -> bool:
    return not _MACHINES.isdisjoint(words(name[:_MAX_LENGTH]))


def is_a_model_name(text: str) -> bool:
    """Such as "gpt-4o" or "router-8b"."""
    return (
        " " not in text
        and "-" in text
        and bool(_MODEL_NAME.search(" ".join(words(text[:_MAX_LENGTH]))))
    )


def names_a_trait(name: str) -> bool:
    return not _TRAITS.isdisjoint(words(name[:_MAX_LENGTH]))


def names_a_version(name: str) -> bool:
    """Whether it may head the answers of one more model or run, as "v2" and "essai 2" do."""
    found = words(name[:_MAX_LENGTH])
    return found[:1] == ("v",) or not (_TEST | _RUN).isdisjoint(found)


def names_training(value: str) -> bool:
    """Whether a cell says that the model learnt from this row."""
    learning = {"train", "training", "apprentissage", "entrainement"}
    found = set(words(value[:_MAX_LENGTH]))
    data = {"set", "jeu", "d", "data"}
    # Beside other words, "training" alone may be a topic.
    return bool(found & learning) and (found <= learning or bool(found & data))


def names_errors(name: str) -> bool:
    return not {"error", "erreur", "exception"}.isdisjoint(words(name[:_MAX_LENGTH]))


def names_a_correction(name: str) -> bool:
    """Whether a column with this name may hold a better truth than the first that was written."""
    is_truth = meaning(name) in (Meaning.TRUTH, Meaning.MAYBE_TRUTH)
    return is_truth or names_a_review(name)


def names_a_review(name: str) -> bool:
    return not _CORRECTION.isdisjoint(words(name[:_MAX_LENGTH]))


def names_a_case(name: str) -> bool:
    found = set(words(name[:_MAX_LENGTH]))
    return id_rank(name) is not None or bool(found & {"key", "cle", "question", "prompt", "input"})


def names_remarks(name: str) -> bool:
    """Whether a column is about the test, so that its texts say nothing of which case a row is."""
    return not (_ABOUT | _REMARKS).isdisjoint(words(name[:_MAX_LENGTH]))


def names_comments(name: str) -> bool:
    """Whether it holds a tester's own words, unlike a model's explanation."""
    return any(
        word.startswith(("comment", "note", "remar", "obs")) for word in words(name[:_MAX_LENGTH])
    )


def names_results(name: str) -> bool:
    """Whether a column with this name may say how each test went."""
    results = {"result", "resultat", "status", "statut", "verdict", "outcome", "etat", "test"}
    return not (results | _JUDGEMENT).isdisjoint(words(name[:_MAX_LENGTH]))


def names_a_score(name: str) -> bool:
    return not _SCORE.isdisjoint(words(name[:_MAX_LENGTH]))


def is_row_number(name: str) -> bool:
    """Whether a name says "number", and not of what."""
    found = set(words(name[:_MAX_LENGTH]))
    return name in _NUMBER_SIGNS or (bool(found) and found <= {"n", "no", "num", "numero", "index"})


def sums_up(name: str) -> bool:
    """Whether a name is a count's, or a pivot table's, such as "Nombre de Id"."""
    first, *others = words(name[:_MAX_LENGTH]) or [""]
    is_pivot = first in _COUNT | {"sum", "somme"} and others[:1] in (["de"], ["of"], ["d"])
    return is_pivot or meaning(name) is Meaning.COUNT


def counts_cases(name: str) -> bool:
    """Whether it speaks of several cases, as "Tickets identiques" does, unlike "Nb pages"."""
    return id_rank(name) is None and not _SEVERAL_CASES.isdisjoint(words(name[:_MAX_LENGTH]))


def numbers_rows(name: str) -> bool:
    """Whether it is that of an index, as "testIdx" is."""
    return not {"idx", "index", "rank", "rang"}.isdisjoint(words(name[:_MAX_LENGTH]))


def is_usual_truth(name: str) -> bool:
    """Whether data sets give their truth this very name, so that its values need no check."""
    return words(name) in {("label",), ("labels",), ("y",), ("target",), ("class",), ("classe",)}


def is_plain(name: str, other: str) -> bool:
    """Whether a name says its role and no more than its peer's does, unlike "true positive"."""
    return set(words(name)) <= _LINKING_WORDS.union(words(other), *VOCABULARY.values())


def is_total(text: str) -> bool:
    return _TOTAL.fullmatch(plain(text[:_MAX_LENGTH])) is not None


def is_summary(text: str) -> bool:
    """Whether it starts as a figure or a remark under a table does. Alone, that proves nothing."""
    text = plain(text[:_MAX_LENGTH])
    return is_total(text) or (bool(_SUMMARY.fullmatch(text)) and text != "moyenne")


def is_surely_subheading(text: str) -> bool:
    """Whether a cell under a header is no label: "classe", "%", a ruler of dashes."""
    found = set(words(text[:_MAX_LENGTH]))
    return bool(found and found <= _CLASS - {"y"}) or bool(re.fullmatch(r":?[-=+]{3,}:?|%", text))


def is_subheading(text: str) -> bool:
    """Whether a cell under a header may be more header, as "réelle", "texte" or "(0/1)" may."""
    if is_surely_subheading(text) or re.fullmatch(r"\(.*\)|\[.*\]|-", text):
        return True
    found = set(words(text[:_MAX_LENGTH]))
    # "classe 1" is a label.
    if len(text) < 2 or not found or any(map(str.isdigit, found)):
        return False
    return meaning(text) in VOCABULARY or found <= _SUBHEADINGS
