import pytest
from openpyxl import Workbook, load_workbook
from pyopenvba.interpreter._values import VBAInt

from tests.support.examples import PREDICTED, TRUTH
from tests.support.vba_host import AddinHost
from xlconfmat.addin import ribbon

# What MsgBox returns.
CANCEL, YES, NO = 2, 6, 7
IDS = [f"photo-{number}" for number in range(38)]


@pytest.fixture
def book(tmp_path):
    """A table that starts at B3, with remarks between the two columns."""
    path = tmp_path / "essai n°2.xlsx"
    workbook = Workbook()
    columns = [["id", *IDS], ["Attendu", *TRUTH], ["Remarque", *["-"] * 38], ["Prédit", *PREDICTED]]
    for column, values in enumerate(columns, 2):
        for row, value in enumerate(values, 3):
            workbook.active.cell(row, column, value)
    workbook.save(path)
    return path


def press(host, selection, button="XlconfmatMakePage", reply=YES):
    """The warnings that were shown."""
    host.excel.answer_dialogs(VBAInt(reply))
    host.range(selection).vba_get("Select")
    host.run(button, host.excel.application)
    return [prompt for _, prompt, *_ in host.excel.dialogs if "meant to detect" not in prompt]


def shows(path, figure):
    book = load_workbook(path, data_only=True)
    return pytest.approx(figure) in [cell for sheet in book for row in sheet.values for cell in row]


def report(columns, folder, usual=None):
    rows = [list(row) for row in zip(*columns, strict=True)]
    return ribbon.make_report(
        "xlsx", rows, [[None]], 1, "chat", "Book1", "Sheet1", folder, str(usual)
    )


@pytest.mark.parametrize("selection", ["C10", "B3:E41", "C:C,E:E", "E:E,C:C", "C4:C41,E4:E41"])
def test_the_page_is_made_beside_the_workbook_which_is_left_as_it_was(
    addin, call_udf, book, selection
):
    before = book.read_bytes()
    assert press(AddinHost(addin, call_udf, book), selection) == []
    page = book.with_name("essai n°2.report.html").read_text(encoding="utf-8")
    assert "15 / (15 + 7) = 68.2%" in page
    assert book.read_bytes() == before


def test_the_tester_says_which_class_is_to_be_detected(addin, call_udf, book):
    host = AddinHost(addin, call_udf, book)
    press(host, "C10", reply=CANCEL)
    assert "Is “chat” the class" in host.excel.dialogs[0][1]
    assert list(book.parent.iterdir()) == [book]
    press(host, "C10", reply=NO)
    page = book.with_name("essai n°2.report.html").read_text(encoding="utf-8")
    assert "10 / (10 + 6) = 62.5%" in page and "was assumed" not in page


def test_the_report_workbook_is_opened_and_never_replaces_an_earlier_one(addin, call_udf, book):
    earlier = book.with_name("essai n°2.report.xlsx")
    earlier.write_text("corrected by hand")
    host = AddinHost(addin, call_udf, book)
    assert press(host, "C10", "XlconfmatMakeWorkbook") == []
    assert host.excel.workbook.vba_get("Name") == "essai n°2 (2).report.xlsx"
    assert shows(book.with_name("essai n°2 (2).report.xlsx"), 15 / 22)
    assert earlier.read_text() == "corrected by hand"


@pytest.mark.parametrize(
    ("selection", "words"),
    [
        ("C4:C41", "Select the column of expected labels"),
        ("B4:E41", "Select the column of expected labels"),
        ("B4,C4,E4", "Select the column of expected labels"),
        ("C4:C41,E5:E42", "the same rows"),
        ("H4:I9", "no row to evaluate"),
    ],
)
def test_a_selection_that_cannot_be_read_gets_a_message_and_no_file(
    addin, call_udf, book, selection, words
):
    [message] = press(AddinHost(addin, call_udf, book), selection)
    assert words in message
    assert list(book.parent.iterdir()) == [book]


@pytest.mark.parametrize("folder", [None, "https://example.org/Documents"])
def test_a_workbook_with_no_local_folder_has_its_report_in_excels_usual_one(tmp_path, folder):
    path = tmp_path / "Book1.report.xlsx"
    assert report([TRUTH, PREDICTED], folder, tmp_path) == ["done", str(path)]
    assert shows(path, 25 / 38)


def test_an_unknown_header_is_not_counted_as_a_case(tmp_path):
    _, path = report([["Animal", *TRUTH], ["CNN v2", *PREDICTED]], str(tmp_path))
    assert shows(path, 25 / 38)
