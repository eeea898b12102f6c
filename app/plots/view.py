"""The widget that shows a chart or a grid of charts."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QCoreApplication, QEvent, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QAbstractScrollArea, QSizePolicy, QToolTip

from app.plots.chart import Drawing
from app.plots.editing import edited
from app.plots.geometry import picking
from app.plots.keeping import KeptEdits
from app.plots.key_cursor import DIRECTIONS, HELP, PICKING_KEYS, KeyCursor
from app.plots.menu import ChartMenu
from app.plots.scene.cell import ChartCell
from app.plots.scene.sheet import Sheet, name_of
from app.plots.theme import Theme
from app.widgets.overrides import called_by_qt
from app.widgets.text import tooltip
from app.widgets.theme import THEME
from core.arrays import Ints

# An arrow key turns a chart as far as a drag of this length.
KEY_PIXELS = 20
TURNING_HELP = "Arrow keys: turn. Plus and minus: zoom. Menu key: copy or save."


class ChartView(pg.GraphicsView):
    selected = Signal(object)
    """The ids that the user clicked or brushed, as an array. A click on nothing gives an empty one."""
    clicked = Signal(int, float, float)
    """The chart's place in the drawing, and the x and y of the click."""
    dragged = Signal(int, float, bool)
    """With `drags_x`: the chart's place, the x under the pointer, and whether the drag has ended."""
    turned = Signal(float, float, bool)
    """For a chart with a camera: the pixels dragged right and down, and whether the drag has ended."""
    rectangle_moved = Signal(float, float, float, float)
    """Left, bottom, right and top."""

    def __init__(self, drags_x: bool = False) -> None:
        self.drawing: Drawing | None = None
        self.edited: Drawing | None = None
        """With the user's edits."""
        self.sheet: Sheet | None = None
        self.key_cursor = KeyCursor(self)
        self._focus_ring = False
        self._size = QSizeF()
        super().__init__(background=THEME.colours.surface)
        self.highlighted = picking.NO_ROWS
        self._drags_x = drags_x
        self.kept = KeptEdits(self)
        self.kept.changed.connect(self._follow_edits)
        self.menu = ChartMenu(self)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setResizeAnchor(self.ViewportAnchor.NoAnchor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 130)
        self.setAcceptDrops(False)
        self.setAccessibleName("Chart")
        self.setAccessibleDescription(HELP)
        self.scene().setItemIndexMethod(self.scene().ItemIndexMethod.NoIndex)
        self.verticalScrollBar().valueChanged.connect(self._reveal)
        THEME.changed.connect(self._follow_theme)

    def show_chart(self, drawing: Drawing | None) -> None:
        """The user's zoom and scrolling stay while the axes do."""
        self.drawing, self.edited = drawing, drawing and edited(drawing, self.kept.edits)
        self.setAccessibleName(f"Chart {name_of(drawing)}" if drawing else "Chart")
        self.setAccessibleDescription(TURNING_HELP if getattr(drawing, "camera", None) else HELP)
        self._lay_out()
        # The scene tells of its changes in a queued call, which would have everything painted a second time.
        # That call paints at once, so it must not be made from a resize, while the page is half laid out.
        QCoreApplication.sendPostedEvents(self.scene(), QEvent.Type.MetaCall)

    def highlight(self, rows: Iterable[int] | Ints) -> None:
        """Ring the points with these ids, without `selected`."""
        self.highlighted = np.asarray(rows if isinstance(rows, np.ndarray) else list(rows), int)
        self._reveal()

    def zoom(self, factor: float) -> None:
        """About the keyboard's ring, if it is shown."""
        pixel = self.key_cursor.pixel
        for panel in self.panels().values():
            ringed = pixel is not None and panel is self.key_cursor.panel
            panel.area.zoom(factor, panel.area.mapSceneToView(panel.mapToScene(pixel)) if ringed else None)

    def forget_zoom(self) -> None:
        """The next chart is shown whole, though its axes have the same names."""
        for panel in self.panels().values():
            panel.area.zoomed = False

    def panels(self) -> dict[int, ChartCell]:
        """Those that are laid out, by the chart's place in the drawing."""
        return {place: panel for place, panel in self.sheet.panels.items() if panel.isVisible()} if self.sheet else {}

    def scroll_to(self, chart: int) -> None:
        if self.sheet:
            top, bottom = self.sheet.row_span(next(row for row, held in enumerate(self.sheet.rows) if chart in held))
            bar = self.verticalScrollBar()
            bar.setValue(round(min(max(bar.value(), bottom - self.viewport().height()), top)))

    def describe(self, panel: ChartCell, pixel: QPointF) -> None:
        """Show the values at a place, as a tooltip."""
        text = tooltip("\n".join(filter(None, picking.describe(panel.canvas, pixel))))
        place = self.viewport().mapToGlobal(self.mapFromScene(panel.mapToScene(pixel)))
        QToolTip.showText(place, text.replace("<qt>", "<qt><p style='white-space:pre'>"), self)

    def close(self) -> bool:
        # The base class would destroy the scene, which a hidden view still needs.
        return QAbstractScrollArea.close(self)

    def sizeHint(self) -> QSize:
        return QSize(420, 280)

    def resizeEvent(self, event: QEvent | None) -> None:
        # Laying out shows or hides the scroll bar, which comes back here with the size unchanged.
        if QSizeF(self.contentsRect().size()) != self._size:
            self._lay_out()

    def showEvent(self, event: QEvent) -> None:
        self.kept.find_study()
        self._lay_out()

    def enterEvent(self, event: QEvent) -> None:
        self.menu.button.setVisible(self.drawing is not None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.menu.button.hide()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.drawing:
            self.menu.popup(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        # Once the pointer rests, Qt would replace the values with the scene's own, empty tooltip.
        return event.type() == QEvent.Type.ToolTip or super().viewportEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._focus_ring = True
            self.menu.button.setVisible(self.drawing is not None)
            self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._focus_ring = False
        self.menu.button.setVisible(self.drawing is not None and self.underMouse())
        self.key_cursor.hide()

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        if self._focus_ring:
            painter.setPen(QPen(QColor(THEME.colours.accent), 2))
            painter.drawPolygon(self.mapToScene(self.viewport().rect().adjusted(1, 1, -1, -1)))
        self.key_cursor.paint(painter)

    @called_by_qt
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and len(self.highlighted):
            self._select(picking.NO_ROWS, adding=False)
        elif event.key() in DIRECTIONS and getattr(self.drawing, "camera", None):
            right, down = DIRECTIONS[event.key()]
            self.turned.emit(KEY_PIXELS * right, KEY_PIXELS * down, True)
        elif self.key_cursor.take(event):
            event.accept()
        elif event.key() in PICKING_KEYS and self.drawing:
            self.menu.drop_down()
        else:
            QAbstractScrollArea.keyPressEvent(self, event)

    @called_by_qt
    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        place = self.mapToScene(event.position().toPoint())
        panel = next((each for each in self.panels().values() if each.area.sceneBoundingRect().contains(place)), None)
        if panel and not event.buttons():
            self.describe(panel, panel.mapFromScene(place))
        else:
            QToolTip.hideText()

    def _follow_edits(self) -> None:
        self.forget_zoom()
        self.show_chart(self.drawing)

    def _follow_theme(self) -> None:
        self.setBackground(THEME.colours.surface)
        self._lay_out()

    @called_by_qt
    def _lay_out(self) -> None:
        if self.sheet:
            self.sheet.setVisible(self.drawing is not None)
        if self.edited is None or not self.isVisible():
            return
        theme = Theme(THEME.colours.surface, THEME.colours.text)
        size = self._size = QSizeF(self.contentsRect().size())
        if self.sheet is None:
            self.sheet = Sheet(self.edited, theme, size)
            self.sheet.panel_made.connect(self._connect_panel)
            self.addItem(self.sheet)
        self.sheet.prepare(self.edited, theme, size)
        scrolls = self.sheet.size().height() > size.height()
        if scrolls:
            self.sheet.prepare(self.edited, theme, size - QSizeF(self.verticalScrollBar().sizeHint().width(), 0))
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if scrolls else policy.ScrollBarAlwaysOff)
        self.setSceneRect(self.sheet.geometry())
        self.verticalScrollBar().setRange(0, round(self.sheet.size().height() - size.height()))
        self.verticalScrollBar().setPageStep(round(size.height()))
        self.verticalScrollBar().setSingleStep(24)
        self.menu.button.move(round(self.sheet.size().width()) - self.menu.button.width() - 2, 2)
        self._reveal()

    def _reveal(self) -> None:
        if self.sheet and self.drawing:
            top = self.verticalScrollBar().value()
            self.sheet.reveal(top, top + self.height())
            for panel in self.panels().values():
                panel.highlighted = self.highlighted
                usual = "turn" if panel.canvas.chart.camera else "brush" if picking.selectable(panel.canvas) else "pan"
                panel.area.drag_action = "set" if self._drags_x else usual
                panel.update()

    def _connect_panel(self, place: int) -> None:
        assert self.sheet
        panel = self.sheet.panels[place]
        panel.area.interactive = True
        panel.area.clicked.connect(partial(self._click, place, panel))
        panel.area.brushed.connect(partial(self._brush, panel))
        panel.area.dragged.connect(partial(self._drag, place, panel))
        panel.area.turned.connect(self.turned)
        panel.area.rectangle_moved.connect(self.rectangle_moved)
        panel.area.sigRangeChangedManually.connect(lambda _: self._lay_out())
        if self._drags_x:
            panel.area.setCursor(Qt.CursorShape.SizeHorCursor)

    def _click(self, place: int, panel: ChartCell, pixel: QPointF, adding: bool) -> None:
        canvas = panel.canvas
        if self._drags_x:
            self._drag(place, panel, pixel, True)
        elif picking.selectable(canvas):
            self._select(picking.rows_at(canvas, pixel), adding)
        self.clicked.emit(place, *canvas.value_at(pixel))

    def _brush(self, panel: ChartCell, brush: QRectF, adding: bool) -> None:
        self._select(picking.rows_within(panel.canvas, brush), adding)

    def _drag(self, place: int, panel: ChartCell, pixel: QPointF, ended: bool) -> None:
        self.dragged.emit(place, panel.canvas.value_at(pixel)[0], ended)

    def _select(self, rows: Ints, adding: bool) -> None:
        if adding:
            rows = (np.setdiff1d if np.isin(rows, self.highlighted).all() else np.union1d)(self.highlighted, rows)
        self.highlight(rows)
        self.selected.emit(self.highlighted)
