import xml.etree.ElementTree as ET
from dataclasses import astuple, fields, replace
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QSizeF

from app.plots import export, layers
from app.plots.chart import Axis, Chart, Grid, charts_of
from app.plots.geometry import shapes
from app.plots.geometry.ticks import choose_ticks, number_labels, round_steps
from app.plots.painting.painters import PAINTERS
from app.plots.scene.sheet import Sheet
from app.plots.theme import Theme
from tests.app.plots.gallery import gallery, network

pytestmark = pytest.mark.usefixtures("qapp")
GALLERY = gallery()


def sheet_of(drawing, width=420, height=300):
    sheet = Sheet(drawing, Theme(), QSizeF(width, height))
    sheet.reveal()
    return sheet


def spoilt(chart, change):
    def spoil(layer):
        arrays = {each.name: getattr(layer, each.name) for each in fields(layer) if each.name != "rows"}
        return replace(
            layer, **{name: change(value) for name, value in arrays.items() if isinstance(value, np.ndarray)}
        )

    return replace(chart, layers=tuple(map(spoil, chart.layers)))


def test_every_kind_of_layer_can_be_painted():
    assert set(PAINTERS) == set(get_args(layers.Layer))


@pytest.mark.parametrize("name", GALLERY)
def test_every_chart_is_drawn_as_vectors_with_its_axis_names_and_has_its_numbers(name):
    drawing = GALLERY[name]
    svg, (headers, rows) = export.svg_of(sheet_of(drawing)).decode(), export.table_of(drawing)
    assert "<image" not in svg
    assert all(chart.y.label in svg for chart in charts_of(drawing))
    assert rows and {len(row) for row in rows} == {len(headers)}


@pytest.mark.parametrize(
    "change",
    [lambda values: values * np.nan, np.ones_like, np.zeros_like, lambda values: values * -1e15],
    ids=["missing", "constant", "zero", "huge"],
)
def test_awkward_numbers_still_give_a_chart(change):
    for chart in (charts_of(drawing)[0] for drawing in GALLERY.values()):
        sheet = sheet_of(spoilt(chart, change))
        assert chart.y.label in export.svg_of(sheet).decode()
        assert np.isfinite([sheet.panels[0].canvas.x_range, sheet.panels[0].canvas.y_range]).all()


def test_layers_without_data_and_tiny_sizes_still_give_a_chart():
    for name in ("scatter", "curve", "log", "histogram", "boxes", "beeswarm", "rose", "network"):
        assert export.image_of(sheet_of(spoilt(GALLERY[name], lambda values: values[:0]), 30, 30)).width() == 90


def test_an_svg_file_clips_the_data_but_not_the_names():
    drawing = ET.fromstring(export.svg_of(sheet_of(Grid((GALLERY["contours"], GALLERY["curve"]), 2), 800)))
    clipped = [group for group in drawing.iter() if "clip-path" in group.attrib]
    clipped_text = "".join(text for group in clipped for text in group.itertext())
    for name in ("Height [m]", "Time [s]", "Runs"):
        assert clipped and name in "".join(drawing.itertext()) and name not in clipped_text


def test_a_crowd_goes_into_a_vector_file_as_one_picture():
    assert export.svg_of(sheet_of(network(25_000))).count(b"<image") == 2


def test_the_legend_lies_above_the_data_however_long_it_is():
    drawn = tuple(layers.Line(np.arange(2), np.arange(2), f"A series with a long name {n}", n) for n in range(6))
    sheet = sheet_of(Chart(Axis(), Axis(), drawn))
    assert 50 < sheet.header_height <= sheet.panels[0].mapRectToParent(sheet.panels[0].canvas.area).top()


def test_charts_that_share_an_axis_have_one_range_and_line_up():
    charts = [
        Chart(Axis(name), Axis("y"), (layers.Line(np.arange(2), np.array([0, top])),))
        for name, top in (("", 1), ("x", 9))
    ]
    first, second = (panel.canvas for panel in sheet_of(Grid(tuple(charts), share_y=True)).panels.values())
    assert first.y_range == second.y_range and first.y(9) == second.y(9)


@given(st.floats(-1e9, 1e9), st.floats(-8, 0), st.floats(1.2, 8))
def test_tick_labels_are_distinct_and_say_where_they_stand(low, digits, least):
    high = low + max(abs(low), 1e-9) * 10**digits
    values = round_steps(low, high, least)
    plain = str.maketrans("−", "-", ",")
    read = [float(label.translate(plain)) for label in number_labels(values)]
    assert len(values) >= int(least) and read == pytest.approx(values, abs=(high - low) / 1000)


def test_a_log_axis_is_labelled_with_its_values():
    ticks = choose_ticks(Axis(log=True), (-0.1, 3.1), 300, QSizeF(), Theme(), upright=False)
    assert dict(zip(ticks.values, ticks.labels, strict=True)) == {0: "1", 1: "10", 2: "100", 3: "1,000"}


def test_a_box_has_tukeys_whiskers():
    assert astuple(shapes.quartiles(layers.Box(np.array([1, 2, 3, 4, 100, np.nan])))) == (1, 2, 3, 4, 4)


def test_a_swarm_stays_in_its_category_and_keeps_its_values():
    (layer,) = GALLERY["beeswarm"].layers
    x, y = shapes.drawn_positions(layer)
    assert (x == layer.x).all() and (y.round() == layer.y).all() and np.ptp(y - layer.y) > 0.5


def test_every_bar_keeps_its_name_in_a_low_view():
    names = tuple(f"input {number}" for number in range(40))
    chart = Chart(Axis("Effect"), Axis(categories=names), (layers.Bars(np.arange(40), np.ones(40), horizontal=True),))
    svg = export.svg_of(sheet_of(chart, height=200)).decode()
    assert all(f">{name}<" in svg for name in names)


@pytest.mark.parametrize(
    "name", ["颗粒与混合器壁之间的滚动阻力系数以及高湿度 [kg/m³]", "Коэффициент трения скольжения о стенку [мм]"]
)
def test_a_long_axis_name_wraps_whole_if_it_can_and_keeps_both_ends_if_not(name):
    theme = Theme()
    assert "".join(theme.wrap(name, theme.width(name) * 0.6, 2)).replace(" ", "") == name.replace(" ", "")
    first, second = theme.wrap(name, 90, 2)
    assert first.startswith(name[:3]) and second.endswith(name[-4:]) and max(map(theme.width, (first, second))) <= 90


@pytest.mark.parametrize(("width", "height", "columns"), [(2400, 1200, 4), (1250, 480, 4), (850, 300, 3), (2400, 0, 6)])
def test_a_large_screen_gets_fewer_columns_where_charts_would_be_tall_and_thin(width, height, columns):
    sheet = Sheet(Grid((GALLERY["curve"],) * 12), Theme(), QSizeF(width, height))
    assert {len(row) for row in sheet.rows} == {columns}
