"""A contact file's rows as contacts, from whichever columns it happens to have."""

from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.contacts.frames import WALL, Cell, ContactList, dot, norm
from core.contacts.reading.assembly.columns import Columns
from core.contacts.reading.assembly.particle_rows import ParticleRows
from core.contacts.reading.assembly.partners import body_labels, find_partners
from core.contacts.reading.assembly.wall_normals import from_flat_walls, from_outline
from core.contacts.reading.meanings import SENSES
from core.errors import InputError

PROBE_ROWS = 64
# Of the distance at touching. Centres that are further apart are no contact's.
TOUCHING = 1.5
# Where more of the pairs are far apart, the files do not belong together.
NEARLY_ALL = 0.9
# A pair further apart than this share of the sample, and than so many typical pairs, meets across a periodic edge.
ACROSS_SAMPLE, ACROSS_SPANS = 0.25, 5
# In a list of neighbours, this quantile of the distances fits so many times into the cell.
LONG_SPANS, SPANS_IN_CELL = 0.95, 3


class ContactRows:
    """Every row, in the file's order. Where a row cannot be placed its normal is NaN."""

    def __init__(self, columns: Columns, particles: ParticleRows | None, cell: Cell | None) -> None:
        self._columns, self._cell = columns, cell
        self._first, self._second = find_partners(columns, particles, cell)
        linked = particles is not None and len(particles.centres) > 0 and self._first is not None
        self._particles = particles if linked else None
        self._wall_first = self._at_wall = np.zeros(columns.block.rows, bool)
        if self._first is not None and self._second is not None:
            self._wall_first = self._first == WALL
            self._at_wall = self._wall_first | (self._second == WALL)

    def contacts(self) -> ContactList:
        with np.errstate(invalid="ignore", divide="ignore"):
            branches = self._branches()
            spans = None if branches is None else norm(branches)
            normals = self._normals(branches, spans)
            lengths = self._lengths(spans)
            normal, tangential, sizes = self._forces(normals)
        contacts = ContactList(
            normals=normals,
            first=self._first,
            second=self._second,
            lengths=lengths,
            points=self._points(normals, lengths),
            normal_forces=normal,
            tangential_forces=tangential,
            tangential_sizes=sizes,
            xy_forces=self._force_vector("f{}", "xy") if normal is None and len(self._columns.axes) == 3 else None,
            ids=self._ids(),
        )
        return _turned(contacts, self._wall_first) if self._wall_first.any() else contacts

    def _ids(self) -> Ints | None:
        first, second = self._columns.scalar("id1"), self._columns.scalar("id2")
        if self._particles is not None or first is None or second is None:
            return None
        ids = np.nan_to_num(np.column_stack([first, second]), nan=WALL, posinf=WALL, neginf=WALL)
        ids[self._wall_first] = ids[self._wall_first, ::-1]
        return ids.astype(np.int32 if np.abs(ids).max(initial=0) < 2**31 else np.int64)

    def _branches(self) -> Floats | None:
        branches = self._pair_branches()
        if branches is not None and self._at_wall.any():
            if self._particles is not None:
                branches[self._at_wall] = self._wall_branches(self._particles, branches[self._at_wall])
            elif self._columns.reading.has_vector("{}1", self._columns.axes):
                pushes = self._force_vector("fn{}")
                half = np.nanmedian(norm(branches)) / 2
                if pushes is not None:
                    branches[self._at_wall] = (pushes * (half / norm(pushes))[:, None])[self._at_wall]
        return branches

    def _pair_branches(self) -> Floats | None:
        columns = self._columns
        starts, ends = columns.vector("{}1"), columns.vector("{}2")
        if starts is not None and ends is not None:
            return starts - ends if self._cell is None else self._cell.nearest_image(starts - ends)
        if self._particles is not None and self._first is not None and self._second is not None:
            branches = self._particles.branches(self._first, self._second, self._cell)
            branches[self._at_wall] = np.nan
            return branches
        if (given := columns.vector("d{}")) is not None:
            if columns.reading.branch_reversed_at and self._first is not None and self._second is not None:
                given[np.sign(self._first - self._second) == columns.reading.branch_reversed_at] *= -1
            return given
        arms, other_arms = columns.vector("a{}"), columns.vector("b{}")
        return None if arms is None or other_arms is None else other_arms - arms

    def _wall_branches(self, particles: ParticleRows, listed: Floats) -> Floats:
        """From the best evidence that each row has. What is `listed` may end at the middle of a large wall."""
        assert self._first is not None and self._second is not None
        rows, wall_first = self._at_wall, self._wall_first[self._at_wall]
        grains, signs = np.maximum(self._first, self._second)[rows], np.where(wall_first, -1.0, 1.0)[:, None]
        if (points := self._columns.vector("p{}")) is not None:
            arms = particles.centres[grains] - points[rows]
            return signs * (arms if self._cell is None else self._cell.nearest_image(arms))
        if particles.radii is None and np.isfinite(listed).all() and self._columns.reading.has("id1"):
            return listed
        radii = self._typical_radii(particles) if particles.radii is None else particles.radii
        labels = body_labels(self._columns)
        assert labels is not None
        walls = np.where(wall_first, labels[0, rows], labels[1, rows])
        pushes, totals = (self._force_vector(pattern) for pattern in ("fn{}", "f{}"))
        ways = np.full(listed.shape, np.nan)
        for evidence in (
            None if pushes is None else pushes[rows],
            signs * from_flat_walls(particles.centres, radii, grains, walls),
            np.where((norm(listed) < TOUCHING * (radii[grains] + radii.max()))[:, None], listed, np.nan),
            None if totals is None else totals[rows],
        ):
            if evidence is not None:
                ways = np.where(np.isnan(ways), evidence / norm(evidence)[:, None], ways)
        if (unknown := np.isnan(ways).any(axis=1)).any():
            ways[unknown] = signs[unknown] * from_outline(particles.centres, radii, grains[unknown])
        return ways * radii[grains, None]

    def _typical_radii(self, particles: ParticleRows) -> Floats:
        assert self._first is not None and self._second is not None
        spans = norm(particles.branches(self._first[~self._at_wall], self._second[~self._at_wall], self._cell))
        return np.full(len(particles.centres), np.median(spans) / 2 if len(spans) else np.nan)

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
        if has_normals and overlaps is not None and (reaches := self.reaches()) is not None:
            return reaches - np.where(self._at_wall, overlaps / 2, overlaps)
        if spans is None:
            return self.reaches() if distances is None else distances
        self._check_spans(spans, distances)
        if self._at_wall.any() and (reaches := self.reaches()) is not None:
            return np.where(np.isnan(spans), reaches, spans)
        return spans

    def reaches(self, rows: slice = slice(None)) -> Floats | None:
        """How far apart the centres are when they just touch."""
        radii = None if self._particles is None else self._particles.radii
        if radii is not None and self._first is not None and self._second is not None:
            own, other = radii[self._first[rows]], radii[self._second[rows]]
        else:
            listed, others = self._columns.scalar("r1"), self._columns.scalar("r2")
            if listed is None or others is None or np.isnan(listed).any():
                return None
            own, other = listed[rows], others[rows]
        return np.where(self._at_wall[rows], np.where(self._wall_first[rows], other, own), own + other)

    def _check_spans(self, spans: Floats, distances: Floats | None) -> None:
        probes = slice(None, None, len(spans) // PROBE_ROWS + 1)
        expected = self.reaches(probes) if distances is None else distances[probes]
        far = 0 if expected is None else np.count_nonzero(spans[probes] > TOUCHING * expected)
        if far > NEARLY_ALL * np.count_nonzero(spans[probes] > 0) and (
            distances is not None or not self._are_neighbours(spans)
        ):
            raise InputError(
                f"{self._columns.where}: the particles that these contacts join are far apart. Check that the files "
                "belong to one run, that they use one unit of length, and which columns hold the ids."
            )
        if self._cell is not None:
            return
        centres = self._columns.vector("{}1") if self._particles is None else self._particles.centres
        if centres is not None and np.isfinite(spans).any():
            longest = max(np.nanmax(np.ptp(centres, axis=0)) * ACROSS_SAMPLE, ACROSS_SPANS * np.nanmedian(spans))
            reaches = self.reaches()
            if np.any((spans > longest) & (True if reaches is None else spans > TOUCHING * reaches)):
                raise InputError(
                    f"{self._columns.where}: some contacts join opposite sides of the sample, so it is periodic. "
                    "Give the cell's length along each axis as the period (--period)."
                )

    def _are_neighbours(self, spans: Floats) -> bool:
        """A solver's list reaches as far as its skin. Unlike pairs taken at random, they are close within the cell."""
        if self._cell is None or not self._columns.block.states_periodic:
            return False
        return bool(np.nanquantile(spans, LONG_SPANS) < self._cell.widths.max() / SPANS_IN_CELL)

    def _points(self, normals: Floats, lengths: Floats | None) -> Floats | None:
        if self._particles is not None:
            return None
        starts, ends = self._columns.vector("{}1"), self._columns.vector("{}2")
        if starts is None or lengths is None:
            return self._columns.vector("p{}")
        arms = normals * lengths[:, None] / 2
        return starts - arms if ends is None else np.where(self._wall_first[:, None], ends + arms, starts - arms)

    def _force_vector(self, pattern: str, axes: str = "") -> Floats | None:
        vectors = (replace(self._columns, axes=axes) if axes else self._columns).vector(pattern)
        return -vectors if vectors is not None and self._columns.reading.on_second else vectors

    def _forces(self, normals: Floats) -> tuple[Floats | None, Floats | None, Floats | None]:
        columns = self._columns
        if (total := self._force_vector("f{}")) is not None:
            along = dot(total, normals)
            # What LAMMPS calls `fx fy fz` lacks the tangential force, so that column has the last word.
            if (across := self._force_vector("ft{}")) is None:
                across, sizes = total - normals * along[:, None], columns.scalar("ft")
                if sizes is not None and np.nansum(norm(across)) < np.nansum(np.abs(sizes)) / 2:
                    return along, None, np.abs(sizes)
            return along, across, None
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
        for meaning, sense in SENSES.items():
            if tangential is None and (turning := columns.scalar(meaning)) is not None and len(columns.axes) == 2:
                tangential = np.column_stack([normals[:, 1], -normals[:, 0]]) * (sense * turning)[:, None]
        if tangential is None and sizes is not None and tangents is not None:
            tangential = tangents * sizes[:, None]
        return normal, tangential, np.abs(sizes) if tangential is None and sizes is not None else None


def _turned(contacts: ContactList, rows: Bools) -> ContactList:
    """With the two partners of these rows changed over."""
    assert contacts.first is not None and contacts.second is not None
    signs = np.where(rows, -1.0, 1.0)[:, None]
    vectors = {name: getattr(contacts, name) for name in ("normals", "tangential_forces", "xy_forces")}
    return replace(
        contacts,
        first=np.where(rows, contacts.second, contacts.first),
        second=np.where(rows, contacts.first, contacts.second),
        **{name: signs * vector for name, vector in vectors.items() if vector is not None},
    )
