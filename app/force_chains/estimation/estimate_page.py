"""Train a force estimator on some runs, and test it on another."""

from app.force_chains.estimation.charts import four_roses
from app.force_chains.estimation.page import ForcesPage
from app.force_chains.estimation.views import BinView, ChainsView, FeatureStudyView, ScoresView, fitted
from app.force_chains.estimation.wording import finding
from app.force_chains.wording import brief
from app.plots.view import ChartView
from app.shell.session import Session
from app.widgets.controls import Choice, button
from app.widgets.layout import Tabs, column, form, panel, row
from app.widgets.table import DataTable, ViewColumn
from app.widgets.text import Label
from app.widgets.theme import THEME
from core.contacts.binning import DEGREE_BINS
from core.contacts.estimation.estimating import train_and_test
from core.contacts.estimation.per_bin.feature_study import study_features
from core.contacts.estimation.results import METHOD_NAMES, Known, Method, Trial
from core.contacts.run import Run

TRAINING, STUDYING = "forces.train", "forces.study"
SIDE_WIDTH = 250
ABOUT: dict[Method, str] = {
    "equilibrium": "Finds the forces that hold each particle still. It gives the chains, and is the more accurate.",
    "per-bin": "The published method: a small neural network for each degree. It estimates the rose, not the chains.",
}


class EstimatePage(ForcesPage):
    job = TRAINING

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.method = Choice(METHOD_NAMES, lambda method: self.choose("Choose estimator", method=method))
        self.test = Choice({}, lambda key: self.choose("Choose test run", test_key=key))
        self.about = Label(role="muted")
        self.training = DataTable()
        self.training.setAccessibleName("Runs to learn from")
        self.training.horizontalHeader().setStretchLastSection(True)
        self.training.edited.connect(self._tick)
        self.start = button("Train and test", self.train, "primary")
        side = panel(
            column(form(("Method", self.method), ("Test on", self.test)), self.about, self.training, self.start, None)
        )
        side.setFixedWidth(SIDE_WIDTH)

        self.chains = ChainsView("After training, the estimated forces appear here beside the true ones.")
        self.roses, self.scores, self.bin = ChartView(), ScoresView(), BinView()
        self.features = FeatureStudyView(self.study_features)
        self.scores.view.clicked.connect(self._open_bin)
        self.tabs = Tabs()
        self.tabs.addTab(self.chains, "Frame by frame")
        self.tabs.addTab(self.roses, "Four roses")
        self.tabs.addTab(self.scores, "R by direction")
        self.tabs.addTab(self.bin, "One direction")
        self.tabs.addTab(self.features, "Inputs and data study")
        self.body.addWidget(panel(row(side, self.tabs)))
        session.jobs.changed.connect(self._enable_buttons)

    def refresh(self) -> None:
        forces = self.forces
        choices, test, trial = forces.contacts.estimation_choices, forces.test_run, forces.trial
        self.method.set_value(choices.method)
        self.about.setText(ABOUT[choices.method])
        self.test.set_options({run.key: run.name for run in forces.contacts.runs if test})
        self.test.set_value(test and test.key)
        ticks = [run in forces.training_runs for run in forces.training_candidates]
        names = [run.name for run in forces.training_candidates]
        self.training.set_columns([ViewColumn("Learn from", ticks, text=names.__getitem__, editable=True)])
        self.training.fit_height(3 if THEME.compact else 7)
        self.messages.set("notes", " ".join(trial.estimate.notes) if trial else "", "warning")
        self.features.show_study(forces.feature_study)
        if trial and test:
            self._show_trial(trial, test)
        else:
            self.set_headline(*self._invitation())
            self.chains.clear()
        self._enable_tabs(trial)
        self._enable_buttons()

    def train(self) -> None:
        training, test, method = self.forces.training_runs, self.forces.test_run, self.method.value()
        known = Known(gravity=self.forces.known.gravity)
        if test:
            self.run(
                TRAINING,
                lambda runner: train_and_test(training, test, method, runner, known),
                lambda trial: self.keep(trials=self.contacts.estimation.trials | {method: trial}),
            )

    def study_features(self) -> None:
        training, test = self.forces.training_runs, self.forces.test_run
        if test:
            self.run(
                STUDYING,
                lambda runner: study_features(training, test, runner),
                lambda study: self.keep(feature_study=study),
            )

    def _show_trial(self, trial: Trial, test: Run) -> None:
        self.set_headline(*finding(trial.estimator, trial.estimate, test))
        self.chains.show_estimate(trial.estimate, test)
        self.roses.show_chart(fitted(four_roses(trial.estimate, test, overlaid=THEME.compact)))
        self.scores.show_trial(trial)
        self.bin.show_estimate(trial.estimate, test)

    def _invitation(self) -> tuple[str, str]:
        forces = self.forces
        if not (forces.training_runs and forces.test_run):
            return (
                "Training is optional: the next step has a built-in estimator.",
                "To train one for your material, load or tick a run with forces to learn from, and another to test on.",
            )
        stale = forces.contacts.estimation_choices.method in forces.contacts.estimation.trials
        return (
            "The runs have changed, so train again." if stale else "Estimate contact forces from geometry alone.",
            f"The estimator learns from the ticked runs. It then sees {brief(forces.test_run.name)} without any "
            "forces, as a perfect scan would show it.",
        )

    def _enable_tabs(self, trial: Trial | None) -> None:
        scored = bool(trial and trial.estimate.check and trial.estimate.check.is_scored_by_bin)
        for view, enabled in ((self.roses, trial is not None), (self.scores, scored), (self.bin, scored)):
            if not enabled and self.tabs.currentWidget() is view:
                self.tabs.setCurrentWidget(self.chains)
            self.tabs.setTabEnabled(self.tabs.indexOf(view), enabled)

    def _enable_buttons(self) -> None:
        forces, running = self.forces, self.session.jobs.running
        ready = bool(forces.training_runs and forces.test_run)
        flat = bool(forces.test_run and forces.test_run.dimensions == 2)
        self.start.setEnabled(ready and forces.trial is None and not running(TRAINING))
        self.features.start.setEnabled(ready and flat and not running(STUDYING))

    def _tick(self, index: int, _: int, ticked: bool) -> None:
        key, unused = self.forces.training_candidates[index].key, self.forces.contacts.estimation_choices.unused_keys
        self.choose(
            "Choose training runs", unused_keys=tuple(k for k in unused if k != key) + (() if ticked else (key,))
        )

    def _open_bin(self, _: int, degrees: float) -> None:
        self.bin.show_bin(int(degrees) % DEGREE_BINS)
        self.tabs.setCurrentWidget(self.bin)
