"""`grainfit forces`"""

import argparse
import math
import re
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any, get_args

from app.cli.console import Output, TextTable, workers
from app.cli.destinations import check_destinations, writing
from app.cli.dump_options import add_dump_arguments, files_of, groups_from
from app.cli.pictures import add_picture_arguments, check_pictures, picture_paths, viewpoint_from, write_pictures
from app.force_chains.estimation.wording import finding, gravity_of, newtons_sentence, scores_table, variants_table
from core.contacts.estimation.estimating import estimate_run, train_and_test
from core.contacts.estimation.force_balance.built_in import built_in_estimator
from core.contacts.estimation.newtons import mean_forces, metres_in_unit, run_with_estimate, write_estimate
from core.contacts.estimation.per_bin.feature_study import study_features
from core.contacts.estimation.results import METHOD_NAMES, METRES, FeatureStudy, Gravity, Loading, Trial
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
from core.workers.tasks import Runner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--train", nargs="+", type=Path, metavar="RUN", help="runs with forces to learn from")
    source.add_argument("--estimator", type=Path, metavar="STUDY", help="a saved one, in place of the built-in one")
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
    parser.add_argument("--axial-stress", type=_positive, metavar="KPA", help="if known, beside the confining stress")
    parser.add_argument("--friction", type=_not_negative, metavar="MU", help="between the particles, if known")
    parser.add_argument(
        "--gravity",
        choices=get_args(Gravity),
        default="auto",
        metavar="WAY",
        help="the way down in a bed, such as --gravity=-z, or none (default: found from the outline)",
    )
    parser.add_argument("--density", type=_positive, metavar="KG/M3", help="of a bed's particles; gives newtons")
    parser.add_argument("--thickness", type=_positive, default=1000.0, metavar="MM", help="of the discs (default 1000)")
    parser.add_argument("--length-unit", choices=[unit.replace("µ", "u") for unit in METRES], help="of the test run")
    parser.add_argument("--out", type=Path, metavar="CSV", help="write the estimated forces, a row a contact or bin")
    parser.add_argument("--save-estimator", type=Path, metavar="FILE", help=f"write the estimator alone ({SUFFIX})")
    parser.add_argument("--study", type=Path, metavar="STUDY", help="write the runs and results, for window or report")
    add_picture_arguments(parser)
    add_dump_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    _check(arguments)
    stress, unit = arguments.confining_stress, arguments.length_unit
    loading = Loading(
        confining_stress=stress and stress * 1e3,
        thickness=arguments.thickness / 1e3,
        length_unit=unit and unit.replace("u", "µ"),
        axial_stress=arguments.axial_stress and arguments.axial_stress * 1e3,
        density=arguments.density,
        friction=arguments.friction,
        gravity=arguments.gravity,
    )
    saved = arguments.estimator and open_estimator(arguments.estimator, arguments.method)
    with workers(("scipy.spatial",)) as runner:
        surveys, to_train = groups_from(arguments, arguments.test, arguments.train or ())
        if len(surveys) > 1:
            raise InputError(f"--test takes one run, and this is {len(surveys)}. Name one run's folder or files.")
        surveys += to_train
        studies = arguments.save_estimator, arguments.study
        check_destinations((), (*files_of(surveys), arguments.estimator), tables=[arguments.out], studies=studies)
        check_pictures(arguments, [*files_of(surveys), arguments.estimator, arguments.out, *studies])
        if picture_paths(arguments) and (saved.method if saved else arguments.method) == "per-bin":
            raise InputError("The per-bin networks give only the shape of the rose. For chains, use force balance.")
        if arguments.save_estimator:
            check_room(of_runs([]), arguments.save_estimator, "estimator")
        if arguments.study:
            check_room(of_runs(survey.name for survey in surveys), arguments.study, "forces")
        test, *training = read_each(surveys, runner)
        if stress or loading.density:
            metres_in_unit(test, loading)
        contacts = (
            reduce(Contacts.with_run, [*training, test], Contacts(viewpoint=viewpoint_from(arguments)))
            if arguments.study
            else None
        )
        if training:
            trial = train_and_test(training, test, arguments.method or "equilibrium", runner, loading.known)
        else:
            estimator = saved or built_in_estimator(test.dimensions)
            trial = Trial(estimator, estimate_run(estimator, test, runner, loading.known))
        features = study_features(training, test, runner) if arguments.feature_study else None
    output = _output(trial, test, loading, features)
    if arguments.out:
        with writing(arguments.out):
            write_estimate(arguments.out, trial.estimate, test, loading)
    if arguments.save_estimator:
        save_estimator(trial.estimator, arguments.save_estimator)
    if contacts:
        recorded = Forces(contacts).recording(trial, not training, loading, features)
        add_to_study(Study(contacts=recorded), arguments.study, "forces")
    if picture_paths(arguments) and (shown := run_with_estimate(trial.estimate, test, loading)):
        return replace(output, text=[*output.text, *write_pictures(arguments, shown, Runner())])
    return output


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")


def _not_negative(text: str) -> float:
    return 0.0 if re.fullmatch(r"0+(\.0*)?", text) else _positive(text)


def _check(arguments: argparse.Namespace) -> None:
    if arguments.feature_study and not arguments.train:
        raise InputError("--feature-study trains new networks, so it needs --train.")
    if not (arguments.train or arguments.estimator):
        if arguments.method == "per-bin":
            raise InputError(
                "The built-in estimator is force balance. The per-bin networks need --train or --estimator."
            )
        if arguments.save_estimator:
            raise InputError("The built-in estimator needs no saving. To make one of your own, add --train.")
    if arguments.axial_stress and not arguments.confining_stress:
        raise InputError("--axial-stress counts only beside --confining-stress. Give both.")
    if (arguments.confining_stress or arguments.density) and arguments.method == "per-bin":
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
        data |= {"built_in": not estimator.run_names, "gravity": gravity_of(estimate, test)}
    if estimate.rehearsal:
        data["expected_contact_r"] = estimate.rehearsal.contact_r
        data["expected_contact_r_range"] = estimate.rehearsal.bounds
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
