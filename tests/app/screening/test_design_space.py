import json

import numpy as np
import pytest
from pypdf import PdfReader

from app.cli.dispatch import dispatch
from app.plots.export import table_of
from app.screening.optimise.bounds import WANDER as WANDER_COLUMN
from app.screening.workspace import CONFIRM, OPTIMISE
from app.surrogate.workspace import USE
from core.optimisation.request import Goal, Request
from core.study.experiment import Screening
from core.study.file import open_study, save_study
from core.study.optimising import Optimising
from core.study.study import Study
from tests.app.cell_typing import click_cell, type_keys
from tests.app.plots.mouse import click_at
from tests.app.screening.blend import DENSITY, FACTORS, LIMITS, fitted, responses, true_chance, write_blends
from tests.app.screening.test_workspace import enter  # noqa: F401

BOUNDS = ["--bound", "density=1560:", "flow=15:20", "dust=:3.4"]
WANDER = ["--wander", "fine=1", "medium=1", "coarse=1", "pressure=2"]


@pytest.fixture(scope="module")
def blends(tmp_path_factory):
    return fitted(write_blends(tmp_path_factory.mktemp("blends") / "blends.csv"))


@pytest.fixture
def optimise(blends, tmp_path, capsys):
    save_study(Study.of(modelling=blends), tmp_path / "blend.grainfit")

    def optimise(*words, status=0):
        assert dispatch(["optimise", str(tmp_path / "blend.grainfit"), *map(str, words), "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return optimise


def test_limits_alone_give_a_setpoint_its_chance_a_box_and_a_report(qapp, optimise, tmp_path):
    data = optimise(*BOUNDS, *WANDER, "--save", "--report", tmp_path / "blend.pdf")
    assert data["chance"] == pytest.approx(true_chance(list(data["settings"].values())), abs=0.02)
    assert tuple(each["name"] for each in data["box"]) == FACTORS
    low, high = np.array([[each["low"], each["high"]] for each in data["box"]]).T
    x = np.random.default_rng(0).uniform(low, high, (500, 4))
    x[:, 2] = 100 - x[:, :2].sum(axis=1)
    assert true_chance(x[(x[:, 2] >= low[2]) & (x[:, 2] <= high[2])], 20) > 0.95 and (high - low).min() > 2
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "blend.pdf").pages).split())
    assert f"{low[3]:g} to {high[3]:g}" in text and "Chance that all limits hold" in text
    sheet = text[text.index("2. Measure") :]
    assert "at least 1560" in sheet and "at least 15 and at most 20" in sheet and "is not as wanted" in sheet

    reopened = Optimising(open_study(tmp_path / "blend.grainfit").experiment)
    assert reopened.optimum.design_space.chances[0] == data["chance"]
    assert reopened.searched[0].interval(reopened.optimum.proposals.x)[1] == reopened.optimum.proposals.low[0, 0]
    assert reopened.asking(request=reopened.request.with_safe_chance(95)).optimum is None


def test_a_limit_out_of_reach_is_an_answer_and_bad_wander_is_refused(optimise):
    data = optimise("--bound", "density=1700:", "dust=:4")
    assert (data["box"], data["at_fault"]) == ([], [DENSITY]) and data["chance"] < 0.01
    for words, said in (
        (["--wander", "fine=-1"], "0 or more"),
        (["--wander", "pressure=500"], "range of only 80"),
        (["--wander", "dust=1"], "not among the factors"),
        (["--wander", "fine"], "COL=SD"),
        (["--safe", "0.9"], "in per cent"),
    ):
        assert said in optimise(*BOUNDS, *words, status=2)


def test_limits_typed_in_the_window_give_a_map_and_settings_that_a_run_confirms(
    window,
    session,
    blends,
    settle,
    enter,  # noqa: F811
    click,
    qtbot,
):
    goals = tuple(Goal(name, low=low, high=high) for name, (low, high) in LIMITS.items() if name != DENSITY)
    session.load(Study.of(modelling=blends, screening=Screening(request=Request(goals))))
    workspace = window.show_workspace("screening")
    workspace.go_to(OPTIMISE)
    page = workspace.current_page
    enter(page.goals.lines[0].fields["low"], "1560")
    assert page.headline.text().startswith("At the most robust settings") and "no wander" in page.detail.text()
    click(page.wander)
    click_cell(qtbot, page.bounds.table, 2, WANDER_COLUMN)
    type_keys(qtbot, "0\n2,5\n")
    settle()
    assert "the wander of pressure" in page.detail.text() and page.chance.chart.drawing.triangle
    qtbot.keyClick(page.chance.axes.up, "p")
    settle()
    assert page.chance.chart.drawing.y.label == FACTORS[3]

    workspace.go_to(CONFIRM)
    settle()
    form, x = workspace.current_page.form, session.optimising.optimum.proposals.x
    for field, value in zip(form.measured.values(), responses(x)[0], strict=True):
        field.setText(f"{value:.2f}")
    click(form.check)
    assert session.optimising.is_confirmed


def test_a_blend_is_mapped_as_a_triangle_that_can_be_clicked(window, session, blends, settle):
    session.load(Study.of(modelling=blends))
    workspace = window.show_workspace("surrogate")
    workspace.go_to(USE)
    page = workspace.current_page
    page.tabs.setCurrentIndex(1)
    settle()
    chart = page.map.view.drawing
    headers, rows = table_of(chart)
    *parts, density = np.array([row[:4] for row in rows], float).T
    assert tuple(name.rpartition(": ")[2] for name in headers[:3]) == FACTORS[:3] and sum(parts) == pytest.approx(100)
    pressure = np.full(len(density), page.map.point[FACTORS[3]])
    assert density == pytest.approx(responses(np.column_stack([*parts, pressure]))[:, 0], abs=15)
    click_at(page.map.view, *chart.triangle.place(np.array([32.0, 17, 51])))
    settle()
    blend = [session.modelling.use.point[header] for header in FACTORS[:3]]
    assert blend == pytest.approx([32, 17, 51], abs=0.5) and sum(blend) == pytest.approx(100)
