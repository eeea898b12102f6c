"""A contact file's rows as contacts, from whichever columns it happens to have."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.frames import WALL, Cell, ContactList, dot, gather, norm
from core.contacts.reading.assembly.columns import Columns
from core.contacts.reading.assembly.particle_rows import ParticleRows
from core.errors import InputError

PROBE_ROWS = 64
TOUCHING = 1.5


class ContactRows:
    """Every row, in the file's order. Where a row cannot be placed its normal is NaN."""

    def __init__(self, columns: Columns, particles: ParticleRows | None, cell: Cell | None) -> None:
        self._columns, self._cell = columns, cell
        self._first, self._second = _partners(columns, particles)
        linked = particles is not None and len(particles.centres) > 0 and self._first is not None
        self._particles = particles if linked else None
        self._at_wall = np.zeros(columns.block.rows, bool) if self._second is None else self._second == WALL

    def contacts(self) -> ContactList:
        with np.errstate(invalid="ignore", divide="ignore"):
            branches = self._branches()
            spans = None if branches is None else norm(branches)
            normals = self._normals(branches, spans)
            lengths = self._lengths(spans)
            forces = self._forces(normals)
        points, xy_forces = self._points(normals, lengths), self._xy_forces() if forces[0] is None else None
        return ContactList(normals, self._first, self._second, lengths, points, *forces, xy_forces)

    def _branches(self) -> Floats | None:
        columns = self._columns
        starts, ends = columns.vector("{}1"), columns.vector("{}2")
        if starts is not None and ends is not None:
            return starts - ends if self._cell is None else self._cell.nearest_image(starts - ends)
        if self._particles is not None:
            return self._branches_by_id(self._particles)
        if (branches := columns.vector("d{}")) is not None:
            if columns.reading.branch_reversed_at and self._first is not None and self._second is not None:
                branches[np.sign(self._first - self._second) == columns.reading.branch_reversed_at] *= -1
            return branches
        arms, other_arms = columns.vector("a{}"), columns.vector("b{}")
        return None if arms is None or other_arms is None else other_arms - arms

    def _branches_by_id(self, particles: ParticleRows) -> Floats:
        assert self._first is not None and self._second is not None
        branches = particles.branches(self._first, self._second, self._cell)
        if self._at_wall.any():
            points = self._columns.vector("p{}")
            centres = gather(particles.centres, self._first[self._at_wall])
            branches[self._at_wall] = np.nan if points is None else centres - points[self._at_wall]
        branches[self._first == WALL] = np.nan
        return branches

    def _normals(self, branches: Floats | None, spans: Floats | None) -> Floats:
        if (given := self._columns.vector("n{}")) is not None:
            # Solvers differ on which way the normal points. The centres settle it.
            backwards = branches is not None and np.nansum(np.sign(dot(given, branches)[~self._at_wall])) < 0
            return given / (norm(given) * (-1 if backwards else 1))[:, None]
        if branches is not None and spans is not None:
            return branches / spans[:, None]
        if (pushes := self._force_vector("fn{}")) is not None:
            return pushes / norm(pushes)[:, None]
        return np.full((self._columns.block.rows, len(self._columns.axes)), np.nan)

    def _lengths(self, spans: Floats | None) -> Floats | None:
        overlaps, distances = self._columns.scalar("overlap"), self._columns.scalar("distance")
        has_normals = self._columns.reading.has_vector("n{}", self._columns.axes)
        if has_normals and overlaps is not None and (reaches := self._reaches()) is not None:
            return reaches - np.where(self._at_wall, overlaps / 2, overlaps)
        if spans is None:
            return self._reaches() if distances is None else distances
        self._check_spans(spans, distances)
        if self._at_wall.any() and (reaches := self._reaches()) is not None:
            return np.where(np.isnan(spans), reaches, spans)
        return spans

    def _reaches(self, rows: slice = slice(None)) -> Floats | None:
        """How far apart the centres are when they just touch."""
        radii = None if self._particles is None else self._particles.radii
        if radii is not None and self._first is not None and self._second is not None:
            own, other = radii[self._first[rows]], radii[self._second[rows]]
        else:
            listed, others = self._columns.scalar("r1"), self._columns.scalar("r2")
            if listed is None or others is None or np.isnan(listed).any():
                return None
            own, other = listed[rows], others[rows]
        return own + other * ~self._at_wall[rows]

    def _check_spans(self, spans: Floats, distances: Floats | None) -> None:
        probes = slice(None, None, len(spans) // PROBE_ROWS + 1)
        expected = self._reaches(probes) if distances is None else distances[probes]
        far = 0 if expected is None else np.count_nonzero(spans[probes] > TOUCHING * expected)
        if far > 0.9 * np.count_nonzero(spans[probes] > 0):
            raise InputError(
                f"{self._columns.where}: the particles that these contacts join are far apart. Check that the files "
                "belong to one run, that they use one unit of length, and which columns hold the ids."
            )
        if self._cell is not None:
            return
        centres = self._columns.vector("{}1") if self._particles is None else self._particles.centres
        if centres is not None and np.isfinite(spans).any():
            longest = max(np.nanmax(np.ptp(centres, axis=0)) / 4, 5 * np.nanmedian(spans))
            reaches = self._reaches()
            if np.any((spans > longest) & (True if reaches is None else spans > TOUCHING * reaches)):
                raise InputError(
                    f"{self._columns.where}: some contacts join opposite sides of the sample, so it is periodic. "
                    "Give the cell's length along each axis as the period (--period)."
                )

    def _points(self, normals: Floats, lengths: Floats | None) -> Floats | None:
        if self._particles is not None:
            return None
        starts = self._columns.vector("{}1")
        return (
            self._columns.vector("p{}")
            if starts is None or lengths is None
            else starts - normals * lengths[:, None] / 2
        )

    def _force_vector(self, pattern: str) -> Floats | None:
        vectors = self._columns.vector(pattern)
        return -vectors if vectors is not None and self._columns.reading.on_second else vectors

    def _xy_forces(self) -> Floats | None:
        vectors = replace(self._columns, axes="xy").vector("f{}") if len(self._columns.axes) == 3 else None
        return -vectors if vectors is not None and self._columns.reading.on_second else vectors

    def _forces(self, normals: Floats) -> tuple[Floats | None, Floats | None, Floats | None]:
        columns = self._columns
        if (total := self._force_vector("f{}")) is not None:
            along = dot(total, normals)
            # What LAMMPS calls `fx fy fz` lacks the tangential force, so that column has the last word.
            across = self._force_vector("ft{}")
            return along, total - normals * along[:, None] if across is None else across, None
        normal = columns.scalar("fn")
        if normal is None and (tension := columns.scalar("tension")) is not None:
            normal = -tension
        if normal is None and (pushes := self._force_vector("fn{}")) is not None:
            normal = dot(pushes, normals)
        if normal is None and (scaled := columns.scalar("fn/distance")) is not None:
            branches = self._branches()
            normal = None if branches is None else scaled * norm(branches)
        if normal is None:
            return None, None, None
        tangential, sizes, tangents = self._force_vector("ft{}"), columns.scalar("ft"), self._force_vector("t{}")
        if tangential is None and sizes is not None and tangents is not None:
            tangential = tangents * sizes[:, None]
        return normal, tangential, np.abs(sizes) if tangential is None and sizes is not None else None


def _partners(columns: Columns, particles: ParticleRows | None) -> tuple[Ints | None, Ints | None]:
    first, second = columns.scalar("id1"), columns.scalar("id2")
    if first is None or second is None:
        return None, None
    if particles is not None:
        return particles.find(first), particles.find(second)
    ids = np.concatenate([first, second])
    labels = np.where(ids >= 0, np.unique(ids, return_inverse=True)[1], WALL)
    return labels[: len(first)], labels[len(first) :]
