import numpy as np
import pytest
from PySide6.QtCore import QBuffer, QSizeF
from PySide6.QtGui import QImageReader

from app.plots import export, layers, movie
from app.plots.chart import Axis, Camera, Chart, ColourScale
from app.plots.painting.footer import bar_length
from app.plots.painting.space import WIDEST_ROD
from app.plots.scene.sheet import Sheet
from app.plots.theme import Theme

pytestmark = pytest.mark.usefixtures("qapp")
WHITE = 0xFFFFFF


def picture(layer, azimuth=270, elevation=0):
    """The pixels of the plotting area, by default with x to the right and z up."""
    axis, scale = Axis(limits=(-2, 2), ticks=False), ColourScale(limits=(0, 1), heat=True)
    chart = Chart(axis, axis, (layer,), scale=scale, equal=True, camera=Camera(azimuth, elevation), scale_bar="m")
    sheet = Sheet(chart, Theme(), QSizeF(400, 400))
    pixels, canvas = movie.pixels_of(export.image_of(sheet, 2)), sheet.panels[0].canvas
    left, top, right, bottom = (round(2 * edge) for edge in canvas.area.getCoords())
    return pixels[top:bottom, left:right], canvas


def middle_red(pixels):
    return pixels[len(pixels) // 2, pixels.shape[1] // 2] >> 16


@pytest.mark.parametrize("kind", ["spheres", "rods"])
def test_what_is_nearer_hides_what_is_behind(kind):
    centres, values = np.array([[0, -1.0, 0], [0, 1, 0]]), np.array([0.3, 1])
    arms = np.array([[1.0, 0, 0], [0, 0, 1]])
    layer = layers.Spheres(centres, np.full(2, 0.5), values)
    if kind == "rods":
        layer = layers.Rods(centres - arms, centres + arms, values, 1, 1)
    assert middle_red(picture(layer)[0]) > 180 and middle_red(picture(layer, 90)[0]) < 110


def test_a_sphere_is_where_and_as_large_as_the_scale_bar_says():
    pixels, canvas = picture(layers.Spheres(np.array([[1.0, 0, 1]]), np.array([0.5]), np.ones(1)))
    unit = 2 * canvas.pixels_a_unit
    down, right = np.nonzero(pixels[: len(pixels) // 2] != WHITE)
    assert len(down) == pytest.approx(np.pi * (unit / 2) ** 2, rel=0.04)
    assert (right.mean(), down.mean()) == pytest.approx((pixels.shape[1] / 2 + unit, len(pixels) / 2 - unit), abs=2)
    assert bar_length(canvas, 0.7 * canvas.pixels_a_unit) == (0.5, "500 mm")


@pytest.mark.parametrize("weight", [0.5, 1])
@pytest.mark.parametrize("degrees", [0, 20, 45, 135])
def test_a_rod_is_as_wide_as_the_key_says_at_any_slope(degrees, weight):
    arm = np.array([[np.cos(np.radians(degrees)), 0, np.sin(np.radians(degrees))]])
    pixels, canvas = picture(layers.Rods(-arm, arm, np.array([weight]), 1, 1))
    drawn = (pixels >> 8 & 255 < 128) & (pixels >> 16 > pixels >> 8 & 255)
    assert drawn.sum() / (4 * canvas.pixels_a_unit) / 2 == pytest.approx(weight * WIDEST_ROD, rel=0.15)


@pytest.mark.parametrize("colours", [1, 3, 200])
def test_qt_reads_the_movie_back(colours):
    random = np.random.default_rng(colours)
    palette = random.choice(32, (colours, 3)) * 8 @ [1 << 16, 1 << 8, 1]
    frames = palette[random.integers(colours, size=(2, 150, 201))].astype(np.uint32)
    buffer = QBuffer()
    buffer.setData(movie.gif_start(201, 150) + b"".join(movie.gif_frame(each, 0.25) for each in frames) + movie.END)
    reader = QImageReader(buffer)
    assert reader.imageCount() == 2
    assert np.array_equal([movie.pixels_of(reader.read()) for _ in frames], frames)
    assert reader.nextImageDelay() == 250
