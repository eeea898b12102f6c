"""From each format to the next, as plain JSON. A step never uses the stored classes, which move on."""

from collections.abc import Callable
from typing import Any

from core.study.migrations.named_tables import from_format_1

STEPS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {1: from_format_1}
FORMAT = max(STEPS) + 1


def migrated(content: dict[str, Any], saved_format: int) -> dict[str, Any]:
    for number in range(saved_format, FORMAT):
        content = STEPS[number](content)
    return content
