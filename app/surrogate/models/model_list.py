"""The models to compare, and how hard to try."""

from collections.abc import Collection

from PySide6.QtWidgets import QWidget

from app.shell.session import Session
from app.widgets.controls import Choice, WholeNumber, button
from app.widgets.layout import column, form, row
from app.widgets.table import CellStyle, ViewColumn
from app.widgets.text import tooltip
from app.widgets.text_table import TextTable
from core.benchmark.settings import BenchmarkSettings
from core.models.catalogue import CATALOGUE, default_models

NAMES = tuple(CATALOGUE)
MOST_FOLDS, MOST_REPEATS, MOST_TEST_PERCENT, MOST_SEED = 20, 20, 50, 2**31 - 1


class ModelList(QWidget):
    """A tick box for each model in the catalogue. Call `refresh` when the study changes."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.table = TextTable()
        self.table.setAccessibleName("Models")
        self.table.edited.connect(self._tick)
        self.table.row_activated.connect(self._toggle)
        self.usual = button("The usual ones", lambda: self._choose(default_models(self._settings.effort)), "link")
        self.all = button("All", lambda: self._choose(NAMES), "link")
        self.none = button("None", lambda: self._choose(()), "link")
        self.setLayout(column(self.table, row("Tick:", self.usual, self.all, self.none, None)))

    @property
    def _settings(self) -> BenchmarkSettings:
        return self._session.modelling.settings

    def refresh(self) -> None:
        ticked = [name in self._settings.chosen_models for name in NAMES]
        columns = [
            ViewColumn("Model", ticked, text=NAMES.__getitem__, editable=True),
            ViewColumn("Family", [model.family for model in CATALOGUE.values()]),
            ViewColumn("When it suits", [model.suits for model in CATALOGUE.values()]),
        ]
        self.table.set_columns(columns, lambda row, _: None if ticked[row] else CellStyle("muted"))

    def _toggle(self, row: int) -> None:
        self._tick(row, 0, NAMES[row] not in self._settings.chosen_models)

    def _tick(self, row: int, _: int, ticked: bool) -> None:
        selected = self.table.selected_rows()
        names = {NAMES[each] for each in (selected if row in selected else [row])}
        before = set(self._settings.chosen_models)
        self._choose(before | names if ticked else before - names)

    def _choose(self, names: Collection[str]) -> None:
        models = tuple(name for name in NAMES if name in names)
        usual = models == default_models(self._settings.effort)
        self._session.edit_settings("Choose models", models=None if usual else models)


class EffortChoice(Choice):
    def __init__(self, session: Session) -> None:
        super().__init__(
            {"quick": "Quick", "standard": "Standard", "thorough": "Thorough"},
            lambda effort: session.edit_settings("Change the effort", effort=effort),
        )
        self.setAccessibleName("Effort")


class ValidationSettings(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, edit = session, session.edit_settings
        self.folds = WholeNumber(2, MOST_FOLDS, lambda value: edit("Change the folds", folds=value))
        self.repeats = WholeNumber(0, MOST_REPEATS, lambda value: edit("Change the repeats", repeats=value or None))
        self.repeats.setSpecialValueText("Automatic")
        self.test_share = WholeNumber(
            0, MOST_TEST_PERCENT, lambda value: edit("Change the test share", test_share=value / 100), " %"
        )
        self.seed = WholeNumber(0, MOST_SEED, lambda value: edit("Change the seed", seed=value))
        fields = (
            ("Folds", self.folds, "The runs are split into this many parts, and each is predicted from the others."),
            ("Repeats", self.repeats, "How often to split afresh. Repeating steadies the scores of a small table."),
            ("Test share", self.test_share, "Runs kept aside to test the chosen model. A small table spares none."),
            ("Seed", self.seed, "Fixes every random choice: the same seed gives the same numbers."),
        )
        for _, field, tip in fields:
            field.setToolTip(tooltip(tip))
        self.setLayout(form(*(field[:2] for field in fields)))

    def refresh(self) -> None:
        settings = self._session.modelling.settings
        self.folds.set_value(settings.folds)
        self.repeats.set_value(settings.repeats or 0)
        self.test_share.set_value(round(100 * settings.test_share))
        self.seed.set_value(settings.seed)
