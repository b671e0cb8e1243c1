"""Running the command line as a user would, in this process or in its own."""

import json
import sys
from dataclasses import dataclass

from tests.support.environment import SAMPLES

CATS = SAMPLES / "cats_dogs.csv"
TUMOURS = SAMPLES / "breast_cancer.csv"
VERSIONS = SAMPLES / "digits_versions.csv"
PROGRAM = [sys.executable, "-m", "xlconfmat"]


@dataclass
class Ended:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def said(self):
        """Both streams on one line, with ordinary spaces."""
        return flat(f"{self.out} {self.err}")


def flat(text):
    return " ".join(text.split())


def files_in(folder):
    return sorted(
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()
    )
