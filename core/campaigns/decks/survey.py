"""What a deck offers, before there is a campaign. Nothing is run."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from core.campaigns.campaign import Campaign, Value
from core.campaigns.commands import Solver, installed_solvers, solver_command
from core.campaigns.decks.inputs import find_inputs
from core.campaigns.decks.literals import literals
from core.campaigns.decks.script import (
    NUMBER,
    PLACEHOLDER,
    Definition,
    as_value,
    definitions,
    solver_name,
    without_comments,
)
from core.errors import InputError
from core.tables.names import words_of


@dataclass(frozen=True, kw_only=True)
class DeckParameter:
    name: str
    file: str
    value: Value | None
    """The deck's, or else one that a comment gives as `-var name value`."""
    required: bool
    """The deck has no value of its own, so the campaign must have this parameter."""
    comment: str = ""
    suggested_range: tuple[float, float] | None = None
    """From a comment that says `0.1 to 0.8`."""

    @property
    def is_seed(self) -> bool:
        return any(word.rstrip("0123456789") == "seed" for word in words_of(self.name))


@dataclass(frozen=True)
class DeckSurvey:
    campaign: Campaign
    """With no parameters or results yet. Its command is empty if the solver is not installed."""
    solver_name: str
    solver: Solver | None
    files: tuple[str, ...]
    """All that a run would get."""
    parameters: tuple[DeckParameter, ...]


def survey_deck(path: Path) -> DeckSurvey:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Choose the solver's input file.")
    folder = str(path.absolute().parent.resolve())
    files = find_inputs(Campaign(folder=folder, command=shlex.join(["solver", "-in", path.name]))).files
    if not files[path.name].text:
        raise InputError(f"{path.name} is not a deck: it is empty, very large or not text.")
    texts = {name: file.text for name, file in files.items() if file.text}
    name = solver_name("\n".join(texts.values()))
    solver = next((solver for solver in installed_solvers() if solver.name == name), None)
    campaign = Campaign(folder=folder, command=solver_command(solver, path.name) if solver else "", files=(path.name,))
    return DeckSurvey(campaign, name, solver, tuple(files), _parameters(texts))


def _parameters(texts: dict[str, str]) -> tuple[DeckParameter, ...]:
    lines = [(file, line) for file, text in texts.items() for line in definitions(text)]
    found: dict[str, DeckParameter] = {}
    by_name: dict[str, list[Definition]] = {}
    for _, line in lines:
        by_name.setdefault(line.name, []).append(line)
    for file, line in lines:
        later = by_name[line.name]
        # An index variable keeps its first value. Any other that is set again is the deck's own working.
        if later[0] is line and line.value is not None and (line.style == "index" or len(later) == 1):
            found[line.name] = DeckParameter(
                name=line.name,
                file=file,
                value=line.value,
                required=False,
                comment=line.comment,
                suggested_range=_range("", line.comment),
            )
    defined = {line.name for _, line in lines if line.text.strip("\"'") != f"${{{line.name}}}"}
    for file, text in texts.items():
        # A variable may also be set inside the quotes of an `if`.
        defined |= set(re.findall(r"[\"']\s*variable\s+(\w+)", text))
        for name in PLACEHOLDER.findall(without_comments(text) if "${" in text else ""):
            if name not in defined and name not in found:
                given = re.search(rf"-v(?:ar)?\s+{re.escape(name)}\s+([^\s$]+)", text)
                value, ends = as_value(given[1]) if given else None, _range(rf"\b{re.escape(name)}:? +", text)
                found[name] = DeckParameter(name=name, file=file, value=value, required=True, suggested_range=ends)
    for file, numbers in literals(texts).items():
        for each in (each for each in numbers if each.name not in found):
            where = each.comment + f" of {file}" * (len(texts) > 1)
            found[each.name] = DeckParameter(name=each.name, file=file, value=each.value, required=False, comment=where)
    return tuple(found.values())


def _range(before: str, text: str) -> tuple[float, float] | None:
    ends = re.search(rf"{before}(?<![\w.,])({NUMBER}) to ({NUMBER})(?!,?\d)", text)
    return (float(ends[1]), float(ends[2])) if ends and float(ends[1]) < float(ends[2]) else None
