"""Which unnamed columns are forces, judged by the line of centres and by whether they balance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats
from core.contacts.frames import WALL, Cell, ContactList, dot, finite_rows, norm
from core.contacts.reading.assembly.columns import Columns
from core.contacts.reading.assembly.contact_rows import ContactRows
from core.contacts.reading.assembly.particle_rows import ParticleRows
from core.contacts.reading.inference.imbalance import CLEAR_GAIN, Imbalance
from core.contacts.reading.meanings import AXES, IGNORED, Reading, components

# How far from exactly along, or exactly across, the rounded positions of a dump can put a vector.
SKEW = 0.02
BALANCED = 0.1
# Friction that turns no particle adds up to a little more than vectors at random would.
AMPLE = 1.4
MOSTLY = 0.9
LEAST_FRICTION, MOST_FRICTION = 0.01, 2.0
# Fewer could all seem to push by chance.
FEWEST_CONTACTS = 8
# A rival that leaves under so many times the best one's imbalance is not ruled out.
TIED = 1.5
# Of their medians. An overlap is a small difference of rounded positions, and so is less exact.
SAME_OVERLAP, SAME_DISTANCE = 0.1, 0.01
# The quantiles between which a ratio must vary, or its column is only the normal force on another scale.
BULK = (0.02, 0.98)
# The share of contacts at which two last columns must push, to be the x and y of a force.
PUSHING_IN_PLANE = 0.8
# This quantile of tangential over normal force is Coulomb's limit, and contacts this near to it slide.
AT_LIMIT, SAME_RATIO = 0.995, 1e-3
# So many contacts, and this share of them, must slide to show that there is such a limit.
FEWEST_SLIDING, LEAST_SLIDING = 5, 0.015


@dataclass
class Sheet:
    """The columns of one frame, and the meanings found so far."""

    values: Floats
    """(columns, rows)"""
    meanings: list[str]

    @property
    def rows(self) -> int:
        return self.values.shape[1]

    def has(self, meaning: str) -> bool:
        return meaning in self.meanings

    def column(self, meaning: str) -> Floats | None:
        return self.values[self.meanings.index(meaning)] if self.has(meaning) else None

    def free(self) -> list[int]:
        return [column for column, meaning in enumerate(self.meanings) if meaning == IGNORED]

    def is_free(self, start: int, width: int) -> bool:
        return self.meanings[start : start + width] == [IGNORED] * width

    def assign(self, start: int, meanings: list[str]) -> None:
        self.meanings[start : start + len(meanings)] = meanings


@dataclass(frozen=True, eq=False)
class Candidate:
    start: int
    meanings: list[str]
    vectors: Floats
    """(contacts, axes): what it would add to the force on the first particle."""

    @property
    def columns(self) -> range:
        return range(self.start, self.start + len(self.meanings))


def find_forces(sheet: Sheet, columns: Columns, particles: ParticleRows | None, cell: Cell | None) -> Reading:
    reading = columns.reading
    if reading.axes_of("d{}") == "xy":
        columns, cell = replace(columns, axes="xy"), None
    contacts = ContactRows(columns, particles, cell).contacts()
    placed = finite_rows(contacts.normals)
    if not placed.any():
        return reading
    judge = Judge(sheet, contacts, placed, columns.axes, particles)
    doubts = judge.decide(reading.names)
    return replace(reading, meanings=tuple(sheet.meanings), doubts=doubts)


class Judge:
    def __init__(self, sheet: Sheet, contacts: ContactList, placed: Bools, axes: str, particles: ParticleRows | None):
        self._sheet, self._values, self._contacts = sheet, sheet.values[:, placed], contacts.select(placed)
        self._normals, first, second = self._contacts.normals, self._contacts.first, self._contacts.second
        self._axes = axes
        self._balance = None if first is None or second is None else Imbalance(first, second)
        self._overlaps = None
        if particles is not None and particles.radii is not None and first is not None and second is not None:
            reaches = particles.radii[first] + particles.radii[second] * (second != WALL)
            self._overlaps = reaches - self._contacts.lengths

    def decide(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """Writes the best reading into the sheet, and returns the doubts that remain."""
        self._set_aside_lengths()
        if self._sheet.has("fn/distance"):
            scaled = self._values[self._sheet.meanings.index("fn/distance")] * self._contacts.lengths
            return self._add_tangential(self._normals * scaled[:, None], names)
        if totals := list(self._vectors("f{}")):
            # LIGGGHTS writes the force before anything else that pushes the same way.
            self._take(totals[0])
            return (
                ()
                if len(self._normals) >= FEWEST_CONTACTS
                else (f"{_span(names, totals[0])} may be the force, but too few contacts show it.",)
            )
        pushes = list(self._vectors("fn{}"))
        crossing = {column for other in [*pushes, *self._vectors("ft{}")] for column in other.columns}
        candidates = pushes or [one for one in self._scalars() if one.start not in crossing]
        if not candidates:
            return self._partial_force(names)
        best, *rivals = sorted(candidates, key=self._best_imbalance)
        self._take(best)
        doubts = self._add_tangential(best.vectors, names)
        score = self._best_imbalance(best)
        tied = [one for one in rivals if self._best_imbalance(one) < TIED * score and not _alike(one, best)]
        confirmed = (self._sheet.has("ftx") or self._sheet.has("ft")) and not doubts
        # Nothing but a force points along the line of centres, and outwards, at nearly every contact.
        if confirmed or (not tied and (pushes or score < BALANCED)):
            return doubts
        others = f" It could also be {', '.join(_span(names, one) for one in tied)}." if tied else ""
        return (f"{_span(names, best)} may be the normal force, but the numbers do not prove it.{others}", *doubts)

    def _take(self, candidate: Candidate) -> None:
        self._sheet.assign(candidate.start, candidate.meanings)

    def _imbalance(self, forces: Floats) -> float:
        return 1.0 if self._balance is None else self._balance.of(forces)

    def _best_imbalance(self, normal: Candidate) -> float:
        totals = [normal.vectors + other.vectors for other in self._vectors("ft{}")]
        return min(map(self._imbalance, [normal.vectors, *totals]))

    def _set_aside_lengths(self) -> None:
        """An overlap balances as well as a linear spring's force does, so it must be known for what it is."""
        lengths = self._contacts.lengths
        for meaning, expected in (("distance", lengths), ("overlap", self._overlaps)):
            if expected is None or lengths is None or self._sheet.has(meaning):
                continue
            tolerance = (
                SAME_OVERLAP * np.median(np.abs(expected))
                if meaning == "overlap"
                else SAME_DISTANCE * np.median(lengths)
            )
            for column in self._sheet.free():
                if np.quantile(np.abs(self._values[column] - expected), MOSTLY) < tolerance:
                    self._sheet.assign(column, [meaning])
                    break

    def _scalars(self) -> Iterator[Candidate]:
        """LIGGGHTS, which writes the centres, has no scalar force."""
        for column in () if self._sheet.has("x1") else self._sheet.free():
            values = self._values[column]
            if np.any(values != np.rint(values)) and np.mean(values[values != 0] > 0) > MOSTLY:
                yield Candidate(column, ["fn"], self._normals * values[:, None])

    def _vectors(self, pattern: str) -> Iterator[Candidate]:
        """Runs of free columns that point as this kind of force must."""
        lengths = self._contacts.lengths
        # A flat sample's vectors have a z of 0, which a dump may leave out.
        flat = self._axes == "xy" or (self._axes == AXES and not self._normals[:, 2].any())
        layout = "xy" if flat else AXES
        taken_until = 0
        for start in self._sheet.free():
            if start < taken_until or not self._sheet.is_free(start, len(layout)):
                continue
            parts = dict(zip(layout, self._values[start:], strict=False))
            vectors = np.column_stack([parts.get(axis, np.zeros(len(self._normals))) for axis in self._axes])
            sizes = norm(vectors)
            if not sizes.any() or (lengths is not None and is_close(sizes, lengths, SKEW)):
                continue
            cosines = dot(vectors, self._normals)[sizes > 0] / sizes[sizes > 0]
            along, across = (np.quantile(skew, MOSTLY) < SKEW for skew in (_sines(cosines), np.abs(cosines)))
            pushing = np.mean(cosines > 0) > MOSTLY and np.median(cosines) > 1 / np.hypot(1, MOST_FRICTION)
            # Between grains that stick, a force along the line of centres can pull as often as it pushes.
            fits = {"f{}": pushing and not along, "fn{}": along and (pushing or self._imbalance(vectors) < BALANCED)}
            if fits.get(pattern, across):
                taken_until = start + len(layout)
                yield Candidate(start, components(pattern, layout), vectors)

    def _add_tangential(self, normal: Floats, names: tuple[str, ...]) -> tuple[str, ...]:
        """Torques, sliding speeds and spring histories lie across the line of centres too."""
        candidates, loads = list(self._vectors("ft{}")), norm(normal)
        alone = self._imbalance(normal)
        gains = {
            one: self._imbalance(normal + one.vectors) / max(alone, 1e-9)
            for one in candidates
            if np.mean(norm(one.vectors) <= MOST_FRICTION * loads) > MOSTLY
        }
        possible = sorted((one for one in gains if gains[one] < 1 / CLEAR_GAIN), key=gains.__getitem__)
        if not possible:
            return self._add_tangential_size(normal, candidates, names)
        if gains[possible[0]] < CLEAR_GAIN:
            self._take(possible[0])
            return ()
        # Rolling resistance obeys a limit like Coulomb's, so sliding makes a good guess and no proof.
        sliding = [one for one in possible if _slides(norm(one.vectors), loads)]
        if sliding:
            self._take(sliding[0])
        return (
            f"{_span(names, (sliding or possible)[0])} may be the tangential force, but the numbers do not prove it.",
        )

    def _add_tangential_size(self, normal: Floats, vectors: list[Candidate], names: tuple[str, ...]) -> tuple[str, ...]:
        """It obeys Coulomb's limit, or is as large as what the normal forces leave unbalanced."""
        loads = norm(normal)
        taken, possible = {column for vector in vectors for column in vector.columns}, []
        for one in self._scalars():
            sizes = self._values[one.start]
            if one.start not in taken and sizes.min() >= 0 and loads.any():
                ratios = sizes[loads > 0] / loads[loads > 0]
                varies = np.ptp(np.quantile(ratios, BULK)) > SKEW * np.median(ratios)
                if varies and LEAST_FRICTION < np.quantile(ratios, MOSTLY) < MOST_FRICTION:
                    possible.append(one.start)
        fitting = [
            column
            for column in possible
            if self._balance and CLEAR_GAIN < self._balance.over_sizes(normal, self._values[column]) < AMPLE
        ]
        likely = fitting or [column for column in possible if _slides(self._values[column], loads)]
        if likely:
            self._sheet.assign(likely[0], ["ft"])
        if len(likely) == 1 or not possible:
            return ()
        name = names[(likely or possible)[0]]
        return (f"{name} may be the size of the tangential force, but the numbers do not prove it.",)

    def _partial_force(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """A dump command that lists too few columns cuts the force short."""
        start = len(names) - 2
        possible = len(self._axes) == 3 and start > 0 and self._sheet.is_free(start, 2)
        if possible and np.mean(dot(self._values[start:].T, self._normals[:, :2]) > 0) > PUSHING_IN_PLANE:
            self._sheet.assign(start, ["fx", "fy"])
        return ()


def is_close(sizes: Floats, expected: Floats, tolerance: float) -> bool:
    """LAMMPS writes zeros for a listed pair that does not touch."""
    written = sizes > 0
    return bool(written.any() and np.mean(np.abs(sizes - expected)[written] < tolerance * sizes[written]) > MOSTLY)


def _sines(cosines: Floats) -> Floats:
    return np.sqrt(np.maximum(1 - cosines**2, 0))


def _slides(tangential: Floats, normal: Floats) -> bool:
    """Coulomb's law: every sliding contact has the same ratio of the two forces, and no contact a larger one."""
    ratios = tangential[normal > 0] / normal[normal > 0]
    largest = np.quantile(ratios, AT_LIMIT)
    if not largest > LEAST_FRICTION:
        return False
    return bool(np.sum(np.abs(ratios / largest - 1) < SAME_RATIO) >= max(FEWEST_SLIDING, LEAST_SLIDING * len(ratios)))


def _alike(one: Candidate, other: Candidate) -> bool:
    return bool(np.median(norm(one.vectors - other.vectors)) <= SKEW * np.median(norm(other.vectors)))


def _span(names: tuple[str, ...], candidate: Candidate) -> str:
    first, last = names[candidate.columns[0]], names[candidate.columns[-1]]
    return first if first == last else f"{first} to {last}"
