"""What the user set up while using the models. Results are quick, so they are worked out afresh and never stored."""

from dataclasses import dataclass, field

from core.granular.packing import Bed, Vessel
from core.tables.table import Table


@dataclass(frozen=True)
class Use:
    """Inputs and targets are named by header and categories by label, so all of it outlives a refit."""

    point: dict[str, float | str] = field(default_factory=dict)
    """The profiler's settings. An input that is not here has its typical value."""
    map_inputs: tuple[str, ...] = ()
    map_target: str = ""
    typed_rows: tuple[dict[str, float | str], ...] = ()
    """Further settings to predict."""
    bed: Bed = field(default_factory=Bed)
    vessel: Vessel = field(default_factory=Vessel)
    packing_target: str = ""
    new_runs: tuple[Table, ...] = field(default=(), compare=False)
    """Tables with measured results that the models are checked against, in the order in which they came."""
