import io
from types import SimpleNamespace

import numpy as np
import pytest
from pypdf import PdfReader

from app.report.blocks import Paragraph
from app.report.settings_sheet import settings_sheet
from app.report.typesetting.layout import Document, Layout
from app.report.typesetting.pdf import render
from core.optimisation.request import Goal
from core.tables.dataset import Variable
from tests.core.optimisation.exact import optimum

LONG = "Mean residence time of the near-size fraction on the upper deck, in section {}."


@pytest.mark.parametrize("count", [1, 16, 40])
def test_the_sheet_is_one_page_with_every_setting(qapp, count):
    factors = tuple(Variable(LONG.format(index), LONG.format(index)) for index in range(count))
    x = np.random.default_rng(0).random((50, count))
    found = optimum([Goal("y", "maximise")], x=x, factors=factors, y="x0", t="x0")
    sheet = settings_sheet(SimpleNamespace(optimum=found, screening=SimpleNamespace(chosen=0), is_confirmed=False))
    pdf = render(Document(title="Trial", date="", body=[Paragraph("Before")], sheets=sheet), Layout("Letter"))
    _, page = (" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages)
    assert "Operator" in page and "Wanted" not in page and all(factor.name in page for factor in factors)
