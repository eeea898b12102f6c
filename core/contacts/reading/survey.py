"""A first look at a run's files: how their columns will be read, and what has to be asked before they are."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from core.contacts.frames import Frame
from core.contacts.measuring_error import ContactPeak, contact_peak, measured_peak
from core.contacts.reading.assembly.columns import Columns, sample_axes
from core.contacts.reading.assembly.frame import Geometry, assemble, place
from core.contacts.reading.assembly.pixels import calibrated
from core.contacts.reading.files.pairing import paired
from core.contacts.reading.files.runs import RunFiles, discover
from core.contacts.reading.files.series import Series
from core.contacts.reading.formats.blocks import Block, Log
from core.contacts.reading.formats.detection import PEGS, TABLE
from core.contacts.reading.inference.deck import decks_near
from core.contacts.reading.inference.signs import with_signs_settled
from core.contacts.reading.inference.verdict import interpret
from core.contacts.reading.meanings import IGNORED, YOUR_CHOICE, Kind, Reading
from core.contacts.reading.spellings import meanings_by_name
from core.errors import InputError

# The first frames are often empty, or at rest without friction, and say little.
SAMPLE_FRAMES, SAMPLE_ROWS, SAMPLE_BYTES = 6, 200, 30_000_000
# So a later frame becomes the sample if it has this share of the rows.
ABOUT_AS_MANY = 0.8


@dataclass(frozen=True)
class Part:
    series: Series
    reading: Reading
    sample: Block
    is_paired: bool = True
    """The samples of the run's two files are of one frame."""

    def columns(self, axes: str, block: Block | None = None) -> Columns:
        return Columns(block or self.sample, self.reading, axes, self.series.label)


@dataclass(frozen=True)
class Survey:
    name: str
    parts: dict[Kind, Part]
    history: Path | None = None
    geometry: Geometry = field(default_factory=Geometry)
    states_units: bool = False
    notes: tuple[str, ...] = ()

    @property
    def axes(self) -> str:
        return sample_axes({kind: (part.reading, part.sample) for kind, part in self.parts.items()})

    @cached_property
    def fitted(self) -> Geometry:
        """With the user's contact gap, or the gap and the scale of the radii that suit the sample."""
        if self.geometry.gap is not None or "contacts" in self.parts:
            return self.geometry
        return replace(self.geometry, gap=self._peak.gap, radius_scale=self._peak.radius_scale)

    @property
    def gap(self) -> float:
        return self.fitted.gap or 0.0

    @property
    def takes_period(self) -> bool:
        return not any(part.sample.states_periodic for part in self.parts.values())

    @property
    def may_be_measured(self) -> bool:
        return not any(part.series.format.is_simulated for part in self.parts.values())

    @property
    def takes_pixel_size(self) -> bool:
        return self.may_be_measured and not self.states_units

    @property
    def pixel_size(self) -> float | None:
        return self.geometry.pixel_size if self.takes_pixel_size else None

    @property
    def flips_y(self) -> bool:
        return self.geometry.flip_y and self.may_be_measured

    @property
    def in_si_units(self) -> bool:
        return self.states_units or bool(self.pixel_size)

    @cached_property
    def _peak(self) -> ContactPeak:
        if (part := self.parts.get("particles")) and len(self.axes) > 1:
            # What is wrong with the files is reported when they are checked, and not twice.
            with contextlib.suppress(InputError):
                rows, cell = place(None, part.columns(self.axes), self.geometry)
                if rows is not None and rows.radii is not None:
                    fit = contact_peak if part.series.format.is_simulated else measured_peak
                    return fit(rows.centres, rows.radii, cell)
        return ContactPeak()

    @cached_property
    def _is_exact(self) -> bool:
        """Asked only of a list without forces, as nothing else then shows which of its pairs touch."""
        contacts = self.parts.get("contacts")
        if contacts is None or contacts.reading.has_forces(self.axes):
            return False
        return contacts.series.format.is_simulated or self._peak.is_sharp

    def frame(self, blocks: dict[Kind, Block], axes: str, log: Log) -> Frame:
        columns = {kind: self.parts[kind].columns(axes, block) for kind, block in blocks.items()}
        frame = assemble(columns.get("contacts"), columns.get("particles"), self.fitted, self._is_exact, log)
        return (
            calibrated(frame, axes, self.pixel_size or 1.0, self.flips_y) if self.pixel_size or self.flips_y else frame
        )

    @property
    def paths(self) -> list[Path]:
        dumps = [path for part in self.parts.values() for path in part.series.paths]
        return [*dumps, self.history.resolve()] if self.history else dumps

    @property
    def doubts(self) -> list[str]:
        return [f"{part.series.label}: {doubt}" for part in self.parts.values() for doubt in part.reading.doubts]

    def with_meanings(self, kind: Kind, meanings: Sequence[str]) -> "Survey":
        """The user's word, which ends the doubts about that file. Signs that they leave open are worked out again."""
        part = self.parts[kind]
        reading = Reading(kind, part.reading.names, tuple(meanings), YOUR_CHOICE)
        parts = self.parts | {kind: replace(part, reading=reading)}
        if [one == "frame" for one in reading.meanings] != [one == "frame" for one in part.reading.meanings]:
            parts = _sampled({kind: (part.series, part.reading) for kind, part in parts.items()})
        return replace(self, parts=parts).settled()

    def with_meaning(self, kind: Kind, position: int, meaning: str) -> "Survey":
        """A column that had this meaning loses it."""
        meanings = [IGNORED if other == meaning else other for other in self.parts[kind].reading.meanings]
        meanings[position] = meaning
        return self.with_meanings(kind, meanings)

    def confirmed(self) -> "Survey":
        """The user has seen the doubts, and stands by the reading."""
        parts = dict(self.parts)
        for kind, part in self.parts.items():
            if part.reading.doubts:
                parts[kind] = replace(part, reading=replace(part.reading, doubts=(), basis=YOUR_CHOICE))
        return replace(self, parts=parts)

    @property
    def can_swap(self) -> bool:
        return all(part.series.format.kind is None for part in self.parts.values())

    def swapped(self) -> "Survey":
        """Takes the table of contacts for one of particles, and the other way round."""
        series = {kind: part.series for kind, part in self.parts.items()}
        files = RunFiles(self.name, series.get("particles"), series.get("contacts"), self.history)
        return replace(survey_run(files), geometry=self.geometry).settled()

    def reads_like(self, other: "Survey") -> bool:
        """Whether one confirmation will do for both."""
        mine, theirs = (
            [(one.reading.names, one.reading.meanings, one.reading.doubts) for one in s.parts.values()]
            for s in (self, other)
        )
        return mine == theirs

    def settled(self, on_second: bool | None = None) -> "Survey":
        """With the sign of the forces, and the number of the first particle, taken from the sample."""
        if "contacts" not in self.parts:
            return self
        columns = {kind: part.columns(self.axes) for kind, part in self.parts.items()}
        readings = with_signs_settled(columns, self.parts["contacts"].series.format, self.geometry, on_second)
        return replace(self, parts={kind: replace(part, reading=readings[kind]) for kind, part in self.parts.items()})


def survey_runs(paths: Sequence[Path]) -> list[Survey]:
    """Dumps of wall contacts are not runs, and are only named in the notes."""
    surveys = [survey_run(files) for files in discover(paths)]
    walls = [one for one in surveys if "contacts" in one.parts and one.parts["contacts"].reading.has("wall")]
    runs = [one for one in surveys if all(one is not wall for wall in walls)] or walls
    for index, run in enumerate(runs):
        folder = next(iter(run.parts.values())).series.folder
        beside = [wall.parts["contacts"].series for wall in walls if wall is not run]
        if labels := [series.label for series in beside if series.folder == folder]:
            note = f"The contacts with mesh walls in {', '.join(labels)} are left out."
            runs[index] = replace(run, notes=(*run.notes, note))
    return runs


def survey_run(files: RunFiles) -> Survey:
    found: dict[Kind, Series | None] = {"contacts": files.contacts, "particles": files.particles}
    parts = _sampled({kind: (series, _by_name(kind, series)) for kind, series in found.items() if series})
    decks = list(decks_near(next(iter(parts.values())).series.paths[0]))
    if contacts := parts.get("contacts"):
        particles = parts.get("particles")
        axes = sample_axes({"particles": (particles.reading, particles.sample)}) if particles else ""
        usable = particles.columns(axes) if particles and len(axes) > 1 else None
        reading = interpret(contacts.reading, contacts.sample, contacts.series.format, usable, decks)
        parts["contacts"] = replace(contacts, reading=reading)
    else:
        parts["particles"] = _without_worded_ids(parts["particles"])
    nearest = next(filter(None, decks), [])
    in_si_units = any(part.sample.in_si_units for part in parts.values())
    in_si_units |= bool(nearest) and all(deck.in_si_units for deck in nearest)
    return Survey(files.name, parts, files.history, states_units=in_si_units, notes=files.notes).settled()


def frame_blocks(parts: dict[Kind, tuple[Series, Reading]], log: Log) -> Iterator[dict[Kind, Block]]:
    streams = {kind: series.blocks(reading, log) for kind, (series, reading) in parts.items()}
    if len(streams) == 1:
        ((kind, stream),) = streams.items()
        return ({kind: block} for block in stream)
    if not any(series.format.states_steps or len(series.paths) > 1 for series, _ in parts.values()):
        starts = {kind: list(itertools.islice(stream, 2)) for kind, stream in streams.items()}
        numbered = all(reading.has("frame") for _, reading in parts.values())
        if not numbered and all(len(blocks) == 1 for blocks in starts.values()):
            # Two tables of one frame belong together, whatever numbers are in their names.
            return iter([{kind: blocks[0] for kind, blocks in starts.items()}])
        streams = {kind: itertools.chain(starts[kind], stream) for kind, stream in streams.items()}
    pairs = paired(streams["contacts"], streams["particles"])
    return ({"contacts": contacts} | ({"particles": particles} if particles else {}) for contacts, particles in pairs)  # type: ignore[misc]


def _by_name(kind: Kind, series: Series) -> Reading:
    basis = "PeGS's fixed layout" if series.format is PEGS[kind] else "the column names"
    return Reading(kind, series.names, meanings_by_name(kind, series.names), basis)


def _without_worded_ids(part: Part) -> Part:
    """ImageJ's `Label` holds the image's name. With no list of contacts, nothing needs ids."""
    names, reading = list(part.reading.names), part.reading
    while reading.has("id") and part.sample.rows and np.isnan(part.sample.columns[reading.meanings.index("id")]).all():
        names[reading.meanings.index("id")] = ""
        reading = replace(reading, meanings=meanings_by_name("particles", names))
    return replace(part, reading=reading)


def _sampled(parts: dict[Kind, tuple[Series, Reading]]) -> dict[Kind, Part]:
    """Takes the latest of the first few frames that has all the files' rows, and about as many as any."""
    log, main = Log(), next(iter(parts))
    best: dict[Kind, Block] = {}
    for number, blocks in enumerate(frame_blocks(parts, log), 1):
        if len(blocks) == len(parts) and (not best or blocks[main].rows >= ABOUT_AS_MANY * best[main].rows):
            best = blocks
        enough = best and best[main].rows >= SAMPLE_ROWS and number >= SAMPLE_FRAMES
        if enough or (best and best[main].rows and log.bytes_read > SAMPLE_BYTES):
            break
    if best:
        return {kind: Part(series, reading, best[kind]) for kind, (series, reading) in parts.items()}
    if all(series.format is not TABLE for series, _ in parts.values()):
        raise InputError(no_common_frame([series for series, _ in parts.values()]))
    # The user names the tables' frame columns one at a time, so the survey must outlast the step between.
    return {
        kind: Part(series, reading, next(series.blocks(reading, log)), is_paired=False)
        for kind, (series, reading) in parts.items()
    }


def no_common_frame(series: Sequence[Series]) -> str:
    labels = " and ".join(one.label for one in series)
    return f"{labels} have no frame in common. Check their steps, or open one of them alone."


def blank_columns(part: Part) -> list[int]:
    """Unnamed columns that the sample could say nothing about, as they held only zeros."""
    unused = np.array(part.reading.meanings) == IGNORED
    return np.flatnonzero(unused & ~part.sample.columns.any(axis=1)).tolist()
