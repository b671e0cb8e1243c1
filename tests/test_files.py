import errno
from pathlib import Path

import pytest

from tests.support.commands import CATS, files_in
from tests.support.reading import refused, write
from xlconfmat.files import write_files


def test_a_workbook_open_in_excel_leaves_every_output_as_it_was(run, in_tmp, monkeypatch):
    old = [write(in_tmp / f"cats_dogs.report.{kind}", "old") for kind in ("html", "xlsx")]
    opened = Path.open

    def as_on_windows(path, mode="r", *rest, **named):
        if path.suffix == ".xlsx" and mode != "rb":
            raise PermissionError(errno.EACCES, "Permission denied")
        return opened(path, mode, *rest, **named)

    monkeypatch.setattr(Path, "open", as_on_windows)
    ended = run("report", CATS, "--format", "html,xlsx")
    assert ended.status == 2
    assert "cats_dogs.report.xlsx cannot be replaced: it is open in Excel" in ended.err
    assert [path.read_bytes() for path in old] == [b"old", b"old"]
    assert files_in(in_tmp) == [path.name for path in old]


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_leaves_no_partial_file(tmp_path, monkeypatch, fault):
    first, written = write(tmp_path / "first", "old"), Path.write_bytes

    def cut_short(path, content):
        written(path, content[:3])
        if content == b"second":
            raise fault

    monkeypatch.setattr(Path, "write_bytes", cut_short)
    is_error = isinstance(fault, OSError)
    with refused("output_failed", "No space") if is_error else pytest.raises(KeyboardInterrupt):
        write_files({first: b"new", tmp_path / "second": b"second"})
    assert (files_in(tmp_path), first.read_text()) == (["first"], "old")


def test_an_output_folder_that_is_a_file_is_refused(run):
    write(Path("out"), "mine")
    ended = run("report", CATS, "-o", "out")
    assert (ended.status, Path("out").read_text()) == (2, "mine")
    assert "Choose another folder with -o" in ended.err


def test_an_input_under_another_name_is_not_replaced(tmp_path):
    source = write(tmp_path / "cases.csv", "mine")
    (tmp_path / "link").hardlink_to(source)
    with refused("output_is_input"):
        write_files({tmp_path / "link": b"report"}, [source])
