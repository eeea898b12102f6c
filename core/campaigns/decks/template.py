"""A text with places for the parameters."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from core.campaigns.campaign import Values, value_text
from core.campaigns.decks.script import PLACEHOLDER, Definition, definitions


@dataclass(frozen=True)
class Place:
    name: str
    start: int
    end: int
    is_definition: bool = False


@dataclass(frozen=True)
class Template:
    text: str
    places: tuple[Place, ...]

    @property
    def frame(self) -> str:
        """With the names in their places, and without the line ends that an editor may change."""
        return self.filled({place.name: f"<{place.name}>" for place in self.places}).replace("\r\n", "\n").rstrip()

    def filled(self, values: Values) -> str:
        """In one pass, so that a value is never itself filled in."""
        parts, at = [], 0
        for place in self.places:
            text = value_text(values[place.name])
            if place.is_definition and re.search(r"[\s#$&\"']", text):
                text = f"'{text}'" if '"' in text else f'"{text}"'
            parts += [self.text[at : place.start], text]
            at = place.end
        return "".join([*parts, self.text[at:]])


def make_template(
    text: str, names: Collection[str], left_to_solver: Collection[str] = (), literals: Sequence[Definition] = ()
) -> Template:
    """Of the names `left_to_solver`, only the `variable` lines are filled."""
    places = [
        Place(line.name, *line.span, is_definition=True)
        for line in (*definitions(text), *literals)
        if line.name in names and line.value is not None
    ]
    places += [
        Place(m[1], *m.span()) for m in PLACEHOLDER.finditer(text) if m[1] in names and m[1] not in left_to_solver
    ]
    return Template(text, tuple(sorted(places, key=lambda place: place.start)))
