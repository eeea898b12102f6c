"""The manual in a window of its own, read from the same Markdown files as on the web."""

import html
import re
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QShortcut, QTextDocument
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from app.widgets.dialogs import resize_within_screen
from app.widgets.layout import column, row
from app.widgets.overrides import called_by_qt
from app.widgets.theme import THEME
from resources import RESOURCES

# A wheel and a frozen build carry docs/ as resources/manual.
MANUAL = RESOURCES / "manual" if (RESOURCES / "manual").is_dir() else RESOURCES.parent / "docs"
WIDEST_PICTURE, MARGIN, CONTENTS_WIDTH = 1000, 20, 230
STYLE = """
body {{ font-size: 14px; }} p, li {{ line-height: 130%; }} h2, h3 {{ margin-top: 20px; }} a {{ color: {0.link}; }}
pre, code, th {{ background-color: {0.subtle}; }} pre {{ white-space: pre-wrap; }} th {{ text-align: left; }}
table {{ border-collapse: collapse; margin: 8px 0; }} td, th {{ border: 1px solid {0.border}; padding: 5px; }}
"""


def pages() -> list[Path]:
    """The contents page, and those that it links to, in its order."""
    contents = MANUAL / "contents.md"
    return [contents, *(MANUAL / name for name in re.findall(r"\]\((.*?)\)", contents.read_text(encoding="utf-8")))]


def page_html(file: Path) -> str:
    """Headings get the anchors that GitHub gives them, so that links to a section work in both."""

    def anchored(heading: re.Match[str]) -> str:
        words = html.unescape(re.sub(r"<.*?>", "", heading[2])).lower()
        name = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        return f'{heading[1]}<a name="{name}"></a>{heading[2]}'

    text = MarkdownIt("js-default").render(file.read_text(encoding="utf-8"))
    text = text.replace("<p><img ", '<p style="line-height: 100%"><img style="max-width: 100%" ')
    return "<body>" + re.sub(r"(<h\d>)(.*?)(?=</h\d>)", anchored, text)


class Reader(QTextBrowser):
    """Pictures are as wide as the text."""

    @called_by_qt
    def loadResource(self, kind: int, url: QUrl | str) -> Any:
        file = Path(self.source().resolved(QUrl(url)).toLocalFile())
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return page_html(file)
        if (picture := QImage(str(file))).isNull():
            return None
        width = min(picture.width(), WIDEST_PICTURE, self.width() - 3 * MARGIN) * self.devicePixelRatio()
        picture = picture.scaledToWidth(round(width), Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(self.devicePixelRatio())
        return picture


class Manual(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window, windowTitle="Grainfit manual")
        self.files = pages()
        self._texts = [file.read_text(encoding="utf-8") for file in self.files]
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts])
        self.reader = Reader(openLinks=False)
        self.reader.document().setDocumentMargin(MARGIN)
        for name, widget in (("Search", self.search), ("Contents", self.contents)):
            widget.setAccessibleName(name)
            widget.setFixedWidth(CONTENTS_WIDTH)
        layout = row(column(self.search, self.contents), self.reader)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        resize_within_screen(self, 1080, 660)
        self.contents.currentRowChanged.connect(lambda index: self._show(QUrl.fromLocalFile(self.files[index])))
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.reader.anchorClicked.connect(self._follow)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        THEME.changed.connect(self._restyle)
        self._restyle()

    def open_page(self, name: str) -> None:
        self.search.clear()
        self.show()
        self._follow(QUrl.fromLocalFile(MANUAL / f"{name}.md"))
        self.raise_()
        self.activateWindow()

    def _show(self, url: QUrl) -> None:
        self.reader.setSource(url, QTextDocument.ResourceType.HtmlResource)

    def _follow(self, link: QUrl) -> None:
        url = self.reader.source().resolved(link)
        if url.scheme() == "https":
            QDesktopServices.openUrl(url)
        elif (file := Path(url.toLocalFile())) in self.files:
            self.contents.setCurrentRow(self.files.index(file))
            self._show(url)

    def _filter(self, words: str) -> None:
        found = [index for index, text in enumerate(self._texts) if words.casefold() in text.casefold()]
        for index in range(len(self.files)):
            self.contents.setRowHidden(index, index not in found)
        if found and self.contents.currentRow() not in found:
            self.contents.setCurrentRow(found[0])
        self.reader.moveCursor(self.reader.textCursor().MoveOperation.Start)
        self.reader.find(words)

    def _find_next(self) -> None:
        if not self.reader.find(self.search.text()):
            self._filter(self.search.text())

    def _restyle(self) -> None:
        self.reader.document().setDefaultStyleSheet(STYLE.format(THEME.colours))
        if not self.reader.source().isEmpty():
            self.reader.reload()
