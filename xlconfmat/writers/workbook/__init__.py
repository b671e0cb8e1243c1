"""Reports as Excel workbooks."""

import sys
from decimal import Decimal
from types import ModuleType

from xlconfmat.report.model import Document
from xlconfmat.text.language import Language

__all__ = ["keep_numpy_out_of_openpyxl", "render_workbook"]


def render_workbook(document: Document, language: Language) -> bytes:
    """A live workbook for one model's report, and a snapshot for any other document."""
    # openpyxl is slow to import, and most commands write no workbook.
    from xlconfmat.writers.workbook.assembly import assemble

    return assemble(document, language)


def keep_numpy_out_of_openpyxl() -> None:
    """openpyxl imports NumPy only to list its number types, which nearly doubles its import time.

    Call this only in a process of our own: openpyxl will then refuse NumPy's integers.
    """
    numbers = ModuleType("openpyxl.compat.numbers")
    vars(numbers).update(NUMERIC_TYPES=(int, float, Decimal), NUMPY=False)
    sys.modules.setdefault(numbers.__name__, numbers)
