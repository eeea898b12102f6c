"""A study's models, scored against runs that were measured after they were fitted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.prediction.known_error import HeldOut
from core.prediction.new_runs import FrozenModel, measured_runs, new_in_others, new_in_own_table
from core.prediction.watch import Watch, watch
from core.study.modelling import Evaluation, Modelling, TargetResult
from core.study.refits import EarlierModel, straddles
from core.tables.dataset import Dataset
from core.tables.table import Table

URGENCY = ("drift", "misses", "outside", "steady", "early")


@dataclass(frozen=True, eq=False)
class Checks:
    current: tuple[Watch, ...] = ()
    """Of the models in use, on other tables' rows. The most urgent comes first."""
    before_refit: tuple[Watch, ...] = ()
    """Of earlier models, on the rows that the study's own table has gained."""
    notes: tuple[str, ...] = ()
    """Why measured results were not scored."""


def frozen_model(result: TargetResult, evaluation: Evaluation) -> FrozenModel:
    benchmark, surrogate = result.benchmark, evaluation.final.surrogate
    places = np.concatenate([benchmark.train, benchmark.test])
    order, in_turn = np.argsort(places), np.argsort(benchmark.train)
    errors = result.train_values - benchmark.entry(surrogate.model).predicted.mean(axis=0)
    results = np.concatenate([result.train_values, result.test_values])
    x = surrogate.domain.x[order < len(errors)] if len(surrogate.domain.x) == len(places) else None
    return FrozenModel(surrogate, results[order], places[order], HeldOut(errors[in_turn], x))


def check_models(modelling: Modelling, tables: Sequence[Table]) -> Checks:
    """The current models on the measured rows of `tables`, which follow each other in time."""
    current, notes = [], []
    for result, evaluation in modelling.tested if tables else ():
        assert modelling.table
        frozen, name = frozen_model(result, evaluation), result.target.name
        own = measured_runs(frozen.surrogate, modelling.table, modelling.choices)
        usable = []
        for table in tables:
            try:
                if len(measured_runs(frozen.surrogate, table).y):
                    usable.append(table)
            except InputError as problem:
                notes.append(f"{name} was not checked for drift. {problem}")
        if found := watch(frozen, new_in_others(frozen, own, usable, bool(modelling.table.curves))):
            current.append(found)
        elif usable:
            notes.append(f"No measured value of {name} is new: the study's own table has them all.")
    earlier = [result.earlier.watch for result, _ in modelling.tested if result.earlier]
    return Checks(_by_urgency(current), _by_urgency(earlier), tuple(notes))


def _by_urgency(watches: list[Watch]) -> tuple[Watch, ...]:
    return tuple(sorted(watches, key=lambda each: URGENCY.index(each.state)))


def with_new_runs(earlier: tuple[Table, ...], table: Table) -> tuple[Table, ...]:
    """A file that is opened again, grown or corrected, takes its own place unless it holds other runs altogether."""

    def is_superseded(old: Table) -> bool:
        before, now = (set(zip(*(column.cells() for column in each.columns), strict=True)) for each in (old, table))
        return len(before & now) > len(before) / 2 and table.row_count >= old.row_count

    return (*(old for old in earlier if not is_superseded(old)), table)


def earlier_model(modelling: Modelling, dataset: Dataset) -> EarlierModel | None:
    """For a refit: the record of the model that it replaces, on the rows that are new to that model."""
    if not (old := modelling.results.get(dataset.target.header)):
        return None
    candidates = [(old.earlier.frozen, old.earlier.expected)] if old.earlier else []
    if old.evaluations:
        named = modelling.picked.get(dataset.target.header) or old.benchmark.recommended or ""
        last = old.evaluations.get(named) or list(old.evaluations.values())[-1]
        place = len(candidates) if old.earlier and old.earlier.is_still_needed else 0
        candidates.insert(place, (frozen_model(old, last), last.final.expected))
    assert modelling.table
    for frozen, expected in candidates:
        # The table may have lost a column that the model needs.
        with suppress(InputError):
            if found := watch(frozen, [new_in_own_table(frozen, modelling.table, modelling.choices)]):
                straddled = straddles(frozen, found, dataset)
                return EarlierModel(frozen=frozen, expected=expected, watch=found, straddled=straddled)
    return None
