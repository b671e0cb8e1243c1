"""From one file to its cases."""

from dataclasses import replace
from pathlib import Path

from xlconfmat.core.cases import Cases, Source
from xlconfmat.readers import ids
from xlconfmat.readers.columns import choose_columns, distinct_titles
from xlconfmat.readers.delimited import read_grid
from xlconfmat.readers.extract import extract
from xlconfmat.readers.heading import find_table
from xlconfmat.readers.options import ReadOptions
from xlconfmat.readers.origin import Origin, Scratch
from xlconfmat.readers.table import Grid

SUFFIXES = frozenset(".csv .tsv .txt .xlsx .xlsm .xls .ods .json .jsonl .ndjson .parquet".split())


def read_cases(path: Path, options: ReadOptions) -> Cases:
    with Scratch() as scratch:
        origin = Origin(path, scratch)
        if origin.head.startswith(b"PK"):
            from python_calamine import CalamineWorkbook

            sheet = CalamineWorkbook.from_filelike(origin.open()).get_sheet_by_index(0)
            rows = sheet.to_python(skip_empty_area=False)
            grid = Grid(rows, range(1, len(rows) + 1), sheet.name)
        else:
            with origin.text(origin.encoding(options.encoding)) as text:
                grid = read_grid(text, options)
        table = find_table(grid, options)
        selection = choose_columns(table.columns, options)
        values = extract(table, selection)
        notes = [*table.notes, *values.notes]
        if selection.id and values.ids:
            notes += ids.repeat_notes(ids.repeated(values.ids), selection.id.title)
        used = {role: distinct_titles(columns) for role, columns in selection.by_role.items()}
        source = Source(origin.name, origin.sha256(), grid.sheet, used)
        return replace(values.to_cases(), sources=(source,), notes=tuple(notes))


def read_compared(paths, options):
    raise NotImplementedError


def read_frame(frame, options):
    raise NotImplementedError


def sheet_names(path):
    return []


def is_own_output(path):
    return ".report." in path.name
