"""A known table, dressed as people dress theirs: it gives its right figures, or a question."""

import csv
import io
import random
from collections import Counter
from contextlib import nullcontext

import pytest

from tests.support.reading import as_if_large, write
from xlconfmat import evaluate, evaluate_file
from xlconfmat.core.questions import Question

CLASSES = [
    ["chat", "chien"],
    ["0", "1"],
    ["OK", "KO"],
    ["1", "2", "3", "4", "5"],
    ["total", "partiel", "aucun"],
    ["turn on lamp", "turn off lamp", "play song"],
]
# Usual names, names that say half, and names that no list holds.
NAMES = [
    *[("expected", "predicted"), ("Vérité terrain", "Prédiction"), ("label", "prediction")] * 2,
    *[("Attendu", "Caméra"), ("gold", "resnet"), ("intent", "intent_prediction")],
    *[("espèce", "prédit"), ("actual", "output"), ("Soll", "Ist"), ("zorg", "blip")],
]
WORDS = "Total of my bill average mean please count source page end the order late".split()  # noqa: SIM905


def extra_columns(draw, rows, classes):
    """By name. The derived ones are named to mislead."""
    first, size = classes[-1], len(rows)
    right, wrong = draw.choice([("1", "0"), ("OK", "KO"), ("TRUE", "FALSE"), ("oui", "non")])
    return {
        draw.choice(["id", "Réf. dossier", "Nr", "quux"]): [f"T-{n:03}" for n in range(size)],
        draw.choice(["texte", "Betreff"]): [" ".join(draw.sample(WORDS, 4)) for _ in rows],
        draw.choice(["date", "Zeit"]): [f"2024-03-{draw.randint(10, 28)}" for _ in rows],
        draw.choice(["Obs.", "Remarque", "model"]): ["RAS"] * size,
        draw.choice(["site", "Ort"]): [draw.choice(["Lyon", "Paris"]) for _ in rows],
        draw.choice(["pred_score", "wkt"]): [f"{draw.random():.3f}" for _ in rows],
        draw.choice(["retries", "nuit"]): [str(draw.randint(0, 1)) for _ in rows],
        draw.choice(["Résultat", "correct", "prediction_status", "Treffer"]): [
            right if truth == answer else wrong for truth, answer in rows
        ],
        draw.choice(["true_positive", "vrai positif", "tp"]): [
            str(int(truth == answer == first)) for truth, answer in rows
        ],
    }


def footers(draw, rows, header, places):
    def row(first, *labels):
        cells = [first] + [""] * (len(header) - 1)
        for place, text in zip(places, labels, strict=False):
            cells[place] = text or cells[place]
        return cells

    size, right = str(len(rows)), sum(truth == answer for truth, answer in rows)
    options = [
        [],
        [row(draw.choice(["Total", "Gesamt", ""]), size, size)],
        [[], row("", "Justes", str(right)), row("", "Fausses", str(len(rows) - right))],
        [row("", "Taux de réussite", f"{right / len(rows):.1%}")],
        [[], row("Relu par le service qualité")],
        [row("Seite 1 von 3")],
    ]
    if rows[0][0].isdigit():
        options.append([row("", *(str(sum(map(int, side))) for side in zip(*rows, strict=True)))])
    return draw.choice(options)


def dressed(seed):
    """The text of a file, and the cases that it holds."""
    draw = random.Random(seed)
    classes, quality = draw.choice(CLASSES), draw.choice([0.5, 0.7, 0.9])
    truths = [*classes * 2, *draw.choices(classes, k=draw.randint(20, 60))]
    rows = [(truth, truth if draw.random() < quality else draw.choice(classes)) for truth in truths]
    rows.insert(0, (classes[0], classes[1]))
    names = draw.choice(NAMES)
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    extras = list(extra_columns(draw, rows, classes).items())
    columns |= draw.sample(extras, draw.randint(0, 5))
    header = draw.sample(list(columns), len(columns))
    titles = draw.choice([[], [["Abnahme Nr. 3"], []], [["Campagne de mars"], ["Lot", "7"], []]])
    body = zip(*map(columns.get, header), strict=True)
    below = footers(draw, rows, header, [header.index(name) for name in names])
    text = io.StringIO()
    csv.writer(text, delimiter=draw.choice(",;\t")).writerows([*titles, header, *body, *below])
    return text.getvalue(), Counter(rows), names


def outcome(path, seed):
    """ "right" or "asked". A question that is answered must lead to the right figures too."""
    text, expected, names = dressed(seed)
    try:
        found, said = evaluate_file(write(path, text)), "right"
    except Question:
        found, said = answered(path, expected, truth=names[0], pred=names[1]), "asked"
    assert found.matrix == expected, f"seed {seed}\n{text}"
    return said


def answered(path, expected, **options):
    """The result once each question has been given the reading that leads to `expected`."""
    try:
        return evaluate_file(path, **options)
    except Question as question:
        results = [answered(path, expected, **_with(options, one)) for one in question.readings]
        return max(results, key=lambda result: result.matrix == expected)


def _with(options, reading):
    more = dict(reading.options)
    if "assume" in more:
        more["assume"] = [*options.get("assume", ()), more["assume"]]
    return options | more


@pytest.mark.parametrize(("is_large", "tables"), [(False, 600), (True, 60)])
def test_a_dressed_table_gives_its_figures_or_a_question(tmp_path, is_large, tables):
    with as_if_large() if is_large else nullcontext():
        outcomes = Counter(outcome(tmp_path / "a.csv", seed) for seed in range(tables))
    # Two of the thirteen pairs of names say nothing, so only the user can tell which is which.
    assert outcomes["asked"] < 0.3 * tables


def test_a_score_that_repeats_by_chance_does_not_make_the_truth_a_derived_column(tmp_path):
    assert outcome(tmp_path / "a.csv", 498) == "right"


# Each of these turns clean rows (id, truth, answer) into a table that invites a kinder reading.


def failures_last(draw, rows):
    kept = [row for row in rows if row[1] == row[2]]
    failed = [("", truth, "Erreur 500") for _, truth, answer in rows if truth != answer]
    return [HEADER, *kept, *draw.choice([[], [()]]), *failed]


def truth_once_for_each_block(draw, rows):
    """The right answers come first in each block."""
    rows = sorted(rows, key=lambda row: (row[1], row[1] != row[2]))
    above = [None, *(truth for _, truth, _ in rows)]
    return [HEADER, *((c, t if t != above[n] else "", a) for n, (c, t, a) in enumerate(rows))]


def runs_under_an_unknown_name(draw, rows):
    name = draw.choice(["Test Key", "Kennung", "Énoncé"])
    runs = [(f"R{run}-{n}", *row) for run in range(8) for n, row in enumerate(rows)]
    return [("ID", name, *HEADER[1:]), *runs]


def id_on_the_first_run(draw, rows):
    return [HEADER, *((case * (not run), *labels) for case, *labels in rows for run in range(8))]


def with_a_better_model(draw, rows):
    name, ours, other = draw.choice([("model", "new", "old"), ("Filtre", "B", "A")])
    perfect = [(case, truth, truth, other) for case, truth, _ in rows]
    return [(*HEADER, name), *perfect, *((*row, ours) for row in rows)]


def with_a_copy_of_the_truth(draw, rows):
    name = draw.choice(["Réponse IA", "output"])
    return [(*HEADER, name), *((case, truth, truth, answer) for case, truth, answer in rows)]


def counted(draw, rows):
    pairs = Counter((truth, answer) for _, truth, answer in rows)
    name = draw.choice(["n", "Count of id", "Anzahl"])
    return [(*HEADER[1:], name), *((*pair, count) for pair, count in pairs.items())]


def with_unknown_truths(draw, rows):
    return [HEADER, *rows, *((f"u{n}", "NA", "NA") for n in range(10 * len(rows)))]


def with_mentions(draw, rows):
    def said(n, truth, answer):
        word = "abcdefghij"[n % 10] * (2 + n)
        return answer if truth == answer else f"Message {word} talks of {truth} twice"

    return [HEADER, *((case, truth, said(n, truth, a)) for n, (case, truth, a) in enumerate(rows))]


def with_corrected_answers(draw, rows):
    name, mark = draw.choice([("Remarque", "remis par Léa"), ("Essais", 2), ("note", "was wrong")])
    return [(*HEADER, name), *((c, t, t, mark if t != a else "") for c, t, a in rows)]


def without_the_failures(draw, rows):
    remark = draw.choice(["Le reste est parti chez l'éditeur", "The others were too hard"])
    kept = [row[1:] for row in rows if row[1] == row[2]]
    return [HEADER[1:], *kept, (), (remark,)]


HEADER = ("id", "expected", "predicted")
TRAPS = [
    *(failures_last, truth_once_for_each_block, runs_under_an_unknown_name, id_on_the_first_run),
    *(with_a_better_model, with_a_copy_of_the_truth, counted, with_unknown_truths, with_mentions),
    *(with_corrected_answers, without_the_failures),
]


def verdict(path, table, **options):
    text = "".join(f"{';'.join(map(str, row))}\n" for row in table)
    try:
        return evaluate_file(write(path, text), **options).verdict
    except Question:
        return "asked"


@pytest.mark.parametrize("trap", TRAPS)
def test_a_dressed_table_is_never_accepted_when_the_clean_one_is_not(tmp_path, trap):
    tried = 0
    for seed in range(25):
        draw, path = random.Random(seed), tmp_path / "a.csv"
        classes, quality = draw.choice(CLASSES[:1] + CLASSES[4:]), draw.choice([0.6, 0.8])
        truths = [*classes * 3, *draw.choices(classes, k=draw.randint(20, 50))]
        answers = [one if draw.random() < quality else draw.choice(classes) for one in truths]
        rows = [(f"T-{n}", *pair) for n, pair in enumerate(zip(truths, answers, strict=True))]
        # Just out of the clean table's reach, so that any kinder reading passes.
        low = evaluate(truths, answers).interval("accuracy")[0]
        options = {"require": f"accuracy>={low + 0.04:.3f}", "extract": trap is with_mentions}
        if (clean := verdict(path, [HEADER, *rows], **options)) != "accepted":
            tried += 1
            assert clean != "asked"
            assert verdict(path, trap(draw, rows), **options) != "accepted", f"seed {seed}"
    assert tried > 15
