"""What `fit` says of a curve."""

from dataclasses import asdict
from typing import Any

from app.surrogate.curves.figures import curve_figures
from core.curves.results import MODEL, CurveResult
from core.curves.verdict import judge_curve
from core.wording import quoted


def curve_data(result: CurveResult) -> dict[str, Any]:
    """With the keys of a number's, as far as they apply."""
    verdict, score = judge_curve(result), asdict(result.score)
    shares = sorted(zip(result.shares.tolist(), result.inputs, strict=True), key=lambda pair: -pair[0])
    return {
        "name": result.target.name,
        "unit": result.target.unit,
        "along": result.along.name,
        "inputs": [each.name for each in result.inputs],
        "rows": len(result.rows),
        "test_rows": 0,
        "chosen": MODEL,
        "recommended": MODEL,
        "leaderboard": [{"model": MODEL, **score}],
        "test": None,
        "expected": score,
        "within": result.bound,
        "grade": verdict.grade,
        "verdict": verdict.headline,
        "cautions": verdict.cautions,
        "advice": verdict.advice,
        "notes": [verdict.evidence, *result.notes],
        "importance": [{"name": each.name, "share": share} for share, each in shares],
    }


def curve_text(result: CurveResult) -> list[str]:
    verdict, inputs = judge_curve(result), quoted((each.name for each in result.inputs), at_most=12)
    return [
        f"{result.target.label} along {result.along.label}, from {inputs}",
        verdict.headline,
        "; ".join(f"{label}: {value}" for label, value, _ in curve_figures(result)),
        verdict.evidence,
        *result.notes,
        *verdict.cautions,
        *verdict.advice,
        "",
    ]
