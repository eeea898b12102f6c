"""Keeps a `Modelling`'s results up to date for the pages that show them."""

from functools import partial

from PySide6.QtCore import QObject

from app.shell.session import Session
from app.widgets.page import Page
from core.benchmark.verdict import STOPPED_EARLY
from core.study import modelling_steps
from core.study.modelling import Modelling
from core.study.modelling_steps import Step


class Fitter(QObject):
    """One job at a time, whose progress shows on the page that asked. Work that a change makes pointless is dropped."""

    @classmethod
    def of(cls, session: Session) -> "Fitter":
        """The one that every page shares."""
        return session.findChild(cls) or cls(session)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self.job = "table.fit"
        self._latest: Step = modelling_steps.compare
        self._to_the_end = False
        self._started_from = Modelling()
        self._halted = False
        self._problem = ""
        session.changed.connect(self._drop_if_superseded)
        session.replaced.connect(self.release)
        session.table_switched.connect(self.release)

    @property
    def running(self) -> bool:
        return self.session.jobs.running(self.job)

    @property
    def comparing(self) -> bool:
        return self.running and self._latest is modelling_steps.compare

    @property
    def _has_ranked(self) -> bool:
        return self.session.modelling.compared or not self.session.modelling.targets

    def ensure(self, page: Page, to_the_end: bool) -> None:
        """For a page's `refresh`: start what is missing, unless the user stopped it, and say why nothing runs.

        That is the cross-validation and, with `to_the_end`, the chosen models' tests and explanations.
        """
        self._drop_if_superseded()
        self._to_the_end = to_the_end or (self.running and self._to_the_end)
        if not self._halted:
            self._proceed(page)
        idle, modelling = not self.running, self.session.modelling
        if idle and self._problem:
            page.messages.set(self.job, self._problem, "error", ("Try again", partial(self.resume, page)))
        elif (
            idle
            and self._halted
            and ((to_the_end and not modelling.explained) or (self._has_ranked and not modelling.curves_fitted))
        ):
            text = "Stopped. What had finished is kept."
            page.messages.set(self.job, text, "info", ("Continue", partial(self.resume, page)))
        elif idle and modelling.targets and not modelling.compared:
            page.messages.set(
                self.job, STOPPED_EARLY, "warning", ("Run it again", partial(self.resume, page, compare=True))
            )
        else:
            page.messages.clear(self.job)

    def ensure_models(self, page: Page) -> None:
        """For a page that has nothing to show without them."""
        self.ensure(page, to_the_end=True)
        if self.running:
            page.set_headline("Fitting the models…", "With the choices of the Surrogate workspace, which shows how.")
        else:
            page.set_headline("There is no model yet.")

    def resume(self, page: Page, compare: bool = False) -> None:
        """Take up whatever was stopped or failed, from the cross-validation on if `compare`."""
        self.release()
        self._proceed(page, compare)
        page.refresh()

    def release(self) -> None:
        """Forget that the user pressed Cancel, as when they move on to another page."""
        self._halted, self._problem = False, ""

    def _proceed(self, page: Page, compare: bool = False) -> None:
        modelling = self.session.modelling
        if self.running:
            return
        if modelling.targets and (compare or not (modelling.compared or any(map(modelling.chosen, modelling.targets)))):
            self._start(page, modelling_steps.compare, "Starting the comparison…")
        elif self._to_the_end and not modelling.explained:
            work = partial(modelling_steps.run_steps, steps=(modelling_steps.evaluate, modelling_steps.explain))
            self._start(page, work, "Tuning the chosen model…")
        elif not modelling.curves_fitted:
            self._start(page, modelling_steps.model_curves, "Fitting the curves…")

    def _start(self, page: Page, work: Step, message: str) -> None:
        def done(result: Modelling) -> None:
            self._keep(result)
            self._proceed(page)

        self._started_from, self._latest = self.session.modelling, work
        page.run(self.job, partial(work, self._started_from), done, message, self._keep, self._stop, self._fail)

    def _keep(self, so_far: Modelling) -> None:
        now = self.session.modelling
        if so_far.results is not now.results or so_far.curve_results is not now.curve_results or not self.running:
            self.session.store_modelling(results=so_far.results, curve_results=so_far.curve_results)

    def _stop(self, so_far: Modelling | None) -> None:
        self._halted = True
        self._keep(so_far or self.session.modelling)

    def _fail(self, problem: str) -> None:
        self._problem = problem
        self._stop(None)

    def _drop_if_superseded(self) -> None:
        if not (self.running or self._halted):
            return
        now, before = self.session.modelling, self._started_from
        other_curves = now.curve_targets != before.curve_targets and self._latest is modelling_steps.model_curves
        if now.basis != before.basis or other_curves or (now.picked != before.picked and not self.comparing):
            self.session.jobs.drop(self.job)
            self.release()
