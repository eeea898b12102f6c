"""A run for ParaView: a `.vtp` file a frame, with particles as points and contacts as lines, listed in a `.pvd`."""

import base64
import itertools
import zlib
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.atomic import replacing
from core.contacts.frames import Frame
from core.contacts.network import branch_ends
from core.contacts.reading.meanings import AXES, Kind
from core.contacts.run import Run
from core.contacts.writing.columns import FIELDS, kinds_in
from core.errors import InputError
from core.workers.tasks import Runner

START = '<?xml version="1.0"?>\n<VTKFile type="{}" version="1.0" byte_order="LittleEndian"{}>\n'
PACKED = ' header_type="UInt64" compressor="vtkZLibDataCompressor"'
VECTOR_NAMES = {"n{}": "normal", "ft{}": "tangential_force"}


def write_vtk(folder: Path, run: Run, runner: Runner) -> None:
    if run.fullest.midpoints is None and run.fullest.particles is None:
        raise InputError(f"The files of {run.name} give no positions, so ParaView would have nothing to draw.")
    steps = [frame.step for frame in run.frames]
    # ParaView would show frames with the same time together.
    times = steps if all(a < b for a, b in itertools.pairwise(steps)) else range(1, len(steps) + 1)
    listed: dict[Kind, str] = dict.fromkeys(kinds_in(run), "")
    for number, (frame, time) in enumerate(zip(run.frames, times, strict=True), 1):
        runner.report((number - 1) / len(steps), f"Writing frame {number:,}")
        for kind in listed:
            name = f"{kind}_{number:04}.vtp"
            _save(folder / name, START.format("PolyData", PACKED) + _poly_data(run, frame, kind))
            listed[kind] += f'<DataSet timestep="{time:.15g}" file="{name}"/>\n'
    for kind, entries in listed.items():
        _save(folder / f"{kind}.pvd", f"{START.format('Collection', '')}<Collection>\n{entries}</Collection>\n")


def _save(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(f"{text}</VTKFile>\n".encode())


def _poly_data(run: Run, frame: Frame, kind: Kind) -> str:
    points: Floats = np.empty((0, run.dimensions))
    fields = []
    if kind == "particles" and frame.particles is not None:
        points, fields = frame.particles.centres, FIELDS[kind](run, frame)
    elif kind == "contacts" and frame.midpoints is not None:
        points, fields = np.stack(branch_ends(frame), axis=1).reshape(-1, run.dimensions), FIELDS[kind](run, frame)
    cells, data, each = ("Verts", "PointData", 1) if kind == "particles" else ("Lines", "CellData", 2)
    arrays = [
        _array(VECTOR_NAMES.get(one.name, one.name), one.values if one.values.ndim == 1 else _in_space(one.values, run))
        for one in fields
        if one.values.ndim == 1 or one.name in VECTOR_NAMES
    ]
    joints = _array("connectivity", np.arange(len(points))) + _array("offsets", np.arange(each, len(points) + 1, each))
    return (
        f'<PolyData>\n<Piece NumberOfPoints="{len(points)}" NumberOf{cells}="{len(points) // each}">\n'
        f"<{data}>\n{''.join(arrays)}</{data}>\n<Points>\n{_array('Points', _in_space(points, run))}</Points>\n"
        f"<{cells}>\n{joints}</{cells}>\n</Piece>\n</PolyData>\n"
    )


def _in_space(vectors: np.ndarray, run: Run) -> Floats:
    whole = np.zeros((len(vectors), 3), np.float32)
    whole[:, [AXES.index(axis) for axis in run.axes]] = vectors
    return whole


def _array(name: str, values: np.ndarray) -> str:
    """In one packed block, whose header is encoded apart from it."""
    kind, stored = ("Float32", "<f4") if values.dtype.kind == "f" else ("Int64", "<i8")
    plain = values.astype(stored).tobytes()
    packed = zlib.compress(plain, 1) if plain else b""
    header = np.array([1, len(plain), 0, len(packed)] if plain else [0, 0, 0], "<u8").tobytes()
    text = (base64.b64encode(header) + base64.b64encode(packed)).decode()
    width = values.shape[1] if values.ndim == 2 else 1
    return f'<DataArray type="{kind}" Name="{name}" NumberOfComponents="{width}" format="binary">{text}</DataArray>\n'
