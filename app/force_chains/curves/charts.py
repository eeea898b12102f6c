"""How the runs' measures change with strain, and how their forces are distributed."""

from collections.abc import Sequence

import numpy as np

from app.force_chains.charts import settings_for
from app.force_chains.wording import brief, frame_label, stress_unit, with_si
from app.plots.chart import Axis, Chart
from app.plots.layers import Layer, Line, Reference
from core.arrays import Floats
from core.contacts.distribution import force_distribution
from core.contacts.measures import Measures
from core.contacts.run import Run
from core.contacts.tabulation import measure_columns
from core.study.contacts import Contacts

FEW_FRAMES = 15
CURVES = {
    "stress_ratio": "Stress ratio",
    "coordination_number": "Coordination number",
    "packing_fraction": "Packing fraction",
    "contact_anisotropy": "Fabric anisotropy",
    "normal_force_anisotropy": "Normal force anisotropy",
    "tangential_force_anisotropy": "Tangential force anisotropy",
    "mechanical_coordination": "Coordination, no rattlers",
    "contacts": "Contacts",
}


def glossary(contacts: Contacts) -> str:
    has_forces = any(run.has_forces for run in contacts.runs)
    return "Stress ratio is (σ1 − σ3) / (σ1 + σ3): 0 under even pressure. " * has_forces + (
        "Coordination number is contacts per particle; rattlers have fewer than two. "
        "Fabric anisotropy is how much the contacts favour one direction."
    )


def run_columns(contacts: Contacts, run: Run) -> dict[str, Floats]:
    return measure_columns(contacts.measures(run), run.axes, settings_for(run, contacts.rose).plane)


def curve_charts(contacts: Contacts) -> list[Chart]:
    """Runs that have no strains get charts of their own, so that the others keep that axis."""
    groups = ([run for run in contacts.runs if run.has_strain == wanted] for wanted in (True, False))
    return [chart for runs in groups if runs for chart in _group_charts(contacts, runs)]


def _group_charts(contacts: Contacts, runs: list[Run]) -> list[Chart]:
    tables = [run_columns(contacts, run) for run in runs]
    label, positions = _abscissa([contacts.measures(run) for run in runs])
    stresses = dict.fromkeys(name for table in tables for name in table if name[:-2] == "stress_")
    unit = stress_unit(runs[0]) if len({run.dimensions for run in runs}) == 1 else "Pa, or N/m in 2D"
    names = CURVES | {name: with_si(f"Stress {name[-2:]}", unit, *runs) for name in stresses}
    across, charts = Axis(label, counts=label in ("Step", "Frame")), []
    for key, name in (names | {"mean_normal_force": with_si("Mean normal force", "N", *runs)}).items():
        lines = tuple(
            Line(x, table[key], brief(run.name), contacts.runs.index(run), markers=len(x) < FEW_FRAMES)
            for run, table, x in zip(runs, tables, positions, strict=True)
            if key in table and np.isfinite(table[key]).any()
        )
        if lines:
            charts.append(Chart(across, Axis(name, counts=key == "contacts"), lines))
    return charts


def distribution_chart(views: Sequence[tuple[Run, int]]) -> Chart | None:
    lines: list[Layer] = []
    for colour, (run, index) in enumerate(views):
        if shares := force_distribution(run.frames[index]):
            name = ", ".join(filter(None, (frame_label(run, index), brief(run.name))))
            lines.append(Line(shares.relative_forces, shares.densities, name, colour, markers=True))
    if not lines:
        return None
    layers = (*lines, Reference(x=1, name="Weak | strong"))
    return Chart(Axis("Normal force / mean normal force"), Axis("Probability density", log=True), layers)


def _abscissa(runs: list[Measures]) -> tuple[str, list[Floats]]:
    """Strain if every run has it, then the step unless it goes back, and otherwise the frame's number."""
    if all(np.isfinite(run.strain).any() for run in runs):
        return "Strain [%]", [100 * run.strain for run in runs]
    steps = [run.step for run in runs]
    names = {"Time" if run.is_timed else "Step" for run in runs}
    if len(names) == 1 and all((np.diff(step) >= 0).all() for step in steps):
        return names.pop(), steps
    return "Frame", [np.arange(1.0, len(step) + 1) for step in steps]
