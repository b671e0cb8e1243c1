import json
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from xlconfmat.addin import doctor, installation
from xlconfmat.addin.build import build_addin, read_target
from xlconfmat.addin.target import Target
from xlconfmat.core.messages import InputError
from xlconfmat.text.language import Language


@pytest.fixture
def profile(tmp_path, monkeypatch):
    """An empty Windows profile, on a machine that has Excel."""
    roaming = tmp_path / "Hélène" / "AppData" / "Roaming"
    roaming.mkdir(parents=True)
    monkeypatch.setenv("APPDATA", str(roaming))
    monkeypatch.setattr(installation, "on_windows", lambda: True)
    registry = SimpleNamespace(HKEY_CLASSES_ROOT=0, QueryValue=lambda root, key: "{0}")
    monkeypatch.setattr(doctor, "import_module", lambda name: registry)
    return roaming


@pytest.fixture
def healthy(profile, tmp_path, monkeypatch):
    """What a sound installation on Windows would be built for."""
    target = replace(Target.current("en"), library_folder=str(tmp_path))
    (tmp_path / target.library(64)).touch()
    answer = json.dumps([target.version, target.xlwings, True])
    monkeypatch.setattr(doctor, "_probe", lambda python: (answer, None))
    return target


def place(content):
    path = installation.installed_path()
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    return path


def faults():
    findings = list(doctor.examine())
    assert all(Language("fr").say(finding.message) for finding in findings)
    return " ".join(Language("en").say(one.message) for one in findings if not one.sound)


def test_installing_puts_one_file_in_xlstart_that_points_at_this_interpreter(profile):
    path = installation.install("fr")
    assert path == profile / "Microsoft" / "Excel" / "XLSTART" / "xlconfmat.xlam"
    assert [file for file in profile.parent.rglob("*") if file.is_file()] == [path]
    assert (read_target(path).python, read_target(path).language) == (sys.executable, "fr")


@pytest.mark.parametrize("present", [".", "Microsoft/Word", "Microsoft/Excel/XLSTART"])
def test_removing_undoes_exactly_the_installation_even_a_repeated_one(profile, present):
    (profile / present).mkdir(parents=True, exist_ok=True)
    before = set(profile.rglob("*"))
    installation.install("en")
    installation.install("fr")
    assert installation.remove() == installation.installed_path()
    assert set(profile.rglob("*")) == before
    assert installation.remove() is None


def test_removing_spares_the_other_files_in_xlstart(profile):
    personal = installation.install("en").with_name("PERSONAL.XLSB")
    personal.write_text("mine")
    installation.remove()
    assert list(personal.parent.iterdir()) == [personal]


@pytest.mark.parametrize("action", [lambda: installation.install("en"), installation.remove])
def test_another_file_of_the_same_name_is_left_alone(profile, action):
    path = place(b"someone else's")
    with pytest.raises(InputError, match="foreign_file"):
        action()
    assert path.read_bytes() == b"someone else's"
    assert "not made by xlconfmat" in faults()


def test_an_add_in_that_excel_holds_open_is_reported(profile, monkeypatch):
    path = installation.install("en")

    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "unlink", refuse)
    monkeypatch.setattr(Path, "replace", refuse)
    for action in (lambda: installation.install("fr"), installation.remove):
        with pytest.raises(InputError, match="in_use"):
            action()
    assert read_target(path).language == "en"


def test_other_systems_are_pointed_to_the_starter_workbook(profile, monkeypatch):
    monkeypatch.setattr(installation, "on_windows", lambda: False)
    with pytest.raises(InputError, match="not_windows"):
        installation.install("en")
    assert not any(profile.iterdir())
    assert "xlconfmat starter" in faults()


def test_python_from_the_microsoft_store_is_refused(profile, monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", r"C:\Program Files\WindowsApps\Python.3.12")
    with pytest.raises(InputError, match="store_python"):
        installation.install("en")
    assert "python.org" in faults()


def test_the_doctor_finds_nothing_wrong_with_a_sound_installation(healthy):
    place(build_addin(healthy))
    assert faults() == ""


def test_the_doctor_says_when_the_add_in_is_not_installed(profile):
    assert faults().endswith("Run: xlconfmat addin install")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"python": "/moved/python.exe"}, "no longer there"),
        ({"xlwings": "0.1.0"}, "built for xlwings 0.1.0"),
        ({"version": "0.0.0"}, "built for xlconfmat 0.0.0"),
        ({"library_folder": "/emptied"}, "--force-reinstall xlwings=="),
    ],
)
def test_the_doctor_names_what_changed_since_the_installation(healthy, change, words):
    place(build_addin(replace(healthy, **change)))
    assert words in faults()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has pywin32")
def test_the_doctor_really_starts_the_interpreter(profile):
    installation.install("en")
    assert "pywin32, which talks to Excel, does not load" in faults()


def test_the_doctor_quotes_why_the_interpreter_fails(profile, monkeypatch):
    installation.install("en")
    monkeypatch.setattr(doctor, "_PROBE", "import xlconfmat_gone")
    assert "No module named 'xlconfmat_gone'" in faults()
