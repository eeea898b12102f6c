"""The check that a headline is worded to fit its line, on every page that a test or a scene opens."""

from contextlib import contextmanager
from unittest.mock import patch

from PySide6.QtGui import QFont, QFontMetrics

from app.widgets.headline import Headline
from app.widgets.text import sentence_ends
from app.widgets.theme import ROOMY

LAPTOP_LINE = 1234
"""In pixels: what the side bar and the margins leave of 1366."""
OVERLONG_NAMES = set()
"""A test adds those of its columns that no wording could fit on a line."""


@contextmanager
def headlines_that_fit():
    too_long, show_text = set(), Headline.show_text

    def measured(headline, text, detail=""):
        font, first = QFont(headline.font()), text[: sentence_ends(text)[0]]
        font.setPixelSize(ROOMY.headline_font)
        font.setBold(True)
        width = QFontMetrics(font).horizontalAdvance(first)
        if width > LAPTOP_LINE and not any(name in first for name in OVERLONG_NAMES):
            too_long.add(first)
        show_text(headline, text, detail)

    with patch.object(Headline, "show_text", measured):
        yield
    assert not too_long, f"Too long for one line at 1366 x 768: {sorted(too_long)}"
