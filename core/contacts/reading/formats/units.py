"""The units that exports and tables state, as multiples of the SI unit."""

LENGTHS = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "µm": 1e-6, "μm": 1e-6, "in": 0.0254, "ft": 0.3048}
FORCES = {"N": 1.0, "kN": 1e3, "mN": 1e-3, "uN": 1e-6, "µN": 1e-6, "μN": 1e-6, "dyn": 1e-5, "lbf": 4.4482216152605}
TO_SI = LENGTHS | FORCES | {f"{unit}/s": factor for unit, factor in LENGTHS.items()}
