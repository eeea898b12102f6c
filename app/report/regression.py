"""The regressions that the user looked at or uses."""

from app.report.blocks import Block, Bullets, Figure, Heading, KeyFigures, Paragraph, tabulated
from app.screening.effects.regression_charts import half_normal_chart, residual_grid
from core.errors import InputError
from core.experiments.analysis import review
from core.experiments.analysis.effects import analyse_effects
from core.experiments.analysis.regression import Regression, regress
from core.experiments.analysis.settings import EffectsSettings
from core.study.regressions import choice_in_use, choice_in_view
from core.study.study import Study

MOST_TILES = 8


def regression_section(study: Study) -> list[Block]:
    trials, blocks = study.modelling, list[Block]()
    for target in trials.targets if trials.table else ():
        assert trials.table
        used = choice_in_use(trials, target)
        seen = choice_in_view(study.experiment, target) if study.screening.effects.regression_seen else None
        for choice in dict.fromkeys(filter(None, [used, seen])):
            heading = Heading(f"Regression of {target}" + ", the model in use" * (choice == used))
            try:
                effects = analyse_effects(trials.table, trials.choices, target, EffectsSettings())
                blocks += [heading, *_regression(regress(effects, choice))]
            except InputError as error:
                blocks += [heading, Paragraph(str(error), "warning")] * (choice == seen)
    return blocks


def _regression(regression: Regression) -> list[Block]:
    cautions = review.cautions(regression)
    blocks: list[Block] = [
        Paragraph(review.finding(regression), "lead"),
        Paragraph(regression.equation(coded=False)),
        Paragraph(f"{review.real_units(regression)} {review.method(regression)}".strip(), "note"),
        *[Bullets(cautions)] * bool(cautions),
        KeyFigures(review.fit_figures(regression)[:MOST_TILES]),
        tabulated(review.coefficient_table(regression)),
        Paragraph(f"In coded units, {regression.equation(coded=True)}. {review.coded_units(regression)}", "note"),
    ]
    if plot := regression.half_normal:
        caption = "Half-normal plot. Effects that are only chance lie along the line."
        blocks.append(Figure(half_normal_chart(regression, plot), caption, 240))
    if residuals := regression.residuals:
        caption = "Studentised residuals. They should follow the normal plot's line, and show no pattern elsewhere."
        blocks.append(Figure(residual_grid(regression, residuals), caption))
    return blocks
