"""pyoptex's I-optimal design for a full quadratic, best of ten tries. Run it with a Python that has pyoptex.

Arguments: factors, runs, hard-to-change factors, whole plots, seeds. Prints each seed's runs and processor seconds.
"""

import contextlib
import json
import sys
import time


def design(count, runs, hard, plots, seed):
    from pyoptex._seed import set_seed
    from pyoptex.doe import fixed_structure as fixed
    from pyoptex.doe.fixed_structure import splitk_plot
    from pyoptex.doe.fixed_structure.splitk_plot.metric import Iopt
    from pyoptex.utils.model import model2Y2X, partial_rsm_names

    set_seed(seed)
    easy, whole = (
        splitk_plot.Plot(level=0, size=runs // (plots or 1)),
        splitk_plot.Plot(level=1, size=plots or 1, ratio=1),
    )
    factors = [fixed.Factor(f"x{i}", whole if i < hard else easy) for i in range(count)]
    columns = model2Y2X(partial_rsm_names({factor.name: "quad" for factor in factors}), factors)
    # This search has update formulae, so it is pyoptex's faster one without whole plots too.
    parameters = splitk_plot.create_parameters(factors, splitk_plot.default_fn(factors, Iopt(), columns))
    return splitk_plot.create_splitk_plot_design(parameters, n_tries=10)[0].to_numpy(float).tolist()


if __name__ == "__main__":
    *case, seeds = map(int, sys.argv[1:])
    results = []
    with contextlib.redirect_stdout(sys.stderr):
        # Compiling and importing are not timed.
        design(3, 16, min(case[2], 1), case[3] and 4, 0)
        for seed in range(seeds):
            start = time.process_time()
            results.append({"x": design(*case, seed), "seconds": time.process_time() - start})
    print(json.dumps(results))
