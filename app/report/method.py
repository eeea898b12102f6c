"""How the models were compared, and the settings needed to repeat it."""

from app.report.blocks import Block, Facts, Heading, Paragraph
from core.models.preprocessing import Preprocessing
from core.study.modelling import Modelling
from core.tables.summary import summarise_columns

METHOD = (
    "The models were ranked by cross-validation: the runs were split into folds, and each fold was predicted by a "
    "model fitted to the others. Scaling, filling of missing values and tuning were done afresh inside each fold, so "
    "no model saw a run before predicting it. Runs with the same settings stayed together, except the centre runs of a "
    "two-level design. Two models count as tied unless a paired t-test on the folds tells them apart "
    "(5% level, with the Nadeau–Bengio and Holm corrections). "
    "The chosen model was then tuned, scored once on the test runs if the table could spare any, and refitted to all "
    "runs."
)


def method_section(modelling: Modelling) -> list[Block]:
    settings = modelling.settings
    benchmarks = [result.benchmark for result in map(modelling.result, modelling.targets) if result]
    repeats = ", ".join(dict.fromkeys(str(benchmark.repeats) for benchmark in benchmarks))
    tested = any(len(benchmark.test) for benchmark in benchmarks)
    columns = summarise_columns(modelling.table, modelling.choices) if modelling.table else []
    logged = [each.header for each in columns if each.log]
    facts = [
        *((source.name, f"SHA-256 {source.sha256}") for source in modelling.sources if source.sha256),
        ("Seed", str(settings.seed)),
        ("Effort", settings.effort),
        ("Folds", str(settings.folds)),
        ("Repeats", repeats),
        (
            "Test share",
            f"{settings.test_share:.0%}" + ("" if tested or not settings.test_share else " asked, none used"),
        ),
        ("Preparation", _preparation(settings.preprocessing, logged)),
        ("Models", ", ".join(settings.chosen_models)),
    ]
    return [Heading("Method"), Paragraph(METHOD), Heading("To repeat it", 3), Facts(facts)]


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
