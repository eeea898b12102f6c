"""The options of `calibrate` that say what was measured, and what is known of the parameters."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from app.cli.option_values import number_in
from app.cli.table_options import table_from
from core.calibration.measured_curves import SimulatedResult, as_repeats, read_curves
from core.calibration.question import Fidelity, Known, Measurement, Question
from core.calibration.verification import Settings
from core.errors import InputError
from core.optimisation.request import as_spelt
from core.study.calibrating import Calibrating
from core.study.calibration_work import CalibrationWork
from core.study.file import SUFFIX
from core.study.simulated_tests import Outline, outline_of, with_results
from core.study.study import Study
from core.tables.cells import fold
from core.tables.dataset import Variable
from core.tables.table import Table
from core.tables.units import split_header
from core.wording import quoted

OPTIONS = {
    "--measured": ("COL=VALUE[:SD][@INPUT=VALUE...]", "a measured number, and its conditions; again for a repeat"),
    "--curve": ("COL=TABLE[@INPUT=VALUE...]", "a measured curve: x and y by name, or else x, y and perhaps sd"),
    "--error": ("COL=SD", "the standard deviation of a curve's points"),
    "--at": (
        "INPUT=VALUE",
        "an input that the lab set; with no value, the curve's table lists it",
    ),
    "--known": ("INPUT=VALUE:SD", "a parameter that was measured on its own"),
    "--bound": ("INPUT=LOW:HIGH", "a parameter's range; one end may be left out"),
    "--fix": ("INPUT=VALUE", "hold a parameter at a value or category"),
    "--constraint": ("TEXT", "a relation between parameters, such as 'rolling <= sliding'"),
    "--cost": ("LEVEL=COST", "what a run costs at each fidelity, in any one unit"),
}


def add_question_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the question (COL is a result, or TABLE/COL if several tests have it)")
    for option, (metavar, text) in OPTIONS.items():
        group.add_argument(option, action="extend", nargs="+", default=[], metavar=metavar, help=text)
    group.add_argument(
        "--fidelity", metavar="INPUT=FINEST", help="the input that tells cheap runs from costly, or none"
    )
    group.add_argument("--seed", type=int, metavar="N")


def curve_files(arguments: argparse.Namespace) -> list[Path]:
    return [Path(_with_conditions("--curve", text)[1]) for text in arguments.curve]


def measured_names(arguments: argparse.Namespace) -> list[str]:
    return [_with_conditions("--measured", text)[0] for text in arguments.measured]


def _curve_table(arguments: argparse.Namespace, path: Path) -> Table:
    """The options on how numbers and letters are written hold for it too."""
    own: dict[str, object] = {"sheet": [], "append": [], "stack": [], "header_line": None, "along": ""}
    return table_from(argparse.Namespace(**vars(arguments) | own), path)


def with_question(study: Study, tests: Sequence[str], arguments: argparse.Namespace) -> Study:
    """Measurements take the place of the study's own. What a study that is a SOURCE knows of its inputs still holds."""
    work, is_source = study.calibration, any(path.suffix.lower() == SUFFIX for path in arguments.source)
    if arguments.measured or arguments.curve:
        known = work.question if is_source else Question()
        work = work.with_only(replace(known, measurements=_measurements(study, tests, known, arguments)))
    elif arguments.at:
        raise InputError("--at gives the conditions of --measured and --curve, so it needs one of them.")
    calibrating = Calibrating(study.with_parts(calibration=work))
    if not calibrating.measurements:
        names = [each.variable.name for outline in calibrating.outlines.values() for each in outline.results]
        raise InputError(f"Say what was measured of {quoted(names, 12) or 'the results'}, with --measured or --curve.")
    work = _with_errors(calibrating, arguments.error)
    return study.with_parts(calibration=_with_knowledge(work, list(calibrating.inputs.values()), arguments))


def _measurements(
    study: Study, tests: Sequence[str], known: Question, arguments: argparse.Namespace
) -> tuple[Measurement, ...]:
    found, used = list[Measurement](), set[str]()
    for option, text in [*(("--measured", t) for t in arguments.measured), *(("--curve", t) for t in arguments.curve)]:
        name, given, own = _with_conditions(option, text)
        outline, result = _result(study, tests, name)
        if (option == "--curve") != bool(result.along):
            kind, other = ("curve", "--curve") if result.along else ("number", "--measured")
            along = "" if result.along else " For a table with a row a point, name the curves' x with --along."
            raise InputError(f"'{result.variable.name}' is a {kind} in the simulation, so give it with {other}.{along}")
        shared = [each for each in arguments.at if _found(each.partition("=")[0], outline.inputs)]
        used |= set(shared)
        unset = {header: "" for each in known.measurements if each.test == outline.name for header in each.conditions}
        conditions = unset | _conditions([*shared, *own], outline)
        blank = Measurement(test=outline.name, response=result.variable.header, conditions=conditions)
        if result.along:
            found += read_curves(_curve_table(arguments, Path(given)), result, blank, outline.results)
        else:
            value, colon, error = given.partition(":")
            found += [
                replace(blank, values=(number_in(option, value),), error=_error(option, error) if colon else None)
            ]
    if unused := [each.partition("=")[0] for each in arguments.at if each not in used]:
        raise InputError(f"--at names {quoted(unused)}, which is no input of a measured test.")
    return tuple(as_repeats(found))


def _result(study: Study, tests: Sequence[str], text: str) -> tuple[Outline, SimulatedResult]:
    found, known = [], []
    for test in tests:
        experiment = study.experiments[test]
        name = text[len(test) + 1 :] if fold(text).startswith(fold(test) + "/") else text
        choices = experiment.modelling.choices
        named = [h for h in (*choices.roles, *choices.curves) if fold(name) in (fold(h), fold(split_header(h)[0]))]
        if outline := outline_of(test, with_results(experiment, named)):
            known += [each.variable.name for each in outline.results]
            own = [each for each in outline.results if _found(name, [each.variable])]
            own = own or [each for each in outline.results if fold(name) in map(fold, each.names)]
            found += [(outline, each) for each in own]
    if len(found) > 1:
        options = quoted(f"{outline.name}/{result.variable.header}" for outline, result in found)
        raise InputError(f"'{text}' could be {options}. Say which.")
    if not found:
        raise InputError(f"'{text}' is no result of the runs." + f" They give {quoted(known, 12)}." * bool(known))
    return found[0]


def _conditions(texts: Sequence[str], outline: Outline) -> Settings:
    conditions: Settings = {}
    for name, _, value in (text.partition("=") for text in texts):
        variable = _input(name, outline.inputs)
        conditions[variable.header] = _level("--at", variable, value) if value.strip() else ""
    return conditions


def _with_errors(calibrating: Calibrating, texts: Sequence[str]) -> CalibrationWork:
    work = calibrating.work
    for name, text in (_pair("--error", each) for each in texts):
        outline, result = _result(calibrating.study, calibrating.measured_tests, name)
        own = [m for m in calibrating.measurements if (m.test, m.response) == (outline.name, result.variable.header)]
        if not own:
            raise InputError(f"--error names '{name}', which was not measured.")
        work = work.with_measurements(replace(each, error=_error("--error", text), point_errors=None) for each in own)
    return work


def _with_knowledge(
    work: CalibrationWork, inputs: Sequence[Variable], arguments: argparse.Namespace
) -> CalibrationWork:
    for name, text in (_pair("--known", each) for each in arguments.known):
        header, (value, error) = _input(name, inputs).header, _halves("--known", name, text)
        work = work.with_known(header, Known(header, number_in("--known", value), _error("--known", error)))
    for name, text in (_pair("--bound", each) for each in arguments.bound):
        low, high = (number_in("--bound", end) if end.strip() else None for end in _halves("--bound", name, text))
        work = work.with_bound(_input(name, inputs).header, low=low, high=high)
    for name, text in (_pair("--fix", each) for each in arguments.fix):
        level = _level("--fix", variable := _input(name, inputs), text)
        fixed = {"categories": (level,)} if variable.categories else {"values": (level,)}
        work = work.with_bound(variable.header, **fixed)
    fidelity = work.question.fidelity
    if arguments.fidelity and fold(arguments.fidelity) == "none":
        fidelity = Fidelity(column="", finest="")
    elif arguments.fidelity:
        name, text = _pair("--fidelity", arguments.fidelity)
        fidelity = Fidelity(
            column=(variable := _input(name, inputs)).header, finest=_level("--fidelity", variable, text)
        )
    if arguments.cost:
        if not (fidelity and fidelity.column):
            raise InputError("--cost is for the levels of --fidelity, so give that too.")
        pairs = (_pair("--cost", each) for each in arguments.cost)
        fidelity = replace(fidelity, costs={level: _error("--cost", cost) for level, cost in pairs})
    if arguments.seed is not None and arguments.seed < 0:
        raise InputError("The seed cannot be negative.")
    constraints = tuple(dict.fromkeys((*work.question.constraints, *arguments.constraint)))
    seed = work.question.seed if arguments.seed is None else arguments.seed
    return work.asking(fidelity=fidelity, constraints=constraints, seed=seed)


def _with_conditions(option: str, text: str) -> tuple[str, str, list[str]]:
    """The result, what is given of it, and each INPUT=VALUE. A file's name may have an @ too."""
    name, given = _pair(option, text)
    conditions: list[str] = []
    while "=" in given.rpartition("@")[2] and "@" in given and not Path(given).exists():
        given, _, last = given.rpartition("@")
        conditions.insert(0, last)
    return name, given, conditions


def _pair(option: str, text: str) -> tuple[str, str]:
    name, equals, rest = text.partition("=")
    if not (equals and name.strip() and rest.strip()):
        raise InputError(f"{option} takes {OPTIONS.get(option, ('INPUT=FINEST',))[0]}, but was given '{text}'.")
    return name.strip(), rest


def _halves(option: str, name: str, text: str) -> list[str]:
    if text.count(":") != 1:
        raise InputError(f"{option} takes {OPTIONS[option][0]}, but was given '{name}={text}'.")
    return text.split(":")


def _found(text: str, variables: Sequence[Variable]) -> Variable | None:
    exact = (each for each in variables if text in (each.header, each.name))
    return next(exact, None) or next((v for v in variables if fold(text) in (fold(v.header), fold(v.name))), None)


def _input(text: str, inputs: Sequence[Variable]) -> Variable:
    if not (found := _found(text.strip(), inputs)):
        raise InputError(f"'{text}' is not among the inputs, which are {quoted((each.name for each in inputs), 12)}.")
    return found


def _level(option: str, variable: Variable, text: str) -> float | str:
    return as_spelt(variable, [text.strip()])[0] if variable.categories else number_in(option, text)


def _error(option: str, text: str) -> float:
    if (number := number_in(option, text)) <= 0:
        raise InputError(f"{option} needs more than 0 where it has '{text}'.")
    return number
