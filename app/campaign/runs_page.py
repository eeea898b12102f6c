"""Starting, following and stopping a campaign's runs."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QProgressBar, QWidget

from app.campaign.best_so_far import progress_chart
from app.campaign.campaigns import Campaigns
from app.campaign.exchange import ExchangeMenu
from app.campaign.live import LiveCampaign
from app.campaign.page import PLACES, CampaignPage
from app.campaign.runs_table import RunsTable
from app.campaign.slurm_fields import SlurmFields
from app.campaign.steering import Steering
from app.plots.view import ChartView
from app.shell.session import Session
from app.widgets.controls import Choice, WholeNumber, button, finish_typing
from app.widgets.dialogs import ask, ask_folder
from app.widgets.layout import Card, Folded, flow, panel, row
from app.widgets.progress import duration
from app.widgets.text import ElidedLabel, Label
from core.campaigns.campaign import MOST_RUNS
from core.campaigns.drafting import is_within
from core.campaigns.plan import usual_runs
from core.campaigns.progress import Snapshot, State
from core.campaigns.session import Session as Runs
from core.errors import InputError
from core.experiments.next_runs.outlook import Outlook
from core.numbers import counted
from core.study.calibration_work import is_calibration, question_of
from core.study.campaign_plan import ask_for_runs, planned_sheet
from core.study.closed_loop import ClosedLoop, Loop, check_goals, loop_request, loop_responses
from core.study.solver_runs import free_folder

HALTS = {"pausing": "Pausing", "paused": "Paused", "cancelling": "Cancelling", "idle": "Stopped"}
COUNTED: tuple[State, ...] = ("running", "queued", "waiting", "failed")
MOST_JOBS = 10_000
PLAN = "They are spread over the ranges from the first on, so you can fit a model early, and add more later."


class RunsPage(CampaignPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.count = WholeNumber(1, MOST_RUNS, lambda _: self.refresh())
        self.count.setAccessibleName("Runs")
        self._usual = 0
        self.count_label = Label(wrap=False)
        self.counting = panel(row(self.count, self.count_label))
        self.where = Choice(PLACES, self.run_on)
        self.jobs = WholeNumber(
            0, MOST_JOBS, lambda jobs: self.edit_solving("Change the runs at once", jobs=jobs or None)
        )
        self.jobs.setSpecialValueText("all that fit")
        self.placing = panel(row("on", self.where, self.jobs, "at once"))
        self.start_button = button("Start", self.start, "primary")
        self.more_button = button("Add", self.add_runs, tip="The next runs of the same plan")
        self.pause_button = button("Pause", lambda: self.live.pause(), tip="Those that have begun will finish")
        self.cancel_button = button("Cancel", self.cancel, tip="End the runs that have begun. Finished ones are kept")
        self.retry_button = button("Retry failed", self.retry, tip="The selected failed runs, or else all of them")
        self.exchange = ExchangeMenu(self)
        self.exchange_button = button("More", bool)
        self.exchange_button.setMenu(self.exchange)
        self.slurm = SlurmFields(self.edit_slurm)
        self.cluster = Folded("Slurm's options, also for an export", self.slurm)
        self.folder = ElidedLabel(role="muted")
        self.folder_button = button("Change…", self._choose_folder, "link")
        self.home = panel(row(self.folder, self.folder_button, None))
        self.steering = Steering(session, self.steer, partial(self.say, "typed"))
        self.best_so_far = ChartView()
        self._outlook: Outlook | None = None
        buttons = (self.start_button, self.more_button, self.pause_button, self.cancel_button, self.retry_button)
        controls = flow(self.counting, self.placing, *buttons, None, self.exchange_button)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Runs that have ended")
        self.runs = RunsTable()
        self.body.addWidget(Card("", controls, self.steering, self.cluster, self.home))
        self.body.addWidget(self.bar)
        halves = row(self.runs, self.best_so_far)
        halves.setStretch(0, 3)
        halves.setStretch(1, 2)
        self.body.addLayout(halves, 100)
        self.body.addStretch(1)

    def come_into_view(self) -> None:
        # The deck may have been edited meanwhile, but that must not halt the runs of the deck as it was.
        self.live.look(again=not self.live.is_going)

    @property
    def _keeps_trial(self) -> bool:
        return self.live.keeps_trial(self.session.planning)

    def start(self, choose: Callable[[Runs], object] | None = None, keep_going: bool = False) -> None:
        """Also resumes. Without `choose`, a campaign that has no runs gets so many as the page shows."""
        if self.is_approved():
            first = partial(ask_for_runs, planning=self.session.planning, count=self.count.value())
            self.live.start(choose or (lambda runs: runs.snapshot().runs or first(runs)), keep_going, self._keeps_trial)

    def steer(self) -> None:
        finish_typing()
        try:
            check_goals(request := loop_request(self.session.study.experiment))
        except InputError as error:
            self.say("typed", str(error))
            return
        self.say("typed", "")
        if not self.is_approved():
            return
        self.steering.toggle.setChecked(False)
        study, budget = self.session.study, self.steering.budget.value()
        if is_calibration(request):
            work = study.calibration.with_only(question_of(request, study.in_view, study.calibration.question))
            self.session.edit("Match the values", calibration=work)
            try:
                Campaigns.of(self.session).calibrate(budget)
            except InputError as error:
                self.say("typed", str(error))
            else:
                self.session.place_requested.emit("calibration", "Parameters")
        else:
            self.live.steer(ClosedLoop(budget), study.experiment)

    def add_runs(self) -> None:
        finish_typing()
        count, planning = self.count.value(), self.session.planning

        def choose(runs: Runs) -> None:
            if not ask_for_runs(runs, planning, count):
                raise InputError("Every run that the parameters allow has been made. Widen a range, or add a value.")

        self.start(choose)

    def retry(self) -> None:
        chosen = [run for run in self.runs.selected if run.state == "failed"] or self.runs.runs
        self.start(lambda runs: runs.retry(run.number for run in chosen if run.number in runs.store.values), True)

    def cancel(self) -> None:
        if may_end_runs(self, [self.live]):
            self.live.cancel()

    def show_campaign(self) -> None:
        live, solving = self.live, self.solving
        snapshot = live.view.snapshot if live.view and live.view.snapshot.runs else None
        if (usual := usual_runs(self.campaign)) != self._usual:
            self._usual = usual
            self.count.set_value(usual)
        self.exchange.count = self.count.value()
        self.where.set_value(solving.on)
        if not self.jobs.hasFocus():
            self.jobs.set_value(solving.jobs or 0)
        self.slurm.show_options(self.campaign.slurm)
        self.folder.setText(f"The runs go into {live.folder}")
        self._show_controls(snapshot)
        self._show_messages(snapshot)
        self._show_steering()
        for widget in (self.bar, self.runs):
            widget.setVisible(bool(snapshot))
        if snapshot and live.view:
            loop = live.loop if not snapshot.problem else None
            self.set_headline(*(_loop_summary(snapshot, loop) if loop else _summary(snapshot, live.tasks)))
            self.bar.setMaximum(max(len(snapshot.runs), loop.budget if loop and not loop.ending else 0))
            self.bar.setValue(snapshot.ended)
            self.runs.show_view(live.view)
        elif live.tasks:
            self.set_headline(live.tasks[0], PLAN)
        elif sheet := planned_sheet(self.session.planning):
            count = counted(len(sheet.x) * self.campaign.replicates, "run")
            self.set_headline(f"Ready to make the {count} of your design.", f"{sheet.title}. You can add more later.")
        else:
            trial = " The trial counts as one more." if self._keeps_trial else ""
            self.set_headline(f"Ready to make {counted(self.count.value(), 'run')}.", PLAN + trial)

    def _show_steering(self) -> None:
        self.steering.show_steering(self.live)
        if (outlook := self.live.loop.outlook if self.live.loop else None) is not self._outlook:
            self._outlook = outlook
            self.best_so_far.show_chart(progress_chart(outlook) if outlook else None)
        self.best_so_far.setVisible(outlook is not None and outlook.gain is not None)

    def _show_controls(self, snapshot: Snapshot | None) -> None:
        live, going = self.live, self.live.is_going
        left = len(snapshot.runs) - snapshot.ended if snapshot else 0
        is_starting = bool(snapshot and snapshot.activity == "running" and live.view and live.view.is_starting)
        is_starting = is_starting or live.is_steering
        self.count_label.setText("more runs" if snapshot else "runs")
        self.start_button.setText("Resume" if snapshot and (snapshot.ended or going) else "Start")
        self.more_button.setText("Add" if is_starting else "Start")
        may_add = bool(snapshot) and (is_starting or not left) and not live.is_steering
        shown = {
            self.counting: may_add or not (snapshot or planned_sheet(self.session.planning)),
            self.placing: not is_starting,
            self.start_button: not snapshot or (bool(left) and not is_starting),
            self.more_button: may_add,
            self.pause_button: is_starting,
            self.cancel_button: going,
            self.retry_button: bool(snapshot and snapshot.counts["failed"]),
            self.steering: bool(self.campaign.factors and loop_responses(self.session.study.experiment)) and not going,
            self.cluster: not going,
            self.home: not (snapshot or self.session.planning.runs_made),
        }
        for widget, is_shown in shown.items():
            widget.setVisible(is_shown)
        for each in (self.start_button, self.more_button, self.pause_button, self.retry_button, self.steering):
            each.setEnabled(not live.is_trying and all(task == live.LOOKING for task in live.tasks))

    def _show_messages(self, snapshot: Snapshot | None) -> None:
        live, problem = self.live, snapshot.problem if snapshot else ""
        self.say("problem", live.problem, "error", ("Look again", lambda: self.live.look(again=True)))
        go_on = [("Make the rest all the same", partial(self.start, None, True))] * ("failed alike" in problem)
        self.say("stopped", problem, "error", *go_on)
        self.say("deck", " ".join(live.view.notes) if live.view else "", "info")
        is_gone = self.session.planning.runs_made and not (live.view or live.tasks or live.problem)
        self.say(
            "gone",
            f"The folder of this table's runs, {live.folder}, is not there. Its rows are kept." * bool(is_gone),
            "info",
        )
        self.say("remark", *live.remark)
        waiting = [run for run in snapshot.runs if run.state == "waiting"] if snapshot and not live.is_going else []
        outside = sum(not is_within(self.campaign, run.values) for run in waiting) if not live.tasks else 0
        text = f"Of the {counted(len(waiting), 'waiting run')}, {outside:,} would be outside the ranges."
        replan = "Plan them again", self._plan_again
        self.say("ranges", text if outside else "", "warning", replan)

    def _plan_again(self) -> None:
        planning = self.session.planning
        self.live.ask("Planning…", lambda runs: ask_for_runs(runs, planning, runs.snapshot().counts["waiting"], True))

    def _choose_folder(self) -> None:
        if home := ask_folder(self, "Choose where to put the runs' folder"):
            self.edit_solving(
                "Move the runs", folder=str(free_folder(self.session.study, home / self.live.folder.name))
            )


def may_end_runs(parent: QWidget, lives: Sequence[LiveCampaign]) -> bool:
    going = sum(live.view.snapshot.counts["running"] for live in lives if live.view)
    text = "What they have done so far is lost. Finished runs are kept."
    return not going or ask(parent, f"End {counted(going, 'run')} now?", text, "End them", "Go on") == "End them"


def _loop_summary(snapshot: Snapshot, loop: Loop) -> tuple[str, str]:
    headline = loop.ending if loop.is_over else f"{snapshot.ended:,} of up to {counted(loop.budget, 'run')} ended."
    first = "The first runs are spread over the ranges. Each later one is chosen from the results so far."
    return headline, loop.standing or first


def _summary(snapshot: Snapshot, tasks: list[str]) -> tuple[str, str]:
    counts, total, activity = snapshot.counts, len(snapshot.runs), snapshot.activity
    headline = f"{snapshot.ended:,} of {counted(total, 'run')} ended."
    if snapshot.ended == total:
        headline = f"{counted(counts['ok'], 'run')} finished."
    elif activity == "running":
        headline += "" if snapshot.seconds_left is None else f" About {duration(snapshot.seconds_left)} left."
    elif activity != "idle" or snapshot.ended:
        headline = f"{HALTS[activity]}: {headline}"
    else:
        headline = f"{counted(total, 'run')} to make."
    return headline, f"{states_text([snapshot])} {tasks[0] if tasks else 'Click a run to see its log.'}".strip()


def states_text(snapshots: Sequence[Snapshot]) -> str:
    """How many runs are going, wait or have failed, and what Slurm says of those that it has."""
    counts = {state: sum(each.counts[state] for each in snapshots) for state in COUNTED}
    states = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    return " ".join(filter(None, [states and f"{states}.", *dict.fromkeys(each.remark for each in snapshots)]))
