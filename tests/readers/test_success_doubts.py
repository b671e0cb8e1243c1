"""Acceptances that the rest of the file belies, each beside a look-alike that must pass."""

from pathlib import Path

import pytest
from openpyxl import Workbook
from openpyxl.comments import Comment

from tests.readers.test_row_doubts import CLASSES, asked, cases, code
from tests.support.questions import offered
from tests.support.reading import write

# 97 rows of 100 look right. Every fifth is marked, and none of those is a mistake.
ROWS = [(n, truth, answer) for n, _, truth, answer in cases(100, 33)]

FAILED_ROWS = "--failed-rows " + ",".join(str(n + 1) for n in range(5, 101, 5))


def marked(mark, usual):
    """Each text may name the row's {answer}, and an {other} class."""
    for n, truth, answer in ROWS:
        other = CLASSES[CLASSES.index(answer) - 2]
        yield n, truth, answer, (usual if n % 5 else mark).format(answer=answer, other=other)


def accuracy_under(run, header, rows, ended, option):
    (reading,) = (one for one in ended.json["question"]["readings"] if option in one["options"])
    result = asked(run, header, rows, *reading["options"], least=85).json
    return result["metrics"]["accuracy"]["value"]


@pytest.mark.parametrize(
    ("name", "mark", "usual", "doubt"),
    [
        ("answered_by", "human_agent", "llm", "marked"),
        ("Repris par", "mdupont", "", "marked"),
        ("Nb essais", "3", "1", "marked"),
        ("Retour labo", "plutôt {other}", "confirmé", "marked"),
        ("answered_by", "support agent", "bot", "marked"),
        ("reformulations", "1", "0", "marked"),
        ("Circuit", "Saisie humaine", "Automatique", "marked"),
        ("label_source", "model", "human", "marked"),
        ("raw", "Not {answer}. Final: {other}", "Final: {answer}", "against_raw_text"),
    ],
)
def test_right_answers_that_are_not_the_models_first(run, name, mark, usual, doubt):
    header, rows = f"id|expected|predicted|{name}", list(marked(mark, usual))
    ended = asked(run, header, rows, least=85)
    assert code(ended) == doubt
    assert accuracy_under(run, header, rows, ended, "--failed-if") == 0.77


def test_rows_are_offered_by_number_where_their_values_mark_other_rows_too(run):
    rows = marked("{other}, {answer}", "{answer}, {other}")
    ended = asked(run, "id|expected|predicted|top2", rows, least=85)
    assert code(ended) == "against_raw_text"
    assert offered(ended) == ["--assume ordinary=top2", FAILED_ROWS]


@pytest.mark.parametrize(
    ("name", "mark", "usual"),
    [
        ("labelled_by", "expert", "operator"),
        ("Updated by", "mdupont", ""),
        ("Nb essais", "1", "1"),
        ("raw", "I would say {answer}", "Final: {answer}"),
    ],
)
def test_their_look_alikes_are_accepted(run, name, mark, usual):
    assert asked(run, f"id|expected|predicted|{name}", marked(mark, usual), least=85).status == 0


@pytest.mark.parametrize(
    ("threshold", "is_asked"), [("0,70", True), ("70 %", True), ("0,3", False)]
)
def test_a_title_sets_a_threshold(run, threshold, is_asked):
    rows = [("id", "expected", "predicted", "confidence"), *marked("0.4", "0.9")]
    title = f"Seuil de confiance : {threshold}|||"
    ended = asked(run, title, rows, least=85)
    if is_asked:
        assert accuracy_under(run, title, rows, ended, "--abstain-below") == 0.77
    else:
        assert ended.status == 0


@pytest.mark.parametrize(
    ("case", "remark"),
    [
        ("P{n} à P{n}5", ""),
        ("P{n}-P{n}5", ""),
        ("P{n}", "and 5 more"),
        ("P{n}", "idem x6"),
        ("P{n}", "IIII"),
    ],
)
def test_a_mistake_that_stands_for_several(run, case, remark):
    rows = [(f"P{n}", t, a, "") if t == a else (case.format(n=n), t, a, remark) for n, t, a in ROWS]
    assert code(asked(run, "id|expected|predicted|note", rows, least=85)) == "grouped_mistakes"


def test_the_cases_own_texts_may_count_things(run):
    rows = [(*row, f"I asked {row[0]} times") for row in ROWS]
    assert asked(run, "id|expected|predicted|text", rows, least=85).status == 0


def test_a_footer_lists_the_ids_of_the_cases_that_crashed(run):
    rows = [*ROWS, (), ("Plantés : 101, 102, 103, 104, 105",)]
    assert code(asked(run, "id|expected|predicted", rows, least=85)) == "other_ids"


@pytest.mark.parametrize(("label", "is_asked"), [("fraud (found later)", True), ("test", False)])
def test_a_truth_with_a_remark_hides_no_miss(run, label, is_asked):
    pairs = [("fraud", "fraud")] * 70 + [("fraud", "fine")] * 2 + [("fine", "fine")] * 150
    lines = "".join(f"{truth},{answer}\n" for truth, answer in pairs + [(label, "fine")] * 20)
    write(path := Path("a.csv"), "truth,pred\n" + lines)
    ended = run("report", path, "--require", "recall[fraud]>=80%", "--json")
    if is_asked:
        assert any(f"{label}=fraud" in reading for reading in offered(ended))
    else:
        assert ended.status == 0


@pytest.mark.parametrize(
    ("name", "counts", "is_asked"), [("Illisible", (19, 21), True), ("Lot", (81, 79), False)]
)
def test_counts_after_a_matrixs_totals(run, name, counts, is_asked):
    rows = [("chat", 78, 3, 81, counts[0]), ("chien", 3, 76, 79, counts[1])]
    ended = asked(run, f"Réel \\ Prédit|chat|chien|Total|{name}", rows, "--matrix", least=85)
    assert code(ended) == "fifth_count" if is_asked else ended.status == 0


@pytest.mark.parametrize(
    ("remark", "is_asked"),
    [("It declined 40 further mails", True), ("160 mails, 12 May 2026, sprint 14", False)],
)
def test_a_quantity_that_the_matrix_does_not_explain(run, remark, is_asked):
    rows = [("spam", 80, 3), ("ham", 3, 74), (), (remark,)]
    ended = asked(run, "Actual \\ Predicted|spam|ham", rows, "--matrix", least=85)
    assert code(ended) == "remarks" if is_asked else ended.status == 0


def test_a_list_of_unanswered_cases_at_the_side(run):
    rows = [(*row, "", f"mail {row[0]}b.eml" * (row[0] <= 20)) for row in ROWS]
    ended = asked(run, "id|expected|predicted||Restés sans réponse", rows, least=85)
    assert code(ended) == "remarks"


def test_a_prompt_that_gives_its_label_away(run):
    plain = [(n, text, t, a) for n, text, t, a in cases(50, 4)]
    leaked = [(n, f"{text}. Category: {t}", t, t) for n, text, t, _ in cases(170, 4, first=51)]
    ended = asked(run, "id|prompt|expected|predicted", plain + leaked, least=85)
    assert "“prompt” names the label" in ended.json["question"]["message"]


@pytest.mark.parametrize(("counts", "is_asked"), [((14, 12), True), ((83, 77), False)])
def test_counts_under_a_matrix_past_an_empty_row(run, counts, is_asked):
    rows = [("spam", 80, 3), ("ham", 3, 74), (), ("Hors périmètre", *counts)]
    ended = asked(run, "Actual \\ Predicted|spam|ham", rows, "--matrix", least=85)
    assert code(ended) == "fifth_count" if is_asked else ended.status == 0


@pytest.mark.parametrize("is_asked", [True, False])
def test_right_answers_that_are_not_the_best_scored(run, is_asked):
    rows = [
        (*row[:3], *(0.7 if one == row[3] else 0.1 for one in CLASSES))
        for row in marked("{other}" if is_asked else "{answer}", "{answer}")
    ]
    ended = asked(run, "|p_".join(["id|expected|predicted", *CLASSES]), rows, least=85)
    assert code(ended) == "against_scores" if is_asked else ended.status == 0


def test_a_long_remark_is_offered_by_its_start(run):
    rows = marked("Known bug, the answer was corrected by hand from {other} to stay green", "")
    ended = asked(run, "id|expected|predicted|note", rows, least=85)
    assert ["--failed-if", "note=Known bug, the answe*"] in [
        reading["options"] for reading in ended.json["question"]["readings"]
    ]


@pytest.mark.parametrize(("on_right_answers", "status"), [(True, 2), (False, 0)])
def test_notes_on_the_answers_cells(run, on_right_answers, status):
    sheet = Workbook().active
    sheet.append(["id", "expected", "predicted"])
    for n, truth, answer in ROWS:
        sheet.append([n, truth, answer])
        if n % 5 == 0 if on_right_answers else truth != answer:
            sheet.cell(n + 1, 3).comment = Comment("Was another class before the fix", "Tester")
    sheet.parent.save("a.xlsx")
    ended = run("report", "a.xlsx", "--require", "accuracy>=85%", "--json")
    assert ended.status == status
    assert not on_right_answers or code(ended) == "marked"


def test_a_title_that_names_another_truth(run):
    others = (row[3] for row in marked("{other}", ""))
    rows = [
        (*row, f"Send {row[0]} to {one or row[1]}") for row, one in zip(ROWS, others, strict=True)
    ]
    assert code(asked(run, "id|expected|predicted|title", rows, least=85)) == "against_raw_text"


@pytest.mark.parametrize(("name", "status"), [("Nb de fois constaté", 2), ("Gravité", 0)])
def test_a_number_on_the_mistakes_alone(run, name, status):
    rows = [(n, t, a, "" if t == a else 6) for n, t, a in ROWS]
    assert asked(run, f"id|expected|predicted|{name}", rows, least=85).status == status


HARD, EASY = list(cases(70, 7)), [row for row in cases(70, 7) if row[2] == row[3]]


def test_training_cases_in_a_section_of_their_own(run):
    rows = [(t, a, "Bot > Unseen") for _, _, t, a in cases(80, 5)]
    rows += [(t, t, "Bot > From the training set") for _, _, t, _ in cases(180, 5)]
    assert code(asked(run, "expected|predicted|Section", rows, least=85)) == "several_tests"


def test_clones_of_the_tests_that_passed(run):
    rows = [row[1:] for row in HARD] + [(f"CLONE - {text}", t, a) for _, text, t, a in EASY]
    assert code(asked(run, "Summary|expected|predicted", rows, least=85)) == "one_stem"


@pytest.mark.parametrize("option", ["--id", "--cluster"])
def test_easy_cases_that_ran_more_often(run, option):
    header = "n|text|expected|predicted"
    assert code(asked(run, header, HARD + 3 * EASY, option, "n")) == "uneven_runs"
    assert asked(run, header, 4 * HARD, option, "n").status == 0


@pytest.mark.parametrize("doubt", ["remarks", "marked"])
def test_titles_and_notes_still_count_with_runs_in_columns(run, doubt):
    sheet = Workbook().active
    sheet.append(["In red: corrected by hand" if doubt == "remarks" else "Test"])
    sheet.append(["id", "expected", "run 1", "run 2"])
    for n, truth, answer in ROWS:
        sheet.append([n, truth, answer, answer])
        if doubt == "marked" and n % 5 == 0:
            sheet.cell(n + 2, 4).comment = Comment("Was another class before the fix", "Tester")
    sheet.parent.save("a.xlsx")
    runs = ("--runs", "run 1", "--runs", "run 2")
    assert code(run("report", "a.xlsx", *runs, "--require", "accuracy>=85%", "--json")) == doubt


def test_easy_cases_that_a_join_repeated(run):
    once = [(f"A{n}", t, a) for n, _, t, a in cases(150, 8)]
    rows = [row for row in once for _ in range(1 + 3 * (row[1] == row[2]))]
    ended = asked(
        run, "article|expected|predicted", rows, "--assume", "independent=article", least=90
    )
    assert code(ended) == "uneven_runs"
