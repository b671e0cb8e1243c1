"""What the user may say about a file, when it cannot be worked out or should not be."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from xlconfmat.core.cases.roles import Role


@dataclass(frozen=True)
class ReadOptions:
    """Columns are given by name, by letter or by number from 1; a name wins over the others."""

    truth: str | None = None
    pred: tuple[str, ...] = ()
    id: str | None = None
    count: str | None = None
    score: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    show: tuple[str, ...] = ()
    image: str | None = None
    truth_from_folder: bool = False
    accept: str | None = None
    cluster: str | None = None
    strata: str | None = None
    sampling_weight: str | None = None
    labeller: tuple[str, ...] = ()
    corrected: str | None = None
    reason: str | None = None
    corrections: Path | None = None
    passed: str | None = None
    # Columns, each with a value that its rows must have. `split` makes a model of each value.
    where: tuple[tuple[str, str], ...] = ()
    split: str | None = None
    reference: str | None = None
    # Columns, each with a value that says that the model gave no answer of its own.
    failed_if: tuple[tuple[str, str], ...] = ()
    # Or the numbers of such rows, as in "5,10-12".
    failed_rows: tuple[str, ...] = ()
    fill_down: tuple[str, ...] = ()
    # Whether the rows that a sheet hides are cases, and how many rows at its end are not.
    hidden_rows: bool | None = None
    footer_rows: int | None = None
    # The same, where the tables that are stacked each have their own number.
    footers: tuple[int, ...] = ()
    # The id's name in the joined files that do not have `id`.
    other_id: tuple[str, ...] = ()
    run: str | None = None
    given: str | None = None
    vote: tuple[str, ...] = ()
    sheet: str | None = None
    # The sheets, and the ranges of columns such as A:C, whose cases are taken together.
    stack: tuple[str, ...] = ()
    block: tuple[str, ...] = ()
    # The columns that each hold one run's answers.
    runs: tuple[str, ...] = ()
    separator: str | None = None
    # False takes quotation marks for text; None asks where they enclose what looks like rows.
    quotes: bool | None = None
    encoding: str | None = None
    truth_file: Path | None = None
    by_position: bool = False
    common_cases: bool = False
    matrix: bool = False
    # A cell is a set of labels, and an empty one is the empty set.
    multilabel: bool | None = None
    # When it is set, the score is a confidence, which each compared file may have.
    abstain_below: str | None = None
    # The predictions are free text, from which a class is to be extracted.
    free_text: bool = False
    # Whether another option says what an empty truth means.
    explains_empty_truths: bool = False
    empty_is_right: bool = False
    skip_unanswered: bool = False
    # A data frame has none.
    has_row_numbers: bool = True
    # With none, nothing is accepted, and the costlier faint doubts are not looked for.
    has_criteria: bool = False
    # Whether the file is one of several that are joined.
    is_joined: bool = False
    # The roles that `derived` has taken over from `truth`, `pred` and `truth_from_folder`.
    derived: tuple[Role, ...] = ()
    # The labels of a typed matrix that has none, and which way to read it.
    positive: str | None = None
    classes: tuple[str, ...] = ()
    layout: Literal["truth-columns", "truth-rows"] | None = None
    # Whether its last counts are those of all the cases of each class, answered or not.
    matrix_sizes: bool = False
    # Whether the table has a header row; None works it out.
    header: bool | None = None
    # False keeps the names of a doubtful header, which may be a case, out of the result.
    cases: bool = True
    # False spares a large file the fetching of individual rows.
    keep_rows: bool = True
    # Called with the share done, from 0 to 1, during a long read.
    progress: Callable[[float], None] | None = None
    # How the truths of compared files are held against each other.
    case_sensitive: bool = False
    aliases: Mapping[str, str] = field(default_factory=dict)

    @property
    def moves_cells(self) -> bool:
        """Whether cells are moved or added, for which even a large file is read into memory."""
        return bool(self.block or self.runs or self.failed_rows)

    @property
    def can_name_rows(self) -> bool:
        """Whether a row's number is enough to find a case."""
        has_several = self.is_joined or self.stack or self.block[1:] or self.runs
        return self.has_row_numbers and not has_several
