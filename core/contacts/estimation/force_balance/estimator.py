"""The force-balance estimator: balanced forces, corrected by boosted trees that learnt from runs with forces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from core.arrays import Bools, Floats
from core.contacts.estimation.force_balance import stress
from core.contacts.estimation.force_balance.boundary import has_free_surface
from core.contacts.estimation.force_balance.features import contact_features
from core.contacts.estimation.force_balance.persistence import ContactHistory
from core.contacts.estimation.force_balance.skeleton import as_scanned, skeleton_of
from core.contacts.estimation.results import BalanceModel, ContactForces, StressRule
from core.contacts.estimation.scores import bins_of, over_mean, r_per_bin, scaled_rose, true_forces, true_roses
from core.contacts.estimation.stages import Stage
from core.contacts.frames import Frame
from core.contacts.measures import total_sizes
from core.contacts.run import Run
from core.errors import InputError
from core.models.forms import Trees
from core.models.tree_import import from_lightgbm
from core.workers.tasks import Task

# More training frames than this, or frames with more contacts than this in all, add time and no accuracy.
MOST_FRAMES, MOST_CONTACTS = 80, 300_000
# So many are used however large they are.
FEWEST_FRAMES = 10
# A stride that reaches no other frame.
ALONE = 1_000_000
# Each training frame is also shown as if scanned less often, or only once, so that the trees suit any series of scans.
STRIDES = (4, ALONE, 16, 48)
PROBED_FRAMES, SURFACE_FRAMES = 8, 3
COORDINATION_MARGIN = 0.2
# Discs with friction need three contacts each to stand at all.
BARELY_RIGID = 3.4
# Of the lowest coordination in training. A run below both this and BARELY_RIGID has lost contacts.
SPARSE = 0.9
ROUNDS = 150
BOOSTING = {
    "learning_rate": 0.12,
    "num_leaves": 40,
    "max_depth": 6,
    "min_data_in_leaf": 200,
    "max_bin": 63,
    "feature_fraction": 0.5,
    "bagging_fraction": 0.5,
    "bagging_freq": 1,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass(frozen=True, eq=False)
class _Lesson:
    frame: Frame
    history: ContactHistory
    index: int


def train(runs: Sequence[Run], stage: Stage) -> tuple[BalanceModel, Floats]:
    """The model, and its R per bin on the frames that it learnt from."""
    candidates = _lessons(runs)
    terms = _terms_of([lesson.frame for lesson in candidates], stage.part(0, 0.05))
    lessons = [candidates[index] for index in terms]
    if not lessons:
        raise InputError("No frame of the training runs has a network of loaded contacts. Train on a confined sample.")
    frames = [lesson.frame for lesson in lessons]
    rule = stress.fit_rule(list(terms.values()), [stress.measured_ratio(frame) for frame in frames])

    def tasks() -> Iterator[Task]:
        for strides in ((1,), STRIDES):
            for lesson, stride in zip(lessons, cycle(strides)):
                yield Task(
                    _features, (rule, as_scanned(lesson.frame), lesson.history.persistence(lesson.index, stride))
                )

    described = stage.part(0.05, 0.65).map(tasks(), 2 * len(lessons))
    targets = [true_forces(frame)[bearing] for frame, (_, bearing) in zip(cycle(frames), described)]
    x = np.concatenate([features for features, _ in described])
    (correction,) = stage.part(0.65, 0.95).map([Task(_boost, (x, np.concatenate(targets) - x[:, 0]))])
    forces = stage.part(0.95, 1).map([Task(_corrected, (correction, *each)) for each in described[: len(frames)]])
    roses = np.array([scaled_rose(bins_of(frame), each) for frame, each in zip(frames, forces, strict=True)])
    coordinations = [float(each[-1]) for each in terms.values()]
    model = BalanceModel(rule, correction, _normal_share(frames), (min(coordinations), max(coordinations)))
    return model, r_per_bin(true_roses(frames), roses)


def coordination_notes(model: BalanceModel, run: Run, stage: Stage) -> tuple[tuple[str, ...], bool]:
    """Says if the run's contacts are unlike the training runs', and whether it has plainly lost many.

    A scan that has is refused where its contacts came from the positions, as a wider gap then finds them.
    """
    terms = _terms_of(run.frames[:: max(1, len(run.frames) // PROBED_FRAMES)], stage)
    low, high = model.coordination_range
    found = float(np.median([each[-1] for each in terms.values()])) if terms else low
    if low - COORDINATION_MARGIN <= found <= high + COORDINATION_MARGIN:
        return (), False
    facts = (
        f"A loaded particle of {run.name} has {found:.1f} contacts, against {low:.1f} to {high:.1f} in the training "
        "runs."
    )
    is_sparse = found < min(SPARSE * low, BARELY_RIGID)
    if run.lists_contacts:
        missing = " The list may lack the weak contacts." if is_sparse else ""
        return (f"{facts}{missing} Expect a poorer estimate, or train on runs that are more like it.",), is_sparse
    if is_sparse and not run.has_forces:
        raise InputError(
            f"{facts} With so many missing, the forces would be wrong. If the centres and radii are measured, load the "
            "run again with a wider contact gap (--gap): about three times their error. Otherwise train on a looser "
            "sample."
        )
    return (
        f"{facts} Expect a poorer estimate. Check the contact gap, or train on runs that are more like it.",
    ), is_sparse


def surface_notes(run: Run, stage: Stage) -> tuple[str, ...]:
    """The balance presses on the sample from all sides. An open one is refused, unless its forces can show the harm."""
    placed = [frame for frame in run.frames if frame.particles is not None and len(frame.contacts)]
    probed = [(frame.particles, frame.cell) for frame in placed[:: max(1, len(placed) // SURFACE_FRAMES)]]
    is_open = stage.map([Task(has_free_surface, (one.centres, one.radii, cell)) for one, cell in probed if one])
    if 2 * sum(is_open) <= len(is_open):
        return ()
    facts = (
        f"{run.name} has a flat wall with none facing it, like a bed or a heap with a free surface. Force balance is "
        "for samples that are pressed from all sides."
    )
    if not run.has_forces:
        raise InputError(f"{facts} If this is a part of such a sample, leave out the particles along that wall.")
    return (f"{facts} Expect a poor estimate.",)


def estimate(
    model: BalanceModel, frames: Sequence[Frame], stage: Stage, followed: bool = True
) -> tuple[Floats, ContactForces]:
    """The roses, (frames, bins), and the forces. Unless contacts are `followed`, each frame is taken on its own."""
    history, stride = ContactHistory(frames), 1 if followed else ALONE
    tasks = (Task(_estimate_frame, (as_scanned(one), history.persistence(k, stride))) for k, one in enumerate(frames))
    forces, scales = zip(*stage.map(tasks, len(frames), (model,)), strict=True)
    roses = np.array([scaled_rose(bins_of(frame), each) for frame, each in zip(frames, forces, strict=True)])
    starts = np.cumsum([0, *map(len, forces)])
    return roses, ContactForces(np.concatenate(forces), starts, np.array(scales))


def _lessons(runs: Sequence[Run]) -> list[_Lesson]:
    loaded = []
    for run in runs:
        history = ContactHistory(run.frames)
        loaded += [_Lesson(frame, history, index) for index, frame in enumerate(run.frames) if true_forces(frame).any()]
    contacts = sum(len(lesson.frame.contacts) for lesson in loaded)
    affordable = max(len(loaded) * MOST_CONTACTS // max(contacts, 1), FEWEST_FRAMES)
    count = min(len(loaded), MOST_FRAMES, affordable)
    return [loaded[index] for index in np.linspace(0, len(loaded) - 1, count).round().astype(int)]


def _normal_share(frames: Sequence[Frame]) -> float:
    lists = [frame.contacts.between_particles() for frame in frames]
    return float(np.mean([np.sum(each.normal_forces) / np.sum(total_sizes(each)) for each in lists]))  # type: ignore[arg-type]


def _terms_of(frames: Sequence[Frame], stage: Stage) -> dict[int, Floats]:
    """Of those frames that can bear a load."""
    terms = stage.map([Task(_fabric_terms, (as_scanned(frame),)) for frame in frames])
    return {index: each for index, each in enumerate(terms) if each is not None}


def _fabric_terms(frame: Frame) -> Floats | None:
    skeleton = skeleton_of(frame)
    return None if skeleton is None else stress.fabric_terms(skeleton)


def _features(rule: StressRule, frame: Frame, persistence: Floats) -> tuple[Floats, Bools]:
    skeleton = skeleton_of(frame)
    assert skeleton is not None
    return contact_features(skeleton, persistence, stress.estimated_ratio(rule, skeleton)), skeleton.bearing


def _boost(x: Floats, y: Floats) -> Trees:
    import lightgbm

    return from_lightgbm(lightgbm.train(BOOSTING, lightgbm.Dataset(x, y), ROUNDS))


def _corrected(correction: Trees, features: Floats, bearing: Bools) -> Floats:
    forces = np.zeros(len(bearing))
    forces[bearing] = np.maximum(features[:, 0] + correction(features), 0)
    return over_mean(forces).astype(np.float32)


def _estimate_frame(model: BalanceModel, frame: Frame, persistence: Floats) -> tuple[Floats, float]:
    skeleton = skeleton_of(frame)
    if skeleton is None:
        return np.zeros(len(frame.contacts), np.float32), 0.0
    ratio = stress.estimated_ratio(model.stress, skeleton)
    forces = _corrected(model.correction, contact_features(skeleton, persistence, ratio), skeleton.bearing)
    return forces, stress.mean_over_stress(skeleton, model.normal_share * forces[skeleton.bearing], ratio)
