"""A sheet as it will be on paper, scaled to fit."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from app.plots.scene.sheet import Sheet
from app.widgets.overrides import called_by_qt
from app.widgets.theme import THEME


class Preview(QWidget):
    """A grid is drawn a row at a time, so that a large one does not hold up typing."""

    drawn = Signal(object)
    """The sheet, once its last row is drawn."""

    def __init__(self) -> None:
        super().__init__()
        self.picture, self._unfinished = QImage(), QImage()
        self._sheet: Sheet | None = None
        self._row, self._zoom = 0, 1.0
        self._next = QTimer(self, singleShot=True)
        self._next.timeout.connect(self._draw_row)
        self.setAccessibleName("Preview")
        self.setMinimumSize(280, 200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_sheet(self, sheet: Sheet) -> None:
        self._sheet, self._row = sheet, 0
        self._zoom = self._fitted(sheet.size()).width() / sheet.size().width() * self.devicePixelRatioF()
        self._unfinished = QImage((sheet.size() * self._zoom).toSize(), QImage.Format.Format_RGB32)
        self._unfinished.fill(QColor("white"))
        self._next.start(0)

    @called_by_qt
    def _draw_row(self) -> None:
        sheet = self._sheet
        assert sheet
        with QPainter(self._unfinished) as painter:
            painter.scale(self._zoom, self._zoom)
            sheet.print_on(painter, QPointF(0, sheet.row_span(self._row)[0]), self._row)
        self._row += 1
        if self._row < len(sheet.rows):
            self._next.start(0)
        else:
            self.picture = self._unfinished
            self.update()
            self.drawn.emit(sheet)

    def _fitted(self, size: QSizeF) -> QRectF:
        box = QRectF(QPointF(), size.scaled(QSizeF(self.size()) - QSizeF(2, 2), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(QRectF(self.rect()).center())
        return box

    def resizeEvent(self, _: QResizeEvent) -> None:
        if self._sheet:
            self.show_sheet(self._sheet)

    def paintEvent(self, _: QPaintEvent) -> None:
        if not self.picture.isNull():
            with QPainter(self) as painter:
                box = self._fitted(QSizeF(self.picture.size())).toRect()
                painter.fillRect(box.adjusted(-1, -1, 1, 1), QColor(THEME.colours.border))
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(box, self.picture)
