"""`grainfit optimise`: the best settings, with a study's models."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from app.cli.calibration_output import answer_keys, answer_text
from app.cli.console import Output, TextTable
from app.cli.destinations import check_destinations, check_suffix
from app.cli.request_options import WANDER_OPTION, add_request_arguments, optimising_from, write_proposals
from core.errors import InputError
from core.numbers import counted
from core.optimisation.design_space.wording import at_fault
from core.optimisation.results import DesignSpace, Optimum
from core.optimisation.tabulation import contests_table, results_table, settings_table
from core.optimisation.wording import contest_finding, detail, headline
from core.study.calibration_work import is_calibration
from core.study.file import save_study
from core.study.matched_settings import match_settings
from core.study.optimising import Optimising
from core.study.study import Study
from core.tables.reading.files import hidden_row_notes
from core.wording import quoted
from core.workers.tasks import Runner

METHODS = {"automatic": "automatic", "grey-wolf": "grey wolf", "particle-swarm": "particle swarm"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_request_arguments(parser, must_write=False)
    option, metavar, text = WANDER_OPTION
    parser.add_argument(option, action="extend", nargs="+", default=[], metavar=metavar, help=text)
    parser.add_argument("--safe", type=float, metavar="PER_CENT", help="the chance that counts as safe (default 90)")
    parser.add_argument("--method", choices=METHODS, help="how to search (default automatic)")
    parser.add_argument("--bold", action="store_true", help="follow the plain prediction, even where data is thin")
    parser.add_argument("--compare", action="store_true", help="also race grey wolf against particle swarm")
    parser.add_argument("--report", type=Path, metavar="PDF", help="write the report, with the settings sheet")


def run(arguments: argparse.Namespace) -> Output:
    check_suffix("--report", arguments.report, ".pdf")
    check_destinations([arguments.report], ())
    study, optimising = optimising_from(
        arguments, method=METHODS.get(arguments.method), cautious=False if arguments.bold else None
    )
    if arguments.safe is not None:
        optimising = optimising.asking(request=optimising.request.with_safe_chance(arguments.safe))
    if not (optimising.request.has_aim or optimising.request.seeks_design_space):
        names = quoted(optimising.modelling.targets, 12)
        raise InputError(
            f"Say what is wanted of {names} with --maximise, --minimise or --match, or give limits with --bound."
        )
    if arguments.compare and optimising.request.seeks_design_space:
        raise InputError("--compare races the searches for a goal alone. Give it a goal, and no --wander.")
    if is_calibration(optimising.request):
        return _calibrate(study, optimising, arguments)
    # A search takes less time than starting a worker process would.
    optimum = optimising.work_out("optimum", Runner())
    screening = optimising.keeping("optimum", optimum, optimising.screening)
    rows = write_proposals(arguments.out, optimising.asking(**vars(screening)), optimum.proposals)
    tables = [settings_table(optimum, 0), results_table(optimum, 0)]
    modelling = optimising.modelling
    warnings = [*optimum.warnings(0), *optimising.doubts, *hidden_row_notes(modelling.table, modelling.choices)]
    text: list[str | TextTable] = [headline(optimum), detail(optimum), *warnings]
    if arguments.compare:
        screening = optimising.keeping("contests", optimising.work_out("contests", Runner()), screening)
        tables.append(contests_table(screening.contests))
        text += map(contest_finding, screening.contests)
    for table in tables:
        text += [
            TextTable(table.headers, table.texts),
            *([table.legend] if optimum.design_space and table.legend else []),
        ]
    if arguments.out:
        text.append(f"Wrote {counted(len(rows), 'proposal')} to {arguments.out}, the recommended one first.")
    return _kept(study.with_parts(screening=screening), arguments, _data(optimum, rows) | {"warnings": warnings}, text)


def _calibrate(study: Study, optimising: Optimising, arguments: argparse.Namespace) -> Output:
    matched, modelling = match_settings(study, optimising, Runner()), optimising.modelling
    study, answer, hidden = matched.study, matched.answer, hidden_row_notes(modelling.table, modelling.choices)
    rows, keys = write_proposals(arguments.out, optimising, matched.settings.proposals), answer_keys(answer)
    text = [*answer_text(answer), *hidden]
    if arguments.out:
        text.append(f"Wrote {counted(len(rows), 'proposal')} to {arguments.out}, the recommended one first.")
    if arguments.compare:
        contests = optimising.work_out("contests", Runner())
        study = study.with_parts(screening=optimising.keeping("contests", contests, study.screening))
        text += map(contest_finding, contests)
    matching = {each.variable.header: [*(sorted(each.likely) or (each.low, each.high))] for each in answer.parameters}
    data = keys | _data(matched.settings, rows) | {"matching": matching, "warnings": keys["warnings"] + hidden}
    return _kept(study, arguments, data, text)


def _kept(study: Study, arguments: argparse.Namespace, data: dict[str, Any], text: list[str | TextTable]) -> Output:
    if arguments.save:
        save_study(study, arguments.study)
    if arguments.report:
        from app.report.document import write_report

        write_report(study, arguments.report)
    if arguments.compare:
        data["methods"] = [
            {
                "objective": contest.label,
                "method": search.method,
                "evaluations": search.evaluations,
                "ends": search.curves[:, -1],
            }
            for contest in study.screening.contests
            for search in contest.searches
        ]
    return Output(data, text)


def _design_space(optimum: Optimum, space: DesignSpace) -> dict[str, Any]:
    factors, responses = optimum.proposals.factors, optimum.proposals.responses
    box = () if space.box is None else zip(factors, space.box, strict=True)
    each = zip(responses, optimum.goals, space.each[0], strict=True)
    return {
        "chance": space.chances[0],
        "settings": {header: cells[0] for header, cells in optimum.proposals.settings().items()},
        "chances": {response.header: chance for response, goal, chance in each if goal.has_band},
        "box": [
            {"name": factor.header, "low": low, "high": high} for factor, (low, high) in box if not factor.categories
        ],
        "safe_categories": space.categories,
        "at_fault": [responses[index].header for index in at_fault(space, space.shortfall)] if space.shortfall else [],
    }


def _data(optimum: Optimum, rows: list[dict[str, Any]]) -> dict[str, Any]:
    proposals = optimum.proposals
    data: dict[str, Any] = {
        "goals": [asdict(goal) for goal in optimum.goals],
        "proposals": [{"name": optimum.name(line), "values": row} for line, row in enumerate(rows)],
        "best_run": None,
    }
    if optimum.best_run is not None:
        measured = zip(proposals.responses, optimum.runs.y[optimum.best_run], strict=True)
        data["best_run"] = {
            "row": optimum.runs.rows[optimum.best_run] + 1,
            "allowed": optimum.best_run_allowed,
            "measured": {response.header: value for response, value in measured},
        }
    if optimum.design_space:
        data |= _design_space(optimum, optimum.design_space)
    return data
