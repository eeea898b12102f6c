"""A study's results as a workbook, with live formulae for the models that have them."""

import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import xlsxwriter

from core.export.excel.predict_sheet import LIVE_ROWS, SHEET, add_predict_sheet, why_no_formulae
from core.export.excel.stand_ins import NONE_COMPARED, best_with_formulae
from core.models.surrogate import Surrogate
from core.prediction.columns import PredictedTable, column_names, predicted_columns
from core.study.modelling import Evaluation, Modelling, TargetResult
from core.tables.cleaning.findings import unconfirmed_inputs
from core.tables.derived import with_derived
from core.tables.writing import add_sheet
from core.version import VERSION

Results = list[tuple[TargetResult, Evaluation]]


def write_results(modelling: Modelling, file: BinaryIO) -> tuple[str, ...]:
    """Returns a sentence for each model that has no formulae."""
    results = modelling.tested
    live, notes = _sort_by_formulae(results)
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as workbook:
        summary = add_sheet(workbook, "Summary", ["Grainfit", VERSION], _summary(modelling, results, bool(live), notes))
        summary.set_column(0, 0, 28, workbook.add_format({"valign": "top", "text_wrap": True}))
        summary.set_column(1, 1, 110, workbook.add_format({"align": "left", "valign": "top", "text_wrap": True}))
        add_sheet(workbook, "Leaderboard", *_leaderboard(results)).set_column(0, 1, 26)
        add_sheet(workbook, "Runs", *_runs(modelling, results))
        if importance := list(_importance(results)):
            add_sheet(workbook, "Importance", ["Target", "Input", "Mean absolute SHAP value"], importance).set_column(
                0, 1, 26
            )
        if live:
            add_predict_sheet(workbook, live)
    file.write(content.getvalue())
    return notes


def _sort_by_formulae(results: Results) -> tuple[list[Surrogate], tuple[str, ...]]:
    """The models that get formulae, and a sentence for each of the others."""
    live: list[Surrogate] = []
    notes = []
    for result, evaluation in results:
        surrogate = evaluation.final.surrogate
        if reason := why_no_formulae(surrogate):
            notes.append(_lacking(result, evaluation, reason))
        elif live and why_no_formulae(*live, surrogate):
            notes.append(f"The formulae of '{result.target.header}' do not fit beside the others. Model it alone.")
        else:
            live.append(surrogate)
    return live, tuple(notes)


def _lacking(result: TargetResult, evaluation: Evaluation, reason: str) -> str:
    other = best_with_formulae(result.benchmark)
    offer = f"{other} is the best that has: export with live formulae (--formulae) to get it."
    return (
        f"The model of '{result.target.header}' ({evaluation.final.surrogate.model}) has no Excel formulae, "
        f"because {reason}. {offer if other else NONE_COMPARED}"
    )


def _summary(modelling: Modelling, results: Results, live: bool, notes: tuple[str, ...]) -> Iterator[list[Any]]:
    for result, evaluation in results:
        final = evaluation.final
        verdict = result.verdict(evaluation)
        yield from (["Target", result.target.label], ["Model", final.surrogate.model], ["Verdict", verdict.headline])
        yield from (["R²", final.expected.r2], ["MAE", final.expected.mae], ["RMSE", final.expected.rmse])
        yield ["Scores", verdict.evidence]
        yield from (
            ["Caution", caution] for caution in (*verdict.cautions, unconfirmed_inputs(modelling.choices)) if caution
        )
        yield []
    yield [
        "Runs sheet",
        "'predicted', 'low' and 'high' (a 90% interval) come from the final model, which has seen these runs. "
        "'held out' comes from a model that had not, and is the fair one to compare with.",
    ]
    if live:
        yield [
            f"{SHEET} sheet",
            f"Type inputs into the shaded cells. For more than {LIVE_ROWS} runs, copy whole rows down. The working is "
            "in the folded columns on the right. The note checks each input's range, but not whether the data holds "
            "such a combination. For that and for intervals, use Grainfit or the Python export.",
        ]
    yield from (["No formulae", note] for note in notes)
    for source in modelling.sources:
        yield from (["Data", source.name], ["SHA-256", source.sha256])
    yield ["Seed", modelling.settings.seed]


def _leaderboard(results: Results) -> tuple[list[str], list[list[Any]]]:
    headers = ["Target", "Model", "R²", "MAE", "RMSE", "R² spread", "MAE spread", "RMSE spread"]
    headers += ["Training [s]", "1,000 predictions [s]", "Not clearly worse", "Note"]
    rows: list[list[Any]] = []
    for result, _ in results:
        target = result.target.label
        for entry in result.benchmark.entries:
            scores = [value for score in (entry.score, entry.spread) for value in (score.r2, score.mae, score.rmse)]
            note = f"Lightly tuned. {entry.note}".strip() if entry.lightly_tuned else entry.note
            rows.append([target, entry.model, *scores, entry.train_seconds, entry.predict_seconds, entry.tied, note])
        rows += [[target, absence.model, *[None] * 9, absence.reason] for absence in result.benchmark.absent]
    return headers, rows


def _runs(modelling: Modelling, results: Results) -> tuple[list[str], list[tuple[Any, ...]]]:
    assert modelling.table is not None
    choices, surrogates = modelling.choices, modelling.surrogates
    table = with_derived(modelling.table, choices)
    values = {
        each.header: table.column(each.header).values(choices.kinds[each.header]) for each in surrogates[0].inputs
    }
    columns = predicted_columns(surrogates, values)
    for result, evaluation in results:
        name = column_names(result.target, surrogates)[0].removesuffix("predicted") + "held out"
        columns[name] = np.full(table.row_count, np.nan)
        columns[name][evaluation.rows] = evaluation.final.predicted
    if choices.exclusions:
        reasons = {row: exclusion.reason for exclusion in choices.exclusions for row in exclusion.rows}
        columns["excluded"] = np.array([reasons.get(row) for row in range(table.row_count)])
    predicted = PredictedTable(table, columns, np.isnan(list(values.values())).sum(axis=0) > 0)
    return predicted.headers, predicted.rows()


def _importance(results: Results) -> Iterator[list[Any]]:
    for result, evaluation in results:
        if shapley := evaluation.shapley:
            inputs = evaluation.final.surrogate.inputs
            yield from ([result.target.label, inputs[i].label, shapley.importance[i]] for i in shapley.order)
