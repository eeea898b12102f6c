"""`grainfit suggest`: the next runs to make."""

import argparse

from app.cli.console import Output, TextTable
from app.cli.request_options import add_request_arguments, optimising_from, outlook_keys, write_proposals
from core.errors import InputError
from core.experiments.next_runs.wording import outlook_text
from core.numbers import counted
from core.optimisation.optimum import kept_to
from core.optimisation.results import forecast
from core.optimisation.tabulation import next_runs_table
from core.study.file import save_study
from core.tables.reading.files import hidden_row_notes
from core.workers.tasks import Runner

MOST_PRINTED_COLUMNS = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="how many (default 5)")
    parser.add_argument("--improve", choices=("optimum", "model"), help="by default the optimum, if there is a goal")
    add_request_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    study, asked = optimising_from(arguments)
    if arguments.improve == "optimum" and not asked.request.has_aim:
        raise InputError("To improve the optimum, say what is wanted with --maximise, --minimise or --match.")
    optimising = asked.asking(runs_wanted=arguments.runs, purpose=arguments.improve or "optimum")
    advice = optimising.advice(Runner())
    runs, outlook = forecast(optimising.searched, advice.x), advice.outlook
    rows = write_proposals(arguments.out, optimising, runs, to_run=True)
    if arguments.save:
        save_study(
            study.with_parts(screening=optimising.keeping("next_runs", runs, optimising.screening)), arguments.study
        )
    table = next_runs_table(runs)
    done = f"Wrote {counted(len(rows), 'run')} to {arguments.out}, chosen to improve the {optimising.purpose}."
    shown = [TextTable(table.headers, table.texts)] if len(table.headers) <= MOST_PRINTED_COLUMNS else []
    warnings = [*kept_to(optimising.surrogates), *optimising.modelling.typos]
    warnings += hidden_row_notes(optimising.modelling.table, optimising.modelling.choices)
    data = {
        "improves": optimising.purpose,
        "runs": rows,
        "warnings": warnings,
        "outlook": outlook and outlook_keys(outlook),
    }
    return Output(data, [*shown, *([outlook_text(outlook)] if outlook else []), *warnings, done])
