"""Which factors matter, by range analysis, ANOVA and interaction plots."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from app.plots.view import ChartView
from app.screening.effects.charts import contribution_chart, interaction_chart, main_effect_grid, shown_pair
from app.screening.effects.regression_tab import RegressionTab
from app.shell.session import Session
from app.surrogate.table_page import TablePage
from app.widgets.controls import Choice
from app.widgets.layout import Item, Tabs, column, padded, panel, row
from app.widgets.table import ViewColumn
from app.widgets.tabulated import ResultTable
from app.widgets.text import Label
from app.widgets.theme import THEME
from core.experiments.analysis import review
from core.experiments.analysis.effects import Effects, analyse_effects, interaction
from core.experiments.analysis.means import Interaction
from core.experiments.analysis.tabulation import anova_table, level_table, pair_table, range_table

JOB, PAIR_JOB = "effects.analysis", "effects.pair"
INTERACTIONS = 3
RANGES_WIDTH = 420
POOL_TIP = "Count this factor as error. With no run to spare, pooling the weakest lets the others be tested."


class EffectsPage(TablePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.effects: Effects | None = None
        self._asked: tuple[str, str, tuple[str, ...]] | None = None
        self.target = Choice((), lambda target: session.store_shown(response=target))
        self.first, self.second = (Choice((), partial(self._choose_factor, side)) for side in (0, 1))
        for name, choice in (
            ("Target", self.target),
            ("Factor across", self.first),
            ("Factor as lines", self.second),
        ):
            choice.setAccessibleName(name)
        self.ranges, self.levels, self.anova, self.pairs = (ResultTable() for _ in range(4))
        self.main_effects, self.contributions, self.pair_chart = (ChartView() for _ in range(3))
        self.pair_note = Label(role="muted")
        self.anova.table.edited.connect(self._pool)
        self.pairs.table.rows_selected.connect(self._choose_pair)
        self.ranges.setMinimumWidth(RANGES_WIDTH)
        self.tabs = Tabs()
        pair_choice = row("Across", self.first, "Lines", self.second, None)
        self.tabs.addTab(_halves(self.ranges, 2, self.main_effects, 3), "Main effects")
        self.tabs.addTab(_halves(self.levels, 1, None, 0), "Levels (K, k)")
        self.tabs.addTab(_halves(self.anova, 2, self.contributions, 1), "Analysis of variance")
        self.tabs.addTab(
            _halves(self.pairs, 1, column(pair_choice, self.pair_note, self.pair_chart), 1), "Interactions"
        )
        self.regression = RegressionTab(self, self._show_headline)
        self.tabs.addTab(self.regression, "Regression")
        self.tabs.currentChanged.connect(lambda _: self._follow_tab())
        self._target_row = panel(row("Target", self.target, None))
        self.body.addWidget(self._target_row)
        self.body.addWidget(self.tabs, 1)
        self.tabs.hide()
        self._make_room()
        THEME.changed.connect(self._make_room)

    def refresh(self) -> None:
        trials, settings = self.session.modelling, self.session.screening.effects
        self.target.set_options(trials.targets)
        if (shown := self.session.study.report.shown.response) in trials.targets:
            self.target.set_value(shown)
        self._target_row.setVisible(len(trials.targets) > 1)
        table, target = trials.table, self.target.value()
        if not self.has_table() or table is None:
            self._asked = None
            self.session.jobs.drop(JOB)
            self._show_nothing(self.headline.text())
        elif (request := (trials.basis, target, settings.pooled)) != self._asked:
            # Pooling changes no means, and disabling the table would take the keyboard's focus from it.
            self.tabs.setEnabled(self._asked is not None and self._asked[:2] == request[:2])
            self._asked = request
            self.session.jobs.drop(PAIR_JOB)
            self.regression.follow(None)
            self.run(
                JOB,
                lambda _: analyse_effects(table, trials.choices, target, settings),
                self._show_effects,
                "Working out the effects…",
                cancelled=lambda _: self._stopped(),
                failed=lambda _: self._show_nothing(f"The effects on {target} cannot be worked out."),
            )
        elif not self.session.jobs.running(JOB):
            self._follow_tab()

    def _follow_tab(self) -> None:
        self.regression.follow(self.effects if self.tabs.currentWidget() is self.regression else None)
        self._show_headline()

    def _show_headline(self) -> None:
        if not (effects := self.effects):
            return
        in_regression, regression = self.tabs.currentWidget() is self.regression, self.regression.regression
        if in_regression and regression:
            self.set_headline(review.finding(regression), " ".join([*effects.runs.notes, *self.regression.cautions]))
        else:
            self.set_headline(effects.summary, " ".join(effects.notes))
        weaker_half = effects.factors[(len(effects.factors) + 1) // 2 :]
        weaker = {effect.variable.header for effect in weaker_half if not effect.factor.mixture}
        saturated = not effects.anova.error.freedom and weaker and not in_regression
        advice = "To get a rough test of the stronger factors, count the weaker as error. Repeating the runs is surer."
        pool = ("Pool the weaker half", lambda: self._set_pooled(weaker))
        self.messages.set("spare", advice if saturated else "", "info", pool)

    def _make_room(self) -> None:
        """The chart repeats a column of the table, which needs all of a small window."""
        self.contributions.setHidden(THEME.compact)

    def _stopped(self) -> None:
        self._show_nothing("The analysis was stopped.")
        self.messages.set(JOB, "No effects were worked out.", "info", ("Start again", self._start_again))

    def _start_again(self) -> None:
        self._asked = None
        self.refresh()

    def _show_nothing(self, headline: str) -> None:
        self.effects = None
        self.tabs.hide()
        self.regression.follow(None)
        self.messages.clear("spare")
        self.set_headline(headline)

    def _show_effects(self, effects: Effects) -> None:
        self.effects = effects
        if not self.session.screening.effects_seen:
            self.session.store_screening(effects_seen=True)
        self.ranges.show_result(range_table(effects))
        self.levels.show_result(level_table(effects))
        pooled = [None if effect.factor.mixture else effect.test is None for effect in effects.factors]
        anova = anova_table(effects)
        ticks = [*pooled, *[None] * (len(anova.rows) - len(pooled))]
        self.anova.show_result(anova, [ViewColumn("Pool", ticks, tip=POOL_TIP, editable=True)])
        pairs = pair_table(effects)
        self.pairs.show_result(replace(pairs, headers=pairs.headers[: pairs.headers.index("F")]))
        self.pairs.setVisible(bool(effects.anova.pairs))
        self.main_effects.show_chart(main_effect_grid(effects))
        self.contributions.show_chart(contribution_chart(effects))
        self.tabs.setTabVisible(INTERACTIONS, len(effects.factors) > 1)
        for choice in (self.first, self.second):
            choice.set_options({position: factor.variable.name for position, factor in enumerate(effects.factors)})
        self.tabs.setEnabled(True)
        self.tabs.show()
        self._follow_tab()
        if len(effects.factors) > 1:
            self._plot_pair(*shown_pair(effects, self.session.study.report.shown.pair))

    def _pool(self, line: int, _: int, pooled: object) -> None:
        if self.effects and line < len(self.effects.factors) and isinstance(pooled, bool):
            self._set_pooled(set(self.session.screening.effects.pooled) ^ {self.effects.factors[line].variable.header})

    def _set_pooled(self, headers: set[str]) -> None:
        settings = replace(self.session.screening.effects, pooled=tuple(sorted(headers)))
        self.session.edit_screening("Pool factors", effects=settings)

    def _choose_pair(self, lines: list[int]) -> None:
        if self.effects and lines:
            self._keep_pair(*self.effects.tested_pairs[lines[0]])

    def _choose_factor(self, side: int, position: int) -> None:
        pair = [self.first.value(), self.second.value()]
        if pair[0] == pair[1]:
            pair[1 - side] = 1 if position == 0 else 0
        self._keep_pair(*pair)

    def _keep_pair(self, first: int, second: int) -> None:
        assert self.effects is not None
        self.session.store_shown(pair=tuple(self.effects.factors[place].variable.header for place in (first, second)))
        self._plot_pair(first, second)

    def _plot_pair(self, first: int, second: int) -> None:
        effects = self.effects
        assert effects is not None
        self.first.set_value(first)
        self.second.set_value(second)
        self.pair_chart.show_chart(None)

        def show(pair: Interaction) -> None:
            self.pair_note.setText(pair.note)
            if pair.means is not None:
                self.pair_chart.show_chart(interaction_chart(effects, first, second, pair.means))

        self.run(PAIR_JOB, lambda _: interaction(effects, first, second), show, "Working out the interaction…")


def _halves(left: Item, left_share: int, right: Item, right_share: int) -> QWidget:
    layout = row(left, right)
    layout.setStretch(0, left_share)
    layout.setStretch(1, right_share)
    return padded(layout)
