"""From each format to the next, as plain JSON and arrays. A step never uses the stored classes, which move on."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from core.study.migrations.calibration import from_format_2
from core.study.migrations.named_tables import from_format_1

Json = dict[str, Any]
STEPS: dict[int, Callable[[Json, Mapping[str, np.ndarray]], Json]] = {
    1: lambda study, _: from_format_1(study),
    2: from_format_2,
}
FORMAT = max(STEPS) + 1


def migrated(content: Json, saved_format: int, arrays: Mapping[str, np.ndarray]) -> Json:
    for number in range(saved_format, FORMAT):
        content = STEPS[number](content, arrays)
    return content
