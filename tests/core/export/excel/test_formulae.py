"""Live formulae, with new rows typed in and recalculated by LibreOffice."""

import itertools
from dataclasses import replace
from functools import cache

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from core.export.excel import predict_sheet
from core.export.excel.predict_sheet import FILLED, OUT_OF_RANGE, SHEET, UNREADABLE, add_predict_sheet, why_no_formulae
from core.models import forms
from core.tables.formula import FUNCTIONS
from tests.core.export.models import INPUTS, NEW_ROWS, as_typed, every_model, fitted, recalculated

ODD_ROWS = [["1,5", 800, "2"], [0.5, 800, "steel"], [0.5, 800, ' A"B'], [0.5, 800, 2], [9, 800, "2"], [None, 800, "2"]]


@cache
def models():
    """Every catalogue model that has formulae, and forms that small fits do not reach."""
    found = {case: fitted(*case) for case in every_model() if not why_no_formulae(fitted(*case))}
    base = fitted("Gaussian process")
    width, random = len(base.predictor.encoder.sources), np.random.default_rng(0)
    factors = np.array(list(itertools.combinations_with_replacement(range(-1, width), 4)))
    calls = [f"{name}({'x0/4+0.5' if f.nin == 1 else 'x0, x1'})" for name, f in FUNCTIONS.items()]
    made = {
        "long polynomial": forms.Linear(factors, random.normal(0, 0.01, len(factors)), 0.1),
        "every function": forms.Formula(f"({' + '.join(calls)}) / 50 + -x0**2 / pi + cbrt(x1 - 2) * 2**-1e-1"),
        "blend": forms.Blend((base.predictor.form, fitted("Ridge").predictor.form), np.array([0.7, 0.3])),
        "bent up": replace(base.predictor.form.members[0], target_strength=2.0),
        "bent down": replace(base.predictor.form.members[0], target_strength=-2.0),
    }
    return found | {name: replace(base, predictor=replace(base.predictor, form=form)) for name, form in made.items()}


@pytest.fixture(scope="module")
def workbook(tmp_path_factory):
    """One sheet with all the models as targets, so that LibreOffice starts once."""
    path = tmp_path_factory.mktemp("formulae") / "model.xlsx"
    typed = [*as_typed(NEW_ROWS), *ODD_ROWS]
    with pytest.MonkeyPatch.context() as patch, xlsxwriter.Workbook(path) as book:
        patch.setattr(predict_sheet, "LIVE_ROWS", len(typed) + 1)
        add_predict_sheet(book, list(models().values()))
    book = openpyxl.load_workbook(path)
    for row, cells in enumerate(typed, start=2):
        for column, value in enumerate(cells, start=1):
            cell = book[SHEET].cell(row, column)
            cell.value, cell.data_type = value, "s" if isinstance(value, str) else "n"
    book.save(path)
    return path


@pytest.fixture(scope="module")
def values(workbook):
    (path,) = recalculated([workbook], workbook.parent)
    sheet = openpyxl.load_workbook(path, data_only=True, read_only=True)[SHEET]
    return list(sheet.iter_rows(max_col=len(INPUTS) + len(models()) + 1, values_only=True))


def test_formulae_match_the_application(values):
    for column, (name, surrogate) in enumerate(models().items(), start=len(INPUTS)):
        calculated = np.array([row[column] for row in values[1 : len(NEW_ROWS) + 1]], dtype=float)
        np.testing.assert_allclose(calculated, surrogate.predict(NEW_ROWS), atol=1e-7, rtol=0, err_msg=str(name))


def test_bad_typing_gives_a_note_and_no_number(values):
    rows = values[len(NEW_ROWS) + 1 :]
    assert [row[-1] or "" for row in rows] == [UNREADABLE, UNREADABLE, "", "", OUT_OF_RANGE, FILLED, ""]
    assert not any(rows[index][len(INPUTS)] for index in (0, 1, -1))
    expected = next(iter(models().values())).predict(np.array([[0.5, 800, 2], [0.5, 800, 4]]))
    assert [row[len(INPUTS)] for row in rows[2:4]] == pytest.approx(expected)


def test_headers_stay_text(values):
    assert values[0][: len(INPUTS)] == tuple(variable.header for variable in INPUTS)


def test_formulae_keep_within_excels_length(workbook):
    row = next(openpyxl.load_workbook(workbook, read_only=True)[SHEET].iter_rows(min_row=2, values_only=True))
    assert 2000 < max(len(str(getattr(cell, "text", cell))) for cell in row) < 8000


def test_only_trees_and_neighbours_have_no_formulae():
    for case in every_model():
        form = fitted(*case).predictor.form
        parts = form.members if isinstance(form, forms.Blend) else [form]
        searching = forms.Trees | forms.RampedTrees | forms.Neighbours
        assert (case in models()) != any(isinstance(part, searching) for part in parts), case
