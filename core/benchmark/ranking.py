"""From folds' results to a leaderboard and a recommendation."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Floats, Ints
from core.benchmark.blocks import variance_within_blocks
from core.benchmark.folds import FoldResult
from core.benchmark.results import Entry
from core.benchmark.scores import conformal_margin, corrected_p_value, holm_rejects, score, spread
from core.benchmark.splits import Fold, Split
from core.models.catalogue import CATALOGUE
from core.numbers import difference
from core.tables.dataset import Dataset

# The best of many models is partly lucky, so it must lead the blend by this many standard errors, or by this factor.
LUCKY_LEAD, CLEAR_LEAD = 2.0, 1.2
# A few small folds can prove little. That is no reason to call a model level whose error is this many times the best.
WIDEST_TIE = 1.3
# A staircase is right only at a design's levels, so its error must be under this share of every smooth model's.
STAIRCASE_HANDICAP = 0.8


def make_entry(dataset: Dataset, split: Split, model: str, repeats: Sequence[Sequence[FoldResult]]) -> Entry:
    pairs = [list(zip(folds, results, strict=True)) for folds, results in zip(split.repeats, repeats, strict=False)]
    predicted, surprises = np.empty((2, len(pairs), len(dataset.y)))
    for repeat, folds in enumerate(pairs):
        for fold, result in folds:
            predicted[repeat, fold.held] = result.predicted
            surprises[repeat, fold.held] = result.surprises(dataset.y[fold.held])
    flat = [pair for folds in pairs for pair in folds]
    # A fold of a few like runs has next to no variance of its own.
    variance = variance_within_blocks(dataset, split.train, split.train)
    scores = [score(dataset.y[fold.held], result.predicted, variance) for fold, result in flat]
    return Entry(
        model=model,
        score=score(dataset.y[split.train], predicted[:, split.train], variance),
        spread=spread(scores),
        train_seconds=float(np.median([result.train_seconds for _, result in flat])),
        predict_seconds=float(np.median([result.predict_seconds for _, result in flat])),
        predicted=predicted[:, split.train],
        fold_rmse=np.array([each.rmse for each in scores]),
        margin=_margin(dataset, flat),
        surprises=surprises[:, split.train],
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
    worse |= np.array([entry.score.rmse > WIDEST_TIE * best.score.rmse for entry in others], bool)
    return (replace(best, tied=True), *(replace(e, tied=not w) for e, w in zip(others, worse, strict=True)))


def _log_ratios(entry: Entry, best: Entry) -> Floats:
    """On the folds that both ran. A hard fold scales every model's error, so ratios vary less than differences."""
    shared = min(len(entry.fold_rmse), len(best.fold_rmse))
    return np.log(entry.fold_rmse[:shared] + 1e-300) - np.log(best.fold_rmse[:shared] + 1e-300)


def merit(entry: Entry) -> float:
    """The RMSE, or its geometric mean with the one between levels."""
    return math.sqrt(entry.score.rmse * max(entry.between_rmse or 0, entry.score.rmse))


def _luck(one: Entry, other: Entry, y: Floats, groups: Ints) -> float:
    """The standard error of the logarithm of two models' RMSE ratio. It is large when a few rows decide."""
    numbers = np.unique(groups, return_inverse=True)[1]
    errors = [np.bincount(numbers, ((entry.predicted - y) ** 2).mean(axis=0)) + 1e-300 for entry in (one, other)]
    return float(np.linalg.norm(errors[0] / errors[0].sum() - errors[1] / errors[1].sum()) / 2)


def recommend(entries: Sequence[Entry], dataset: Dataset, split: Split) -> tuple[str | None, str]:
    """The model, and the reason in plain words."""
    if not entries:
        return None, ""
    candidates = [entry for entry in entries if entry.between_rmse is not None] or list(entries)
    if split.designed:
        candidates = _without_needless_steps(candidates)
    chosen = leader = min(candidates, key=merit)
    for blend in (entry for entry in candidates if CATALOGUE[entry.model].members):
        luck = _luck(blend, leader, dataset.y[split.train], dataset.groups[split.train])
        level = merit(blend) <= merit(leader) * min(math.exp(LUCKY_LEAD * luck), CLEAR_LEAD)
        if level and (blend.tied or leader is not entries[0]):
            chosen = blend
    return chosen.model, _reason(chosen, entries[0], dataset.target.unit, split.designed)


def _without_needless_steps(entries: list[Entry]) -> list[Entry]:
    errors = {entry.model: entry.between_rmse or entry.score.rmse for entry in entries}
    to_beat = min((error for model, error in errors.items() if CATALOGUE[model].smooth), default=math.inf)
    return [e for e in entries if CATALOGUE[e.model].smooth or errors[e.model] < STAIRCASE_HANDICAP * to_beat]


def _reason(chosen: Entry, best: Entry, unit: str, designed: bool) -> str:
    own, least = (difference(entry.score.rmse, unit) for entry in (chosen, best))
    if chosen is best:
        return f"{best.model} has the smallest error on runs it had not seen (RMSE {least})."
    blend = bool(CATALOGUE[chosen.model].members)
    if chosen.between_rmse and best.between_rmse and merit(chosen) < merit(best) * (0.95 if blend else 1):
        return (
            f"{best.model} is ahead at the levels that were run, but {chosen.model} is better between them (RMSE "
            f"{difference(chosen.between_rmse, unit)} against {difference(best.between_rmse, unit)}), "
            "where you will ask."
        )
    if designed and not CATALOGUE[best.model].smooth:
        return (
            f"{best.model} is ahead at the levels that were run (RMSE {least} against {own}), but predicts in steps "
            f"between them, where you will ask. {chosen.model} does not."
        )
    if not (blend and chosen.tied) or chosen.score.rmse > CLEAR_LEAD * best.score.rmse:
        return (
            f"{best.model} is ahead at the levels that were run (RMSE {least} against {own}), but {chosen.model} is "
            "the safer choice between them, where you will ask."
        )
    return (
        f"{chosen.model} is level with the best within chance (RMSE {own} against {least} for {best.model}). "
        "The best of many models often owes so small a lead to luck."
    )
