import io
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from pypdf import PdfReader
from PySide6.QtGui import QImage

from app.cli.dispatch import dispatch
from app.report.dialog import save_report
from app.report.document import report_of, write_report
from app.surrogate.workspace import CROSS_VALIDATE
from core.granular.packing import Bed, SizeClass, Vessel
from core.prediction.use import Use
from core.study import modelling_steps
from core.study.file import open_study, save_study
from core.study.report_options import ReportOptions
from core.study.study import Study
from core.version import VERSION
from core.workers.tasks import Runner
from tests.app.report.chapters import text_of
from tests.app.surrogate.runs import modelling_of, write_runs
from tests.core.prediction.beds import BINDER, FRICTION, SIZE, beds
from tests.core.study.saved import STUDY

MAIN = Path(__file__).parents[3] / "main.py"
USE = Use(
    point={SIZE: 3.0, FRICTION: 0.5, BINDER: "dry"},
    typed_rows=({SIZE: 7.25, FRICTION: 0.5, BINDER: "wet"},),
    bed=Bed((SizeClass(10, 1000),), 1000),
    vessel=Vessel("volume", volume=1000, density=2000),
)


@pytest.fixture
def logo(tmp_path):
    picture = QImage(3000, 1000, QImage.Format.Format_RGB32)
    picture.fill("teal")
    picture.save(str(tmp_path / "logo.png"))
    return tmp_path / "logo.png"


def test_the_command_writes_the_report_with_no_screen(tmp_path, logo):
    save_study(Study.of(modelling=replace(beds(), use=USE)), tmp_path / "beds.grainfit")
    words = ["report", "beds.grainfit", "--out", "beds.pdf", "--title", "Beds", "--paper", "letter", "--logo", logo]
    words += ["--with", "shap", "--without", "map", "--comment", "<b>Order</b> it", "--comment-on", "data", "Lot 7"]
    no_screen = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | {"QT_QPA_PLATFORM": ""}
    subprocess.run([sys.executable, MAIN, *words], cwd=tmp_path, env=no_screen, check=True, capture_output=True)
    report = PdfReader(tmp_path / "beds.pdf")
    first, whole = text_of(report.pages[0]), " ".join(map(text_of, report.pages))
    assert (report.metadata.title, report.pages[0].mediabox.width) == ("Beds", 612)
    assert report.pages[0]["/Resources"]["/XObject"] and "or 1.12 kg, fill the vessel" in first
    for wanted in (
        "d50 [mm] 3 2 to 4",
        "7.25 0.5 wet",
        "packing fraction of the bed is 0.5236",
        f"Grainfit {VERSION}",
        "numpy",
        "Importance (SHAP)",
        "The data Lot 7",
    ):
        assert wanted in whole
    assert "<b>Order</b> it" in first and "Map of" not in whole


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--out", "a.pdf"], "nothing to report"),
        (["--out", "a.grainfit"], "End the name in .pdf"),
        (["--out", "a.pdf", "--logo", "a.grainfit"], "cannot be the logo"),
    ],
)
def test_the_command_names_what_is_wrong_and_writes_nothing(qapp, tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    save_study(Study(), tmp_path / "a.grainfit")
    assert dispatch(["report", "a.grainfit", *words]) == 2
    assert cause in capsys.readouterr().err and [path.name for path in tmp_path.iterdir()] == ["a.grainfit"]


def test_the_dialog_keeps_its_options_and_writes_in_a_worker(
    window, session, qtbot, answers, click, settle, tmp_path, logo
):
    session.load(Study.of(modelling=beds()))
    dialog = save_report(session, window)
    qtbot.keyClicks(dialog.author, "Powder lab")
    answers.files.extend([logo, tmp_path / "gone" / "a.pdf", tmp_path / "a.pdf"])
    click(dialog.logo_button)
    for outcome in ("folder does not exist", "Saved a.pdf"):
        click(dialog.save_button)
        assert dialog.progress.isVisible()
        settle()
        assert outcome in dialog.messages.text("report")
    assert "Powder lab" in text_of(PdfReader(tmp_path / "a.pdf").pages[0])
    assert session.study.report.author == "Powder lab"
    assert QImage.fromData(session.study.report.logo.tobytes()).size().toTuple() == (1200, 400)


def test_the_dialog_waits_for_a_run_and_finishes_the_model(window, session, answers, click, settle, qtbot, tmp_path):
    session.load(Study.of(modelling=modelling_of(write_runs(tmp_path / "runs.csv"))))
    window.show_workspace("surrogate").go_to(CROSS_VALIDATE)
    session.store(report=ReportOptions(sections={"shap": True}))
    dialog = save_report(session, window)
    answers.files.append(tmp_path / "a.pdf")
    assert session.jobs.busy
    click(dialog.save_button)
    qtbot.waitUntil(lambda: bool(dialog.messages.shown), timeout=120_000)
    assert "Importance (SHAP)" in " ".join(map(text_of, PdfReader(tmp_path / "a.pdf").pages))
    assert session.study.modelling.surrogates and session.study.modelling.explained


def test_the_report_gives_the_versions_of_the_fit(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(modelling_steps, "software", lambda: "Grainfit 0.0.1, numpy 1.0")
    modelling = modelling_steps.run_steps(
        modelling_of(write_runs(tmp_path / "runs.csv")), Runner(), (modelling_steps.compare,)
    )
    write_report(Study.of(modelling=modelling), tmp_path / "a.pdf")
    whole = " ".join(map(text_of, PdfReader(tmp_path / "a.pdf").pages))
    assert "Models compared with Grainfit 0.0.1, numpy 1.0" in whole
    assert f"Report written with Grainfit {VERSION}" in whole


def test_cancelling_leaves_the_old_report(window, session, answers, click, tmp_path):
    session.load(Study.of(modelling=beds()))
    options = session.study.report
    (path := tmp_path / "a.pdf").write_text("old")
    dialog = save_report(session, window)
    answers.files.append(path)
    click(dialog.save_button)
    click(dialog.progress.cancel_button)
    session.jobs.wait(60)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"] and session.study.report is options


def test_the_dialog_says_at_once_that_an_empty_study_has_nothing_to_report(window, session):
    dialog = save_report(session, window)
    assert "nothing to report" in dialog.messages.text("report") and not dialog.save_button.isEnabled()


def test_the_first_page_opens_with_the_best_settings_if_there_are_any(qapp):
    first_page = text_of(PdfReader(io.BytesIO(report_of(open_study(STUDY)))).pages[0])
    assert first_page.index("Best settings") < first_page.index("it has not seen")
