"""Small, noisy and mixed tables in two sets: one to choose methods on, and one kept for checking them."""

import numpy as np
import pandas as pd
from scipy.stats import qmc
from sklearn.model_selection import GroupKFold

from core.tables.dataset import Variable
from tests.benchmarks.surrogate import tables
from tests.benchmarks.surrogate.designs import invented_response
from tests.support import make_dataset

PUBLIC = tables.SHARED / "public"
# Each table with the numbers of rows to fit. 0 stands for five folds of the whole table.
FOR_CHOOSING = {
    "cfd_mesh_pressure_drop": (0,),
    "chem_snar": (0,),
    "turning_h13_ra": (0,),
    "repose": (0,),
    "slump": (0,),
    "heap angle": (0,),
    "heap density": (0,),
    "screen22": (0,),
    **dict.fromkeys(("fe_bracket_stress", "concrete", "yacht", "energy", "packing", "efficiency", "time"), (35, 120)),
    "tablets": (60,),
}
FOR_CHECKING = {
    "fdm_print_roughness": (0,),
    "granulator": (0,),
    **dict.fromkeys(("airfoil_noise", "chem_fullerenes", "p3ht_conductivity", "power plant"), (40, 150)),
}
DRAWS = 3
ASKED = 1000


def load(name):
    """Inputs first, and the response last."""
    own = tables.ROOT / "tests/data/tables"
    match name:
        case "heap angle" | "heap density":
            return pd.read_csv(own / "heap_cohesion.csv").iloc[:, [0, 1, 2, 3, 4 if "angle" in name else 5]]
        case "screen22":
            return pd.read_csv(own / "screen22.csv").iloc[:, [2, 3, 4, 5, 6, 8]]
        case "tablets":
            table = pd.read_csv(PUBLIC / "tables/tablet_batches.csv")
            inputs = table.loc[:, "api_water":"starch_water"].apply(pd.to_numeric, errors="coerce")
            return table[["strength"]].join(inputs).join(table["dissolution_av"])
        case "granulator":
            return pd.read_excel(PUBLIC / "tables/twin_screw_granulation.xlsx", engine="calamine").iloc[
                :, [1, 2, 3, 5, 4]
            ]
        case "power plant":
            return pd.read_excel(PUBLIC / "engineering/power_plant.ods", engine="calamine").drop_duplicates()
    return tables.load(name) if name in tables.NAMES else pd.read_csv(PUBLIC / f"regression/{name}.csv")


def real(sizes):
    """Each case's name, and its splits as (dataset, new settings, their results). Repeats stay on one side."""
    for name, counts in sizes.items():
        table = load(name).dropna()
        settings = table.groupby(list(table.columns[:-1])).ngroup().to_numpy()
        x, inputs = _coded(table.iloc[:, :-1])
        y = table.iloc[:, -1].to_numpy(float)
        for count in counts:
            yield (
                f"{name}, {count or len(y)} rows",
                [(make_dataset(x[a], y[a], inputs=inputs), x[b], y[b]) for a, b in _splits(settings, count)],
            )


def _coded(table):
    columns, inputs = [], []
    for index, (_, column) in enumerate(table.items()):
        codes, names = (column, ()) if pd.api.types.is_numeric_dtype(column) else pd.factorize(column, sort=True)
        columns.append(np.asarray(codes, float))
        inputs.append(Variable(f"x{index}", f"x{index}", categories=tuple(names)))
    return np.column_stack(columns), tuple(inputs)


def _splits(settings, count):
    if not count:
        yield from GroupKFold(5, shuffle=True, random_state=0).split(settings, groups=settings)
    for seed in range(DRAWS if count else 0):
        order = np.random.default_rng(seed).permutation(len(settings))
        yield order[:count], order[~np.isin(settings[order], settings[order[:count]])][:ASKED]


def _waves(random, inputs):
    """A draw from a Matern process, on which the peer's assumptions are right."""
    rates = random.normal(size=(inputs, 200)) / np.sqrt(random.chisquare(5, 200) / 5)
    rates *= np.exp(random.normal(0, 0.6, (inputs, 1))) * 3 / np.sqrt(inputs)
    phases = random.uniform(0, 7, 200)
    return lambda u: np.cos(u @ rates + phases).sum(axis=1)


def _powers(random, inputs):
    powers, lows = random.choice([-1, -0.5, 0.5, 1, 2], (2, inputs)), random.uniform(0.15, 1.5, inputs)
    powers *= random.random((2, inputs)) < 0.7
    terms = [lambda u, each=each: (((lows + u) / (lows + 0.5)) ** each).prod(axis=1) for each in powers]
    return lambda u: terms[0](u) + terms[1](u) + u[:, 0]


def _peak(random, inputs):
    top, axes = random.uniform(0.2, 0.8, inputs), random.normal(size=(inputs, inputs)) * 1.5 / inputs
    return lambda u: np.exp(-(((u - top) @ axes) ** 2).sum(axis=1) * 2)


def random_responses(count=44):
    """For choosing on."""
    for case in range(count):
        random = np.random.default_rng([15, case])
        family = (invented_response, _waves, _powers, _peak)[case % 4]
        rows, noise, active = random.choice([20, 30, 45, 80]), (0.01, 0.1, 0.35)[case % 3], random.integers(2, 7)
        extra = random.choice(["", "", "idle", "category", "outliers"])
        if case >= 36:
            rows, noise, active, extra = (30, 45)[case // 40], (0.2, 0.35)[case % 2], 2 + case % 3, "many idle"
        name = f"{family.__name__.strip('_')} {active}, {rows} rows, noise {noise} {extra}"
        yield name, [_invented(random, family(random, active), active, rows, noise, extra) for _ in range(2)]


def _borehole(rw, r, tu, hu, tl, hl, length, kw):
    reach = np.log(r / rw)
    return 2 * np.pi * tu * (hu - hl) / (reach * (1 + 2 * length * tu / (reach * rw**2 * kw) + tu / tl))


def _piston(m, s, v0, k, p0, ta, t0):
    a = p0 * s + 19.62 * m - k * v0 / s
    v = s / (2 * k) * (np.sqrt(a**2 + 4 * k * p0 * v0 * ta / t0) - a)
    return 2 * np.pi * np.sqrt(m / (k + s**2 * p0 * v0 * ta / (t0 * v**2)))


def _circuit(b1, b2, f, c1, c2, gain):
    load = gain * (c2 + 9)
    return ((12 * b2 / (b1 + b2) + 0.74) * load + 11.35 * f + 0.74 * f * load / c1) / (load + f)


def _friedman(a, b, c, d, e):
    return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


def _ergun(speed, size, voids, viscosity):
    return (150 * viscosity * (1 - voids) / size + 2.1 * speed) * speed * (1 - voids) / (voids**3 * size)


def _branin(a, b):
    return (b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6) ** 2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a)


TEXTBOOK = {
    _borehole: ([0.05, 100, 63070, 990, 63.1, 700, 1120, 9855], [0.15, 5e4, 115600, 1110, 116, 820, 1680, 12045]),
    _piston: ([30, 0.005, 0.002, 1000, 9e4, 290, 340], [60, 0.02, 0.01, 5000, 1.1e5, 296, 360]),
    _circuit: ([50, 25, 0.5, 1.2, 0.25, 50], [150, 70, 3, 2.5, 1.2, 300]),
    _friedman: ([0] * 5, [1] * 5),
    _ergun: ([0.1, 1e-3, 0.35, 1.5e-5], [1, 5e-3, 0.5, 3e-5]),
    _branin: ([-5, 0], [10, 15]),
}


def textbook_responses():
    """For checking only."""
    for case, (formula, (low, high)) in enumerate(TEXTBOOK.items()):

        def response(u, formula=formula, low=low, high=high):
            return formula(*qmc.scale(u, low, high).T)

        random = np.random.default_rng([16, case])
        for rows, noise, extra in ((30, 0.02, ""), (50, 0.2, ("idle", "category", "outliers")[case % 3])):
            name = f"{formula.__name__.strip('_')}, {rows} rows, noise {noise} {extra}"
            yield name, [_invented(random, response, len(low), rows, noise, extra) for _ in range(2)]


def _invented(random, response, active, rows, noise, extra):
    """`noise` is a share of the response's standard deviation. New runs have it too, but no outliers."""
    width = active + {"idle": 8, "many idle": 20, "category": 1}.get(extra, 0)
    x = np.vstack([qmc.LatinHypercube(width, rng=random).random(rows), random.random((ASKED, width))])
    y = response(x[:, :active])
    y = y / y.std()
    inputs = [Variable(f"x{index}", f"x{index}") for index in range(width)]
    if extra == "category":
        x[:, -1] = level = (4 * x[:, -1]).astype(int)
        y += random.normal(0, 0.6, 4)[level] + random.normal(0, 0.2, 4)[level] * (y - y.mean())
        inputs[-1] = Variable("kind", "kind", categories=tuple("abcd"))
    errors = random.normal(size=len(y))
    errors[:rows] *= np.where((extra == "outliers") & (random.random(rows) < 0.08), 6, 1)
    y += noise * errors
    return make_dataset(x[:rows], y[:rows], inputs=tuple(inputs)), x[rows:], y[rows:]
