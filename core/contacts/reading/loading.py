"""Reading a surveyed run, one frame at a time, so that memory does not grow with the files."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from core.contacts.frames import Frame
from core.contacts.measures import Measures, measure
from core.contacts.reading.assembly.frame import FOUND_PERIODIC
from core.contacts.reading.assembly.tidying import APART, AT_WALLS
from core.contacts.reading.checks import has_own_directions, limitations, problem
from core.contacts.reading.files.strains import UNMATCHED, read_history
from core.contacts.reading.formats.blocks import Block, Log
from core.contacts.reading.inference.geometry_columns import BASIS, infer
from core.contacts.reading.meanings import IGNORED, Kind
from core.contacts.reading.survey import Survey, blank_columns, frame_blocks, survey_runs
from core.contacts.region import Region
from core.contacts.run import Origin, Run
from core.errors import InputError
from core.numbers import counted
from core.workers.tasks import Progress, Runner

MOST_RUN_BYTES = 100_000_000


class RunReader:
    def __init__(self, survey: Survey, runner: Runner) -> None:
        if reason := problem(survey) or " ".join(survey.doubts):
            raise InputError(reason)
        self.survey = survey
        self._runner, self._log, self.axes = runner, Log(), survey.axes or "xyz"
        contacts = survey.parts.get("contacts")
        self._blank = blank_columns(contacts) if contacts and contacts.reading.basis == BASIS else []

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.survey.notes, *limitations(self.survey), *self._log.notes)

    @property
    def judgements(self) -> tuple[float, ...]:
        """What was decided about the sample, beyond the files' word. Estimates hold only while it stays."""
        counts = [self._log.events[note] for note in (APART, AT_WALLS, FOUND_PERIODIC)]
        survey, averaged = self.survey, int(self._log.sides[0, 0])
        return tuple(
            filter(None, (*counts, survey.fitted.radius_scale - 1, averaged, survey.pixel_size, survey.flips_y))
        )

    def frames(self) -> Iterator[Frame]:
        parts = {kind: (part.series, part.reading) for kind, part in self.survey.parts.items()}
        size = sum(path.stat().st_size for series, _ in parts.values() for path in series.paths)
        for number, blocks in enumerate(frame_blocks(parts, self._log), 1):
            self._runner.report(min(self._log.bytes_read / size, 1), f"Reading {self.survey.name}, frame {number:,}")
            if len(blocks) < len(parts) and blocks["contacts"].rows:
                if not self._stands_alone():
                    self._log.note("Frames left out since the particle file lacks their step: {count}.")
                    continue
                self._log.note("Frames that have contacts but no particles: {count}.")
            if self._blank and blocks["contacts"].rows and blocks["contacts"].columns[self._blank].any():
                self._look_again(blocks)
            yield self.survey.frame(blocks, self.axes, self._log)

    def measure(self, also: Callable[[Frame], object], region: Region | None = None) -> Measures:
        """Of every frame. Each is shown to `also`, and then let go."""
        if region and len(region.low) != len(self.axes):
            raise InputError(f"{self.survey.name} has {len(self.axes)} axes. Give the region a range for each.")
        history = read_history(self.survey.history) if self.survey.history else None

        def shown() -> Iterator[Frame]:
            for frame in self.frames():
                also(frame)
                yield frame

        measures = measure(shown(), region)
        if history is None:
            return measures
        if (strains := history.strains_at(measures.step)) is None:
            self._log.note(f"The rows of {history.label} {UNMATCHED}")
            return measures
        return replace(measures, strain=strains)

    def _stands_alone(self) -> bool:
        """Directions taken from the forces would lose the sign that the other frames have."""
        reading = self.survey.parts["contacts"].reading
        geometric = replace(reading, meanings=tuple(one for one in reading.meanings if not one.startswith("fn")))
        return has_own_directions(geometric, self.axes)

    def _look_again(self, blocks: dict[Kind, Block]) -> None:
        """A column that held only zeros has come to life, as when friction is switched on."""
        parts = self.survey.parts
        particles = parts["particles"].columns(self.axes, blocks["particles"]) if "particles" in blocks else None
        contacts, block = parts["contacts"], blocks["contacts"]
        reading = infer(block, particles, (IGNORED,) * len(block.names))
        if reading.doubts:
            self._log.note(f"{reading.doubts[0]} It was empty at first, and is not used in {{count}} of the frames.")
            return
        contacts = replace(
            contacts, sample=block, reading=reading if reading.has_forces(self.axes) else contacts.reading
        )
        self.survey = replace(self.survey, parts=parts | {"contacts": contacts})
        self._blank = blank_columns(contacts)


def read_run(survey: Survey, runner: Runner, most_bytes: int = MOST_RUN_BYTES) -> Run:
    reader, selection = RunReader(survey, runner), Selection(most_bytes)
    measures = reader.measure(selection.offer)
    frames, notes = tuple(selection.frames.values()), reader.notes
    if len(frames) < len(measures):
        notes += (
            f"The study keeps {len(frames):,} of {counted(len(measures), 'frame')}, evenly spaced, to stay within "
            f"{most_bytes / 1e6:.0f} MB. The curves use all of them.",
        )
    parts = reader.survey.parts.values()
    origins = tuple(Origin(part.series.label, _digest(part.series.paths), part.reading) for part in parts)
    made_from = [(one.sha256, one.reading) for one in origins], survey.gap, survey.geometry.period, len(frames)
    key = hashlib.sha256(repr(made_from + reader.judgements).encode()).hexdigest()
    run = Run(
        name=survey.name,
        frames=frames,
        key=key,
        axes=reader.axes,
        measures=measures,
        in_si_units=survey.in_si_units,
        origins=origins,
        notes=notes,
        stride=selection.stride,
    )
    return run.with_strains(measures.strain)


def read_each(surveys: Sequence[Survey], runner: Runner) -> list[Run]:
    def report(done: int, progress: Progress) -> None:
        runner.report((done + progress.fraction) / len(surveys), progress.message)

    return [read_run(survey, Runner(partial(report, done))) for done, survey in enumerate(surveys)]


def read_runs(paths: Sequence[Path], runner: Runner | None = None) -> list[Run]:
    """Where there is nothing to ask. Doubts become an `InputError`."""
    return read_each(survey_runs(paths), runner or Runner())


class Selection:
    """Keeps every frame, then every second, every fourth and so on as they come, and always the first and last."""

    def __init__(self, most_bytes: int) -> None:
        self.frames: dict[int, Frame] = {}
        self._most_bytes, self._bytes, self.stride, self._count = most_bytes, 0, 1, 0

    def offer(self, frame: Frame) -> None:
        number, self._count = self._count, self._count + 1
        if (number - 1) % self.stride:
            self._bytes -= self.frames.pop(number - 1).nbytes
        self.frames[number] = frame
        self._bytes += frame.nbytes
        while self._bytes > self._most_bytes and len(self.frames) > 2:
            self.stride *= 2
            self.frames = {at: kept for at, kept in self.frames.items() if at % self.stride == 0 or at == number}
            self._bytes = sum(kept.nbytes for kept in self.frames.values())


def _digest(paths: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
