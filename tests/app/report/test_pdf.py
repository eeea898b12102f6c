import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from app.plots.chart import Grid
from app.report import blocks
from app.report.typesetting.flow import Strip, depth, paginate
from app.report.typesetting.layout import Document, Layout
from app.report.typesetting.lettering import BODY
from app.report.typesetting.pdf import render
from tests.app.plots.gallery import gallery
from tests.app.report.chapters import text_of

pytestmark = pytest.mark.usefixtures("qapp")


def pages_of(*body, summary=(), paper="A4"):
    document = Document(title="Trial <b>7</b>", date="1 May 2026", first_page=summary, body=body)
    return PdfReader(io.BytesIO(render(document, Layout(paper)))).pages


def test_text_can_be_selected_and_stays_as_it_was_written():
    written = 'μ Δφ <b>x</b> =1+1 a"b &amp; efficiency'
    content = [blocks.Paragraph(written, style) for style in ("body", "lead", "note", "warning", "comment")]
    content += [blocks.Bullets([written]), blocks.Facts([("a", written)]), blocks.Table(["h"], [[written]])]
    (page,) = pages_of(summary=[*content, blocks.KeyFigures([(written, "1")])])
    assert text_of(page).count(written) == 9 and text_of(page).startswith("Trial <b>7</b>")
    fonts = [
        font.get_object()["/DescendantFonts"][0]["/FontDescriptor"] for font in page["/Resources"]["/Font"].values()
    ]
    assert all("LiberationSans" in font["/FontName"] and "/FontFile2" in font for font in fonts)


@pytest.mark.parametrize(("paper", "points"), [("A4", (595, 842)), ("Letter", (612, 792))])
def test_a_long_table_runs_on_under_its_header_and_the_contents_know_the_pages(paper, points):
    table = blocks.Table(["Run", "Mass [kg]"], [[f"run{number}", "1.5"] for number in range(120)])
    pages = pages_of(blocks.Heading("Runs", 1), table, blocks.Heading("End", 1), paper=paper)
    texts = list(map(text_of, pages))
    assert (pages[0].mediabox.width, pages[0].mediabox.height) == points
    assert [int(number) for number in re.findall(r"run(\d+)", " ".join(texts))] == list(range(120))
    assert all("Run Mass [kg]" in text for text in texts if "run" in text)
    assert all(text.endswith(f"Page {number} of {len(pages)}") for number, text in enumerate(texts, 1))
    assert f"1 Runs {len(pages)} End" in texts[0] and "End" in texts[-1]


def test_a_wide_table_is_split_and_loses_no_cell():
    cells = [f"{column}.123456" for column in range(40)]
    text = text_of(pages_of(blocks.Table(["Name", *map(str, range(40))], [["first", *cells]]))[0])
    assert re.findall(r"\d+\.123456", text) == cells and text.count("first") == text.count("Continued") + 1 > 2


def test_charts_are_vectors_with_numbered_axes_and_a_grid_runs_on():
    charts = gallery()
    pages = pages_of(*map(blocks.Figure, charts.values()), blocks.Figure(Grid((charts["curve"],) * 14, 2), "The end."))
    texts = list(map(text_of, pages))
    assert not any(page.images for page in pages)
    assert "Measured [%]" in texts[0] and "0.2 0.4 0.6" in texts[0]
    assert " ".join(texts).count("Cohesion [J/m³]") == 1 + 14 and "The end." in texts[-1]


def test_a_crowded_first_page_is_set_smaller_and_stays_one_page():
    (page,) = pages_of(summary=[*[blocks.Paragraph("A line.")] * 30, blocks.Figure(gallery()["scatter"])])
    assert "Parity" in text_of(page) and text_of(page).count("A line.") == 30


@pytest.mark.parametrize("lines", range(0, 130, 7))
def test_no_page_after_the_first_is_nearly_empty(lines):
    line, layout = blocks.Paragraph("A line."), Layout("A4")
    _, *pages = layout.pages(Document(title="", date="", first_page=[line] * 28, body=[line] * lines))
    assert all(depth(page) >= 0.3 * layout.frame.height() for page in pages)


def test_a_headline_is_one_line():
    headline = "A blend of models predicts packing fraction to within 0.012 in 9 of 10 runs it has not seen."
    (page,) = pages_of(summary=[blocks.Paragraph(f"{headline} More follows.", "lead")])
    assert headline in [" ".join(line.split()) for line in page.extract_text().splitlines()]


@given(st.lists(st.tuples(st.integers(1, 60), st.integers(0, 20), st.booleans(), st.sampled_from([0, 0, 0.5, 1]))))
def test_every_strip_is_placed_once_in_order_and_within_the_page(shapes):
    strips = [Strip(height, print, *rest) for height, *rest in shapes]
    pages = paginate(strips, 100)
    assert [strip for page in pages for _, strip in page] == strips
    for page in pages:
        bottoms = [top + strip.height for top, strip in page]
        assert bottoms[-1] <= 100 and all(top >= bottom for (top, _), bottom in zip(page[1:], bottoms, strict=False))


def test_a_heading_is_not_left_at_the_foot_of_a_page():
    text, heading, figure = Strip(70, print), Strip(10, print, keep_with_next=True), Strip(50, print)
    assert paginate([text, heading, figure], 100) == [[(0, text)], [(0, heading), (10, figure)]]


@given(st.text("aW μ粒😀-", max_size=80))
def test_broken_lines_fit_and_lose_no_letter(text):
    lines = BODY.lines(text, 60)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "") and max(map(BODY.width, lines)) <= 61


def test_rows_of_key_figures_stay_on_one_page():
    figures = blocks.KeyFigures([(f"figure{number}", "1") for number in range(8)])
    for lines in range(20, 45):
        pages = pages_of(*[blocks.Paragraph("line")] * lines, figures)
        assert [count for page in pages if (count := text_of(page).count("figure"))] == [8]
