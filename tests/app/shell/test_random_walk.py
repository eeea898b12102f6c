"""A seeded random walk from each page and dialog. For longer ones, set GRAINFIT_WALKS to a range of seeds, as 1-5."""

import functools
import os
import random
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QAbstractButton, QDialog, QFileDialog, QMenu, QMessageBox, QTabWidget, QWidget

from app.campaign.campaigns import Campaigns
from app.plots.view import ChartView
from app.shell.workspaces import WORKSPACES
from core.campaigns.running import scheduler
from core.prediction.use import Use
from core.study.codec import decode, encode
from core.study.contacts import Contacts
from core.study.file import open_study
from core.study.solver_runs import Arrival, with_runs, with_solving
from core.study.solving import Solving
from core.study.study import Study
from core.tables.making import make_table
from tests.app.shell.walking import usable, use
from tests.core.campaigns.support import hill, opened
from tests.core.contacts.samples import DUMPS, EXAMPLE, only_run
from tests.core.study.saved import BOTH, CALIBRATED, STUDY

FIRST, LAST = map(int, os.environ.get("GRAINFIT_WALKS", "0-0").split("-"))
STEPS = 16 if LAST else 2
"""From each start."""


@functools.cache
def stored(path, table):
    return open_study(path).viewing(table)


def packing(_):
    study = stored(STUDY, "surrogate")
    table = study.modelling.table
    later = make_table(
        "March", {each.header: each.numbers * np.linspace(1, 1.1, table.row_count) for each in table.columns}
    )
    return study.with_parts(modelling=replace(study.modelling, use=Use(new_runs=(later,))))


def trial(_):
    return stored(BOTH, "screening")


def curves(_):
    return stored(CALIBRATED, "surrogate")


def blend(_):
    return stored(CALIBRATED, "blend")


def solver(folder):
    with opened(campaign := hill(folder), 3) as runs:
        runs.start([campaign])
        runs.wait()
        arrival = Arrival(campaign=campaign, deck=runs.store.deck.version, runs=runs.snapshot().runs)
    study = with_solving(Study(), Solving(campaign=campaign, folder=str(runs.store.root), jobs=1))
    return with_runs(study, study.in_view, arrival)


def scan(_):
    study = stored(STUDY, "surrogate")
    return study.with_parts(contacts=replace(study.contacts, runs=(only_run(EXAMPLE / "scan"), *study.contacts.runs)))


def cylinder(_):
    return Study(contacts=Contacts(runs=(only_run(DUMPS / "cylinder"),)))


STARTS = {
    packing: (
        ("surrogate", "Load", "", "LoadPage"),
        ("surrogate", "Models", "", "ModelsPage"),
        ("surrogate", "Cross-validate", "", "CrossValidatePage"),
        ("surrogate", "Evaluate", "a chart", "FigureDialog"),
        ("surrogate", "Use", "Check for drift", "WatchTab"),
        ("surrogate", "Use", "the report", "ReportDialog"),
        ("force-chains", "Compare", "", "ComparePage"),
        ("force-chains", "Curves", "", "CurvesPage"),
        ("force-chains", "Estimate", "", "EstimatePage"),
    ),
    trial: (
        ("plan", "Factors", "Calculators…", "CalculatorDialog"),
        ("plan", "Runs", "Sieve analyses…", "SievesDialog"),
        ("plan", "Runs", "", "RunsPage"),
        ("screening", "Confirm", "", "ConfirmPage"),
    ),
    blend: (
        ("plan", "Factors", "", "FactorsPage"),
        ("plan", "Design", "", "DesignPage"),
        ("screening", "Effects", "Regression", "RegressionTab"),
        ("screening", "Optimise", "", "ChanceView"),
    ),
    curves: (
        ("surrogate", "Clean", "", "CurveCleaning"),
        ("surrogate", "Evaluate", "", "CurveTabs"),
        ("surrogate", "Use", "", "ProfileTab"),
        ("calibration", "Measurements", "", "MeasurementsPage"),
        ("calibration", "Parameters", "", "ParametersPage"),
        ("calibration", "Verify", "", "VerifyPage"),
    ),
    solver: (
        ("plan", "Parameters", "", "ParametersPage"),
        ("plan", "Results", "", "ResultsPage"),
        ("plan", "Runs", "", "RunsTable"),
    ),
    scan: (("force-chains", "Load", "", "LoadPage"), ("force-chains", "Apply", "", "ApplyPage")),
    cylinder: (("force-chains", "Roses", "", "SpaceControls"),),
}
"""By study: a workspace, a step, what to open there, and the class that must then be in view."""


@pytest.fixture(params=range(FIRST, LAST + 1))
def rng(request, monkeypatch, answers):
    def no_slurm(*_, **__):
        raise scheduler.Refused("There is no Slurm.")

    rng = random.Random(request.node.name)
    monkeypatch.setattr(QMessageBox, "exec", lambda box: rng.choice(box.buttons()).click())
    monkeypatch.setattr(QMenu, "exec", lambda *_: None)
    monkeypatch.setattr(QDesktopServices, "openUrl", bool)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([], ""))
    monkeypatch.setattr(answers, "file", lambda *_: "")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", answers.file)
    monkeypatch.setattr(scheduler, "_ask", no_slurm)
    return rng


def in_view(area, kind=QWidget):
    return [widget for widget in area.findChildren(kind) if widget.isVisible()]


def ways_on(window, page):
    """What can be opened from the page, by name."""
    ways = {button.text(): button.click for button in in_view(page, QAbstractButton)}
    for tabs in in_view(page, QTabWidget):
        ways |= {tabs.tabText(index): functools.partial(tabs.setCurrentIndex, index) for index in range(tabs.count())}
    chart = next((view.menu.edit for view in in_view(page, ChartView) if view.sheet), None)
    return ways | {"a chart": chart, "the report": window.save_report, "": bool}


def reach(window, qtbot, place, step, what, name):
    def awaited(find):
        qtbot.waitUntil(lambda: bool(find()), timeout=60_000)
        return find()

    window.session.place_requested.emit(place, step)
    qtbot.wait(1)
    awaited(lambda: ways_on(window, window.places.workspace.current_page).get(what))()
    return awaited(lambda: [each for each in in_view(window) if type(each).__name__ == name])[0]


def wander(window, qtbot, rng, start):
    """The first step is on the `start`, and later ones may lead anywhere."""
    session = window.session
    for step in range(STEPS):
        dialogs, chance = in_view(window, QDialog), rng.random() if step else 0.5
        page = window.places.workspace.current_page if window.places.workspace and chance < 0.9 else window
        if chance < 0.08 and not dialogs:
            rng.choice([session.history.undo, session.history.redo])()
        elif chance > 0.98:
            window.resize(*rng.choice([(911, 480), (1366, 700)]))
        elif widgets := (not step and usable(start)) or usable(dialogs[-1] if dialogs else page):
            use(qtbot, rng.choice(widgets), rng)
        session.jobs.wait(0.3 if LAST else 0)
        qtbot.wait(1)
    for dialog in in_view(window, QDialog):
        dialog.reject()


@pytest.mark.parametrize("make", STARTS, ids=lambda make: make.__name__)
def test_no_action_raises_and_the_study_can_be_saved_after_them(window, session, qtbot, rng, tmp_path, make):
    study = make(tmp_path)
    for start in STARTS[make]:
        window.resize(1366, 700)
        session.load(study)
        wander(window, qtbot, rng, reach(window, qtbot, *start))
        decode(*encode(session.study), Study)
        Campaigns.of(session).stop_on_leaving = True
    Campaigns.of(session).close()
    qtbot.waitUntil(lambda: not any("keeper" in thread.name for thread in threading.enumerate()), timeout=20_000)


def test_the_walks_start_from_every_step(window):
    starts = {start[:2] for starts in STARTS.values() for start in starts}
    for place in WORKSPACES:
        assert {(place, step.title) for step in window.show_workspace(place).steps} <= starts
