"""Weighs what the names, the deck and the numbers say about a contact file."""

from dataclasses import replace

from core.contacts.reading.assembly.columns import Columns
from core.contacts.reading.formats.blocks import Block
from core.contacts.reading.formats.detection import FSTAT, LAMMPS, Format
from core.contacts.reading.inference.deck import Deck
from core.contacts.reading.inference.geometry_columns import infer
from core.contacts.reading.meanings import IGNORED, MEANINGS, Reading
from core.contacts.reading.spellings import plain
from core.errors import InputError

MAY_NOT_TOUCH = (
    "It may list neighbours that do not touch, and neither radii nor forces are there to show which. Dump the radii "
    "too, or confirm that every listed pair touches."
)
# In letters. A name with f that is no longer may be a force's symbol, such as fn or ftan.
LONGEST_SYMBOL = 4


def interpret(
    named: Reading, sample: Block, format_: Format, particles: Columns | None, decks: list[list[Deck]]
) -> Reading:
    if format_ is FSTAT:
        return replace(named, basis="MercuryDPM's fixed layout")
    if format_ is not LAMMPS["contacts"]:
        return _table_reading(named, sample, particles)
    reading = _dump_reading(named, sample, particles, decks)
    sized = reading.has("r1") or (particles and particles.reading.has_sizes)
    # LIGGGHTS, which writes the centres, lists only contacts.
    if sized or reading.has_forces("xy") or reading.has("x1") or not (particles or reading.has("dx")):
        return reading
    deck = next((deck for nearby in decks for deck in nearby if deck.name == reading.basis), None)
    if deck and not deck.lists_neighbours(named.names):
        return reading
    return replace(reading, doubts=(*reading.doubts, MAY_NOT_TOUCH))


def _dump_reading(named: Reading, sample: Block, particles: Columns | None, decks: list[list[Deck]]) -> Reading:
    if named.has_forces("xy") and (named.has("id1", "id2") or named.has("x1", "x2")):
        return named
    inferred = _inferred(named, sample, particles)
    for nearby in decks:
        stated = {meanings: deck.name for deck in nearby if (meanings := deck.meanings(named.names))}
        if agreeing := [meanings for meanings in stated if not _conflicts(meanings, inferred)]:
            if len(agreeing) == 1:
                return replace(named, meanings=agreeing[0], basis=stated[agreeing[0]])
        elif stated:
            meanings, name = next(iter(stated.items()))
            column = _conflicts(meanings, inferred)[0]
            said, found = (MEANINGS["contacts"][one[column]].lower() for one in (meanings, inferred.meanings))
            doubt = f"{name} gives {named.names[column]} as '{said}', but the numbers say '{found}'."
            return replace(inferred, doubts=(doubt, *inferred.doubts))
    return inferred


def _inferred(named: Reading, sample: Block, particles: Columns | None) -> Reading:
    try:
        return infer(sample, particles, named.meanings)
    except InputError:
        return named


def _table_reading(named: Reading, sample: Block, particles: Columns | None) -> Reading:
    if set(named.meanings) <= {IGNORED, "frame"}:
        guess = _inferred(named, sample, particles)
        return replace(guess, doubts=("The column names do not say what the columns hold.", *guess.doubts))
    pairs = zip(named.names, named.meanings, strict=True)
    unplaced = [name for name, meaning in pairs if meaning == IGNORED and _may_be_force(name)]
    if unplaced and not named.has_forces("xy"):
        return replace(named, doubts=(f"'{unplaced[0]}' may be a force. Say which, or that it is not used.",))
    return named


def _may_be_force(name: str) -> bool:
    return "force" in plain(name) or (
        plain(name).startswith("f") and len(plain(name)) <= LONGEST_SYMBOL and plain(name) != "flag"
    )


def _conflicts(stated: tuple[str, ...], inferred: Reading) -> list[int]:
    """The columns for which a deck and firm evidence differ. Without friction, a total force is a normal one."""

    def family(meaning: str) -> str:
        return meaning.replace("fn", "f") if meaning[:-1] == "fn" else meaning

    firm = ("id", "x", "y", "z") if inferred.doubts else ("id", "x", "y", "z", "f")
    return [
        column
        for column, found in enumerate(inferred.meanings)
        if found.startswith(firm) and found != "ft" and family(found) != family(stated[column])
        if not (stated[column] == IGNORED and found in stated)
    ]
