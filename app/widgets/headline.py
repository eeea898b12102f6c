"""A page's answer on one line, with the rest in calm type beneath it."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from app.widgets.overrides import called_by_qt
from app.widgets.text import BriefLabel, Label, sentence_ends


class Headline(Label):
    """The line holds the whole sentences that fit on it. The others go to `detail`, which its owner puts beneath it."""

    def __init__(self) -> None:
        self._statement = self._detail = ""
        super().__init__(role="headline", wrap=False)
        self.detail = BriefLabel(role="muted")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hide()
        self.detail.hide()

    def show_text(self, text: str, detail: str = "") -> None:
        self._statement, self._detail = " ".join(text.split("\n")), detail
        self.setVisible(bool(text))
        self._share_out()

    def text(self) -> str:
        """All of the statement, wherever the line ends."""
        return self._statement

    @property
    def line(self) -> str:
        return QLabel.text(self)

    @called_by_qt
    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange) and self._statement:
            self._share_out()
        return super().event(event)

    def _share_out(self) -> None:
        self.ensurePolished()
        text, metrics, room = self._statement, self.fontMetrics(), self.contentsRect().width()
        fitting = [end for end in sentence_ends(text) if metrics.horizontalAdvance(text[:end]) <= room]
        if fitting:
            line, rest = text[: fitting[-1]], text[fitting[-1] :].strip()
        else:
            # Long names can outgrow any line. The sentence then runs on beneath it, so that nothing is lost.
            start = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room).removesuffix("…")
            start = start.rpartition(" ")[0] or start
            line, rest = f"{start}…", f"…{text[len(start) :].strip()}"
        self.setText(line)
        self.detail.show_text(f"{rest} {self._detail}".strip())
