"""BoTorch's side, for an environment that has it: `python -m tests.benchmarks.next_runs.peer [SEEDS] [NAME ...]`.

Its results are kept in `peer.json`, and those that are there are not made again.
"""

import json
import sys
import warnings
from functools import partial
from pathlib import Path

import torch
from botorch.acquisition import qLogNoisyExpectedImprovement
from botorch.acquisition.multi_objective.logei import qLogNoisyExpectedHypervolumeImprovement
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.optim import optimize_acqf
from botorch.sampling import SobolQMCNormalSampler
from gpytorch.mlls import ExactMarginalLogLikelihood

from tests.benchmarks.next_runs.responses import BATCH, SEEN, TWO_GOALS, UNSEEN, closed_loop, hypervolume

RESULTS = Path(__file__).with_name("peer.json")


def next_runs(seed, x, y):
    torch.manual_seed(seed)
    runs = torch.tensor(x)
    model = SingleTaskGP(runs, torch.tensor(y).reshape(len(x), -1))
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    sampler = SobolQMCNormalSampler(torch.Size([128]))
    if y.ndim == 1:
        worth = qLogNoisyExpectedImprovement(model, runs, sampler=sampler)
    else:
        worth = qLogNoisyExpectedHypervolumeImprovement(model, [0.0, 0.0], runs, sampler=sampler, prune_baseline=True)
    bounds = torch.tensor([[0.0] * x.shape[1], [1.0] * x.shape[1]]).double()
    return optimize_acqf(worth, bounds, q=BATCH, num_restarts=6, raw_samples=256, sequential=True)[0].numpy()


def main(seeds="8", *names):
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    responses = SEEN | UNSEEN | TWO_GOALS
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    for seed in range(int(seeds)):
        for name in names or responses:
            if (key := f"{name} {seed}") not in results:
                response = responses[name]
                x, y, seconds = closed_loop(response, seed, partial(next_runs, seed))
                score = response.distance(x) if y.ndim == 1 else hypervolume(response.truth(x))
                results[key] = [float(f"{score:.5g}"), round(seconds, 1)]
                lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(results.items()))
                RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
                print(key, f"{seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
