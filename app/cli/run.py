"""`grainfit run`: make a campaign's runs, and put their results into a study."""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from app.cli.calibration_output import answer_keys
from app.cli.console import Output
from app.cli.destinations import check_destinations, check_suffix, writing
from app.cli.request_options import GOAL_OPTIONS, add_goal_arguments, outlook_keys, with_options
from app.cli.running import check_problem, make_runs, steer, watch
from app.cli.study_options import add_workspace_argument
from core.campaigns.campaign import Campaign
from core.campaigns.collecting import collect_runs
from core.campaigns.dispatcher import Where
from core.campaigns.exporting import SUBMIT, export_runs
from core.campaigns.file import read_campaign
from core.campaigns.plan import usual_runs
from core.campaigns.progress import Snapshot
from core.campaigns.reading.failures import kind_of
from core.campaigns.session import Session
from core.campaigns.sheet import sheet_folders, sheet_runs
from core.campaigns.table import result_columns
from core.errors import InputError
from core.numbers import counted
from core.optimisation.request import Request
from core.study.calibrating import Calibrating
from core.study.calibration_loop import CalibrationLoop
from core.study.calibration_work import is_calibration, question_of
from core.study.campaign_plan import plan_in_all
from core.study.closed_loop import ClosedLoop, Loop, check_goals, loop_responses
from core.study.experiment import Planning
from core.study.file import SUFFIX, open_study, save_study
from core.study.solver_runs import Arrival, free_folder, takes_runs, with_runs, with_solving
from core.study.solving import Solving
from core.study.study import Study
from core.tables.making import make_table
from core.tables.reading.files import read_table
from core.tables.writing import write_table
from core.wording import is_among
from core.workers.tasks import Runner

MOST_REASONS = 5
SLURM_OPTIONS = ("partition", "account", "time", "cores", "setup")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("campaign", type=Path, metavar="CAMPAIGN", help="a .toml file: command, parameters, results")
    parser.add_argument("--out", type=Path, required=True, metavar="STUDY", help="the runs go beside it, in NAME.runs")
    add_workspace_argument(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--runs", type=int, metavar="N", help="how many in all (default: as before, or 10 a factor)")
    which.add_argument("--sheet", type=Path, metavar="TABLE", help="make a run for each row")
    parser.add_argument("--jobs", type=int, metavar="N", help="how many at once (default: what fills the cores)")
    parser.add_argument("--on", choices=get_args(Where), default="local", help="where to run")
    parser.add_argument("--results", type=Path, metavar="CSV", help="write the table of results")
    parser.add_argument("--retry", action="store_true", help="make the runs that failed again")
    parser.add_argument("--keep-going", action="store_true", help="even if the first runs all fail alike")
    goals = parser.add_argument_group("with a goal, each run is chosen from the results so far, and --runs is the most")
    add_goal_arguments(goals, without=("--fix", "--step"))
    instead = parser.add_argument_group("instead of running").add_mutually_exclusive_group()
    instead.add_argument("--export", type=Path, metavar="FOLDER", help="write the runs and a job script for a cluster")
    instead.add_argument("--collect", type=Path, nargs="+", metavar="FOLDER", help="take in runs made elsewhere")
    instead.add_argument("--cancel", action="store_true", help="end the runs that were left going")
    slurm = parser.add_argument_group("Slurm (these overrule the campaign's)")
    slurm.add_argument("--partition", metavar="NAME")
    slurm.add_argument("--account", metavar="NAME")
    slurm.add_argument("--time", metavar="H:MM:SS", help="for one run")
    slurm.add_argument("--cores", type=int, metavar="N", help="for one run")
    slurm.add_argument("--setup", action="append", metavar="LINE", help="such as 'module load lammps'")


def run(arguments: argparse.Namespace) -> Output:
    check_suffix("--out", arguments.out, SUFFIX)
    check_destinations((), (arguments.campaign, arguments.sheet), tables=[arguments.results], studies=[arguments.out])
    campaign = _with_slurm_options(read_campaign(arguments.campaign), arguments)
    study = _study_for(campaign, arguments, arguments.workspace)
    study = _with_request(study, request := _request(study, arguments))
    assert study.planning.solving
    with Session(campaign, Path(study.planning.solving.folder)) as session:
        notes, data = list(session.notes), dict[str, Any]()
        loop: Loop | None = None
        try:
            if arguments.collect:
                data = _collect(session, arguments, notes)
            elif arguments.cancel:
                session.cancel()
                watch([session])
            elif request:
                data = _loop_keys(loop := _close_the_loop(session, study, arguments, notes))
            else:
                _ask_for_runs(session, study.planning, arguments, notes)
                if arguments.export:
                    data = _export(session, arguments, notes)
                else:
                    make_runs([session], arguments)
        finally:
            snapshot = session.snapshot()
            written = _save(session, snapshot, study.in_view, request, loop, arguments) if snapshot.runs else []
    check_problem(snapshot)
    counts = snapshot.counts
    data |= {"finished": counts["ok"], "failed": counts["failed"], "waiting": len(snapshot.runs) - snapshot.ended}
    data |= {"failures": _failures(snapshot), "folder": str(session.store.folder), "notes": notes}
    lines = [f"{counted(counts['ok'], 'run')} finished, and {counts['failed']:,} failed. They are in {data['folder']}."]
    lines += [f"{counted(f['runs'], 'run')}, such as run {f['run']}: {f['status']}" for f in data["failures"]]
    lines += [f"Still to make: {counted(data['waiting'], 'run')}."] * bool(data["waiting"])
    return Output(data, [*lines, *notes, *(f"Wrote {path}." for path in written)])


def _with_slurm_options(campaign: Campaign, arguments: argparse.Namespace) -> Campaign:
    given = {name: value for name in SLURM_OPTIONS if (value := getattr(arguments, name)) is not None}
    if given and arguments.on != "slurm" and not (arguments.export or arguments.collect or arguments.cancel):
        raise InputError(f"--{min(given)} is for Slurm. Add --on slurm or --export, or leave it out.")
    given |= {"setup": tuple(given["setup"])} if "setup" in given else {}
    return replace(campaign, slurm=replace(campaign.slurm, **given))


def _request(study: Study, arguments: argparse.Namespace) -> Request | None:
    if not any(
        getattr(arguments, option.removeprefix("--")) for option, *_ in GOAL_OPTIONS if option != "--constraint"
    ):
        return None
    if other := [name for name in ("sheet", "export", "collect", "cancel") if getattr(arguments, name)]:
        raise InputError(f"With a goal, Grainfit chooses the runs and makes them, so --{other[0]} cannot be given.")
    responses = loop_responses(study.experiment)
    names = make_table("the campaign", {response.header: [] for response in responses})
    # The constraints are the plan's, which the first runs keep too.
    request = replace(with_options(Request(), arguments, names, (), responses), constraints=())
    check_goals(request)
    if is_calibration(request) and any(goal.low is not None or goal.high is not None for goal in request.goals):
        raise InputError("With only --match, the runs are chosen to calibrate, and --bound has no say. Leave it out.")
    return request


def _close_the_loop(session: Session, study: Study, arguments: argparse.Namespace, notes: list[str]) -> Loop:
    budget = usual_runs(session.campaign) if arguments.runs is None else arguments.runs
    is_match = is_calibration(study.screening.request)
    loop = CalibrationLoop(budget, Calibrating(study), Runner()) if is_match else ClosedLoop(budget)
    loop.begin(session, study.experiment)
    if arguments.retry:
        session.retry(run.number for run in session.snapshot().runs)
    steer(loop, {study.in_view: session}, study, arguments)
    notes += filter(None, [loop.ending, loop.standing])
    return loop


def _loop_keys(loop: Loop) -> dict[str, Any]:
    if isinstance(loop, ClosedLoop):
        return {"outlook": loop.outlook and outlook_keys(loop.outlook), "best_run": loop.best_run}
    return answer_keys(loop.answer) if isinstance(loop, CalibrationLoop) and loop.answer else {}


def _with_request(study: Study, request: Request | None) -> Study:
    """Values to match, with no other goal, are a calibration."""
    if request and is_calibration(request):
        question = question_of(request, study.in_view, study.calibration.question)
        study = study.with_parts(calibration=study.calibration.with_only(question))
    return study.with_parts(screening=replace(study.screening, request=request)) if request else study


def _ask_for_runs(session: Session, planning: Planning, arguments: argparse.Namespace, notes: list[str]) -> None:
    campaign = session.campaign
    if arguments.sheet:
        session.add(sheet_runs(campaign, read_table(arguments.sheet)), instead=True)
    elif arguments.runs is not None or not session.snapshot().runs:
        count = usual_runs(campaign) if arguments.runs is None else arguments.runs
        if (made := plan_in_all(session, planning, count)) < (arguments.runs or 0):
            notes.append(f"The parameters allow only {counted(made, 'different run')}.")
    if arguments.retry:
        session.retry(run.number for run in session.snapshot().runs)


def _export(session: Session, arguments: argparse.Namespace, notes: list[str]) -> dict[str, Any]:
    count = export_runs(session, arguments.export, arguments.jobs)
    notes.append(
        f"Exported {counted(count, 'run')} to {arguments.export}. Copy it to the cluster, and there type "
        f"'bash {SUBMIT}'. Then copy it back, and give it to --collect."
    )
    return {"exported": count}


def _collect(session: Session, arguments: argparse.Namespace, notes: list[str]) -> dict[str, Any]:
    given = arguments.sheet and sheet_folders(session.campaign, read_table(arguments.sheet), arguments.collect[0])
    collection = collect_runs(session, arguments.collect, given)
    passed_over = [f"Passed over {folder}: {why}." for folder, why in collection.passed_over.items()]
    if not collection.added + collection.known:
        raise InputError(" ".join(["No run could be collected.", *passed_over[:MOST_REASONS]]))
    notes += [f"Collected {counted(collection.added, 'new run')}, and passed over {len(passed_over):,}."]
    notes += passed_over[:MOST_REASONS]
    reasons = [{"folder": str(folder), "reason": why} for folder, why in collection.passed_over.items()]
    return {"collected": collection.added, "passed_over": reasons}


def _failures(snapshot: Snapshot) -> list[dict[str, Any]]:
    failed = [run for run in snapshot.runs if run.state == "failed"]
    first = {kind_of(run.failure): run for run in reversed(failed)}
    kinds = Counter(kind_of(run.failure) for run in failed).most_common(MOST_REASONS)
    return [{"runs": count, "run": first[kind].number, "status": first[kind].failure} for kind, count in kinds]


def _save(
    session: Session,
    snapshot: Snapshot,
    name: str,
    request: Request | None,
    loop: Loop | None,
    arguments: argparse.Namespace,
) -> list[Path]:
    """The study is read afresh, since it may have been worked on while the runs were made."""
    campaign = session.campaign
    study = _study_for(campaign, arguments, name, session.store.root)
    if snapshot.ended:
        arrival = Arrival(campaign=campaign, deck=session.store.deck.version, runs=snapshot.runs)
        study = with_runs(study, study.in_view, arrival)
    study = _with_request(study, request)
    if isinstance(loop, CalibrationLoop):
        study = study.with_parts(calibration=loop.kept_in(Calibrating(study)))
    save_study(study, arguments.out)
    if not (arguments.results and snapshot.ended):
        return [arguments.out]
    columns = result_columns(campaign, snapshot.runs)
    with writing(arguments.results):
        write_table(arguments.results, list(columns), zip(*columns.values(), strict=True))
    return [arguments.out, arguments.results]


def _study_for(
    campaign: Campaign, arguments: argparse.Namespace, name: str | None, folder: Path | None = None
) -> Study:
    """With the campaign in the table in view. Without a name, that is the table that already has this deck."""
    path = arguments.out
    study = open_study(path) if path.exists() and path.stat().st_size else Study()
    decks = {
        n: (s.campaign.folder, s.campaign.files) for n, e in study.experiments.items() if (s := e.planning.solving)
    }
    same = [n for n, deck in decks.items() if deck == (campaign.folder, campaign.files)]
    name = name or (study.in_view if study.in_view in same or not same else same[0])
    if is_among(name, study.experiments):
        study = study.viewing(name)
    else:
        study = (study if study.is_empty else study.with_new_table(name)).with_table_renamed(name)
    if not (folder or takes_runs(study.experiment)):
        raise InputError(
            f"The table '{study.in_view}' of {path.name} holds rows that the runs would replace. "
            "To put them in a table beside it, give --workspace NAME. Or give --out another name."
        )
    solving = study.planning.solving or Solving(campaign=campaign, folder=str(folder or free_folder(study, path)))
    if not (arguments.export or arguments.collect or arguments.cancel):
        solving = replace(solving, on=arguments.on, jobs=arguments.jobs)
    if arguments.constraint:
        design = replace(study.planning.design, constraints=tuple(arguments.constraint))
        study = study.with_parts(planning=replace(study.planning, design=design))
    return with_solving(study, replace(solving, campaign=campaign))
