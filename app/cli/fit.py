"""`grainfit fit`: compare models on a table, then tune, test and save the best."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from app.cli.console import Output, TextTable, workers
from app.cli.curves import curve_data, curve_text
from app.cli.destinations import check_destinations, check_suffix
from app.cli.model_options import add_model_arguments, picked_from, settings_from
from app.cli.new_runs import watch_data, with_models_to_replace
from app.cli.study_options import add_workspace_argument
from app.cli.table_options import add_role_arguments, add_table_arguments, choices_from, table_from, warnings_about
from app.surrogate.results.captions import making
from app.surrogate.results.scores import footnotes, formula_of, key_figures, part_rows, score_rows, standing
from core.benchmark.results import Benchmark, Entry
from core.errors import InputError
from core.numbers import counted
from core.study import modelling_steps
from core.study.additions import Maker, add_to_study, check_room, save_refitted
from core.study.file import SUFFIX, open_study
from core.study.modelling import Evaluation, Modelling, TargetResult
from core.study.study import Study
from core.tables.cleaning.ledger import describe_set_aside, edited_cells
from core.tables.folding.finding import suggest_curves
from core.tables.reading.files import folded
from core.tables.updating import can_reload, reload_table
from core.wording import quoted
from core.workers.tasks import Runner

MOST_EDITS_PRINTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table",
        type=Path,
        metavar="TABLE",
        help="the runs; or a study, to read its source file again and rerun with the same choices",
    )
    parser.add_argument("--out", type=Path, metavar="STUDY", help=f"save the data, models and plots as a {SUFFIX} file")
    parser.add_argument("--report", type=Path, metavar="PDF", help="write the report")
    add_workspace_argument(parser)
    add_role_arguments(parser)
    add_model_arguments(parser)
    add_table_arguments(parser)


def run(arguments: argparse.Namespace) -> Output:
    check_suffix("--out", arguments.out, SUFFIX)
    check_suffix("--report", arguments.report, ".pdf")
    check_destinations([arguments.report], (), studies=[arguments.out])
    is_refit = arguments.table.suffix.lower() == SUFFIX
    opened = _last_change(arguments.table) if is_refit and arguments.out else None
    steps: list[modelling_steps.Step] = [modelling_steps.compare, _check_picks, modelling_steps.evaluate]
    if arguments.out or arguments.report:
        steps.append(modelling_steps.explain)
    with workers() as runner:
        study = _reopened(arguments) if is_refit else _new(arguments)
        in_place = is_refit and arguments.out and arguments.out.resolve() == arguments.table.resolve()
        maker: Maker = "refit" if is_refit else "fit"
        if arguments.out and not in_place:
            check_room(study, arguments.out, maker)
            study = study if is_refit else with_models_to_replace(study, arguments.out)
        # A study's curves cannot be ignored from here, so they must not keep its numbers from being fitted.
        unfitted: list[str] = []
        excuse = unfitted.append if is_refit and study.modelling.targets else None
        modelling = modelling_steps.model_curves(study.modelling, runner, excuse)
        modelling = (
            modelling_steps.run_steps(modelling, runner, steps)
            if modelling.targets or not modelling.curves
            else modelling
        )
    study = study.with_parts(modelling=modelling)
    if in_place and _last_change(arguments.out) != opened:
        raise InputError(f"{arguments.out.name} was saved by someone else during the fit. Run the command again.")
    if in_place:
        save_refitted(study, arguments.out)
    elif arguments.out:
        add_to_study(study, arguments.out, maker)
    if arguments.report:
        from app.report.document import write_report

        write_report(study, arguments.report)

    table = modelling.table
    assert table
    warnings = [f"Not used, because the file changed: {describe_set_aside(table, edit)}" for edit in table.set_aside]
    warnings += [*warnings_about(table, modelling.choices), *unfitted]
    targets, text = [], list[str | TextTable](warnings)
    if edits := list(edited_cells(table)):
        text += [f"Edited by hand: {counted(len(edits), 'cell')}.", *map(str, edits[:MOST_EDITS_PRINTED])]
        text += ["--json lists them all."] * (len(edits) > MOST_EDITS_PRINTED)
    for target in modelling.targets:
        result, evaluation = modelling.results[target], modelling.evaluation(target)
        assert evaluation
        targets.append(_data(result, evaluation))
        text += _text(result, evaluation)
    for curve in modelling.curves:
        targets.append(curve_data(curve))
        text += curve_text(curve)
    text += [f"Wrote {path}." for path in (arguments.out, arguments.report) if path]
    data = {"targets": targets, "seed": modelling.settings.seed, "warnings": warnings}
    return Output(data | {"edits": [asdict(edit) for edit in edits]}, text)


def _last_change(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


def _check_picks(modelling: Modelling, _: Runner) -> Modelling:
    """A script that names its model must not get another."""
    for target in modelling.targets:
        for absence in modelling.results[target].benchmark.absent:
            if absence.model == modelling.picked.get(target):
                raise InputError(f"{absence.model} cannot be used for '{target}' ({absence.kind}). {absence.reason}")
    return modelling


def _new(arguments: argparse.Namespace) -> Study:
    table = table_from(arguments, arguments.table)
    # Left as it is, a wide table would be one point of its curves, predicted from the others.
    if not (arguments.target or arguments.inputs) and (found := suggest_curves(table)) and found.sure and found.columns:
        table = folded(table, found.along)
    choices = choices_from(arguments, table)
    modelling = Modelling(table, choices, settings_from(arguments, table, choices), picked_from(arguments, choices))
    study = Study.of(modelling=modelling)
    return study.with_table_renamed(arguments.workspace) if arguments.workspace else study


def _reopened(arguments: argparse.Namespace) -> Study:
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    usual = vars(parser.parse_args(["table"]))
    given = [
        name
        for name in usual.keys() - {"table", "out", "report", "workspace"}
        if getattr(arguments, name) != usual[name]
    ]
    if given:
        option = f"--{min(given).replace('_', '-')}"
        raise InputError(f"A study is rerun with its own choices. Leave out {option}, or give its table instead.")
    study = open_study(arguments.table)
    study = study.viewing(arguments.workspace or study.in_view)
    if (table := study.modelling.table) is None:
        raise InputError(f"{arguments.table.name} has no table of runs yet.")
    # A table that was pasted or typed has no file to read again.
    table, choices = (
        reload_table(table, study.modelling.choices) if can_reload(table) else (table, study.modelling.choices)
    )
    return study.with_parts(modelling=replace(study.modelling, table=table, choices=choices))


def _data(result: TargetResult, evaluation: Evaluation) -> dict[str, Any]:
    benchmark, final, verdict = result.benchmark, evaluation.final, result.verdict(evaluation)
    inputs = [variable.name for variable in final.surrogate.inputs]
    data = {
        "name": result.target.name,
        "unit": result.target.unit,
        "inputs": inputs,
        "rows": len(benchmark.train) + len(benchmark.test),
        "test_rows": len(benchmark.test),
        "chosen": final.surrogate.model,
        "recommended": benchmark.recommended,
        "reason": benchmark.reason,
        "leaderboard": [_entry(entry) for entry in benchmark.entries],
        "absent": [asdict(absence) for absence in benchmark.absent],
        "test": final.test and asdict(final.test),
        "expected": asdict(final.expected),
        "restored": final.restored and asdict(final.restored),
        "test_coverage": final.test_coverage,
        "noise_floor": benchmark.noise_floor,
        "parts": [asdict(part) for part in final.used_parts],
        "formula": formula_of(final) or None,
        "grade": verdict.grade,
        "verdict": verdict.headline,
        "cautions": verdict.cautions,
        "before_refit": result.earlier and watch_data(result.earlier.watch),
        "advice": verdict.advice,
        "notes": benchmark.notes,
    }
    if (shapley := evaluation.shapley) and (sobol := evaluation.sobol):
        data["importance"] = [
            {"name": inputs[i], "shap": shapley.importance[i], "sobol": sobol.first[i], "sobol_total": sobol.total[i]}
            for i in shapley.order
        ]
    return data


def _entry(entry: Entry) -> dict[str, Any]:
    plain = ("train_seconds", "predict_seconds", "between_rmse", "tied", "lightly_tuned", "note")
    scores = asdict(entry.score) | {"spread": asdict(entry.spread)}
    return {"model": entry.model} | scores | {name: getattr(entry, name) for name in plain}


def _text(result: TargetResult, evaluation: Evaluation) -> list[str | TextTable]:
    benchmark, final, verdict = result.benchmark, evaluation.final, result.verdict(evaluation)
    formula, parts = formula_of(final), part_rows(final)
    lines = [*footnotes(benchmark), making(benchmark, final)]
    if formula:
        lines.append(f"{result.target.name} = {formula}")
    if len(parts) > 1:
        lines.append(f"It mixes {', '.join(f'{model} ({weight})' for model, weight, _ in parts)}.")
    lines += [
        "",
        verdict.headline,
        "; ".join(f"{figure.label}: {figure.value}" for figure in key_figures(benchmark, final)),
        verdict.evidence,
        *verdict.cautions,
        *verdict.advice,
        "",
    ]
    inputs = quoted((variable.name for variable in final.surrogate.inputs), at_most=12)
    return [f"{result.target.label}, from {inputs}", *benchmark.notes, _leaderboard(benchmark), *lines]


def _leaderboard(benchmark: Benchmark) -> TextTable:
    headers, rows, _ = score_rows(benchmark)
    lines = [
        [entry.model, *row, standing(entry, benchmark)] for entry, row in zip(benchmark.entries, rows, strict=True)
    ]
    return TextTable(["Model", *headers, "Standing"], lines)
