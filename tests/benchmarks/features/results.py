"""What was measured, and its table."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Timing(NamedTuple):
    seconds: float
    pause: float
    processor_pause: float
    """Of the window's thread alone, so it holds on a busy machine. It misses the waits for other threads."""
    frames: int = 0
    """Drawn during a drag."""


@dataclass
class Results:
    size: str
    window: dict[str, Timing] = field(default_factory=dict)
    commands: dict[str, float] = field(default_factory=dict)

    def cells(self, feature):
        command = f"{self.commands[feature]:.2f}" if feature in self.commands else ""
        if not (timing := self.window.get(feature)):
            return [command, "", ""]
        took = f"{timing.frames / timing.seconds:.0f} frames/s" if timing.frames else f"{timing.seconds:.2f}"
        return [command, took, f"{1000 * timing.pause:.0f} ({1000 * timing.processor_pause:.0f})"]


def markdown(title, sizes):
    features = dict.fromkeys(feature for each in sizes for feature in (*each.window, *each.commands))
    headers = [header for each in sizes for header in (f"{each.size}: command, s", "Window, s", "Pause, ms")]
    rows = [[feature, *(cell for each in sizes for cell in each.cells(feature))] for feature in features]
    lines = [[title.replace("-", " ").capitalize(), *headers], ["---"] * (len(headers) + 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
