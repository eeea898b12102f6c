"""The units that exports and tables state, as multiples of the SI unit."""

LENGTHS = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "μm": 1e-6, "nm": 1e-9, "in": 0.0254, "ft": 0.3048}
LENGTHS |= {"micron": 1e-6, "microns": 1e-6}
POWERS = {2: ("2", "²", "^2"), 3: ("3", "³", "^3")}
SPACES = {unit + mark: (unit, power) for unit in LENGTHS for power, marks in POWERS.items() for mark in marks}
"""Areas and volumes, each with its unit of length."""
FORCES = {"n": 1.0, "kn": 1e3, "mn": 1e-3, "un": 1e-6, "μn": 1e-6, "nn": 1e-9, "dyn": 1e-5, "lbf": 4.4482216152605}
FACTORS = LENGTHS | FORCES | {f"{unit}/s": factor for unit, factor in LENGTHS.items()}
FACTORS |= {name: LENGTHS[unit] ** power for name, (unit, power) in SPACES.items()}


def to_si(unit: str) -> float:
    """Whatever the case: no grain is measured in megametres or meganewtons."""
    return FACTORS.get(unit.casefold(), 1.0)


def length_in(unit: str) -> str:
    """The unit of length in that of a length, an area or a volume. Otherwise empty."""
    return unit if is_length(unit) else SPACES.get(unit.casefold(), ("",))[0]


def is_length(unit: str) -> bool:
    return unit.casefold() in LENGTHS
