"""The chapter on using a table's models."""

import contextlib
from dataclasses import replace
from functools import partial

from app.report.blocks import Block, Facts, Figure, Heading, KeyFigures, Paragraph, Table, in_halves
from app.report.chapter import Chapter, Finding, Need, Section, featured
from app.surrogate.use.charts import profile_grid
from app.surrogate.use.map_chart import surface_chart
from app.surrogate.use.wording import bed_facts, bed_sentence, fill_facts, fill_sentence
from core.errors import InputError
from core.granular.packing import Bed, Vessel
from core.models.surrogate import Surrogate
from core.numbers import rounded, significant
from core.prediction.columns import OUTSIDE, inputs_of, useful_digits
from core.prediction.filling import FillEstimate, estimate_fill, packing_model
from core.prediction.point import (
    Point,
    data_range,
    point_of,
    predict_point,
    predict_settings,
    setting_text,
    settings_of,
    settings_text,
    why_outside,
)
from core.prediction.profile import Profile, how_inputs_move, profile
from core.prediction.surface import held_text, map_inputs, map_model, surface
from core.study.modelling import Modelling
from core.study.optimising import Optimising
from core.study.study import Study
from core.tables.cells import number_text

INPUTS_IN_OVERVIEW, MOST_INPUTS, MOST_TILES = 3, 8, 4


def chapter(study: Study) -> Chapter:
    modelling = study.modelling
    if not (surrogates := modelling.surrogates):
        return Chapter()
    point = point_of(surrogates, modelling.use.point)
    in_full = featured(study, [each.target.header for each in surrogates])
    findings = [Finding(warnings=[why_outside(surrogates, point)])] * any(
        predict_point(each, point).outside for each in surrogates
    )
    # Beside an optimum, typical settings answer no question.
    touched = modelling.use.point or modelling.use.map_inputs or modelling.use.map_target
    need = Need.USUAL if touched or not Optimising(study.experiment).optimum else Need.ON_REQUEST
    return Chapter(
        findings + _filling(modelling, point),
        [
            Section("predictions", "Predictions", partial(_profile_section, modelling, point, in_full), need),
            Section("map", "Map", partial(_map_section, modelling, point) if len(point) > 1 else [], need),
            Section("typed", "Further predictions", _typed_section(modelling, point)),
            Section("filling", "Filling and packing", _vessel_section(modelling) + _bed_section(modelling.use.bed)),
        ],
    )


def _filling(modelling: Modelling, point: Point) -> list[Finding]:
    if not (estimate := _estimate(modelling)):
        return []
    at = settings_text(estimate.model.inputs, point, _settings_name(modelling))
    answer = f"{fill_sentence(estimate)} For {_vessel_text(modelling.use.vessel)}, at {at}."
    warnings = [*modelling.doubts_about([estimate.model]), *estimate.warnings]
    return [Finding(title="Filling the vessel", answer=answer, warnings=warnings)]


def main_inputs(modelling: Modelling, model: Surrogate) -> Figure:
    """For the first page: the curves of the inputs that matter most."""
    point = point_of(modelling.surrogates, modelling.use.point)
    curves = replace(profile_grid(profile([model], point).strongest(INPUTS_IN_OVERVIEW)), cell_height=250)
    held = settings_text(model.inputs, point, _settings_name(modelling))
    return Figure(curves, f"The main inputs. Each curve moves one away from {held}." if len(point) > 1 else "")


def _settings_name(modelling: Modelling) -> str:
    return "the chosen settings" if modelling.use.point else "typical settings"


def _estimate(modelling: Modelling) -> FillEstimate | None:
    """None until the calculator is filled in."""
    if model := packing_model(modelling.surrogates, modelling.use.packing_target):
        with contextlib.suppress(InputError):
            return estimate_fill(model, point_of(modelling.surrogates, modelling.use.point), modelling.use.vessel)
    return None


def _profile_section(modelling: Modelling, point: Point, in_full: list[str]) -> list[Block]:
    surrogates = modelling.surrogates
    predictions = [predict_point(each, point) for each in surrogates]
    rows = []
    for each in inputs_of(surrogates):
        ends = " to ".join(f"{rounded(end, 4):g}" for end in data_range(surrogates, each))
        rows.append((each.label, setting_text(each, point[each.header]), ", ".join(each.categories) or ends))
    tiles = [(f"{each.target.name}, 90% interval {each.interval_text}", each.value_text) for each in predictions]
    listed = [(each.target.name, each.value_text, each.interval_text) for each in predictions]
    shown = profile([each for each in surrogates if each.target.header in in_full], point)
    return [
        Heading(f"Prediction at {_settings_name(modelling)}"),
        KeyFigures(tiles) if len(tiles) <= MOST_TILES else in_halves(("Response", "Predicted", "90% interval"), listed),
        in_halves(("Input", "Setting", "In the data"), rows),
        *_curves(shown, how_inputs_move(surrogates)),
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
    mapped = surface(model, point, *map_inputs(model, point, modelling.use.map_inputs))
    chart = surface_chart(mapped, modelling.dataset(model.target.header))
    held = held_text(model, mapped, _settings_name(modelling))
    caption = held and f"{held} Runs are drawn whatever their other inputs."
    return [Figure(chart, f"Map of {model.target.name}. {caption}".strip(), height=310)]


def _typed_section(modelling: Modelling, point: Point) -> list[Block]:
    if not modelling.use.typed_rows:
        return []
    columns = predict_settings(modelling.surrogates, modelling.use.typed_rows)
    caption = "Low and high are the ends of the 90% interval."
    if len(point) > MOST_INPUTS:
        above = settings_of(inputs_of(modelling.surrogates), point)
        columns = {name: cells for name, cells in columns.items() if set(cells) != {above.get(name)}}
        caption += f" Inputs that are not listed have {_settings_name(modelling)}."
    digits = useful_digits(modelling.surrogates, columns)

    def text(name: str, cell: float | str) -> str:
        if name == OUTSIDE:
            return "yes" if cell else "no"
        return cell if isinstance(cell, str) else significant(cell, digits[name]) if name in digits else f"{cell:.6g}"

    cells = zip(*([text(name, cell) for cell in column] for name, column in columns.items()), strict=True)
    rows = [(str(number), *row) for number, row in enumerate(cells, 1)]
    return [Table(["Row", *columns], rows, caption)]


def _vessel_section(modelling: Modelling) -> list[Block]:
    if not (estimate := _estimate(modelling)):
        return []
    return [
        Heading("Filling the vessel"),
        Paragraph(f"At {_settings_name(modelling)}. {fill_sentence(estimate)}"),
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
