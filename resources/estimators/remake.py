"""Remakes the built-in force estimators: python -m resources.estimators.remake FOLDER

It runs the campaigns beside this file into FOLDER, or takes the runs that are there, and trains on them. It needs
LAMMPS with its GRANULAR package. The networks that come with Grainfit took about as many steps on these runs, but in
three stages each, so a remake gives other weights.
"""

import argparse
import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance.built_in import samples_path, save_model, write_samples
from core.contacts.estimation.force_balance.features import Scene
from core.contacts.estimation.force_balance.learning import Learner, Lesson, lesson_of
from core.contacts.estimation.force_balance.network import first_weights
from core.contacts.estimation.results import BalanceNetwork
from resources.estimators.materials import CAMPAIGNS, Campaign, is_jammed, lessons_of, materials, simulate

# For each number of dimensions, the steps and the rate. Spheres start from what was learnt of discs.
COURSES = {2: (4400, 3e-3), 3: (2400, 2.5e-3)}
REPORT_EVERY = 200
# Of the lessons, whose coordination the estimator counts as usual. Lists that lack contacts lie below.
USUAL = (0.03, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for campaign in CAMPAIGNS:
        simulate(campaign, folder)
        if campaign.rehearsing:
            keep_samples(campaign, folder)
    weights = first_weights(np.random.default_rng(0))
    for dimensions in COURSES:
        weights = teach(weights, lessons_in(dimensions, folder), *COURSES[dimensions])


def lessons_in(dimensions: int, folder: Path) -> list[Lesson]:
    random = np.random.default_rng(0)
    return [
        lesson
        for campaign in CAMPAIGNS
        if campaign.dimensions == dimensions
        for material in materials(campaign, folder, "training")
        for lesson in lessons_of(material, campaign.lessons, random)
    ]


def teach(weights: dict[str, Floats], lessons: Sequence[Lesson], steps: int, rate: float) -> dict[str, Floats]:
    learner, scene_of = Learner(weights, steps, rate), functools.cache(Scene)
    dimensions = lessons[0].skeleton.dimensions
    while learner.taken < steps:
        missed = learner.learn([lessons[index] for index in learner.choose(len(lessons), REPORT_EVERY)], scene_of)
        print(f"{dimensions}D, step {learner.taken} of {steps}: {missed:.3f} of the variance missed", flush=True)
    low, high = np.quantile([lesson.skeleton.coordination for lesson in lessons], USUAL).tolist()
    save_model(BalanceNetwork(learner.weights, dimensions, (low, high)))
    return learner.weights


def keep_samples(campaign: Campaign, folder: Path) -> None:
    """A frame of each material that is kept for rehearsals, from a different stage of each run."""
    samples = []
    for number, material in enumerate(materials(campaign, folder, "rehearsing")):
        frames = [frame for frame in material.run.frames if is_jammed(frame)]
        if frames and (lesson := lesson_of(frame := frames[(3 + 5 * number) % len(frames)], material.down)):
            samples.append((frame, {"friction": material.friction, "stress_ratio": lesson.stress_ratio or 0.0}))
    write_samples(samples_path(campaign.dimensions, campaign.is_bed), samples)


if __name__ == "__main__":
    main()
