"""What only the values show: asked under an acceptance, whatever the columns are called."""

import json
import random
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest

from tests.readers.test_result_doubts import right_and_all
from tests.readers.test_row_doubts import CLASSES, asked, cases, code
from tests.support.questions import offered
from tests.support.reading import as_if_large, write, write_workbook
from xlconfmat import evaluate_file, evaluate_frame

HEADER = "id|expected|actual|zorg"
# 75 right of 100, then 150 of 150.
POOR = [(n, t, a) for n, _, t, a in cases(100, 4)]
PERFECT = [(n, t, t) for n, _, t, _ in cases(150, 1, first=101)]
# 190 right of 200.
GOOD = [(n, t, a) for n, _, t, a in cases(200, 20)]


def marked(rows, mark):
    return [(*row, mark) for row in rows]


def judged(run, name, *options):
    return run("report", name, "--require", "accuracy>=85%", *options, "--json")


@pytest.mark.parametrize(("poor", "perfect"), [("robot", "agent"), ("0", "1"), ("x", "")])
def test_a_part_that_is_far_better_may_not_be_the_models(run, poor, perfect):
    rows = marked(POOR, poor) + marked(PERFECT, perfect)
    assert f"--where zorg={poor}" in offered(asked(run, HEADER, rows, least=85))
    assert right_and_all(asked(run, HEADER, rows, "--where", f"zorg={poor}")) == (75, 100)


@pytest.mark.parametrize(
    ("name", "least", "options", "status"),
    [
        ("zorg", 99, [], 1),
        ("zorg", 50, [], 0),
        ("zorg", 85, ["--by", "zorg"], 0),
        ("zorg", 85, ["--assume", "ordinary=zorg"], 0),
        ("Site", 85, [], 0),
    ],
)
def test_it_is_only_asked_where_an_acceptance_rests_on_it(run, name, least, options, status):
    rows = marked(POOR, "a") + marked(PERFECT, "b")
    assert asked(run, f"id|expected|actual|{name}", rows, *options, least=least).status == status


def test_a_part_that_holds_the_easy_classes_is_no_evidence(run):
    rows = [(n, t, t, "sales") for n, t, _ in PERFECT if t in CLASSES[:2]]
    rows += [(n, t, a if a in CLASSES else t, "support") for n, t, a in POOR if t in CLASSES[2:]]
    rows = [(n, *row[1:]) for n, row in enumerate(rows)]
    assert asked(run, HEADER, rows, least=78).status == 0


def test_columns_drawn_at_random_seldom_ask(run):
    statuses = []
    for seed in range(30):
        draw = random.Random(seed)
        rows = [(*row, *(draw.randrange(size) for size in (2, 3, 5, 12))) for row in GOOD]
        statuses.append(asked(run, "id|expected|actual|p|q|r|s", rows, least=91).status)
    assert statuses.count(0) >= 29


def test_blocks_under_any_titles_may_be_several_tests(run):
    rows = [("Lundi",), *PERFECT, ("Mardi",), *POOR]
    assert code(asked(run, "id|expected|actual", rows, least=85)) == "titled_tests"


# 40 more cases got the script's default answer, which is right for a quarter of them or for all.
BY_LUCK = [(n, t, "refund") for n, _, t, _ in cases(40, 1, first=201)]
ALWAYS = [(n, "refund", "refund") for n in range(201, 241)]


@pytest.mark.parametrize(("defaults", "least"), [(BY_LUCK, 78), (ALWAYS, 85)])
def test_one_answer_on_all_of_a_part_may_be_a_default(run, defaults, least):
    rows = marked(GOOD, "0") + marked(defaults, "1")
    assert "--failed-if zorg=1" in offered(asked(run, HEADER, rows, least=least))
    assert right_and_all(asked(run, HEADER, rows, "--failed-if", "zorg=1")) == (190, 240)


def test_a_column_that_follows_from_the_class_marks_no_default(run):
    rows = [(n, t, a, f"{t} {n % 2}", a == "refund") for n, t, a in GOOD]
    ended = asked(run, "id|expected|actual|zorg|blip", rows, "--cluster", "id", least=90)
    assert ended.status == 0


@pytest.mark.parametrize("path", ["small", "large", "joined", "frame"])
def test_answers_given_after_a_breakdown_count_as_none_on_every_path(tmp_path, path):
    rows = marked(GOOD, "") + [(*row, f"E{row[0]}") for row in ALWAYS]
    frame = pd.DataFrame(rows, columns=HEADER.split("|"))
    file, options = tmp_path / "a.csv", {"failed_if": "zorg=*"}
    frame.to_csv(file, index=False)
    if path == "joined":
        frame[["id", "expected"]].to_csv(tmp_path / "t.csv", index=False)
        # One case has no row at all.
        frame.drop(columns="expected")[1:].to_csv(file, index=False)
        options |= {"truth_file": tmp_path / "t.csv", "pred": "actual"}
    with as_if_large() if path == "large" else nullcontext():
        result = (
            evaluate_frame(frame, **options) if path == "frame" else evaluate_file(file, **options)
        )
    assert result.accuracy == (189 if path == "joined" else 190) / 240


def test_each_compared_file_has_its_own_breakdowns(run):
    for name, broken in (("v1.csv", 0), ("v2.csv", 10)):
        lines = [f"{n},{t},{a},{500 if n <= broken else 200}" for n, t, a in GOOD]
        write(Path(name), "\n".join(["id,expected,actual,http", *lines]))
    ended = run("compare", "v1.csv", "v2.csv", "--failed-if", "http=500", "--json")
    assert [one["metrics"]["accuracy"]["value"] for one in ended.json["models"]] == [0.95, 0.9]


def test_an_empty_set_after_an_error_is_not_right(run):
    rows = [(n, t, t, "") for n, t, _ in GOOD] + [(n, "", "", "boom") for n in range(201, 261)]
    header = "id|expected|actual|error"
    assert "--failed-if error=*" in offered(asked(run, header, rows, "--multilabel", least=85))
    ended = asked(run, header, rows, "--multilabel", "--failed-if", "error=*", least=85)
    assert ended.json["metrics"]["accuracy"]["value"] == pytest.approx(200 / 260)


def test_a_status_is_told_by_its_words(run):
    rows = [(n, t, a, "OK" if t == a and n % 5 else "KO") for n, t, a in GOOD]
    assert "--truth expected --passed zorg" in offered(asked(run, HEADER, rows, least=85))


def test_failed_tests_with_no_truth_are_not_left_out_unasked(run):
    rows = [(n, t if t == a else "", a, "OK" if t == a else "KO") for n, t, a in GOOD[:140]]
    assert "--pred actual --passed zorg" in offered(asked(run, HEADER, rows, least=95))


@pytest.mark.parametrize(("blanks", "status"), [(4, 0), (20, 2)])
def test_more_than_a_few_empty_truths_may_be_cases_with_no_class(run, blanks, status):
    rows = [(n, "" if n % (200 // blanks) == 3 else t, a) for n, t, a in GOOD]
    assert asked(run, "id|expected|actual", rows, least=88).status == status


def test_any_column_that_follows_the_truth_may_be_the_models(run):
    rows = [(n, t, t, a) for n, t, a in POOR]
    assert "--pred zorg" in offered(asked(run, HEADER, rows, least=85))
    sections = [(n, t, a, t.title()) for n, t, a in GOOD]
    assert asked(run, HEADER, sections, least=85).status == 0


def test_a_decision_may_be_the_truth(run):
    write(Path("a.csv"), "Classe,Décision\n" + "x,x\n" * 120 + "y,x\n" * 40 + "y,y\n" * 140)
    ended = run("report", "a.csv", "--require", "recall[x]>=90%", "--json")
    assert "--truth Décision --pred Classe" in offered(ended)


@pytest.mark.parametrize(
    ("above", "under", "status"),
    [
        ("Recette de 200 cas", "Sans réponse : 0", 0),
        ("Recette de 240 cas", "", 2),
        ("Nombre de tests,240", "", 2),
        ("Recette", "40 cas sans réponse ne sont pas listés", 2),
        ("Displaying 200 of 240 issues", "", 2),
        ("Recette du 28/02/2026 (timeout 30 s)", "10 erreurs", 0),
        ("Recette", "Erreurs : 40", 2),
        ("Recette", "NB : 40 autres cas ont fait planter le modèle", 2),
        ("En rouge : réponses rectifiées à la main", "", 2),
        ("Cas étiquetés à la main", "", 0),
        ("200 tickets parmi les 12 300 de février", "", 0),
    ],
)
def test_a_remark_may_speak_of_cases_that_the_table_lacks(run, above, under, status):
    rows = [above.split(","), (), ("id", "expected", "actual"), *GOOD, (), (under,)]
    write_workbook(Path("a.xlsx"), Tests=rows)
    assert judged(run, "a.xlsx").status == status


def test_another_list_may_hold_the_cases_that_failed(run):
    results = [{"id": n, "expected": t, "actual": a} for n, t, a in GOOD]
    for first, status in ((1, 0), (201, 2)):
        slow = [{"id": n, "seconds": 30} for n in range(first, first + 40)]
        write(Path("a.json"), json.dumps({"results": results, "slow": slow}))
        assert judged(run, "a.json").status == status
    assert judged(run, "a.json", "--assume", "complete").status == 0


@pytest.mark.parametrize(("kept", "status"), [((0, 1, 2, 3), 2), ((0, 1, 2), 0)])
def test_numbers_that_are_skipped_may_be_cases_that_failed(run, kept, status):
    numbers = [n for n in range(1, 2000) if n % 5 in kept]
    rows = [(f"CT{n}", t, a) for n, (_, t, a) in zip(numbers, GOOD, strict=False)]
    assert asked(run, "id|expected|actual", rows, least=85).status == status


def test_variants_of_one_picture_may_differ_by_any_word(run):
    words = ["", "_flou", "_miroir", "_sombre", "_clair", "_zoom"]
    rows = [(f"photo_{n}{word}.jpg", t, a) for n, t, a in GOOD[:30] for word in words]
    assert code(asked(run, "image|expected|actual", rows, least=90)) == "one_stem"


def test_a_label_that_is_in_no_mistake_may_be_a_filler(run):
    rows = POOR + [(n, "Reporté", "Reporté") for n, _, _ in PERFECT]
    assert "--ignore Reporté" in offered(asked(run, "id|expected|actual", rows, least=85))


def test_labels_that_differ_by_case_alone_may_be_two_classes(run):
    rows = [(t, t) for t in "cCoO"] * 40 + [("c", "C"), ("O", "o")] * 20
    assert "--case-sensitive" in offered(asked(run, "expected|actual", rows, least=85))


def test_a_model_may_change_its_mind_in_any_words(run):
    rows = [(t, f"Category: {t}." + f" Hm, make it {a} then." * (t != a)) for _, t, a in POOR]
    ended = asked(run, "expected|actual", rows, "--extract", least=85)
    options = ended.json["question"]["readings"][1]["options"]
    assert right_and_all(asked(run, "expected|actual", rows, "--extract", *options)) == (75, 100)


@pytest.mark.parametrize("is_large", [False, True])
def test_a_ditto_mark_can_be_read_as_the_cell_above(run, is_large):
    rows = [("a", "a"), ("idem", "Idem"), ("b", "a"), ("idem", "Idem"), ('"', "b")] * 4
    with as_if_large() if is_large else nullcontext():
        options = "--fill-down expected --fill-down actual"
        assert options in offered(asked(run, "expected|actual", rows))
        assert right_and_all(asked(run, "expected|actual", rows, *options.split())) == (12, 20)


def test_the_first_attempts_can_be_read_alone(run):
    rows = marked(POOR, 1) + [(n, t, t, 2) for n, t, a in POOR if t != a]
    assert "--where attempt=1" in offered(asked(run, "id|expected|actual|attempt", rows))


@pytest.mark.parametrize(
    ("sheet", "status"),
    [
        ([("N° ticket", "Message"), *((4000 + 7 * n, "504") for n in range(201, 231))], 2),
        ([("Cas exécutés", 230), ("Sans réponse", 30)], 2),
        ([("id", "Anomalie"), *((f"ANO-{n}", "Accents") for n in range(9))], 0),
        ([("id", "expected", "actual"), *((4000 + 7 * n, t, a) for n, t, a in GOOD if t != a)], 0),
    ],
)
def test_another_sheet_may_count_or_list_the_cases_that_failed(run, sheet, status):
    tests = [("id", "expected", "actual"), *((4000 + 7 * n, t, a) for n, t, a in GOOD)]
    write_workbook(Path("a.xlsx"), Tests=tests, Other=sheet)
    assert judged(run, "a.xlsx").status == status


@pytest.mark.parametrize(("errors", "status"), [(10, 0), (40, 2)])
def test_a_documents_summary_may_count_more_errors_than_it_lists(run, errors, status):
    results = [{"expected": t, "actual": a} for _, t, a in GOOD]
    write(Path("a.json"), json.dumps({"summary": {"errors": errors}, "results": results}))
    assert judged(run, "a.json").status == status


def test_a_note_under_a_matrix_may_count_the_unanswered_cases(run):
    write(Path("a.csv"), "Réel \\ Prédit,a,b\na,95,5\nb,5,95\n\n40 cas sans réponse en plus\n")
    assert code(judged(run, "a.csv", "--matrix")) == "remarks"


@pytest.mark.parametrize("form", ["Ticket {n} (itération {r})", "r{r}/p_{n}.jpg", "t[{n}-{r}-8]"])
def test_any_part_of_an_id_may_number_the_runs(run, form):
    rows = [(form.format(n=n, r=r), t, a) for n, t, a in GOOD[:30] for r in range(8)]
    assert code(asked(run, "id|expected|actual", rows, least=90)) == "one_stem"


def test_a_third_status_may_say_that_a_test_was_not_run(run):
    rows = [(n, t, a, "SUCCESS" if t == a else "FAILURE") for n, t, a in POOR]
    rows += marked(PERFECT, "READY")
    ended = asked(run, HEADER, rows, least=85)
    assert "--where zorg=FAILURE --where zorg=SUCCESS" in offered(ended)


def test_failures_with_no_labels_can_be_counted(run):
    rows = marked(GOOD, "INFO") + [(n, "", "", "ERROR") for n in range(201, 241)]
    options = "--empty-class - --failed-if zorg=ERROR"
    assert options in offered(asked(run, HEADER, rows, least=85))
    assert right_and_all(asked(run, HEADER, rows, *options.split())) == (190, 240)


def test_an_answer_that_its_raw_text_lacks_may_be_a_default(run):
    rows = [(n, t, a, f"label: {a}") for n, t, a in GOOD]
    rows += [(*row, f"Oops {row[0] * 7919 % 1000}") for row in ALWAYS]
    options = asked(run, HEADER, rows, least=85).json["question"]["readings"][1]["options"]
    assert right_and_all(asked(run, HEADER, rows, *options)) == (190, 240)


def test_a_remark_may_say_that_an_answer_was_corrected(run):
    rows = [(n, t, t, f"fixed by hand, was {a}" * (t != a)) for n, t, a in POOR]
    assert code(asked(run, HEADER, rows, least=85)) == "marked"


def test_a_person_gives_the_truth_whatever_the_verb(run):
    rows = [("x", "x")] * 70 + [("x", "y")] * 30 + [("y", "y")] * 100
    ended = asked(run, "Détecté par le contrôleur|Classe IA", rows)
    assert ended.json["per_class"]["x"]["recall"]["value"] == 0.7


@pytest.mark.parametrize(
    ("name", "mark", "status"),
    [
        ("zorg", "Corrigé à la main", 2),
        ("zorg", "Doublon de CT-1", 2),
        ("zorg", "API timeout, copied from the label", 2),
        ("zorg", "KO : saisi par moi", 2),
        ("overridden", "true", 2),
        ("zorg", "Réponse un peu lente", 0),
    ],
)
def test_a_few_successes_may_be_marked_as_no_work_of_the_models(run, name, mark, status):
    rows = [(f"CT-{n}", t, a, mark * (n % 10 == 3)) for n, t, a in GOOD]
    assert asked(run, f"id|expected|actual|{name}", rows, least=90).status == status


def test_nine_rows_in_a_thousand_can_decide_on_a_rare_class(run):
    rows = [("ok", "ok", "")] * 940 + [("fraud", "fraud", "")] * 50 + [("fraud", "ok", "")]
    rows += [("fraud", "fraud", "timeout")] * 9
    ended = asked(run, "expected|actual|error", rows, "--require", "recall[fraud]>=85%")
    assert "--failed-if error=*" in offered(ended)


@pytest.mark.parametrize(("first", "status"), [(1, 0), (201, 2)])
def test_another_sheet_may_hold_labelled_texts_that_the_table_lacks(run, first, status):
    tests = [("Phrase", "expected", "actual"), *(case[1:] for case in cases(200, 20))]
    others = [("Phrase", "expected"), *(case[1:3] for case in cases(35, 1, first))]
    write_workbook(Path("a.xlsx"), Tests=tests, Other=others)
    assert judged(run, "a.xlsx").status == status


def test_a_column_that_only_unlabelled_rows_fill_says_why(run):
    rows = marked(GOOD, "") + [(n, "", "", "context too long") for n in range(201, 241)]
    assert code(asked(run, HEADER, rows, least=85)) == "only_errors"


@pytest.mark.parametrize("header", ["Classe|Confiance|Contrôle", "Verdict IA|Lot|Détecté au labo"])
def test_the_column_taken_for_the_truth_may_be_the_models(run, header):
    rows = [("x", "0.9", "x")] * 120 + [("y", "0.9", "x")] * 40 + [("y", "0.9", "y")] * 140
    answers, _, truth = header.split("|")
    ended = asked(run, header, rows, "--require", "recall[x]>=90%")
    assert f"--truth {truth} --pred {answers}" in offered(ended)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("response.model", "a", "b"), ("Jeu", "entraînement", "test"), ("Site", "bot-v1", "bot-v2")],
)
def test_a_column_that_names_tests_needs_no_clear_gap(run, name, old, new):
    rows = marked(GOOD, old) + [(n, t, a, new) for n, _, t, a in cases(100, 10, first=201)]
    assert f"--where {name}={new}" in offered(asked(run, f"id|expected|actual|{name}", rows))


def test_each_of_several_models_has_its_own_status(run):
    lines = [f"{n},{t},{a},{a},done,{'timeout' if n < 41 else 'done'}" for n, t, a in GOOD]
    write(Path("a.csv"), "\n".join(["id,expected,pred v1,pred v2,status v1,status v2", *lines]))
    command = [
        "compare",
        "a.csv",
        "--pred=pred v1",
        "--pred=pred v2",
        "--require=broken<=2",
        "--json",
    ]
    assert "--failed-if status v2=timeout" in offered(run(*command))
    assert run(*command, "--failed-if", "status v2=timeout").status == 1


@pytest.mark.parametrize(("criterion", "status"), [("roc_auc>=0.8", 2), ("accuracy>=80%", 0)])
def test_cases_with_no_score_stop_an_acceptance_that_rests_on_scores(run, criterion, status):
    lines = ["yes,yes,0.9", "no,no,0.1", "yes,yes,0.8", "no,no,0.2", "yes,yes,"] * 40
    write(Path("a.csv"), "\n".join(["expected,actual,p_yes", *lines]))
    assert (
        run("report", "a.csv", "--score=p_yes", "--require", criterion, "--json").status == status
    )


@pytest.mark.parametrize(("name", "status"), [("zorg", 2), ("Site", 0)])
def test_a_flag_beside_no_mistake_at_all_may_hold_the_results(run, name, status):
    rows = [(n, t, t, "p" if t == a else "q") for n, t, a in POOR]
    assert asked(run, f"id|expected|actual|{name}", rows, least=85).status == status


def test_cases_may_be_listed_under_a_title_that_says_they_crashed(run):
    rows = [*GOOD, ("Plantage du modèle :",), *((n,) for n in range(201, 241))]
    assert code(asked(run, "id|expected|actual", rows, least=85)) == "listed_errors"


@pytest.mark.parametrize(("name", "status"), [("Tickets identiques", 2), ("Nb pages", 0)])
def test_a_column_named_after_the_cases_may_count_them(run, name, status):
    rows = [(n, t, a, 2 + n % 3 if t == a else 40) for n, t, a in GOOD]
    assert asked(run, f"id|expected|actual|{name}", rows, least=85).status == status


def test_a_summary_beside_the_table_is_no_status(run):
    summary = {1: ("Cas", 200), 2: ("OK", 190), 3: ("KO", 10)}
    rows = [(*row, None, *summary.get(row[0], ())) for row in GOOD]
    write_workbook(Path("a.xlsx"), Tests=[("id", "expected", "actual", None, "Synthèse"), *rows])
    assert judged(run, "a.xlsx").status == 0


def test_a_second_export_that_lacks_a_column_is_refused(run):
    rows = [(n, "text", t, a) for n, t, a in GOOD] + [("id", "expected", "predicted"), *PERFECT]
    ended = asked(run, "id|text|expected|predicted", rows)
    assert (ended.status, ended.out) == (2, "")


def test_alike_failures_may_be_written_once_with_their_number(run):
    rows = [(n, t, a, 1 if t == a else 9) for n, t, a in GOOD]
    assert "--count zorg" in offered(asked(run, HEADER, rows, least=85))


def test_titles_may_differ_by_the_browser_alone(run):
    browsers = ["Chrome", "Edge", "Firefox", "Safari", "iOS", "Android"]
    rows = [(f"Route ticket {n} ({one})", t, a) for one in browsers for n, t, a in GOOD[:22]]
    numbered = [(n, *row) for n, row in enumerate(rows)]
    assert code(asked(run, "id|Title|expected|actual", numbered, least=85)) == "one_stem"


def test_unanswered_cases_may_stand_past_a_gap_beside_a_matrix(run):
    write(Path("a.csv"), "Réel \\ Prédit,a,b,,Sans réponse\na,95,5,,20\nb,5,95,,20\n")
    assert code(judged(run, "a.csv", "--matrix")) == "fifth_count"


def test_a_second_table_at_the_side_may_have_any_headers(run):
    second = cases(200, 4, first=201)
    rows = [(*ours, None, n, t, a) for ours, (n, _, t, a) in zip(GOOD, second, strict=True)]
    write_workbook(Path("a.xlsx"), Tests=[("id", "expected", "actual", None, "n", "p", "q"), *rows])
    assert code(judged(run, "a.xlsx")) == "other_ids"
