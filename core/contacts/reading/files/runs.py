"""From whatever was dropped to the files of each run."""

import difflib
import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from core.atomic import check_reachable
from core.contacts.reading.files.pairing import paired
from core.contacts.reading.files.series import Series, files_in, find_series, with_other_pieces
from core.contacts.reading.files.strains import strain_column
from core.contacts.reading.formats import pegs
from core.contacts.reading.formats.blocks import Log
from core.contacts.reading.formats.detection import FSTAT, LAMMPS, PEGS, TABLE, VTK, XML_VTK, refusal, solver_formats
from core.contacts.reading.meanings import SIZES
from core.contacts.reading.spellings import meanings_by_name
from core.errors import InputError

DEEPEST = 2
MOST_FILES = 200_000
FRAMES_TO_MATCH = 2000
GENERIC_NAME = re.compile(
    r"(?i)(contact|particle|pair|dump|local|force|chain|atom|ball|sphere|frame|adjacency)s?([\W\d_]|$)"
)
OUTPUT_FOLDERS = {"post", "dump", "dumps", "out", "output", "results", "contacts", "particles"}
OWN_COLUMNS = ({"wall_contacts"}, {"force over mean"}, {"force over largest bin"}, {"run", "anisotropy", "direction"})
UNPAIRED = "has no step and cell in common with the contacts, and is not used."
WANTED = "Give LAMMPS, LIGGGHTS or MercuryDPM dumps, or a table of contacts or of particle centres and radii."


@dataclass(frozen=True)
class RunFiles:
    name: str
    contacts: Series | None
    particles: Series | None
    history: Path | None = None
    notes: tuple[str, ...] = ()
    """On other dumps among the files."""

    @property
    def main(self) -> Series:
        series = self.contacts or self.particles
        assert series is not None
        return series


def discover(paths: Sequence[Path]) -> list[RunFiles]:
    """Each folder gives the runs in it and below it. Loose files are taken together."""
    for path in paths:
        check_reachable(path)
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check the spelling.")
    runs = [run for path in paths if path.is_dir() for run in _in_folder(path.resolve())]
    if files := [path.resolve() for path in paths if not path.is_dir()]:
        runs += _from_files(files)
    return runs


def _in_folder(folder: Path) -> list[RunFiles]:
    files = list(itertools.islice(files_in(folder, DEEPEST), MOST_FILES + 1))
    if len(files) > MOST_FILES:
        raise InputError(f"{folder.name} holds over {MOST_FILES:,} files. Choose the folder of one run.")
    present = set(files)
    files = [path for path in files if not pegs.is_repeated(path, present)]
    series = [one for one in find_series(files, strict=False) if not _is_own_output(one)]
    if any(one.kind and not _is_export(one) for one in series):
        series = [one for one in series if not _is_export(one)]
    unnamed = [one for one in series if one.kind is None and not _is_history(one)]
    if not any(one.kind for one in series):
        if (reason := _first_refusal(files) or _unread_vtk(files)) or not 0 < len(unnamed) <= 2:
            raise InputError(reason or f"{folder.name} holds no dump that Grainfit can read. {WANTED}")
        series = _with_kinds(series)
    return [_explained(run, files) for run in _runs(series)]


def _first_refusal(files: Iterable[Path]) -> str:
    return next(filter(None, map(refusal, files)), "")


def _unread_vtk(files: Iterable[Path]) -> str:
    try:
        find_series([path for path in files if solver_formats(path) in ([VTK], [XML_VTK])], strict=True)
    except InputError as error:
        return str(error)
    return ""


def _explained(run: RunFiles, files: list[Path]) -> RunFiles:
    """The file that a run lacks may be there, in a form that is not read."""
    if run.contacts and run.particles:
        return run
    own = set(run.main.paths)
    others = [path for path in files if path.parent == run.main.folder and path not in own]
    reason = _first_refusal(others) or _unread_vtk(others)
    return replace(run, notes=(*run.notes, reason)) if reason else run


def _from_files(files: list[Path]) -> list[RunFiles]:
    if reason := _first_refusal(files):
        raise InputError(reason)
    series = _with_kinds(with_other_pieces(find_series(files, strict=True)))
    if not any(one.kind for one in series):
        raise InputError(f"{files[0].name} holds no complete frame of particles or contacts. {WANTED}")
    runs = [replace(run, name=_loose_name(run)) for run in _runs(series, chosen=True)]
    if len(runs) == 1 and runs[0].contacts and not any(one.kind == "particles" for one in series):
        return [replace(runs[0], particles=_particles_beside(runs[0].contacts))]
    return runs


def _loose_name(run: RunFiles) -> str:
    """The folder may be any old folder, so the file's name is the better one if it says something."""
    name = run.main.paths[0].name
    return (
        run.name if GENERIC_NAME.match(name) or len(run.main.paths) > 1 else name.removesuffix(".gz").rsplit(".", 1)[0]
    )


def _is_own_output(series: Series) -> bool:
    """Tables that Grainfit wrote into a run's folder would pass for its contacts or its strains."""
    return any(signs <= set(series.names) for signs in OWN_COLUMNS)


def _is_export(series: Series) -> bool:
    """Particles or contacts as Grainfit writes them. Beside the dumps that they came from, they are no second run."""
    return not {"contact_count", "at_wall"}.isdisjoint(series.names)


def _is_history(series: Series) -> bool:
    return series.kind is None and not _is_own_output(series) and strain_column(series.names) is not None


def _with_kinds(series: list[Series]) -> list[Series]:
    """A table that the user chose is wanted, whatever its columns are called. The file's name hints at its kind."""
    decided: list[Series] = []
    for one in series:
        if one.kind is None and not _is_history(one):
            taken = any(other.kind == "contacts" for other in [*series, *decided])
            hinted = re.search("partic|ball|spher|grain|centr", one.label.lower())
            one = replace(one, kind="particles" if taken or hinted else "contacts")
        decided.append(one)
    return decided


def _particles_beside(contacts: Series) -> Series | None:
    """Only where the cells in the two files, or their fixed names, show that they belong together."""
    if contacts.format not in (LAMMPS["contacts"], FSTAT, PEGS["contacts"]):
        return None
    files = [
        path
        for path in files_in(contacts.folder, 0)
        if any(found.kind == "particles" and found.solver == contacts.format.solver for found in solver_formats(path))
    ]
    return _partner(contacts, find_series(files, strict=False))


def _runs(series: list[Series], chosen: bool = False) -> list[RunFiles]:
    """Each series of contacts is a run, and so is one of particles that has no contacts beside it.

    Files that the user has `chosen` may belong together wherever they lie.
    """
    contacts = [one for one in series if one.kind == "contacts"]
    particles = [one for one in series if one.kind == "particles"]
    partners = {one: _partner(one, particles if chosen else _candidates(one, contacts, particles)) for one in contacts}
    spare = [one for one in particles if one not in partners.values()]
    homes = {_home(one) for one in contacts}
    mains = contacts + [one for one in spare if _home(one) not in homes and not (chosen and contacts)]
    histories = [one.paths[0] for one in series if _is_history(one)]
    runs = []
    for main in sorted(mains, key=series.index):
        home = _home(main)
        near = [path for path in histories if path.parent in (main.folder, home) or len(mains) == 1]
        history = max(near, key=lambda path: _likeness(path, main.paths[0]), default=None)
        name = main.label if sum(_home(other) == home for other in mains) > 1 else home.name
        if main.kind == "particles":
            runs.append(RunFiles(name, None, main, history))
        else:
            related = [one for one in spare if _home(one) == home and one.format.solver == main.format.solver]
            unused = [f"{one.label} {UNPAIRED}" for one in (spare if chosen else related)]
            runs.append(RunFiles(name, main, partners[main], history, () if partners[main] else tuple(unused)))
    return runs


def _candidates(one: Series, contacts: list[Series], particles: list[Series]) -> list[Series]:
    """Particles in the same folder or, failing that, in a folder of their own next to it."""
    taken = {other.folder for other in contacts}
    beside = [other for other in particles if other.folder == one.folder]
    return beside or [other for other in particles if other.folder not in taken and _home(other) == _home(one)]


def _home(series: Series) -> Path:
    """The folder that the user would call the run's."""
    return series.folder.parent if series.folder.name.lower() in OUTPUT_FOLDERS else series.folder


def _partner(contacts: Series, candidates: list[Series]) -> Series | None:
    def merit(other: Series) -> tuple[bool, bool, bool, float]:
        return (
            other.format.solver == contacts.format.solver,
            other.folder == contacts.folder,
            other.format.states_steps or not set(SIZES).isdisjoint(meanings_by_name("particles", other.names)),
            _likeness(other.paths[0], contacts.paths[0]),
        )

    return next((other for other in sorted(candidates, key=merit, reverse=True) if _meet(contacts, other)), None)


def _likeness(path: Path, other: Path) -> float:
    return difflib.SequenceMatcher(None, path.name, other.name).ratio()


def _meet(contacts: Series, particles: Series) -> bool:
    """Whether the two have a step in common, with the same cell."""
    formats = contacts.format, particles.format
    if TABLE in formats or not any(one.states_steps for one in formats):
        return True
    if contacts.format.solver != particles.format.solver:
        return False
    streams = (one.raw_blocks(Log()) for one in (contacts, particles))
    return any(partner for _, partner in itertools.islice(paired(*streams), FRAMES_TO_MATCH))
