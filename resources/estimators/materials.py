"""The campaigns behind the built-in force estimators, and their runs as lessons."""

import csv
import itertools
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.contacts.estimation.force_balance import spoiling
from core.contacts.estimation.force_balance.learning import Lesson, lesson_of
from core.contacts.estimation.force_balance.persistence import ContactHistory, pair_keys
from core.contacts.frames import Frame
from core.contacts.reading.loading import read_run
from core.contacts.reading.survey import survey_runs
from core.contacts.run import Run
from core.workers.tasks import Runner

HERE = Path(__file__).parent
COLUMNS = ("id1", "id2", "fn", "ftx", "fty", "ftz")
# A frame with fewer contacts a particle is a gas.
LEAST_CONTACTS = 0.9
KINDS = ("exact", "blurred", "exact", "thinned", "exact", "cut", "exact", "blurred")
# Between the frames that a contact is looked for in, and how many on each side are spoilt with a lesson's own.
STRIDES, NEAR = (1, 3), 3
ERRORS, GAPS_IN_ERRORS = (0.001, 0.025), (2, 4)
LARGEST_LIMIT, MOST_LOST = 0.6, 0.1
ALSO_CUT, PIECE_SHARES = 0.4, (0.6, 1)


@dataclass(frozen=True)
class Campaign:
    """Its first runs are for training, the next for rehearsals, and the last for nothing but the published scores."""

    name: str
    dimensions: int
    is_bed: bool
    training: int
    rehearsing: int
    unseen: int
    lessons: int
    """From each training run."""

    def numbers(self, use: str) -> range:
        first, second = self.training, self.training + self.rehearsing
        start, stop = {"training": (0, first), "rehearsing": (first, second), "unseen": (second, self.runs)}[use]
        return range(start + 1, stop + 1)

    @property
    def runs(self) -> int:
        return self.training + self.rehearsing + self.unseen


CAMPAIGNS = (
    Campaign("discs", 2, False, 54, 13, 7, 17),
    Campaign("dense-discs", 2, False, 12, 0, 0, 24),
    Campaign("disc-beds", 2, True, 16, 8, 4, 6),
    Campaign("spheres", 3, False, 32, 10, 6, 12),
    Campaign("dense-spheres", 3, False, 6, 0, 2, 16),
    Campaign("sphere-beds", 3, True, 16, 8, 4, 6),
)


@dataclass(frozen=True)
class Material:
    settings: dict[str, str]
    run: Run
    down: Floats | None

    @property
    def friction(self) -> float:
        return max(float(self.settings["friction"]), 0)


def simulate(campaign: Campaign, folder: Path) -> None:
    """Runs that are in the folder are not made again."""
    command = [sys.executable, HERE.parents[1] / "main.py", "run", HERE / "campaign" / f"{campaign.name}.toml"]
    command += ["--out", folder / f"{campaign.name}.grainfit", "--results", folder / f"{campaign.name}.csv"]
    subprocess.run([*map(str, command), "--runs", str(campaign.runs), "--keep-going"], check=True)


def materials(campaign: Campaign, folder: Path, use: str) -> Iterator[Material]:
    with (folder / f"{campaign.name}.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [
            row for row in csv.DictReader(file) if row["status"] == "ok" and int(row["run"]) in campaign.numbers(use)
        ]
    for row in rows:
        (path,) = (folder / f"{campaign.name}.runs").glob(f"*/{int(row['run']):05}")
        (survey,) = survey_runs([path])
        run = read_run(survey.with_meanings("contacts", list(COLUMNS)).settled(False), Runner())
        yield Material(row, run, -np.eye(campaign.dimensions)[1] if campaign.is_bed else None)


def is_jammed(frame: Frame) -> bool:
    return frame.particles is not None and len(frame.contacts) > LEAST_CONTACTS * len(frame.particles)


def lessons_of(material: Material, count: int, random: np.random.Generator) -> Iterator[Lesson]:
    """Half of them are exact. The rest are measured with errors, lack weak contacts, or are cut out of the sample."""
    frames = material.run.frames
    indices = random.permutation(np.linspace(0, len(frames) - 1, count).round().astype(int))
    for index, kind in zip(indices, itertools.cycle(KINDS)):
        if not is_jammed(frame := frames[index]):
            continue
        if material.down is None and kind != "exact" and (kind == "cut" or random.random() < ALSO_CUT):
            frame = spoiling.piece(frame, int(len(spoiling.bodies(frame)[1]) * random.uniform(*PIECE_SHARES)))
        if kind in ("exact", "cut"):
            history, kept = ContactHistory(frames), np.isin(pair_keys(frames[index]), pair_keys(frame))
            scan, histories = frame, [history.persistence(index, stride)[:, kept] for stride in STRIDES]
        else:
            before, after = frames[max(index - NEAR, 0) : index], frames[index + 1 : index + 1 + NEAR]
            series = _spoilt([*before, frame, *after], kind, random)
            scan, histories = series[len(before)], [ContactHistory(series).persistence(len(before))]
        if lesson := lesson_of(scan, material.down, (None, *histories), material.friction, frame):
            yield lesson


def _spoilt(frames: list[Frame], kind: str, random: np.random.Generator) -> list[Frame]:
    if kind == "blurred":
        error, gap = random.uniform(*ERRORS), random.uniform(*GAPS_IN_ERRORS)
        return [spoiling.blurred(frame, error, gap * error, random) for frame in frames]
    limit, lost = random.uniform(0, LARGEST_LIMIT), random.uniform(0, MOST_LOST)
    return [spoiling.thinned(frame, limit, lost, random) for frame in frames]
