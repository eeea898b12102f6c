"""What `optimise` and `suggest` share: goals, bounds and constraints as options, and the file of proposals."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from app.cli.destinations import check_destinations, writing
from app.cli.option_values import number_in
from app.cli.study_options import add_study_arguments, study_from
from core.errors import InputError
from core.experiments.next_runs.outlook import MORE_RUNS, Outlook
from core.experiments.next_runs.wording import measure_label
from core.export.own_tables import Makings
from core.optimisation.request import Goal, Request, as_spelt
from core.optimisation.results import Proposals
from core.study.experiment import Experiment
from core.study.optimising import Optimising
from core.study.study import Study
from core.tables.cells import fold
from core.tables.dataset import Variable
from core.tables.notation import notation_of
from core.tables.table import Table, find_column
from core.tables.units import split_header
from core.tables.writing import write_table
from core.wording import quoted

Variables = tuple[Variable, ...]
GOAL_OPTIONS = (
    ("--maximise", "COL", "a response to make as high as possible"),
    ("--minimise", "COL", "a response to make as low as possible"),
    ("--match", "COL=VALUE[:TOLERANCE]", "a value to match; with no other goal, it is a measurement and its SD"),
    ("--weight", "COL=WEIGHT", "how much a goal counts in a compromise (default 1)"),
    ("--bound", "COL=LOW:HIGH", "a factor's range, or limits on a response; one end may be left out"),
    ("--fix", "COL=VALUE[,VALUE...]", "hold a factor at a value or category, or allow only those listed"),
    ("--step", "COL=STEP", "the steps that a factor can be set in"),
    ("--constraint", "TEXT", "a relation between factors, such as 'amplitude * frequency^2 <= 1700'"),
)
WANDER_OPTION = ("--wander", "COL=SD", "how much a setting wanders in production, as a standard deviation")


def add_request_arguments(parser: argparse.ArgumentParser, must_write: bool = True) -> None:
    add_study_arguments(parser)
    parser.add_argument("--out", type=Path, required=must_write, metavar="CSV", help="the file to write: .csv or .xlsx")
    add_goal_arguments(parser)
    parser.add_argument("--seed", type=int, metavar="N")
    parser.add_argument("--save", action="store_true", help="keep the request and its result in the study")


def add_goal_arguments(parser: argparse._ActionsContainer, without: Sequence[str] = ()) -> None:
    for option, metavar, text in GOAL_OPTIONS:
        american = [option.replace("ise", "ize")] if option.endswith("ise") else []
        if option not in without:
            parser.add_argument(option, *american, action="extend", nargs="+", default=[], metavar=metavar, help=text)
        parser.set_defaults(**{option.removeprefix("--"): []})


def with_options(
    request: Request, arguments: argparse.Namespace, table: Table, factors: Variables, responses: Variables
) -> Request:
    """Names are looked up among the table's headers."""
    reader = _Reader(table, factors, responses)
    request = replace(request, goals=tuple(request.goal(response.header) for response in responses))
    request = reader.bounds(arguments, reader.goals(arguments, request))
    return replace(request, constraints=(*request.constraints, *arguments.constraint))


def optimising_from(arguments: argparse.Namespace, **changes: Any) -> tuple[Study, Optimising]:
    """The table with the options as its request. Without a goal among them, they add to its own request."""
    study = study_from(arguments, partial(_is_asked_about, arguments))
    optimising = Optimising(study.experiment)
    surrogates = optimising.modelling.require_surrogates()
    makings = Makings(surrogates=surrogates)
    check_destinations(
        (), (arguments.study, *study.files), tables=[arguments.out] if arguments.out else [], makings=makings
    )
    # A goal that was guessed from a name counts only if the user has seen it in the window.
    saved = optimising.request if study.screening.optimum else study.screening.request
    request = Request() if arguments.maximise or arguments.minimise or arguments.match else saved
    assert optimising.modelling.table
    responses = tuple(surrogate.target for surrogate in surrogates)
    request = with_options(request, arguments, optimising.modelling.table, surrogates[0].inputs, responses)
    reader = _Reader(optimising.modelling.table, surrogates[0].inputs, responses)
    request = reader.wander(getattr(arguments, "wander", ()), request)
    if arguments.seed is not None and arguments.seed < 0:
        raise InputError("The seed cannot be negative.")
    given = {name: value for name, value in (changes | {"seed": arguments.seed}).items() if value is not None}
    return study, optimising.asking(request=replace(request, **given))


def _is_asked_about(arguments: argparse.Namespace, experiment: Experiment) -> bool:
    asked = [*arguments.maximise, *arguments.minimise, *(text.rpartition("=")[0] for text in arguments.match)]
    known = {fold(name) for header in experiment.modelling.targets for name in (header, split_header(header)[0])}
    if asked:
        return set(map(fold, asked)) <= known
    bounded = {fold(text.rpartition("=")[0]) for text in arguments.bound}
    return experiment.screening.optimum is not None or bool(bounded & known)


def write_proposals(
    path: Path | None, optimising: Optimising, proposals: Proposals, to_run: bool = False
) -> list[dict[str, Any]]:
    """In the columns of `predict`. Returns the rows, by header."""
    columns = optimising.with_predictions(proposals) | (optimising.blocks_and_plots(proposals) if to_run else {})
    rows = list(zip(*columns.values(), strict=True))
    if path:
        with writing(path, Makings(surrogates=optimising.surrogates)):
            write_table(path, list(columns), rows, notation_of(optimising.modelling.table))
    return [dict(zip(columns, row, strict=True)) for row in rows]


def outlook_keys(outlook: Outlook) -> dict[str, Any]:
    return {
        "measure": measure_label(outlook),
        "best_so_far": outlook.best.tolist(),
        "more_runs": MORE_RUNS,
        "gain": outlook.gain and dict(zip(("low", "median", "high"), outlook.gain, strict=True)),
        "unlikely_to_gain": outlook.settled,
        "still_going": outlook.going,
    }


class _Reader:
    def __init__(self, table: Table, factors: Variables, responses: Variables) -> None:
        self._table, self._factors, self._responses = table, factors, responses

    def goals(self, arguments: argparse.Namespace, request: Request) -> Request:
        goals = [Goal(self._response(text).header, "maximise") for text in arguments.maximise]
        goals += [Goal(self._response(text).header, "minimise") for text in arguments.minimise]
        for name, text in _pairs("--match", arguments.match):
            value, colon, tolerance = text.partition(":")
            numbers = number_in("--match", value), number_in("--match", tolerance) if colon else None
            goals.append(Goal(self._response(name).header, "match", *numbers))
        for goal in goals:
            if request.goal(goal.response).aim != "watch":
                raise InputError(f"'{goal.response}' was given two goals. Keep one, and use --bound for a limit.")
            request = request.with_goal(goal.response, aim=goal.aim, value=goal.value, tolerance=goal.tolerance)
        for name, text in _pairs("--weight", arguments.weight):
            request = request.with_goal(self._response(name).header, weight=number_in("--weight", text))
        return request

    def bounds(self, arguments: argparse.Namespace, request: Request) -> Request:
        for name, text in _pairs("--bound", arguments.bound):
            variable = self._among(
                name, self._factors + self._responses, "factors and responses" if self._factors else "responses"
            )
            if variable.categories or ":" not in text:
                request = self._fixed("--bound", self._factor(name), text, request)
                continue
            low, high = (number_in("--bound", end) if end.strip() else None for end in text.split(":", 1))
            change = request.with_goal if variable in self._responses else request.with_bound
            request = change(variable.header, low=low, high=high)
        for name, text in _pairs("--fix", arguments.fix):
            request = self._fixed("--fix", self._factor(name), text, request)
        for name, text in _pairs("--step", arguments.step):
            if (factor := self._factor(name)).categories:
                raise InputError(
                    f"'{factor.name}' holds categories, so it has no steps. Use --fix to choose among them."
                )
            request = request.with_bound(factor.header, step=number_in("--step", text))
        return request

    def wander(self, texts: Sequence[str], request: Request) -> Request:
        for name, text in _pairs("--wander", texts):
            request = request.with_wander(self._factor(name), number_in("--wander", text))
        return request

    def _fixed(self, option: str, factor: Variable, text: str, request: Request) -> Request:
        if not factor.categories:
            return request.with_bound(factor.header, values=tuple(number_in(option, word) for word in text.split(",")))
        is_one = as_spelt(factor, [text])[0] in factor.categories
        words = [text] if is_one else text.replace(":", ",").split(",")
        return request.with_bound(factor.header, categories=as_spelt(factor, words))

    def _factor(self, text: str) -> Variable:
        return self._among(text, self._factors, "factors")

    def _response(self, text: str) -> Variable:
        return self._among(text, self._responses, "modelled responses")

    def _among(self, text: str, variables: Sequence[Variable], kind: str) -> Variable:
        header = find_column(self._table, text.strip()).header
        if found := [variable for variable in variables if variable.header == header]:
            return found[0]
        raise InputError(f"'{header}' is not among the {kind}, which are {quoted((v.header for v in variables), 12)}.")


def _pairs(option: str, texts: Sequence[str]) -> list[tuple[str, str]]:
    if bare := [text for text in texts if "=" not in text]:
        form = next(metavar for name, metavar, _ in (*GOAL_OPTIONS, WANDER_OPTION) if name == option)
        raise InputError(f"{option} takes {form}, but was given '{bare[0]}'.")
    return [text.rpartition("=")[::2] for text in texts]
