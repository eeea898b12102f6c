import numpy as np
import pytest

from core.tables.mixtures import balanced, find_mixtures, find_relations
from tests.support import full_factorial


@pytest.mark.parametrize("seed", range(40))
def test_a_rounded_recipe_is_found_among_other_inputs(seed):
    random = np.random.default_rng(seed)
    rows, parts, total = random.integers(16, 80), random.integers(2, 6), random.choice([1, 100, 98.5])
    recipe = (total * random.dirichlet(np.full(parts, 2), rows)).round(3 if total == 1 else 1)
    if seed % 4 == 0:
        recipe[3, 0] += 0.09 * total
    order = random.permutation(parts + 3)
    (found,) = find_relations(np.column_stack([recipe, random.uniform(1, 50, (rows, 3))])[:, order])
    assert found.is_mixture and found.total == total and list(found.places) == np.flatnonzero(order < parts).tolist()


def test_a_small_part_and_a_second_recipe_count():
    random = np.random.default_rng(0)
    lubricant, filler, sand = random.uniform([0.5, 20, 0.1], [1.5, 60, 0.9], (30, 3)).T
    x = np.column_stack([lubricant, filler, 100 - lubricant - filler, sand, 1 - sand]).round(2)
    assert [(each.places, each.total) for each in find_mixtures(x)] == [((0, 1, 2), 100), ((3, 4), 1)]


def test_an_exact_relation_with_other_weights_is_kept_too():
    a, b, c = np.random.default_rng(0).uniform(1, 9, (3, 20)).round(1)
    x = np.column_stack([a, b, c, a + 2 * b])
    (found,) = find_relations(x)
    assert found.text("abcd") == "a + 2 × b − d = 0"
    moved = balanced(x + np.array([1, 0, 0, 0]), [found], [0], np.ptp(x, axis=0))
    assert found.gaps(moved) == pytest.approx(0) and moved[:, 0] == pytest.approx(a + 1)


@pytest.mark.parametrize("seed", range(30))
def test_free_or_merely_correlated_inputs_have_no_relation(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(900, 1000, (random.integers(8, 40), random.integers(2, 9)))
    x[:, 1] = 2000 - x[:, 0] + random.normal(0, 8, len(x))
    assert find_relations(x) == find_relations(full_factorial([1, 2], [10, 20, 30], [0, 5])) == []
