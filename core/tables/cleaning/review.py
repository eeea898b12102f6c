"""Everything that the Clean step shows about one target, worked out in one go."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.numbers import counted
from core.tables.building import build_dataset
from core.tables.choices import Choices
from core.tables.cleaning.findings import (
    Finding,
    cleaning_findings,
    leak_warnings,
    left_out_columns,
    unconfirmed_inputs,
)
from core.tables.cleaning.outliers import IQR_FENCE, Z_LIMIT, Outliers, find_outliers, rank_correlations, robust_z
from core.tables.cleaning.typos import typos_in
from core.tables.dataset import Dataset
from core.tables.derived import with_derived
from core.tables.table import Table
from core.wording import quoted

MISTYPED = "mistyped"


@dataclass(frozen=True, eq=False)
class CellFinding(Finding):
    """About the cell of its first row in this column."""

    header: str = ""


@dataclass(frozen=True, eq=False)
class Review:
    table: Table
    """With the derived columns."""
    dataset: Dataset
    findings: list[Finding]
    outliers: Outliers
    correlations: Floats
    elsewhere: Mapping[str, Ints]
    """By the name of each other target, the rows, not yet excluded, in which it is very far from its median."""

    def flags(self, mispredicted: Bools | None) -> Bools:
        """The unusual cells. `mispredicted` marks the dataset's rows with a large residual, once those are known."""
        flags = self.outliers.by_iqr | self.outliers.by_z
        if mispredicted is not None:
            flags[:, -1] |= mispredicted
        return flags

    def outlier_findings(self, mispredicted: Bools | None) -> list[Finding]:
        dataset, findings = self.dataset, []
        kept = ~dataset.excluded
        if mispredicted is not None and len(rows := dataset.rows[mispredicted & kept]):
            text = f"Far from what the other rows predict: {counted(len(rows), 'row')}. Check these first."
            findings.append(Finding(text, rows, "far from what the other rows predict", warning=True))
        named: Ints = np.empty(0, int)
        for flags, subject in (
            (self.outliers.by_z, f"very far from the median (robust z-score above {Z_LIMIT})"),
            (self.outliers.by_iqr, f"outside the whiskers of the box plots ({IQR_FENCE} IQR)"),
        ):
            # The second test is worth a line only if it finds a row that the first did not.
            if not np.isin(rows := dataset.rows[flags.any(axis=1) & kept], named).all():
                named, flagged = rows, np.any(flags & kept[:, None], axis=0)
                names = [variable.name for variable, _ in compress(dataset.columns, flagged)]
                text = f"{subject[0].upper()}{subject[1:]}: {counted(len(rows), 'row')}, in {quoted(names, 3)}."
                findings.append(Finding(text, rows, subject))
        for name, rows in self.elsewhere.items():
            if len(rows):
                subject = f"'{name}' is very far from its median"
                findings.append(Finding(f"The target {subject} in {counted(len(rows), 'row')}.", rows, subject, True))
        return findings

    def hard_rows(self, mispredicted: Bools | None) -> Ints:
        """The table's rows whose loss would flatter a score. Until the residuals are known, that could be any."""
        own = self.dataset.rows if mispredicted is None else self.dataset.rows[self.flags(mispredicted)[:, -1]]
        return np.concatenate([own, *self.elsewhere.values()])


def _mistyped(table: Table, choices: Choices) -> Iterator[Finding]:
    for typo in typos_in(table, choices):
        yield CellFinding(typo.text, np.array([typo.row]), MISTYPED, True, typo.header)


def review(table: Table, choices: Choices, target: str) -> Review:
    dataset = build_dataset(table, choices, target)
    leaks = (Finding(text, warning=True) for text in leak_warnings(table, choices))
    findings = [*_mistyped(table, choices), *leaks, *cleaning_findings(table, dataset), *left_out_columns(choices)]
    if caution := unconfirmed_inputs(choices):
        findings.append(Finding(f"{caution} The Load step asks about it.", warning=True))
    full, kept = with_derived(table, choices), ~choices.excluded(table.row_count)
    others = [full.column(header) for header in choices.targets if header != target]
    far = {c.name: np.flatnonzero((np.abs(robust_z(c.numbers)) > Z_LIMIT) & kept) for c in others if c.statistics[0]}
    return Review(
        table=full,
        dataset=dataset,
        findings=findings,
        outliers=find_outliers(dataset),
        correlations=rank_correlations(dataset),
        elsewhere=far,
    )
