"""Damaged campaign files, decks and outputs, seeded. Each must give a result or an InputError, within the caps.

For a long run: python -m tests.core.campaigns.fuzzing FIRST_SEED END_SEED. It prints each kind of finding once.
"""

import contextlib
import json
import math
import random
import re
import resource
import signal
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import numpy as np
import psutil

from core.campaigns.campaign import Campaign, Result
from core.campaigns.collecting import _recognised
from core.campaigns.decks.deck import load_deck
from core.campaigns.decks.filling import fill_deck
from core.campaigns.decks.telling import is_deck
from core.campaigns.drafting import draft_campaign
from core.campaigns.file import read_campaign, write_campaign
from core.campaigns.plan import middle, planned_runs
from core.campaigns.reading.offers import find_offers
from core.campaigns.reading.results import read_outcome
from core.campaigns.running.batch import job_script
from core.campaigns.running.records import DESCRIPTION, ENDING, PRINTED, Ending
from core.errors import InputError

MOST_SECONDS, MOST_MORE_BYTES = 3, 500_000_000
"""Of the processor for a case, and of memory beyond what the imports take."""
SWOLLEN_BYTES = 100_000
"""Enough for time that grows with the square of the size to pass the cap."""
DATA = Path(__file__).parents[2] / "data"
CAMPAIGN = """files = ["in.deck", "*.stl"]
command = "mpiexec -n 4 lmp -in in.deck -var e ${e}"
timeout = 600
allow_lost_atoms = false
[parameters]
a = { low = 1e7, high = 6e7, log = true, unit = "Pa" }
b = { low = 200, high = 400, whole = true }
c = { values = [0.2, "fine"] }
d = { value = 0.3 }
e = { low = -1, high = 1 }
seed = { replicates = 2 }
[results]
"solid fraction" = { after = "solid fraction =", number = 1 }
strength = { file = "t.csv", column = "stress", reduce = "mean", over = 0.5, stage = 1 }
stress = { file = "t.csv", x = "strain", y = "stress" }
[slurm]
time = "2:00:00"
cores = 16
array_size = 10
setup = ["module load lammps"]
options = ["--qos=long"]
program = "srun lmp_mpi"
"""
DECK = """variable a index 2e7 # 1e7 to 6e7
variable b equal 300
variable c string "fine"
variable seed index 10007
variable f equal v_a*${d} &
  +1
include more.${c}
if "${b} > 1" then "include more.fine" "variable g equal 2"
fix w all mesh/surface file wall.stl type 1 # -var d 0.3
read_data *.stl
print "solid fraction = ${f}"
"""
OUTPUTS = (
    (DATA / "tables" / "log.lammps").read_text()[:6000],
    (DATA / "tables" / "log.liggghts").read_text()[-6000:],
    "Memory usage per processor\nStep stress strain\n  0 1 2\n  10 7 3\n  0 3 4\n  5 1 6\nLoop time of 1\nangle = 2\n",
    "LAMMPS (2 Aug)\n---- Step 0 ---- CPU = 0.0 (sec)\nstress = 1 strain = 2\n---- Step 5 ---- CPU = 1.0 (sec)\n"
    "stress = 3 strain = 4\nLoop time of 1\n",
    "LAMMPS (2 Aug)\nPer MPI rank memory allocation\n---\nkeywords: ['Step', 'stress', 'strain', ]\ndata:\n"
    "  - [0, 1.5, 2, ]\n  - [5, 2.5, 3, ]\n...\nLoop time of 1\n",
    "strain [%],stress [kPa]\n0,0\n0.5,10.5\n1,14\n1.5,13\n",
    "strain;stress\n0;0\n0,5;10,5\n1;14\n",
    "# Time-averaged data for fix 1\n# TimeStep strain stress\n100 0.1 2\n200 0.2 3\n",
    "# Chunk-averaged\n# Timestep Number-of-chunks Total\n# Chunk strain stress\n10 2 9\n1 0.1 2\n2 0.2 3\n",
    '{"angle": 27.5, "stress": [1, 2e3], "note": "ok"}\n',
    "angle [deg] = 1.5D+01, 2,5 (3)\nangle:\n 31.5\nWARNING: Lost atoms: 3\nfatal: no licence\n",
)
RESULTS = (
    {"after": "angle"},
    {"after": "angle =", "number": 2},
    {"after": '"angle":'},
    {"after": "Loop time of"},
    *({"column": name, "reduce": how} for name in ("stress", "2") for how in ("last", "peak", "mean")),
    {"column": "Step", "stage": 2},
    {"x": "strain", "y": "stress"},
    {"x": "1", "y": "2"},
)
NUMBERS = ("0", "-1", "1e308", "-1e308", "1e999", "5e-324", "1e-300", "nan", "inf", "1e18", "99999", "²", "٣", "1,5")
NUMBERS += ("9" * 19, "9" * 400, "9" * 5000, "true", '"1"', "[]", "[[1]]", "{}", "1979-05-27", "07:32:00", "null")
SIGNS = (*"\0\n\r\t \"'#$&*=:,;.[]{}()\\%-", "${", "${a}", "\ufeff", "\x85", "é", "\\u0000", "\\n", "**", "\udcff")


def damaged(text, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        pieces = [m.span() for m in re.finditer(rng.choice([r"\d[\d.e]*", r"\w+", r".*\n", r"\W"]), text[:9000])]
        start, end = rng.choice(pieces or [(0, 0)])
        piece, sign = text[start:end] or " ", rng.choice(SIGNS)
        swollen = rng.choice([piece, piece + " ", sign, text[start : end + rng.randrange(60)] or sign])
        ways = ["", piece * 2, sign, piece + sign, rng.choice(NUMBERS), swollen * (SWOLLEN_BYTES // len(swollen)), None]
        new = rng.choices(ways, [2, 1, 2, 2, 6 if piece[0].isdigit() else 1, len(text) < SWOLLEN_BYTES / 2, 1])[0]
        text = text[:start] if new is None else text[:start] + new + text[end:]
    # No path may lead out of the case's own folder.
    text = re.sub(r"(?<!\w)/|(?<=[\"'])\\+(?![un])|(?<!\.)\.\.+(?=[\\/\"'\s])", "", text)
    encoding = rng.choices(["utf-8", "utf-8-sig", "utf-16", "cp1252"], [20, 1, 1, 1])[0]
    return text.encode(encoding, "surrogateescape" if encoding == "utf-8" else "replace")


def lay_out(folder):
    for name, text in {"c.toml": CAMPAIGN, "in.deck": DECK, "more.fine": "run 1", "wall.stl": "solid"}.items():
        (folder / name).write_text(text)


def use(campaign):
    deck, values = load_deck(campaign), middle(campaign)
    for run in [values, *planned_runs(campaign, 4)]:
        assert all(isinstance(value, str) or math.isfinite(value) for value in run.values())
        deck.command(run, on_slurm=True)
    job_script(campaign, "name", 4, None)
    fill_deck(campaign, values)


def campaign_file(folder, rng):
    lay_out(folder)
    (path := folder / "c.toml").write_bytes(damaged(CAMPAIGN, rng))
    write_campaign(campaign := read_campaign(path), path)
    assert read_campaign(path) == campaign
    use(campaign)


def deck(folder, rng):
    lay_out(folder)
    (path := folder / "in.deck").write_bytes(
        damaged(rng.choice([DECK, DECK, DATA.joinpath("decks/in.heap").read_text()]), rng)
    )
    is_deck(path)
    with contextlib.suppress(InputError):
        use(draft_campaign([path]))
    use(read_campaign(folder / "c.toml"))


def output(folder, rng):
    name = rng.choice([PRINTED, PRINTED, "t.csv", "t.txt"])
    (folder / name).write_bytes(damaged(rng.choice(OUTPUTS), rng))
    for fields in rng.sample(RESULTS, 3):
        result = Result(name="r", file="" if name == PRINTED else name, **fields)
        outcome = read_outcome(
            Campaign(folder=".", command="x", results=(result,)), folder, Ending(code=rng.random() < 0.1)
        )
        assert outcome.status.isprintable() and (outcome.status == "ok") == bool(outcome.numbers or outcome.curves)
        assert all(np.isfinite([c.x, c.y]).all() for c in outcome.curves.values())
        assert all(map(math.isfinite, outcome.numbers.values()))
    find_offers(folder)


def collected(folder, rng):
    lay_out(folder)
    deck = load_deck(campaign := read_campaign(folder / "c.toml"))
    (run := folder / "run").mkdir()
    deck.write(values := middle(campaign), run, folder)
    texts = {"in.deck": (run / "in.deck").read_text(), "log.lammps": DECK + "print ${e}\nprint 0\n" + OUTPUTS[2]}
    if rng.random() < 0.5:
        about = {"deck": rng.choice([deck.version, ""]), "values": values, "fixed": campaign.fixed}
        texts[DESCRIPTION] = json.dumps(about | {"command": deck.command(values)}, indent=1)
        texts[ENDING] = '{"code": 1, "seconds": 2.5, "timed_out_at": null, "problem": ""}'
    chosen = rng.choice(list(texts))
    for name, text in texts.items():
        (run / name).write_bytes(damaged(text, rng) if name == chosen else text.encode())
    found = _recognised(deck, run, {})
    assert math.isfinite(found.ending.seconds or 0) and read_outcome(campaign, run, found.ending).status


READERS = (campaign_file, deck, output, output, collected)


class TooSlow(BaseException):
    pass


def too_slow(*_):
    raise TooSlow


def findings(seeds):
    """By the kind of error and the place that it came from: a seed that shows it."""
    found = {}
    for seed in seeds:
        reader = READERS[seed % len(READERS)]
        with tempfile.TemporaryDirectory() as folder:
            signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
            try:
                reader(Path(folder), random.Random(seed))
            except InputError:
                pass
            except (Exception, TooSlow) as error:
                frames = traceback.extract_tb(error.__traceback__)
                own = [f"{Path(f.filename).name}:{f.lineno}" for f in frames if f.filename != __file__][-2:]
                if found.setdefault(kind := (type(error).__name__, *own), seed) == seed:
                    print(seed, reader.__name__, *kind, str(error)[:100], flush=True)
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return found


def fuzz(seeds):
    """Whether anything was found. The caps stay on the process."""
    from scipy.stats import qmc  # noqa: F401  (its import is no part of a case)

    warnings.simplefilter("error")
    signal.signal(signal.SIGVTALRM, too_slow)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + MOST_MORE_BYTES,) * 2)
    return bool(findings(seeds))


if __name__ == "__main__":
    sys.exit(fuzz(range(*map(int, sys.argv[1:]))))
