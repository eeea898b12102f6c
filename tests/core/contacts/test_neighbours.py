import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.contacts.frames import Cell
from core.contacts.neighbours import find_contacts
from core.errors import InputError


@given(st.integers(0, 1000), st.lists(st.booleans(), min_size=2, max_size=3), st.floats(-0.5, 0.5), st.floats(0, 0.02))
def test_the_search_agrees_with_trying_every_pair_and_image(seed, periodic, tilt, gap):
    random, dimensions = np.random.default_rng(seed), len(periodic)
    edges = np.eye(dimensions) + tilt * np.eye(dimensions, k=-1)
    centres, radii = random.random((60, dimensions)) @ edges + 3, 0.15 * 0.05 ** random.random(60)
    shifts = np.array(list(itertools.product(*([-1, 0, 1] if wraps else [0] for wraps in periodic)))) @ edges
    distances = np.linalg.norm(centres[:, None, None] - centres[None, :, None] + shifts, axis=3).min(axis=2)
    first, second = np.nonzero(np.triu(distances < radii + radii[:, None] + gap, 1))
    found = find_contacts(centres, radii, Cell(np.full(dimensions, 3.0), edges, np.array(periodic)), gap)
    assert (found.first.tolist(), found.second.tolist()) == (first.tolist(), second.tolist())
    np.testing.assert_allclose(found.lengths, distances[first, second])


def test_radii_in_the_wrong_unit_are_refused():
    with pytest.raises(InputError, match="same unit"):
        find_contacts(np.random.default_rng(0).random((5000, 3)), np.full(5000, 20.0))
