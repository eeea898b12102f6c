"""A run's measures as named columns, a row a frame. Scripts rely on the names."""

import itertools

from core.arrays import Floats
from core.contacts.fabric import planes
from core.contacts.measures import Measures
from core.contacts.roses import plane_columns

FITTED = [
    f"{what}_{term}" for what in ("contact", "normal_force", "tangential_force") for term in ("anisotropy", "direction")
]
COUNTS = ("particles", "contacts", "wall_contacts")


def measure_columns(measures: Measures, axes: str, plane: str) -> dict[str, Floats]:
    """The anisotropies, and their directions in degrees, are those in `plane`."""
    names = (
        *("step", "strain", *COUNTS, "coordination_number", "mechanical_coordination", "packing_fraction"),
        *("mean_normal_force", "mean_total_force", "mean_stress", "stress_ratio"),
    )
    columns = {name: getattr(measures, name) for name in names}
    pairs = [(axis, axis) for axis in range(len(axes))] + list(itertools.combinations(range(len(axes)), 2))
    for name, tensor in (("stress", measures.stress), ("fabric", measures.fabric)):
        columns |= {f"{name}_{axes[a]}{axes[b]}": tensor[:, a, b] for a, b in pairs}
    fitted = measures.anisotropies[:, planes(len(axes)).index(plane_columns(axes, plane))]
    return columns | dict(zip(FITTED, fitted.T, strict=True))


def measure_rows(name: str, columns: dict[str, Floats]) -> list[dict[str, str | float]]:
    rows: list[dict[str, str | float]] = []
    for number, values in enumerate(zip(*(column.tolist() for column in columns.values()), strict=True), 1):
        cells = zip(columns, values, strict=True)
        whole = {key: int(value) if key in ("step", *COUNTS) and value.is_integer() else value for key, value in cells}
        rows.append({"run": name, "frame": number, **whole})
    return rows


def merged(rows: list[dict[str, str | float]]) -> tuple[list[str], list[list[str | float | None]]]:
    """Headers and cells. Runs in 2D and 3D have different columns."""
    headers = list(dict.fromkeys(key for row in rows for key in row))
    return headers, [[row.get(header) for header in headers] for row in rows]
