import numpy as np
import pytest

from core.tables.roles.guessing import guess_choices
from tests.core.tables.support import factorial, table_of


@pytest.mark.parametrize(("runs_a_day", "role"), [(4, "block"), (1, "ignored")])
def test_a_date_is_a_block_where_it_groups_the_runs_of_a_design(runs_a_day, role):
    speed, gap = np.tile(factorial([600, 1200], [2, 6]), 3)
    result = speed / 600 + gap / 4 + np.repeat([60, 68, 52], 4) + np.random.default_rng(0).normal(0, 0.1, 12)
    dates = [f"2026-03-{2 + run // runs_a_day:02}" for run in range(12)]
    choices = guess_choices(table_of(Date=dates, speed=speed, gap=gap, output=result))
    assert (choices.roles["Date"], choices.inputs, choices.targets) == (role, ("speed", "gap"), ("output",))
    assert "Date" not in choices.doubts
