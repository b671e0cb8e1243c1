"""Remarks around a table or a matrix: those that it does not account for stop an acceptance."""

import json
from pathlib import Path

import pytest
import xlsxwriter

from tests.readers.test_marks import GOOD, judged
from tests.readers.test_row_doubts import asked, code
from tests.support.questions import offered
from tests.support.reading import as_if_large, write, write_workbook

HEADER = ("id", "expected", "predicted")
# 190 right of 200, as the list has.
MATRIX = [("Réel \\ Prédit", "a", "b"), ("a", 103, 4), ("b", 6, 87)]
DOUBTED = [
    ("L'outil n'a rien rendu pour dix-neuf courriers, je ne les ai pas saisis.",),
    ("Le même bac a fait six tours de tapis",),
    ("Sans les pièces qui ont planté",),
    ("Aucun échec masqué, sauf ceux qui sont partis chez l'éditeur",),
    ("Images used to fit the model",),
    ("summary", "Rerun of the failed tests"),
    ("Illisibles", 31),
    ("Coverage", "80 %"),
    ("Taux de succès", "47 %"),
    ("Tous lots confondus : 246/300, soit 82 % (objectif 90 %)",),
    ("Avis tirés au hasard parmi ceux qui ont servi à la mise au point",),
    ("Non reconnus : 38/278",),
    ("exactitude_globale", 0.81),
    ("prompts_sent", 1000),
    ("Diagonal includes the misroutes of the first week",),
    ("Aucun test n'a été joué",),
    ("Bonnes réponses sur la campagne", "812/1000"),
    ("Les 200 mails sont ceux qui ont servi à écrire les règles",),
    ("No calls to the real model in this execution",),
    ("Sans réponse (score sous le seuil)", 61),
    ("Une quarantaine de pièces sans réponse",),
    ("Matrice top-3",),
    ("Overall pass rate 82% against a target of 90%",),
    ("gold_generated_by", "gpt-4o"),
    ("prompt_template", "Sort the ticket, which is {input}. Category: {expected}"),
    ("Query: project = BOT AND Confidence >= 0.8",),
]
EXCUSED = [
    ("Recette du tri du courrier, version 3.1",),
    ("Fait à Lyon le 12/03/2026, visa : C. Martin",),
    ("Aucun cas retiré ni rejoué. Les attendus ont été fixés avant l'essai.",),
    ("Les 200 messages ont été tirés au hasard",),
    ("Modèle entraîné en janvier sur 12 000 courriels",),
    ("Taux de succès", "95 %"),
    ("Objectif", "90 %"),
    ("max_retries", 30),
    ("Plantages", 0),
    ("1.0", "Mise en page, en-têtes corrigés"),
]


@pytest.mark.parametrize("remark", [*DOUBTED, *EXCUSED])
@pytest.mark.parametrize(("table", "options"), [([HEADER, *GOOD], []), (MATRIX, ["--matrix"])])
def test_a_remark_on_another_sheet(run, table, options, remark):
    write_workbook(Path("a.xlsx"), Tests=table, Notes=[remark])
    ended = judged(run, "a.xlsx", *options)
    if remark in EXCUSED:
        assert ended.status == 0
    else:
        assert " | ".join(map(str, remark)) in ended.json["question"]["message"]
        # It cannot make a rejection worse.
        assert judged(run, "a.xlsx", *options, least=99.5).status == 1


def test_a_statement_covers_its_own_remark_alone_and_is_on_record(run):
    rows = [*GOOD, (), ("Les noms ont été masqués",)]
    statement = asked(run, "|".join(HEADER), rows).json["question"]["readings"][0]["options"]
    result = asked(run, "|".join(HEADER), rows, *statement)
    assert result.status == 0
    assert any("Les noms ont été masqués" in note["message"] for note in result.json["notes"])
    rows[-1] = ("Les échecs ont été masqués",)
    assert code(asked(run, "|".join(HEADER), rows, *statement)) == "remarks"


def test_a_remark_that_was_vouched_for_is_not_shared_without_the_cases(run):
    rows = [*GOOD, (), ("Le dossier de Mme Secret est à part",)]
    (statement,) = offered(asked(run, "|".join(HEADER), rows))
    result = asked(run, "|".join(HEADER), rows, *statement.split(), "--no-cases")
    assert (result.status, "Secret" in result.out) == (0, False)


def test_a_text_box_is_a_remark(run):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([HEADER, *GOOD]):
            sheet.write_row(line, 0, row)
        sheet.insert_textbox("F2", "31 documents sans réponse\nne sont pas saisis")
    assert "31 documents sans réponse ne sont" in judged(run, "a.xlsx").json["question"]["message"]


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("Jeu", "apprentissage", 2),
        ("cached", "true", 2),
        ("cached", "false", 0),
        ("Jeu", "test", 0),
    ],
)
def test_a_column_that_says_the_same_on_every_row(run, name, value, status):
    rows = [(*row, value) for row in GOOD]
    assert asked(run, f"id|expected|predicted|{name}", rows).status == status


def test_a_prompt_is_no_remark(run):
    results = [dict(zip(HEADER, row, strict=True)) for row in GOOD]
    prompt = "You are a clerk who was asked to sort these messages"
    write(Path("a.json"), json.dumps({"system_prompt": prompt, "results": results}))
    assert judged(run, "a.json").status == 0


@pytest.mark.parametrize(("defects", "status"), [(10, 0), (30, 2)])
def test_a_list_of_defects_may_outnumber_the_mistakes(run, defects, status):
    listed = [(f"ANO-{n}", "refund vs billing", "ouverte") for n in range(defects)]
    write_workbook(Path("a.xlsx"), Tests=[HEADER, *GOOD], Anomalies=listed)
    assert judged(run, "a.xlsx").status == status


def test_a_daily_log_may_count_the_unanswered_cases(run):
    log = [("Jour", "Sans réponse"), *((f"J{n}", 4) for n in range(9))]
    write_workbook(Path("a.xlsx"), Tests=MATRIX, Suivi=log)
    assert "Sans réponse | 36" in judged(run, "a.xlsx", "--matrix").json["question"]["message"]


def test_a_matrix_whose_counts_have_a_common_factor(run):
    rows = [("a", 198, 6), ("b", 12, 144)]
    assert code(asked(run, "Réel \\ Prédit|a|b", rows, "--matrix")) == "multiples"


def test_a_matrix_may_end_with_the_size_of_each_class(run):
    write(Path("a.csv"), "Actual \\ Predicted,spam,ham,Emails sent\nspam,92,4,120\nham,3,97,110\n")
    assert "--assume sizes" in offered(run("report", "a.csv", "--matrix", "--json"))
    result = run("report", "a.csv", "--matrix", "--assume", "sizes", "--json").json
    assert (result["cases"], result["metrics"]["accuracy"]["value"]) == (230, 189 / 230)


@pytest.mark.parametrize(("counts", "status"), [((9, 14), 2), ((4, 6), 0), ((107, 93), 0)])
def test_counts_beside_a_matrix_past_an_empty_column(run, counts, status):
    rows = [(*row, None, count) for row, count in zip(MATRIX, ("En vrac", *counts), strict=True)]
    write_workbook(Path("a.xlsx"), Tests=rows)
    assert judged(run, "a.xlsx", "--matrix").status == status


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("Status", "TO DO", 2),
        ("labelled_by", "gpt-4o", 2),
        ("Commentaire", "Les résultats sont ceux de l'ancien moteur", 2),
        ("model", "gpt-4o", 0),
        ("Commentaire", "RAS", 0),
    ],
)
def test_a_status_an_author_or_a_comment_on_every_row(run, name, value, status):
    rows = [(*row, value) for row in GOOD]
    assert asked(run, f"id|expected|predicted|{name}", rows).status == status


@pytest.mark.parametrize(("day", "status"), [("16/03/2026", 2), ("31/03/2026", 0)])
def test_a_date_that_parts_the_rows(run, day, status):
    rows = [(*row, f"{1 + row[0] % 28:02}/03/2026") for row in GOOD]
    write_workbook(Path("a.xlsx"), Tests=[("Livraison", day), (), (*HEADER, "Le"), *rows])
    assert judged(run, "a.xlsx").status == status


def test_the_truths_header_may_say_that_a_model_wrote_it(run):
    assert code(asked(run, "id|Attendu (sortie du modèle v1)|Prédit", GOOD)) == "remarks"


def test_one_comment_may_speak_of_many_rows(run):
    rows = [(*row, "Serveur HS à partir d'ici" * (row[0] == 90)) for row in GOOD]
    assert code(asked(run, "id|expected|predicted|Commentaire", rows)) == "remarks"


@pytest.mark.parametrize(
    ("said", "status"), [("les erreurs ne sont pas journalisées", 2), ("go", 0)]
)
def test_the_opening_line_of_a_log(run, said, status):
    lines = [{"event": "start", "said": said}]
    lines += [{"event": "case", **dict(zip(HEADER, row, strict=True))} for row in GOOD]
    write(Path("a.jsonl"), "\n".join(map(json.dumps, lines)))
    assert judged(run, "a.jsonl").status == status


@pytest.mark.parametrize(
    ("sheets", "options"),
    [
        ({"A": [HEADER, *GOOD], "B": [HEADER, *GOOD[:9]]}, ["--sheet", "A"]),
        ({"A": [HEADER, *GOOD[:99]], "B": [HEADER, *GOOD[99:]]}, ["--stack=A", "--stack=B"]),
        ({"A": MATRIX, "B": MATRIX}, ["--sheet", "A", "--matrix"]),
    ],
)
@pytest.mark.parametrize(("remark", "status"), [(DOUBTED[0], 2), (EXCUSED[0], 0)])
def test_choosing_the_sheets_hides_no_remark(run, sheets, options, remark, status):
    write_workbook(Path("a.xlsx"), **sheets, Notes=[remark])
    assert judged(run, "a.xlsx", *options).status == status


@pytest.mark.parametrize(("remark", "status"), [("Les échecs ont été retirés", 2), ("Fin", 0)])
def test_a_remark_under_a_large_file(run, remark, status):
    with as_if_large():
        assert asked(run, "|".join(HEADER), [*GOOD, (), (remark,)]).status == status
