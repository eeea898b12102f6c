"""The Surrogate workspace's part of the report."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from app.plots.chart import Chart, Grid
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, KeyFigures, Paragraph, Table
from app.report.chapter import Chapter, Finding, Need, Section, featured
from app.report.method import METHOD
from app.report.use import main_inputs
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
from core.benchmark.probing import entangled
from core.benchmark.results import Benchmark
from core.benchmark.verdict import STOPPED_EARLY, Verdict, rounded_error, share_explained
from core.numbers import counted
from core.prediction.point import range_text
from core.study.modelling import Evaluation, Modelling, TargetResult
from core.study.study import Study
from core.wording import joined, quoted, said_once

USES = {
    "good": "The model can stand in for new runs within the ranges that were tried.",
    "fair": "Use the model to see trends and to shortlist settings, and confirm those with a run.",
    "poor": "Improve the model before using it.",
}
INPUT_HEIGHT, CHART_MARGIN = 22, 110
Tested = tuple[TargetResult, Evaluation]


def chapter(study: Study) -> Chapter:
    modelling = study.modelling
    if not (results := _results(modelling)):
        return Chapter()
    tested = {result.target.header: (result, evaluation) for result, evaluation in modelling.tested}
    in_full = [tested[target] for target in featured(study, list(tested))]
    others = [each for each in tested.values() if not any(each is shown for shown in in_full)]
    findings = [_finding(modelling, *each, study.screening.effects_seen) for each in in_full]
    if others:
        findings.append(Finding(title=f"All {len(tested)} responses", answer=_tally(modelling.tested)))
    findings.append(Finding(warnings=_cautions(modelling)))
    if untested := [target for target in modelling.targets if target not in tested]:
        missing = f"No model of {quoted(untested)} has been tested yet."
        findings.append(Finding(warnings=[missing]) if tested else Finding(title="Models", answer=missing))

    def for_each(section: Callable[[TargetResult, Evaluation], list[Block]], which: Iterable[Tested]) -> list[Block]:
        return [block for each in which for block in (Heading(each[0].target.label), *section(*each))]

    def on_request(key: str, title: str, section: Callable[..., list[Block]], which: list[Tested]) -> Section:
        return Section(key, title, partial(for_each, section, which) if which else [], Need.ON_REQUEST)

    overview, every = _overview(modelling.tested) if others else [], list(tested.values())
    leaderboards = partial(_leaderboards, modelling, results)
    return Chapter(
        findings,
        [
            Section("models", "How good the models are", overview + for_each(_accuracy, in_full)),
            on_request("all-models", "Accuracy for the other responses", _accuracy, others),
            Section("leaderboard", "Leaderboards", leaderboards, Need.ON_REQUEST if tested else Need.USUAL),
            on_request("shap", "What matters: SHAP and Sobol", _explanations, every),
            on_request("diagnostics", "Inside the models, and learning curves", _diagnostics, every),
        ],
    )


def _finding(modelling: Modelling, result: TargetResult, evaluation: Evaluation, has_effects: bool) -> Finding:
    """The effects say what matters most themselves, and by how much."""
    verdict, benchmark = result.verdict(evaluation), result.benchmark
    assert modelling.table
    runs, inputs = len(benchmark.train) + len(benchmark.test), len(modelling.choices.inputs)
    basis = f"From {counted(runs, 'run')} in {modelling.table.name}, with {counted(inputs, 'input')}"
    return Finding(
        title=f"Predicting {result.target.name}",
        answer=verdict.accuracy if has_effects else verdict.headline,
        details=[KeyFigures(_plain_figures(result, verdict))],
        chart=partial(_telling_chart, modelling, evaluation),
        trust=[f"{basis} and {counted(len(benchmark.entries), 'model')} compared.", verdict.evidence],
        next_steps=[USES[verdict.grade], *verdict.advice],
    )


def _telling_chart(modelling: Modelling, evaluation: Evaluation) -> Figure:
    """The curves of a model in doubt would lend it a trust that it has not earned."""
    if modelling.doubts_about([model := evaluation.final.surrogate]):
        return Figure(charts.parity_chart(evaluation), captions.ACCURACY, 300)
    return main_inputs(modelling, model)


def _cautions(modelling: Modelling) -> list[str]:
    """Each once, with the responses that it is about."""
    doubts = modelling.doubts_about(each.final.surrogate for _, each in modelling.tested)
    remarks = [
        (result.target.name, text)
        for result, evaluation in modelling.tested
        for text in result.verdict(evaluation).cautions
        if text not in doubts
    ]
    return doubts + (said_once(remarks) if len(modelling.targets) > 1 else [text for _, text in remarks])


def _tally(tested: Sequence[Tested]) -> str:
    grades = Counter[str](result.verdict(evaluation).grade for result, evaluation in tested)
    counts = [f"{grade} for {grades[grade]}" for grade in USES if grades[grade]]
    return f"The models are {joined(counts)}." if counts[1:] else f"Every model is {next(iter(grades))}."


def _accuracy(result: TargetResult, evaluation: Evaluation) -> list[Block]:
    verdict = result.verdict(evaluation)
    figures = [(figure.label, figure.value) for figure in key_figures(result.benchmark, evaluation.final)]
    grid = Grid((charts.parity_chart(evaluation), charts.residual_chart(evaluation)), 2, cell_height=220)
    return [
        Paragraph(verdict.headline, "lead"),
        KeyFigures(figures[:4]),
        Paragraph(" ".join([verdict.evidence, *verdict.advice])),
        Figure(grid, f"{captions.ACCURACY} {captions.RESIDUALS}"),
    ]


def _leaderboards(modelling: Modelling, results: list[TargetResult]) -> list[Block]:
    blocks: list[Block] = [Paragraph(METHOD)]
    for result in results:
        chosen = modelling.chosen(result.target.header)
        blocks += [Heading(result.target.label), *leaderboard_section(result.benchmark, chosen)]
    return blocks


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
    blocks: list[Block] = [] if benchmark.complete else [Paragraph(STOPPED_EARLY, "warning")]
    blocks += [Paragraph(" ".join(benchmark.notes)), table] if entries else []
    return [*blocks, Bullets(remarks)] if remarks else blocks


def _results(modelling: Modelling) -> list[TargetResult]:
    return [result for result in map(modelling.result, modelling.targets) if result and result.benchmark.entries]


def _plain_figures(result: TargetResult, verdict: Verdict) -> list[tuple[str, str]]:
    """For a reader who does not know R² or RMSE."""
    values = np.concatenate([result.train_values, result.test_values])
    return [
        ("Verdict", verdict.grade.capitalize()),
        ("9 in 10 predictions", f"± {rounded_error(verdict.bound, result.target)}"),
        ("Range of the runs", range_text(result.target, values.min(), values.max())),
        ("Variation explained", share_explained(verdict.r2)),
    ]


def _overview(tested: Sequence[Tested]) -> list[Block]:
    rows, grades = [], set()
    for result, evaluation in tested:
        verdict = result.verdict(evaluation)
        figures = dict(_plain_figures(result, verdict))
        if verdict.grade != "poor" and (verdict.cautions or verdict.doubtful):
            figures["Verdict"] += ", with cautions"
        rows.append([result.target.name, *figures.values(), _leader(evaluation, verdict)])
        grades.add(verdict.grade)
    return [
        Table(("Response", *figures, "Main input"), rows, "Scores on runs that the models had not seen."),
        Bullets([f"{grade.capitalize()}: {use}" for grade, use in USES.items() if grade in grades]),
    ]


def _leader(evaluation: Evaluation, verdict: Verdict) -> str:
    model, shapley = evaluation.final.surrogate, evaluation.shapley
    if not (shapley and verdict.drivers):
        return ""
    first = shapley.order[0]
    return model.inputs[first].name + " (tied to others)" * bool(entangled(model)[first])


def _diagnostics(result: TargetResult, evaluation: Evaluation) -> list[Block]:
    formula = formula_of(evaluation.final)
    parts = Facts([(result.target.label, formula)]) if formula else Table(PART_HEADERS, part_rows(evaluation.final))
    blocks: list[Block] = [Paragraph(captions.making(result.benchmark, evaluation.final)), parts]
    if curve := evaluation.learning:
        chart = charts.learning_chart(curve, result.target, result.benchmark.noise_floor)
        answer = " ".join(result.verdict(evaluation).advice)
        blocks += [Heading("Would more runs help?", 3), Paragraph(answer), Figure(chart, captions.learning(curve), 240)]
    return blocks


def _explanations(result: TargetResult, evaluation: Evaluation) -> list[Block]:
    shapley, sobol = evaluation.shapley, evaluation.sobol
    surrogate = evaluation.final.surrogate
    blocks: list[Block] = []
    if shapley and sobol and len(surrogate.inputs) > 1:
        blocks += [
            Heading("What matters", 3),
            _by_input(charts.importance_chart(shapley, surrogate)),
            _by_input(charts.sobol_chart(sobol, surrogate), captions.importance(sobol)),
            _by_input(charts.beeswarm_chart(shapley, surrogate), captions.EFFECTS),
        ]
    if shapley:
        caption = f"{captions.effects(shapley)} {captions.shap_basis(shapley)}"
        blocks += [Heading("How each input acts", 3), Figure(charts.dependence_grid(shapley, surrogate), caption)]
    if not evaluation.explained:
        blocks.append(Paragraph("The explanations of this model had not all been worked out yet.", "note"))
    return blocks


def _by_input(chart: Chart, caption: str = "") -> Figure:
    return Figure(chart, caption, CHART_MARGIN + INPUT_HEIGHT * len(chart.y.categories))
