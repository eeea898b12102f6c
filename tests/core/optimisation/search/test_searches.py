import numpy as np
import pytest

from core.optimisation.search.automatic import minimise
from core.optimisation.search.pareto import beaten_by, pareto_front
from core.swarms import SWARMS, grey_wolf, scattered

HARTMANN_DEPTHS = np.array([1, 1.2, 3, 3.2])
HARTMANN_WIDTHS = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
HARTMANN_CENTRES = 1e-4 * np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]])


def hartmann(points):
    """Four minima, the lowest -3.86278."""
    return -np.exp(-(HARTMANN_WIDTHS * (points[:, None] - HARTMANN_CENTRES) ** 2).sum(axis=2)) @ HARTMANN_DEPTHS


@pytest.mark.parametrize("swarm", SWARMS.values())
def test_a_swarm_finds_an_off_centre_minimum_within_the_cube_at_its_stated_budget(swarm):
    seen, random = [], np.random.default_rng(0)

    def bowl(points):
        seen.append(points.copy())
        return ((points - [0.2, 0.9, 1.3]) ** 2).sum(axis=1)

    found = swarm(bowl, scattered(30, 3, random), 200, random)
    assert found.point == pytest.approx([0.2, 0.9, 1], abs=0.005)
    assert np.shape(seen) == (201, 30, 3) and np.min(seen) >= 0 and np.max(seen) <= 1
    assert len(found.curve) == 201 and (np.diff(found.curve) <= 0).all() and found.curve[-1] == found.cost


def test_a_grey_wolf_step_is_the_published_equation():
    pack, seen = np.array([[0.4], [0.45], [0.55], [0.7]]), []
    grey_wolf(lambda points: (seen.append(points), points[:, 0])[1], pack, 1, np.random.default_rng(5))
    r1, r2 = np.random.default_rng(5).random((2, 3, 4))
    for wolf, position in enumerate(pack[:, 0]):
        steps = [
            leader - (2 * 2 * r1[rank, wolf] - 2) * abs(2 * r2[rank, wolf] * leader - position)
            for rank, leader in enumerate([0.4, 0.45, 0.55])
        ]
        assert seen[1][wolf, 0] == pytest.approx(np.clip(sum(steps) / 3, 0, 1))


@pytest.mark.parametrize("seed", range(10))
def test_the_automatic_search_finds_the_lowest_of_several_minima_with_any_seed(seed):
    assert minimise(hartmann, np.empty((0, 3)), np.random.default_rng(seed)).cost == pytest.approx(-3.86278, abs=1e-4)


def test_the_automatic_search_copes_with_forty_dimensions():
    centre = np.linspace(-0.2, 1.2, 40)
    found = minimise(lambda points: ((points - centre) ** 2).sum(axis=1), np.empty((0, 40)), np.random.default_rng(0))
    assert found.point == pytest.approx(centre.clip(0, 1), abs=0.01)


def test_the_front_of_zdt1_is_the_known_curve():
    def zdt1(points):
        g = 1 + 9 * points[:, 1:].mean(axis=1)
        return np.column_stack([points[:, 0], g * (1 - np.sqrt(points[:, 0] / g))])

    _, front = pareto_front(zdt1, np.empty((0, 6)), np.random.default_rng(0))
    assert front[:, 1] == pytest.approx(1 - np.sqrt(front[:, 0]), abs=0.01)
    assert np.diff(front[:, 0], append=1) @ (1 - front[:, 1]) == pytest.approx(2 / 3, abs=0.007)


def test_a_front_of_three_objectives_lies_on_the_plane_and_reaches_its_corners():
    def plane(points):
        first, second = points[:, 0] * points[:, 1], points[:, 0] * (1 - points[:, 1])
        return np.column_stack([first, second, 1 - points[:, 0]]) + points[:, 2:]

    _, front = pareto_front(plane, np.empty((0, 3)), np.random.default_rng(0))
    assert len(front) == 100 and not beaten_by(front).any()
    assert front.sum(axis=1) == pytest.approx(1, abs=0.05) and (front.max(axis=0) > 0.9).all()
