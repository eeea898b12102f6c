"""Apply an estimator to a run that has no forces."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from app.force_chains.estimation.page import ForcesPage
from app.force_chains.estimation.views import ChainsView
from app.force_chains.estimation.wording import ONLY_2D, finding, newtons_sentence, provenance
from app.force_chains.wording import brief
from app.shell.routing import STUDIES
from app.shell.session import Session
from app.widgets import dialogs
from app.widgets.controls import Choice, button
from app.widgets.layout import column, form, panel, row
from app.widgets.text import tooltip
from core.contacts.estimation.estimating import estimate_run
from core.contacts.estimation.newtons import mean_forces, write_estimate
from core.contacts.estimation.results import METRES, Application, Estimate, EstimationChoices, Loading
from core.contacts.run import Run
from core.errors import InputError
from core.study.codec import fingerprint
from core.study.estimator_file import open_estimator, save_estimator
from core.study.file import SUFFIX
from core.tables.cells import typed_number

APPLYING, FILING, EXPORTING = "forces.apply", "forces.file", "forces.export"
SIDE_WIDTH = 290
REPLACED = "The estimator from a file is used, not the one trained here."


class ApplyPage(ForcesPage):
    job = APPLYING

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.target = Choice({}, lambda key: self.choose("Choose run to estimate", target_key=key))
        self.start = button("Estimate forces", self.apply, "primary")
        self.stress, self.thickness = QLineEdit(placeholderText="optional"), QLineEdit()
        self.stress.setToolTip(
            tooltip("The smaller principal stress, such as the cell pressure. Enter it to get newtons.")
        )
        self.thickness.setToolTip(tooltip("The length of the discs out of the plane. Forces grow in proportion to it."))
        self.stress.editingFinished.connect(self._read_loading)
        self.thickness.editingFinished.connect(self._read_loading)
        self.unit = Choice({None: "Choose…"} | {unit: unit for unit in METRES}, lambda _: self._read_loading())
        self.export = button("Export forces…", self.export_forces)
        self.open = button("Open estimator…", self.open_estimator, tip="Use an estimator that was saved earlier.")
        self.save = button("Save estimator…", self.save_estimator, tip="Keep it for other studies.")
        self.loading = form(
            ("Confining stress [kPa]", self.stress),
            ("Disc thickness [mm]", self.thickness),
            ("Lengths are in", self.unit),
        )
        side = panel(
            column(form(("Run", self.target)), self.start, self.loading, self.export, None, row(self.open, self.save))
        )
        side.setFixedWidth(SIDE_WIDTH)
        self.chains = ChainsView("The estimated forces appear here.")
        self.body.addLayout(row(side, self.chains), 1)
        session.jobs.changed.connect(self._enable_buttons)

    def refresh(self) -> None:
        forces = self.forces
        target, estimator, estimate = forces.target_run, forces.estimator, forces.applied
        self.target.set_options({run.key: run.name for run in forces.contacts.runs})
        self.target.set_value(target and target.key)
        self._show_loading(target)
        self._enable_buttons()
        if estimate is None:
            self.chains.clear()
        self.messages.set("notes", " ".join(estimate.notes) if estimate else "", "warning")
        replaced = REPLACED if self._choices.saved and forces.trial else ""
        self.messages.set("saved", replaced, "info", ("Use the one trained here", self._forget_saved))
        self.messages.clear("newtons")
        if forces.is_all_3d:
            self.set_headline(*ONLY_2D)
        elif estimator is None:
            self.set_headline("There is no estimator yet.", "Train one in the step before, or open one that was saved.")
        elif target is None:
            self.set_headline("Load the run whose forces you want.", provenance(estimator))
        elif estimate is None:
            self.set_headline(f"Estimate the forces of {brief(target.name)} from its geometry.", provenance(estimator))
        else:
            headline, detail = finding(estimator, estimate, target)
            self.set_headline(f"{headline} {self._show_estimate(estimate, target)}".strip(), detail)

    def apply(self) -> None:
        estimator, target, tested = self.forces.estimator, self.forces.target_run, self.forces.tested_target
        if estimator and tested:
            self.keep(application=Application(fingerprint(estimator), tested))
        elif estimator and target:
            self.run(
                APPLYING,
                lambda runner: Application(fingerprint(estimator), estimate_run(estimator, target, runner)),
                lambda application: self.keep(application=application),
            )

    def export_forces(self) -> None:
        estimate, target, loading = self.forces.applied, self.forces.target_run, self._choices.loading
        if estimate and target and (path := dialogs.ask_save(self, "Export forces", "forces.csv", "CSV (*.csv)")):
            self.run_saving(
                EXPORTING, path, lambda runner: runner.call(write_estimate, path, estimate, target, loading)
            )

    def open_estimator(self) -> None:
        if path := dialogs.ask_open(self, "Open estimator", STUDIES):
            self.run(FILING, lambda _: open_estimator(path), lambda saved: self.choose("Open estimator", saved=saved))

    def save_estimator(self) -> None:
        estimator = self.forces.estimator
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
            self.messages.set("newtons", str(error), "warning")
            newtons = None
        self.chains.show_estimate(estimate, target, newtons)
        return "" if newtons is None else newtons_sentence(estimate, target, self._choices.loading)

    def _show_loading(self, target: Run | None) -> None:
        loading = self._choices.loading
        for field, value in zip((self.stress, self.thickness), self._loading_texts(), strict=True):
            if not field.isModified():
                field.setText(value)
        self.unit.set_value(loading.length_unit)
        self.loading.setRowVisible(self.unit, target is not None and not target.in_si_units)

    def _loading_texts(self) -> tuple[str, str]:
        stress, thickness = self._choices.loading.confining_stress, self._choices.loading.thickness
        return "" if stress is None else f"{stress / 1e3:.12g}", f"{thickness * 1e3:.12g}"

    def _read_loading(self) -> None:
        try:
            stress = _positive(self.stress.text()) * 1e3 if self.stress.text().strip() else None
            loading = Loading(stress, _positive(self.thickness.text()) / 1e3, self.unit.value())
        except InputError as error:
            self.messages.set("loading", str(error))
            return
        self.messages.clear("loading")
        self.stress.setModified(False)
        self.thickness.setModified(False)
        if loading != self._choices.loading:
            self.edit("Change loading", estimation_choices=replace(self._choices, loading=loading))

    def _enable_buttons(self) -> None:
        forces = self.forces
        ready = bool(forces.estimator and forces.target_run) and not self.session.jobs.running(APPLYING)
        self.start.setEnabled(ready and forces.applied is None)
        self.export.setEnabled(forces.applied is not None)
        self.save.setEnabled(forces.estimator is not None)

    def _forget_saved(self) -> None:
        self.choose("Use the trained estimator", saved=None)


def _positive(text: str) -> float:
    if not (number := typed_number(text)) > 0:
        raise InputError("Enter the confining stress and the thickness as numbers above 0, such as 300.")
    return number
