"""A real run at proposed settings, against what was predicted for it."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.optimisation.results import Proposals


@dataclass(frozen=True, eq=False)
class Confirmation:
    expected: Proposals
    """The one setting, as predicted before the run. A later refit does not change it."""
    measured: Floats
    """For each response, NaN if it was not measured."""
    added: bool = False
    """Whether the run has joined the table."""

    @property
    def error(self) -> Floats:
        return self.measured - self.expected.predicted[0]

    @property
    def relative_error(self) -> Floats:
        """As a share of the prediction, which is how the screening paper gives it."""
        size = np.abs(self.expected.predicted[0])
        return np.divide(np.abs(self.error), size, out=np.full_like(size, np.nan), where=size > 0)

    @property
    def within(self) -> Bools:
        return (self.expected.low[0] <= self.measured) & (self.measured <= self.expected.high[0])

    @property
    def missed(self) -> Bools:
        return ~self.within & ~np.isnan(self.measured)

    def as_row(self) -> dict[str, float | str]:
        row: dict[str, float | str] = {
            factor.header: factor.categories[int(value)] if factor.categories else float(value)
            for factor, value in zip(self.expected.factors, self.expected.x[0], strict=True)
        }
        results = zip(self.expected.responses, self.measured.tolist(), strict=True)
        return row | {response.header: value for response, value in results if not np.isnan(value)}
