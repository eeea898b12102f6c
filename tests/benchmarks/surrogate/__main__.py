"""Grainfit beside the paper's script, FLAML and SMT kriging. Run it on an otherwise idle machine."""

import argparse
import math
import sys
from statistics import geometric_mean

from tests.benchmarks.surrogate import peers, product, tables
from tests.benchmarks.surrogate.coverage import coverage
from tests.benchmarks.surrogate.designs import designs
from tests.benchmarks.surrogate.evaluator import evaluator
from tests.benchmarks.surrogate.first_rows import first_rows
from tests.benchmarks.surrogate.leaks import leaks
from tests.benchmarks.surrogate.more_runs import more_runs
from tests.benchmarks.surrogate.plain_process import seen, unseen

LEAST_FLAML_SECONDS = 25
PEERS = ("script", "flaml", "smt")


def accuracy(python):
    print("| Table | Grainfit | Script | FLAML | SMT | Over the best peer | Coverage | Seconds |")
    ratios, covered, tested = {peer: [] for peer in PEERS}, 0, 0
    for name in tables.NAMES:
        splits = tables.splits(name)
        ours = [product.scored(*split) for split in splits]
        sizes, seconds = [each["rows"] for each in ours], max(each["wall"] for each in ours)
        budgets = {"flaml": max(LEAST_FLAML_SECONDS, math.ceil(seconds))}
        own = _pooled(ours, sizes)
        theirs = [
            _pooled([peers.cached(peer, python, split, budgets.get(peer)) for split in splits], sizes) for peer in PEERS
        ]
        for peer, rmse in zip(PEERS, theirs, strict=True):
            ratios[peer].append(own / rmse)
        inside = sum(each["covered"] for each in ours)
        covered, tested = covered + inside, tested + sum(sizes)
        errors = " | ".join(f"{rmse:.3g}" for rmse in (own, *theirs))
        print(
            f"| {name} | {errors} | {own / min(theirs):.2f} | {inside / sum(sizes):.0%} | {seconds:.1f} |", flush=True
        )
    for peer, values in ratios.items():
        print(f"RMSE over {peer}'s, geometric mean: {geometric_mean(values):.2f}")
    print(f"Coverage of 90% intervals: {covered / tested:.1%} of {tested} rows")


def _pooled(scores, sizes):
    return math.sqrt(sum(size * each["test_rmse"] ** 2 for each, size in zip(scores, sizes, strict=True)) / sum(sizes))


def speed(python):
    ratios = []
    for name in ("repose", "packing", "grid"):
        train, _, target = split = tables.splits(name)[0]
        ours, theirs = product.fit(train, target)["wall"], peers.run("script", python, split)["wall"]
        ratios.append(theirs / ours)
        print(f"{name}: Grainfit {ours:.1f} s, script {theirs:.0f} s, {ratios[-1]:.1f} times faster", flush=True)
    print(f"Geometric mean: {geometric_mean(ratios):.1f} times faster")


def between(_):
    train, _, target = tables.splits("grid")[0]
    test = tables.CACHE / "between-test.csv"
    tables.off_grid(2000, seed=1).to_csv(test, index=False)
    ours, theirs = (
        product.scored(train, test, target, *options) for options in ((), ("--models", "HistGradientBoosting"))
    )
    for each in (ours, theirs):
        print(f"{each['chosen']}: RMSE {each['test_rmse']:.2g}, coverage {each['covered'] / each['rows']:.0%}")
    print(f"Ratio: {ours['test_rmse'] / theirs['test_rmse']:.2f}")


def scaling(_):
    for rows in (3_000, 30_000):
        path = tables.CACHE / f"scaling-{rows}.csv"
        tables.off_grid(rows, seed=2).to_csv(path, index=False)
        fitted = product.fit(path, tables.TARGET)
        rmse = fitted["targets"][0]["test"]["rmse"]
        print(
            f"{rows:,} rows: {fitted['wall']:.1f} s, {fitted['memory'] / 1e9:.2f} GB, test RMSE {rmse:.3g}", flush=True
        )


PARTS = {
    part.__name__: part
    for part in (
        accuracy,
        seen,
        unseen,
        more_runs,
        speed,
        between,
        designs,
        coverage,
        leaks,
        scaling,
        first_rows,
        evaluator,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--peers", default=sys.executable, help="a Python that has flaml and smt installed")
    arguments = parser.parse_args()
    tables.CACHE.mkdir(parents=True, exist_ok=True)
    for chosen in arguments.parts or PARTS:
        print(f"\n## {chosen}")
        PARTS[chosen](arguments.peers)
