"""Individual cases as a table, ready to copy into a defect ticket."""

from collections.abc import Sequence

from xlconfmat.core.cases import Cases, Row
from xlconfmat.core.messages import Label, Message, Number, Value
from xlconfmat.report.model import Entry, Table, answer_name, words


def case_table(
    cases: Cases,
    rows: Sequence[Row],
    title: Message | None,
    total: int | None = None,
    models: Sequence[int] = (0,),
    scores: Sequence[float] | None = None,
) -> Table:
    """Labels are spelled as in the source. `total` is how many cases `rows` were taken from."""
    has_ids, counted = cases.rows.id is not None, cases.rows.weight is not None
    predictions = [Label(cases.models[at]) for at in models]
    columns: list[Value] = [
        *words("common.id") * has_ids,
        *words("common.row", "common.truth"),
        *(predictions if len(models) > 1 else words("common.predicted")),
        *words("common.score") * (scores is not None),
        *words("common.count") * counted,
    ]

    def line(at: int, row: Row) -> tuple[Entry, ...]:
        record = cases.records[row.record]
        return (
            *[Label(row.id or "")] * has_ids,
            str(row.line),
            Message("common.empty") if record[0] is None else Label(record[0]),
            *(answer_name(record[1 + model]) for model in models),
            *([] if scores is None else [Number(scores[at])]),
            *[row.weight] * counted,
        )

    shown = sum(row.weight for row in rows)
    footnote = None
    if total is not None and shown < total:
        footnote = Message(
            "report.list_capped" if shown else "report.list_empty", count=shown, total=total
        )
    lines = tuple(line(at, row) for at, row in enumerate(rows))
    return Table(title, tuple(columns), lines, footnote, cases=True)
