"""Guessing what each column is for. Roles that the user gave are kept, and the others follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.tables import names
from core.tables.cells import fold
from core.tables.choices import Choices, Role
from core.tables.curve_column import CurveColumn
from core.tables.derived import sources_of, with_derived
from core.tables.roles.dependence import is_function
from core.tables.roles.evidence import Sign
from core.tables.roles.labels import BLOCK, guess_labels, is_label
from core.tables.roles.marks import Sample, sample_columns
from core.tables.roles.plan import WHOLE_PLOT, run_sheet_plan
from core.tables.roles.sides import COUNTER, LEAK, NAMED_RESPONSE, Guess, tell_sides
from core.tables.roles.unusable import why_unusable
from core.tables.roles.worded_levels import find_worded_factors, has_worded_levels, with_word_questions
from core.tables.table import Column, Kind, Table, find_column, find_curve, is_named

MOST_GUESSED_TARGETS = 6
PLAIN_RESULTS = NAMED_RESPONSE, Sign.FOLLOWS.reason, Sign.UNPLANNED.reason, Sign.RESULT.reason
FEWEST_FOR_A_FLAG = 10
"""From so many rows on, a result with two values is a flag, and gives way to others as a target."""


def guess_choices(table: Table, targets: Sequence[str] = (), inputs: Sequence[str] = ()) -> Choices:
    """`targets` and `inputs` are the user's words for columns. Given inputs are the only ones."""
    return with_named_roles(table, Choices(), targets, inputs)


def with_named_roles(table: Table, choices: Choices, targets: Sequence[str], inputs: Sequence[str]) -> Choices:
    full = with_derived(table, choices)
    named = {text: find_curve(table, text) for text in targets}
    if named and table.curves:
        choices = replace(choices, curves={curve.header: curve in named.values() for curve in table.curves})
        targets = [text for text in targets if not named[text]]
    # A long table's x is no input of its runs, but is easily thought of as one.
    inputs = [text for text in inputs if not any(is_named(curve.along, text) for curve in table.curves)]
    wanted, given = ([find_column(full, text).header for text in texts] for texts in (targets, inputs))
    if both := set(wanted) & set(given):
        raise InputError(f"'{both.pop()}' cannot be both a target and an input.")
    roles: dict[str, Role] = {**dict.fromkeys(wanted, "target"), **dict.fromkeys(given, "input")}
    choices = guess_again(table, settle(choices, roles))
    if named and not wanted:
        choices = settle(choices, dict.fromkeys(choices.targets, "ignored"))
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


def with_curve_roles(choices: Choices, headers: Sequence[str], wanted: bool) -> Choices:
    """The columns keep their roles."""
    return replace(choices, curves=choices.curves | dict.fromkeys(headers, wanted))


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
    curves = {curve.header: choices.curves.get(curve.header, is_a_result(curve)) for curve in table.curves}
    choices = replace(choices, curves=curves)
    return _beside_curves(table, choices) if choices.curve_targets else _guess_again(table, choices)


def _beside_curves(table: Table, choices: Choices) -> Choices:
    """The curves stand as a last column, so no other need be the target. Those that are plainly results are too."""
    header = choices.curve_targets[0] + " (curve)"
    # Its values mean nothing: an input that alone decided a curve's level would be taken for a copy of it.
    stand_in = Column(header, header, "", "number", np.random.default_rng(0).random(table.row_count))
    widened = replace(table, columns=(*table.columns, stand_in), curves=())
    guessed = _guess_again(widened, settle(choices, {header: "target"}))
    roles = {h: role for h, role in guessed.roles.items() if h != header}
    if not any(roles[h] == "target" for h in guessed.settled if h != header):
        results = [h for h, why in guessed.reasons.items() if why in PLAIN_RESULTS and guessed.kinds[h] == "number"]
        roles |= dict.fromkeys(results[:MOST_GUESSED_TARGETS], "target")
    return replace(
        guessed,
        roles=roles,
        kinds={h: guessed.kinds[h] for h in roles},
        settled=tuple(h for h in guessed.settled if h != header),
    )


def is_a_result(curve: CurveColumn) -> bool:
    """Unlike a step count or a clock beside the curves' x, which is the same line in every run."""
    name = curve.target.name
    if names.names_clock(name) or names.names_identifier(name) or names.names_scatter(name):
        return False
    return not len(curve.x) or bool(
        np.ptp(curve.y) and np.ptp(curve.x) and abs(np.corrcoef(curve.x, curve.y)[0, 1]) < 1 - 1e-6
    )


def _guess_again(table: Table, choices: Choices) -> Choices:
    full = with_derived(table, choices)
    kinds = {column.header: choices.kinds.get(column.header, column.kind) for column in full.columns}
    kinds |= {header: "category" for header in run_sheet_plan(table).factors if kinds[header] == "text"}
    settled = {header: choices.roles[header] for header in choices.settled if header in kinds}
    sources = {derived.header: sources_of(table, derived.formula) for derived in choices.derived}
    # What the user predicts is a number, and so is what a formula uses.
    numeric = {h for h, role in settled.items() if role == "target"}.union(*sources.values())
    kinds |= {c.header: c.kind for c in table.columns if c.header in numeric and has_worded_levels(c)}
    given = [header for header, role in settled.items() if role == "input"]
    worded = [h for h in find_worded_factors(table, given) if h not in numeric and h not in choices.kinds]
    guesses = _guess(table, kinds | dict.fromkeys(worded, "category"), settled, sources)
    factors = [header for header in worded if guesses[header].role == "input"]
    kinds |= dict.fromkeys(factors, "category")
    guesses = guesses if factors == worded else _guess(table, kinds, settled, sources)
    guesses |= with_word_questions(table, kinds, {h: guess for h, guess in guesses.items() if h not in settled})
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
    """For each of `kinds`. `sources` are the columns behind each derived one."""
    sheet = run_sheet_plan(table)
    open_columns = [column for column in table.columns if settled.get(column.header) not in ("input", "target")]
    own = {header: Guess("block", BLOCK) for header in sheet.blocks}
    own |= {header: Guess("block", BLOCK) for header in table.headers if fold(header) == fold(WHOLE_PLOT)}
    own |= {header: Guess("ignored", "It says what the settings must keep.") for header in sheet.constraints}
    own = {column.header: own[column.header] for column in open_columns if column.header in own}
    open_columns = [column for column in open_columns if column.header not in own]
    labels = [c.header for c in open_columns if is_label(c, kinds[c.header], c.header in sheet.factors)]
    reasons = {c.header: why_unusable(c, kinds[c.header], table) for c in open_columns if c.header not in sheet.factors}
    guesses = {header: Guess("ignored", reason) for header, reason in reasons.items() if reason} | own
    aside = {*guesses, *labels, *(header for header, role in settled.items() if role in ("group", "block"))}
    columns = sample_columns(table, kinds, [header for header in table.headers if header not in aside])

    targets = {header: Guess("target") for header, role in settled.items() if role == "target"}
    # A derived target stands where the measurement behind it does.
    anchors = [sources[header][-1] if header in sources else header for header in targets]
    sides = tell_sides(columns, sheet, anchors, [header for header, role in settled.items() if role == "input"])
    free = [column for column in columns if column.header not in settled and not column.category]
    waiting = [column.header for column in table.columns if not column.filled and column.header not in settled]
    targets = targets or _guess_targets(free, sides, waiting)
    guesses |= sides | targets | {header: Guess(role) for header, role in settled.items()}
    inputs = {header: guesses[header] for header in sides if guesses[header].role == "input"}
    guesses |= guess_labels(table, kinds, [h for h in labels if h not in settled], inputs, "group" in settled.values())

    measured = [header for header, side in sides.items() if "input" not in (side.role, guesses[header].role)]
    for header, used in sources.items():
        unknown = [source for source in used if source in measured or source in anchors]
        leak = Guess("ignored", f"Its formula uses the response '{unknown[0]}'.") if unknown else Guess("input")
        guesses.setdefault(header, leak)
    return {header: guesses[header] for header in kinds}


def _guess_targets(columns: Sequence[Sample], sides: Mapping[str, Guess], waiting: Sequence[str]) -> dict[str, Guess]:
    """The responses to a design, or the columns that follow the inputs, or else the last."""
    why = {column: sides[column.header].reason for column in columns}
    results = [c for c in columns if sides[c.header].role == "ignored" and why[c] != COUNTER]
    if not results and waiting and columns:
        return dict.fromkeys(waiting, Guess("target", "It waits for the results of the planned runs."))
    results = [c for c in results if not names.names_scatter(c.column.name) and not why[c].endswith(LEAK)] or results
    results = [c for c in results if c.levels > 2 or why[c] == NAMED_RESPONSE or c.count < FEWEST_FOR_A_FLAG] or results
    if responses := [column for column in results if why[column] == NAMED_RESPONSE]:
        return {column.header: Guess("target", NAMED_RESPONSE) for column in responses}
    distinct = list[Sample]()
    for column in (c for c in results if why[c] in (Sign.FOLLOWS.reason, Sign.UNPLANNED.reason)):
        if len(distinct) <= MOST_GUESSED_TARGETS and not any(is_function(column, c) for c in distinct):
            distinct.append(column)
    if len(distinct) > MOST_GUESSED_TARGETS and Sign.PLANNED.reason in why.values():
        return {distinct[0].header: Guess("target", "It is the first of many responses.", doubtful=True)}
    if distinct and len(results) <= MOST_GUESSED_TARGETS:
        chosen = [c for c in results if c in distinct or not any(is_function(c, d) for d in distinct)]
        unsure = any(side.doubtful and side.reason != COUNTER for side in sides.values())
        return {column.header: Guess("target", why[column], unsure) for column in chosen}
    named = [column for column in results[-3:] if column.sound == "result"]
    reason = Sign.RESULT.reason if named else "It comes last, as results usually do."
    last = Guess("target", reason, doubtful=len(sides) > 2)
    return {column.header: last for column in (named or results or columns)[-1:]}
