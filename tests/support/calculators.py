"""The two engines that can evaluate named LAMBDAs here. Neither is Microsoft Excel."""

import ironcalc
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.interpreter._values import VBAErrorValue

# From the documentation of Excel's XlCVError.
ERRORS = {2000: "#NULL!", 2007: "#DIV/0!", 2015: "#VALUE!", 2023: "#REF!", 2029: "#NAME?"}
ERRORS |= {2036: "#NUM!", 2042: "#N/A", 2045: "#SPILL!", 2050: "#CALC!"}


class IronCalc:
    def __init__(self, path):
        self.model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
        self.sheets = [sheet["name"] for sheet in self.model.get_worksheets_properties()]
        self.stale = True

    def put(self, sheet, row, column, value):
        place = (self.sheets.index(sheet), row, column)
        if value is None:
            self.model.clear_cell_contents(*place)
        elif isinstance(value, bool):
            self.model.update_cell_with_bool(*place, value)
        elif isinstance(value, str):
            self.model.update_cell_with_text(*place, value)
        else:
            self.model.update_cell_with_number(*place, value)
        self.stale = True

    def enter(self, sheet, row, column, formula):
        self.model.set_user_input(self.sheets.index(sheet), row, column, formula)
        self.stale = True

    def get(self, sheet, row, column):
        if self.stale:
            self.model.evaluate()
            self.stale = False
        return self.model.get_cell_value(self.sheets.index(sheet), row, column)


class OpenVba:
    """It intersects implicitly where Excel would, which IronCalc forgives."""

    def __init__(self, path):
        self.excel = ExcelApplication.open(path, with_vba=False)

    def put(self, sheet, row, column, value):
        # The apostrophe keeps text as text, as when it is typed.
        typed = "" if value is None else f"'{value}" if isinstance(value, str) else value
        self._cell(sheet, row, column).vba_set("Value", typed)

    def enter(self, sheet, row, column, formula):
        self._cell(sheet, row, column).vba_set("Formula2", formula)

    def get(self, sheet, row, column):
        address = self._cell(sheet, row, column).vba_get("Address")
        value = self.excel.sheet(sheet).value(address)
        return ERRORS[value.number] if isinstance(value, VBAErrorValue) else value

    def _cell(self, sheet, row, column):
        return self.excel.sheet(sheet).sheet.vba_get("Cells", [row, column])


def spilled(engine, sheet, row, column):
    """What the formula in a cell gave: a value, or the rows of a table."""
    width = height = 1
    while engine.get(sheet, row, column + width) is not None:
        width += 1
    while engine.get(sheet, row + height, column) is not None:
        height += 1
    rows = [
        [engine.get(sheet, row + down, column + across) for across in range(width)]
        for down in range(height)
    ]
    return rows if width * height > 1 else rows[0][0]
