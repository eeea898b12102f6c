"""`grainfit effects`: range analysis, ANOVA and the regression."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from app.cli.console import Output, TextTable
from app.cli.destinations import check_destinations, check_suffix
from app.cli.model_options import TERMS_HELP
from app.cli.table_options import add_role_arguments, add_table_arguments, choices_from, table_from, warnings_about
from core.errors import InputError
from core.experiments.analysis import review
from core.experiments.analysis.by_hand import named_terms
from core.experiments.analysis.effects import Effects, analyse_effects
from core.experiments.analysis.means import FactorEffect
from core.experiments.analysis.regression import Regression, regress
from core.experiments.analysis.settings import EffectsSettings
from core.experiments.analysis.tabulation import anova_table, level_table, pair_table, range_table
from core.models.regression.choice import RegressionChoice
from core.models.regression.equation import equation_terms
from core.study.experiment import Screening
from core.study.modelling import Modelling
from core.study.study import Study
from core.tables.derived import with_derived
from core.tables.table import find_column
from core.wording import quoted

PAIRS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="the trials and their results")
    add_role_arguments(parser)
    parser.add_argument("--pool", nargs="+", default=(), metavar="COL", help="factors to count as error in the ANOVA")
    parser.add_argument("--terms", nargs="+", metavar="TERM", help=f"of the regression: {TERMS_HELP}")
    parser.add_argument("--report", type=Path, metavar="PDF", help="write the report")
    add_table_arguments(parser)
    parser.set_defaults(logs_targets=True)


def run(arguments: argparse.Namespace) -> Output:
    check_suffix("--report", arguments.report, ".pdf")
    check_destinations([arguments.report], [arguments.table])
    table = table_from(arguments, arguments.table)
    choices = choices_from(arguments, table)
    pooled = tuple(find_column(table, text).header for text in arguments.pool)
    if strangers := [header for header in pooled if header not in choices.inputs]:
        raise InputError(f"Only factors can be pooled, and {quoted(strangers)} is not among the inputs.")
    if not choices.targets:
        raise InputError(f"{table.name} has no column of results. Fill one in, and name it with --target.")
    results = [analyse_effects(table, choices, target, EffectsSettings(pooled)) for target in choices.targets]
    logged = {find_column(with_derived(table, choices), text).header for text in arguments.log}
    regressions = []
    for effects in results:
        terms = named_terms(effects.runs.layout, arguments.terms) if arguments.terms else None
        regressions.append(regress(effects, RegressionChoice(terms, log=effects.target.header in logged)))
    if arguments.report:
        from app.report.document import write_report

        asked = {each.effects.target.header: each.choice for each in regressions}
        screening = Screening(EffectsSettings(pooled, asked, regression_seen=True), effects_seen=True)
        write_report(Study.of(modelling=Modelling(table, choices), screening=screening), arguments.report)
    warnings = warnings_about(table, choices)
    text: list[str | TextTable] = list(warnings)
    for effects, regression in zip(results, regressions, strict=True):
        text += [effects.summary, *(note for note in effects.notes if note not in warnings)]
        for part in (
            range_table(effects),
            level_table(effects),
            anova_table(effects),
            pair_table(effects, PAIRS_SHOWN),
        ):
            if part.rows:
                text += [f"{part.title} of {effects.target.label}", TextTable(part.headers, part.texts)]
        text += _regression_text(regression)
    text += [f"Wrote {arguments.report}."] * bool(arguments.report)
    return Output({"targets": [_with_regression(each) for each in regressions], "warnings": warnings}, text)


def _regression_text(regression: Regression) -> list[str | TextTable]:
    table = review.coefficient_table(regression)
    return [
        review.finding(regression),
        *review.cautions(regression),
        f"{regression.equation(coded=False)}\n{review.real_units(regression)} {review.method(regression)}".strip(),
        f"{regression.equation(coded=True)}\n{review.coded_units(regression)}".strip(),
        "; ".join(f"{name}: {value}" for name, value in review.fit_figures(regression)),
        TextTable(table.headers, table.texts),
    ]


def _with_regression(regression: Regression) -> dict[str, Any]:
    """Terms that the user names take the place of the ANOVA's."""
    own = _regression(regression)
    named = ("terms", "curvature_p", "lack_of_fit_p") if regression.choice.terms is not None else ()
    return _target(regression.effects) | {key: own[key] for key in named} | {"regression": own}


def _regression(regression: Regression) -> dict[str, Any]:
    model, residuals, plot = regression.model, regression.residuals, regression.half_normal
    real = equation_terms(model, coded=False)
    figures = ("r2", "adjusted_r2", "predicted_r2", "scatter", "plot_scatter", "curvature_p", "lack_of_fit_p")
    by_run = ("fitted", "studentised", "leverage", "cook")
    return {
        "summary": review.finding(regression),
        "cautions": review.cautions(regression),
        "log": regression.choice.log,
        "terms": [asdict(term) for term in model.table()],
        "equation": regression.equation(coded=False),
        "coded_equation": regression.equation(coded=True),
        "real_terms": [{"name": name or "Constant", "coefficient": value} for name, value in real],
        **{name: getattr(regression, name) for name in figures},
        "unseen": regression.unseen and asdict(regression.unseen),
        "box_cox": regression.box_cox and asdict(regression.box_cox),
        "half_normal": plot and {"names": plot.names, "sizes": plot.sizes, "margin": plot.margin},
        "residuals": residuals
        and {"rows": regression.effects.runs.rows + 1} | {name: getattr(residuals, name) for name in by_run},
    }


def _target(effects: Effects) -> dict[str, Any]:
    anova = effects.anova
    return {
        "name": effects.target.name,
        "unit": effects.target.unit,
        "runs": len(effects.y),
        "mean": effects.y.mean(),
        "balanced": effects.balanced,
        "factors": [_factor(factor) for factor in effects.factors],
        "interactions": [
            asdict(line) | {"in_model": pair in anova.pairs_in_model} for pair, line in anova.pairs.items()
        ],
        "blocks": [asdict(block) for block in anova.blocks],
        "terms": [asdict(term) for term in effects.model.table()],
        "curvature_p": anova.curvature_p,
        "lack_of_fit_p": anova.lack_of_fit_p,
        "whole_plot_error": anova.plots and asdict(anova.plots),
        "error": asdict(anova.error),
        "lack_of_fit": anova.lack_of_fit and asdict(anova.lack_of_fit),
        "pure_error": anova.pure_error and asdict(anova.pure_error),
        "total": asdict(anova.total),
        "summary": effects.summary,
        "notes": effects.notes,
    }


def _factor(factor: FactorEffect) -> dict[str, Any]:
    return {
        **(asdict(factor.test) if factor.test else {}),
        "name": factor.variable.name,
        "unit": factor.variable.unit,
        "levels": factor.level_names if factor.variable.categories else factor.levels,
        "level_runs": factor.level_runs,
        "level_sums": factor.level_sums,
        "level_means": factor.level_means,
        "level_lows": factor.means.low,
        "level_highs": factor.means.high,
        "range": factor.range,
        "sum_of_squares": factor.sum_of_squares,
        "highest_at": factor.highest_at,
        "lowest_at": factor.lowest_at,
        "pooled": factor.test is None,
    }
