"""What was measured in the lab, for the simulation to match."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QGuiApplication

from app.calibration.knowledge import Knowledge
from app.calibration.page import TYPED, CalibrationPage
from app.calibration.typed import level_text, typed_error, typed_level, typed_values
from app.plots.view import ChartView
from app.shell.routing import solver_files
from app.shell.session import Session
from app.surrogate.table_page import open_here
from app.widgets.controls import button
from app.widgets.dialogs import ask_open
from app.widgets.layout import column, flow, panel, row
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.text import Label
from app.widgets.theme import THEME
from core.calibration.question import Measurement
from core.calibration.verification import key_of
from core.errors import InputError
from core.numbers import counted
from core.prediction.point import range_text
from core.study.calibration_work import CalibrationWork
from core.study.measurement_lines import lines_of, with_line, with_loaded
from core.study.simulated_tests import simulated_values
from core.tables.cleaning.findings import rejection_warnings, role_questions
from core.tables.dataset import Variable
from core.tables.reading.files import file_sources
from core.tables.table import Source
from core.wording import quoted

MEASURED_TIP = "A number, or repeats with semicolons between them: 23.1; 22.8; 23.6"
ERROR_TIP = "The standard deviation of one value, or of a curve's points. If empty, it is estimated."
LINES, LINES_IF_COMPACT = 12, 8
"""Of the two tables together, so that the page need not scroll."""
START = "Grainfit runs a LAMMPS or LIGGGHTS deck for you. A table needs a row for each simulated run."
HINT = "Type each value with its error, or its repeats, such as 23.1; 22.8."


class MeasurementsPage(CalibrationPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lines: list[Measurement] = []
        self.fields: list[str | Variable] = []
        """What each column of the table holds. A variable is a condition."""
        self.table = DataTable(select_cells=True)
        self.table.setAccessibleName("Measurements")
        self.table.edited.connect(self._edit)
        self.table.rows_selected.connect(lambda _: self._show_chosen())
        choose = partial(self.choose_curves, "Open the measured curves: a file for each repeat", self.take_curves)
        self.load_button = button("Load curves…", choose, tip="Columns by name, or else x, y and perhaps sd")
        self.paste_button = button("Paste", self.paste, tip="Cells from Excel, into the selected line")
        self.add_button = button("Add a line", self._add_line, tip="The same result under other conditions")
        self.remove_button = button("Remove", self._remove)
        self.test_button = button(
            "Add a test…", self._add_test, "link", "Its runs or its deck. Tests share parameters by name"
        )
        self.knowledge, self.chart = Knowledge(self), ChartView()
        buttons = flow(self.load_button, self.paste_button, self.add_button, self.remove_button, None, self.test_button)
        tables = column(self.table, buttons, Label("What is known of the parameters", "heading"), self.knowledge, None)
        halves = row(tables, self.chart)
        halves.setStretch(0, 3)
        halves.setStretch(1, 2)
        self.content = panel(halves)
        self.body.addWidget(self.content, 100)
        self.open_button = button("Open a deck or a table of runs…", self._add_test, "primary")
        self.invitation = panel(row(self.open_button, Label("or drop it here.", "muted", wrap=False), None))
        self.body.addWidget(self.invitation)
        self.body.addStretch(1)
        THEME.changed.connect(self._follow_study)

    @property
    def chosen(self) -> Measurement | None:
        return next((self.lines[line] for line in self.table.selected_rows()), None)

    def refresh(self) -> None:
        calibrating, experiment = self.calibrating, self.session.study.experiment
        self.content.setVisible(bool(calibrating.outlines))
        self.lines = lines_of(calibrating)
        table, choices = experiment.modelling.table, experiment.modelling.choices
        if table and self.session.study.in_view not in calibrating.outlines:
            self.has_table()
        elif table:
            remarks = [*role_questions(choices), *rejection_warnings(table, choices)[:1], *table.notes]
            columns = "Check the columns", partial(self.session.place_requested.emit, "surrogate", "Load")
            self.say("table", " ".join(remarks), "warning" if choices.doubts else "info", columns)
        else:
            self.messages.clear("table")
            self.set_headline("Start from your deck, or from runs that you have.", START)
        self.invitation.setVisible(not (table or calibrating.outlines))
        gone = quoted(dict.fromkeys(each.response for each in calibrating.orphans), 3)
        text = f"The simulation has no result {gone} any more." * bool(gone)
        self.say("orphans", text, "warning", ("Remove the measurement", self._remove_orphans))
        if calibrating.outlines:
            has_curves, count = any(map(self._is_curve, self.lines)), len(calibrating.measurements)
            headline = f"{counted(count, 'measurement')} to match." if count else "What did you measure?"
            hints = [HINT] * (not all(map(self._is_curve, self.lines))) + ["Load or paste a curve."] * has_curves
            self.set_headline(headline, " ".join(hints))
            self.load_button.setVisible(has_curves)
            self._show_lines()
            self._show_chosen()
            self.knowledge.show_knowledge()
            room = LINES_IF_COMPACT if THEME.compact else LINES
            own = min(len(self.lines), max(room - len(calibrating.inputs), room // 2))
            self.table.fit_height(own)
            self.knowledge.table.fit_height(room - own)

    def take_curves(self, sources: Sequence[Source]) -> None:
        def keep(loaded: list[Measurement]) -> None:
            self.change("Load curves", partial(with_loaded, self.calibrating, loaded))
            self.table.select_rows(at for at, line in enumerate(self.lines) if key_of(line) == key_of(loaded[0]))
            self._show_chosen()

        self.read_curves(sources, self.lines, self.chosen, keep)

    def paste(self) -> None:
        if (line := self.chosen) and not self._is_curve(line):
            self._edit(self.lines.index(line), self.fields.index("values"), QGuiApplication.clipboard().text())
        elif any(map(self._is_curve, self.lines)):
            self.take_curves(self.pasted())
        else:
            self.messages.set(TYPED, "Click the line to paste the values into.", "info")

    def _is_curve(self, line: Measurement) -> bool:
        return bool((result := self.calibrating.result_of(line)) and result.along)

    def _show_lines(self) -> None:
        calibrating, lines = self.calibrating, self.lines
        inputs = {each.header: each for outline in calibrating.outlines.values() for each in outline.inputs}
        results = [result.variable for line in lines if (result := calibrating.result_of(line))]
        used = [key_of(line) not in calibrating.work.left_out if line.is_given else None for line in lines]
        columns: dict[str | Variable, ViewColumn] = {"result": ViewColumn("Result", [each.label for each in results])}
        if len(calibrating.outlines) > 1:
            columns = {"test": ViewColumn("Test", [line.test for line in lines])} | columns
        for header in dict.fromkeys(header for line in lines for header in line.conditions if header in inputs):
            texts = [level_text(line.conditions.get(header)) for line in lines]
            columns[inputs[header]] = ViewColumn(f"At {inputs[header].label}", texts, editable=True)
        columns |= {
            "values": ViewColumn("Measured", list(map(_measured, lines)), tip=MEASURED_TIP, editable=True),
            "error": ViewColumn("± Error", list(map(_error, lines)), tip=ERROR_TIP, editable=True),
            "runs": ViewColumn("In the runs", list(map(self._in_runs, lines, results))),
            "used": ViewColumn("Match", used, tip="Untick a measurement to leave it out", editable=True),
        }
        fields = self.fields = list(columns)

        def style(line: int, place: int) -> CellStyle | None:
            is_remark = fields[place] == "runs" or (fields[place] == "error" and lines[line].error is None)
            return CellStyle("muted") if is_remark or used[line] is False else None

        self.table.set_columns(list(columns.values()), style)

    def _in_runs(self, line: Measurement, variable: Variable) -> str:
        values, curves = simulated_values(self.session.study.experiments[line.test], line.response)
        if curves:
            return counted(len(curves), "curve")
        return range_text(variable, values.min(), values.max()) if len(values) else "no runs yet"

    def _show_chosen(self) -> None:
        chosen = self.chosen
        line = chosen or next((each for each in self.lines if each.is_given), self.lines[0])
        self.add_button.setVisible(any(each.conditions for each in self.lines))
        self.add_button.setEnabled(bool(chosen and chosen.conditions))
        self.remove_button.setEnabled(chosen in self.calibrating.work.question.measurements)
        self.chart.show_chart(chart := self.runs_chart(line))
        self.chart.setVisible(chart is not None and not THEME.compact)

    def _edit(self, at: int, place: int, typed: Any) -> None:
        self.change("Change a measurement", partial(self._edited, self.lines[at], self.fields[place], typed))

    def _edited(self, line: Measurement, field: str | Variable, typed: Any) -> CalibrationWork:
        work, what = self.calibrating.work, f"'{line.response}'"
        if field == "used":
            others = tuple(key for key in work.left_out if key != key_of(line))
            return (
                replace(work, left_out=others if typed is True else (*others, key_of(line))) if line.is_given else work
            )
        if isinstance(field, Variable):
            if field.header not in line.conditions:
                raise InputError(f"'{line.test}' has no input '{field.name}'.")
            new = replace(line, conditions=line.conditions | {field.header: typed_level(typed, field)})
        elif field == "error":
            error = typed_error(typed, what)
            new = replace(line, error=error, point_errors=None if error else line.point_errors)
        elif not self._is_curve(line):
            values, error = typed_values(typed, what)
            new = replace(line, values=values, error=error or line.error)
        elif typed.strip():
            raise InputError(f"{what} is a curve. Load it from a file, or copy its cells and paste them.")
        else:
            new = replace(line, curves=(), point_errors=None)
        return with_line(self.calibrating, line, new)

    def _add_line(self) -> None:
        if line := self.chosen:
            new = Measurement(test=line.test, response=line.response, conditions=dict.fromkeys(line.conditions, ""))
            self.change("Add a line", partial(with_line, self.calibrating, None, new))

    def _remove(self) -> None:
        self.change("Remove a measurement", partial(with_line, self.calibrating, self.chosen, None))

    def _remove_orphans(self) -> None:
        work, gone = self.calibrating.work, self.calibrating.orphans
        kept = tuple(each for each in work.question.measurements if each not in gone)
        self.session.edit("Remove a measurement", calibration=work.asking(measurements=kept))

    def _add_test(self) -> None:
        if not (path := ask_open(self, "Open a deck, a campaign file or a table of runs", "All files (*)")):
            return
        if solver_files([path]):
            self.session.deck_chosen.emit(path)
        elif self.session.study.experiment.is_empty:
            open_here(self, file_sources([path]))
        else:
            self.session.table_chosen.emit(path)


def _measured(line: Measurement) -> str:
    if not line.curves:
        return "; ".join(map(level_text, line.values))
    return counted(len(line.curves[0].x), "point") + f", {len(line.curves)} repeats" * (len(line.curves) > 1)


def _error(line: Measurement) -> str:
    if line.error is not None or not line.is_given:
        return level_text(line.error)
    if line.point_errors is not None:
        return "from the table"
    return "from the repeats" if len(line.values) + len(line.curves) > 1 else "estimated"
