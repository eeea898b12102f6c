from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QLabel

from app.widgets.dialogs import ask, ask_save


def test_a_question_shows_text_as_it_is_and_escape_gives_the_last_answer(qtbot):
    formats = []

    def escape():
        box = QApplication.activeModalWidget()
        formats.extend(label.textFormat() for label in box.findChildren(QLabel) if "<b>" in label.text())
        qtbot.keyClick(box, Qt.Key.Key_Escape)

    QTimer.singleShot(0, escape)
    assert ask(None, "Save <b>a</b>?", "It holds <b>b</b>.", "Save", "Cancel") == "Cancel"
    assert formats == [Qt.TextFormat.PlainText] * 2


def test_a_file_that_an_added_suffix_would_replace_is_asked_about(qapp, answers, tmp_path):
    (tmp_path / "runs.csv").touch()
    answers.files.append(tmp_path / "runs")
    answers.buttons.append("Cancel")
    assert ask_save(None, "Save", "runs.csv", "CSV (*.csv);;Excel (*.xlsx)") is None
    assert "runs.csv already exists" in answers.asked[0]
