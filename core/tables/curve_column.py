"""A result that is a curve in each run."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.tables.variable import Variable

Points = tuple[Floats, Floats]
NO_POINTS: Points = np.empty(0), np.empty(0)


@dataclass(frozen=True, eq=False, kw_only=True)
class CurveColumn:
    """The runs' points one after another, each run's in the order of its test."""

    target: Variable
    along: Variable
    x: Floats
    y: Floats
    edges: Ints
    """Row r has the points from edges[r] up to edges[r + 1]. Rows that were added later have none."""

    @classmethod
    def of(cls, target: Variable, along: Variable, rows: Sequence[Points]) -> "CurveColumn":
        """A point that lacks x or y is dropped, and so is a curve of one point."""
        known = [(x[kept], y[kept]) for x, y in rows for kept in [np.isfinite(x) & np.isfinite(y)]]
        known = [points if len(points[0]) > 1 else NO_POINTS for points in known]
        x, y = (np.concatenate(arrays) for arrays in zip(NO_POINTS, *known, strict=True))
        return cls(target=target, along=along, x=x, y=y, edges=np.cumsum([0, *(len(x) for x, _ in known)]))

    @property
    def header(self) -> str:
        return self.target.header

    def points(self, row: int) -> Points:
        if not 0 <= row < len(self.edges) - 1:
            return NO_POINTS
        return self.x[self.edges[row] : self.edges[row + 1]], self.y[self.edges[row] : self.edges[row + 1]]

    def counts(self, rows: int) -> Ints:
        """(rows,): how many points each has."""
        return np.pad(np.diff(self.edges), (0, rows + 1 - len(self.edges)))

    def nearest_row(self, x: float, y: float) -> int:
        """Whose curve passes closest, with both axes as shares of their range."""
        points = np.column_stack([(self.x - x) / (np.ptp(self.x) or 1), (self.y - y) / (np.ptp(self.y) or 1)])
        starts, steps = points[:-1], np.diff(points, axis=0)
        steps[self.edges[(self.edges > 0) & (self.edges < len(points))] - 1] = 0
        shares = np.clip(-(starts * steps).sum(axis=1) / np.maximum((steps**2).sum(axis=1), 1e-300), 0, 1)
        nearest = ((starts + shares[:, None] * steps) ** 2).sum(axis=1).argmin()
        return int(np.searchsorted(self.edges, nearest, "right")) - 1

    def taken(self, rows: Sequence[int]) -> "CurveColumn":
        """With these rows only. A negative one has no curve."""
        return self.of(self.target, self.along, [self.points(row) for row in rows])
