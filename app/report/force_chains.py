"""The report's chapter on force chains."""

from functools import partial
from itertools import compress

import numpy as np

from app.force_chains.curves.charts import curve_charts, distribution_chart, glossary, run_columns
from app.force_chains.figures import Figures
from app.force_chains.viewing.comparison import comparison_charts, comparison_finding, shared_settings, with_estimate
from app.force_chains.wording import (
    ANISOTROPY,
    brief,
    course,
    frame_name,
    load_sharing,
    overview,
    rose_name,
)
from app.plots.chart import Grid
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, KeyFigures, Paragraph, Table
from app.report.chapter import Chapter, Finding, Need, Section
from core.contacts.distribution import force_distribution
from core.contacts.roses import RoseSettings
from core.contacts.run import Run
from core.contacts.viewpoint import Viewpoint
from core.numbers import counted
from core.study.contacts import Contacts, through_run
from core.study.report_options import Shown
from core.study.study import Study

LAST_FRAME = {
    "Contacts per particle": ("coordination_number", 2),
    "Packing fraction": ("packing_fraction", 3),
    "Fabric anisotropy": ("contact_anisotropy", 2),
    "Stress ratio": ("stress_ratio", 2),
}
"""With their decimals."""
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
    figures = [(name, _fixed(columns[key][line], digits)) for name, (key, digits) in list(LAST_FRAME.items())[:3]]
    if shares := force_distribution(frame):
        figures.append(("Load on the strong contacts", f"{shares.strong_load:.0%}"))
    about = (
        f"The figures are for {frame_name(run, index)}. {load_sharing(frame)} "
        "The stress ratio measures how much shear the sample carries for its pressure. Fabric anisotropy "
        "measures how far the contacts have lined up to carry it, and is 0 where they have not."
    )
    notes = [f"{brief(one.name)}: {note}" for one in contacts.runs for note in one.notes]
    return Finding(
        title="Force chains",
        answer=overview(contacts),
        details=[KeyFigures([figure for figure in figures if figure[1]]), Paragraph(about, "note")],
        chart=lambda: as_left(Figures(run, contacts.rose), contacts, index),
        trust=[
            f"Measured on {counted(len(frame.contacts), 'contact')} of one sample, with no model.",
            *notes[:MOST_NOTES],
        ],
        next_steps=[NEXT if run.has_forces else "Estimate the forces from the positions, on the Apply step."],
    )


def as_left(figures: Figures, contacts: Contacts, index: int) -> Figure:
    """What the viewer shows."""
    if figures.is_spatial and not contacts.rose.plane:
        return _in_space(figures, contacts.viewpoint, index)
    charts = (figures.chains(index), figures.rose(index)) if figures.has_positions else (figures.rose(index),)
    return Figure(Grid(charts, len(charts), cell_height=340), f"{brief(figures.run.name)}. {figures.finding(index)}")


def _comparison(contacts: Contacts) -> list[Block]:
    measured = contacts.compared
    # A single frame's estimate has its own section.
    views = with_estimate(measured, contacts) if len(measured) > 1 else measured
    blocks: list[Block] = [
        Paragraph(overview(contacts), "lead"),
        _runs_table(contacts),
        Paragraph(glossary(contacts), "note"),
        Heading("Chains and roses"),
        Paragraph(f"{comparison_finding(views, contacts.rose)} {ANISOTROPY}"),
        *side_by_side(views, contacts.rose),
    ]
    if distribution := distribution_chart(measured):
        blocks.append(Figure(distribution, "How the normal forces are distributed in those frames.", 260))
    return blocks


def _runs_table(contacts: Contacts) -> Table:
    rows = []
    for run in contacts.runs:
        columns, top = run_columns(contacts, run), contacts.measures(run).peak
        highest = _fixed(np.nan if top is None else columns["stress_ratio"][top], 2)
        last = [_fixed(columns[key][-1], decimals) for key, decimals in LAST_FRAME.values()]
        rows.append([run.name, f"{len(columns['step']):,}", highest, f"{columns['contacts'][-1]:,.0f}", *last])
    headers = ["Run", "Frames", "Peak stress ratio", "Contacts", *LAST_FRAME]
    filled = [any(cells) for cells in zip(*rows, strict=True)]
    headers, *rows = (list(compress(row, filled)) for row in (headers, *rows))
    is_series = any(len(run.frames) > 1 for run in contacts.runs)
    return Table(headers, rows, "The runs. From the contacts on, the figures are those of the last frame." * is_series)


def _fixed(value: float, decimals: int) -> str:
    return "" if np.isnan(value) else f"{value:.{decimals}f}"


def side_by_side(views: list[tuple[Run, int]], settings: RoseSettings, chains: bool = True) -> list[Block]:
    networks, roses = comparison_charts(views, settings)
    columns = len(views) if len(views) <= 4 else 3
    name = rose_name(shared_settings(views, settings), views[0][0])
    figures: list[Block] = []
    if chains and any(network.layers for network in networks):
        if len(views) == 1:
            return [Figure(Grid((*networks, *roses), 2, cell_height=300), "The contacts, and their rose.")]
        width = (
            "A wider line is a greater estimated"
            if views[0][0].estimated
            else "Where forces are known, a wider line is a greater"
        )
        caption = f"Contacts over the particles, on one scale. {width} force."
        figures.append(Figure(Grid(tuple(networks), columns, cell_height=330 if columns < 3 else 270), caption))
    caption = f"{name} in each direction, on one scale, with the Fourier fit."
    return [*figures, Figure(Grid(tuple(roses), columns, cell_height=240 if columns < 3 else 190), caption)]


def _in_space(figures: Figures, view: Viewpoint, index: int) -> Figure:
    """A frame, seen as it was left in the window, beside its spherical rose."""
    run, rose = figures.run, figures.spherical_rose(index)
    charts = figures.chains(index, view), figures.rose_in_space(rose, view)
    finding = figures.finding(index, rose)
    return Figure(Grid(charts, 2, cell_height=340), f"The chains of {brief(run.name)}, and their rose. {finding}")


def _each_run(contacts: Contacts, shown: Shown) -> list[Block]:
    blocks: list[Block] = []
    for run in contacts.runs:
        blocks += [Heading(f"Run: {run.name}")]
        if (figures := Figures(run, contacts.rose)).is_spatial:
            blocks.append(_in_space(figures, contacts.viewpoint, shown.frame_of(run)))
        blocks += side_by_side(through_run(run), contacts.rose, chains=False)
    return blocks


def _facts(contacts: Contacts, run: Run) -> list[Block]:
    blocks: list[Block] = [Heading(f"Run: {run.name}"), Paragraph(course(run.name, contacts.measures(run), run.notes))]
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
