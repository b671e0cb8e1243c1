"""What the rows may be besides independent cases of one test. Each kind of doubt has its module."""

from collections.abc import Iterator

from xlconfmat.core.questions import Doubt
from xlconfmat.readers.layout.breakdown_doubts import breakdown_doubts
from xlconfmat.readers.layout.cell_doubts import cell_doubts
from xlconfmat.readers.layout.evidence import CaseRows
from xlconfmat.readers.layout.link_doubts import link_doubts, repeating_columns
from xlconfmat.readers.layout.mixture_doubts import mixture_doubts
from xlconfmat.readers.layout.result_doubts import result_doubts
from xlconfmat.readers.layout.weight_doubts import weight_doubts
from xlconfmat.readers.options import ReadOptions

__all__ = ["CaseRows", "file_doubts", "row_doubts"]


def row_doubts(rows: CaseRows, options: ReadOptions) -> Iterator[Doubt]:
    """In the order to ask them: what the cells mean, which rows make the test, what links them."""
    if not len(rows):
        return
    yield from weight_doubts(rows, options)
    models = rows.of_each_model()
    for model in models:
        yield from breakdown_doubts(model, options)
    yield from cell_doubts(rows, options)
    for model in models:
        yield from result_doubts(model, options)
    repeating = repeating_columns(rows)
    yield from mixture_doubts(rows, repeating)
    yield from link_doubts(rows, repeating, options)
    if options.has_criteria:
        from xlconfmat.readers.layout.acceptance_doubts import acceptance_doubts

        for model in models:
            yield from acceptance_doubts(model, options, is_only_model=model is rows)


def file_doubts(every_row: CaseRows, options: ReadOptions) -> Iterator[Doubt]:
    """What the rest of the file says of the table, whichever of its rows the user keeps."""
    if options.has_criteria:
        from xlconfmat.readers.layout.missing_doubts import missing_doubts
        from xlconfmat.readers.layout.remark_doubts import remark_doubts

        yield from missing_doubts(every_row)
        yield from remark_doubts(every_row)
