"""The page itself, by real input: drag events, the clipboard, the mouse and the keys."""

import base64
import io
import random
import re
import shutil

import pytest
from PIL import Image, ImageChops, ImageOps

from tests.support.app_page import AppPage
from tests.support.commands import CATS
from tests.support.desk_page import table
from tests.support.environment import SAMPLES
from tests.support.examples import PREDICTED, TRUTH
from tests.support.reading import write
from xlconfmat.app.screen import source

CELLS = table(["attendu", "prédit"], zip(TRUTH, PREDICTED, strict=True), "\t")
FEWER_CELLS = table(["attendu", "prédit"], zip(TRUTH[8:], PREDICTED[8:], strict=True), "\t")
# The script is the same on both ways, and the local one starts sooner.
on_one_way = pytest.mark.parametrize("address", ["local"], indirect=True)


def test_folders_are_dragged_onto_the_page_and_onto_the_report(app, tmp_path):
    app.drop(SAMPLES / "campaign")
    assert app.page.locator("#page option").count() == 4

    app.restart()
    app.drop(write(tmp_path / "cats.csv", CATS.read_bytes().replace(b".jpg", b"")))
    app.shows("25 right answers")
    for folder, name in (("first", "photo_01.jpg"), ("second/deeper", "photo_02.tif")):
        (tmp_path / folder).mkdir(parents=True)
        Image.new("RGB", (30, 20 + len(folder)), "red").save(tmp_path / folder / name)
    app.drop(tmp_path / "first", onto="#report")
    app.drop(tmp_path / "second")
    assert "1 photo was added" in app.text("#alerts")
    page = app.save("page", tmp_path).read_text(encoding="utf-8")
    assert len(set(re.findall(r"/9j/[\w+/]+", page))) == 2


@on_one_way
def test_a_mistyped_target_is_corrected_for_the_same_class(app):
    app.choose(CATS)
    app.require("Recall", "9O", "chien")
    assert "9O" in app.text(".alert.bad") and app.page.input_value("#target") == "9O"
    app.type("#target", "0,9")
    app.page.get_by_role("button", name="90%", exact=True).click()
    app.settle()
    assert "“chien” ≥ 90%" in app.text("#stated") and app.page.input_value("#target") == ""


def test_a_slow_click_on_save_counts_and_has_what_was_just_typed(app):
    app.choose(CATS)
    app.open("save")
    app.unfold()
    app.page.click("#option-title")
    app.page.keyboard.type("Week of May 4")
    with app.page.expect_download() as started:
        app.slow_click("#save-page")
    assert "Week of May 4" in started.value.path().read_text(encoding="utf-8")


@on_one_way
def test_a_refused_value_stays_in_view_when_a_click_follows_it(app):
    app.choose(CATS)
    app.open("criteria")
    app.unfold()
    app.page.click("#option-confidence")
    app.page.keyboard.type("150%")
    app.slow_click("#tab-save")
    assert "150%" in app.text(".alert.bad") and app.page.input_value("#option-confidence") == ""


@pytest.mark.parametrize("pause", [0, 1000])
@on_one_way
def test_a_double_click_is_one_click(app, pause):
    app.choose(CATS)
    app.require("Accuracy", "50")
    app.paste(FEWER_CELLS)
    box = app.page.get_by_role("button", name="A new test").first.bounding_box()
    app.page.mouse.move(box["x"] + 20, box["y"] + 10)
    for count in (1, 2):
        app.page.mouse.down(click_count=count)
        app.page.mouse.up(click_count=count)
        app.page.wait_for_timeout(pause)
    app.settle()
    app.shows("30 cases")
    app.click("#undo")
    assert app.page.is_visible("#purpose")


def test_pasting_and_undoing_work_after_a_click_in_the_report(app):
    app.choose(CATS)
    app.report.locator("h1").click()
    app.paste(FEWER_CELLS)
    app.press("A new test")
    app.shows("30 cases")
    app.report.locator("h1").click()
    app.page.keyboard.press("Control+Z")
    app.page.wait_for_selector("#purpose")
    app.shows("25 right answers")


@on_one_way
def test_a_matrix_is_typed_with_the_keyboard(app):
    app.click("#open-matrix")
    app.click("#more-classes")
    app.page.click("#class-0")
    for text in ["cat", "dog", "bird", *"9102801 7"]:
        app.page.keyboard.type(text.strip())
        app.page.keyboard.press("Tab")
    app.page.keyboard.press("Enter")
    app.shows("24 right answers")


@on_one_way
def test_undo_and_redo_pass_through_every_screen_of_a_random_walk(app):
    def seen():
        fields = "all => all.map(field => [field.id, field.value, field.checked])"
        values = app.page.eval_on_selector_all("#screen :is(input, select)[data-act]", fields)
        return app.text("#header, #strip, #panel h2, #panel .items"), values

    def choose_in(panel, control):
        app.open(panel)
        app.unfold()
        labels = app.page.locator(f"{control} option:not(:checked)").all_inner_texts()
        return lambda: app.select(control, chance.choice(labels))

    def tick(panel, control):
        app.open(panel)
        app.unfold()
        return lambda: app.click(control)

    chance = random.Random(20)
    gestures = [
        (choose_in, "labels", "#positive"),
        (choose_in, "criteria", "#option-rule"),
        (choose_in, "columns", "#role-1"),
        (tick, "labels", "#option-case_sensitive"),
        (tick, "save", "#option-cases"),
    ]
    app.choose(CATS)
    screens = []
    for _ in range(6):
        prepare, *where = chance.choice(gestures)
        gesture = prepare(*where)
        screens.append(seen())
        gesture()
    last = seen()
    for screen in reversed(screens):
        app.click("#undo")
        assert seen() == screen
    for _ in screens:
        app.page.keyboard.press("Control+Y")
    app.settle()
    assert seen() == last and app.page.is_disabled("#redo")


def test_leaving_is_questioned_while_work_is_unsaved(app, tmp_path):
    def is_warned(leave):
        before = app.warnings
        with app.page.expect_event("dialog"):
            app.page.evaluate(f"setTimeout(() => {leave})")
        return app.warnings > before

    def would_warn():
        return not app.page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    app.choose(CATS)
    assert not would_warn()
    app.choose(shutil.copy(CATS, tmp_path / "next.csv"))
    app.press("A newer version")
    assert is_warned("location.reload()")
    app.restart()
    app.paste(CELLS)
    assert is_warned("location.reload()")
    app.save("workbook", tmp_path)
    assert not would_warn()
    app.require("Accuracy", "50")
    app.save("page", tmp_path)
    assert would_warn()
    app.save("settings", tmp_path)
    assert not would_warn()


def test_going_back_after_a_paste_alone_is_questioned(browser, address):
    app = AppPage(browser, address)
    app.paste(CELLS)
    with app.page.expect_event("dialog"):
        app.page.evaluate("history.back()")
    assert app.warnings == 1
    app.shows("25 right answers")
    app.page.context.close()


def test_without_webassembly_the_single_file_gives_the_cause(browser, single_file):
    app = AppPage(browser, single_file.as_uri(), first_script="delete window.WebAssembly")
    app.page.wait_for_selector("#obstacle")
    app.click("#example")
    assert "WebAssembly" in app.text("#notice") and "memory" not in app.text("body")
    app.select("#language", "Français")
    assert "désactivé" in app.text("#obstacle")
    app.page.context.close()


def test_in_a_sandboxed_preview_the_single_file_says_what_to_do(browser, single_file, tmp_path):
    frame = f'<iframe sandbox="allow-scripts" src="{single_file.as_uri()}" width=1200 height=700>'
    page = browser.new_page(locale="en")
    page.goto(write(tmp_path / "preview.html", frame).as_uri(), wait_until="commit")
    said = page.frame_locator("iframe").locator("#obstacle:visible").inner_text(timeout=90_000)
    assert "preview" in said and "double click" in said
    page.close()


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "tiff_adobe_deflate", "packbits"])
def test_tiff_gives_the_pixels_that_pillow_reads(browser, compression):
    read = """async text => {
      const picture = await tiffPicture(new Blob([Uint8Array.from(atob(text), c => c.charCodeAt(0))]));
      return [picture.width, picture.height, btoa(Array.from(picture.data, n => String.fromCharCode(n)).join(""))];
    }"""  # noqa: E501
    page = browser.new_page()
    page.add_script_tag(content=source("tiff.js"))
    # Noise fills the table of LZW, and a flat band makes runs.
    photo = Image.frombytes("RGB", (101, 60), random.Random(1).randbytes(101 * 60 * 3))
    photo.paste("teal", (0, 20, 101, 30))
    modes = ["1", "L", "P", "RGB", "RGBA", "CMYK", "I;16", "RGB"]
    for turn, mode in enumerate(modes, 1):
        tags = {274: turn, **({317: 2} if turn > 6 and "_" in compression else {})}
        grey = ImageOps.autocontrast(photo.convert("L"))
        scan = grey.convert("I").point(lambda value: value * 16 + 300).convert("I;16")
        content = io.BytesIO()
        original = scan if mode == "I;16" else photo.convert(mode)
        original.save(content, "TIFF", compression=compression, tiffinfo=tags, strip_size=9000)
        width, height, pixels = page.evaluate(read, base64.b64encode(content.getvalue()).decode())
        found = Image.frombytes("RGBA", (width, height), base64.b64decode(pixels))

        expected = grey if mode == "I;16" else original.copy()
        expected.getexif()[274] = turn
        expected = ImageOps.exif_transpose(expected).convert("RGBA")
        assert found.size == expected.size, mode
        assert max(high for _, high in ImageChops.difference(found, expected).getextrema()) <= 1, (
            mode
        )
    page.close()


@on_one_way
def test_a_page_that_is_opened_again_does_not_judge_the_earlier_file(browser, address, tmp_path):
    sizes = []
    for cells in (CELLS, FEWER_CELLS):
        app = AppPage(browser, address)
        app.choose(write(tmp_path / "results.tsv", cells))
        sizes.append(app.result(tmp_path)["cases"])
        app.page.context.close()
    assert sizes == [38, 30]
