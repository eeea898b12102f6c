"""Weighs what the names, the deck and the numbers say about a contact file."""

import contextlib
from dataclasses import replace

import numpy as np

from core.contacts.frames import WALL, ContactList, norm
from core.contacts.reading.assembly import Geometry, place
from core.contacts.reading.balance import Balance
from core.contacts.reading.blocks import Block
from core.contacts.reading.columns import Columns, ParticleRows
from core.contacts.reading.deck import Deck
from core.contacts.reading.formats.detection import FSTAT, LAMMPS, Format
from core.contacts.reading.inference import infer
from core.contacts.reading.listing import Listing
from core.contacts.reading.meanings import AXES, FORCE_VECTORS, IGNORED, MEANINGS, YOUR_CHOICE, Kind, Reading
from core.contacts.reading.names import plain
from core.errors import InputError

DIRECTIONS = ("{}1", "n{}", "d{}", "a{}", "fn{}")
CLEAR_MAJORITY = 0.8
ASK_SIDE = "Say whether the forces act on particle 1 or on particle 2 (--force-on)."


def interpret(
    named: Reading, sample: Block, format_: Format, particles: Columns | None, decks: list[list[Deck]]
) -> Reading:
    if format_ is FSTAT:
        return replace(named, basis="MercuryDPM's fixed layout")
    if format_ is not LAMMPS["contacts"]:
        return _table_reading(named, sample, particles)
    if named.has_forces("xy") and (named.has("id1", "id2") or named.has("x1", "x2")):
        # `dump_modify colname` gives names, and LAMMPS's own `fx fy fz` are the normal force alone.
        has_tangential = named.has("ftx")
        return replace(
            named,
            meanings=tuple(
                {"fx": "fnx", "fy": "fny", "fz": "fnz"}.get(one, one)
                if has_tangential and not named.has("fnx")
                else one
                for one in named.meanings
            ),
        )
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


def with_conventions(
    columns: dict[Kind, Columns], format_: Format, geometry: Geometry, on_second: bool | None
) -> dict[Kind, Reading]:
    readings = {kind: one.reading for kind, one in columns.items()}
    contacts, particles = columns["contacts"], columns.get("particles")
    doubts = tuple(doubt for doubt in contacts.reading.doubts if ASK_SIDE not in doubt)
    contacts = replace(contacts, reading=replace(contacts.reading, doubts=doubts))
    readings["contacts"] = contacts.reading
    if on_second is not None:
        readings["contacts"] = replace(contacts.reading, on_second=on_second)
    if len(contacts.axes) < 2 or not contacts.block.rows or format_ is FSTAT:
        return readings
    # What is wrong with the files is reported when they are checked, and not twice.
    with contextlib.suppress(InputError):
        if particles is not None and not particles.reading.has("id") and contacts.reading.has("id1", "id2"):
            readings["particles"] = _numbered_from(contacts, particles)
        rows, cell = place(contacts, particles and replace(particles, reading=readings["particles"]), geometry)

        def listed(**changes: bool) -> ContactList:
            found = Listing(replace(contacts, reading=replace(contacts.reading, **changes)), rows, cell).contacts()  # type: ignore[arg-type]
            return found.select(np.isfinite(found.normals).all(axis=1))

        if format_ is LAMMPS["contacts"]:
            if rows is None and contacts.reading.has("dx", "id1", "id2") and contacts.reading.has_forces(contacts.axes):
                follows = _merit(listed(branch_follows_ids=True)) > _merit(listed(branch_follows_ids=False))
                readings["contacts"] = replace(readings["contacts"], branch_follows_ids=follows)
        elif on_second is None and contacts.reading.has_forces(contacts.axes):
            readings["contacts"] = _with_signs(contacts, listed(on_second=False), listed(on_second=True))
    return readings


def _numbered_from(contacts: Columns, particles: Columns) -> Reading:
    """Rows count from 0 or from 1, whichever puts the listed pairs closer."""
    spans = []
    for first_id in (0, 1):
        rows = ParticleRows(replace(particles, reading=replace(particles.reading, first_id=first_id)), None)
        first, second = (rows.find(contacts.scalar(one)) for one in ("id1", "id2"))  # type: ignore[arg-type]
        known = (first != WALL) & (second != WALL)
        spans.append(np.median(norm(rows.branches(first[known], second[known], None))) if known.any() else np.inf)
    return replace(particles.reading, first_id=int(np.argmin(spans)))


def _pushing(contacts: ContactList) -> float:
    forces = contacts.normal_forces
    return float(np.mean(forces[forces != 0] > 0)) if forces is not None and forces.any() else 1.0


def _imbalance(contacts: ContactList) -> float:
    if contacts.first is None or contacts.second is None or contacts.forces is None or not len(contacts):
        return 1.0
    return Balance(contacts.first, contacts.second).imbalance(np.nan_to_num(contacts.forces))


def _merit(contacts: ContactList) -> float:
    return _pushing(contacts) - _imbalance(contacts)


def _with_signs(columns: Columns, as_written: ContactList, reversed_: ContactList) -> Reading:
    """A table follows its author's convention. Grains mostly push, and their forces balance."""
    reading, axes = columns.reading, columns.axes
    if _pushing(as_written) != _pushing(reversed_):
        clear = max(_pushing(as_written), _pushing(reversed_)) > CLEAR_MAJORITY
        doubts = () if clear else (f"About as many contacts pull as push. {ASK_SIDE}",)
        return replace(reading, on_second=_pushing(reversed_) > _pushing(as_written), doubts=reading.doubts + doubts)
    if reading.has("fn") and _pushing(as_written) < 1 - CLEAR_MAJORITY and reading.basis != YOUR_CHOICE:
        meanings = tuple("tension" if meaning == "fn" else meaning for meaning in reading.meanings)
        flipped = [replace(one, normal_forces=-one.normal_forces) for one in (as_written, reversed_)]  # type: ignore[operator]
        return _with_signs(replace(columns, reading=replace(reading, meanings=meanings)), *flipped)
    sided = any(reading.has_vector(pattern, axes) for pattern in (*FORCE_VECTORS, "t{}"))
    if not sided or as_written.tangential_forces is None or not as_written.tangential_forces.any():
        return reading
    if reading.has_vector("fn{}", axes) and not reading.has("fn"):
        return reading
    ratio = (_imbalance(reversed_) + 1e-9) / (_imbalance(as_written) + 1e-9)
    doubts = (
        (f"The numbers do not show which way the tangential force points. {ASK_SIDE}",) if 0.8 < ratio < 1.25 else ()
    )
    return replace(reading, on_second=ratio <= 0.8, doubts=reading.doubts + doubts)
