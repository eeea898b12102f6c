"""From folds' results to a leaderboard and a recommendation."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.benchmark.folds import FoldResult
from core.benchmark.results import Entry
from core.benchmark.scores import conformal_margin, corrected_p_value, holm_rejects, score, spread
from core.benchmark.splits import Fold, Split
from core.models.catalogue import CATALOGUE
from core.numbers import with_unit
from core.tables.dataset import Dataset

# A lead this small over the blend is more often luck than merit: the blend hedges between its members.
BLEND_ALLOWANCE = 0.5


def make_entry(dataset: Dataset, split: Split, model: str, repeats: Sequence[Sequence[FoldResult]]) -> Entry:
    pairs = [list(zip(folds, results, strict=True)) for folds, results in zip(split.repeats, repeats, strict=False)]
    predicted = np.empty((len(pairs), len(dataset.y)))
    for repeat, folds in enumerate(pairs):
        for fold, result in folds:
            predicted[repeat, fold.held] = result.predicted
    flat = [pair for folds in pairs for pair in folds]
    scores = [score(dataset.y[fold.held], result.predicted) for fold, result in flat]
    return Entry(
        model,
        score(dataset.y[split.train], predicted[:, split.train]),
        spread(scores),
        float(np.median([result.train_seconds for _, result in flat])),
        float(np.median([result.predict_seconds for _, result in flat])),
        predicted[:, split.train],
        fold_rmse=np.array([each.rmse for each in scores]),
        margin=_margin(dataset, flat),
    )


def with_between(entry: Entry, dataset: Dataset, split: Split, results: Sequence[FoldResult]) -> Entry:
    pairs = list(zip(split.between, results, strict=True))
    errors = np.concatenate([result.predicted - dataset.y[fold.held] for fold, result in pairs])
    return replace(entry, between_rmse=math.sqrt(np.mean(errors**2)), between_margin=_margin(dataset, pairs))


def _margin(dataset: Dataset, pairs: Sequence[tuple[Fold, FoldResult]]) -> float:
    independent = len(np.unique(np.concatenate([dataset.groups[fold.held] for fold, _ in pairs])))
    return conformal_margin(
        np.concatenate([result.surprises(dataset.y[fold.held]) for fold, result in pairs]), independent
    )


def ranked(entries: Sequence[Entry], folds: int) -> tuple[Entry, ...]:
    """Best first, with those marked that the folds cannot tell from the best."""
    if not entries:
        return ()
    best, *others = sorted(entries, key=lambda entry: (entry.score.rmse, entry.model))
    worse = holm_rejects(np.array([corrected_p_value(_log_ratios(entry, best), folds) for entry in others]))
    return (replace(best, tied=True), *(replace(e, tied=not w) for e, w in zip(others, worse, strict=True)))


def _log_ratios(entry: Entry, best: Entry) -> Floats:
    """On the folds that both ran. A hard fold scales every model's error, so ratios vary less than differences."""
    shared = min(len(entry.fold_rmse), len(best.fold_rmse))
    return np.log(entry.fold_rmse[:shared] + 1e-300) - np.log(best.fold_rmse[:shared] + 1e-300)


def merit(entry: Entry) -> float:
    """The RMSE, or its geometric mean with the one between levels."""
    return math.sqrt(entry.score.rmse * max(entry.between_rmse or 0, entry.score.rmse))


def recommend(entries: Sequence[Entry], dataset: Dataset, split: Split) -> tuple[str | None, str]:
    """The model, and the reason in plain words."""
    if not entries:
        return None, ""
    candidates = [entry for entry in entries if entry.between_rmse is not None] or list(entries)
    leader, best = min(candidates, key=merit), entries[0]
    luck = min(BLEND_ALLOWANCE / math.sqrt(len(np.unique(dataset.groups[split.train]))) * 2, 0.15)
    blends = [e for e in candidates if CATALOGUE[e.model].members and merit(e) <= merit(leader) * (1 + luck)]
    chosen = blends[0] if blends else leader

    def error(value: float) -> str:
        return with_unit(value, dataset.target.unit)

    if chosen is best:
        between = (
            f", and holds up between the levels ({error(best.between_rmse)})"
            if best.between_rmse and best is leader
            else ""
        )
        return (
            best.model,
            f"{best.model} has the smallest error on runs it had not seen (RMSE {error(best.score.rmse)}){between}.",
        )
    if chosen.between_rmse and best.between_rmse and chosen.between_rmse < best.between_rmse:
        return chosen.model, (
            f"{best.model} is slightly ahead at the levels that were run, but {chosen.model} is better between them "
            f"(RMSE {error(chosen.between_rmse)} against {error(best.between_rmse)}), which is where you will ask."
        ).replace("slightly ", "" if chosen.score.rmse > 1.15 * best.score.rmse else "slightly ", 1)
    return chosen.model, (
        f"{chosen.model} is level with the best (RMSE {error(chosen.score.rmse)} against {error(best.score.rmse)} for "
        f"{best.model}), and is the safer choice because it does not rest on one model."
    )
