"""The package as users get it. Its dependencies are borrowed from the running environment."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.commands import CATS, files_in
from tests.support.environment import ROOT, find_program

PACKAGES = {"xlconfmat": "xlconfmat", "templates": "xlconfmat_templates"}
WHERE = "import xlconfmat as a, xlconfmat_templates as b; print(a.__file__, b.__file__, sep='\\n')"


def call(*command, **settings):
    ended = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


@pytest.fixture
def source(tmp_path):
    copy = tmp_path / "source"
    for folder in PACKAGES:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


def check_runs_when_installed(requirement, folder):
    site, work = folder / "site", folder / "work"
    work.mkdir()
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
    ]
    call(*pip, "--target", site, requirement)
    elsewhere = {"cwd": work, "env": {**os.environ, "PYTHONPATH": str(site)}}
    places = call(sys.executable, "-c", WHERE, **elsewhere).splitlines()
    assert [place.startswith(str(site)) for place in places] == [True, True]
    program = shutil.which("xlconfmat", path=site / "bin")
    call(program, "report", CATS, "--lang", "fr", **elsewhere)
    assert files_in(work) == ["cats_dogs.report.html", "cats_dogs.report.xlsx"]


def test_a_wheel_built_from_the_sdist_holds_every_file_and_runs(source, tmp_path):
    expected = {
        f"{package}/{name}"
        for folder, package in PACKAGES.items()
        for name in files_in(source / folder)
    }
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", source)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    check_runs_when_installed(wheel, tmp_path)


def test_it_installs_from_a_git_url(source, tmp_path):
    git = [find_program("git"), "-C", source, "-c", "user.name=T", "-c", "user.email=t@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        call(*git, *step)
    check_runs_when_installed(f"git+{source.as_uri()}", tmp_path)
