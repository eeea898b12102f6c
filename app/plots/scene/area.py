"""The plotting area's response to the mouse: clicks, brushing, zooming and the movable rectangle."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtWidgets import QGraphicsRectItem

from app.plots import layers
from app.plots.chart import Chart
from app.plots.geometry.canvas import Canvas
from app.plots.geometry.extents import Limits

# By default pyqtgraph drops mouse moves that come close together, and so the end of a quick drag.
pg.setConfigOption("mouseRateLimit", 0)
DEEPEST_ZOOM = 1e-6
Zoom = tuple[tuple[object, ...], QRectF]
"""What the axes were, and the part of them in view."""


class Area(pg.ViewBox):
    """Signals give places in the panel's pixels. `interactive` is off in a picture, which has no handles."""

    clicked = Signal(QPointF, bool)
    """The place, and whether Ctrl or Shift was held."""
    brushed = Signal(QRectF, bool)
    dragged = Signal(QPointF, bool)
    """The place, and whether the drag has ended."""
    turned = Signal(float, float, bool)
    """The pixels moved right and down since the last signal, and whether the drag has ended."""
    rectangle_moved = Signal(float, float, float, float)

    def __init__(self, parent: Any) -> None:
        super().__init__(parent, enableMenu=False, defaultPadding=0)
        self.disableAutoRange()
        self.zoomed = False
        self.interactive = False
        self.drag_action = "pan"
        self.rectangle: layers.Rectangle | None = None
        self._handles: pg.ROI | None = None
        self._brush = QGraphicsRectItem(self)
        self._brush.hide()
        self._axes: tuple[object, ...] = ()
        self._home_width = 1.0
        self.sigRangeChangedManually.connect(self._note_zoom)

    def ranges_for(self, chart: Chart, home: tuple[Limits, Limits]) -> tuple[Limits, Limits]:
        """The user's zoom, while the chart has the same axes and it shows less than the whole."""
        axes = (chart.x.label, chart.x.log, chart.y.label, chart.y.log, chart.y.categories, chart.polar)
        x, y = (tuple(limits) for limits in self.viewRange())
        whole = x[1] - x[0] >= (home[0][1] - home[0][0]) * 0.999
        lost = any(now[0] > full[1] or now[1] < full[0] for now, full in zip((x, y), home, strict=True))
        self.zoomed = self.zoomed and axes == self._axes and not whole and not lost
        self._axes, self._home_width = axes, home[0][1] - home[0][0]
        return (x, y) if self.zoomed else home

    def show_ranges(self, canvas: Canvas) -> None:
        self.setGeometry(canvas.area)
        self.invertY(bool(canvas.chart.y.categories))
        self.setRange(xRange=canvas.x_range, yRange=canvas.y_range)
        self.updateMatrix()
        self._brush.setPen(canvas.theme.pen())
        self._brush.setBrush(canvas.theme.colour(0, 0.15))

    def show_rectangle(self, canvas: Canvas) -> None:
        movable = (layer for layer in canvas.chart.layers if isinstance(layer, layers.Rectangle) and layer.movable)
        box, shown = next(movable, None) if self.interactive else None, self.rectangle
        self.rectangle = box
        if self._handles is None:
            if box is None:
                return
            self._handles = pg.ROI((0, 0), rotatable=False)
            for x, y in ((0, 0), (0, 1), (1, 0), (1, 1)):
                self._handles.addScaleHandle((x, y), (1 - x, 1 - y))
            self._handles.sigRegionChangeFinished.connect(self._report_rectangle)
            self.addItem(self._handles, ignoreBounds=True)
        self._handles.setVisible(box is not None)
        if box is None:
            return
        pen = pg.mkPen(canvas.theme.colour(box.colour), width=2)
        self._handles.setPen(pen)
        self._handles.hoverPen = pg.mkPen(canvas.theme.colour(0), width=3)
        for handle in self._handles.getHandles():
            handle.pen = handle.currentPen = pen
            handle.hoverPen = self._handles.hoverPen
        if box != shown:
            self._handles.setPos((box.left, box.bottom), finish=False)
            self._handles.setSize((box.right - box.left, box.top - box.bottom), finish=False)

    def kept_zoom(self) -> Zoom:
        return self._axes, self.viewRect()

    def take_zoom(self, zoom: Zoom) -> None:
        self.zoomed, (self._axes, in_view) = True, zoom
        self.setRange(in_view)

    def zoom(self, factor: float, centre: QPointF | None = None) -> None:
        if factor > 1 or self.viewRect().width() > self._home_width * DEEPEST_ZOOM:
            self.scaleBy((factor, factor), centre)
            self.sigRangeChangedManually.emit((True, True))

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        # The wheel alone scrolls the page.
        event.setAccepted(bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier) and self.drag_action != "set")
        if event.isAccepted():
            self.zoom(0.998 ** event.delta(), self.mapSceneToView(event.scenePos()))

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        event.accept()
        if event.double() and self.zoomed:
            self.zoom(1 / DEEPEST_ZOOM)
        else:
            self.clicked.emit(self._in_panel(event.scenePos()), is_adding(event))

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        action = self.drag_action if event.button() == Qt.MouseButton.LeftButton else "pan"
        if action == "set":
            self.dragged.emit(self._in_panel(event.scenePos()), event.isFinish())
        elif action == "turn":
            moved = event.scenePos() - event.lastScenePos()
            self.turned.emit(moved.x(), moved.y(), event.isFinish())
        elif action == "brush" and axis is None:
            self._brush.setRect(QRectF(event.buttonDownPos(), event.pos()).normalized())
            self._brush.setVisible(not event.isFinish())
            if event.isFinish():
                brush = QRectF(self._in_panel(event.buttonDownScenePos()), self._in_panel(event.scenePos()))
                self.brushed.emit(brush.normalized(), is_adding(event))
        elif self.zoomed and event.button() != Qt.MouseButton.RightButton:
            super().mouseDragEvent(event, axis)

    def _in_panel(self, scene_place: QPointF) -> QPointF:
        return self.parentItem().mapFromScene(scene_place)

    def _note_zoom(self) -> None:
        self.zoomed = True

    def _report_rectangle(self, handles: pg.ROI) -> None:
        box = QRectF(handles.pos(), handles.pos() + handles.size()).normalized()
        self.rectangle_moved.emit(box.left(), box.top(), box.right(), box.bottom())


def is_adding(event: Any) -> bool:
    return bool(event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier))
