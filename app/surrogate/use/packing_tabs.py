"""The two packing calculators."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout

from app.surrogate.use.size_table import SizeTable
from app.surrogate.use.tab import PROFILER_SETTINGS, PastingTab
from app.surrogate.use.wording import bed_facts, bed_sentence, fill_facts, fill_sentence
from app.widgets.controls import Choice
from app.widgets.layout import Card, column, form, row
from app.widgets.messages import Messages
from app.widgets.page import Page
from app.widgets.table import ViewColumn
from app.widgets.text import Label
from app.widgets.text_table import TextTable
from app.widgets.typed import NumberField, number_or_none
from core.errors import InputError
from core.granular.packing import Bed, Vessel
from core.models.surrogate import Surrogate
from core.prediction.filling import estimate_fill, packing_model
from core.prediction.point import settings_text

CHOICE_WIDTH, NARROWEST_SIZES = 144, 232
SHAPES = {"cylinder": "Upright cylinder", "drum": "Horizontal drum", "box": "Box", "volume": "Any, by volume"}
DIMENSIONS = {
    "cylinder": ("width", "level"),
    "drum": ("width", "length", "per_cent"),
    "box": ("width", "length", "level"),
    "volume": ("volume",),
}
FIELDS = {
    "width": "Width [mm]",
    "length": "Length [mm]",
    "level": "Fill level [mm]",
    "per_cent": "Fill [% of volume]",
    "volume": "Volume to fill [cm³]",
    "density": "Particle density [kg/m³]",
}
RUNS_FIELDS = {"runs_width": "Runs' diameter [mm]", "runs_level": "Runs' fill level [mm]"}


class Calculator(PastingTab):
    """Edits one field of `Use`: settings on the left, size classes in the middle and the result on the right."""

    def __init__(self, page: Page, part: str) -> None:
        super().__init__(page)
        self._part = part
        self.messages, self.results = Messages(), TextTable()
        self.results.setAccessibleName("Result")
        self.sizes = SizeTable(lambda classes: self.change(classes=classes), partial(self.messages.set, "typed"))

    def arrange(
        self, title: str, fields: QFormLayout, about_sizes: str, *size_options: Any, basis: Sequence[QFormLayout] = ()
    ) -> None:
        sizes = Card("Size classes", Label(about_sizes, "muted"), *size_options, self.sizes)
        sizes.setMinimumWidth(NARROWEST_SIZES)
        cards = row(Card(title, fields, None), sizes, Card("Result", self.results, *basis))
        for place, share in enumerate((0, 2, 3)):
            cards.setStretch(place, share)
        self.setLayout(column(self.messages, cards))

    def number_field(self, name: str, label: str, placeholder: str = "") -> NumberField:
        def take(text: str) -> None:
            try:
                self.change(**{name: number_or_none(text, f"'{label}'")})
            except InputError as error:
                self.refresh()
                self.messages.set("typed", str(error))

        return NumberField(label, placeholder, take)

    def paste(self) -> None:
        self.sizes.paste()

    def change(self, **fields: Any) -> None:
        self.edit("Change the calculator", **{self._part: replace(getattr(self.use, self._part), **fields)})

    def show_result(self, headline: str, detail: str, facts: list[tuple[str, str]]) -> None:
        self.messages.clear()
        self.page.set_headline(headline, detail)
        self.results.set_columns(
            [ViewColumn(header, [fact[place] for fact in facts]) for place, header in enumerate(("Quantity", "Value"))]
        )


class BedTab(Calculator):
    def __init__(self, page: Page) -> None:
        super().__init__(page, "bed")
        self.volume = self.number_field("volume", "Volume [cm³]")
        self.arrange(
            "Space that the bed fills",
            form(("Volume [cm³]", self.volume)),
            "Type or paste each size and how many spheres have it.",
        )

    @property
    def relies_on(self) -> list[Surrogate]:
        return []

    def refresh(self) -> None:
        bed: Bed = self.use.bed
        self.volume.set_value(bed.volume)
        self.sizes.show_classes(bed.classes, "Particles")
        try:
            self.show_result(
                bed_sentence(bed), "The spheres' volume, over the volume that they occupy.", bed_facts(bed)
            )
        except InputError as error:
            self.show_result("What is the packing fraction of a counted bed?", str(error), [])


class VesselTab(Calculator):
    def __init__(self, page: Page) -> None:
        super().__init__(page, "vessel")
        self.target = Choice(on_change=lambda header: self.edit("Choose the packing model", packing_target=header))
        self.shape = Choice(SHAPES, lambda shape: self.change(shape=shape))
        self.shares = Choice(
            {"mass": "Shares by mass", "number": "Shares by number"}, lambda by: self.change(shares=by)
        )
        self.shares.setAccessibleName("Kind of shares")
        self.measured = Choice(
            {False: "Away from walls", True: "In a cylinder"}, lambda walled: self.change(runs_walled=walled)
        )
        self.measured.setToolTip(
            "A packing fraction that was measured over a whole beaker already includes that beaker's walls. "
            "Give its size, and they are not counted twice."
        )
        self.fields = {
            name: self.number_field(name, label, "for the mass" * (name == "density"))
            for name, label in (FIELDS | RUNS_FIELDS).items()
        }
        for choice in (self.target, self.shape, self.measured):
            choice.setFixedWidth(CHOICE_WIDTH)
        self._form = form(("Shape", self.shape), *((label, self.fields[name]) for name, label in FIELDS.items()))
        self._model_form = form(
            ("Packing model", self.target),
            ("Runs measured", self.measured),
            *((label, self.fields[name]) for name, label in RUNS_FIELDS.items()),
        )
        about = "Not needed if the size is an input."
        self.arrange("Vessel", self._form, about, row(self.shares, None), basis=[self._model_form])

    @property
    def _model(self) -> Surrogate | None:
        return packing_model(self.surrogates, self.use.packing_target)

    @property
    def relies_on(self) -> list[Surrogate]:
        return [self._model] if self._model else []

    def refresh(self) -> None:
        vessel, model = self.use.vessel, self._model
        targets = {each.target.header: each.target.label for each in self.surrogates}
        self.target.set_options(targets if model else {"": "Choose a target…"} | targets)
        self.target.set_value(model.target.header if model else "")
        self._show_vessel(vessel)
        question = "How many particles, and what mass, fill a vessel?"
        if model is None:
            self.show_result(
                question, "This needs a model of packing fraction or porosity. If a target is one, choose it.", []
            )
            return
        try:
            estimate = estimate_fill(model, self.point, vessel)
        except InputError as error:
            self.show_result(question, str(error), [])
            return
        at = f"At {settings_text(model.inputs, self.point, PROFILER_SETTINGS)}."
        self.show_result(fill_sentence(estimate), at, fill_facts(estimate))
        self.messages.set("warnings", " ".join(estimate.warnings), "warning")
        self.messages.set("notes", " ".join(estimate.notes), "info")

    def _show_vessel(self, vessel: Vessel) -> None:
        self.shape.set_value(vessel.shape)
        self.shares.set_value(vessel.shares)
        self.sizes.show_classes(vessel.classes, "Share")
        self.measured.set_value(vessel.runs_walled)
        shown = (*DIMENSIONS[vessel.shape], "density", *(RUNS_FIELDS if vessel.runs_walled else ()))
        for name, field in self.fields.items():
            field.set_value(getattr(vessel, name))
            (self._model_form if name in RUNS_FIELDS else self._form).setRowVisible(field, name in shown)
        width = FIELDS["width"] if vessel.shape == "box" else "Diameter [mm]"
        self._form.labelForField(self.fields["width"]).setProperty("text", width)
        self.fields["width"].setAccessibleName(width)
