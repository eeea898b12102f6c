"""Ready lists of factors."""

from core.arrays import Floats
from core.experiments.plan import DesignSettings, FactorRow
from core.granular.screening import throw_index
from core.tables.dataset import Variable

VIBRATING_SCREEN = DesignSettings(
    factors=(
        FactorRow("amplitude", "mm", "2", "6", "5"),
        FactorRow("frequency", "Hz", "12", "20", "5"),
        FactorRow("direction angle", "deg", "25", "65", "5"),
        FactorRow("inclination", "deg", "10", "18", "5"),
        FactorRow("axis ratio", "", "0.2", "1", "5"),
        FactorRow("feed rate", "m/s", "0.5", "2.5", "5"),
        FactorRow("screen length", "mm", "660", "740", "5"),
    ),
    responses=("efficiency [%]", "time [s]"),
)
VIBRATION = [(row.name, row.unit) for row in VIBRATING_SCREEN.factors[:5]]


def throw_of_runs(factors: tuple[Variable, ...], x: Floats) -> Floats | None:
    """Each run's throw index, if the factors are those of the vibrating screen."""
    named = [(factor.name, factor.unit) for factor in factors if not factor.categories]
    if not set(VIBRATION) <= set(named):
        return None
    positions = {(factor.name, factor.unit): position for position, factor in enumerate(factors)}
    return throw_index(*(x[:, positions[factor]] for factor in VIBRATION))
