"""What the solver is given: the deck's parameters, and the command."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from PySide6.QtWidgets import QLineEdit

from app.campaign.page import PLACES, CampaignPage
from app.campaign.slurm_fields import SlurmFields
from app.shell.session import Session
from app.widgets.controls import Choice, button, check_box
from app.widgets.dialogs import ask_folder, ask_open
from app.widgets.layout import Card, Folded, form, row
from app.widgets.table import CellStyle, DataTable, ViewColumn
from app.widgets.text import ElidedLabel, tooltip
from app.widgets.typed import NumberField, number_or_none
from core.calibration.wording import as_typed
from core.campaigns.campaign import Campaign, Parameter
from core.campaigns.decks.survey import DeckParameter
from core.campaigns.drafting import Use, offered_parameters, typed_values, use_of, used_as, with_parameter
from core.errors import InputError
from core.numbers import counted

NAME, USE, LOW, HIGH, LOG, WHOLE, VALUE, UNIT, NOTE = range(9)
COMMAND_TIP = "Any program. ${name} is filled in here too. For MPI, begin with: mpiexec -n 4"
NO_SOLVER = "No solver for this deck was found on this computer. Choose its program, or type the command."


class ParametersPage(CampaignPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._offered: dict[str, DeckParameter] = {}
        self._surveyed: tuple[object, ...] = ()
        self._drawn: tuple[object, ...] = ()
        self._first: list[str] = []
        """Those that vary come first, but no row moves while the user types."""
        self._units: dict[str, str] = {}
        """Typed for parameters that are still left to the deck."""
        self.rows: list[Parameter] = []
        self.table = DataTable(select_cells=True)
        self.table.setAccessibleName("Parameters")
        self.table.edited.connect(self._edit_cell)
        self.command = QLineEdit(placeholderText="lmp -in in.deck")
        self.command.setToolTip(tooltip(COMMAND_TIP))
        self.command.editingFinished.connect(self._set_command)
        self.program_button = button("Choose the program…", self._choose_program)
        self.limit = NumberField("Time limit", "none", self._set_limit, "A run that takes longer is ended, and fails")
        self.lost = check_box("Particles may leave the box", self._allow_lost, "Otherwise lost atoms fail the run")
        self.files = QLineEdit()
        self.files.setToolTip(tooltip("With semicolons between. Files that the deck reads are found without this."))
        self.files.editingFinished.connect(self._set_files)
        self.constraints = QLineEdit(placeholderText="such as rolling <= sliding")
        self.constraints.setToolTip(tooltip("Formulae that every planned run keeps, with semicolons between"))
        self.constraints.editingFinished.connect(self._set_constraints)
        self.home = ElidedLabel(role="muted")
        self.home_button = button("Change…", self._choose_home, "link")
        more = form(
            ("Time limit", row(self.limit, "minutes a run", self.lost, None)),
            ("Constraints", self.constraints),
            ("Files", self.files),
            ("From", row(self.home, self.home_button, None)),
        )
        self.more = Folded("Time limit, constraints and files", more)
        self.where, self.slurm = Choice(PLACES, self.run_on), SlurmFields(self.edit_slurm)
        self.where.setAccessibleName("Where to run")
        command = row("Command", self.command, self.program_button, "on", self.where)
        self.solver = Card("", command, self.slurm, self.more)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.solver)

    def come_into_view(self) -> None:
        self._surveyed = ()
        self._first = [p.name for p in (*self.campaign.factors, *self.campaign.parameters)]

    def show_campaign(self) -> None:
        campaign, going = self.campaign, self.live.is_going
        if (source := (campaign.folder, campaign.files, campaign.command)) != self._surveyed:
            self._surveyed = source
            self.run("campaign.survey", lambda _: offered_parameters(campaign), self._take_offered, "Reading the deck…")
        self.where.set_value(self.solving.on)
        self.slurm.setVisible(self.solving.on == "slurm")
        if (state := (campaign, self._offered, going, self.session.planning.design)) == self._drawn:
            return
        self._drawn = state
        deck, varied = campaign.files[0] if campaign.files else "the command", len(campaign.factors)
        self.set_headline(
            f"{counted(varied, 'parameter')} of {deck} will be varied."
            if varied
            else f"Choose what to vary in {deck}.",
            "Type a low and a high to vary a parameter. The others keep their values.",
        )
        self.say("going", "Runs are going. Pause or cancel them to change anything here." * going, "info")
        self.say("solver", "" if campaign.command else NO_SOLVER, "warning")
        self.solver.setEnabled(not going)
        constraints = self.session.planning.design.constraints
        texts = {self.command: (campaign.command,), self.files: campaign.files, self.constraints: constraints}
        for field, parts in texts.items():
            if not field.isModified():
                field.setText("; ".join(parts))
                field.setCursorPosition(0)
        self.limit.set_value(campaign.timeout and campaign.timeout / 60)
        self.slurm.show_options(campaign.slurm)
        self.lost.setChecked(campaign.allow_lost_atoms)
        self.home.setText(campaign.folder)
        self._show_parameters(campaign, editable=not going)

    def _take_offered(self, offered: list[DeckParameter]) -> None:
        self._offered = {each.name: each for each in offered}
        names = {parameter.name for parameter in self.campaign.parameters}
        needed = [
            Parameter(name=o.name, value=o.value) for o in offered if o.required and not o.file and o.name not in names
        ]
        if needed:
            self.edit_campaign("Add the command's parameters", parameters=(*self.campaign.parameters, *needed))
        self.refresh()

    def _show_parameters(self, campaign: Campaign, editable: bool) -> None:
        own = {
            name: Parameter(name=name, value=each.value, unit=self._units.get(name, ""))
            for name, each in self._offered.items()
        }
        own |= {p.name: p for p in campaign.parameters}
        rows = self.rows = [own[name] for name in dict.fromkeys([*self._first, *own]) if name in own]
        ranged = [use_of(p) == "Range" for p in rows]

        def ticks(header: str, values: list[bool], tip: str) -> ViewColumn:
            shown = [value if is_range else None for value, is_range in zip(values, ranged, strict=True)]
            return ViewColumn(header, shown, editable=editable, tip=tip)

        def ends(header: str, values: list[float | None]) -> ViewColumn:
            return ViewColumn(header, ["" if v is None else as_typed(v) for v in values], editable=editable)

        notes = [self._offered[p.name].comment if p.name in self._offered else "" for p in rows]
        columns = [
            ViewColumn("Parameter", [p.name for p in rows]),
            ViewColumn("Use", [use_of(p) for p in rows], choices=get_args(Use) if editable else ()),
            ends("Low", [p.low for p in rows]),
            ends("High", [p.high for p in rows]),
            ticks("Log scale", [p.log for p in rows], "Spread the runs evenly over the decades"),
            ticks("Whole", [p.whole for p in rows], "Whole numbers only"),
            ViewColumn(
                "Value",
                list(map(_value_text, rows)),
                editable=editable,
                tip="One, or a list such as 1; 2; 5. Empty leaves it to the deck",
            ),
            ViewColumn("Unit", [p.unit for p in rows], editable=editable),
            ViewColumn("The deck says", notes),
        ]

        def style(line: int, column: int) -> CellStyle | None:
            if column == NOTE:
                return CellStyle(colour="muted")
            return CellStyle(bold=True) if column == NAME and rows[line] in campaign.factors else None

        self.table.set_columns(columns, style)

    def _edit_cell(self, line: int, column: int, typed: Any) -> None:
        old = self.rows[line]
        offered = self._offered.get(old.name)
        try:
            new = _edited(old, column, typed, offered)
        except InputError as error:
            self.say("typed", str(error))
            return
        self.say("typed", "")
        self._units[new.name], self._drawn = new.unit, ()
        self.edit_solving(f"Change {old.name}", campaign=with_parameter(self.campaign, new, offered))
        self.refresh()

    def _set_command(self) -> None:
        self.command.setModified(False)
        self.edit_campaign("Change the command", command=self.command.text().strip())

    def _choose_program(self) -> None:
        if path := ask_open(self, "Choose the solver's program", "All files (*)"):
            reads_decks = path.name.lower().startswith(("lmp", "lammps", "liggghts"))
            words = [str(path), *["-in"] * reads_decks, *self.campaign.files[:1]]
            self.edit_campaign("Change the command", command=shlex.join(words))

    def _set_limit(self, text: str) -> None:
        try:
            minutes = number_or_none(text, "the time limit")
        except InputError as error:
            self.say("typed", str(error))
            return
        self.say("typed", "")
        self.edit_campaign("Change the time limit", timeout=minutes and 60 * minutes)

    def _allow_lost(self, allowed: bool) -> None:
        self.edit_campaign("Change what fails a run", allow_lost_atoms=allowed)

    def _set_files(self) -> None:
        if self.files.isModified():
            self.files.setModified(False)
            names = (name.strip() for name in self.files.text().split(";"))
            self.edit_campaign("Change the files", files=tuple(filter(None, names)))

    def _set_constraints(self) -> None:
        if self.constraints.isModified():
            self.constraints.setModified(False)
            texts = tuple(filter(None, map(str.strip, self.constraints.text().split(";"))))
            self.session.edit_planning(
                "Change constraints", design=replace(self.session.planning.design, constraints=texts)
            )

    def _choose_home(self) -> None:
        if folder := ask_folder(self, "Choose the folder that holds the deck"):
            self.edit_campaign("Change the deck's folder", folder=str(Path(folder).resolve()))


def _value_text(parameter: Parameter) -> str:
    if parameter.replicates is not None:
        return f"{counted(parameter.replicates, 'run')} a setting"
    return "; ".join(as_typed(value) for value in (parameter.value, *parameter.values) if value is not None)


def _edited(old: Parameter, column: int, typed: Any, offered: DeckParameter | None) -> Parameter:
    if column == USE:
        return used_as(old, typed, offered)
    if column == UNIT:
        return replace(old, unit=typed.strip())
    if column in (LOG, WHOLE):
        return replace(old, log=typed is True) if column == LOG else replace(old, whole=typed is True)
    if column in (LOW, HIGH):
        ranged = old if use_of(old) == "Range" else used_as(old, "Range", offered)
        end = number_or_none(typed, old.name)
        return replace(ranged, low=end) if column == LOW else replace(ranged, high=end)
    if use_of(old) == "Seed":
        runs = number_or_none(typed.split(" run")[0], "the runs of each setting") or 1.0
        if runs % 1:
            raise InputError("The runs of each setting must be a whole number.")
        return replace(old, replicates=int(runs))
    values, bare = typed_values(typed), Parameter(name=old.name, unit=old.unit)
    return replace(bare, values=values) if len(values) > 1 else replace(bare, value=values[0] if values else None)
