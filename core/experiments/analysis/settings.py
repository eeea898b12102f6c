"""What the user asks of the analysis of a table of trials."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EffectsSettings:
    pooled: tuple[str, ...] = ()
    """Headers of the factors whose sums of squares count as error."""
