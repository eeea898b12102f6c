"""Columns computed by a formula that the user writes in the names of other columns."""

import re
from dataclasses import replace

import numpy as np

from core.errors import InputError
from core.tables.cells import tidy
from core.tables.choices import Choices, DerivedColumn
from core.tables.formula import FUNCTIONS, evaluate
from core.tables.table import Column, Table, find_column
from core.tables.units import split_header
from core.wording import quoted

LONGEST_FORMULA = 1000
_SYMBOLS = {"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "²": "**2", "³": "**3", ";": ",", "ln": "log", "π": "pi"}
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"


def translate(formula: str, table: Table) -> tuple[str, tuple[str, ...]]:
    """The formula in x0, x1, ..., and the headers that those stand for, in the table's order."""
    if len(formula) > LONGEST_FORMULA:
        raise InputError(f"A formula may have at most {LONGEST_FORMULA:,} characters.")
    spellings = {text for column in table.columns for text in (column.header, column.name)}
    # The longest name wins, so that a column called L/S is not a division.
    known = sorted((text for text in spellings if not re.fullmatch(_NUMBER, text)), key=len, reverse=True)
    token = re.compile(
        rf"(?P<function>(?:{'|'.join(FUNCTIONS)}|ln)(?=\s*\())"
        rf"|(?P<name>{'|'.join(map(re.escape, known)) or '(?!)'})(?![^\W²³])"
        rf"|\"(?P<quoted>[^\"]+)\"|(?P<symbol>{_NUMBER}|pi\b|\*\*|[-+*/^×·÷−²³(),;π])|(?P<unknown>\w+|\S)",
        re.IGNORECASE,
    )
    parts: list[Column | str] = []
    for match in token.finditer(tidy(formula).removeprefix("=")):
        if match["unknown"]:
            raise InputError(
                f"'{match['unknown']}' in the formula is neither a column nor a function. The columns are "
                f"{quoted((column.name for column in table.columns), 12)}, and the functions {', '.join(FUNCTIONS)}."
            )
        text = match["name"] or match["quoted"]
        parts.append(find_column(table, text) if text else _SYMBOLS.get(match[0].lower(), match[0].lower()))
    used = [column for column in table.columns if column in parts]
    if not used:
        raise InputError("The formula must use at least one column.")
    for column in used:
        if column.kind in ("category", "text"):
            raise InputError(f"'{column.header}' does not hold numbers, so a formula cannot use it.")
    expression = " ".join(part if isinstance(part, str) else f"x{used.index(part)}" for part in parts)
    try:
        evaluate(expression, np.ones((1, len(used))))
    except (SyntaxError, ValueError, RecursionError, OverflowError):
        raise InputError(
            f"'{formula}' is not a complete formula. Check the brackets, write * for every product, "
            "and use a point as the decimal mark."
        ) from None
    return expression, tuple(column.header for column in used)


def sources_of(table: Table, formula: str) -> tuple[str, ...]:
    return translate(formula, table)[1]


def compute(table: Table, derived: DerivedColumn) -> Column:
    expression, headers = translate(derived.formula, table)
    values = evaluate(expression, np.column_stack([table.column(header).numbers for header in headers]))
    return Column(derived.header, *split_header(derived.header), "number", values)


def with_derived(table: Table, choices: Choices) -> Table:
    """The table as the user sees it: the derived columns follow those that were read."""
    if not choices.derived:
        return table
    return replace(table, columns=(*table.columns, *(compute(table, derived) for derived in choices.derived)))


def add_derived(table: Table, choices: Choices, header: str, formula: str) -> Choices:
    """The new column has no role until the roles are guessed again."""
    derived = DerivedColumn(tidy(header) or tidy(formula), tidy(formula))
    if derived.header in (*table.headers, *(other.header for other in choices.derived)):
        raise InputError(f"There is a column '{derived.header}' already. Choose another name.")
    if not compute(table, derived).filled:
        raise InputError(f"'{formula}' has no value in any row. Look for a division by 0 or the logarithm of 0.")
    return replace(choices, derived=(*choices.derived, derived))


def remove_derived(choices: Choices, header: str) -> Choices:
    return replace(choices, derived=tuple(derived for derived in choices.derived if derived.header != header))
