"""The screening chapter's sections on the design of the trials and on the factors' effects."""

from core.tabulation import Tabulation

from app.optimiser.effects.charts import interaction_chart, main_effect_grid
from app.report.blocks import Block, Bullets, Facts, Figure, Heading, Paragraph, Table
from core.errors import InputError
from core.experiments.analysis.effects import SIGNIFICANCE, Effects, analyse_effects, interaction
from core.experiments.analysis.tabulation import anova_table, level_table, pair_table, range_table
from core.experiments.design.run_sheet import current_sheet, describe_levels, sheet_cells
from core.numbers import counted, with_unit
from core.study.study import Study
from core.tables.cells import number_text

MOST_PRINTED_RUNS, MOST_PRINTED_PAIRS = 250, 5


def design_section(study: Study) -> list[Block]:
    screening = study.screening
    blocks: list[Block] = []
    if sheet := current_sheet(screening.design, screening.sheet):
        blocks += [
            Heading("Design of the trials"),
            Paragraph(
                f"{sheet.title}: {counted(len(sheet.x), 'run')} in random order. {' '.join(sheet.notes)}".strip()
            ),
            Table(("Factor", "Settings"), describe_levels(sheet)),
        ]
        # Once there are results, the data section shows what was really run.
        if screening.trials.table is None and len(sheet.x) <= MOST_PRINTED_RUNS:
            headers, rows = sheet_cells(sheet)
            texts = [
                [number_text(cell) if isinstance(cell, float) else str(cell or "") for cell in row] for row in rows
            ]
            blocks.append(Table(headers, texts, "Run sheet."))
    if screening.calculations:
        facts = [(c.quantity, f"{with_unit(c.value, c.unit, 4)}. {c.basis}") for c in screening.calculations]
        blocks += [Heading("Screening calculations"), Facts(facts)]
    return blocks


def effects_section(study: Study) -> list[Block]:
    trials = study.screening.trials
    if trials.table is None:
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
    grid = main_effect_grid(effects, min(len(effects.factors), 4))
    blocks += [
        tabulated(range_table(effects)),
        Figure(grid, f"Mean {effects.target.name} at each level of each factor."),
        tabulated(anova_table(effects)),
        tabulated(level_table(effects)),
    ]
    if any(pair.p < SIGNIFICANCE for pair in effects.anova.pairs.values()):
        blocks.append(tabulated(pair_table(effects, MOST_PRINTED_PAIRS)))
    if len(effects.factors) > 1:
        pair = interaction(effects, *effects.leading_pair)
        if pair.means is not None:
            blocks.append(Figure(interaction_chart(effects, *effects.leading_pair, pair.means), pair.note, 260))
    return blocks


def tabulated(tabulation: Tabulation) -> Table:
    return Table(tabulation.headers, tabulation.texts, f"{tabulation.title}. {tabulation.legend}")
