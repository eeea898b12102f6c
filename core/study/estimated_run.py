"""An estimate as a run, which every view and export then takes like a measured one."""

from functools import lru_cache

from core.contacts.estimation.newtons import mean_forces
from core.contacts.estimation.results import Estimate, Loading
from core.contacts.run import Run
from core.errors import InputError
from core.study.contacts import Contacts
from core.study.forces import Forces


@lru_cache(maxsize=1)
def estimated_run(estimate: Estimate, run: Run, loading: Loading) -> Run | None:
    """In newtons where the load gives them, and otherwise over each frame's mean. None if it has only roses."""
    if estimate.forces is None:
        return None
    try:
        means = mean_forces(estimate, run, loading)
    except InputError:
        means = None
    forces = [estimate.forces.of_frame(at) * (1 if means is None else means[at]) for at in range(len(run.frames))]
    return run.with_estimate(forces, in_newtons=means is not None)


def applied_run(contacts: Contacts) -> Run | None:
    """Of the estimate on the Apply page."""
    forces = Forces(contacts)
    estimate, target = forces.applied, forces.target_run
    return estimated_run(estimate, target, contacts.estimation_choices.loading) if estimate and target else None
