"""The report's account of the results that are curves."""

from app.plots.chart import Grid
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, KeyFigures, Paragraph
from app.surrogate.curves.charts import examples_grid, predicted_chart, runs_chart, shares_chart
from app.surrogate.curves.figures import curve_figures
from app.surrogate.curves.results import LEFT_OUT, SHARES
from core.benchmark.verdict import rounded_error, share_explained
from core.curves.predicting import predict_curve, with_curves
from core.curves.results import CurveResult
from core.curves.verdict import GRADES, judge_curve
from core.numbers import counted
from core.prediction.point import point_of, settings_text, why_outside
from core.study.modelling import Modelling
from core.tables.cleaning.findings import unconfirmed_inputs
from core.wording import quoted

METHOD = (
    "The runs' curves were put on one grid and reduced to a few shapes, with a Gaussian process for each. That was "
    "done for the curves as they are, scaled, and aligned by their rises and falls, and the predictions were mixed. "
    "Every fold repeated all of it without its own runs. The band comes from the errors on those runs."
)
MOST_ON_FIRST_PAGE = 3


def summary(modelling: Modelling) -> list[Block]:
    blocks: list[Block] = []
    for result in modelling.curves:
        verdict = judge_curve(result)
        figures = [
            ("Verdict", verdict.grade.capitalize()),
            ("9 in 10 points", f"± {rounded_error(verdict.bound, result.target)}"),
            ("Runs", f"{len(result.rows):,}"),
            ("Differences explained", share_explained(verdict.r2)),
        ]
        blocks += [Heading(f"Predicting the {result.target.name} curve"), Paragraph(verdict.headline, "lead")]
        blocks += [KeyFigures(figures), *_cautions(result)]
    if blocks and not modelling.tested and (caution := unconfirmed_inputs(modelling.choices)):
        blocks.append(Paragraph(caution, "warning"))
    if (blocks or modelling.tested) and not modelling.curves_fitted:
        waiting = [header for header in modelling.curve_targets if not modelling.curve_result(header)]
        blocks.append(Paragraph(f"No model of the curve {quoted(waiting)} has been fitted yet.", "note"))
    return blocks


def overview(modelling: Modelling) -> list[Block]:
    """For the first page."""
    sound = [result for result in modelling.curves if not judge_curve(result).doubtful][:MOST_ON_FIRST_PAGE]
    return _predicted(modelling, sound) if sound else []


def chapter(modelling: Modelling) -> list[Block]:
    blocks: list[Block] = []
    for result in modelling.curves:
        assert modelling.table
        verdict, runs = judge_curve(result), modelling.table.curve(result.target.header)
        blocks += [
            Heading(f"The model of the {result.target.name} curve", 1),
            Paragraph(verdict.headline, "lead"),
            KeyFigures([(label, value) for label, value, _ in curve_figures(result)]),
            *_cautions(result),
            Paragraph(" ".join([verdict.evidence, *result.notes, *verdict.advice])),
            Figure(examples_grid(result, runs, 2), LEFT_OUT),
        ]
        if len(result.inputs) > 1:
            chart = shares_chart(result)
            blocks.append(Figure(chart, SHARES, 90 + 22 * len(chart.y.categories)))
    if not blocks or not modelling.table:
        return []
    table, settings = modelling.table, modelling.settings
    unused = [sorted(set(range(table.row_count)) - set(each.rows.tolist())) for each in modelling.curves]
    charts = [
        runs_chart(table.curve(c.target.header), (), rows) for c, rows in zip(modelling.curves, unused, strict=True)
    ]
    facts = [(source.name, f"SHA-256 {source.sha256}") for source in table.sources[:5] if source.sha256]
    return [
        *blocks,
        Heading("Using the models of curves", 1),
        *_predicted(modelling, list(modelling.curves)),
        Figure(Grid(tuple(charts), min(len(charts), 2), cell_height=220), f"All {counted(table.row_count, 'run')}."),
        Heading("Method"),
        Bullets([METHOD, GRADES]),
        Facts([*facts, ("Seed", str(settings.seed))]),
    ]


def _cautions(result: CurveResult) -> list[Block]:
    cautions = judge_curve(result).cautions
    return [Paragraph(" ".join(cautions), "warning")] if cautions else []


def _predicted(modelling: Modelling, results: list[CurveResult]) -> list[Block]:
    models = with_curves(modelling.surrogates, results)
    point, name = (
        point_of(models, modelling.use.point),
        "the chosen settings" if modelling.use.point else "typical settings",
    )
    curves = [predict_curve(result, point) for result in results]
    outside = [Paragraph(why_outside(models, point), "warning")] if any(each.outside for each in curves) else []
    grid = Grid(tuple(map(predicted_chart, curves)), min(len(curves), MOST_ON_FIRST_PAGE), cell_height=220)
    return [
        Heading(f"Prediction at {name}"),
        *outside,
        Figure(grid, f"At {settings_text(models[0].inputs, point, name)}."),
    ]
