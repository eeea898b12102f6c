"""From files to a table."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from core.tables.table import Column, ReadOptions, Source, Table


def read_table(paths: Path | Sequence[Path], options: ReadOptions | None = None) -> Table:
    import pandas as pd

    path = paths if isinstance(paths, Path) else paths[0]
    if path.suffix in (".xlsx", ".xls", ".ods"):
        frame = pd.read_excel(path, engine="calamine")
    else:
        frame = pd.read_csv(path)
    columns = []
    for header, cells in frame.items():
        match = re.fullmatch(r"(.*?)\s*\[(.*)\]", str(header))
        name, unit = match.groups() if match else (str(header), "")
        if cells.dtype.kind in "fi":
            columns.append(Column(str(header), name, unit, "number", cells.to_numpy(float)))
        else:
            codes, spellings = pd.factorize(cells)
            numbers = np.full(len(cells), np.nan)
            columns.append(Column(str(header), name, unit, "category", numbers, tuple(map(str, spellings)), codes))
    source = Source(path.name, str(path.resolve()), hashlib.sha256(path.read_bytes()).hexdigest())
    return Table(tuple(columns), (source,), options or ReadOptions())
