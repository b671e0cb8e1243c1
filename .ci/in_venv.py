"""Run a command in the project's own environment, .venv, which is set up on first use.

python .ci/in_venv.py xlconfmat report samples/cats_dogs.csv
python .ci/in_venv.py pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
# As for the product, statuses 1 and 3 are verdicts: a failed set-up must not look like one.
SET_UP_FAILED = 2


def set_up(extras: str) -> None:
    """Install again only when pyproject.toml has changed."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / f"installed{extras}.txt"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Setting up {VENV}. This takes a minute or two, once.", file=sys.stderr)
    if shutil.which("pip", path=PROGRAMS) is None:
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    install = ["install", "--quiet", "--disable-pip-version-check", "--editable", f".{extras}"]
    subprocess.run([PYTHON, "-m", "pip", *install], check=True, cwd=ROOT, stdout=sys.stderr)
    stamp.write_text(wanted)


def main(command: list[str]) -> int:
    if not command:
        print(__doc__, file=sys.stderr)
        return SET_UP_FAILED
    try:
        # A tester who only wants a report does not wait for the developers' tools.
        set_up("" if command[0] == "xlconfmat" else "[test,lint]")
    except subprocess.CalledProcessError:
        print("The set-up failed; see above. It needs Python 3.11 or later.", file=sys.stderr)
        return SET_UP_FAILED
    program = shutil.which(command[0], path=PROGRAMS)
    if program is None:
        print(f"There is no {command[0]} in {PROGRAMS}.", file=sys.stderr)
        return SET_UP_FAILED
    try:
        return subprocess.run([program, *command[1:]]).returncode
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
