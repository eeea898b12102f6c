"""What each input is, and what is known of the parameters."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import get_args

from PySide6.QtWidgets import QLineEdit, QWidget

from app.calibration.page import CalibrationPage
from app.calibration.typed import level_text, typed_error, typed_level
from app.widgets.layout import Folded, column, panel, row
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.typed import number_or_none
from core.calibration.question import Known
from core.calibration.wording import as_typed
from core.errors import InputError
from core.optimisation.problem.constraints import split_constraints
from core.study.calibration_work import CalibrationWork
from core.study.measurement_lines import Part, fidelity, part_of, with_part
from core.tables.dataset import Variable

PART, LOW, HIGH, VALUE, ERROR = range(1, 6)
PART_TIP = "A load or a speed is set in the lab. A fidelity tells coarse-grained runs from full ones."
VALUE_TIP = "A value alone fixes the parameter. With an error, it is weighed with the measurements."
FINEST = "finest: "


class Knowledge(QWidget):
    def __init__(self, page: CalibrationPage) -> None:
        super().__init__()
        self._page, self._inputs = page, list[Variable]()
        self.table = DataTable(select_cells=True)
        self.table.setAccessibleName("What is known of the parameters")
        self.table.edited.connect(self._edit)
        self.constraints = QLineEdit(placeholderText="such as  rolling <= sliding  (several: put ; between)")
        self.costs = QLineEdit(placeholderText="such as  1 = 10; 2 = 1  (by default, the runs' own times)")
        for field, typed in ((self.constraints, self._with_constraints), (self.costs, self._with_costs)):
            field.editingFinished.connect(partial(self._type, field, typed))
        self._costs = panel(row("Cost of each level", self.costs))
        self.more = Folded("Constraints and costs", row("Constraints", self.constraints), self._costs)
        self.setLayout(column(self.table, self.more))

    def show_knowledge(self) -> None:
        calibrating = self._page.calibrating
        work, levels, outlines = calibrating.work, fidelity(calibrating), calibrating.outlines.values()
        self._inputs = list({each.header: each for outline in outlines for each in outline.inputs}.values())
        cells: list[list[str]] = []
        own: set[tuple[int, int]] = set()
        for line, variable in enumerate(self._inputs):
            header, bound = variable.header, work.bound(variable.header)
            part, (value, error) = part_of(calibrating, header), self._value(variable)
            ranges = [each.ranges[header] for each in outlines if header in each.ranges]
            usual = (max(low for low, _ in ranges), min(high for _, high in ranges)) if ranges else (None, None)
            ends = [
                level_text(end) or ("" if its is None else as_typed(its, 4))
                for end, its in zip((bound.low, bound.high), usual, strict=True)
            ]
            known = [*ends, level_text(value), level_text(error)]
            if part != "Parameter":
                known = ["", "", FINEST + level_text(levels.finest) if levels and part == "Fidelity" else "", ""]
            cells.append([variable.label + " (log)" * variable.log, part, *known])
            own |= {(line, place) for place, end in ((LOW, bound.low), (HIGH, bound.high)) if end is None}
        names, parts, lows, highs, values, errors = map(list, zip(*cells, strict=True))
        columns = [
            ViewColumn("Input", names),
            ViewColumn("Is", parts, choices=get_args(Part), tip=PART_TIP),
            ViewColumn("Lowest", lows, editable=True),
            ViewColumn("Highest", highs, editable=True),
            ViewColumn("Known value", values, editable=True, tip=VALUE_TIP),
            ViewColumn("± Error", errors, editable=True, tip="A standard deviation"),
        ]
        self.table.set_columns(columns, lambda *cell: CellStyle("muted") if cell in own else None)
        self._costs.setVisible(levels is not None)
        costs = "; ".join(f"{level} = {cost:g}" for level, cost in levels.costs.items()) if levels else ""
        for field, text in ((self.constraints, "; ".join(work.question.constraints)), (self.costs, costs)):
            if not field.isModified():
                field.setText(text)

    def _value(self, variable: Variable) -> tuple[float | str | None, float | None]:
        """What it is fixed at, or its known value and error."""
        work = self._page.calibrating.work
        for known in (each for each in work.question.known if each.parameter == variable.header):
            return known.value, known.error
        bound = work.bound(variable.header)
        listed = bound.categories or bound.values
        return listed[0] if len(listed) == 1 else "; ".join(map(level_text, listed)) or None, None

    def _edit(self, line: int, place: int, text: str) -> None:
        variable = self._inputs[line]
        self._page.change(f"Change {variable.name}", partial(self._edited, variable, place, text))

    def _edited(self, variable: Variable, place: int, text: str) -> CalibrationWork:
        calibrating, header, name = self._page.calibrating, variable.header, f"'{variable.name}'"
        work, part, levels = calibrating.work, part_of(calibrating, header), fidelity(calibrating)
        if place == PART:
            return with_part(calibrating, header, next(each for each in get_args(Part) if each == text))
        if part == "Fidelity" and place == VALUE and levels and (level := text.removeprefix(FINEST.strip())).strip():
            return work.asking(fidelity=replace(levels, finest=typed_level(level, variable)))
        if part != "Parameter":
            raise InputError(f"{name} is no parameter. Type its value beside each measurement, or its finest level.")
        if variable.categories:
            if place != VALUE:
                raise InputError(f"{name} holds categories. To fix it, type one as its known value.")
            chosen = (typed_level(word, variable) for word in text.split(";") if word.strip())
            return work.with_bound(header, categories=tuple(chosen))
        if place in (LOW, HIGH):
            return work.with_bound(header, **{"low" if place == LOW else "high": number_or_none(text, name)})
        value, error = self._value(variable)
        value, error = (number_or_none(text, name), error) if place == VALUE else (value, typed_error(text, name))
        if not isinstance(value, float | int):
            if place == ERROR and error:
                raise InputError(f"Type the known value of {name} first.")
            return work.with_known(header, None).with_bound(header, values=())
        known = Known(header, value, error) if error else None
        return work.with_known(header, known).with_bound(header, values=() if known else (value,))

    def _type(self, field: QLineEdit, typed: Callable[[str], CalibrationWork]) -> None:
        if field.isModified():
            field.setModified(False)
            self._page.change("Change what is known", partial(typed, field.text()))

    def _with_constraints(self, text: str) -> CalibrationWork:
        return self._page.calibrating.work.asking(constraints=split_constraints(text))

    def _with_costs(self, text: str) -> CalibrationWork:
        calibrating, costs = self._page.calibrating, {}
        for level, _, cost in (part.partition("=") for part in text.split(";") if part.strip()):
            if not (number := number_or_none(cost, "a cost")) or number < 0:
                raise InputError("Give each level a cost above 0, as in: coarse = 1; fine = 10")
            costs[level.strip()] = number
        levels = fidelity(calibrating)
        return calibrating.work.asking(fidelity=levels and replace(levels, costs=costs))
