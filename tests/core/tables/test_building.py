import math
from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.tables.building import build_dataset
from core.tables.derived import add_derived, with_derived
from core.tables.formula import evaluate
from core.tables.making import make_table
from core.tables.matching import input_matrix
from core.tables.roles.guessing import guess_again, guess_choices, with_role
from tests.core.tables.support import dataset_of, factorial, hypercube, table_of
from tests.support import read_pasted

SEEDS = pytest.mark.parametrize("seed", range(4))


def drift(random, rows):
    return np.cumsum(random.normal(size=rows))


def group_count(table):
    return len(set(dataset_of(table, "out").groups))


def test_identical_inputs_share_a_group_even_with_gaps_and_float_noise():
    table = table_of(a=[0.3, 0.1 + 0.2, 1, 1, 0.0, -0.0, 2], b=[5, 5, None, None, 7, 7, 7], out=[1, 2, 3, 4, 5, 6, 9])
    dataset = build_dataset(table, guess_choices(table, ["out"], ["a", "b"]), "out")
    assert dataset.groups.tolist() == [0, 0, 1, 1, 2, 2, 3]


def test_a_group_column_joins_up_with_identical_inputs():
    table = table_of(day=["a", "a", "b", "b", "c", None, None], x=[1, 2, 2, 3, 4, 5, 6], out=[1, 4, 2, 8, 5, 7, 3])
    choices = with_role(table, guess_choices(table, ["out"], ["x"]), ["day"], "group")
    assert build_dataset(table, choices, "out").groups.tolist() == [0, 0, 0, 0, 1, 2, 3]


@SEEDS
def test_rows_that_share_a_measurement_stay_together_in_any_order(seed):
    random = np.random.default_rng(seed)
    shift = np.repeat(np.arange(9), 60)
    x = random.normal(size=(4, 9))[:, shift] + 0.05 * random.normal(size=(4, 540))
    y = random.normal(50, 5, 9).round(2)[shift]
    for order in (np.arange(540), random.permutation(540)):
        table = table_of(**dict(zip("abcd", x[:, order], strict=True)), out=y[order])
        assert len(set(zip(dataset_of(table, "out").groups, shift[order], strict=True))) == group_count(table) == 9


@SEEDS
def test_a_drifting_log_is_cut_into_blocks_of_time(seed):
    random = np.random.default_rng(seed)
    a, b, y = (drift(random, 500) for _ in range(3))
    assert dataset_of(table_of(a=a, b=b, out=y), "out").groups.tolist() == np.repeat(range(10), 50).tolist()
    order = random.permutation(500)
    when = (np.datetime64("2025-01-01T00:00") + order.astype("m8[m]")).astype(str)
    groups = dataset_of(table_of(when=when, a=a[order], b=b[order], out=y[order]), "out").groups
    assert len(set(zip(groups, order // 50, strict=True))) == 10


@SEEDS
def test_planned_runs_are_no_log(seed):
    random = np.random.default_rng(seed)
    a, b, c = factorial(range(6), range(6), range(6))
    when = (np.datetime64("2025-01-01T00:00") + np.arange(216).astype("m8[m]")).astype(str)
    assert group_count(table_of(Run=np.arange(216), when=when, a=a, b=b, c=c, out=np.round(a + b / 4))) == 216
    a, b = factorial(np.linspace(0, 1, 40), np.linspace(0, 1, 40))
    # These are 40 curves, and no ten blocks of time.
    assert group_count(table_of(a=a, b=b, out=np.round(a + b, 1))) == 40
    a, b, c = hypercube(random, 200, 3)
    for y in (np.round(3 * a + b), np.maximum(0, a - 0.8)):
        for order in (np.arange(200), np.argsort(y, kind="stable"), np.argsort(a)):
            assert group_count(table_of(a=a[order], b=b[order], c=c[order], out=y[order])) == 200


def test_the_user_decides_on_blocks():
    random = np.random.default_rng(0)
    for blocks, make, expected in ((False, drift, 200), (True, lambda random, rows: random.random(rows), 10)):
        table = table_of(a=make(random, 200), b=make(random, 200), out=make(random, 200))
        choices = replace(guess_choices(table, ["out"]), blocks=blocks)
        assert len(set(build_dataset(table, choices, "out").groups)) == expected


@pytest.mark.parametrize(
    ("header", "values", "limits"),
    [
        ("efficiency [%]", [50, 97], (0, 100)),
        ("moisture [%]", [50, 130], (0, math.inf)),
        ("mass change [%]", [1, 3], (-math.inf, math.inf)),
        ("packing_fraction", [0.4, 0.6], (0, 1)),
        ("time [s]", [4, 9], (0, math.inf)),
        ("angle of repose [deg]", [1, 35], (0, math.inf)),
        ("temperature [°C]", [4, 9], (-math.inf, math.inf)),
        ("mass [g]", [-1, 9], (-math.inf, math.inf)),
    ],
)
def test_physical_limits(header, values, limits):
    assert dataset_of(make_table("", {"x": [3, 7], header: values}), header).limits == limits


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,y\n1,2\n", "Only one row"),
        ("a,y\n1,2\n3,2\n", "constant"),
        ("a,y\n1,good\n3,bad\n", "holds text"),
        ("a,y\n1,\n3,\n", "no values yet"),
        ("a,y\n1,1\n1,2\n", "no input"),
        ("a;y\n1;0.5\n2;1.412.698\n3;0.7\n", "not numbers, such as '1.412.698' in row 2"),
    ],
)
def test_a_target_that_cannot_be_modelled(text, cause):
    with pytest.raises(InputError, match=cause):
        dataset_of(read_pasted(text), "y")


def test_too_many_inputs_are_refused():
    x = np.random.default_rng(0).normal(size=(202, 30))
    with pytest.raises(InputError, match="201 inputs"):
        dataset_of(make_table("", {f"v{n}": values for n, values in enumerate(x)}), "v201")


@pytest.fixture
def trials():
    a, b, c = factorial([1, 2, 3], [4, 5], [6, 7])
    return make_table("", {"L/S": a, "mass [g]": b, "mass flow": c, "out": a * b + c + np.sin(a * b * c)})


def derive(table, formula, choices=None):
    return guess_again(table, add_derived(table, choices or guess_choices(table, ["out"]), "new [g]", formula))


def test_formulae_use_the_names_of_columns(trials):
    a, b, c, _ = (column.numbers for column in trials.columns)
    for formula, expected in {
        "L/S / Mass": a / b,
        "=mass flow^2 - mass [g]": c**2 - b,
        '-"mass"² × ln(L/S) + max(mass; 4.5) * pi': -(b**2) * np.log(a) + np.maximum(b, 4.5) * np.pi,
        "1 / (L/S - 1)": np.where(a == 1, np.nan, 1 / np.maximum(a - 1, 1)),
    }.items():
        np.testing.assert_allclose(with_derived(trials, derive(trials, formula)).columns[-1].numbers, expected)


@pytest.mark.parametrize(
    "formula", ["", "2", "mass +", "2 mass", "mas", "mass.real", "open(mass)", "sqrt(mass, 2)", "mass/0"]
)
def test_a_bad_formula_gets_a_message(trials, formula):
    with pytest.raises(InputError):
        derive(trials, formula)


def test_a_derived_input_follows_its_sources_if_they_are_inputs(trials):
    choices = derive(trials, "mass flow / mass")
    dataset = build_dataset(trials, choices, "out")
    assert len(dataset.inputs) == 3
    np.testing.assert_allclose(evaluate(dataset.derived[0], dataset.x), dataset.x[:, 2] / dataset.x[:, 1])
    dataset = build_dataset(trials, with_role(trials, choices, ["mass [g]"], "ignored"), "out")
    assert (dataset.derived, dataset.inputs[-1].formula) == ((), "mass flow / mass")
    np.testing.assert_array_equal(input_matrix(trials, dataset.inputs), dataset.x)


def test_a_formula_of_the_target_is_a_leak(trials):
    choices = derive(trials, "out / mass")
    assert choices.roles["new [g]"] == "ignored"
    with pytest.raises(InputError, match="computed from the target"):
        build_dataset(trials, with_role(trials, choices, ["new [g]"], "input"), "out")
    assert "out" not in with_role(trials, choices, ["new [g]"], "target").inputs


def test_inputs_are_matched_by_name():
    table = read_pasted("size [µm],binder,out\n1,PVP,1\n2,Starch,3\n3,PVP,2\n1,Starch,5\n")
    inputs = dataset_of(table, "out").inputs
    np.testing.assert_array_equal(
        input_matrix(read_pasted("Binder,size (um)\nstarch,4\n,5\n"), inputs), [[4, 1], [5, np.nan]]
    )
    for text, cause in {
        "binder,x\nPVP,1": "no column 'size",
        "binder,size [mm]\nPVP,1": "is in mm",
        "binder,size\nHPC,1": "not seen 'HPC'",
        "binder,size\nPVP,1\nPVP,2\nPVP,big": "'big' in row 3",
    }.items():
        with pytest.raises(InputError, match=cause):
            input_matrix(read_pasted(text), inputs)


def together(groups, truth):
    return len(set(zip(groups, truth, strict=True))) == len(set(groups)) == len(set(truth))


@pytest.mark.parametrize("seed", range(3))
def test_replicates_whose_inputs_were_measured_stay_together(seed):
    random = np.random.default_rng(seed)
    setting = random.permutation(np.repeat(np.arange(20), 4))
    a, b, c = hypercube(random, 20, 3)[:, setting] + random.normal(0, 0.003, (3, 80))
    dataset = dataset_of(table_of(a=a, b=b, c=c, out=a + b * c + random.normal(0, 0.01, 80)), "out")
    assert together(dataset.groups, setting) and "nearly the same" in dataset.grouping


@pytest.mark.parametrize("rows", [20, 200, 1000])
def test_rows_that_are_close_by_chance_stand_alone(rows):
    random = np.random.default_rng(0)
    for a, b in (random.random((2, rows)), random.lognormal(0, 2, (2, rows))):
        assert dataset_of(table_of(a=a, b=b, out=np.log(a + b)), "out").groups.max() + 1 == rows


def test_a_run_sampled_at_several_times_stays_together():
    random = np.random.default_rng(0)
    run, age = np.repeat(np.arange(20), 4), np.tile([1, 2, 3, 4], 20)
    a, b = hypercube(random, 20, 2)[:, run]
    assert together(dataset_of(table_of(Run=run + 1, a=a, b=b, age=age, out=a + b * age), "out").groups, run)


@pytest.mark.parametrize("name", ["run", "batch"])
def test_a_label_that_repeats_every_setting_is_no_group(name):
    label, a, b = factorial(range(1, 7), [1, 2, 3], [1, 2, 3])
    y = a + b + np.random.default_rng(0).normal(0, 0.1, 54)
    assert together(dataset_of(table_of(**{name: label}, a=a, b=b, out=y), "out").groups, 10 * a + b)


def test_the_groups_of_one_table_follow_its_choices():
    random = np.random.default_rng(0)
    table = table_of(a=random.random(24), shelf=np.tile(list("ABCDEFGH"), 3), out=random.random(24))
    alone = with_role(table, guess_choices(table, ["out"], ["a"]), ["shelf"], "ignored")
    by_shelf = with_role(table, alone, ["shelf"], "group")
    assert [len(set(build_dataset(table, each, "out").groups)) for each in (alone, by_shelf, alone)] == [24, 8, 24]
