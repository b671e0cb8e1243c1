"""Files and data frames, as testers really have them, turned into cases."""

from xlconfmat.readers.columns import ColumnChoiceNeeded
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.reading import (
    SUFFIXES,
    is_own_output,
    read_cases,
    read_compared,
    read_frame,
    sheet_names,
)

__all__ = [
    "SUFFIXES",
    "ColumnChoiceNeeded",
    "ReadOptions",
    "is_own_output",
    "read_cases",
    "read_compared",
    "read_frame",
    "sheet_names",
]
