"""Chooses between the window and a command, and imports only the one chosen."""

import argparse
import gc
import importlib
import io
import sys
from pathlib import Path

from app.failures import explain
from core.errors import InputError
from core.version import VERSION

COMMANDS = {
    "inspect": "show how a table is read",
    "fit": "compare models on a table, and fit the best",
    "predict": "predict the rows of a table with a study's models",
    "export": "write a study's models as Python, Excel or joblib",
    "report": "write a study's PDF report",
    "design": "make a run sheet",
    "run": "run a solver over a campaign's parameters, and read its results",
    "effects": "range analysis and ANOVA of a table of trials",
    "screen": "screening efficiency, screening time and throw index",
    "optimise": "find the best settings with a study's models",
    "suggest": "propose the next runs to make",
    "calibrate": "find the parameters that match the lab's measurements",
    "rose": "contact statistics of DEM dumps, a row a frame",
    "forces": "estimate contact forces from geometry",
    "self-test": "check this installation",
}
FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def dispatch(words: list[str]) -> int:
    _write_any_letter()
    if words and words[0] in COMMANDS:
        return _run_command(words[0], words[1:])
    parser = argparse.ArgumentParser(
        prog="grainfit",
        usage="grainfit [FILE] | grainfit COMMAND ...",
        epilog="commands (each has --help):\n" + "\n".join(f"  {name:<11}{text}" for name, text in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a table, study or dump to open")
    parser.add_argument("--version", action="version", version=f"Grainfit {VERSION}")
    if len(words) > 1 and not Path(words[0]).exists():
        parser.error(f"'{words[0]}' is not a command. The commands are {', '.join(COMMANDS)}.")
    file = parser.parse_args(words).file

    # The window collects garbage itself. Until then it would take an eighth of the imports' time, and find none.
    gc.disable()
    from app.window.running import run_window

    return run_window(file)


def _write_any_letter() -> None:
    """Redirected on Windows, the streams would be in the local code page, which has no Greek."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _run_command(name: str, words: list[str]) -> int:
    command = importlib.import_module(f"app.cli.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(prog=f"grainfit {name}", description=COMMANDS[name].capitalize() + ".")
    command.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    arguments = parser.parse_args(words)
    try:
        command.run(arguments).show(as_json=arguments.json)
    except Exception as error:
        if (cause := explain(error)) is None:
            raise
        print(f"grainfit {name}: {cause}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError | OSError) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
