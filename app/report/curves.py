"""The report's account of the results that are curves."""

from app.plots.chart import Grid
from app.report.blocks import Block, Bullets, Figure, Heading, KeyFigures, Paragraph
from app.report.chapter import Chapter, Finding, Section, featured
from app.report.surrogate import USES
from app.surrogate.curves.charts import examples_grid, predicted_chart, runs_chart, shares_chart
from app.surrogate.curves.figures import curve_figures
from app.surrogate.curves.results import LEFT_OUT, SHARES
from core.benchmark.verdict import rounded_error, share_explained
from core.curves.curve import quantity_of
from core.curves.predicting import predict_curve, with_curves
from core.curves.results import CurveResult
from core.curves.verdict import GRADES, judge_curve
from core.prediction.point import point_of, settings_text, why_outside
from core.study.modelling import Modelling
from core.study.study import Study
from core.wording import quoted

METHOD = (
    "The runs' curves were put on one grid and reduced to a few shapes, with a Gaussian process for each. That was "
    "done for the curves as they are, scaled, and aligned by their rises and falls, and the predictions were mixed. "
    "Every fold repeated all of it without its own runs. The band comes from the errors on those runs."
)
MOST_IN_A_ROW = 3


def chapter(study: Study) -> Chapter:
    modelling, table = study.modelling, study.modelling.table
    waiting = [header for header in modelling.curve_targets if not modelling.curve_result(header)]
    unfitted = [Finding(warnings=[f"No model of the curve {quoted(waiting)} has been fitted yet."])] * bool(waiting)
    if not (table and modelling.curves):
        return Chapter(unfitted if modelling.tested else [])
    in_full = featured(study, [result.target.header for result in modelling.curves])
    results = sorted(modelling.curves, key=lambda result: result.target.header != in_full[0])
    findings, blocks = list[Finding](), list[Block]()
    for result in results:
        verdict, runs = judge_curve(result), table.curve(result.target.header)
        examples = Figure(examples_grid(result, runs, 2), LEFT_OUT)
        findings.append(_finding(result, examples))
        blocks += [
            Heading(f"The {quantity_of(result.target.name)} curve"),
            Paragraph(verdict.headline, "lead"),
            KeyFigures([(label, value) for label, value, _ in curve_figures(result)]),
            Paragraph(verdict.evidence),
            Bullets(result.notes, cautionary=True),
        ]
        if result.target.header in in_full:
            blocks += [examples, *_shares(result)]
    unused = [sorted(set(range(table.row_count)) - set(each.rows.tolist())) for each in results]
    charts = [runs_chart(table.curve(c.target.header), (), rows) for c, rows in zip(results, unused, strict=True)]
    runs_figure = Figure(Grid(tuple(charts), min(len(charts), 2), cell_height=220), f"All {table.row_count:,} runs.")
    return Chapter(
        [*findings, *unfitted],
        [
            Section("curves", "Models of curves", [*blocks, *_predicted(modelling, results[:MOST_IN_A_ROW])]),
            Section("curve-runs", "The runs' curves, and the method", [runs_figure, Bullets([METHOD, GRADES])]),
        ],
    )


def _finding(result: CurveResult, examples: Figure) -> Finding:
    verdict = judge_curve(result)
    figures = [
        ("Verdict", verdict.grade.capitalize()),
        ("9 in 10 predictions", f"± {rounded_error(verdict.bound, result.target)}"),
        ("Runs", f"{len(result.rows):,}"),
        ("Differences explained", share_explained(verdict.r2)),
    ]
    return Finding(
        title=f"Predicting the {quantity_of(result.target.name)} curve",
        answer=verdict.headline,
        details=[KeyFigures(figures)],
        chart=lambda: examples,
        trust=[verdict.evidence],
        warnings=[f"{result.target.name}: {text}" for text in verdict.cautions] + [verdict.headline] * verdict.doubtful,
        next_steps=[USES[verdict.grade], *verdict.advice],
    )


def _shares(result: CurveResult) -> list[Block]:
    if len(result.inputs) < 2:
        return []
    chart = shares_chart(result)
    return [Figure(chart, SHARES, 90 + 22 * len(chart.y.categories))]


def _predicted(modelling: Modelling, results: list[CurveResult]) -> list[Block]:
    models = with_curves(modelling.surrogates, results)
    point, name = (
        point_of(models, modelling.use.point),
        "the chosen settings" if modelling.use.point else "typical settings",
    )
    curves = [predict_curve(result, point) for result in results]
    outside = [Paragraph(why_outside(models, point), "warning")] if any(each.outside for each in curves) else []
    grid = Grid(tuple(map(predicted_chart, curves)), min(len(curves), MOST_IN_A_ROW), cell_height=220)
    return [
        Heading(f"Prediction at {name}"),
        *outside,
        Figure(grid, f"At {settings_text(models[0].inputs, point, name)}."),
    ]
