"""Where each factor may be set, and the relations between factors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from app.widgets.cell_grid import CellGrid, Changes
from app.widgets.goals import Change
from app.widgets.layout import column, panel, row
from app.widgets.table import CellStyle, ViewColumn
from app.widgets.text import Label
from app.widgets.typed import NumberField, number_or_none
from core.errors import InputError
from core.models.surrogate import Surrogate
from core.optimisation.problem.constraints import split_constraints
from core.optimisation.problem.space import default_bounds
from core.optimisation.request import SAFE_CHANCE, Request, as_spelt
from core.tables.cells import number_text
from core.tables.dataset import Variable

LOW, HIGH, STEP, ONLY, WANDER = 1, 2, 3, 4, 5
ONLY_TIP = "One value fixes the factor. Several, with semicolons between them, are the only ones that may be chosen."
WANDER_TIP = "How much the setting wanders in production: a standard deviation, in the factor's unit."
SAFE_TIP = "Settings are safe if a run keeps all the limits on the responses with at least this chance."
HINT = "Click a cell and type. Grey values are the plan's or the data's. Empty a cell to take your change back."


class Bounds(QWidget):
    def __init__(self, change: Change) -> None:
        super().__init__()
        self._change = change
        self._factors: Sequence[Variable] = ()
        self.table = CellGrid()
        self.table.setAccessibleName("Factor limits")
        self.table.cells_entered.connect(self._enter)
        self.constraints = QLineEdit()
        self.constraints.setAccessibleName("Constraints")
        self.constraints.editingFinished.connect(self._type_constraints)
        self.planned = Label(role="muted")
        self.safe = NumberField("Safe chance", f"{100 * SAFE_CHANCE:g}", self._type_safe, SAFE_TIP)
        self.safe.setFixedWidth(56)
        self._safe = panel(row("Safe from", self.safe, "%"))
        below = row("Constraints", self.constraints, self._safe)
        below.setStretch(1, 1)
        self.setLayout(column(self.table, Label(HINT, "muted"), below, self.planned))

    def show_bounds(self, surrogates: Sequence[Surrogate], request: Request) -> None:
        self._factors = factors = surrogates[0].inputs
        bounds, defaults = [request.bound(factor.header) for factor in factors], default_bounds(surrogates, request)

        def ends(given: list[float | None], own: list[float | None]) -> list[str]:
            return [
                "" if factor.categories else f"{its:.7g}" if end is None else number_text(end)
                for factor, end, its in zip(factors, given, own, strict=True)
            ]

        planned_steps = [default.even_step for default in defaults]
        listed = [() if step else default.values for default, step in zip(defaults, planned_steps, strict=True)]
        only = [
            "; ".join(bound.categories or factor.categories or map(number_text, bound.values or values))
            for factor, bound, values in zip(factors, bounds, listed, strict=True)
        ]
        steps = [own if bound.step is None else bound.step for bound, own in zip(bounds, planned_steps, strict=True)]

        wander = [number_text(size) if (size := request.wander.get(factor.header)) else "" for factor in factors]

        def style(line: int, place: int) -> CellStyle | None:
            bound = bounds[line]
            given = (None, bound.low, bound.high, bound.step, bound.values or bound.categories or None, True)[place]
            return CellStyle(colour="muted") if place and given is None else CellStyle(bold=bool(place))

        columns = [
            ViewColumn("Factor", [factor.label + " (log)" * factor.log for factor in factors]),
            ViewColumn("Lowest", ends([bound.low for bound in bounds], [each.low for each in defaults]), editable=True),
            ViewColumn(
                "Highest", ends([bound.high for bound in bounds], [each.high for each in defaults]), editable=True
            ),
            ViewColumn("In steps of", ["" if step is None else number_text(step) for step in steps], editable=True),
            ViewColumn("Fixed at, or only", only, tip=ONLY_TIP, editable=True),
            ViewColumn("Wander (SD)", wander, tip=WANDER_TIP, editable=True),
        ]
        self.safe.set_value(round(100 * request.safe_chance, 9))
        self._safe.setVisible(request.seeks_design_space)
        self.table.set_columns(columns, style)
        numeric = [factor.name for factor in factors if not factor.categories] or ["a"]
        self.constraints.setPlaceholderText(
            f"such as  {numeric[0]} * {numeric[-1]}^2 <= 1700  (several: put ; between)"
        )
        planned = "; ".join(request.planned_constraints)
        self.planned.show_text(planned and f"The plan's constraints hold too: {planned}")
        if not self.constraints.isModified():
            self.constraints.setText("; ".join(request.constraints))

    def _enter(self, changes: Changes) -> None:
        def entered(request: Request) -> Request:
            for place, texts in changes.items():
                for line, text in texts.items():
                    request = _with_cell(request, self._factors[line], place, text)
            return request

        self._change(entered)

    def _type_safe(self, text: str) -> None:
        self._change(lambda request: request.with_safe_chance(number_or_none(text.rstrip(" %"), "the safe chance")))

    def _type_constraints(self) -> None:
        if self.constraints.isModified():
            self.constraints.setModified(False)
            texts = split_constraints(self.constraints.text())
            self._change(lambda request: replace(request, constraints=texts))


def _with_cell(request: Request, factor: Variable, place: int, text: str) -> Request:
    if place == WANDER:
        return request.with_wander(factor, number_or_none(text, f"'{factor.name}'"))
    return request.with_bound(factor.header, **_read_cell(factor, place, text))


def _read_cell(factor: Variable, place: int, text: str) -> dict[str, Any]:
    words = [word.strip() for word in text.split(";") if word.strip()]
    if factor.categories and place != ONLY and words:
        raise InputError(f"'{factor.name}' holds categories. List those that may be chosen under 'Fixed at, or only'.")
    if factor.categories and place == ONLY:
        return {"categories": as_spelt(factor, words)}
    if place == ONLY:
        return {"values": tuple(number_or_none(word, f"'{factor.name}'") for word in words)}
    return {{LOW: "low", HIGH: "high", STEP: "step"}[place]: number_or_none(text, f"'{factor.name}'")}
