"""Working out what unnamed contact columns mean from the numbers in one frame.

Ids and centres come first, as they give each contact's line of centres. `force_columns` then judges the rest by it.
"""

import itertools
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.contacts.frames import WALL, Cell, norm
from core.contacts.reading.assembly.columns import Columns
from core.contacts.reading.assembly.frame import cell_of
from core.contacts.reading.assembly.particle_rows import ParticleRows
from core.contacts.reading.formats.blocks import Block
from core.contacts.reading.inference.force_columns import Sheet, find_forces, is_close
from core.contacts.reading.meanings import AXES, IGNORED, Reading, components

BASIS = "the numbers"
# Dumps are written with five or six digits.
CLOSE = 2e-3
# Ids can run 1, 2, 3 by chance for so many rows. A longer such column numbers the rows.
CHANCE_COUNT = 5
# Unlike the ids of particles, those of meshes are low, and each has many contacts.
MOST_MESHES, ROWS_A_MESH = 100, 5
# The share of rows in which two columns must both name a particle, to be ids.
LEAST_KNOWN = 0.5
# In branches: how far a listed centre may be from that of the particle with its id.
MOST_MOVED = 0.25
# The most that long branches exceed short ones: between the outer deciles of centres, and among all of `dx dy dz`.
SPAN_RATIO, BRANCH_RATIO = 8, 4
# So many pairs that touch make a sample over two branches wide.
FILLING_PAIRS = 20
# This share of centres lie in the cell or so little beyond it, and are further apart than this. Both are in cells.
LEAST_INSIDE, BEYOND_CELL, SHORTEST_SPAN = 0.9, 0.1, 1e-5


def infer(block: Block, particles: Columns | None, known: tuple[str, ...]) -> Reading:
    """`known` is what the columns' names already say."""
    reading = Reading("contacts", block.names, known, BASIS)
    if not block.rows:
        return reading
    sheet = Sheet(np.nan_to_num(block.columns), list(known))
    axes = particles.axes if particles else AXES
    cell = cell_of([block], axes)
    rows = ParticleRows(particles, cell) if particles and particles.block.rows else None
    if (start := _wall_ids(sheet, cell_of([block], AXES))) is not None:
        sheet.assign(0, [*components("p{}"), *components("{}1")])
        sheet.assign(start, ["wall", IGNORED, "id1"])
        return replace(reading, meanings=tuple(sheet.meanings))
    _find_ids(sheet, rows, cell)
    _find_centres(sheet, rows, cell, axes)
    if rows is None and not sheet.has("x1"):
        _find_branch(sheet)
    reading = replace(reading, meanings=tuple(sheet.meanings))
    return find_forces(sheet, Columns(block, reading, axes, ""), rows, cell)


def _find_ids(sheet: Sheet, particles: ParticleRows | None, cell: Cell | None) -> None:
    if sheet.has("id1"):
        return
    values, counter = sheet.values, np.arange(1, sheet.rows + 1)
    whole = [
        column
        for column in sheet.free()
        if np.all(values[column] == np.rint(values[column])) and values[column].max() > 0
        if not (np.array_equal(values[column], counter) and (column == 0 or sheet.rows > CHANCE_COUNT))
    ]
    pairs = [(a, b) for a, b in itertools.combinations(whole, 2) if np.all(values[a] != values[b])]
    if particles is not None:
        spans = {pair: _typical_span(particles, cell, values[pair[0]], values[pair[1]]) for pair in pairs}
        pairs = sorted((pair for pair in pairs if np.isfinite(spans[pair])), key=spans.__getitem__)
    else:
        pairs = [(a, b) for a, b in pairs if b == a + 1 and min(values[a].max(), values[b].max()) > 1]
        pairs.sort(key=lambda pair: -min(len(np.unique(values[column])) for column in pair))
    if pairs:
        sheet.assign(pairs[0][0], ["id1"])
        sheet.assign(pairs[0][1], ["id2"])


def _wall_ids(sheet: Sheet, cell: Cell | None) -> int | None:
    """Where LIGGGHTS has two ids and a flag for a pair, it has a mesh, a triangle and a particle for a wall."""
    for start in (6, 12):
        ids = sheet.values[start : start + 3]
        if sheet.is_free(0, start + 3) and np.all(ids == np.rint(ids)) and ids.min() >= 0 and ids[2].max() > 1:
            few_meshes = ids[0].max() < MOST_MESHES and len(np.unique(ids[0])) <= max(1, sheet.rows // ROWS_A_MESH)
            if few_meshes and _are_neighbours(sheet.values[:3].T, sheet.values[3:6].T, cell):
                return start
    return None


def _typical_span(particles: ParticleRows, cell: Cell | None, ids: Floats, other_ids: Floats) -> float:
    first, second = particles.find(ids), particles.find(other_ids)
    known = (first != WALL) & (second != WALL)
    # Two columns of types pass for ids too, but name the same few particles over and over.
    if known.mean() < LEAST_KNOWN or len(np.unique([first, second])) ** 2 < len(ids):
        return np.inf
    return float(np.median(norm(particles.branches(first[known], second[known], cell))))


def _find_centres(sheet: Sheet, particles: ParticleRows | None, cell: Cell | None, axes: str) -> None:
    """LIGGGHTS starts with the two centres. geoLAMMPS has them after the ids, each followed by a radius."""
    if sheet.has("x1"):
        return
    layouts = [(0, 3), (sheet.meanings.index("id2") + 1, 4)] if sheet.has("id2") else [(0, 3)]
    for start, stride in layouts:
        if not sheet.is_free(start, 2 * stride):
            continue
        starts, ends = (sheet.values[[at + AXES.index(axis) for axis in axes]].T for at in (start, start + stride))
        if not _are_neighbours(starts, ends, cell):
            continue
        if particles is not None and (ids := sheet.column("id1")) is not None:
            moved, branches = (
                _nearest(starts - other, cell) for other in (particles.centres[particles.find(ids)], ends)
            )
            if np.median(norm(moved)) > MOST_MOVED * np.median(norm(branches)):
                continue
        sheet.assign(start, [*components("{}1"), "r1"][:stride] + [*components("{}2"), "r2"][:stride])
        if stride == 4 and start >= 3 and sheet.is_free(start - 3, 1):
            sheet.assign(start - 3, ["fn/distance"])
        return


def _nearest(vectors: Floats, cell: Cell | None) -> Floats:
    return vectors if cell is None else cell.nearest_image(vectors)


def _are_neighbours(starts: Floats, ends: Floats, cell: Cell | None) -> bool:
    """Centres of touching particles lie in the cell, close together, and at much the same distance."""
    low, typical, high = np.quantile(norm(_nearest(starts - ends, cell)), [0.1, 0.5, 0.9])
    if not 0 < high < SPAN_RATIO * low or (len(starts) >= FILLING_PAIRS and typical > np.ptp(starts, axis=0).max() / 2):
        return False
    if cell is None:
        return True
    unwrapped = replace(cell, periodic=np.zeros_like(cell.periodic))
    inside = np.abs(unwrapped.fractions(np.vstack([starts, ends])) - 0.5).max(axis=1) < 0.5 + BEYOND_CELL
    return bool(inside.mean() > LEAST_INSIDE and SHORTEST_SPAN * cell.widths.max() < typical < cell.widths.max() / 2)


def _find_branch(sheet: Sheet) -> None:
    """`dx dy dz` are as long as the `dist` column says. So are `fx fy fz` as `force`, but forces vary far more."""
    for width, start in itertools.product((3, 2), sheet.free()):
        if sheet.has("dx") or not sheet.is_free(start, width):
            continue
        sizes = norm(sheet.values[start : start + width].T)
        if not sizes.any() or sizes.max() > BRANCH_RATIO * sizes[sizes > 0].min():
            continue
        for column in sheet.free():
            if not start <= column < start + width and is_close(sizes, sheet.values[column], CLOSE):
                sheet.assign(start, components("d{}")[:width])
                sheet.assign(column, ["distance"])
                break
