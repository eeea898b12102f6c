"""From a file to a PDF by pressing Next, in the real window."""

import pytest
from pypdf import PdfReader

from app.report.dialog import ReportDialog
from app.surrogate.workspace import CLEAN, EVALUATE

SHORTER = {"models": ("Ridge", "Polynomial", "LightGBM"), "effort": "quick", "folds": 3}


@pytest.fixture
def press_next(window, session, answers, click, settle, tmp_path):
    def press_next(**settings):
        settle()
        workspace = window.show_workspace("surrogate")
        if settings:
            workspace.session.edit_settings("Shorten the test", **settings)
        for step in range(CLEAN, EVALUATE + 1):
            click(workspace.next_button)
            assert workspace.index == step
        settle()
        page = workspace.current_page
        page.tabs.setCurrentWidget(page.effects)
        assert all(view.drawing for view in page.effects.views)
        assert page.leaderboard.table.model().rowCount() == len(session.study.modelling.settings.chosen_models)
        click(workspace.next_button)
        click(workspace.next_button)
        answers.files.append(tmp_path / "report.pdf")
        dialog = window.findChild(ReportDialog)
        settle()
        click(dialog.sections.all_button)
        click(dialog.save_button)
        settle()
        click(dialog.close_button)
        pages = [" ".join(each.extract_text().split()) for each in PdfReader(tmp_path / "report.pdf").pages]
        assert page.headline.text() in pages[0]
        return session.study.modelling, " ".join(pages)

    return press_next


def test_the_example(window, press_next):
    window.open_example("surrogate")
    modelling, report = press_next()
    result, evaluation = modelling.result("packing fraction"), modelling.evaluation("packing fraction")
    assert not result.benchmark.absent and len(result.benchmark.entries) >= 19
    # Replicates of the simulation scatter by 0.002 to 0.007.
    assert evaluation.final.test.rmse < 0.005
    assert evaluation.final.surrogate.inputs[evaluation.shapley.order[-1]].name == "d50"
    for words in (modelling.table.sources[0].sha256, "Seed 0", "Sobol indices", "SHAP", "Learning curve", "AdaBoost"):
        assert words in report


@pytest.mark.parametrize(
    ("file", "settings", "inputs", "targets", "least_r2"),
    [
        ("engineering/concrete_strength.xls", SHORTER, 8, ["Concrete compressive strength"], 0.85),
        ("engineering/energy_efficiency.xlsx", SHORTER, 8, ["Y1", "Y2"], 0.95),
        ("tables/liggghts_repose_lhs.csv", SHORTER, 3, ["aor", "bulk_density"], 0.8),
        ("tables/twin_screw_granulation.xlsx", {}, 4, ["Mean Residence Time"], 0.5),
    ],
)
def test_public_tables(window, press_next, shared, file, settings, inputs, targets, least_r2):
    window.open_paths([shared / "public" / file])
    modelling, report = press_next(**settings)
    assert [(each.target.name, len(each.inputs)) for each in modelling.surrogates] == [(t, inputs) for t in targets]
    assert all(modelling.evaluation(target).final.expected.r2 > least_r2 for target in modelling.targets)
    _, heading, section = report.rpartition("How good the models are")
    assert heading and all(target in section.partition("Leaderboards")[0] for target in targets)
