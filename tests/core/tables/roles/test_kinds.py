"""Tables whose roles are easy to get wrong, and others of the same kinds."""

import numpy as np
import pytest

from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from tests.benchmarks.roles import invented
from tests.core.tables.support import factorial, hypercube, noisy, table_of

SCREEN = ["speed", "amplitude", "angle"]
HEAP = ["mu", "mur", "e", "ced"]
# File, one of its results, the inputs, and whether a question may be asked.
TABLES = [
    ("leak_speed", "capacity", SCREEN, True),
    ("leak_work", "capacity", SCREEN, True),
    ("force_after_target", "Ra", ["wear", "ap", "f"], False),
    ("passes", "capacity", ["passes", *SCREEN], True),
    ("mmss", "capacity", ["mixing time", *SCREEN], True),
    ("ranks", "score", ["A", "B", "C"], False),
    ("soil_classes", "phi_DEM", ["soil", "moisture", "contact model", "friction", "restitution"], True),
    ("sparse_additives", "angle", ["speed", "friction", *(f"additive {n}" for n in range(5, -1, -1))], False),
    ("point_type", "Ra", ["speed", "feed", "depth"], False),
    ("run_number_repeats", "Ra", ["speed", "feed", "depth", "tool"], False),
    ("screen22", "efficiency", ["amplitude", "frequency", "feed rate", "deck angle", "mesh"], False),
    ("blocks", "mixing time", ["blade"], False),
    ("mixture", "packing fraction", ["fine", "medium", "coarse"], False),
    ("blend", "hardness", ["MCC", "lactose", "starch", "force"], False),
    ("heap_jammed", "rho", HEAP, False),
    *((name, "capacity", SCREEN, False) for name in ("failed_corner", "failed_status", "typo_input", "typo_target")),
]


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(("name", "result", "inputs", "may_ask"), TABLES)
def test_tables_that_are_easy_to_get_wrong(faults, name, result, inputs, may_ask, named):
    table = read_table(faults / f"{name}.csv")
    choices = guess_choices(table, [result] if named else [])
    assert [table.column(header).name for header in choices.inputs] == inputs
    assert result in [table.column(header).name for header in choices.targets]
    assert may_ask or not choices.doubts
    assert choices.having("block") == {"screen22": ("Day",), "blocks": ("Block",)}.get(name, ())


def trial(**more):
    a, b, c = factorial([1, 2, 4], [10, 20, 30], [0.1, 0.9])
    return table_of(**more, a=a, b=b, c=c, out=noisy(np.random.default_rng(0), a + b * c))


@pytest.mark.parametrize(
    ("header", "cells", "role", "asked"),
    [
        ("Whole_plot", [1, 2, 3, 4, 5, 6], "block", False),
        ("Test_day", ["Mon", "Tue", "Wed"], "block", False),
        ("Operator", ["Ann", "Bo"], "block", True),
        ("Powder_lot", [4711, 4730, 4802], "block", True),
        ("Day", [7, 14, 28], "input", False),
        ("Space_Type", ["Vertex", "Edge"], "ignored", False),
        ("outcome", ["ok", "ok", "jammed"], "ignored", False),
    ],
)
def test_labels_in_a_designed_trial(header, cells, role, asked):
    table = trial(**{header: np.random.default_rng(1).permutation(np.resize(cells, 18)).tolist()})
    choices = guess_choices(table)
    assert (choices.roles[table.headers[0]], bool(choices.doubts), choices.targets) == (role, asked, ("out",))


@pytest.mark.parametrize(("header", "role"), [("Lauf", "ignored"), ("blades", "input")])
def test_a_count_from_one_is_asked_about_and_is_an_input_if_it_acts(header, role):
    random = np.random.default_rng(0)
    (a, b), count = hypercube(random, 20, 2), np.arange(20) + 1
    out = noisy(random, a + b + (role == "input") * count / 15)
    choices = guess_choices(table_of(**{header: count}, a=a, b=b, out=out))
    assert (choices.roles[header], choices.doubts) == (role, (header,))


@pytest.mark.parametrize("mark", ["jammed", "did not converge", -1, -999, 0])
@pytest.mark.parametrize("seed", range(4))
def test_failed_runs_change_no_role(mark, seed):
    random = np.random.default_rng(seed)
    a, b, c = hypercube(random, 30, 3)
    results = {"p": noisy(random, 5 + a + b - c), "q": noisy(random, 5 + a * b + c)}
    failed = random.permutation(30) < 9
    marked = {h: [mark if bad else value for bad, value in zip(failed, y, strict=True)] for h, y in results.items()}
    choices = guess_choices(table_of(a=a, b=b, c=c, **marked))
    assert (choices.inputs, choices.targets) == (tuple("abc"), tuple("pq"))


def test_clean_designs_are_right_and_not_asked_about():
    cases = (invented.make(np.random.default_rng([0, n])) for n in range(300))
    for case in (case for case in cases if case.clean):
        choices, wrong = case.mark(named=False)
        assert not wrong and not choices.doubts, case.kind


@pytest.mark.filterwarnings("error")
def test_any_small_table_gets_a_role_for_every_column():
    random = np.random.default_rng(0)
    for _ in range(300):
        rows = random.choice([1, 2, 3, 6, 14, 40])
        pool = [np.arange(rows) + 1, np.zeros(rows), np.full(rows, np.nan), random.normal(size=rows)]
        pool += [random.integers(0, 3, rows), random.choice(["p", "q"], rows), np.where(pool[3] > 1, pool[3], np.nan)]
        headers = random.choice(["a", "b", "c", "Run", "Day", "lot", "y", "x1", "a_sd"], random.integers(1, 7), False)
        table = table_of(**{str(header): pool[random.integers(len(pool))] for header in headers})
        first, last = table.headers[:1], table.headers[1:][-1:]
        for targets, inputs in (((), ()), (first, ()), ((), first), (last, first)):
            choices = guess_choices(table, targets, inputs)
            assert tuple(choices.roles) == table.headers
            assert set(targets) <= set(choices.targets) and set(inputs) <= set(choices.inputs)


@pytest.mark.parametrize("done", [0, 2, 18])
def test_a_run_sheet_with_blocks_needs_no_answers(done):
    random = np.random.default_rng(0)
    a, b, _ = factorial([1, 2, 4], [10, 20, 30], [0.1, 0.9])
    runs = np.arange(18)
    p, q = np.where(runs < done, random.normal(size=(2, 18)), np.nan)
    sheet = {"Run": runs + 1, "Block": runs % 2 + 1, "Whole_plot": runs // 3 + 1, "a": a, "b": b}
    sheet["operator"] = np.where(runs % 4 < 2, "Ann", "Bo")
    choices = guess_choices(table_of(**sheet, Std_order=random.permutation(18) + 1, p=p, q=q))
    assert choices.having("block") == ("Block", "Whole plot") and not choices.doubts
    assert (choices.inputs, choices.targets) == (("a", "b", "operator"), ("p", "q"))


@pytest.mark.parametrize("step", [1, -1])
def test_results_without_noise_are_no_factors(step):
    a, b, c, d = factorial(*[[1, 2]] * 4)
    columns = {"a": a, "b": b, "c": c, "d": d, "p": a * b**2, "q": a + 2.5 * c + 7 * d}
    choices = guess_choices(table_of(**dict(list(columns.items())[::step])))
    assert (set(choices.inputs), set(choices.targets), choices.doubts) == (set("abcd"), set("pq"), ())
