"""The Force chains workspace."""

from collections.abc import Sequence
from pathlib import Path

from app.force_chains.load.page import LoadPage
from app.shell.session import Session
from app.widgets.page import Page
from app.widgets.workspace import Step, Workspace, imported
from core.study.forces import Forces, can_balance

LOAD, ROSES, COMPARE, CURVES, ESTIMATE, APPLY = range(6)


class ForceChainWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        steps = [
            Step("Load", self._make_load_page),
            Step("Roses", imported("app.force_chains.viewing.rose_page:RosePage")),
            Step("Compare", imported("app.force_chains.viewing.compare_page:ComparePage")),
            Step("Curves", imported("app.force_chains.curves.page:CurvesPage")),
            Step("Estimate", imported("app.force_chains.estimation.estimate_page:EstimatePage")),
            Step("Apply", imported("app.force_chains.estimation.apply_page:ApplyPage")),
        ]
        super().__init__(session, steps)

    @property
    def load_page(self) -> LoadPage:
        page = self.page(LOAD)
        assert isinstance(page, LoadPage)
        return page

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.go_to(LOAD)
        self.load_page.open_paths(paths)

    def open_example(self) -> None:
        self.go_to(LOAD)
        self.load_page.open_example()

    def blocker(self, index: int) -> str:
        return "" if index == LOAD or self.session.study.contacts.runs else "Add a run first."

    def is_done(self, index: int) -> bool:
        contacts = self.session.study.contacts
        forces = Forces(contacts)
        own = {COMPARE: contacts.panels, CURVES: contacts.remeasured, ESTIMATE: forces.trial, APPLY: forces.applied}
        # The pages that are only looked at count as done once a later one is.
        passed = index < ESTIMATE and any(result for step, result in own.items() if step > index)
        return bool(contacts.runs and (index in (LOAD, ROSES) or own[index] or passed))

    def advance(self) -> None:
        if self._confirming:
            self.load_page.confirm(move_on=True)
        else:
            super().advance()

    def update_steps(self) -> None:
        super().update_steps()
        if self._confirming:
            self.hint.show_text("")
            self.next_button.setText("Yes, read it")
            self.next_button.setEnabled(self.load_page.can_confirm)

    @property
    def _confirming(self) -> bool:
        return self.index == LOAD and bool(self.load_page.pending)

    def _make_load_page(self, session: Session) -> Page:
        page = LoadPage(session)
        page.pending_changed.connect(self.update_steps)
        page.finished.connect(self._show_loaded)
        return page

    def _show_loaded(self, key: str) -> None:
        """Who has only scans has come for their forces."""
        runs = self.session.study.contacts.runs
        scans = [run for run in runs if not run.has_forces and can_balance(run)]
        if self.index == LOAD and runs and len(scans) == len(runs):
            self.go_to(APPLY)
            self.page(APPLY).estimate_scan(key)  # type: ignore[attr-defined]
        elif self.index == LOAD and runs:
            self.go_to(ROSES)
            self.page(ROSES).show_run(key)  # type: ignore[attr-defined]
