"""The report's chapter on force chains."""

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
from app.report.forces import forces_section, forces_summary
from core.contacts.distribution import force_distribution
from core.contacts.run import Run
from core.contacts.viewpoint import Viewpoint
from core.numbers import counted, significant
from core.study.contacts import Contacts, through_run
from core.study.forces import Forces
from core.study.study import Study

LAST_FRAME = {
    "Contacts per particle": "coordination_number",
    "Packing fraction": "packing_fraction",
    "Fabric anisotropy": "contact_anisotropy",
    "Stress ratio": "stress_ratio",
}


def summary(study: Study) -> list[Block]:
    contacts = study.contacts
    if not contacts.runs:
        return []
    run = max(contacts.runs, key=lambda one: one.has_forces)
    columns, last = run_columns(contacts, run), run.frames[-1]
    figures = [(name, significant(columns[key][-1])) for name, key in list(LAST_FRAME.items())[:3]]
    if shares := force_distribution(last):
        figures.append(("Load on the strong contacts", f"{shares.strong_load:.0%}"))
    return [
        Heading("Force chains"),
        Paragraph(overview(contacts), "lead"),
        Paragraph(
            "The stress ratio measures how much shear the sample carries for its pressure. Fabric anisotropy "
            "measures how far the contacts have lined up to carry it, and is 0 where they have not."
        ),
        KeyFigures([figure for figure in figures if figure[1]]),
        Paragraph(f"The figures are for {brief(run.name)} at {frame_label(run, -1)}. {load_sharing(last)}", "note"),
        *forces_summary(study),
    ]


def chapter(study: Study) -> list[Block]:
    contacts = study.contacts
    if not contacts.runs:
        return []
    views = contacts.compared
    blocks: list[Block] = [
        Heading("Force chains", 1),
        Paragraph(overview(contacts), "lead"),
        _runs_table(contacts),
        Paragraph(GLOSSARY, "note"),
        Heading("Chains and roses"),
        Paragraph(f"{comparison_finding(views, contacts.rose)} {ANISOTROPY}"),
        *_side_by_side(views, contacts),
    ]
    if distribution := distribution_chart(views):
        blocks.append(Figure(distribution, "How the normal forces are distributed in those frames.", 260))
    if any(len(run.frames) > 1 for run in contacts.runs):
        blocks += [
            Heading("Through the test"),
            Figure(Grid(tuple(curve_charts(contacts)), 3, cell_height=150), "Compression is positive."),
        ]
    blocks += forces_section(study)
    if (estimated := Forces(contacts).estimated_run) and (figures := Figures(estimated, contacts.rose)).is_spatial:
        blocks.append(in_space(figures, contacts.viewpoint))
    for run in contacts.runs:
        blocks += _run_section(contacts, run)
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


def in_space(figures: Figures, view: Viewpoint) -> Figure:
    """The last frame, seen as it was left in the window, beside its spherical rose."""
    run, last = figures.run, len(figures.run.frames) - 1
    rose = figures.spherical_rose(last)
    charts = figures.chains(last, view), figures.rose_in_space(rose, view)
    finding = spherical_finding(frame_label(run, last), rose, figures.settings, run)
    return Figure(Grid(charts, 2, cell_height=340), f"The chains of {brief(run.name)}, and their rose. {finding}")


def _run_section(contacts: Contacts, run: Run) -> list[Block]:
    blocks: list[Block] = [Heading(f"Run: {run.name}"), Paragraph(course(run.name, contacts.measures(run)))]
    if run.dimensions == 3 and (figures := Figures(run, contacts.rose)).is_spatial:
        blocks.append(in_space(figures, contacts.viewpoint))
    own = through_run(run)
    if any(view not in contacts.compared for view in own):
        blocks += _side_by_side(own, contacts, chains=False)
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
    return [*blocks, Facts(facts), *([Bullets(run.notes)] if run.notes else [])]
