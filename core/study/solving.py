"""A table's campaign, and where its runs are. `solver_runs` puts their results into the study."""

import ntpath
import os
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Literal

from core.campaigns.campaign import Campaign


@dataclass(frozen=True, kw_only=True)
class Solving:
    campaign: Campaign
    folder: str
    """Of the runs, as an absolute path."""
    on: Literal["local", "slurm"] = "local"
    jobs: int | None = None
    """How many at once. None is what fills the cores, or what Slurm allows."""


@dataclass(frozen=True, kw_only=True)
class RunsMade:
    """Where the table's rows came from. It is apart from `Solving`, whose edits can be undone."""

    campaign: Campaign
    """As it was then."""
    deck: str
    """Its version."""
    solver: str = ""
    """The name and version that it printed, if it is one that Grainfit knows."""
    seconds: float = 0.0
    """That the solver took in all."""


def after_move(solving: Solving, saved_as: str, study: Path) -> Solving:
    """For a study that was saved under one absolute path, perhaps on another system, and is opened under another."""
    # This kind of path splits at either slash.
    old, runs, deck = PureWindowsPath(saved_as), PureWindowsPath(solving.folder), solving.campaign.folder
    renamed = study.parent / (study.stem + runs.name[len(old.stem) :] if runs.name.startswith(old.stem) else runs.name)
    places = [*_moved_along(solving.folder, old.parent, study.parent), renamed, Path(solving.folder)]
    # os.path answers False where Path would raise, as for another user's folder.
    folder = next(filter(os.path.isdir, places), renamed)
    homes = [*_moved_along(deck, old.parent, study.parent), Path(deck), study.parent]
    files = [name for name in solving.campaign.files if not set(name) & set("*?[")]
    whole = (home for home in homes if all(os.path.exists(home / name) for name in (".", *files)))  # noqa: PTH110
    return replace(solving, folder=str(folder), campaign=replace(solving.campaign, folder=str(next(whole, deck))))


def _moved_along(path: str, old: PureWindowsPath, new: Path) -> list[Path]:
    try:
        return [Path(os.path.normpath(new.joinpath(*PureWindowsPath(ntpath.relpath(path, old)).parts)))]
    except ValueError:
        return []
