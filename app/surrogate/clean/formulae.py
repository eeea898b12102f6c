"""Adding and removing derived columns."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from app.shell.session import Session
from app.widgets.controls import Choice, button
from app.widgets.layout import column, form, row
from app.widgets.messages import Messages
from app.widgets.text import Label
from core.errors import InputError
from core.tables.derived import add_derived, remove_derived
from core.tables.roles.guessing import guess_again

HELP = "Use the names of columns with + − * / ^ and sqrt, exp, log, log10, abs, sin, cos, tan, radians, min or max."


class Formulae(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name, self.formula = QLineEdit(placeholderText="name [unit]"), QLineEdit(placeholderText="mass / volume")
        self.formula.returnPressed.connect(self._add)
        self.names = Choice(on_change=self._insert)
        self.names.setAccessibleName("Insert a column")
        self.names.setMaximumWidth(200)
        self.add_button = button("Add column", self._add)
        self.problem, self.added = Messages(), Messages()
        fields = form(("Name", self.name), ("Formula", self.formula))
        self.setLayout(
            column(fields, row(self.names, None, self.add_button), self.problem, Label(HELP, "muted"), self.added)
        )

    def refresh(self) -> None:
        table, choices = self._session.modelling.table, self._session.modelling.choices
        numeric = [each for each in table.columns if each.kind == "number"] if table else []
        names = [each.name for each in numeric]
        spellings = [each.name if names.count(each.name) == 1 else each.header for each in numeric]
        self.names.set_options({text: text or "Insert a column…" for text in ("", *spellings)})
        self.added.clear()
        for derived in choices.derived:
            role, reason = choices.roles[derived.header], choices.reasons.get(derived.header, "")
            text = f"{derived.header} = {derived.formula} ({role}). {reason}"
            remove = ("Remove", partial(self._remove, derived.header))
            self.added.set(derived.header, text, "warning" if reason else "info", remove)

    def _insert(self, name: str) -> None:
        self.names.set_value("")
        if name:
            self.formula.insert(name if name[0].isalpha() else f'"{name}"')
            self.formula.setFocus()

    def _add(self) -> None:
        table, choices = self._session.modelling.table, self._session.modelling.choices
        assert table
        try:
            choices = guess_again(table, add_derived(table, choices, self.name.text(), self.formula.text()))
        except InputError as problem:
            self.problem.set("formula", str(problem))
            return
        for cleared in (self.problem, self.name, self.formula):
            cleared.clear()
        self._session.edit_modelling("Add derived column", choices=choices)

    def _remove(self, header: str) -> None:
        table, choices = self._session.modelling.table, self._session.modelling.choices
        assert table
        self._session.edit_modelling(
            "Remove derived column", choices=guess_again(table, remove_derived(choices, header))
        )
