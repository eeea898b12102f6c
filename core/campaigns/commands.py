"""A solver's command, as words. No shell ever sees it."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from core.errors import InputError

QUOTED = r"\"[^\"]*\"|'[^']*'"
WORD = re.compile(rf"(?:{QUOTED}|[^\s\"'])+")
SHELL_SIGNS = re.compile(r"[12&]?>.*|<.*|\|\|?|&&?|;")
LAUNCHERS = ("mpirun", "mpiexec", "srun")
RANK_OPTIONS = ("n", "np", "ntasks")
OPTIONS_WITH_A_WORD = ("bind-to", "map-by", "host", "hosts", "hostfile", "machinefile")
PROGRAMS = {"LAMMPS": ("lmp", "lmp_serial", "lmp_mpi"), "LIGGGHTS": ("liggghts", "lmp_auto")}


@dataclass(frozen=True)
class Solver:
    name: str
    program: str


def split_command(command: str) -> list[str]:
    """Quotes hold words together. A backslash is a plain character, as in a Windows path."""
    words = WORD.findall(command)
    if WORD.sub("", command).strip() or "\0" in command:
        raise InputError(f"The command has a quote that is never closed: {command}")
    if not words:
        raise InputError('Give the command that starts the solver, such as "lmp -in in.shear".')
    if sign := next(filter(SHELL_SIGNS.fullmatch, words), None):
        raise InputError(
            f"The command is not given to a shell, so '{sign}' would not work. Name the deck with -in; what the solver "
            "prints is kept. For several steps, run a script."
        )
    return [re.sub(QUOTED, lambda match: match[0][1:-1], word) for word in words]


def split_launcher(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The MPI launcher with its options, which may be nothing, and the solver with its own."""
    if PureWindowsPath(words[0]).stem.lower() not in LAUNCHERS:
        return [], list(words)
    at = 1
    while at + 1 < len(words) and words[at].startswith("-"):
        at += 2 if words[at + 1].isdecimal() or words[at].lstrip("-") in OPTIONS_WITH_A_WORD else 1
    return (list(words[:at]), list(words[at:])) if at < len(words) else ([], list(words))


def ranks_of(words: Sequence[str]) -> int:
    """How many MPI processes the command asks for."""
    asked = re.search(rf" --?(?:{'|'.join(RANK_OPTIONS)})[ =]?([1-9]\d*)\b", " ".join(split_launcher(words)[0]))
    return int(asked[1]) if asked else 1


def line_buffering(words: Sequence[str]) -> list[str]:
    """What to put before a command on Linux. LIGGGHTS aborts without flushing, and would lose its last words."""
    return ["stdbuf", "-oL"] if Path(words[0]).name.startswith(PROGRAMS["LIGGGHTS"]) else []


def installed_solvers() -> list[Solver]:
    """Found by their names. Nothing is started."""
    found = []
    for name, programs in PROGRAMS.items():
        on_path = [program for program in programs if shutil.which(program)]
        elsewhere = [str(file) for program in programs for file in _in_windows_folders(name, program)]
        found += [Solver(name, program) for program in (on_path or elsewhere)[:1]]
    return found


def solver_command(solver: Solver, deck: str, ranks: int = 1) -> str:
    # Left to itself, Open MPI binds every run to the same first cores. Microsoft's has no such option.
    unbound = [] if sys.platform == "win32" else ["--bind-to", "none"]
    launcher = ["mpiexec", *unbound, "-n", str(ranks)] if ranks > 1 else []
    return shlex.join([*launcher, solver.program, "-in", deck])


def _in_windows_folders(name: str, program: str) -> list[Path]:
    """The newest first. LAMMPS's folders end in dates such as 2Aug2023, which do not sort."""
    homes = [Path(os.environ[home]) for home in ("LOCALAPPDATA", "PROGRAMFILES") if home in os.environ]
    files = [file for home in homes for file in home.glob(f"{name}*/bin/{program}.exe")]
    return sorted(files, key=lambda file: file.stat().st_mtime, reverse=True)
