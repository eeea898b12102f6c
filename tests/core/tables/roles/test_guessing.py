import numpy as np
import pytest

from core.tables.cleaning.findings import leak_warnings, side_by_side_replicates
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices, with_only_target, with_role
from resources import RESOURCES
from tests.core.tables.support import dataset_of, factorial, hypercube, noisy, roles_of, table_of

SEEDS = pytest.mark.parametrize("seed", range(5))


def responses(random, a, b, c):
    return {"first": noisy(random, a + b * c + 2 * b), "second": noisy(random, np.exp(a / a.max()) - c / c.max())}


def settings(random, plan):
    grid = factorial([1, 2, 4], [10, 20, 30], [0.1, 0.5, 0.9])
    if plan == "factorial":
        return grid
    if plan == "replicated":
        return np.repeat(factorial([1, 2], [1, 2], [1, 2]), 4, axis=1)
    if plan == "composite":
        return 5 + np.hstack([factorial(*[[-1, 1]] * 3), 1.68 * np.eye(3), -1.68 * np.eye(3), np.zeros((3, 5))])
    if plan == "factorial and hypercube":
        return np.hstack([grid, grid, grid, hypercube(random, 20, 3) * grid.max(axis=1, keepdims=True)])
    if plan == "duplicated":
        return np.tile(hypercube(random, 40, 3), 2)
    return hypercube(random, 40, 3) if plan == "hypercube" else random.random((3, 150))


@SEEDS
@pytest.mark.parametrize(
    "plan", ["factorial", "replicated", "composite", "factorial and hypercube", "hypercube", "duplicated", "random"]
)
def test_another_response_is_never_an_input(plan, seed):
    random = np.random.default_rng(seed)
    a, b, c = settings(random, plan)
    table = table_of(a=a, b=b, c=c, **responses(random, a, b, c))
    assert roles_of(table) == (("first", "second"), ("a", "b", "c"))
    for target in ("first", "second"):
        assert roles_of(table, targets=[target]) == ((target,), ("a", "b", "c"))


@pytest.mark.parametrize("name", ["packing/packing.csv", "screening/screening.csv", "screening/replicates.csv"])
def test_no_example_is_asked_about(name):
    assert not guess_choices(read_table(RESOURCES / "examples" / name)).doubts


def test_the_examples():
    targets, inputs = roles_of(read_table(RESOURCES / "examples" / "packing" / "packing.csv"))
    assert (targets, len(inputs)) == (("packing fraction",), 5)
    screening = read_table(RESOURCES / "examples" / "screening" / "screening.csv")
    assert roles_of(screening, targets=["efficiency"])[1] == screening.headers[:7]


@SEEDS
def test_responses_may_come_first_or_be_coarsely_rounded(seed):
    random = np.random.default_rng(seed)
    a, b, c = settings(random, "factorial")
    found = responses(random, a, b, c)
    assert roles_of(table_of(**found, a=a, b=b, c=c)) == (("first", "second"), ("a", "b", "c"))
    rating = np.round(noisy(random, a + b / 10))
    assert roles_of(table_of(a=a, b=b, c=c, rating=rating, **found), targets=["second"])[1] == ("a", "b", "c")


@SEEDS
def test_a_strong_correlation_drops_no_input(seed):
    random = np.random.default_rng(seed)
    a, b = random.random((2, 200))
    near_a = noisy(random, a, 0.05)
    for y in (noisy(random, a, 0.02), noisy(random, a + b), 2 * a + 3 * b, a * b):
        assert roles_of(table_of(a=a, b=b, near=near_a, out=y)) == (("out",), ("a", "b", "near"))
    a, b, c = random.normal(5, 1, (3, 200))
    assert roles_of(table_of(a=a, b=b, c=c, out=a + b + c))[1] == ("a", "b", "c")


@SEEDS
def test_skewed_inputs_and_a_shuffled_target_stay(seed):
    random = np.random.default_rng(seed)
    a, b, c = hypercube(random, 60, 3)
    for y in (noisy(random, a + b + c), random.normal(size=60)):
        table = table_of(a=a, b=b, c=c, d=random.gamma(2, size=60), out=y)
        assert roles_of(table, targets=["out"])[1] == ("a", "b", "c", "d")


@SEEDS
@pytest.mark.parametrize(
    "function", [lambda y: 1 - y, lambda y: (100 * y).round(1), lambda y: (1 - y) / y, np.log, lambda y: np.tanh(3 * y)]
)
def test_a_function_of_the_target_is_no_input(function, seed):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, 60))
    y = 0.6 + 0.02 * noisy(random, a + b)
    table = table_of(a=a, copy=function(y), b=b, out=y)
    assert roles_of(table, targets=["out"])[1] == ("a", "b")
    assert "'copy' may flatter" in leak_warnings(table, guess_choices(table, ["out"], ["a", "copy"]))[0]


def test_a_product_of_the_target_and_an_input_leaks():
    a, solid, noise = np.random.default_rng(0).normal(5, 0.5, (3, 200))
    table = table_of(a=a, solid=solid, bulk=solid * (a + noise) / 20, out=(a + noise) / 20)
    assert roles_of(table, targets=["out"])[1] == ("a", "solid")


def test_classes_of_the_target_and_sieve_fractions_leak():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 80))
    coarse, middle, fine, dust = (100 * random.dirichlet([4, 4, 4, 4], 80)).round(1).T
    verdict = np.where(dust > 30, "fail", "pass")
    table = table_of(a=a, b=b, coarse=coarse, middle=middle, fine=fine, dust=dust, verdict=verdict)
    assert roles_of(table, targets=["dust"])[1] == ("a", "b")


def test_a_verdict_in_words_is_a_response_too():
    random = np.random.default_rng(0)
    a, b, c = settings(random, "factorial")
    regime = np.where(noisy(random, a) > 3, "arching", "free")
    table = table_of(
        a=a, b=b, c=c, out=noisy(random, a + b + c), regime=regime, liner=np.resize(["steel", "rubber"], 27)
    )
    assert roles_of(table) == (("out",), ("a", "b", "c", "liner"))


def test_columns_that_are_not_inputs():
    random = np.random.default_rng(0)
    a, b, c = settings(random, "factorial")
    y = responses(random, a, b, c)["first"]
    idle = {"n": random.permutation(27) + 1, "Sample_ID": 1000 + 7 * np.arange(27), "same": np.ones(27)}
    idle |= {"when": [f"2025-03-{day + 1:02}" for day in range(27)], "file": [f"r{n}.lmp" for n in range(27)]}
    idle |= {"start": np.repeat(["Nov-24", "dec.24", "Jan 2025"], 9)}
    table = table_of(
        **idle, run_time=a, batch_size=b, Carr_index=10 * c, loss=y, loss_sd=random.random(27), notes=[None] * 27
    )
    assert roles_of(table) == (("loss",), ("run time", "batch size", "Carr index"))


@pytest.mark.parametrize("plan", ["factorial", "hypercube"])
@pytest.mark.parametrize("done", [0, 3, 15])
def test_a_run_sheet_filled_in_part(plan, done):
    random = np.random.default_rng(1)
    a, b, c = settings(random, plan)
    results = {name: np.where(np.arange(len(a)) < done, y, np.nan) for name, y in responses(random, a, b, c).items()}
    assert roles_of(table_of(Run=np.arange(len(a)) + 1, a=a, b=b, c=c, **results)) == (
        ("first", "second"),
        ("a", "b", "c"),
    )


def test_a_run_sheet_of_our_own_needs_no_guessing():
    table = table_of(Run=[1, 2, 3], seed=[1, 2, 3], y=["a", "b", "c"], Std_order=[3, 1, 2], u=[1, 5, 2], v=[2, 3, 9])
    assert roles_of(table) == (("u", "v"), ("seed", "y"))


def test_where_the_data_cannot_tell_there_is_a_doubt():
    random = np.random.default_rng(0)
    table = table_of(**dict(zip("abcde", random.normal(size=(5, 200)), strict=True)))
    choices = guess_choices(table)
    assert (choices.targets, choices.doubts) == (("e",), tuple("abcde"))
    changed = with_role(table, choices, ["d"], "target")
    assert (changed.targets, changed.roles["e"], changed.doubts) == (("d",), "ignored", tuple("abce"))
    assert with_role(table, changed, ["e"], "input").inputs == ("a", "b", "c", "e")
    assert with_only_target(table, changed, "e").inputs == ("a", "b", "c", "d")
    assert "e" in with_role(table, choices, ["a"], "ignored").doubts


def test_a_lot_is_the_group():
    random = np.random.default_rng(0)
    a, b, y = random.normal(size=(3, 30))
    assert guess_choices(table_of(Lot=[f"L{n // 3}" for n in range(30)], a=a, b=b, out=y)).having("group") == ("Lot",)


def test_lot_numbers_show_in_any_language_by_counting_up():
    a, b, y = np.random.default_rng(0).normal(size=(3, 100))
    for lots in (24_100 + np.arange(100) // 5, 1 + np.arange(100) // 7):
        assert guess_choices(table_of(Erä=lots, a=a, b=b, out=y)).having("group") == ("Erä",)
    assert "blades" in guess_choices(table_of(blades=1 + np.arange(100) // 5, a=a, b=b, out=y)).inputs


def test_replicates_side_by_side_are_noticed_but_factors_are_not():
    random = np.random.default_rng(0)
    a, b, c = settings(random, "factorial")
    table = table_of(x1=a, x2=b, x3=c, y1=noisy(random, a), y2=noisy(random, a))
    assert side_by_side_replicates(table, guess_choices(table)) == ("y1", "y2")


def joint_responses(random, a, b, c):
    a, b, c = ((values - values.mean()) / values.std() for values in (a, b, c))
    return {"first": noisy(random, a - b + c), "second": noisy(random, a - c + 0.3 * b**2)}


@SEEDS
@pytest.mark.parametrize("kind", ["independent", "measured set points", "blend", "recipe"])
@pytest.mark.parametrize("results_first", [False, True])
def test_results_show_by_following_several_inputs(kind, results_first, seed):
    random = np.random.default_rng(seed)
    a, b, c = {
        "independent": random.lognormal(0, 0.4, (3, 150)),
        "measured set points": random.permutation(factorial(*[[1, 2, 3, 4]] * 3), axis=1)
        + random.normal(0, 0.02, (3, 64)),
        "blend": random.dirichlet([2, 2, 2], 60).T.round(3),
        "recipe": random.dirichlet([3, 3, 3], 150).T * [[3100], [1000], [2650]],
    }[kind]
    found = joint_responses(random, a, b, c)
    table = table_of(**found, a=a, b=b, c=c) if results_first else table_of(a=a, b=b, c=c, **found)
    for target in found:
        assert roles_of(table, targets=[target])[1] == ("a", "b", "c")


@SEEDS
def test_a_hypercube_shows_wherever_its_columns_stand(seed):
    random = np.random.default_rng(seed)
    a, b, c = hypercube(random, 50, 3)
    found = joint_responses(random, a, b, c)
    assert roles_of(table_of(**found, a=a, b=b, c=c)) == (("first", "second"), ("a", "b", "c"))
    table = table_of(a=a, b=b, ratio=(1 + a) / (1 + b), c=c, **found)
    assert roles_of(table, targets=["second"])[1] == ("a", "b", "c")


@pytest.mark.parametrize("seed", range(12))
def test_a_hypercube_whose_failed_runs_were_deleted(seed):
    random = np.random.default_rng(seed)
    a, b, c, d = hypercube(random, 50, 4)[:, random.random(50) > 0.25]
    table = table_of(a=a, b=b, c=c, d=d, first=noisy(random, a + b - c), second=noisy(random, a - b + c + d))
    assert roles_of(table, targets=["second"])[1] == ("a", "b", "c", "d")


@pytest.mark.parametrize("steps", [np.linspace(0.05, 1, 20), np.geomspace(0.1, 10, 9).round(3)])
def test_a_sweep_of_one_factor(steps):
    table = table_of(a=steps, first=np.sqrt(steps), second=5 - np.log(steps))
    assert roles_of(table, targets=["second"])[1] == roles_of(table, targets=["first"])[1] == ("a",)


@SEEDS
def test_an_independent_input_may_follow_the_target(seed):
    random = np.random.default_rng(seed)
    a, b, c, d = random.normal(size=(4, 200))
    table = table_of(a=a, b=b, c=c, out=noisy(random, a + b + c + d), d=d)
    assert roles_of(table, targets=["out"])[1] == ("a", "b", "c", "d")


@pytest.mark.parametrize("seed", range(20))
def test_drifting_inputs_are_not_taken_for_results(seed):
    random = np.random.default_rng(seed)
    walks = random.normal(size=(6, 60)).cumsum(axis=1)
    table = table_of(**dict(zip("abcdef", walks, strict=True)), out=noisy(random, walks.sum(axis=0)))
    assert roles_of(table, targets=["out"])[1] == tuple("abcdef")


def test_serial_numbers_and_excels_day_numbers_are_no_inputs():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 60))
    y = noisy(random, a + b)
    for first in (88_000 + random.integers(1, 9, 60).cumsum(), 45_658 + np.arange(60) / 24):
        assert roles_of(table_of(Vorgang=first, a=a, b=b, out=y)) == (("out",), ("a", "b"))
    assert "particles" in roles_of(table_of(particles=random.integers(40_000, 50_000, 60), a=a, b=b, out=y))[1]


def test_a_log_with_day_numbers_is_tested_in_blocks():
    random = np.random.default_rng(0)
    a = random.normal(size=300).cumsum()
    dataset = dataset_of(table_of(Zeit=45_658 + np.arange(300) / 24, a=a, out=noisy(random, a)))
    assert dataset.groups.tolist() == (np.arange(300) // 30).tolist()


@pytest.mark.parametrize("count", [2, 7, 20])
def test_every_column_that_is_named_as_a_response_is_a_target(count):
    random = np.random.default_rng(count)
    a, b = random.uniform(1, 9, (2, 40))
    results = {f"response {n} [kPa]": n * a + b + random.normal(0, 0.3, 40) for n in range(count)}
    choices = guess_choices(table_of(a=a, b=b, **results))
    assert list(choices.targets) == list(results) and list(choices.inputs) == ["a", "b"]
