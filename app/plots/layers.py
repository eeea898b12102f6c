"""What a chart is made of. Coordinates are in the user's units, and NaN leaves a gap. A name puts it in the legend."""

from dataclasses import dataclass
from typing import Literal

from core.arrays import Floats, Ints
from core.prediction.ternary import Triangle

Colour = int | Literal["ink", "muted", "warning"]
"""A place in the colour-blind-safe palette, or a role. The theme gives each its shade."""
Symbol = Literal["circle", "diamond", "cross", "star"]
HALF_TURN = 180


@dataclass(frozen=True, eq=False)
class Points:
    x: Floats | Ints
    y: Floats | Ints
    name: str = ""
    colour: Colour = 0
    rows: Ints | None = None
    """An id for each point. With ids, points can be clicked, brushed and highlighted."""
    values: Floats | None = None
    """Colours each point on the chart's `scale`."""
    symbol: Symbol = "circle"
    size: float | None = None
    """In pixels. By default, the more points the smaller."""
    hollow: bool = False
    outlined: bool = False
    """Solid and with a rim however many there are, to stand out on a coloured map."""
    notes: tuple[str, ...] = ()
    """For each point, what hovering says in place of its row number."""
    swarm: bool = False
    """Spreads the points across their category, as a beeswarm."""


@dataclass(frozen=True, eq=False)
class Line:
    x: Floats | Ints
    y: Floats | Ints
    name: str = ""
    colour: Colour = 0
    dashed: bool = False
    markers: bool = False
    width: float = 1.8


@dataclass(frozen=True, eq=False)
class Band:
    x: Floats | Ints
    low: Floats
    high: Floats
    name: str = ""
    colour: Colour = 0


@dataclass(frozen=True, eq=False)
class ErrorBars:
    positions: Floats | Ints
    low: Floats
    high: Floats
    name: str = ""
    colour: Colour = "ink"
    horizontal: bool = False
    """The positions are on the y axis."""


@dataclass(frozen=True, eq=False)
class Bars:
    positions: Floats | Ints
    values: Floats | Ints
    name: str = ""
    colour: Colour = 0
    horizontal: bool = False
    """The positions are on the y axis."""
    width: float = 0.7
    labels: tuple[str, ...] = ()
    """Written at the end of each bar."""


@dataclass(frozen=True, eq=False)
class Histogram:
    values: Floats
    name: str = ""
    colour: Colour = 0
    rows: Ints | None = None
    """An id for each value. With ids, a click on a bar selects its rows."""
    log: bool = False
    """The bins are even in the logarithm, for a log axis."""


@dataclass(frozen=True, eq=False)
class Box:
    """A box plot: quartiles, and whiskers to the last values within 1.5 IQR.

    Add `Points` for single rows: at least for all that are `shapes.beyond_whiskers`.
    """

    values: Floats
    position: float = 0
    name: str = ""
    colour: Colour = 0
    horizontal: bool = False
    log: bool = False
    """The whiskers' reach is measured in the logarithm, for a log axis."""


@dataclass(frozen=True, eq=False)
class HeatMap:
    """`values[row, column]` lies at y = row and x = column, coloured on the chart's `scale`."""

    values: Floats
    text: tuple[tuple[str, ...], ...] = ()
    """For each cell. Shown where the cells are large enough, and on hovering."""


@dataclass(frozen=True, eq=False)
class Contours:
    """Filled contours of `values[j, i]` at `x[i]`, `y[j]`, coloured on the chart's `scale`.

    On a slanted grid, `x` and `y` have the shape of `values`. So they may for a `Zone`.
    """

    x: Floats
    y: Floats
    values: Floats
    remoteness: Floats | None = None
    """The map is veiled where this is above 1, as outside the data. `name` says what the veil means."""
    name: str = ""


@dataclass(frozen=True, eq=False)
class Zone:
    """Shades a map where `depth[j, i]`, at `x[i]`, `y[j]`, is above 0."""

    x: Floats
    y: Floats
    depth: Floats
    name: str = ""
    colour: Colour = "warning"


@dataclass(frozen=True)
class Ternary:
    """The sides, scales and names of a ternary diagram. The other layers lie at `triangle.place`."""

    triangle: Triangle


@dataclass(frozen=True)
class Reference:
    """A line across the chart: upright at `x`, level at `y`, or, with neither, the diagonal y = x."""

    x: float | None = None
    y: float | None = None
    name: str = ""
    colour: Colour = "muted"
    dashed: bool = True


@dataclass(frozen=True)
class Span:
    """A shaded stretch of the x axis, or of the y axis if `horizontal`."""

    low: float
    high: float
    name: str = ""
    colour: Colour = "muted"
    horizontal: bool = False


@dataclass(frozen=True, eq=False)
class Rose:
    """Wedges in equal bins from 0 to 180 degrees, anticlockwise from +x, and repeated opposite."""

    values: Floats | Ints
    name: str = ""
    colour: Colour = 0


@dataclass(frozen=True, eq=False)
class PolarLine:
    """A closed curve on a rose, such as its fit. `angles` run from 0 to 180 degrees."""

    angles: Floats
    values: Floats
    name: str = ""
    colour: Colour = "ink"
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Discs:
    x: Floats
    y: Floats
    radii: Floats
    name: str = ""
    colour: Colour = "muted"


@dataclass(frozen=True, eq=False)
class Segments:
    """Lines whose width grows with their weight, such as contact forces. A chart's `scale` colours them by it too."""

    starts: Floats
    """(segments, 2)"""
    ends: Floats
    weights: Floats
    name: str = ""
    colour: Colour = 1
    heaviest: float | None = None
    """The weight of the widest line. Give frames the same one to put them on one scale."""
    quantity: str = "Weight"
    """What the weights are, with their unit."""


@dataclass(frozen=True, eq=False)
class Rods:
    """`Segments` in space, for a chart with a camera. They are coloured on the chart's `scale`."""

    starts: Floats
    """(rods, 3)"""
    ends: Floats
    weights: Floats
    heaviest: float
    thickest: float
    """The width of the heaviest, in the chart's unit."""
    quantity: str = "Weight"


@dataclass(frozen=True, eq=False)
class Spheres:
    centres: Floats
    """(spheres, 3)"""
    radii: Floats
    values: Floats
    """On the chart's `scale`."""


@dataclass(frozen=True, eq=False)
class Cage:
    """The edges of a box about the origin: the three in front of what it holds, or the others."""

    half_sizes: Floats
    front: bool


@dataclass(frozen=True, eq=False)
class SphericalRose:
    """Pyramids as long as their values, and repeated opposite."""

    corners: Floats
    """(cells, 4, 3): unit vectors, anticlockwise as seen from outside."""
    values: Floats


@dataclass(frozen=True)
class Rectangle:
    left: float
    bottom: float
    right: float
    top: float
    name: str = ""
    colour: Colour = "ink"
    movable: bool = False
    """On screen, the user can drag it and its corners."""


@dataclass(frozen=True)
class Note:
    """A warning in the legend, with nothing drawn."""

    name: str


Layer = (
    Points
    | Line
    | Band
    | ErrorBars
    | Bars
    | Histogram
    | Box
    | HeatMap
    | Contours
    | Zone
    | Ternary
    | Reference
    | Span
    | Rose
    | PolarLine
    | Discs
    | Segments
    | Rods
    | Spheres
    | Cage
    | SphericalRose
    | Rectangle
    | Note
)
