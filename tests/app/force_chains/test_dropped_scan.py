import re

import numpy as np
import pytest
from PySide6.QtCore import Qt

from app.force_chains.estimation.apply_page import ApplyPage
from app.force_chains.figures import Figures
from app.force_chains.workspace import APPLY, COMPARE, ROSES
from app.plots.editing import edited, title_key
from app.report import force_chains
from app.report.blocks import Figure, Paragraph
from app.report.forces import chapter
from core.contacts.estimation.force_balance.spoiling import blurred
from core.contacts.estimation.newtons import mean_forces
from core.contacts.measures import total_sizes
from core.contacts.roses import RoseSettings
from core.contacts.run import Run
from core.study.chart_edits import ChartEdits
from core.study.contacts import Contacts
from tests.app.report.chapters import printed
from tests.core.contacts.estimation.samples import example, kept_sample, thinned
from tests.core.contacts.estimation.variants import without_forces
from tests.core.contacts.samples import write_csv


def test_a_dropped_scan_gets_its_forces_with_no_further_step(window, click, settle, tmp_path):
    bed = kept_sample(2, is_bed=True).particles
    write_csv(tmp_path / "bed.csv", "x,y,radius", bed.centres, bed.radii)
    workspace = window.show_workspace("force-chains")
    workspace.open_paths([tmp_path / "bed.csv"])
    settle()
    click(workspace.next_button)
    settle()
    assert workspace.index == APPLY and workspace.current_page.headline.text().startswith("Estimated ")
    page = workspace.current_page
    assert page.viewer.network.drawing.title == "bed (estimated)" and not page.viewer.player.slider.isVisible()


def test_the_report_has_the_chains_as_they_were_left(session, show, click, settle, qtbot):
    session.store(contacts=Contacts((without_forces(thinned("run3", 2)),)))
    page = show(ApplyPage(session))
    click(page.start)
    settle()
    qtbot.keyClicks(page.loading.fields["confining_stress"], "300")
    qtbot.keyClick(page.loading.fields["confining_stress"], Qt.Key.Key_Return)
    qtbot.keyClick(page.viewer.player.slider, Qt.Key.Key_Home)
    qtbot.waitUntil(lambda: bool(session.study.report.shown.run))
    (finding,) = chapter(session.study).findings
    printed, shown = finding.chart().drawing.charts[0], page.viewer.network.drawing
    assert (printed.title, printed.scale) == (shown.title, shown.scale) and page.viewer.player.index == 0
    assert shown.scale.label == "Estimated force [N/m]"
    assert finding.answer.startswith(page.headline.text()) and "per metre" in finding.answer
    assert "the frames' mean forces are" in finding.answer
    assert not re.search(r"\d\.\d\d", finding.answer) and "anisotropy" not in finding.chart().caption


def test_a_title_stays_with_its_run(qapp):
    one, other = (Figures(thinned(name, 2), RoseSettings()).chains(0) for name in ("run1", "run3"))
    edits = ChartEdits({title_key(one): "Dry sand"})
    assert one.title == other.title == edited(other, edits).title and edited(one, edits).title == "Dry sand"


@pytest.fixture
def applied(session, show, click, settle):
    def apply(frame, in_si_units=True):
        session.store(
            contacts=Contacts((without_forces(Run("scan", (frame,), "scan", "xy", in_si_units=in_si_units)),))
        )
        page = show(ApplyPage(session))
        click(page.start)
        settle()
        return page

    return apply


@pytest.fixture
def enter(qtbot, settle):
    def type_in(page, name, text):
        qtbot.keyClicks(page.loading.fields[name], text)
        qtbot.keyClick(page.loading.fields[name], Qt.Key.Key_Return)
        settle()

    return type_in


def test_a_blurred_scan_asks_for_the_axial_stress_that_mends_its_newtons(session, applied, enter):
    truth = example("run1").frames[12]
    page = applied(blurred(truth, 0.012, 0.035, np.random.default_rng(1)))
    assert "For newtons" in chapter(session.study).findings[0].next_steps[0]

    def share_of_truth():
        forces, loading = page.forces, page.contacts.estimation_choices.loading
        return mean_forces(forces.applied, forces.target_run, loading)[0] / total_sizes(truth.contacts).mean()

    enter(page, "confining_stress", "300")
    assert page.headline.text().endswith("off by half.") and 0.5 < share_of_truth() < 0.75
    assert "axial stress" in page.detail.text() and "axial stress" in chapter(session.study).findings[0].next_steps[0]
    enter(page, "axial_stress", "950")
    assert page.headline.text().endswith("off by a third.") and 0.85 < share_of_truth() < 1.15
    assert "axial stress" not in page.detail.text()


def test_small_forces_are_told_without_an_exponent(applied, enter):
    page = applied(example("run1").frames[12])
    enter(page, "confining_stress", "0.0001")
    enter(page, "thickness", "0.01")
    assert " nN. " in page.headline.text() and "e-" not in page.headline.text()


def test_the_earlier_steps_and_the_report_show_a_scans_estimate(window, session, click, settle, qtbot):
    scan = without_forces(thinned("run3", 2))
    session.store(contacts=Contacts((scan,)))
    workspace = window.show_workspace("force-chains")
    workspace.go_to(ROSES)
    workspace.go_to(APPLY)
    click(workspace.current_page.start)
    settle()
    workspace.go_to(COMPARE)
    assert re.search(r"estimated force ranges from 0\.\d \(", workspace.current_page.headline.text())
    qtbot.keyClick(workspace.current_page.pickers[0].player.slider, Qt.Key.Key_End)
    assert [(panel.run, panel.frame) for panel in session.study.contacts.panels] == [(scan.key, 1)] * 2
    blocks = [*printed(chapter(session.study)), *printed(force_chains.chapter(session.study))]
    captions = [block.caption for block in blocks if isinstance(block, Figure)]
    assert any("a greater estimated force" in caption for caption in captions)
    assert not any("Stress ratio is" in block.text for block in blocks if isinstance(block, Paragraph))
    assert sum("estimated force in each direction" in caption for caption in captions) == 1
    workspace.go_to(ROSES)
    page = workspace.current_page
    assert "estimated force" in page.headline.text()
    qtbot.keyClick(page.run_choice, Qt.Key.Key_Home)
    assert "has no forces" in page.detail.text()


def test_without_a_unit_of_length_the_export_has_relative_forces(
    session, applied, enter, click, settle, answers, tmp_path
):
    page = applied(example("run1").frames[12], in_si_units=False)
    enter(page, "confining_stress", "300")
    answers.files.append(tmp_path / "forces.csv")
    click(page.export)
    settle()
    assert (tmp_path / "forces.csv").read_text("utf-8-sig").splitlines()[0].endswith("force over mean")
    assert chapter(session.study).findings[0].next_steps[0] == page.messages.text("newtons")
