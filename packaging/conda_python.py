"""Install conda-forge's Python for a platform: `conda_python.py PLATFORM FOLDER CACHE`. Needs py-rattler."""

import asyncio
import os
import sys

import rattler

PYTHON = "python=3.12.14"


async def install(platform: str, folder: str, cache: str) -> None:
    system = rattler.VirtualPackage.detect() if platform.startswith("linux") else []
    records = await rattler.solve(["conda-forge"], [PYTHON], platforms=[platform, "noarch"], virtual_packages=system)
    await rattler.install(records, folder, cache_dir=cache, platform=rattler.Subdir(platform), show_progress=False)


asyncio.run(install(*sys.argv[1:]))
# rattler's threads can still be returning when Python shuts down, which then crashes.
os._exit(0)
