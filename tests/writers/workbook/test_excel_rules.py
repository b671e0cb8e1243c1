"""The checker that stands in for Excel must itself notice each fault."""

import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation

from tests.support.environment import SAMPLES
from tests.support.excel_rules import repair_causes
from tests.support.workbooks import saved


def formula(text):
    return lambda sheet: sheet.cell(1, 1, text)


FAULTS = {
    "formula too long": formula("=1" + "+1" * 5000),
    "text literal too long": formula('="' + "a" * 256 + '"'),
    "bad formula: SUM(1": formula("=SUM(1"),
    "bad formula: SUM(1+)": formula("=SUM(1+)"),
    "function unknown to Excel 2016": formula("=BETA.INV(0.5,1,1)"),
    "overlapping merge": lambda sheet: sheet.merged_cells.ranges.update(
        map(CellRange, ("A1:B1", "B1:C1"))
    ),
    "bad sheet name": lambda sheet: setattr(sheet, "title", "'quoted"),
    "bad defined name": lambda sheet: sheet.defined_names.add(DefinedName("F1", attr_text="1")),
    "validation too long": lambda sheet: sheet.add_data_validation(
        DataValidation("list", '"' + "a," * 200 + '"', sqref="A1")
    ),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_planted_fault_is_found(cause):
    workbook = openpyxl.Workbook()
    assert repair_causes(saved(workbook)) == []
    FAULTS[cause](workbook.active)
    assert any(found.startswith(cause) for found in repair_causes(saved(workbook)))


@pytest.mark.parametrize("language", ["en", "fr"])
def test_the_starter_workbooks_have_none(language):
    content = (SAMPLES / f"starter_{language}.xlsx").read_bytes()
    assert repair_causes(content, functions=None) == []
