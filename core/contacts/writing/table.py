"""Every frame's particles, or contacts, as one CSV file. It is written a frame at a time, since it can be large."""

from pathlib import Path

import numpy as np

from core.atomic import replacing
from core.contacts.frames import Frame
from core.contacts.reading.meanings import Kind
from core.contacts.run import Run
from core.contacts.writing.columns import FIELDS, kinds_in
from core.errors import InputError
from core.tables.notation import system_notation
from core.workers.tasks import Runner

ROWS_AT_ONCE = 5000


def write_csv(path: Path, run: Run, kind: Kind, runner: Runner) -> None:
    if kind not in kinds_in(run):
        raise InputError(f"{run.name} has no particle file, so it has no particles to write.")
    notation = system_notation()
    # An empty frame, or one without its particles, has fewer columns.
    headers = list(dict.fromkeys(name for frame in (run.fullest, *run.frames) for name in _columns(run, frame, kind)))
    with replacing(path) as file:
        file.write(f"{notation.delimiter.join(['frame', 'step', *headers])}\r\n".encode())
        for number, frame in enumerate(run.frames, 1):
            columns = _columns(run, frame, kind)
            given = [columns[name] for name in headers if name in columns]
            cells = [
                "" if name not in columns else "%.7g" if columns[name].dtype.kind == "f" else "%d" for name in headers
            ]
            row = notation.delimiter.join([str(number), f"{frame.step:.15g}", *cells]) + "\r\n"
            for start in range(0, len(given[0]) if given else 0, ROWS_AT_ONCE):
                runner.report((number - 1) / len(run.frames), f"Writing frame {number:,}")
                rows = zip(*(column[start : start + ROWS_AT_ONCE].tolist() for column in given), strict=True)
                file.write("".join(row % values for values in rows).replace(".", notation.decimal).encode())


def _columns(run: Run, frame: Frame, kind: Kind) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {}
    for field in FIELDS[kind](run, frame):
        unit = f" [{field.unit}]" if field.unit else ""
        parts = zip(run.axes, field.values.T, strict=True) if field.values.ndim == 2 else [("", field.values)]
        columns |= {field.name.format(axis) + unit: values for axis, values in parts}
    return columns
