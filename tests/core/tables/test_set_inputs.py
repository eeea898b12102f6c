import numpy as np
import pytest

from core.tables.set_inputs import replicated_inputs
from tests.core.tables.support import factorial
from tests.core.tables.test_groups import dataset

READINGS = {
    "whole per cent": lambda random, rows: random.integers(30, 61, (rows, 1)),
    "fine": lambda random, rows: random.normal(size=(rows, 1)),
    "coarse": lambda random, rows: random.integers(20, 24, (rows, 1)),
    "two": lambda random, rows: np.column_stack([random.integers(18, 25, rows), random.normal(size=rows)]),
}
SETTINGS = {
    "scattered": lambda random: random.uniform(100, 200, (20, 2)).round(),
    "many": lambda random: random.uniform(100, 200, (150, 3)).round(),
    "few levels": lambda random: np.unique(10.0 * random.integers(1, 5, (30, 6)), axis=0),
    "grid": lambda _: factorial([10, 20, 30, 40, 50], [2, 4, 6, 8]).T,
    "one input": lambda _: np.arange(10.0, 160, 10)[:, None],
}


def groups_of(x, y):
    return dataset(**dict(zip("abcdefghij", x.T.astype(float), strict=False)), out=y).groups


def replicated(random, settings, readings, jitter=0):
    """The groups and the true settings, where the result is a random number for each setting."""
    truth = random.permutation(np.repeat(np.arange(len(settings)), random.integers(3, 5, len(settings))))
    x = settings[truth] + random.normal(0, jitter, settings[truth].shape)
    y = random.normal(size=len(settings))[truth] + random.normal(0, 0.1, len(truth))
    return groups_of(np.column_stack([x, readings(random, len(truth))]), y), truth


def are_the_settings(groups, truth):
    return len(set(zip(groups, truth, strict=True))) == len(set(truth)) and len(set(groups)) >= 0.8 * len(set(truth))


@pytest.mark.parametrize("readings", READINGS)
@pytest.mark.parametrize("settings", SETTINGS)
def test_replicates_stay_together_beside_readings(settings, readings):
    random = np.random.default_rng(0)
    assert are_the_settings(*replicated(random, SETTINGS[settings](random), READINGS[readings]))


def test_measured_settings_stay_together_beside_a_reading():
    random = np.random.default_rng(0)
    assert are_the_settings(*replicated(random, random.random((20, 3)), READINGS["fine"], jitter=0.002))


def test_a_reading_for_each_round_of_replicates_is_no_sweep():
    random = np.random.default_rng(0)
    truth = np.tile(np.arange(20), 4)
    x = np.column_stack([random.random((20, 2))[truth], np.repeat([41, 55, 38, 47], 20)])
    assert are_the_settings(groups_of(x, random.normal(size=20)[truth] + random.normal(0, 0.1, 80)), truth)


UNREPLICATED = {
    "grid": lambda _: factorial([2, 4, 6, 8], [10, 20, 30], [5, 7, 9]).T,
    "grid and covariate": lambda r: np.column_stack([factorial([2, 4, 6], [3, 5, 7], [5, 9]).T, r.random(18)]),
    "coarse columns": lambda r: np.column_stack([5 * r.integers(1, 5, (80, 2)), r.random((80, 3))]),
    "labels": lambda r: np.column_stack([np.tile(factorial(range(3), range(3)).T, (8, 1)), r.random((72, 2))]),
    "rounded": lambda r: r.random((120, 4)).round(1),
    "materials": lambda r: np.column_stack([r.random((4, 2))[r.integers(4, size=90)], r.random((90, 3))]),
    "piled up in a corner": lambda r: np.column_stack([(3 * r.random((60, 2))).clip(0, 1), r.random((60, 3))]),
    "scattered": lambda r: r.random((60, 4)),
}


@pytest.mark.parametrize("kind", UNREPLICATED)
def test_other_tables_have_no_readings(kind):
    random = np.random.default_rng(0)
    for _ in range(5):
        x = UNREPLICATED[kind](random)
        y = (x / x.std(axis=0)) @ random.normal(size=x.shape[1]) + random.normal(0, 0.1, len(x))
        assert len(replicated_inputs(x.astype(float), y)) in (0, x.shape[1])
