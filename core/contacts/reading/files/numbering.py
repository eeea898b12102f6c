"""The numbers in file names, which count steps, processors or runs."""

import re
from collections import Counter
from pathlib import Path

NUMBER = re.compile(r"\d+")


def numbers_in(path: Path) -> list[int]:
    return [int(number) for number in NUMBER.findall(path.name)]


def name_with(path: Path, place: int, text: str) -> str:
    """With `text` for the name's number at this place, if it has any."""
    spans = [number.span() for number in NUMBER.finditer(path.name)]
    return path.name[: spans[place][0]] + text + path.name[spans[place][1] :] if spans else path.name


def step_place(steps: dict[Path, float]) -> int:
    """Which number of these alike names most often equals the file's first step. By default, the last."""
    votes = Counter(place for path, step in steps.items() for place, n in enumerate(numbers_in(path)) if n == step)
    return max(votes, key=lambda place: (votes[place], place), default=-1)


def natural_order(path: Path) -> list[tuple[int, int, str]]:
    return [(0, int(part), "") if part.isdecimal() else (1, 0, part) for part in re.split(r"(\d+)", str(path))]
