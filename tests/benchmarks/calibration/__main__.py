"""python -m tests.benchmarks.calibration runs|coverage|others|fidelity|speed [--cases N] [--peers PYTHON]"""

import argparse
import json
import os
import subprocess
import time
from dataclasses import replace

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from core.calibration.calibrating import calibrate
from core.calibration.inference import Inference
from core.calibration.next_runs import runs_for
from core.calibration.question import Fidelity
from core.optimisation.request import Bound
from core.tables.dataset import Variable
from tests.benchmarks.calibration.invented import Simulation
from tests.benchmarks.calibration.product import closed_loop, question_of, shear_test, spread_runs
from tests.benchmarks.calibration.shear import Material, simulate

OTHER_LAW = (
    ("tangential linear_history ${kt} 0.5 ${sliding}", "tangential linear_history ${kt} 1.0 ${sliding}"),
    ("rolling sds ${kt} 0.0 ${rolling}", "rolling sds $(0.5*v_kt) 0.0 ${rolling}"),
)
COARSE_COST = 0.1


def holds(calibration, truth):
    return [bool(each.low <= value <= each.high) for each, value in zip(calibration.parameters, truth, strict=True)]


def stiffness_width(calibration):
    estimate = calibration.parameters[0]
    return float(np.log(estimate.high / estimate.low) / np.log(estimate.allowed[1] / estimate.allowed[0]))


def runs(cases, arguments):
    """The closed loop on the shear test, and the peers if their Python is given."""
    for case in cases:
        material, line = (
            Material(case, seed=2 + case if arguments.other_packing else 1),
            {"method": "grainfit", "material": case},
        )
        for x, calibration in closed_loop(material, arguments.budget, case):
            line[f"stiffness at {len(x)}"] = round(stiffness_width(calibration), 3)
            if len(x) == 32:
                estimate = simulate([each.best for each in calibration.parameters])[1:]
                line["best"] = material.best_run([simulate(values)[1:] for values in x])
                line["estimate"] = material.misfit(estimate, material.clean)
        print(json.dumps(line | {"holds": holds(calibration, material.truth)}), flush=True)
        for method in ("grainlearning", "cma") if arguments.peers else ():
            subprocess.run([arguments.peers, "-m", "tests.benchmarks.calibration.peers", method, str(case)], check=True)


def coverage(cases, _):
    held, conflicts = [], 0
    for case in cases:
        simulation, random = Simulation(case), np.random.default_rng(case)
        truth, x = random.random(simulation.size), simulation.design(simulation.size * random.choice([5, 8, 14]))
        calibration = calibrate([simulation.test(x)], simulation.question(truth, random.choice([0.02, 0.05, 0.2])))
        held += [(simulation.curves > 0, each) for each in holds(calibration, truth)]
        conflicts += bool(calibration.conflict)
    curves, inside = np.array(held).T
    print(f"held {inside.mean():.1%}: numbers {inside[~curves].mean():.1%}, curves {inside[curves].mean():.1%}")
    print(f"false conflicts: {conflicts} of {len(cases)}")


def others(cases, _):
    """The measurement comes from another packing, or another contact law, than 40 spread runs."""
    test = shear_test(spread_runs(40, 100))
    for name in ("seed", "law"):
        materials = [
            Material(case, **({"seed": 2 + case} if name == "seed" else {"edits": OTHER_LAW})) for case in cases
        ]
        answers = [calibrate([test], question_of(material)) for material in materials]
        held = np.array([holds(answer, each.truth) for answer, each in zip(answers, materials, strict=True)])
        conflicts = sum(bool(answer.conflict) for answer in answers)
        print(f"another {name}: {held.mean():.1%} {held.mean(axis=0).round(2)}, {conflicts} conflicts", flush=True)


def fidelity(cases, _):
    """The true misfit of the answer, in spreads: fine runs alone, and mixed runs at half their cost."""
    errors = np.array([[_spend(case, 20, mixed=False), _spend(case, 10, mixed=True)] for case in cases])
    print("fine at cost 20, mixed at cost 10:", np.exp(np.log(errors).mean(axis=0)).round(3))


def _spend(case, budget, mixed):
    simulation = Simulation(case, parameters=4, numbers=4, curves=0)
    bias, truth = Simulation(case + 1000, parameters=4, numbers=4, curves=0), simulation.random.random(4)
    question = replace(
        simulation.question(truth, 0.02), fidelity=Fidelity(column="CG", finest=1, costs={"1": 1, "2": COARSE_COST})
    )

    def run(x):
        offset = 0.3 + 0.15 * bias.results(x[:, :4], scatter=0) / bias.spreads
        return simulation.results(x[:, :4]) + (x[:, 4:] - 1) * offset * simulation.spreads

    x = np.column_stack([simulation.design(12), np.full(12, 1 + mixed)])
    results = run(x)
    while True:
        test = simulation.test(x, results)
        bounds = (*test.planned_bounds, Bound("CG", 1, 1 + mixed, values=(1, 2)[: 1 + mixed]))
        inference = Inference(
            [replace(test, inputs=(*test.inputs, Variable("CG", "CG")), planned_bounds=bounds)], question
        )
        left = budget - np.where(x[:, 4] == 1, 1, COARSE_COST).sum()
        more = np.array([list(each.settings.values()) for each in runs_for(inference, 8 if mixed else 2)])
        more = more[np.cumsum(np.where(more[:, 4] == 1, 1, COARSE_COST)) <= left + 1e-9]
        if not len(more):
            gaps = np.diff(simulation.results(np.vstack([inference.values(inference.best), truth]), scatter=0), axis=0)
            return float(np.sqrt(np.mean((gaps / simulation.spreads) ** 2)))
        x, results = np.vstack([x, more]), np.vstack([results, run(more)])


def speed(cases, _):
    """Six parameters from 100 runs."""
    for numbers, curves in ((3, 0), (0, 2)):
        for case in cases:
            simulation = Simulation(case, parameters=6, numbers=numbers, curves=curves)
            test, question = simulation.test(simulation.design(100)), simulation.question(simulation.random.random(6))
            started = time.perf_counter()
            answer = calibrate([test], question)
            print(
                f"{numbers} numbers, {curves} curves: {time.perf_counter() - started:.1f} s, "
                f"R-hat {answer.r_hat:.3f}, {answer.effective_draws:.0f} effective draws"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (runs, coverage, others, fidelity, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--cases", type=int, default=8)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--budget", type=int, default=40)
    parser.add_argument("--other-packing", action="store_true")
    parser.add_argument("--peers")
    given = parser.parse_args()
    parts[given.part](range(given.first, given.first + given.cases), given)
