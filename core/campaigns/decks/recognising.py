"""Telling from a folder that was run by hand what values it had, and whether its deck is the campaign's."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from core.campaigns.campaign import Values, value_text
from core.campaigns.decks.deck import Deck, file_digest
from core.campaigns.decks.inputs import text_of
from core.campaigns.decks.script import PLACEHOLDER, as_value, definitions, without_comments
from core.campaigns.decks.template import Template
from core.errors import InputError
from core.wording import quoted

SKIPPING = r"\b(jump|quit|log|echo)\b"
MARK = "\0"
"""No deck has it, so it can stand on each side of a parameter's name."""


def values_in(deck: Deck, folder: Path, log: str, given: Values, exact: bool = False) -> Values:
    """Of the parameters. `given` are those known already, and `log` is the solver's, with its echoed commands.

    `exact` says that no `-var` can have overruled the folder's deck.
    """
    found, unedited = Values(), Values()
    for name, source in deck.sources.items():
        if not (folder / name).is_file():
            continue
        template, is_same = deck.templates.get(name), file_digest(folder / name) == deck.ingredients[name]
        if template and template.places:
            (unedited if is_same and not exact else found).update(
                _filled_values(template, text_of(folder / name) or "", name)
            )
        elif not (is_same or template or _lines(text_of(source) or MARK) == _lines(text_of(folder / name) or "")):
            raise InputError(f"its {name} differs from the campaign's")
    # -var overrules a deck's own line, and shows only where the log echoes a command before and after it is filled.
    echoes, names = _echoed_values(log), {parameter.name for parameter in deck.campaign.parameters}
    echoed = {name: value for name, value in echoes.items() if name in names}
    for name, template in deck.templates.items():
        _check_other_variables(template, {name: value for name, value in echoes.items() if name not in names})
        if not (folder / name).is_file():
            _check_commands(template, log)
    for name, value in given.items():
        if (shown := (found | echoed).get(name, value)) != value:
            raise InputError(f"it was run with {name} = {value_text(shown)}, not {value_text(value)}")
    values = found | echoed | given
    if missing := [p.name for p in deck.campaign.factors + deck.campaign.seeds if p.name not in values]:
        raise InputError(
            f"it does not show what {quoted(missing)} was. Give a sheet with the values and a 'folder' column"
        )
    for name, fixed in deck.campaign.fixed.items():
        if (shown := (unedited | values).get(name, fixed)) not in (fixed, as_value(value_text(fixed))):
            raise InputError(f"it has {name} = {value_text(shown)}, which the campaign holds at {value_text(fixed)}")
    return values


def _lines(text: str) -> list[str]:
    lines = without_comments(text.removeprefix("\ufeff")).splitlines()
    return [" ".join(words) for line in lines if (words := line.split())]


def _filled_values(template: Template, text: str, name: str) -> Values:
    marked = _lines(template.filled({place.name: f"{MARK}{place.name}{MARK}" for place in template.places}))
    lines, values = _lines(text), Values()
    for ours, theirs in zip(marked, lines, strict=False):
        if (pairs := _matched(ours.split(MARK), theirs)) is None:
            raise InputError(f"its {name} differs from the campaign's at '{theirs[:60]}'")
        for parameter, value in pairs:
            if values.setdefault(parameter, as_value(value)) != as_value(value):
                raise InputError(f"its {name} has two values for {parameter}")
    if len(marked) != len(lines):
        raise InputError(f"its {name} differs from the campaign's at the end")
    return values


def _check_other_variables(template: Template, echoed: Values) -> None:
    for line in definitions(template.text):
        if line.style == "index" and isinstance(line.value, float) and echoed.get(line.name, line.value) != line.value:
            raise InputError(
                f"it was run with {line.name} = {value_text(echoed[line.name])}, not the deck's {line.text}"
            )


def _check_commands(template: Template, log: str) -> None:
    """The folder has no copy of the deck, but the log echoes it, unless it jumps about or failed on the way."""
    ours, echoed = _lines(re.sub(r"&[ \t]*\r?\n", "", template.text)), set(_lines(log))
    filled = {place.name for place in template.places if place.is_definition}
    if "\nERROR" in log or echoed.isdisjoint(ours) or any(re.search(SKIPPING, line) for line in ours):
        return
    for line in ours:
        if line not in echoed and not (line.startswith("variable ") and line.split()[1] in filled):
            raise InputError(f"its log does not show the campaign's line '{line[:60]}'")


def _echoed_values(log: str) -> Values:
    """Each variable's first."""
    return dict(reversed([(name, as_value(text)) for name, text in _echoes(log.splitlines())]))


def _echoes(lines: list[str]) -> Iterator[tuple[str, str]]:
    """LAMMPS echoes a command again after each substitution, from left to right."""
    for before, after in itertools.pairwise(lines):
        if match := PLACEHOLDER.search(before):
            parts = [before[: match.start()], match[1], before[match.end() :].rstrip()]
            yield from _matched(parts, after.rstrip()) or ()


def _matched(parts: list[str], line: str) -> list[tuple[str, str]] | None:
    """`parts` are text and names in turn. None if the line is not of that form."""
    match = re.fullmatch(r"(\"[^\"]*\"|\S+?)".join(map(re.escape, parts[::2])), line)
    if not match:
        return None
    return [(name, text.strip('"')) for name, text in zip(parts[1::2], match.groups(), strict=True) if "$" not in text]
