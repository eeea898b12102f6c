"""Training on the user's runs: the built-in network learns on from them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance import spoiling
from core.contacts.estimation.force_balance.built_in import built_in_model
from core.contacts.estimation.force_balance.estimator import estimate_frame
from core.contacts.estimation.force_balance.examination import examine
from core.contacts.estimation.force_balance.learning import Learner, Lesson, lesson_of
from core.contacts.estimation.force_balance.persistence import ContactHistory, pair_keys
from core.contacts.estimation.force_balance.skeleton import as_scanned
from core.contacts.estimation.results import BalanceNetwork, Gravity, Known
from core.contacts.estimation.scores import bins_of, r_per_bin, scaled_rose, true_forces, true_roses
from core.contacts.estimation.stages import Stage
from core.contacts.frames import Frame
from core.contacts.run import Run
from core.errors import InputError
from core.workers.tasks import Task

# More training frames than this, or frames with more contacts than this in all, add time and no accuracy.
MOST_FRAMES, MOST_CONTACTS = 40, 160_000
# So many are used however large they are.
FEWEST_FRAMES = 10
# Of a larger confined sample, a piece is learnt from.
MOST_PARTICLES = 5_000
STEPS_A_FRAME, MOST_STEPS, STEPS_A_TASK = 10, 100, 10
# Frames of one material pull the same way, so a few long steps that remember little do the work of many short ones.
RATE, MOMENTUM = 5e-3, 0.5
# Each frame is also shown as if scanned less often, so that the network suits any series of scans.
STRIDES = (4, 16, 48)
# One frame in so many is shown with measuring errors up to this, in mean diameters, so that those are not forgotten.
BLURRED_EVERY, LARGEST_ERROR, GAP_IN_ERRORS = 6, 0.02, 3


def train(runs: Sequence[Run], gravity: Gravity, stage: Stage) -> tuple[BalanceNetwork, Floats]:
    """The model, and its R per bin on the frames that it learnt from."""
    chosen = list(_chosen(runs, gravity, stage.part(0, 0)))
    tasks = [Task(_lesson, (*each, number)) for number, each in enumerate(chosen)]
    made = stage.part(0, 0.05).map(tasks)
    lessons = [lesson for lesson, _ in made if lesson]
    if not (coordinations := [lesson.skeleton.coordination for lesson, is_exact in made if lesson and is_exact]):
        raise InputError("No frame of the training runs has a network of loaded contacts. Train on a loaded sample.")
    start = built_in_model(runs[0].dimensions)
    # Long steps on a few frames would fit those, and unlearn the rest.
    rate = RATE * (len(lessons) / MOST_FRAMES) ** 0.5
    learner = Learner(start.weights, min(STEPS_A_FRAME * len(lessons), MOST_STEPS), rate, MOMENTUM)
    while left := learner.steps - learner.taken:
        steps = min(left, STEPS_A_TASK)
        part = stage.part(0.05, 0.9).part(learner.taken / learner.steps, (learner.taken + steps) / learner.steps)
        batch = [lessons[index] for index in learner.choose(len(lessons), steps)]
        (learner,) = part.map([Task(_learn, (learner, batch))])
    model = replace(start, weights=learner.weights, coordination_range=(min(coordinations), max(coordinations)))
    tasks = [Task(estimate_frame, (as_scanned(frame), down, Known(), ranks[0])) for frame, down, ranks in chosen]
    estimates, frames = stage.part(0.9, 1).map(tasks, common=(model,)), [frame for frame, _, _ in chosen]
    roses = np.array(
        [scaled_rose(bins_of(frame), each.relative) for frame, each in zip(frames, estimates, strict=True)]
    )
    return model, r_per_bin(true_roses(frames), roses)


def _chosen(
    runs: Sequence[Run], gravity: Gravity, stage: Stage
) -> Iterator[tuple[Frame, Floats | None, tuple[Floats, ...]]]:
    """Frames spread over the runs, each with its way down and its contacts' persistence."""
    loaded = []
    for run in runs:
        history, down = ContactHistory(run.frames), examine(run, gravity, stage).down
        loaded += [(frame, down, history, k) for k, frame in enumerate(run.frames) if true_forces(frame).any()]
    contacts = sum(len(frame.contacts) for frame, *_ in loaded)
    count = min(len(loaded), MOST_FRAMES, max(len(loaded) * MOST_CONTACTS // max(contacts, 1), FEWEST_FRAMES))
    for place, stride in zip(np.linspace(0, len(loaded) - 1, count).round().astype(int), cycle(STRIDES)):
        frame, down, history, index = loaded[place]
        yield frame, down, (history.persistence(index), history.persistence(index, stride))


def _lesson(frame: Frame, down: Floats | None, ranks: tuple[Floats, ...], number: int) -> tuple[Lesson | None, bool]:
    """And whether it is exact."""
    if down is None and len(spoiling.bodies(frame)[1]) > MOST_PARTICLES:
        whole, frame = frame, spoiling.piece(frame, MOST_PARTICLES)
        ranks = tuple(each[:, np.isin(pair_keys(whole), pair_keys(frame))] for each in ranks)
    if (number + 1) % BLURRED_EVERY:
        return lesson_of(frame, down, (ranks[0], *ranks, None)), True
    random = np.random.default_rng(number)
    error = random.uniform(0, LARGEST_ERROR)
    return lesson_of(spoiling.blurred(frame, error, GAP_IN_ERRORS * error, random), down, unspoilt=frame), False


def _learn(learner: Learner, lessons: Sequence[Lesson]) -> Learner:
    learner.learn(lessons)
    return learner
