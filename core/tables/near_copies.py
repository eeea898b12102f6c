"""Replicates whose inputs were measured, and so differ a little: far more close pairs of rows than chance gives."""

from functools import lru_cache

import numpy as np

from core.arrays import Floats, Ints
from core.levels import few_levels, is_balanced
from core.tables.patterns import first_rows, present, renumbered, row_labels, sample_rows

FEWEST_ROWS = 12
FEWEST_SETTINGS = 6
WIDEST = 0.05
"""The most by which replicates differ, as a share of each input's range (root mean square)."""
RADII_TO_A_DOUBLING, DOUBLINGS = 4, 10
FALSE_ALARM = 1e-3
MOST_PAIRS_COUNTED, FEWEST_ROWS_ASKED = 4_000_000, 100
MOST_SEARCHED_DIMENSIONS, LINKS = 8, 8
"""A k-d tree is quick only in a few dimensions, and a few links a row hold a clump together."""
MOST_CELLS_REMEMBERED, REMEMBERED = 25_000, 32
"""Every target of a small table asks about the same two dozen choices of its inputs."""


def near_copies(x: Floats) -> Ints | None:
    """Each row's setting, for distinct rows `x` (rows, inputs). None if no rows are closer than chance allows."""
    if x.size > MOST_CELLS_REMEMBERED:
        return _settings(x)
    found = _remembered(x.astype(float).tobytes(), x.shape)
    return None if found is None else found.copy()


@lru_cache(maxsize=REMEMBERED)
def _remembered(cells: bytes, shape: tuple[int, ...]) -> Ints | None:
    return _settings(np.frombuffer(cells).reshape(shape))


def _settings(x: Floats) -> Ints | None:
    planned = np.array([is_balanced(values) and len(few_levels(values)) > 0 for values in x.T])
    if len(x) < FEWEST_ROWS or planned.all():
        return None
    # Two levels of a design are two settings, however close they are.
    points = np.column_stack([3.0 * row_labels(x[:, planned]), *map(_unit, x[:, ~planned].T)])
    points[:, 1:] /= np.sqrt(points.shape[1] - 1)
    if (radius := _clump_radius(points)) is None:
        return None
    clumps = _linked(points, radius)
    sizes = np.bincount(clumps)
    centres = np.column_stack([np.bincount(clumps, values) / sizes for values in points.T])
    offsets = np.linalg.norm(points - centres[clumps], axis=1)[sizes[clumps] > 1]
    # The rows of a fine sweep or of a log link up too, but into chains.
    compact = len(offsets) and np.quantile(offsets, 0.75) < 1.5 * radius
    return clumps if compact and len(sizes) >= FEWEST_SETTINGS else None


def _unit(values: Floats) -> Floats:
    """As shares of the range, which a typo does not stretch, and on a log scale if that spreads them more evenly."""
    if not len(known := np.sort(present(values))):
        return np.zeros(len(values))
    marks = known[np.rint(np.array([0, 0.05, 0.5, 0.95, 1]) * (len(known) - 1)).astype(int)]
    scaled = []
    for scale in [np.positive, np.log] if known[0] > 0 else [np.positive]:
        least, low, middle, high, most = scale(marks)
        span = (high - low) / 0.9 or most - least or 1
        scaled.append((abs(low + high - 2 * middle) / span, np.nan_to_num((scale(values) - middle) / span)))
    return min(scaled, key=lambda each: each[0])[1]


def _clump_radius(points: Floats) -> float | None:
    """Among scattered rows, the pairs within a distance grow as a power of it. Replicates are an excess at its start.

    The pairs from one to two radii apart, and from two to four, give that power, and so how many to expect within one.
    """
    from scipy.special import bdtrc

    step = RADII_TO_A_DOUBLING
    radii = WIDEST * 2 ** (np.arange(-DOUBLINGS * step, 2 * step + 1) / step)
    within = _pairs_within(points, radii)
    near, ring, outer = within[: -2 * step], (shells := within[step:] - within[:-step])[:-step], shells[step:]
    growth = np.clip((outer + 1) / (ring + 1), 2, 2.0 ** min(points.shape[1] - 1, 4))
    # The pairs that chance explains are no replicates, and each would also join two settings.
    gain = near - 2 * ring / (growth - 1)
    clear = (bdtrc(near - 1, near + ring, 1 / growth) < FALSE_ALARM) & (gain > 0)
    if not clear.any():
        return None
    # Half as far again as holds nine of these pairs in ten holds nearly all.
    return 1.5 * float(radii[np.argmax(clear & (gain >= 0.9 * gain[clear].max()))])


def _pairs_within(points: Floats, radii: Floats) -> Ints:
    """Of the pairs that a sample of the rows make with all others."""
    asked = sample_rows(len(points), max(FEWEST_ROWS_ASKED, MOST_PAIRS_COUNTED // len(points)))
    squares, counts = (points**2).sum(axis=1), np.zeros(len(radii), int)
    waiting = np.ones(len(points), bool)
    for rows in np.array_split(asked, len(asked) // 16 + 1):
        distances = points[rows] @ points.T
        distances *= -2
        distances += squares
        row, other = np.nonzero(distances < (radii[-1] ** 2 - squares[rows])[:, None])
        waiting[rows] = False
        once = waiting[other] | ((other > rows[row]) & (other <= rows[-1]))
        counts += np.searchsorted(np.sort((distances[row, other] + squares[rows][row])[once]), radii**2)
    return counts


def _linked(points: Floats, radius: float) -> Ints:
    """The same number for rows that are within the radius of each other, directly or through other rows."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    width = points.shape[1]
    # One row stands for all that are much closer than the radius, or they would use up each other's links.
    cells = row_labels(np.round(points * 2 * np.sqrt(width) / radius))
    searched = points = points[first_rows(cells)]
    if width > MOST_SEARCHED_DIMENSIONS:
        axes = np.linalg.qr(np.random.default_rng(0).normal(size=(width, MOST_SEARCHED_DIMENSIONS)))[0]
        searched = points @ axes
    found = KDTree(searched).query(searched, LINKS + 1, distance_upper_bound=radius)[1]
    links = []
    for others in found.T[1:]:
        rows = np.flatnonzero(others < len(points))
        rows = rows[np.linalg.norm(points[rows] - points[others[rows]], axis=1) <= radius]
        links.append([rows, others[rows]])
    first, second = np.hstack(links)
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(len(points), len(points)))
    return renumbered(connected_components(graph, directed=False)[1][cells])
