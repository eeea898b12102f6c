"""The chapter on how a table's runs were planned and made."""

from dataclasses import replace
from functools import partial

import numpy as np

from app.plots.chart import Axis, Chart, Grid
from app.plots.layers import Bars, Points
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, OnePage, Paragraph, Table, tabulated
from app.report.chapter import Chapter, Finding, Need, Section
from app.report.solver_runs import runs_sentence, solver_section
from core.experiments.design.optimal.wording import all_findings, budget_table, power_table
from core.experiments.design.run_sheet import current_sheet, describe_levels, runs_made, sheet_cells, size_text
from core.experiments.plan import Assessment, RunSheet
from core.numbers import counted, with_unit
from core.study.modelling import Modelling
from core.study.study import Study
from core.tables.cells import number_text
from core.tables.roles.plan import CONSTRAINTS, STANDARD_ORDER
from core.wording import joined

MOST_PRINTED_RUNS, MOST_PLOTTED, MOST_PLOTTED_FACTORS = 250, 12, 6
MOST_PRINTED_TERMS, RUNS_ON_A_PAGE, COLUMNS_ON_A_PAGE = 21, 36, 10


def chapter(study: Study) -> Chapter:
    planning, table = study.planning, study.modelling.table
    sheet, findings = current_sheet(planning.design, planning.sheet), []
    if sheet and _is_to_be_made(sheet, study.modelling):
        findings.append(
            Finding(
                title="The plan",
                answer=f"{sheet.title}: {size_text(sheet)}.",
                chart=partial(_plan_figure, sheet),
                trust=[*(all_findings(sheet.assessment) if sheet.assessment else ()), *sheet.notes],
                next_steps=["Make the runs in the order of the run sheet, and open the sheet with their results."],
            )
        )
    if planning.calculations:
        results = (f"{c.quantity} {with_unit(c.value, c.unit, 4)}" for c in planning.calculations)
        findings.append(Finding(title="Screening calculations", answer=f"{joined(results)}."))
    if (solver := solver_section(study)) and table:
        findings.append(Finding(title="Simulations", answer=runs_sentence(table)))
    design = Section("design", "Design of the trials", design_section(study))
    runs = Section("run-sheet", "Run sheet", run_sheet_section(study), Need.BASIS)
    return Chapter(findings, [design, runs, Section("solver", "How the runs were made", solver)])


def _is_to_be_made(sheet: RunSheet, trials: Modelling) -> bool:
    """Once there are results, they speak for themselves, and the data section shows what was really run."""
    return trials.table is None or bool(sheet.earlier and not runs_made(sheet, trials.table))


def _plan_figure(sheet: RunSheet) -> Figure:
    """What the runs can detect, if that is known, and otherwise where they lie."""
    terms = sheet.assessment.terms[:MOST_PLOTTED] if sheet.assessment else ()
    if sizes := {term.name: term.detectable for term in terms if term.detectable}:
        labels = tuple(f"{size:.1f}" for size in sizes.values())
        bars = Bars(np.arange(len(sizes)), np.array([*sizes.values()]), horizontal=True, labels=labels)
        chart = Chart(Axis("Least effect, in standard deviations of the noise"), Axis("", tuple(sizes)), (bars,))
        return Figure(chart, "What the runs can detect: the shorter the bar, the better.", 80 + 18 * len(sizes))
    order = np.arange(1, len(sheet.x) + 1)
    factors = zip(sheet.factors[:MOST_PLOTTED_FACTORS], sheet.x.T, strict=False)
    charts = tuple(Chart(Axis("Run"), Axis.of(factor), (Points(order, values),)) for factor, values in factors)
    return Figure(Grid(charts, min(len(charts), 3), cell_height=170), "The settings, in the order of the runs.")


def design_section(study: Study) -> list[Block]:
    planning = study.planning
    sheet = current_sheet(planning.design, planning.sheet)
    blocks = _plan(sheet, study.modelling) if sheet else []
    if planning.calculations:
        facts = [(c.quantity, f"{with_unit(c.value, c.unit, 4)}. {c.basis}") for c in planning.calculations]
        blocks += [Heading("Screening calculations"), Facts(facts)]
    return blocks


def _plan(sheet: RunSheet, trials: Modelling) -> list[Block]:
    table, runs = trials.table, len(sheet.x)
    order = (
        " in random order" if sheet.blocks is None and sheet.whole_plots is None else ", in random order within each"
    )
    sentences = [f"{sheet.title}: {size_text(sheet)}{order}."]
    sentences += [] if _is_to_be_made(sheet, trials) else sheet.notes
    if table is not None:
        if not (made := runs_made(sheet, table)) and not sheet.earlier:
            return [Paragraph(f"The study also holds a plan ({sheet.title}) that these trials do not follow.", "note")]
        if not made == runs == table.row_count:
            others = f", and {counted(table.row_count - made, 'other run')}" if table.row_count > made else ""
            sentences.append(f"The table holds {made:,} of the planned runs{others}.")
    blocks: list[Block] = [
        Paragraph(" ".join(sentences)),
        Table(("Factor", "Settings"), describe_levels(sheet)),
    ]
    if (assessment := sheet.assessment) and _is_to_be_made(sheet, trials):
        return blocks + _power(assessment)
    return blocks + ([Bullets(all_findings(assessment))] if assessment else [])


def run_sheet_section(study: Study) -> list[Block]:
    """On a page of its own if it fits one, to be taken to the machine."""
    sheet = current_sheet(study.planning.design, study.planning.sheet)
    if not (sheet and _is_to_be_made(sheet, study.modelling)) or len(sheet.x) > MOST_PRINTED_RUNS:
        return []
    headers, rows = sheet_cells(sheet)
    # The design's section has the constraints, and a wider sheet would not fit the page.
    left_out = (CONSTRAINTS, STANDARD_ORDER) if sheet.assessment else (CONSTRAINTS,)
    shown = [place for place, header in enumerate(headers) if header not in left_out]
    texts = [[number_text(cell) if isinstance(cell, float) else str(cell or "") for cell in row] for row in rows]
    table = Table([headers[at] for at in shown], [[row[at] for at in shown] for row in texts], "Make them in order.")
    return [OnePage([table])] if len(rows) <= RUNS_ON_A_PAGE and len(shown) <= COLUMNS_ON_A_PAGE else [table]


def _power(assessment: Assessment) -> list[Block]:
    powers = power_table(assessment)
    rows = powers.rows[: max(MOST_PRINTED_TERMS, sum(term.main for term in assessment.terms))]
    title = powers.title + (f", for the first {len(rows)} of {len(powers.rows)} terms" if rows != powers.rows else "")
    return [tabulated(replace(powers, title=title, rows=rows)), tabulated(budget_table(assessment))]
