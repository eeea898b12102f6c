"""The report's account of the data: where it came from, its columns, and what became of every row."""

from itertools import islice

from app.report.blocks import Block, Bullets, Figure, Heading, Paragraph
from app.report.blocks import Table as Listing
from app.surrogate.clean.charts import histograms
from core.numbers import counted
from core.tables.building import build_dataset
from core.tables.choices import Choices
from core.tables.cleaning.findings import cleaning_findings, rejection_warnings, role_questions
from core.tables.cleaning.ledger import (
    changed_cells,
    count_changed_cells,
    count_edits,
    describe_reading,
    describe_set_aside,
    edited_cells,
    edited_rows,
    row_ledger,
    row_list,
)
from core.tables.cleaning.typos import typo_warnings
from core.tables.summary import summarise_columns, summarise_curves
from core.tables.table import Table
from core.wording import quoted

MOST_NAMES = 40
MOST_CELLS = 12
MOST_EDITS = 100
MOST_HISTOGRAMS = 12


def data_section(table: Table, choices: Choices) -> list[Block]:
    return [*_data(table, choices), *_ledger(table, choices), *_edits(table)]


def _data(table: Table, choices: Choices) -> list[Block]:
    size = f"{counted(table.row_count, 'row')} and {counted(len(table.columns), 'column')}"
    blocks: list[Block] = [Heading("Data"), Paragraph(f"{size}, from {table.name}. {describe_reading(table)}")]
    columns = [*summarise_curves(table, choices), *summarise_columns(table, choices)]
    used = sorted((c for c in columns if c.role != "ignored"), key=lambda column: column.role != "target")
    rows = [[c.name, c.unit, c.role_text, c.span, f"{c.missing:,}"] for c in used]
    blocks.append(Listing(["Column", "Unit", "Role", "Values", "Missing"], rows, "The columns that were used."))
    ignored: dict[str, list[str]] = {}
    for column in (column for column in columns if column.role == "ignored"):
        ignored.setdefault(column.reason or "It was left out by choice.", []).append(column.name)
    notes = [f"{derived.header} = {derived.formula}" for derived in choices.derived]
    notes += [f"Not used: {quoted(names, MOST_NAMES)}. {reason}" for reason, names in ignored.items()]
    notes += [*table.notes, *rejection_warnings(table, choices), *typo_warnings(table, choices)]
    if notes:
        blocks.append(Bullets(notes))
    if choices.targets and len(choices.inputs) < MOST_HISTOGRAMS:
        dataset = build_dataset(table, choices, choices.targets[0])
        blocks.append(
            Figure(
                histograms(dataset, range(-1, len(dataset.inputs))),
                "How the rows that were used are spread. A model holds only here.",
            )
        )
    if questions := role_questions(choices):
        blocks += [Heading("Questions that the table left open"), Bullets(questions)]
    return blocks


def _edits(table: Table) -> list[Block]:
    blocks: list[Block] = []
    if count := count_edits(table):
        listed = islice(edited_cells(table), MOST_EDITS)
        cells = [[f"{c.row:,}", c.column, c.original or "empty", c.typed or "empty"] for c in listed]
        shown = f" The first {MOST_EDITS} are shown." if count > MOST_EDITS else ""
        caption = f"{counted(count, 'cell')} edited by hand. The results rest on the edited values.{shown}"
        blocks.append(Listing(["Row", "Column", "Was", "Is"], cells, caption))
    if count > MOST_EDITS:
        rows = [[header, f"{len(rows):,}", row_list(rows)] for header, rows in edited_rows(table).items()]
        blocks.append(Listing(["Column", "Cells", "Rows"], rows, "All the edits, by column."))
    if table.set_aside:
        blocks.append(Paragraph(f"Not used, because the file changed: {counted(len(table.set_aside), 'edit')}."))
        blocks.append(Bullets([describe_set_aside(table, edit) for edit in table.set_aside[:MOST_EDITS]]))
    return [Heading("Edited cells"), *blocks] if blocks else []


def _ledger(table: Table, choices: Choices) -> list[Block]:
    rows, notes = [], []
    for target in choices.targets:
        dataset = build_dataset(table, choices, target)
        for entry in row_ledger(table, choices, target):
            rows.append([dataset.target.name, entry.fate, f"{len(entry.rows):,}", row_list(entry.rows)])
        notes += [finding.text for finding in cleaning_findings(table, choices, dataset)]
    for header in choices.curve_targets:
        rows += [
            [table.curve(header).target.name, e.fate, f"{len(e.rows):,}", row_list(e.rows)]
            for e in row_ledger(table, choices, header)
        ]
    caption = f"What became of each of the {counted(table.row_count, 'row')}. Rows count from 1, below the header."
    blocks: list[Block] = [Heading("Row ledger"), Listing(["Target", "Fate", "Rows", "Which"], rows, caption)]
    if notes:
        blocks.append(Bullets(list(dict.fromkeys(notes))))
    converted, rejected = count_changed_cells(table, choices)
    if total := converted + rejected:
        cells = [[f"{c.row:,}", c.column, c.text, c.outcome] for c in islice(changed_cells(table, choices), MOST_CELLS)]
        shown = f" The first {MOST_CELLS} are shown." if total > MOST_CELLS else ""
        caption = f"{counted(converted, 'cell')} converted and {rejected:,} rejected on reading.{shown}"
        blocks.append(Listing(["Row", "Column", "Cell", "Taken as"], cells, caption))
    return blocks
