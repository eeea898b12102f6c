"""Planning a screen trial."""

from app.plan.workspace import DESIGN
from core.experiments.plan import DesignSettings, FactorRow

TRIAL = DesignSettings(
    (
        FactorRow("amplitude", "mm", "2", "6", step="0.5"),
        FactorRow("frequency", "Hz", "12", "20", step="1"),
        FactorRow("feed rate", "t/h", "40", "120"),
        FactorRow("deck angle", "deg", levels="10; 18; 25", hard=True),
        FactorRow("mesh", levels="harp; PU"),
    ),
    responses=("efficiency [%]",),
    kind="optimal",
    runs=22,
    blocks=3,
    constraints=("2 * amplitude + frequency <= 28",),
)


def scene(stage):
    workspace = stage.window.show_workspace("plan")
    stage.window.session.edit_planning("Plan", design=TRIAL)
    stage.shoot("plan-factors")
    workspace.go_to(DESIGN)
    stage.shoot("plan-design")
