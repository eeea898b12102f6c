"""Which runs to make. A run's values are those of the factors and the seeds."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.campaigns.campaign import MOST_RUNS, Campaign, Parameter, Value, Values, digest, value_problem, value_text
from core.campaigns.spread import spread_points
from core.errors import InputError
from core.wording import quoted

RUNS_A_FACTOR = 10
DIGITS = 6
"""Of a range: few enough to read, and enough to keep the most runs apart."""
SEEDS = range(1_000_001, 100_000_000, 2)
"""LIGGGHTS takes only primes above 10,000, and LAMMPS's Marsaglia generator nothing above 900,000,000."""
MOST_DRAWS = 2**17
"""Whole numbers and listed values come up again and again. After so many draws, the rest are taken in order."""


def usual_runs(campaign: Campaign) -> int:
    return min(MOST_RUNS, max(1, RUNS_A_FACTOR * len(campaign.factors)) * campaign.replicates)


def check_count(count: int) -> None:
    if not 1 <= count <= MOST_RUNS:
        raise InputError(f"A campaign has from 1 to {MOST_RUNS:,} runs, not {count:,}.")


def planned_runs(campaign: Campaign, count: int, folder: Path | None = None) -> list[Values]:
    """So many runs, replicates included, or every combination if there are fewer. A larger count only adds runs."""
    check_count(count)
    settings = _settings(campaign.factors, math.ceil(count / campaign.replicates), folder)
    return list(itertools.islice(_seeded(campaign, settings), count))


def seeded(campaign: Campaign, settings: Iterable[Values]) -> list[Values]:
    """The replicates of each setting, each with its own seeds, which are always the same. Given seeds are kept."""
    return list(_seeded(campaign, settings))


def _seeded(campaign: Campaign, settings: Iterable[Values]) -> Iterator[Values]:
    made, names = Counter[str](), [seed.name for seed in campaign.seeds]
    for setting in settings:
        if all(name in setting for name in names):
            yield setting
            continue
        key = identity(setting)
        for replicate in range(made[key], made[key] + campaign.replicates):
            yield setting | {name: float(_seed(name, key, replicate)) for name in names if name not in setting}
        made[key] += campaign.replicates


def checked(campaign: Campaign, setting: Values) -> Values:
    """With plain floats for numbers of any kind."""
    factors = {factor.name for factor in campaign.factors}
    if wrong := (factors - setting.keys()) or (setting.keys() - factors - {seed.name for seed in campaign.seeds}):
        raise InputError(f"A run needs a value for each parameter that varies, and for no other. See {quoted(wrong)}.")
    values: Values = {name: value if isinstance(value, str) else float(value) for name, value in setting.items()}
    for name, value in values.items():
        if problem := value_problem(value):
            raise InputError(f"A run's value for '{name}' {problem}.")
    return values


def identity(values: Values) -> str:
    return "\n".join([f"{name}={value_text(values[name])}" for name in sorted(values)])


def middle(campaign: Campaign) -> Values:
    return next(_seeded(campaign, [{p.name: _values(p, np.array([0.5]))[0] for p in campaign.factors}]))


def _settings(factors: Sequence[Parameter], count: int, folder: Path | None) -> list[Values]:
    if not factors:
        return [{}]
    levels = [_levels(factor) for factor in factors]
    draws = count = min(count, math.prod(map(len, levels)) or count)
    while True:
        columns = map(_values, factors, spread_points(draws, len(factors), folder).T)
        distinct = dict.fromkeys(zip(*columns, strict=True))
        if len(distinct) >= count or draws == MOST_DRAWS:
            break
        draws = min(4 * draws, MOST_DRAWS)
    if len(distinct) < count and all(levels):
        distinct |= dict.fromkeys(itertools.islice(itertools.product(*(each[:count] for each in levels)), count))
    names = [factor.name for factor in factors]
    return [dict(zip(names, row, strict=True)) for row in itertools.islice(distinct, count)]


def _levels(factor: Parameter) -> Sequence[Value]:
    """Empty for a continuous range."""
    return factor.values or (range(int(factor.low or 0), int(factor.high or 0) + 1) if factor.whole else ())


def _values(factor: Parameter, shares: Floats) -> list[Value]:
    if factor.values:
        return [factor.values[int(share * len(factor.values))] for share in shares.tolist()]
    assert factor.low is not None and factor.high is not None
    margin = 0.5 if factor.whole else 0
    low, high = factor.low - margin, factor.high + margin
    values = np.exp(np.log(low) + shares * (np.log(high) - np.log(low))) if factor.log else low + shares * (high - low)
    rounded: list[Value] = []
    for value in values.tolist():
        size = min(value, high - low) if factor.log else high - low
        places = 0 if factor.whole else DIGITS - 1 - math.floor(math.log10(size))
        rounded.append(min(max(round(value, places), factor.low), factor.high))
    return rounded


def _seed(*key: str | int) -> int:
    return next(filter(_is_prime, itertools.count(SEEDS[int(digest(*key), 16) % len(SEEDS)], 2)))


def _is_prime(odd: int) -> bool:
    """Miller and Rabin's test, which with these bases is exact below 3,215,031,751."""
    twos = ((odd - 1) & (1 - odd)).bit_length() - 1
    return math.gcd(odd, 3 * 5 * 7 * 11 * 13 * 17 * 19 * 23) == 1 and all(
        (power := pow(base, odd >> twos, odd)) == 1 or any(pow(power, 1 << n, odd) == odd - 1 for n in range(twos))
        for base in (2, 3, 5, 7)
    )
