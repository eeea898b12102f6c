"""Writing the export that a file's name asks for."""

from pathlib import Path

from core.atomic import replacing
from core.errors import InputError
from core.export.python.pipeline import write_pipeline
from core.export.python.script import script_text
from core.study.modelling import Modelling
from core.wording import quoted

FORMATS = {".xlsx": "Excel workbook", ".py": "Python script", ".joblib": "scikit-learn pipeline"}


def export_models(modelling: Modelling, path: Path) -> tuple[str, ...]:
    """Returns what the user should know about the file, as sentences."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        choices = ", ".join(f"{ending} ({name})" for ending, name in FORMATS.items())
        raise InputError(f"Grainfit cannot export to '{path.name}'. End the name in one of: {choices}.")
    left_out = (
        f"Only a Python script (.py) can hold the model of a curve, such as {quoted(modelling.curve_targets, 2)}."
    )
    if modelling.curve_targets and suffix != ".py" and not modelling.targets:
        raise InputError(f"{left_out} For Excel, predict rows and save them.")
    surrogates, curves = modelling.require_models()
    notes = [f"{left_out} This file has only the numbers."] if modelling.curve_targets and suffix != ".py" else []
    if suffix == ".py" and not modelling.curves_fitted:
        notes.append("A curve that has no model yet was left out. Go on to Evaluate, or run 'fit' on the study.")
    if path.resolve() in map(Path.resolve, modelling.files):
        raise InputError(f"{path.name} holds the study's data, and the export would replace it. Choose another name.")
    with replacing(path) as file:
        if suffix == ".xlsx":
            from core.export.excel.workbook import write_results

            return (*write_results(modelling, file), *notes)
        if suffix == ".py":
            file.write(script_text(surrogates, curves).encode("utf-8"))
        else:
            write_pipeline(surrogates, file)
    return tuple(notes)
