from itertools import product

import numpy as np
import pytest

from core.tables.building import build_dataset
from core.tables.matching import input_matrix
from core.tables.outcomes import failed_rows
from core.tables.roles.guessing import guess_choices, with_kind, with_only_target
from tests.support import read_pasted


def table_of(header, rows):
    return read_pasted("\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def trial(levels, name="kind", copies=2):
    random = np.random.default_rng(0)
    runs = product(enumerate(levels), (10, 20, 30), range(copies))
    rows = [(level, speed, round(10 * n + speed / 10 + random.normal(0, 0.2), 2)) for (n, level), speed, _ in runs]
    return table_of(f"{name},speed,strength", rows)


def scattered(header, cells, rows=40):
    x = np.random.default_rng(1).uniform(10, 20, (rows, 3)).round(2)
    return table_of(header, [cells(n, *row) for n, row in enumerate(x)])


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize(
    ("levels", "asked"),
    [
        ("none 5 10", False),
        ("- 5 10", False),
        ("off 100 200", False),
        ("ambient 40 60", False),
        ("None 0.5", False),
        ("70:30 50:50 30:70", False),
        ("100:0 75:25 50:50", False),
        ("10:10 10:20 10:30", True),
        ("OK wet dry", True),
    ],
)
def test_every_level_of_a_factor_reaches_the_model(levels, asked, copies):
    table = trial(levels.split(), copies=copies)
    choices = guess_choices(table)
    data = build_dataset(table, choices, "strength")
    assert (choices.inputs, choices.doubts) == (("kind", "speed"), ("kind",) * asked)
    assert [data.inputs[0].categories[int(i)] for i in data.x[:, 0]] == np.repeat(levels.split(), 3 * copies).tolist()
    np.testing.assert_array_equal(input_matrix(table, data.inputs), data.x)


def test_the_users_word_on_the_kind_or_the_target_holds():
    table = trial(["none", 5, 10])
    choices = guess_choices(table)
    as_number = with_kind(table, choices, ["kind"], "number")
    assert as_number.kinds["kind"] == "number" and "'none' counts as missing" in as_number.reasons["kind"]
    assert with_only_target(table, choices, "kind").kinds["kind"] == "number"


def test_a_rare_dash_in_a_factor_and_many_in_a_rating_are_gaps():
    runs = list(product((5, 10), (10, 20, 30), range(4)))
    table = table_of(
        "dose,speed,marks", [(d if n else "-", s, s // 10 if k else "-") for n, (d, s, k) in enumerate(runs)]
    )
    choices = guess_choices(table)
    assert set(choices.kinds.values()) == {"number"} and choices.targets == ("marks",)


def test_dashes_in_a_recipe_are_absent_parts():
    parts = [row for row in product(range(0, 101, 25), repeat=3) if sum(row) == 100]
    rows = [(n + 1, *(p or "-" for p in row), row[0] * 0.31 + row[1] ** 0.5) for n, row in enumerate(parts)]
    table = table_of("run,a,b,c,density", rows)
    choices = guess_choices(table)
    assert build_dataset(table, choices, "density").x.tolist() == list(map(list, parts)) and not choices.doubts


@pytest.mark.parametrize("cell", ["none", "off", "ambient"])
def test_a_word_among_many_numbers_of_an_input_gets_a_question(cell):
    table = scattered("dose,speed,yield", lambda n, a, b, _: (a if n % 4 else cell, b, a * bool(n % 4) + b))
    choices = guess_choices(table)
    assert "dose" in choices.doubts and f"'{cell}' counts as missing" in choices.reasons["dose"]


def test_ratios_that_do_not_repeat_get_a_question_and_clock_times_none():
    table = scattered(
        "blend,start,speed,yield", lambda n, a, b, _: (f"{n + 30}:{70 - n}", f"9:{n + 10}", b, round(a + b, 2))
    )
    doubts = guess_choices(table).doubts
    assert "blend" in doubts and "start" not in doubts


@pytest.mark.parametrize(("bad", "asked"), [("jammed", False), ("NOK", False), ("wet", True)])
def test_a_few_other_words_beside_ok_are_left_out(bad, asked):
    table = scattered("gap,speed,check,yield", lambda n, a, b, _: (a, b, "OK" if n % 7 else bad, round(a + b, 2)))
    choices = guess_choices(table)
    assert (choices.roles["check"], "check" in choices.doubts) == ("ignored", asked)


@pytest.mark.parametrize(("word", "fails"), [("verstopft", True), ("(overflowed)", True), ("awaiting lab", False)])
def test_many_words_of_any_kind_leave_a_result_the_target(word, fails):
    table = scattered("gap,speed,feed,yield", lambda n, a, b, c: (a, b, c, word if n % 3 == 1 else round(a + b + c, 2)))
    choices = guess_choices(table)
    assert choices.targets == ("yield",) and len(build_dataset(table, choices, "yield").y) == 27
    assert failed_rows(table, choices).sum() == 13 * fails


@pytest.mark.parametrize(
    ("name", "labels", "asked"),
    [
        ("Replicate", (1, 2, 3), False),
        ("Rep no.", ("I", "II", "III"), False),
        ("Wdh", (1, 2), False),
        ("Charge", "ABC", True),
        ("Bag", (1, 2, 3), True),
        ("Drum no", (4711, 4720, 4733), True),
    ],
)
def test_a_copy_of_the_design_is_a_block(name, labels, asked):
    random = np.random.default_rng(2)
    runs = product(enumerate(labels), (600, 1200), (2, 6))
    rows = [(label, s, g, round(8 * n + s / 600 + g / 4 + random.normal(0, 0.1), 2)) for (n, label), s, g in runs]
    choices = guess_choices(table_of(f"{name},speed,gap,yield", rows))
    assert (choices.roles[name], choices.doubts) == ("block", (name,) * asked)


def test_numbers_of_centre_runs_are_no_block_and_a_mill_charge_is_a_setting():
    runs = [*product([1], (600, 1200), (2, 6), (1, 3)), *((n, 900, 4, 2) for n in (1, 2, 3, 4))]
    rows = [(*run, round(run[1] / 97 + run[2] + run[3] + n / 50, 2)) for n, run in enumerate(runs)]
    assert guess_choices(table_of("Rep,speed,gap,load,yield", rows)).roles["Rep"] == "ignored"
    assert guess_choices(trial((30, 35, 40), "Charge")).inputs == ("Charge", "speed")


@pytest.mark.parametrize(("result", "last"), [("AoR", "CPU time [s]"), ("Hardness [N]", "RH [%]")])
def test_a_column_named_like_a_result_is_the_target_before_the_last(result, last):
    table = scattered(f"a,b,{result},{last}", lambda _, a, b, c: (a, b, round(a + b * b / 20, 2), c))
    assert guess_choices(table).targets == (result,)
