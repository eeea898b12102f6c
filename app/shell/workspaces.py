"""The workspaces, one for each of the user's goals. Each is imported when it is first shown."""

from dataclasses import dataclass

from core.study.study import Study


@dataclass(frozen=True, kw_only=True)
class Place:
    title: str
    builder: str
    """As `module:name`."""
    example: str = ""


@dataclass(frozen=True, kw_only=True)
class Goal:
    title: str
    summary: str
    starts_in: str
    example_in: str


# A key names the workspace's icon and its guide too.
WORKSPACES = {
    "plan": Place(title="Plan", builder="app.plan.workspace:PlanWorkspace"),
    "surrogate": Place(
        title="Surrogate", builder="app.surrogate.workspace:SurrogateWorkspace", example="Predict packing fraction"
    ),
    "screening": Place(
        title="Screening", builder="app.screening.workspace:ScreeningWorkspace", example="Tune a vibrating screen"
    ),
    "calibration": Place(
        title="Calibration", builder="app.calibration.workspace:CalibrationWorkspace", example="Match a shear test"
    ),
    "force-chains": Place(
        title="Force chains", builder="app.force_chains.workspace:ForceChainWorkspace", example="Follow a biaxial test"
    ),
}
GOALS = (
    Goal(
        title="Predict from a table",
        summary="Turn your runs into a tested model, and see which inputs matter.",
        starts_in="surrogate",
        example_in="surrogate",
    ),
    Goal(
        title="Plan an experiment",
        summary="Lay out the runs, see each setting's effect, and find the best settings.",
        starts_in="plan",
        example_in="screening",
    ),
    Goal(
        title="Calibrate a simulation",
        summary="Find the DEM parameters that give what you measured in the lab.",
        starts_in="calibration",
        example_in="calibration",
    ),
    Goal(
        title="Look at force chains",
        summary="See chains and roses in DEM dumps, and estimate the forces of a scan.",
        starts_in="force-chains",
        example_in="force-chains",
    ),
)


def opening_workspace(study: Study) -> str | None:
    """The furthest that the work on the table in view has come."""
    modelling, screening = study.modelling, study.screening
    if screening.optimum:
        return "screening"
    if any(each.is_given and each.test == study.in_view for each in study.calibration.question.measurements):
        return "calibration"
    if study.planning.solving and not modelling.has_results:
        return "plan"
    if modelling.table is not None:
        return "screening" if screening.effects_seen and not modelling.has_results else "surrogate"
    if not study.experiment.is_empty or len(study.experiments) > 1:
        return "plan"
    return None if study.contacts.is_empty else "force-chains"


def has_work(study: Study, workspace: str) -> bool:
    return not (study.contacts if workspace == "force-chains" else study.experiment).is_empty
