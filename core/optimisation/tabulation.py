"""The optimiser's results laid out as tables, for the window, the command line and the report alike."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from core.numbers import and_unit, as_known, as_measured, difference_unit, rounded, significant
from core.optimisation.confirmation import Confirmation
from core.optimisation.design_space.wording import chance_text, ranges_table
from core.optimisation.results import Contest, DesignSpace, Optimum, Proposals
from core.optimisation.wording import goal_text
from core.prediction.point import setting_text
from core.tabulation import Tabulation


def settings_table(optimum: Optimum, line: int) -> Tabulation:
    """One proposal beside the best run, a line for each factor."""
    if optimum.design_space:
        return ranges_table(optimum, optimum.design_space, line)
    proposals = optimum.proposals
    rows = []
    for index, factor in enumerate(proposals.factors):
        run = np.nan if optimum.best_run is None else optimum.runs.x[optimum.best_run, index]
        best = "" if np.isnan(run) else setting_text(factor, run)
        ends = () if factor.categories else optimum.factor_ranges[index].tolist()
        extent = " to ".join(dict.fromkeys(f"{rounded(end, 4):g}" for end in ends))
        rows.append((factor.label, setting_text(factor, proposals.x[line, index]), best, extent))
    return Tabulation("Settings", "", ("Factor", optimum.name(line), _best_run_name(optimum), "Range searched"), rows)


def results_table(optimum: Optimum, line: int) -> Tabulation:
    """One proposal beside the best run, a line for each response."""
    if optimum.design_space:
        return _chances_table(optimum, optimum.design_space, line)
    proposals = optimum.proposals
    best = np.full(len(optimum.goals), np.nan) if optimum.best_run is None else optimum.runs.y[optimum.best_run]
    rows = [
        (
            response.label,
            *_predicted(proposals, line, index),
            "" if np.isnan(best[index]) else as_measured(best[index]),
            goal_text(optimum.goals[index]),
        )
        for index, response in enumerate(proposals.responses)
    ]
    headers = ("Response", "Predicted", "90% interval", _best_run_name(optimum), "Goal")
    return Tabulation("Expected results", "", headers, rows)


def _chances_table(optimum: Optimum, space: DesignSpace, line: int) -> Tabulation:
    rows = [
        (
            response.label,
            *_predicted(optimum.proposals, line, index),
            goal_text(goal),
            chance_text(space.each[line, index]) if goal.has_band else "",
        )
        for index, (response, goal) in enumerate(zip(optimum.proposals.responses, optimum.goals, strict=True))
    ]
    legend = "The interval is for a run at exactly these settings. The chance counts the wander too."
    headers = ("Response", "Predicted", "90% interval", "Wanted", "Chance")
    return Tabulation("Expected results", legend if space.wander.any() else "", headers, rows)


def proposals_table(proposals: Proposals, names: Sequence[str], title: str) -> Tabulation:
    """A line for each proposal. Values stay numbers, so that the table sorts."""
    headers = [
        "Proposal",
        *(factor.label for factor in proposals.factors),
        *(header for response in proposals.responses for header in (response.label, "90% interval")),
        "Note",
    ]
    rows: list[list[str | float]] = []
    for line, cells in enumerate(map(list, zip(names, *proposals.settings().values(), strict=True))):
        for index, value in enumerate(proposals.predicted[line].tolist()):
            cells += [value, _predicted(proposals, line, index)[1]]
        rows.append([*cells, "outside the data" if proposals.outside[line] else ""])
    shown = None if proposals.outside.any() else -1
    exact = {factor.label: partial(setting_text, factor) for factor in proposals.factors}
    widths = np.median(proposals.high - proposals.low, axis=0) if len(proposals) else ()
    exact |= {
        each.label: partial(as_known, width=width) for each, width in zip(proposals.responses, widths, strict=False)
    }
    return Tabulation(title, "", tuple(headers[:shown]), [row[:shown] for row in rows], formats=exact)


def optimum_table(optimum: Optimum, lines: Sequence[int]) -> Tabulation:
    table = proposals_table(optimum.proposals.take(lines), [optimum.name(line) for line in lines], "Proposals")
    if not (space := optimum.design_space):
        return table
    rows = [(row[0], chance_text(space.chances[line]), *row[1:]) for row, line in zip(table.rows, lines, strict=True)]
    return replace(table, headers=(table.headers[0], "Limits hold", *table.headers[1:]), rows=rows)


def next_runs_table(runs: Proposals) -> Tabulation:
    return proposals_table(runs, [f"Run {number}" for number in range(1, len(runs) + 1)], "Next runs")


def confirmations_table(runs: Sequence[Confirmation], added: Sequence[bool]) -> Tabulation:
    rows = [
        (
            number,
            response.label,
            *_predicted(run.expected, 0, index),
            f"{run.measured[index]:g}",
            _error_text(run, index),
            "yes" if run.within[index] else "no",
            "yes" if added[number - 1] else "no",
        )
        for number, run in enumerate(runs, 1)
        for index, response in enumerate(run.expected.responses)
        if not np.isnan(run.measured[index])
    ]
    headers = ("Run", "Response", "Predicted", "90% interval", "Measured", "Off by", "Within", "Added")
    legend = "Each was predicted before its run was known."
    return Tabulation("Confirmation runs", legend, headers, rows)


def _error_text(run: Confirmation, response: int) -> str:
    """From the prediction as it is printed, so that the line adds up."""
    expected = run.expected.prediction(0, response)
    printed = float(expected.texts()[0].replace(",", ""))
    error = as_known(run.measured[response] - printed, expected.high - expected.low)
    return and_unit(error, difference_unit(expected.target.unit))


def contests_table(contests: Sequence[Contest]) -> Tabulation:
    rows: list[tuple[str | int, ...]] = [
        (
            contest.label,
            search.method.capitalize(),
            search.evaluations,
            *(significant(end, 5) for end in search.summary[:, -1]),
        )
        for contest in contests
        for search in contest.searches
    ]
    headers = ("Searched for", "Method", "Settings tried", "Lowest", "Median", "Highest")
    legend = "These searches follow the plain prediction, so they may promise more than the cautious recommendation."
    return Tabulation("Grey wolf against particle swarm", legend, headers, rows)


def _predicted(proposals: Proposals, line: int, response: int) -> tuple[str, str]:
    value, low, high = proposals.prediction(line, response).texts()
    return value, f"{low} to {high}"


def _best_run_name(optimum: Optimum) -> str:
    return "Best run so far" if optimum.traded or optimum.design_space else "Closest run"
