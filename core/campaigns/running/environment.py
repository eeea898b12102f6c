"""The environment that the user started Grainfit in, which is the one that a solver gets."""

import os
import sys

LIBRARY_PATH = "LD_LIBRARY_PATH"

_at_start: dict[str, str] = {}


def remember_environment() -> None:
    """To be called before Grainfit sets any variable for itself."""
    _at_start.update(os.environ)


def solver_environment() -> dict[str, str]:
    environment = dict(_at_start or os.environ)
    bundle = getattr(sys, "_MEIPASS", None)
    if not bundle:
        return environment
    # PyInstaller's loader and hooks have pointed search paths at the bundle's own libraries.
    if f"{LIBRARY_PATH}_ORIG" in environment:
        environment[LIBRARY_PATH] = environment.pop(f"{LIBRARY_PATH}_ORIG")
    for name, value in list(environment.items()):
        kept = [part for part in value.split(os.pathsep) if not (part + os.sep).startswith(bundle + os.sep)]
        environment[name] = os.pathsep.join(kept)
        if not kept or name.startswith("_PYI_"):
            del environment[name]
    return environment
