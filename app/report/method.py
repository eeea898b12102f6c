"""How the models were compared, and the settings needed to repeat it."""

from app.report.blocks import Block, Facts, Heading, Paragraph
from app.report.chapter import Chapter, Need, Section
from core.models.preprocessing import Preprocessing
from core.software import software
from core.study.modelling import Modelling
from core.study.study import Study
from core.tables.summary import summarise_columns

MOST_FILES = 5
METHOD = (
    "The models were ranked by cross-validation: the runs were split into folds, and each fold was predicted by a "
    "model fitted to the others. Scaling, filling of missing values and tuning were done afresh inside each fold, so "
    "no model saw a run before predicting it. Runs with the same settings stayed together, except the centre runs of a "
    "two-level design. Two models count as tied unless a paired t-test on the folds tells them apart "
    "(5% level, with the Nadeau–Bengio and Holm corrections). "
    "The chosen model was then tuned, scored once on the test runs if the table could spare any, and refitted to all "
    "runs."
)


def chapter(study: Study) -> Chapter:
    blocks: list[Block] = []
    for name, experiment in study.experiments.items():
        if facts := _facts(experiment.modelling):
            blocks += [Heading(name, 3)] * (len(study.experiments) > 1) + [Facts(facts)]
    return Chapter(sections=[Section("repeat", "To repeat this work", [*blocks, *_software(study)], Need.BASIS)])


def _software(study: Study) -> list[Block]:
    results = [result for each in study.modellings for result in map(each.result, each.targets) if result]
    finals = [found for each in study.modellings for found in map(each.evaluation, each.targets) if found]
    uses = {
        "Models compared": [result.software for result in results],
        "Models fitted": [evaluation.software for evaluation in finals],
        "Report written": [software()],
    }
    facts = [(f"{use} with", line) for use, lines in uses.items() for line in dict.fromkeys(lines)]
    same = len({line for _, line in facts}) == 1
    note = "Open the study, or load the same files with the same choices, seed and versions."
    return [Facts([("Versions", software())] if same else facts), Paragraph(note, "note")]


def _facts(modelling: Modelling) -> list[tuple[str, str]]:
    settings = modelling.settings
    benchmarks = [result.benchmark for result in map(modelling.result, modelling.targets) if result]
    repeats = ", ".join(dict.fromkeys(str(benchmark.repeats) for benchmark in benchmarks))
    tested = any(len(benchmark.test) for benchmark in benchmarks)
    columns = summarise_columns(modelling.table, modelling.choices) if modelling.table else []
    logged = [each.header for each in columns if each.log]
    facts = [(source.name, f"SHA-256 {source.sha256}") for source in modelling.sources if source.sha256]
    if len(facts) > MOST_FILES:
        facts[MOST_FILES:] = [("Further files", f"{len(facts) - MOST_FILES:,}")]
    facts += [("Seed", str(settings.seed))] * bool(benchmarks or modelling.curves)
    if not benchmarks:
        return facts
    share = f"{settings.test_share:.0%}" + ("" if tested or not settings.test_share else " asked, none used")
    return [
        *facts,
        ("Comparison", f"Effort: {settings.effort}. Folds: {settings.folds}. Repeats: {repeats}. Test share: {share}."),
        ("Preparation", _preparation(settings.preprocessing, logged)),
        ("Models", ", ".join(settings.chosen_models)),
    ]


def _preparation(steps: Preprocessing, log_inputs: list[str]) -> str:
    parts = ["no scaling" if steps.scaling == "none" else f"{steps.scaling} scaling"]
    parts.append(f"missing values filled with the {steps.imputation}")
    if logged := [*log_inputs, "the target"] if steps.log_target else log_inputs:
        parts.append(f"logarithm of {', '.join(logged)}")
    if steps.keep_features:
        parts.append(f"the {steps.keep_features} features most related to the target")
    if steps.pca_variance:
        parts.append(f"principal components that hold {steps.pca_variance:.0%} of the inputs' variance")
    return "; ".join(parts)
