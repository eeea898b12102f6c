"""Factors wherever they stand. The tables are made up, so which columns were set is known."""

import itertools

import numpy as np
import pytest

from core.tables.making import make_table
from core.tables.roles.guessing import guess_choices
from tests.core.tables.support import hypercube, noisy

pytestmark = pytest.mark.parametrize("seed", range(4))


def one_at_a_time(random):
    steps = [np.sort(random.choice([0, 1, 2, 3, 4, 6, 7, 9, 12], count, replace=False)) for count in (6, 4, 5, 7)]
    return np.array(
        [[value if at == moved else 5 for at in range(4)] for moved in range(4) for value in steps[moved]]
    ).T


def orthogonal(_):
    return np.array([[a, b, (a + b) % 3, (a + 2 * b) % 3] for a in range(3) for b in range(3)]).T


def results_of(random, x):
    standard = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    return [noisy(random, weights @ standard, 0.1).round(2) for weights in ([1, 1, -1, 1], [1, -1, 0.8, 0.7])]


def table_of(x, y, order):
    columns = dict(zip("abcdpq", [*np.asarray(x, float), *y], strict=True))
    return make_table("", {header: columns[header] for header in order})


@pytest.mark.parametrize("order", ["abcdpq", "pqabcd", "apqbcd", "abcpqd"])
@pytest.mark.parametrize("design", [one_at_a_time, orthogonal, lambda random: hypercube(random, 30, 4)])
def test_the_results_may_stand_anywhere(design, order, seed):
    random = np.random.default_rng(seed)
    x = design(random)
    assert guess_choices(table_of(x, results_of(random, x), order), ["p"]).inputs == tuple("abcd")


def test_one_factor_at_a_time_needs_no_answers(seed):
    random = np.random.default_rng(seed)
    x = one_at_a_time(random)
    choices = guess_choices(table_of(x, results_of(random, x), "pqabcd"))
    assert (choices.inputs, choices.targets, choices.doubts) == (tuple("abcd"), tuple("pq"), ())


def test_a_short_hypercube_keeps_inputs_that_follow_each_other_by_chance(seed):
    random = np.random.default_rng(seed)
    x = next(x for _ in range(999) if abs(np.corrcoef(x := hypercube(random, 14, 4))[3, 0]) > 0.7)
    assert guess_choices(table_of(x, results_of(random, x), "abcdp")).inputs == tuple("abcd")


def test_a_repeated_hypercube_keeps_every_input(seed):
    random = np.random.default_rng(seed)
    x = np.repeat(hypercube(random, 14, 4), 3, axis=1)
    y = [values.round(1) for values in results_of(random, x)]
    assert guess_choices(table_of(x, y, "abcdp")).inputs == tuple("abcd")


def test_a_second_measurement_is_no_factor_though_the_factors_explain_neither(seed):
    random = np.random.default_rng(seed)
    x, hidden = hypercube(random, 30, 4), random.normal(size=30)
    y = [noisy(random, hidden, 0.2) for _ in range(2)]
    assert guess_choices(table_of(x, y, "abcdpq"), ["p"]).inputs == tuple("abcd")


def test_a_throughput_that_was_set_is_an_input_and_a_pressure_that_was_measured_is_not(seed):
    random = np.random.default_rng(seed)
    x = random.lognormal(0, 0.4, (4, 150))
    headers = ["moisture", "throughput [t/h]", "fill", "angle", "fines", "wall pressure [bar]"]
    table = make_table("", dict(zip(headers, [*x, *results_of(random, x)], strict=True)))
    assert guess_choices(table, ["fines"]).inputs == tuple(headers[:4])


@pytest.mark.parametrize("header", ["Wiederholung", "重复", "Repetition no.", "PtType"])
def test_a_repeat_number_is_no_input(header, seed):
    a, b, repeat = np.array(list(itertools.product((20, 40, 80), (1, 2, 5), (1, 2, 3))), float).T
    table = make_table("", {"a": a, "b": b, header: repeat, "p": noisy(np.random.default_rng(seed), a * b, 0.1)})
    assert guess_choices(table).inputs == ("a", "b")


def test_how_a_run_ended_is_no_input(seed):
    random = np.random.default_rng(seed)
    a, b = hypercube(random, 40, 2)
    converged = (random.random(40) > 0.2) * 1.0
    table = make_table("", {"a": a, "b": b, "converged": converged, "p": noisy(random, 9 + a + b, 0.1) * converged})
    assert guess_choices(table, ["p"]).inputs == ("a", "b")


def test_a_flag_or_count_beside_a_complete_design_is_no_input(seed):
    random = np.random.default_rng(seed)
    a, b = np.array(list(itertools.product((10, 15, 20, 30, 40), (1, 2, 3, 4, 5))), float).T
    jammed, broken = (a / b < 6.1) * 1.0, random.poisson(a / 15) * 1.0
    flow = noisy(random, a - b, 0.05) * (1 - jammed)
    assert guess_choices(make_table("", {"a": a, "b": b, "jammed": jammed, "broken": broken, "p": flow})).inputs == (
        "a",
        "b",
    )
