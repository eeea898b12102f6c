"""A live preview beside the chart's edits, its size on paper and its format."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QAbstractSpinBox, QDialog, QDoubleSpinBox, QWidget

from app.plots.chart import Drawing, charts_of
from app.plots.dialog.chart_fields import ChartFields
from app.plots.dialog.preview import Preview
from app.plots.editing import edited
from app.plots.figure import FigureFile, Paper, crowding, suitable_height
from app.plots.keeping import KeptEdits
from app.plots.scene.area import Zoom
from app.plots.scene.sheet import Sheet
from app.shell.preferences import preferences
from app.widgets import dialogs
from app.widgets.controls import Choice, WholeNumber, button, finish_typing
from app.widgets.latest import Latest
from app.widgets.layout import Scrolled, column, form, row
from app.widgets.messages import Messages
from app.widgets.overrides import called_by_qt
from app.widgets.text import Label
from core.errors import InputError
from core.workers.tasks import Runner

FORMATS = {".pdf": "PDF", ".svg": "SVG", ".png": "PNG"}
SIDES, FONTS, DOTS = (20, 1200), (4, 48), (72, 2400)
USUAL = {"width": 160.0, "font": 9.0, "dpi": 300, "format": ".pdf"}
"""The width of the text on an A4 page. The last figure's settings take the place of these."""
TYPING_MILLISECONDS, FIELDS_WIDTH = 120, 380


class FigureDialog(QDialog):
    def __init__(self, view: QWidget, drawing: Drawing, zooms: dict[int, Zoom], kept: KeptEdits, name: str) -> None:
        """The `zooms` hold until an axis is edited."""
        super().__init__(view.window())
        self.setWindowTitle("Edit and export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._drawing, self._zooms, self._kept, self._name = drawing, zooms, kept, name
        self._zoomed_axes, self._height_typed = kept.edits.axes, False
        self._redrawing = QTimer(self, singleShot=True, interval=TYPING_MILLISECONDS)
        self._redrawing.timeout.connect(self._draw)
        self.saving = Latest(self._saved, self)
        self.preview, self.about, self.messages = Preview(), Label(role="muted"), Messages()
        self.preview.drawn.connect(self._remark_on)
        self.fields = ChartFields(drawing, kept.edits, self._redrawing.start)
        self.across, self.up = self._measure(*SIDES, " mm", "Width"), self._measure(*SIDES, " mm", "Height")
        self.font_size, self.dpi = self._measure(*FONTS, " pt", "Font"), WholeNumber(*DOTS, self._changed, " dpi")
        self.format = Choice(FORMATS, self._changed)
        self._recall_settings()
        self.up.valueChanged.connect(self._note_height)
        self.save_button, self.close_button = button("Save…", self._save, "primary"), button("Close", self.reject)
        self.reset_button = button("Reset the chart", self.fields.reset, "link")
        self._arrange()
        self._draw()
        dialogs.resize_within_screen(self, 1120, 640)

    def _arrange(self) -> None:
        paper = form(
            ("Size", row(self.across, "×", self.up, None)),
            ("Font", row(self.font_size, None)),
            ("Format", row(self.format, self.dpi, None)),
        )
        edits = Label("They also hold in the window and the report.", "muted")
        side = column(Label("File", "heading"), paper, Label("Edits", "heading"), edits, self.fields, None)
        side.insertSpacing(2, 8)
        side.setContentsMargins(0, 0, 12, 0)
        scrolled = Scrolled(side)
        scrolled.setFixedWidth(FIELDS_WIDTH)
        self.about.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = column(
            row(scrolled, column(self.preview, self.about, self.messages)),
            row(self.reset_button, None, self.save_button, self.close_button),
        )
        layout.setContentsMargins(20, 16, 20, 16)
        self.setLayout(layout)
        # Enter ends a number. It must not also save, or reset the chart.
        for each in self.findChildren(type(self.save_button)):
            each.setAutoDefault(False)

    def _measure(self, low: float, high: float, unit: str, name: str) -> QDoubleSpinBox:
        field = QDoubleSpinBox(decimals=1, minimum=low, maximum=high, suffix=unit)
        field.setKeyboardTracking(False)
        field.setAccessibleName(name)
        field.setCorrectionMode(QAbstractSpinBox.CorrectionMode.CorrectToNearestValue)
        field.setFixedWidth(112)
        field.valueChanged.connect(self._changed)
        return field

    def _recall_settings(self) -> None:
        last = {key: preferences().value(f"figure/{key}", usual, type(usual)) for key, usual in USUAL.items()}
        self.across.setValue(last["width"])  # type: ignore[arg-type]
        self.font_size.setValue(last["font"])  # type: ignore[arg-type]
        self.dpi.set_value(last["dpi"])  # type: ignore[arg-type]
        self.format.set_value(last["format"])

    def _changed(self, _: object) -> None:
        self._redrawing.start()

    def _note_height(self) -> None:
        self._height_typed = True

    @property
    def paper(self) -> Paper:
        return Paper(width=self.across.value(), height=self.up.value(), font=self.font_size.value())

    def _figure(self) -> FigureFile:
        """The height suits the chart until the user types one."""
        drawing = edited(self._drawing, self.fields.edits, note_cropping=False)
        alone = self.fields.alone.isChecked()
        drawing = charts_of(drawing)[self.fields.which.value()] if alone else drawing
        if not self._height_typed and not self.up.hasFocus():
            self.up.blockSignals(True)
            self.up.setValue(round(suitable_height(drawing, self.across.value(), self.font_size.value())))
            self.up.blockSignals(False)
        zooms = self._zooms if not alone and self.fields.edits.axes == self._zoomed_axes else {}
        return FigureFile(drawing, zooms, self.paper, self.format.value(), self.dpi.value())

    @called_by_qt
    def _draw(self) -> None:
        self._redrawing.stop()
        figure, problem, is_picture = self._figure(), self.fields.problem, self.format.value() == ".png"
        self.dpi.setVisible(is_picture)
        about = f"{self.across.value():g} × {self.up.value():g} mm, all text at {self.font_size.value():g} pt"
        if is_picture:
            about += ", {:,} × {:,} pixels".format(*self.paper.pixels(self.dpi.value()))
            try:
                self.paper.check_pixels(self.dpi.value())
            except InputError as error:
                problem = problem or str(error)
        self.about.setText(about + ", zoomed as in the window" * bool(figure.zooms))
        self.messages.set("problem", problem)
        self.messages.clear("saved")
        self.save_button.setEnabled(not problem)
        self.preview.show_sheet(figure.sheet())

    def _remark_on(self, sheet: Sheet) -> None:
        # A new message would resize the preview, which is then drawn again.
        if (remark := crowding(sheet) or self.fields.remark) != self.messages.text("remark"):
            self.messages.set("remark", remark, "warning")

    def reject(self) -> None:
        self._kept.keep(self.fields.edits)
        # A file on its way is waited for, so that a failure is told.
        if self.saving.busy:
            QTimer.singleShot(TYPING_MILLISECONDS, self, self.reject)
        else:
            super().reject()

    def _save(self) -> None:
        finish_typing()
        self._draw()
        suffix = self.format.value()
        filters = f"{FORMATS[suffix]} (*{suffix})"
        if not self.save_button.isEnabled():
            return
        if path := dialogs.ask_save(self, "Save the figure", self._name + suffix, filters):
            settings = (self.across.value(), self.font_size.value(), self.dpi.value(), suffix)
            for key, value in zip(USUAL, settings, strict=True):
                preferences().setValue(f"figure/{key}", value)
            if session := self._kept.session:
                self.messages.set("saved", f"Saving {path.name}…", "info")
                self.saving.request(partial(_write, session.pool.runner(), self._figure(), path))
            else:
                self._saved(_write(Runner(), self._figure(), path))

    def _saved(self, outcome: Path | InputError) -> None:
        if isinstance(outcome, Path):
            self.messages.set("saved", f"Saved {outcome.name}.", "good")
        else:
            self.messages.clear("saved")
            dialogs.tell(self, str(outcome), "")


def _write(runner: Runner, figure: FigureFile, path: Path) -> Path | InputError:
    """A worker draws it, as only the window's own thread could here, and a large figure would hold that up."""
    try:
        runner.call(figure.write, path)
    except InputError as error:
        return error
    return path
