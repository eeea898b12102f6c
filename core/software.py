"""The versions that results depend on."""

import contextlib
import platform
from functools import cache

from core.version import VERSION

LIBRARIES = (
    *("numpy", "scipy", "pandas", "scikit-learn", "xgboost-cpu", "xgboost"),
    *("lightgbm", "optuna", "pyoperon", "pydoe"),
)


@cache
def software() -> str:
    """Grainfit, Python and the libraries that are running now, in one line."""
    from importlib import metadata

    versions = [f"Grainfit {VERSION}", f"Python {platform.python_version()} on {platform.system()}"]
    for name in LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions.append(f"{name} {metadata.version(name)}")
    return ", ".join(versions)
