"""Reading a workbook's results, comparing two calculations of it, and editing it as a user would."""

import io
import math

import openpyxl
from python_calamine import CalamineWorkbook


def opened(content, results=False):
    return openpyxl.load_workbook(io.BytesIO(content), data_only=results)


def saved(workbook):
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


def named(workbook, name):
    """The cell that a defined name refers to."""
    ((sheet, address),) = workbook.defined_names[name].destinations
    return workbook[sheet][address.replace("$", "")]


def results(content):
    """The rows of each sheet, as a program that calculates nothing reads them."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {
        name: workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
        for name in workbook.sheet_names
    }


def cells(content):
    return {
        (sheet, row, column): value
        for sheet, rows in results(content).items()
        for row, line in enumerate(rows, 1)
        for column, value in enumerate(line, 1)
        if value != ""
    }


def same(first, second):
    if all(isinstance(value, int | float) for value in (first, second)):
        return math.isclose(first, second, rel_tol=1e-8, abs_tol=1e-11)
    return first == second


def differences(first, second):
    """Between two results of `cells`."""
    return {
        place: (first.get(place), second.get(place))
        for place in sorted({*first, *second})
        if not same(first.get(place), second.get(place))
    }


def by_ironcalc(content, folder):
    """The workbook as IronCalc saves it once it has recalculated every formula."""
    import ironcalc

    path = folder / "ironcalc.xlsx"
    path.write_bytes(content)
    model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
    model.evaluate()
    result = folder / "recalculated.xlsx"
    result.unlink(missing_ok=True)
    model.save_to_xlsx(str(result))
    return result.read_bytes()
