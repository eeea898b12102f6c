"""Saves the study that every later version must open: python -m tests.core.study.first_format

Run it only before the format is released. Afterwards, a change of format needs a migration and a fixture of its own.
"""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from app.self_test._sample import sample_study
from core.models.catalogue import CATALOGUE
from core.study.file import save_study
from core.study.modelling_steps import compare, evaluate, explain
from core.study.study import ReportOptions
from core.workers.pool import Pool

STUDY = Path(__file__).with_name("format-1.grainfit")
PREDICTIONS = STUDY.with_suffix(".json")
ROWS = np.array([[0.2, 1.5], [0.5, 3.0], [0.85, 4.9], [1.2, 0.5]])


def predictions(study):
    """For each model: the prediction and the ends of its interval, at each row."""
    evaluations = study.modelling.result("packing").evaluations
    return {name: np.array(each.final.surrogate.interval(ROWS)).tolist() for name, each in evaluations.items()}


def with_every_model(modelling, runner):
    table = replace(modelling.table, sources=tuple(replace(source, path="") for source in modelling.table.sources))
    settings = replace(modelling.settings, models=tuple(CATALOGUE))
    modelling = compare(replace(modelling, table=table, settings=settings), runner)
    for entry in modelling.results["packing"].benchmark.entries:
        modelling = evaluate(replace(modelling, picked={"packing": entry.model}), runner)
    return explain(replace(modelling, picked={}), runner)


def main():
    with Pool() as pool, tempfile.TemporaryDirectory() as folder:
        study = sample_study(pool.runner(), Path(folder))
        surrogate = with_every_model(study.modelling, pool.runner())
    screening = replace(study.screening, trials=replace(study.modelling, table=surrogate.table))
    study = study.with_parts(modelling=surrogate, screening=screening, report=ReportOptions("Format 1", paper="Letter"))
    save_study(study, STUDY)
    lines = (f"{json.dumps(name)}: {json.dumps(values)}" for name, values in predictions(study).items())
    PREDICTIONS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"{STUDY}: {STUDY.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main()
