"""A campaign as a TOML file."""

import dataclasses
import difflib
import json
import re
import shlex
import tomllib
import types
import typing
from pathlib import Path
from typing import Any

from core.atomic import replacing
from core.campaigns.campaign import Campaign, Parameter, Result, SlurmOptions, check_campaign, value_text
from core.errors import InputError
from core.tables.reading.encoding import decode
from core.wording import quoted

SUFFIX = ".toml"
LARGEST_FILE = 1_000_000
KINDS = {str: "text in quotes", float: "a number", int: "a whole number", bool: "true or false"}
EXAMPLES = {Parameter: "{ low = 0.1, high = 0.8 }", Result: '{ after = "angle =" }'}


def read_campaign(path: Path) -> Campaign:
    if not path.is_file():
        raise InputError(f"There is no campaign file {path}.")
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path.name} is too large to be a campaign, which is a short {SUFFIX} file.")
    try:
        content = tomllib.loads(decode(path.read_bytes(), path.name, None)[0])
    except (tomllib.TOMLDecodeError, InputError) as error:
        hint = " Put a Windows path in single quotes." if re.search(r"Unescaped|hex value", str(error)) else ""
        raise InputError(f"{path.name} is not a campaign in TOML: {str(error).rstrip('.')}.{hint}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path.name} is not a campaign: it has an endless number, or endless brackets.") from None
    try:
        campaign = _campaign(content, path.absolute().parent)
        check_campaign(campaign)
    except InputError as problem:
        raise InputError(f"{path.name}: {problem}") from None
    return campaign


def write_campaign(campaign: Campaign, path: Path) -> None:
    check_campaign(campaign)
    beside = Path(campaign.folder).resolve() == path.absolute().parent.resolve()
    lines = _pairs(campaign, "parameters", "results", "slurm", *(["folder"] if beside else []))
    for title, entries in (("parameters", campaign.parameters), ("results", campaign.results)):
        lines += ["", f"[{title}]", *(f"{_key(e.name)} = {{ {', '.join(_pairs(e, 'name'))} }}" for e in entries)]
    if slurm := _pairs(campaign.slurm):
        lines += ["", "[slurm]", *slurm]
    with replacing(path) as file:
        file.write("\n".join([*lines, ""]).encode())


def _campaign(content: dict[str, Any], home: Path) -> Campaign:
    parameters, results, slurm = (_section(content, name) for name in ("parameters", "results", "slurm"))
    if isinstance(words := content.get("command"), list) and all(isinstance(word, str) for word in words):
        content["command"] = shlex.join(words)
    if type(slurm.get("time")) is int:
        slurm["time"] = str(slurm["time"])
    elif hasattr(slurm.get("time"), "isoformat"):
        slurm["time"] = slurm["time"].isoformat()
    campaign = _built(Campaign, {"command": "", "folder": ""} | content, "the campaign")
    return dataclasses.replace(
        campaign,
        folder=str((home / campaign.folder).resolve()),
        parameters=tuple(_entry(Parameter, name, entry) for name, entry in parameters.items()),
        results=tuple(_entry(Result, name, entry) for name, entry in results.items()),
        slurm=_built(SlurmOptions, slurm, "[slurm]"),
    )


def _section(content: dict[str, Any], name: str) -> dict[str, Any]:
    if not isinstance(section := content.pop(name, {}), dict):
        raise InputError(f"Write [{name}] on a line of its own, with its entries under it.")
    return section


def _entry(kind: Any, name: str, entry: Any) -> Any:
    if not isinstance(entry, dict):
        if name in typing.get_type_hints(Campaign):
            raise InputError(f"Move '{name}' to the top of the file, above [parameters] and [results].")
        raise InputError(f"Write '{name}' with braces, such as {_key(name)} = {EXAMPLES[kind]}.")
    return _built(kind, entry, f"the {kind.__name__.lower()} '{name}'", name=name)


def _built(kind: Any, entries: dict[str, Any], place: str, **given: str) -> Any:
    known = {name: hint for name, hint in typing.get_type_hints(kind).items() if name not in given}
    fields = {}
    for key, value in entries.items():
        if key not in known:
            near = difflib.get_close_matches(key.lower(), known, 1)
            remedy = f"Did you mean '{near[0]}'?" if near else f"It takes {quoted(known, 12)}."
            raise InputError(f"There is no '{key}' in {place}. {remedy}")
        if (converted := _converted(value, known[key])) is None:
            raise InputError(f"'{key}' in {place} must be {_described(known[key])}, not {str(value)[:40]!r}.")
        fields[key] = converted
    return kind(**fields, **given)


def _converted(value: Any, kind: Any) -> Any:
    """None if the value is not of that kind."""
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is tuple:
        items = tuple(_converted(item, parts[0]) for item in (value if isinstance(value, list) else [value]))
        return None if None in items else items
    if origin is typing.Literal:
        return value if value in parts else None
    if origin in (types.UnionType, typing.Union):
        return next((found for part in parts if (found := _converted(value, part)) is not None), None)
    if kind is float and type(value) is int:
        return float(str(value))
    return value if type(value) is kind else None


def _described(kind: Any) -> str:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is tuple:
        return f"a list, each item {_described(parts[0])}"
    if origin is typing.Literal:
        return " or ".join(f'"{part}"' for part in parts)
    return " or ".join(KINDS[part] for part in parts or [kind] if part in KINDS)


def _pairs(value: Any, *left_out: str) -> list[str]:
    """Those that are not as by default."""
    fields = [field for field in dataclasses.fields(value) if field.name not in left_out]
    return [f"{f.name} = {_text(getattr(value, f.name))}" for f in fields if getattr(value, f.name) != f.default]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _text(name)


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, float):
        return value_text(value)
    # JSON's strings are TOML's, but for this one character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
