"""Why a run failed, in the solver's own words."""

import re
import signal

from core.campaigns.campaign import value_text
from core.campaigns.reading.output import LOGS, Output
from core.campaigns.running.records import PRINTED, PRINTED_ERRORS, Ending

LOST = "lost atoms"
LONGEST_STATUS = 300
TAIL = 20_000
"""Characters. A crash is explained near the end."""
ERROR = re.compile(r"^ERROR(?: on proc \d+)?: .*", re.MULTILINE)
LOST_ATOMS = re.compile(r"^(?:ERROR|WARNING)(?: on proc \d+)?: Lost atoms.*", re.MULTILINE)
TELLING = re.compile(r"error\b|fatal|fault\b|exception|cannot|not found|no such|denied|licen[cs]e|diverg|fail", re.I)
FROM_OUTSIDE = re.compile(
    r"crashed \((?:killed|terminated|interrupt|hangup|exit code (?:129|130|137|143)\))"
    r"|crashed.*(?:No space left on device|Disk quota exceeded|not enough space on the disk)"
)
"""A shell or an MPI launcher reports a signal as 128 and its number."""
WINDOWS_CRASHES = {0xC0000005: "an access violation", 0xC0000135: "a DLL is missing", 0xC00000FD: "a stack overflow"}


def failure(output: Output, ending: Ending, allow_lost_atoms: bool) -> str:
    """Empty if the solver ran to its end. A wrapper script may hide its exit code, so its words count too."""
    if ending.problem:
        return shortened(ending.problem)
    if ending.timed_out_at is not None:
        last = _lines(output, PRINTED)[-1:]
        return shortened(": ".join([f"timed out after {value_text(ending.timed_out_at)} s", *last]))
    lost, error = _first(output, LOST_ATOMS, "Lost atoms"), _first(output, ERROR, "ERROR")
    if lost and (lost == error or not allow_lost_atoms):
        return shortened(f"{LOST}: {lost}")
    if error:
        return shortened(f"crashed: {error}")
    if not ending.code:
        return ""
    errors, printed = _lines(output, PRINTED_ERRORS), _lines(output, PRINTED)
    lines = [*filter(TELLING.search, errors)] or [*filter(TELLING.search, printed[-10:])] or errors or printed
    return shortened(": ".join([f"crashed ({_exit(ending.code)})", *lines[-1:]]))


def is_from_outside(status: str) -> bool:
    """The solver was killed, or had no room to write. Neither need come of the run's settings."""
    return bool(FROM_OUTSIDE.match(status))


def kind_of(status: str) -> str:
    """The same for failures that differ only in their figures."""
    return re.sub(
        r"[+-]?\d[\d.]*(?:e[+-]?\d+)?", "#", status.partition(":")[0] if status.startswith("timed") else status
    )


def shortened(text: str) -> str:
    text = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * LONGEST_STATUS]).split())
    return text if len(text) <= LONGEST_STATUS else f"{text[: LONGEST_STATUS - 1]}…"


def _first(output: Output, line: re.Pattern[str], word: str) -> str:
    matches = (line.search(text) for text in map(output.text, LOGS) if word in text)
    return next((match[0] for match in matches if match), "")


def _lines(output: Output, name: str) -> list[str]:
    return [line for line in output.text(name)[-TAIL:].splitlines() if re.search(r"\w", line)]


def _exit(code: int) -> str:
    if code < 0:
        return (signal.strsignal(-code) or f"signal {-code}").lower()
    return WINDOWS_CRASHES.get(code, f"exit code {code}")
