"""The worksheet that predicts typed rows with live formulae."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from core.arrays import Floats
from core.export.excel.formulae import predictor_cell
from core.export.excel.working_cells import NUMBERS_SHEET, ROW, NoFormulae, Working, number, span
from core.models.domain import BOUND_SLACK
from core.models.surrogate import Surrogate
from core.prediction.columns import column_names
from core.tables.dataset import Variable
from core.tables.scales import off_scale, on_scale
from core.tables.writing import add_sheet

SHEET = "Predict"
LIVE_ROWS, EXAMPLE_ROWS = 50, 5
UNREADABLE = "An input is not a number, or not a category that the model knows"
OUT_OF_RANGE = "An input is outside the range of the data"
FILLED = "A missing input was given a typical value"


class _Row(NamedTuple):
    """The formulae of one row."""

    headers: list[str]
    shown: list[str]
    working: Working
    lists: dict[str, str]
    """For each input that has categories, the range that lists them."""


def why_no_formulae(*surrogates: Surrogate) -> str:
    """Empty if the models can be written as formulae, on one sheet."""
    try:
        _row(surrogates)
    except NoFormulae as reason:
        return str(reason)
    return ""


def _row(surrogates: Sequence[Surrogate]) -> _Row:
    inputs = surrogates[0].inputs
    typed = [f"{xl_col_to_name(column)}{ROW}" for column in range(len(inputs))]
    headers = [*(each.header for each in inputs), *(column_names(s.target, surrogates)[0] for s in surrogates), "note"]
    working = Working(len(headers) + 1)
    lists = {
        v.header: working.store(v.header, np.array(v.categories)[:, None]).column(0) for v in inputs if v.categories
    }
    values = [_read(working, cell, lists.get(each.header)) for each, cell in zip(inputs, typed, strict=True)]
    given = working.add("inputs given", f'SUMPRODUCT(--(TRIM({span(typed)})<>""))')
    understood = working.add("inputs understood", f"COUNT({span(values)})")
    beyond = working.total("inputs out of range", [term for each in surrogates for term in _range_tests(each, values)])
    cells = [predictor_cell(working, each.predictor, values) for each in surrogates]
    shown = [f'IF(OR({given}=0,{understood}<{given}),"",{cell})' for cell in cells]
    doubts = f'IF({beyond}>0,"{OUT_OF_RANGE}",IF({given}<{len(inputs)},"{FILLED}",""))'
    shown.append(f'IF({given}=0,"",IF({understood}<{given},"{UNREADABLE}",{doubts}))')
    return _Row(headers, shown, working, lists)


def add_predict_sheet(workbook: Any, surrogates: Sequence[Surrogate]) -> None:
    """The inputs, the predictions and a note come first. The working follows in the same rows, folded away."""
    headers, shown, working, lists = _row(surrogates)
    inputs, examples = surrogates[0].inputs, surrogates[0].domain.x[:EXAMPLE_ROWS]
    sheet = add_sheet(workbook, SHEET, [*headers, "", *(step.label for step in working.steps)], [])
    _write_inputs(workbook, sheet, inputs, examples, lists)
    known = [each.predict(examples).tolist() for each in surrogates]
    for row in range(1, LIVE_ROWS + 1):
        for index, formula in enumerate(shown):
            # Protected View and previews show the stored value. An empty one makes LibreOffice calculate.
            stored = known[index][row - 1] if index < len(known) and row <= len(examples) else ""
            sheet.write_formula(row, len(inputs) + index, _in_row(formula, row), None, stored)
        for column, step in enumerate(working.steps, working.first_column):
            formula = _in_row(step.formula, row)
            sheet.write_formula(row, column, f"{{{formula}}}" if step.array else formula, None, "")
    sheet.set_column(len(headers) - 1, len(headers) - 1, len(OUT_OF_RANGE))
    last = working.first_column + len(working.steps) - 1
    sheet.set_column(working.first_column, last, 16, None, {"level": 1, "hidden": True})
    _write_blocks(workbook, working)


def _in_row(formula: str, row: int) -> str:
    return f"={formula.replace(ROW, str(row + 1))}"


def _read(working: Working, cell: str, categories: str | None) -> str:
    if categories is None:
        return working.add("input", f"IF(ISNUMBER({cell}),{cell},NA())")
    # MATCH on the names themselves would take * and ? for wildcards.
    same = f'EXACT(LOWER(SUBSTITUTE({cell}," ","")),LOWER(SUBSTITUTE({categories}," ","")))'
    return working.add("category", f"MATCH(1,--{same},0)-1", array=True)


def _range_tests(surrogate: Surrogate, values: list[str]) -> list[str]:
    domain, tests = surrogate.domain, []
    log = [place in domain.logged for place in range(len(values))]
    ends = on_scale([domain.low, domain.high], log)
    slack = BOUND_SLACK * (ends[1] - ends[0])
    for cell, low, high in zip(values, *off_scale([ends[0] - slack, ends[1] + slack], log), strict=True):
        tests.append(f"IFERROR(IF(OR({cell}<{number(low)},{cell}>{number(high)}),1,0),0)")
    return tests


def _write_inputs(workbook: Any, sheet: Any, inputs: Sequence[Variable], x: Floats, lists: dict[str, str]) -> None:
    look = {"bg_color": "#FFF9E5", "border": 1, "border_color": "#D9D9D9"}
    # In a cell that is formatted as text, a category such as =1+1 or 1-2 stays as it is typed.
    for_numbers, for_names = workbook.add_format(look), workbook.add_format({**look, "num_format": "@"})
    for column, variable in enumerate(inputs):
        for row in range(LIVE_ROWS):
            if row >= len(x):
                sheet.write_blank(row + 1, column, None, for_names if variable.categories else for_numbers)
            elif variable.categories:
                sheet.write_string(row + 1, column, variable.categories[int(x[row, column])], for_names)
            else:
                sheet.write_number(row + 1, column, x[row, column], for_numbers)
        if variable.categories:
            sheet.data_validation(1, column, LIVE_ROWS, column, {"validate": "list", "source": lists[variable.header]})


def _write_blocks(workbook: Any, working: Working) -> None:
    if working.blocks:
        first, *others = working.blocks
        rows = first.cells.tolist()
        for block in others:
            rows += [[], [block.title], *block.cells.tolist()]
        add_sheet(workbook, NUMBERS_SHEET, [first.title], rows).freeze_panes(0, 0)
