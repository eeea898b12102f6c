"""The next runs to make, from a posterior of the runs so far. `advice.advise` is the way in."""

from typing import Literal

Purpose = Literal["optimum", "model"]

MOST_RUNS = 500
