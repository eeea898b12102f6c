from PySide6.QtCore import Qt

from app.force_chains.estimation.apply_page import ApplyPage
from app.force_chains.figures import Figures
from app.force_chains.workspace import APPLY
from app.plots.editing import edited, title_key
from app.report.forces import chapter
from core.contacts.roses import RoseSettings
from core.study.chart_edits import ChartEdits
from core.study.contacts import Contacts
from tests.core.contacts.estimation.samples import kept_sample, thinned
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


def test_a_title_stays_with_its_run(qapp):
    one, other = (Figures(thinned(name, 2), RoseSettings()).chains(0) for name in ("run1", "run3"))
    edits = ChartEdits({title_key(one): "Dry sand"})
    assert one.title == other.title == edited(other, edits).title and edited(one, edits).title == "Dry sand"
