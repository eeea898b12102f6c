"""The paper's Table 2: the per-bin networks again, with fewer inputs or fewer training frames."""

from collections.abc import Sequence

from core.contacts.estimation.estimating import require_split
from core.contacts.estimation.per_bin import estimator as per_bin
from core.contacts.estimation.results import BinInput, FeatureStudy, Variant
from core.contacts.estimation.scores import FEWEST_SCORED_FRAMES, r_per_bin, true_roses
from core.contacts.estimation.stages import Stage
from core.contacts.run import Run
from core.errors import InputError
from core.workers.tasks import Runner

# The paper's name, the inputs (None for all), and one training frame in how many. Its ML07 repeats ML00.
PLAN: tuple[tuple[str, tuple[BinInput, ...] | None, int], ...] = (
    ("ML00", None, 1),
    ("ML01", ("count",), 1),
    ("ML02", ("x-velocity",), 1),
    ("ML03", ("y-velocity",), 1),
    ("ML04", ("spin",), 1),
    ("ML05", ("size",), 1),
    ("ML06", per_bin.STILL_INPUTS, 1),
    ("ML07", None, 1),
    ("ML08", None, 2),
    ("ML09", None, 4),
    ("ML10", None, 8),
    ("ML11", None, 16),
)


def study_features(training: Sequence[Run], test: Run, runner: Runner) -> FeatureStudy:
    require_split(training, test, "per-bin")
    true, inputs = true_roses(test.frames), per_bin.bin_inputs(test.frames)
    if true.any(axis=1).sum() < FEWEST_SCORED_FRAMES:
        raise InputError(f"The study needs a test run with forces in at least {FEWEST_SCORED_FRAMES} frames.")
    records = per_bin.training_records(training)
    available = tuple(name for name in records.inputs if name in inputs)
    plan = [(name, names or available, step) for name, names, step in PLAN if set(names or ()) <= set(available)]
    distinct = list(dict.fromkeys((names, step) for _, names, step in plan))
    stage, scores = Stage(runner, "Comparing inputs and amounts of data…"), {}
    for done, (names, step) in enumerate(distinct):
        networks = per_bin.fit(
            records.thinned(step), names, stage.part(done / len(distinct), (done + 1) / len(distinct))
        )
        scores[names, step] = r_per_bin(true, per_bin.predict(networks, inputs))
    lacking = [name for name in per_bin.ALL_INPUTS if name not in available]
    return FeatureStudy(
        tuple(run.key for run in training),
        test.key,
        tuple(Variant(name, names, 1 / step, scores[names, step]) for name, names, step in plan),
        r_per_bin(true, inputs["count"]),
        (f"Not all the runs have {per_bin.listed(lacking)}, so those tests are left out.",) if lacking else (),
    )
