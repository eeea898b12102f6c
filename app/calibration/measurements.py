"""What was measured in the lab, for the simulation to match."""

from dataclasses import replace

import numpy as np

from app.shell.session import Session
from app.surrogate.table_page import TablePage
from app.widgets.table import DataTable, ViewColumn
from app.widgets.typed import number_or_none
from core.errors import InputError
from core.prediction.point import range_text
from core.tables.cells import number_text
from core.tables.derived import with_derived

VALUE, TOLERANCE = 1, 2
TOLERANCE_TIP = "How far from the value still counts as a match. If empty, the model's own error."


class MeasurementsPage(TablePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = DataTable(select_cells=True)
        self.table.setAccessibleName("Measurements")
        self.table.edited.connect(self._edit)
        self.body.addWidget(self.table, 1)
        self.body.addStretch()

    def refresh(self) -> None:
        ready, modelling = self.has_table(), self.session.modelling
        self.table.setVisible(ready)
        if not ready or modelling.table is None:
            return
        self.set_headline(
            "What did you measure?", "Type the lab's value beside each result that the simulation should match."
        )
        goals = [self.session.optimising.request.goal(target) for target in modelling.targets]
        numbers = np.array([(g.value, g.tolerance) if g.aim == "match" else (None, None) for g in goals], float)
        full = with_derived(modelling.table, modelling.choices)
        ranges = [range_text(each, *full.column(each.header).statistics[2:]) for each in modelling.responses]
        self.table.set_columns(
            [
                ViewColumn("Result", [each.label for each in modelling.responses]),
                ViewColumn("Measured", list(map(number_text, numbers[:, 0])), editable=True),
                ViewColumn("Within ±", list(map(number_text, numbers[:, 1])), tip=TOLERANCE_TIP, editable=True),
                ViewColumn("In the simulated runs", ranges),
            ]
        )

    def _edit(self, line: int, place: int, text: str) -> None:
        response, request = self.session.modelling.responses[line], self.session.optimising.request
        try:
            number = number_or_none(text, f"'{response.name}'")
        except InputError as error:
            self.messages.set("typed", str(error))
            return
        self.messages.clear("typed")
        # A calibration has no other aim than to match.
        request = replace(request, goals=tuple(replace(g, aim="watch") if g.sign else g for g in request.goals))
        aim = "watch" if place == VALUE and number is None else "match"
        request = request.with_goal(response.header, aim=aim, **{"value" if place == VALUE else "tolerance": number})
        self.session.edit_screening("Type a measurement", request=request)
