"""The options that say which models to compare, and how."""

import argparse
from typing import get_args, get_type_hints

from core.benchmark.settings import BenchmarkSettings
from core.errors import InputError
from core.experiments.analysis.by_hand import named_terms
from core.experiments.analysis.runs import usable_runs
from core.models.catalogue import CATALOGUE, default_models, find_model
from core.models.model import Effort
from core.models.preprocessing import Preprocessing
from core.models.regression.choice import REGRESSION, RegressionChoice
from core.tables.choices import Choices
from core.tables.derived import with_derived
from core.tables.table import Table, find_column

USUAL = BenchmarkSettings()
TERMS_HELP = "A, A^2, A*B, or linear, interactions or quadratic"


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("models").add_argument
    add("--models", nargs="+", metavar="NAME", help=f"compare only these, out of: {', '.join(CATALOGUE)}")
    add("--use", metavar="NAME", help="test and save this model, and not the recommended one")
    add("--terms", nargs="+", metavar="TERM", help=f"use the regression with these terms: {TERMS_HELP}")
    add("--effort", choices=get_args(Effort), default=USUAL.effort, help="how much tuning (default: %(default)s)")
    add("--seed", type=int, default=USUAL.seed, metavar="N", help="fixes every random choice (default: %(default)s)")
    add("--folds", type=int, default=USUAL.folds, metavar="N", help="of the cross-validation (default: %(default)s)")
    add("--repeats", type=int, metavar="N", help="of the cross-validation (default: more for a small table)")
    add(
        "--test-share",
        type=float,
        default=USUAL.test_share,
        metavar="SHARE",
        help="of the runs to keep for the test, from 0 to 0.5 (default: %(default)s)",
    )
    add = parser.add_argument_group("preparation, fitted inside each fold").add_argument
    for name, text in (("scaling", "of the inputs"), ("imputation", "what fills a missing input")):
        kinds, usual = get_args(get_type_hints(Preprocessing)[name]), getattr(USUAL.preprocessing, name)
        add(f"--{name}", choices=kinds, default=usual, help=f"{text} (default: {usual})")
    parser.set_defaults(logs_targets=True)
    add("--pca", type=float, metavar="SHARE", help="keep principal components that hold this share of the variance")
    add("--keep-features", type=int, metavar="N", help="keep the N features most related to the target")


def settings_from(arguments: argparse.Namespace, table: Table, choices: Choices) -> BenchmarkSettings:
    asked = {find_model(text).name for text in arguments.models or ()} or set(default_models(arguments.effort))
    asked |= set(filter(None, [_used(arguments)]))
    preprocessing = _preprocessing(arguments, table, choices)
    terms = {
        target: named_terms(usable_runs(table, choices, target).layout, arguments.terms)
        for target in (choices.targets if arguments.terms else ())
    }
    models = tuple(name for name in CATALOGUE if name in asked)
    return BenchmarkSettings(
        models=None if models == default_models(arguments.effort) else models,
        folds=arguments.folds,
        repeats=arguments.repeats,
        test_share=arguments.test_share,
        seed=arguments.seed,
        effort=arguments.effort,
        preprocessing=preprocessing,
        regressions={target: RegressionChoice(each, preprocessing.log_target) for target, each in terms.items()},
    )


def picked_from(arguments: argparse.Namespace, choices: Choices) -> dict[str, str]:
    return dict.fromkeys(choices.targets, model) if (model := _used(arguments)) else {}


def _used(arguments: argparse.Namespace) -> str | None:
    if arguments.use:
        return find_model(arguments.use).name
    return REGRESSION if arguments.terms else None


def _preprocessing(arguments: argparse.Namespace, table: Table, choices: Choices) -> Preprocessing:
    if arguments.pca is not None and not 0 < arguments.pca <= 1:
        raise InputError("--pca takes a share above 0 and up to 1, such as 0.95.")
    if arguments.keep_features is not None and arguments.keep_features < 1:
        raise InputError("--keep-features must keep at least 1.")
    logged = {find_column(with_derived(table, choices), text).header for text in arguments.log}
    log_target = not logged.isdisjoint(choices.targets)
    if log_target and not logged.issuperset(choices.targets):
        raise InputError("--log takes all the targets or none. Fit them one at a time to treat them differently.")
    return Preprocessing(
        scaling=arguments.scaling,
        imputation=arguments.imputation,
        log_target=log_target,
        pca_variance=arguments.pca,
        keep_features=arguments.keep_features,
    )
