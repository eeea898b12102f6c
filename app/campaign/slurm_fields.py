"""What a cluster needs to know."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from app.widgets.text import Label, tooltip
from core.campaigns.campaign import SlurmOptions
from core.errors import InputError

FIELDS = {
    "partition": ("Partition", "the cluster's default", ""),
    "account": ("Account", "your default", ""),
    "time": ("Time a run", "such as 2:00:00", "By default the time limit and two minutes"),
    "cores": ("Cores a run", "as the command asks", ""),
    "memory": ("Memory", "such as 8G", ""),
    "program": ("Program", "such as srun lmp_mpi", "Takes the place of the command's launcher and program"),
    "options": ("More options", "such as --qos=long", "Of sbatch, with spaces between"),
    "setup": (
        "Set-up",
        "such as module load lammps",
        "Bash that comes before the runs, with semicolons between commands",
    ),
}
PER_ROW = 4


class SlurmFields(QWidget):
    """`on_edit` gets a function from the options to the edited ones, which may raise `InputError`."""

    def __init__(self, on_edit: Callable[[Callable[[SlurmOptions], SlurmOptions]], object]) -> None:
        super().__init__()
        self._on_edit = on_edit
        self.fields: dict[str, QLineEdit] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(12)
        for place, (name, (title, example, tip)) in enumerate(FIELDS.items()):
            field = self.fields[name] = QLineEdit(placeholderText=example)
            field.setAccessibleName(title)
            field.setToolTip(tooltip(tip))
            field.editingFinished.connect(lambda name=name: self._finish(name))
            line, column = divmod(place, PER_ROW)
            grid.addWidget(Label(title, wrap=False), line, 2 * column)
            grid.addWidget(field, line, 2 * column + 1)

    def show_options(self, options: SlurmOptions) -> None:
        texts = {"options": " ".join(options.options), "setup": "; ".join(options.setup)}
        for name, field in self.fields.items():
            text = texts.get(name, str(getattr(options, name) or ""))
            if not field.isModified() and field.text() != text:
                field.setText(text)

    def _finish(self, name: str) -> None:
        if (field := self.fields[name]).isModified():
            field.setModified(False)
            text = field.text().strip()
            self._on_edit(lambda options: replace(options, **{name: _value(name, text)}))


def _value(name: str, text: str) -> Any:
    if name == "cores":
        if text and not text.isdecimal():
            raise InputError(f"'{text}' is not a number of cores. Type a whole number, or nothing.")
        return int(text) if text else None
    return {"options": tuple(text.split()), "setup": (text,) * bool(text)}.get(name, text)
