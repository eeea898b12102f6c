"""What the user should know about a table before trusting a model of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from core.arrays import Ints
from core.numbers import counted, difference
from core.tables.choices import Choices
from core.tables.cleaning.repeats import find_repeats
from core.tables.dataset import Dataset
from core.tables.names import words_of
from core.tables.outcomes import is_failure_word
from core.tables.patterns import sample_rows
from core.tables.roles.marks import sample_columns
from core.tables.roles.plan import run_sheet_plan
from core.tables.roles.sides import LEAK, tell_sides
from core.tables.roles.unusable import CONSTANT, EMPTY
from core.tables.table import Table
from core.wording import quoted

QUESTIONS = {
    "target": ("Is {} what you want to predict?", "Are {} what you want to predict?"),
    "input": (
        "Is {} known before a run? If it is a result, ignore it, or it will flatter the score.",
        "Are {} known before a run? Ignore any that is a result, or it will flatter the score.",
    ),
    "ignored": (
        "Is it right to leave out {}? Make it an input if it is known before a run.",
        "Is it right to leave out {}? Make any that is known before a run an input.",
    ),
    "group": ("Should rows with the same {} stay together when models are tested?",) * 2,
    "block": ("Does {} only say when or where a run was made? If you can choose it, make it an input.",) * 2,
}
UNCONFIRMED = "The score is too good if an input is in fact a result of the run. This has not been checked for {}."
PLACEHOLDERS = (-99.0, -999.0, -9999.0, -99999.0)
NEVER_ZERO = {"density", "diameter", "d10", "d50", "d90", "viscosity"}
FEWEST_REPLICATED, MOST_BIAS, MOST_NOISE = 4, 4, 0.4
"""Columns are replicates if, over at least so many rows, each one's mean is within MOST_BIAS standard errors of the
rest, and they scatter by under MOST_NOISE of the values' standard deviation."""


@dataclass(frozen=True, eq=False)
class Finding:
    text: str
    rows: Ints = field(default_factory=lambda: np.empty(0, int))
    """The rows of the table that it concerns."""
    subject: str = ""
    """Why those rows would be excluded."""
    warning: bool = False


def rejection_warnings(table: Table, choices: Choices) -> list[str]:
    warnings = []
    for column in (column for column in table.columns if choices.kinds[column.header] == "number"):
        rows = column.rejected
        codes = np.unique(column.codes[rows]).tolist() if column.header in choices.targets else []
        failed = np.isin(column.codes[rows], [code for code in codes if is_failure_word(column.spellings[code])])
        for some, fate in ((rows[~failed], "missing"), (rows[failed], "failed")):
            if len(some):
                warnings.append(
                    f"'{column.header}' has {counted(len(some), 'cell')} that cannot be read as a number and will "
                    f"count as {fate}, such as '{column.text(some[0])}' in row {some[0] + 1}."
                )
    return warnings


def role_questions(choices: Choices) -> list[str]:
    """What the data could not tell, a question for each role. `choices.reasons` says why for each column."""
    questions = []
    for role, (of_one, of_several) in QUESTIONS.items():
        if headers := [header for header in choices.doubts if choices.roles[header] == role]:
            questions.append((of_several if headers[1:] else of_one).format(quoted(headers, 4)))
    return questions


def unconfirmed_inputs(choices: Choices) -> str:
    """A caution that goes with every score, until the user has answered the question about the inputs."""
    headers = [header for header in choices.inputs if header in choices.doubts]
    return UNCONFIRMED.format(quoted(headers, 4)) if headers else ""


def leak_warnings(table: Table, choices: Choices) -> list[str]:
    """Of inputs that the user chose, and that would not have been inputs by default."""
    chosen = [header for header in choices.inputs if header in choices.settled]
    targets = [header for header in choices.targets if header in table.headers and choices.kinds[header] == "number"]
    if not (chosen and targets):
        return []
    used = [header for header in table.headers if header in targets or header in choices.inputs]
    sides = tell_sides(sample_columns(table, choices.kinds, used), run_sheet_plan(table), targets)
    models = "the models" if targets[1:] else f"the model of '{targets[0]}'"
    return [
        f"The input '{header}' may flatter {models}. {side.reason}"
        for header, side in sides.items()
        if header in chosen and side.role == "ignored" and not side.doubtful
    ]


def side_by_side_replicates(table: Table, choices: Choices) -> tuple[str, ...]:
    """Neighbouring columns whose names differ only in a number, and whose values differ only by noise."""
    numeric = [column for column in table.columns if choices.kinds[column.header] == "number"]
    rows = sample_rows(table.row_count)
    for _, neighbours in groupby(numeric, lambda column: (column.name.rstrip("0123456789)# "), column.unit)):
        columns = list(neighbours)
        values = np.column_stack([column.numbers[rows] for column in columns])
        values = values[~np.isnan(values).any(axis=1)]
        if len(columns) < 2 or len(values) < FEWEST_REPLICATED:
            continue
        noise = values - values.mean(axis=1, keepdims=True)
        unbiased = (np.abs(noise.mean(axis=0)) <= MOST_BIAS * noise.std() / len(values) ** 0.5).all()
        if unbiased and 0 < noise.std() < MOST_NOISE * values.std():
            return tuple(column.header for column in columns)
    return ()


def cleaning_findings(table: Table, dataset: Dataset) -> list[Finding]:
    """The warnings come first."""
    findings = [*_placeholders(dataset), *_gaps(table, dataset), *_repeats(dataset)]
    if dataset.grouping and "identical inputs" not in dataset.grouping:
        findings.append(Finding(dataset.grouping))
    return sorted(findings, key=lambda finding: not finding.warning)


def left_out_columns(choices: Choices) -> list[Finding]:
    findings = []
    ignored = {header: choices.reasons.get(header, "") for header in choices.having("ignored")}
    if idle := [header for header, reason in ignored.items() if reason in (CONSTANT, EMPTY)]:
        findings.append(Finding(f"Left out as constant or empty: {quoted(idle)}."))
    if leaking := [header for header, reason in ignored.items() if reason.endswith(LEAK)]:
        findings.append(Finding(f"Left out because they would give the answer away: {quoted(leaking)}."))
    return findings


def _placeholders(dataset: Dataset) -> Iterator[Finding]:
    for variable, values in dataset.columns:
        if not np.fmin.reduce(values) <= 0:
            continue
        lowest = float(np.nanmin(values))
        impossible = lowest == 0 and NEVER_ZERO & set(words_of(variable.name)) and "energy" not in variable.name.lower()
        rows = dataset.rows[(values == lowest) & ~dataset.excluded]
        if (
            len(rows)
            and not variable.categories
            and (impossible or (lowest in PLACEHOLDERS and not np.any((values > lowest) & (values < lowest / 2))))
        ):
            text = f"'{variable.name}' is {lowest:g} in {counted(len(rows), 'row')}. That may mean 'not measured'."
            yield Finding(text, rows, f"'{variable.name}' is {lowest:g}", warning=True)


def _gaps(table: Table, dataset: Dataset) -> Iterator[Finding]:
    if len(failed := np.delete(np.arange(table.row_count), dataset.rows)):
        yield Finding(f"Left out for having no '{dataset.target.name}': {counted(len(failed), 'row')}.", failed)
    gaps = np.isnan(dataset.x)
    gaps[dataset.excluded] = False
    if len(rows := dataset.rows[gaps.any(axis=1)]):
        names = quoted((dataset.inputs[index].name for index in np.flatnonzero(gaps.any(axis=0)).tolist()), 4)
        text = f"Inputs are missing in {counted(len(rows), 'row')} ({names}). The gaps will be filled in."
        yield Finding(text, rows, "an input is missing")


def _repeats(dataset: Dataset) -> Iterator[Finding]:
    repeats = find_repeats(dataset)
    if len(repeats.copies):
        copies = counted(len(repeats.copies), "row")
        text = f"Copies of an earlier row: {copies}. They stay with it, and cannot flatter a score."
        yield Finding(text, repeats.copies, "copies of an earlier row")
    if repeats.scatter is not None:
        scatter = difference(repeats.scatter, dataset.target.unit, 2)
        meaning = "They are too few to tell the noise." if repeats.floor is None else "No model can do better."
        text = f"Replicates at {counted(repeats.settings, 'setting')} scatter by {scatter}. {meaning}"
        yield Finding(text, repeats.replicates, "replicates")
