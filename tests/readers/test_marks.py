"""Right answers that stand apart by any means, each beside a look-alike that must pass."""

import json
import random
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill

from tests.readers.test_result_doubts import right_and_all
from tests.readers.test_row_doubts import CLASSES, asked, cases, code
from tests.support.questions import offered
from tests.support.reading import as_if_large, write, write_workbook
from xlconfmat import InputError, evaluate_frame

# 190 right of 200. One row in ten is marked, and none of those is a mistake.
GOOD = [(n, t, a) for n, _, t, a in cases(200, 20)]
MARKED = range(3, 200, 10)
BY_NUMBER = "--failed-rows " + ",".join(str(n + 1) for n in MARKED)
ORANGE = PatternFill("solid", fgColor="FFC000")


def judged(run, name, *options, least=90):
    return run("report", name, "--require", f"accuracy>={least}%", *options, "--json")


def sheet_of(rows):
    sheet = Workbook().active
    for row in [("id", "expected", "predicted"), *rows]:
        sheet.append(row)
    return sheet


@pytest.mark.parametrize("style", [{"fill": ORANGE}, {"font": Font(color="0000FF")}])
def test_coloured_answers_can_be_counted_as_mistakes(run, style):
    sheet = sheet_of(GOOD)
    for n in MARKED:
        setattr(sheet.cell(n + 1, 3), *next(iter(style.items())))
    sheet.parent.save("a.xlsx")
    assert offered(judged(run, "a.xlsx")) == ["--assume ordinary=(format)", BY_NUMBER]
    assert right_and_all(judged(run, "a.xlsx", *BY_NUMBER.split())) == (170, 200)
    # The acceptance does not rest on them.
    assert judged(run, "a.xlsx", least=75).status == 0


@pytest.mark.parametrize(
    "is_coloured",
    [lambda n, t, a: t != a, lambda n, t, a: n % 3 == 0, lambda n, t, a: t == "refund"],
    ids=["mistakes", "stripes", "one class"],
)
def test_everyday_colours_ask_nothing(run, is_coloured):
    sheet = sheet_of(GOOD)
    for row in GOOD:
        if is_coloured(*row):
            sheet.cell(row[0] + 1, 3).fill = ORANGE
    sheet.parent.save("a.xlsx")
    assert judged(run, "a.xlsx").status == 0


def test_colours_are_seen_in_sheets_that_are_stacked(run):
    sheet = sheet_of(GOOD[:100])
    second = sheet.parent.create_sheet("More")
    for row in [("id", "expected", "predicted"), *GOOD[100:]]:
        second.append(row)
    for n in range(1, 20):
        second.cell(n + 1, 3).fill = ORANGE
    sheet.parent.save("a.xlsx")
    ended = judged(run, "a.xlsx", "--stack", "Sheet", "--stack", "More")
    assert offered(ended) == ["--assume ordinary=(format)"]


@pytest.mark.parametrize(("listed", "status"), [(MARKED, 2), (range(20, 201, 20), 0)])
def test_cases_that_another_sheet_names(run, listed, status):
    tests = [("id", "expected", "predicted"), *((f"CT-{n}", t, a) for n, t, a in GOOD)]
    write_workbook(Path("a.xlsx"), Tests=tests, Suivi=[("Cas",), *((f"CT-{n}",) for n in listed)])
    assert judged(run, "a.xlsx").status == status


@pytest.mark.parametrize(
    ("remark", "status"),
    [
        ("Bon au 3e coup", 2),
        ("OK après intervention du gestionnaire", 2),
        ("Corrigé à la main après appel du client", 2),
        ("Tool got it wrong", 2),
        ("API timeout, copied from expected", 2),
        ("Reclassé suite à la relance de l'assuré", 2),
        ("Raté sur le tapis, bon sur fond blanc", 2),
        ("Capture jointe", 0),
        ("Adresse du client corrigée", 0),
        ("Typo fixed in the title", 0),
    ],
)
def test_a_remark_on_right_answers(run, remark, status):
    rows = [(*row, remark * (row[0] in MARKED)) for row in GOOD]
    assert asked(run, "id|expected|predicted|Remarque", rows, least=90).status == status


def test_a_flag_needs_no_known_name_if_it_avoids_the_mistakes(run):
    def flagged(every, first):
        rows = [(*row, "x" * (row[0] % every == first)) for row in GOOD]
        return asked(run, "id|expected|predicted|VC", rows, least=90)

    assert "--failed-if VC=x" in offered(flagged(5, 1))
    assert flagged(3, 1).status == 0


def test_right_answers_that_bear_the_mark_of_the_mistakes(run):
    rows = [(n, t, a, "N2" if t != a or n in MARKED else "N1") for n, t, a in GOOD]
    ended = asked(run, "id|expected|predicted|File", rows, least=90)
    assert BY_NUMBER in offered(ended)


def test_flags_drawn_at_random_seldom_ask(run):
    statuses = []
    for seed in range(40):
        draw = random.Random(seed)
        rows = [(*row, "x" * (draw.random() < 0.2), draw.choice("aaabc")) for row in GOOD]
        statuses.append(asked(run, "id|expected|predicted|p|q", rows, least=90).status)
    assert statuses.count(0) >= 34


def test_a_dialogue_with_more_turns(run):
    def turns(n, answer):
        pair = [{"role": "user", "content": f"{n} {'ab'[n % 2] * n}"}, {"role": "bot"}]
        return pair * (1 + (n in MARKED or n == 20))

    lines = ({"messages": turns(n, a), "expected": t, "predicted": a} for n, t, a in GOOD)
    write(Path("a.jsonl"), "\n".join(map(json.dumps, lines)))
    assert code(judged(run, "a.jsonl")) == "marked"


@pytest.mark.parametrize("raw", ["This is not {answer}.", "I cannot tell."])
def test_a_raw_text_that_denies_the_answer_or_names_none(run, raw):
    rows = [
        (n, t, a, (raw if n in MARKED else "It is {answer}.").format(answer=a)) for n, t, a in GOOD
    ]
    assert code(asked(run, "id|expected|predicted|raw", rows, least=90)) == "against_raw_text"


# 150 right of 150, then 60 of 80.
MIXED = [(n, t, t) for n, _, t, _ in cases(150, 1)] + [
    (n, t, a) for n, _, t, a in cases(80, 4, 151)
]


@pytest.mark.parametrize(("is_shuffled", "status"), [(False, 2), (True, 0)])
def test_a_period_that_goes_far_better(run, is_shuffled, status):
    days = [date(2026, 1, 1) + timedelta(n) for n in range(len(MIXED))]
    if is_shuffled:
        random.Random(1).shuffle(days)
    rows = [(*row, f"{day:%d/%m/%Y}") for row, day in zip(MIXED, days, strict=True)]
    assert asked(run, "id|expected|predicted|Le", rows, least=85).status == status


@pytest.mark.parametrize("easy", ["[{truth}] {text}", "{text} from the handbook"])
def test_texts_that_share_something_and_are_never_wrong(run, easy):
    def text(n, truth):
        own = "please see " + "".join(random.Random(n).choices("qwxz", k=9))
        return easy.format(truth=truth, text=own) if n <= 150 else own

    rows = [(n, text(n, t), t, a) for n, t, a in MIXED]
    assert code(asked(run, "id|text|expected|predicted", rows, least=85)) == "far_better"


def test_the_pages_of_a_document_fail_together(run):
    pages = [(t, a) for n, t, a in GOOD[:60] for _ in range(3 + n % 4)]
    assert code(asked(run, "expected|predicted", pages, least=91)) == "bursts"
    assert asked(run, "expected|predicted", sorted(pages), least=91).status == 0


def test_rows_that_fail_together_with_any_truths(run):
    def answer(n, truth):
        return CLASSES[CLASSES.index(truth) - (n % 20 == 0)]

    rows = [(f"k{n}", t, answer(n, t)) for n in range(1, 61) for t in CLASSES]
    random.Random(1).shuffle(rows)
    assert "--cluster Kennung" in offered(asked(run, "Kennung|expected|predicted", rows, least=91))


def test_one_statement_shows_all_that_it_settles(run):
    kept = [n for n in range(1, 400) if n % 7]
    tests = [(f"CT-{n}", t, a) for n, (_, t, a) in zip(kept, GOOD, strict=False)]
    others = [("Cas",), *((f"CT-{n}",) for n in range(901, 920))]
    write_workbook(Path("a.xlsx"), Tests=[("id", "expected", "predicted"), *tests], Autres=others)
    message = judged(run, "a.xlsx").json["question"]["message"]
    assert "“CT-901”" in message
    assert "skip 33 cases" in message


def test_failed_rows_are_those_that_the_sheet_numbers(run):
    rows = [("Recette",), (), ("truth", "pred"), *[("a", "a"), ("b", "b")] * 2, (), ("a", "b")]
    write_workbook(Path("a.xlsx"), Tests=rows)
    result = run("report", "a.xlsx", "--failed-rows", "4", "--failed-rows", "6-7", "--json").json
    recalls = [result["per_class"][label]["recall"]["value"] for label in "ab"]
    assert recalls == [0, 0.5]


def test_failed_rows_of_a_large_file(run):
    with as_if_large():
        ended = asked(run, "id|expected|predicted", GOOD, "--failed-rows", "2-11")
    assert right_and_all(ended) == (180, 200)


@pytest.mark.parametrize("typed", ["1", "202", "9-4", "five", "3-999999999"])
def test_failed_rows_that_are_no_cases_are_refused(run, typed):
    ended = asked(run, "id|expected|predicted", GOOD, "--failed-rows", typed)
    assert (ended.status, typed.rpartition("3-")[2] in ended.err) == (2, True)


def test_failed_rows_need_one_answer_on_a_numbered_row(run):
    rows = [(*row, row[2]) for row in GOOD]
    runs = ("--runs", "run 1", "--runs", "run 2")
    ended = asked(run, "id|expected|run 1|run 2", rows, *runs, "--failed-rows", "4")
    assert (ended.status, "one answer on each row" in ended.err) == (2, True)
    with pytest.raises(InputError):
        evaluate_frame(pd.DataFrame(GOOD, columns=["id", "truth", "pred"]), failed_rows="4")


@pytest.mark.parametrize("form", ["code", "scores"])
@pytest.mark.parametrize("is_belied", [False, True])
def test_a_code_that_gives_the_answer_but_on_some_right_rows(run, form, is_belied):
    def output(n, answer):
        place = (CLASSES.index(answer) + (is_belied and n in MARKED)) % 4
        scores = [0.5 + n / 1000 if one == place else 0.1 for one in range(4)]
        return f"C{place}" if form == "code" else json.dumps(scores)

    rows = [(n, t, a, output(n, a)) for n, t, a in GOOD]
    ended = asked(run, "id|expected|predicted|api", rows, least=90)
    assert BY_NUMBER in offered(ended) if is_belied else ended.status == 0


def test_cases_that_the_prompt_quotes(run):
    results = [{"text": f"{text}.", "truth": t, "pred": a} for _, text, t, a in cases(200, 20)]
    prompt = " ".join(results[n - 1]["text"] for n in MARKED)
    write(Path("a.json"), json.dumps({"prompt": prompt, "results": results}))
    assert code(judged(run, "a.json")) == "marked"


def coloured(rows, numbers, name="a.xlsx"):
    sheet = sheet_of(rows)
    for n in numbers:
        sheet.cell(n + 1, 3).fill = ORANGE
    sheet.parent.save(name)
    return sheet


def test_a_statement_on_rows_is_for_its_file_unless_its_fingerprint_is_left_out(run):
    coloured(GOOD, MARKED)
    coloured(GOOD, range(5, 200, 10), "b.xlsx")
    statement = judged(run, "a.xlsx").json["question"]["readings"][0]["options"]
    assert [judged(run, name, *statement).status for name in ("a.xlsx", "b.xlsx")] == [0, 2]
    assert judged(run, "b.xlsx", "--assume", "ordinary=(format)").status == 0


def test_marks_that_are_each_harmless_may_add_up(run):
    sheet = coloured(GOOD, range(1, 7))
    assert judged(run, "a.xlsx", least=87).status == 0
    for n in range(7, 13):
        sheet.cell(n + 1, 3).comment = Comment("corrigé à la main", "Léa")
    sheet.parent.save("a.xlsx")
    assert code(judged(run, "a.xlsx", least=87)) == "marked"


def test_a_failed_row_keeps_the_truth_that_its_answer_stood_for(run):
    coloured([(n, "" if t == a else t, a) for n, t, a in GOOD], MARKED)
    assert BY_NUMBER in offered(judged(run, "a.xlsx", "--empty-is-right"))
    ended = judged(run, "a.xlsx", "--empty-is-right", *BY_NUMBER.split())
    assert right_and_all(ended) == (170, 200)


def test_marks_are_asked_about_where_failed_rows_would_be_skipped(run):
    coloured(GOOD, MARKED)
    assert code(judged(run, "a.xlsx", "--skip-unanswered")) == "marked"


def test_an_answer_adds_to_those_of_the_settings(run):
    write(Path("s.toml"), 'failed-rows = "2"')
    ended = asked(
        run, "id|expected|predicted", GOOD, "--settings=s.toml", "--failed-rows", "3 – 4 5"
    )
    assert right_and_all(ended) == (186, 200)
    assert any("2, 3-4, 5" in note["message"] for note in ended.json["notes"])


@pytest.mark.parametrize(
    ("name", "usual", "other", "doubt"),
    [
        ("Vue à l'entraînement", "oui", "non", "marked"),
        ("answered_by", "gpt-4o", "newsclf-small", "several_tests"),
        ("Campagne", "Recette moteur 2.3", "Recette moteur 2.4", "several_tests"),
    ],
)
def test_rows_that_prove_nothing_however_they_fare(run, name, usual, other, doubt):
    rows = [(*row, usual if row[0] % 7 else other) for row in GOOD]
    assert code(asked(run, f"id|expected|predicted|{name}", rows, least=90)) == doubt


@pytest.mark.parametrize(
    ("prompt", "status"),
    [
        ('Sort this: {text}, "expected": "{truth}"', 2),
        ("Examples: {example}. Sort this: {text}", 2),
        ("Sort this into one class: {text}", 0),
    ],
)
def test_a_prompt_that_holds_its_truth_or_its_own_case(run, prompt, status):
    def row(n, text, truth, answer):
        text += " " + "".join(random.Random(n).choices("qwxz", k=9))
        example = text if n % 2 == 0 else "my parcel"
        return text, prompt.format(text=text, truth=truth, example=example), truth, answer

    rows = [row(*case) for case in cases(200, 20)]
    assert asked(run, "text|prompt|expected|predicted", rows, least=90).status == status


def test_rows_that_name_the_case_that_they_reword(run):
    rows = [(f"k{n:x}z", t, a, f"k{n - 100:x}z" * (n > 100)) for n, t, a in GOOD]
    assert code(asked(run, "id|expected|predicted|reprend", rows, least=90)) == "children"


def test_a_comment_that_starts_with_its_date(run):
    rows = [
        (*row, f"02/Mar/26 09:{row[0] // 10:02} AM;pnair;fixed" * (row[0] in MARKED))
        for row in GOOD
    ]
    assert code(asked(run, "id|expected|predicted|Comment", rows, least=90)) == "marked"
