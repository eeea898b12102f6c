"""`grainfit run`: make a campaign's runs, and put their results into a study."""

import argparse
import contextlib
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any, get_args

from app.cli.console import Output
from app.cli.destinations import check_destinations, check_suffix, writing
from app.cli.request_options import GOAL_OPTIONS, add_goal_arguments, outlook_keys, with_options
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
from core.study.campaign_plan import plan_in_all
from core.study.closed_loop import ClosedLoop, check_goals, loop_responses
from core.study.experiment import Planning
from core.study.file import SUFFIX, open_study, save_study
from core.study.solver_runs import Arrival, free_folder, takes_runs, with_runs, with_solving
from core.study.solving import Solving
from core.study.study import Study
from core.tables.making import make_table
from core.tables.reading.files import read_table
from core.tables.writing import write_table
from core.wording import is_among

SECONDS_BETWEEN_LINES, SECONDS_BETWEEN_TURNS = 1.0, 0.05
MOST_REASONS = 5
SLURM_OPTIONS = ("partition", "account", "time", "cores", "setup")
Turn = Callable[[], bool]
"""Asks for more runs if it is time to, and says whether it never will again."""


class Terminated(KeyboardInterrupt):
    """By SIGTERM, which a login node may also send at logout."""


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
    if request := _request(study, arguments):
        study = study.with_parts(screening=replace(study.screening, request=request))
    assert study.planning.solving
    with Session(campaign, Path(study.planning.solving.folder)) as session:
        notes, data = list(session.notes), dict[str, Any]()
        try:
            if arguments.collect:
                data = _collect(session, arguments, notes)
            elif arguments.cancel:
                session.cancel()
                _watch(session)
            elif request:
                data = _close_the_loop(session, study, arguments, notes)
            else:
                _ask_for_runs(session, study.planning, arguments, notes)
                data = _export(session, arguments, notes) if arguments.export else _make_runs(session, arguments)
        finally:
            snapshot = session.snapshot()
            written = _save(session, snapshot, study.in_view, request, arguments) if snapshot.runs else []
    if snapshot.problem:
        more = " To make the rest all the same, add --keep-going." if "failed alike" in snapshot.problem else ""
        raise InputError(snapshot.problem + more)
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
    return request


def _close_the_loop(session: Session, study: Study, arguments: argparse.Namespace, notes: list[str]) -> dict[str, Any]:
    loop = ClosedLoop(usual_runs(session.campaign) if arguments.runs is None else arguments.runs)
    loop.begin(session, study.experiment)
    if arguments.retry:
        session.retry(run.number for run in session.snapshot().runs)

    def turn() -> bool:
        loop.turn(session, study, study.in_view)
        return loop.is_over

    _make_runs(session, arguments, turn)
    notes += filter(None, [loop.ending, loop.standing])
    return {"outlook": loop.outlook and outlook_keys(loop.outlook), "best_run": loop.best_run}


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


def _make_runs(session: Session, arguments: argparse.Namespace, turn: Turn | None = None) -> dict[str, Any]:
    for note in session.notes:
        print(note, file=sys.stderr)
    try:
        with _ended_by_sigterm():
            # Whoever names a campaign file on the command line has chosen to run it.
            session.start([session.campaign], arguments.on, arguments.jobs, arguments.keep_going)
            _watch(session, turn)
    except KeyboardInterrupt as interruption:
        if arguments.on == "local" or not isinstance(interruption, Terminated):
            print("Cancelling. The same command again resumes.", file=sys.stderr)
            session.cancel()
            _watch(session)
        raise
    return {}


@contextlib.contextmanager
def _ended_by_sigterm() -> Iterator[None]:
    def terminate(*_: object) -> None:
        raise Terminated

    before = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _watch(session: Session, turn: Turn | None = None) -> None:
    said = ""
    while (turn and not turn()) or not session.wait(SECONDS_BETWEEN_LINES):
        if turn:
            session.wait(SECONDS_BETWEEN_TURNS)
        now = session.snapshot()
        if now.problem and now.activity == "cancelling":
            raise InputError(now.problem)
        line = f"{now.ended:,} of {len(now.runs):,} runs ended, {now.counts['failed']:,} failed"
        line += f", {now.counts['running']:,} running. {now.problem or now.remark}"
        if line != said:
            left = "" if now.seconds_left is None else f" About {timedelta(seconds=round(now.seconds_left))} left."
            print((said := line).strip() + left, file=sys.stderr)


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
    session: Session, snapshot: Snapshot, name: str, request: Request | None, arguments: argparse.Namespace
) -> list[Path]:
    """The study is read afresh, since it may have been worked on while the runs were made."""
    campaign = session.campaign
    study = _study_for(campaign, arguments, name, session.store.root)
    if snapshot.ended:
        arrival = Arrival(campaign=campaign, deck=session.store.deck.version, runs=snapshot.runs)
        study = with_runs(study, study.in_view, arrival)
    if request:
        study = study.with_parts(screening=replace(study.screening, request=request))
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
