"""`grainfit calibrate`: the parameters that match the lab's measurements, with their intervals."""

import argparse
import contextlib
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from app.cli.calibration_output import answer_keys, answer_text, verification_keys, verification_text
from app.cli.calibration_sources import gather
from app.cli.console import Output
from app.cli.destinations import check_destinations, check_suffix, writing
from app.cli.question_options import add_question_arguments, curve_files, with_question
from app.cli.running import check_problem, make_runs, steer
from app.cli.study_options import add_workspace_argument
from app.cli.table_options import add_role_arguments, add_table_arguments
from core.atomic import replacing
from core.calibration.results import NextRun
from core.calibration.tabulation import sheet_of
from core.calibration.wording import as_typed
from core.campaigns.dispatcher import Where
from core.campaigns.plan import check_count
from core.campaigns.session import Session
from core.errors import InputError
from core.experiments.next_runs import MOST_RUNS
from core.study.calibrated_runs import check_seeds, filled_deck, verification_runs
from core.study.calibrating import Calibrating
from core.study.calibration_loop import USUAL_SHEET, CalibrationLoop, usual_budget
from core.study.file import SUFFIX, open_study, save_study
from core.study.solver_runs import Arrival, with_runs
from core.study.study import Study
from core.tables.cleaning.findings import rejection_warnings
from core.tables.writing import write_table
from core.workers.tasks import Runner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", type=Path, nargs="+", metavar="SOURCE", help="a study, a table of runs, or a campaign"
    )
    add_workspace_argument(parser)
    add_question_arguments(parser)
    runs = parser.add_argument_group("with a campaign, runs are chosen and made until the answer stops improving")
    runs.add_argument("--runs", type=int, metavar="N", help="the most in all (default: 10 a parameter)")
    runs.add_argument("--verify", type=int, metavar="N", help="then run the calibrated set with N seeds")
    runs.add_argument("--jobs", type=int, metavar="N", help="how many at once (default: what fills the cores)")
    runs.add_argument("--on", choices=get_args(Where), default="local", help="where to run")
    runs.add_argument("--keep-going", action="store_true", help="even if the first runs all fail alike")
    files = parser.add_argument_group("what to write")
    files.add_argument("--out", type=Path, metavar="STUDY", help="a campaign's runs go beside it, in NAME.runs")
    files.add_argument("--samples", type=Path, metavar="CSV", help="draws from the posterior, a column a parameter")
    files.add_argument("--report", type=Path, metavar="PDF")
    files.add_argument("--deck", type=Path, metavar="FOLDER", help="the campaign's deck with the values filled in")
    files.add_argument("--next-runs", type=Path, metavar="CSV", help="the runs that would help most, for you to make")
    files.add_argument("--count", type=int, default=USUAL_SHEET, metavar="N", help="of those (default %(default)s)")
    add_table_arguments(parser)
    add_role_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    sources = gather(arguments)
    study = with_question(sources.study, sources.tests, arguments)
    running = [name for name in Calibrating(study).runnable if name in sources.campaigns]
    _check(arguments, Calibrating(study), running)
    notes, data = _taken_as_given(Calibrating(study)), dict[str, Any]()
    if running:
        study = _close_the_loop(study, running, arguments, notes, data)
    elif arguments.runs is not None:
        notes.append("No run was made: --runs is for a campaign file.")
    if arguments.next_runs:
        study, next_runs = Calibrating(study).answered_with_runs(Runner(), arguments.count)
    else:
        study, next_runs = Calibrating(study).answered(Runner()), []
    _save(study, arguments)
    if arguments.verify is not None:
        _save(study := _verify(study, running, arguments, notes), arguments)
    calibrating = Calibrating(study)
    answer = calibrating.answer
    assert answer
    text, data = answer_text(answer), answer_keys(answer) | data
    if study.calibration.checks and (verification := calibrating.verifications(Runner())[0]).has_runs:
        text, data = text + verification_text(verification), data | {"verification": verification_keys(verification)}
    written = [*filter(None, [arguments.out]), *_write(calibrating, next_runs, arguments, notes)]
    return Output(data | {"notes": notes}, [*text, *notes, *(f"Wrote {path}." for path in written)])


def _taken_as_given(calibrating: Calibrating) -> list[str]:
    """What the user may not expect: how the tables were read, and what a study knew already."""
    notes, question = [], calibrating.question
    for modelling in (calibrating.study.experiments[name].modelling for name in calibrating.measured_tests):
        if modelling.table:
            notes += [*modelling.table.notes, *rejection_warnings(modelling.table, modelling.choices)]
    notes += [
        f"'{each.parameter}' is taken as known: {as_typed(each.value)} ± {as_typed(each.error)}."
        for each in question.known
    ]
    return notes + [f"It keeps {text}." for text in question.constraints]


def _check(arguments: argparse.Namespace, calibrating: Calibrating, running: list[str]) -> None:
    """Before hours are spent."""
    check_suffix("--out", arguments.out, SUFFIX)
    check_suffix("--report", arguments.report, ".pdf")
    read = [*arguments.source, *curve_files(arguments), *calibrating.study.files]
    check_destinations([arguments.report], read, tables=[arguments.samples, arguments.next_runs])
    check_destinations((), (), studies=[arguments.out])
    calibrating.check()
    if arguments.runs is not None:
        check_count(arguments.runs)
    if not 1 <= arguments.count <= MOST_RUNS:
        raise InputError(f"Ask for 1 to {MOST_RUNS} next runs.")
    if arguments.verify is not None:
        check_seeds(arguments.verify)
        if not running:
            raise InputError("--verify makes runs, so a SOURCE must be the campaign file of a measured test.")
    if arguments.deck and not calibrating.runnable:
        raise InputError("--deck fills in a campaign's deck, so a SOURCE must be a campaign, or a study that has one.")
    for campaign in (calibrating.outlines[name].campaign for name in calibrating.runnable if arguments.deck):
        if arguments.deck.is_file() or (campaign and arguments.deck.resolve() == Path(campaign.folder).resolve()):
            raise InputError("--deck needs a folder, and not the deck's own: the copy has the same name.")


def _close_the_loop(
    study: Study, names: list[str], arguments: argparse.Namespace, notes: list[str], data: dict[str, Any]
) -> Study:
    budget = usual_budget(Calibrating(study), names) if arguments.runs is None else arguments.runs
    loop, sessions = CalibrationLoop(budget, Calibrating(study), Runner(), names), dict[str, Session]()
    with contextlib.ExitStack() as stack:
        for name in names:
            experiment = study.experiments[name]
            solving = experiment.planning.solving
            assert solving
            planning = replace(experiment.planning, solving=replace(solving, on=arguments.on, jobs=arguments.jobs))
            study = study.with_experiment(name, replace(experiment, planning=planning))
            sessions[name] = stack.enter_context(Session(solving.campaign, Path(solving.folder)))
            loop.begin(sessions[name], experiment)
        _save(study, arguments)
        try:
            steer(loop, sessions, study, arguments)
        finally:
            study = _as_now(study, arguments)
            snapshots = {name: session.snapshot() for name, session in sessions.items()}
            for name, session in ((name, each) for name, each in sessions.items() if snapshots[name].ended):
                arrival = Arrival(campaign=session.campaign, deck=session.store.deck.version, runs=snapshots[name].runs)
                study = with_runs(study, name, arrival)
            _save(study, arguments)
    for snapshot in snapshots.values():
        check_problem(snapshot)
    folders = [str(session.store.folder) for session in sessions.values()]
    data |= {"failed": sum(each.counts["failed"] for each in snapshots.values()), "folders": folders}
    notes += [loop.ending + f" Of the runs, {data['failed']:,} failed." * bool(data["failed"])]
    return study.with_parts(calibration=loop.kept_in(Calibrating(study)))


def _verify(study: Study, names: list[str], arguments: argparse.Namespace, notes: list[str]) -> Study:
    checks = []
    for plan in verification_runs(Calibrating(study), arguments.verify, names):
        with Session(plan.solving.campaign, Path(plan.solving.folder)) as session:
            session.add(plan.wanted, instead=True)
            make_runs([session], arguments)
            check_problem(snapshot := session.snapshot())
        checks += plan.checks(snapshot.runs)
        notes += filter(None, [plan.remark])
    study = Calibrating(_as_now(study, arguments)).answered(Runner())
    return study.with_parts(calibration=study.calibration.with_checks(checks))


def _as_now(study: Study, arguments: argparse.Namespace) -> Study:
    """It may have been worked on in the window while the runs were made."""
    now = open_study(arguments.out) if arguments.out and arguments.out.exists() else study
    return now if now.experiments.keys() >= study.experiments.keys() else study


def _save(study: Study, arguments: argparse.Namespace) -> None:
    if arguments.out:
        save_study(study, arguments.out)


def _write(
    calibrating: Calibrating, next_runs: list[NextRun], arguments: argparse.Namespace, notes: list[str]
) -> list[Path]:
    answer = calibrating.answer
    assert answer
    if arguments.samples:
        columns = [
            each.variable.cells(values) for each, values in zip(answer.parameters, answer.samples.T, strict=True)
        ]
        with writing(arguments.samples):
            write_table(
                arguments.samples, [each.variable.name for each in answer.parameters], zip(*columns, strict=True)
            )
    if arguments.next_runs:
        with writing(arguments.next_runs):
            write_table(arguments.next_runs, *sheet_of(next_runs))
    decks = []
    for name in calibrating.runnable if arguments.deck else ():
        deck = filled_deck(calibrating, name)
        folder = arguments.deck / re.sub(r"\W+", "-", name) if len(calibrating.runnable) > 1 else arguments.deck
        for path, text in ((folder / file, text) for file, text in deck.texts.items()):
            path.parent.mkdir(parents=True, exist_ok=True)
            with writing(path), replacing(path) as file:
                file.write(text.encode(errors="surrogateescape"))
            decks.append(path)
        notes += [f"The command has values too: {deck.command}"] * bool(deck.command)
    if arguments.report:
        from app.report.document import write_report

        write_report(calibrating.study, arguments.report)
    return [*filter(None, [arguments.samples, arguments.next_runs, arguments.report]), *decks]
