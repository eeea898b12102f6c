import numpy as np
import pytest

from core.tables.building import build_dataset
from core.tables.groups import CENTRE_RUNS, IN_BLOCKS
from core.tables.near_copies import near_copies
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from core.tables.run_order import is_log, run_times
from tests.core.tables.support import dataset_of, factorial, table_of


def dataset(target="out", **columns):
    table = table_of(**columns)
    inputs = [name for name in columns if len(name) == 1]
    return build_dataset(table, guess_choices(table, [target], inputs), target)


@pytest.mark.parametrize(
    ("settings", "inputs", "jitter", "replicated"),
    [
        (12, 1, 0.0005, 1),
        (10, 3, 0.01, 1),
        (80, 3, 0.003, 0.3),
        (80, 6, 0.015, 1),
        (600, 2, 0.001, 1),
        (300, 40, 0.01, 1),
        (5000, 4, 0.003, 1),
    ],
)
def test_near_replicates_stay_together_at_any_size(settings, inputs, jitter, replicated):
    random = np.random.default_rng(0)
    truth = random.permutation(np.repeat(np.arange(settings), np.where(random.random(settings) < replicated, 3, 1)))
    found = near_copies(random.random((settings, inputs))[truth] + random.normal(0, jitter, (len(truth), inputs)))
    assert len(set(zip(found, truth, strict=True))) <= 1.01 * settings
    assert len(set(found)) >= 0.9 * settings


def test_a_design_whose_set_points_were_measured_is_its_settings():
    random = np.random.default_rng(0)
    x = np.repeat(factorial([600, 1200], [600, 1200], [600, 1200]).T, 40, axis=0)
    x = (x + random.normal(0, 1, x.shape)).round()
    groups = dataset(a=x[:, 0], b=x[:, 1], c=x[:, 2], out=x.sum(axis=1) + random.normal(size=320)).groups
    assert groups.tolist() == np.repeat(range(8), 40).tolist()


def test_sweeps_and_close_levels_are_no_replicates():
    for levels in ([np.geomspace(1, 1e6, 80)], [np.linspace(0, 1, 300)], [[0, 0.001, 1], range(5), range(4)]):
        assert near_copies(factorial(*levels).T) is None


@pytest.mark.parametrize(("name", "groups"), [("near_replicates", 80), ("two_lines", 10), ("clean40", 40)])
def test_tables_that_are_easy_to_get_wrong(faults, name, groups):
    assert len(set(dataset_of(read_table(faults / f"{name}.csv")).groups)) == groups


@pytest.mark.parametrize("lines", [2, 5])
@pytest.mark.parametrize("labelled", [True, False])
def test_interleaved_logs_are_found(lines, labelled):
    random = np.random.default_rng(lines)
    line = random.integers(lines, size=400) if labelled else np.arange(400) % lines
    a, b, y = random.normal(size=(3, lines, 400)).cumsum(axis=2)[:, line, np.arange(400)]
    label = {"machine": [f"M{each}" for each in line]} if labelled else {}
    assert IN_BLOCKS in dataset(**label, a=a, b=b, out=y).grouping


def test_one_slow_input_among_quick_ones_makes_a_log():
    random = np.random.default_rng(0)
    slow, y = random.normal(size=(2, 300)).cumsum(axis=1)
    assert is_log(np.column_stack([slow, random.random((300, 3))]), y, [], dated=False)


def test_a_sorted_sweep_is_no_log_but_curves():
    random = np.random.default_rng(0)
    sweep, c = factorial(range(25), np.geomspace(200, 20_000, 15))
    kept = random.random(375) < 0.8
    a, b = random.random((2, 25))[:, sweep.astype(int)]
    found = dataset(a=a[kept], b=b[kept], c=c[kept], out=(np.sin(np.log(c) * a) + b)[kept])
    assert len(set(found.groups)) == 25


def test_the_airfoil_table_is_a_sweep(shared):
    assert len(set(dataset_of(read_table(shared / "public/regression/airfoil_noise.csv")).groups)) == 106


def test_centre_runs_stand_alone_unless_they_are_copies():
    a, b, c = np.hstack([factorial([0, 2], [0, 2], [0, 2]), np.ones((3, 4))])
    found = dataset(a=a, b=b, c=c, out=[*range(8), 9, 9, 9.5, 10])
    assert found.groups.tolist() == [*range(8), 8, 8, 9, 10] and found.grouping == CENTRE_RUNS


def test_the_run_order_is_read_from_its_column():
    random = np.random.default_rng(0)
    order, (a, y) = random.permutation(20) + 1, random.random((2, 20))
    table = table_of(Std_order=np.arange(20) + 1, Run_order=order, a=a, out=y)
    assert run_times(table, guess_choices(table, ["out"], ["a"])).tolist() == order.tolist()
    table = table_of(a=a, out=y, other=np.sort(y**2))
    assert np.isnan(run_times(table, guess_choices(table, ["out", "other"], ["a"]))).all()
