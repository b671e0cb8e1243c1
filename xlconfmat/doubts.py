"""Each assumption is tested by what it would change.

A reader may prefer one reading of a file, but it names the rivals that the file gives evidence for.
The result is worked out under each. If none changes the verdict or a main figure, the record says
what was assumed. Otherwise the user is asked. A file with no rival is read once.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce

from xlconfmat.core.analysis import Analysis, Comparison
from xlconfmat.core.label_doubts import label_doubts
from xlconfmat.core.messages import InputError, Message, Rate, Sequel
from xlconfmat.core.metrics.declarations import ACCURACY
from xlconfmat.core.questions import Doubt, Question, Reading
from xlconfmat.core.review import Subject, models_of, with_models
from xlconfmat.core.sample_doubts import sample_doubts
from xlconfmat.settings.options import Settings

# One point, and a little for floats.
_LARGEST_HARMLESS_MOVE = 0.01 + 1e-9


def settled(analyse: Callable[[Settings], Subject], settings: Settings) -> Subject:
    """The result under these settings, or a `Question` if a rival reading would change it."""
    subject = analyse(settings)
    models = models_of(subject)
    found = (*subject.cases.doubts, *label_doubts(models), *sample_doubts(models))
    harmless: list[Doubt] = []
    vouched: list[Doubt] = []
    is_accepted = _status(subject) == "accepted"
    for doubt in found:
        if doubt in (*harmless, *vouched):
            # Each of several models may raise it.
            continue
        if doubt.is_faint and not is_accepted:
            continue
        if doubt.is_settled_by(settings.assume):
            vouched.append(doubt)
            continue
        outcomes = _outcomes(doubt.rivals, analyse, settings)
        # What no option can read otherwise may stand in a report, but not under an acceptance.
        is_unprovable = is_accepted and not outcomes and all(map(_fails_rows, doubt.rivals))
        if is_unprovable or any(_matters(doubt, subject, outcome) for _, outcome in outcomes):
            whole = _with_those_settled_too(doubt, found)
            outcomes += _outcomes(whole.rivals[len(doubt.rivals) :], analyse, settings)
            raise _question(whole, subject, outcomes)
        if outcomes or not doubt.rivals:
            harmless.append(replace(doubt, rivals=tuple(rival for rival, _ in outcomes)))
    _check_together(harmless, subject, analyse, settings)
    notes = (*map(_statement_note, vouched), *map(_assumption_note, harmless))
    noted = [replace(model, notes=(*model.notes, *notes)) for model in models_of(subject)]
    return with_models(subject, noted)


def _with_those_settled_too(doubt: Doubt, found: Iterable[Doubt]) -> Doubt:
    """One statement may settle several doubts, and nobody can vouch for what was not shown."""
    alike = [doubt, *(one for one in found if doubt.assumption == one.assumption is not None)]
    rivals = list(doubt.rivals)
    for rival in (rival for one in alike for rival in one.rivals):
        if not any({*rival.remedy} <= {*known.remedy} for known in rivals):
            rivals.append(rival)
    messages = dict.fromkeys(one.message for one in alike)
    return replace(doubt, message=reduce(Sequel, messages), rivals=tuple(rivals))


def _outcomes(
    rivals: Iterable[Reading], analyse: Callable[[Settings], Subject], settings: Settings
) -> list[tuple[Reading, Subject | None]]:
    """Each rival's result: None if it leads to a question. One that fails is no way to read."""
    outcomes: list[tuple[Reading, Subject | None]] = []
    for rival in rivals:
        try:
            outcomes.append((rival, analyse(settings.answered(rival.options))))
        except Question:
            outcomes.append((rival, None))
        except InputError:
            continue
    return outcomes


def _check_together(
    doubts: list[Doubt],
    subject: Subject,
    analyse: Callable[[Settings], Subject],
    settings: Settings,
) -> None:
    """Readings that are each harmless may still add up."""
    with_rivals = [doubt for doubt in doubts if doubt.rivals]
    clear = [doubt for doubt in with_rivals if not doubt.is_faint]
    marks = [doubt for doubt in with_rivals if doubt.is_faint and _fails_rows(doubt.rivals[0])]
    for group in (clear, marks):
        if len(group) > 1:
            _check_group(group, subject, analyse, settings)


def _fails_rows(rival: Reading) -> bool:
    return rival.options.keys() <= {"failed_if", "failed_rows"}


def _check_group(
    doubts: list[Doubt],
    subject: Subject,
    analyse: Callable[[Settings], Subject],
    settings: Settings,
) -> None:
    first, *others = doubts
    for doubt in others:
        settings = settings.answered(doubt.rivals[0].options)
    outcomes = _outcomes(first.rivals, analyse, settings)
    if any(_matters(first, subject, outcome) for _, outcome in outcomes):
        whole = _with_those_settled_too(first, doubts)
        raise _question(whole, subject, [(rival, None) for rival in first.rivals])


def _matters(doubt: Doubt, subject: Subject, rival: Subject | None) -> bool:
    if rival is None or _status(subject) != _status(rival):
        return True
    if doubt.is_faint:
        return False
    ours, theirs = _main_figures(subject), _main_figures(rival)
    if len(ours) != len(theirs):
        return True
    for one, other in zip(ours, theirs, strict=True):
        if one is None or other is None:
            if one != other:
                return True
        elif abs(one - other) > _LARGEST_HARMLESS_MOVE:
            return True
    return False


def _main_figures(subject: Subject) -> list[float | None]:
    """With accuracy's lower end, which alone moves when the rows turn out not to be independent."""
    figures: list[float | None] = []
    for model in models_of(subject):
        figures += map(model.value, model.evaluation.headline)
        figures.append(model.estimate(ACCURACY).low)
    return figures


def _question(
    doubt: Doubt,
    subject: Analysis | Comparison,
    outcomes: Sequence[tuple[Reading, Analysis | Comparison | None]],
) -> Question:
    """Each reading with what it means. Never with its verdict, which is no ground for choosing."""
    readings = []
    for reading, outcome in [(doubt.assumed, subject), *outcomes]:
        if outcome is not None:
            model = models_of(outcome)[-1]
            evaluation = model.evaluation
            meaning = Message(
                "doubts.reading",
                reading=reading.description,
                count=evaluation.clusters.clusters
                if evaluation.clusters
                else evaluation.rows.evaluated,
                accuracy=Rate(model.value(ACCURACY) or 0),
            )
            reading = replace(reading, description=meaning)
        readings.append(reading)
    return Question(doubt.message, readings, doubt.excerpt)


def _statement_note(doubt: Doubt) -> Message:
    """Whoever reads the record must know what its author vouched for."""
    return Message("doubts.stated", doubt=doubt.message, reading=doubt.assumed.description)


def _assumption_note(doubt: Doubt) -> Message:
    if not doubt.rivals:
        return doubt.message
    key = "doubts.accepted_anyway" if doubt.is_faint else "doubts.assumed"
    return Message(key, doubt=doubt.message, reading=doubt.assumed.description)


def _status(subject: Analysis | Comparison) -> str | None:
    return subject.verdict.status if subject.verdict else None
