"""One run, to see that the deck works and what comes out of it."""

from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from pathlib import Path

from core.campaigns.approvals import check_approved
from core.campaigns.campaign import Campaign
from core.campaigns.dispatcher import SECONDS_A_TURN, Where
from core.campaigns.plan import middle
from core.campaigns.progress import Run
from core.campaigns.reading.offers import Offers, find_offers
from core.campaigns.session import Session
from core.errors import Cancelled, InputError


class LeftGoing(Cancelled):
    """Stop watching, and let the solver go on. The same trial later finds it."""


@dataclass(frozen=True, eq=False)
class Trial:
    run: Run
    offers: Offers


def make_trial(
    campaign: Campaign,
    folder: Path,
    approved: Container[Campaign],
    watch: Callable[[Run], None] = lambda _: None,
    on: Where = "local",
) -> Trial:
    """At the middle of the ranges, in a `folder` of its own. A trial that worked is not made again.

    `watch` is called ten times a second. If it raises anything but `LeftGoing`, the solver is ended.
    """
    check_approved(campaign, approved)
    with Session(replace(campaign, results=()), folder) as session:
        (number,) = session.add([middle(campaign)], instead=True)
        session.retry([number])

        def run() -> Run:
            return next(run for run in session.snapshot().runs if run.number == number)

        session.start([session.campaign], on, jobs=1)
        try:
            while not session.wait(SECONDS_A_TURN):
                watch(run())
        except LeftGoing:
            raise
        except BaseException:
            session.cancel()
            session.wait()
            raise
        if problem := session.snapshot().problem:
            raise InputError(problem)
        return Trial(run(), find_offers(run().folder, session.store.deck.sources))
