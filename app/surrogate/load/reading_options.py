"""The controls that settle how a file is read."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from app.widgets.controls import Choice, WholeNumber
from app.widgets.layout import column, flow
from app.widgets.text import Label
from core.tables.reading.delimited import DELIMITERS
from core.tables.table import ReadOptions

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
FIELDS: dict[str, tuple[str, Mapping[Any, str]]] = {
    "delimiter": ("Delimiter", DELIMITERS),
    "decimal": ("Decimal mark", {".": "point (1.5)", ",": "comma (1,5)"}),
    "encoding": ("Encoding", ENCODINGS),
    "day_first": ("Dates", {True: "day first", False: "month first"}),
}
AUTOMATIC = -1


class ReadingOptions(QWidget):
    def __init__(self, on_change: Callable[[ReadOptions], object]) -> None:
        super().__init__()
        self._on_change, self._options = on_change, ReadOptions()
        self.choices = {field: Choice(on_change=partial(self._change, field)) for field in FIELDS}
        self.header_row = WholeNumber(
            AUTOMATIC, 9999, lambda line: self._change("header_row", None if line < 0 else line)
        )
        self.header_row.setMaximumWidth(180)
        self.header_row.setMinimumWidth(130)
        controls: dict[str, QWidget] = {FIELDS[field][0]: choice for field, choice in self.choices.items()}
        labelled = []
        for name, control in {**controls, "Header line (0 for none)": self.header_row}.items():
            control.setAccessibleName(name)
            labelled.append(column(Label(name, "muted", wrap=False), control))
            labelled[-1].setSpacing(2)
        self.setLayout(flow(*labelled, None))

    def show_options(self, options: ReadOptions, detected: ReadOptions) -> None:
        self._options = options
        for field, (_, texts) in FIELDS.items():
            found = None if getattr(options, field) is not None else texts.get(getattr(detected, field))
            self.choices[field].set_options({None: f"automatic: {found}" if found else "automatic", **texts})
            self.choices[field].set_value(getattr(options, field))
        for field in ("delimiter", "encoding"):
            self.choices[field].setEnabled(not detected.sheets)
        known = options.header_row is None and detected.header_row is not None
        self.header_row.setSpecialValueText(f"automatic: {detected.header_row}" if known else "automatic")
        self.header_row.set_value(AUTOMATIC if options.header_row is None else options.header_row)

    def _change(self, field: str, value: Any) -> None:
        self._on_change(replace(self._options, **{field: value}))
