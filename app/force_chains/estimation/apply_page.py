"""Apply an estimator to a run that has no forces."""

from dataclasses import replace

from app.force_chains.estimation.charts import of_estimate
from app.force_chains.estimation.loading_form import LoadingForm
from app.force_chains.estimation.page import ForcesPage
from app.force_chains.estimation.views import ChainsView
from app.force_chains.estimation.wording import advice, finding, newtons_sentence, provenance
from app.force_chains.viewing.viewer import Viewer
from app.force_chains.wording import brief, without_options
from app.shell.routing import STUDIES
from app.shell.session import Session
from app.widgets import dialogs
from app.widgets.controls import Choice, button
from app.widgets.layout import column, form, panel, row
from app.widgets.theme import THEME
from core.contacts.estimation.estimating import estimate_run
from core.contacts.estimation.newtons import mean_forces, write_estimate
from core.contacts.estimation.results import Application, Estimate, EstimationChoices, Estimator, Loading
from core.contacts.run import Run
from core.errors import InputError
from core.study.codec import fingerprint
from core.study.estimator_file import open_estimator, save_estimator
from core.study.file import SUFFIX

APPLYING, FILING, EXPORTING = "forces.apply", "forces.file", "forces.export"
SIDE_WIDTH = 290
BUILT_IN, TRAINED, OPENED = "Built in", "Trained here", "From a file"


class ApplyPage(ForcesPage):
    job = APPLYING

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.target = Choice({}, lambda key: self.choose("Choose run to estimate", target_key=key))
        self.source = Choice({}, self._choose_source)
        self.start = button("Estimate forces", self.apply, "primary")
        self.loading = LoadingForm(self._change_loading, lambda text: self.messages.set("loading", text))
        self.export = button("Export forces…", self.export_forces)
        self.open = button("Open estimator…", self.open_estimator, tip="Use an estimator that was saved earlier.")
        self.save = button("Save estimator…", self.save_estimator, tip="Keep it for other studies.")
        self._choosing = form(("Run", self.target), ("Estimator", self.source))
        side = panel(column(self._choosing, self.start, self.loading, self.export, None, row(self.open, self.save)))
        side.setFixedWidth(SIDE_WIDTH)
        self.chains = ChainsView("The estimated forces appear here.")
        self.viewer = Viewer(self)
        self.body.addLayout(row(side, self.chains, self.viewer), 1)
        session.jobs.changed.connect(self._enable_buttons)

    def refresh(self) -> None:
        forces = self.forces
        target, estimator, estimate = forces.target_run, forces.estimator, forces.applied
        self.target.set_options({run.key: run.name for run in forces.contacts.runs})
        self.target.set_value(target and target.key)
        self._show_sources()
        self.loading.show_loading(self._choices.loading, target, estimate)
        self._enable_buttons()
        # In 2D a run's own forces are drawn beside the estimated ones.
        alone = forces.estimated_run if estimate and target and (target.dimensions == 3 or not estimate.check) else None
        self.chains.setVisible(alone is None)
        self.viewer.setVisible(alone is not None)
        if alone:
            self.viewer.show_run(alone, of_estimate(self.contacts.rose))
            # Two columns of controls leave a small window room for one picture. The Roses step has both.
            self.viewer.rose.setVisible(not (THEME.compact and self.viewer.view))
        if alone or estimate is None:
            self.chains.clear()
        self.messages.set("notes", " ".join(estimate.notes) if estimate else "", "warning")
        self.messages.clear("newtons")
        if estimator is None or target is None:
            self.set_headline("Load the run whose forces you want.", provenance(estimator) if estimator else "")
        elif estimate is None:
            self.set_headline(f"Estimate the forces of {brief(target.name)} from its geometry.", provenance(estimator))
        else:
            headline, detail = finding(estimator, estimate, target)
            newtons = self._show_estimate(estimate, target)
            detail = f"{advice(estimate) if newtons else ''} {detail}".strip()
            self.set_headline(f"{headline} {newtons}".strip() if estimate.check else newtons or headline, detail)

    def estimate_scan(self, key: str) -> None:
        """Of a run that has just been loaded."""
        if (target := self.forces.target_run) and target.key != key:
            self.choose("Choose run to estimate", target_key=key)
        if not self.forces.applied:
            self.apply()

    def apply(self) -> None:
        forces = self.forces
        estimator, target, tested, known = forces.estimator, forces.target_run, forces.tested_target, forces.known
        if estimator and tested:
            self.keep(application=Application(fingerprint(estimator), tested))
        elif estimator and target:
            self.run(
                APPLYING,
                lambda runner: Application(fingerprint(estimator), estimate_run(estimator, target, runner, known)),
                lambda application: self.keep(application=application),
                failed=lambda text: self.messages.set(APPLYING, without_options(text)),
            )

    def export_forces(self) -> None:
        estimate, target, loading = self.forces.applied, self.forces.target_run, self._choices.loading
        if estimate and target and (path := dialogs.ask_save(self, "Export forces", "forces.csv", "CSV (*.csv)")):
            # The file holds what the page shows, and the page says why that is not newtons.
            loading = Loading() if self.messages.text("newtons") else loading
            self.run_saving(
                EXPORTING, path, lambda runner: runner.call(write_estimate, path, estimate, target, loading)
            )

    def open_estimator(self) -> None:
        if path := dialogs.ask_open(self, "Open estimator", STUDIES):
            self.run(FILING, lambda _: open_estimator(path), self._use_saved)

    def save_estimator(self) -> None:
        estimator = self.forces.own_estimator
        if estimator and (path := dialogs.ask_save(self, "Save estimator", f"estimator{SUFFIX}", STUDIES)):
            if path == self.session.path:
                self.messages.set(FILING, f"{path.name} is the open study. Give the estimator a name of its own.")
                return
            self.run_saving(FILING, path, lambda _: save_estimator(estimator, path))

    @property
    def _choices(self) -> EstimationChoices:
        return self.contacts.estimation_choices

    def _show_estimate(self, estimate: Estimate, target: Run) -> str:
        """Draws it, and returns what there is to say of newtons."""
        try:
            newtons = mean_forces(estimate, target, self._choices.loading)
        except InputError as error:
            self.messages.set("newtons", without_options(str(error)), "warning")
            newtons = None
        if not self.chains.isHidden():
            self.chains.show_estimate(estimate, target, newtons)
        return "" if newtons is None else newtons_sentence(estimate, target, self._choices.loading)

    def _show_sources(self) -> None:
        forces = self.forces
        target, saved, trained = forces.target_run, self._choices.saved, forces.trial and forces.trial.estimator
        own = {OPENED: saved, TRAINED: trained}
        suited = [name for name, one in own.items() if one and target and one.dimensions == target.dimensions]
        self.source.set_options([BUILT_IN, *suited])
        self.source.set_value(next((name for name in suited if own[name] is forces.estimator), BUILT_IN))
        self._choosing.setRowVisible(self.source, bool(suited))
        unsuited = saved and target and OPENED not in suited
        text = f"The estimator from the file is for {saved.dimensions}D samples." if saved and unsuited else ""
        self.messages.set("saved", text, "info")

    def _choose_source(self, source: str) -> None:
        saved = None if source == TRAINED else self._choices.saved
        self.choose("Choose estimator", saved=saved, prefers_built_in=source == BUILT_IN)

    def _use_saved(self, saved: Estimator) -> None:
        self.choose("Open estimator", saved=saved, prefers_built_in=False)

    def _change_loading(self, loading: Loading) -> None:
        """What the estimate depends on makes it anew."""
        if loading == self._choices.loading:
            return
        is_wanted = self.forces.applied or self.session.jobs.running(APPLYING)
        is_changed = loading.known != self.forces.known
        self.edit("Change loading", estimation_choices=replace(self._choices, loading=loading))
        if is_wanted and is_changed and not self.forces.applied:
            self.apply()

    def _enable_buttons(self) -> None:
        forces = self.forces
        ready = bool(forces.estimator and forces.target_run) and not self.session.jobs.running(APPLYING)
        self.start.setEnabled(ready and forces.applied is None)
        self.start.setVisible(forces.applied is None)
        self.export.setEnabled(forces.applied is not None)
        self.save.setEnabled(forces.own_estimator is not None)
