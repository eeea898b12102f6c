"""The expert's settings for how the data is put to the models."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from app.shell.session import Session
from app.widgets.controls import Choice, WholeNumber
from app.widgets.layout import column, form, row
from app.widgets.messages import Messages
from app.widgets.table import DataTable, ViewColumn
from app.widgets.text import Label, tooltip
from app.widgets.typed import number_or_none
from core.errors import InputError
from core.models.preprocessing import feature_count
from core.tables.building import with_log_scale
from core.tables.dataset import Dataset

SCALINGS = {
    "min-max": "min-max (0 to 1)",
    "standard": "standard (mean, SD)",
    "robust": "robust (median, IQR)",
    "none": "none",
}
PCA = {share: f"keep {share:.0%} of the variance" if share else "off" for share in (None, 0.8, 0.9, 0.95, 0.99, 1.0)}
BLOCKS = {None: "work it out", True: "yes: test in blocks", False: "no"}


class Preparation(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._dataset: Dataset | None = None
        self._loggable: list[str] = []
        self.scaling = Choice(SCALINGS, partial(self._set, "scaling"))
        self.imputation = Choice({"median": "the median", "mean": "the mean"}, partial(self._set, "imputation"))
        self.pca = Choice(PCA, partial(self._set, "pca_variance"))
        self.pca.setToolTip(tooltip("Principal components merge inputs that move together. They ignore the target."))
        self.keep = WholeNumber(0, 1, lambda count: self._set("keep_features", count or None))
        self.keep.setSpecialValueText("all")
        self.keep.setToolTip(
            tooltip("Keeps the inputs that are most related to the target. Each category counts as one.")
        )
        self.blocks = Choice(BLOCKS, self._set_blocks)
        self.blocks.setToolTip(
            tooltip("In a plant log neighbouring rows are alike, so models are tested on whole blocks.")
        )
        self.low, self.high = QLineEdit(placeholderText="none"), QLineEdit(placeholderText="none")
        for end, name in ((self.low, "Lowest"), (self.high, "Highest")):
            end.setAccessibleName(name)
            end.setToolTip(tooltip("What the target can physically be. No prediction goes beyond this."))
            end.editingFinished.connect(self._set_limits)
        self.logs = DataTable()
        self.logs.setAccessibleName("Log transforms")
        self.logs.edited.connect(self._set_log)
        self.messages = Messages()
        fields = form(
            ("Scaling", self.scaling),
            ("Fill gaps with", self.imputation),
            ("Merge inputs (PCA)", self.pca),
            ("Inputs to keep", self.keep),
            ("Rows in time order", self.blocks),
            ("Target limits", row(self.low, "to", self.high)),
        )
        note = Label(
            "The defaults suit most tables. Nothing here is learnt from rows that a model is tested on.", "muted"
        )
        self.setLayout(column(note, fields, self.messages, self.logs))

    def show_dataset(self, dataset: Dataset) -> None:
        self._dataset, now = dataset, self._session.modelling.settings.preprocessing
        self.scaling.set_value(now.scaling)
        self.imputation.set_value(now.imputation)
        self.pca.set_value(now.pca_variance)
        self.keep.setMaximum(max(feature_count(dataset), now.keep_features or 0))
        self.keep.set_value(now.keep_features or 0)
        self.blocks.set_value(self._session.modelling.choices.blocks)
        for end, limit in zip((self.low, self.high), dataset.limits, strict=True):
            end.setText(f"{limit:.10g}" if math.isfinite(limit) else "")
        numeric = [variable for variable in dataset.inputs if not variable.categories]
        self._loggable = [variable.header for variable in numeric]
        targets = "every target" if len(self._session.modelling.targets) > 1 else dataset.target.name
        ticked = np.array([now.log_target, *(variable.log for variable in numeric)])
        names = [targets, *(variable.name for variable in numeric)]
        self.logs.set_columns([ViewColumn("Log", ticked, editable=True), ViewColumn("Take the logarithm of", names)])
        self.logs.fit_height(len(names))

    def _set(self, field: str, value: Any) -> None:
        preprocessing = replace(self._session.modelling.settings.preprocessing, **{field: value})
        self.messages.clear()
        self._session.edit_settings("Change preparation", preprocessing=preprocessing)

    def _set_log(self, index: int, _: int, ticked: bool) -> None:
        dataset, modelling = self._dataset, self._session.modelling
        assert dataset and modelling.table
        self.messages.clear()
        try:
            if index:
                choices = with_log_scale(modelling.table, modelling.choices, self._loggable[index - 1], ticked)
                self._session.edit_modelling("Change scale", choices=choices)
                return
            if ticked:
                dataset.target.check_logarithm(dataset.y[~dataset.excluded])
            self._set("log_target", ticked)
        except InputError as problem:
            self.messages.set("log", str(problem))

    def _set_blocks(self, blocks: bool | None) -> None:
        self._session.edit_modelling("Change blocks", choices=replace(self._session.modelling.choices, blocks=blocks))

    def _set_limits(self) -> None:
        assert self._dataset
        dataset, choices = self._dataset, self._session.modelling.choices
        try:
            low, high = (number_or_none(end.text(), "the limit") for end in (self.low, self.high))
        except InputError as problem:
            self.messages.set("limits", str(problem))
            return
        low, high = -math.inf if low is None else low, math.inf if high is None else high
        values = dataset.y[~dataset.excluded]
        if not low <= values.min() <= values.max() <= high:
            text = f"The limits must enclose the data, {values.min():g} to {values.max():g}."
            self.messages.set("limits", text)
            return
        self.messages.clear()
        if (low, high) != dataset.limits:
            limits = choices.limits | {dataset.target.header: (low, high)}
            self._session.edit_modelling("Change limits", choices=replace(choices, limits=limits))
