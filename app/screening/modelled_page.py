"""What the Optimise and Confirm pages share: they fit what is missing, and keep their results up to date."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from app.shell.routing import TABLES_TO_SAVE
from app.shell.session import Session
from app.surrogate.results.fitter import Fitter
from app.surrogate.table_page import LOAD_JOB, TablePage
from app.widgets.dialogs import ask_save
from app.widgets.layout import column, panel
from core.study.optimising import Optimising, ResultName
from core.tables.notation import notation_of
from core.tables.writing import write_table

WORKING: dict[ResultName, str] = {
    "optimum": "Searching…",
    "contests": "Racing grey wolf against particle swarm…",
    "next_runs": "Choosing the next runs…",
}


class ModelledPage(TablePage):
    """Subclasses fill `content`, which is in view only while there are current models, and draw in `show_models`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.content = column()
        self._content = panel(self.content)
        self.body.addWidget(self._content)
        self._started: dict[ResultName, str] = {}
        self._stopped: dict[ResultName, str] = {}

    def show_models(self, optimising: Optimising) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        optimising = self.session.optimising
        fitter = Fitter.of(self.session)
        self._content.setVisible(bool(optimising.surrogates))
        if not optimising.surrogates:
            self.messages.clear(*self.messages.shown.keys() - {LOAD_JOB}, "table")
            for name in WORKING:
                self.keep_current(optimising, name, wanted=False)
        if not self.has_table():
            return
        if optimising.surrogates:
            self.messages.clear(fitter.job)
            self.show_models(optimising)
        else:
            fitter.ensure_models(self)

    def keep_current(self, optimising: Optimising, name: ResultName, wanted: bool) -> bool:
        """Work this result out if it is wanted and missing, unless that failed or was stopped. True while it runs."""
        job, basis = f"screening.{name}", optimising.basis(name)
        if self._stopped.get(name) != basis:
            self._stopped.pop(name, None)
            self.messages.clear(job)
        if job in self.strips and self._started[name] != basis:
            self.session.jobs.drop(job)
        if wanted and not (optimising.is_current(name) or job in self.strips or name in self._stopped):
            self._started[name] = basis
            self.run(
                job,
                partial(optimising.work_out, name),
                partial(self._keep, optimising, name),
                WORKING[name],
                cancelled=lambda _: self._cancelled(name),
                failed=lambda _: self._stop(name),
            )
        return job in self.strips

    def save_table(self, title: str, name: str, columns: Mapping[str, Sequence[Any]]) -> None:
        if path := ask_save(self, title, name, TABLES_TO_SAVE):
            rows = zip(*columns.values(), strict=True)
            notation = notation_of(self.session.modelling.table)
            self.run_saving("screening.save", path, lambda _: write_table(path, list(columns), rows, notation))

    def _keep(self, optimising: Optimising, name: ResultName, result: Any) -> None:
        # The page may be out of view, and so may not have noticed that the request has moved on.
        if self.session.optimising.basis(name) == optimising.basis(name):
            self.session.store(screening=optimising.keeping(name, result, self.session.screening))

    def _stop(self, name: ResultName) -> None:
        self._stopped[name] = self._started[name]
        self.refresh()

    def _cancelled(self, name: ResultName) -> None:
        self.messages.set(f"screening.{name}", "Stopped.", "info", ("Start again", partial(self._start_again, name)))
        self._stop(name)

    def _start_again(self, name: ResultName) -> None:
        del self._stopped[name]
        self.refresh()
