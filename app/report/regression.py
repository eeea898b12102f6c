"""The regressions that the user looked at or uses."""

from collections.abc import Iterator
from dataclasses import replace

from app.report.blocks import Block, Bullets, Figure, Heading, KeyFigures, Paragraph, tabulated
from app.report.chapter import Chapter, Finding, Need, Section, featured
from app.screening.effects.regression_charts import half_normal_chart, residual_grid
from core.benchmark.results import Score
from core.errors import InputError
from core.experiments.analysis import review
from core.experiments.analysis.effects import analyse_effects
from core.experiments.analysis.regression import Regression, regress
from core.experiments.analysis.settings import EffectsSettings
from core.models.regression.choice import RegressionChoice
from core.study.regressions import choice_in_use, choice_in_view
from core.study.study import Study

MOST_TILES = 8
_SCORES: dict[tuple[str, str, RegressionChoice], Score | None] = {}
"""The preview is drawn again after each tick and each pause in typing, and scoring can take seconds."""


def chapter(study: Study) -> Chapter:
    """Of many responses, one is worked out in full. Others get an equation if the user uses or edited it."""
    asked = {target: choices for target in study.modelling.targets if (choices := _choices(study, target))}
    in_full = featured(study, list(asked))
    findings, equations, worked_out = list[Finding](), list[Block](), list[tuple[str, Regression]]()
    for target, choices in asked.items():
        for choice, used in choices.items():
            if not (used or target in in_full or target in study.screening.effects.regressions):
                continue
            title = _title(target, used)
            try:
                regression = _regression(study, target, choice, scored=target in in_full)
            except InputError as error:
                findings += [Finding(warnings=[f"{title}: {error}"])] * (choice == _seen(study, target))
                continue
            equations += [Heading(title), *(_in_full(regression) if target in in_full else _equation(regression))]
            worked_out += [(title, regression)] * (target in in_full)
            if used:
                findings.append(Finding(warnings=[f"{title}: {text}" for text in review.cautions(regression)]))
    diagnostics = [
        block for title, each in worked_out if (more := _diagnostics(each)) for block in (Heading(title), *more)
    ]
    others = {target: choices for target, choices in asked.items() if target not in in_full}
    details = (lambda: [*diagnostics, *_others(study, others)]) if others else diagnostics
    on_request = Section("regression-details", "Regression: residuals and details", details, Need.ON_REQUEST)
    return Chapter(findings, [Section("regression", "Regression", equations), on_request])


def _seen(study: Study, target: str) -> RegressionChoice | None:
    return choice_in_view(study.experiment, target) if study.screening.effects.regression_seen else None


def _choices(study: Study, target: str) -> dict[RegressionChoice, bool]:
    """And whether each is the model in use."""
    used = choice_in_use(study.modelling, target)
    return {choice: choice == used for choice in (used, _seen(study, target)) if choice}


def _title(target: str, used: bool) -> str:
    return f"Regression of {target}" + ", the model in use" * used


def _regression(study: Study, target: str, choice: RegressionChoice, scored: bool = True) -> Regression:
    trials = study.modelling
    assert trials.table
    effects, key = (
        analyse_effects(trials.table, trials.choices, target, EffectsSettings()),
        (trials.basis, target, choice),
    )
    regression = regress(effects, choice, scored and key not in _SCORES)
    return replace(regression, unseen=_SCORES.setdefault(key, regression.unseen)) if scored else regression


def _others(study: Study, asked: dict[str, dict[RegressionChoice, bool]]) -> Iterator[Block]:
    for target, choices in asked.items():
        for choice, used in choices.items():
            yield Heading(_title(target, used))
            try:
                regression = _regression(study, target, choice)
            except InputError as error:
                yield Paragraph(str(error), "warning")
            else:
                yield from (*_in_full(regression), *_diagnostics(regression))


def _in_full(regression: Regression) -> list[Block]:
    return [Paragraph(review.finding(regression), "lead"), *_equation(regression), *_terms(regression)]


def _equation(regression: Regression) -> list[Block]:
    return [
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
