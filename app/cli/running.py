"""Making the runs of one campaign or several, with progress lines, until they end or the user interrupts."""

import argparse
import contextlib
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import timedelta

from core.campaigns.progress import Snapshot, State
from core.campaigns.session import Session
from core.errors import InputError
from core.study.closed_loop import Loop
from core.study.study import Study

SECONDS_BETWEEN_LINES, SECONDS_BETWEEN_TURNS = 1.0, 0.05
Turn = Callable[[], bool]
"""Asks for more runs if it is time to, and says whether it never will again."""


class Terminated(KeyboardInterrupt):
    """By SIGTERM, which a login node may also send at logout."""


def make_runs(sessions: Sequence[Session], arguments: argparse.Namespace, turn: Turn | None = None) -> None:
    """Whoever names a campaign file on the command line has chosen to run it."""
    for note in (note for session in sessions for note in session.notes):
        print(note, file=sys.stderr)
    try:
        with _ended_by_sigterm():
            for session in sessions:
                session.start([session.campaign], arguments.on, arguments.jobs, arguments.keep_going)
            watch(sessions, turn)
    except KeyboardInterrupt as interruption:
        if arguments.on == "local" or not isinstance(interruption, Terminated):
            print("Cancelling. The same command again resumes.", file=sys.stderr)
            for session in sessions:
                session.cancel()
            watch(sessions)
        raise


def steer(loop: Loop, sessions: Mapping[str, Session], study: Study, arguments: argparse.Namespace) -> None:
    """`sessions` are by their tables, and have begun."""

    def turn() -> bool:
        for name, session in sessions.items():
            loop.turn(session, study, name)
        return loop.is_over

    make_runs(list(sessions.values()), arguments, turn)


def watch(sessions: Sequence[Session], turn: Turn | None = None) -> None:
    said = ""
    while (turn and not turn()) or not all(session.wait(SECONDS_BETWEEN_LINES) for session in sessions):
        if turn:
            time.sleep(SECONDS_BETWEEN_TURNS)
            for session in sessions:
                session.wait(0)  # raises a fault of its thread
        snapshots = [session.snapshot() for session in sessions]
        for now in (now for now in snapshots if now.problem and now.activity == "cancelling"):
            raise InputError(now.problem)
        counts = sum((now.counts for now in snapshots), Counter[State]())
        line = f"{counts['ok'] + counts['failed']:,} of {counts.total():,} runs ended, {counts['failed']:,} failed"
        line += f", {counts['running']:,} running. " + " ".join(now.problem or now.remark for now in snapshots)
        if line != said:
            times = [now.seconds_left for now in snapshots if now.seconds_left is not None]
            left = f" About {timedelta(seconds=round(sum(times)))} left." if times else ""
            print((said := line).strip() + left, file=sys.stderr)


def check_problem(snapshot: Snapshot) -> None:
    if snapshot.problem:
        more = " To make the rest all the same, add --keep-going." if "failed alike" in snapshot.problem else ""
        raise InputError(snapshot.problem + more)


@contextlib.contextmanager
def _ended_by_sigterm() -> Iterator[None]:
    def terminate(*_: object) -> None:
        raise Terminated

    before = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
