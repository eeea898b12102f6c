import os
from pathlib import Path

import pytest
from hypothesis import settings

from core.workers.pool import Pool
from core.workers.worker import SINGLE_THREADED

os.environ.update(SINGLE_THREADED)
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared, which is not part of the project")
    return SHARED


@pytest.fixture(scope="session")
def faults():
    """Small tables of the kinds that are easy to get wrong."""
    return Path(__file__).parent / "data" / "tables"


@pytest.fixture(scope="session")
def pool():
    with Pool() as workers:
        yield workers
