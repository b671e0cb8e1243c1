"""Why the add-in does not work, checked in the order in which Excel would run into it."""

import json
import locale
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from xlconfmat.addin import installation
from xlconfmat.addin.target import ISOLATION, Target
from xlconfmat.core.messages import InputError, Message, Value

_SECONDS_TO_START = 120
# Run by the add-in's interpreter, which need not be this one.
_PROBE = """
import json, xlwings
from xlconfmat.udfs import CONFMAT_PRECISION
from xlconfmat.version import VERSION
CONFMAT_PRECISION(["a", "b"], ["a", "a"])
print(json.dumps([VERSION, xlwings.__version__, xlwings.has_pywin32]))
"""


@dataclass(frozen=True)
class Finding:
    sound: bool
    message: Message


def examine() -> Iterator[Finding]:
    if not installation.on_windows():
        yield Finding(False, Message("addin.errors.not_windows"))
        return
    yield _finding(_has_excel(), "excel")
    if installation.is_store_python():
        yield Finding(False, Message("addin.errors.store_python"))
    path = installation.installed_path()
    yield _finding(path.exists(), "installed", path=str(path))
    if not path.exists():
        return
    try:
        target = installation.installed_target(path)
    except InputError as error:
        yield Finding(False, error.message)
        return
    yield _finding(Path(target.python).is_file(), "python", path=target.python)
    if Path(target.python).is_file():
        yield from _examine_python(target)


def _examine_python(target: Target) -> Iterator[Finding]:
    try:
        # xlwings' library starts Python through the one-byte functions of Windows.
        target.python.encode(locale.getencoding())
    except UnicodeEncodeError:
        yield Finding(False, Message("addin.errors.unusable_python", path=target.python))
    answer, failure = _probe(target.python)
    yield _finding(failure is None, "starts", reason=failure or "")
    if failure is not None:
        return
    version, xlwings, has_pywin32 = json.loads(answer)
    yield _finding(has_pywin32, "pywin32", path=target.python)
    for name, built, found in (
        ("xlconfmat", target.version, version),
        ("xlwings", target.xlwings, xlwings),
    ):
        yield _finding(built == found, "version", name=name, built=built, found=found)
    if target.xlwings == xlwings:
        library = target.library(64)
        found = any(Path(folder, library).is_file() for folder in target.library_folders)
        yield _finding(found, "library", name=library, path=target.python, version=xlwings)


def _probe(python: str) -> tuple[str, str | None]:
    """The last line that the probe printed, or else why it failed."""
    try:
        run = subprocess.run(
            [python, *ISOLATION, "-c", _PROBE],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS_TO_START,
        )
    except subprocess.TimeoutExpired:
        return "", f"> {_SECONDS_TO_START} s"
    except OSError as error:
        return "", error.strerror or str(error)
    if run.returncode or not run.stdout.strip():
        return "", run.stderr.strip().rpartition("\n")[2] or str(run.returncode)
    return run.stdout.strip().rpartition("\n")[2], None


def _has_excel() -> bool:
    try:
        registry = import_module("winreg")
        registry.QueryValue(registry.HKEY_CLASSES_ROOT, r"Excel.Application\CLSID")
    except (ImportError, OSError):
        return False
    return True


def _finding(sound: bool, name: str, /, **params: Value) -> Finding:
    return Finding(sound, Message(f"addin.doctor.{name}.{'sound' if sound else 'fault'}", **params))
