"""Saving a command's work into a study that may hold other work. Only this file knows which parts a study has.

A command marks the part that it made with a digest of its content, so any change to that part voids the mark.
"""

import dataclasses
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from core.contacts.run import Run
from core.errors import InputError
from core.study.codec import fingerprint
from core.study.contacts import Contacts
from core.study.experiment import Experiment
from core.study.file import marks_of, open_study, save_study
from core.study.modelling import Modelling
from core.study.study import FIRST_NAME, OWN_PARTS, TABLE_PARTS, Study
from core.tables.table import Source, Table

Maker = Literal["fit", "refit", "rose", "forces", "estimator"]
"""`refit` is `fit` given a study, all of which it copies."""

Part = tuple[str, str]
"""A table's name, or "" for the study itself, and a field of it."""

WORK = {
    "planning": "a plan of runs",
    "modelling": "a table or models",
    "screening": "goals, an optimum or confirmation runs",
    "contacts": "work in its Force chains workspace",
    "report": "report options",
    "calibration": "a calibration",
}
BUILT_ON_MODELS = {"request", "optimum", "contests", "confirmations", "next_runs"}
TOLD_BY_TABLE = {"roles", "kinds", "settled", "reasons", "doubts"}
STAMPS = {"made_from", "estimator_fingerprint"}
"""They are worked out anew as a study opens, and differ from one release to the next."""


def of_runs(names: Iterable[str]) -> Study:
    """For `check_room`, before the runs are read."""
    return Study(contacts=Contacts(tuple(Run(name, ()) for name in names)))


def check_room(new: Study, path: Path, maker: Maker) -> None:
    """Refuses as `add_to_study` would. `new` needs only its table and choices, or its runs' names."""
    _merged(new, path, maker)


def add_to_study(new: Study, path: Path, maker: Maker) -> None:
    """The maker's part of `new` takes the place of an empty one, or of its own untouched one. All else is kept."""
    study, marks = _merged(new, path, maker)
    save_study(study, path, marks + [_mark(maker, _parts(new)[part]) for part in _parts_made(new, maker)])


def save_refitted(new: Study, path: Path) -> None:
    """Over the study that it came from. Models that were `fit`'s own and untouched still are."""
    old = open_study(path)
    marks, pairs = _kept(marks_of(path), old), zip(new.modellings, old.modellings, strict=True)
    save_study(new, path, marks + [_mark("fit", each) for each, before in pairs if _mark("fit", before) in marks])


def _merged(new: Study, path: Path, maker: Maker) -> tuple[Study, list[str]]:
    if not path.is_file() or not path.stat().st_size:
        return new, []
    try:
        old, marks = open_study(path), marks_of(path)
    except InputError as error:
        raise InputError(f"{path.name} is in the way, so choose another name. {error}") from error
    held, coming, made = _parts(old), _parts(new), _parts_made(new, maker)
    study = old
    for part in made:
        name, field = part
        if part in held and _content(held[part]) and _mark("", held[part]) != _mark("", coming[part]):
            if not _is_own(held[part], coming[part], maker, marks):
                raise _refusal(path, f"{WORK[field]} that this command did not make, or that was changed since", maker)
            if field == "modelling" and not _is_same_table(held[part].table, coming[part].table):
                raise _refusal(path, "the data and models of another table", maker)
            is_built_on = field == "modelling" and BUILT_ON_MODELS & _content(held[name, "screening"]).keys()
            if is_built_on and (name, "screening") not in made:
                raise _refusal(path, "goals, an optimum, next runs or confirmation runs that rest on its models", maker)
        if name:
            experiment = replace(study.experiments.get(name, Experiment()), **{field: coming[part]})
            study = replace(study.with_experiment(name, experiment), in_view=new.in_view)
        else:
            study = replace(study, **{field: coming[part]})
    return study, _kept(marks, old)


def _parts(study: Study) -> dict[Part, Any]:
    tables = {(name, field): getattr(each, field) for name, each in study.experiments.items() for field in TABLE_PARTS}
    return tables | {("", field): getattr(study, field) for field in OWN_PARTS}


def _parts_made(new: Study, maker: Maker) -> list[Part]:
    if maker == "refit":
        return [part for part, value in _parts(new).items() if _content(value)]
    return [(new.in_view, "modelling") if maker == "fit" else ("", "contacts")]


def _refusal(path: Path, what: str, maker: Maker) -> InputError:
    refit = (
        " To add this table beside its own, give --workspace NAME."
        f" To fit its own table again and keep the rest, run: fit {path.name} --out {path.name}"
    )
    remedy = f"Choose another name, or delete the file if it is not needed.{refit if maker == 'fit' else ''}"
    return InputError(f"{path.name} holds {what}, which would be lost. {remedy}")


def _is_own(old: Any, new: Any, maker: Maker, marks: list[str] | None) -> bool:
    makers: tuple[Maker, ...] = ("refit", "fit") if maker == "refit" else (maker,)
    if marks is not None:
        return any(_mark(each, old) in marks for each in makers)
    # Release 0.1.0 left no marks, so the part must hold nothing that the command would not make again.
    if isinstance(old, Modelling):
        return _is_bare_fit(old, new)
    return isinstance(old, Contacts) and _is_bare_contacts(old, new, maker)


def _is_bare_fit(old: Modelling, new: Modelling) -> bool:
    def chosen(modelling: Modelling) -> dict[str, Any]:
        own, choices = _content(modelling), _content(modelling.choices)
        found = {name: own[name] for name in own.keys() - {"table", "choices", "settings", "results"}}
        return found | {name: choices[name] for name in choices.keys() - TOLD_BY_TABLE}

    from_files = old.table is not None and not old.table.added_rows and len(old.files) == len(old.sources)
    return from_files and all(chosen(new).get(name) == value for name, value in chosen(old).items())


def _is_bare_contacts(old: Contacts, new: Contacts, maker: Maker) -> bool:
    held, choices = _content(old).keys(), old.estimation_choices
    if not {run.name for run in old.runs} <= {run.name for run in new.runs}:
        return False
    if maker == "forces":
        as_recorded = choices.test_key == choices.target_key != "" and len(old.estimation.trials) <= 1
        return as_recorded and held <= {"runs", "estimation_choices", "estimation"}
    return held <= ({"estimation_choices"} if maker == "estimator" else {"runs", "rose"})


def _is_same_table(old: Table | None, new: Table | None) -> bool:
    """The same file, whatever it holds today, or one that begins with the same rows."""
    if old is None or new is None:
        return old is None
    before, now = old.sources[0], new.sources[0]
    if before.sha256 == now.sha256 or (before.path and Path(before.path).resolve() == Path(now.path).resolve()):
        return True
    # Two tests at the same settings differ only in their curves.
    curves = {curve.header: curve.y for curve in new.curves}
    if not all(np.array_equal(curves.get(c.header, c.y[:0])[: len(c.y)], c.y) for c in old.curves):
        return False
    return all(
        column.header in new.headers and new.column(column.header).cells()[: old.row_count] == column.cells()
        for column in old.columns
    )


def _mark(maker: str, part: Any) -> str:
    return f"{maker} {fingerprint(_content(part))}"


def _kept(marks: list[str] | None, study: Study) -> list[str]:
    """Those that hold of the study as it is."""
    if marks is None:
        first = study.experiments.get(FIRST_NAME, Experiment()).modelling
        return [_mark("fit", first)] * _is_bare_fit(first, Modelling())
    digests = {fingerprint(_content(part)) for part in _parts(study).values()}
    return [mark for mark in marks or () if mark.rpartition(" ")[2] in digests]


def _content(value: Any) -> Any:
    """A dataclass as a dict of the fields that are not at their defaults, so a field added later changes nothing.

    Unlike a fingerprint, it has the fields that results do not depend on. It lacks a table's path, which may move.
    """
    if isinstance(value, np.ndarray):
        return fingerprint(value)
    if isinstance(value, tuple | list):
        return [_content(item) for item in value]
    if isinstance(value, dict):
        return {key: _content(item) for key, item in value.items()}
    if not dataclasses.is_dataclass(value):
        return value
    value = replace(value, path="") if isinstance(value, Source) else value
    found = {}
    for field in (field for field in dataclasses.fields(value) if field.name not in STAMPS):
        default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        content = _content(getattr(value, field.name))
        if default is dataclasses.MISSING or fingerprint(content) != fingerprint(_content(default)):
            found[field.name] = content
    return found
