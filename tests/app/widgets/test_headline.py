import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from app.widgets.page import Page
from app.widgets.text import sentence_ends

FIRST = "Gaussian process predicts 'Avg. size' to within 0.006 mm (approx. 2 in 100), which is good."
SECOND = "What matters most is the coefficient of rolling friction, which lowers it, and then restitution."


def shown(label):
    text = QLabel.text(label)
    return QTextDocumentFragment.fromHtml(text).toPlainText() if label.textFormat() == Qt.TextFormat.RichText else text


@pytest.mark.parametrize(
    "sentences",
    [
        [FIRST, SECOND],
        ["All 40 rows will be used.", "1 looks unusual."],
        ["Is the run's d [approx. mm] 0.5?", "friction's effect is small.", "It's so"],
        [""],
    ],
)
def test_sentences_end_at_full_stops_outside_names_and_brackets(sentences):
    ends = [len(" ".join(sentences[: count + 1])) for count in range(len(sentences))]
    assert sentence_ends(" ".join(sentences)) == ends


def test_a_headline_is_one_line_at_any_width_and_loses_no_word(show, session, qapp):
    page = show(Page(session))
    page.set_headline(f"{FIRST} {SECOND}", "Tested on 9 runs.")
    assert (page.headline.line, shown(page.detail)) == (FIRST, f"{SECOND} Tested on 9 runs.")
    for width in (300, 500, 900, 2400):
        page.resize(width, 400)
        qapp.processEvents()
        line, metrics = page.headline.line, page.headline.fontMetrics()
        assert page.width() == width and metrics.horizontalAdvance(line) <= page.headline.width()
        assert page.headline.height() < 2 * metrics.height()
        assert f"{line} {shown(page.detail)}".replace("…", "") == f"{FIRST} {SECOND} Tested on 9 runs."


def test_the_end_of_a_long_note_is_a_key_away_but_a_warning_is_whole(show, session, qtbot):
    page, text = show(Page(session)), " ".join(["<b>Mass</b> & size differ.", *[SECOND] * 6])
    page.messages.set("long", text, "info")
    label = page.messages.shown["long"].label
    assert shown(label) == " ".join(["<b>Mass</b> & size differ.", *[SECOND] * 3, "More…"])
    page.setFocus()
    qtbot.keyClick(page, Qt.Key.Key_Tab)
    qtbot.keyClick(page.focusWidget(), Qt.Key.Key_Return)
    assert shown(label) == f"{text} Less" and page.messages.text("long") == text
    page.messages.set("long", text, "warning")
    assert shown(page.messages.shown["long"].label) == text
