"""What `predict` and `fit` say of runs that were measured after a model was fitted."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from core.errors import InputError
from core.prediction.watch import Watch
from core.study.file import open_study
from core.study.study import Study
from core.tables.table import Table


def watch_data(watch: Watch) -> dict[str, Any]:
    """Rows count from 1."""
    return {
        "name": watch.target.name,
        "state": watch.state,
        "verdict": watch.sentences,
        "rows": len(watch.rows),
        "missed": watch.missed.sum(),
        "far_outside": watch.outside.sum(),
        "mean_error": watch.errors.mean(),
        "rmse": watch.rmse,
        "shift": None if watch.since is None else watch.shift,
        "since_row": None if watch.since is None else watch.rows[watch.since] + 1,
        "flagged_row": None if watch.flagged is None else watch.rows[watch.flagged] + 1,
    }


def report_with_new_runs(study: Study, table: Table, path: Path) -> None:
    from app.report.document import write_report

    use = replace(study.modelling.use, new_runs=(table,))
    write_report(study.with_parts(modelling=replace(study.modelling, use=use)), path)


def with_models_to_replace(study: Study, path: Path) -> Study:
    """A fit that is to take the place of another first scores that one's models on the rows that are new."""
    try:
        old = open_study(path).experiments.get(study.in_view) if path.is_file() else None
    except InputError:
        return study
    results = old.modelling.results if old else {}
    # Only to be replaced: they must not pass for current, or count as looks at the test runs.
    stale = {name: replace(each, made_from="", test_rows=each.test_rows[:0]) for name, each in results.items()}
    return study.with_parts(modelling=replace(study.modelling, results=stale))
