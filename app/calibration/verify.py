"""Runs at the calibrated set against the lab, and the deck with the values filled in."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QGuiApplication

from app.calibration.charts import verification_grid
from app.calibration.page import CalibrationPage
from app.calibration.typed import level_text, typed_values
from app.campaign.campaigns import Campaigns
from app.campaign.page import is_approved, show_folder
from app.campaign.runs_page import may_end_runs
from app.plots.view import ChartView
from app.shell.session import Session
from app.widgets.controls import WholeNumber, button, finish_typing
from app.widgets.dialogs import ask, ask_open
from app.widgets.layout import column, flow, panel, row
from app.widgets.table import ViewColumn
from app.widgets.tabulated import ResultTable
from app.widgets.text import Label
from app.widgets.theme import THEME
from core.calibration.question import Measurement
from core.calibration.tabulation import earlier_sets_table, set_text, verification_table
from core.calibration.verification import Check, Settings, Verification, calibrated_set, key_of
from core.campaigns.decks.filling import FilledDeck
from core.errors import InputError
from core.numbers import counted
from core.study.calibrated_runs import MOST_SEEDS, USUAL_SEEDS, VerificationRuns, filled_deck, verification_runs
from core.study.calibration_work import CalibrationWork
from core.tables.table import Source
from core.wording import quoted

COMPARING, DECK = "calibration.verify", "calibration.deck"
MOST_TOLD = 6
TYPED_TIP = "The results of runs that you made at this set, with semicolons between them"


class VerifyPage(CalibrationPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._compared: tuple[object, ...] = ()
        self.verifications: list[Verification] = []
        self.run_button = button("Run the calibrated set", self._run, "primary")
        self.seeds = WholeNumber(1, MOST_SEEDS, bool)
        self.seeds.setAccessibleName("Seeds")
        self.seeds.set_value(USUAL_SEEDS)
        self.cancel_button = button("Cancel", self._cancel, tip="End the runs that have begun")
        choose = partial(self.choose_curves, "Open the curves of your runs: a file for each", self.take_curves)
        self.load_button = button("Load your runs' curves…", choose)
        self.copy_button = button("Copy as deck", self._copy, tip="Your own deck, with the calibrated values filled in")
        self.progress_text = Label(wrap=False)
        self._idle = panel(row(self.run_button, "with", self.seeds, "seeds"))
        self._going = panel(row(self.progress_text, self.cancel_button))
        self.results, self.earlier, self.chart = ResultTable(), ResultTable(), ChartView()
        self.results.table.edited.connect(lambda line, _, text: self._type(line, text))
        self._earlier = panel(column(Label("Runs at earlier sets", "heading"), self.earlier))
        buttons = flow(self._idle, self._going, self.load_button, None, self.copy_button)
        content = column(buttons, self.results, self._earlier, self.chart, None)
        content.setStretch(3, 100)
        self.content = panel(content)
        self.body.addWidget(self.content, 100)
        self.body.addStretch(1)
        Campaigns.of(session).changed.connect(self._follow_study)

    def refresh(self) -> None:
        calibrating = self.calibrating
        waiting, answer = self.keep_answer_current(not any(live.is_steering for live in self.lives)), calibrating.answer
        self.content.setVisible(answer is not None)
        self.say("conflict", answer.conflict if answer else "", "warning")
        if answer is None:
            self._compared = ()
            self.session.jobs.drop(COMPARING)
            self.set_headline("Calibrating…" if waiting else calibrating.missing or "There is no calibrated set yet.")
            return
        self._show_runs()
        self.load_button.setVisible(any(match.along for match in answer.matches))
        if (state := (answer, calibrating.work.checks)) != self._compared:
            if state[:1] != self._compared[:1]:
                self.set_headline("Comparing…", _set_told(calibrated_set(answer)))
            self._compared = state
            self.run(COMPARING, calibrating.verifications, self._show_verifications, "Comparing…")

    def take_curves(self, sources: Sequence[Source]) -> None:
        def keep(loaded: list[Measurement]) -> None:
            wanted = set(map(key_of, self.calibrating.measurements))
            self.change(
                "Load runs", partial(self._with_runs, [each for each in loaded if key_of(each) in wanted], True)
            )

        lines = self.calibrating.measurements
        self.read_curves(sources, lines, next((lines[at] for at in self.results.table.selected_rows()), None), keep)

    def paste(self) -> None:
        lines = [at for at in self.results.table.selected_rows() if not self.calibrating.measurements[at].curves]
        if lines:
            self._type(lines[0], QGuiApplication.clipboard().text())
        else:
            self.take_curves(self.pasted())

    def _show_runs(self) -> None:
        verifying = Campaigns.of(self.session).verifying
        lives = list(verifying)
        going = any(live.is_going or live.tasks for live in lives)
        snapshots = [live.view.snapshot for live in lives if live.view]
        self._idle.setVisible(bool(self.lives) and not going)
        self._going.setVisible(going)
        ended, asked = sum(each.ended for each in snapshots), sum(len(each.runs) for each in snapshots)
        self.progress_text.setText(f"{ended:,} of {counted(asked, 'run')} ended." if asked else "Starting…")
        failed = [run for each in snapshots for run in each.runs if run.failure]
        problems = [*(live.problem for live in lives), *(each.problem for each in snapshots)]
        problems += [f"Run {run.number} failed: {run.failure}" for run in failed]
        folder = [("Open its folder", partial(show_folder, run.folder)) for run in failed[:1]]
        self.say("runs", next(filter(None, problems), ""), "error", *folder)
        self.say("seeds", " ".join(plan.remark for plan in verifying.values()).strip(), "info")

    def _show_verifications(self, verifications: list[Verification]) -> None:
        self.verifications, (latest, *earlier) = verifications, verifications
        how = "Run it with several seeds, or type" if self.lives else "Simulate it with several seeds, and type or load"
        self.set_headline(
            latest.headline, _set_told(latest.parameters) + f" {how} the results." * (not latest.has_runs)
        )
        self.say("scatter", " ".join(latest.remarks), "warning")
        typed = [self._typed(each, latest.parameters) for each in self.calibrating.measurements]
        texts = [counted(len(m.curves), "curve") if m.curves else "; ".join(map(level_text, m.values)) for m in typed]
        own = ViewColumn("Your own runs", texts, tip=TYPED_TIP, editable=True)
        self.results.show_result(verification_table(latest), [own])
        self.results.table.fit_height(4 if THEME.compact else 6)
        self._earlier.setVisible(bool(earlier))
        self.earlier.show_result(earlier_sets_table(earlier))
        self.earlier.table.fit_height(4)
        self.chart.show_chart(grid := verification_grid(latest))
        self.chart.setVisible(grid is not None)

    def _typed(self, measurement: Measurement, parameters: Settings) -> Measurement:
        blank = replace(measurement, values=(), curves=(), error=None, point_errors=None)
        key = Check(parameters=parameters, results=blank).key
        return next((check.results for check in self.calibrating.work.checks if check.key == key), blank)

    def _with_runs(self, results: list[Measurement], adding: bool = False) -> CalibrationWork:
        """Curves come a file at a time, so they are added to those that are there. One that comes again is not."""
        if not (answer := self.calibrating.answer) or not results:
            raise InputError("None of those runs is of a measurement that is matched.")
        parameters, checks = calibrated_set(answer), []
        for new in results:
            curves = (*self._typed(new, parameters).curves, *new.curves) if adding else ()
            distinct = tuple({each.y.tobytes(): each for each in curves}.values())
            checks.append(
                Check(parameters=parameters, results=replace(new, curves=distinct, error=None, point_errors=None))
            )
        return self.calibrating.work.with_checks(checks)

    def _type(self, line: int, text: str) -> None:
        def typed() -> CalibrationWork:
            measurement = self.calibrating.measurements[line]
            if measurement.curves and text.strip():
                raise InputError(f"'{measurement.response}' is a curve. Load your runs' files, or paste one's cells.")
            values, error = typed_values(text, f"'{measurement.response}'")
            if error:
                raise InputError(
                    "Type each run's own result, with semicolons between them. Their scatter is worked out."
                )
            return self._with_runs([replace(measurement, values=values)])

        self.change("Type verification runs", typed)

    def _run(self) -> None:
        def start(plans: list[VerificationRuns]) -> None:
            if all(is_approved(self, plan.solving.campaign) for plan in plans):
                Campaigns.of(self.session).verify(plans)

        finish_typing()
        calibrating, seeds = self.calibrating, self.seeds.value()
        self.run(DECK, lambda _: verification_runs(calibrating, seeds), start, "Reading the deck…")

    def _cancel(self) -> None:
        if may_end_runs(self, lives := list(Campaigns.of(self.session).verifying)):
            for live in lives:
                live.cancel()

    def _copy(self) -> None:
        tests = self.calibrating.runnable or self.calibrating.measured_tests
        test = tests[0] if len(tests) == 1 else ask(self, "Whose deck?", "", *tests, "Cancel")
        if test not in tests:
            return
        if not (self.calibrating.runnable or (self.calibrating.work.deck and len(tests) == 1)):
            if not (path := ask_open(self, f"Choose the deck of {test}", "All files (*)")):
                return
            self.session.store(calibration=replace(self.calibrating.work, deck=str(path)))
        calibrating = self.calibrating
        self.run(DECK, lambda _: filled_deck(calibrating, test), self._put_on_clipboard, failed=self._forget_deck)

    def _forget_deck(self, _: str) -> None:
        self.session.store(calibration=replace(self.calibrating.work, deck=""))

    def _put_on_clipboard(self, deck: FilledDeck) -> None:
        texts = deck.texts or {"the command": deck.command}
        name = (
            next(iter(texts))
            if len(texts) == 1
            else ask(self, "Several files hold values. Copy which?", "", *texts, "Cancel")
        )
        if name in texts:
            QGuiApplication.clipboard().setText(texts[name].encode(errors="surrogateescape").decode(errors="replace"))
            self.session.notified.emit(f"Copied {name}, with the calibrated values")
            rest = [f"The command has values too: {deck.command}"] * bool(deck.command and deck.texts)
            rest += [f"The deck has no place for {quoted(deck.unused)}."] * bool(deck.unused)
            self.messages.set(DECK, " ".join(rest), "warning")


def _set_told(parameters: Settings) -> str:
    if len(parameters) > MOST_TOLD:
        return f"The set is the {len(parameters)} values of the step before."
    return f"{set_text(parameters)}."
