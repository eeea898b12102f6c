"""Blocks in the scores and the intervals. A model gets neither credit nor blame for a block's shift."""

import math
from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.models.block_shifts import block_shifts, width_in_new_block
from core.models.fitting import FittedModel
from core.models.intervals import Intervals
from core.tables.dataset import Dataset


def variance_within_blocks(dataset: Dataset, rows: Ints, learnt_from: Ints) -> float:
    """What R² is a share of: the target's variance in these rows, without the blocks' shifts."""
    y = dataset.y[rows]
    if not np.ptp(y):
        return math.nan
    return float(min(y.var(), np.var(y - block_shifts(dataset, learnt_from, logged=False).by_row[rows])))


def with_new_block(intervals: Intervals, fitted: FittedModel, usual_width: float) -> Intervals:
    """`usual_width` is the half-width within a block."""
    shifts, spread = fitted.shifts, fitted.predictor.decoder.spread
    if not shifts.variance:
        return intervals
    width = width_in_new_block(shifts, usual_width * spread) / spread
    return replace(intervals, block_width=math.sqrt(width**2 - usual_width**2))
