"""The three workspaces. Each is imported when it is first shown."""

from dataclasses import dataclass

from core.study.codec import fingerprint
from core.study.study import Study


@dataclass(frozen=True)
class Place:
    title: str
    builder: str
    """As `module:name`."""
    part: str
    """The field of the study that it works on."""
    example: str
    summary: str


# A key names the workspace's icon and its guide too.
WORKSPACES = {
    "surrogate": Place(
        "Surrogate",
        "app.surrogate.workspace:SurrogateWorkspace",
        "surrogate",
        "Predict packing fraction",
        "Turn a table of simulated runs into a tested model, and see which inputs matter.",
    ),
    "screening": Place(
        "Screening",
        "app.screening.workspace:ScreeningWorkspace",
        "screening",
        "Tune a vibrating screen",
        "Plan trials, see each setting's effect, and find the best machine settings.",
    ),
    "force-chains": Place(
        "Force chains",
        "app.force_chains.workspace:ForceChainWorkspace",
        "contacts",
        "Follow a biaxial test",
        "See force chains and contact roses in DEM dumps, and estimate forces from geometry.",
    ),
}


def opening_workspace(study: Study) -> str | None:
    # An optimum comes after the models that it rests on, even if those are the Surrogate workspace's.
    return (
        "screening" if study.screening.optimum else next((name for name in WORKSPACES if has_work(study, name)), None)
    )


def has_work(study: Study, workspace: str) -> bool:
    part = getattr(study, WORKSPACES[workspace].part)
    return fingerprint(part) != fingerprint(type(part)())
