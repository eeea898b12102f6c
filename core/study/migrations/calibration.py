"""Format 2 to 3: values to match become measurements, and their confirmation runs become verification runs.

The settings that matched are dropped, since their ranges ignored the model's error. The recommended set is kept.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

Json = dict[str, Any]
Arrays = Mapping[str, np.ndarray]


def from_format_2(study: Json, arrays: Arrays) -> Json:
    tables = study["experiments"]
    names = [name for name in dict.fromkeys((study["in_view"], *tables)) if _matches(tables[name]["screening"])]
    if not names:
        return study
    first = tables[names[0]]["screening"]
    measured = {name: _measurements(name, tables[name]["screening"]) for name in names}
    question = {key: first["request"][key] for key in ("bounds", "constraints", "seed")}
    calibration = {
        "question": question | {"measurements": [each for name in names for each in measured[name]]},
        # Each table was calibrated on its own, perhaps to another material.
        "left_out": [_key(each) for name in names[1:] for each in measured[name]],
        "checks": [check for name in names for check in _checks(name, tables[name]["screening"], arrays)],
        "earlier_set": _settings(first["optimum"]["proposals"], first["chosen"], arrays) if _matched(first) else {},
    }
    for screening in filter(_matched, (each["screening"] for each in tables.values())):
        made_from = {key: stamp for key, stamp in screening["made_from"].items() if key == "next_runs"}
        screening |= {"optimum": None, "chosen": 0, "contests": [], "made_from": made_from}
    return study | {"calibration": calibration, "in_view": names[0]}


def _only_matches(goals: list[Json]) -> bool:
    return {goal["aim"] for goal in goals} - {"watch"} == {"match"}


def _matches(screening: Json) -> list[Json]:
    goals = screening.get("request", {}).get("goals", [])
    return [goal for goal in goals if goal["aim"] == "match" and goal["value"] is not None] * _only_matches(goals)


def _matched(screening: Json) -> bool:
    return bool(screening.get("optimum")) and _only_matches(screening["optimum"]["goals"])


def _measurements(test: str, screening: Json) -> list[Json]:
    return [
        {"test": test, "response": goal["response"], "values": [goal["value"]], "error": goal["tolerance"]}
        for goal in _matches(screening)
    ]


def _key(measurement: Json) -> str:
    return json.dumps([measurement["test"], measurement["response"], []])


def _settings(proposals: Json, line: int, arrays: Arrays) -> Json:
    values = arrays[proposals["x"]["$array"]][line].tolist()
    return {
        factor["header"]: factor["categories"][int(value)] if factor["categories"] else value
        for factor, value in zip(proposals["factors"], values, strict=True)
    }


def _checks(test: str, screening: Json, arrays: Arrays) -> list[Json]:
    checks: dict[str, Json] = {}
    for run in screening.get("confirmations", []):
        settings = _settings(run["expected"], 0, arrays)
        for response, value in zip(
            run["expected"]["responses"], arrays[run["measured"]["$array"]].tolist(), strict=True
        ):
            if not math.isnan(value):
                new = {"parameters": settings, "results": {"test": test, "response": response["header"], "values": []}}
                checks.setdefault(json.dumps(new), new)["results"]["values"].append(value)
    return list(checks.values())
