"""The benchmark's tables and the outer splits that every contestant gets."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

ROOT = Path(__file__).parents[3]
SHARED = ROOT.parent / "shared"
CACHE = ROOT / ".benchmarks" / "surrogate"
TARGET = "y"
NAMES = ("packing", "efficiency", "time", "repose", "concrete", "yacht", "energy", "slump")

GRID_LEVELS = {
    "d": (0.7, 1.1, 1.5),
    "e": (0.1, 0.5, 0.9, 0.99),
    "s": (0.15, 0.2, 0.3, 0.5, 0.8, 1.0),
    "r": (0.0, 0.01, 0.1, 0.2, 0.4, 0.7),
    "k": (0, 10000, 20000, 30000, 40000, 50000, 70000),
}
GRID_NOISE = 0.0006


def load(name):
    """A table with its inputs first and its response last."""
    engineering = SHARED / "public" / "engineering"
    match name:
        case "packing":
            return pd.read_csv(SHARED / "data/packing/packing.csv")
        case "efficiency":
            return pd.read_csv(SHARED / "data/screening/screening.csv").drop(columns="time [s]")
        case "time":
            return pd.read_csv(SHARED / "data/screening/screening.csv").drop(columns="efficiency [%]")
        case "repose":
            return pd.read_csv(SHARED / "public/tables/liggghts_repose_lhs.csv")[["fric", "rollfric", "rest", "aor"]]
        case "concrete":
            return pd.read_excel(engineering / "concrete_strength.xls", engine="calamine").rename(columns=str.strip)
        case "yacht":
            return pd.read_csv(engineering / "yacht_hydrodynamics.data", sep=r"\s+", header=None).add_prefix("c")
        case "energy":
            return pd.read_excel(engineering / "energy_efficiency.xlsx", engine="calamine").drop(columns="Y2")
        case "slump":
            table = pd.read_csv(engineering / "concrete_slump.data", sep=r"\s+", header=None)
            return table.drop(columns=[7, 8]).add_prefix("c")
        case "grid":
            return with_formula(pd.DataFrame(itertools.product(*GRID_LEVELS.values()), columns=list(GRID_LEVELS)), 0)
    raise KeyError(name)


def with_formula(points, seed):
    """An invented smooth response, not physics, plus noise."""
    d, e, s, r, k = (points[name] for name in GRID_LEVELS)
    grip = np.tanh(2 * s)
    loss = 0.06 * (1 - np.exp(-s / 0.35)) + 0.035 * grip * (1 - np.exp(-r / 0.15)) + 0.05 * grip * (k / 70000) ** 2 / d
    noise = np.random.default_rng(seed).normal(0, GRID_NOISE, len(points))
    return points.assign(**{TARGET: 0.635 - 0.008 * d - (1 - 0.75 * e**4) * loss + noise})


def off_grid(rows, seed):
    """Points drawn evenly over the grid's box, so between its levels."""
    random = np.random.default_rng(seed)
    points = {name: random.uniform(min(levels), max(levels), rows) for name, levels in GRID_LEVELS.items()}
    return with_formula(pd.DataFrame(points), seed + 1)


def splits(name):
    """Write the outer splits and list them as (train file, test file, response). Repeated settings stay on one side."""
    table = load(name).dropna()
    settings = table.groupby(list(table.columns[:-1])).ngroup()
    folds = GroupKFold(5, shuffle=True, random_state=0).split(table, groups=settings)
    CACHE.mkdir(parents=True, exist_ok=True)
    files = []
    for fold, (train, test) in enumerate(itertools.islice(folds, 5 if len(table) < 150 else 2)):
        paths = CACHE / f"{name}-{fold}-train.csv", CACHE / f"{name}-{fold}-test.csv"
        for path, rows in zip(paths, (train, test), strict=True):
            if not path.exists():
                table.iloc[rows].to_csv(path, index=False)
        files.append((*paths, table.columns[-1]))
    return files
