import json

import pytest
from PySide6.QtGui import QGuiApplication

from app.cli.dispatch import dispatch
from app.report import partition
from app.report.blocks import Figure
from core.experiments.design.run_sheet import make_run_sheet
from core.experiments.plan import DesignSettings, FactorRow
from core.experiments.sheet_table import sheet_table
from core.study.experiment import Planning
from core.study.file import open_study, save_study
from core.study.study import Study
from core.tables.reading.files import read_table
from tests.app.report.chapters import printed, said
from tests.core.experiments.screen_trial import write_sieves
from tests.core.experiments.screens import one_run, sampled, streams

FACTORS = (FactorRow("inclination", "deg", "5", "20", "3"), FactorRow("feed rate", "t/h", "10", "30", "3"))
RESPONSES = ("efficiency [%]", "d50 [mm]", "Ep [mm]", "bypass [%]")


@pytest.fixture
def study():
    design = DesignSettings(FACTORS, kind="full")
    return Study.of(planning=Planning(design, make_run_sheet(design)))


@pytest.fixture
def files(study, tmp_path):
    (tmp_path / "sieves").mkdir()
    return write_sieves(sheet_table(study.planning.sheet)[0], tmp_path / "sieves")


def test_sieve_files_become_the_responses_of_a_run_sheet(
    window, session, study, files, answers, click, settle, qtbot, tmp_path
):
    session.load(study)
    workspace = window.show_workspace("plan")
    workspace.go_to(len(workspace.steps) - 1)
    click(workspace.current_page.sieves_button)
    dialog = workspace.current_page.sieves
    answers.files.append(files)
    click(dialog.open_button)
    qtbot.keyClicks(dialog.aperture, "4")
    settle()
    assert dialog.headline.text().startswith("8 of 9 runs balance") and "Run 9" in dialog.messages.text("problems")
    QGuiApplication.clipboard().setText(f"Run 9\n{one_run(sampled(streams()))}")
    click(dialog.paste_button)
    settle()
    assert dialog.headline.text().startswith("All 9 runs balance")
    click(dialog.keep_button)
    assert session.modelling.targets == RESPONSES and not dialog.isVisible()
    assert session.modelling.table.column("bypass [%]").numbers[8] == pytest.approx(8, abs=0.1)
    save_study(session.study, tmp_path / "trial.grainfit")
    blocks = printed(partition.chapter(open_study(tmp_path / "trial.grainfit")))
    assert any(isinstance(each, Figure) and "bypass" in each.caption for each in blocks)
    session.history.undo()
    assert session.modelling.table is None and session.planning.sieving is None


def test_the_command_fills_a_study_or_a_table_whose_effects_are_the_screens(study, files, tmp_path, capsys):
    def run(*words, status=0):
        assert dispatch([*map(str, words), "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    path, table = tmp_path / "trial.grainfit", tmp_path / "results.csv"
    save_study(study, path)
    words = "screen", "--partition", files[0].parent, "--aperture", 4
    assert "exists" in run(*words, "--out", path, status=2)
    data = run(*words, "--runs", path, "--out", path)
    assert [each["row"] for each in data["runs"]] == list(range(1, 9)) and data["refused"][0]["run"] == "9"
    assert "swapped" in said(partition.chapter(open_study(path)))
    run(*words, "--runs", path, "--out", table)
    assert read_table(table).headers[-4:] == RESPONSES
    summaries = {each["name"]: each["summary"] for each in run("effects", table)["targets"]}
    assert "most is inclination" in summaries["d50"] and "most is feed rate" in summaries["bypass"]
