"""The list of a table's columns, where their roles, kinds, units and scales are changed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from PySide6.QtWidgets import QWidget

from app.shell.session import Session
from app.widgets.controls import Choice, button
from app.widgets.layout import column, row
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.text import Label
from core.tables.building import with_log_scale
from core.tables.cells import tidy
from core.tables.choices import Choices, Role
from core.tables.roles.guessing import with_curve_roles, with_kind, with_role
from core.tables.summary import ColumnSummary, summarise_columns, summarise_curves
from core.tables.table import Kind, Table

ROLES: dict[Role, str] = {
    "input": "Known before a run: a setting or a property of the material.",
    "target": "A result to predict. Each target gets a model of its own.",
    "group": "Rows with the same value, such as a lot, stay together when models are tested.",
    "block": "A day, lot or operator that shifts its runs. Effects allow for it, and it is never a setting.",
    "ignored": "Not used.",
}
NAME, ROLE, KIND, UNIT, VALUES, LOG = range(6)
LOG_TIP = "A logarithmic scale, for an input that spans decades. Effects, models, searches and charts all follow it."
Change = Callable[[Table, Choices], Choices]


def _can_be_log(each: ColumnSummary) -> bool:
    return each.log or (each.role == "input" and each.minimum > 0)


class ColumnList(QWidget):
    def __init__(self, session: Session, guess: Callable[[str, Change], None]) -> None:
        super().__init__()
        self._session, self._guess = session, guess
        self._columns: list[ColumnSummary] = []
        self.table = DataTable()
        self.table.setAccessibleName("Columns")
        self.table.edited.connect(self._edit)
        self.table.rows_selected.connect(self._follow_selection)
        self.role_buttons = {
            role: button(role.capitalize(), partial(self._set_selected, ROLE, role), tip=tip)
            for role, tip in ROLES.items()
        }
        self.kind = Choice(
            {None: "Kind…", **{kind: kind for kind in get_args(Kind)}}, partial(self._set_selected, KIND)
        )
        self.kind.setAccessibleName("Kind of the selected columns")
        self.why = Label(role="muted")
        bulk = row("Make the selected", *self.role_buttons.values(), self.kind, None)
        bulk.setSpacing(6)
        self.setLayout(column(self.table, self.why, bulk))

    def refresh(self) -> None:
        modelling = self._session.modelling
        table, choices = modelling.table, modelling.choices
        columns = self._columns = (
            [*summarise_columns(table, choices), *summarise_curves(table, choices)] if table else []
        )
        self.table.set_columns(
            [
                ViewColumn("Column", [each.name for each in columns]),
                ViewColumn("Role", [each.role for each in columns], text=self._role_text, choices=list(ROLES)),
                ViewColumn("Kind", [each.kind for each in columns], choices=get_args(Kind)),
                ViewColumn(
                    "Unit", [each.unit for each in columns], editable=True, tip="Double-click a unit to change it."
                ),
                ViewColumn("Values", [each.span for each in columns]),
                ViewColumn(
                    "Log", [each.log if _can_be_log(each) else None for each in columns], editable=True, tip=LOG_TIP
                ),
                ViewColumn("Missing", [each.missing or None for each in columns]),
            ],
            self._style,
        )
        self._follow_selection()

    @property
    def selected(self) -> list[str]:
        return [self._columns[index].header for index in self.table.selected_rows()]

    def select_next_doubt(self) -> None:
        """The next columns that are in doubt for one reason, which then shows below the list."""
        alike: dict[tuple[Role, str], list[int]] = {}
        for index, each in enumerate(self._columns):
            if each.doubtful:
                alike.setdefault((each.role, each.reason), []).append(index)
        groups, selected = list(alike.values()), sorted(self.table.selected_rows())
        self.table.select_rows(groups[(groups.index(selected) + 1) % len(groups) if selected in groups else 0])
        self._follow_selection()

    def _role_text(self, index: int) -> str:
        return f"{self._columns[index].role_text} ▾"

    def _style(self, index: int, field: int) -> CellStyle:
        each = self._columns[index]
        return CellStyle(
            colour="muted" if each.role == "ignored" else "",
            background="warning_tint" if each.doubtful and field == ROLE else "",
            bold=each.role == "target" and field in (NAME, ROLE),
            tip=f"{each.reason or ROLES[each.role]} Click to change." if field == ROLE else "",
        )

    def _follow_selection(self) -> None:
        selected = [self._columns[index] for index in self.table.selected_rows()]
        for control in (*self.role_buttons.values(), self.kind):
            control.setEnabled(bool(selected))
        if len({(each.role, each.reason) for each in selected}) == 1:
            self.why.setText(f"{selected[0].role.capitalize()}: {selected[0].reason or ROLES[selected[0].role]}")
        else:
            self.why.setText("Click a role to change it. Shift or Ctrl selects several columns.")

    def _set_selected(self, field: int, value: Any) -> None:
        self.kind.set_value(None)
        if value:
            self._set(self.selected, field, value)

    def _edit(self, index: int, field: int, value: str) -> None:
        self._set([self._columns[index].header], field, value)

    def _set(self, headers: list[str], field: int, value: Any) -> None:
        choices = self._session.modelling.choices
        curves = [header for header in headers if header in choices.curves]
        headers = [header for header in headers if header not in curves]
        if curves and field == ROLE and value in ("target", "ignored"):
            self._session.edit_modelling("Change roles", choices=with_curve_roles(choices, curves, value == "target"))
        elif curves:
            self.why.setText("A curve is either a target or ignored. Its kind and unit are those of its file.")
        if not headers:
            return
        if field == ROLE:
            self._guess("Change roles", partial(with_role, headers=headers, role=value))
        elif field == KIND:
            self._guess("Change kinds", partial(with_kind, headers=headers, kind=value))
        elif field == LOG:
            if isinstance(value, bool):
                self._guess("Change scale", partial(with_log_scale, header=headers[0], log=value))
        else:
            self._session.edit_modelling(
                "Change unit", choices=replace(choices, units=choices.units | {headers[0]: tidy(value)})
            )
