"""Roles in records that show no plan. The tables are made up, so which columns are results is known."""

import numpy as np
import pytest

from core.tables.cleaning.findings import role_questions, unconfirmed_inputs
from core.tables.derived import add_derived
from core.tables.making import make_table
from core.tables.roles.guessing import guess_again, guess_choices, settle, with_role
from core.tables.roles.vocabulary import sounds_like
from tests.core.tables.support import hypercube, noisy

SEEDS = pytest.mark.parametrize("seed", range(3))


def standard(x):
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


def correlated(random, count, rows):
    return standard(random.normal(size=(count, rows)) + random.uniform(0.5, 1.5, (count, 1)) * random.normal(size=rows))


def results_of(random, inputs, count, share=0.3):
    weights = random.uniform(0.5, 1.5, (count, len(inputs))) * random.choice([-1, 1], (count, len(inputs)))
    return np.array([noisy(random, values, share) for values in weights @ standard(inputs)])


def batches(random, rows=300):
    """Two materials with three properties a lot, two settings, and five results that are rounded."""
    lots = [correlated(random, 3, count).round(2)[:, np.arange(rows) * count // rows] for count in (45, 13)]
    inputs = np.vstack([*lots, random.lognormal(0, 0.3, (2, rows)).round(3)])
    return inputs, results_of(random, inputs, 5, 0.5).round(1)


def named(inputs, results):
    """In words that say nothing."""
    return {f"ა{chr(0x10D1 + n)}": x for n, x in enumerate(inputs)}, {
        f"ბ{chr(0x10D1 + n)}": y for n, y in enumerate(results)
    }


def assert_told_apart(inputs, results, order=None):
    columns = inputs | results
    table = make_table("records", {header: columns[header] for header in order or columns})
    for target in results:
        assert set(guess_choices(table, [target]).inputs) == set(inputs), target


@SEEDS
@pytest.mark.parametrize("layout", ["results last", "results first", "rows shuffled"])
def test_results_scatter_between_batches_of_the_same_lots(layout, seed):
    random = np.random.default_rng(seed)
    rows = random.permutation(300) if layout == "rows shuffled" else slice(None)
    inputs, results = named(*(part[:, rows] for part in batches(random)))
    assert_told_apart(inputs, results, [*results, *inputs] if layout == "results first" else None)


@SEEDS
def test_in_any_order_no_wrong_role_goes_unasked(seed):
    random = np.random.default_rng(seed)
    inputs, results = named(*batches(random))
    table = make_table("", {h: (inputs | results)[h] for h in random.permutation([*inputs, *results]).tolist()})
    for target in results:
        choices = guess_choices(table, [target])
        assert set(list(inputs)[:6]) <= set(choices.inputs)
        assert set(choices.inputs) ^ set(inputs) <= set(choices.doubts)


@SEEDS
@pytest.mark.parametrize("kind", ["correlated", "drifting"])
def test_results_follow_the_inputs_more_closely_than_those_follow_each_other(kind, seed):
    random = np.random.default_rng(seed)
    x = correlated(random, 6, 400) if kind == "correlated" else random.normal(size=(6, 400)).cumsum(axis=1)
    assert_told_apart(*named(x, results_of(random, x, 3, 0.2 if kind == "correlated" else 0.02)))


@SEEDS
@pytest.mark.parametrize("kind", ["correlated", "slow and rounded", "coarse", "lots"])
def test_with_one_result_every_input_stays(kind, seed):
    random = np.random.default_rng(seed)
    x = {
        "correlated": correlated(random, 8, 300),
        "slow and rounded": (
            random.normal(size=(6, 600)).cumsum(axis=1) * [[0.1], [0.1], [0.2], [1], [5], [5]]
        ).round(),
        "coarse": np.vstack([correlated(random, 3, 300).round(), correlated(random, 3, 300)]),
        "lots": batches(random)[0],
    }[kind]
    assert_told_apart(*named(x, results_of(random, x, 1)))


@pytest.mark.parametrize(
    "headers",
    [
        "feed moisture;ore hardness;mill speed;binder;Yield [%];friability;outlet moisture",
        "Aufgabefeuchte;Rohdichte;Drehzahl;Binder;Ausbeute [%];Tablettenhärte;Abrieb",
        "humidité entrée;liant;vitesse;pression;rendement;dureté;désagrégation",
        "humedad inicial;ligante;velocidad;presión;rendimiento;dureza;pérdidas",
        "Исходная влажность;Твёрдость руды;Скорость;Связующее;Выход, %;Прочность;Истираемость",
        "进料水分;原矿硬度;转速;粘合剂;收率;片剂硬度;崩解时间",
        "a;b;c;d;weight min;weight max;size SD",
    ],
)
def test_names_tell_where_the_numbers_cannot(headers):
    random = np.random.default_rng(0)
    columns = list(zip(headers.split(";"), random.lognormal(size=(7, 30)), strict=True))
    inputs, results = dict(columns[:4]), dict(columns[4:])
    for order in (None, [*results, *inputs]):
        assert_told_apart(inputs, results, order)


@pytest.mark.parametrize(
    ("name", "unit", "sound"),
    [
        ("Flow", "s/50 g", "result"),
        ("Flow", "t/h", "setting"),
        ("yield stress", "Pa", "setting"),
        ("pressure drop", "bar", "result"),
        ("outlet temperature", "", ""),
        ("Fördermenge", "", ""),
        ("Übergang", "rpm", "setting"),
        ("coefficient", "", ""),
        ("impurity2", "", "result"),
    ],
)
def test_what_a_name_sounds_like(name, unit, sound):
    assert sounds_like(name, unit) == sound


@SEEDS
def test_a_plan_outweighs_names(seed):
    random = np.random.default_rng(seed)
    x = hypercube(random, 50, 3)
    inputs = dict(zip(("hardness", "tensile strength", "max size"), x, strict=True))
    assert_told_apart(inputs, dict(zip(("speed", "temperature"), results_of(random, x, 2, 0.1), strict=True)))


def test_more_results_than_inputs():
    random = np.random.default_rng(0)
    x = correlated(random, 4, 400)
    inputs, results = named(x, results_of(random, x, 6, 0.2))
    choices = guess_choices(make_table("", inputs | results), [next(iter(results))])
    assert set(list(inputs)[:3]) <= set(choices.inputs) <= set(inputs) <= {*choices.inputs, *choices.doubts}


def test_a_column_between_results_is_asked_about():
    x = np.random.default_rng(0).lognormal(size=(7, 200))
    table = make_table("", dict(zip(("a", "b", "c", "yield", "f", "hardness", "g"), x, strict=True)))
    choices = guess_choices(table, ["g"])
    assert "f" in choices.doubts and choices.roles["yield"] == choices.roles["hardness"] == "ignored"


def test_every_input_without_a_mark_is_asked_about_until_the_user_answers():
    x = np.random.default_rng(0).lognormal(size=(5, 30))
    table = make_table("", dict(zip(("a", "b", "speed", "yield", "c"), x, strict=True)))
    choices = guess_choices(table, ["c"])
    assert [question.partition("?")[0] for question in role_questions(choices)] == [
        "Are 'a' and 'b' known before a run",
        "Is it right to leave out 'yield'",
    ]
    assert "'a' and 'b'" in unconfirmed_inputs(choices)
    assert with_role(table, choices, ["yield"], "input").inputs == ("a", "b", "speed", "yield")
    for answered in (settle(choices, choices.roles), guess_choices(table, ["c"], ["a", "b"])):
        assert not role_questions(answered) and not unconfirmed_inputs(answered)


def test_a_formula_of_another_result_is_left_out_and_one_of_ignored_inputs_is_not():
    x = np.random.default_rng(0).lognormal(size=(5, 30))
    table = make_table("", dict(zip(("a", "b", "c", "hardness", "d"), x, strict=True)))
    choices = with_role(table, guess_choices(table, ["d"]), ["a", "b"], "ignored")
    for header, formula in (("ratio", "a / b"), ("leak", "hardness / c")):
        choices = guess_again(table, add_derived(table, choices, header, formula))
    assert choices.inputs == ("c", "ratio")
