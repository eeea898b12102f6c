"""Fitted models with awkward names and every kind of input, and rows to try them on."""

import shutil
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from core.models.catalogue import CATALOGUE
from core.models.preprocessing import Preprocessing
from core.tables.dataset import Variable
from tests.support import make_dataset, quick_surrogate

DECKS = ("=1+1", "<b>", 'a"b', "s*", "2")
INPUTS = (
    Variable("=1+1", "=1+1"),
    Variable('<b>"""\\ größe [µm]', '<b>"""\\ größe', "µm"),
    Variable('a"b', 'a"b', categories=DECKS),
)
TARGET = Variable("@yield\n[%]", "@yield", "%")
PREPARATIONS = {
    "logs": Preprocessing(log_target=True, scaling="robust", imputation="mean"),
    "components": Preprocessing(pca_variance=0.9, scaling="standard"),
    "selection": Preprocessing(keep_features=3, scaling="none"),
}


def rows(count, seed, reach=1.0):
    random = np.random.default_rng(seed)
    numbers = [0, 900] + [2, 600] * random.uniform(-reach, reach, (count, 2))
    x = np.column_stack([numbers, np.arange(count) % len(DECKS)])
    x[[1, 2, 3], [0, 1, 2]] = np.nan
    return x


NEW_ROWS = rows(16, seed=1, reach=1.7)


def as_typed(x):
    return [
        [None if np.isnan(a) else a, None if np.isnan(b) else b, None if np.isnan(c) else DECKS[int(c)]]
        for a, b, c in x.tolist()
    ]


@cache
def fitted(model, preparation=None):
    x = rows(45, seed=0)
    a, b, deck = np.nan_to_num(x, nan=1).T
    y = np.minimum(10 * np.exp(a + b / 1500) + 3 * deck + np.random.default_rng(0).random(len(x)), 100)
    inputs = (INPUTS[0], replace(INPUTS[1], log=preparation == "logs"), INPUTS[2])
    dataset = make_dataset(x, y, inputs=inputs, target=TARGET, limits=(0, 100), derived=("sqrt(x0 + 2) * x1",))
    members = CATALOGUE[model].members if model == "Blend" else ()
    preprocessing = PREPARATIONS.get(preparation, Preprocessing())
    return quick_surrogate(dataset, model, folds=2, preprocessing=preprocessing, models=(model, *members))


def every_model():
    return [*((model, None) for model in CATALOGUE), *(("Gaussian process", name) for name in PREPARATIONS)]


def recalculated(paths, folder):
    """The workbooks after LibreOffice has worked out their formulae."""
    if not (office := shutil.which("soffice")):
        pytest.skip("needs LibreOffice to recalculate the workbook")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "recalculated", *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return [folder / "recalculated" / path.name for path in paths]
