"""A campaign in the making: from a dropped deck, and from what is typed and clicked. It may be unfinished."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

from core.campaigns.campaign import STATUS, Campaign, Parameter, Result, Value, check_campaign, reading_of, value_text
from core.campaigns.decks.script import PLACEHOLDER
from core.campaigns.decks.survey import DeckParameter, survey_deck
from core.campaigns.decks.telling import is_campaign, is_script
from core.campaigns.file import read_campaign
from core.campaigns.table import RUN
from core.errors import InputError
from core.tables.cells import typed_number

Use = Literal["Fixed", "Range", "List", "Seed"]
LOG_FROM_RATIO = 100
"""Spread evenly over two decades, nine runs in ten would fall in the upper one."""
REDUCTIONS = {"last": "last value", "peak": "peak", "lowest": "lowest value", "mean": "mean over the end"}


def draft_campaign(paths: Sequence[Path]) -> Campaign:
    """From a campaign file, or from the one of these decks that reads the most files. Nothing is run."""
    if files := [path for path in paths if is_campaign(path)]:
        return read_campaign(files[0])
    path, survey = max(((path, survey_deck(path)) for path in paths), key=lambda pair: len(pair[1].files))
    others = [other.name for other in paths if other.parent == path.parent and other.name not in survey.files]
    command = survey.campaign.command if is_script(path) else ""
    campaign = replace(survey.campaign, command=command, files=(path.name, *others))
    return replace(campaign, parameters=tuple(filter(None, map(_first_guess, offered_parameters(campaign)))))


def offered_parameters(campaign: Campaign) -> list[DeckParameter]:
    """Those of the files, but for what the command itself sets, and those of the command."""
    found: dict[str, DeckParameter] = {}
    for name in campaign.files:
        try:
            found = {each.name: each for each in survey_deck(Path(campaign.folder, name)).parameters} | found
        except InputError:
            continue  # a folder, a pattern or a mesh
    overruled = re.findall(r"\s-v(?:ar)?\s+(\w+)", campaign.command)
    offered = {name: each for name, each in found.items() if name not in overruled}
    for name in PLACEHOLDER.findall(campaign.command):
        offered.setdefault(name, found.get(name) or DeckParameter(name=name, file="", value=None, required=True))
    return list(offered.values())


def _first_guess(offered: DeckParameter) -> Parameter | None:
    # With one seed for all runs, the models would take that packing's luck for the material's behaviour.
    if offered.is_seed:
        return Parameter(name=offered.name, replicates=1)
    if offered.suggested_range:
        return used_as(Parameter(name=offered.name), "Range", offered)
    return Parameter(name=offered.name, value=offered.value) if offered.required else None


def use_of(parameter: Parameter) -> Use:
    if parameter.replicates is not None:
        return "Seed"
    return "List" if parameter.values else "Fixed" if parameter.low is None and parameter.high is None else "Range"


def used_as(parameter: Parameter, use: Use, offered: DeckParameter | None) -> Parameter:
    """With the values that the deck suggests, to be typed over."""
    bare = Parameter(name=parameter.name, unit=parameter.unit)
    known = (parameter.value, offered and offered.value, *parameter.values, parameter.low)
    value: Value | None = next((each for each in known if isinstance(each, float | str)), None)
    if use == "Range":
        around = sorted((value / 2, value * 1.5)) if isinstance(value, float) and value else (0.0, 1.0)
        low, high = (float(f"{end:.6g}") for end in (offered and offered.suggested_range) or around)
        return replace(bare, low=low, high=high, log=0 < LOG_FROM_RATIO * low <= high)
    if use == "List":
        return replace(bare, values=(1.0 if value is None else value,))
    return replace(bare, replicates=1) if use == "Seed" else replace(bare, value=value)


def typed_values(text: str) -> tuple[Value, ...]:
    """Numbers or words, with semicolons between."""
    parts = [part.strip() for part in text.split(";") if part.strip()]
    return tuple(part if math.isnan(number := typed_number(part)) else number for part in parts)


def with_parameter(campaign: Campaign, parameter: Parameter, offered: DeckParameter | None) -> Campaign:
    """One that is held at the deck's own value is left to the deck, so that the runs made so far still count."""
    by_name = {each.name: each for each in campaign.parameters} | {parameter.name: parameter}
    is_bare = use_of(parameter) == "Fixed" and parameter.value is None
    if offered is None or offered.required:
        left_to_deck = is_bare and offered is None
    else:
        left_to_deck = is_bare or (parameter.value is not None and parameter.value == offered.value)
    if left_to_deck:
        del by_name[parameter.name]
    return replace(campaign, parameters=tuple(by_name.values()))


def what_is_missing(campaign: Campaign) -> str:
    """Before anything can be run, as a sentence."""
    if not campaign.command.strip():
        return "Give the command that starts the solver."
    if bare := [p.name for p in campaign.parameters if use_of(p) == "Fixed" and p.value is None]:
        return f"Give '{bare[0]}' a value or a range."
    try:
        check_campaign(campaign)
    except InputError as error:
        return str(error)
    return ""


def with_result_toggled(campaign: Campaign, result: Result) -> Campaign:
    """Added under a name that is free, or taken out if the campaign reads it already."""
    others = tuple(each for each in campaign.results if reading_of(each) != reading_of(result))
    if len(others) < len(campaign.results):
        return replace(campaign, results=others)
    stem = re.sub(r"^[vcf]_", "", result.name) or "result"
    stem = f"{stem} curve" if result.is_curve else stem if result.reduce == "last" else f"{result.reduce} {stem}"
    taken = {RUN, STATUS, *(each.name for each in campaign.parameters), *(each.name for each in others)}
    name = next(name for n in count(1) if (name := stem + f" {n}" * (n > 1)) not in taken)
    return replace(campaign, results=(*others, replace(result, name=name)))


def describe_parameter(p: Parameter) -> str:
    if p.replicates is not None:
        return "a new seed for each run" + f", {p.replicates:,} runs a setting" * (p.replicates > 1)
    if p.low is not None and p.high is not None:
        return f"{p.low:.12g} to {p.high:.12g}" + ", on a log scale" * p.log + ", whole numbers" * p.whole
    return "; ".join(map(value_text, p.values)) or f"held at {value_text('' if p.value is None else p.value)}"


def describe_result(r: Result) -> str:
    if r.after:
        which = "the number" if r.number == 1 else f"number {r.number}"
        return f"{which} after '{r.after}'" + f" in {r.file}" * bool(r.file)
    place = (r.file or "the thermo output") + f", stage {r.stage}" * bool(r.stage)
    how = f"mean over the last {r.over:.0%}" if r.reduce == "mean" else REDUCTIONS[r.reduce]
    return f"'{r.y}' against '{r.x}' in {place}" if r.is_curve else f"{how} of '{r.column}' in {place}"


def is_within(campaign: Campaign, values: dict[str, Value]) -> bool:
    """The run is in the ranges and lists as they are now."""
    return all(
        value in p.values if p.values else isinstance(value, float) and (p.low or 0) <= value <= (p.high or 0)
        for p in campaign.factors
        for value in [values.get(p.name)]
    )
