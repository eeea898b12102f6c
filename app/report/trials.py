"""The chapter on a table's runs: their plan, the data, and the factors' effects."""

from dataclasses import replace

import numpy as np

from app.plots.chart import Axis, Chart
from app.plots.layers import Bars
from app.report import partition
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph, Table, tabulated
from app.report.data import data_section
from app.report.regression import regression_section
from app.report.solver_runs import solver_section
from app.screening.effects.charts import interaction_chart, main_effect_grid
from core.errors import InputError
from core.experiments.analysis.effects import Effects, analyse_effects, interaction
from core.experiments.analysis.tabulation import anova_table, level_table, pair_table, range_table
from core.experiments.design.optimal.wording import all_findings, budget_table, power_table
from core.experiments.design.run_sheet import current_sheet, describe_levels, runs_made, sheet_cells, size_text
from core.experiments.plan import Assessment, RunSheet
from core.models.regression.model import SIGNIFICANCE
from core.numbers import counted, with_unit
from core.study.modelling import Modelling
from core.study.study import Study
from core.tables.cells import number_text
from core.tables.roles.plan import CONSTRAINTS, STANDARD_ORDER

MOST_PRINTED_RUNS, MOST_PRINTED_PAIRS, MOST_PLOTTED = 250, 5, 12
MOST_PRINTED_TERMS = 21


def chapter(study: Study) -> list[Block]:
    modelling, blocks = study.modelling, design_section(study) + solver_section(study)
    has_results = study.screening.effects_seen or any(map(modelling.result, modelling.targets))
    if modelling.table is not None and has_results:
        blocks += [*data_section(modelling.table, modelling.choices), *effects_section(study)]
        blocks += regression_section(study)
    return ([Heading("The runs", 1), *blocks] if blocks else []) + partition.chapter(study)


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
    sentences = [f"{sheet.title}: {size_text(sheet)}{order}.", *sheet.notes]
    if table is not None:
        if not (made := runs_made(sheet, table)) and not sheet.earlier:
            return [Paragraph(f"The study also holds a plan ({sheet.title}) that these trials do not follow.", "note")]
        if not made == runs == table.row_count:
            others = f", and {counted(table.row_count - made, 'other run')}" if table.row_count > made else ""
            sentences.append(f"The table holds {made:,} of the planned runs{others}.")
    blocks: list[Block] = [
        Heading("Design of the trials"),
        Paragraph(" ".join(sentences)),
        Table(("Factor", "Settings"), describe_levels(sheet)),
    ]
    if assessment := sheet.assessment:
        blocks.insert(2, Bullets(all_findings(assessment)))
        # With results, the effects speak for themselves.
        if table is None or sheet.earlier:
            blocks += _power(assessment)
    # Once there are results, the data section shows what was really run.
    if (table is None or not made) and runs <= MOST_PRINTED_RUNS:
        headers, rows = sheet_cells(sheet)
        # The constraints stand above, and a wider sheet would not fit the page.
        left_out = (CONSTRAINTS, STANDARD_ORDER) if assessment else (CONSTRAINTS,)
        shown = [place for place, header in enumerate(headers) if header not in left_out]
        texts = [[number_text(cell) if isinstance(cell, float) else str(cell or "") for cell in row] for row in rows]
        blocks.append(Table([headers[at] for at in shown], [[row[at] for at in shown] for row in texts], "Run sheet."))
    return blocks


def _power(assessment: Assessment) -> list[Block]:
    powers = power_table(assessment)
    rows = powers.rows[: max(MOST_PRINTED_TERMS, sum(term.main for term in assessment.terms))]
    title = powers.title + (f", for the first {len(rows)} of {len(powers.rows)} terms" if rows != powers.rows else "")
    blocks: list[Block] = [tabulated(replace(powers, title=title, rows=rows)), tabulated(budget_table(assessment))]
    sizes = {term.name: term.detectable for term in assessment.terms[:MOST_PLOTTED] if term.detectable}
    if sizes:
        labels = tuple(f"{size:.1f}" for size in sizes.values())
        bars = Bars(np.arange(len(sizes)), np.array([*sizes.values()]), horizontal=True, labels=labels)
        chart = Chart(Axis("Least effect, in standard deviations of the noise"), Axis("", tuple(sizes)), (bars,))
        blocks.insert(
            0, Figure(chart, "What the runs can detect: the shorter the bar, the better.", 80 + 18 * len(sizes))
        )
    return blocks


def effects_section(study: Study) -> list[Block]:
    trials = study.modelling
    if trials.table is None or not study.screening.effects_seen:
        return []
    blocks: list[Block] = []
    for target in trials.targets:
        blocks.append(Heading(f"Effects on {target}"))
        try:
            blocks += _effects(analyse_effects(trials.table, trials.choices, target, study.screening.effects))
        except InputError as error:
            blocks.append(Paragraph(str(error), "warning"))
    return blocks


def _effects(effects: Effects) -> list[Block]:
    blocks: list[Block] = [Paragraph(effects.summary, "lead")]
    if effects.notes:
        blocks.append(Bullets(effects.notes))
    plotted = effects.factors[:MOST_PLOTTED]
    grid = main_effect_grid(replace(effects, factors=plotted), min(len(plotted), 4))
    which = "each factor" if len(plotted) == len(effects.factors) else f"the {len(plotted)} strongest factors"
    adjusted = (
        " Each run is drawn less what the model puts down to everything else." if effects.runs_are_adjusted else ""
    )
    blocks += [
        tabulated(range_table(effects)),
        Figure(grid, f"Mean {effects.target.name} along {which}.{adjusted}"),
        tabulated(anova_table(effects)),
        tabulated(level_table(effects)),
    ]
    if any(effects.anova.pairs[pair].p < SIGNIFICANCE for pair in effects.anova.pairs_in_model):
        blocks.append(tabulated(pair_table(effects, MOST_PRINTED_PAIRS)))
    if len(effects.factors) > 1:
        pair = interaction(effects, *effects.leading_pair)
        if pair.means is not None:
            blocks.append(Figure(interaction_chart(effects, *effects.leading_pair, pair.means), pair.note, 260))
    return blocks
