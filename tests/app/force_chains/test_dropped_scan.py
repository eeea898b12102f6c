from app.force_chains.workspace import APPLY
from tests.core.contacts.estimation.samples import kept_sample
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
