"""Checks on the files that a command is to write, made before the work and not after it."""

from collections.abc import Iterable
from pathlib import Path

from core.errors import InputError


def check_destinations(destinations: Iterable[Path | None], sources: Iterable[Path | None]) -> None:
    """None stands for an option that was not given."""
    taken = {path.resolve() for path in sources if path}
    for path in filter(None, destinations):
        if path.resolve() in taken:
            raise InputError(
                f"{path.name} is one of the files being read or written, or holds the study's data. "
                "The command would replace it, so choose another name."
            )
        if not path.parent.is_dir():
            raise InputError(f"{path.name} cannot be saved: there is no folder {path.parent}.")
        taken.add(path.resolve())


def check_suffix(option: str, path: Path | None, suffix: str) -> None:
    if path and path.suffix.lower() != suffix:
        raise InputError(f"{option} writes a {suffix} file, so {path.name} will not do. End the name in {suffix}.")
