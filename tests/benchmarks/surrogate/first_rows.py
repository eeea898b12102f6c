"""How soon the leaderboard has rows, with the workers warm as they are in the window by then."""

import time

from core.study.modelling import Modelling
from core.study.modelling_steps import compare
from core.tables.reading.files import read_table
from core.tables.roles.guessing import guess_choices
from core.workers.pool import Pool
from tests.benchmarks.surrogate import tables

WARM_UP_SECONDS = 4


def first_rows(_):
    for name in ("repose", "packing", "grid"):
        train, _, target = tables.splits(name)[0]
        table = read_table(train)
        times = _times_with_rows(Modelling(table, guess_choices(table, targets=(target,))))
        print(f"{name}: first row after {times[0]:.3f} s of {times[-1]:.1f} s, 1/{times[-1] / times[0]:.0f}")


def _times_with_rows(modelling):
    times = []

    def note(progress):
        if progress.partial and any(result.benchmark.entries for result in progress.partial.results.values()):
            times.append(time.perf_counter() - start)

    with Pool() as pool:
        pool.warm_up()
        time.sleep(WARM_UP_SECONDS)
        start = time.perf_counter()
        compare(modelling, pool.runner(note))
    return times
