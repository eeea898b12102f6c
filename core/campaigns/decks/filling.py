"""The user's own deck with a set of values filled in, to keep."""

import shlex
from dataclasses import dataclass

from core.campaigns.campaign import Campaign, Values
from core.campaigns.commands import split_command
from core.campaigns.decks.inputs import find_inputs
from core.campaigns.decks.literals import literals
from core.campaigns.decks.script import definitions
from core.campaigns.decks.template import make_template
from core.campaigns.plan import seeded


@dataclass(frozen=True)
class FilledDeck:
    texts: dict[str, str]
    """By path in the deck's folder: the files that hold a value."""
    command: str
    """Empty unless it holds a value."""
    unused: tuple[str, ...]
    """The values that have no place in either."""


def fill_deck(campaign: Campaign, values: Values) -> FilledDeck:
    """A value that has a `variable` line stands only there, so the deck reads as it did. So does a seed's own."""
    texts = {name: file.text for name, file in find_inputs(campaign).files.items() if file.text}
    numbers = literals(texts)
    lines = [line for name, text in texts.items() for line in (*definitions(text), *numbers[name])]
    defined = {line.name for line in lines if line.value is not None}
    seeds = {name: seed for name, seed in seeded(campaign, [values])[0].items() if name not in defined}
    everything = campaign.fixed | seeds | values
    templates = {name: make_template(text, everything, defined, numbers[name]) for name, text in texts.items()}
    words = [make_template(word, everything) for word in split_command(campaign.command)]
    placed = {place.name for template in (*templates.values(), *words) for place in template.places}
    return FilledDeck(
        {name: template.filled(everything) for name, template in templates.items() if template.places},
        shlex.join(word.filled(everything) for word in words) if any(word.places for word in words) else "",
        tuple(name for name in values if name not in placed),
    )
