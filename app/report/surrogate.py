"""The Surrogate workspace's part of the report."""

import numpy as np

from app.plots.chart import Chart, Grid
from app.report import curves
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, KeyFigures, Paragraph, Table
from app.report.data import data_section
from app.report.method import method_section
from app.surrogate.results import captions, charts
from app.surrogate.results.scores import (
    PART_HEADERS,
    footnotes,
    formula_of,
    key_figures,
    part_rows,
    score_rows,
    standing,
)
from core.benchmark.results import Benchmark
from core.benchmark.verdict import STOPPED_EARLY, Verdict, rounded_error, share_explained
from core.numbers import counted
from core.prediction.point import range_text
from core.study.modelling import Evaluation, Modelling, TargetResult
from core.study.study import Study
from core.tables.cleaning.findings import unconfirmed_inputs
from core.wording import quoted

MOST_TARGETS_IN_FULL = 2
"""With more, the first page gives each a line of a table."""
MOST_DRIVERS = 5
USES = {
    "good": "The model can stand in for new runs within the ranges that were tried.",
    "fair": "Use the model to see trends and to shortlist settings, and confirm those with a run.",
    "poor": "Improve the model before using it.",
}
INPUT_HEIGHT, CHART_MARGIN = 22, 110


def summary(study: Study) -> list[Block]:
    return [*_number_summary(study.modelling), *curves.summary(study.modelling)]


def _number_summary(modelling: Modelling) -> list[Block]:
    results = _results(modelling)
    if not results or modelling.table is None:
        return []
    tested = modelling.tested
    blocks = _overview(tested) if len(tested) > MOST_TARGETS_IN_FULL else [b for each in tested for b in _brief(*each)]
    if tested and (caution := unconfirmed_inputs(modelling.choices)):
        blocks.append(Paragraph(caution, "warning"))
    if untested := [target for target in modelling.targets if not modelling.evaluation(target)]:
        blocks.append(Paragraph(f"No model of {quoted(untested)} has been tested yet.", "warning"))
    runs = len(results[0].benchmark.train) + len(results[0].benchmark.test)
    compared = counted(len(results[0].benchmark.entries), "model")
    basis = (
        f"From {counted(runs, 'run')} in {modelling.table.name}, with {counted(len(modelling.choices.inputs), 'input')}"
    )
    return [*blocks, Paragraph(f"{basis} and {compared} compared.", "note")]


def chapter(study: Study) -> list[Block]:
    modelling = study.modelling
    if modelling.table is None:
        return []
    if not _results(modelling):
        is_told = study.screening.effects_seen or not modelling.curves
        data = [] if is_told else [Heading("The data", 1), *data_section(modelling.table, modelling.choices)]
        return [*curves.chapter(modelling), *data]
    blocks = [Heading("Method", 1), *method_section(modelling)]
    for result in _results(modelling):
        blocks += [Heading(f"The model of {result.target.name}", 1), *target_sections(modelling, result)]
    return [*blocks, *curves.chapter(modelling)]


def target_sections(modelling: Modelling, result: TargetResult) -> list[Block]:
    """A target's verdict, leaderboard and charts, as far as they have been worked out."""
    target = result.target.header
    leaderboard = leaderboard_section(result.benchmark, modelling.chosen(target))
    if not (evaluation := modelling.evaluation(target)):
        return leaderboard
    verdict = result.verdict(evaluation)
    figures = [(figure.label, figure.value) for figure in key_figures(result.benchmark, evaluation.final)]
    accuracy = Grid((charts.parity_chart(evaluation), charts.residual_chart(evaluation)), 2, cell_height=290)
    return [
        *_findings(verdict, figures[:4]),
        Paragraph(verdict.evidence),
        Figure(accuracy, f"{captions.ACCURACY} {captions.RESIDUALS}"),
        *_inside(result, evaluation),
        *leaderboard,
        *_explanations(result, evaluation),
    ]


def leaderboard_section(benchmark: Benchmark, chosen: str | None) -> list[Block]:
    headers, rows, shades = score_rows(benchmark)
    entries = benchmark.entries
    table = Table(
        ["Model", "Standing", *headers],
        [[entry.model, standing(entry, benchmark), *row] for entry, row in zip(entries, rows, strict=True)],
        captions.leaderboard(benchmark),
        [row for row, entry in enumerate(entries) if entry.model == chosen],
        [[None, None, *(None if np.isnan(shade) else shade**1.5 for shade in row)] for row in shades],
    )
    remarks = footnotes(benchmark)
    blocks: list[Block] = [Heading("Leaderboard")]
    blocks += [] if benchmark.complete else [Paragraph(STOPPED_EARLY, "warning")]
    blocks += [Paragraph(" ".join(benchmark.notes)), table] if entries else []
    return [*blocks, Bullets(remarks)] if remarks else blocks


def _results(modelling: Modelling) -> list[TargetResult]:
    return [result for result in map(modelling.result, modelling.targets) if result and result.benchmark.entries]


def _findings(verdict: Verdict, figures: list[tuple[str, str]]) -> list[Block]:
    cautions = [Paragraph(" ".join(verdict.cautions), "warning")] if verdict.cautions else []
    return [Paragraph(verdict.headline, "lead"), KeyFigures(figures), *cautions]


def _plain_figures(result: TargetResult, verdict: Verdict) -> list[tuple[str, str]]:
    """For a reader who does not know R² or RMSE."""
    values = np.concatenate([result.train_values, result.test_values])
    return [
        ("Verdict", verdict.grade.capitalize()),
        ("9 in 10 predictions", f"± {rounded_error(verdict.bound, result.target)}"),
        ("Range of the runs", range_text(result.target, values.min(), values.max())),
        ("Variation explained", share_explained(verdict.r2)),
    ]


def _brief(result: TargetResult, evaluation: Evaluation) -> list[Block]:
    verdict = result.verdict(evaluation)
    return [
        Heading(f"Predicting {result.target.name}"),
        *_findings(verdict, _plain_figures(result, verdict)),
        Bullets([USES[verdict.grade], *verdict.advice]),
    ]


def _overview(tested: list[tuple[TargetResult, Evaluation]]) -> list[Block]:
    rows, drivers, grades = [], [], set()
    for result, evaluation in tested:
        verdict = result.verdict(evaluation)
        figures = dict(_plain_figures(result, verdict))
        if verdict.grade != "poor" and (verdict.cautions or verdict.doubtful):
            figures["Verdict"] += ", with cautions"
        rows.append([result.target.name, *figures.values()])
        if verdict.drivers:
            drivers.append(f"{result.target.name}: {verdict.drivers}")
        grades.add(verdict.grade)
    caption = "Scores on runs that the models had not seen. Each target has a chapter, with its cautions."
    return [
        Heading(f"Predicting {len(tested)} targets"),
        Table(("Target", *figures), rows, caption),
        Bullets([f"{grade.capitalize()}: {use}" for grade, use in USES.items() if grade in grades]),
        *([Bullets(drivers)] if 0 < len(drivers) <= MOST_DRIVERS else []),
    ]


def _inside(result: TargetResult, evaluation: Evaluation) -> list[Block]:
    formula = formula_of(evaluation.final)
    parts = Facts([(result.target.label, formula)]) if formula else Table(PART_HEADERS, part_rows(evaluation.final))
    return [Heading("Inside the model"), Paragraph(captions.making(result.benchmark, evaluation.final)), parts]


def _explanations(result: TargetResult, evaluation: Evaluation) -> list[Block]:
    shapley, sobol, curve = evaluation.shapley, evaluation.sobol, evaluation.learning
    surrogate = evaluation.final.surrogate
    blocks: list[Block] = []
    if shapley and sobol and len(surrogate.inputs) > 1:
        blocks += [
            Heading("What matters"),
            _by_input(charts.importance_chart(shapley, surrogate)),
            _by_input(charts.sobol_chart(sobol, surrogate), captions.importance(sobol)),
            _by_input(charts.beeswarm_chart(shapley, surrogate), captions.EFFECTS),
        ]
    if shapley:
        caption = f"{captions.effects(shapley)} {captions.shap_basis(shapley)}"
        blocks += [Heading("How each input acts"), Figure(charts.dependence_grid(shapley, surrogate), caption)]
    if curve:
        chart = charts.learning_chart(curve, result.target, result.benchmark.noise_floor)
        answer = " ".join(result.verdict(evaluation).advice)
        blocks += [Heading("Would more runs help?"), Paragraph(answer), Figure(chart, captions.LEARNING, 240)]
    if not evaluation.explained:
        blocks.append(Paragraph("The explanations of this model had not all been worked out yet.", "note"))
    return blocks


def _by_input(chart: Chart, caption: str = "") -> Figure:
    return Figure(chart, caption, CHART_MARGIN + INPUT_HEIGHT * len(chart.y.categories))
