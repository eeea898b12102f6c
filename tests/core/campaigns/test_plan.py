import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import qmc

from core.campaigns.campaign import Campaign, Parameter
from core.campaigns.plan import identity, planned_runs
from core.campaigns.sheet import sheet_runs
from core.campaigns.spread import spread_points
from core.errors import InputError
from tests.support import read_pasted

KINDS = (
    Parameter(name="mu", low=0.1, high=0.9, unit="mm"),
    Parameter(name="ced", low=300.0, high=3e5, log=True),
    Parameter(name="n", low=1.0, high=12.0, whole=True, log=True),
    Parameter(name="mesh", values=("fine", "coarse", 3.0)),
    Parameter(name="seed", replicates=2),
    Parameter(name="e", value=0.4),
)


def campaign(*parameters):
    return Campaign(folder=".", command="x", parameters=parameters)


def test_a_plan_keeps_its_points_whatever_scipy_would_now_draw(tmp_path, monkeypatch):
    first, sobol = spread_points(4, 2, tmp_path), qmc.Sobol
    monkeypatch.setattr(qmc, "Sobol", lambda dimensions, rng: sobol(dimensions, rng=1))
    assert np.array_equal(spread_points(9, 2, tmp_path)[:4], first)
    assert not np.array_equal(spread_points(4, 2), first)


@pytest.mark.parametrize("count", [2, 8, 512])
def test_the_first_points_have_one_in_each_part_of_each_range(count):
    assert (np.arange(count) == np.sort((spread_points(600, 3)[:count] * count).astype(int), axis=0).T).all()


@settings(max_examples=20)
@given(st.sets(st.sampled_from(KINDS), min_size=1), st.integers(1, 40), st.integers(0, 40))
def test_a_longer_plan_only_adds_runs_and_repeats_none(parameters, count, more):
    chosen = campaign(*sorted(parameters, key=KINDS.index))
    short, long = planned_runs(chosen, count), planned_runs(chosen, count + more)
    assert long[: len(short)] == short
    assert len(set(map(identity, long))) == len(long)
    for p in chosen.factors:
        assert all(run[p.name] in p.values if p.values else p.low <= run[p.name] <= p.high for run in long)


def test_a_logarithmic_range_is_even_in_its_decades():
    counts = np.histogram([run["ced"] for run in planned_runs(campaign(KINDS[1]), 64)], [300, 3e3, 3e4, 3e5])[0]
    assert set(counts) <= {21, 22}


def test_a_small_grid_is_run_whole_and_once():
    runs = planned_runs(campaign(*KINDS[2:4]), 100)
    assert sorted((r["n"], str(r["mesh"])) for r in runs) == [
        (n, m) for n in range(1, 13) for m in ("3.0", "coarse", "fine")
    ]


def test_replicates_share_a_setting_and_each_has_a_large_prime():
    runs = planned_runs(campaign(KINDS[0], KINDS[4]), 40)
    assert [run["mu"] for run in runs[::2]] == [run["mu"] for run in runs[1::2]]
    seeds = {int(run["seed"]) for run in runs}
    assert len(seeds) == 40
    assert all(10_000 < n < 9e8 and all(n % d for d in range(2, math.isqrt(n) + 1)) for n in seeds)


def test_a_sheet_is_matched_by_name_in_any_notation():
    table = read_pasted("Run;Mesh;MU [mm];e;angle\n1;Fine;0,25;0,4;\n2;3;0,5;0,4;\n")
    expected = [{"mu": 0.25, "mesh": "fine"}, {"mu": 0.5, "mesh": 3}]
    assert sheet_runs(campaign(KINDS[0], *KINDS[3:]), table) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,n\n1,2\n2,3", "no column 'mu'"),
        ("mu,n\n1,2\n,3\n2,4", "row 2 of 'mu'"),
        ("mu,n\n1,2.5\n2,3", "whole number"),
        ("mu [m],n\n1,2\n2,3", "Convert"),
        ("mu,n,e\n1,2,0.4\n2,3,0.5", "holds 'e' at 0.4"),
    ],
)
def test_a_sheet_that_would_give_other_runs_than_it_says_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        sheet_runs(campaign(KINDS[0], KINDS[2], KINDS[5]), read_pasted(text))
