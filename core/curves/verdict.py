"""What a curve's model is worth, in plain words."""

import numpy as np

from core.benchmark.verdict import ABOUT_EQUAL, FAIR_R2, GOOD_R2, USELESS_R2, Grade, Verdict, rounded_error
from core.curves.curve import quantity_of
from core.curves.results import CurveResult
from core.tables.cleaning.ledger import row_list

STRAY = 5
"""A run whose error is this many times the median run's is named."""
GRADES = (
    f"Good means an R² of at least {GOOD_R2}, and fair of at least {FAIR_R2}. R² is the share explained of how runs "
    "differ from the mean curve: the shape that they all have earns nothing."
)
HARD_ROWS = "Runs were excluded for being hard to predict, which can flatter the score."


def judge_curve(result: CurveResult) -> Verdict:
    r2, name, error = result.score.r2, quantity_of(result.target.name), rounded_error(result.bound, result.target)
    grade: Grade = "good" if r2 >= GOOD_R2 else "fair" if r2 >= FAIR_R2 else "poor"
    accuracy = f"The {name} curve is predicted to within {error} at 9 of 10 places along runs not seen."
    if r2 < USELESS_R2:
        accuracy = f"Do not use this model: it predicts the {name} curve hardly better than the mean curve does."
    elif grade == "poor":
        accuracy = (
            f"This model is too poor to base decisions on: it explains only {r2:.0%} of how {name} curves differ."
        )
    elif grade == "fair":
        accuracy += " That is good for trends, but rough for single curves."
    advice = "Add runs, and repeat a few to see how much is plain scatter. Check that no input that matters is missing."
    return Verdict(
        grade=grade,
        r2=r2,
        bound=result.bound,
        accuracy=accuracy,
        drivers="" if grade == "poor" else _drivers(result),
        evidence=f"Scored on {len(result.rows):,} runs, each left out whole, in {result.folds} folds.",
        cautions=(*result.cautions, *_strays(result)),
        advice=() if grade == "good" else (advice,),
        doubtful=grade == "poor",
    )


def _drivers(result: CurveResult) -> str:
    if len(result.inputs) < 2 or not result.shares.any():
        return ""
    first, second = np.argsort(-result.shares)[:2]
    if result.shares[second] >= ABOUT_EQUAL**2 * result.shares[first]:
        return f"What matters most is {result.inputs[first].name} and {result.inputs[second].name}, about equally."
    return f"What matters most is {result.inputs[first].name}."


def _strays(result: CurveResult) -> list[str]:
    if not (strays := result.errors > max(STRAY * float(np.median(result.errors)), result.bound)).any():
        return []
    rows, worst = row_list(result.rows[strays]), rounded_error(float(result.errors.max()), result.target)
    which = f"curves in rows {rows} are" if strays.sum() > 1 else f"curve in row {rows} is"
    return [f"The {which} predicted far worse than the rest, with an RMSE of up to {worst}."]
