"""A calibration's answer as a command prints it."""

from typing import Any

import numpy as np

from app.cli.console import TextTable
from core.calibration.results import Calibration, Estimate
from core.calibration.tabulation import matches_table, parameters_table, verification_table
from core.calibration.verification import Verification
from core.calibration.wording import headline
from core.tabulation import Tabulation


def answer_keys(answer: Calibration) -> dict[str, Any]:
    return {
        "runs": answer.runs,
        "parameters": list(map(_parameter_keys, answer.parameters)),
        "matches": [
            {
                "name": match.label,
                "at_fault": match.at_fault,
                **({"x": match.x} if match.along else {}),
                **{
                    key: getattr(match, key)[... if match.along else 0]
                    for key in ("measured", "error", "best", "low", "high")
                },
            }
            for match in answer.matches
        ],
        "conflict": answer.conflict or None,
        "findings": answer.findings,
        "further_test": answer.further_test or None,
        "warnings": [*filter(None, [answer.conflict]), *answer.cautions, *answer.notes],
        "r_hat": answer.r_hat,
        "effective_draws": answer.effective_draws,
    }


def answer_text(answer: Calibration) -> list[str | TextTable]:
    said = [answer.conflict, *answer.findings, answer.further_test, *answer.cautions, *answer.notes]
    return [headline(answer), *map(_text_table, (parameters_table(answer), matches_table(answer))), *filter(None, said)]


def verification_keys(verification: Verification) -> dict[str, Any]:
    keys = ("runs", "failed", "difference", "allowed", "scatter", "lab_scatter", "standing")
    results = [
        {"name": each.match.label} | {key: getattr(each, key) for key in keys} for each in verification.agreements
    ]
    return {"verified": verification.is_confirmed, "results": results}


def verification_text(verification: Verification) -> list[str | TextTable]:
    return [verification.headline, _text_table(verification_table(verification)), *verification.remarks]


def _parameter_keys(estimate: Estimate) -> dict[str, Any]:
    variable = estimate.variable
    best, low, high = variable.cells(np.array([estimate.best, estimate.low, estimate.high]))
    ends = {"low": None, "high": None, "likely": estimate.likely} if variable.categories else {"low": low, "high": high}
    return {"name": variable.name, "unit": variable.unit, "best": best, **ends, "standing": estimate.standing}


def _text_table(table: Tabulation) -> TextTable:
    return TextTable(table.headers, table.texts)
