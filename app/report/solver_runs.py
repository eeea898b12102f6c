"""How a solver made the table's runs."""

from collections import Counter

from app.report.blocks import Block, Bullets, Facts, Heading, Paragraph
from app.widgets.progress import duration
from core.campaigns.campaign import STATUS
from core.campaigns.drafting import describe_parameter, describe_result
from core.campaigns.reading.failures import kind_of
from core.campaigns.table import RESULTS_FILE
from core.numbers import counted
from core.study.study import Study
from core.tables.table import Table

MOST_REASONS = 5


def _failures(table: Table) -> list[str]:
    return [text for text in map(table.column(STATUS).text, range(table.row_count - table.added_rows)) if text != "ok"]


def runs_sentence(table: Table) -> str:
    failures = _failures(table)
    text = f"The table holds {counted(table.row_count - table.added_rows, 'simulated run')}"
    text += f", of which {len(failures):,} failed." if failures else ". None failed."
    return text + f" It also holds {counted(table.added_rows, 'row')} entered by hand." * bool(table.added_rows)


def solver_section(study: Study) -> list[Block]:
    table, made = study.modelling.table, study.planning.runs_made
    if not (table and made and [source.name for source in table.sources] == [RESULTS_FILE] and STATUS in table.headers):
        return []
    campaign, failures = made.campaign, _failures(table)
    facts = {
        "Solver": made.solver,
        "Command": campaign.command,
        "Files": ", ".join(campaign.files),
        "Version of the deck": made.deck,
        "Time limit": f"{campaign.timeout:g} s a run" if campaign.timeout else "",
        "Lost atoms": "allowed" * campaign.allow_lost_atoms,
        "Solver time": f"{duration(made.seconds)} in all" if made.seconds else "",
    }
    examples = {kind_of(text): text for text in reversed(failures)}
    kinds = Counter(map(kind_of, failures)).most_common(MOST_REASONS)
    blocks: list[Block] = [
        Paragraph(runs_sentence(table)),
        Facts([(name, text) for name, text in facts.items() if text]),
        Heading("Parameters", 3),
        Facts([(p.header, describe_parameter(p)) for p in campaign.parameters]),
        Heading("Results", 3),
        Facts([(result.header, describe_result(result)) for result in campaign.results]),
    ]
    return blocks + [Bullets([f"{counted(count, 'run')} like this: {examples[kind]}" for kind, count in kinds])] * bool(
        kinds
    )
