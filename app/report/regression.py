"""The regressions that the user looked at or uses."""

from app.report.blocks import Block, Bullets, Figure, Heading, KeyFigures, Paragraph, tabulated
from app.report.chapter import Chapter, Finding, Need, Section, featured
from app.screening.effects.regression_charts import half_normal_chart, residual_grid
from core.errors import InputError
from core.experiments.analysis import review
from core.experiments.analysis.effects import analyse_effects
from core.experiments.analysis.regression import Regression, regress
from core.experiments.analysis.settings import EffectsSettings
from core.study.regressions import choice_in_use, choice_in_view
from core.study.study import Study

MOST_TILES = 8


def chapter(study: Study) -> Chapter:
    trials, findings, found = study.modelling, list[Finding](), list[tuple[str, Heading, Regression]]()
    for target in trials.targets if trials.table else ():
        assert trials.table
        used = choice_in_use(trials, target)
        seen = choice_in_view(study.experiment, target) if study.screening.effects.regression_seen else None
        for choice in dict.fromkeys(filter(None, [used, seen])):
            title = f"Regression of {target}" + ", the model in use" * (choice == used)
            try:
                regression = regress(analyse_effects(trials.table, trials.choices, target, EffectsSettings()), choice)
            except InputError as error:
                findings += [Finding(warnings=[f"{title}: {error}"])] * (choice == seen)
                continue
            found.append((target, Heading(title), regression))
            if choice == used:
                findings.append(Finding(warnings=[f"{title}: {text}" for text in review.cautions(regression)]))
    in_full = featured(study, list(dict.fromkeys(target for target, _, _ in found)))
    equations, diagnostics = list[Block](), list[Block]()
    for target, heading, regression in found:
        equations += [heading, *_equation(regression)] + (_terms(regression) if target in in_full else [])
        if more := ([] if target in in_full else _terms(regression)) + _diagnostics(regression):
            diagnostics += [heading, *more]
    details = Section("regression-details", "Regression: residuals and details", diagnostics, Need.ON_REQUEST)
    return Chapter(findings, [Section("regression", "Regression", equations), details])


def _equation(regression: Regression) -> list[Block]:
    return [
        Paragraph(review.finding(regression), "lead"),
        Paragraph(regression.equation(coded=False)),
        Paragraph(f"{review.real_units(regression)} {review.method(regression)}".strip(), "note"),
        Bullets(review.cautions(regression), cautionary=True),
    ]


def _terms(regression: Regression) -> list[Block]:
    return [
        KeyFigures(review.fit_figures(regression)[:MOST_TILES]),
        tabulated(review.coefficient_table(regression)),
        Paragraph(f"In coded units, {regression.equation(coded=True)}. {review.coded_units(regression)}", "note"),
    ]


def _diagnostics(regression: Regression) -> list[Block]:
    blocks: list[Block] = []
    if plot := regression.half_normal:
        caption = "Half-normal plot. Effects that are only chance lie along the line."
        blocks.append(Figure(half_normal_chart(regression, plot), caption, 240))
    if residuals := regression.residuals:
        caption = "Studentised residuals. They should follow the normal plot's line, and show no pattern elsewhere."
        blocks.append(Figure(residual_grid(regression, residuals), caption))
    return blocks
