"""The screening paper's kernel comparison: swarm-tuned SVR with each kernel, all on the same folds."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.benchmark.results import Score


@dataclass(frozen=True, eq=False)
class KernelComparison:
    made_from: str
