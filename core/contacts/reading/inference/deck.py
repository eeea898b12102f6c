"""What an input deck of LAMMPS or LIGGGHTS, or the log that echoes it, says about a dump's `c_name[k]` columns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.contacts.reading.meanings import IGNORED, components

DECK_NAME = re.compile(r"(in|log|input)[._].*|.*\.(in|inp|lmp|lammps|lig|liggghts|log)", re.IGNORECASE)
MOST_BYTES = 500_000
MOST_DECKS = 20
COLUMN = re.compile(r"c_(\w+)(?:\[(\d+)\])?")
LOCAL_VALUES = {"patom1": "id1", "patom2": "id2", "natom1": "id1", "natom2": "id2", "dist": "distance", "force": "fn"}
LOCAL_VALUES |= {f"f{axis}": f"fn{axis}" for axis in "xyz"} | {f"d{axis}": f"d{axis}" for axis in "xyz"}
GRANULAR_VALUES = dict(zip(("p1", "p2", "p3", "p4"), [*components("ft{}"), "ft"], strict=True))
EXTRA_VALUES = {
    "granular": dict(zip(("p10", "p11", "p12"), components("d{}"), strict=True)),
    "gran/shm/history": {
        f"p{number}": meaning
        for number, meaning in enumerate(
            ["fn/distance", "id1", "id2", *components("{}1"), "r1", *components("{}2"), "r2"], start=4
        )
    },
}
# LIGGGHTS writes its groups in this order, however they were typed. Those after them are of no use to a rose.
PAIR_GROUPS = {
    "pos": [*components("{}1"), *components("{}2")],
    "vel": [IGNORED] * 6,
    "id": ["id1", "id2", IGNORED],
    "force": components("f{}"),
    "force_normal": components("fn{}"),
    "force_tangential": components("ft{}"),
}
WALL_GROUPS = PAIR_GROUPS | {"pos": [*components("p{}"), *components("{}1")], "id": ["wall", IGNORED, "id1"]}
DEFAULT_GROUPS = ("pos", "vel", "id", "force")


@dataclass(frozen=True)
class Deck:
    name: str
    in_si_units: bool
    computes: dict[str, list[str]]
    """The meaning of each column of each local compute."""
    with_neighbours: frozenset[str] = frozenset()
    """The computes that may list pairs that do not touch."""

    def lists_neighbours(self, names: Sequence[str]) -> bool:
        return any(match and match[1] in self.with_neighbours for match in map(COLUMN.fullmatch, names))

    def meanings(self, names: Sequence[str]) -> tuple[str, ...] | None:
        """None unless the deck defines every compute that the columns name."""
        meanings: list[str] = []
        for match in map(COLUMN.fullmatch, names):
            if match and match[1] not in self.computes:
                return None
            meaning = dict(enumerate(self.computes[match[1]], 1)).get(int(match[2] or 1), IGNORED) if match else IGNORED
            meanings.append(IGNORED if meaning in meanings else meaning)
        return tuple(meanings) if set(meanings) != {IGNORED} else None


def decks_near(dump: Path) -> Iterator[list[Deck]]:
    """Those in the dump's folder, then those one folder up, since dumps are often written to `post`."""
    for folder in dump.resolve().parents[:2]:
        try:
            paths = sorted(path for path in folder.iterdir() if DECK_NAME.fullmatch(path.name) and path.is_file())
            yield [deck for path in paths[:MOST_DECKS] if (deck := read_deck(path))]
        except OSError:
            continue


def read_deck(path: Path) -> Deck | None:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = "" if file.read(5) == "ITEM:" else (file.seek(0), file.read(MOST_BYTES))[1]
    commands = [line.partition("#")[0].split() for line in re.sub(r"&[ \t]*\n", " ", text).splitlines()]
    pair_styles = [word for words in commands if words[:1] == ["pair_style"] for word in words[1:]]
    values = dict(LOCAL_VALUES)
    for style in pair_styles:
        if style.startswith("gran"):
            values |= GRANULAR_VALUES | EXTRA_VALUES.get(style, {})
    computes, with_neighbours = {}, set()
    for _, name, _, style, *words in (words for words in commands if len(words) > 3 and words[0] == "compute"):
        if style in ("property/local", "pair/local"):
            computes[name] = [values.get(word, IGNORED) for word in words]
            if "radius" not in words or "natom1" in words:
                with_neighbours.add(name)
        elif groups := {"pair/gran/local": PAIR_GROUPS, "wall/gran/local": WALL_GROUPS}.get(style):
            wanted = words or DEFAULT_GROUPS
            computes[name] = [meaning for group in groups if group in wanted for meaning in groups[group]]
    in_si_units = ["units", "si"] in commands
    return Deck(path.name, in_si_units, computes, frozenset(with_neighbours)) if computes or in_si_units else None
