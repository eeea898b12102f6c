"""Guessing what each column is for. Roles that the user gave are kept, and the others follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from core.arrays import Floats
from core.errors import InputError
from core.tables import names
from core.tables.choices import Choices, Role
from core.tables.derived import sources_of, with_derived
from core.tables.patterns import is_explained
from core.tables.roles.guess import Guess, sampled_columns
from core.tables.roles.labels import set_aside, why_no_group
from core.tables.roles.leaks import find_leaks
from core.tables.roles.plan import Plan, find_plan, run_sheet_plan
from core.tables.roles.records import FOLLOWS, guess_by_name, guess_in_records
from core.tables.roles.targets import guess_targets
from core.tables.table import Kind, Table, find_column

OTHER_RESPONSE = Guess("ignored", "It is another response, which is not known before a run.")
STATISTIC = Guess("ignored", "It is another statistic of a target, such as its scatter.")
ENDING = Guess("ignored", "It tells how a run ended, which is not known before it.")
EXTRA = Guess("ignored", "The plan is complete without it, so it was probably measured.", doubtful=True)
UNPLANNED = Guess("input", "It has no planned levels, so it may be a result.", doubtful=True)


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
    if not given:
        return choices
    unsure = [header for header in choices.doubts if choices.roles[header] == "ignored"]
    return settle(choices, {header: "ignored" for header in (*choices.inputs, *unsure) if header not in given})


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
    kinds |= {header: "category" for header in run_sheet_plan(table).factors if kinds[header] == "text"}
    settled = {header: choices.roles[header] for header in choices.settled if header in kinds}
    sources = {derived.header: sources_of(table, derived.formula) for derived in choices.derived}
    guesses = _guess(table, kinds, settled, sources)
    return replace(
        choices,
        roles={header: guess.role for header, guess in guesses.items()},
        kinds=kinds,
        settled=tuple(settled),
        reasons={header: guess.reason for header, guess in guesses.items() if guess.reason},
        doubts=tuple(header for header, guess in guesses.items() if guess.doubtful),
    )


def _guess(
    table: Table, kinds: dict[str, Kind], settled: dict[str, Role], sources: Mapping[str, Sequence[str]]
) -> dict[str, Guess]:
    """For each of `kinds`. `sources` are the columns behind each derived one. A later step overrules an earlier."""
    sheet = run_sheet_plan(table)
    guesses = {h: guess for h, guess in set_aside(table, kinds, settled).items() if h not in sheet.factors}
    columns = sampled_columns(table, kinds, [header for header in table.headers if header not in guesses])
    categories = [header for header in columns if kinds[header] != "number"]
    given = [header for header, role in settled.items() if role == "target"]
    named = _named_responses(table, [h for h in columns if h not in categories and h not in sheet.factors])
    measured = [header for header in (*given, *named) if settled.get(header) != "input"]
    plan = sheet if sheet.factors else find_plan(columns, categories, measured)

    free = {header: values for header, values in columns.items() if header not in settled and header not in categories}
    targets = dict.fromkeys(given, Guess("target")) or guess_targets(table, free, named, plan, settled)
    # A derived target stands where the measurement behind it does.
    anchors = [sources[header][-1] if header in sources else header for header in targets]
    results = dict.fromkeys(named, OTHER_RESPONSE)
    results |= dict.fromkeys(_statistics(table, [h for h in columns if h not in plan.factors], anchors), STATISTIC)
    results |= {header: ENDING for header in columns if header not in sheet.factors and names.names_ending(header)}
    for anchor in (anchor for anchor in anchors if anchor in columns and anchor not in categories):
        leaks = find_leaks(columns, anchor, plan.certain_factors, categories)
        results |= {header: Guess("ignored", reason, not plan.certain_factors) for header, reason in leaks.items()}
    rest = {header: values for header, values in columns.items() if header in anchors or header not in results}
    if plan.certain_factors:
        results |= _beside_plan(table, kinds, rest, plan)
    else:
        by = [columns[header] for header in plan.factors]
        followers = [h for h in rest if h in plan.responses and h not in anchors and is_explained(columns[h], by)]
        rest = {header: values for header, values in rest.items() if header not in followers}
        results |= guess_in_records(table, kinds, rest, anchors) | dict.fromkeys(followers, FOLLOWS)
    results |= {a: Guess("ignored", "A target is computed from it.") for a in anchors if a not in plan.factors}
    guesses |= results | targets | {header: Guess(role) for header, role in settled.items()}

    withheld = [header for header, guess in results.items() if guess.role == "ignored"]
    for header, used in sources.items():
        unknown = [h for h in used if h in anchors or (h in withheld and guesses[h].role != "input")]
        leak = Guess("ignored", f"Its formula uses the response '{unknown[0]}'.") if unknown else Guess("input")
        guesses.setdefault(header, leak)
    guesses = {header: guesses.get(header, Guess("input")) for header in kinds}
    inputs = [header for header in columns if guesses[header].role == "input"]
    for header in (header for header, guess in guesses.items() if guess.role == "group" and guess.doubtful):
        if reason := why_no_group(table, kinds, header, inputs):
            guesses[header] = Guess("ignored", reason)
    return guesses


def _named_responses(table: Table, headers: Sequence[str]) -> list[str]:
    coordinates = {"x", "y"} <= {column.name.casefold() for column in table.columns}
    return [header for header in headers if names.names_response(table.column(header).name, coordinates)]


def _beside_plan(table: Table, kinds: dict[str, Kind], columns: Mapping[str, Floats], plan: Plan) -> dict[str, Guess]:
    unplanned = [header for header in columns if header not in plan.factors and kinds[header] == "number"]
    guesses = {header: EXTRA if header in plan.extras else UNPLANNED for header in unplanned}
    guesses |= guess_by_name([table.column(header) for header in unplanned])
    return guesses | {header: OTHER_RESPONSE for header in columns if header in plan.responses}


def _statistics(table: Table, headers: Sequence[str], targets: Sequence[str]) -> list[str]:
    """Such as 'hardness min', where the target is 'hardness' or 'mean hardness'."""
    quantities = {names.quantity_of(table.column(header).name) for header in targets} - {frozenset()}
    statistics = [table.column(header) for header in headers if names.names_statistic(table.column(header).name)]
    return [column.header for column in statistics if names.quantity_of(column.name) in quantities]
