"""A curve's score, for the page, the command and the report."""

from core.benchmark.verdict import rounded_error
from core.curves.results import CurveResult
from core.curves.verdict import GRADES
from core.numbers import difference


def curve_figures(result: CurveResult) -> list[tuple[str, str, str]]:
    """Each label, value and tip."""
    r2, target = result.score.r2, result.target
    return [
        ("R²", "over 0.999" if r2 >= 0.9995 else f"{r2:.3f}", GRADES),
        (
            "RMSE",
            difference(result.score.rmse, target.unit),
            "The typical error at a point of a run that was left out.",
        ),
        ("9 in 10 points", f"± {rounded_error(result.bound, target)}", "The band shows where errors are larger."),
    ]
