"""Cross-validation in two rounds: a first look at every model, then the full work for those that could win."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from core.benchmark.blocks import variance_within_blocks
from core.benchmark.folds import FoldResult, blend_fold, run_fold
from core.benchmark.plan import fold_plan, later_seconds
from core.benchmark.ranking import make_entry, ranked, recommend, with_between
from core.benchmark.results import Absence, Benchmark, Entry
from core.benchmark.scores import noise_floor, selection_corrected
from core.benchmark.settings import BenchmarkSettings
from core.benchmark.splits import Fold, split_rows
from core.models.catalogue import CATALOGUE
from core.models.fitting import Recipe
from core.tables.dataset import Dataset
from core.workers.tasks import Runner, Task

BETWEEN = -1


@dataclass(frozen=True)
class _Pass:
    """One model over one set of folds: a repeat, or the levels left out."""

    recipe: Recipe
    repeat: int


def cross_validate(dataset: Dataset, settings: BenchmarkSettings, runner: Runner) -> Benchmark:
    """Every progress report carries the leaderboard so far."""
    race = _Race(dataset, settings, runner)
    race.run(race.first_look(), later_seconds(race.plan, race.split))
    race.run(race.second_round(), 0)
    return replace(race.benchmark, complete=True)


class _Race:
    def __init__(self, dataset: Dataset, settings: BenchmarkSettings, runner: Runner) -> None:
        self.dataset, self.settings, self.runner = dataset, settings, runner
        self.split = split = split_rows(dataset, settings)
        self.plan = fold_plan(dataset, settings, split)
        self.results: dict[str, dict[int, list[FoldResult]]] = defaultdict(dict)
        self.recipes: dict[str, Recipe] = {}
        self.entries: dict[str, Entry] = {}
        self.failures: dict[str, str] = {}
        self.fraction = 0.0
        self.benchmark = Benchmark(
            split.train,
            split.test,
            len(split.repeats[0]),
            len(split.repeats),
            absent=self.plan.left_out,
            noise_floor=noise_floor(dataset),
            notes=split.notes,
        )

    def first_look(self) -> list[_Pass]:
        """Models that take no time go first, to fill the leaderboard; then the longest, so the cores end together."""
        recipes = sorted(map(self.plan.light, self.plan.fitted), key=self.plan.seconds, reverse=True)
        instant = [recipe for recipe in reversed(recipes) if CATALOGUE[recipe.model].library == "numpy"]
        return [_Pass(recipe, 0) for recipe in instant + [recipe for recipe in recipes if recipe not in instant]]

    def second_round(self) -> list[_Pass]:
        entries = [entry for entry in self.benchmark.entries if CATALOGUE[entry.model].attempt]
        if not self.benchmark.entries:
            return []
        reach = self.plan.allowance.contender_ratio * self.benchmark.entries[0].score.rmse
        # The best single model always goes on, however far the blend is ahead of it.
        contenders = [entry.model for entry in entries if entry.score.rmse <= reach or entry is entries[0]]
        contenders = [name for place, name in enumerate(contenders) if not self._outrun(name, contenders[:place])]
        contenders = contenders[: self.plan.allowance.most_contenders]
        recipes = {name: self.recipes[name] for name in self.plan.members if name not in self.failures}
        recipes |= {name: self.plan.full(name) for name in contenders}
        passes = []
        for name, recipe in recipes.items():
            repeats_done = 1 if recipe == self.recipes[name] else 0
            passes += [_Pass(recipe, repeat) for repeat in range(repeats_done, len(self.split.repeats))]
        if self.split.between:
            for smooth in (True, False):
                for name in [entry.model for entry in entries if CATALOGUE[entry.model].smooth == smooth][:1]:
                    recipes.setdefault(name, self.recipes[name])
            passes += [_Pass(recipe, BETWEEN) for recipe in recipes.values()]
        return sorted(passes, key=lambda each: self.plan.seconds(each.recipe), reverse=True)

    def _outrun(self, name: str, ahead: list[str]) -> bool:
        """Too slow for the whole table, and behind a model of its own family that is not."""
        family = [other for other in ahead if CATALOGUE[other].family == CATALOGUE[name].family]
        return bool(self.recipes[name].most_rows) and any(not self.recipes[other].most_rows for other in family)

    def run(self, passes: list[_Pass], seconds_after: float) -> None:
        total = seconds_after + sum(self.plan.seconds(each.recipe) * len(self._folds(each)) for each in passes)
        share_a_second = (1 - self.fraction) / (total or 1)
        pending: dict[_Pass, dict[int, FoldResult]] = defaultdict(dict)
        for outcome in self.runner.run(self._tasks(passes), (self.dataset,)):
            each, index = outcome.key
            name = each.recipe.model
            self.fraction += share_a_second * self.plan.seconds(each.recipe)
            if outcome.error is not None:
                self.failures.setdefault(name, outcome.reason)
                self._update(name)
            elif name not in self.failures:
                pending[each][index] = outcome.value
                if len(pending[each]) == len(self._folds(each)):
                    self.results[name][each.repeat] = [result for _, result in sorted(pending.pop(each).items())]
                    self.recipes[name] = each.recipe
                    self._update(name)
            self.runner.report(min(self.fraction, 1), name, self.benchmark)

    def _folds(self, each: _Pass) -> tuple[Fold, ...]:
        return self.split.between if each.repeat == BETWEEN else self.split.repeats[each.repeat]

    def _tasks(self, passes: list[_Pass]) -> Iterator[Task]:
        for each in passes:
            for index, fold in enumerate(self._folds(each)):
                if each.recipe.model not in self.failures:
                    yield Task(run_fold, (fold, each.recipe), (each, index), self.plan.timeout(each.recipe))

    def _update(self, name: str) -> None:
        self._enter(name)
        for blend in self.plan.shown:
            if name in CATALOGUE[blend].members:
                self._blend(blend)
                self._enter(blend)
        entries = ranked([self.entries[name] for name in self.plan.shown if name in self.entries], self.benchmark.folds)
        recommended, reason = recommend(entries, self.dataset, self.split)
        corrected = None
        if entries and not len(self.split.test):
            y, groups = self.dataset.y[self.split.train], self.dataset.groups[self.split.train]
            variance = variance_within_blocks(self.dataset, self.split.train, self.split.train)
            predictions = [entry.predicted for entry in entries]
            corrected = selection_corrected(y, predictions, groups, self.settings.seed, variance)
        failed = tuple(
            Absence(name, "failed", self.failures[name]) for name in self.plan.shown if name in self.failures
        )
        self.benchmark = replace(
            self.benchmark,
            entries=entries,
            absent=self.plan.left_out + failed,
            recommended=recommended,
            reason=reason,
            corrected=corrected,
        )

    def _blend(self, blend: str) -> None:
        for name in CATALOGUE[blend].members:
            if name in self.failures:
                self.failures.setdefault(blend, f"Its member {name} failed. {self.failures[name]}")
        members = [self.results[name] for name in CATALOGUE[blend].members]
        self.results[blend] = {
            repeat: [blend_fold(results) for results in zip(*(member[repeat] for member in members), strict=True)]
            for repeat in set.intersection(*map(set, members))
        }

    def _enter(self, name: str) -> None:
        results = self.results[name]
        if name in self.failures or 0 not in results:
            self.entries.pop(name, None)
            return
        count = next(repeat for repeat in range(len(self.split.repeats) + 1) if repeat not in results)
        entry = make_entry(self.dataset, self.split, name, [results[repeat] for repeat in range(count)])
        if BETWEEN in results:
            entry = with_between(entry, self.dataset, self.split, results[BETWEEN])
        if recipe := self.recipes.get(name):
            note = (
                f"Fitted to {recipe.most_rows:,} of {self.plan.rows:,} rows, to save time." if recipe.most_rows else ""
            )
            entry = replace(entry, note=note, lightly_tuned=recipe != self.plan.full(name))
        self.entries[name] = entry
