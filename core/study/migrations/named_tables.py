"""Format 1 to 2: two workspaces become named tables, class names become tags, and fingerprints become "current"."""

import hashlib
import json
import re
from typing import Any

Json = dict[str, Any]

TAGS = {
    **{name: name.lower() for name in ("Linear", "Trees", "Network", "Neighbours", "Formula", "Warped", "Blend")},
    "RampedTrees": "ramped trees",
    "KernelSum": "kernel sum",
    "BalanceModel": "force balance",
    "PerBinModel": "networks by bin",
}
RENAMED_FIELDS = {"Intervals": {"doubt": "uncertainty"}, "Contest": {"heats": "searches"}}
NOT_FINGERPRINTED = {"test_frames"}
GUESSED_AIMS = {
    "maximise": {"efficiency", "yield", "recovery", "throughput", "capacity", "purity", "strength"},
    "minimise": {"time", "cost", "energy", "power", "loss", "wear", "error", "consumption"},
}
PLANNED = ("design", "sheet", "calculations")
OPTIMISED = ("request", "optimum", "chosen", "contests", "runs_wanted", "purpose", "next_runs")


def from_format_1(study: Json) -> Json:
    old = study["screening"]
    modellings = {"surrogate": study["surrogate"], "screening": old["trials"]}
    has_table = {name: modelling["table"] is not None for name, modelling in modellings.items()}
    on_surrogate = has_table["surrogate"] and (old["prefer_surrogate"] or not has_table["screening"])
    optimised = "surrogate" if on_surrogate else "screening"
    tables: dict[str, Json] = {
        name: {"modelling": _with_scales(_stamped(each)), "screening": {}} for name, each in modellings.items()
    }
    tables["screening"]["planning"] = {name: old[name] for name in PLANNED}
    kernels = {name: _with_stamp(each, _basis(old["trials"])) for name, each in old["kernels"].items()}
    tables["screening"]["screening"] = {"effects": old["effects"], "effects_seen": True, "kernels": kernels}
    tables[optimised]["screening"] |= {name: old[name] for name in OPTIMISED}
    tables[optimised]["screening"]["made_from"] = dict.fromkeys(_still_current(old, modellings[optimised]), "current")
    for run in old["confirmations"]:
        headers = {each["header"] for each in run["expected"]["factors"]}
        fitting = (name for name in (optimised, *tables) if headers <= modellings[name]["choices"]["roles"].keys())
        tables[next(fitting, optimised)]["screening"].setdefault("confirmations", []).append(run)
    used = {**has_table, "screening": has_table["screening"] or old["design"]["factors"] or old["calculations"]}
    kept = {name: table for name, table in tables.items() if used[name]} or {"surrogate": tables["surrogate"]}
    only_screening_fitted = old["trials"]["results"] and not study["surrogate"]["results"]
    return _tagged(
        {
            "experiments": kept,
            "in_view": "screening" if only_screening_fitted and used["screening"] else next(iter(kept)),
            "contacts": _with_applied_stamp(study["contacts"]),
            "report": study["report"],
        }
    )


def _tagged(value: Any) -> Any:
    if isinstance(value, list):
        return [_tagged(item) for item in value]
    if not isinstance(value, dict):
        return value
    if not _is_object(value):
        return {key: _tagged(item) for key, item in value.items()}
    kind = value["$type"]
    fields = {
        RENAMED_FIELDS.get(kind, {}).get(key, key): _tagged(item) for key, item in value.items() if key != "$type"
    }
    return {"$type": TAGS[kind]} | fields if kind in TAGS else fields


def _is_object(value: Json) -> bool:
    """As against a mapping in which the user has a column named $type."""
    kind = value.get("$type")
    return isinstance(kind, str) and bool(re.fullmatch(r"([A-Z][a-z]+)+", kind)) and next(iter(value)) == "$type"


def _basis(modelling: Json) -> str:
    if modelling["table"] is None:
        return ""
    decisions = modelling["choices"] | {"settled": [], "reasons": {}, "doubts": []}
    return _fingerprint(modelling["table"]["columns"], decisions, modelling["settings"])


def _with_stamp(result: Json, basis: str) -> Json:
    return result | {"made_from": "current"} if result["made_from"] == basis else result


def _stamped(modelling: Json) -> Json:
    basis = _basis(modelling)
    return modelling | {"results": {name: _with_stamp(each, basis) for name, each in modelling["results"].items()}}


def _with_scales(modelling: Json) -> Json:
    """Every column's scale is stated, so that none is guessed under models that were fitted without it."""
    logged, choices = modelling["settings"]["preprocessing"]["log_inputs"], modelling["choices"]
    return modelling | {"choices": choices | {"logs": {header: header in logged for header in choices["roles"]}}}


def _still_current(screening: Json, modelling: Json) -> list[str]:
    """Of the optimum, the contests and the next runs."""
    basis, roles, request = _basis(modelling), modelling["choices"]["roles"], screening["request"]
    results = [modelling["results"].get(header) for header, role in roles.items() if role == "target"]
    if not all(result and result["made_from"] == basis for result in results):
        return []
    given = {goal["response"]: goal for goal in request["goals"]}
    goals = [given.get(each["target"]["header"]) or _guessed_goal(each["target"]) for each in results]
    bounds = [bound for bound in request["bounds"] if roles.get(bound["factor"]) == "input"]
    request = request | {"goals": sorted(goals, key=lambda goal: goal["response"]), "bounds": bounds}
    models = basis, [_chosen(modelling, each) for each in results]
    complete = any(g["aim"] != "watch" for g in goals) and all(
        g["aim"] != "match" or g["value"] is not None for g in goals
    )
    bases = {
        "optimum": _fingerprint(models, request, []),
        "contests": _fingerprint(models, request | {"method": "automatic", "cautious": False}),
        "next_runs": _fingerprint(
            models, request, [screening["runs_wanted"], screening["purpose"] if complete else "model"]
        ),
    }
    return [name for name, stamp in screening["made_from"].items() if stamp == bases[name]]


def _chosen(modelling: Json, result: Json) -> str:
    picked, benchmark = modelling["picked"].get(result["target"]["header"]), result["benchmark"]
    return picked if any(entry["model"] == picked for entry in benchmark["entries"]) else benchmark["recommended"]


def _guessed_goal(target: Json) -> Json:
    last_word = set(re.findall(r"[^\W\d_]+", target["name"].lower())[-1:])
    aim = next((aim for aim, words in GUESSED_AIMS.items() if words & last_word), "watch")
    unset = dict.fromkeys(("value", "tolerance", "low", "high"))
    return {"$type": "Goal", "response": target["header"], "aim": aim, **unset, "weight": 1}


def _with_applied_stamp(contacts: Json) -> Json:
    estimation, choices = contacts["estimation"], contacts["estimation_choices"]
    estimator = choices["saved"] or estimation["trials"].get(choices["method"], {}).get("estimator")
    if not (applied := estimation["application"]) or applied["estimator_fingerprint"] != _fingerprint(estimator):
        return contacts
    return contacts | {"estimation": estimation | {"application": applied | {"estimator_fingerprint": "current"}}}


def _fingerprint(*values: Any) -> str:
    """As format 1 took it. An array's name is its digest."""
    return hashlib.sha256(json.dumps(_canonical(values), sort_keys=True).encode()).hexdigest()[:32]


def _canonical(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_canonical(item) for item in value]
    if not isinstance(value, dict):
        return int(value) if isinstance(value, float) and value.is_integer() else value
    if value.keys() == {"$array"}:
        return {"$type": value["$array"]}
    fields = {key: _canonical(item) for key, item in value.items()}
    if not _is_object(value):
        return fields
    fields = {key: item for key, item in fields.items() if key not in NOT_FINGERPRINTED}
    return {"$type": hashlib.sha256(json.dumps([fields], sort_keys=True).encode()).hexdigest()[:32]}
