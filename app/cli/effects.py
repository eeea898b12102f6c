"""`grainfit effects`: range analysis and ANOVA."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from app.cli.console import Output, TextTable
from app.cli.table_options import add_role_arguments, add_table_arguments, choices_from, table_from, warnings_about
from core.errors import InputError
from core.experiments.analysis.effects import Effects, analyse_effects
from core.experiments.analysis.means import FactorEffect
from core.experiments.analysis.settings import EffectsSettings
from core.experiments.analysis.tabulation import anova_table, level_table, pair_table, range_table
from core.tables.table import find_column
from core.wording import quoted

PAIRS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, metavar="TABLE", help="the trials and their results")
    add_role_arguments(parser)
    parser.add_argument("--pool", nargs="+", default=(), metavar="COL", help="factors to count as error in the ANOVA")
    add_table_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    table = table_from(arguments, arguments.table)
    choices = choices_from(arguments, table)
    pooled = tuple(find_column(table, text).header for text in arguments.pool)
    if strangers := [header for header in pooled if header not in choices.inputs]:
        raise InputError(f"Only factors can be pooled, and {quoted(strangers)} is not among the inputs.")
    if not choices.targets:
        raise InputError(f"{table.name} has no column of results. Fill one in, and name it with --target.")
    results = [analyse_effects(table, choices, target, EffectsSettings(pooled)) for target in choices.targets]
    warnings = warnings_about(table, choices)
    text: list[str | TextTable] = list(warnings)
    for effects in results:
        text += [effects.summary, *(note for note in effects.notes if note not in warnings)]
        for part in (
            range_table(effects),
            level_table(effects),
            anova_table(effects),
            pair_table(effects, PAIRS_SHOWN),
        ):
            if part.rows:
                text += [f"{part.title} of {effects.target.label}", TextTable(part.headers, part.texts)]
    return Output({"targets": [_target(effects) for effects in results], "warnings": warnings}, text)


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
