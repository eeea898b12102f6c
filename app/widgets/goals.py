"""A line of controls for each response: what is wanted of it, and within which limits."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout

from app.shell.session import Session
from app.widgets.controls import Choice
from app.widgets.layout import Scrolled, clear
from app.widgets.text import ElidedLabel, Label
from app.widgets.theme import THEME
from app.widgets.typed import NumberField, number_or_none
from core.errors import InputError
from core.optimisation.request import Goal, Request
from core.tables.dataset import Variable

# Match moves the focus to its field, so the arrow keys must reach it last.
AIMS = {"watch": "No goal", "maximise": "Maximise", "minimise": "Minimise", "match": "Match a value"}
FIELDS = {
    "value": (
        "Match",
        "target value",
        124,
        "The value to hit. For DEM parameters and their intervals, use Calibration.",
    ),
    "tolerance": ("Within ±", "model's error", 104, "How far from the value still counts as a match."),
    "low": ("At least", "no limit", 80, ""),
    "high": ("At most", "no limit", 80, ""),
    "weight": ("Weight", "1", 56, "How much this goal counts in the compromise. 2 counts twice as much as 1."),
}
"""Heading, placeholder, width and tip."""
LINES_IN_VIEW = 3
LINE_GAP = 3

Change = Callable[[Callable[[Request], Request]], object]
"""Takes a function that makes the new request from the current one, or raises InputError."""


class GoalLine:
    def __init__(self, response: Variable, change: Change) -> None:
        self.response, self._change = response, change
        self.name = ElidedLabel(response.label, "heading")
        self.aim = Choice(AIMS, self._choose_aim)
        self.aim.setAccessibleName(f"Goal for {response.name}")
        self.aim.setMinimumWidth(self.aim.sizeHint().width())
        self.fields: dict[str, NumberField] = {}
        for key, (heading, placeholder, width, tip) in FIELDS.items():
            self.fields[key] = NumberField(f"{heading}: {response.name}", placeholder, partial(self._type, key), tip)
            self.fields[key].setFixedWidth(width)

    def show_goal(self, goal: Goal, compromise: bool) -> None:
        self.aim.set_value(goal.aim)
        for key, field in self.fields.items():
            field.set_value(None if key in ("value", "tolerance") and goal.aim != "match" else getattr(goal, key))
        self.fields["weight"].setVisible(compromise and goal.sign != 0)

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
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(LINE_GAP)
        self._grid.setColumnStretch(2 + len(FIELDS), 1)
        super().__init__(self._grid)
        self._change = change
        self._headings: list[Label] = []
        self.lines: list[GoalLine] = []
        THEME.changed.connect(self._fit_height)

    def show_goals(self, responses: Sequence[Variable], request: Request) -> None:
        if list(responses) != [line.response for line in self.lines]:
            self._build(responses)
        compromise = sum(abs(goal.sign) for goal in request.goals) > 1
        self._headings[-1].setVisible(compromise)
        for line in self.lines:
            line.show_goal(request.goal(line.response.header), compromise)

    def _build(self, responses: Sequence[Variable]) -> None:
        clear(self._grid)
        texts = ["Response", "Goal", *(heading for heading, *_ in FIELDS.values())]
        self._headings = [Label(text, "muted", wrap=False) for text in texts]
        self.lines = [GoalLine(response, self._change) for response in responses]
        rows = [self._headings, *((line.name, line.aim, *line.fields.values()) for line in self.lines)]
        for row, widgets in enumerate(rows):
            for column, widget in enumerate(widgets):
                self._grid.addWidget(widget, row, column)
                widget.show()
        self._fit_height()

    def _fit_height(self) -> None:
        if self.lines:
            in_view = len(self.lines) if len(self.lines) <= LINES_IN_VIEW else LINES_IN_VIEW - 0.5
            line = max(each.sizeHint().height() for each in (self.lines[0].aim, self.lines[0].fields["low"]))
            self.setFixedHeight(self._headings[0].sizeHint().height() + round(in_view * (line + LINE_GAP)))


def request_editor(session: Session, current: Callable[[], Request], say: Callable[[str], object]) -> Change:
    """For the table in view. `say` shows what is wrong with a change, or nothing."""

    def edit(change: Callable[[Request], Request]) -> None:
        before = current()
        try:
            request = change(before)
        except InputError as error:
            say(str(error))
            return
        say("")
        if vars(request) != vars(before):
            session.edit_screening("Change the goals", request=request)

    return edit
