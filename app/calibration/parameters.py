"""The calibrated parameters, how well they match, and what the measurements can and cannot tell."""

from app.calibration.charts import LONG_NAME, corner_grid, match_grid
from app.calibration.page import CalibrationPage
from app.calibration.simulating import Simulating
from app.campaign.campaigns import Campaigns
from app.campaign.runs_page import states_text
from app.plots.chart import Grid
from app.plots.view import ChartView
from app.shell.session import Session
from app.widgets.layout import Tabs, column, padded, panel, row
from app.widgets.tabulated import ResultTable
from app.widgets.text import Label
from app.widgets.theme import THEME
from core.calibration.results import Calibration
from core.calibration.tabulation import matches_table, parameters_table, set_text
from core.calibration.wording import headline
from core.numbers import counted

PLAN = "The first runs are spread over the ranges. Each later one is chosen from the results so far."
MATCH, CORNER, NUMBERS = range(3)


class ParametersPage(CalibrationPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: Calibration | None = None
        self._drawn_for: object = None
        self.so_far = ChartView()
        self.simulating = Simulating(self)
        self.parameters, self.matches = ResultTable(), ResultTable()
        self.findings, self.notes = Label(), Label(role="muted")
        self.match_chart, self.corner_chart, self.tabs = ChartView(), ChartView(), Tabs()
        for title, widget in (
            ("The match", self.match_chart),
            ("Corner plot", self.corner_chart),
            ("In numbers", self.matches),
        ):
            self.tabs.addTab(padded(column(widget)), title)
        halves = self._halves = row(column(self.parameters, self.findings, self.notes, None), self.tabs)
        halves.setSpacing(16)
        halves.setStretch(1, 2)
        self.content = panel(halves)
        self.body.addWidget(self.content, 100)
        self.body.addWidget(self.so_far, 100)
        self.body.addWidget(self.simulating)
        self.body.addStretch(1)
        Campaigns.of(session).changed.connect(self._follow_study)
        THEME.changed.connect(self._follow_study)

    def refresh(self) -> None:
        calibrating, campaigns, lives = self.calibrating, Campaigns.of(self.session), self.lives
        loop, going = campaigns.calibration_loop, any(live.is_under_way for live in lives)
        waiting = self.keep_answer_current(wanted=not going)
        answer = calibrating.answer or (loop.answer if loop and (going or campaigns.is_bringing) else None)
        self.simulating.setVisible(not calibrating.missing)
        self.simulating.show_runs()
        self.say("conflict", answer.conflict if answer else "", "error", ("Measurements", self._go_back))
        self.say("cautions", " ".join(answer.cautions) if answer else "", "warning")
        snapshots = [live.view.snapshot for live in lives if live.view]
        ended, states = sum(each.ended for each in snapshots), states_text(snapshots)
        progress = f"{ended:,} of up to {counted(loop.budget, 'run')} ended." if loop and not loop.is_over else ""
        self.content.setEnabled(answer is not None)
        self.content.setVisible(answer is not None or (waiting and self._shown is not None))
        self._show_runs_so_far(bool(lives) and self.content.isHidden())
        if answer:
            status = progress or (loop.ending if loop else "")
            detail = "90% intervals are in brackets" + f", from {counted(answer.runs, 'run')}" * (not status) + "."
            self.set_headline(headline(answer), " ".join(filter(None, [detail, status, states])))
            self._show_answer(answer)
            self.parameters.table.fit_height(5 if THEME.compact else 10)
            is_tight = THEME.compact and any(len(each.variable.label) > LONG_NAME for each in answer.parameters)
            self._halves.setStretch(0, 3 if is_tight else 2)
        elif going:
            self.set_headline(progress or f"{counted(ended, 'run')} ended.", f"{states} {PLAN}".strip())
        elif waiting or campaigns.is_bringing:
            self.set_headline("Calibrating…", self.detail.text() if self._shown else "")
        elif lives and not calibrating.missing:
            self.set_headline("More runs are needed." if ended else "Ready to simulate.", calibrating.outdated or PLAN)
        else:
            self.set_headline(calibrating.missing or "There is no answer yet.")

    def _show_runs_so_far(self, wanted: bool) -> None:
        """Until there is an answer. A measurement that the runs come nowhere near shows before hours are spent."""
        if wanted and self._drawn_for is not self.session.study:
            self._drawn_for, charts = self.session.study, map(self.runs_chart, self.calibrating.measurements)
            self.so_far.show_chart(Grid(shown) if (shown := tuple(filter(None, charts))) else None)
        self.so_far.setVisible(wanted and self.so_far.drawing is not None)

    def _show_answer(self, answer: Calibration) -> None:
        if answer is self._shown:
            return
        self._shown, earlier = answer, self.calibrating.work.earlier_set
        self.findings.show_text("\n".join(filter(None, [*answer.findings, answer.further_test])))
        self.notes.show_text(
            " ".join([*answer.notes, *[f"An earlier version recommended {set_text(earlier)}."] * bool(earlier)])
        )
        self.parameters.show_result(parameters_table(answer, with_ranges=False))
        self.matches.show_result(matches_table(answer))
        self.match_chart.show_chart(match_grid(answer, 115 if THEME.compact else 170))
        self.corner_chart.show_chart(corner_grid(answer, 240))

    def _go_back(self) -> None:
        self.session.place_requested.emit("calibration", "Measurements")
