"""Step 3: which models to compare, and how."""

from functools import partial

from app.shell.jobs import Job
from app.shell.session import Session
from app.surrogate.models.model_list import EffortChoice, ModelList, ValidationSettings
from app.widgets.layout import Card, Folded, column, form, panel, row
from app.widgets.page import Page
from app.widgets.progress import duration
from app.widgets.text import Label
from core.numbers import counted
from core.study.modelling_steps import Outlook, outlook

EFFORTS = {
    "quick": "For a first look: little tuning.",
    "standard": "Right for most tables: the leading models are tuned in full.",
    "thorough": "Several times slower: more tuning for more models. Also searches for a readable formula.",
}
ABOUT_CURVES = "It mixes several ways of seeing the curves. The next step scores it on runs that it has not seen."
SIDE_WIDTH = 270


class ModelsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.models, self.effort, self.validation = (
            ModelList(session),
            EffortChoice(session),
            ValidationSettings(session),
        )
        self.effort_note = Label(role="muted")
        self.expert = Folded("Expert settings", self.validation)
        side = Card("How hard to try", form(("Effort", self.effort)), self.effort_note, self.expert)
        side.setFixedWidth(SIDE_WIDTH)
        self.content = panel(row(self.models, column(side, None)))
        self.body.addWidget(self.content, 1)
        self.body.addStretch()
        self._outlook_of = ""

    def refresh(self) -> None:
        modelling = self.session.modelling
        self.models.refresh()
        self.validation.refresh()
        self.effort.set_value(modelling.settings.effort)
        self.effort_note.setText(EFFORTS[modelling.settings.effort])
        stale = "The results so far come from other choices. The next step works them out afresh."
        self.messages.set("stale", stale if modelling.out_of_date else "", "info")
        self.content.setVisible(bool(modelling.targets) or not modelling.curve_targets)
        if modelling.curve_targets and not modelling.targets:
            self._outlook_of = ""
            self.session.jobs.drop("table.outlook")
            self.messages.clear("problem")
            self.set_headline("A curve has one model, so there is nothing to choose.", ABOUT_CURVES)
        elif modelling.basis != self._outlook_of:
            self._outlook_of = modelling.basis
            self.set_headline(f"{self._count} will be compared.", self.detail.text())
            work = partial(outlook, modelling, self.session.pool.size)
            job = Job(self._show_outlook, self._show_problem)
            self.session.jobs.start("table.outlook", lambda _: work(), job)

    @property
    def _count(self) -> str:
        return counted(len(self.session.modelling.settings.chosen_models), "model")

    def _show_outlook(self, found: Outlook) -> None:
        targets, settings = len(self.session.modelling.targets), self.session.modelling.settings
        each = f" for each of {targets} targets" if targets > 1 else ""
        repeated = f", repeated {found.repeats} times" if found.repeats > 1 else ""
        ranking = f"{found.ranking_rows:,} runs will rank them by {found.folds}-fold cross-validation{repeated}."
        if found.test_rows:
            test = f"{found.test_rows:,} more are kept aside to test the one you choose."
        else:
            test = "There are too few to spare a test set." if settings.test_share else "There will be no test set."
        self.set_headline(
            f"{self._count} will be compared{each}, in about {duration(found.seconds)}.", f"{ranking} {test}"
        )
        self.messages.clear("problem")

    def _show_problem(self, problem: str) -> None:
        self.set_headline("The models cannot be compared yet.")
        self.messages.set("problem", problem)
