"""Weighs what the names, the deck and the numbers say about a contact file."""

from dataclasses import replace

import numpy as np

from core.contacts.reading.blocks import Block
from core.contacts.reading.columns import Columns
from core.contacts.reading.deck import Deck
from core.contacts.reading.formats.detection import FSTAT, LAMMPS, Format
from core.contacts.reading.inference import infer
from core.contacts.reading.meanings import AXES, IGNORED, MEANINGS, Kind, Reading
from core.contacts.reading.names import plain
from core.errors import InputError

DIRECTIONS = ("{}1", "n{}", "d{}", "a{}", "fn{}")


def interpret(
    named: Reading, sample: Block, format_: Format, particles: Columns | None, decks: list[list[Deck]]
) -> Reading:
    if format_ is FSTAT:
        return replace(named, basis="MercuryDPM's fixed layout")
    if format_ is not LAMMPS["contacts"]:
        return _table_reading(named, sample, particles)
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
    return "force" in plain(name) or (plain(name).startswith("f") and len(plain(name)) <= 4 and plain(name) != "flag")


def _conflicts(stated: tuple[str, ...], inferred: Reading) -> list[int]:
    """The columns for which a deck and firm evidence differ. Without friction, a total force is a normal one."""

    def family(meaning: str) -> str:
        return meaning.replace("fn", "f") if meaning[:-1] == "fn" else meaning

    firm = ("id", "x", "y", "z") if inferred.doubts else ("id", "x", "y", "z", "f")
    return [
        column
        for column, found in enumerate(inferred.meanings)
        if found.startswith(firm) and family(found) != family(stated[column])
        if not (stated[column] == IGNORED and found in stated)
    ]


def sample_axes(samples: dict[Kind, tuple[Reading, Block]]) -> str:
    """The sample's axes: two where a third is not written, or where everything lies in one plane."""
    kind: Kind = "particles" if "particles" in samples else "contacts"
    reading, block = samples[kind]
    pattern = max(("{}", "{}s") if kind == "particles" else DIRECTIONS, key=lambda one: len(reading.axes_of(one)) > 1)
    axes = reading.axes_of(pattern)
    if axes != AXES or not block.rows:
        return axes
    vectors = Columns(block, reading, axes, "").vector(pattern)
    assert vectors is not None
    if pattern == "{}1" and (ends := Columns(block, reading, axes, "").vector("{}2")) is not None:
        vectors = np.vstack([vectors, ends])
    spreads = np.ptp(vectors, axis=0) if pattern in ("{}", "{}s", "{}1") else np.abs(vectors).max(axis=0)
    flat = [axis for axis, spread in zip(AXES, spreads, strict=True) if spread <= 1e-9 * spreads.max()]
    return axes.replace(flat[-1], "") if flat and spreads.any() else axes
