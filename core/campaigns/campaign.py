"""What is run, what is varied and what is read. A study can store these values."""

import hashlib
import json
import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Any, Literal

from core.campaigns.commands import split_command
from core.errors import InputError
from core.wording import labelled

Value = float | str
Values = dict[str, Value]
"""By parameter name."""
Reduction = Literal["last", "peak", "lowest", "mean"]

STATUS = "status"
MOST_RUNS = 100_000
"""Each is a folder, and file managers give up at about this many."""
USUAL_END = 0.2
LARGEST_WHOLE = 1e15
NAME = r"\w(?:[\w .-]*\w)?"
SLURM_WORD = r"[\w.,:@+=/&|*\[\]-]+"
"""What stands in an #SBATCH line with no quoting."""
SLURM_TIME = r"(\d+-)?\d+(:\d+){0,2}"
OWN_SLURM_OPTIONS = ("array", "chdir", "clusters", "dependency", "error", "job-name", "output", "wait", "wrap")


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """One of a range (`low` and `high`), a fixed `value`, listed `values`, or a seed (`replicates`)."""

    name: str
    low: float | None = None
    high: float | None = None
    log: bool = False
    whole: bool = False
    value: Value | None = None
    values: tuple[Value, ...] = ()
    replicates: int | None = None
    """Each setting is run so many times, and each run gets a seed of its own."""
    unit: str = ""

    @property
    def header(self) -> str:
        return labelled(self.name, self.unit)


@dataclass(frozen=True, kw_only=True)
class Result:
    """One of a number in text (`after`), a reduced `column`, or a curve (`x` and `y`)."""

    name: str
    file: str = ""
    """In the run's folder. Empty for what the solver printed, whose columns are those of its thermo tables."""
    after: str = ""
    number: int = 1
    """Which of the numbers that follow the text, from 1."""
    column: str = ""
    reduce: Reduction = "last"
    over: float = USUAL_END
    """The share of the rows, at the end, that a mean is taken over."""
    x: str = ""
    y: str = ""
    stage: int | None = None
    """Which of a log's tables that have the column, from 1. None is the last."""
    unit: str = ""

    @property
    def header(self) -> str:
        return labelled(self.name, self.unit)

    @property
    def is_curve(self) -> bool:
        return bool(self.y)


def reading_of(result: Result) -> Result:
    """What is read, whatever it is called."""
    return replace(result, name="", unit="")


@dataclass(frozen=True, kw_only=True)
class SlurmOptions:
    """What is empty is left to the cluster."""

    partition: str = ""
    account: str = ""
    time: str = ""
    """For one run, as sbatch takes it."""
    cores: int | None = None
    memory: str = ""
    setup: tuple[str, ...] = ()
    """Lines of bash that come before the runs, such as `module load lammps`."""
    options: tuple[str, ...] = ()
    """More of sbatch's, such as `--qos=long`."""
    program: str = ""
    """Takes the place of the command's program and MPI launcher, such as `srun lmp_mpi`."""
    array_size: int | None = None
    """The most tasks in one job array, where that is less than the cluster says."""


@dataclass(frozen=True, kw_only=True)
class Campaign:
    folder: str
    """Where the files are, as an absolute path."""
    command: str
    files: tuple[str, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    results: tuple[Result, ...] = ()
    timeout: float | None = None
    """Seconds a run."""
    allow_lost_atoms: bool = False
    slurm: SlurmOptions = field(default_factory=SlurmOptions)

    @property
    def factors(self) -> tuple[Parameter, ...]:
        """The parameters that a plan spreads out."""
        return tuple(p for p in self.parameters if p.value is None and p.replicates is None)

    @property
    def seeds(self) -> tuple[Parameter, ...]:
        return tuple(p for p in self.parameters if p.replicates is not None)

    @property
    def fixed(self) -> Values:
        return {p.name: p.value for p in self.parameters if p.value is not None}

    @property
    def replicates(self) -> int:
        return max((p.replicates or 1 for p in self.parameters), default=1)


def value_text(value: Value) -> str:
    """As the solver gets it: every digit, and a whole number with no point or exponent."""
    return value if isinstance(value, str) else repr(float(value) + 0.0).removesuffix(".0")


def digest(*values: Any) -> str:
    """Of JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def check_campaign(campaign: Campaign) -> None:
    """All that can be told without the files."""
    split_command(campaign.command)
    if campaign.timeout is not None and not 0 < campaign.timeout < math.inf:
        raise InputError("The timeout is the seconds that a run may take. Give more than 0, or leave it out.")
    for parameter in campaign.parameters:
        if problem := _parameter_problem(parameter):
            raise InputError(f"The parameter '{parameter.name}' {problem}.")
    for result in campaign.results:
        if problem := _result_problem(result):
            raise InputError(f"The result '{result.name}' {problem}.")
    names = Counter([STATUS, *(p.name for p in campaign.parameters), *(r.name for r in campaign.results)])
    if (twice := names.most_common(1)[0])[1] > 1:
        raise InputError(f"Two columns of the table would be called '{twice[0]}'. Rename a parameter or result.")
    if len({seed.replicates for seed in campaign.seeds}) > 1:
        raise InputError("The seeds differ in their replicates. Give each the same number.")
    _check_slurm(campaign.slurm)


def value_problem(value: Value) -> str:
    if isinstance(value, str):
        return "" if value and value.isprintable() else "is empty, or has a line break or a control character"
    return "" if math.isfinite(value) else "is not a finite number"


def _parameter_problem(p: Parameter) -> str:
    ranged = p.low is not None or p.high is not None
    if not re.fullmatch(NAME, p.name):
        return "needs a name of letters, digits and underscores, as in the deck"
    if ranged + (p.value is not None) + bool(p.values) + (p.replicates is not None) != 1:
        return "needs just one of: low and high, a value, a list of values, or replicates (for a seed)"
    for value in (p.low, p.high, p.value, *p.values):
        if value is not None and (problem := value_problem(value)):
            return f"has a value that {problem}"
    if len(set(p.values)) < len(p.values):
        return "lists a value twice"
    if p.replicates is not None and not 1 <= p.replicates <= MOST_RUNS:
        return f"needs from 1 to {MOST_RUNS:,} replicates"
    if not ranged:
        return ""
    if p.low is None or p.high is None or not 0 < p.high - p.low < math.inf:
        return "needs a low that is less than its high. To hold it fixed, give it a value"
    if p.log and p.low <= 0:
        return "is on a logarithmic scale, so its low must be more than 0"
    if p.whole and max(-p.low, p.high) > LARGEST_WHOLE:
        return f"is a whole number, which is exact only up to {LARGEST_WHOLE:.0e}"
    return "is a whole number, so its low and high must be too" if p.whole and (p.low % 1 or p.high % 1) else ""


def _result_problem(r: Result) -> str:
    # Windows' rules are the stricter, and a campaign may move.
    path = PureWindowsPath(r.file)
    if not r.name.strip():
        return "needs a name"
    if bool(r.after.strip()) + bool(r.column) + bool(r.x or r.y) != 1:
        return "needs just one of: after (the text before a number), column, or x and y (a curve)"
    if bool(r.x) != bool(r.y):
        return "is a curve, so it needs both x and y. For one number, give a column"
    if path.anchor or ".." in path.parts:
        return "must be read from a file inside the run's folder, or all runs would share it"
    if r.number < 1 or (r.stage is not None and r.stage < 1):
        return "counts its number and its stage from 1"
    if r.reduce != "last" and not r.column:
        return "is not a column, so it cannot be reduced"
    if r.over != USUAL_END and r.reduce != "mean":
        return "has 'over', which goes with reduce = \"mean\""
    return "" if 0 < r.over <= 1 else "needs 'over' to be a share of the rows, such as 0.2"


def _check_slurm(slurm: SlurmOptions) -> None:
    for name, text in (("partition", slurm.partition), ("account", slurm.account), ("memory", slurm.memory)):
        if text and not re.fullmatch(SLURM_WORD, text):
            raise InputError(f"{text!r} cannot be Slurm's {name}. Give one word, with no spaces or quotes.")
    if slurm.time and not re.fullmatch(SLURM_TIME, slurm.time):
        raise InputError(f"Write Slurm's time as minutes, hours:minutes:seconds or days-hours, not as {slurm.time!r}.")
    if any(count is not None and count < 1 for count in (slurm.cores, slurm.array_size)):
        raise InputError("Slurm's cores and array_size must be at least 1.")
    for option in slurm.options:
        if not (match := re.fullmatch(rf"--([a-z-]+)(={SLURM_WORD})?", option)):
            raise InputError(f"Write Slurm's option {option!r} as --name or --name=value, with no spaces or quotes.")
        if match[1] in OWN_SLURM_OPTIONS:
            raise InputError(f"Grainfit needs sbatch's --{match[1]} for itself. Take it out of Slurm's options.")
    if slurm.program:
        split_command(slurm.program)
