"""The report's chapter on force chains."""

from functools import partial

import numpy as np

from app.force_chains.charts import rose_chart
from app.force_chains.curves.charts import GLOSSARY, curve_charts, distribution_chart, run_columns
from app.force_chains.figures import Figures
from app.force_chains.viewing.comparison import comparison_charts, comparison_finding, shared_settings
from app.force_chains.wording import (
    ANISOTROPY,
    brief,
    course,
    frame_label,
    load_sharing,
    overview,
    rose_name,
    spherical_finding,
)
from app.plots.chart import Grid
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, KeyFigures, Paragraph, Table
from app.report.chapter import Chapter, Finding, Need, Section
from core.contacts.distribution import force_distribution
from core.contacts.run import Run
from core.contacts.viewpoint import Viewpoint
from core.numbers import counted, significant
from core.study.contacts import Contacts, through_run
from core.study.report_options import Shown
from core.study.study import Study

LAST_FRAME = {
    "Contacts per particle": "coordination_number",
    "Packing fraction": "packing_fraction",
    "Fabric anisotropy": "contact_anisotropy",
    "Stress ratio": "stress_ratio",
}
MOST_NOTES = 4
NEXT = "Compare runs at the same strain, and repeat one with another packing to see how much of a gap is chance."


def chapter(study: Study) -> Chapter:
    contacts, shown = study.contacts, study.report.shown
    if not contacts.runs:
        return Chapter()
    run = max(contacts.runs, key=lambda one: (one.key == shown.run, one.has_forces))
    samples = [block for one in contacts.runs for block in _facts(contacts, one)]
    sections = [
        Section("chains", "Force chains", partial(_comparison, contacts)),
        Section("samples", "The samples and their files", samples, Need.BASIS),
        Section("each-run", "Each run's roses", partial(_each_run, contacts, shown), Need.ON_REQUEST),
    ]
    if any(len(one.frames) > 1 for one in contacts.runs):
        curves = Figure(Grid(tuple(curve_charts(contacts)), 3, cell_height=150), "Compression is positive.")
        sections.insert(1, Section("through-test", "Through the test", [curves]))
    return Chapter([_finding(contacts, run, shown.frame_of(run))], sections)


def _finding(contacts: Contacts, run: Run, index: int) -> Finding:
    measures, frame = contacts.measures(run), run.frames[index]
    columns, line = run_columns(contacts, run), int(np.abs(measures.step - frame.step).argmin())
    figures = [(name, significant(columns[key][line])) for name, key in list(LAST_FRAME.items())[:3]]
    if shares := force_distribution(frame):
        figures.append(("Load on the strong contacts", f"{shares.strong_load:.0%}"))
    about = (
        f"The figures are for {brief(run.name)} at {frame_label(run, index)}. {load_sharing(frame)} "
        "The stress ratio measures how much shear the sample carries for its pressure. Fabric anisotropy "
        "measures how far the contacts have lined up to carry it, and is 0 where they have not."
    )
    notes = [f"{brief(one.name)}: {note}" for one in contacts.runs for note in one.notes]
    return Finding(
        title="Force chains",
        answer=overview(contacts),
        details=[KeyFigures([figure for figure in figures if figure[1]]), Paragraph(about, "note")],
        chart=partial(_as_left, contacts, run, index),
        trust=[
            f"Measured on {counted(len(frame.contacts), 'contact')} of one sample, with no model.",
            *notes[:MOST_NOTES],
        ],
        next_steps=[NEXT if run.has_forces else "Estimate the forces from the positions, on the Estimate step."],
    )


def _as_left(contacts: Contacts, run: Run, index: int) -> Figure:
    """What the Roses step shows."""
    figures = Figures(run, contacts.rose)
    if figures.is_spatial and not contacts.rose.plane:
        return in_space(figures, contacts.viewpoint, index)
    rose = rose_chart(run, run.frames[index], figures.settings, figures.scale)
    charts = (figures.chains(index), rose) if figures.has_positions else (rose,)
    caption = f"{brief(run.name)} at {frame_label(run, index)}. The rose: {rose_name(figures.settings, run).lower()}."
    return Figure(Grid(charts, len(charts), cell_height=340), caption)


def _comparison(contacts: Contacts) -> list[Block]:
    views = contacts.compared
    blocks: list[Block] = [
        Paragraph(overview(contacts), "lead"),
        _runs_table(contacts),
        Paragraph(GLOSSARY, "note"),
        Heading("Chains and roses"),
        Paragraph(f"{comparison_finding(views, contacts.rose)} {ANISOTROPY}"),
        *_side_by_side(views, contacts),
    ]
    if distribution := distribution_chart(views):
        blocks.append(Figure(distribution, "How the normal forces are distributed in those frames.", 260))
    return blocks


def _runs_table(contacts: Contacts) -> Table:
    rows = []
    for run in contacts.runs:
        columns, top = run_columns(contacts, run), contacts.measures(run).peak
        highest = "" if top is None else significant(columns["stress_ratio"][top])
        last = [significant(columns[key][-1]) for key in LAST_FRAME.values()]
        rows.append([run.name, f"{len(columns['step']):,}", highest, f"{columns['contacts'][-1]:,.0f}", *last])
    headers = ["Run", "Frames", "Peak stress ratio", "Contacts", *LAST_FRAME]
    return Table(headers, rows, "The runs. From the contacts on, the figures are those of the last frame.")


def _side_by_side(views: list[tuple[Run, int]], contacts: Contacts, chains: bool = True) -> list[Block]:
    networks, roses = comparison_charts(views, contacts.rose)
    columns = len(views) if len(views) <= 4 else 3
    name = rose_name(shared_settings(views, contacts.rose))
    figures: list[Block] = []
    if chains and any(network.layers for network in networks):
        caption = "Contacts over the particles, on one scale. Where forces are known, a wider line is a greater force."
        figures.append(Figure(Grid(tuple(networks), columns, cell_height=330 if columns < 3 else 270), caption))
    caption = f"{name} in each direction, on one scale, with the Fourier fit."
    return [*figures, Figure(Grid(tuple(roses), columns, cell_height=240 if columns < 3 else 190), caption)]


def in_space(figures: Figures, view: Viewpoint, index: int) -> Figure:
    """A frame, seen as it was left in the window, beside its spherical rose."""
    run, rose = figures.run, figures.spherical_rose(index)
    charts = figures.chains(index, view), figures.rose_in_space(rose, view)
    finding = spherical_finding(frame_label(run, index), rose, figures.settings, run)
    return Figure(Grid(charts, 2, cell_height=340), f"The chains of {brief(run.name)}, and their rose. {finding}")


def _each_run(contacts: Contacts, shown: Shown) -> list[Block]:
    blocks: list[Block] = []
    for run in contacts.runs:
        blocks += [Heading(f"Run: {run.name}")]
        if (figures := Figures(run, contacts.rose)).is_spatial:
            blocks.append(in_space(figures, contacts.viewpoint, shown.frame_of(run)))
        blocks += _side_by_side(through_run(run), contacts, chains=False)
    return blocks


def _facts(contacts: Contacts, run: Run) -> list[Block]:
    blocks: list[Block] = [Heading(f"Run: {run.name}"), Paragraph(course(run.name, contacts.measures(run)))]
    region = contacts.region(run)
    where = "From wall to wall, or the cell where the sample fills it, and otherwise a box inside the bed."
    if region:
        spans = zip(run.axes, region.low, region.high, strict=True)
        where = f"{', '.join(f'{axis} from {low:.0%} to {high:.0%}' for axis, low, high in spans)} of the cell."
    facts = [
        ("Sample", f"{run.dimensions}D, {counted(len(run.frames), 'frame')} in the study."),
        ("Units", "SI." if run.in_si_units else "Those of the files, which do not state them."),
        ("Measuring region", where),
    ]
    for origin in run.origins:
        reading = origin.reading
        facts += [
            (reading.kind.capitalize(), f"{origin.label}, read from {reading.basis}: {reading.summary}."),
            ("SHA-256", origin.sha256),
        ]
    return [*blocks, Facts(facts), Bullets(run.notes, cautionary=True)]
