import json

import pytest
from pypdf import PdfReader

from app.cli.dispatch import dispatch
from tests.app.report.chapters import text_of


@pytest.fixture
def target(faults, capsys):
    def target(name, *options):
        assert dispatch(["effects", str(faults / name), *options, "--json"]) == 0
        return json.loads(capsys.readouterr().out)["targets"][0]

    return target


def test_terms_curvature_and_lack_of_fit(target):
    found = target("centre_points.csv")
    assert found["terms"][1] == {
        "name": "speed",
        "coefficient": pytest.approx(5.9875 / 2),
        "standard_error": pytest.approx((found["error"]["sum_of_squares"] / 4 / 8) ** 0.5),
        "p": pytest.approx(found["factors"][0]["p"]),
        "freedom": 4,
        "vif": pytest.approx(1),
    }
    assert found["curvature_p"] < 1e-6 and found["lack_of_fit_p"] > 0.05
    assert found["pure_error"]["sum_of_squares"] == pytest.approx(0.1)


def test_blocks_and_tests_that_the_runs_cannot_give(target):
    found = target("blocks.csv", "--block-by", "Block")
    assert round(found["factors"][0]["f"], 2) == 64.99 and found["blocks"][0]["freedom"] == 3
    assert found["curvature_p"] is None and found["lack_of_fit_p"] is None


def test_named_terms_are_the_terms_and_reach_the_report(target, tmp_path):
    options = "--target", "efficiency", "--terms", "amplitude", "amplitude^2", "feed rate*frequency"
    found = target("screen22.csv", *options, "--report", str(tmp_path / "r.pdf"))
    names = ["Constant", "amplitude", "amplitude²", "frequency × feed rate", "Day = 1", "Day = 2"]
    assert [term["name"] for term in found["terms"]] == names and found["terms"] == found["regression"]["terms"]
    assert any("Regression of efficiency" in text_of(page) for page in PdfReader(tmp_path / "r.pdf").pages)
