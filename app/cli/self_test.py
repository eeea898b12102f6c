"""`grainfit self-test`: a small piece of every job, in this installation."""

import argparse
import importlib
import os
import pkgutil
import sys
import tempfile
import time
import traceback
from pathlib import Path

from app import self_test
from app.cli.console import Output
from core.errors import InputError
from core.version import VERSION
from core.workers.pool import Pool

PIECES = [found.name for found in pkgutil.iter_modules(self_test.__path__) if not found.name.startswith("_")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", nargs="+", choices=PIECES, default=PIECES, help="run these pieces alone")


def run(arguments: argparse.Namespace) -> Output:
    checks, failures = [], []
    with tempfile.TemporaryDirectory(prefix="Grainfit self-test ") as home, Pool() as pool:
        os.environ["GRAINFIT_DATA"] = home
        pool.warm_up()
        for name in arguments.only:
            started, folder = time.monotonic(), Path(home) / f"{name} ü"
            folder.mkdir()
            try:
                done = importlib.import_module(f"{self_test.__name__}.{name}").check(pool.runner(), folder)
            except Exception as error:
                failures.append(f"{name}: {''.join(traceback.format_exception_only(error)).strip()}")
                print(f"{name}: failed", file=sys.stderr)
                continue
            checks.append({"name": name, "done": done, "seconds": time.monotonic() - started})
            print(f"{name}: passed", file=sys.stderr)
    if failures:
        raise InputError("\n".join(["This installation does not work properly. Install Grainfit again.", *failures]))
    lines = [f"{check['name']}: {check['done']}" for check in checks]
    return Output({"version": VERSION, "checks": checks}, [*lines, f"Grainfit {VERSION} passed its self-test."])
