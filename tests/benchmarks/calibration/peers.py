"""GrainLearning and CMA-ES on the shear test, in a Python that has `grainlearning` and `cma`.

python -m tests.benchmarks.calibration.peers METHOD MATERIAL
"""

import contextlib
import io
import json
import sys
import warnings

import numpy as np

from tests.benchmarks.calibration.shear import Material, simulate, values_at


def grainlearning(material, run, seed):
    from grainlearning import BayesianCalibration

    def callback(calibration):
        calibration.system.set_sim_data([run(point) for point in calibration.system.param_data])

    system = {
        "param_min": [0] * 4,
        "param_max": [1] * 4,
        "param_names": list("abcd"),
        "num_samples": 33,
        "obs_names": ["q", "v"],
        "ctrl_name": "e",
        "obs_data": material.measured,
        "ctrl_data": np.arange(material.measured.shape[1]),
        "sim_name": "shear",
        "sigma_tol": 1e-4,
    }
    sampling = {"max_num_components": 2, "n_init": 1, "random_state": seed, "slice_sampling": True}
    inference = {"Bayes_filter": {"ess_target": 0.3}, "sampling": sampling}
    calibration = BayesianCalibration.from_dict(
        {"num_iter": 5, "callback": callback, "save_fig": -1, "system": system, "inference": inference}
    )
    for _ in range(5):
        with contextlib.redirect_stdout(io.StringIO()):
            calibration.run_one_iteration()


def cma(material, run, seed):
    from cma import CMAEvolutionStrategy

    strategy = CMAEvolutionStrategy([0.5] * 4, 0.4, {"bounds": [0, 1], "popsize": 8, "seed": seed + 1, "verbose": -9})
    for _ in range(20):
        asked = strategy.ask()
        strategy.tell(asked, [material.misfit(run(np.array(point)), material.measured) for point in asked])


def main(method, case):
    material, runs, error = Material(case), [], None

    def run(unit):
        runs.append(simulate(values_at(unit))[1:])
        return runs[-1]

    warnings.filterwarnings("ignore")
    try:
        {"grainlearning": grainlearning, "cma": cma}[method](material, run, case)
    except Exception as fault:  # A peer that stops early keeps its best run.
        error = type(fault).__name__
    figures = {"runs": len(runs), "at 32": material.best_run(runs[:33]), "best": material.best_run(runs)}
    print(json.dumps({"method": method, "material": case, **figures, "error": error}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
