"""The report's account of the data: where it came from, its columns, and what became of every row."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice

from app.report.blocks import Block, Bullets, Figure, Heading, Paragraph
from app.report.blocks import Table as Listing
from app.report.chapter import Chapter, Finding, Need, Section
from app.surrogate.clean.charts import histograms
from core.numbers import counted
from core.study.study import Study
from core.tables.building import build_dataset
from core.tables.choices import Choices
from core.tables.cleaning.findings import (
    cleaning_findings,
    leak_warnings,
    rejection_warnings,
    role_questions,
    unconfirmed_inputs,
)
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
from core.tables.cleaning.typos import confirmed_values, typo_warnings
from core.tables.summary import ColumnSummary, summarise_columns, summarise_curves
from core.tables.table import Table
from core.wording import joined, quoted, said_once

MOST_NAMES = 40
MOST_CELLS = 12
MOST_EDITS = 100
MOST_COLUMNS = 16


def chapter(study: Study) -> Chapter:
    modelling = study.modelling
    if (table := modelling.table) is None:
        return Chapter()
    choices = modelling.choices
    is_modelled = bool(modelling.curves) or any(map(modelling.result, modelling.targets))
    warnings = [*rejection_warnings(table, choices), *typo_warnings(table, choices)]
    warnings += [unconfirmed_inputs(choices)] * (is_modelled or study.screening.effects_seen)
    size = f"{table.name} has {counted(table.row_count, 'row')} and {counted(len(table.columns), 'column')}."
    is_bare = not (is_modelled or study.screening.effects_seen or study.planning.sieving or study.planning.runs_made)
    is_bare &= study.calibration.answer is None
    step = "No model has been fitted to the table as it stands. Go through the steps of a workspace."
    return Chapter(
        [Finding(title="The data", answer=size if is_bare else "", warnings=warnings, next_steps=[step])],
        [
            Section("data", "The data", data_section(table, choices), Need.BASIS),
            Section("columns", "Every column, and its spread", partial(_columns, table, choices), Need.ON_REQUEST),
        ],
    )


def _column_table(columns: Sequence[ColumnSummary]) -> Listing:
    used = sorted((c for c in columns if c.role != "ignored"), key=lambda column: column.role != "target")
    rows = [[c.name, c.unit, c.role_text, c.span, f"{c.missing:,}"] for c in used]
    return Listing(["Column", "Unit", "Role", "Values", "Missing"], rows, "The columns that were used.")


def _columns(table: Table, choices: Choices) -> list[Block]:
    blocks: list[Block] = [_column_table([*summarise_curves(table, choices), *summarise_columns(table, choices)])]
    if choices.targets:
        dataset = build_dataset(table, choices, choices.targets[0])
        spreads = histograms(dataset, range(-1, len(dataset.inputs)))
        blocks.append(Figure(spreads, "How the rows that were used are spread. A model holds only here."))
    return blocks


def data_section(table: Table, choices: Choices) -> list[Block]:
    return [*_data(table, choices), *_ledger(table, choices), *_edits(table)]


def _data(table: Table, choices: Choices) -> list[Block]:
    size = f"{counted(table.row_count, 'row')} and {counted(len(table.columns), 'column')}"
    blocks: list[Block] = [Paragraph(f"{size}, from {table.name}. {describe_reading(table)}")]
    columns = [*summarise_curves(table, choices), *summarise_columns(table, choices)]
    if len((listing := _column_table(columns)).rows) <= MOST_COLUMNS:
        blocks.append(listing)
    else:
        roles = Counter(c.role for c in columns if c.role != "ignored")
        blocks.append(Paragraph(f"Used: {joined(counted(count, role) for role, count in roles.items())}."))
    ignored: dict[str, list[str]] = {}
    for column in (column for column in columns if column.role == "ignored"):
        ignored.setdefault(column.reason or "It was left out by choice.", []).append(column.name)
    notes = [f"{derived.header} = {derived.formula}" for derived in choices.derived]
    notes += [f"Not used: {quoted(names, MOST_NAMES)}. {reason}" for reason, names in ignored.items()]
    notes += [*table.notes, *rejection_warnings(table, choices), *typo_warnings(table, choices)]
    notes += filter(None, [confirmed_values(choices)])
    if notes:
        blocks.append(Bullets(notes))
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
    names: dict[tuple[str, str, str], list[str]] = {}
    notes, targets = [], (*choices.targets, *choices.curve_targets)
    for target in targets:
        if target in choices.curve_targets:
            name = table.curve(target).target.name
        else:
            dataset = build_dataset(table, choices, target)
            name = dataset.target.name
            notes += [(name, finding.text) for finding in cleaning_findings(table, dataset)]
        for entry in row_ledger(table, choices, target):
            names.setdefault((entry.fate, f"{len(entry.rows):,}", row_list(entry.rows)), []).append(name)
    rows = [["All" if len(each) == len(targets) > 1 else joined(each), *entry] for entry, each in names.items()]
    caption = f"What became of each of the {counted(table.row_count, 'row')}. Rows count from 1, below the header."
    blocks: list[Block] = [Heading("Row ledger"), Listing(["Target", "Fate", "Rows", "Which"], rows, caption)]
    shared = [text for text, count in Counter(text for _, text in notes).items() if count == len(choices.targets)]
    own = said_once(note for note in notes if note[1] not in shared)
    if remarks := leak_warnings(table, choices) + shared + own:
        blocks.append(Bullets(remarks, cautionary=True))
    converted, rejected = count_changed_cells(table, choices)
    if total := converted + rejected:
        cells = [[f"{c.row:,}", c.column, c.text, c.outcome] for c in islice(changed_cells(table, choices), MOST_CELLS)]
        shown = f" The first {MOST_CELLS} are shown." if total > MOST_CELLS else ""
        caption = f"{counted(converted, 'cell')} converted and {rejected:,} rejected on reading.{shown}"
        blocks.append(Listing(["Row", "Column", "Cell", "Taken as"], cells, caption))
    return blocks
