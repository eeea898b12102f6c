import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from app.plots.chart import Grid
from app.report import blocks
from app.report.typesetting.flow import Strip, paginate
from app.report.typesetting.lettering import BODY
from app.report.typesetting.pdf import Document, render
from tests.app.plots.gallery import gallery

pytestmark = pytest.mark.usefixtures("qapp")


def pages_of(*chapters, summary=(), paper="A4", if_room=()):
    document = Document("Trial <b>7</b>", "", "1 May 2026", paper, None, summary, chapters, if_room)
    return PdfReader(io.BytesIO(render(document))).pages


def text_of(page):
    return " ".join(page.extract_text().split())


def test_text_can_be_selected_and_stays_as_it_was_written():
    written = 'μ Δφ <b>x</b> =1+1 a"b &amp; efficiency'
    content = [blocks.Paragraph(written, style) for style in ("body", "lead", "note", "warning")]
    content += [blocks.Bullets([written]), blocks.Facts([("a", written)]), blocks.Table(["h"], [[written]])]
    (page,) = pages_of(summary=[*content, blocks.KeyFigures([(written, "1")])])
    assert text_of(page).count(written) == 8 and text_of(page).startswith("Trial <b>7</b>")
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
    assert f"Runs 2 End {len(pages)}" in texts[0] and "End" in texts[-1]


def test_a_wide_table_is_split_and_loses_no_cell():
    cells = [f"{column}.123456" for column in range(40)]
    text = text_of(pages_of(blocks.Table(["Name", *map(str, range(40))], [["first", *cells]]))[1])
    assert re.findall(r"\d+\.123456", text) == cells and text.count("first") == text.count("Continued") + 1 > 2


def test_charts_are_vectors_with_numbered_axes_and_a_grid_runs_on():
    charts = gallery()
    pages = pages_of(*map(blocks.Figure, charts.values()), blocks.Figure(Grid((charts["curve"],) * 14, 2), "The end."))
    texts = list(map(text_of, pages))
    assert not any(page.images for page in pages)
    assert "Measured [%]" in texts[1] and "0.2 0.4 0.6" in texts[1]
    assert " ".join(texts).count("Cohesion [J/m³]") == 1 + 14 and "The end." in texts[-1]


def test_the_optional_picture_never_overfills_the_first_page():
    picture = [blocks.Figure(gallery()["scatter"])]
    assert "Parity" in text_of(pages_of(if_room=picture)[0])
    (page,) = pages_of(summary=[blocks.Paragraph("A line.")] * 30, if_room=picture)
    assert "Parity" not in text_of(page)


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
