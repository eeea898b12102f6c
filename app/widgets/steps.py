"""One numbered step in a workspace's step bar."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton

from app.widgets.text import bold_metrics
from app.widgets.theme import THEME, icon

DISC, MARGIN, TITLE_GAP = 22, 6, 7


class StepButton(QAbstractButton):
    def __init__(self, number: int, title: str, numbered: bool) -> None:
        super().__init__()
        self.mark, self.done = str(number) if numbered else "•", False
        self._titled = True
        self.setText(title)
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setShortcut(f"Alt+{number}")

    def show_title(self, titled: bool) -> None:
        self._titled = titled
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        title = bold_metrics(self).horizontalAdvance(self.text()) + TITLE_GAP + MARGIN
        return QSize(DISC + 2 * MARGIN + (title if self._titled else 0), 28 if THEME.compact else 34)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, _: QPaintEvent) -> None:
        colours, current = THEME.colours, self.isChecked()
        disc = QRectF(MARGIN, (self.height() - DISC) / 2, DISC, DISC)
        radius = self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if current or self.hasFocus() or (self.underMouse() and self.isEnabled()):
                painter.setPen(QPen(QColor(colours.link)) if self.hasFocus() else QPen(Qt.PenStyle.NoPen))
                painter.setBrush(QColor(colours.accent_tint if current else colours.subtle))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
            if self.done and not current:
                icon("good", colours.good).paint(painter, disc.adjusted(-2, -2, 2, 2).toRect())
            else:
                painter.setPen(QColor(colours.accent if current else colours.outline))
                painter.setBrush(QColor(colours.accent if current else colours.surface))
                painter.drawEllipse(disc)
                painter.setPen(QColor("white" if current else colours.muted))
                painter.setFont(self._font(bold=True))
                painter.drawText(disc, Qt.AlignmentFlag.AlignCenter, self.mark)
            painter.setFont(self._font(bold=current))
            painter.setPen(QColor(colours.text if self.isEnabled() else colours.muted))
            beside = self.rect().adjusted(MARGIN + DISC + TITLE_GAP, 0, 0, 0)
            painter.drawText(beside, Qt.AlignmentFlag.AlignVCenter, self.text() if self._titled else "")

    def _font(self, bold: bool) -> QFont:
        font = QFont(self.font())
        font.setBold(bold)
        return font
