"""`grainfit forces`"""

import argparse
import math
from functools import reduce
from pathlib import Path
from typing import Any

from app.cli.console import Output, TextTable, workers
from app.cli.destinations import check_destinations, writing
from app.cli.dump_options import add_dump_arguments, files_of, groups_from
from app.force_chains.estimation.wording import finding, newtons_sentence, scores_table, variants_table
from core.contacts.estimation.estimating import estimate_run, train_and_test
from core.contacts.estimation.newtons import mean_forces, metres_in_unit, write_estimate
from core.contacts.estimation.per_bin.feature_study import study_features
from core.contacts.estimation.results import METHOD_NAMES, METRES, FeatureStudy, Loading, Trial
from core.contacts.estimation.scores import Spread, train_test_gaps
from core.contacts.reading.loading import read_each
from core.contacts.run import Run
from core.errors import InputError
from core.study.additions import add_to_study, check_room, of_runs
from core.study.contacts import Contacts
from core.study.estimator_file import open_estimator, save_estimator
from core.study.file import SUFFIX
from core.study.forces import Forces
from core.study.study import Study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--train", nargs="+", type=Path, metavar="RUN", help="runs with forces to learn from")
    source.add_argument("--estimator", type=Path, metavar="STUDY", help="a saved estimator, or a study that has one")
    parser.add_argument(
        "--test",
        nargs="+",
        type=Path,
        required=True,
        metavar="RUN",
        help="the run to estimate; scored if it has forces",
    )
    parser.add_argument("--method", choices=list(METHOD_NAMES), help="by default equilibrium (force balance)")
    parser.add_argument("--feature-study", action="store_true", help="also compare inputs and amounts of training data")
    parser.add_argument("--confining-stress", type=_positive, metavar="KPA", help="gives forces in newtons")
    parser.add_argument("--thickness", type=_positive, default=1000.0, metavar="MM", help="of the discs (default 1000)")
    parser.add_argument("--length-unit", choices=[unit.replace("µ", "u") for unit in METRES], help="of the test run")
    parser.add_argument("--out", type=Path, metavar="CSV", help="write the estimated forces, a row a contact or bin")
    parser.add_argument("--save-estimator", type=Path, metavar="FILE", help=f"write the estimator alone ({SUFFIX})")
    parser.add_argument("--study", type=Path, metavar="STUDY", help="write the runs and results, for window or report")
    add_dump_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    _check(arguments)
    stress, unit = arguments.confining_stress, arguments.length_unit
    loading = Loading(stress and stress * 1e3, arguments.thickness / 1e3, unit and unit.replace("u", "µ"))
    saved = arguments.estimator and open_estimator(arguments.estimator, arguments.method)
    with workers(("scipy.sparse.linalg",)) as runner:
        surveys, to_train = groups_from(arguments, arguments.test, arguments.train or ())
        if len(surveys) > 1:
            raise InputError(f"--test takes one run, and this is {len(surveys)}. Name one run's folder or files.")
        surveys += to_train
        studies = arguments.save_estimator, arguments.study
        check_destinations((), (*files_of(surveys), arguments.estimator), tables=[arguments.out], studies=studies)
        if arguments.save_estimator:
            check_room(of_runs([]), arguments.save_estimator, "estimator")
        if arguments.study:
            check_room(of_runs(survey.name for survey in surveys), arguments.study, "forces")
        test, *training = read_each(surveys, runner)
        if stress:
            metres_in_unit(test, loading)
        contacts = reduce(Contacts.with_run, [*training, test], Contacts()) if arguments.study else None
        if saved:
            trial = Trial(saved, estimate_run(saved, test, runner))
        else:
            trial = train_and_test(training, test, arguments.method or "equilibrium", runner)
        features = study_features(training, test, runner) if arguments.feature_study else None
    output = _output(trial, test, loading, features)
    if arguments.out:
        with writing(arguments.out):
            write_estimate(arguments.out, trial.estimate, test, loading)
    if arguments.save_estimator:
        save_estimator(trial.estimator, arguments.save_estimator)
    if contacts:
        recorded = Forces(contacts).recording(trial, bool(saved), loading, features)
        add_to_study(Study(contacts=recorded), arguments.study, "forces")
    return output


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")


def _check(arguments: argparse.Namespace) -> None:
    if arguments.feature_study and not arguments.train:
        raise InputError("--feature-study trains new networks, so it needs --train.")
    if arguments.confining_stress and arguments.method == "per-bin":
        raise InputError("The per-bin networks give only the shape of the rose. For newtons, use --method equilibrium.")
    if arguments.out and arguments.out.suffix.lower() not in (".csv", ".tsv"):
        raise InputError(f"--out writes a CSV file, so {arguments.out.name} will not do. For a study, use --study.")


def _output(trial: Trial, test: Run, loading: Loading, features: FeatureStudy | None) -> Output:
    estimator, estimate, check = trial.estimator, trial.estimate, trial.estimate.check
    data: dict[str, Any] = {
        "method": estimator.method,
        "frames": len(test.frames),
        **dict.fromkeys(("median_r", "min_r", "max_r", "std_r")),
        "training_median_r": Spread.of(estimator.training_r).median,
        "notes": [*test.notes, *estimate.notes],
    }
    if estimate.forces:
        data |= {"contact_r": check and check.contact_r, "mean_force": mean_forces(estimate, test, loading)}
    if estimate.rehearsal:
        data["expected_contact_r"] = estimate.rehearsal.contact_r
    if check:
        data |= _scores(Spread.of(check.bin_r)) | {
            "baseline_median_r": Spread.of(check.baseline_r).median,
            "median_gap": Spread.of(train_test_gaps(estimator.training_r, check.bin_r)).median,
            "bin_r": check.bin_r,
        }
    sentences = (*finding(estimator, estimate, test), newtons_sentence(estimate, test, loading), *data["notes"])
    tables = [scores_table(trial)] if check and check.is_scored_by_bin else []
    if features:
        tables.append(variants_table(features))
        data["feature_study"] = [
            {"name": each.name, "inputs": each.inputs, "share": each.share, **_scores(Spread.of(each.bin_r))}
            for each in features.variants
        ]
    return Output(data, [*filter(None, sentences), *(TextTable(each.headers, each.texts) for each in tables)])


def _scores(spread: Spread) -> dict[str, float]:
    return {"median_r": spread.median, "min_r": spread.worst, "max_r": spread.best, "std_r": spread.deviation}
