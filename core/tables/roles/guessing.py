"""Guessing what each column is for. Roles that the user gave are kept, and the others follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.errors import InputError
from core.tables import names
from core.tables.choices import Choices, Role
from core.tables.derived import sources_of, with_derived
from core.tables.groups import FEWEST_GROUPS, joined_groups
from core.tables.patterns import explained, first_rows, has_levels, is_free, present, row_labels, sample_rows
from core.tables.roles.leaks import find_leaks
from core.tables.roles.plan import Plan, find_plan, run_sheet_plan
from core.tables.roles.unusable import NAMED_IDENTIFIER, why_unusable
from core.tables.table import Kind, Table, find_column

MOST_GUESSED_TARGETS = 6
FOLLOWS = "It follows several inputs, as a result does. Make it an input if it is known before a run."


@dataclass(frozen=True)
class Guess:
    role: Role
    reason: str = ""
    doubtful: bool = False


def guess_choices(table: Table, targets: Sequence[str] = (), inputs: Sequence[str] = ()) -> Choices:
    """`targets` and `inputs` are the user's words for columns. Given inputs are the only ones."""
    return with_named_roles(table, Choices(), targets, inputs)


def with_named_roles(table: Table, choices: Choices, targets: Sequence[str], inputs: Sequence[str]) -> Choices:
    full = with_derived(table, choices)
    wanted, given = ([find_column(full, text).header for text in texts] for texts in (targets, inputs))
    if both := set(wanted) & set(given):
        raise InputError(f"'{both.pop()}' cannot be both a target and an input.")
    roles: dict[str, Role] = {**dict.fromkeys(wanted, "target"), **dict.fromkeys(given, "input")}
    choices = guess_again(table, settle(choices, roles))
    return settle(choices, {header: "ignored" for header in choices.inputs if given and header not in given})


def with_role(table: Table, choices: Choices, headers: Sequence[str], role: Role) -> Choices:
    """The targets stay, but a target that was only a doubtful guess gives way to one that the user names."""
    kept: dict[str, Role] = {h: "target" for h in choices.targets if role != "target" or h not in choices.doubts}
    changed = guess_again(table, settle(choices, kept | dict.fromkeys(headers, role)))
    still_open = [header for header in kept if header in choices.doubts and header not in headers]
    return replace(
        changed,
        settled=tuple(header for header in changed.settled if header not in still_open),
        reasons=changed.reasons | {header: choices.reasons[header] for header in still_open},
        doubts=(*still_open, *changed.doubts),
    )


def with_only_target(table: Table, choices: Choices, header: str) -> Choices:
    others = tuple(other for other in choices.settled if other not in choices.targets)
    return guess_again(table, settle(replace(choices, settled=others), {header: "target"}))


def with_kind(table: Table, choices: Choices, headers: Sequence[str], kind: Kind) -> Choices:
    return guess_again(table, replace(choices, kinds=choices.kinds | dict.fromkeys(headers, kind)))


def settle(choices: Choices, roles: dict[str, Role]) -> Choices:
    """Record the roles as the user's own, and guess nothing anew."""
    return replace(
        choices,
        roles=choices.roles | roles,
        settled=tuple(dict.fromkeys([*choices.settled, *roles])),
        reasons={header: reason for header, reason in choices.reasons.items() if header not in roles},
        doubts=tuple(header for header in choices.doubts if header not in roles),
    )


def guess_again(table: Table, choices: Choices) -> Choices:
    full = with_derived(table, choices)
    kinds = {column.header: choices.kinds.get(column.header, column.kind) for column in full.columns}
    settled = {header: choices.roles[header] for header in choices.settled if header in kinds}
    sources = {derived.header: sources_of(table, derived.formula) for derived in choices.derived}
    sheet = run_sheet_plan(table)
    kinds |= {header: "category" for header in sheet.factors if kinds[header] == "text"}
    guesses = {h: guess for h, guess in _set_aside(table, kinds, settled).items() if h not in sheet.factors}
    columns = sampled_columns(table, kinds, [header for header in table.headers if header not in guesses])
    categories = [header for header in columns if kinds[header] != "number"]
    given = [header for header, role in settled.items() if role == "target"]
    named = _named_responses(table, [header for header in columns if header not in categories])
    named = [header for header in named if header not in sheet.factors]
    measured = [header for header in (*given, *named) if settled.get(header) != "input"]
    plan = sheet if sheet.factors else find_plan(columns, categories, measured)

    free = {header: values for header, values in columns.items() if header not in settled and header not in categories}
    targets = dict.fromkeys(given, Guess("target")) or _guess_targets(table, free, named, plan, settled)
    # A derived target stands where the measurement behind it does.
    anchors = [sources[header][-1] if header in sources else header for header in targets]
    guesses |= _other_responses(table, columns, categories, anchors, named, plan)
    for anchor in (anchor for anchor in anchors if anchor in columns and anchor not in categories):
        leaks = find_leaks(columns, anchor, plan.certain_factors if len(columns) > 2 else columns, categories)
        guesses |= {header: Guess("ignored", reason, not plan.certain_factors) for header, reason in leaks.items()}
    guesses |= {a: Guess("ignored", "A target is computed from it.") for a in anchors if a not in plan.factors}
    guesses |= targets | {header: Guess(role) for header, role in settled.items()}
    for header, used in sources.items():
        results = [source for source in used if source in anchors or source in plan.responses or source in named]
        leak = Guess("ignored", f"Its formula uses the response '{results[0]}'.") if results else Guess("input")
        guesses.setdefault(header, leak)
    guesses = {header: guesses.get(header, Guess("input")) for header in kinds}
    inputs = [header for header in columns if guesses[header].role == "input"]
    for header in (header for header, guess in guesses.items() if guess.role == "group" and guess.doubtful):
        if reason := _why_no_group(table, kinds, header, inputs):
            guesses[header] = Guess("ignored", reason)
    return replace(
        choices,
        roles={header: guess.role for header, guess in guesses.items()},
        kinds=kinds,
        settled=tuple(settled),
        reasons={header: guess.reason for header, guess in guesses.items() if guess.reason},
        doubts=tuple(header for header, guess in guesses.items() if guess.doubtful),
    )


def sampled_columns(table: Table, kinds: dict[str, Kind], headers: Sequence[str]) -> dict[str, Floats]:
    """The columns' values on distinct rows, and on few enough to judge at once."""
    if not headers:
        return {}
    rows = sample_rows(table.row_count)
    x = np.column_stack([table.column(header).values(kinds[header])[rows] for header in headers])
    return dict(zip(headers, x[first_rows(row_labels(x))].T.copy(), strict=True))


def _set_aside(table: Table, kinds: dict[str, Kind], settled: dict[str, Role]) -> dict[str, Guess]:
    """The columns that are neither factor nor response."""
    guesses = {header: Guess(role) for header, role in settled.items() if role == "group"}
    lots = {}
    for column in (column for column in table.columns if settled.get(column.header, "ignored") == "ignored"):
        kind = kinds[column.header]
        if (names.names_material(column.name) or names.names_run(column.name)) and not column.unit and kind != "date":
            values = present(column.values(kind))
            count = len(np.unique(values))
            if FEWEST_GROUPS <= count <= 0.75 * len(values) and (values == values.round()).all():
                lots[column.header] = count
                guesses[column.header] = Guess("ignored", "It names a lot, sample or run. It could be the group.")
                continue
        if reason := why_unusable(column, kind, table):
            unsure = reason == NAMED_IDENTIFIER and names.names_material(column.name) and not _is_varied(column.numbers)
            guesses[column.header] = Guess("ignored", reason, unsure)
    lots = {header: count for header, count in lots.items() if header not in settled}
    if lots and "group" not in settled.values():
        reason = "Rows of one lot, sample or run are alike, so they are kept together when models are tested."
        guesses[max(lots, key=lambda header: lots[header])] = Guess("group", reason, doubtful=True)
    return guesses


def _why_no_group(table: Table, kinds: dict[str, Kind], header: str, inputs: Sequence[str]) -> str:
    if not inputs:
        return ""
    settings = row_labels(np.column_stack([table.column(h).values(kinds[h]) for h in inputs]))
    count = joined_groups(settings, [table.column(header).values(kinds[header])]).max() + 1
    if count < FEWEST_GROUPS:
        return "It labels repeats of the same settings, so it cannot set rows apart for testing."
    return NAMED_IDENTIFIER if count > settings.max() and names.names_run(table.column(header).name) else ""


def _named_responses(table: Table, headers: Sequence[str]) -> list[str]:
    coordinates = {"x", "y"} <= {column.name.casefold() for column in table.columns}
    return [header for header in headers if names.names_response(table.column(header).name, coordinates)]


def _guess_targets(
    table: Table, free: dict[str, Floats], named: Sequence[str], plan: Plan, settled: dict[str, Role]
) -> dict[str, Guess]:
    measured = {h: values for h, values in free.items() if not names.names_scatter(table.column(h).name)} or free
    if found := [header for header in measured if header in named]:
        return dict.fromkeys(found, Guess("target", "Its name marks it as a response."))
    if found := [header for header in measured if header in plan.responses]:
        varied = [header for header in found if _is_varied(measured[header])] or found
        for header in list(varied):
            if header in varied:
                copies = find_leaks({h: measured[h] for h in varied}, header, factors=varied[: varied.index(header)])
                varied = [h for h in varied if not copies.get(h, "").startswith("It ")]
        many = len(varied) > MOST_GUESSED_TARGETS
        if many:
            return {varied[0]: Guess("target", "It is the first of many responses.", doubtful=True)}
        reason = FOLLOWS if plan.inferred else "It is a response to the planned factors."
        return dict.fromkeys(varied, Guess("target", reason, plan.inferred))
    waiting = [column.header for column in table.columns if not column.filled and column.header not in settled]
    if plan.factors and waiting:
        return dict.fromkeys(waiting, Guess("target", "It waits for the results of the planned runs."))
    varied = [header for header, values in measured.items() if _is_varied(values)] or list(measured)
    reason = "The data does not show which columns are results. This one was taken because it comes last."
    return dict.fromkeys(varied[-1:], Guess("target", reason, doubtful=len(free) > 2))


def _is_varied(values: Floats) -> bool:
    """Unlike a flag or a count of attempts."""
    return len(np.unique(present(values))) > min(4, len(present(values)) / 2)


def _is_cause(values: Floats, before: list[Floats]) -> bool:
    """Independent of the inputs, and yet it helps to explain the target, which is the last of `before`."""
    *inputs, target = before
    return is_free(values, inputs) and 1 - explained(target, [*inputs, values]) < 0.9 * (1 - explained(target, inputs))


def _other_responses(
    table: Table,
    columns: dict[str, Floats],
    categories: Sequence[str],
    targets: Sequence[str],
    named: Sequence[str],
    plan: Plan,
) -> dict[str, Guess]:
    order = list(columns)
    targets = [header for header in targets if header in columns]
    first = min(map(order.index, targets), default=len(order))
    quantities = {names.quantity_of(table.column(header).name) for header in targets} - {frozenset()}
    guesses = {}
    for position, header in enumerate(order):
        name = table.column(header).name
        if header in plan.factors or header in targets:
            continue
        if names.quantity_of(name) in quantities and names.quantity_of(name) != frozenset(names.words_of(name)):
            guesses[header] = Guess("ignored", "It is another statistic of a target, such as its scatter.")
        elif plan.inferred and header in plan.responses and header not in named:
            guesses[header] = Guess("ignored", FOLLOWS, doubtful=True)
        elif header in plan.responses or header in named:
            guesses[header] = Guess("ignored", "It is another response, which is not known before a run.")
        elif header in categories:
            continue
        elif plan.factors:
            guesses[header] = Guess("input", "It has no planned levels. Ignore it if it is a result of the run.", True)
        elif position > first >= len(order) / 2 and _is_cause(
            columns[header], [columns[h] for h in order[: first + 1]]
        ):
            reason = "It comes after the target, but acts as an input does. Ignore it if it is a result of the run."
            guesses[header] = Guess("input", reason, doubtful=True)
        elif position > first >= len(order) / 2:
            reason = (
                "It comes after the target, so it may be another result. Make it an input if it is known before a run."
            )
            guesses[header] = Guess("ignored", reason, doubtful=True)
        elif targets and position == first - 1 > 1 and not has_levels(columns[header]):
            reason = "Results often stand side by side. Ignore it, and any before it, if it is not known before a run."
            guesses[header] = Guess("input", reason, doubtful=True)
    return guesses
