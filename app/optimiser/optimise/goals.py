"""A line of controls for each response: what is wanted of it, and within which limits."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from app.widgets.controls import Choice
from app.widgets.layout import Scrolled, clear, column, row
from app.widgets.text import ElidedLabel, Label
from app.widgets.typed import NumberField, number_or_none
from core.optimisation.request import Goal, Request
from core.tables.dataset import Variable

AIMS = {"maximise": "Maximise", "minimise": "Minimise", "match": "Match a value", "watch": "No goal"}
FIELDS = {
    "value": ("Match", "measured value", "To calibrate, type the value that you measured."),
    "tolerance": ("±", "model's error", "How far from the value still counts as a match."),
    "low": ("At least", "no limit", ""),
    "high": ("At most", "no limit", ""),
    "weight": ("Weight", "1", "How much this goal counts in the compromise. 2 counts twice as much as 1."),
}
LINES_IN_VIEW = 3
WIDEST_NAME = 200

Change = Callable[[Callable[[Request], Request]], object]
"""Takes a function that makes the new request from the current one, or raises InputError."""


class GoalLine(QWidget):
    def __init__(self, response: Variable, change: Change) -> None:
        super().__init__()
        self.response, self._change = response, change
        self.name = ElidedLabel(response.label, "heading")
        self.aim = Choice(AIMS, self._choose_aim)
        self.aim.setAccessibleName(f"Goal for {response.name}")
        self.fields = {
            key: NumberField(f"{label}: {response.name}", placeholder, partial(self._type, key), tip)
            for key, (label, placeholder, tip) in FIELDS.items()
        }
        self.fields["value"].setFixedWidth(124)
        self.fields["weight"].setFixedWidth(56)
        self._labels = {key: Label(label, "muted", wrap=False) for key, (label, _, _) in FIELDS.items()}
        parts = [part for key in FIELDS for part in (self._labels[key], self.fields[key])]
        self.setLayout(row(self.name, self.aim, *parts, None))

    def show_goal(self, goal: Goal, compromise: bool) -> None:
        self.aim.set_value(goal.aim)
        for key, field in self.fields.items():
            field.set_value(None if key in ("value", "tolerance") and goal.aim != "match" else getattr(goal, key))
        for part in (self._labels["weight"], self.fields["weight"]):
            part.setVisible(compromise and goal.sign != 0)

    def _choose_aim(self, aim: str) -> None:
        self._change(lambda request: request.with_goal(self.response.header, aim=aim))
        if aim == "match":
            self.fields["value"].setFocus()

    def _type(self, key: str, text: str) -> None:
        def typed(request: Request) -> Request:
            number = number_or_none(text, f"'{self.response.name}'")
            changes: dict[str, Any] = {key: 1.0 if key == "weight" and number is None else number}
            if key in ("value", "tolerance") and number is not None:
                changes["aim"] = "match"
            elif key == "value" and request.goal(self.response.header).aim == "match":
                changes["aim"] = "watch"
            return request.with_goal(self.response.header, **changes)

        self._change(typed)


class Goals(Scrolled):
    def __init__(self, change: Change) -> None:
        self._column = column()
        self._column.setSpacing(4)
        super().__init__(self._column)
        self._change = change
        self.lines: list[GoalLine] = []

    def show_goals(self, responses: Sequence[Variable], request: Request) -> None:
        if list(responses) != [line.response for line in self.lines]:
            clear(self._column)
            self.lines = [GoalLine(response, self._change) for response in responses]
            for line in self.lines:
                self._column.addWidget(line)
                line.show()
            width = min(max(line.name.sizeHint().width() for line in self.lines), WIDEST_NAME)
            for line in self.lines:
                line.name.setFixedWidth(width)
            in_view = len(self.lines) if len(self.lines) <= LINES_IN_VIEW else LINES_IN_VIEW + 0.5
            self.setFixedHeight(round(in_view * (self.lines[0].sizeHint().height() + 4)))
        compromise = sum(abs(goal.sign) for goal in request.goals) > 1
        for line in self.lines:
            line.show_goal(request.goal(line.response.header), compromise)
