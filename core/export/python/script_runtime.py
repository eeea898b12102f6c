"""The exported script's own code: takes rows as people hold them, and runs the models. Needs NumPy alone."""

import base64
import io
import unicodedata
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.models.domain import Domain
from core.models.forms import Array
from core.models.intervals import Intervals
from core.models.predictor import Predictor
from core.models.success import FailureRegion


def spelling(cell: Any) -> str:
    """Case, spacing and a last full stop do not matter, nor whether 2 is written as 2.0."""
    text = f"{cell:.15g}" if isinstance(cell, float | np.floating) else str(cell)
    folded = "".join(unicodedata.normalize("NFKC", text).split()).casefold()
    return folded.rstrip(".,;") or folded


@dataclass(frozen=True)
class Input:
    header: str
    name: str
    categories: tuple[str, ...]

    def values(self, cells: Any) -> Array:
        if not self.categories and isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
            values = cells.astype(float)
        else:
            known = {spelling(category): float(index) for index, category in enumerate(self.categories)}
            values = np.array([self._value(cell, known) for cell in cells], dtype=float)
        if np.isinf(values).any():
            raise ValueError(f"{self.header!r} holds an infinite number.")
        return values

    def _value(self, cell: Any, known: dict[str, float]) -> float:
        if not known and isinstance(cell, int | float):
            return cell
        if (spelt := spelling(cell)) in known:
            return known[spelt]
        if cell is None or spelt in ("", "nan", "<na>"):
            return np.nan
        if known:
            raise ValueError(f"{self.header!r} has no category {cell!r}. The model knows {self.categories}.")
        try:
            return float(cell)
        except (TypeError, ValueError):
            raise ValueError(f"{self.header!r} needs a number, not {cell!r}.") from None


@dataclass(frozen=True, eq=False)
class Target:
    header: str
    model: str
    columns: tuple[str, ...]
    """The names of its prediction and of the interval's two ends."""
    predictor: Predictor
    intervals: Intervals
    domain: Domain
    failing: FailureRegion | None


@dataclass(frozen=True, eq=False)
class Models:
    inputs: tuple[Input, ...]
    targets: tuple[Target, ...]

    def matrix(self, rows: Any) -> Array:
        """(rows, inputs), with categories as indices and NaN for what is missing."""
        return np.column_stack([each.values(cells) for each, cells in zip(self.inputs, self._cells(rows), strict=True)])

    def predict(self, x: Array) -> Array:
        columns = [target.predictor(x) if len(x) else np.empty(0) for target in self.targets]
        return columns[0] if len(columns) == 1 else np.column_stack(columns)

    def table(self, x: Array) -> dict[str, Array]:
        columns: dict[str, Array] = {}
        outside = np.isnan(x).sum(axis=1) > 0
        for target in self.targets:
            ends = target.intervals(target.predictor, target.domain, x) if len(x) else np.empty((3, 0))
            columns.update(zip(target.columns, ends, strict=True))
            outside |= len(x) > 0 and target.domain.remoteness(x) > 1
            outside |= len(x) > 0 and target.failing is not None and target.failing.depth(x) > 0
        return {**columns, "outside data": outside}

    def _cells(self, rows: Any) -> list[Any]:
        """Each input's column."""
        if hasattr(rows, "columns") and list(rows.columns) == list(range(len(self.inputs))):
            rows = np.asarray(rows)
        if hasattr(rows, "keys"):
            return [_column(key, rows[key]) for key in self._keys(rows.keys())]
        rows = rows if isinstance(rows, np.ndarray) else list(rows)
        if len(rows) and isinstance(rows[0], Mapping):
            keys = {names: self._keys(names) for names in set(map(tuple, rows))}
            rows = [[row[key] for key in keys[tuple(row)]] for row in rows]
        cells = rows if isinstance(rows, np.ndarray) else np.array(rows, dtype=object)
        if cells.ndim == 1 and (len(self.inputs) == 1 or len(cells) in (0, len(self.inputs))):
            cells = cells.reshape(-1, len(self.inputs))
        if cells.ndim != 2 or cells.shape[1] != len(self.inputs):
            raise ValueError(f"Each row needs a value for each of {[each.header for each in self.inputs]}, in order.")
        return list(cells.T)

    def _keys(self, offered: Any) -> list[Any]:
        """For each input its header, or else its name without the unit, if no other input could be meant."""
        names = [spelling(each.name) for each in self.inputs]
        spelt = {spelling(key): key for key in offered}
        headers = [spelling(each.header) for each in self.inputs]
        keys = []
        for each, header, name in zip(self.inputs, headers, names, strict=True):
            if each.header in offered:
                keys.append(each.header)
            elif header in spelt and headers.count(header) == 1:
                keys.append(spelt[header])
            elif name in spelt and names.count(name) == 1:
                keys.append(spelt[name])
            else:
                raise ValueError(f"The rows have no column {each.header!r}. They have {list(offered)}.")
        return keys


def _column(name: Any, cells: Any) -> Array:
    numeric = getattr(getattr(cells, "dtype", None), "kind", "O") in "fiu"
    column = np.atleast_1d(np.asarray(cells, dtype=None if numeric else object))
    if column.ndim > 1:
        raise ValueError(f"The rows have more than one column {name!r}.")
    return column


def unpack(text: bytes) -> Array:
    return np.load(io.BytesIO(zlib.decompress(base64.b64decode(text))), allow_pickle=False)


def predict(rows: Any) -> Array:
    return MODELS.predict(MODELS.matrix(rows))


def predict_table(rows: Any) -> dict[str, Array]:
    return MODELS.table(MODELS.matrix(rows))


# The exported script goes on to give these their values.
INPUTS: list[str] = []
TARGETS: list[str] = []
MODELS = Models((), ())
