import numpy as np

from core.tables.roles.marks import Sample, find_recipe
from tests.core.tables.support import table_of


def recipe_of(**columns):
    samples = [Sample(column, False, column.numbers) for column in table_of(**columns).columns]
    return [part.header for part in find_recipe(samples)]


def test_rounding_adds_no_column_to_an_exact_sum():
    for seed in range(40):
        random = np.random.default_rng(seed)
        others = dict(zip("wxyz", random.uniform(1, 2, (4, 60)), strict=True))
        a, b, c = random.multinomial(100, [0.3, 0.3, 0.4], 60).T
        assert recipe_of(a=a, rest=100 - a, **others) == []
        assert recipe_of(a=a, b=b, c=c, **others) == ["a", "b", "c"]
