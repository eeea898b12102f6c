from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt

from app.force_chains.estimation.apply_page import FILING, ApplyPage
from app.force_chains.estimation.estimate_page import EstimatePage
from app.force_chains.estimation.wording import finding
from app.force_chains.wording import brief, frame_label
from app.force_chains.workspace import APPLY, ESTIMATE
from app.report.blocks import Figure, Heading
from app.report.forces import chapter
from core.contacts.estimation.results import EstimationChoices
from core.contacts.measures import total_sizes
from core.contacts.run import Run
from core.study.contacts import Contacts
from core.study.estimator_file import save_estimator
from core.study.file import open_study, save_study
from core.study.forces import Forces
from core.study.study import Study
from tests.app.plots.mouse import pixel_of
from tests.app.report.chapters import printed, said
from tests.core.contacts.estimation.samples import example, kept_sample, thinned, trial
from tests.core.contacts.estimation.variants import blurred, without_cell, without_forces
from tests.core.contacts.samples import write_csv


def hold(session, *runs, **choices):
    session.store(contacts=Contacts(runs, estimation_choices=EstimationChoices(**choices)))


def open_tab(qtbot, page, widget):
    bar = page.tabs.tabBar()
    qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(page.tabs.indexOf(widget)).center())
    assert widget.isVisible()


def enter(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


def titles(view):
    return [chart.title for chart in view.drawing.charts]


def headings(session):
    return [block.text for block in printed(chapter(session.study)) if isinstance(block, Heading)]


@pytest.fixture
def scan():
    return replace(without_forces(thinned("run3", 2)), name="<b>scan</b>")


def test_force_balance_is_the_default_and_draws_both_chains(session, show, click, settle):
    hold(session, thinned("run1", 2), thinned("run3", 2))
    page = show(EstimatePage(session))
    click(page.start)
    settle()
    assert titles(page.chains.view)[:2] == ["Estimated", "True"]
    *networks, roses = page.chains.view.drawing.charts
    assert {one.title: one.layers[-1].colour for one in networks} == {one.name: one.colour for one in roses.layers}
    assert page.headline.text().startswith("On single contacts R is 0.")
    assert headings(session) == ["Estimating forces: force balance"]
    applying = show(ApplyPage(session))
    click(applying.start)
    assert applying.forces.applied is page.forces.trial.estimate


def filled_sections(session):
    return [section.heading for section in chapter(session.study).sections if section.blocks()]


def test_the_published_method_from_training_to_the_report(session, show, click, settle, qtbot):
    hold(session, example("run1"), example("run2"), example("run3"))
    page = show(EstimatePage(session))
    qtbot.keyClick(page.method, Qt.Key.Key_Down)
    click(page.start)
    settle()
    assert page.headline.text().startswith("Per-bin networks match the forces of run3")
    assert titles(page.roses) == 2 * [frame_label(example("run3"), index) for index in (10, 20, 30, 40)]

    open_tab(qtbot, page, page.scores)
    view = page.scores.view
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=pixel_of(view, 79.5, 0.5).toPoint())
    assert page.bin.isVisible() and titles(page.bin.view)[0] == "79° to 80°"

    open_tab(qtbot, page, page.features)
    click(page.features.start)
    settle()
    assert page.features.table.source.rowCount() == 13
    assert headings(session) == ["Estimating forces: per-bin networks"]
    assert filled_sections(session) == ["Tests of the estimators", "What the per-bin networks rely on"]

    box = page.training.visualRect(page.training.source.index(0, 0))
    qtbot.mouseClick(page.training.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(box.left() + 10, box.center().y()))
    assert page.headline.text() == "The runs have changed, so train again."
    assert not headings(session) and not said(chapter(session.study))
    session.history.undo()
    assert len(filled_sections(session)) == 2 and not page.start.isEnabled()


def test_a_saved_estimator_gives_a_scan_its_newtons(session, show, click, settle, answers, qtbot, tmp_path, scan):
    save_estimator(trial("equilibrium").estimator, tmp_path / "sand.grainfit")
    hold(session, scan)
    page = show(ApplyPage(session))
    answers.files.extend([tmp_path / "sand.grainfit", tmp_path / "forces.csv"])
    click(page.open)
    settle()
    click(page.start)
    settle()
    assert page.viewer.isVisible() and page.source.currentText() == "From a file"

    enter(qtbot, page.loading.fields["confining_stress"], "-5")
    assert "number above 0" in page.messages.text("loading")
    enter(qtbot, page.loading.fields["confining_stress"], "300,0")
    enter(qtbot, page.loading.fields["thickness"], "10")
    assert "Under 300 kPa, with discs 10 mm thick" in page.headline.text()
    assert "300 kPa" in said(chapter(session.study))
    click(page.export)
    settle()
    written = pd.read_csv(tmp_path / "forces.csv").query("frame == 2")["force (N)"]
    assert written.mean() == pytest.approx(total_sizes(example("run3").frames[-1].contacts).mean() / 100, rel=0.15)


def test_a_scan_is_not_given_the_score_of_the_exact_test(session, show, click, settle):
    tested = trial("equilibrium")
    poor = without_forces(without_cell(blurred(thinned("run3", 2), 0.01, 0.03)))
    hold(session, poor, saved=tested.estimator)
    page = show(ApplyPage(session))
    click(page.start)
    settle()
    low, high = page.forces.applied.rehearsal.bounds
    assert (low + high) / 2 < tested.estimate.check.contact_r - 0.05
    for text in (page.detail.text(), said(chapter(session.study))):
        assert f"Expect R from {int(100 * low) / 100:.2f} to" in text and "unknown material" in text
        assert f"{tested.estimator.test_median_r:.2f}" not in text


def test_a_good_rose_does_not_excuse_poor_single_contacts():
    tested = trial("equilibrium")
    estimate = replace(tested.estimate, check=replace(tested.estimate.check, contact_r=0.5))
    assert "run3 poorly" in finding(tested.estimator, estimate, example("run3"))[0]


@pytest.mark.parametrize(("name", "shown"), [("run 1", "run 1"), ("砂" * 30 + "12", "砂" * 7 + "…" + "砂" * 5 + "12")])
def test_long_names_keep_their_ends_in_a_sentence(name, shown):
    assert brief(name) == shown


def test_a_study_without_an_estimator_says_so(session, show, click, settle, answers, tmp_path, scan):
    save_study(Study(), tmp_path / "empty.grainfit")
    hold(session, scan)
    page = show(ApplyPage(session))
    answers.files.append(tmp_path / "empty.grainfit")
    click(page.open)
    settle()
    assert "empty.grainfit holds no force estimator" in page.messages.text(FILING)


def test_a_scan_gets_its_forces_and_keeps_them(window, session, settle, qtbot, tmp_path):
    bed = kept_sample(3, is_bed=True).particles
    write_csv(tmp_path / "bed.csv", "x,y,z,radius", bed.centres, bed.radii)
    workspace = window.show_workspace("force-chains")
    workspace.open_paths([tmp_path / "bed.csv"])
    settle()
    workspace.load_page.confirm()
    settle()
    workspace.go_to(APPLY)
    page = workspace.current_page
    page.estimate_scan(session.study.contacts.runs[0].key)
    settle()
    assert page.viewer.view and "an open bed" in page.detail.text()
    before = page.forces.applied
    enter(qtbot, page.loading.fields["density"], "2500")
    assert page.forces.applied is before and "unit of length" in page.messages.text("newtons")
    enter(qtbot, page.loading.fields["friction"], "0")
    settle()
    assert page.forces.applied.known.friction == 0
    save_study(session.study, tmp_path / "bed.grainfit")
    reopened = Forces(open_study(tmp_path / "bed.grainfit").contacts).applied
    assert reopened.rehearsal == page.forces.applied.rehearsal


def test_a_3d_run_with_forces_is_checked_in_the_report(session, show, click, settle):
    hold(session, Run("spheres", (kept_sample(3),), "spheres", "xyz"))
    click(show(ApplyPage(session)).start)
    settle()
    _, figure = [block for block in printed(chapter(session.study)) if isinstance(block, Figure)]
    assert [chart.title.split(",")[0] for chart in figure.drawing.charts[:2]] == ["Estimated", "True"]


def test_an_estimator_for_discs_leaves_spheres_to_the_built_in_one(session, show):
    hold(session, Run("spheres", (kept_sample(3),), "spheres", "xyz"), saved=trial("per-bin").estimator)
    page = show(ApplyPage(session))
    assert "for 2D samples" in page.messages.text("saved") and "built in" in page.detail.text()


def test_estimate_and_apply_are_ticked_while_their_results_hold(window, session, click, settle):
    hold(session, example("run1"), example("run2"), example("scan"), method="per-bin")
    workspace = window.show_workspace("force-chains")
    for step in (ESTIMATE, APPLY):
        workspace.go_to(step)
        assert not workspace.is_done(step)
        click(workspace.current_page.start)
        settle()
        assert all(map(workspace.is_done, range(step + 1)))
    workspace.current_page.choose("Untick", unused_keys=(example("run1").key,))
    assert not workspace.is_done(ESTIMATE) and not workspace.is_done(APPLY)
