from io import BytesIO

from pypdf import PdfReader

from app.plots.chart import charts_of
from app.plots.dialog.figure_dialog import FigureDialog
from app.plots.view import ChartView
from app.report.document import report_of
from core.study.file import open_study, save_study
from tests.core.study.saved import STUDY

EVALUATE = 4


def test_a_chart_is_reported_as_it_was_left_in_the_window(window, session, qtbot, settle, tmp_path):
    session.load(open_study(STUDY))
    window.show_workspace("surrogate").go_to(EVALUATE)
    settle()
    views = (view for view in window.findChildren(ChartView) if view.isVisible() and view.drawing)
    next(view for view in views if charts_of(view.drawing)[0].title == "Predicted against actual").menu.edit()
    dialog = window.findChild(FigureDialog)
    for field, text in zip(
        (dialog.fields.title, *dialog.fields.sides["x"].lines[0]), (" here", "1", "Ceiling"), strict=True
    ):
        qtbot.keyClicks(field, text)
    dialog.close()
    save_study(session.study, tmp_path / "a.grainfit")
    pages = PdfReader(BytesIO(report_of(open_study(tmp_path / "a.grainfit")))).pages
    text = " ".join(word for page in pages for word in page.extract_text().split())
    assert "Predicted against actual here" in text and "Ceiling" in text
