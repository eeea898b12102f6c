"""The chapter on using a table's models."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from app.report import watch
from app.report.blocks import Block, Facts, Figure, Heading, KeyFigures, Paragraph, Table
from app.report.curves import overview as curve_overview
from app.surrogate.use.charts import profile_grid
from app.surrogate.use.map_chart import surface_chart
from app.surrogate.use.wording import bed_facts, bed_sentence, fill_facts, fill_sentence
from core.errors import InputError
from core.granular.packing import Bed, Vessel
from core.models.surrogate import Surrogate
from core.numbers import significant
from core.prediction.columns import OUTSIDE, inputs_of, useful_digits
from core.prediction.filling import FillEstimate, estimate_fill, packing_model
from core.prediction.point import (
    Point,
    data_range,
    point_of,
    predict_settings,
    setting_text,
    settings_of,
    settings_text,
    why_outside,
)
from core.prediction.profile import Profile, how_inputs_move, profile
from core.prediction.surface import held_text, map_inputs, map_model, surface
from core.study.modelling import Modelling
from core.study.study import Study
from core.tables.cells import number_text

INPUTS_IN_OVERVIEW, MOST_INPUTS = 3, 8


def summary(study: Study) -> list[Block]:
    return [*watch.summary(study), *_filling_summary(study.modelling)]


def _filling_summary(modelling: Modelling) -> list[Block]:
    if not (estimate := _estimate(modelling)):
        return []
    warnings = [*modelling.doubts_about([estimate.model]), *estimate.warnings]
    point = point_of(modelling.surrogates, modelling.use.point)
    at = settings_text(estimate.model.inputs, point, _settings_name(modelling))
    return [
        Heading("Filling the vessel"),
        Paragraph(fill_sentence(estimate), "lead"),
        Paragraph(f"For {_vessel_text(modelling.use.vessel)}, at {at}."),
        *(Paragraph(text, "warning") for text in warnings),
    ]


def overview(study: Study) -> list[Block]:
    """For the first page: the curves of the inputs that matter most."""
    modelling = study.modelling
    if not (sound := [each for each in modelling.surrogates if not modelling.doubts_about([each])]):
        return curve_overview(modelling)
    point = point_of(modelling.surrogates, modelling.use.point)
    curves = replace(profile_grid(profile(sound, point).strongest(INPUTS_IN_OVERVIEW)), cell_height=190)
    if len(point) == 1:
        return [Heading("How the input acts"), Figure(curves)]
    held = settings_text(inputs_of(sound), point, _settings_name(modelling))
    return [Heading("How the main inputs act"), Figure(curves, f"Each curve moves one input away from {held}.")]


def chapter(study: Study) -> list[Block]:
    modelling = study.modelling
    if not (surrogates := modelling.surrogates):
        return []
    point = point_of(surrogates, modelling.use.point)
    return [
        *watch.chapter(study),
        Heading("Using the model" if len(surrogates) == 1 else "Using the models", 1),
        *(Paragraph(text, "warning") for text in modelling.doubts_about(surrogates)),
        *_profile_section(surrogates, point, _settings_name(modelling)),
        *_map_section(modelling, point),
        *_typed_section(modelling, point),
        *_vessel_section(modelling),
        *_bed_section(modelling.use.bed),
    ]


def _settings_name(modelling: Modelling) -> str:
    return "the chosen settings" if modelling.use.point else "typical settings"


def _estimate(modelling: Modelling) -> FillEstimate | None:
    """None until the calculator is filled in."""
    if model := packing_model(modelling.surrogates, modelling.use.packing_target):
        with contextlib.suppress(InputError):
            return estimate_fill(model, point_of(modelling.surrogates, modelling.use.point), modelling.use.vessel)
    return None


def _profile_section(surrogates: Sequence[Surrogate], point: Point, name: str) -> list[Block]:
    result = profile(surrogates, point)
    predictions = [target.prediction for target in result.targets]
    rows = []
    for each in inputs_of(surrogates):
        ends = " to ".join(setting_text(each, end) for end in data_range(surrogates, each))
        rows.append((each.label, setting_text(each, point[each.header]), ", ".join(each.categories) or ends))
    return [
        Heading(f"Prediction at {name}"),
        KeyFigures(
            [(f"{each.target.name}, 90% interval {each.interval_text}", each.value_text) for each in predictions]
        ),
        *([Paragraph(why_outside(surrogates, point), "warning")] if result.outside else []),
        Table(("Input", "Setting", "In the data"), rows),
        *_curves(result, how_inputs_move(surrogates)),
    ]


def _curves(result: Profile, caption: str) -> list[Block]:
    """Of many inputs, each target gets those that move it most."""
    count = len(result.point)
    if count <= MOST_INPUTS:
        caption = f"{caption} The strongest come first." if count > 1 else ""
        return [Figure(profile_grid(result.strongest(count)), caption)]
    caption += f" These are the {MOST_INPUTS} strongest of {count} inputs."
    alone = (replace(result, targets=(target,)) for target in result.targets)
    return [Figure(profile_grid(each.strongest(MOST_INPUTS)), caption) for each in alone]


def _map_section(modelling: Modelling, point: Point) -> list[Block]:
    model = map_model(modelling.surrogates, modelling.use.map_target)
    if len(model.inputs) < 2:
        return []
    mapped = surface(model, point, *map_inputs(model, point, modelling.use.map_inputs))
    chart = surface_chart(mapped, modelling.dataset(model.target.header))
    held = held_text(model, mapped, "the settings above")
    caption = held and f"{held} Runs are drawn whatever their other inputs."
    return [Heading(f"Map of {model.target.name}"), Figure(chart, caption, height=330)]


def _typed_section(modelling: Modelling, point: Point) -> list[Block]:
    if not modelling.use.typed_rows:
        return []
    columns = predict_settings(modelling.surrogates, modelling.use.typed_rows)
    caption = "Low and high are the ends of the 90% interval."
    if len(point) > MOST_INPUTS:
        above = settings_of(inputs_of(modelling.surrogates), point)
        columns = {name: cells for name, cells in columns.items() if set(cells) != {above.get(name)}}
        caption += " Inputs that are not listed are set as above."
    digits = useful_digits(modelling.surrogates, columns)

    def text(name: str, cell: float | str) -> str:
        if name == OUTSIDE:
            return "yes" if cell else "no"
        return cell if isinstance(cell, str) else significant(cell, digits[name]) if name in digits else f"{cell:.6g}"

    cells = zip(*([text(name, cell) for cell in column] for name, column in columns.items()), strict=True)
    rows = [(str(number), *row) for number, row in enumerate(cells, 1)]
    return [
        Heading("Further predictions"),
        Table(["Row", *columns], rows, caption),
    ]


def _vessel_section(modelling: Modelling) -> list[Block]:
    if not (estimate := _estimate(modelling)):
        return []
    return [
        Heading("Filling the vessel"),
        Paragraph(f"At the settings above. {fill_sentence(estimate)}"),
        *(Paragraph(text, "warning") for text in estimate.warnings),
        Facts([*_vessel_facts(modelling.use.vessel), *fill_facts(estimate)]),
        Paragraph(" ".join((*estimate.notes, "In brackets: the 90% interval.")), "note"),
    ]


def _vessel_text(vessel: Vessel) -> str:
    match vessel.shape:
        case "cylinder":
            return f"a cylinder {vessel.width:g} mm across, filled to {vessel.level:g} mm"
        case "drum":
            return (
                f"a horizontal drum {vessel.width:g} mm across and {vessel.length:g} mm long, {vessel.per_cent:g}% full"
            )
        case "box":
            return f"a box {vessel.width:g} by {vessel.length:g} mm, filled to {vessel.level:g} mm"
        case "volume":
            return f"{vessel.volume:g} cm³"


def _vessel_facts(vessel: Vessel) -> list[tuple[str, str]]:
    facts = [] if vessel.shape == "volume" else [("Vessel", _vessel_text(vessel).capitalize())]
    if vessel.runs_walled:
        runs = Vessel("cylinder", width=vessel.runs_width, level=vessel.runs_level)
        facts.append(("The runs were measured in", _vessel_text(runs).capitalize()))
    if vessel.density is not None:
        facts.append(("Particle density", f"{vessel.density:g} kg/m³"))
    if vessel.classes:
        shares = "; ".join(f"{size.diameter:g} mm: {size.amount:g}" for size in vessel.classes)
        facts.append((f"Shares by {vessel.shares}", shares))
    return facts


def _bed_section(bed: Bed) -> list[Block]:
    try:
        facts = bed_facts(bed)
    except InputError:
        return []
    counts = [(f"Spheres of {number_text(size.diameter)} mm", f"{size.amount:,.12g}") for size in bed.classes]
    return [Heading("Packing fraction of a counted bed"), Paragraph(bed_sentence(bed)), Facts(counts + facts)]
