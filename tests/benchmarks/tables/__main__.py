"""Reading a 100,000-row file, against pandas.read_csv told the right dialect. The target is at most twice its time."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables.reading.files import read_table

ROWS, REPEATS = 100_000, 7


def best_seconds(*functions):
    """Taking turns, so that a busy machine slows all alike."""
    times = np.empty((REPEATS, len(functions)))
    for repeat, index in np.ndindex(times.shape):
        start = time.perf_counter()
        functions[index]()
        times[repeat, index] = time.perf_counter() - start
    return times.min(axis=0)


def cases():
    random = np.random.default_rng(0)
    full = pd.DataFrame(random.normal(50, 10, (ROWS, 10)), columns=[f"size {n} [µm]" for n in range(10)])
    plain = full.round(4)
    failed = plain.mask(random.random(plain.shape) < 0.01)
    log = plain.assign(
        material=random.choice(["lactose", "starch", "MCC"], ROWS),
        when=pd.date_range("2025-01-01", periods=ROWS, freq="min").astype(str),
    )
    european = {"sep": ";", "decimal": ",", "encoding": "cp1252"}
    yield "Numbers with 4 decimals", plain, {}, {}
    yield "Numbers with 17 digits", full, {}, {}
    yield "Semicolons, decimal commas, cp1252", plain, european, european
    yield "Tabs, UTF-16", plain, *[{"sep": "\t", "encoding": "utf-16"}] * 2
    yield "Spaces", plain.set_axis(list("abcdefghij"), axis=1), {"sep": " "}, {"sep": r"\s+"}
    yield "1% of cells 'failed'", failed, {"na_rep": "failed"}, {"low_memory": False}
    yield "The same, and pandas is told the word", failed, {"na_rep": "failed"}, {"na_values": ["failed"]}
    yield "1% of cells empty", failed, {}, {}
    yield "With a category and a timestamp", log, {}, {}
    yield "With a text identifier", plain.assign(run=[f"run-{n:x}" for n in range(ROWS)]), {}, {}


def with_pandas(path, threads, options):
    with pd.option_context("mode.max_threads", threads):
        pd.read_csv(path, **options)


def refuse(path):
    try:
        read_table(path)
    except InputError:
        return
    raise AssertionError("the table was not refused")


def main():
    print("| 100,000 rows | Grainfit | Over pandas | Over pandas on one thread |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, frame, writing, reading in cases():
            frame.to_csv(path, index=False, **writing)
            peers = (partial(with_pandas, path, threads, reading) for threads in (None, 1))
            ours, usual, single = best_seconds(partial(read_table, path), *peers)
            print(f"| {name} | {1000 * ours:.0f} ms | {ours / usual:.1f} | {ours / single:.1f} |")
        path.write_text("a,b,c,d,e\n" + "1.25,2.5,3.75,4.125,5.5\n" * 2_000_000)
        print(f"\nRefusing 2,000,000 rows takes {best_seconds(lambda: refuse(path))[0]:.2f} s.")


if __name__ == "__main__":
    main()
