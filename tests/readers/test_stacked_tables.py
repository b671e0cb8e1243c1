"""A test in several tables, or with its runs in columns, reads as the plain table would."""

import json
import random
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from tests.support.questions import offered
from tests.support.reading import as_if_large, refused, write, write_workbook
from xlconfmat import compare_files, evaluate_file, evaluate_frame
from xlconfmat.readers import ReadOptions, read_cases
from xlconfmat.readers.row_ids import row_ids

CLASSES = ("chat", "chien", "lapin")
HEADER = ("ID", "Attendu", "Obtenu")
LOTS = ("Lot 1", "Lot 2")
RUNS = ("Essai 1", "Essai 2", "Essai 3")
FIGURES = ("metrics", "per_class", "matrix", "clusters", "repeats", "verdict")

pytestmark = pytest.mark.usefixtures("in_tmp")


def answers(truths, wrong):
    """The first `wrong` are mistakes."""
    return [CLASSES[CLASSES.index(one) - (at < wrong)] for at, one in enumerate(truths)]


def cases(first, count, wrong):
    truths = random.Random(first).choices(CLASSES, k=count)
    ids = [f"CT{number:03}" for number in range(first, first + count)]
    return list(zip(ids, truths, answers(truths, wrong), strict=True))


FIRST, SECOND = cases(1, 60, 6), cases(61, 40, 8)
TRUTHS = [truth for _, truth, _ in FIRST]
AGAIN = [(*case[:2], answer) for case, answer in zip(FIRST, answers(TRUTHS, 30), strict=True)]
WIDE = [
    (*case, second, third)
    for case, second, third in zip(FIRST, answers(TRUTHS, 9), answers(TRUTHS, 12), strict=True)
]
LONG = [(*row[:2], run, row[2 + at]) for row in WIDE for at, run in enumerate(RUNS)]


def text(rows, name="a.csv"):
    return write(Path(name), "".join(f"{';'.join(map(str, row))}\n" for row in rows))


def book(*sheets, names=LOTS):
    return write_workbook(Path("a.xlsx"), **dict(zip(names, sheets, strict=True)))


def figures(path, **options):
    result = evaluate_file(path, require="accuracy>=80%", **options).to_dict()
    return {key: result.get(key) for key in FIGURES}


def beside(left, right):
    right = [*right, *[("",) * len(left[0])] * (len(left) - len(right))]
    return [(*one, "", *other) for one, other in zip(left, right, strict=True)]


@pytest.fixture
def pasted():
    return figures(text([HEADER, *FIRST, *SECOND], "pasted.csv"))


@pytest.fixture
def long_form():
    return figures(text([("ID", "Attendu", "Essai", "Obtenu"), *LONG], "long.csv"), id="ID")


def test_sheets_read_as_one_whatever_their_titles_footers_and_order_of_columns(run, pasted):
    moved = [("", answer, case, truth) for case, truth, answer in (HEADER, *SECOND)]
    path = book([HEADER, *FIRST, (), ("Total", 60)], [("Campagne de mai",), (), *moved])
    assert offered(run("report", path, "--json"))[-1] == "--stack Lot 1 --stack Lot 2"
    assert figures(path, stack=LOTS) == figures(path, stack=["lot 1", "2", "Lot 1"]) == pasted
    assert evaluate_file(path, stack=LOTS).accuracy == 0.86


def test_the_lists_of_a_json_document_read_as_one(run, pasted):
    lists = {"a": FIRST, "b": SECOND}
    records = {name: [dict(zip(HEADER, c, strict=True)) for c in lists[name]] for name in lists}
    path = write(Path("a.json"), json.dumps(records))
    assert offered(run("report", path, "--json")) == [
        "--sheet a",
        "--sheet b",
        "--stack a --stack b",
    ]
    assert figures(path, stack=["a", "b"]) == pasted
    with refused("unknown_list", "“c”"):
        evaluate_file(path, stack=["a", "c"])


def test_the_sheet_is_a_column(run):
    path = book([HEADER, *FIRST], [HEADER, *AGAIN], names=("v1", "v2"))
    stack = ["--stack", "v1", "--stack", "v2"]
    assert offered(run("report", path, *stack, "--json"))[1:] == [
        "--where Version=v1",
        "--where Version=v2",
    ]
    assert evaluate_file(path, stack=["v1", "v2"], where="sheet=v2").accuracy == 0.5
    models = compare_files(path, stack=["v1", "v2"], split="feuille").to_dict()["models"]
    assert [model["metrics"]["accuracy"]["value"] for model in models] == [0.9, 0.5]
    grouped = run("report", book([HEADER, *FIRST], [HEADER, *SECOND]), *lots(), "--by", "sheet")
    assert all(part in grouped.out for part in ("Lot 1", "90.0%", "Lot 2", "80.0%"))


def lots():
    return ["--stack", LOTS[0], "--stack", LOTS[1]]


def test_versions_are_not_pooled_unasked_even_with_no_ids(run):
    sheets = ([row[1:] for row in (HEADER, *rows)] for rows in (FIRST, SECOND))
    ended = run("report", book(*sheets, names=("v1", "v2")), "--stack=v1", "--stack=v2", "--json")
    assert "--where Version=v2" in offered(ended)


def test_a_series_is_offered_alone_and_a_list_of_its_mistakes_is_not_added(run):
    rest = [HEADER, *cases(200, 10, 1)], [HEADER, *FIRST[:6]]
    path = book([HEADER, *FIRST], [HEADER, *SECOND], *rest, names=(*LOTS, "Exemples", "Erreurs"))
    assert offered(run("report", path, "--json"))[3:] == [
        "--stack Lot 1 --stack Lot 2 --stack Exemples",
        "--stack Lot 1 --stack Lot 2",
    ]


def test_each_sheet_keeps_its_own_footer(run):
    failed = [("", "chat", "Erreur 500")] * 15
    path = book([HEADER, *FIRST, (), ("Total", 60)], [HEADER, *SECOND, (), *failed])
    readings = offered(run("report", path, *lots(), "--json"))
    assert readings == ["--footer-rows 1,15", "--footer-rows 1,0"]
    assert evaluate_file(path, stack=LOTS, footer_rows="1,15").accuracy == 86 / 100
    assert evaluate_file(path, stack=LOTS, footer_rows="1,0").accuracy == 86 / 115
    with refused("footer_for_each"):
        evaluate_file(path, stack=LOTS, footer_rows="1,0,0")


def test_a_row_that_one_sheet_hides_is_not_hidden_in_the_other(run):
    workbook = openpyxl.load_workbook(book([HEADER, *FIRST], [HEADER, *SECOND]))
    workbook[LOTS[1]].row_dimensions.group(2, 9, hidden=True)
    workbook.save("a.xlsx")
    assert "--no-hidden-rows" in offered(run("report", "a.xlsx", *lots(), "--json"))
    ended = run("report", "a.xlsx", *lots(), "--no-hidden-rows", "--json")
    assert ended.json["metrics"]["accuracy"]["value"] == pytest.approx(86 / 92)
    assert "2 (Lot 2)" in ended.out


def test_a_correction_by_row_reaches_one_sheet_only():
    path = book(*([row[1:] for row in (HEADER, *rows)] for rows in (FIRST, SECOND)))
    table = read_cases(path, ReadOptions(stack=LOTS))
    row = row_ids(table.sources[0], table.rows.line)[len(FIRST)]
    corrections = text([("id", "corrected"), (row, SECOND[0][2])])
    result = evaluate_file(path, stack=LOTS, corrections=corrections)
    assert (result.accuracy, result.to_dict()["review"]["corrected"]) == (0.87, 1)


def test_a_sheet_that_lacks_a_column_is_refused():
    path = book([HEADER, *FIRST], [row[1:] for row in (HEADER, *SECOND)])
    with refused("part_lacks_column", "“Lot 2”", "“ID”"):
        evaluate_file(path, stack=LOTS)


def test_stacked_answers_join_a_truth_file_and_make_one_run_of_a_batch(run, pasted):
    truths = text([row[:2] for row in (HEADER, *SECOND, *FIRST)], "truth.csv")
    path = book(*([row[::2] for row in (HEADER, *rows)] for rows in (FIRST, SECOND)))
    assert evaluate_file(path, stack=LOTS, truth_file=truths).accuracy == 0.86
    with refused("bad_content", "--by-position"):
        evaluate_file(path, stack=LOTS, truth_file=truths, by_position=True)
    assert len(run("batch", path, *lots(), "--truth-file", truths, "--json").json["runs"]) == 1


def test_tables_side_by_side_are_told_apart_and_read_together(run, pasted, either_size):
    path = text(beside([HEADER, *FIRST], [HEADER, *SECOND]))
    ended = run("report", path, "--json")
    assert offered(ended) == ["--block A:C", "--block E:G", "--block A:C --block E:G"]
    assert len({reading["message"] for reading in ended.json["question"]["readings"]}) == 3
    assert figures(path, block="E:G") == figures(text([HEADER, *SECOND], "second.csv"))
    assert figures(path, block=["A:C", "E:G"]) == pasted
    with refused("bad_block"):
        evaluate_file(path, block="X")


def test_two_models_side_by_side_are_not_pooled_unasked(run):
    path = text(beside([HEADER, *FIRST], [HEADER, *AGAIN]))
    ended = run("report", path, "--block=A:C", "--block=E:G", "--json")
    assert "--where Source=E:G" in offered(ended)


def test_columns_of_one_name_are_told_apart_and_never_crossed(run):
    rows = zip((HEADER, *FIRST), (HEADER, *SECOND), strict=False)
    ended = run("report", text([(*one, *other[1:]) for one, other in rows]), "--json")
    assert offered(ended) == ["--truth B --pred C", "--truth D --pred E"]
    assert "“Attendu (D)”" in ended.json["question"]["readings"][1]["message"]


@pytest.mark.parametrize(
    "names",
    [RUNS, ("run_1", "run_2", "run_3"), ("Réponse 1", "Réponse 2", "Réponse 3")],
    ids=lambda names: names[0],
)
def test_runs_in_columns_give_the_result_of_the_long_form(run, long_form, names, either_size):
    path = text([("ID", "Attendu", *names), *WIDE])
    assert offered(run("report", path, "--json"))[-1] == " ".join(f"--runs {one}" for one in names)
    assert figures(path, runs=names) == long_form


@pytest.mark.parametrize("ids", [[""] * 60, [n % 5 for n in range(60)], ["", *range(59)]])
def test_the_runs_of_a_row_are_one_case_whatever_its_id(long_form, ids):
    rows = [(case, *row[1:]) for case, row in zip(ids, WIDE, strict=True)]
    found = figures(text([("ID", "Attendu", *RUNS), *rows]), runs=RUNS)
    # The section on repeats lists ids.
    assert {**found, "repeats": None} == {**long_form, "repeats": None}


ONE_TEST = ("--assume", "one-test=Essai")


def test_rows_of_runs_that_share_an_id_are_not_taken_for_separate_cases(run):
    rows = [("", *WIDE[0][1:]), *WIDE[:20] * 4]
    ended = run("report", text([("ID", "Attendu", *RUNS), *rows]), *runs(), *ONE_TEST, "--json")
    assert "--cluster ID" in offered(ended)


def runs():
    return [f"--runs={name}" for name in RUNS]


def test_runs_are_read_from_parquet_and_json_lines_but_from_no_frame(long_form):
    frame = pd.DataFrame(WIDE, columns=["ID", "Attendu", *RUNS])
    frame.to_parquet("a.parquet")
    frame.to_json("a.jsonl", orient="records", lines=True)
    with as_if_large():
        assert figures("a.parquet", runs=RUNS) == figures("a.jsonl", runs=RUNS) == long_form
    with refused("frame_option"):
        evaluate_frame(frame, runs=RUNS)


def test_a_first_run_with_no_number_is_offered_with_the_others(run):
    path = text([(*HEADER, *RUNS[1:]), *WIDE])
    assert (
        offered(run("report", path, "--json"))[-1] == "--runs Obtenu --runs Essai 2 --runs Essai 3"
    )


def test_runs_are_offered_when_they_are_wordy_or_the_truth_has_an_unusual_name(run):
    wordy = [(*row[:2], *(f"Réponse : {answer}" for answer in row[2:])) for row in WIDE]
    every = " ".join(f"--runs {name}" for name in RUNS)
    ended = run("report", text([("ID", "Attendu", *RUNS), *wordy]), "--json")
    assert f"{every} --extract" in offered(ended)
    assert every in offered(run("report", text([("ID", "Animal", *RUNS), *WIDE]), "--json"))


def test_a_case_whose_answer_varies_is_not_listed_under_one_of_its_runs(run):
    run("report", text([("ID", "Attendu", *RUNS), *WIDE]), *runs(), "--format", "xlsx")
    rows = [row for sheet in openpyxl.load_workbook("a.report.xlsx") for row in sheet.values]
    varying = [row for row in rows if "1 of 3" in row]
    assert varying and not any(RUNS[0] in row for row in varying)


def test_versions_in_columns_are_not_offered_as_runs(run):
    path = text([("ID", "Attendu", "pred v1", "pred v2", "pred v3"), *WIDE])
    assert not any("--runs" in options for options in offered(run("report", path, "--json")))


def test_an_empty_run_is_a_mistake_and_each_run_can_be_kept_alone():
    path = text([("ID", "Attendu", *RUNS), *WIDE[:-1], (*WIDE[-1][:4], "")])
    assert evaluate_file(path, runs=RUNS).accuracy == (180 - 6 - 9 - 12 - 1) / 180
    assert evaluate_file(path, runs=RUNS, where="run=Essai 2").accuracy == 51 / 60
    with refused("exclusive", "--runs", "--pred"):
        evaluate_file(path, runs=RUNS, pred="Essai 1")


def test_sheets_of_runs_ask_for_the_sheets_and_then_for_the_runs(run, long_form):
    header = ("ID", "Attendu", *RUNS)
    path = book([header, *WIDE[:25]], [(*header, "Commentaire"), *WIDE[25:]])
    assert offered(run("report", path, "--json"))[-1] == "--stack Lot 1 --stack Lot 2"
    assert offered(run("report", path, *lots(), "--json"))[-1].count("--runs") == 3
    assert figures(path, stack=LOTS, runs=RUNS) == long_form


ARRANGED = {
    "stack": (LOTS, [[HEADER, *FIRST], [HEADER, *SECOND]]),
    "block": (("A:C", "E:G"), [beside([HEADER, *FIRST], [HEADER, *SECOND]), []]),
    "runs": (RUNS, [[("Attendu", *RUNS), *(row[1:] for row in WIDE)], []]),
}


@pytest.mark.parametrize("option", ARRANGED)
def test_the_report_reads_back_whole_and_no_formula_follows(run, option):
    values, sheets = ARRANGED[option]
    path, flags = book(*sheets), [f"--{option}={value}" for value in values]
    run("report", path, *flags, "--format", "xlsx")
    expected = figures(path, **{option: values})
    assert figures("a.report.xlsx") == figures("a.report.xlsx", **{option: values}) == expected
    assert f"--{option}" in run("formulas", path, *flags).said


@pytest.mark.parametrize("again", ["a:c", "A:D", "B:G"])
def test_blocks_that_overlap_are_refused(again):
    with refused("blocks_overlap"):
        evaluate_file(text(beside([HEADER, *FIRST], [HEADER, *SECOND])), block=["A:C", again])


def test_runs_that_disagree_cannot_all_be_taken_for_right():
    with refused("exclusive"):
        evaluate_file(text([(*HEADER[:2], *RUNS), *WIDE]), runs=RUNS, empty_is_right=True)


def test_row_numbers_that_start_again_raise_no_doubt_once_read_back(run):
    rows = [(f"CT{n}", CLASSES[n % 2], *[CLASSES[n % 2 + (n % 19 == 0)]] * 2) for n in range(120)]
    header = (*HEADER[:2], *RUNS[:2])
    options = [*lots(), "--runs", RUNS[0], "--runs", RUNS[1], "--require", "accuracy>=80%"]
    assert run("report", book([header, *rows[:60]], [header, *rows[60:]]), *options).status == 0
    assert run("report", "a.report.xlsx").status == 0
